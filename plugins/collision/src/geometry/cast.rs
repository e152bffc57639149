//! Shape casts: where a moving shape first hits a still one.

use bevy::prelude::*;

use super::minkowski::Difference;
use super::{Convex, Kind, overlap, sharp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impact {
    /// How far the moving shape travelled: 0 if it touched from the start.
    pub(crate) distance: f32,
    /// The unit vector from the moving shape towards what it hit.
    pub(crate) normal: Vec2,
}

/// Moves `moving` along the unit vector `direction`, for at most `limit`, against `target`.
pub(crate) fn cast(
    moving: &Convex,
    direction: Vec2,
    limit: f32,
    target: &Convex,
) -> Option<Impact> {
    if let Some(start) = overlap(moving, target, 0.0) {
        return Some(Impact {
            distance: 0.0,
            normal: start.normal,
        });
    }
    cast_inset(moving, direction, target, 0.0).filter(|impact| impact.distance <= limit)
}

/// Finds where `moving` has gone `inset` deep into `target`, in which it is not so deep yet.
#[inline]
pub(crate) fn cast_inset(
    moving: &Convex,
    direction: Vec2,
    target: &Convex,
    inset: f32,
) -> Option<Impact> {
    let offset = target.center - moving.center;
    match (moving.kind, target.kind) {
        (Kind::Circle, Kind::Circle) => {
            ray_at_circle(direction, offset, moving.half.x + target.half.x - inset)
        }
        (Kind::Circle, Kind::Box) if inset <= moving.half.x => {
            circle_at_box(moving, direction, target, inset)
        }
        _ if moving.is_sharp() && target.is_sharp() => {
            sharp::cast(moving, direction, target, inset)
        }
        _ => Difference::of(moving, target).cast(direction, inset),
    }
}

/// A ray from the origin against a circle.
pub(super) fn ray_at_circle(direction: Vec2, center: Vec2, radius: f32) -> Option<Impact> {
    // Working from the closest approach stays precise on long rays.
    let (ahead, aside) = (direction.dot(center), direction.perp_dot(center));
    if ahead < 0.0 || aside.abs() > radius {
        return None;
    }
    let half_chord = (radius * radius - aside * aside).sqrt();
    Some(Impact {
        distance: (ahead - half_chord).max(0.0),
        normal: direction.rotate(vec2(half_chord, aside).normalize_or(Vec2::X)),
    })
}

/// A ray from the origin against the shape that lies within each `(axis, extent)` of `center`.
fn ray_at_slabs(
    direction: Vec2,
    center: Vec2,
    slabs: impl IntoIterator<Item = (Vec2, f32)>,
) -> Option<Impact> {
    let mut enter = f32::NEG_INFINITY;
    let mut leave = f32::INFINITY;
    let mut normal = direction;
    for (axis, extent) in slabs {
        let axis = axis * direction.dot(axis).signum();
        let speed = direction.dot(axis).abs();
        let middle = center.dot(axis);
        if speed == 0.0 {
            if middle.abs() > extent {
                return None;
            }
            continue;
        }
        let near = (middle - extent) / speed;
        if near > enter {
            enter = near;
            normal = axis;
        }
        leave = leave.min((middle + extent) / speed);
    }
    (enter <= leave && leave >= 0.0).then_some(Impact {
        distance: enter.max(0.0),
        normal,
    })
}

/// Casts a circle at a box, as a ray at the box grown by the radius.
fn circle_at_box(circle: &Convex, direction: Vec2, block: &Convex, inset: f32) -> Option<Impact> {
    let radius = circle.half.x - inset;
    let direction = block.to_local(direction);
    let center = block.to_local(block.center - circle.center);
    let slabs = [
        (Vec2::X, block.half.x + radius),
        (Vec2::Y, block.half.y + radius),
    ];
    let mut impact = ray_at_slabs(direction, center, slabs)?;

    // The grown box has rounded corners.
    let reached = direction * impact.distance - center;
    if radius > 0.0 && reached.abs().cmpgt(block.half).all() {
        impact = ray_at_circle(direction, center + block.half.copysign(reached), radius)?;
    }
    impact.normal = block.to_world(impact.normal);
    Some(impact)
}

#[cfg(test)]
mod tests {
    use glyphstage_core::Random;
    use rand::RngExt;

    use super::*;
    use crate::geometry::WorldShape;

    fn any_shape(random: &mut impl RngExt) -> Convex<'static> {
        const KITE: [Vec2; 4] = [
            vec2(0.0, -9.0),
            vec2(4.0, 2.0),
            vec2(0.0, 5.0),
            vec2(-6.0, 1.0),
        ];
        let mut pair = |low, high| {
            vec2(
                random.random_range(low..high),
                random.random_range(low..high),
            )
        };
        let (center, half, turn) = (pair(-30.0, 30.0), pair(1.0, 12.0), pair(-1.0, 1.0));
        let kind =
            [Kind::Circle, Kind::Box, Kind::Capsule, Kind::Polygon][random.random_range(0..4)];
        let half = if kind == Kind::Circle {
            half.xx()
        } else {
            half
        };
        let mut shape = WorldShape::new(kind, center, half);
        if random.random() {
            shape.axis = turn.normalize();
        }
        Convex {
            shape,
            points: &KITE,
        }
    }

    #[test]
    fn a_cast_agrees_with_creeping_forward() {
        const STEP: f32 = 0.05;
        let mut random = Random::new(11);
        let random = random.stream("casts");
        let mut hits = 0;
        for _ in 0..3000 {
            let (moving, target) = (any_shape(random), any_shape(random));
            let direction = Vec2::from_angle(random.random_range(0.0..6.3));
            let depth_at = |distance: f32| {
                let arrived = moving.at(moving.center + direction * distance);
                overlap(&arrived, &target, 0.01)
            };
            let impact = cast(&moving, direction, 60.0, &target);
            let clear_until = impact.map_or(60.0, |impact| impact.distance);
            for step in 0..(clear_until / STEP) as u32 {
                assert!(depth_at(step as f32 * STEP).is_none_or(|early| early.depth < 0.001));
            }
            if let Some(impact) = impact.filter(|impact| impact.distance > 0.0) {
                let data = depth_at(impact.distance).expect("they touch at the impact");
                assert!(data.depth.abs() < 0.001);
                assert!(impact.normal.is_normalized() && impact.normal.dot(direction) >= 0.0);
                hits += 1;
            }
        }
        assert!(hits > 200);
    }
}
