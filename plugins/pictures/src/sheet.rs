//! A file that says by itself how it is cut into frames.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::GameFiles;

use crate::{Picture, PictureError};

/// The frames of an Aseprite file, or of the JSON and the image that the editor exports.
#[derive(Debug)]
#[non_exhaustive]
pub struct SpriteSheet {
    /// The frames, row by row.
    pub picture: Picture,
    /// The size of each.
    pub frame_size: UVec2,
    /// How long each shows, in milliseconds.
    pub durations: Vec<u32>,
    /// Its runs of frames.
    pub tags: Vec<Tag>,
    /// Its named areas.
    pub slices: Vec<Slice>,
}

/// The way that a [`Tag`] plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the editor's")]
pub enum Direction {
    Forward,
    Reverse,
    PingPong,
    PingPongReverse,
}

/// A named run of frames.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tag {
    /// Its name.
    pub name: String,
    /// Its frames.
    pub frames: std::ops::RangeInclusive<u32>,
    /// The way that it plays.
    pub direction: Direction,
    /// How many times it goes from one end to the other, or `None` for ever.
    pub passes: Option<u16>,
}

impl Tag {
    /// Its frames in the order they show: to the end, or else for one loop.
    pub fn steps(&self) -> Vec<u32> {
        use Direction::{PingPong, PingPongReverse, Reverse};
        let mut pass: Vec<_> = self.frames.clone().collect();
        if matches!(self.direction, Reverse | PingPongReverse) {
            pass.reverse();
        }
        if !matches!(self.direction, PingPong | PingPongReverse) || pass.len() == 1 {
            return pass.repeat(self.passes.unwrap_or(1).into());
        }
        // The frame at each turn shows once.
        let mut steps = pass.clone();
        for _ in 1..self.passes.unwrap_or(2) {
            pass.reverse();
            steps.extend(pass.iter().skip(1));
        }
        steps.truncate(steps.len().saturating_sub(self.passes.is_none().into()));
        steps
    }
}

/// A named area of the frames.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slice {
    /// Its name.
    pub name: String,
    /// Each holds from its frame on.
    pub keys: Vec<SliceKey>,
}

/// A [`Slice`] from one frame on. All its pixels count from the frame's top left.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SliceKey {
    /// The first frame for which it holds.
    pub frame: u32,
    /// Its area.
    pub bounds: IRect,
    /// The part that stretches, if it is a nine-slice.
    pub center: Option<IRect>,
    /// Its pivot.
    pub pivot: Option<IVec2>,
}

impl SpriteSheet {
    /// Whether a path names such a file.
    pub fn is_one(path: &str) -> bool {
        let suffix = path.rsplit_once('.').map_or("", |(_, suffix)| suffix);
        ["aseprite", "ase", "json"]
            .iter()
            .any(|known| suffix.eq_ignore_ascii_case(known))
    }

    /// The sheet at a path, with the layers or groups of these names, or with none those that are visible.
    pub fn read(
        files: &GameFiles,
        path: &str,
        layers: &[String],
    ) -> Result<Arc<Self>, PictureError> {
        #[cfg(feature = "aseprite")]
        let decode = || crate::aseprite::read(files, path, layers).map(Arc::new);
        #[cfg(not(feature = "aseprite"))]
        let decode = || {
            Err(PictureError::Aseprite(
                "this program was built without the feature `aseprite`".into(),
            ))
        };
        if layers.is_empty() {
            files.decoded(path, decode)
        } else {
            files.decoded(&format!("{path}\0{}", layers.join("\0")), decode)
        }
    }

    /// The pixels of a frame in the [picture](Self::picture).
    pub fn frame(&self, index: u32) -> Option<URect> {
        let columns = self.picture.size().x / self.frame_size.x;
        let corner = || uvec2(index % columns, index / columns) * self.frame_size;
        ((index as usize) < self.durations.len())
            .then(|| URect::from_corners(corner(), corner() + self.frame_size))
    }

    /// A slice as it is in a frame.
    pub fn slice(&self, name: &str, frame: u32) -> Result<SliceKey, PictureError> {
        let keys = self
            .slices
            .iter()
            .find(|slice| slice.name == name)
            .map_or(&[][..], |slice| &slice.keys);
        let key = keys.iter().rfind(|key| key.frame <= frame).or(keys.first());
        key.copied()
            .ok_or_else(|| lacks("slice", name, self.slices.iter().map(|slice| &*slice.name)))
    }
}

pub(crate) fn lacks<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> PictureError {
    let known: Vec<_> = known.take(32).collect();
    let known = if known.is_empty() {
        "none".to_owned()
    } else {
        format!("`{}`", known.join("`, `"))
    };
    PictureError::Aseprite(format!("it has no {kind} `{name}`; it has {known}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_plays_in_its_direction_as_often_as_it_says() {
        for (direction, passes, expected) in [
            (Direction::Forward, None, &[1, 2, 3][..]),
            (Direction::Reverse, Some(2), &[3, 2, 1, 3, 2, 1]),
            (Direction::PingPong, None, &[1, 2, 3, 2]),
            (Direction::PingPong, Some(1), &[1, 2, 3]),
            (Direction::PingPongReverse, Some(3), &[3, 2, 1, 2, 3, 2, 1]),
        ] {
            let tag = Tag {
                name: String::new(),
                frames: 1..=3,
                direction,
                passes,
            };
            assert_eq!(tag.steps(), expected, "{tag:?}");
        }
    }
}
