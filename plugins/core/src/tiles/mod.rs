//! Which tile is where. Drawing and collision each give tiles their own meaning.

mod chunk;
mod edits;
mod layout;
mod orientation;
mod stored;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::grid::cell_count;
use crate::{Grid, GridError, SpawnKey, StateApp, StateDef, cells_of};

pub use chunk::TileChunk;
pub use edits::{Generated, TileSymbols};
pub use layout::TileLayout;
pub use orientation::{Orientation, Stagger};

pub(crate) fn plugin(app: &mut App) {
    let tiles = StateDef::look("kit.tiles").hashed_by(TileGrid::digest);
    app.register_component_state(tiles.diffed_by(edits::diff, edits::patch))
        .register_component_state(StateDef::<Generated>::marker("kit.generated"))
        .register_component_state(StateDef::<TileSymbols>::transient("kit.tile_symbols"));
}

const SIDE: u32 = TileChunk::SIDE;

/// A kind of tile.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Reflect,
)]
pub struct TileId(pub u16);

/// A map's tiles, all on one entity. Empty stretches take no memory.
///
/// The entity's position is the map's top-left corner, and rows run downwards from it. Maps can
/// move, but do not rotate or scale.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_core::*;
/// const WATER: TileId = TileId(0);
///
/// let mut sea = TileGrid::empty(uvec2(1_000_000, 1_000_000), Vec2::splat(16.0));
/// sea.fill(URect::new(10, 0, 20, 3), Some(WATER))?;
/// sea.set(uvec2(12, 1), None)?;
/// assert_eq!(sea.count(), 29);
///
/// let cell = sea.layout(Vec2::ZERO).cell_at(vec2(170.0, -5.0));
/// assert_eq!(cell.and_then(|cell| sea.tile(cell)), Some(WATER));
/// # Ok::<(), GridError>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(try_from = "stored::Stored", into = "stored::Stored")]
#[require(SpawnKey, Transform)]
pub struct TileGrid {
    size: UVec2,
    tile_size: Vec2,
    orientation: Orientation,
    /// Those of a cell, unless it is a rectangle.
    corners: Vec<Vec2>,
    chunks: HashMap<UVec2, TileChunk>,
}

impl TileGrid {
    /// The most columns, and the most rows.
    pub const MAX_SIDE: u32 = 1 << 24;

    /// A map of a copy of `tiles`, each `tile_size` world units large.
    pub fn new(tiles: &Grid<Option<TileId>>, tile_size: Vec2) -> Self {
        Self::generate(tiles.size(), tile_size, |cell| *tiles.get(cell)?)
    }

    /// A map of what `tile_at` gives for each cell.
    pub fn generate(
        size: UVec2,
        tile_size: Vec2,
        tile_at: impl Fn(UVec2) -> Option<TileId>,
    ) -> Self {
        let mut map = Self::empty(size, tile_size);
        let chunk_at = |place: UVec2| {
            let chunk = TileChunk::generate(|offset| {
                Some(place * SIDE + offset)
                    .filter(|cell: &UVec2| cell.cmplt(size).all())
                    .and_then(&tile_at)
            });
            Some((place, chunk?))
        };
        map.chunks = cells_of(places_of(map.area()))
            .filter_map(chunk_at)
            .collect();
        map
    }

    /// A map with no tiles yet. Each side is cut down to [`Self::MAX_SIDE`].
    pub fn empty(size: UVec2, tile_size: Vec2) -> Self {
        Self {
            size: size.min(UVec2::splat(Self::MAX_SIDE)),
            tile_size,
            orientation: Orientation::Orthogonal,
            corners: Vec::new(),
            chunks: HashMap::new(),
        }
    }

    /// Gives the cells another shape than a rectangle.
    #[must_use]
    pub fn with_orientation(mut self, orientation: Orientation) -> Self {
        self.orientation = orientation;
        self.corners.clear();
        if !orientation.is_orthogonal() {
            self.corners = self.layout(Vec2::ZERO).corners();
        }
        self
    }

