//! An image that holds many frames.

use std::collections::BTreeMap;
use std::fmt;

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_pictures::{Picture, PictureError};
use serde::{Deserialize, Serialize};

/// One frame of a [`Sheet`]. RON writes it as a bare number or string.
#[derive(Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[serde(untagged, expecting = "a frame is a number from 0, or a name")]
pub enum Frame {
    /// Counted from 0: row by row in a grid, and in their order for rectangles.
    Index(u32),
    /// A name that the sheet gives to a frame.
    Name(String),
}

impl Default for Frame {
    fn default() -> Self {
        Self::Index(0)
    }
}

impl From<u32> for Frame {
    fn from(index: u32) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for Frame {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "{index}"),
            Self::Name(name) => write!(f, "`{name}`"),
        }
    }
}

/// How a sheet's image is divided into frames.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
pub(crate) enum Cut {
    Grid(UVec2),
    Rects(Vec<URect>),
}

/// A PNG that is cut into frames, and the frame that shows.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[doc(alias("sprite sheet", "texture atlas"))]
pub struct Sheet {
    /// The image's path in the game's folder.
    pub image: String,
    /// The frame that shows: the first by default.
    pub frame: Frame,
    pub(crate) cut: Cut,
    pub(crate) names: BTreeMap<String, u32>,
}

impl Sheet {
    /// Frames of one size in pixels, which must divide the image exactly.
    pub fn grid(image: impl Into<String>, frame_size: UVec2) -> Self {
        Self::cut(image.into(), Cut::Grid(frame_size))
    }

    /// Frames at these pixels, counted from the top left. They may overlap.
    pub fn rects(image: impl Into<String>, rects: impl IntoIterator<Item = URect>) -> Self {
        Self::cut(image.into(), Cut::Rects(rects.into_iter().collect()))
    }

    /// Gives a frame a name.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>, index: u32) -> Self {
        self.names.insert(name.into(), index);
        self
    }

    /// Chooses the frame that shows.
    #[must_use]
    pub fn showing(mut self, frame: impl Into<Frame>) -> Self {
        self.frame = frame.into();
        self
    }

    /// The names of the sheet's frames.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// The pixels of a frame, in the sheet's own image.
    pub fn region(&self, files: &GameFiles, frame: &Frame) -> Result<URect, PictureError> {
        self.locate(frame, Picture::read(files, &self.image)?.size())
    }

    /// The pixels of a frame, in an image of this size.
    pub fn locate(&self, frame: &Frame, image: UVec2) -> Result<URect, PictureError> {
        let missing = |count| PictureError::NoFrame {
            frame: frame.to_string(),
            count,
        };
        let count = match self.cut {
            Cut::Grid(size) if size.min_element() == 0 || image % size != UVec2::ZERO => {
                return Err(PictureError::Uneven { image, frame: size });
            }
            Cut::Grid(size) => (image / size).element_product(),
            Cut::Rects(ref rects) => rects.len() as u32,
        };
        let index = match frame {
            Frame::Index(index) => Some(*index),
            Frame::Name(name) => self.names.get(name).copied(),
        };
        let index = index.filter(|&index| index < count);
        let index = index.ok_or_else(|| missing(count))?;
        let rect = match self.cut {
            Cut::Grid(size) => {
                let columns = image.x / size.x;
                let corner = uvec2(index % columns, index / columns) * size;
                URect::from_corners(corner, corner + size)
            }
            Cut::Rects(ref rects) => rects[index as usize],
        };
        if rect.is_empty() || rect.max.cmpgt(image).any() {
            return Err(PictureError::Outside { image, index });
        }
        Ok(rect)
    }

    fn cut(image: String, cut: Cut) -> Self {
        Self {
            image,
            frame: Frame::default(),
            cut,
            names: BTreeMap::new(),
        }
    }
}
