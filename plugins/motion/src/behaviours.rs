//! Ways of moving that never end: chasing, patrolling and wandering.

use std::f32::consts::TAU;

use bevy::prelude::*;
use glyphstage_tilemap::Floor;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::planner::{Gait, Planner};
use crate::task::{MoveTask, Outcome, Task};
use crate::{Facing, Motion, Spot};

/// The seconds before a blocked mover tries again.
pub(crate) const RETRY: f32 = 0.25;
/// The seconds before a mover that found no path searches again.
const SEARCH_AGAIN: f32 = 1.0;

/// Keeps an actor's [`Chase`], [`Patrol`] and [`Wander`] waiting. An actor has it while its rule's dialogue is open.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Halted;

/// Goes after an actor while that is in range. A chase has priority over [`Patrol`] and [`Wander`].
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, MoveTask)]
#[non_exhaustive]
pub struct Chase {
    /// An actor's ID, or `#tag` for the nearest that has the tag: `#player` by default.
    pub target: String,
    /// How near the target must be, in world units: 128 by default.
    pub range: f32,
    /// How near the chaser comes before it only watches. With the default of 0, it bumps into the
    /// target.
    pub stop_at: f32,
    /// Whether the target must also be in the chaser's line of sight. Not by default.
    pub needs_sight: bool,
}

impl Default for Chase {
    fn default() -> Self {
        Self::new("#player", 128.0)
    }
}

impl Chase {
    /// Goes after the actor with this ID, or the nearest with this `#tag`.
    pub fn new(target: impl Into<String>, range: f32) -> Self {
        Self {
            target: target.into(),
            range,
            stop_at: 0.0,
            needs_sight: false,
        }
    }

    pub(crate) fn next(&self, target: Vec2, last: Outcome, planner: &mut Planner) -> Task {
        let here = planner.here;
        let gap = planner.offset_to(target).length() - self.stop_at;
        let is_going = gap > 0.01 && last != Outcome::Blocked;
        if is_going && planner.is_walker() {
            if let Some(steps) = planner.steps_towards(target) {
                return Task::go(steps, None);
            }
        } else if is_going && let Some(corner) = planner.point_towards(target) {
            // Only the start of the way is followed, since the target moves.
            let stretch = planner.tile_size().min_element().min(gap);
            return Task::go(
                [here + planner.offset_to(corner).clamp_length_max(stretch)],
                None,
            );
        }
        *planner.facing = Facing::of(target - here).unwrap_or(*planner.facing);
        Task::Wait(RETRY)
    }
}

/// Visits places in turn, for ever, and skips any that is taken or cannot be reached.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, MoveTask)]
#[non_exhaustive]
pub struct Patrol {
    /// The places to visit. After the last comes the first.
    pub points: Vec<Spot>,
    /// The seconds that the mover stands at each place.
    pub pause: f32,
    /// The index of the place that the mover is heading for.
    pub next: usize,
}

impl Patrol {
    /// Visits these places with no pause.
    pub fn new(points: impl IntoIterator<Item = Spot>) -> Self {
        Self {
            points: points.into_iter().collect(),
            ..default()
        }
    }

    pub(crate) fn next(&mut self, last: Outcome, planner: &mut Planner) -> Task {
        let Some(index) = self.next.checked_rem(self.points.len()) else {
            return Task::Wait(SEARCH_AGAIN);
        };
        let goal = planner.point_of(self.points[index]);
        let is_beside = planner
            .offset_to(goal)
            .abs()
            .cmple(planner.tile_size())
            .all();
        let pause = match last {
            Outcome::Arrived => self.pause.max(0.0),
            Outcome::Blocked if is_beside => self.pause.max(RETRY),
            Outcome::Blocked => return Task::Wait(planner.time_to_wait()),
            Outcome::Idle | Outcome::Waited => match planner.path_to(goal) {
                Some(path) => return Task::go(path, None),
                None => SEARCH_AGAIN,
            },
        };
        self.next = (index + 1) % self.points.len();
        Task::Wait(pause)
    }
}

/// Now and then tries to go one tile in a random direction, from the stream `wander`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, MoveTask)]
#[non_exhaustive]
pub struct Wander {
    /// How far the mover strays from home, in world units: 64 by default. From further off, it goes
    /// home.
    pub radius: f32,
    /// The fewest and the most seconds between tries: 1.5 and 4 by default.
    pub pause: (f32, f32),
    /// The centre of the wandering. By default, where the mover first wanders.
    pub home: Option<Spot>,
}

impl Default for Wander {
    fn default() -> Self {
        Self::within(64.0)
    }
}

impl Wander {
    /// Strays this far from where it starts.
    pub fn within(radius: f32) -> Self {
        Self {
            radius,
            pause: (1.5, 4.0),
            home: None,
        }
    }

    pub(crate) fn next(&mut self, last: Outcome, planner: &mut Planner) -> Task {
        let here = planner.here;
        let home = planner.point_of(*self.home.get_or_insert(Spot::At(here.x, here.y)));
        let chance: f32 = planner.random.stream("wander").random();
        let rest = Task::Wait(self.pause.0.lerp(self.pause.1, chance).max(0.0));
        if last != Outcome::Waited {
            return rest;
        }
        if planner.offset_to(home).length() > self.radius {
            let path = planner.path_to(home);
            return path.map_or(Task::Wait(SEARCH_AGAIN), |path| Task::go(path, None));
        }
        let goal = if planner.is_walker() {
            Some(planner.beside(Facing::ALL[(chance * 4.0) as usize]))
        } else if planner.gait == Gait::Sideways {
            let side = if chance < 0.5 {
                Facing::Left
            } else {
                Facing::Right
            };
            Some(planner.beside(side).with_y(home.y))
        } else {
            let (sin, cos) = ops::sin_cos(chance * TAU);
            let goal = here + vec2(cos, sin) * planner.tile_size();
            let is_clear = planner.is_line_clear(goal);
            let floor = planner.obstacles.floor.as_ref().map(Floor::layout);
            let leaves_map = floor.is_some_and(|layout| {
                layout.cell_at(here).is_some() && layout.cell_at(goal).is_none()
            });
            (is_clear && !leaves_map).then_some(goal)
        };
        let goal = goal.filter(|goal| goal.distance(home) <= self.radius);
        goal.map_or(rest, |goal| Task::go([goal], None))
    }
}
