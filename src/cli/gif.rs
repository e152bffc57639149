//! `replay --gif`.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use bevy::prelude::*;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::{RgbaImage, imageops};

use super::progress::Progress;
use crate::Harness;
use crate::raster::Raster;
use crate::replay::{Playback, Recording, ReplayError};

/// A GIF counts time in hundredths of a second, and five of those are just three ticks.
const TICKS_PER_FRAME: u64 = 3;
const FRAME_DELAY: u16 = 5;
/// How coarsely colours are sampled for a frame that has more than 256, from 1 to 30.
const QUANTIZER_SPEED: i32 = 10;

/// Plays a recording into a GIF. The inner result is the playback's own.
pub(super) fn film(
    mut game: Harness,
    recording: Recording,
    file: &Path,
) -> Result<Result<u64, ReplayError>, Box<dyn Error>> {
    let mut progress = Progress::new("Drawing", recording.ticks()).logged();
    Playback::start(game.world_mut(), recording)?;
    game.world_mut()
        .resource_mut::<Playback>()
        .play_past_divergence();
    let mut raster = Raster::default();
    let mut shown = raster.draw(game.step(1).world_mut()).to_image();
    let size = UVec2::from(shown.dimensions());
    let mut encoder = Encoder::new(
        BufWriter::new(AtomicWriteFile::open(file)?),
        size.x as u16,
        size.y as u16,
        &[],
    )?;
    encoder.set_repeat(Repeat::Infinite)?;
    // A frame is held back, since it lasts until the picture changes.
    let mut held = frame_of(&shown, URect::from_corners(UVec2::ZERO, size));
    let outcome = loop {
        let playback = game.world().resource::<Playback>();
        if let Some(outcome) = playback.outcome() {
            break outcome;
        }
        progress.show(playback.position());
        let drawn = raster.draw(game.step(TICKS_PER_FRAME).world_mut());
        if let (true, Some(longer)) = (
            drawn.bytes() == shown.as_raw(),
            held.delay.checked_add(FRAME_DELAY),
        ) {
            held.delay = longer;
            continue;
        }
        // A recording from a terminal can change the grid's size.
        let mut next = RgbaImage::from_pixel(size.x, size.y, [0, 0, 0, u8::MAX].into());
        imageops::replace(&mut next, &drawn.to_image(), 0, 0);
        encoder.write_frame(&held)?;
        held = frame_of(&next, changed_area(&shown, &next));
        shown = next;
    };
    encoder.write_frame(&held)?;
    let mut output = encoder.into_inner()?;
    output.flush()?;
    output.into_parts().0.commit()?;
    Ok(outcome)
}

/// The box round the pixels that differ, which is at least one pixel.
fn changed_area(old: &RgbaImage, new: &RgbaImage) -> URect {
    let changed = new
        .enumerate_pixels()
        .zip(old.pixels())
        .filter(|((.., new), old)| new != old);
    let boxes = changed.map(|((x, y, _), _)| URect::new(x, y, x + 1, y + 1));
    boxes
        .reduce(|all, one| all.union(one))
        .unwrap_or(URect::new(0, 0, 1, 1))
}

fn frame_of(picture: &RgbaImage, area: URect) -> Frame<'static> {
    let mut part =
        imageops::crop_imm(picture, area.min.x, area.min.y, area.width(), area.height()).to_image();
    Frame {
        left: area.min.x as u16,
        top: area.min.y as u16,
        delay: FRAME_DELAY,
        dispose: DisposalMethod::Keep,
        ..Frame::from_rgba_speed(
            area.width() as u16,
            area.height() as u16,
            &mut part,
            QUANTIZER_SPEED,
        )
    }
}
