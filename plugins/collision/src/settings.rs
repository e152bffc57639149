//! The limits on the work of a pass.

use bevy::prelude::*;

/// Limits on the work that one pass of collision does.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct CollisionSettings {
    /// How many times the solver pushes bodies apart: 6 by default, and kept within 1 to 32.
    pub iterations: u8,
    /// How many pairs, and how many tile contacts, a pass accepts freely: 262,144 by default.
    ///
    /// Past that, each collider gets only 16 more, so a pile-up cannot starve the rest of the
    /// world.
    pub max_contacts: usize,
    /// How much of a collider's travel is tested in one pass: 16,384 units. A body stops there.
    pub max_sweep: f32,
}

impl Default for CollisionSettings {
    fn default() -> Self {
        Self {
            iterations: 6,
            max_contacts: 1 << 18,
            max_sweep: 16_384.0,
        }
    }
}
