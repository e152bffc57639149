//! The pixels of a tile.

use bevy::prelude::*;
use image::{Rgba, RgbaImage, imageops};
use serde::{Deserialize, Serialize};

/// An image that is cut into frames of one size, counted row by row from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "atlas", alias = "spritesheet")]
pub struct TileSheet {
    /// The image's path in the game's folder.
    pub image: String,
    /// A frame's size in pixels.
    pub frame_size: UVec2,
    /// The frames in a row.
    pub columns: u32,
    /// The pixels before the first row and column.
    pub margin: u32,
    /// The pixels between frames.
    pub spacing: u32,
}

impl TileSheet {
    /// A sheet whose frames touch each other and its edges.
    pub fn new(image: impl Into<String>, frame_size: UVec2, columns: u32) -> Self {
        Self {
            image: image.into(),
            frame_size,
            columns,
            margin: 0,
            spacing: 0,
        }
    }

    /// Sets [`Self::margin`] and [`Self::spacing`].
    #[must_use]
    pub fn with_gaps(mut self, margin: u32, spacing: u32) -> Self {
        self.margin = margin;
        self.spacing = spacing;
        self
    }

    /// The columns and rows of whole frames that an image of this size has room for.
    pub fn fit(&self, image_size: UVec2) -> UVec2 {
        let [margin, spacing] = [self.margin, self.spacing].map(UVec2::splat);
        let room = image_size.saturating_sub(margin).saturating_add(spacing);
        room / self.pitch().max(UVec2::ONE)
    }

    /// The art of the frame with this index.
    pub fn frame(&self, index: u32) -> TileArt {
        let columns = self.columns.max(1);
        let offset = uvec2(index % columns, index / columns).saturating_mul(self.pitch());
        let min = offset.saturating_add(UVec2::splat(self.margin));
        let max = min.saturating_add(self.frame_size);
        TileArt::new(&self.image, URect { min, max })
    }

    fn pitch(&self) -> UVec2 {
        self.frame_size.saturating_add(UVec2::splat(self.spacing))
    }
}

/// What a window shows for a tile: a part of an image.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TileArt {
    /// The image's path in the game's folder.
    pub image: String,
    /// The part to show, from the image's top left.
    pub pixels: URect,
    /// Swaps the art's rows and columns, before the other flips. With `flip_x`, it turns clockwise.
    pub flip_diagonal: bool,
    /// Mirrors the art left to right.
    pub flip_x: bool,
    /// Mirrors the art top to bottom.
    pub flip_y: bool,
    /// Multiplies the art's red, green, blue and opacity.
    pub tint: [u8; 4],
    /// A colour key: pixels of this colour are transparent.
    pub transparent: Option<[u8; 3]>,
    /// What the art covers, in world units from the bottom left of its cell. `None` is just the
    /// cell.
    pub area: Option<Rect>,
}

impl TileArt {
    /// These pixels of an image, stretched over the cell.
    pub fn new(image: impl Into<String>, pixels: URect) -> Self {
        Self {
            image: image.into(),
            pixels,
            flip_diagonal: false,
            flip_x: false,
            flip_y: false,
            tint: [u8::MAX; 4],
            transparent: None,
            area: None,
        }
    }

    /// Sets [`Self::area`].
    #[must_use]
    pub fn covering(mut self, area: Rect) -> Self {
        self.area = Some(area);
        self
    }

    /// Whether [`Self::pixels`] lies within an image of this size.
    pub fn fits(&self, image_size: UVec2) -> bool {
        !self.pixels.is_empty() && self.pixels.max.cmple(image_size).all()
    }

    /// Cuts the art out of its `image`, and applies the flips, the colour key and the tint.
    ///
    /// These are the pixels to put in a texture, or to give to
    /// [`TileFace::blocks`](crate::TileFace::blocks). Returns `None` if the art does not fit in the
    /// image.
    pub fn cut_from(&self, image: &RgbaImage) -> Option<RgbaImage> {
        if !self.fits(image.dimensions().into()) {
            return None;
        }
        let (min, size) = (self.pixels.min, self.pixels.size());
        let mut art = imageops::crop_imm(image, min.x, min.y, size.x, size.y).to_image();
        if self.flip_diagonal {
            art = RgbaImage::from_fn(size.y, size.x, |x, y| art[(y, x)]);
        }
        if self.flip_x {
            imageops::flip_horizontal_in_place(&mut art);
        }
        if self.flip_y {
            imageops::flip_vertical_in_place(&mut art);
        }
        for Rgba(channels) in art.pixels_mut() {
            if self.transparent.is_some_and(|key| channels[..3] == key) {
                *channels = [0; 4];
            }
            for (channel, tint) in channels.iter_mut().zip(self.tint) {
                *channel = (u16::from(*channel) * u16::from(tint) / 255) as u8;
            }
        }
        Some(art)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_skip_the_margin_and_the_spacing() {
        let sheet = TileSheet::new("a.png", uvec2(32, 16), 8).with_gaps(3, 2);
        assert_eq!(sheet.frame(9).pixels, URect::new(37, 21, 69, 37));
        assert_eq!(sheet.fit(uvec2(69, 36)), uvec2(2, 1));
        assert!(!sheet.frame(u32::MAX).fits(UVec2::splat(8192)));
    }

    #[test]
    fn the_diagonal_flip_comes_first() {
        let image = RgbaImage::from_fn(3, 2, |x, y| Rgba([(x + 3 * y) as u8, 0, 0, 255]));
        let mut art = TileArt::new("a.png", URect::new(0, 0, 3, 2));
        (art.flip_diagonal, art.flip_x) = (true, true);
        let turned = art.cut_from(&image).unwrap();
        let reds: Vec<_> = turned.pixels().map(|pixel| pixel[0]).collect();
        assert_eq!((turned.width(), reds), (2, vec![3, 0, 4, 1, 5, 2]));
    }
}
