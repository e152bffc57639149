//! How a map is serialised, which does not depend on how it is kept.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Orientation, TileGrid, TileId};
use crate::GridError;

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    size: UVec2,
    tile_size: Vec2,
    #[serde(default, skip_serializing_if = "Orientation::is_orthogonal")]
    orientation: Orientation,
    /// Stretches of a row with no gap in them, each with its first cell.
    runs: Vec<(UVec2, Vec<TileId>)>,
}

impl From<TileGrid> for Stored {
    fn from(map: TileGrid) -> Self {
        let mut runs = Vec::<(UVec2, Vec<TileId>)>::new();
        for (cell, tile) in map.tiles_in(map.area()) {
            match runs.last_mut() {
                Some((first, run)) if *first + uvec2(run.len() as u32, 0) == cell => run.push(tile),
                _ => runs.push((cell, vec![tile])),
            }
        }
        Self {
            size: map.size,
            tile_size: map.tile_size,
            orientation: map.orientation,
            runs,
        }
    }
}

impl TryFrom<Stored> for TileGrid {
    type Error = GridError;

    fn try_from(stored: Stored) -> Result<Self, GridError> {
        let mut map =
            Self::empty(stored.size, stored.tile_size).with_orientation(stored.orientation);
        for (first, run) in stored.runs {
            for (index, tile) in (0..).zip(run) {
                map.set(first.saturating_add(uvec2(index, 0)), Some(tile))?;
            }
        }
        Ok(map)
    }
}
