//! Draws maps and the fog.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{TileGrid, TileId};
use glyphstage_pictures::Picture;
use glyphstage_tilemap::{ColorMap, Fog, LooseTile, Seen, TileFace, Tileset};
use glyphstage_visual::{DrawnMap, MapContent};
use image::{RgbaImage, imageops};

use crate::blend::opaque;
use crate::frame::whole;
use crate::projection::pixel_at;
use crate::stamp::Stamp;
use crate::{Pass, fog_color};

/// A tile that is larger on the screen is not kept at that size.
const MAX_STAMP_SIDE: i32 = 512;
/// At a zoom that is no whole number, a tile shows in two widths and two heights.
const SIZES_KEPT: usize = 4;

#[derive(Default)]
pub(crate) struct TileCache(EntityHashMap<Faces>);

struct Faces {
    tileset: Arc<Tileset>,
    by_id: HashMap<(TileId, usize), Face>,
}

struct Face {
    art: Option<RgbaImage>,
    stamps: Vec<Stamp>,
}

impl TileCache {
    /// Forgets the maps that have gone, or have other looks.
    pub(crate) fn keep_only(&mut self, maps: &[DrawnMap]) {
        let mut old = std::mem::take(&mut self.0);
        for map in maps {
            if let MapContent::Tiles(_, tileset) = &map.content {
                let kept = old
                    .remove(&map.entity)
                    .filter(|it| Arc::ptr_eq(&it.tileset, tileset));
                self.0.insert(
                    map.entity,
                    kept.unwrap_or_else(|| Faces {
                        tileset: tileset.clone(),
                        by_id: default(),
                    }),
                );
            }
        }
    }
}

/// The cells along one axis that have a pixel in the clip, each with the pixels from and up to which it reaches.
fn visible_cells(start: f32, pitch: f32, count: u32, [from, to]: [i32; 2]) -> Vec<(u32, i32, i32)> {
    let (start, pitch) = (f64::from(start), f64::from(pitch));
    let edge = |cell: f64| (start + cell * pitch - 0.5).ceil().clamp(-1e9, 1e9) as i32;
    let (mut cells, mut pixel) = (Vec::new(), from);
    while pixel < to {
        let cell = ((f64::from(pixel) + 0.5 - start) / pitch).floor();
        let end = edge(cell + 1.0).max(pixel + 1);
        if (0.0..f64::from(count)).contains(&cell) {
            cells.push((cell as u32, edge(cell).min(pixel), end));
        }
        pixel = end;
    }
    cells
}

