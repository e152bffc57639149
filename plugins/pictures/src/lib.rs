//! A game's images. Each is read and decoded once, and every check and renderer shares the pixels.

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy::prelude::*;
use glyphstage_core::{FileError, GameFiles};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use thiserror::Error;

const MAX_SIDE: u32 = 8192;
/// A small file can hold a huge image, and the pixels are kept. This many take 2 GiB.
const MAX_TOTAL_PIXELS: usize = 1 << 29;

/// Why an image, or a frame of it, cannot be shown.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum PictureError {
    /// The file cannot be read.
    #[error(transparent)]
    File(Arc<FileError>),
    /// The file is no PNG, or its image is too large.
    #[error("it is not a PNG image of at most {MAX_SIDE} pixels a side: {0}")]
    Decode(String),
    /// The game's other images have taken all the room.
    #[error("a game's images are limited to {MAX_TOTAL_PIXELS} pixels in all")]
    TooMany,
    /// Frames of this size do not cover the image exactly.
    #[error("frames of {}×{} do not divide its {}×{} pixels", frame.x, frame.y, image.x, image.y)]
    Uneven {
        /// The image's size.
        image: UVec2,
        /// The size of a frame.
        frame: UVec2,
    },
    /// The image has no frame of this number or name.
    #[error("it has no frame {frame} among its {count}")]
    NoFrame {
        /// The frame that was asked for.
        frame: String,
        /// How many there are.
        count: u32,
    },
    /// A frame's rectangle is empty, or reaches past the image.
    #[error("frame {index} is empty, or not inside its {}×{} pixels", image.x, image.y)]
    Outside {
        /// The image's size.
        image: UVec2,
        /// The frame's number.
        index: u32,
    },
}

/// One decoded image. Clones share its pixels.
#[derive(Clone, Debug)]
pub struct Picture {
    pixels: Arc<RgbaImage>,
    mean_color: [u8; 3],
}

/// How many pixels a game's images have come to.
#[derive(Clone, Default)]
struct TotalPixels(Arc<AtomicUsize>);

impl Picture {
    /// The PNG at a path, which is decoded only the first time that `files` is asked for it.
    pub fn read(files: &GameFiles, path: &str) -> Result<Self, PictureError> {
        files.decoded(path, || Self::decode(files, path))
    }

    /// The picture's pixels.
    pub fn pixels(&self) -> &Arc<RgbaImage> {
        &self.pixels
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.pixels.dimensions().into()
    }

    /// The mean colour of what is opaque in it.
    pub fn mean_color(&self) -> [u8; 3] {
        self.mean_color
    }

    fn decode(files: &GameFiles, path: &str) -> Result<Self, PictureError> {
        let bytes = files
            .read(path)
            .map_err(|error| PictureError::File(error.into()))?;
        let TotalPixels(total) = files.decoded("", TotalPixels::default);
        if total.load(Ordering::Relaxed) >= MAX_TOTAL_PIXELS {
            return Err(PictureError::TooMany);
        }
        let mut limits = Limits::default();
        limits.max_image_width = Some(MAX_SIDE);
        limits.max_image_height = Some(MAX_SIDE);
        let mut reader = ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png);
        reader.limits(limits);
        let image = reader.decode();
        let pixels = image
            .map_err(|error| PictureError::Decode(error.to_string()))?
            .into_rgba8();
        total.fetch_add(pixels.pixels().len(), Ordering::Relaxed);
        Ok(Self {
            mean_color: mean_color(&pixels),
            pixels: Arc::new(pixels),
        })
    }
}

fn mean_color(pixels: &RgbaImage) -> [u8; 3] {
    let mut sums = [0_u64; 4];
    for &image::Rgba([red, green, blue, alpha]) in pixels.pixels() {
        for (sum, channel) in sums.iter_mut().zip([red, green, blue, 1]) {
            *sum += u64::from(channel) * u64::from(alpha);
        }
    }
    let [red, green, blue, _] = sums.map(|sum| (sum / sums[3].max(1)) as u8);
    [red, green, blue]
}
