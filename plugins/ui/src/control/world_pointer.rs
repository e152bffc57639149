//! What the pointer does where no node takes it.

use bevy::prelude::*;
use glyphstage_core::{View, WorldPoint};
use glyphstage_input::PointerPosition;

use crate::events::announce;

/// What a pointer did in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointerPhase {
    /// It was pressed in the view. All that follows goes to the world too, wherever it is.
    Down,
    /// It moved, pressed or not.
    Move,
    /// It was released.
    Up,
    /// Its press was broken off: by a modal, a pause, a change of scene or the loss of focus.
    Cancel,
    /// It was released in the view. This follows `Up`.
    Click,
}

/// Sent, and triggered, for the mouse's primary button and for touches, even while paused.
#[derive(Event, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldPointer {
    /// 0 is the mouse, and each finger has another.
    pub pointer: u8,
    /// What it did.
    pub phase: PointerPhase,
    /// Where.
    pub point: WorldPoint,
    /// Whether that is in the view.
    pub is_inside: bool,
}

pub(super) fn tell(world: &mut World, pointer: u8, phase: PointerPhase, at: PointerPosition) {
    let view = world.resource::<View>();
    let (on_screen, point) = at.locate(view);
    let is_inside = view.shows(on_screen);
    announce(
        world,
        WorldPointer {
            pointer,
            phase,
            point,
            is_inside,
        },
    );
}
