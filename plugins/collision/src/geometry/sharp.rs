//! The tests between boxes and polygons, by separating axes.

use bevy::prelude::*;

use super::{Convex, Impact, Kind, Overlap};

/// Visits each axis that could part two shapes, pointing towards `b`, with their overlap along it.
#[inline]
fn for_each_axis(a: &Convex, b: &Convex, mut visit: impl FnMut(Vec2, f32)) {
    let offset = b.center - a.center;
    if a.kind == Kind::Box && b.kind == Kind::Box && a.axis == b.axis {
        let (reach, along) = (a.half + b.half, b.to_local(offset));
        visit(b.axis, reach.x - along.x);
        visit(-b.axis, reach.x + along.x);
        visit(b.axis.perp(), reach.y - along.y);
        return visit(-b.axis.perp(), reach.y + along.y);
    }
    for_each_side(b, |normal, extent| {
        visit(
            -normal,
            extent + a.extent_along(-normal) + offset.dot(normal),
        );
    });
    for_each_side(a, |normal, extent| {
        visit(
            normal,
            extent + b.extent_along(-normal) - offset.dot(normal),
        );
    });
}

/// Visits the outward normal of each side, with the side's distance from the centre.
#[inline]
fn for_each_side(shape: &Convex, mut visit: impl FnMut(Vec2, f32)) {
    let Some(mut from) = shape
        .points
        .last()
        .copied()
        .filter(|_| shape.kind == Kind::Polygon)
    else {
        visit(-shape.axis, shape.half.x);
        visit(shape.axis, shape.half.x);
        visit(-shape.axis.perp(), shape.half.y);
        return visit(shape.axis.perp(), shape.half.y);
    };
    for &to in shape.points {
        let side = from - to;
        let normal = side.perp() / side.length();
        visit(shape.to_world(normal), normal.dot(to));
        from = to;
    }
}

#[inline]
pub(super) fn overlap(a: &Convex, b: &Convex, tolerance: f32) -> Option<Overlap> {
    let mut shallowest = Overlap {
        normal: Vec2::X,
        depth: f32::MAX,
    };
    for_each_axis(a, b, |normal, depth| {
        if depth < shallowest.depth {
            shallowest = Overlap { normal, depth };
        }
    });
    (shallowest.depth >= -tolerance).then_some(shallowest)
}

/// Finds where `moving` has gone `inset` deep into `target`. The distance is 0 if it starts so deep.
#[inline]
pub(super) fn cast(
    moving: &Convex,
    direction: Vec2,
    target: &Convex,
    inset: f32,
) -> Option<Impact> {
    let mut enter = Impact {
        distance: f32::NEG_INFINITY,
        normal: direction,
    };
    let mut leave = f32::INFINITY;
    for_each_axis(moving, target, |normal, depth| {
        let (gap, speed) = (inset - depth, direction.dot(normal));
        if speed > 0.0 {
            if gap / speed > enter.distance {
                enter = Impact {
                    distance: gap / speed,
                    normal,
                };
            }
        } else if gap > 0.0 {
            leave = f32::NEG_INFINITY;
        } else if speed < 0.0 && gap / speed < leave {
            leave = gap / speed;
        }
    });
    (enter.distance <= leave && leave >= 0.0).then_some(Impact {
        distance: enter.distance.max(0.0),
        ..enter
    })
}
