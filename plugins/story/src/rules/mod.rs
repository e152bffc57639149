//! Rules: when something happens, if conditions hold, run commands.
//!
//! Each word is checked as it is read, and becomes data that the interpreter runs. A rule that waits
//! is then only an index into its instructions and the values of its locals, which a save can hold.

mod activations;
mod carry_over;
mod commands;
mod conditions;
mod custom;
mod execute;
mod guard;
pub(crate) mod identity;
mod interact;
mod interpreter;
mod limits;
pub(crate) mod locks;
mod neighbors;
mod news;
mod program;
mod queries;
pub(crate) mod read;
pub(crate) mod rule;
mod saved;
mod scripts;
pub(crate) mod state;
mod status;
#[cfg(test)]
mod tests;
mod trace;
mod triggers;
mod turns;
mod watch;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{StateApp, StateClass};
use glyphstage_motion::Turns;
use glyphstage_schema::RuleCache;

use crate::endings::HearsEndings;
use crate::inbox::Inbox;
pub use custom::{RuleApp, RuleCall};
pub use status::RuleStatus;
pub use trace::RuleTrace;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        commands::plugin,
        conditions::plugin,
        triggers::plugin,
        read::plugin,
        scripts::plugin,
    ))
    .add_plugins((
        locks::plugin,
        interact::plugin,
        limits::plugin,
        state::plugin,
    ))
    .register_unkept::<RuleTrace>(StateClass::Local)
    .register_unkept::<HearsEndings>(StateClass::Derived);
}

pub(crate) fn run(
    world: &mut World,
    mut cache: Local<RuleCache>,
    owners: &mut QueryState<(), (With<state::Rules>, Allow<Disabled>)>,
) {
    let has_turns = Turns::are_in_use(world);
    if owners.iter(world).next().is_none() && !has_turns {
        world.resource_mut::<Inbox>().clear();
        world.resource_mut::<interact::Prompt>().0 = None;
    } else {
        let scripts = world.resource::<scripts::Scripts>().clone();
        let mut interpreter = interpreter::Interpreter::new(world, &mut cache, &scripts);
        interpreter.run_chain();
        interact::offer(&mut interpreter);
        interpreter.run_tick();
        interpreter.run_turns(has_turns);
    }
    locks::release(world);
}
