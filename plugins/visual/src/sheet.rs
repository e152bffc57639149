//! An image that holds many frames.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_pictures::{Picture, PictureError, SliceKey, SpriteSheet};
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
    /// The file says how.
    Own(Selection),
}

/// What to take from an Aseprite file, each by its name there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct Selection {
    /// The layers and groups to show. With none, those that are visible in the editor show.
    pub layers: Vec<String>,
    /// The one slice to show, with its pivot, and as a nine-slice if it is one.
    pub slice: Option<String>,
    /// A slice whose pivot, or else whose middle, takes the place of the anchor.
    pub pivot: Option<String>,
}

/// A frame as it is found in its image.
pub(crate) struct Found {
    pub(crate) picture: Picture,
    pub(crate) region: URect,
    /// From the region's top left.
    pub(crate) pivot: Option<Vec2>,
    /// The part of the image that stretches, in a nine-slice.
    pub(crate) center: Option<URect>,
}

/// An image that is cut into frames, and the frame that shows.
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

    /// An Aseprite file, or the JSON that the editor exports. A tag names its first frame.
    pub fn aseprite(file: impl Into<String>, selection: Selection) -> Self {
        Self::cut(file.into(), Cut::Own(selection))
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
        Ok(self.find(files, frame)?.region)
    }

    /// Its file's frames and tags, if that is from Aseprite.
    pub(crate) fn timeline(&self, files: &GameFiles) -> Option<Arc<SpriteSheet>> {
        match &self.cut {
            Cut::Own(selection) => SpriteSheet::read(files, &self.image, &selection.layers).ok(),
            _ => None,
        }
    }

    pub(crate) fn find(&self, files: &GameFiles, frame: &Frame) -> Result<Found, PictureError> {
        let Cut::Own(selection) = &self.cut else {
            let picture = Picture::read(files, &self.image)?;
            return Ok(Found {
                region: self.locate(frame, picture.size())?,
                picture,
                pivot: None,
                center: None,
            });
        };
        let sheet = SpriteSheet::read(files, &self.image, &selection.layers)?;
        let tagged = |name: &str| {
            Some(
                *sheet
                    .tags
                    .iter()
                    .find(|tag| tag.name == name)?
                    .frames
                    .start(),
            )
        };
        let index = match frame {
            Frame::Index(index) => Some(*index),
            Frame::Name(name) => self
                .names
                .get(name)
                .copied()
                .or_else(|| tagged(name.as_str())),
        };
        let missing = || PictureError::NoFrame {
            frame: frame.to_string(),
            count: sheet.durations.len() as u32,
        };
        let (index, whole) = index
            .and_then(|index| Some((index, sheet.frame(index)?)))
            .ok_or_else(missing)?;

        let key = |name: &Option<String>| {
            name.as_ref()
                .map(|name| sheet.slice(name, index))
                .transpose()
        };
        let (slice, pivot) = (key(&selection.slice)?, key(&selection.pivot)?);
        let in_image = |area: IRect| {
            let [min, max] = [area.min, area.max]
                .map(|at| whole.min + at.max(IVec2::ZERO).as_uvec2().min(whole.size()));
            URect { min, max }
        };
        let region = slice.map_or(whole, |slice| in_image(slice.bounds));
        if region.is_empty() {
            return Err(PictureError::Outside {
                image: sheet.frame_size,
                index,
            });
        }
        let point_of = |key: SliceKey| {
            key.pivot
                .map_or(key.bounds.as_rect().center(), IVec2::as_vec2)
        };
        let pivot = pivot
            .or(slice.filter(|slice| slice.pivot.is_some()))
            .map(point_of);
        Ok(Found {
            picture: sheet.picture.clone(),
            region,
            pivot: pivot.map(|at| at - (region.min - whole.min).as_vec2()),
            center: slice
                .and_then(|slice| Some(in_image(slice.center?).intersect(region)))
                .filter(|center| !center.is_empty()),
        })
    }

    /// The pixels of a frame, in an image of this size. A sheet from Aseprite needs [`Self::region`].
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
            Cut::Own(_) => return Err(missing(0)),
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
            Cut::Own(_) => URect::EMPTY,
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
