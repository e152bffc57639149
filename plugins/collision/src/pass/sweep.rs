//! Continuous collision: tests the whole path that each swept collider travelled.

use bevy::prelude::*;

use super::context::{OVERFLOW_QUOTA, Pass};
use super::scratch::Waypoint;
use crate::CollisionResponse;
use crate::contact_cache::{ContactData, Pair};
use crate::geometry::{Impact, Overlap, WorldShape, cast};
use crate::obstacles::{Obstacle, Target};
use crate::proxies::Proxy;

/// How often a body may turn along a wall in one pass.
const MAX_SLIDES: usize = 4;

/// The points that a swept collider passed through, as far as they are tested.
pub(super) fn path(
    slot: u32,
    proxy: &Proxy,
    waypoints: &[Waypoint],
    max_sweep: f32,
) -> impl Iterator<Item = Vec2> + Clone {
    let waypoints = &waypoints[waypoints.partition_point(|waypoint| waypoint.slot < slot)..];
    let waypoints = &waypoints[..waypoints.partition_point(|waypoint| waypoint.slot == slot)];
    let last_waypoint = waypoints
        .last()
        .map_or(proxy.previous, |waypoint| waypoint.at);
    let end = last_waypoint.move_towards(proxy.shape.center, max_sweep.max(0.0));
    let waypoints = waypoints.iter().map(|waypoint| waypoint.at);
    std::iter::once(proxy.previous)
        .chain(waypoints)
        .chain([end])
}

/// Each straight part of a path, as its start, direction and length.
fn segments(path: impl Iterator<Item = Vec2> + Clone) -> impl Iterator<Item = (Vec2, Vec2, f32)> {
    path.clone().zip(path.skip(1)).filter_map(|(from, to)| {
        let (direction, length) = (to - from).normalize_and_length();
        (length > 0.0).then_some((from, direction, length))
    })
}

fn crossing(impact: Impact, response: CollisionResponse, resolved: bool) -> ContactData {
    let overlap = Overlap {
        normal: impact.normal,
        depth: 0.0,
    };
    ContactData {
        overlap,
        response,
        resolved,
    }
}

fn is_corner_to_corner(
    moving: &WorldShape,
    direction: Vec2,
    impact: Impact,
    target: &WorldShape,
) -> bool {
    let moving = moving.at(moving.center + direction * impact.distance);
    let shared_along = |across| moving.depth_along(across, target);
    let across = impact.normal.perp();
    shared_along(across).min(shared_along(-across)) <= moving.tolerance()
}

