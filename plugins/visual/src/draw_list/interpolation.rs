//! Poses of the last two ticks, between which a frame interpolates.

use bevy::math::Affine2;
use bevy::prelude::*;

/// An entity's pose in the world at the end of the last two ticks, the older first.
#[derive(Clone, Copy, Debug)]
pub struct Interpolation {
    // Two `Affine2`s would be a quarter padding.
    axes: [Mat2; 2],
    positions: [Vec2; 2],
}

impl Interpolation {
    /// A pose that is the same in both ticks.
    pub fn at_rest(now: Affine2) -> Self {
        Self {
            axes: [now.matrix2; 2],
            positions: [now.translation; 2],
        }
    }

    /// Adds the pose of a new tick, and drops the oldest.
    #[inline]
    pub fn push(&mut self, next: Affine2) {
        let (from, to) = (self.axes[1], next.matrix2);
        // Interpolating the axes through a flip or a sharp turn would squash the sprite flat
        // half-way, so such a change shows at once.
        let is_sharp = from.x_axis.dot(to.x_axis) <= 0.0 || from.y_axis.dot(to.y_axis) <= 0.0;
        self.axes = [if is_sharp { to } else { from }, to];
        self.positions = [self.positions[1], next.translation];
    }

    /// Whether the two positions differ.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.positions[0] != self.positions[1]
    }

    /// The pose at a fraction of the way from the older tick to the newer.
    #[inline]
    pub fn at(&self, fraction: f32) -> Affine2 {
        let Self { axes, positions } = self;
        Affine2 {
            matrix2: axes[0] + (axes[1] - axes[0]) * fraction,
            translation: positions[0] + (positions[1] - positions[0]) * fraction,
        }
    }
}
