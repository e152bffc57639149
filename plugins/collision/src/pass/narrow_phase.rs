//! The narrow phase: records what touches once positions are final, and ends the pass.

use std::ops::ControlFlow;

use super::constraint::{Constraint, overlap_of};
use super::context::{OVERFLOW_QUOTA, Pass};
use super::scratch::Scratch;
use crate::CollisionResponse;
use crate::contact_cache::{ContactData, Embedding, Pair};
use crate::geometry::overlap;
use crate::listeners::StayListeners;
use crate::obstacles::{Obstacle, Obstacles, Target};
use crate::sliding::exit_overlap;

/// Tests the collider in `slot` against something that it cannot push.
#[inline]
fn test_contact(
    obstacles: Obstacles,
    scratch: &Scratch,
    slot: u32,
    other: &Obstacle,
) -> Option<ContactData> {
    let proxy = &obstacles.proxies[slot];
    let shape = obstacles.proxies.convex(slot);
    let tolerance = shape.tolerance().max(other.shape.tolerance());
    let mut found = overlap(&shape, &other.shape, tolerance)?;
    let response = proxy.filter.response(other.filter);
    if response != CollisionResponse::Solid || !proxy.is_dynamic() {
        return Some(ContactData::unresolved(found, response));
    }
    let is_deep = found.depth > 4.0 * tolerance;
    if other.shape.one_way.is_some() {
        let is_held = !is_deep && !proxy.drops_through && other.shape.blocks_along(found.normal);
        return is_held.then(|| ContactData::unresolved(found, response));
    }
    let mut known = scratch.embedded.get(&slot).into_iter().flatten();
    let mut embedding = is_deep.then_some(Embedding::Pinned);
    if found.depth > tolerance
        && let Some(known) = known.find(|known| known.target == other.target)
    {
        embedding = Some(known.embedding);
        if known.embedding == Embedding::Pinned {
            found.normal = known.normal;
        }
    } else if !is_deep && shape.shared_width(found.normal, &other.shape) <= 4.0 * tolerance {
        // Where only corners meet, the normal is that of the side which no other wall covers.
        let exit = exit_overlap(obstacles, slot, &shape, (other.target, &other.shape), found);
        found = exit.filter(|exit| exit.depth <= tolerance).unwrap_or(found);
    }
    Some(ContactData {
        embedding,
        ..ContactData::unresolved(found, response)
    })
}

fn is_pinned(contact: &ContactData) -> bool {
    contact.embedding == Some(Embedding::Pinned)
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
        let tolerance = (self.proxies[a].shape.tolerance()).max(self.proxies[b].shape.tolerance());
        if let Some(found) = overlap_of(self.proxies, a, b, tolerance) {
            let data = ContactData::unresolved(found, CollisionResponse::Solid);
            deepest.get_or_insert(data).merge(data);
            self.stats.unresolved += usize::from(found.depth > 2.0 * tolerance);
        }
        self.record_pair(pair, deepest);
    }

    #[inline]
    fn test_pair(&mut self, pair: Pair) {
        let (a, b) = pair.slots();
        if !(self.proxies[a].filter.solid && self.proxies[b].filter.solid) {
            let tolerance =
                (self.proxies[a].shape.tolerance()).max(self.proxies[b].shape.tolerance());
            let found = overlap_of(self.proxies, a, b, tolerance);
            return self.record_pair(
                pair,
                found.map(|found| ContactData::unresolved(found, CollisionResponse::Trigger)),
            );
        }
        // Seams are judged from the side of the body.
        let is_flipped = self.proxies[b].is_dynamic() && !self.proxies[a].is_dynamic();
        let (slot, other) = if is_flipped { (b, a) } else { (a, b) };
        let obstacles = self.obstacles();
        let contact = test_contact(obstacles, self.scratch, slot, &obstacles.obstacle(other));
        self.stats.unresolved += usize::from(contact.as_ref().is_some_and(is_pinned));
        let contact = contact.map(|data| if is_flipped { data.reversed() } else { data });
        self.record_pair(pair, contact);
    }

    #[expect(clippy::inline_always, reason = "a call here slows a crowd measurably")]
    #[inline(always)]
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
                && let Some(data) = test_contact(obstacles, self.scratch, slot, &obstacle)
            {
                if cache.count() >= allowance {
                    return ControlFlow::Break(());
                }
                cache.record_in_order((slot, tile), data);
                self.stats.unresolved += usize::from(is_pinned(&data));
            }
            ControlFlow::Continue(())
        });
        self.stats.contacts_capped |= search.is_break();
        if proxy.swept {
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
