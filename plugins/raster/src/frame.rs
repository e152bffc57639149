//! The pixels of a picture.

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_cells::CellColor;
use image::RgbaImage;

use crate::blend::{GAMMA, Pixel, blend, opaque};
use crate::projection::pixel_at;

/// The most pixels on each side. What a larger grid has beyond them is cut off.
const MAX_SIDE: u32 = 8192;

/// A finished picture. Every pixel is opaque.
#[derive(Default)]
pub struct Frame {
    size: UVec2,
    pixels: Vec<Pixel>,
    /// What can be drawn on, with an exclusive maximum.
    pub(crate) clip: IRect,
}

impl Frame {
    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Red, green, blue and opacity for each pixel, row by row.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// A copy, to save or to change.
    pub fn to_image(&self) -> RgbaImage {
        RgbaImage::from_raw(self.size.x, self.size.y, self.bytes().to_vec()).unwrap_or_default()
    }

    /// Gives it a size, and clears it.
    pub(crate) fn begin(&mut self, size: UVec2) {
        self.size = size.min(UVec2::splat(MAX_SIDE));
        self.pixels.clear();
        self.pixels.resize(
            self.size.element_product() as usize,
            opaque(CellColor::DEFAULT_BACKGROUND),
        );
    }

    pub(crate) fn clear_clip(&mut self) {
        self.shade(self.clip, |_| opaque(CellColor::DEFAULT_BACKGROUND));
    }

    pub(crate) fn clip_to(&mut self, world: Rect) {
        self.clip_to_all();
        self.clip = self.clip.intersect(IRect::from_corners(
            pixel_at(world.min),
            pixel_at(world.max),
        ));
    }

    pub(crate) fn clip_to_all(&mut self) {
        self.clip = IRect::from_corners(IVec2::ZERO, self.size.as_ivec2());
    }

    /// The pixels of a row from one column up to another, all inside the clip.
    #[inline]
    pub(crate) fn span(&mut self, y: i32, from: i32, to: i32) -> &mut [Pixel] {
        let start = y as usize * self.size.x as usize;
        &mut self.pixels[start + from as usize..start + to as usize]
    }

    /// Blends what `color` gives for each pixel of an area.
    #[inline]
    pub(crate) fn shade(&mut self, area: IRect, mut color: impl FnMut(IVec2) -> Pixel) {
        let area = area.intersect(self.clip);
        if area.is_empty() {
            return;
        }
        for y in area.min.y..area.max.y {
            for (x, pixel) in (area.min.x..).zip(self.span(y, area.min.x, area.max.x)) {
                blend(pixel, color(ivec2(x, y)));
            }
        }
    }

    /// Draws a region of an image. `to_screen` takes the unit square, with y down, to where it goes.
    pub(crate) fn draw_image(
        &mut self,
        image: &RgbaImage,
        region: URect,
        to_screen: Affine2,
        tint: LinearRgba,
    ) {
        let to_unit = to_screen.inverse();
        if !to_unit.is_finite() || region.is_empty() {
            return;
        }
        let reach = to_screen.matrix2.abs() * Vec2::splat(0.5);
        let center = to_screen.transform_point2(Vec2::splat(0.5));
        let (size, gamma, is_plain) = (region.size().as_vec2(), &*GAMMA, tint == LinearRgba::WHITE);
        let to_texels = Affine2::from_scale(size) * to_unit;
        self.shade(
            IRect::from_corners(pixel_at(center - reach), pixel_at(center + reach)),
            |pixel| {
                let at = to_texels.transform_point2(pixel.as_vec2() + 0.5);
                if !(at.cmpge(Vec2::ZERO) & at.cmplt(size)).all() {
                    return [0; 4];
                }
                let texel = image[(region.min.x + at.x as u32, region.min.y + at.y as u32)].0;
                if is_plain || texel[3] == 0 {
                    texel
                } else {
                    gamma.tint(texel, tint)
                }
            },
        );
    }
}

pub(crate) fn whole(image: &RgbaImage) -> URect {
    URect::new(0, 0, image.width(), image.height())
}
