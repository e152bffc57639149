//! Finds the contacts that swept colliders made on their way.

use bevy::prelude::*;

use super::context::{OVERFLOW_QUOTA, Pass};
use super::scratch::Waypoint;
use crate::CollisionResponse;
use crate::contact_cache::{ContactData, Pair};
use crate::geometry::{Impact, Overlap, cast};
use crate::obstacles::Target;
use crate::proxies::Proxy;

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

fn crossing(impact: Impact, response: CollisionResponse) -> ContactData {
    let overlap = Overlap {
        normal: impact.normal,
        depth: 0.0,
    };
    ContactData::unresolved(overlap, response)
}

impl Pass<'_> {
    /// Records a contact for a pair, one or both swept, if they met on the way.
    pub(super) fn record_crossing(&mut self, pair: Pair) {
        let (mut slot, mut other) = pair.slots();
        if !self.proxies[slot].swept {
            (slot, other) = (other, slot);
        }
        let (moving, target) = (&self.proxies[slot], &self.proxies[other]);
        let response = moving.filter.response(target.filter);
        // A body has already met the walls on its way, and the bodies that were not swept.
        let has_met =
            |body: &Proxy, other: &Proxy| body.is_dynamic() && (other.is_wall() || !other.swept);
        if response == CollisionResponse::Solid
            && (has_met(moving, target) || has_met(target, moving))
        {
            return;
        }
        let shapes = [slot, other].map(|slot| self.proxies.convex(slot));
        // An overlap at the start of the path only counts if the last pass did not report it.
        let is_new = |impact: &Impact| impact.distance > 0.0 || !self.caches.pairs.contains(pair);
        let first_impact = |path: &mut dyn Iterator<Item = (Vec2, Vec2, f32)>| {
            path.filter_map(|(from, direction, length)| {
                cast(&shapes[0].at(from), direction, length, &shapes[1])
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
            self.caches
                .record(slot, Target::Collider(other), crossing(impact, response));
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
            let shape = self.proxies.convex(slot).at(from);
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
                    cache.record((slot, tile), crossing(impact, response));
                }
                length
            });
        }
    }
}
