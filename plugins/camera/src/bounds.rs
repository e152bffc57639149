//! Keeps a camera's view inside an area.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The area that a camera's view stays inside. If the view is larger, the area is centred in it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[doc(alias = "limits", alias = "confiner")]
pub struct CameraBounds(pub Rect);

/// The positions from which a camera sees nothing outside its bounds.
#[derive(Clone, Copy)]
pub(crate) struct PositionLimits(Option<Rect>);

impl PositionLimits {
    /// `visible` is what the camera shows, relative to its position.
    pub(crate) fn new(bounds: Option<&CameraBounds>, visible: Rect) -> Self {
        Self(bounds.map(|CameraBounds(bounds)| {
            let (min, max) = (bounds.min - visible.min, bounds.max - visible.max);
            // On an axis where the view is larger than the bounds, both ends meet in the middle.
            let middle = min.midpoint(max);
            Rect {
                min: min.min(middle),
                max: max.max(middle),
            }
        }))
    }

    pub(crate) fn clamp(self, point: Vec2) -> Vec2 {
        self.0
            .map_or(point, |limits| point.max(limits.min).min(limits.max))
    }
}
