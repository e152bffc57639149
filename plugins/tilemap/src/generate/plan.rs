//! A level while it is being made.

use bevy::prelude::*;
use glyphstage_core::rand::Rng;
use glyphstage_core::{Random, RandomStream};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spot {
    Wall,
    Open,
    /// A wall that no corridor may cut: the border, or one of a piece.
    Fixed,
}

pub(super) struct Plan {
    pub(super) size: UVec2,
    /// Row by row. The border is fixed, so every other cell has all its neighbours.
    pub(super) spots: Vec<Spot>,
}

impl Plan {
    pub(super) fn solid(size: UVec2) -> Self {
        let mut plan = Self {
            size,
            spots: vec![Spot::Fixed; size.element_product() as usize],
        };
        plan.fill(plan.inside(), Spot::Wall);
        plan
    }

    /// All but the border.
    pub(super) fn inside(&self) -> URect {
        URect::from_corners(UVec2::ONE, self.size - 1)
    }

    pub(super) fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    pub(super) fn neighbors(&self, index: usize) -> [usize; 4] {
        let width = self.size.x as usize;
        [index - width, index - 1, index + 1, index + width]
    }

    /// The maximum is exclusive.
    pub(super) fn fill(&mut self, area: URect, spot: Spot) {
        for y in area.min.y..area.max.y {
            let first = self.index(uvec2(area.min.x, y));
            self.spots[first..first + area.width() as usize].fill(spot);
        }
    }
}

/// Draws by its own arithmetic, so that no new version of `rand` changes a level.
pub(super) struct Dice(RandomStream);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(Random::new(seed).copy_of("level"))
    }

    pub(super) fn bytes(&mut self) -> [u8; 8] {
        self.0.next_u64().to_le_bytes()
    }

    /// A number from `least` up to and with `most`.
    pub(super) fn between(&mut self, least: u32, most: u32) -> u32 {
        least + (((self.0.next_u64() >> 32) * u64::from(most - least + 1)) >> 32) as u32
    }

    pub(super) fn cell(&mut self, least: UVec2, most: UVec2) -> UVec2 {
        uvec2(self.between(least.x, most.x), self.between(least.y, most.y))
    }
}
