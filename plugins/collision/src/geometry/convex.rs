//! A shape in the world, together with a polygon's points.

use bevy::math::Affine2;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::shape::half_size_of;
use super::{Kind, WorldShape, overlap};
use crate::{Collider, ColliderError, ColliderShape, PolygonPoints};

/// All that the exact tests need to know of a shape.
#[derive(Clone, Copy, Debug, Deref, DerefMut)]
pub(crate) struct Convex<'a> {
    #[deref]
    pub(crate) shape: WorldShape,
    /// A polygon's corners, anticlockwise, from its centre and along its own axes.
    pub(crate) points: &'a [Vec2],
}

impl From<WorldShape> for Convex<'_> {
    #[inline]
    fn from(shape: WorldShape) -> Self {
        Self { shape, points: &[] }
    }
}

impl Convex<'_> {
    pub(crate) fn point(at: Vec2) -> Self {
        WorldShape::circle(at, 0.0).into()
    }

    #[must_use]
    #[inline]
    pub(crate) fn at(mut self, center: Vec2) -> Self {
        self.center = center;
        self
    }

    /// Whether a point is inside the shape or on its edge.
    pub(crate) fn contains(&self, point: Vec2) -> bool {
        overlap(&Self::point(point), self, 0.0).is_some()
    }

    /// How far the shape extends from its centre along a unit vector.
    #[inline]
    pub(crate) fn extent_along(&self, direction: Vec2) -> f32 {
        match self.kind {
            Kind::Circle => self.half.x,
            Kind::Box => self.box_extent_along(direction),
            Kind::Capsule => {
                let spine = self.half - self.inner_radius;
                self.to_local(direction).abs().dot(spine) + self.inner_radius
            }
            Kind::Polygon => {
                let local = self.to_local(direction);
                let extents = self.points.iter().map(|point| point.dot(local));
                // `f32::max` spends instructions on NaN, which a shape never holds.
                extents.fold(f32::MIN, |most, next| if next > most { next } else { most })
            }
        }
    }

    /// How far the shape must move against `normal` to be clear of `other`.
    #[inline]
    pub(crate) fn depth_along(&self, normal: Vec2, other: &Convex) -> f32 {
        self.extent_along(normal) + other.extent_along(-normal)
            - (other.center - self.center).dot(normal)
    }

    /// How far the two shapes lie side by side, across `normal`. It is 0 where only corners meet.
    pub(crate) fn shared_width(&self, normal: Vec2, other: &Convex) -> f32 {
        let across = normal.perp();
        (self.depth_along(across, other)).min(self.depth_along(-across, other))
    }
}

/// A [`Convex`] that owns its points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OwnedShape {
    pub(crate) shape: WorldShape,
    pub(crate) points: Option<PolygonPoints>,
}

impl OwnedShape {
    /// A collider as `to_world` places it, or `None` if that scales it to nothing.
    #[inline]
    pub(crate) fn of(
        collider: &Collider,
        to_world: &Affine2,
    ) -> Result<Option<Self>, ColliderError> {
        let Some(mut shape) = WorldShape::of(collider, to_world)? else {
            return Ok(None);
        };
        let ColliderShape::Polygon { points } = &collider.shape else {
            return Ok(Some(Self {
                shape,
                points: None,
            }));
        };
        let (right, up) = (to_world.matrix2.x_axis, to_world.matrix2.y_axis);
        let to_world = |point: Vec2| right * point.x + up * point.y;
        // The entity's centre may be outside the polygon, and the mean of its corners never is.
        let mean = points.iter().sum::<Vec2>() / points.len() as f32;
        let local = points
            .iter()
            .map(|&point| shape.to_local(to_world(point - mean)));
        let points = if right.perp_dot(up) < 0.0 {
            PolygonPoints::of_convex(local.rev())
        } else {
            PolygonPoints::of_convex(local)
        };
        let sides = points.iter().zip(points.iter().cycle().skip(1));
        let distances = sides.map(|(&from, &to)| from.perp_dot((to - from).normalize_or_zero()));
        shape.inner_radius = distances.fold(f32::MAX, f32::min);
        shape.half = half_size_of(&points);
        shape.center += to_world(mean);
        let shape = shape.in_range()?;
        Ok((shape.inner_radius > 0.0).then_some(Self {
            shape,
            points: Some(points),
        }))
    }

    pub(crate) fn convex(&self) -> Convex<'_> {
        Convex {
            shape: self.shape,
            points: self.points.as_deref().unwrap_or_default(),
        }
    }
}
