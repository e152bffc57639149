//! Draws maps on the cell grid.

use std::ops::Range;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, DrawOrder, Painter};
use glyphstage_collision::{CollisionResponse, Terrain};
use glyphstage_core::{
    CellPoint, Clock, Off, Placements, SpawnKey, TileChunk, TileGrid, TileId, TileLayout, View,
    WorldPoint,
};

use crate::face::Spot;
use crate::{Fog, LooseTile, Tileset};

/// What one column or row of cells covers of a map, along that axis.
struct Span {
    cell: i32,
    /// The cell's centre in the world.
    center: f32,
    middle: Option<Middle>,
    /// The tiles that would show in this cell and no other.
    tiles: Range<u32>,
}

/// The tile at a cell's centre, and how far into it that is.
#[derive(Clone, Copy)]
struct Middle {
    tile: u32,
    cells: u32,
    fraction: f32,
}

struct Map<'a> {
    layout: TileLayout,
    tiles: &'a TileGrid,
    tileset: &'a Tileset,
    terrain: Option<&'a Terrain>,
    view: &'a View,
    fog: &'a Fog,
    time: Duration,
}

impl Map<'_> {
    fn spans(&self, axis: usize) -> Vec<Span> {
        let width = f64::from(self.view.cell_extent()[axis] / self.tiles.tile_size()[axis]);
        let (cells, count) = (self.view.cells(), self.tiles.size()[axis]);
        let span = |cell| {
            let center = *self.view.cell_to_world(CellPoint(IVec2::splat(cell)));
            let along = self.layout.along(center)[axis];
            let middle = (0.0..f64::from(count)).contains(&along).then(|| Middle {
                tile: along as u32,
                cells: (along.fract() / width) as u32,
                fraction: along.fract() as f32,
            });
            let first_after = |edge: f64| ((edge - 0.5).ceil() as u32).min(count);
            let tiles = if width > 1.0 {
                first_after(along - width / 2.0)..first_after(along + width / 2.0)
            } else {
                middle.map_or(0..0, |Middle { tile, .. }| tile..tile + 1)
            };
            Span {
                cell,
                center: center[axis],
                middle,
                tiles,
            }
        };
        (cells.min[axis]..cells.max[axis]).map(span).collect()
    }

    fn is_solid(&self, place: UVec2) -> bool {
        let rule = self
            .terrain
            .and_then(|terrain| terrain.rule_at(self.tiles, place));
        rule.is_some_and(|rule| rule.response == CollisionResponse::Solid)
    }

    #[inline]
    fn glyph(&self, tile: TileId, spot: Spot) -> Option<Cell> {
        let look = self.tileset.look(tile)?;
        if self.tileset.has_loose_tiles() && look.is_loose() {
            return None;
        }
        look.faces().get(look.index_at(self.time))?.cell_at(spot)
    }

    /// Where tiles are smaller than cells, a solid one shows before any other, so no wall vanishes.
    fn solid_glyph(&self, column: &Span, row: &Span) -> Option<Cell> {
        let whole = Spot {
            offset: UVec2::ZERO,
            center: Vec2::splat(0.5),
            height: 1.0,
        };
        let across = |y| column.tiles.clone().map(move |x| uvec2(x, y));
        let mut solids = row
            .tiles
            .clone()
            .flat_map(across)
            .filter(|&place| self.is_solid(place));
        solids.find_map(|place| self.glyph(self.tiles.tile(place)?, whole))
    }

    fn draw(&self, painter: &mut Painter) {
        let (tile_size, cell_extent) = (self.tiles.tile_size(), self.view.cell_extent());
        let may_lose_walls = tile_size.cmplt(cell_extent).any() && self.terrain.is_some();
        let mut at_hand = (UVec2::MAX, None);
        let mut glyph_at = |x: Middle, y: Middle| {
            let place = uvec2(x.tile, y.tile);
            if at_hand.0 != place / TileChunk::SIDE {
                at_hand.0 = place / TileChunk::SIDE;
                at_hand.1 = self.tiles.chunk(at_hand.0);
            }
            let spot = Spot {
                offset: uvec2(x.cells, y.cells),
                center: vec2(x.fraction, y.fraction),
                height: cell_extent.y / tile_size.y,
            };
            self.glyph(at_hand.1?.tile(place)?, spot)
        };
        let columns = self.spans(0);
        for row in self.spans(1) {
            let mut is_covered = false;
            for column in &columns {
                let solid = may_lose_walls
                    .then(|| self.solid_glyph(column, &row))
                    .flatten();
                // Writing over the right half of a wide glyph would blank it.
                if std::mem::take(&mut is_covered) && solid.is_none_or(|cell| cell.width() == 2) {
                    continue;
                }
                let cell = solid.or_else(|| glyph_at(column.middle?, row.middle?));
                let center = vec2(column.center, row.center);
                if let Some(cell) = cell.and_then(|cell| self.fog.veil(center, cell)) {
                    painter.put(CellPoint(ivec2(column.cell, row.cell)), cell);
                    is_covered = cell.width() == 2;
                }
            }
        }
    }

    fn draw_loose(&self, tile: &LooseTile, painter: &mut Painter) {
        let Some(face) = tile.look.faces().get(tile.look.index_at(self.time)) else {
            return;
        };
        let extent = self.view.cell_extent();
        let area = tile.text_area(face, extent);
        let size = (area.size() / extent).round().max(Vec2::ONE);
        let to_first = (size - 1.0) * extent * vec2(-0.5, 0.5);
        let first = *self
            .view
            .world_to_cell(WorldPoint(area.center() + to_first));
        let all = IRect::from_corners(first, first.saturating_add(size.as_ivec2()));
        let shown = all.intersect(self.view.cells());
        for row in shown.min.y..shown.max.y {
            for at in (shown.min.x..shown.max.x).map(|column| ivec2(column, row)) {
                let offset = at.saturating_sub(first).as_uvec2();
                let cell = face.cell_at(Spot {
                    offset,
                    center: (offset.as_vec2() + 0.5) / size,
                    height: size.y.recip(),
                });
                let center = *self.view.cell_to_world(CellPoint(at));
                if let Some(cell) = cell.and_then(|cell| self.fog.veil(center, cell)) {
                    painter.put(CellPoint(at), cell);
                }
            }
        }
    }
}

pub(crate) fn draw_maps(
    (view, clock, fog): (Res<View>, Res<Clock>, Res<Fog>),
    maps: Query<(Entity, &SpawnKey, &TileGrid, &Tileset, Option<&Terrain>), Without<Off<Tileset>>>,
    placements: Placements,
    mut canvas: ResMut<Canvas>,
) {
    let extent = view.cell_extent();
    let in_view = Rect::from_center_size(view.center, view.extent() + 4.0 * extent);
    for (entity, &key, tiles, tileset, terrain) in &maps {
        let position = placements.position(entity).unwrap_or_default();
        let map = Map {
            layout: tiles.layout(position.truncate()),
            tiles,
            tileset,
            terrain,
            view: &view,
            fog: &fog,
            time: clock.elapsed(),
        };
        map.draw(&mut canvas.in_order(DrawOrder::of_map(position.z, key)));
        for tile in tileset.loose_tiles((tiles, position, key), in_view, extent) {
            map.draw_loose(&tile, &mut canvas.in_order(tile.order));
        }
    }
}
