//! What routes and behaviours ask of a mover, one task at a time.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_collision::Riding;
use serde::{Deserialize, Serialize};

use crate::Motion;

/// A place to go to.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "Location", alias = "Waypoint")]
pub enum Spot {
    /// The centre of this column and row of the scene's first map.
    Tile(u32, u32),
    /// This x and y in the world.
    At(f32, f32),
}

/// The components that can give a mover tasks, from the highest priority to the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Behavior {
    Route,
    Chase,
    Patrol,
    Wander,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Stands still for this many more seconds.
    Wait(f32),
    /// Follows a path.
    Go(Path),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Path {
    /// The points still to reach. For a grid walker, each is in the cell next to the one before.
    pub(crate) points: VecDeque<Vec2>,
    /// The seconds that each tile takes, if not at the mover's own speed.
    pub(crate) step_time: Option<f32>,
    /// The seconds that a free mover has left to reach the next point.
    #[serde(rename = "patience")]
    pub(crate) timeout: Option<f32>,
}

impl Task {
    pub(crate) fn go(points: impl IntoIterator<Item = Vec2>, step_time: Option<f32>) -> Self {
        Self::Go(Path {
            points: points.into_iter().collect(),
            step_time,
            timeout: None,
        })
    }
}

/// The part of a route that is under way, so that it can be tried again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Leg {
    pub(crate) goal: Vec2,
    /// Whether the mover must not go round.
    pub(crate) is_straight: bool,
    /// The least distance from the goal at which the mover has been blocked.
    nearest: Option<f32>,
    /// The seconds that it has waited since it got so near.
    waited: f32,
}

impl Leg {
    pub(crate) fn new(goal: Vec2, is_straight: bool) -> Self {
        Self {
            goal,
            is_straight,
            nearest: None,
            waited: 0.0,
        }
    }

    /// Counts a wait at a `distance` from the goal, and returns the seconds waited with no progress.
    pub(crate) fn wait(&mut self, seconds: f32, distance: f32) -> f32 {
        if self.nearest.is_none_or(|nearest| distance < nearest - 1.0) {
            (self.nearest, self.waited) = (Some(distance), 0.0);
        }
        self.waited += seconds;
        self.waited
    }
}

/// How the last task ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// There was no task.
    Idle,
    Waited,
    Arrived,
    Blocked,
}

/// A mover's current task, and the behaviour that gave it.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Riding = Riding::Never)]
pub(crate) struct MoveTask {
    pub(crate) task: Option<(Behavior, Task)>,
    /// Whether the task set the [`Motion`]'s direction in the last step.
    pub(crate) has_steered: bool,
    #[serde(default)]
    pub(crate) leg: Option<Leg>,
    /// Whether the last route that ended did so before it was complete.
    #[serde(default)]
    pub(crate) has_route_failed: bool,
    /// Whether the route is a knockback that has ended another, and so must not count as an arrival.
    #[serde(default)]
    pub(crate) was_route_knocked_off: bool,
}

/// Drops the task of the event's target, so that its behaviour plans again.
pub(crate) fn cancel<E: EntityEvent, B: Bundle>(event: On<E, B>, mut tasks: Query<&mut MoveTask>) {
    if let Ok(mut move_task) = tasks.get_mut(event.event_target()) {
        (move_task.task, move_task.leg) = (None, None);
    }
}

/// Clears the direction that a task set. A task steers for one step at a time, so that the mover
/// stops when the task is over.
pub(crate) fn reset_steering(mut movers: Query<(&mut MoveTask, &mut Motion)>) {
    for (mut move_task, mut motion) in &mut movers {
        if move_task.has_steered {
            move_task.has_steered = false;
            motion.direction = Vec2::ZERO;
        }
    }
}
