//! The state that collision keeps between passes.

use std::sync::OnceLock;

use bevy::prelude::*;

use crate::CollisionStats;
use crate::broad_phase::BroadPhase;
use crate::contact_cache::ContactCaches;
use crate::obstacles::Map;
use crate::pass::Scratch;
use crate::proxies::Proxies;

/// All that collision keeps between passes. Buffers are reused, so a steady pass allocates nothing.
#[derive(Resource, Default)]
pub(crate) struct CollisionWorld {
    pub(crate) proxies: Proxies,
    pub(crate) broad_phase: BroadPhase,
    pub(crate) caches: ContactCaches,
    pub(crate) maps: Vec<Map>,
    /// Whether any map changed since the last pass, so that resting colliders need new tile tests.
    pub(crate) terrain_changed: bool,
    pub(crate) stats: CollisionStats,
    /// The rows of the pair cache, sorted by second slot. The first query after a pass builds them.
    pub(crate) by_second_slot: OnceLock<Vec<(u32, usize)>>,
    pub(crate) scratch: Scratch,
}
