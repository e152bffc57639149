//! The state that collision keeps between passes.

use std::sync::OnceLock;

use bevy::prelude::*;

use crate::broad_phase::BroadPhase;
use crate::contact_cache::ContactCaches;
use crate::obstacles::{Map, Maps, Obstacles, Target, TerrainQuery};
use crate::pass::Scratch;
use crate::proxies::Proxies;
use crate::tracking::WallChanges;
use crate::{CollisionStats, Found};

/// All that collision keeps between passes. Buffers are reused, so a steady pass allocates nothing.
#[derive(Resource, Default)]
pub(crate) struct CollisionWorld {
    pub(crate) proxies: Proxies,
    pub(crate) broad_phase: BroadPhase,
    pub(crate) caches: ContactCaches,
    pub(crate) maps: Vec<Map>,
    /// Whether any map changed since the last pass, so that resting colliders need new tile tests.
    pub(crate) terrain_changed: bool,
    /// Whether a wall has appeared or grown since the last pass, which no earlier query could see.
    pub(crate) has_new_walls: bool,
    pub(crate) wall_changes: WallChanges,
    pub(crate) stats: CollisionStats,
    /// The rows of the pair cache, sorted by second slot. The first query after a pass builds them.
    pub(crate) by_second_slot: OnceLock<Vec<(u32, usize)>>,
    pub(crate) scratch: Scratch,
}

impl CollisionWorld {
    pub(crate) fn obstacles<'a>(&'a self, terrain: &'a TerrainQuery<'a, 'a>) -> Obstacles<'a> {
        Obstacles {
            proxies: &self.proxies,
            broad_phase: &self.broad_phase,
            maps: Maps {
                list: &self.maps,
                terrain,
            },
        }
    }

    pub(crate) fn identify(&self, target: Target) -> Found {
        let (entity, cell) = match target {
            Target::Collider(slot) => (self.proxies[slot].entity, None),
            Target::Tile(tile) => (tile.map, Some(tile.cell())),
        };
        Found { entity, cell }
    }

    /// Replaces all that is state, and keeps the buffers.
    pub(crate) fn replace(&mut self, other: Self) {
        let scratch = std::mem::take(&mut self.scratch);
        let mut wall_changes = std::mem::take(&mut self.wall_changes);
        wall_changes.invalidate();
        *self = Self {
            wall_changes,
            scratch,
            ..other
        };
    }
}
