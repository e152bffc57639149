//! A map as it was written, so that a save holds only what has changed since.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_collision::Terrain;
use glyphstage_core::{Off, TileGrid, TileId, TileSymbols};
use glyphstage_schema::{ActorDef, MapDef};

use crate::Tileset;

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
        let symbols = TileSymbols(Arc::new(self.0.symbols.clone()));
        actor.insert((looks, self.0.terrain.clone(), symbols));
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
