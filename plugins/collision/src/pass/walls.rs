//! Keeps bodies out of whatever cannot be pushed.

use bevy::prelude::*;

use super::constraint::blocked_bit;
use super::context::Pass;
use crate::CollisionResponse;
use crate::contact_cache::ContactData;
use crate::geometry::{Overlap, WorldShape, overlap};
use crate::obstacles::{Obstacles, Target, stop_if};

/// The most walls that one body is tested against at once.
const MAX_WALLS: usize = 4096;
/// The most pushes that one body gets before it counts as wedged.
const MAX_PUSHES: usize = 8;
/// The most short steps in which a crowd moves a body past walls, in one iteration.
const MAX_STEPS: f32 = 16.0;

impl Pass<'_> {
    /// Pushes a body out of the walls that the game moved it into.
    pub(super) fn depenetrate(&mut self, index: usize) {
        let slot = self.scratch.bodies[index].slot;
        let proxy = self.proxies[slot];
        let mut is_clear = self.push_out(slot);

        // A short step from a clear position is undone if it ends wedged, or thrown far aside.
        let step = proxy.shape.center.distance(proxy.previous);
        let thrown = self.proxies[slot].shape.center.distance(proxy.shape.center);
        let is_short = proxy.swept || step <= 2.0 * proxy.shape.half.max_element();
        if (!is_clear || thrown > 2.0 * step + 4.0 * proxy.shape.tolerance())
            && is_short
            && self.is_clear_at(slot, proxy.previous)
        {
            self.proxies[slot].shape.center = proxy.previous;
            is_clear = true;
        }
        let body = &mut self.scratch.bodies[index];
        body.anchor = self.proxies[slot].shape.center;
        body.is_clear = is_clear;
    }

    /// Replays the pushes that a body got from other bodies, in steps too short to cross a wall.
    ///
    /// A step that walls cannot accept is taken back, so a body that is clear of them stays clear.
    pub(super) fn replay_pushes(&mut self, index: usize) {
        let mut body = self.scratch.bodies[index];
        let shape = self.proxies[body.slot].shape;
        let push = shape.center - body.anchor;
        if push == Vec2::ZERO {
            return;
        }
        let path = shape.bounds(0.0).union(shape.at(body.anchor).bounds(0.0));
        if self.collect_walls(body.slot, path) {
            let steps = (2.0 * push.length() / shape.inner_radius()).ceil().max(1.0);
            for _ in 0..steps.min(MAX_STEPS) as u32 {
                self.proxies[body.slot].shape.center = body.anchor + push / steps;
                let is_clear = self.push_out(body.slot);
                if body.is_clear && !is_clear {
                    break;
                }
                body.anchor = self.proxies[body.slot].shape.center;
                body.is_clear = is_clear;
            }
            self.proxies[body.slot].shape.center = body.anchor;
        } else {
            body.anchor = shape.center;
            body.is_clear = true;
        }
        self.scratch.bodies[index] = body;
    }

    /// Repeatedly pushes a body out of the wall that it is deepest in. Returns whether the body
    /// ends up clear.
    fn push_out(&mut self, slot: u32) -> bool {
        for _ in 0..MAX_PUSHES {
            let shape = self.proxies[slot].shape;
            let tolerance = shape.tolerance();
            self.collect_walls(slot, shape.bounds(0.0));
            self.stats.tests += self.scratch.walls.len();

            let mut deepest: Option<(Target, Overlap)> = None;
            let mut is_buried = false;
            for wall in &self.scratch.walls {
                let Some(raw) = overlap(&shape, &wall.shape, tolerance) else {
                    continue;
                };
                let Some(exit) = exit_overlap(self.obstacles(), slot, &wall.shape, raw) else {
                    is_buried |= raw.depth > tolerance;
                    continue;
                };
                self.proxies[slot].blocked |= blocked_bit(&shape, &wall.shape, exit.normal);
                if exit.depth > deepest.map_or(tolerance / 2.0, |(_, best)| best.depth) {
                    deepest = Some((wall.target, exit));
                }
            }
            let Some((target, exit)) = deepest else {
                return !is_buried;
            };
            self.proxies[slot].shape.center -= exit.normal * exit.depth;
            self.stats.corrections += 1;
            let data = ContactData {
                overlap: exit,
                response: CollisionResponse::Solid,
                resolved: true,
            };
            self.caches.record(slot, target, data);
        }
        self.is_clear_at(slot, self.proxies[slot].shape.center)
    }

    fn is_clear_at(&mut self, slot: u32, center: Vec2) -> bool {
        let shape = self.proxies[slot].shape.at(center);
        self.collect_walls(slot, shape.bounds(0.0));
        let mut overlaps = self
            .scratch
            .walls
            .iter()
            .filter_map(|wall| overlap(&shape, &wall.shape, 0.0));
        overlaps.all(|found| found.depth <= shape.tolerance())
    }

    /// Lists the walls in `area` in a fixed order, and returns whether there are any.
    fn collect_walls(&mut self, slot: u32, area: Rect) -> bool {
        let mut walls = std::mem::take(&mut self.scratch.walls);
        walls.clear();
        let obstacles = self.obstacles();
        let search = obstacles.query(area, |obstacle| {
            if obstacles.is_wall(slot, &obstacle) {
                walls.push(obstacle);
            }
            stop_if(walls.len() >= MAX_WALLS)
        });
        walls.sort_unstable_by_key(|wall| wall.target);
        self.stats.contacts_capped |= search.is_break();
        self.scratch.walls = walls;
        !self.scratch.walls.is_empty()
    }
}

