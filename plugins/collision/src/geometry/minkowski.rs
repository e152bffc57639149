//! The tests for a capsule and anything, and for a circle and a polygon.
//!
//! Every shape is a point, a segment or a polygon, grown by a radius. So is the set of offsets by
//! which one shape could move to touch another, their Minkowski difference. That turns an overlap
//! into a test of a point, and a cast into a test of a ray.

use arrayvec::ArrayVec;
use bevy::prelude::*;

use super::cast::ray_at_circle;
use super::{Convex, Impact, Kind, Overlap};
use crate::PolygonPoints;

/// A side of an anticlockwise outline, which ends where the next one starts.
#[derive(Clone, Copy)]
struct Side {
    start: Vec2,
    /// The unit vector outwards.
    normal: Vec2,
}

impl Side {
    /// A number that rises with the normal's angle.
    fn order(self) -> f32 {
        if self.normal.y >= 0.0 {
            1.0 - self.normal.x
        } else {
            3.0 + self.normal.x
        }
    }
}

/// A shape's sides from its centre, before it is grown by its radius. A circle has none.
struct Core {
    sides: ArrayVec<Side, { PolygonPoints::MAX }>,
    radius: f32,
}

impl Core {
    /// The core of `shape`, turned so that its width lies along `axis`.
    fn of(shape: &Convex, axis: Vec2) -> Self {
        let mut sides = ArrayVec::new();
        let mut add = |start, normal| {
            sides.push(Side {
                start: axis.rotate(start),
                normal: axis.rotate(normal),
            });
        };
        let radius = match shape.kind {
            Kind::Circle | Kind::Capsule => {
                let end = shape.half - shape.inner_radius;
                if let Some(along) = end.try_normalize() {
                    add(end, along.perp());
                    add(-end, -along.perp());
                }
                shape.inner_radius
            }
            Kind::Box => {
                let Vec2 { x, y } = shape.half;
                add(vec2(x, -y), Vec2::X);
                add(vec2(x, y), Vec2::Y);
                add(vec2(-x, y), Vec2::NEG_X);
                add(vec2(-x, -y), Vec2::NEG_Y);
                0.0
            }
            Kind::Polygon => {
                for (&from, &to) in shape.points.iter().zip(shape.points.iter().cycle().skip(1)) {
                    add(from, (from - to).normalize_or_zero().perp());
                }
                0.0
            }
        };
        let first = (0..sides.len()).min_by(|&a, &b| sides[a].order().total_cmp(&sides[b].order()));
        sides.rotate_left(first.unwrap_or(0));
        Self { sides, radius }
    }

    /// Where a side starts. After the last comes the first.
    fn corner(&self, index: usize) -> Vec2 {
        let side = self.sides.get(index).or(self.sides.first());
        side.map_or(Vec2::ZERO, |side| side.start)
    }
}

/// The offsets by which a first shape could move to touch a second.
pub(super) struct Difference {
    sides: ArrayVec<Side, { 2 * PolygonPoints::MAX }>,
    radius: f32,
}

impl Difference {
    /// Merges the sides of the second shape with those of the first, turned half round.
    pub(super) fn of(first: &Convex, second: &Convex) -> Self {
        let offset = second.center - first.center;
        let (a, b) = (Core::of(first, -first.axis), Core::of(second, second.axis));
        let mut sides = ArrayVec::new();
        let (mut in_a, mut in_b) = (0, 0);
        loop {
            let start = offset + b.corner(in_b) + a.corner(in_a);
            let (side, count) = match (a.sides.get(in_a), b.sides.get(in_b)) {
                (Some(own), Some(other)) if own.order() < other.order() => (own, &mut in_a),
                (_, Some(side)) => (side, &mut in_b),
                (Some(side), None) => (side, &mut in_a),
                (None, None) => break,
            };
            sides.push(Side {
                start,
                normal: side.normal,
            });
            *count += 1;
        }
        if sides.is_empty() {
            sides.push(Side {
                start: offset,
                normal: Vec2::NEG_X,
            });
        }
        Self {
            sides,
            radius: a.radius + b.radius,
        }
    }

