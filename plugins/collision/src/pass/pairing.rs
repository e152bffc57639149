//! Finds the pairs that are worth testing.

use std::ops::ControlFlow;

use bevy::prelude::*;

use super::constraint::Constraint;
use super::context::{OVERFLOW_QUOTA, Pass};
use super::scratch::{Scratch, SolverBody};
use super::sweep;
use crate::Riding;
use crate::contact_cache::Pair;
use crate::geometry::WorldShape;
use crate::proxies::{Partition, Proxies, Proxy};

/// The area in which a proxy may meet something in this pass.
#[expect(clippy::inline_always, reason = "a call here slows a crowd measurably")]
#[inline(always)]
fn fat_bounds(slot: u32, proxy: &Proxy, scratch: &Scratch, max_sweep: f32) -> Rect {
    let bounds = proxy.shape.bounds(proxy.margin());
    if proxy.swept || proxy.has_turned() {
        swept_fat_bounds(slot, proxy, scratch, max_sweep)
    } else if proxy.filter.solid {
        // A solid is also paired with the walls and bodies where it started.
        let beyond = (proxy.travel().abs() - proxy.margin())
            .max(Vec2::ZERO)
            .copysign(proxy.travel());
        Rect {
            min: bounds.min - beyond.max(Vec2::ZERO),
            max: bounds.max - beyond.min(Vec2::ZERO),
        }
    } else {
        bounds
    }
}

#[inline(never)]
fn swept_fat_bounds(slot: u32, proxy: &Proxy, scratch: &Scratch, max_sweep: f32) -> Rect {
    let shape = if proxy.has_turned() {
        WorldShape::circle(Vec2::ZERO, proxy.shape.outer_radius())
    } else {
        proxy.shape
    };
    let bounds_at = |point| shape.at(point).bounds(proxy.margin());
    let path = sweep::path(slot, proxy, &scratch.waypoints, max_sweep);
    path.map(bounds_at)
        .fold(bounds_at(proxy.shape.center), |area, next| area.union(next))
}

/// Collects pairs freely up to a budget, and then only a quota for each collider.
struct Collector<'a> {
    proxies: &'a Proxies,
    pairs: &'a mut Vec<Pair>,
    budget: usize,
    /// The collider whose pairs are being collected, and how much of its quota it has used.
    quota_used: (u32, usize),
    is_capped: bool,
}

impl<'a> Collector<'a> {
    fn new(proxies: &'a Proxies, pairs: &'a mut Vec<Pair>, budget: usize) -> Self {
        pairs.clear();
        Self {
            proxies,
            pairs,
            budget,
            quota_used: (u32::MAX, 0),
            is_capped: false,
        }
    }

    #[inline]
    fn offer(&mut self, slot: u32, other: u32) -> ControlFlow<()> {
        if self.proxies.can_collide(slot, other) {
            if self.pairs.len() >= self.budget {
                self.use_quota(slot)?;
            }
            self.pairs.push(Pair::new(slot, other));
        }
        ControlFlow::Continue(())
    }

    #[cold]
    fn use_quota(&mut self, slot: u32) -> ControlFlow<()> {
        let taken = if self.quota_used.0 == slot {
            self.quota_used.1
        } else {
            0
        };
        self.quota_used = (slot, taken + 1);
        if taken < OVERFLOW_QUOTA {
            return ControlFlow::Continue(());
        }
        self.is_capped = true;
        ControlFlow::Break(())
    }
}

impl Scratch {
    /// Resets an awake proxy, and adds it to the lists that it belongs in.
    #[inline]
    fn add_proxy(&mut self, slot: u32, proxy: &mut Proxy) {
        let center = proxy.shape.center;
        proxy.partition = Partition::Awake;
        proxy.blocked = 0;
        proxy.near_wall = false;
        proxy.near_moving_wall = false;
        proxy.near_body = false;
        if !proxy.was_changed {
            proxy.settle();
            self.idle += usize::from(proxy.is_idle());
        }
        if proxy.is_dynamic() {
            proxy.paired_at = center;
            self.bodies.push(SolverBody {
                slot,
                placed: center,
                anchor: center,
            });
        }
        proxy.swept = proxy.needs_sweep();
        if proxy.parent.is_some() {
            self.attached.push(slot);
        }
    }
}