/// How the body in `slot` should leave `wall`, given their `raw` overlap.
///
/// The body never leaves through a face that another wall covers, since that would snag it on the
/// seam. Returns `None` if no face will do.
pub(super) fn exit_overlap(
    obstacles: Obstacles,
    slot: u32,
    wall: &WorldShape,
    raw: Overlap,
) -> Option<Overlap> {
    let shape = &obstacles.proxies[slot].shape;
    let center = wall.to_local(shape.center - wall.center);
    let is_inside = center.abs().cmple(wall.half).all();
    let raw_face = wall.to_local(-raw.normal);
    // A circle outside is deepest in the wall that it faces squarely, and that one goes first.
    if wall.is_circle()
        || (shape.is_circle() && !is_inside)
        || raw_face.abs().max_element() < 0.9999
    {
        return Some(raw);
    }

    let tolerance = shape.tolerance().max(wall.tolerance());
    let is_exposed = |face: Vec2| {
        let inset = (wall.half - 2.0 * tolerance).max(Vec2::ZERO);
        let alongside = center.clamp(-inset, inset) * face.perp().abs();
        let beyond = alongside + face * (wall.half + 2.0 * tolerance);
        let probe = WorldShape::circle(wall.center + wall.to_world(beyond), 0.0);
        let search = obstacles.query(probe.bounds(0.0), |other| {
            stop_if(obstacles.is_wall(slot, &other) && overlap(&probe, &other.shape, 0.0).is_some())
        });
        search.is_continue()
    };
    if is_exposed(raw_face.round()) {
        return Some(raw);
    }
    let is_met = |face: Vec2| {
        is_inside
            || center.dot(face) + shape.extent_along(wall.to_world(face))
                > wall.half.dot(face.abs())
    };
    [Vec2::Y, Vec2::X, Vec2::NEG_X, Vec2::NEG_Y]
        .into_iter()
        .filter(|&face| face != raw_face.round() && is_met(face) && is_exposed(face))
        .map(|face| {
            let normal = -wall.to_world(face);
            let depth = shape.depth_along(normal, wall);
            Overlap { normal, depth }
        })
        .min_by(|a, b| a.depth.total_cmp(&b.depth))
}
