//! Moves a body until it hits a wall, and then along the wall.

use arrayvec::ArrayVec;
use bevy::prelude::*;

use super::planes::{Plane, allowed_velocity};
use super::{Bodies, Embedded, Surroundings, Wall};
use crate::contact_cache::Embedding;
use crate::geometry::{Convex, Impact, WorldShape, cast_inset, overlap};
use crate::obstacles::Target;

/// How often a body may turn along a wall in one move. What is left of the move is then dropped.
const MAX_TURNS: usize = 16;
/// A long move is searched in stretches, so that a diagonal does not gather the whole square.
const STRETCH: f32 = 64.0;
const MAX_STRETCHES: f32 = 4096.0;

/// Where a move is stopped. Times are fractions of the whole move.
#[derive(Clone, Copy)]
pub(crate) struct Stop<'a> {
    pub(crate) wall: Wall<'a>,
    /// The unit vector towards the wall.
    pub(crate) normal: Vec2,
    /// The time until the body touches the wall.
    pub(crate) after: f32,
    /// The time until it would be deeper than the slop, which decides the wall that is first.
    order: f32,
}

/// One straight part of a move, in a time that runs from 0 to 1.
#[derive(Clone, Copy)]
struct Leg {
    velocity: Vec2,
    start: f32,
    duration: f32,
}

impl<'a> Surroundings<'a> {
    /// The first wall that stops a body on its way along `offset`.
    pub(crate) fn cast(&mut self, body: &Convex, offset: Vec2) -> Option<Stop<'a>> {
        self.first_stop(
            body,
            Leg {
                velocity: offset,
                start: 0.0,
                duration: 1.0,
            },
            &[],
        )
    }

    /// Moves a body along `offset` as far as the first wall.
    pub(crate) fn advance(&mut self, body: &mut Convex, offset: Vec2) -> Option<Stop<'a>> {
        let stop = self.cast(body, offset);
        match &stop {
            _ if self.is_capped => {}
            Some(stop) => stop.approach(body, offset, 0.0),
            None => body.center += offset,
        }
        stop
    }

    /// Moves a body by `wish`, turning along the walls that it meets and giving way to those that move.
    ///
    /// `on_stop` is told of each wall, with where the body met it and how deep the body would have
    /// gone. A wall that leaves the body no room is added to [`Self::embedded`].
    pub(crate) fn slide(
        &mut self,
        body: &mut Convex,
        mut wish: Vec2,
        mut on_stop: impl FnMut(&Stop<'a>, Vec2, f32),
    ) {
        let mut leg = Leg {
            velocity: wish,
            start: 0.0,
            duration: 1.0,
        };
        let mut planes = ArrayVec::<Plane, MAX_TURNS>::new();
        let mut crushers = ArrayVec::<Target, MAX_TURNS>::new();
        for _ in 0..MAX_TURNS {
            let stop = self.first_stop(body, leg, &crushers);
            if self.is_capped {
                return;
            }
            let Some(stop) = stop else {
                body.center += leg.velocity * leg.duration;
                return;
            };
            let from = body.center;
            stop.approach(body, leg.velocity, leg.start);
            leg.start += stop.after;
            leg.duration -= stop.after;
            if stop.wall.is_body && self.bodies == Bodies::Soft {
                return;
            }
            let Stop { wall, normal, .. } = stop;
            on_stop(
                &stop,
                body.center,
                (leg.velocity - wall.travel).dot(normal) * leg.duration,
            );

            if body.center.distance(from) > 4.0 * wall.tolerance(body) {
                planes.clear();
            }
            planes.push(Plane {
                target: wall.target,
                normal,
                velocity: wall.travel,
            });
            leg.velocity = loop {
                match allowed_velocity(wish, &planes) {
                    Some(velocity) => break velocity,
                    None => wish = self.give_up_on_crushers(&mut planes, &mut crushers),
                }
                if planes.is_empty() {
                    break wish;
                }
            };
        }
    }

    /// Lets walls that leave no room move over the body, and returns the velocity that it takes.
    ///
    /// It stays by the walls that are not closing in. Between two that are, it keeps to the middle.
    fn give_up_on_crushers(
        &mut self,
        planes: &mut ArrayVec<Plane, MAX_TURNS>,
        crushers: &mut ArrayVec<Target, MAX_TURNS>,
    ) -> Vec2 {
        let has_firm = planes.iter().any(|plane| plane.limit() >= 0.0);
        let has_closing = planes.iter().any(|plane| plane.limit() < 0.0);
        let mean = planes.iter().map(|plane| plane.velocity).sum::<Vec2>() / planes.len() as f32;
        planes.retain(|plane| {
            if plane.limit() >= 0.0 {
                return has_closing;
            }
            crushers.push(plane.target);
            if self.embedded_in(plane.target).is_none() {
                self.embedded.push(Embedded {
                    target: plane.target,
                    embedding: Embedding::Pinned,
                    normal: plane.normal,
                });
            }
            false
        });
        if has_firm { Vec2::ZERO } else { mean }
    }

    fn first_stop(&mut self, body: &Convex, leg: Leg, skipped: &[Target]) -> Option<Stop<'a>> {
        let stretch = STRETCH.max(4.0 * body.half.max_element());
        let length = leg.velocity.abs().max_element() * leg.duration;
        let stretches = if length > stretch {
            (length / stretch).ceil().min(MAX_STRETCHES)
        } else {
            1.0
        };
        let bounds_at = |time: f32| body.shape.at(body.center + leg.velocity * time).bounds(0.0);
        let mut from = 0.0;
        for count in 1..=stretches as u32 {
            let until = leg.duration * (count as f32 / stretches);
            let area = bounds_at(from).union(bounds_at(until));
            self.cover(area);
            let mut first: Option<Stop> = None;
            let mut tests = 0;
            for wall in &self.walls {
                if !wall.is_in(area) || self.ignores(wall) || skipped.contains(&wall.target) {
                    continue;
                }
                tests += 1;
                if let Some(stop) = self.stop_at(wall, body, leg)
                    && stop.order <= until
                    && first.is_none_or(|first| stop.comes_before(&first, body, leg))
                {
                    first = Some(stop);
                }
            }
            self.tests += tests;
            if first.is_some() {
                return first;
            }
            from = until;
        }
        None
    }

    #[inline]
    fn stop_at(&self, wall: &Wall<'a>, body: &Convex, leg: Leg) -> Option<Stop<'a>> {
        let (direction, speed) = (leg.velocity - wall.travel).normalize_and_length();
        if speed == 0.0 {
            return None;
        }
        let shape = wall.shape.at(wall.shape.center + wall.travel * leg.start);
        let slop = wall.slop(body);
        let is_soft = wall.is_body && self.bodies == Bodies::Soft;
        // Between sharp shapes, the cast alone tells that the body does not start inside.
        let early = if body.is_sharp() && shape.is_sharp() {
            Some(cast_inset(body, direction, &shape, slop)?)
        } else {
            None
        };
        let start = if early.is_some_and(|early| early.distance > 0.0) {
            None
        } else {
            overlap(body, &shape, 0.0)
        };
        let Impact { distance, normal } = match start {
            Some(start) if start.depth > 2.0 * slop && shape.one_way.is_some() => return None,
            Some(start) if start.depth >= slop => {
                let normal = self
                    .embedded_in(wall.target)
                    .map_or(start.normal, |pinned| pinned.normal);
                impact_from_inside(body, direction, &shape, normal, slop)?
            }
            _ => early.or_else(|| cast_inset(body, direction, &shape, slop))?,
        };
        let approach = normal.dot(direction);
        if approach <= 1e-6 || !shape.blocks_along(normal) {
            return None;
        }
        let (order, after) = if is_soft {
            // Two that are both swept have each been placed at the end of their way.
            if matches!(wall.target, Target::Collider(other) if self.obstacles.proxies[other].swept)
            {
                return None;
            }
            let deepest = distance + 0.9 * body.inner_radius.min(shape.inner_radius) / approach;
            (deepest, deepest)
        } else {
            (distance, (distance - slop / approach).max(0.0))
        };
        Some(Stop {
            wall: *wall,
            normal,
            after: after / speed,
            order: order / speed,
        })
    }
}

