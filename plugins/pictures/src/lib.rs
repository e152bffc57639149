//! A game's images. Each is read and decoded once, and every check and renderer shares the pixels.

#[cfg(feature = "aseprite")]
mod aseprite;
mod sheet;

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy::prelude::*;
use glyphstage_core::{FileError, GameFiles};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use thiserror::Error;

pub use sheet::{Direction, Slice, SliceKey, SpriteSheet, Tag};

const MAX_SIDE: u32 = 8192;
const FORMATS: &str = if cfg!(feature = "formats") {
    "a PNG, JPEG, GIF, BMP, TGA or WebP"
} else {
    "a PNG"
};
/// A small file can hold a huge image, and the pixels are kept. This many take 2 GiB.
const MAX_TOTAL_PIXELS: usize = 1 << 29;

/// Why an image, or a frame of it, cannot be shown.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum PictureError {
    /// The file cannot be read.
    #[error(transparent)]
    File(Arc<FileError>),
    /// The file is no image, or its image is too large.
    #[error("it is not {FORMATS} image of at most {MAX_SIDE} pixels a side: {0}")]
    Decode(String),
    /// A file from Aseprite is damaged, or lacks what was asked for.
    #[error("{0}")]
    Aseprite(String),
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
    /// How the names of image files end.
    pub const SUFFIXES: &[&str] = &[
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".bmp",
        ".tga",
        ".webp",
        ".aseprite",
        ".ase",
        ".json",
    ];

    /// The image at a path, which is decoded only the first time that `files` is asked for it.
    ///
    /// That of a [`SpriteSheet`] has all its frames, the first at the top left.
    pub fn read(files: &GameFiles, path: &str) -> Result<Self, PictureError> {
        files.decoded(path, || {
            if SpriteSheet::is_one(path) {
                return Ok(SpriteSheet::read(files, path, &[])?.picture.clone());
            }
            Self::decode(files, &read(files, path)?, path)
        })
    }

    /// Has [`Self::read`] give an image that is in no file of its own, under a name that no file has.
    pub fn provide(
        files: &GameFiles,
        name: &str,
        make: impl FnOnce() -> RgbaImage,
    ) -> Result<Self, PictureError> {
        files.decoded(name, || Self::counted(files, || Ok(make())))
    }

    /// Like [`Self::provide`], from the bytes of an image file.
    pub fn provide_encoded(
        files: &GameFiles,
        name: &str,
        bytes: &[u8],
    ) -> Result<Self, PictureError> {
        files.decoded(name, || Self::decode(files, bytes, name))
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

    fn decode(files: &GameFiles, bytes: &[u8], name: &str) -> Result<Self, PictureError> {
        let mut limits = Limits::default();
        limits.max_image_width = Some(MAX_SIDE);
        limits.max_image_height = Some(MAX_SIDE);
        let decode = || {
            let named = ImageFormat::from_path(name).unwrap_or(ImageFormat::Png);
            let mut reader =
                ImageReader::with_format(Cursor::new(bytes), named).with_guessed_format()?;
            reader.limits(limits);
            reader.decode()
        };
        Self::counted(files, || {
            decode()
                .map(image::DynamicImage::into_rgba8)
                .map_err(|error| PictureError::Decode(error.to_string()))
        })
    }

    /// Makes a picture, if the game has room for more pixels.
    fn counted(
        files: &GameFiles,
        make: impl FnOnce() -> Result<RgbaImage, PictureError>,
    ) -> Result<Self, PictureError> {
        let TotalPixels(total) = files.decoded("", TotalPixels::default);
        if total.load(Ordering::Relaxed) >= MAX_TOTAL_PIXELS {
            return Err(PictureError::TooMany);
        }
        let pixels = make()?;
        total.fetch_add(pixels.pixels().len(), Ordering::Relaxed);
        Ok(Self {
            mean_color: mean_color(&pixels),
            pixels: Arc::new(pixels),
        })
    }
}

fn read(files: &GameFiles, path: &str) -> Result<Arc<[u8]>, PictureError> {
    files
        .read(path)
        .map_err(|error| PictureError::File(error.into()))
}

/// The path in the game's folder of what `file` calls `relative`. A `..` that leaves the folder stays.
///
/// Editors on Windows may write backslashes.
pub fn path_beside(file: &str, relative: &str) -> String {
    let mut parts: Vec<_> = file.split('/').collect();
    parts.pop();
    for part in relative.split(['/', '\\']).filter(|&part| part != ".") {
        if part == ".." && parts.last().is_some_and(|&last| last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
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
