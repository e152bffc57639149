//! Pointer events that no node takes, and that go to the world.

use bevy::prelude::*;
use glyphstage_core::WorldPoint;
use glyphstage_input::PointerPosition;
use serde::{Deserialize, Serialize};

use crate::events::emit;

/// What a pointer did in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PointerPhase {
    /// The pointer was pressed in the view. The rest of the press goes to the world too, wherever
    /// the pointer moves.
    Down,
    /// The pointer moved, pressed or not.
    Move,
    /// The pointer was released.
    Up,
    /// The press was cancelled by a modal, a pause, a change of scene or the loss of focus.
    Cancel,
    /// The pointer was released in the view. This follows `Up`.
    Click,
}

/// Sent, and triggered, for the mouse's primary button and for touches, even while paused.
#[derive(Event, Message, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorldPointer {
    /// Which pointer: 0 is the mouse, and each finger has another number.
    pub pointer: u8,
    /// What the pointer did.
    pub phase: PointerPhase,
    /// Where the pointer is in the world.
    pub point: WorldPoint,
    /// Whether the pointer is inside the view.
    pub is_inside: bool,
}

pub(super) fn emit_world_pointer(
    world: &mut World,
    pointer: u8,
    phase: PointerPhase,
    at: PointerPosition,
) {
    let (point, is_inside) = at.in_world(world.resource(), world.resource());
    emit(
        world,
        WorldPointer {
            pointer,
            phase,
            point,
            is_inside,
        },
    );
}
