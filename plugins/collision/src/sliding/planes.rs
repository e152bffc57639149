//! Finds the velocity that the walls in contact allow.

use bevy::prelude::*;

use crate::obstacles::Target;

/// Walls that face each other within about 10° crush a body, and do not squeeze it out at speed.
const MIN_WEDGE_SINE: f32 = 0.17;

/// A wall's face, which a body may not approach.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub(super) target: Target,
    /// The unit vector towards the wall.
    pub(super) normal: Vec2,
    /// The wall's velocity.
    pub(super) velocity: Vec2,
}

impl Plane {
    /// The body's greatest speed along the normal. It is negative if the wall is closing in.
    pub(super) fn limit(&self) -> f32 {
        self.velocity.dot(self.normal)
    }
}

/// The velocity nearest to `wish` that goes into none of the planes, unless they leave no room.
pub(super) fn allowed_velocity(wish: Vec2, planes: &[Plane]) -> Option<Vec2> {
    let along =
        |plane: &Plane| wish - plane.normal * (wish.dot(plane.normal) - plane.limit()).max(0.0);
    if let [only] = planes {
        return Some(along(only));
    }
    let in_corner = |a: &Plane, b: &Plane| {
        let sine = a.normal.perp_dot(b.normal);
        let least = if a.normal.dot(b.normal) < 0.0 {
            MIN_WEDGE_SINE
        } else {
            1e-3
        };
        (sine.abs() > least).then(|| (a.normal * b.limit() - b.normal * a.limit()).perp() / sine)
    };
    let corners = (planes.iter().enumerate())
        .flat_map(|(index, a)| planes[..index].iter().filter_map(move |b| in_corner(a, b)));
    let is_allowed = |velocity: &Vec2| {
        let rounding = 1e-6 * (wish.length() + velocity.length());
        (planes.iter()).all(|plane| velocity.dot(plane.normal) <= plane.limit() + rounding)
    };
    // Keeping still, or keeping up with one wall, can be all that a narrow wedge allows.
    let with_walls = planes.iter().map(|plane| plane.velocity);
    let candidates = planes.iter().map(along).chain(corners).chain(with_walls);
    (candidates.filter(is_allowed)).min_by(|a, b| {
        a.distance_squared(wish)
            .total_cmp(&b.distance_squared(wish))
    })
}