impl Pass<'_> {
    /// Resets the awake proxies for the pass, and rebuilds their spatial hash.
    pub(super) fn index_awake(&mut self) {
        let scratch = &mut *self.scratch;
        scratch.bodies.clear();
        scratch.waypoints.clear();
        scratch.embedded.clear();
        scratch.crushes.clear();
        scratch.carried.clear();
        (
            scratch.has_swept,
            scratch.has_moving_walls,
            scratch.has_turning_walls,
        ) = (false, false, false);
        scratch.attached.clear();
        scratch.escaped.clear();
        scratch.idle = 0;
        self.broad_phase.awake.clear();
        self.broad_phase.escaped.clear();

        let mut awake = std::mem::take(&mut self.proxies.awake);
        awake.sort_unstable();
        for &slot in &awake {
            let proxy = &mut self.proxies[slot];
            proxy.was_changed = std::mem::take(&mut proxy.changed);
            if !proxy.is_active() {
                proxy.partition = Partition::Unindexed;
                continue;
            }
            scratch.add_proxy(slot, proxy);
            if proxy.swept {
                scratch.has_swept = true;
                self.stats.sweeps_capped +=
                    usize::from(proxy.travel().length() > self.settings.max_sweep);
            }
            if proxy.is_wall() && proxy.was_changed {
                self.wall_changes.entities.push(proxy.entity);
                self.has_new_walls |= proxy.resized || proxy.arrival.is_some();
                scratch.has_moving_walls = true;
                scratch.has_turning_walls |= proxy.has_turned();
            }
            let bounds = fat_bounds(slot, proxy, scratch, self.settings.max_sweep);
            self.broad_phase.awake.insert(slot, bounds);
        }
        if self.broad_phase.awake.len() < awake.len() {
            awake.retain(|&slot| self.proxies[slot].is_active());
        }
        self.proxies.awake = awake;
        self.broad_phase.awake.build();
    }

    pub(super) fn find_pairs(&mut self) {
        let budget = self
            .settings
            .max_contacts
            .saturating_sub(self.caches.pairs.carried);
        let mut collector = Collector::new(self.proxies, &mut self.scratch.pairs, budget);
        self.broad_phase
            .awake
            .for_each_pair(|a, b| collector.offer(a, b));
        if self.broad_phase.resting.len() > 0 {
            for (slot, bounds) in self.broad_phase.awake.iter() {
                let _ = self.broad_phase.resting.query(bounds, |other| {
                    if self.proxies[other].is_resting() {
                        collector.offer(slot, other)?;
                    }
                    ControlFlow::Continue(())
                });
            }
        }
        self.stats.contacts_capped |= collector.is_capped;

        let scratch = &mut *self.scratch;
        scratch.pairs.sort_unstable();
        scratch.late_pairs.clear();
        scratch.constraints.clear();
        scratch.passive_pairs.clear();
        classify(
            &scratch.pairs,
            self.proxies,
            &mut scratch.constraints,
            &mut scratch.passive_pairs,
        );
        self.stats.candidates = scratch.pairs.len();

        if !self.maps.list.is_empty() {
            for body in &scratch.bodies {
                // A body that slides by itself is nearly always by a wall, and a swept one searches anyway.
                let proxy = &self.proxies[body.slot];
                let is_near = proxy.near_wall
                    || proxy.swept
                    || proxy.riding == Some(Riding::Always)
                    || self.maps.any_solid(fat_bounds(
                        body.slot,
                        proxy,
                        scratch,
                        self.settings.max_sweep,
                    ));
                self.proxies[body.slot].near_wall = is_near;
            }
        }
    }

    /// Marks a proxy that has left the bounds for which it was paired, so that it is paired again.
    pub(super) fn escape(&mut self, slot: u32) {
        if self.proxies[slot].partition != Partition::Escaped {
            self.proxies[slot].partition = Partition::Escaped;
            self.scratch.escaped.push(slot);
        }
        self.proxies[slot].paired_at = self.proxies[slot].shape.center;
        self.scratch.unpaired.push(slot);
    }

    /// Finds the new pairs of escaped proxies, and returns whether there were any.
    pub(super) fn pair_escapes(&mut self) -> bool {
        if self.scratch.unpaired.is_empty() {
            return false;
        }
        let mut found = std::mem::take(&mut self.scratch.found);
        let scratch = &*self.scratch;
        let max_sweep = self.settings.max_sweep;
        let bounds_of = |slot| fat_bounds(slot, &self.proxies[slot], scratch, max_sweep);
        self.broad_phase.escaped.clear();
        for &slot in &scratch.escaped {
            self.broad_phase.escaped.insert(slot, bounds_of(slot));
        }
        self.broad_phase.escaped.build();

        let taken = self.caches.pairs.carried + self.stats.candidates;
        let budget = self.settings.max_contacts.saturating_sub(taken);
        let mut collector = Collector::new(self.proxies, &mut found, budget);
        for &slot in &scratch.unpaired {
            let _ = self
                .broad_phase
                .query(self.proxies, bounds_of(slot), |other| {
                    if other != slot {
                        collector.offer(slot, other)?;
                    }
                    ControlFlow::Continue(())
                });
        }
        self.stats.contacts_capped |= collector.is_capped;

        let scratch = &mut *self.scratch;
        found.sort_unstable();
        found.dedup();
        found.retain(|pair| {
            scratch.pairs.binary_search(pair).is_err()
                && scratch.late_pairs.binary_search(pair).is_err()
        });
        scratch.late_pairs.extend(&found);
        scratch.late_pairs.sort_unstable();
        classify(
            &found,
            self.proxies,
            &mut scratch.constraints,
            &mut scratch.passive_pairs,
        );
        self.stats.candidates += found.len();
        for slot in scratch.unpaired.drain(..) {
            let proxy = &mut self.proxies[slot];
            proxy.near_wall |= self.maps.any_solid(proxy.shape.bounds(proxy.margin()));
        }
        scratch.found = found;
        !scratch.found.is_empty()
    }
}

/// Sorts pairs into those that the solver separates and those that it skips.
fn classify(
    pairs: &[Pair],
    proxies: &mut Proxies,
    constraints: &mut Vec<Constraint>,
    passive_pairs: &mut Vec<Pair>,
) {
    for &pair in pairs {
        let (a, b) = pair.slots();
        if proxies[a].is_dynamic() && proxies[b].is_dynamic() {
            constraints.push(Constraint::new(pair, &proxies[a].shape, &proxies[b].shape));
            proxies[a].near_body = true;
            proxies[b].near_body = true;
            continue;
        }
        if proxies[a].filter.solid && proxies[b].filter.solid {
            for (slot, other) in [(a, b), (b, a)] {
                let has_moved =
                    proxies[other].travel() != Vec2::ZERO || proxies[other].has_turned();
                proxies[slot].near_wall = true;
                proxies[slot].near_moving_wall |= has_moved;
            }
        }
        passive_pairs.push(pair);
    }
}
