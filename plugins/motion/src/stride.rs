//! A grid walker's progress through its step, and the input for its next one.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Facing;
use crate::time_budget::spend;

/// The nearest of the eight steps to a direction in the world.
fn step_along(direction: Vec2) -> Option<IVec2> {
    const TAN_22_5_DEGREES: f32 = 0.414_213_56;
    let facing = Facing::of(direction)?;
    let lengths = direction.abs();
    if lengths.min_element() > TAN_22_5_DEGREES * lengths.max_element() {
        return Some(direction.signum().as_ivec2() * ivec2(1, -1));
    }
    Some(facing.step())
}

/// How far a [`GridWalker`](crate::GridWalker) is through its step.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[doc(alias = "StepProgress")]
pub struct Stride {
    /// The offset from the end of the step back to its start.
    #[serde(rename = "back")]
    to_start: Vec2,
    /// The fraction of the step that is still to glide.
    #[serde(rename = "left")]
    remaining: f32,
    /// The time for the whole step, if a route sets it.
    seconds: Option<f32>,
    is_moving: bool,
    /// The step that the direction asks for now.
    held: Option<IVec2>,
    /// Whether `held` may be no more than a tap. It is set anew in each tick.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(crate) may_be_tap: bool,
    /// Whether a bump has been reported for the held step.
    has_bumped: bool,
    /// A step that was asked for during another, which is taken even if it has been let go.
    pending: Option<BufferedStep>,
    /// The length of the latest direction that was not zero.
    #[serde(rename = "push")]
    input_strength: f32,
    /// Scales the glide: the greatest `input_strength` during this step, so that easing off the
    /// stick does not stall the walker between cells.
    #[serde(rename = "effort")]
    speed_scale: f32,
}

/// A step that was asked for before the walker could take it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
struct BufferedStep {
    step: IVec2,
    /// The axes of the step that were newly pressed.
    pressed: IVec2,
}

impl Stride {
    /// Whether the walker glided in the world's latest step.
    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// How far from its cell's centre the walker is drawn.
    pub(crate) fn offset(&self) -> Vec2 {
        self.to_start * self.remaining
    }

    /// Reads this tick's direction, and buffers the step if it was newly pressed.
    pub(crate) fn begin_tick(&mut self, direction: Vec2) {
        let wanted = step_along(direction);
        let held = std::mem::replace(&mut self.held, wanted).unwrap_or_default();
        let step = wanted.unwrap_or_default();
        self.is_moving = false;
        self.has_bumped &= step == held;
        // Letting go of one key of a diagonal asks for nothing new.
        let pressed = IVec2::select(step.cmpne(held), step, IVec2::ZERO);
        if pressed != IVec2::ZERO {
            self.pending = Some(BufferedStep { step, pressed });
        }
        if wanted.is_some() {
            self.input_strength = direction.length();
            self.speed_scale = self.speed_scale.max(self.input_strength);
        }
    }

    /// The next step: a buffered one whose key has been released, or else the held one.
    pub(crate) fn take_wanted_step(&mut self) -> Option<IVec2> {
        if self.may_be_tap {
            return self.pending.take().map(|buffered| buffered.step);
        }
        let held = self.held.unwrap_or_default();
        let was_released = |buffered: &BufferedStep| (buffered.pressed * held).max_element() <= 0;
        let buffered = self.pending.take().filter(was_released);
        buffered.map(|buffered| buffered.step).or(self.held)
    }

    pub(crate) fn end_tick(&mut self) {
        self.may_be_tap = false;
    }

    /// Makes the next steps at the full speed, whatever the walker's direction says.
    pub(crate) fn ignore_direction(&mut self) {
        self.pending = None;
        self.input_strength = 1.0;
        self.speed_scale = 1.0;
    }

    pub(crate) fn cancel_pending(&mut self) {
        self.pending = None;
    }

    /// Ends the current step at once, and drops any buffered one.
    pub(crate) fn halt(&mut self) {
        self.remaining = 0.0;
        self.pending = None;
        self.is_moving = false;
    }

    /// Records a bump, and returns whether it is the first since the walker was steered this way.
    pub(crate) fn record_bump(&mut self) -> bool {
        !std::mem::replace(&mut self.has_bumped, true)
    }

    pub(crate) fn begin_step(&mut self, to_start: Vec2, seconds: Option<f32>) {
        self.to_start = to_start;
        self.remaining = 1.0;
        self.seconds = seconds;
        self.has_bumped = false;
        self.speed_scale = self.input_strength;
    }

    /// Spends `time` on the step, and returns whether the step is over.
    pub(crate) fn glide(&mut self, speed: f32, time: &mut f32) -> bool {
        let speed = speed * self.speed_scale;
        if self.remaining > 0.0 && (speed > 0.0 || self.seconds.is_some()) {
            self.is_moving = true;
            let whole = self.seconds.unwrap_or(self.to_start.length() / speed);
            let mut to_go = self.remaining * whole;
            let budget = *time;
            self.remaining = if spend(time, &mut to_go) {
                0.0
            } else {
                self.remaining - budget / whole
            };
        }
        self.remaining == 0.0
    }
}