    /// The shape of its cells.
    #[inline]
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// The corners of a cell from its centre, anticlockwise, unless it is a rectangle.
    #[inline]
    pub fn cell_polygon(&self) -> Option<&[Vec2]> {
        (!self.corners.is_empty()).then_some(&self.corners)
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// All its cells. The maximum is exclusive.
    pub fn area(&self) -> URect {
        URect::from_corners(UVec2::ZERO, self.size)
    }

    /// The size of one tile in world units.
    pub fn tile_size(&self) -> Vec2 {
        self.tile_size
    }

    /// Where its cells are in the world, when the map's position is `corner`.
    #[inline]
    pub fn layout(&self, corner: Vec2) -> TileLayout {
        TileLayout::new(corner, self.size, self.tile_size).with_orientation(self.orientation)
    }

    /// Whether the map has this cell.
    pub fn contains(&self, cell: UVec2) -> bool {
        cell.cmplt(self.size).all()
    }

    /// The tile in a cell, unless it is empty or outside the map.
    #[inline]
    pub fn tile(&self, cell: UVec2) -> Option<TileId> {
        self.chunk(cell / SIDE)?.tile(cell)
    }

    /// How many cells are not empty.
    pub fn count(&self) -> usize {
        self.chunks.values().map(TileChunk::count).sum()
    }

    /// Puts a tile in a cell, or empties it.
    pub fn set(&mut self, cell: UVec2, tile: Option<TileId>) -> Result<(), GridError> {
        if !self.contains(cell) {
            let size = self.size;
            return Err(GridError::OutOfBounds { size, cell });
        }
        let place = cell / SIDE;
        if let Some(chunk) = self.chunks.get_mut(&place) {
            chunk.set(cell, tile);
            if chunk.count() == 0 {
                self.chunks.remove(&place);
            }
        } else if tile.is_some() {
            let chunk = TileChunk::generate(|offset| tile.filter(|_| offset == cell % SIDE));
            self.chunks.extend(chunk.map(|chunk| (place, chunk)));
        }
        Ok(())
    }

    /// Sets the cells from `area.min` up to, but not including, `area.max`.
    ///
    /// The call changes nothing if the area is not all on the map, or would take more than
    /// [`MAX_GRID_CELLS`](crate::MAX_GRID_CELLS) tiles.
    pub fn fill(&mut self, area: URect, tile: Option<TileId>) -> Result<(), GridError> {
        let (size, cell) = (self.size, area.min.max(area.max));
        if cell.cmpgt(size).any() {
            return Err(GridError::OutOfBounds { size, cell });
        }
        let places = if tile.is_none() || area.is_empty() {
            self.chunks_in(area)
        } else {
            cell_count(area.size())?;
            cells_of(places_of(area)).collect()
        };
        for place in places {
            let old = self.chunks.remove(&place);
            let chunk = TileChunk::generate(|offset| match place * SIDE + offset {
                cell if holds(area, cell) => tile,
                cell => old.as_ref()?.tile(cell),
            });
            self.chunks.extend(chunk.map(|chunk| (place, chunk)));
        }
        Ok(())
    }

    /// The tiles in `area`, whose maximum is exclusive: chunk by chunk, and row by row in each.
    pub fn tiles_in(&self, area: URect) -> impl Iterator<Item = (UVec2, TileId)> {
        let tiles_of = |place: UVec2| {
            let tiles = self.chunks[&place].iter();
            tiles.map(move |(offset, tile)| (place * SIDE + offset, tile))
        };
        let tiles = self.chunks_in(area).into_iter().flat_map(tiles_of);
        tiles.filter(move |&(cell, _)| holds(area, cell))
    }

    /// The chunk whose top-left cell is `place * TileChunk::SIDE`, unless it is empty.
    #[inline]
    pub fn chunk(&self, place: UVec2) -> Option<&TileChunk> {
        self.chunks.get(&place)
    }

    /// The places of the chunks that have cells in `area` and are not empty, row by row.
    pub fn chunks_in(&self, area: URect) -> Vec<UVec2> {
        let places = places_of(area);
        if places.size().as_u64vec2().element_product() <= self.chunks.len() as u64 {
            let is_used = |place: &UVec2| self.chunks.contains_key(place);
            return cells_of(places).filter(is_used).collect();
        }
        let used = self.chunks.keys().copied();
        let mut used: Vec<_> = used.filter(|&place| holds(places, place)).collect();
        used.sort_unstable_by_key(|place| (place.y, place.x));
        used
    }

    /// Stands for the map in the state hash, so that an edit costs only its own chunk.
    fn digest(&self) -> u64 {
        let hash = |pair: UVec2, seed| {
            xxh3_64_with_seed(pair.to_array().map(u32::to_le_bytes).as_flattened(), seed)
        };
        let tile_size = UVec2::from(self.tile_size.to_array().map(f32::to_bits));
        let shape = if self.orientation.is_orthogonal() {
            0
        } else {
            crate::hash_value(&self.orientation)
        };
        let chunks = self.chunks.iter();
        chunks
            .map(|(&place, chunk)| hash(place, chunk.digest()))
            .fold(hash(self.size, hash(tile_size, shape)), u64::wrapping_add)
    }
}

#[inline]
fn holds(area: URect, cell: UVec2) -> bool {
    cell.cmpge(area.min).all() && cell.cmplt(area.max).all()
}

/// The places of the chunks that have cells in `area`.
fn places_of(area: URect) -> URect {
    if area.is_empty() {
        return URect::default();
    }
    URect {
        min: area.min / SIDE,
        max: (area.max - 1) / SIDE + 1,
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Random;

    #[test]
    fn edits_agree_with_a_dense_grid() {
        let (size, tile_size) = (uvec2(53, 37), Vec2::splat(16.0));
        let mut dense = Grid::new(size, None).unwrap();
        let mut map = TileGrid::empty(size, tile_size);
        let mut random = Random::new(1);
        let random = random.stream("edits");
        for round in 0..300 {
            let mut cell = || uvec2(random.random_range(0..53), random.random_range(0..37));
            let (mut area, seen) = (
                URect::from_corners(cell(), cell()),
                URect::from_corners(cell(), cell()),
            );
            let tile = [None, Some(TileId(0)), Some(TileId(u16::MAX))][random.random_range(0..3)];
            let before = map.clone();
            if round % 2 == 0 {
                map.fill(area, tile).unwrap();
            } else {
                area.max = area.min + 1;
                map.set(area.min, tile).unwrap();
            }
            cells_of(area).for_each(|cell| dense.set(cell, tile).unwrap());

            let afresh = TileGrid::new(&dense, tile_size);
            assert_eq!((&map, map.digest()), (&afresh, afresh.digest()));
            assert_eq!(map == before, map.digest() == before.digest());
            let mut listed: Vec<_> = map.tiles_in(seen).collect();
            listed.sort_by_key(|(cell, _)| (cell.y, cell.x));
            let expected = dense.iter_rect(seen).unwrap();
            assert!(
                expected
                    .filter_map(|(cell, &tile)| Some((cell, tile?)))
                    .eq(listed)
            );
        }
        let stored = serde_json::to_string(&map).unwrap();
        assert_eq!(serde_json::from_str::<TileGrid>(&stored).unwrap(), map);
    }

    #[test]
    fn a_refused_edit_changes_nothing() {
        let mut map = TileGrid::empty(UVec2::MAX, Vec2::ONE);
        let (tile, side) = (Some(TileId(1)), TileGrid::MAX_SIDE);
        assert!(map.set(uvec2(side, 0), tile).is_err());
        assert!(map.fill(URect::new(0, 0, side + 1, 1), tile).is_err());
        assert!(map.fill(map.area(), tile).is_err());
        assert_eq!(map.count(), 0);
        map.set(UVec2::splat(side - 1), tile).unwrap();
        map.fill(map.area(), None).unwrap();
        assert_eq!(map.count(), 0);
    }
}
