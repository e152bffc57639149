//! What every step of a pass works on.

use super::scratch::{Scratch, Waypoint};
use super::walls::blocked_bits;
use crate::broad_phase::BroadPhase;
use crate::checked_paths::CheckedPaths;
use crate::contact_cache::ContactCaches;
use crate::geometry::Convex;
use crate::obstacles::{Maps, Obstacles};
use crate::proxies::Proxies;
use crate::sliding::{Embedded, Moment, Surroundings};
use crate::tracking::WallChanges;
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
    pub(super) wall_changes: &'a mut WallChanges,
    pub(super) paths: &'a CheckedPaths,
    pub(super) maps: Maps<'a>,
    pub(super) settings: CollisionSettings,
    /// Whether there is a wall that the game's queries could not see before this pass.
    pub(super) has_new_walls: bool,
}

/// What a pass records while one body moves among walls, and the proxies are being read.
pub(super) struct WallPass<'a> {
    pub(super) caches: &'a mut ContactCaches,
    pub(super) stats: &'a mut CollisionStats,
    pub(super) waypoints: &'a mut Vec<Waypoint>,
    pub(super) crushes: &'a mut Vec<(u32, Embedded)>,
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

    /// Lets `work` move the body with this index, and takes the result as accepted by walls.
    pub(super) fn among_walls(
        &mut self,
        index: usize,
        moment: Moment,
        work: impl FnOnce(&mut WallPass, &mut Surroundings, &mut Convex),
    ) {
        let scratch = &mut *self.scratch;
        let slot = scratch.bodies[index].slot;
        let obstacles = Obstacles {
            proxies: self.proxies,
            broad_phase: self.broad_phase,
            maps: self.maps,
        };
        let mut around = Surroundings::new(obstacles, slot, moment);
        around
            .embedded
            .extend(scratch.embedded.remove(&slot).into_iter().flatten());
        let mut body = self.proxies.convex(slot);
        let mut pass = WallPass {
            caches: self.caches,
            stats: self.stats,
            waypoints: &mut scratch.waypoints,
            crushes: &mut scratch.crushes,
            settings: self.settings,
        };
        work(&mut pass, &mut around, &mut body);

        // Walls that have yet to move may be gone by the time that bodies push each other.
        let proxy = &self.proxies[slot];
        let is_final =
            moment == Moment::After || !(proxy.near_moving_wall || moment == Moment::During);
        let blocked = if proxy.near_body && is_final {
            blocked_bits(&mut around, &body)
        } else {
            0
        };
        self.stats.tests += around.tests;
        self.stats.contacts_capped |= around.is_capped;
        if !around.embedded.is_empty() {
            scratch.embedded.insert(slot, around.embedded.to_vec());
        }
        let center = body.center;
        drop(around);

        scratch.bodies[index].anchor = center;
        let proxy = &mut self.proxies[slot];
        proxy.shape.center = center;
        proxy.blocked |= blocked;
        proxy.swept |= moment == Moment::During && proxy.needs_sweep();
        if proxy.has_left_margin() {
            self.escape(slot);
        }
    }
}
