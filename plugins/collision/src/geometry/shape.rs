//! A collider's shape, placed in the world.

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::planar;

use crate::{Collider, ColliderError, ColliderShape};

/// Below this, squared distances stay finite.
const MAX_COORDINATE: f32 = 1e15;
pub(crate) const MIN_TOLERANCE: f32 = 0.001;

/// A box or a circle in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WorldShape {
    pub(crate) center: Vec2,
    /// Half the width and height, or the radius twice.
    pub(crate) half: Vec2,
    /// The unit vector along a box's width. A circle has zero.
    pub(crate) axis: Vec2,
}

impl WorldShape {
    pub(crate) fn circle(center: Vec2, radius: f32) -> Self {
        Self {
            center,
            half: Vec2::splat(radius),
            axis: Vec2::ZERO,
        }
    }

    pub(crate) fn aligned_box(center: Vec2, half: Vec2) -> Self {
        Self {
            center,
            half,
            axis: Vec2::X,
        }
    }

    /// A collider as `to_world` places it, or `None` if that scales it to nothing.
    #[inline]
    pub(crate) fn of(
        collider: &Collider,
        to_world: &Affine2,
    ) -> Result<Option<Self>, ColliderError> {
        let mut shape = Self::unplaced(collider)?;
        let (right, up) = (to_world.matrix2.x_axis, to_world.matrix2.y_axis);
        shape.center = to_world.translation + (right * collider.offset.x + up * collider.offset.y);
        if (right, up) != (Vec2::X, Vec2::Y) {
            let scale = vec2(right.length(), up.length());
            if scale.x == 0.0 || scale.y == 0.0 {
                return Ok(None);
            }
            shape.turn_and_scale(right, up, scale)?;
        }
        shape.in_range().map(Some)
    }

    /// Like [`Self::of`] for an entity with no parent, and faster where it is only translated.
    #[inline]
    pub(crate) fn of_root(
        collider: &Collider,
        transform: &Transform,
    ) -> Result<Option<Self>, ColliderError> {
        if transform.rotation != Quat::IDENTITY || transform.scale.truncate() != Vec2::ONE {
            return Self::of(collider, &planar(transform));
        }
        let center = transform.translation.truncate() + collider.offset;
        Self::unplaced(collider)?.at(center).in_range().map(Some)
    }

    #[inline]
    fn in_range(self) -> Result<Self, ColliderError> {
        let extreme = self.center.abs() + self.half;
        if extreme.x + extreme.y < MAX_COORDINATE {
            Ok(self)
        } else {
            Err(ColliderError::NonFinite)
        }
    }

    #[inline]
    fn unplaced(collider: &Collider) -> Result<Self, ColliderError> {
        let shape = match collider.shape {
            ColliderShape::Box { width, height } => {
                Self::aligned_box(Vec2::ZERO, vec2(width, height) / 2.0)
            }
            ColliderShape::Circle { radius } => Self::circle(Vec2::ZERO, radius),
        };
        if shape.half.x <= 0.0 || shape.half.y <= 0.0 {
            Err(ColliderError::Size)
        } else if collider.layer == 0 {
            Err(ColliderError::Layer)
        } else {
            Ok(shape)
        }
    }

    fn turn_and_scale(&mut self, right: Vec2, up: Vec2, scale: Vec2) -> Result<(), ColliderError> {
        /// A quaternion holds a quarter turn, or an even scale, only to about this precision.
        const ROUNDING: f32 = 1e-5;
        if self.is_circle() {
            let skew = right.dot(up).abs() / scale.x;
            if (scale.x - scale.y).abs().max(skew) > ROUNDING * 10.0 * scale.x {
                return Err(ColliderError::UnevenCircle);
            }
            self.half *= scale.x.midpoint(scale.y);
        } else {
            self.half *= scale;
            self.axis = right / scale.x;
            if self.axis.abs().min_element() < ROUNDING {
                self.axis = self.axis.round();
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn is_circle(&self) -> bool {
        self.axis.x.to_bits() | self.axis.y.to_bits() == 0
    }

    #[must_use]
    pub(crate) fn at(self, center: Vec2) -> Self {
        Self { center, ..self }
    }

    /// The distance from the centre to the nearest edge.
    pub(crate) fn inner_radius(&self) -> f32 {
        self.half.min_element()
    }

    /// The distance from the centre to the furthest point.
    #[inline]
    pub(crate) fn outer_radius(&self) -> f32 {
        if self.is_circle() {
            self.half.x
        } else {
            self.half.length()
        }
    }

    /// The gap that still counts as touching: 0.001, or a few steps of `f32` far from the origin.
    #[inline]
    pub(crate) fn tolerance(&self) -> f32 {
        let extreme = (self.center.abs() + self.half).max_element();
        let rounding = extreme * (2.0 * f32::EPSILON);
        // `f32::max` spends instructions on NaN, which a shape never holds.
        if rounding > MIN_TOLERANCE {
            rounding
        } else {
            MIN_TOLERANCE
        }
    }

    /// How far the shape extends from its centre along a unit vector.
    #[inline]
    pub(crate) fn extent_along(&self, direction: Vec2) -> f32 {
        if self.is_circle() {
            self.half.x
        } else {
            self.to_local(direction).abs().dot(self.half)
        }
    }

    /// How far the shape must move against `normal` to be clear of `other`.
    pub(crate) fn depth_along(&self, normal: Vec2, other: &Self) -> f32 {
        self.extent_along(normal) + other.extent_along(normal)
            - (other.center - self.center).dot(normal)
    }

    /// The bounding box, grown by `margin` and the tolerance.
    #[inline]
    pub(crate) fn bounds(&self, margin: f32) -> Rect {
        let extent = if self.axis.y == 0.0 {
            self.half
        } else {
            vec2(self.extent_along(Vec2::X), self.extent_along(Vec2::Y))
        };
        let half_size = extent + (margin + self.tolerance());
        Rect {
            min: self.center - half_size,
            max: self.center + half_size,
        }
    }

    /// Converts a world vector to a box's own axes.
    #[inline]
    pub(crate) fn to_local(self, vector: Vec2) -> Vec2 {
        vec2(self.axis.dot(vector), self.axis.perp_dot(vector))
    }

    #[inline]
    pub(crate) fn to_world(self, vector: Vec2) -> Vec2 {
        self.axis.rotate(vector)
    }
}
