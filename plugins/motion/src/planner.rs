//! The queries with which a behaviour chooses its next task.

use bevy::prelude::*;
use glyphstage_core::Random;

use crate::obstacles::{Mover, Obstacles};
use crate::{Facing, Spot};

/// What a behaviour can read and change while it chooses the next task.
pub(crate) struct Planner<'a, 's> {
    pub(crate) obstacles: &'a Obstacles<'s>,
    pub(crate) random: &'a mut Random,
    pub(crate) facing: &'a mut Facing,
    pub(crate) mover: Mover,
    pub(crate) is_walker: bool,
    pub(crate) here: Vec2,
}

impl Planner<'_, '_> {
    pub(crate) fn tile_size(&self) -> Vec2 {
        self.obstacles.layout().tile_size()
    }

    pub(crate) fn point_of(&self, spot: Spot) -> Vec2 {
        match spot {
            Spot::Tile(column, row) => self.obstacles.layout().center_of(uvec2(column, row)),
            Spot::At(x, y) => vec2(x, y),
        }
    }

    /// The point one tile away.
    pub(crate) fn beside(&self, side: Facing) -> Vec2 {
        self.here + *side.direction() * self.tile_size()
    }

    /// The points of a path round obstacles, or `None` if searching `limit` cells finds no path.
    pub(crate) fn path_to(&self, goal: Vec2, limit: usize) -> Option<Vec<Vec2>> {
        let ends = [self.here, goal];
        if !goal.is_finite() {
            None
        } else if self.is_walker {
            self.obstacles.grid_path(self.mover, ends, limit)
        } else {
            self.obstacles.free_path(self.mover, ends, limit)
        }
    }
}
