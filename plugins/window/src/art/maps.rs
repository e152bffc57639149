//! Keeps the entities that draw each tile map in step with that map.

use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, TileGrid, TileLayout};
use glyphstage_tilemap::Tileset;
use glyphstage_visual::{DrawList, MapContent};

use super::chunks::Chunks;
use super::loose_tiles::LooseTiles;
use super::quads::QuadAssets;
use super::tile_atlas::{AtlasBuilder, AtlasSize};
use crate::cameras::{Output, ViewTransform};

/// A map as this frame shows it.
pub(super) struct VisibleMap<'a> {
    pub(super) output: Output,
    pub(super) entity: Entity,
    pub(super) key: SpawnKey,
    pub(super) tiles: &'a TileGrid,
    pub(super) tileset: &'a Tileset,
    pub(super) position: Vec3,
    pub(super) in_view: Rect,
    pub(super) time: Duration,
}

impl VisibleMap<'_> {
    pub(super) fn layout(&self) -> TileLayout {
        self.tiles.layout(self.position.truncate())
    }
}

#[derive(Component, Default)]
pub(crate) struct DrawnMaps(EntityHashMap<MapEntities>);

struct MapEntities {
    tileset: Arc<Tileset>,
    atlas_size: AtlasSize,
    chunks: Chunks,
    loose: LooseTiles,
}

pub(crate) fn show(
    list: Res<DrawList>,
    mut cameras: Query<(&Output, &ViewTransform, &mut DrawnMaps)>,
    mut assets: QuadAssets,
    mut builder: AtlasBuilder,
    mut commands: Commands,
) -> Result {
    for (&output, view_transform, mut drawn) in &mut cameras {
        let mut unused = std::mem::take(&mut drawn.0);
        for drawn_map in super::maps_of(&list, output, view_transform) {
            let (entity, MapContent::Tiles(tiles, tileset)) =
                (drawn_map.entity, &drawn_map.content)
            else {
                continue;
            };
            let metrics_for =
                |atlas_size: AtlasSize| atlas_size.metrics(tiles.tile_size(), view_transform);
            let is_current = !builder.typeface.is_changed()
                && unused.get(&entity).is_some_and(|old| {
                    Arc::ptr_eq(&old.tileset, tileset)
                        && old.chunks.atlas.metrics == metrics_for(old.atlas_size)
                });
            // A stale entry stays in `unused`, so that its entities are despawned below.
            let kept = if is_current {
                unused.remove(&entity)
            } else {
                None
            };
            let mut shown = kept.unwrap_or_else(|| {
                let atlas_size = AtlasSize::of(tileset);
                MapEntities {
                    tileset: tileset.clone(),
                    atlas_size,
                    chunks: Chunks::new(builder.atlas(entity, tileset, metrics_for(atlas_size))),
                    loose: LooseTiles::default(),
                }
            });
            let map = VisibleMap {
                output,
                entity,
                key: drawn_map.key,
                tiles,
                tileset,
                position: view_transform.position_of(drawn_map),
                in_view: view_transform.area,
                time: drawn_map.time,
            };
            shown
                .chunks
                .update(&map, &mut assets, &mut builder.images, &mut commands)?;
            shown
                .loose
                .update(&map, view_transform, &mut builder, &mut commands);
            drawn.0.insert(entity, shown);
        }
        for (_, gone) in unused {
            gone.chunks.despawn(&mut commands);
            gone.loose.despawn(&mut commands);
        }
    }
    Ok(())
}
