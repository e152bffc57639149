//! The tiles that a renderer draws one by one.

use bevy::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_core::{Orientation, SpawnKey, TileGrid, TileId, cells_of};
use serde::{Deserialize, Serialize};

use crate::autotile::nearest_tile;
use crate::{TileFace, TileLook, Tileset};

/// The way that a row of rectangles is drawn, and the way that rows follow each other. Tiles of other
/// shapes are drawn from the top of the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum RenderOrder {
    #[default]
    RightDown,
    RightUp,
    LeftDown,
    LeftUp,
}

/// A tile that a renderer draws by itself, rather than with the rest of its map, because it is
/// sorted among actors or reaches outside its cell. See [`Tileset::loose_tiles`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LooseTile<'a> {
    /// The tile's column and row.
    pub cell: UVec2,
    /// The ID of its look.
    pub tile: TileId,
    /// How the tile looks.
    pub look: &'a TileLook,
    /// The box round the tile's cell in the world.
    pub bounds: Rect,
    /// The tile's place in the order of drawing.
    pub order: DrawOrder,
    /// A number that no other tile of its map has. Among those of one `order`, a greater covers a lesser.
    pub rank: u64,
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

/// A map's tiles, its position in the world and its key.
type Placed<'a> = (&'a TileGrid, Vec3, SpawnKey);

impl Tileset {
    /// The loose tiles that may show in `area` of the world, by their ranks, for a renderer to draw one
    /// by one. Unless a map's cells are rectangles, all its tiles are loose.
    ///
    /// The first argument is the map: its tiles, its position in the world and its key.
    /// `cell_extent` is the size in the world of a cell of text, which decides how far glyphs
    /// reach.
    pub fn loose_tiles(&self, map: Placed, area: Rect, cell_extent: Vec2) -> Vec<LooseTile<'_>> {
        let mut loose = self.loose_in_cells(map, area, cell_extent);
        if !self.duals.is_empty() {
            loose.extend(self.on_corners(map, area));
        }
        loose
    }

    /// Like [`Self::loose_tiles`], without those of dual grids, which have no text.
    pub(crate) fn loose_in_cells(
        &self,
        (tiles, position, key): Placed,
        area: Rect,
        cell_extent: Vec2,
    ) -> Vec<LooseTile<'_>> {
        let are_all_loose = !tiles.orientation().is_orthogonal();
        let Some((art, glyph)) = self.reach.or(are_all_loose.then(default)) else {
            return Vec::new();
        };
        let reach = art.max(glyph.as_vec2() * cell_extent);
        let (layout, near) = (
            tiles.layout(position.truncate()),
            Rect::from_corners(area.min - reach, area.max + reach),
        );
        let loose = |(cell, tile): (UVec2, TileId)| {
            self.look(tile)
                .filter(|look| are_all_loose || look.is_loose())?;
            let bounds =
                Some(layout.bounds_of(cell)).filter(|bounds| !bounds.intersect(near).is_empty())?;
            let tile = self
                .blobs
                .get(&tile.0)
                .and_then(|blob| blob.for_cell(tiles, cell))
                .unwrap_or(tile);
            let look = self.look(tile)?;
            let order = if look.is_tall {
                DrawOrder::of_actor(layout.center_of(cell).extend(position.z), true, key)
            } else {
                DrawOrder::of_map(position.z, key)
            };
            Some(LooseTile {
                cell,
                tile,
                look,
                bounds,
                order,
                rank: self.rank(tiles, cell),
            })
        };
        let mut loose: Vec<_> = tiles
            .tiles_in(layout.cells_in(near))
            .filter_map(loose)
            .collect();
        loose.sort_unstable_by_key(|tile| tile.rank);
        loose
    }

    fn rank(&self, tiles: &TileGrid, cell: UVec2) -> u64 {
        let back = tiles.size() - cell;
        let (line, along) = match (tiles.orientation(), self.render_order) {
            (Orientation::Oblique { .. }, _)
            | (Orientation::Orthogonal, RenderOrder::RightDown) => (cell.y, cell.x),
            (Orientation::Orthogonal, RenderOrder::RightUp) => (back.y, cell.x),
            (Orientation::Orthogonal, RenderOrder::LeftDown) => (cell.y, back.x),
            (Orientation::Orthogonal, RenderOrder::LeftUp) => (back.y, back.x),
            (other, _) => (
                (other.axial_of(cell.as_ivec2()).element_sum() + 1) as u32,
                cell.x,
            ),
        };
        // A side of a map takes 25 bits, and a line of diamonds 26.
        u64::from(line) << 25 | u64::from(along)
    }

    fn on_corners(&self, (tiles, position, key): Placed, area: Rect) -> Vec<LooseTile<'_>> {
        let layout = tiles.layout(position.truncate());
        let (cells, to_corner) = (layout.cells_in(area), layout.tile_size() * vec2(-0.5, 0.5));
        if cells.is_empty() {
            return Vec::new();
        }
        // The cells in view, with one more on every side, are each looked up once.
        let around = URect::from_corners(UVec2::ZERO, cells.size() + 2);
        let near: Vec<_> = cells_of(around)
            .map(|at| nearest_tile(tiles, (cells.min + at).as_ivec2() - 1))
            .collect();
        let (width, mut found) = (around.width() as usize, Vec::new());
        for (layer, dual) in (1_u64..).zip(&self.duals) {
            for at in cells_of(URect::from_corners(UVec2::ZERO, cells.size() + 1)) {
                let (first, cell) = (at.y as usize * width + at.x as usize, cells.min + at);
                let four = [0, 1, width, width + 1].map(|offset| near[first + offset]);
                if let Some(tile) = dual.for_corner(four, cell)
                    && let Some(look) = self.look(tile)
                {
                    let Rect { min, max } = layout.bounds_of(cell);
                    found.push(LooseTile {
                        cell,
                        tile,
                        look,
                        bounds: Rect {
                            min: min + to_corner,
                            max: max + to_corner,
                        },
                        order: DrawOrder::of_map(position.z, key),
                        rank: layer << 51 | u64::from(cell.y) << 25 | u64::from(cell.x),
                    });
                }
            }
        }
        found
    }
}
