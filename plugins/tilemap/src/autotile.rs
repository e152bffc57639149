//! Looks that are picked by a tile's neighbours. They are worked out as a map is drawn, and are no state.

use bevy::prelude::*;
use glyphstage_core::{TileGrid, TileId};
use serde::{Deserialize, Serialize};

use crate::TileLook;

/// Clockwise from the top, as the bits of a [`Blob`] go.
const AROUND: [IVec2; 8] = [
    ivec2(0, -1),
    ivec2(1, -1),
    ivec2(1, 0),
    ivec2(1, 1),
    ivec2(0, 1),
    ivec2(-1, 1),
    ivec2(-1, 0),
    ivec2(-1, -1),
];

/// Which of its eight neighbours a tile joins: 1 is up, and the bits go on clockwise.
///
/// A corner counts only between two sides that do, which leaves 47 cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blob(u8);

impl Blob {
    /// The 47 cases, in the order of their numbers.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX)
            .map(Self)
            .filter(|&blob| Self::new(blob.0) == blob)
    }

    fn new(bits: u8) -> Self {
        let sides = bits & 0b0101_0101;
        Self(sides | (bits & sides.rotate_left(1) & sides.rotate_right(1)))
    }

    /// The sum of its bits.
    pub fn bits(self) -> u8 {
        self.0
    }

    /// The sides along which a wall's outline runs: up, right, down and left. There is none inside a
    /// thick wall.
    pub fn outline(self) -> [bool; 4] {
        [0, 2, 4, 6]
            .map(|side| self.0.rotate_right(side).rotate_left(1) & 0b111)
            .map(|three| three & 0b10 != 0 && three != 0b111)
    }
}

/// Picks a tile's looks by its neighbours; see [`Tileset::add_autotile`](crate::Tileset::add_autotile).
///
/// Where a case has several looks, each cell keeps to one, by its place and the seed. What is off the
/// map counts as the nearest tile on it.
#[derive(Clone, Debug)]
#[doc(alias("bitmask", "wang", "terrain"))]
pub struct Autotile {
    pub(crate) is_dual: bool,
    /// By the number of the case.
    pub(crate) cases: Vec<Vec<TileLook>>,
    pub(crate) picker: Picker,
}

impl Autotile {
    /// Looks that take the place of the tile's own. A case with none shows that.
    pub fn blob(mut looks: impl FnMut(Blob) -> Vec<TileLook>) -> Self {
        let mut cases = vec![Vec::new(); 256];
        for blob in Blob::all() {
            cases[usize::from(blob.0)] = looks(blob);
        }
        Self {
            is_dual: false,
            cases,
            picker: default(),
        }
    }

    /// Looks that lie over the map, centred on the corners where four cells meet.
    ///
    /// A case is from 1 to 15: the sum of 1, 2, 4 and 8 for the joined cells at the top left, top right,
    /// bottom left and bottom right.
    pub fn dual(looks: impl FnMut(u8) -> Vec<TileLook>) -> Self {
        let cases = [Vec::new()].into_iter().chain((1..=15).map(looks));
        Self {
            is_dual: true,
            cases: cases.collect(),
            picker: default(),
        }
    }

    /// Counts these kinds of tile as the same as its own.
    #[must_use]
    pub fn joining(mut self, tiles: impl IntoIterator<Item = TileId>) -> Self {
        self.picker.joins.extend(tiles);
        self
    }

    /// Shows a dual grid's looks only where every cell that is not joined has one of these.
    #[must_use]
    pub fn against(mut self, tiles: impl IntoIterator<Item = TileId>) -> Self {
        self.picker.against = Some(tiles.into_iter().collect());
        self
    }

    /// Picks other variants.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.picker.seed = seed;
        self
    }
}

/// An [`Autotile`] whose looks are in a tileset.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub(crate) struct Picker {
    pub(crate) cases: Vec<Vec<TileId>>,
    pub(crate) joins: Vec<TileId>,
    against: Option<Vec<TileId>>,
    seed: u64,
}

fn is_among(tile: Option<TileId>, all: &[TileId]) -> bool {
    tile.is_some_and(|tile| all.contains(&tile))
}

pub(crate) fn nearest_tile(tiles: &TileGrid, place: IVec2) -> Option<TileId> {
    tiles.tile(
        place
            .max(IVec2::ZERO)
            .as_uvec2()
            .min(tiles.size().saturating_sub(UVec2::ONE)),
    )
}

impl Picker {
    /// The look of a cell, by the eight around it.
    pub(crate) fn for_cell(&self, tiles: &TileGrid, cell: UVec2) -> Option<TileId> {
        let around =
            AROUND.map(|side| nearest_tile(tiles, tiles.orientation().step(cell.as_ivec2(), side)));
        self.variant(Blob::new(self.bits_of(&around)).0, cell)
    }

    /// The look at the top left corner of a cell, by the four that meet there.
    pub(crate) fn for_corner(&self, four: [Option<TileId>; 4], cell: UVec2) -> Option<TileId> {
        let is_allowed = |&tile: &Option<TileId>| {
            (self.against.as_deref())
                .is_none_or(|against| is_among(tile, against) || is_among(tile, &self.joins))
        };
        self.variant(self.bits_of(&four), cell)
            .filter(|_| four.iter().all(is_allowed))
    }

    fn bits_of(&self, tiles: &[Option<TileId>]) -> u8 {
        tiles.iter().rfold(0, |bits, &tile| {
            bits << 1 | u8::from(is_among(tile, &self.joins))
        })
    }

    fn variant(&self, case: u8, cell: UVec2) -> Option<TileId> {
        match &self.cases.get(usize::from(case))?[..] {
            [] => None,
            [only] => Some(*only),
            all => {
                let place = u64::from(cell.y) << 32 | u64::from(cell.x);
                let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&place.to_le_bytes(), self.seed);
                Some(all[(hash % all.len() as u64) as usize])
            }
        }
    }
}