impl Pass<'_> {
    pub(super) fn stop_swept_bodies(&mut self) {
        for index in 0..self.scratch.swept.len() {
            let slot = self.scratch.swept[index];
            let proxy = self.proxies[slot];
            let travel = proxy.shape.center - proxy.previous;
            self.stats.sweeps_capped += usize::from(travel.length() > self.settings.max_sweep);
            if proxy.is_dynamic() {
                self.slide(
                    slot,
                    travel.clamp_length_max(self.settings.max_sweep.max(0.0)),
                );
            }
        }
    }

    /// Moves a body from where it was by `travel`, turning along the walls that it meets.
    fn slide(&mut self, slot: u32, mut travel: Vec2) {
        let mut body = self.proxies[slot].shape.at(self.proxies[slot].previous);
        for turn in 0..MAX_SLIDES {
            let (direction, length) = travel.normalize_and_length();
            let Some((obstacle, impact)) = self.first_stop(slot, &body, direction, length) else {
                if turn == 0 {
                    return;
                }
                body.center += travel;
                break;
            };
            body.center += direction * impact.distance;
            if !self.obstacles().is_wall(slot, &obstacle) {
                break;
            }
            if impact.distance > 0.0 {
                body.center -= impact.normal * body.depth_along(impact.normal, &obstacle.shape);
            }
            let remainder = direction * (length - impact.distance);
            let depth = remainder.dot(impact.normal);
            travel = remainder - impact.normal * depth;

            let mut data = crossing(impact, CollisionResponse::Solid, true);
            data.overlap.depth = depth + body.tolerance();
            self.caches.record(slot, obstacle.target, data);
            self.scratch.waypoints.push(Waypoint {
                slot,
                at: body.center,
            });
            self.stats.corrections += 1;
        }
        self.proxies[slot].shape.center = body.center;
        self.proxies[slot].near_wall = true;
    }

    /// The first obstacle that stops a body. A wall stops it on contact, and another body stops it
    /// just before the overlap is too deep to push apart.
    fn first_stop(
        &self,
        slot: u32,
        body: &WorldShape,
        direction: Vec2,
        length: f32,
    ) -> Option<(Obstacle, Impact)> {
        if length == 0.0 {
            return None;
        }
        // A slightly smaller shape glides over the seams of a floor that the real one rests on.
        let core = WorldShape {
            half: (body.half - body.tolerance()).max(body.half / 2.0),
            ..*body
        };
        let obstacles = self.obstacles();
        let mut first: Option<(Obstacle, Impact)> = None;
        obstacles.along(&core, direction, length, |obstacle| {
            let limit = first.map_or(length, |(_, impact)| impact.distance);
            if !obstacles.blocks(slot, &obstacle) {
                return limit;
            }
            let Some(mut impact) = cast(&core, direction, limit, &obstacle.shape)
                .filter(|impact| impact.normal.dot(direction) > 1e-6)
            else {
                return limit;
            };
            if let Target::Collider(other) = obstacle.target
                && self.proxies[other].is_dynamic()
            {
                if self.proxies[other].swept {
                    return limit;
                }
                let pushable_depth = 0.9 * body.inner_radius().min(obstacle.shape.inner_radius());
                impact.distance += pushable_depth / impact.normal.dot(direction);
            } else if is_corner_to_corner(&core, direction, impact, &obstacle.shape) {
                // Landing right on a seam meets the floor and the next piece's side together.
                impact.distance += body.tolerance();
            }
            let is_tied = first.is_some_and(|(best, _)| best.target < obstacle.target);
            if impact.distance < limit || (impact.distance == limit && !is_tied) {
                first = Some((obstacle, impact));
            }
            limit.min(impact.distance)
        });
        first
    }

    /// Records a contact for a pair, one or both swept, if they met on the way.
    pub(super) fn record_crossing(&mut self, pair: Pair) {
        let (mut slot, mut other) = pair.slots();
        if !self.proxies[slot].swept {
            (slot, other) = (other, slot);
        }
        let (moving, target) = (&self.proxies[slot], &self.proxies[other]);
        let response = moving.filter.response(target.filter);
        // A solid body has already been stopped by `slide`.
        if response == CollisionResponse::Solid && moving.is_dynamic() && !target.swept {
            return;
        }
        // An overlap at the start of the path only counts if the last pass did not report it.
        let is_new = |impact: &Impact| impact.distance > 0.0 || !self.caches.pairs.contains(pair);
        let first_impact = |path: &mut dyn Iterator<Item = (Vec2, Vec2, f32)>| {
            path.filter_map(|(from, direction, length)| {
                cast(&moving.shape.at(from), direction, length, &target.shape)
            })
            .find(is_new)
        };
        let impact = if target.swept {
            // Relative to the target, the swept collider has made both of their moves.
            let start = moving.previous + (target.shape.center - target.previous);
            first_impact(&mut segments([start, moving.shape.center].into_iter()))
        } else {
            first_impact(&mut segments(path(
                slot,
                moving,
                &self.scratch.waypoints,
                self.settings.max_sweep,
            )))
        };
        if let Some(impact) = impact {
            self.caches.record(
                slot,
                Target::Collider(other),
                crossing(impact, response, false),
            );
        }
    }

    /// Records the tiles that a swept collider crossed.
    pub(super) fn record_tile_crossings(&mut self, slot: u32) {
        let proxy = &self.proxies[slot];
        let cache = &mut self.caches.tiles;
        let allowance = self
            .settings
            .max_contacts
            .max(cache.count() + OVERFLOW_QUOTA);
        for (from, direction, length) in segments(path(
            slot,
            proxy,
            &self.scratch.waypoints,
            self.settings.max_sweep,
        )) {
            let shape = proxy.shape.at(from);
            self.maps.along(&shape, direction, length, |obstacle| {
                let response = proxy.filter.response(obstacle.filter);
                if let Target::Tile(tile) = obstacle.target
                    && proxy.filter.accepts(obstacle.filter)
                    && !(response == CollisionResponse::Solid && proxy.is_dynamic())
                    && let Some(impact) = cast(&shape, direction, length, &obstacle.shape)
                    && (impact.distance > 0.0 || !cache.contains((slot, tile)))
                {
                    if cache.count() >= allowance {
                        self.stats.contacts_capped = true;
                        return 0.0;
                    }
                    cache.record((slot, tile), crossing(impact, response, false));
                }
                length
            });
        }
    }
}
