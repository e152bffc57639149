//! The direction and speed that everything else in this crate steers.

use bevy::prelude::*;
use glyphstage_core::SpawnKey;
use serde::{Deserialize, Serialize};

/// Adds `direction × speed × delta` to the position on every step.
///
/// A step that would not be finite is reported as a fault, and the entity stays where it is. On a
/// [`GridWalker`](crate::GridWalker), the same motion is made in whole steps.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
#[doc(alias = "velocity")]
pub struct Motion {
    /// The direction is not normalised, so its length scales the speed.
    pub direction: Vec2,
    /// Units per second.
    pub speed: f32,
}

impl Motion {
    /// Moves along `direction` at `speed`.
    pub fn new(direction: Vec2, speed: f32) -> Self {
        Self { direction, speed }
    }
}
