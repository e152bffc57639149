//! Moves each body along the way that the game gave it, as far as walls allow.

use bevy::prelude::*;

use super::constraint::blocked_bit;
use super::context::{Pass, WallPass};
use super::scratch::Waypoint;
use crate::Riding;
use crate::checked_paths::CheckedPath;
use crate::contact_cache::{ContactData, Embedding};
use crate::geometry::{Convex, Overlap};
use crate::obstacles::Target;
use crate::proxies::Proxy;
use crate::sliding::{Bodies, Embedded, Moment, Surroundings};
use crate::tracking::Arrival;

/// A wall that a body overlaps by more than rounding.
struct DeepOverlap {
    target: Target,
    normal: Vec2,
    /// `None` if the body is to be pushed out.
    embedded: Option<Embedded>,
    holds_center: bool,
    has_grown: bool,
}

impl Pass<'_> {
    /// Walls are still where the last pass left them, which is where the game's queries saw them.
    pub(super) fn move_bodies(&mut self) {
        if self.maps.list.is_empty()
            && self.scratch.passive_pairs.is_empty()
            && !self.scratch.has_swept
        {
            return;
        }
        let mut cursor = 0;
        for index in 0..self.scratch.bodies.len() {
            let slot = self.scratch.bodies[index].slot;
            let proxy = &self.proxies[slot];
            if !(proxy.near_wall || proxy.swept) {
                continue;
            }
            let path = self.paths.of(self.proxies.key(slot), proxy, &mut cursor);
            let is_trusted = path.is_some_and(|path| path.began_clear)
                && !(self.has_new_walls
                    || proxy.resized
                    || proxy.has_turned()
                    || proxy.arrival.is_some());
            if let Some(path) = path.filter(|_| proxy.swept) {
                self.scratch
                    .waypoints
                    .extend(path.points.iter().map(|&at| Waypoint { slot, at }));
            }
            if is_trusted && !proxy.near_body {
                continue;
            }
            self.among_walls(index, Moment::Before, |pass, around, body| {
                pass.travel(around, body, path);
            });
        }
    }

    /// Replays the pushes that a body got from other bodies, from where walls last accepted it.
    pub(super) fn replay_pushes(&mut self, index: usize) {
        let body = self.scratch.bodies[index];
        if self.proxies[body.slot].shape.center != body.anchor {
            self.among_walls(index, Moment::After, |pass, around, shape| {
                pass.slide_to(around, shape, body.anchor);
            });
        }
    }
}

