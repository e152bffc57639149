//! Counts ticks and decides when the world steps.

use std::collections::BTreeSet;
use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::StateDef;

/// When ticks run, and which of them step the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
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
///
/// A pause has owners, such as a menu and a rule, and lasts until the last of them lets go.
#[derive(Resource, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
pub struct Clock {
    mode: StepMode,
    tick: u64,
    steps: u64,
    elapsed: Duration,
    pause_owners: BTreeSet<String>,
    requested_steps: u32,
    /// The ticks of hit-stop that are still to come.
    #[serde(default, skip_serializing_if = "is_zero")]
    hit_stop: u32,
    #[serde(skip)]
    delta: Duration,
    #[serde(skip)]
    stalled: bool,
    #[serde(skip)]
    stopped: bool,
    #[serde(skip, default = "default_catch_up")]
    max_catch_up: u32,
}

#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "serde passes a reference"
)]
fn is_zero(ticks: &u32) -> bool {
    *ticks == 0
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
            pause_owners: BTreeSet::new(),
            requested_steps: 0,
            hit_stop: 0,
            delta: Duration::ZERO,
            stalled: false,
            stopped: false,
            max_catch_up: default_catch_up(),
        }
    }
}

impl Clock {
    /// The owner of the pause that [`Self::pause`] and [`Self::resume`] stand for.
    pub const GAME: &str = "game";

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
    pub fn set_delta(&mut self, delta: Duration) {
        self.delta = delta;
    }

    /// Drops the coming tick, with no catch-up. Call it in [`BeforeTick`](crate::BeforeTick).
    pub fn stall(&mut self) {
        self.stalled = true;
    }

    /// Whether the coming tick has been [dropped](Self::stall).
    pub fn is_stalled(&self) -> bool {
        self.stalled || self.stopped
    }

    /// Drops every tick from now on, or lets them run again. A pause, by contrast, lets ticks run.
    pub fn set_stopped(&mut self, is_stopped: bool) {
        self.stopped = is_stopped;
    }

    /// Whether ticks are [stopped](Self::set_stopped).
    pub fn is_stopped(&self) -> bool {
        self.stopped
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

    /// Whether anything has paused the world.
    pub fn is_paused(&self) -> bool {
        !self.pause_owners.is_empty()
    }

    /// Stops the world until [`Self::resume`]. Ticks go on, so input and UI stay live.
    pub fn pause(&mut self) {
        self.set_paused_by(Self::GAME, true);
    }

    /// Ends the pause that [`Self::pause`] began, and no other owner's.
    ///
    /// The world goes on in this very tick, if this is called in [`Phase::Input`](crate::Phase::Input).
    pub fn resume(&mut self) {
        self.set_paused_by(Self::GAME, false);
    }

    /// Has `owner` hold the pause, or let go of it. Names that begin with `kit.` are the kit's.
    pub fn set_paused_by(&mut self, owner: &str, is_paused: bool) {
        if !is_paused {
            self.pause_owners.remove(owner);
        } else if !self.is_paused_by(owner) {
            self.pause_owners.insert(owner.to_owned());
        }
    }

    /// Whether `owner` holds the pause.
    pub fn is_paused_by(&self, owner: &str) -> bool {
        self.pause_owners.contains(owner)
    }

    /// All who hold the pause.
    pub fn pause_owners(&self) -> &BTreeSet<String> {
        &self.pause_owners
    }

    /// Replaces all who hold the pause, as playing a recording does.
    pub fn set_pause_owners(&mut self, owners: &BTreeSet<String>) {
        self.pause_owners.clone_from(owners);
    }

    /// Asks for one step under [`StepMode::Manual`]. Requests add up, and each tick serves one.
    pub fn request_step(&mut self) {
        self.set_requested_steps(self.requested_steps.saturating_add(1));
    }

    /// How many requested steps are still to run.
    pub fn requested_steps(&self) -> u32 {
        self.requested_steps
    }

    /// Replaces the requests that are still to run, as playing a recording does.
    pub fn set_requested_steps(&mut self, steps: u32) {
        if self.mode == StepMode::Manual {
            self.requested_steps = steps;
        }
    }

    /// Keeps the next ticks from stepping the world, to give a hit weight. Of two, the longer counts.
    ///
    /// Unlike a pause, it releases no action, and a press waits until it is over.
    #[doc(alias("freeze", "hitlag"))]
    pub fn hit_stop(&mut self, ticks: u32) {
        self.hit_stop = self.hit_stop.max(ticks);
    }

    /// Whether a [hit-stop](Self::hit_stop) holds the next step back.
    pub fn is_hit_stopped(&self) -> bool {
        self.hit_stop > 0
    }

    pub(crate) fn count_hit_stop_down(&mut self) {
        self.hit_stop = self.hit_stop.saturating_sub(1);
    }

    pub(crate) fn state_def() -> StateDef<Self> {
        StateDef::transient("kit.clock")
            .hashed()
            .resource_saved_as(|world| world.resource::<Self>().clone(), Self::put_back)
            .put_back_by(Self::put_back)
            .undone_by(|world, kept| {
                let tick = world.resource::<Self>().tick;
                Self::put_back(world, Self { tick, ..kept });
            })
    }

    /// Takes on another clock's time, but not its tick length or its limit on catching up.
    fn put_back(world: &mut World, other: Self) {
        let mut clock = world.resource_mut::<Self>();
        *clock = Self {
            delta: clock.delta,
            stalled: clock.stalled,
            stopped: clock.stopped,
            max_catch_up: clock.max_catch_up,
            ..other
        };
    }

    pub(crate) fn will_step(&self) -> bool {
        !self.is_paused()
            && !self.is_hit_stopped()
            && (self.mode != StepMode::Manual || self.requested_steps > 0)
    }

    /// Returns the `Time` that the tick's systems see, or `None` if the tick was stalled.
    pub(crate) fn begin_tick(&mut self) -> Option<Time> {
        if std::mem::take(&mut self.stalled) || self.stopped {
            return None;
        }
        self.tick = self.tick.saturating_add(1);
        let mut time = Time::<()>::default();
        time.advance_to(self.elapsed);
        time.advance_by(self.delta);
        Some(time)
    }

    pub(crate) fn begin_step(&mut self) {
        self.steps = self.steps.saturating_add(1);
        self.elapsed = self.elapsed.saturating_add(self.delta);
        self.requested_steps = self.requested_steps.saturating_sub(1);
    }
}
