//! Small pictures that are drawn again and again at their own size.

use bevy::prelude::*;
use image::RgbaImage;

use crate::Frame;
use crate::blend::{Pixel, blend};

/// A stretch of a row that is all opaque, or all partly so.
struct Run {
    start: IVec2,
    length: i32,
    /// The index of its first pixel.
    first: usize,
    is_opaque: bool,
}

/// An image as runs, so that drawing it is mostly copying.
pub(crate) struct Stamp {
    pub(crate) size: IVec2,
    pixels: Vec<Pixel>,
    runs: Vec<Run>,
}

impl Stamp {
    pub(crate) fn new(image: &RgbaImage) -> Self {
        let pixels: Vec<_> = image.pixels().map(|pixel| pixel.0).collect();
        let kind = |pixel: &Pixel| (pixel[3] > 0, pixel[3] == u8::MAX);
        let (mut runs, mut first) = (Vec::new(), 0);
        for (y, row) in (0..).zip(pixels.chunks(image.width().max(1) as usize)) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| kind(a) == kind(b)) {
                let ((shows, is_opaque), length) = (kind(&run[0]), run.len() as i32);
                runs.extend(shows.then_some(Run {
                    start: ivec2(x, y),
                    length,
                    first,
                    is_opaque,
                }));
                (x, first) = (x + length, first + run.len());
            }
        }
        Self {
            size: UVec2::from(image.dimensions()).as_ivec2(),
            pixels,
            runs,
        }
    }

    /// Draws it with its top left at `corner`.
    pub(crate) fn draw(&self, frame: &mut Frame, corner: IVec2) {
        let clip = frame.clip;
        for run in &self.runs {
            let start = corner + run.start;
            let (from, to) = (
                start.x.max(clip.min.x),
                (start.x + run.length).min(clip.max.x),
            );
            if from >= to || start.y < clip.min.y || start.y >= clip.max.y {
                continue;
            }
            let target = frame.span(start.y, from, to);
            let source = &self.pixels[run.first + (from - start.x) as usize..][..target.len()];
            if run.is_opaque {
                copy(target, source);
            } else {
                target
                    .iter_mut()
                    .zip(source)
                    .for_each(|(under, &over)| blend(under, over));
            }
        }
    }
}

/// Runs are short, and copying them in blocks of a known size saves a call for each.
#[inline]
fn copy(target: &mut [Pixel], source: &[Pixel]) {
    match (target.as_chunks_mut::<8>(), source.as_chunks::<8>()) {
        (([only], []), ([block], [])) => *only = *block,
        (([first, second], []), ([left, right], [])) => (*first, *second) = (*left, *right),
        _ => target.copy_from_slice(source),
    }
}
