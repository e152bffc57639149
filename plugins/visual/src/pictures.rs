//! The game's images and font, read the same way for every renderer.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Arc;

use ab_glyph::FontArc;
use bevy::prelude::*;
use glyphstage_core::{FileError, GameFiles};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use thiserror::Error;

use crate::{Frame, Sheet, Source};

const MAX_IMAGE_SIDE: u32 = 8192;

/// Why an image, a frame of it or a font cannot be shown.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
#[doc(hidden)]
pub enum PictureError {
    /// The file cannot be read.
    #[error(transparent)]
    File(Arc<FileError>),
    /// It is no PNG, or too large.
    #[error("it is not a PNG image of at most {MAX_IMAGE_SIDE} pixels a side: {0}")]
    Decode(String),
    /// It is no font.
    #[error("it is not a TrueType or OpenType font")]
    NoFont,
    /// Frames of this size do not cover it exactly.
    #[error("frames of {}×{} do not divide its {}×{} pixels", frame.x, frame.y, image.x, image.y)]
    Uneven {
        /// The image's size.
        image: UVec2,
        /// The size of a frame.
        frame: UVec2,
    },
    /// It has no frame of this number or name.
    #[error("it has no frame {frame} among its {count}")]
    NoFrame {
        /// The frame that was asked for.
        frame: Frame,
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

#[derive(Clone, Copy)]
struct Summary {
    size: UVec2,
    color: Srgba,
}

impl Summary {
    fn of(pixels: &RgbaImage) -> Self {
        let mut sums = [0_u64; 4];
        for &image::Rgba([red, green, blue, alpha]) in pixels.pixels() {
            for (sum, channel) in sums.iter_mut().zip([red, green, blue, 1]) {
                *sum += u64::from(channel) * u64::from(alpha);
            }
        }
        let [red, green, blue, _] = sums.map(|sum| (sum / sums[3].max(1)) as u8);
        Self {
            size: pixels.dimensions().into(),
            color: Srgba::rgb_u8(red, green, blue),
        }
    }
}

/// What is known of the images that have been asked for. It keeps none of their pixels.
#[derive(Resource, Default)]
#[doc(hidden)]
pub struct Pictures(BTreeMap<String, Result<Summary, PictureError>>);

impl Pictures {
    /// Reads the pixels of an image.
    pub fn decode(files: &GameFiles, path: &str) -> Result<RgbaImage, PictureError> {
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) =
            (Some(MAX_IMAGE_SIDE), Some(MAX_IMAGE_SIDE));
        let mut reader =
            ImageReader::with_format(Cursor::new(read(files, path)?), ImageFormat::Png);
        reader.limits(limits);
        let image = reader
            .decode()
            .map_err(|error| PictureError::Decode(error.to_string()))?;
        Ok(image.into_rgba8())
    }

    /// Reads a font.
    pub fn font(files: &GameFiles, path: &str) -> Result<FontArc, PictureError> {
        FontArc::try_from_vec(read(files, path)?).map_err(|_| PictureError::NoFont)
    }

    /// The pixels of its image that a source shows, unless it is a shape.
    pub fn region(
        &mut self,
        files: &GameFiles,
        source: &Source,
    ) -> Result<Option<URect>, PictureError> {
        Ok(match source {
            Source::Sheet(sheet) => Some(self.frame(files, sheet, &sheet.frame)?),
            Source::Image(path) => Some(URect::from_corners(
                UVec2::ZERO,
                self.summary(files, path)?.size,
            )),
            _ => None,
        })
    }

    /// The pixels of any frame of a sheet.
    pub fn frame(
        &mut self,
        files: &GameFiles,
        sheet: &Sheet,
        frame: &Frame,
    ) -> Result<URect, PictureError> {
        sheet.locate(frame, self.summary(files, &sheet.image)?.size)
    }

    /// The size of an image in pixels.
    pub fn size(&mut self, files: &GameFiles, path: &str) -> Result<UVec2, PictureError> {
        Ok(self.summary(files, path)?.size)
    }

    /// The mean colour of what is opaque in an image.
    /// The paths that it has been asked about.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn color(&mut self, files: &GameFiles, path: &str) -> Option<Srgba> {
        Some(self.summary(files, path).ok()?.color)
    }

    fn summary(&mut self, files: &GameFiles, path: &str) -> Result<Summary, PictureError> {
        if let Some(known) = self.0.get(path) {
            return known.clone();
        }
        let summary = Self::decode(files, path).map(|pixels| Summary::of(&pixels));
        self.0.insert(path.to_owned(), summary.clone());
        summary
    }
}

fn read(files: &GameFiles, path: &str) -> Result<Vec<u8>, PictureError> {
    let bytes = files.read(path);
    Ok(bytes
        .map_err(|error| PictureError::File(error.into()))?
        .into())
}
