//! A shake that dies away.

use std::f32::consts::TAU;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Shakes the view of the camera that it is on, less and less, and then removes itself.
///
/// A shake uses none of the game's random numbers, and may carry the view past the camera's bounds.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[doc(alias = "screenshake")]
pub struct CameraShake {
    /// The furthest that the view moves along each axis, in world units.
    pub strength: f32,
    /// How long the shake lasts.
    pub seconds: f32,
    /// About how many times a second the view swings to and fro: 12 by default.
    pub frequency: f32,
    elapsed: f32,
}

impl CameraShake {
    /// A shake of up to `strength` world units.
    pub fn new(strength: f32, seconds: f32) -> Self {
        Self {
            strength,
            seconds,
            frequency: 12.0,
            elapsed: 0.0,
        }
    }

    /// Advances the shake, and returns whether it goes on.
    pub(crate) fn advance(&mut self, seconds: f32) -> bool {
        self.elapsed += seconds;
        self.elapsed < self.seconds
    }

    pub(crate) fn offset(&self) -> Vec2 {
        let phase = TAU * self.frequency * self.elapsed;
        // Rates with no simple ratio never trace the same path twice.
        let wave = |rate: f32| ops::sin(phase * rate).midpoint(ops::sin(phase * rate * 0.618));
        let remaining = (1.0 - self.elapsed / self.seconds).max(0.0);
        let offset = vec2(wave(1.0), wave(-1.27)) * self.strength * remaining;
        if offset.is_finite() {
            offset
        } else {
            Vec2::ZERO
        }
    }
}
