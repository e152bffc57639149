//! Keeps what is drawn of each map in step with it.

use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use glyphstage_core::{Clock, Off, SpawnKey, TileGrid, TileLayout};
use glyphstage_tilemap::Tileset;

use super::chunks::{Chunks, Frames};
use super::loose_tiles::LooseTiles;
use super::tile_atlas::{Demands, Studio};
use crate::lens::Lens;
use crate::poses::MapPositions;

/// A map as this frame shows it.
pub(super) struct MapNow<'a> {
    pub(super) entity: Entity,
    pub(super) key: SpawnKey,
    pub(super) tiles: &'a TileGrid,
    pub(super) tileset: &'a Tileset,
    pub(super) position: Vec3,
    pub(super) in_view: Rect,
    pub(super) time: Duration,
}

impl MapNow<'_> {
    pub(super) fn layout(&self) -> TileLayout {
        self.tiles.layout(self.position.truncate())
    }
}

pub(crate) struct DrawnMap {
    demands: Demands,
    chunks: Chunks,
    loose: LooseTiles,
}

pub(crate) fn show(
    maps: Query<(Entity, &SpawnKey, &TileGrid, Ref<Tileset>), Without<Off<Tileset>>>,
    (positions, lens, clock): (MapPositions, Res<Lens>, Res<Clock>),
    mut frames: Frames,
    mut drawn: Local<EntityHashMap<DrawnMap>>,
    mut studio: Studio,
    mut commands: Commands,
) {
    let mut unused = std::mem::take(&mut *drawn);
    for (entity, &key, tiles, tileset) in &maps {
        let Some(position) = positions.of(entity) else {
            continue;
        };
        let metrics_for = |demands: Demands| demands.metrics(tiles.tile_size(), &lens);
        let is_current = !(tileset.is_changed() || studio.typeface.is_changed())
            && (unused.get(&entity))
                .is_some_and(|old| old.chunks.atlas.metrics == metrics_for(old.demands));
        let kept = is_current.then(|| unused.remove(&entity)).flatten();
        let mut shown = kept.unwrap_or_else(|| {
            let demands = Demands::of(&tileset);
            DrawnMap {
                demands,
                chunks: Chunks::new(studio.atlas(entity, &tileset, metrics_for(demands))),
                loose: LooseTiles::default(),
            }
        });
        let map = MapNow {
            entity,
            key,
            tiles,
            tileset: &tileset,
            position,
            in_view: lens.area(),
            time: clock.elapsed(),
        };
        shown.chunks.update(&map, &mut frames, &mut commands);
        shown.loose.update(&map, &lens, &mut studio, &mut commands);
        drawn.insert(entity, shown);
    }
    for (_, gone) in unused {
        gone.chunks.despawn(&mut commands);
        gone.loose.despawn(&mut commands);
    }
    studio.tidy();
}
