//! Draws maps on the cell grid.

use std::ops::Range;
use std::time::Duration;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, DrawOrder, Painter};
use glyphstage_collision::{CollisionResponse, Terrain};
use glyphstage_core::{
    CellPoint, Clock, Off, Placements, SpawnKey, TileChunk, TileGrid, TileId, TileLayout, View,
    WorldPoint,
};

use crate::face::{FaceSample, half_blocks};
use crate::{Fog, ImageLayer, LooseTile, Parallaxes, Scroll, Tileset};

/// What one column or row of cells covers of a map, along that axis.
struct Span {
    cell: i32,
    /// The cell's centre in the world.
    center: f32,
    center_tile: Option<CenterTile>,
    /// The tiles that would show in this cell and no other.
    tiles: Range<u32>,
}

/// The tile at a cell's centre, and how far into the tile that is: in cells, and as a fraction.
#[derive(Clone, Copy)]
struct CenterTile {
    tile: u32,
    cells: u32,
    fraction: f32,
}

/// Draws one map, by sampling it at the centre of each cell of the view.
struct MapRenderer<'a> {
    layout: TileLayout,
    tiles: &'a TileGrid,
    tileset: &'a Tileset,
    terrain: Option<&'a Terrain>,
    view: &'a View,
    fog: &'a Fog,
    time: Duration,
}

