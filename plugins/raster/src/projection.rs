//! Maps the world to pixels.

use bevy::prelude::*;
use glyphstage_core::{ScreenPoint, View};

/// Puts points of the world on whole pixels, in the same way in every renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct PixelSnap {
    /// The world point at the grid's top left, snapped.
    pub origin: Vec2,
    exact_origin: Vec2,
    /// Pixels per world unit, or `None` if snapping is off.
    pixels: Option<f32>,
}

impl PixelSnap {
    /// For a view that is drawn with `scale` pixels to each logical pixel, or with `None` not snapped.
    pub fn new(view: &View, scale: Option<f32>) -> Self {
        let exact_origin = *view.screen_to_world(ScreenPoint(Vec2::ZERO));
        let mut snap = Self {
            origin: exact_origin,
            exact_origin,
            pixels: scale.map(|scale| scale * view.scale()),
        };
        snap.origin = snap.to_world(exact_origin);
        snap
    }

    /// Snaps a point to a pixel of the world, so that a still sprite does not shift against the map.
    #[inline]
    pub fn to_world(&self, point: Vec2) -> Vec2 {
        // Positions half-way between pixels are common, and rounding noise must not decide them.
        const TIE_BREAK: f32 = 0.5 + 1.0 / 31.0;
        self.pixels.map_or(point, |pixels| {
            // `Vec2::floor` is two calls into libm, and this is one vector operation.
            let whole = Vec3A::from((point * pixels + TIE_BREAK, 0.0)).floor();
            whole.truncate() / pixels
        })
    }

    /// Snaps a point relative to the view, so that a sprite which moves with the camera does not
    /// jitter on the screen.
    #[inline]
    pub fn to_view(&self, point: Vec2) -> Vec2 {
        self.origin + self.to_world(point - self.exact_origin)
    }
}

pub(crate) struct Projection {
    pub(crate) view: View,
    pub(crate) snap: PixelSnap,
    /// Pixels per world unit along each axis. It is negative for y.
    pub(crate) scale: Vec2,
}

impl Projection {
    pub(crate) fn new(view: View, is_snapping: bool) -> Self {
        Self {
            snap: PixelSnap::new(&view, is_snapping.then_some(1.0)),
            scale: vec2(1.0, -1.0) * view.scale(),
            view,
        }
    }

    pub(crate) fn to_screen(&self, point: Vec2) -> Vec2 {
        (point - self.snap.origin) * self.scale
    }

    /// The world point in the middle of a pixel.
    pub(crate) fn center_of(&self, pixel: IVec2) -> Vec2 {
        (pixel.as_vec2() + 0.5) / self.scale + self.snap.origin
    }
}

/// The first pixel whose centre is past an edge. It stays small enough to add sizes to.
pub(crate) fn pixel_at(edge: Vec2) -> IVec2 {
    const FAR: IVec2 = IVec2::splat(1 << 28);
    (edge - 0.5).ceil().as_ivec2().clamp(-FAR, FAR)
}