/// A body that starts inside a wall may go no deeper along `normal`, nor take its centre across.
#[cold]
fn impact_from_inside(
    body: &Convex,
    direction: Vec2,
    wall: &Convex,
    normal: Vec2,
    slop: f32,
) -> Option<Impact> {
    if normal.dot(direction) > 1e-6 {
        return Some(Impact {
            distance: 0.0,
            normal,
        });
    }
    let core = WorldShape::circle(body.center, 4.0 * slop).into();
    match overlap(&core, wall, 0.0) {
        _ if wall.contains(body.center) => None,
        Some(start) if start.depth >= slop => Some(Impact {
            distance: 0.0,
            normal: start.normal,
        }),
        _ => cast_inset(&core, direction, wall, slop),
    }
}

impl Stop<'_> {
    /// Moves a body up to the wall, from the time `start`.
    fn approach(&self, body: &mut Convex, velocity: Vec2, start: f32) {
        let tolerance = self.wall.tolerance(body);
        let offset = velocity * self.after;
        // Steps as small as rounding would make a body at rest creep.
        if offset.abs().max_element() > tolerance / 4.0 {
            body.center += offset;
            self.wall.snap(body, self.normal, start + self.after);
        }
    }

    /// Landing right on a seam meets the floor and the next piece's side together. The floor is first,
    /// and of two pieces of floor, the one that more of the body is on.
    fn comes_before(&self, other: &Self, body: &Convex, leg: Leg) -> bool {
        let slop = self.wall.slop(body);
        if (self.order - other.order).abs() * (leg.velocity - self.wall.travel).length()
            > 2.0 * slop
        {
            return self.order < other.order;
        }
        let [own, others] = [self, other].map(|hit| {
            let travel = leg.velocity * hit.order - hit.wall.travel * (leg.start + hit.order);
            body.at(body.center + travel)
                .shared_width(hit.normal, &hit.wall.shape)
        });
        if self.normal == other.normal {
            return own > others;
        }
        (own <= 4.0 * slop, self.order) < (others <= 4.0 * slop, other.order)
    }
}
