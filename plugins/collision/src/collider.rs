//! The components that make an entity collide.

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, planar};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::geometry::{OwnedShape, WorldShape, overlap};
use crate::shape::default_side;
use crate::tracking::SlotHint;
use crate::{ColliderShape, OneWay, PolygonPoints};

/// What happens when two colliders meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CollisionResponse {
    /// The contact is only reported.
    #[default]
    #[doc(alias = "sensor")]
    Trigger,
    /// If the other is solid too, they are also pushed apart.
    Solid,
}

/// Makes an entity collide, at its current place in the world. The fields can change at any time.
///
/// Two colliders meet when each one's `mask` shares a bit with the other's `layer`, and neither is
/// an ancestor of the other. A scale of zero takes a collider out of the world.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey, SlotHint)]
#[non_exhaustive]
pub struct Collider {
    /// A box of 32×32 by default.
    pub shape: ColliderShape,
    /// Where the shape's centre is, in the entity's own space.
    pub offset: Vec2,
    /// `Trigger` by default.
    pub response: CollisionResponse,
    /// The layers that the collider is on, as bits: 1 by default, and never 0.
    pub layer: u32,
    /// The layers that the collider meets, as bits: all by default.
    pub mask: u32,
    /// Makes a wall block from one side only.
    pub one_way: Option<OneWay>,
}

impl Default for Collider {
    fn default() -> Self {
        Self::rectangle(default_side(), default_side())
    }
}

impl From<ColliderShape> for Collider {
    fn from(shape: ColliderShape) -> Self {
        Self {
            shape,
            offset: Vec2::ZERO,
            response: CollisionResponse::Trigger,
            layer: 1,
            mask: u32::MAX,
            one_way: None,
        }
    }
}

impl Collider {
    /// A trigger in the shape of a box.
    #[doc(alias = "box")]
    pub fn rectangle(width: f32, height: f32) -> Self {
        ColliderShape::Box { width, height }.into()
    }

    /// A trigger in the shape of a circle.
    pub fn circle(radius: f32) -> Self {
        ColliderShape::Circle { radius }.into()
    }

    /// A trigger in the shape of an upright capsule, whose `height` is from end to end.
    pub fn capsule(radius: f32, height: f32) -> Self {
        ColliderShape::Capsule { radius, height }.into()
    }

    /// A trigger in the shape of a convex polygon, in either winding.
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Result<Self, ColliderError> {
        PolygonPoints::new(points).map(|points| ColliderShape::Polygon { points }.into())
    }

    /// Sets [`Self::one_way`].
    #[must_use]
    pub fn with_one_way(mut self, side: OneWay) -> Self {
        self.one_way = Some(side);
        self
    }

    /// Makes the collider solid.
    #[must_use]
    pub fn solid(mut self) -> Self {
        self.response = CollisionResponse::Solid;
        self
    }

    /// Moves the shape away from the entity's centre.
    #[must_use]
    pub fn with_offset(mut self, offset: Vec2) -> Self {
        self.offset = offset;
        self
    }

    /// Sets [`Self::layer`] and [`Self::mask`].
    #[must_use]
    pub fn with_layers(mut self, layer: u32, mask: u32) -> Self {
        self.layer = layer;
        self.mask = mask;
        self
    }

    /// Whether the collider touches `area`, when `to_world` places its entity. No pass need have
    /// run.
    pub fn touches(&self, to_world: &Affine2, area: Rect) -> bool {
        let area = WorldShape::aligned_box(area.center(), area.half_size());
        let shape = OwnedShape::of(self, to_world).ok().flatten();
        shape.is_some_and(|shape| overlap(&shape.convex(), &area.into(), 0.0).is_some())
    }

    /// Says why a pass would skip this collider under `transform`, if it would.
    pub fn check(&self, transform: &Transform) -> Result<(), ColliderError> {
        OwnedShape::of(self, &planar(transform)).map(drop)
    }
}

/// Whether collision may move a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyType {
    /// The body is pushed out of what it overlaps.
    #[default]
    Dynamic,
    /// The body is never pushed, like a collider with no body. Your own code may still move it.
    Static,
}

