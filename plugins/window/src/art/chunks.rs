//! Draws the chunks of a map that are near the view, with `bevy_ecs_tilemap`.

use std::collections::BTreeMap;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_core::{TileChunk, TileId};

use super::maps::MapNow;
use super::tile_atlas::Atlas;
use crate::stack::Slot;

const SIDE: u32 = TileChunk::SIDE;
/// Bounds the entities when a far zoom shows a great deal of a fine map.
const MAX_CHUNKS: usize = 1024;

struct Chunk {
    /// What it was built from, so that an edit rebuilds only the chunks it touched.
    source: TileChunk,
    /// One for each page of the atlas that it uses.
    tilemaps: Vec<Entity>,
    tiles: Vec<Entity>,
    animated: Vec<(Entity, TileId)>,
    slot: Option<Slot>,
}

pub(super) struct Chunks {
    pub(super) atlas: Atlas,
    shown: HashMap<UVec2, Chunk>,
}

impl Chunks {
    pub(super) fn new(atlas: Atlas) -> Self {
        let shown = HashMap::new();
        Self { atlas, shown }
    }

    pub(super) fn despawn(self, commands: &mut Commands) {
        for chunk in self.shown.into_values() {
            chunk.despawn(commands);
        }
    }

    pub(super) fn update(
        &mut self,
        map: &MapNow,
        frames: &mut Query<&mut TileTextureIndex>,
        commands: &mut Commands,
    ) {
        let (layout, tile_size) = (map.layout(), map.tiles.tile_size());
        let near = layout.cells_in(map.in_view.inflate(tile_size.max_element()));
        let mut places = map.tiles.chunks_in(near);
        if places.len() > MAX_CHUNKS {
            let middle = near.center() / SIDE;
            places.sort_by_key(|place| place.chebyshev_distance(middle));
            places.truncate(MAX_CHUNKS);
        }

        let mut unused = std::mem::take(&mut self.shown);
        let sources = places
            .iter()
            .filter_map(|&at| Some((at, map.tiles.chunk(at)?)));
        for (place, source) in sources {
            let is_current = unused.get(&place).is_some_and(|old| old.source == *source);
            let kept = is_current.then(|| unused.remove(&place)).flatten();
            let mut chunk = kept.unwrap_or_else(|| self.spawn(source, map, commands));
            for &(entity, tile) in &chunk.animated {
                if let Some((_, now)) = self.frame_of(tile, map)
                    && let Ok(mut frame) = frames.get_mut(entity)
                {
                    frame.set_if_neq(TileTextureIndex(now));
                }
            }
            let first = layout.bounds_of(place * SIDE);
            let slot = Slot::new(
                DrawOrder::of_map(map.position.z, map.key),
                vec2(first.min.x, first.max.y),
                tile_size / self.atlas.metrics.pixels.as_vec2(),
            );
            if chunk.slot.replace(slot) != Some(slot) {
                for &tilemap in &chunk.tilemaps {
                    commands.entity(tilemap).insert(slot);
                }
            }
            self.shown.insert(place, chunk);
        }
        for chunk in unused.into_values() {
            chunk.despawn(commands);
        }
    }

    fn frame_of(&self, tile: TileId, map: &MapNow) -> Option<(usize, u32)> {
        let face = map.tileset.look(tile)?.index_at(map.time);
        self.atlas.place_of(tile.0.into(), face)
    }

    fn spawn(&self, source: &TileChunk, map: &MapNow, commands: &mut Commands) -> Chunk {
        let size = TilemapSize::new(SIDE, SIDE);
        let mut chunk = Chunk {
            source: source.clone(),
            tilemaps: Vec::new(),
            tiles: Vec::new(),
            animated: Vec::new(),
            slot: None,
        };
        let mut by_page = BTreeMap::new();
        for (offset, tile) in source.iter() {
            let Some((page, frame)) = self.frame_of(tile, map) else {
                continue;
            };
            let (tilemap, storage) = by_page
                .entry(page)
                .or_insert_with(|| (commands.spawn_empty().id(), TileStorage::empty(size)));
            let position = TilePos::new(offset.x, SIDE - 1 - offset.y);
            let bundle = TileBundle {
                position,
                tilemap_id: TilemapId(*tilemap),
                texture_index: TileTextureIndex(frame),
                ..default()
            };
            let entity = commands.spawn(bundle).id();
            storage.set(&position, entity);
            chunk.tiles.push(entity);
            if (map.tileset.look(tile)).is_some_and(|look| look.faces().len() > 1) {
                chunk.animated.push((entity, tile));
            }
        }
        let tile_size = TilemapTileSize::from(self.atlas.metrics.pixels.as_vec2());
        for (page, (tilemap, storage)) in by_page {
            commands.entity(tilemap).insert(TilemapBundle {
                grid_size: tile_size.into(),
                size,
                storage,
                texture: TilemapTexture::Single(self.atlas.pages[page].clone()),
                tile_size,
                anchor: TilemapAnchor::TopLeft,
                render_settings: TilemapRenderSettings {
                    render_chunk_size: UVec2::splat(SIDE),
                    y_sort: false,
                },
                ..default()
            });
            chunk.tilemaps.push(tilemap);
        }
        chunk
    }
}

impl Chunk {
    fn despawn(self, commands: &mut Commands) {
        for entity in self.tiles.into_iter().chain(self.tilemaps) {
            commands.entity(entity).try_despawn();
        }
    }
}
