//! Walking from tile to tile.

use bevy::prelude::*;
use glyphstage_core::{Glide, Off, SimulationMessageApp, StateApp, Teleported};
use glyphstage_input::Actions;
use serde::{Deserialize, Serialize};

use crate::trip::spend;
use crate::{ActionMovement, Facing, Motion, Obstacle};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<GridWalker>()
        .register_state::<GridWalker>("kit.grid_walker")
        .register_state::<Stride>("kit.stride")
        .add_simulation_message::<Stepped>()
        .add_simulation_message::<Bumped>()
        .add_observer(|on: On<Teleported>, walkers: Walkers| halt(on.entity, walkers))
        .add_observer(|on: On<Remove, GridWalker>, walkers: Walkers| halt(on.entity, walkers))
        .add_observer(|on: On<Add, Off<GridWalker>>, walkers: Walkers| halt(on.entity, walkers));
}

/// Makes an entity's [`Motion`] in whole steps, between the cells of the scene's first map.
///
/// A step is taken at once, and the next one waits until the entity has been seen to glide the
/// distance. No other walker enters its cell.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, Stride, Glide)]
#[non_exhaustive]
pub struct GridWalker {
    /// Whether it steps diagonally, as by default, or else sideways unless that is blocked.
    pub diagonals: bool,
    /// The collision layers whose solid tiles and colliders block it: all by default.
    pub mask: u32,
}

impl Default for GridWalker {
    fn default() -> Self {
        Self {
            diagonals: true,
            mask: u32::MAX,
        }
    }
}

impl GridWalker {
    /// The most steps that it takes in one tick. Time for more is dropped.
    pub const MAX_STEPS: u32 = 8;
}

/// The nearest of the eight steps to a direction in the world.
fn step_along(direction: Vec2) -> Option<IVec2> {
    const TAN_22_5_DEGREES: f32 = 0.414_213_56;
    let (facing, lengths) = (Facing::of(direction)?, direction.abs());
    if lengths.min_element() > TAN_22_5_DEGREES * lengths.max_element() {
        return Some(direction.signum().as_ivec2() * ivec2(1, -1));
    }
    Some(facing.step())
}

/// How far a [`GridWalker`] is through its step.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stride {
    /// From where the step ended to where it began, and how much of that is still to glide.
    back: Vec2,
    left: f32,
    /// The time for the whole step, if a route sets it.
    seconds: Option<f32>,
    is_moving: bool,
    /// The step that is being asked for, and whether its bump has been reported.
    held: Option<IVec2>,
    has_bumped: bool,
    /// A step that was asked for during another, which is taken even if it has been let go.
    pending: Option<Tap>,
    /// The length of the latest direction, and the most that it has been during this step.
    push: f32,
    effort: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Tap {
    step: IVec2,
    /// The part of it that was new.
    pressed: IVec2,
}

impl Stride {
    /// Whether the walker glided in the world's latest step.
    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    pub(crate) fn offset(&self) -> Vec2 {
        self.back * self.left
    }

    pub(crate) fn begin_tick(&mut self, direction: Vec2) {
        let wanted = step_along(direction);
        let held = std::mem::replace(&mut self.held, wanted).unwrap_or_default();
        let step = wanted.unwrap_or_default();
        self.is_moving = false;
        self.has_bumped &= step == held;
        // Letting go of one key of a diagonal asks for nothing new.
        let pressed = IVec2::select(step.cmpne(held), step, IVec2::ZERO);
        if pressed != IVec2::ZERO {
            self.pending = Some(Tap { step, pressed });
        }
        if wanted.is_some() {
            self.push = direction.length();
            self.effort = self.effort.max(self.push);
        }
    }

    pub(crate) fn take_wanted_step(&mut self) -> Option<IVec2> {
        let held = self.held.unwrap_or_default();
        let was_let_go = |tap: &Tap| (tap.pressed * held).max_element() <= 0;
        let tap = self.pending.take().filter(was_let_go);
        tap.map(|tap| tap.step).or(self.held)
    }

    /// Makes the next steps at the full speed, whatever the walker's direction says.
    pub(crate) fn ignore_direction(&mut self) {
        (self.pending, self.push, self.effort) = (None, 1.0, 1.0);
    }

    /// Whether this is the first bump since the walker was steered this way.
    pub(crate) fn note_bump(&mut self) -> bool {
        !std::mem::replace(&mut self.has_bumped, true)
    }

    pub(crate) fn begin_step(&mut self, back: Vec2, seconds: Option<f32>) {
        (self.back, self.left, self.seconds) = (back, 1.0, seconds);
        (self.has_bumped, self.effort) = (false, self.push);
    }

    /// Spends `time` on the step, and says whether that is over.
    pub(crate) fn glide(&mut self, speed: f32, time: &mut f32) -> bool {
        let speed = speed * self.effort;
        if self.left > 0.0 && (speed > 0.0 || self.seconds.is_some()) {
            self.is_moving = true;
            let whole = self.seconds.unwrap_or(self.back.length() / speed);
            let (mut to_go, budget) = (self.left * whole, *time);
            self.left = if spend(time, &mut to_go) {
                0.0
            } else {
                self.left - budget / whole
            };
        }
        self.left == 0.0
    }
}

/// Sent, and triggered on a [`GridWalker`], once for each step. A diagonal is one step.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stepped {
    /// The walker.
    pub entity: Entity,
    /// The cell that it left.
    pub from: UVec2,
    /// The cell that it entered.
    pub to: UVec2,
}

/// Sent, and triggered on a [`GridWalker`], when a step is refused. Pushing on sends no more.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bumped {
    /// The walker.
    pub entity: Entity,
    /// The cell that was not clear: the destination, or else one beside a diagonal.
    pub cell: IVec2,
    /// What was there.
    pub obstacle: Obstacle,
}

type Walkers<'w, 's> = Query<'w, 's, (&'static mut Stride, &'static mut Glide)>;

fn halt(entity: Entity, mut walkers: Walkers) {
    if let Ok((mut stride, mut glide)) = walkers.get_mut(entity) {
        (stride.left, stride.pending, stride.is_moving) = (0.0, None, false);
        glide.0 = Vec2::ZERO;
    }
}

/// Menus, dialogue, pausing and the loss of focus all clear the actions.
pub(crate) fn cancel_pending_steps(
    actions: Res<Actions>,
    mut times_cleared: Local<u64>,
    mut walkers: Query<(&ActionMovement, &mut Motion, &mut Stride), Without<Off<ActionMovement>>>,
) {
    if std::mem::replace(&mut *times_cleared, actions.times_cleared()) == actions.times_cleared() {
        return;
    }
    for (movement, mut motion, mut stride) in &mut walkers {
        stride.pending = None;
        // It may have been steered earlier in this very tick.
        if actions.axis_pair(&movement.action) == Vec2::ZERO {
            motion.direction = Vec2::ZERO;
        }
    }
}
