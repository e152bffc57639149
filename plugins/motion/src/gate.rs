//! Doors for grid walkers.

use bevy::prelude::*;
use glyphstage_core::SpawnKey;
use serde::{Deserialize, Serialize};

/// An area that no [`GridWalker`](crate::GridWalker) enters while the gate is shut. A walker that
/// is already inside moves freely.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
#[doc(alias = "door", alias = "barrier")]
pub struct Gate {
    /// False by default.
    pub open: bool,
    /// The gate's columns and rows, from the entity's cell to the right and down: 1×1 by default.
    pub size: UVec2,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            open: false,
            size: UVec2::ONE,
        }
    }
}
