//! A list of moves to make once.

use std::collections::VecDeque;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::planner::{Gait, Planner};
use crate::task::{Leg, MoveTask, Outcome, Task};
use crate::{Facing, Motion, Spot};

/// The seconds that a route waits for a passer-by, unless it says otherwise.
const PATIENCE: f32 = 3.0;

/// One part of a [`Route`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RouteStep {
    /// Goes this many tiles one way.
    Go(Facing, u32),
    /// Finds a way to a place.
    To(Spot),
    /// Turns on the spot.
    Face(Facing),
    /// Stands for this many seconds.
    Wait(f32),
}

/// Takes a mover over from its input and its behaviours, and is removed with a [`RouteEnded`].
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_motion::*;
/// fn bow_out(mut commands: Commands, actor: Single<Entity, With<GridWalker>>) {
///     let steps = [RouteStep::Go(Facing::Left, 3), RouteStep::Face(Facing::Down)];
///     commands.entity(*actor).insert(Route::new(steps).with_step_time(0.5));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, MoveTask)]
#[non_exhaustive]
#[doc(alias = "path", alias = "MoveRoute")]
pub struct Route {
    /// The steps that have yet to begin.
    pub steps: VecDeque<RouteStep>,
    /// The seconds that each tile takes. By default the mover goes at its own speed.
    pub step_time: Option<f32>,
    /// The seconds that the mover waits for a passer-by before the route fails: 3 by default.
    pub patience: Option<f32>,
}

impl Route {
    /// These steps, at the mover's own speed.
    pub fn new(steps: impl IntoIterator<Item = RouteStep>) -> Self {
        Self {
            steps: steps.into_iter().collect(),
            step_time: None,
            patience: None,
        }
    }

    /// Sets [`Self::step_time`].
    #[must_use]
    pub fn with_step_time(mut self, seconds: f32) -> Self {
        self.step_time = Some(seconds);
        self
    }

    /// The next task, or `Err(completed)` when the route has ended.
    pub(crate) fn next(
        &mut self,
        leg: &mut Option<Leg>,
        last: Outcome,
        planner: &mut Planner,
    ) -> Result<Task, bool> {
        match (last, leg.as_mut()) {
            (Outcome::Blocked, Some(leg)) if planner.is_blocked_by_passer_by() => {
                let seconds = planner.time_to_wait();
                let waited = leg.wait(seconds, planner.offset_to(leg.goal).length());
                return if waited > self.patience.unwrap_or(PATIENCE) {
                    Err(false)
                } else {
                    Ok(Task::Wait(seconds))
                };
            }
            (Outcome::Blocked, _) => return Err(false),
            (Outcome::Waited, Some(leg)) => return self.task_for(leg, planner),
            // A platformer that only gets above or below its goal has not arrived.
            (Outcome::Arrived, Some(leg))
                if (leg.goal.y - planner.here.y).abs() > 2.0 * planner.tile_size().y
                    && planner.gait == Gait::Sideways =>
            {
                return Err(false);
            }
            _ => *leg = None,
        }
        while let Some(step) = self.steps.pop_front() {
            match step {
                RouteStep::Go(_, 0) => {}
                RouteStep::Go(Facing::Up | Facing::Down, _) if planner.gait == Gait::Sideways => {
                    return Err(false);
                }
                RouteStep::Go(facing, tiles) => {
                    self.steps.push_front(RouteStep::Go(facing, tiles - 1));
                    return self
                        .task_for(leg.insert(Leg::new(planner.beside(facing), true)), planner);
                }
                RouteStep::To(spot) => {
                    return self
                        .task_for(leg.insert(Leg::new(planner.point_of(spot), false)), planner);
                }
                RouteStep::Face(facing) => *planner.facing = facing,
                RouteStep::Wait(seconds) => return Ok(Task::Wait(seconds.max(0.0))),
            }
        }
        Err(true)
    }

    fn task_for(&self, leg: &Leg, planner: &mut Planner) -> Result<Task, bool> {
        let points = if leg.is_straight {
            vec![leg.goal]
        } else {
            planner.path_to(leg.goal).ok_or(false)?
        };
        Ok(Task::go(
            points,
            self.step_time.map(|seconds| seconds.max(0.0)),
        ))
    }
}

/// Sent, and triggered on the mover, when its [`Route`] ends by itself.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RouteEnded {
    /// The mover.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// False if the mover was blocked for good, or found no path.
    pub completed: bool,
}
