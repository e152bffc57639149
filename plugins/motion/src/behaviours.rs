//! Ways of moving that never end: chasing, patrolling and wandering.

use std::f32::consts::TAU;

use bevy::prelude::*;
use glyphstage_tilemap::Floor;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::errand::{Errand, Outcome, Planner, Task};
use crate::{Facing, Motion, Spot};

/// The seconds before a blocked mover tries again, and before one that found no way looks again.
const RETRY: f32 = 0.25;
const SEARCH_AGAIN: f32 = 1.0;
/// Chasers search at every step, so each search is short.
const CHASE_SEARCH_LIMIT: usize = 1024;

/// Goes after an actor while that is in range. It comes before a [`Patrol`] and a [`Wander`].
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, Errand)]
#[non_exhaustive]
pub struct Chase {
    /// The actor's ID: `hero` by default.
    pub target: String,
    /// How near the target must be, in world units: 128 by default.
    pub range: f32,
    /// How near it comes before it only watches. With the default of 0 it bumps into the target.
    pub stop_at: f32,
}

impl Default for Chase {
    fn default() -> Self {
        Self::new("hero", 128.0)
    }
}

impl Chase {
    /// Goes after the actor with this ID.
    pub fn new(target: impl Into<String>, range: f32) -> Self {
        Self {
            target: target.into(),
            range,
            stop_at: 0.0,
        }
    }

    pub(crate) fn next(&self, target: Vec2, last: Outcome, planner: &mut Planner) -> Task {
        let (here, gap) = (planner.here, planner.here.distance(target) - self.stop_at);
        let is_going = gap > 0.01 && last != Outcome::Blocked;
        let way = is_going.then(|| planner.way_to(target, CHASE_SEARCH_LIMIT));
        match way.flatten().unwrap_or_default().first() {
            Some(&cell) if planner.is_walker => Task::go([cell], None),
            Some(&corner) => {
                let stretch = planner.tile_size().min_element().min(gap);
                Task::go([here.move_towards(corner, stretch)], None)
            }
            None => {
                *planner.facing = Facing::of(target - here).unwrap_or(*planner.facing);
                Task::Wait(RETRY)
            }
        }
    }
}

/// Visits places in turn, for ever, and skips any that is taken or cannot be reached.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, Errand)]
#[non_exhaustive]
pub struct Patrol {
    /// After the last comes the first.
    pub points: Vec<Spot>,
    /// The seconds that it stands at each.
    pub pause: f32,
    /// The index of the one that it is heading for.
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

    pub(crate) fn next(&mut self, last: Outcome, planner: &Planner) -> Task {
        let Some(index) = self.next.checked_rem(self.points.len()) else {
            return Task::Wait(SEARCH_AGAIN);
        };
        let goal = planner.point_of(self.points[index]);
        let is_beside = (goal - planner.here).abs().cmple(planner.tile_size()).all();
        let pause = match last {
            Outcome::Arrived => self.pause.max(0.0),
            Outcome::Blocked if is_beside => self.pause.max(RETRY),
            Outcome::Blocked => return Task::Wait(RETRY),
            Outcome::Fresh | Outcome::Waited => match planner.way_to(goal, Floor::SEARCH_LIMIT) {
                Some(way) => return Task::go(way, None),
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
#[require(Motion, Facing, Errand)]
#[non_exhaustive]
pub struct Wander {
    /// How far it strays from home, in world units: 64 by default. From further off it goes home.
    pub radius: f32,
    /// The fewest and the most seconds between tries: 1.5 and 4 by default.
    pub pause: (f32, f32),
    /// By default, where it first wanders.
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
        if here.distance(home) > self.radius {
            let way = planner.way_to(home, Floor::SEARCH_LIMIT);
            return way.map_or(Task::Wait(SEARCH_AGAIN), |way| Task::go(way, None));
        }
        let goal = if planner.is_walker {
            Some(planner.beside(Facing::ALL[(chance * 4.0) as usize]))
        } else {
            let (sin, cos) = ops::sin_cos(chance * TAU);
            let goal = here + vec2(cos, sin) * planner.tile_size();
            let is_clear = planner
                .surroundings
                .is_straight(planner.mover, [here, goal]);
            let floor = planner.surroundings.floor.as_ref().map(Floor::layout);
            let leaves_map =
                floor.is_some_and(|it| it.cell_at(here).is_some() && it.cell_at(goal).is_none());
            (is_clear && !leaves_map).then_some(goal)
        };
        let goal = goal.filter(|goal| goal.distance(home) <= self.radius);
        goal.map_or(rest, |goal| Task::go([goal], None))
    }
}
