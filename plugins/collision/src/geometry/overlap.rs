//! How deeply two shapes overlap.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::minkowski::Difference;
use super::{Convex, Kind, sharp};

/// The minimum translation that separates two shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Overlap {
    /// The unit vector from the first towards the second.
    pub(crate) normal: Vec2,
    /// Negative for a gap.
    pub(crate) depth: f32,
}

impl Overlap {
    #[must_use]
    pub(crate) fn reversed(self) -> Self {
        Self {
            normal: -self.normal,
            ..self
        }
    }
}

/// The overlap of two shapes, unless a gap wider than `tolerance` parts them.
#[inline]
pub(crate) fn overlap(a: &Convex, b: &Convex, tolerance: f32) -> Option<Overlap> {
    if a.is_circle() && b.is_circle() {
        within(b.center - a.center, a.half.x + b.half.x, tolerance)
    } else {
        of_other_shapes(a, b, tolerance)
    }
}

/// The other tests. They are not inlined, so that the test of two circles can be.
#[inline(never)]
fn of_other_shapes(a: &Convex, b: &Convex, tolerance: f32) -> Option<Overlap> {
    match (a.kind, b.kind) {
        (Kind::Circle, Kind::Box) => circle_and_box(a, b, tolerance),
        (Kind::Box, Kind::Circle) => circle_and_box(b, a, tolerance).map(Overlap::reversed),
        _ if a.is_sharp() && b.is_sharp() => sharp::overlap(a, b, tolerance),
        _ => Difference::of(a, b).overlap(tolerance),
    }
}

/// The overlap of a circle with the point that lies `offset` from its centre.
#[inline]
pub(crate) fn within(offset: Vec2, radius: f32, tolerance: f32) -> Option<Overlap> {
    let squared = offset.length_squared();
    (squared <= (radius + tolerance) * (radius + tolerance)).then(|| {
        let distance = squared.sqrt();
        Overlap {
            normal: if distance > 1e-12 {
                offset / distance
            } else {
                Vec2::X
            },
            depth: radius - distance,
        }
    })
}

fn side(offset: f32) -> f32 {
    if offset < 0.0 { -1.0 } else { 1.0 }
}

fn circle_and_box(circle: &Convex, block: &Convex, tolerance: f32) -> Option<Overlap> {
    let center = block.to_local(circle.center - block.center);
    let to_box = center.clamp(-block.half, block.half) - center;
    let local = if to_box.length_squared() > 1e-20 {
        within(to_box, circle.half.x, tolerance)?
    } else {
        let inside = block.half - center.abs();
        Overlap {
            normal: if inside.x <= inside.y {
                vec2(side(-center.x), 0.0)
            } else {
                vec2(0.0, side(-center.y))
            },
            depth: circle.half.x + inside.min_element(),
        }
    };
    Some(Overlap {
        normal: block.to_world(local.normal),
        ..local
    })
}
