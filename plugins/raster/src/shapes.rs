//! Draws the shapes other than boxes, in white so that a sprite's colour tints them.

use bevy::prelude::*;
use glyphstage_visual::Source;
use image::{Rgba, RgbaImage};

const HALF_SIDE: u32 = 256;

/// A shape that a [`Source`] can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Shape {
    Circle,
    Triangle,
    Hexagon,
}

impl Shape {
    /// The shape of a source, unless that is a box or an image.
    pub fn of(source: &Source) -> Option<Self> {
        match source {
            Source::Circle => Some(Self::Circle),
            Source::Triangle => Some(Self::Triangle),
            Source::Hexagon => Some(Self::Hexagon),
            _ => None,
        }
    }

    /// The shape in white, filling a square.
    pub fn draw(self) -> RgbaImage {
        RgbaImage::from_fn(2 * HALF_SIDE, 2 * HALF_SIDE, |x, y| {
            let point = (uvec2(x, y).as_vec2() + 0.5) / HALF_SIDE as f32 - 1.0;
            let coverage = 0.5 + self.signed_distance(point) * HALF_SIDE as f32;
            Rgba([255, 255, 255, (coverage * 255.0) as u8])
        })
    }

    /// How far a point is inside the shape, which spans −1 to 1 with y down.
    fn signed_distance(self, point: Vec2) -> f32 {
        let slope = vec2(2.0, 1.0).length();
        match self {
            Self::Circle => 1.0 - point.length(),
            Self::Triangle => (point.y + 1.0 - 2.0 * point.x.abs()) / slope,
            Self::Hexagon => (2.0 - point.x.abs() - 2.0 * point.y.abs()) / slope,
        }
    }
}

/// A white copy of an image with the same opacity, which a tint fills with one colour.
pub fn silhouette(image: &RgbaImage) -> RgbaImage {
    let mut white = image.clone();
    for pixel in white.pixels_mut() {
        pixel.0[..3].fill(u8::MAX);
    }
    white
}
