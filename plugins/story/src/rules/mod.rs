//! Rules: when something happens, if conditions hold, run commands.
//!
//! Each word is checked as it is read, and becomes data that the interpreter runs. A rule that waits
//! is then only an index into its instructions, which a save can hold.

mod activations;
mod carry_over;
mod commands;
mod conditions;
mod custom;
pub(crate) mod identity;
mod interact;
mod interpreter;
pub(crate) mod locks;
mod queries;
pub(crate) mod read;
pub(crate) mod rule;
mod saved;
pub(crate) mod state;
#[cfg(test)]
mod tests;
mod triggers;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_schema::LookupState;

use crate::inbox::Inbox;
pub use custom::{RuleApp, RuleCall};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        commands::plugin,
        conditions::plugin,
        triggers::plugin,
        read::plugin,
    ))
    .add_plugins((
        locks::plugin,
        interact::plugin,
        interpreter::plugin,
        state::plugin,
    ));
}

pub(crate) fn run(
    world: &mut World,
    lookup: &mut LookupState,
    owners: &mut QueryState<(), (With<state::Rules>, Allow<Disabled>)>,
) {
    if owners.iter(world).next().is_none() {
        world.resource_mut::<Inbox>().clear();
        world.resource_mut::<interact::Prompt>().0 = None;
    } else {
        let mut interpreter = interpreter::Interpreter::new(world, lookup);
        interpreter.run_chain();
        interact::offer(&mut interpreter);
        interpreter.run_tick();
    }
    locks::release(world);
}
