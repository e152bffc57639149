//! The JSON that Aseprite exports beside an image.

use std::fmt;

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use image::{RgbaImage, imageops};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Timeline, damaged, rect};
use crate::{Direction, Picture, PictureError, Slice, SliceKey, SpriteSheet, Tag, path_beside};

#[derive(Deserialize)]
struct Export {
    #[serde(deserialize_with = "list_or_values")]
    frames: Vec<Frame>,
    meta: Meta,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Area {
    x: i16,
    y: i16,
    w: u16,
    h: u16,
}

impl Area {
    fn corner(self) -> IVec2 {
        ivec2(self.x.into(), self.y.into())
    }

    fn size(self) -> UVec2 {
        uvec2(self.w.into(), self.h.into())
    }
}

#[derive(Deserialize)]
struct Frame {
    #[serde(rename = "frame")]
    in_image: Area,
    #[serde(default)]
    rotated: bool,
    /// Where what was left after trimming lies in the frame.
    #[serde(default, rename = "spriteSourceSize")]
    trimmed: Area,
    #[serde(rename = "sourceSize")]
    whole: Option<Area>,
    duration: Option<u32>,
}

#[derive(Deserialize)]
struct Meta {
    image: String,
    #[serde(default, rename = "frameTags")]
    tags: Vec<RawTag>,
    #[serde(default)]
    slices: Vec<RawSlice>,
}

#[derive(Deserialize)]
#[serde(remote = "Direction", rename_all = "lowercase")]
enum RawDirection {
    Forward,
    Reverse,
    PingPong,
    #[serde(rename = "pingpong_reverse")]
    PingPongReverse,
}

#[derive(Deserialize)]
struct RawTag {
    name: String,
    from: u32,
    to: u32,
    #[serde(with = "RawDirection")]
    direction: Direction,
    /// The editor writes this number as a text.
    repeat: Option<String>,
}

#[derive(Deserialize)]
struct RawSlice {
    name: String,
    keys: Vec<RawKey>,
}

#[derive(Deserialize)]
struct RawKey {
    frame: u32,
    bounds: Area,
    center: Option<Area>,
    pivot: Option<Area>,
}

/// The frames are a list, or an object whose order counts.
fn list_or_values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Frame>, D::Error> {
    struct Frames;
    impl<'de> Visitor<'de> for Frames {
        type Value = Vec<Frame>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list of frames, or frames by name")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Frame>, A::Error> {
            std::iter::from_fn(|| items.next_element().transpose()).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Vec<Frame>, A::Error> {
            let entries = std::iter::from_fn(|| entries.next_entry::<IgnoredAny, _>().transpose());
            entries.map(|entry| Ok(entry?.1)).collect()
        }
    }
    deserializer.deserialize_any(Frames)
}

fn tag_of(raw: RawTag) -> Result<Tag, PictureError> {
    let passes = raw.repeat.map(|text| text.parse::<u16>()).transpose();
    let passes = passes.map_err(|_| {
        damaged(format!(
            "the `repeat` of its tag `{}` is no whole number up to 65535",
            raw.name
        ))
    })?;
    Ok(Tag {
        name: raw.name,
        frames: raw.from..=raw.to,
        direction: raw.direction,
        passes: passes.filter(|&passes| passes > 0),
    })
}

fn slice_of(raw: RawSlice) -> Slice {
    let key = |RawKey {
                   frame,
                   bounds,
                   center,
                   pivot,
               }| SliceKey {
        frame,
        bounds: rect(bounds.corner(), bounds.size()),
        center: center.map(|center| rect(bounds.corner() + center.corner(), center.size())),
        pivot: pivot.map(|pivot| bounds.corner() + pivot.corner()),
    };
    Slice {
        name: raw.name,
        keys: raw.keys.into_iter().map(key).collect(),
    }
}

pub(super) fn read(files: &GameFiles, path: &str) -> Result<SpriteSheet, PictureError> {
    let text = files
        .read_text(path)
        .map_err(|error| PictureError::File(error.into()))?;
    let Export { frames, meta } = serde_json::from_str(&text).map_err(|error| {
        damaged(format!(
            "it is not a sheet as Aseprite exports one: {error}"
        ))
    })?;
    if SpriteSheet::is_one(&meta.image) {
        return Err(damaged(format!(
            "its image `{}` must be a plain one",
            meta.image
        )));
    }
    // Older editors write the whole path that the image had when it was exported.
    let is_absolute = meta.image.starts_with('/') || meta.image.contains(':');
    let relative = meta
        .image
        .rsplit(['/', '\\'])
        .next()
        .filter(|_| is_absolute)
        .unwrap_or(&meta.image);
    let picture = Picture::read(files, &path_beside(path, relative))
        .map_err(|error| damaged(format!("{}: {error}", meta.image)))?;
    let sizes = frames
        .iter()
        .map(|frame| frame.whole.unwrap_or(frame.in_image).size());
    let frame_size = sizes.fold(UVec2::ZERO, UVec2::max);
    let timeline = Timeline {
        frame_size,
        durations: frames
            .iter()
            .map(|frame| frame.duration.unwrap_or(100))
            .collect(),
        tags: meta
            .tags
            .into_iter()
            .map(tag_of)
            .collect::<Result<_, _>>()?,
        slices: meta.slices.into_iter().map(slice_of).collect(),
    };
    timeline.into_sheet(files, |index| {
        let Frame {
            in_image,
            rotated,
            trimmed,
            ..
        } = frames[index];
        let size = in_image.size().min(frame_size);
        let size = if rotated { size.yx() } else { size };
        let corner = UVec2::try_from(in_image.corner())
            .ok()
            .filter(|&corner| (corner + size).cmple(picture.size()).all());
        let corner = corner.ok_or(PictureError::Outside {
            image: picture.size(),
            index: index as u32,
        })?;
        let part =
            imageops::crop_imm(&**picture.pixels(), corner.x, corner.y, size.x, size.y).to_image();
        let mut frame = RgbaImage::new(frame_size.x, frame_size.y);
        imageops::replace(
            &mut frame,
            &if rotated {
                imageops::rotate270(&part)
            } else {
                part
            },
            trimmed.x.into(),
            trimmed.y.into(),
        );
        Ok(frame)
    })
}
