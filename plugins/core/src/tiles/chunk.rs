//! A square of a map's tiles.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::TileId;

const CELLS: usize = (TileChunk::SIDE * TileChunk::SIDE) as usize;

/// A square of a [`TileGrid`](crate::TileGrid) that holds at least one tile.
///
/// Clones share their tiles until one is edited, so a renderer can keep one and compare it cheaply.
#[derive(Clone, Debug, Reflect)]
#[reflect(opaque)]
pub struct TileChunk(Arc<Tiles>);

#[derive(Clone, Debug)]
struct Tiles {
    cells: [Option<TileId>; CELLS],
    count: u16,
    digest: OnceLock<u64>,
}

impl PartialEq for TileChunk {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.cells == other.0.cells
    }
}

impl TileChunk {
    /// The tiles along each side.
    pub const SIDE: u32 = 16;

    /// The tile in a cell of the map, given that the cell is in this chunk.
    #[inline]
    pub fn tile(&self, cell: UVec2) -> Option<TileId> {
        self.0.cells[index_of(cell)]
    }

    /// The chunk's tiles row by row, each with its offset from the chunk's top left.
    pub fn iter(&self) -> impl Iterator<Item = (UVec2, TileId)> {
        let cells = self.0.cells.iter().enumerate();
        cells.filter_map(|(index, tile)| Some((offset_of(index), (*tile)?)))
    }

    /// The tiles that `tile_at` gives for each offset, unless there are none.
    pub(super) fn generate(mut tile_at: impl FnMut(UVec2) -> Option<TileId>) -> Option<Self> {
        let cells = std::array::from_fn(|index| tile_at(offset_of(index)));
        let count = cells.iter().flatten().count() as u16;
        (count > 0).then(|| {
            Self(Arc::new(Tiles {
                cells,
                count,
                digest: OnceLock::new(),
            }))
        })
    }

    pub(super) fn count(&self) -> usize {
        self.0.count.into()
    }

    pub(super) fn set(&mut self, cell: UVec2, tile: Option<TileId>) {
        if self.tile(cell) != tile {
            let tiles = Arc::make_mut(&mut self.0);
            let old = std::mem::replace(&mut tiles.cells[index_of(cell)], tile);
            tiles.count = tiles.count + u16::from(tile.is_some()) - u16::from(old.is_some());
            tiles.digest.take();
        }
    }

    pub(super) fn digest(&self) -> u64 {
        let number = |tile: Option<TileId>| tile.map_or(u32::MAX, |tile| tile.0.into());
        let bytes = || self.0.cells.map(|tile| number(tile).to_le_bytes());
        *self
            .0
            .digest
            .get_or_init(|| xxh3_64(bytes().as_flattened()))
    }
}

#[inline]
fn index_of(cell: UVec2) -> usize {
    let offset = cell % TileChunk::SIDE;
    (offset.y * TileChunk::SIDE + offset.x) as usize
}

#[inline]
fn offset_of(index: usize) -> UVec2 {
    uvec2(
        index as u32 % TileChunk::SIDE,
        index as u32 / TileChunk::SIDE,
    )
}