impl WallPass<'_> {
    /// Takes a body from where the last pass left it towards where the game has put it.
    fn travel(&mut self, around: &mut Surroundings, body: &mut Convex, path: Option<CheckedPath>) {
        let proxy = &around.obstacles.proxies[around.slot];
        let (goal, travel) = (body.center, proxy.travel());
        let limit = self.settings.max_sweep.max(0.0);
        let allowed = travel.clamp_length_max(limit);
        if proxy.swept && path.is_none() {
            around.bodies = Bodies::Soft;
        }
        body.center = proxy.previous;
        if !proxy.swept {
            around.cover(body.bounds(0.0).union(body.at(goal).bounds(0.0)));
        }
        let is_deep = self.leave_walls(around, body, path.is_some());
        let mut is_diverted = is_deep && body.center != proxy.previous;
        if let Some(path) = path {
            // One-way walls have been judged already, by a controller that may be dropping through.
            around.drops_through = true;
            for leg in path.points.windows(2) {
                is_diverted |= self.slide(around, body, leg[1] - leg[0]);
            }
            around.drops_through = proxy.drops_through;
        } else {
            is_diverted = body.center != proxy.previous || allowed != travel;
            is_diverted |= self.slide(around, body, allowed);
        }
        if !is_diverted && !around.is_capped {
            body.center = goal;
        }
    }

    /// Deals with the walls that a body overlaps before it moves. Returns whether there were any.
    ///
    /// With `only_deep`, an overlap that is mere rounding is left alone.
    fn leave_walls(
        &mut self,
        around: &mut Surroundings,
        body: &mut Convex,
        only_deep: bool,
    ) -> bool {
        let proxies = around.obstacles.proxies;
        let (slot, proxy) = (around.slot, &proxies[around.slot]);
        around.cover(body.bounds(0.0));
        let mut is_sunk = false;
        let mut found = Vec::new();
        for (wall, overlap) in around.touching(body) {
            let tolerance = wall.tolerance(body);
            is_sunk |= overlap.depth > tolerance / 2.0;
            if overlap.depth <= tolerance || wall.shape.one_way.is_some() {
                continue;
            }
            let before = self
                .caches
                .get(slot, wall.target)
                .filter(|_| proxy.arrival.is_none());
            let embedded = |embedding, normal| {
                Some(Embedded {
                    target: wall.target,
                    embedding,
                    normal,
                })
            };
            let has_grown =
                matches!(wall.target, Target::Collider(other) if proxies[other].resized);
            let holds_center = wall.shape.contains(body.center);
            let embedded =
                match before.and_then(|before| Some((before.embedding?, before.overlap.normal))) {
                    Some((embedding, normal)) => embedded(embedding, normal),
                    None if overlap.depth <= 4.0 * tolerance => continue,
                    None if is_left_inside(proxy, has_grown, holds_center) => {
                        embedded(Embedding::Free, overlap.normal)
                    }
                    None => None,
                };
            found.push(DeepOverlap {
                target: wall.target,
                normal: overlap.normal,
                embedded,
                holds_center,
                has_grown,
            });
        }
        if !is_sunk || (only_deep && found.is_empty()) {
            return false;
        }
        around
            .embedded
            .extend(found.iter().filter_map(|deep| deep.embedded));

        // A body that has jumped into the middle of a wall may leave the rest of that wall too.
        let is_buried = found.iter().any(|deep| deep.holds_center);
        let stays = is_buried && has_jumped_freely(proxy);
        if stays || !self.push_out(around, body) {
            let embedding = if is_buried && proxy.arrival.is_some() {
                Embedding::Free
            } else {
                Embedding::Pinned
            };
            for DeepOverlap {
                target,
                normal,
                has_grown,
                ..
            } in found.into_iter().filter(|deep| deep.embedded.is_none())
            {
                let embedded = Embedded {
                    target,
                    embedding,
                    normal,
                };
                if has_grown && embedding == Embedding::Pinned {
                    self.crush(slot, &around.embedded, embedded);
                }
                around.embedded.push(embedded);
            }
        }
        true
    }

    pub(super) fn push_out(&mut self, around: &mut Surroundings, body: &mut Convex) -> bool {
        let slot = around.slot;
        around.push_out(body, |target, exit| {
            self.stats.corrections += 1;
            self.caches
                .record(slot, target, ContactData::resolved(exit));
        })
    }

    /// Slides a body, and records the contacts. Returns whether anything was in the way.
    pub(super) fn slide(
        &mut self,
        around: &mut Surroundings,
        body: &mut Convex,
        offset: Vec2,
    ) -> bool {
        let (slot, goal) = (around.slot, body.center + offset);
        let keeps_turns = around.bodies == Bodies::Soft;
        around.slide(body, offset, |stop, at, depth| {
            let overlap = Overlap {
                normal: stop.normal,
                depth,
            };
            self.stats.corrections += 1;
            self.caches
                .record(slot, stop.wall.target, ContactData::resolved(overlap));
            if keeps_turns {
                self.waypoints.push(Waypoint { slot, at });
            }
        });
        body.center != goal
    }

    /// Moves a body from `start` towards where it is now.
    pub(super) fn slide_to(&mut self, around: &mut Surroundings, body: &mut Convex, start: Vec2) {
        let goal = std::mem::replace(&mut body.center, start);
        if !self.slide(around, body, goal - start) {
            body.center = goal;
        }
    }
}

/// Whether a body has been teleported, and has no gravity that would drop it through what it is in.
fn has_jumped_freely(body: &Proxy) -> bool {
    body.arrival == Some(Arrival::Jumped) && body.riding != Some(Riding::Always)
}

/// Whether a body stays in a wall that it is newly found in, and is not pushed out.
fn is_left_inside(body: &Proxy, wall_has_grown: bool, wall_holds_center: bool) -> bool {
    match body.arrival {
        Some(Arrival::Spawned) => false,
        Some(Arrival::Jumped) => wall_holds_center && has_jumped_freely(body),
        None if wall_has_grown || body.resized || body.has_turned() => wall_holds_center,
        // Nothing else explains the overlap, so the wall has appeared.
        None => true,
    }
}

/// The bits of [`Proxy::blocked`] for the walls that a body touches.
pub(super) fn blocked_bits(around: &mut Surroundings, body: &Convex) -> u8 {
    around.cover(body.bounds(0.0));
    let touching = around.touching(body);
    touching.fold(0, |bits, (wall, found)| {
        bits | blocked_bit(body, &wall.shape, found.normal)
    })
}
