//! A map as it was written, so that a save holds only what has changed since.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_collision::Terrain;
use glyphstage_core::{Off, StateApp, TileGrid, TileId};
use glyphstage_schema::{ActorDef, MapDef};
use serde::{Deserialize, Serialize};

use crate::Tileset;

pub(crate) fn plugin(app: &mut App) {
    app.store_state_as("kit.tiles", store_tiles, restore_tiles)
        .store_state_as("kit.terrain", store_terrain, restore_terrain);
}

struct Written {
    tiles: TileGrid,
    terrain: Terrain,
    symbols: BTreeMap<char, Option<TileId>>,
    tags: Vec<Vec<String>>,
}

/// What a map's file says of its tiles.
#[derive(Component, Clone, Reflect)]
#[reflect(opaque, Component)]
pub struct Legend(Arc<Written>);

impl Legend {
    /// The tiles and their collision, what each character stands for, and the tags of each [`TileId`].
    pub fn new(
        tiles: TileGrid,
        terrain: Terrain,
        symbols: BTreeMap<char, Option<TileId>>,
        tags: Vec<Vec<String>>,
    ) -> Self {
        Self(Arc::new(Written {
            tiles,
            terrain,
            symbols,
            tags,
        }))
    }

    /// The map to spawn, with its top left at `position`.
    pub fn into_map(self, looks: Tileset, position: Vec3, is_visible: bool) -> MapDef {
        let mut actor = ActorDef::of_kind("map");
        actor.transform.translation = position;
        actor.insert(self.0.tiles.clone());
        actor.insert((looks, self.0.terrain.clone()));
        if !is_visible {
            actor.insert(Off::<Tileset>::default());
        }
        let bounds = self.0.tiles.layout(position.truncate()).bounds();
        actor.insert(self);
        MapDef { actor, bounds }
    }

    pub(crate) fn written_tiles(&self) -> &TileGrid {
        &self.0.tiles
    }

    fn terrain(&self) -> &Terrain {
        &self.0.terrain
    }

    /// What a cell with this character holds, if the character can be written.
    pub fn tile(&self, symbol: char) -> Option<Option<TileId>> {
        let empty = (symbol == ' ').then_some(None);
        self.0.symbols.get(&symbol).copied().or(empty)
    }

    /// Whether a kind of tile has a tag.
    pub fn is_tagged(&self, tile: TileId, tag: &str) -> bool {
        let tags = self.0.tags.get(usize::from(tile.0));
        tags.is_some_and(|tags| tags.iter().any(|own| own == tag))
    }
}

/// A character outlasts a change in the legend's order. A map from Tiled has only numbers.
#[derive(Serialize, Deserialize)]
enum Tile {
    Symbol(char),
    Id(TileId),
}

#[derive(Serialize, Deserialize)]
enum SavedTiles {
    Whole(TileGrid),
    Edits(Vec<(UVec2, Option<Tile>)>),
}

fn store_tiles(tiles: &TileGrid, map: Entity, world: &World) -> SavedTiles {
    let is_alike =
        |legend: &&Legend| legend.written_tiles().layout(Vec2::ZERO) == tiles.layout(Vec2::ZERO);
    let Some(Legend(written)) = world.get::<Legend>(map).filter(is_alike) else {
        return SavedTiles::Whole(tiles.clone());
    };
    let name = |id| {
        let symbol = written.symbols.iter().find(|(_, own)| **own == Some(id));
        symbol.map_or(Tile::Id(id), |(&symbol, _)| Tile::Symbol(symbol))
    };
    let changed =
        (tiles.tiles_in(tiles.area())).filter(|&(cell, id)| written.tiles.tile(cell) != Some(id));
    let emptied =
        (written.tiles.tiles_in(tiles.area())).filter(|&(cell, _)| tiles.tile(cell).is_none());
    let edits = changed.map(|(cell, id)| (cell, Some(name(id))));
    SavedTiles::Edits(edits.chain(emptied.map(|(cell, _)| (cell, None))).collect())
}

/// An edit for which the map no longer has room, or a character, is dropped.
fn restore_tiles(map: &mut EntityWorldMut, stored: Option<SavedTiles>) {
    let legend = map.get::<Legend>().cloned();
    match (stored, legend.zip(map.get_mut::<TileGrid>())) {
        (Some(SavedTiles::Whole(tiles)), _) => _ = map.insert(tiles),
        (Some(SavedTiles::Edits(edits)), Some((legend, mut tiles))) => {
            for (cell, tile) in edits {
                let tile = match tile {
                    Some(Tile::Symbol(symbol)) => legend.tile(symbol),
                    Some(Tile::Id(id)) => Some(Some(id)),
                    None => Some(None),
                };
                let _ = tile.map(|tile| tiles.set(cell, tile));
            }
        }
        _ => {}
    }
}

/// Terrain that is as it was written is left out.
fn store_terrain(terrain: &Terrain, map: Entity, world: &World) -> Option<Terrain> {
    let written = world.get::<Legend>(map).map(Legend::terrain);
    (written != Some(terrain)).then(|| terrain.clone())
}

#[expect(
    clippy::option_option,
    reason = "no terrain, or the one that was written"
)]
fn restore_terrain(map: &mut EntityWorldMut, stored: Option<Option<Terrain>>) {
    match stored {
        Some(Some(terrain)) => _ = map.insert(terrain),
        None if map.contains::<Terrain>() => _ = map.remove::<Terrain>(),
        _ => {}
    }
}
