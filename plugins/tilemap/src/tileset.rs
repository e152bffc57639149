//! How each kind of tile on a map looks.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_core::{SpawnKey, TileGrid, TileId};
use serde::{Deserialize, Serialize};

use crate::TileFace;

/// Forgives the rounding of a tick to whole nanoseconds.
const TIME_EPSILON: Duration = Duration::from_micros(1);

/// How one kind of tile looks: a face, or a loop of them.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub struct TileLook {
    faces: Vec<TileFace>,
    /// When each face gives way to the next.
    ends: Vec<Duration>,
    is_tall: bool,
}

impl From<TileFace> for TileLook {
    fn from(face: TileFace) -> Self {
        Self::animated([(face, Duration::ZERO)])
    }
}

impl TileLook {
    /// The most faces that a tile in a game's files may have.
    pub const MAX_FACES: usize = 256;

    /// Up to 256 faces that show in turn, each for its time, on the world's clock.
    pub fn animated(faces: impl IntoIterator<Item = (TileFace, Duration)>) -> Self {
        let mut end = Duration::ZERO;
        let timed = faces.into_iter().map(|(face, time)| {
            end = end.saturating_add(time);
            (face, end)
        });
        let (faces, ends) = timed.unzip();
        Self {
            faces,
            ends,
            is_tall: false,
        }
    }

    /// Sorts the tile by y among the actors of its map's depth, as if it were one in its cell's
    /// centre.
    ///
    /// A glyph that is larger than the tile stands on it.
    #[must_use]
    pub fn tall(mut self) -> Self {
        self.is_tall = true;
        self
    }

    /// The faces, in the order in which they show.
    pub fn faces(&self) -> &[TileFace] {
        &self.faces
    }

    /// The index of the face that shows at a time on the world's clock.
    #[inline]
    pub fn index_at(&self, time: Duration) -> usize {
        let [_, .., period] = self.ends[..] else {
            return 0;
        };
        let into_loop = (time + TIME_EPSILON)
            .as_nanos()
            .checked_rem(period.as_nanos());
        into_loop.map_or(0, |time| {
            self.ends.partition_point(|end| end.as_nanos() <= time)
        })
    }

    /// Whether the tile is tall, or has art that leaves its cell.
    ///
    /// A renderer skips such tiles when it draws the map, and draws them from
    /// [`Tileset::loose_tiles`] instead.
    #[inline]
    pub fn is_loose(&self) -> bool {
        self.is_tall || self.art_areas().next().is_some()
    }

    fn art_areas(&self) -> impl Iterator<Item = Rect> {
        self.faces.iter().filter_map(|face| face.art()?.area)
    }
}

/// Gives the [`TileGrid`] on the same entity its looks. `Off<Tileset>` hides the map.
///
/// A map covers the maps and actors of a lesser depth, and lies under the actors of its own.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
pub struct Tileset {
    looks: Vec<TileLook>,
    /// How far loose tiles can be from what they cover: in world units as art, and in cells as
    /// text.
    reach: Option<(Vec2, UVec2)>,
}

/// A tile that a renderer draws by itself, rather than with the rest of its map, because it is
/// sorted among actors or reaches outside its cell. See [`Tileset::loose_tiles`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LooseTile<'a> {
    /// The tile's column and row.
    pub cell: UVec2,
    /// The kind of tile.
    pub tile: TileId,
    /// How the tile looks.
    pub look: &'a TileLook,
    /// The tile's cell in the world.
    pub bounds: Rect,
    /// The tile's place in the order of drawing.
    pub order: DrawOrder,
}

impl LooseTile<'_> {
    /// What a face's art covers in the world.
    pub fn art_area(&self, face: &TileFace) -> Rect {
        let own = face.art().and_then(|art| art.area);
        own.map_or(self.bounds, |Rect { min, max }| {
            Rect::from_corners(self.bounds.min + min, self.bounds.min + max)
        })
    }

    /// What a face's text covers in the world, when a cell is `cell_extent` large there.
    pub fn text_area(&self, face: &TileFace, cell_extent: Vec2) -> Rect {
        let Some(glyph) = face.glyph_size() else {
            return self.art_area(face);
        };
        let spare = glyph.as_vec2() * cell_extent - self.bounds.size();
        let spare = spare.max(Vec2::ZERO) * f32::from(self.look.is_tall);
        let left = (spare.x / cell_extent.x / 2.0).floor() * cell_extent.x;
        Rect {
            min: self.bounds.min - vec2(left, 0.0),
            max: self.bounds.max + spare - vec2(left, 0.0),
        }
    }
}

impl Tileset {
    /// The looks of `TileId(0)`, `TileId(1)` and so on.
    pub fn new(looks: impl IntoIterator<Item = impl Into<TileLook>>) -> Self {
        let looks: Vec<TileLook> = looks.into_iter().map(Into::into).collect();
        let reach_of = |look: &TileLook| {
            let arts = look.art_areas().map(|art| art.min.abs().max(art.max.abs()));
            let glyphs = look.faces.iter().filter_map(TileFace::glyph_size);
            (
                arts.fold(Vec2::ZERO, Vec2::max),
                glyphs.fold(UVec2::ZERO, UVec2::max),
            )
        };
        let reaches = looks.iter().filter(|look| look.is_loose()).map(reach_of);
        let reach = reaches.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        Self { looks, reach }
    }

    /// The looks, in the order of their IDs.
    pub fn looks(&self) -> &[TileLook] {
        &self.looks
    }

    /// How a kind of tile looks.
    #[inline]
    pub fn look(&self, tile: TileId) -> Option<&TileLook> {
        self.looks.get(usize::from(tile.0))
    }

    /// The loose tiles that may show in `area` of the world, row by row, for a renderer to draw one
    /// by one.
    ///
    /// The first argument is the map: its tiles, its position in the world and its key.
    /// `cell_extent` is the size in the world of a cell of text, which decides how far glyphs
    /// reach.
    pub fn loose_tiles(
        &self,
        (tiles, position, key): (&TileGrid, Vec3, SpawnKey),
        area: Rect,
        cell_extent: Vec2,
    ) -> Vec<LooseTile<'_>> {
        let Some((art, glyph)) = self.reach else {
            return Vec::new();
        };
        let reach = art.max(glyph.as_vec2() * cell_extent);
        let layout = tiles.layout(position.truncate());
        let cells = layout.cells_in(Rect::from_corners(area.min - reach, area.max + reach));
        let loose = |(cell, tile)| {
            let look = self.look(tile).filter(|look| look.is_loose())?;
            let order = if look.is_tall {
                DrawOrder::of_actor(layout.center_of(cell).extend(position.z), true, key)
            } else {
                DrawOrder::of_map(position.z, key)
            };
            let bounds = layout.bounds_of(cell);
            Some(LooseTile {
                cell,
                tile,
                look,
                bounds,
                order,
            })
        };
        let mut loose: Vec<_> = tiles.tiles_in(cells).filter_map(loose).collect();
        loose.sort_unstable_by_key(|tile| (tile.cell.y, tile.cell.x));
        loose
    }

    #[inline]
    pub(crate) fn has_loose_tiles(&self) -> bool {
        self.reach.is_some()
    }
}
