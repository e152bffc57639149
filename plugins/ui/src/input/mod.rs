//! Routes keys, pads and pointers to the UI.

pub(crate) mod keys;
mod navigate;
mod pointer;
pub(crate) mod reach;
mod world_pointer;

use bevy::prelude::*;
use glyphstage_core::{Phase, SceneEnding, Simulation, SimulationMessageApp, StateApp};
use glyphstage_input::{ActionApp, ActionDef, Actions, InputFrame};

use crate::schedule::HandleInput;
use crate::{AutoFocus, Focus, InputDisabled, Modal, ReadOnly, UiSystems, focus, scrolling};

pub(crate) use navigate::NAVIGATE;
pub(crate) use pointer::PointerState;
pub use world_pointer::{PointerPhase, WorldPointer};

pub(crate) fn plugin(app: &mut App) {
    if app.world().resource::<Actions>().kind(NAVIGATE).is_none() {
        app.add_action(NAVIGATE, ActionDef::directions().in_context(Focus::CONTEXT));
    }
    app.init_resource::<Focus>()
        .init_resource::<PointerState>()
        .init_resource::<keys::KeyState>()
        .register_type::<AutoFocus>()
        .register_type::<Focus>()
        .register_type::<InputDisabled>()
        .register_type::<Modal>()
        .register_type::<ReadOnly>()
        .add_state_message::<WorldPointer>("kit.world_pointer", Phase::First, |_, _| {})
        .register_resource_state(keys::KeyState::state_def())
        .register_resource_state(PointerState::state_def())
        .register_resource_state(Focus::state_def())
        .add_observer(focus::request_auto_focus)
        .add_observer(|_: On<SceneEnding>, mut commands: Commands| {
            commands.queue(pointer::cancel_all);
            commands.queue(focus::reset);
        })
        .add_systems(
            Simulation,
            (scrolling::advance_flings, handle_input)
                .chain()
                .in_set(HandleInput)
                .in_set(UiSystems::Input),
        );
}

fn handle_input(world: &mut World) {
    let frame = world.resource::<InputFrame>();
    let typed = frame.typed().to_vec();
    let events = frame.pointer_events().to_vec();
    // Read first, because a press may move the focus out of the field that the keys were typed in.
    let was_typing = keys::is_typing(world);
    pointer::begin_tick(world);
    for event in events {
        pointer::handle(world, event);
    }
    pointer::end_tick(world);
    keys::handle(world, &typed, was_typing);
    keys::consume_used_actions(world);
}
