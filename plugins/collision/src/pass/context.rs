//! What every step of a pass works on.

use super::scratch::Scratch;
use crate::broad_phase::BroadPhase;
use crate::contact_cache::ContactCaches;
use crate::obstacles::{Maps, Obstacles};
use crate::proxies::Proxies;
use crate::{CollisionSettings, CollisionStats};

/// How many more contacts each collider gets once a pass is over its budget.
pub(super) const OVERFLOW_QUOTA: usize = 16;

/// The borrowed state of one pass. Each step adds its own methods, in its own module.
pub(super) struct Pass<'a> {
    pub(super) proxies: &'a mut Proxies,
    pub(super) broad_phase: &'a mut BroadPhase,
    pub(super) caches: &'a mut ContactCaches,
    pub(super) stats: &'a mut CollisionStats,
    pub(super) scratch: &'a mut Scratch,
    pub(super) maps: Maps<'a>,
    pub(super) settings: CollisionSettings,
}

impl Pass<'_> {
    pub(super) fn obstacles(&self) -> Obstacles<'_> {
        Obstacles {
            proxies: self.proxies,
            broad_phase: self.broad_phase,
            maps: self.maps,
        }
    }
}
