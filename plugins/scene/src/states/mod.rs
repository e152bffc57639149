//! Bevy's `States`, which change once a frame, in a game that runs in ticks.

mod game;
mod recorded;

use bevy::prelude::*;
use glyphstage_core::{BeforeTick, BetweenTicks, StateApp, StateClass};

use glyphstage_schema::ReservedActors;

use crate::Scenes;
pub(crate) use game::BeforeGame;
pub use game::{GameEnding, GameStarting, GameStatePlugin};
pub use recorded::{RecordedState, RecordedStates, StateChange, StatesApp};

/// How many changes may follow each other after one tick, as when `OnEnter` asks for the next.
const MAX_CHAIN: usize = 8;

/// Applies the changes of state that the host has asked for in [`BeforeTick`], and those of a tick in [`BetweenTicks`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ApplyStateSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<RecordedStates>()
        .register_unkept::<RecordedStates>(StateClass::Local)
        .add_systems(BeforeTick, apply_hosts_changes.in_set(ApplyStateSystems))
        .add_systems(
            BetweenTicks,
            (ReservedActors::release, apply_changes)
                .chain()
                .in_set(ApplyStateSystems),
        );
}

/// One that waited for the end of the tick would pass for the tick's own, and not be recorded.
fn apply_hosts_changes(world: &mut World) {
    if RecordedStates::any_is_pending(world) {
        world.run_schedule(StateTransition);
    }
}

/// Bevy would apply them in the next frame, which is any number of ticks away.
fn apply_changes(world: &mut World) {
    if world.resource::<Scenes>().current().is_some() {
        for _ in 0..MAX_CHAIN {
            if world.try_run_schedule(StateTransition).is_err()
                || !RecordedStates::any_is_pending(world)
            {
                break;
            }
        }
    }
    // A replay's ticks ask for these again by themselves.
    world.resource_mut::<RecordedStates>().changes.clear();
}
