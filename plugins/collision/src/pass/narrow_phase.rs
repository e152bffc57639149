//! The narrow phase: records what touches once positions are final, and ends the pass.

use std::ops::ControlFlow;

use super::constraint::Constraint;
use super::context::{OVERFLOW_QUOTA, Pass};
use super::walls;
use crate::CollisionResponse;
use crate::contact_cache::{ContactData, Pair};
use crate::filter::Filter;
use crate::geometry::{WorldShape, overlap};
use crate::listeners::StayListeners;
use crate::obstacles::{Obstacles, Target};

/// Tests the collider in `slot` against something that it cannot push. Returns the contact, and
/// whether a body is left stuck in a wall.
#[inline]
fn test_contact(
    obstacles: Obstacles,
    slot: u32,
    other: &WorldShape,
    filter: Filter,
) -> Option<(ContactData, bool)> {
    let proxy = &obstacles.proxies[slot];
    let tolerance = proxy.shape.tolerance().max(other.tolerance());
    let mut found = overlap(&proxy.shape, other, tolerance)?;
    let response = proxy.filter.response(filter);
    let is_wall = response == CollisionResponse::Solid && proxy.is_dynamic();
    let is_stuck = is_wall && found.depth > 2.0 * tolerance;
    if is_wall {
        let exit = walls::exit_overlap(obstacles, slot, other, found);
        found = exit
            .filter(|exit| is_stuck || exit.depth <= tolerance)
            .unwrap_or(found);
    }
    Some((ContactData::unresolved(found, response), is_stuck))
}

impl Pass<'_> {
    pub(super) fn find_contacts(&mut self, terrain_changed: bool) {
        self.stats.tests += self.scratch.constraints.len() + self.scratch.passive_pairs.len();
        for index in 0..self.scratch.constraints.len() {
            let constraint = self.scratch.constraints[index];
            self.test_constraint(constraint);
        }
        for index in 0..self.scratch.passive_pairs.len() {
            self.test_pair(self.scratch.passive_pairs[index]);
        }
        if self.maps.list.is_empty() {
            return;
        }
        if terrain_changed {
            for slot in 0..self.proxies.len() {
                if self.proxies[slot].is_active() {
                    self.test_tiles(slot);
                }
            }
        } else {
            for index in 0..self.proxies.awake.len() {
                self.test_tiles(self.proxies.awake[index]);
            }
        }
    }

    /// Tests two dynamic bodies. They have no seams, which makes this much simpler than
    /// [`Self::test_pair`].
    #[inline]
    fn test_constraint(
        &mut self,
        Constraint {
            pair, mut deepest, ..
        }: Constraint,
    ) {
        let (a, b) = pair.slots();
        let (a, b) = (&self.proxies[a].shape, &self.proxies[b].shape);
        let tolerance = a.tolerance().max(b.tolerance());
        if let Some(found) = overlap(a, b, tolerance) {
            let data = ContactData::unresolved(found, CollisionResponse::Solid);
            deepest.get_or_insert(data).merge(data);
            self.stats.unresolved += usize::from(found.depth > 2.0 * tolerance);
        }
        self.record_pair(pair, deepest);
    }

    #[inline]
    fn test_pair(&mut self, pair: Pair) {
        let (a, b) = pair.slots();
        // Seams are judged from the side of the body.
        let is_flipped = self.proxies[b].is_dynamic() && !self.proxies[a].is_dynamic();
        let (slot, other) = if is_flipped {
            (b, &self.proxies[a])
        } else {
            (a, &self.proxies[b])
        };
        let contact = test_contact(self.obstacles(), slot, &other.shape, other.filter);
        self.stats.unresolved += usize::from(contact.is_some_and(|(_, is_stuck)| is_stuck));
        let contact = contact.map(|(data, _)| if is_flipped { data.reversed() } else { data });
        self.record_pair(pair, contact);
    }

    #[inline]
    fn record_pair(&mut self, pair: Pair, contact: Option<ContactData>) {
        let (a, b) = pair.slots();
        match contact {
            Some(data) => self.caches.pairs.record_in_order(pair, data),
            None if self.proxies[a].swept || self.proxies[b].swept => self.record_crossing(pair),
            None => {}
        }
    }

    fn test_tiles(&mut self, slot: u32) {
        let obstacles = Obstacles {
            proxies: self.proxies,
            broad_phase: self.broad_phase,
            maps: self.maps,
        };
        let proxy = &obstacles.proxies[slot];
        let cache = &mut self.caches.tiles;
        let allowance = self
            .settings
            .max_contacts
            .max(cache.count() + OVERFLOW_QUOTA);
        let search = self.maps.query(proxy.shape.bounds(0.0), |obstacle| {
            self.stats.tests += 1;
            if let Target::Tile(tile) = obstacle.target
                && proxy.filter.accepts(obstacle.filter)
                && let Some((data, is_stuck)) =
                    test_contact(obstacles, slot, &obstacle.shape, obstacle.filter)
            {
                if cache.count() >= allowance {
                    return ControlFlow::Break(());
                }
                cache.record_in_order((slot, tile), data);
                self.stats.unresolved += usize::from(is_stuck);
            }
            ControlFlow::Continue(())
        });
        self.stats.contacts_capped |= search.is_break();
        if proxy.swept && proxy.was_changed {
            self.record_tile_crossings(slot);
        }
    }

    /// Turns the recorded contacts into events. Contacts of resting proxies were not tested, and
    /// are carried over.
    pub(super) fn finish(&mut self, terrain_changed: bool, listeners: &StayListeners) {
        let proxies = &*self.proxies;
        let has_observers = listeners.has_observers();
        let wants_stay = |slot: u32| {
            proxies[slot].reports_stay
                || (has_observers && listeners.observes(proxies[slot].entity))
        };
        let anyone_wants_stay = has_observers || listeners.has_readers();
        self.caches.pairs.finish(
            |pair| proxies[pair.slots().0].is_resting() && proxies[pair.slots().1].is_resting(),
            |pair| anyone_wants_stay && (wants_stay(pair.slots().0) || wants_stay(pair.slots().1)),
        );
        self.caches.tiles.finish(
            |(slot, _)| !terrain_changed && proxies[slot].is_resting(),
            |(slot, _)| anyone_wants_stay && wants_stay(slot),
        );
        self.stats.contacts = self.caches.pairs.current.len() + self.caches.tiles.current.len();

        self.broad_phase
            .rest_idle_proxies(self.proxies, self.scratch.idle);
        self.proxies.free_removed();
    }
}
