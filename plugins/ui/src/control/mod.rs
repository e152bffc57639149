//! Works the UI by keys, pads and pointers.

mod focus;
mod keys;
mod navigate;
mod pointer;
mod world_pointer;

use bevy::prelude::*;
use glyphstage_core::{SceneEnding, Simulation, SimulationMessageApp, StateApp};
use glyphstage_input::{ActionApp, ActionDef, InputFrame};
use serde::{Deserialize, Serialize};

use crate::{Layout, UiSystems, scroll, settle};

pub(crate) use focus::settle_focus;
pub use focus::{AutoFocus, Dismiss, Focus, Modal};
pub(crate) use pointer::Presses;
pub use world_pointer::{PointerPhase, WorldPointer};

/// The action that moves the focus.
pub(crate) const NAVIGATE: &str = "navigate";

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TakeInput;

pub(crate) fn plugin(app: &mut App) {
    app.add_action(NAVIGATE, ActionDef::directions().in_context(Focus::CONTEXT))
        .init_resource::<Focus>()
        .init_resource::<Presses>()
        .init_resource::<keys::HeldBack>()
        .register_type::<AutoFocus>()
        .register_type::<InputDisabled>()
        .register_type::<Modal>()
        .register_type::<ReadOnly>()
        .register_state::<InputDisabled>("kit.input_disabled")
        .register_state::<ReadOnly>("kit.read_only")
        .register_state_resource::<Focus>("kit.focus")
        .store_state_resource_as("kit.focus", focus::store, focus::restore)
        .add_simulation_message::<WorldPointer>()
        .add_observer(focus::take_focus)
        .add_observer(|_: On<SceneEnding>, mut commands: Commands| {
            commands.queue(pointer::cancel_all);
            commands.queue(focus::let_go);
        })
        .add_systems(
            Simulation,
            (scroll::glide, take_input)
                .chain()
                .in_set(TakeInput)
                .in_set(UiSystems::Input),
        );
}

/// Greys out a node and all that it holds. They take no focus, and a press on them does nothing.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Layout)]
pub struct InputDisabled;

/// Lets a control take the focus, but not be changed by the player.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Layout)]
pub struct ReadOnly;

fn take_input(world: &mut World) {
    let frame = world.resource::<InputFrame>();
    let (typed, events) = (frame.typed().to_vec(), frame.pointer_events().to_vec());
    let was_typing = keys::is_typing(world);
    pointer::begin_tick(world);
    for event in events {
        pointer::handle(world, event);
    }
    pointer::end_tick(world);
    keys::handle(world, &typed, was_typing);
    keys::hold_back(world);
}

/// Runs one piece of input against the UI as it is, and takes in what came of it.
fn with_settled(world: &mut World, work: impl FnOnce(&mut World)) {
    settle(world);
    work(world);
    settle(world);
}
