//! Measures time as the target of a host's camera experiences it.

use std::time::Duration;

use bevy::prelude::*;

/// Tells whether a target moves by frames or by fixed steps.
///
/// A camera that eased on every frame would make a target that moves by steps shiver on screen.
#[derive(Component, Default)]
pub(crate) struct TargetClock {
    /// The target's position on the last frame.
    last_frame: Option<Vec2>,
    /// The target's position when the current fixed step began.
    step_began: Option<Vec2>,
    /// Where one of this frame's fixed steps moved the target to.
    stepped_to: Option<Vec2>,
    /// The total time of this frame's fixed steps.
    stepped_for: Duration,
    /// Whether the target's latest move was made by a fixed step.
    is_stepped: bool,
}

impl TargetClock {
    pub(crate) fn begin_step(&mut self, target: Option<Vec2>) {
        self.step_began = target;
    }

    pub(crate) fn end_step(&mut self, target: Option<Vec2>, delta: Duration) {
        if target != self.step_began {
            self.stepped_to = target;
        }
        self.stepped_for += delta;
    }

    /// The time that has passed for a target that is now at `target`.
    pub(crate) fn take_delta(&mut self, target: Vec2, frame: Duration) -> Duration {
        let stepped_to = self.stepped_to.take();
        if self.last_frame.replace(target) != Some(target) {
            self.is_stepped = stepped_to == Some(target);
        }
        let steps = std::mem::take(&mut self.stepped_for);
        if self.is_stepped { steps } else { frame }
    }
}
