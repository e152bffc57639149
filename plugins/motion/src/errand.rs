//! What routes and behaviours ask of a mover, one task at a time.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_core::{Random, StateApp, Teleported, TileLayout};
use serde::{Deserialize, Serialize};

use crate::surroundings::{Mover, Surroundings};
use crate::{Facing, Motion, Route};

pub(crate) fn plugin(app: &mut App) {
    app.register_state::<Errand>("kit.errand")
        .add_observer(|on: On<Teleported>, errands: Errands| drop_task(on.entity, errands))
        .add_observer(|on: On<Insert, Route>, errands: Errands| drop_task(on.entity, errands));
}

/// A place to go to.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Spot {
    /// The centre of this column and row of the scene's first map.
    Tile(u32, u32),
    /// This x and y in the world.
    At(f32, f32),
}

/// Who gives the tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Pilot {
    Route,
    Chase,
    Patrol,
    Wander,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Task {
    /// For this many more seconds.
    Wait(f32),
    Go(Way),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Way {
    /// For a grid walker, each is in the cell next to the one before.
    pub(crate) points: VecDeque<Vec2>,
    pub(crate) step_time: Option<f32>,
    /// The seconds that a free mover has left to reach the next point.
    pub(crate) patience: Option<f32>,
}

impl Task {
    pub(crate) fn go(points: impl IntoIterator<Item = Vec2>, step_time: Option<f32>) -> Self {
        Self::Go(Way {
            points: points.into_iter().collect(),
            step_time,
            patience: None,
        })
    }
}

/// How the last task ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// There was none.
    Fresh,
    Waited,
    Arrived,
    Blocked,
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Errand {
    pub(crate) task: Option<(Pilot, Task)>,
    /// Whether the [`Motion`]'s direction is the errand's doing.
    pub(crate) has_steered: bool,
}

/// What a pilot can ask and do while it thinks of the next task.
pub(crate) struct Planner<'a, 's> {
    pub(crate) surroundings: &'a Surroundings<'s>,
    pub(crate) random: &'a mut Random,
    pub(crate) facing: &'a mut Facing,
    pub(crate) mover: Mover,
    pub(crate) is_walker: bool,
    pub(crate) here: Vec2,
}

impl Planner<'_, '_> {
    pub(crate) fn tile_size(&self) -> Vec2 {
        layout_of(self.surroundings).tile_size()
    }

    pub(crate) fn point_of(&self, spot: Spot) -> Vec2 {
        match spot {
            Spot::Tile(column, row) => layout_of(self.surroundings).center_of(uvec2(column, row)),
            Spot::At(x, y) => vec2(x, y),
        }
    }

    /// The point one tile away.
    pub(crate) fn beside(&self, way: Facing) -> Vec2 {
        self.here + *way.direction() * self.tile_size()
    }

    /// The points on a way round obstacles, unless `limit` cells of searching find none.
    pub(crate) fn way_to(&self, goal: Vec2, limit: usize) -> Option<Vec<Vec2>> {
        let ends = [self.here, goal];
        if !goal.is_finite() {
            None
        } else if self.is_walker {
            self.surroundings.way_to_walk(self.mover, ends, limit)
        } else {
            self.surroundings.way_to_roam(self.mover, ends, limit)
        }
    }
}

/// With no map, a tile counts as 16 units from the origin.
pub(crate) fn layout_of(surroundings: &Surroundings) -> TileLayout {
    match &surroundings.floor {
        Some(floor) => floor.layout(),
        None => TileLayout::new(Vec2::ZERO, UVec2::ZERO, Vec2::splat(16.0)),
    }
}

type Errands<'w, 's> = Query<'w, 's, &'static mut Errand>;

fn drop_task(entity: Entity, mut errands: Errands) {
    if let Ok(mut errand) = errands.get_mut(entity) {
        errand.task = None;
    }
}

/// An errand steers for one step at a time, so that a mover stops when it is over.
pub(crate) fn let_go(mut movers: Query<(&mut Errand, &mut Motion)>) {
    for (mut errand, mut motion) in &mut movers {
        if errand.has_steered {
            (errand.has_steered, motion.direction) = (false, Vec2::ZERO);
        }
    }
}