impl MapRenderer<'_> {
    fn spans(&self, axis: usize) -> Vec<Span> {
        let width = f64::from(self.view.cell_extent()[axis] / self.tiles.tile_size()[axis]);
        let cells = self.view.cells();
        let count = self.tiles.size()[axis];
        let span = |cell| {
            let center = *self.view.cell_to_world(CellPoint(IVec2::splat(cell)));
            let along = self.layout.along(center)[axis];
            let center_tile = (0.0..f64::from(count))
                .contains(&along)
                .then(|| CenterTile {
                    tile: along as u32,
                    cells: (along.fract() / width) as u32,
                    fraction: along.fract() as f32,
                });
            let first_after = |edge: f64| ((edge - 0.5).ceil() as u32).min(count);
            let tiles = if width > 1.0 {
                first_after(along - width / 2.0)..first_after(along + width / 2.0)
            } else {
                center_tile.map_or(0..0, |CenterTile { tile, .. }| tile..tile + 1)
            };
            Span {
                cell,
                center: center[axis],
                center_tile,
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
    fn glyph(&self, tile: TileId, sample: FaceSample) -> Option<Cell> {
        let look = self.tileset.look(tile)?;
        if self.tileset.has_loose_tiles() && look.is_loose() {
            return None;
        }
        look.faces().get(look.index_at(self.time))?.cell_at(sample)
    }

    /// Where tiles are smaller than cells, a solid one shows before any other, so no wall vanishes.
    fn solid_glyph(&self, column: &Span, row: &Span) -> Option<Cell> {
        let whole = FaceSample {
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
        let tile_size = self.tiles.tile_size();
        let cell_extent = self.view.cell_extent();
        let may_lose_walls = tile_size.cmplt(cell_extent).any() && self.terrain.is_some();
        // Neighbouring cells mostly share a chunk, so the last one is kept.
        let mut chunk_place = UVec2::MAX;
        let mut chunk = None;
        let mut glyph_at = |x: CenterTile, y: CenterTile| {
            let place = uvec2(x.tile, y.tile);
            if chunk_place != place / TileChunk::SIDE {
                chunk_place = place / TileChunk::SIDE;
                chunk = self.tiles.chunk(chunk_place);
            }
            let sample = FaceSample {
                offset: uvec2(x.cells, y.cells),
                center: vec2(x.fraction, y.fraction),
                height: cell_extent.y / tile_size.y,
            };
            self.glyph(chunk?.tile(place)?, sample)
        };
        let columns = self.spans(0);
        for row in self.spans(1) {
            let mut is_covered = false;
            for column in &columns {
                let solid = if may_lose_walls {
                    self.solid_glyph(column, &row)
                } else {
                    None
                };
                // Writing over the right half of a wide glyph would blank it.
                if std::mem::take(&mut is_covered) && solid.is_none_or(|cell| cell.width() == 2) {
                    continue;
                }
                let cell = solid.or_else(|| glyph_at(column.center_tile?, row.center_tile?));
                let center = vec2(column.center, row.center);
                if let Some(cell) = cell.and_then(|cell| self.fog.dim_cell(center, cell)) {
                    painter.put(CellPoint(ivec2(column.cell, row.cell)), cell);
                    is_covered = cell.width() == 2;
                }
            }
        }
    }

    /// Draws a map of diamonds or hexagons. Their blocks are gathered by half cells, since neighbours
    /// share cells along every slanted edge.
    fn draw_slanted(&self, tiles: &[&LooseTile], painter: &mut Painter) {
        let (cells, quarter) = (self.view.cells(), self.view.cell_extent().with_x(0.0) / 4.0);
        let mut halves = HashMap::<IVec2, [Option<[u8; 3]>; 2]>::new();
        let mut glyphs = Vec::new();
        for tile in tiles {
            let Some(face) = tile.look.faces().get(tile.look.index_at(self.time)) else {
                continue;
            };
            let is_text = face.glyph_size().is_some();
            let area = if is_text {
                tile.bounds
            } else {
                tile.art_area(face)
            };
            let [first, last, middle] = [
                vec2(area.min.x, area.max.y),
                vec2(area.max.x, area.min.y),
                area.center(),
            ]
            .map(|at| *self.view.world_to_cell(WorldPoint(at)));
            let shown = IRect {
                min: first,
                max: last.saturating_add(IVec2::ONE),
            }
            .intersect(cells);
            for at in (shown.min.y..shown.max.y)
                .flat_map(|row| (shown.min.x..shown.max.x).map(move |column| ivec2(column, row)))
            {
                let center = *self.view.cell_to_world(CellPoint(at));
                if !is_text {
                    for (half, point) in
                        [center + quarter, center - quarter].into_iter().enumerate()
                    {
                        let fraction =
                            (point - vec2(area.min.x, area.max.y)) / area.size() * vec2(1.0, -1.0);
                        if let Some(color) =
                            face.color_at(fraction).filter(|_| area.contains(point))
                        {
                            halves.entry(at).or_default()[half] = Some(color);
                        }
                    }
                } else if at == middle || self.layout.cell_at(center) == Some(tile.cell) {
                    let sample = FaceSample {
                        offset: (at - first).as_uvec2(),
                        center: Vec2::ZERO,
                        height: 1.0,
                    };
                    glyphs.extend(face.cell_at(sample).map(|cell| (at, cell)));
                }
            }
        }
        let blocks = halves
            .into_iter()
            .filter_map(|(at, halves)| Some((at, half_blocks(halves)?)));
        for (at, cell) in blocks.chain(glyphs) {
            if let Some(cell) = self
                .fog
                .dim_cell(*self.view.cell_to_world(CellPoint(at)), cell)
            {
                painter.put(CellPoint(at), cell);
            }
        }
    }

    /// Goes from the front to the back and skips what is covered, so that tiles which overlap a great
    /// deal cost no more than the view holds.
    fn draw_loose(&self, mut tiles: Vec<&LooseTile>, canvas: &mut Canvas) {
        let cells = self.view.cells();
        let mut covers = vec![Cover::Nothing; cells.size().element_product() as usize];
        let mut writes = Vec::new();
        tiles.sort_by_key(|tile| tile.order);
        for tile in tiles.into_iter().rev() {
            self.write_uncovered(tile, &mut covers, &mut writes);
        }
        for run in writes.chunk_by(|a, b| a.0 == b.0).rev() {
            let mut painter = canvas.in_order(run[0].0);
            for &(_, at, cell) in run.iter().rev() {
                painter.put(at, cell);
            }
        }
    }

    fn write_uncovered(
        &self,
        tile: &LooseTile,
        covers: &mut [Cover],
        writes: &mut Vec<(DrawOrder, CellPoint, Cell)>,
    ) {
        let Some(face) = tile.look.faces().get(tile.look.index_at(self.time)) else {
            return;
        };
        let (cells, extent) = (self.view.cells(), self.view.cell_extent());
        let area = tile.text_area(face, extent);
        let size = (area.size() / extent).round().max(Vec2::ONE);
        let to_first = (size - 1.0) * extent * vec2(-0.5, 0.5);
        let first = *self
            .view
            .world_to_cell(WorldPoint(area.center() + to_first));
        let all = IRect::from_corners(first, first.saturating_add(size.as_ivec2()));
        let shown = all.intersect(cells);
        if shown.is_empty() {
            return;
        }
        for row in shown.min.y..shown.max.y {
            let start = (row - cells.min.y) * cells.width() + shown.min.x - cells.min.x;
            let covers = &mut covers[start as usize..][..shown.width() as usize];
            let most = Cover::of(face.has_background_in(row.saturating_sub(first.y) as u32));
            for (column, cover) in (shown.min.x..).zip(covers) {
                if *cover >= most {
                    continue;
                }
                let at = CellPoint(ivec2(column, row));
                let offset = at.saturating_sub(first).as_uvec2();
                let cell = face.cell_at(FaceSample {
                    offset,
                    center: (offset.as_vec2() + 0.5) / size,
                    height: size.y.recip(),
                });
                let center = *self.view.cell_to_world(at);
                if let Some(cell) = cell.and_then(|cell| self.fog.dim_cell(center, cell))
                    && let own = Cover::of(cell.style.background.is_some())
                    && own > *cover
                {
                    *cover = own;
                    writes.push((tile.order, at, cell));
                }
            }
        }
    }
}

/// How much of a cell the tiles in front have decided.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cover {
    Nothing,
    Glyph,
    GlyphAndBackground,
}

impl Cover {
    fn of(has_background: bool) -> Self {
        if has_background {
            Self::GlyphAndBackground
        } else {
            Self::Glyph
        }
    }
}

pub(crate) fn draw_maps(
    (view, clock, fog): (Res<View>, Res<Clock>, Res<Fog>),
    maps: Query<(Entity, &SpawnKey, &TileGrid, &Tileset, Option<&Terrain>), Without<Off<Tileset>>>,
    images: Query<(Entity, &SpawnKey, &ImageLayer), Without<Off<ImageLayer>>>,
    parallaxes: Parallaxes,
    placements: Placements,
    mut canvas: ResMut<Canvas>,
) {
    let extent = view.cell_extent();
    let in_view = Rect::from_center_size(view.center, view.extent() + 4.0 * extent);
    let images = images.iter().map(|(entity, key, image)| {
        let (tiles, tileset) = image.as_map();
        ((entity, key, &**tiles, &**tileset, None), Some(image))
    });
    for ((entity, &key, tiles, tileset, terrain), image) in
        maps.iter().map(|map| (map, None)).chain(images)
    {
        let position = placements.position(entity).unwrap_or_default();
        let corner = Scroll::new(parallaxes.of(entity), image).apply(position.truncate(), &view);
        let map = MapRenderer {
            layout: tiles.layout(corner),
            tiles,
            tileset,
            terrain,
            view: &view,
            fog: &fog,
            time: clock.elapsed(),
        };
        let loose =
            tileset.loose_in_cells((tiles, corner.extend(position.z), key), in_view, extent);
        let is_orthogonal = tiles.orientation().is_orthogonal();
        let (alone, flat): (Vec<_>, Vec<_>) = loose
            .iter()
            .partition(|tile| is_orthogonal || tile.look.is_tall);
        let painter = &mut canvas.in_order(DrawOrder::of_map(position.z, key));
        if is_orthogonal {
            map.draw(painter);
        } else {
            map.draw_slanted(&flat, painter);
        }
        if !alone.is_empty() {
            map.draw_loose(alone, &mut canvas);
        }
    }
}
