//! The maps of the draw list.

use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_core::{Clock, Off, Placements, SpawnKey, TileGrid, View};
use glyphstage_tilemap::{ColorMap, ImageLayer, Parallaxes, Scroll, Tileset};

use super::{DrawList, Interpolation};

/// A map as a renderer draws it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawnMap {
    /// The map's entity.
    pub entity: Entity,
    /// Its place in spawn order.
    pub key: SpawnKey,
    /// Where it is. Only the translation counts.
    pub pose: Interpolation,
    /// Its depth.
    pub depth: f32,
    /// The time on the world's clock, which picks the faces of animated tiles.
    pub time: Duration,
    /// What it shows.
    pub content: MapContent,
    scroll: Scroll,
}

/// What a map shows. Each `Arc` stays the same one for as long as what it holds is unchanged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MapContent {
    /// Tiles, and how they look.
    Tiles(Arc<TileGrid>, Arc<Tileset>),
    /// Cells of plain colours.
    Colors(Arc<ColorMap>),
}

impl DrawnMap {
    /// Where it is drawn in a view, with any parallax, at a fraction of the way between the ticks.
    pub fn position_in(&self, view: &View, fraction: f32) -> Vec2 {
        self.scroll.apply(self.pose.at(fraction).translation, view)
    }

    /// What it covers and is covered by.
    pub fn order(&self) -> DrawOrder {
        DrawOrder::of_map(self.depth, self.key)
    }
}

fn shared<C: Clone>(component: Ref<C>, old: Option<&Arc<C>>) -> Arc<C> {
    old.filter(|_| !component.is_changed())
        .map_or_else(|| Arc::new(C::clone(&component)), Arc::clone)
}

pub(super) fn update(
    tile_maps: Query<(Entity, &SpawnKey, Ref<TileGrid>, Ref<Tileset>), Without<Off<Tileset>>>,
    color_maps: Query<(Entity, &SpawnKey, Ref<ColorMap>), Without<Off<ColorMap>>>,
    images: Query<(Entity, &SpawnKey, &ImageLayer), Without<Off<ImageLayer>>>,
    parallaxes: Parallaxes,
    (placements, clock): (Placements, Res<Clock>),
    mut list: ResMut<DrawList>,
) {
    let (mut poses, mut old_tiles, mut old_colors) = (
        EntityHashMap::new(),
        EntityHashMap::new(),
        EntityHashMap::new(),
    );
    for map in list.maps.drain(..) {
        poses.insert(map.entity, map.pose);
        match map.content {
            MapContent::Tiles(tiles, tileset) => _ = old_tiles.insert(map.entity, (tiles, tileset)),
            MapContent::Colors(colors) => _ = old_colors.insert(map.entity, colors),
        }
    }
    let tiles = tile_maps.iter().map(|(entity, &key, tiles, tileset)| {
        let old = old_tiles.get(&entity);
        (
            entity,
            key,
            MapContent::Tiles(
                shared(tiles, old.map(|it| &it.0)),
                shared(tileset, old.map(|it| &it.1)),
            ),
        )
    });
    let colors = (color_maps.iter()).map(|(entity, &key, map)| {
        (
            entity,
            key,
            MapContent::Colors(shared(map, old_colors.get(&entity))),
        )
    });
    let pictures = images.iter().map(|(entity, &key, image)| {
        let (tiles, tileset) = image.as_map();
        (
            entity,
            key,
            MapContent::Tiles(tiles.clone(), tileset.clone()),
        )
    });
    for (entity, key, content) in tiles.chain(colors).chain(pictures) {
        let placed = placements.to_world(entity).zip(placements.position(entity));
        let Some((now, position)) = placed.filter(|(_, position)| position.is_finite()) else {
            continue;
        };
        let before = poses
            .get(&entity)
            .filter(|_| list.follows_ticks && !list.teleported.contains(&entity));
        let mut pose = before.copied().unwrap_or(Interpolation::at_rest(now));
        pose.push(now);
        list.maps.push(DrawnMap {
            entity,
            key,
            pose,
            depth: position.z,
            time: clock.elapsed(),
            content,
            scroll: Scroll::new(
                parallaxes.of(entity),
                images.get(entity).ok().map(|(.., image)| image),
            ),
        });
    }
}
