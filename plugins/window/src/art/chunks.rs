//! Draws the chunks of a map that are near the view, as one layer of quads for each page of its atlas.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_core::{TileChunk, TileId};
use glyphstage_visual::Quad;

use super::maps::VisibleMap;
use super::quads::{Blend, PackedQuads, QuadAssets, QuadLayer};
use super::tile_atlas::TileAtlas;
use crate::depth::DrawSlot;

const SIDE: u32 = TileChunk::SIDE;
/// Bounds the work when a far zoom shows a great deal of a fine map.
const MAX_CHUNKS: usize = 1024;

pub(super) struct Chunks {
    pub(super) atlas: TileAtlas,
    /// The chunks that the layers show, by their places. An edit elsewhere changes none of them.
    shown: Vec<(UVec2, TileChunk)>,
    /// The animated kinds of tile in them, each with the face that shows.
    faces: Vec<(TileId, usize)>,
    /// By page.
    layers: Vec<Option<QuadLayer>>,
}

fn face_of(tile: TileId, map: &VisibleMap) -> usize {
    map.tileset
        .look(tile)
        .map_or(0, |look| look.index_at(map.time))
}

fn chunks_in_view(map: &VisibleMap) -> Vec<(UVec2, TileChunk)> {
    let layout = map.layout();
    if !layout.orientation().is_orthogonal() {
        return Vec::new();
    }
    let near = layout.cells_in(map.in_view.inflate(layout.tile_size().max_element()));
    let mut places = map.tiles.chunks_in(near);
    if places.len() > MAX_CHUNKS {
        let middle = near.center() / SIDE;
        places.sort_by_key(|place| place.chebyshev_distance(middle));
        places.truncate(MAX_CHUNKS);
    }
    let with_tiles = |place| Some((place, map.tiles.chunk(place)?.clone()));
    places.into_iter().filter_map(with_tiles).collect()
}

impl Chunks {
    pub(super) fn new(atlas: TileAtlas) -> Self {
        Self {
            layers: atlas.pages.iter().map(|_| None).collect(),
            atlas,
            shown: Vec::new(),
            faces: Vec::new(),
        }
    }

    pub(super) fn despawn(self, commands: &mut Commands) {
        for layer in self.layers.into_iter().flatten() {
            layer.despawn(commands);
        }
    }

    pub(super) fn update(
        &mut self,
        map: &VisibleMap,
        assets: &mut QuadAssets,
        images: &mut Assets<Image>,
        commands: &mut Commands,
    ) -> Result {
        let wanted = chunks_in_view(map);
        // Quads count from here, so that they stay exact far from a large map's corner.
        let origin = wanted
            .first()
            .map_or(UVec2::ZERO, |(place, _)| place * SIDE);
        let has_moved_on = |&(tile, face): &(TileId, usize)| face_of(tile, map) != face;
        if wanted != self.shown || self.faces.iter().any(has_moved_on) {
            self.shown = wanted;
            let pages = self.pack(map, origin);
            for ((quads, art), layer) in pages
                .into_iter()
                .zip(&self.atlas.pages)
                .zip(&mut self.layers)
            {
                if !quads.is_empty() {
                    let content = (quads, art.clone(), Blend::Over);
                    *layer =
                        Some(assets.fill(layer.take(), content, map.output, images, commands)?);
                } else if let Some(unused) = layer.take() {
                    unused.despawn(commands);
                }
            }
        }
        let first = map.layout().bounds_of(origin);
        let order = DrawOrder::of_map(map.position.z, map.key);
        let slot = DrawSlot::new(order, vec2(first.min.x, first.max.y), map.tiles.tile_size());
        for layer in self.layers.iter_mut().flatten() {
            layer.place(slot, commands);
        }
        Ok(())
    }

    /// The quads for each page, in tiles from `origin`.
    fn pack(&mut self, map: &VisibleMap, origin: UVec2) -> Vec<PackedQuads> {
        let mut pages: Vec<_> = self.layers.iter().map(|_| PackedQuads::default()).collect();
        let mut animated = BTreeSet::new();
        for (place, chunk) in &self.shown {
            let corner = ((place * SIDE).as_ivec2() - origin.as_ivec2()).as_vec2();
            for (offset, tile) in chunk.iter() {
                let mut face = 0;
                if map
                    .tileset
                    .look(tile)
                    .is_some_and(|look| look.faces().len() > 1)
                {
                    face = face_of(tile, map);
                    animated.insert((tile, face));
                }
                if let Some((page, region)) = self.atlas.locate(tile.0.into(), face) {
                    let center = (corner + offset.as_vec2() + 0.5) * vec2(1.0, -1.0);
                    let mut quad = Quad::new(center, Vec2::ONE, [u8::MAX; 4]);
                    quad.region = region;
                    pages[page].push(quad);
                }
            }
        }
        self.faces = animated.into_iter().collect();
        pages
    }
}
