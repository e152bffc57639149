//! Lets the walls that move or turn push the bodies in their way, and carry those that stand on them.

use bevy::prelude::*;

use super::context::{Pass, WallPass};
use crate::Riding;
use crate::contact_cache::Embedding;
use crate::geometry::{Convex, overlap};
use crate::obstacles::Target;
use crate::sliding::{Embedded, Moment, Surroundings};

/// The most steps in which a wall turns in one pass.
const MAX_TURN_STEPS: f32 = 1024.0;

/// The most bodies, one on another, that a wall is sure to carry.
const MAX_STACK: usize = 16;

impl Pass<'_> {
    pub(super) fn move_walls(&mut self) {
        let maps_moved = self.maps.list.iter().any(|map| map.travel != Vec2::ZERO);
        if !(maps_moved || self.scratch.has_moving_walls) {
            return;
        }
        for index in 0..self.scratch.bodies.len() {
            let body = self.scratch.bodies[index];
            let proxy = &self.proxies[body.slot];
            if !(proxy.near_moving_wall || (maps_moved && proxy.near_wall)) {
                continue;
            }
            let (rides, start) = (self.rides(index), proxy.shape.center);
            self.among_walls(index, Moment::During, |pass, around, body| {
                pass.give_way(around, body, rides);
            });
            if self.scratch.has_turning_walls {
                self.among_walls(index, Moment::After, |pass, around, body| {
                    pass.give_way_to_turns(around, body);
                });
            }
            let offset = self.proxies[body.slot].shape.center - start;
            if offset != Vec2::ZERO {
                self.scratch.carried.insert(body.slot, offset);
            }
        }
        for _ in 0..MAX_STACK {
            if self.scratch.carried.is_empty() || !self.carry_stacks() {
                break;
            }
        }
    }

    /// Whether a body is carried by what it stands on.
    fn rides(&self, index: usize) -> bool {
        let body = self.scratch.bodies[index];
        let proxy = &self.proxies[body.slot];
        proxy
            .riding
            .map_or(body.placed.y < proxy.previous.y, |riding| {
                riding == Riding::Always
            })
    }

    /// Carries the bodies that stood on those which have been moved. Returns whether there were any.
    fn carry_stacks(&mut self) -> bool {
        let mut has_carried = false;
        for pair in 0..self.scratch.constraints.len() {
            let (a, b) = self.scratch.constraints[pair].pair.slots();
            let (under, over, offset) = match [a, b].map(|slot| self.scratch.carried.get(&slot)) {
                [Some(&offset), None] => (a, b, offset),
                [None, Some(&offset)] => (b, a, offset),
                _ => continue,
            };
            let (support, rider) = (self.proxies.convex(under), self.proxies.convex(over));
            let touch = overlap(
                &rider,
                &support.at(support.center - offset),
                4.0 * rider.tolerance(),
            );
            if let Some(index) = self.scratch.body_index(over)
                && touch.is_some_and(|touch| touch.normal.y < -0.5)
                && self.rides(index)
            {
                let start = rider.center;
                self.among_walls(index, Moment::After, |pass, around, body| {
                    _ = pass.slide(around, body, offset);
                });
                self.scratch
                    .carried
                    .insert(over, self.proxies[over].shape.center - start);
                has_carried = true;
            }
        }
        has_carried
    }
}

impl WallPass<'_> {
    fn give_way(&mut self, around: &mut Surroundings, body: &mut Convex, rides: bool) {
        around.cover(body.bounds(0.0));
        let carrier = around.touching(body).find(|(wall, found)| {
            let is_under = found.normal.y < -0.5
                && body.shared_width(found.normal, &wall.shape) > wall.slop(body);
            rides && is_under && wall.travel != Vec2::ZERO
        });
        let carrier = carrier.map(|(&wall, found)| (wall, found.normal));
        let known = around.embedded.len();
        self.slide(
            around,
            body,
            carrier.map_or(Vec2::ZERO, |(wall, _)| wall.travel),
        );
        if let Some(&crusher) = around.embedded.get(known) {
            self.crush(around.slot, &around.embedded[..known], crusher);
        } else if let Some((wall, normal)) = carrier {
            wall.snap(body, normal, 1.0);
        }
    }

    /// Turns the walls near a body in steps, each too short to pass the body's centre.
    fn give_way_to_turns(&mut self, around: &mut Surroundings, body: &mut Convex) {
        let proxies = around.obstacles.proxies;
        around.cover(body.bounds(0.0));
        let turning = around.walls.iter().filter_map(|wall| match wall.target {
            Target::Collider(slot) if proxies[slot].has_turned() => Some(&proxies[slot]),
            _ => None,
        });
        let reach = turning
            .map(|wall| wall.shape.axis.distance(wall.previous_axis) * wall.shape.outer_radius());
        let Some(reach) = reach.reduce(f32::max) else {
            return;
        };
        let steps = (3.0 * reach / body.inner_radius)
            .ceil()
            .clamp(1.0, MAX_TURN_STEPS);
        for step in 1..=steps as u32 {
            around.set_moment(Moment::Turning(step as f32 / steps));
            if self.push_out(around, body) {
                continue;
            }
            around.cover(body.bounds(0.0));
            let deep = around.touching(body).filter(|(wall, found)| {
                found.depth > wall.slop(body) && around.embedded_in(wall.target).is_none()
            });
            let pinned = deep.map(|(wall, found)| Embedded {
                target: wall.target,
                embedding: Embedding::Pinned,
                normal: found.normal,
            });
            for embedded in pinned.collect::<Vec<_>>() {
                self.crush(around.slot, &around.embedded, embedded);
                around.embedded.push(embedded);
            }
        }
        around.set_moment(Moment::After);
    }

    /// Reports that a wall has left a body no room, unless the body had none before.
    pub(super) fn crush(&mut self, slot: u32, before: &[Embedded], crusher: Embedded) {
        if before
            .iter()
            .all(|other| other.embedding == Embedding::Free)
        {
            self.crushes.push((slot, crusher));
        }
    }
}
