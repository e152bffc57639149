//! Counts ticks and decides when the world steps.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// When ticks run, and which of them step the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StepMode {
    /// A tick and a step for each step of Bevy's `Time<Fixed>`.
    #[default]
    Fixed,
    /// A tick and a step each frame, as long as the frame was.
    Variable {
        /// The longest step; a slower frame slows the game.
        max_delta: Duration,
    },
    /// Ticks as in `Fixed`, but the world steps only on [`Clock::request_step`].
    Manual,
}

impl StepMode {
    /// Variable steps of at most 50 ms.
    pub const VARIABLE: Self = Self::Variable {
        max_delta: Duration::from_millis(50),
    };
}

/// The simulation's clock.
///
/// A *tick* samples input and runs the [`Simulation`](crate::Simulation) schedule. A *step* is a
/// tick in which the world moves as well.
#[derive(Resource, Clone, Debug, Serialize, Deserialize)]
pub struct Clock {
    mode: StepMode,
    tick: u64,
    steps: u64,
    elapsed: Duration,
    paused: bool,
    requested_steps: u32,
    #[serde(skip)]
    delta: Duration,
    #[serde(skip)]
    stalled: bool,
    #[serde(skip, default = "default_catch_up")]
    max_catch_up: u32,
}

fn default_catch_up() -> u32 {
    8
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            mode: StepMode::Fixed,
            tick: 0,
            steps: 0,
            elapsed: Duration::ZERO,
            paused: false,
            requested_steps: 0,
            delta: Duration::ZERO,
            stalled: false,
            max_catch_up: default_catch_up(),
        }
    }
}

impl Clock {
    /// The number of the running or latest tick. The first is 1.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// How many ticks have stepped the world.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The world's time: the sum of all its steps.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The length of the coming, running or latest tick.
    pub fn delta(&self) -> Duration {
        self.delta
    }

    /// Sets the length of the coming tick. Call it in [`BeforeTick`](crate::BeforeTick).
    #[doc(hidden)]
    pub fn set_delta(&mut self, delta: Duration) {
        self.delta = delta;
    }

    /// Drops the coming tick, with no catch-up. Call it in [`BeforeTick`](crate::BeforeTick).
    pub fn stall(&mut self) {
        self.stalled = true;
    }

    /// When ticks run and step.
    pub fn mode(&self) -> StepMode {
        self.mode
    }

    /// Changes when ticks run and step.
    pub fn set_mode(&mut self, mode: StepMode) {
        self.mode = mode;
        self.requested_steps = 0;
    }

    /// The most fixed ticks that one frame runs, 8 by default. Time beyond them is dropped.
    pub fn max_catch_up(&self) -> u32 {
        self.max_catch_up
    }

    /// Sets [`Self::max_catch_up`], to at least 1.
    pub fn set_max_catch_up(&mut self, ticks: u32) {
        self.max_catch_up = ticks.max(1);
    }

    /// Whether the world is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops the world. Ticks go on, so input and UI stay live.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Lets the world go on: in this very tick, if called in [`Phase::Input`](crate::Phase::Input).
    pub fn resume(&mut self) {
        self.paused = false;
    }

    /// Asks for one step under [`StepMode::Manual`]. Requests add up, and each tick serves one.
    pub fn request_step(&mut self) {
        self.set_requested_steps(self.requested_steps.saturating_add(1));
    }

    /// How many requested steps are still to run.
    #[doc(hidden)]
    pub fn requested_steps(&self) -> u32 {
        self.requested_steps
    }

    /// Replaces the requests that are still to run.
    #[doc(hidden)]
    pub fn set_requested_steps(&mut self, steps: u32) {
        if self.mode == StepMode::Manual {
            self.requested_steps = steps;
        }
    }

    /// Takes on another's time, and keeps its own pace.
    pub(crate) fn restore(world: &mut World, stored: Self) {
        let mut clock = world.resource_mut::<Self>();
        *clock = Self {
            delta: clock.delta,
            max_catch_up: clock.max_catch_up,
            ..stored
        };
    }

    pub(crate) fn will_step(&self) -> bool {
        !self.paused && (self.mode != StepMode::Manual || self.requested_steps > 0)
    }

    /// Returns the `Time` that the tick's systems see, or `None` if the tick was stalled.
    pub(crate) fn begin_tick(&mut self) -> Option<Time> {
        if std::mem::take(&mut self.stalled) {
            return None;
        }
        self.tick += 1;
        let mut time = Time::<()>::default();
        time.advance_to(self.elapsed);
        time.advance_by(self.delta);
        Some(time)
    }

    pub(crate) fn begin_step(&mut self) {
        self.steps += 1;
        self.elapsed += self.delta;
        self.requested_steps = self.requested_steps.saturating_sub(1);
    }
}
