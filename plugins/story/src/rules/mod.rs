//! Rules: when something happens, if conditions hold, run commands.
//!
//! Each word of a rule is checked as it is read, and becomes a closure. A rule that waits is then
//! only a place in its list of steps, which a save can hold.

mod call;
mod commands;
mod conditions;
mod cues;
mod custom;
mod holds;
mod interact;
mod rule;
mod runner;
mod scope;
mod senses;
mod state;
mod subjects;
mod triggers;

use bevy::prelude::*;
use glyphstage_scene::reading::RuleReader;

pub use custom::{RuleApp, RuleCall};
pub(crate) use runner::run;
pub(crate) use state::RuleStates;

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(RuleReader(rule::read))
        .init_resource::<custom::Words>()
        .add_plugins((
            commands::plugin,
            holds::plugin,
            interact::plugin,
            runner::plugin,
            state::plugin,
        ));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_word_with_its_arguments_and_no_other() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
        let manual = std::fs::read_to_string(path).unwrap();
        let listed = |heading: &str| {
            let section = manual
                .split("\n## ")
                .find(|it| it.starts_with(heading))
                .unwrap();
            let cells = section
                .lines()
                .filter_map(|row| row.strip_prefix("| `")?.split(" | ").next());
            let mut words: Vec<_> = cells.flat_map(|cell| cell.split('`').step_by(2)).collect();
            words.retain(|word| !word.is_empty());
            words.sort_unstable();
            words
        };
        let sorted = |mut words: Vec<&'static str>| {
            words.sort_unstable();
            words
        };
        assert_eq!(
            listed("When"),
            sorted(triggers::WORDS.iter().map(|it| it.0).collect())
        );
        assert_eq!(
            listed("If"),
            sorted(conditions::WORDS.iter().map(|it| it.0).collect())
        );
        assert_eq!(
            listed("Do"),
            sorted(commands::words().map(|it| it.0).collect())
        );
    }
}
