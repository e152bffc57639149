//! The shapes that colliders and tiles can have.

use std::ops::Deref;

use arrayvec::ArrayVec;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ColliderError;

/// A collider's outline, centred on its entity, before the entity's scale and rotation.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum ColliderShape {
    /// A rectangle.
    Box {
        /// 32 by default.
        #[serde(default = "default_side")]
        width: f32,
        /// 32 by default.
        #[serde(default = "default_side")]
        height: f32,
    },
    /// A circle, which must be scaled equally on both axes.
    Circle {
        /// 16 by default.
        #[serde(default = "default_radius")]
        radius: f32,
    },
    /// An upright box with round ends. Scaled wider than it is high, it lies on its side.
    Capsule {
        /// Half the width.
        radius: f32,
        /// From end to end, and at least twice the radius.
        height: f32,
    },
    /// A convex polygon.
    Polygon {
        /// The corners, relative to the centre.
        points: PolygonPoints,
    },
}

pub(crate) fn default_side() -> f32 {
    32.0
}

fn default_radius() -> f32 {
    16.0
}

impl ColliderShape {
    /// The box round the shape.
    pub fn bounds(&self) -> Rect {
        let size = match *self {
            Self::Box { width, height } => vec2(width, height),
            Self::Circle { radius } => Vec2::splat(2.0 * radius),
            Self::Capsule { radius, height } => vec2(2.0 * radius, height),
            Self::Polygon { ref points } => {
                return (points.iter()).fold(Rect::EMPTY, |area, &point| area.union_point(point));
            }
        };
        Rect {
            min: -size / 2.0,
            max: size / 2.0,
        }
    }
}

/// The corners of a convex polygon, anticlockwise. It derefs to a slice of them.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_collision::*;
/// let ramp = [vec2(-8.0, -8.0), vec2(8.0, 8.0), vec2(8.0, -8.0)];
/// assert_eq!(PolygonPoints::new(ramp)?.len(), 3);
///
/// let arrowhead = [vec2(0.0, 8.0), vec2(-8.0, -8.0), Vec2::ZERO, vec2(8.0, -8.0)];
/// assert_eq!(PolygonPoints::new(arrowhead), Err(ColliderError::Concave(3)));
/// # Ok::<(), ColliderError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec2>", into = "Vec<Vec2>")]
pub struct PolygonPoints {
    /// The points are inline so that a collider is `Copy`.
    points: [Vec2; Self::MAX],
    len: u8,
}

impl PolygonPoints {
    /// The most points that a polygon has.
    pub const MAX: usize = 16;

    /// Takes points in either winding. Repeated points, and those on a straight side, are dropped.
    pub fn new(points: impl IntoIterator<Item = Vec2>) -> Result<Self, ColliderError> {
        // Each point keeps its number, for the error. There is room to repeat the first at the end.
        let mut corners = ArrayVec::<(usize, Vec2), { Self::MAX + 1 }>::new();
        for numbered in (1..).zip(points) {
            if !numbered.1.abs().cmplt(Vec2::splat(1e15)).all() {
                return Err(ColliderError::NonFinite);
            }
            corners
                .try_push(numbered)
                .map_err(|_| ColliderError::TooManyPoints)?;
        }
        while let Some(index) =
            (0..corners.len()).find(|&index| is_straight(sides_at(&corners, index)))
        {
            corners.remove(index);
        }
        if corners.len() > Self::MAX {
            return Err(ColliderError::TooManyPoints);
        }
        if corners.len() < 3 {
            return Err(ColliderError::NoArea);
        }
        let fan = corners
            .windows(2)
            .map(|side| (side[0].1 - corners[0].1).perp_dot(side[1].1 - corners[0].1));
        if fan.sum::<f32>() < 0.0 {
            corners.reverse();
        }
        for (index, &(number, _)) in corners.iter().enumerate() {
            let [before, after] = sides_at(&corners, index);
            if before.perp_dot(after) <= 0.0 {
                return Err(ColliderError::Concave(number));
            }
        }
        // A star turns the same way at every corner too, but goes round more than once.
        let is_lowest = |&index: &usize| {
            let [before, after] = sides_at(&corners, index);
            before.y < 0.0 && after.y >= 0.0
        };
        if (0..corners.len()).filter(is_lowest).count() != 1 {
            return Err(ColliderError::SidesCross);
        }
        Ok(Self::of_convex(corners.iter().map(|&(_, point)| point)))
    }

    /// Takes points that are known to be convex and anticlockwise.
    pub(crate) fn of_convex(points: impl Iterator<Item = Vec2>) -> Self {
        let mut all = Self {
            points: [Vec2::ZERO; Self::MAX],
            len: 0,
        };
        for (place, point) in all.points.iter_mut().zip(points) {
            *place = point;
            all.len += 1;
        }
        all
    }
}

/// The sides that lead to a corner and away from it.
fn sides_at(corners: &[(usize, Vec2)], index: usize) -> [Vec2; 2] {
    let point = |offset: usize| corners[(index + offset) % corners.len()].1;
    [point(0) - point(corners.len() - 1), point(1) - point(0)]
}

fn is_straight(sides: [Vec2; 2]) -> bool {
    let [before, after] = sides.map(Vec2::normalize_or_zero);
    before.perp_dot(after).abs() < 1e-4 && before.dot(after) >= 0.0 || before == -after
}

impl Deref for PolygonPoints {
    type Target = [Vec2];

    fn deref(&self) -> &[Vec2] {
        &self.points[..usize::from(self.len)]
    }
}

impl TryFrom<Vec<Vec2>> for PolygonPoints {
    type Error = ColliderError;

    fn try_from(points: Vec<Vec2>) -> Result<Self, ColliderError> {
        Self::new(points)
    }
}

impl From<PolygonPoints> for Vec<Vec2> {
    fn from(points: PolygonPoints) -> Self {
        points.to_vec()
    }
}

/// The only side from which a wall blocks. It turns and flips with its entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[doc(alias = "semisolid", alias = "jump-through")]
pub enum OneWay {
    /// A ledge: bodies jump up through it, and stand on it.
    Up,
    /// Bodies fall through it, and cannot come back up.
    Down,
    /// Bodies pass it going left.
    Left,
    /// Bodies pass it going right.
    Right,
}

impl OneWay {
    /// The way that the blocking side faces, before any rotation.
    pub fn direction(self) -> Vec2 {
        match self {
            Self::Up => Vec2::Y,
            Self::Down => Vec2::NEG_Y,
            Self::Left => Vec2::NEG_X,
            Self::Right => Vec2::X,
        }
    }

    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            vertical => vertical,
        }
    }
}
