//! What the player sees of the floor, and remembers.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor};
use glyphstage_core::{Off, Placements, SceneEnding, SpawnKey, TileLayout};
use serde::{Deserialize, Serialize};

use crate::Ground;

/// Brings down the [`Fog`], and clears it as far as this entity can see.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
pub struct Sight {
    /// In tiles: 8 by default, and at most [`MAX_SIGHT`](crate::MAX_SIGHT).
    pub radius: u32,
    /// The collision layers whose solid tiles block the view: all by default.
    pub mask: u32,
}

impl Default for Sight {
    fn default() -> Self {
        Self::new(8)
    }
}

impl Sight {
    /// Sees this many tiles far.
    pub fn new(radius: u32) -> Self {
        Self {
            radius,
            mask: u32::MAX,
        }
    }
}

/// What the player knows of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// Nothing shows there.
    Never,
    /// Its tiles show dimly, and its actors do not show.
    Before,
    /// It is in view.
    Now,
}

impl Seen {
    /// How much of a tile's colour gives way to the background.
    #[doc(hidden)]
    pub fn dimming(self) -> f32 {
        match self {
            Self::Never => 1.0,
            Self::Before => 0.6,
            Self::Now => 0.0,
        }
    }
}

/// Cells as one bit each, in blocks of 8×8.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct CellSet(BTreeMap<u64, u64>);

impl CellSet {
    fn block_and_bit(cell: UVec2) -> (u64, u64) {
        let block = u64::from(cell.y / 8) << 32 | u64::from(cell.x / 8);
        (block, 1 << (cell.y % 8 * 8 + cell.x % 8))
    }

    fn insert(&mut self, cell: UVec2) {
        let (block, bit) = Self::block_and_bit(cell);
        *self.0.entry(block).or_default() |= bit;
    }

    fn contains(&self, cell: UVec2) -> bool {
        let (block, bit) = Self::block_and_bit(cell);
        self.0.get(&block).is_some_and(|bits| bits & bit != 0)
    }
}

/// Hides the cells of the [`Floor`](crate::Floor) that no [`Sight`] has in view.
///
/// It comes down with the first `Sight`, is brought up to date at the end of each tick, and lifts
/// when the scene ends.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fog {
    is_down: bool,
    remembered: CellSet,
    #[serde(skip)]
    in_view: CellSet,
    #[serde(skip)]
    layout: Option<TileLayout>,
}

impl Fog {
    /// Where its cells are, unless there is no fog.
    pub fn layout(&self) -> Option<TileLayout> {
        self.layout
    }

    /// What the player knows of a cell.
    pub fn of(&self, cell: UVec2) -> Seen {
        if !self.is_down || self.in_view.contains(cell) {
            Seen::Now
        } else if self.remembered.contains(cell) {
            Seen::Before
        } else {
            Seen::Never
        }
    }

    /// What the player knows of a point in the world.
    #[inline]
    pub fn at(&self, point: Vec2) -> Seen {
        self.layout.as_ref().map_or(Seen::Now, |layout| {
            let cell = layout.cell_at(point);
            cell.map_or(Seen::Never, |cell| self.of(cell))
        })
    }

    /// Remembers a cell as if it had been seen.
    pub fn remember(&mut self, cell: UVec2) {
        self.remembered.insert(cell);
    }

    /// Forgets all, and shows all unless there is still a [`Sight`].
    pub fn lift(&mut self) {
        *self = Self::default();
    }

    /// How a tile's cell shows at a point in the world.
    #[inline]
    pub(crate) fn veil(&self, point: Vec2, mut cell: Cell) -> Option<Cell> {
        let seen = self.at(point);
        cell.style = cell.style.faded(CellColor::Default, seen.dimming());
        (seen != Seen::Never).then_some(cell)
    }
}

pub(crate) fn look_around(
    eyes: Query<(Entity, &Sight), Without<Off<Sight>>>,
    (ground, placements): (Ground, Placements),
    mut fog: ResMut<Fog>,
) {
    if eyes.is_empty() && !fog.is_down {
        return;
    }
    let floor = ground.floor();
    fog.layout = floor.as_ref().map(crate::Floor::layout);
    fog.in_view.0.clear();
    let Some(floor) = floor else {
        return;
    };
    fog.is_down = true;
    for (entity, sight) in &eyes {
        let position = placements.position(entity).unwrap_or_default();
        if let Some(eye) = floor.layout().cell_at(position.truncate()) {
            for cell in floor.field_of_view(eye, sight.radius, sight.mask) {
                fog.in_view.insert(cell);
                fog.remembered.insert(cell);
            }
        }
    }
}

pub(crate) fn lift_when_scene_ends(_: On<SceneEnding>, mut fog: ResMut<Fog>) {
    fog.lift();
}