    /// Each side, with its length.
    fn measured_sides(&self) -> impl Iterator<Item = (Side, f32)> {
        let ends = self.sides.iter().cycle().skip(1);
        let length = |side: Side, next: &Side| (next.start - side.start).dot(side.normal.perp());
        (self.sides.iter().zip(ends)).map(move |(&side, next)| (side, length(side, next).max(0.0)))
    }

    pub(super) fn overlap(&self, tolerance: f32) -> Option<Overlap> {
        let mut shallowest = Overlap {
            normal: Vec2::X,
            depth: f32::MAX,
        };
        for side in &self.sides {
            let depth = side.start.dot(side.normal);
            if depth < shallowest.depth {
                shallowest = Overlap {
                    normal: -side.normal,
                    depth,
                };
            }
        }
        if shallowest.depth + self.radius < -tolerance {
            return None;
        }
        // Outside a rounded shape's core, the nearest point may be a corner.
        if self.radius > 0.0 && shallowest.depth < 1e-4 * self.radius {
            let (nearest, is_corner) = self.nearest_point();
            if is_corner && let Some(normal) = nearest.try_normalize() {
                shallowest = Overlap {
                    normal,
                    depth: -nearest.length(),
                };
            }
        }
        shallowest.depth += self.radius;
        (shallowest.depth >= -tolerance).then_some(shallowest)
    }

    /// The point of the core's outline that is nearest to the origin, and whether it is a corner.
    fn nearest_point(&self) -> (Vec2, bool) {
        let nearest = self.measured_sides().map(|(side, length)| {
            let along = -side.start.dot(side.normal.perp());
            let point = side.start + side.normal.perp() * along.clamp(0.0, length);
            (point, along <= 0.0 || along >= length)
        });
        let nearest = nearest.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
        nearest.unwrap_or_default()
    }

    /// Where a ray from the origin, which is outside, enters the difference once that is `inset`.
    pub(super) fn cast(&self, direction: Vec2, inset: f32) -> Option<Impact> {
        let radius = self.radius - inset;
        if radius > 0.0 {
            self.cast_at_rounded(direction, radius)
        } else {
            self.cast_at_sharp(direction, radius)
        }
    }

    fn cast_at_sharp(&self, direction: Vec2, growth: f32) -> Option<Impact> {
        let (mut enter, mut leave) = (f32::NEG_INFINITY, f32::INFINITY);
        let mut normal = direction;
        for side in &self.sides {
            let depth = side.start.dot(side.normal) + growth;
            let speed = direction.dot(side.normal);
            if speed > 0.0 {
                leave = leave.min(depth / speed);
            } else if speed == 0.0 && depth < 0.0 {
                return None;
            } else if speed < 0.0 && depth / speed > enter {
                (enter, normal) = (depth / speed, -side.normal);
            }
        }
        (enter <= leave && leave >= 0.0).then_some(Impact {
            distance: enter.max(0.0),
            normal,
        })
    }

    fn cast_at_rounded(&self, direction: Vec2, radius: f32) -> Option<Impact> {
        let at_side = |(side, length): (Side, f32)| {
            let speed = direction.dot(side.normal);
            let core_depth = side.start.dot(side.normal);
            let distance = ((core_depth + radius) / speed).max(0.0);
            let along = (direction * distance - side.start).dot(side.normal.perp());
            let is_hit = speed < 0.0 && core_depth < 0.0 && (0.0..=length).contains(&along);
            is_hit.then_some(Impact {
                distance,
                normal: -side.normal,
            })
        };
        let at_corners =
            (self.sides.iter()).filter_map(|side| ray_at_circle(direction, side.start, radius));
        let impacts = self.measured_sides().filter_map(at_side).chain(at_corners);
        impacts.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