/// Lets a solid [`Collider`] be pushed. Two bodies share a correction by inverse mass.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[doc(alias = "RigidBody")]
pub struct CollisionBody {
    /// `Dynamic` by default.
    pub motion: BodyType,
    /// Positive, and 1 by default.
    pub mass: f32,
    /// While this is true, the body passes through [one-way](Collider::one_way) walls.
    pub drops_through: bool,
}

impl Default for CollisionBody {
    fn default() -> Self {
        Self::dynamic(1.0)
    }
}

impl CollisionBody {
    /// A body that is never pushed.
    pub const STATIC: Self = Self {
        motion: BodyType::Static,
        mass: 1.0,
        drops_through: false,
    };

    /// A body that can be pushed.
    pub fn dynamic(mass: f32) -> Self {
        Self {
            motion: BodyType::Dynamic,
            mass,
            drops_through: false,
        }
    }

    /// The weight by which the body shares a correction with another: `1 / mass`, or 0 for a static
    /// body.
    ///
    /// Fails if the mass is out of range, so this also validates a body before it is spawned.
    pub fn inverse_mass(&self) -> Result<f32, ColliderError> {
        // Within these bounds the sum of two inverse masses is finite and not zero.
        if !(1e-30..=1e30).contains(&self.mass) {
            return Err(ColliderError::Mass);
        }
        Ok(match self.motion {
            BodyType::Dynamic => self.mass.recip(),
            BodyType::Static => 0.0,
        })
    }
}

/// Says whether a body is carried by a moving wall that it stands on.
///
/// Without this component, a body is carried while it presses down on the wall, as gravity makes it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Deserialize)]
pub enum Riding {
    /// For a world that is seen from above, where nothing stands on a wall.
    Never,
    /// For a controller that rests on the ground without pressing into it.
    Always,
}

/// Makes a collider meet every trigger on its way, however slowly it moves.
///
/// Without it, the way is tested only when a step is longer than the collider is wide, so a slower
/// one can graze a corner unnoticed. Walls stop a body at any speed, with or without it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[doc(alias = "ccd", alias = "continuous", alias = "bullet")]
pub struct Swept;

/// Why a collider takes no part in a pass.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColliderError {
    /// A dimension is not positive.
    #[error("a collider's width, height or radius must be greater than 0")]
    Size,
    /// A capsule is lower than it is wide.
    #[error("a capsule's height is from end to end, so it must be at least twice its radius")]
    ShortCapsule,
    /// A polygon has more than [`PolygonPoints::MAX`] points.
    #[error(
        "a polygon is limited to {} points; split it into several",
        PolygonPoints::MAX
    )]
    TooManyPoints,
    /// A polygon's points lie on one line.
    #[error("a polygon needs at least 3 points that are not on one line")]
    NoArea,
    /// A polygon turns inwards at this point, counting from 1.
    #[error("a polygon must be convex, and this one is concave at its point {0}; split it there")]
    Concave(usize),
    /// A polygon's sides cross each other.
    #[error("a polygon must be convex, and this one's sides cross")]
    SidesCross,
    /// A tile's shape reaches out of its tile.
    #[error("a tile's shape must fit inside the tile, whose centre is (0, 0)")]
    OutsideTile,
    /// The collider is on no layer.
    #[error("a collider's layer must not be 0")]
    Layer,
    /// A circle's two scales differ.
    #[error("a circle collider must be scaled equally on both axes")]
    UnevenCircle,
    /// The collider's position or size is not finite, or too large to compute with.
    #[error("a collider's position and size must be finite, and below 1e15")]
    NonFinite,
    /// The body's mass is not positive and finite.
    #[error("a body's mass must be between 1e-30 and 1e30")]
    Mass,
}

impl ColliderError {
    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::Size | Self::ShortCapsule | Self::OutsideTile => "collider-size",
            Self::TooManyPoints | Self::NoArea | Self::Concave(_) | Self::SidesCross => "polygon",
            Self::Layer => "collider-layer",
            Self::UnevenCircle => "uneven-circle",
            Self::NonFinite => "non-finite",
            Self::Mass => "body-mass",
        }
    }
}
