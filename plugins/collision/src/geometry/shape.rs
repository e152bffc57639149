//! A collider's shape, placed in the world.

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::planar;
use serde::{Deserialize, Serialize};

use crate::{Collider, ColliderError, ColliderShape, OneWay};

/// Below this, squared distances stay finite.
const MAX_COORDINATE: f32 = 1e15;
pub(crate) const MIN_TOLERANCE: f32 = 0.001;
/// A quaternion holds a quarter turn, or an even scale, only to about this precision.
const ROUNDING: f32 = 1e-5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    #[default]
    Circle,
    Box,
    Capsule,
    Polygon,
}

/// A shape in world space. A polygon's points are kept apart, so that this stays small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WorldShape {
    pub(crate) center: Vec2,
    /// Half the size of a box that holds the shape, along the shape's own axes.
    pub(crate) half: Vec2,
    /// The unit vector along the shape's width.
    pub(crate) axis: Vec2,
    /// The distance from the centre to the nearest edge.
    pub(crate) inner_radius: f32,
    pub(crate) kind: Kind,
    pub(crate) one_way: Option<OneWay>,
}

impl WorldShape {
    #[inline]
    pub(crate) fn new(kind: Kind, center: Vec2, half: Vec2) -> Self {
        Self {
            center,
            half,
            axis: Vec2::X,
            inner_radius: if half.x < half.y { half.x } else { half.y },
            kind,
            one_way: None,
        }
    }

    #[inline]
    pub(crate) fn circle(center: Vec2, radius: f32) -> Self {
        Self::new(Kind::Circle, center, Vec2::splat(radius))
    }

    #[inline]
    pub(crate) fn aligned_box(center: Vec2, half: Vec2) -> Self {
        Self::new(Kind::Box, center, half)
    }

    /// A shape that is neither turned nor scaled.
    #[inline]
    pub(crate) fn upright(shape: &ColliderShape, center: Vec2) -> Self {
        match *shape {
            ColliderShape::Box { width, height } => {
                Self::aligned_box(center, vec2(width, height) / 2.0)
            }
            ColliderShape::Circle { radius } => Self::circle(center, radius),
            ColliderShape::Capsule { radius, height } => {
                Self::new(Kind::Capsule, center, vec2(radius, height / 2.0))
            }
            ColliderShape::Polygon { ref points } => Self::polygon(points, center),
        }
    }

    /// The bounds of an upright polygon, whose points are kept beside it.
    pub(crate) fn polygon(points: &[Vec2], center: Vec2) -> Self {
        Self::new(Kind::Polygon, center, half_size_of(points))
    }

    /// A collider as `to_world` places it, or `None` if that scales it to nothing. A polygon is
    /// finished by [`OwnedShape::of`](super::OwnedShape::of).
    #[inline]
    pub(super) fn of(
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

    /// The shape of an entity that has no parent, unless it is a polygon, faulty or scaled to nothing.
    #[inline]
    pub(crate) fn of_root(collider: &Collider, transform: &Transform) -> Option<Self> {
        if matches!(collider.shape, ColliderShape::Polygon { .. }) {
            return None;
        }
        if transform.rotation != Quat::IDENTITY || transform.scale.truncate() != Vec2::ONE {
            return Self::of(collider, &planar(transform)).ok()?;
        }
        let center = transform.translation.truncate() + collider.offset;
        Self::unplaced(collider).ok()?.at(center).in_range().ok()
    }

    #[inline]
    pub(crate) fn in_range(self) -> Result<Self, ColliderError> {
        let extreme = self.center.abs() + self.half;
        if extreme.x + extreme.y < MAX_COORDINATE {
            Ok(self)
        } else {
            Err(ColliderError::NonFinite)
        }
    }

    #[inline]
    fn unplaced(collider: &Collider) -> Result<Self, ColliderError> {
        let mut shape = Self::upright(&collider.shape, Vec2::ZERO);
        shape.one_way = collider.one_way;
        if shape.half.x <= 0.0 || shape.half.y <= 0.0 {
            Err(ColliderError::Size)
        } else if shape.kind == Kind::Capsule && shape.half.y < shape.half.x {
            Err(ColliderError::ShortCapsule)
        } else if collider.layer == 0 {
            Err(ColliderError::Layer)
        } else {
            Ok(shape)
        }
    }

    fn turn_and_scale(&mut self, right: Vec2, up: Vec2, scale: Vec2) -> Result<(), ColliderError> {
        if self.is_circle() {
            let skew = right.dot(up).abs() / scale.x;
            if (scale.x - scale.y).abs().max(skew) > ROUNDING * 10.0 * scale.x {
                return Err(ColliderError::UnevenCircle);
            }
            self.half *= scale.x.midpoint(scale.y);
        } else {
            self.half *= scale;
        }
        self.inner_radius = self.half.min_element();
        if self.is_circle() && self.one_way.is_none() {
            return Ok(());
        }
        self.axis = right / scale.x;
        if self.axis.abs().min_element() < ROUNDING {
            self.axis = self.axis.round();
        }
        // A reflection counts as one from left to right, so that turning to face left is no rotation.
        if right.perp_dot(up) < 0.0 {
            self.axis = Vec2::ZERO - self.axis;
            self.one_way = self.one_way.map(OneWay::mirrored);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn is_circle(&self) -> bool {
        self.kind == Kind::Circle
    }

    /// Whether the shape has corners and no curves.
    #[inline]
    pub(crate) fn is_sharp(&self) -> bool {
        matches!(self.kind, Kind::Box | Kind::Polygon)
    }

    #[must_use]
    #[inline]
    pub(crate) fn at(self, center: Vec2) -> Self {
        Self { center, ..self }
    }

    /// Whether the two differ in kind or size, by more than a rotation's rounding.
    #[inline]
    pub(crate) fn differs_in_size(&self, other: &Self) -> bool {
        self.kind != other.kind
            || (self.half - other.half)
                .abs()
                .cmpgt(self.half * ROUNDING)
                .any()
    }

    /// Whether the shape blocks what meets it along `normal`, which points at the shape.
    #[inline]
    pub(crate) fn blocks_along(&self, normal: Vec2) -> bool {
        (self.one_way).is_none_or(|side| self.to_world(side.direction()).dot(normal) < -0.5)
    }

    /// A distance from the centre that no point of the shape exceeds.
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

    /// How far the box that holds the shape extends from its centre along a unit vector.
    #[inline]
    pub(super) fn box_extent_along(&self, direction: Vec2) -> f32 {
        self.to_local(direction).abs().dot(self.half)
    }

    /// A bounding box, grown by `margin` and the tolerance.
    #[inline]
    pub(crate) fn bounds(&self, margin: f32) -> Rect {
        let extent = if self.axis.y == 0.0 {
            self.half
        } else {
            vec2(
                self.box_extent_along(Vec2::X),
                self.box_extent_along(Vec2::Y),
            )
        };
        let half_size = extent + (margin + self.tolerance());
        Rect {
            min: self.center - half_size,
            max: self.center + half_size,
        }
    }

    /// Converts a world vector to the shape's own axes.
    #[inline]
    pub(crate) fn to_local(self, vector: Vec2) -> Vec2 {
        vec2(self.axis.dot(vector), self.axis.perp_dot(vector))
    }

    #[inline]
    pub(crate) fn to_world(self, vector: Vec2) -> Vec2 {
        self.axis.rotate(vector)
    }
}

/// Half the size of the box about the origin that holds the points.
pub(super) fn half_size_of(points: &[Vec2]) -> Vec2 {
    (points.iter()).fold(Vec2::ZERO, |half, point| half.max(point.abs()))
}
