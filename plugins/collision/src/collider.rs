//! The components that make an entity collide.

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, planar};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::geometry::{WorldShape, overlap};
use crate::tracking::{SlotHint, SweepOrigin};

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
}

fn default_side() -> f32 {
    32.0
}

fn default_radius() -> f32 {
    16.0
}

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
        let shape = WorldShape::of(self, to_world).ok().flatten();
        shape.is_some_and(|shape| overlap(&shape, &area, 0.0).is_some())
    }

    /// Says why a pass would skip this collider under `transform`, if it would.
    pub fn check(&self, transform: &Transform) -> Result<(), ColliderError> {
        WorldShape::of(self, &planar(transform)).map(drop)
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
    };

    /// A body that can be pushed.
    pub fn dynamic(mass: f32) -> Self {
        Self {
            motion: BodyType::Dynamic,
            mass,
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

/// Tests the whole of a collider's travel since the last pass, not only where it ends.
///
/// A swept collider never misses a trigger. If it is a solid body it never passes a wall either,
/// and slides along it. To jump, use [`Teleport`](glyphstage_core::Teleport).
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(SweepOrigin)]
#[doc(alias = "ccd", alias = "continuous", alias = "bullet")]
pub struct Swept;

/// Why a collider takes no part in a pass.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColliderError {
    /// A dimension is not positive.
    #[error("a collider's width, height or radius must be greater than 0")]
    Size,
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
            Self::Size => "collider-size",
            Self::Layer => "collider-layer",
            Self::UnevenCircle => "uneven-circle",
            Self::NonFinite => "non-finite",
            Self::Mass => "body-mass",
        }
    }
}
