//! Ties a collider to its proxy between passes.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The slot in which a collider's proxy was last found. Compaction moves proxies, so the hint is
/// checked before use.
#[derive(Component, Default)]
pub(crate) struct SlotHint(pub(crate) u32);

/// How a collider came to a place without travelling there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Arrival {
    /// It was teleported, or switched on again.
    Jumped,
    Spawned,
}

/// Where a collider's travel starts from, when that is not where the last pass left it.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) entity: Entity,
    pub(crate) translation: Vec2,
    pub(crate) arrival: Arrival,
}

/// What has happened to colliders since the last pass, which change detection does not tell.
#[derive(Resource, Default, Clone)]
pub(crate) struct Stale {
    /// The entities to read again in full, along with their descendants.
    pub(crate) entities: Vec<Entity>,
    /// Of two for one entity, the later counts.
    pub(crate) origins: Vec<Origin>,
}

impl Stale {
    pub(crate) fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        let origins = self.origins.iter_mut().map(|origin| &mut origin.entity);
        for entity in self.entities.iter_mut().chain(origins) {
            *entity = map(*entity);
        }
    }
}

/// Counts the changes to colliders that are walls, for those who cache what they found.
#[derive(Default)]
pub(crate) struct WallChanges {
    pub(crate) revision: u64,
    /// The walls that changed between the revision before and this one.
    pub(crate) entities: Vec<Entity>,
}

impl WallChanges {
    pub(crate) fn begin_pass(&mut self) {
        self.revision += 1;
        self.entities.clear();
    }

    /// Skips a revision, so that no cache can tell what has changed.
    pub(crate) fn invalidate(&mut self) {
        self.revision += 2;
    }
}
