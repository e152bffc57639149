//! How an actor's rules stand, for a tool to show.

use bevy::prelude::*;

use super::scripts::Scripts;
use super::state::{RuleStates, Rules};
use super::trace::quote;

/// One of an actor's rules, as it stands now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleStatus {
    /// Where it is written, as `file:line`.
    pub place: String,
    /// Its `name`.
    pub name: Option<String>,
    /// Its `when`, as it is written.
    pub trigger: String,
    /// The command that it waits at, and where that is written.
    pub waits_at: Option<(String, String)>,
}

impl RuleStatus {
    /// An actor's rules, in order. A scene's own rules are those of its first actor.
    pub fn of(world: &World, actor: Entity) -> Vec<Self> {
        let Some((rules, states)) = world
            .get::<Rules>(actor)
            .zip(world.get::<RuleStates>(actor))
        else {
            return Vec::new();
        };
        let scripts = world.resource::<Scripts>();
        let all = rules.list.iter().zip(&states.0);
        all.map(|(rule, state)| Self {
            place: rule.program.line_of(rule.node.span),
            name: rule.name.clone(),
            trigger: rule.node.get("when").map(quote).unwrap_or_default(),
            waits_at: state.run.as_ref().map(|run| {
                let program = scripts.program(run.script.as_ref(), rule);
                let found = program.and_then(|program| {
                    let command = program.word_at(run.next.checked_sub(1)?)?;
                    Some((quote(&command.node), program.line_of(command.node.span)))
                });
                found.unwrap_or_default()
            }),
        })
        .collect()
    }
}
