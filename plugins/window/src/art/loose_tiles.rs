//! Draws loose tiles, each as a sprite.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_core::TileId;
use glyphstage_tilemap::{LooseTile, TileFace};

use super::maps::VisibleMap;
use super::tile_atlas::AtlasBuilder;
use crate::cameras::ViewTransform;
use crate::depth::DrawSlot;
use crate::texture::{MAX_TEXTURE_SIDE, pixel_art, texture};

/// Bounds the entities when a far zoom shows a whole forest.
const MAX_SPRITES: usize = 1 << 15;

/// A face, by its tile and its index.
type FaceId = (TileId, usize);

struct FaceTexture {
    image: Handle<Image>,
    is_text: bool,
}

#[derive(Default)]
pub(super) struct LooseTiles {
    textures: HashMap<FaceId, FaceTexture>,
    /// By the tile's rank.
    shown: HashMap<u64, (Entity, FaceId, DrawSlot)>,
    cell_pixels: UVec2,
}

impl LooseTiles {
    pub(super) fn despawn(self, commands: &mut Commands) {
        for (entity, ..) in self.shown.into_values() {
            commands.entity(entity).try_despawn();
        }
    }

    pub(super) fn update(
        &mut self,
        map: &VisibleMap,
        view_transform: &ViewTransform,
        builder: &mut AtlasBuilder,
        commands: &mut Commands,
    ) {
        if self.cell_pixels != view_transform.fit.cell_pixels {
            std::mem::take(self).despawn(commands);
            self.cell_pixels = view_transform.fit.cell_pixels;
        }
        // In a window, a tile's text zooms with the tile, as its art would.
        let extent = view_transform.view.cell_size.as_vec2();
        let placed = (map.tiles, map.position, map.key);
        let mut tiles = map.tileset.loose_tiles(placed, map.in_view, extent);
        if tiles.len() > MAX_SPRITES {
            let middle = map.layout().cells_in(map.in_view).center();
            tiles.sort_by_key(|tile| tile.cell.chebyshev_distance(middle));
            tiles.truncate(MAX_SPRITES);
        }

        let mut unused = std::mem::take(&mut self.shown);
        for tile in tiles {
            let id = (tile.tile, tile.look.index_at(map.time));
            let Some(face) = tile.look.faces().get(id.1) else {
                continue;
            };
            let draw = || FaceTexture::of(&tile, face, map, view_transform, builder);
            let face_texture = self.textures.entry(id).or_insert_with(draw);
            let area = if face_texture.is_text {
                tile.text_area(face, extent)
            } else {
                tile.art_area(face)
            };
            let mut slot = DrawSlot::new(tile.order, vec2(area.min.x, area.max.y), area.size());
            // Tiles of one order may overlap, so their ranks break the tie.
            slot.order.1 += 1 + tile.rank;

            let old = unused.remove(&tile.rank);
            let entity = old.map_or_else(
                || commands.spawn((Anchor::TOP_LEFT, map.output.owns())).id(),
                |old| old.0,
            );
            if old != Some((entity, id, slot)) {
                let sprite = Sprite {
                    image: face_texture.image.clone(),
                    custom_size: Some(Vec2::ONE),
                    ..default()
                };
                commands.entity(entity).insert((sprite, slot));
            }
            self.shown.insert(tile.rank, (entity, id, slot));
        }
        for (entity, ..) in unused.into_values() {
            commands.entity(entity).try_despawn();
        }
    }
}

impl FaceTexture {
    fn of(
        tile: &LooseTile,
        face: &TileFace,
        map: &VisibleMap,
        view_transform: &ViewTransform,
        builder: &mut AtlasBuilder,
    ) -> Self {
        let art = builder.art(map.entity, face);
        let is_text = art.is_none();
        let pixels = art.unwrap_or_else(|| {
            let extent = view_transform.view.cell_size.as_vec2();
            let cell_pixels = view_transform.fit.cell_pixels.max(UVec2::ONE);
            let cells = (tile.text_area(face, extent).size() / extent).round();
            let cells = cells.as_uvec2().min(MAX_TEXTURE_SIDE / cell_pixels);
            builder
                .typeface
                .tile_text(face, cells.max(UVec2::ONE), cell_pixels)
        });
        let image = builder.images.add(texture(pixels, pixel_art()));
        Self { image, is_text }
    }
}
