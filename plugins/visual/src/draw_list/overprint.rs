//! Keeps glyphs from printing over each other, so that one cell shows one glyph as in a terminal.

use std::cmp::Reverse;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use glyphstage_cells::{CellColor, DrawOrder};
use glyphstage_core::{CellPoint, TileGrid, TileLayout, View};
use glyphstage_tilemap::{TileFace, TileLook, Tileset};

use super::quads::Content;
use super::{DrawList, DrawnMap, MapContent, Quad, QuadBatch};
use crate::glyph::first_cell;

/// Text that is smaller than this on the screen is not worth hiding, and there can be a great deal of it.
const MIN_TILE_PIXELS: f32 = 4.0;

/// What becomes of one grapheme of an actor's glyph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overprint {
    None,
    /// Another actor's glyph is in front of it.
    Hidden,
    /// It is on a tile of text, which it hides with this background.
    Backed(CellColor),
}

struct PlacedMap<'a> {
    map: &'a DrawnMap,
    layout: TileLayout,
    tiles: &'a TileGrid,
    tileset: &'a Tileset,
    has_text: bool,
}

impl PlacedMap<'_> {
    fn face(&self, cell: UVec2) -> Option<&TileFace> {
        let look = self.tileset.look(self.tiles.tile(cell)?)?;
        look.faces().get(look.index_at(self.map.time))
    }
}

/// The maps that stand still in the world, from the front. With no text among them there are none.
fn fixed_maps<'a>(maps: &'a [DrawnMap], view: &View) -> Vec<PlacedMap<'a>> {
    let place = |map: &'a DrawnMap| {
        let MapContent::Tiles(tiles, tileset) = &map.content else {
            return None;
        };
        let corner = map.position_in(view, 1.0);
        let mut faces = tileset.looks().iter().flat_map(TileLook::faces);
        (corner == map.pose.at(0.0).translation).then(|| PlacedMap {
            map,
            layout: tiles.layout(corner),
            tiles,
            tileset,
            has_text: faces.any(|face| face.art().is_none()),
        })
    };
    let mut placed: Vec<_> = maps.iter().filter_map(place).collect();
    if !placed.iter().any(|map| map.has_text) {
        placed.clear();
    }
    placed.sort_by_key(|placed| Reverse(placed.map.order()));
    placed
}

/// The background that hides the text at a point behind `order`, unless there is art or nothing there.
fn backing(maps: &[PlacedMap], order: DrawOrder, point: Vec2) -> Option<CellColor> {
    let behind = maps.iter().filter(|placed| placed.map.order() < order);
    let mut found = None;
    for face in behind.filter_map(|map| map.face(map.layout.cell_at(point)?)) {
        if face.art().is_some() {
            return None;
        }
        if let Some((_, cell)) = face.cells(UVec2::ONE).next() {
            if cell.style.background.is_some() {
                return cell.style.background;
            }
            found = Some(CellColor::Default);
        }
    }
    found
}

/// Boxes to draw under the tiles of a map that are text on other text.
fn back_map(maps: &[PlacedMap], upper: &PlacedMap, views: &[View]) -> Option<QuadBatch> {
    let (order, size, mut boxes) = (upper.map.order(), upper.layout.inner_size(), Vec::new());
    let legible = views
        .iter()
        .filter(|view| size.y * view.scale() >= MIN_TILE_PIXELS);
    for view in legible {
        let area = Rect::from_center_size(view.center, view.extent() + 2.0 * size);
        for (cell, _) in upper.tiles.tiles_in(upper.layout.cells_in(area)) {
            let center = upper.layout.center_of(cell);
            if upper.face(cell).is_some_and(|face| face.art().is_none())
                && let Some(color) = backing(maps, order, center)
            {
                let [red, green, blue] = color.rgb().unwrap_or(CellColor::DEFAULT_BACKGROUND);
                boxes.push(Quad::new(center, size, [red, green, blue, u8::MAX]));
            }
        }
    }
    (!boxes.is_empty()).then_some(QuadBatch(Content::Boxes(order, boxes)))
}

pub(super) fn update(list: ResMut<DrawList>) {
    let list = list.into_inner();
    let Some(view) = list.views_now.first() else {
        return;
    };
    let maps = fixed_maps(&list.maps, view);
    for (index, upper) in maps.iter().enumerate() {
        if upper.has_text && maps[index + 1..].iter().any(|lower| lower.has_text) {
            list.quads.extend(back_map(&maps, upper, &list.views_now));
        }
    }
    if list.glyph_count == 0 {
        return;
    }

    let (mut taken, mut marks) = (HashSet::new(), Vec::new());
    for &index in list.ranking.iter().rev() {
        let sprite = &mut list.sprites[index as usize];
        let Some((text, glyph)) = sprite.looks.text.as_ref().zip(sprite.glyph()) else {
            continue;
        };
        marks.clear();
        let position = sprite.pose_in(view, 1.0).translation;
        let is_near = |view: &View| (position - view.center).abs().cmplt(view.extent()).all();
        if sprite.opacity == 1.0 && list.views_now.iter().any(is_near) {
            let first = *first_cell(view, position, text.size(), glyph.anchor);
            for (row, cells) in (0..).zip(text.rows()) {
                let mut at = first.saturating_add(ivec2(0, row));
                for cell in cells {
                    let center = *view.cell_to_world(CellPoint(at));
                    marks.push(if taken.insert(at) {
                        backing(&maps, sprite.order, center)
                            .map_or(Overprint::None, Overprint::Backed)
                    } else {
                        Overprint::Hidden
                    });
                    at.x = at.x.saturating_add(cell.width() as i32);
                }
            }
        }
        if marks.iter().all(|&mark| mark == Overprint::None) {
            marks.clear();
        }
        if sprite.looks.overprint != marks {
            sprite.looks.overprint.clone_from(&marks);
            list.revision += 1;
            sprite.revision = list.revision;
        }
    }
}
