//! What art is made from.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_pictures::{Picture, PictureError, SpriteSheet};
use serde::{Deserialize, Serialize};

use crate::sheet::{Cut, Found};
use crate::{Frame, Selection, Sheet};

/// What a [`Renderable`](crate::Renderable) shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[serde(try_from = "RawSource", into = "RawSource")]
#[non_exhaustive]
pub enum Source {
    /// A filled rectangle.
    #[default]
    Box,
    /// A filled circle, as wide as the shorter side.
    Circle,
    /// A filled triangle that points up.
    Triangle,
    /// A filled hexagon with a corner at the top.
    Hexagon,
    /// The whole of an image, by its path in the game's folder.
    Image(String),
    /// One frame of an image.
    Sheet(Sheet),
}

impl Source {
    /// The pixels of its image that the source shows, unless it is a shape.
    pub fn region(&self, files: &GameFiles) -> Result<Option<URect>, PictureError> {
        Ok(self.find(files)?.map(|found| found.region))
    }

    pub(crate) fn find(&self, files: &GameFiles) -> Result<Option<Found>, PictureError> {
        Ok(match self {
            Self::Sheet(sheet) => Some(sheet.find(files, &sheet.frame)?),
            Self::Image(path) if SpriteSheet::is_one(path) => {
                Some(Sheet::aseprite(path, default()).find(files, &default())?)
            }
            Self::Image(path) => {
                let picture = Picture::read(files, path)?;
                Some(Found {
                    region: URect::from_corners(UVec2::ZERO, picture.size()),
                    picture,
                    pivot: None,
                    center: None,
                })
            }
            _ => None,
        })
    }

    /// The path of the image, or `None` for a shape.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Image(image) | Self::Sheet(Sheet { image, .. }) => Some(image),
            _ => None,
        }
    }
}

impl From<Sheet> for Source {
    fn from(sheet: Sheet) -> Self {
        Self::Sheet(sheet)
    }
}

/// How RON spells a [`Source`].
#[derive(Deserialize, Serialize)]
#[serde(rename = "Source", deny_unknown_fields)]
enum RawSource {
    Box,
    Circle,
    Triangle,
    Hexagon,
    Image(String),
    Sheet {
        image: String,
        frame_size: Option<UVec2>,
        /// Left, top, width and height.
        rects: Option<Vec<[u16; 4]>>,
        #[serde(default)]
        names: BTreeMap<String, u32>,
        #[serde(default)]
        frame: Frame,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        layers: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        slice: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pivot: Option<String>,
    },
}

impl From<Source> for RawSource {
    fn from(source: Source) -> Self {
        match source {
            Source::Box => Self::Box,
            Source::Circle => Self::Circle,
            Source::Triangle => Self::Triangle,
            Source::Hexagon => Self::Hexagon,
            Source::Image(path) => Self::Image(path),
            Source::Sheet(Sheet {
                image,
                frame,
                cut,
                names,
            }) => {
                let written = |rect: URect| {
                    [rect.min.x, rect.min.y, rect.width(), rect.height()].map(|it| it as u16)
                };
                let (
                    frame_size,
                    rects,
                    Selection {
                        layers,
                        slice,
                        pivot,
                    },
                ) = match cut {
                    Cut::Grid(size) => (Some(size), None, default()),
                    Cut::Rects(rects) => (
                        None,
                        Some(rects.into_iter().map(written).collect()),
                        default(),
                    ),
                    Cut::Own(selection) => (None, None, selection),
                };
                Self::Sheet {
                    image,
                    frame_size,
                    rects,
                    names,
                    frame,
                    layers,
                    slice,
                    pivot,
                }
            }
        }
    }
}

impl TryFrom<RawSource> for Source {
    type Error = &'static str;

    fn try_from(raw: RawSource) -> Result<Self, Self::Error> {
        Ok(match raw {
            RawSource::Box => Self::Box,
            RawSource::Circle => Self::Circle,
            RawSource::Triangle => Self::Triangle,
            RawSource::Hexagon => Self::Hexagon,
            RawSource::Image(path) => Self::Image(path),
            RawSource::Sheet {
                image,
                frame_size,
                rects,
                names,
                frame,
                layers,
                slice,
                pivot,
            } => {
                let selection = Selection {
                    layers,
                    slice,
                    pivot,
                };
                let sheet = match (frame_size, rects) {
                    (None, None) if SpriteSheet::is_one(&image) => {
                        Sheet::aseprite(image, selection)
                    }
                    _ if selection != Selection::default() => {
                        return Err(
                            "`layers`, `slice` and `pivot` are for a file from Aseprite, with no `frame_size` or `rects`",
                        );
                    }
                    (Some(size), None) => Sheet::grid(image, size),
                    (None, Some(rects)) => Sheet::rects(image, rects.into_iter().map(to_rect)),
                    _ => return Err("a `Sheet` has either a `frame_size` or `rects`"),
                };
                let name = |sheet: Sheet, (name, index)| sheet.with_name(name, index);
                names.into_iter().fold(sheet, name).showing(frame).into()
            }
        })
    }
}

fn to_rect(written: [u16; 4]) -> URect {
    let [left, top, width, height] = written.map(u32::from);
    URect::new(left, top, left + width, top + height)
}