impl Pass<'_> {
    fn position_of(&self, map: &DrawnMap) -> Vec2 {
        self.projection
            .snap
            .to_world(map.position_in(&self.projection.view, self.fraction))
    }

    pub(crate) fn map(&mut self, map: &DrawnMap) {
        match &map.content {
            MapContent::Tiles(tiles, tileset) if tiles.orientation().is_orthogonal() => {
                self.tiles(map, tiles, tileset);
            }
            MapContent::Colors(colors) => self.colors(self.position_of(map), colors),
            _ => {}
        }
    }

    /// The columns and the rows in view, of a grid whose top left is at a point of the world.
    fn grid(&self, corner: Vec2, tile_size: Vec2, size: UVec2) -> [Vec<(u32, i32, i32)>; 2] {
        let (start, pitch) = (
            self.projection.to_screen(corner),
            tile_size * self.projection.scale.x,
        );
        let clip = self.raster.frame.clip;
        [0, 1].map(|axis| {
            visible_cells(
                start[axis],
                pitch[axis],
                size[axis],
                [clip.min[axis], clip.max[axis]],
            )
        })
    }

    fn tiles(&mut self, map: &DrawnMap, tiles: &TileGrid, tileset: &Tileset) {
        let [columns, rows] = self.grid(self.position_of(map), tiles.tile_size(), tiles.size());
        let cells = (tiles.tile_size().as_uvec2() / self.projection.view.cell_size).max(UVec2::ONE);
        for (row, top, bottom) in rows {
            for &(column, left, right) in &columns {
                if let Some(tile) = tiles.tile(uvec2(column, row))
                    && let Some(look) = tileset.look(tile).filter(|look| !look.is_loose())
                    && let index = look.index_at(map.time)
                    && let Some(face) = look.faces().get(index)
                {
                    self.face(map, (tile, index), face, |_| {
                        (IRect::new(left, top, right, bottom), cells)
                    });
                }
            }
        }
    }

    pub(crate) fn loose_tile(&mut self, map: &DrawnMap, tile: &LooseTile) {
        let index = tile.look.index_at(map.time);
        let Some(face) = tile.look.faces().get(index) else {
            return;
        };
        let shift = self.position_of(map) - map.position_in(&self.projection.view, self.fraction);
        let (projection, extent) = (self.projection, self.projection.view.cell_size.as_vec2());
        self.face(map, (tile.tile, index), face, |has_art| {
            let area = if has_art {
                tile.art_area(face)
            } else {
                tile.text_area(face, extent)
            };
            let [first, last] =
                [area.min, area.max].map(|it| pixel_at(projection.to_screen(it + shift)));
            (
                IRect::from_corners(first, last),
                (area.size() / extent).round().as_uvec2().max(UVec2::ONE),
            )
        });
    }

    /// `place` is told whether the face's art can be shown, and gives its pixels and its cells of text.
    fn face(
        &mut self,
        map: &DrawnMap,
        id: (TileId, usize),
        face: &TileFace,
        place: impl FnOnce(bool) -> (IRect, UVec2),
    ) {
        let raster = &mut *self.raster;
        let Some(faces) = self.tiles.0.get_mut(&map.entity) else {
            return;
        };
        let Face { art, stamps } = faces.by_id.entry(id).or_insert_with(|| Face {
            art: face
                .art()
                .and_then(|art| art.cut_from(Picture::read(self.files, &art.image).ok()?.pixels())),
            stamps: Vec::new(),
        });
        let (area, cells) = place(art.is_some());
        if area.intersect(raster.frame.clip).is_empty() {
            return;
        }
        if let Some(stamp) = stamps.iter().find(|stamp| stamp.size == area.size()) {
            return stamp.draw(&mut raster.frame, area.min);
        }
        let size = area.size().min(IVec2::splat(MAX_STAMP_SIDE)).as_uvec2();
        let text = || {
            raster
                .typeface
                .tile_text(face, cells.min(size), size / cells.min(size))
        };
        let image = art
            .as_ref()
            .map_or_else(|| Cow::Owned(text()), Cow::Borrowed);
        if size.as_ivec2() != area.size() {
            let to_screen = Affine2::from_scale_angle_translation(
                area.size().as_vec2(),
                0.0,
                area.min.as_vec2(),
            );
            return raster
                .frame
                .draw_image(&image, whole(&image), to_screen, LinearRgba::WHITE);
        }
        let stamp = Stamp::new(&imageops::resize(
            &*image,
            size.x,
            size.y,
            imageops::Nearest,
        ));
        stamp.draw(&mut raster.frame, area.min);
        stamps.truncate(SIZES_KEPT - 1);
        stamps.insert(0, stamp);
    }

    fn colors(&mut self, origin: Vec2, map: &ColorMap) {
        let (frame, projection) = (&mut self.raster.frame, self.projection);
        frame.shade(frame.clip, |pixel| {
            let cell = map.cell_at(projection.center_of(pixel) - origin);
            cell.and_then(|cell| *map.colors.get(cell)?)
                .map_or([0; 4], opaque)
        });
    }

    pub(crate) fn fog(&mut self, fog: &Fog) {
        let (frame, projection) = (&mut self.raster.frame, self.projection);
        let Some(layout) = fog.layout() else {
            return;
        };
        // The fog goes on past the floor, so its grid is laid from a corner that is out of view.
        let first = projection.center_of(frame.clip.min);
        let corner =
            first + layout.along(first).fract_gl().as_vec2() * layout.tile_size() * vec2(-1.0, 1.0);
        let [columns, rows] = self.grid(corner, layout.tile_size(), UVec2::MAX);
        let colors = [Seen::Never, Seen::Before, Seen::Now].map(|seen| fog_color(seen, true));
        for (row, top, bottom) in rows {
            for &(column, left, right) in &columns {
                let offset = (uvec2(column, row).as_vec2() + 0.5) * layout.tile_size();
                let seen = fog.at(corner + offset * vec2(1.0, -1.0));
                if seen != Seen::Now {
                    self.raster
                        .frame
                        .shade(IRect::new(left, top, right, bottom), |_| {
                            colors[seen as usize]
                        });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_cover_each_pixel_once_at_any_pitch() {
        for step in 1..400 {
            let pitch = step as f32 * 0.13;
            let cells = visible_cells(-7.3, pitch, u32::MAX, [2, 90]);
            assert!(cells[0].1 <= 2 && cells[cells.len() - 1].2 >= 90, "{pitch}");
            assert!(
                cells
                    .windows(2)
                    .all(|pair| pair[0].2 == pair[1].1 && pair[0].0 < pair[1].0),
                "{pitch}"
            );
        }
    }
}
