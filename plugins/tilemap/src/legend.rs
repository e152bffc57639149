//! A map as it was written, so that a save holds only what has changed since.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_collision::{CollisionResponse, Terrain, TileRule};
use glyphstage_core::{Off, TileGrid, TileId, TileSymbols, Value};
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
pub struct Legend(Arc<Written>, Arc<[Value]>, Arc<BTreeMap<char, Arc<str>>>);

impl Legend {
    /// The tiles and their collision, what each character stands for, and the tags of each [`TileId`].
    pub fn new(
        tiles: TileGrid,
        terrain: Terrain,
        symbols: BTreeMap<char, Option<TileId>>,
        tags: Vec<Vec<String>>,
    ) -> Self {
        Self(
            Arc::new(Written {
                tiles,
                terrain,
                symbols,
                tags,
            }),
            Arc::default(),
            Arc::default(),
        )
    }

    /// Gives each [`TileId`] a record of properties, for rules to read.
    #[must_use]
    pub fn with_properties(self, records: Vec<Value>) -> Self {
        Self(self.0, records.into(), self.2)
    }

    pub(crate) fn with_prefabs(self, prefabs: BTreeMap<char, Arc<str>>) -> Self {
        Self(self.0, self.1, Arc::new(prefabs))
    }

    /// The ID of the prefab that a character stands for.
    pub fn prefab(&self, symbol: char) -> Option<&Arc<str>> {
        self.2.get(&symbol)
    }

    /// Whether a character stands for a solid tile.
    pub fn is_solid(&self, symbol: char) -> bool {
        let rule = self
            .0
            .terrain
            .rule_of(UVec2::MAX, self.tile(symbol).flatten());
        rule.is_some_and(|rule| rule.response == CollisionResponse::Solid)
    }

    /// A property of a kind of tile.
    pub fn property(&self, tile: TileId, name: &str) -> Option<&Value> {
        self.1.get(usize::from(tile.0))?.as_record()?.get(name)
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

    /// How the tile that the file has at a point from the map's corner collides.
    pub fn rule_at(&self, point: Vec2) -> Option<TileRule> {
        let Written { tiles, terrain, .. } = &*self.0;
        terrain.rule_at(tiles, tiles.layout(Vec2::ZERO).cell_at(point)?)
    }

    /// Whether any kind of tile is solid.
    pub fn has_walls(&self) -> bool {
        self.0.terrain.has_walls()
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
