//! Reads Aseprite's files.
//!
//! The crates for this format panic on a damaged file, or take memory by its header's word, and none
//! can pick layers and blend them.

mod blend;
mod exported;
mod file;
mod flatten;

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use image::{RgbaImage, imageops};

use crate::{MAX_SIDE, Picture, PictureError, Slice, SpriteSheet, Tag};

/// The most frames that all of a file's tags may come to, with their repeats.
const MAX_STEPS: u64 = 1 << 16;

fn damaged(cause: impl Into<String>) -> PictureError {
    PictureError::Aseprite(cause.into())
}

/// What both kinds of file say, besides their pixels.
#[derive(Default)]
struct Timeline {
    frame_size: UVec2,
    durations: Vec<u32>,
    tags: Vec<Tag>,
    slices: Vec<Slice>,
}

pub(crate) fn read(
    files: &GameFiles,
    path: &str,
    layers: &[String],
) -> Result<SpriteSheet, PictureError> {
    if path.to_ascii_lowercase().ends_with("json") {
        return match layers {
            [] => exported::read(files, path),
            _ => Err(damaged("an exported sheet has no layers to pick")),
        };
    }
    let bytes = crate::read(files, path)?;
    let (timeline, sprite) = file::parse(&bytes)?;
    let mut flattener = flatten::Flattener::new(&sprite, timeline.frame_size, layers)?;
    timeline.into_sheet(files, |frame| flattener.frame(frame))
}

impl Timeline {
    /// The columns and rows of the sheet, if its frames fit in one picture.
    fn grid(&self) -> Result<UVec2, PictureError> {
        let (count, size) = (self.durations.len() as u32, self.frame_size);
        if count == 0 || size.min_element() == 0 {
            return Err(damaged("it has no frame with any pixels"));
        }
        let room = MAX_SIDE / size;
        if count > room.element_product() {
            return Err(damaged(format!(
                "its {count} frames of {}×{} do not fit in {MAX_SIDE} pixels a side",
                size.x, size.y
            )));
        }
        Ok(uvec2(count.min(room.x), count.div_ceil(room.x)))
    }

    fn into_sheet(
        mut self,
        files: &GameFiles,
        mut draw: impl FnMut(usize) -> Result<RgbaImage, PictureError>,
    ) -> Result<SpriteSheet, PictureError> {
        let (grid, mut steps) = (self.grid()?, 0);
        let end = self.durations.len() as u32 - 1;
        for tag in &mut self.tags {
            // The editor leaves a tag that runs past the last frame as it is.
            let (first, last) = (end.min(*tag.frames.start()), end.min(*tag.frames.end()));
            if first > last {
                return Err(damaged(format!(
                    "its tag `{}` ends before it begins",
                    tag.name
                )));
            }
            tag.frames = first..=last;
            steps += u64::from(last - first + 1) * u64::from(tag.passes.unwrap_or(1));
        }
        if steps > MAX_STEPS {
            return Err(damaged(format!(
                "its tags are limited to {MAX_STEPS} frames in all, counting repeats"
            )));
        }
        let picture = Picture::counted(files, || {
            let size = grid * self.frame_size;
            let mut pixels = RgbaImage::new(size.x, size.y);
            for frame in 0..self.durations.len() as u32 {
                let corner = uvec2(frame % grid.x, frame / grid.x) * self.frame_size;
                imageops::replace(
                    &mut pixels,
                    &draw(frame as usize)?,
                    corner.x.into(),
                    corner.y.into(),
                );
            }
            Ok(pixels)
        })?;
        let Self {
            frame_size,
            durations,
            tags,
            slices,
        } = self;
        Ok(SpriteSheet {
            picture,
            frame_size,
            durations,
            tags,
            slices,
        })
    }
}

/// A rectangle from its top left and its size, however large those are.
fn rect(corner: IVec2, size: UVec2) -> IRect {
    IRect {
        min: corner,
        max: corner.saturating_add_unsigned(size),
    }
}
