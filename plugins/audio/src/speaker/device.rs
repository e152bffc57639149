//! Sound through the system's own interface, by cpal.

use std::sync::mpsc;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
#[cfg(target_os = "linux")]
use rodio::cpal;

use super::{Feed, Outcome};

/// Plays until the device goes away, or the app ends.
pub(super) fn play(feed: &Feed) -> Outcome {
    let device = cpal::default_host()
        .default_output_device()
        .ok_or("there is no device")?;
    let config = device.default_output_config()?.config();
    let (channels, rate, source) = (
        usize::from(config.channels),
        config.sample_rate,
        feed.clone(),
    );
    let fill = move |output: &mut [f32], _: &cpal::OutputCallbackInfo| {
        let frames = source.frames(output.len() / channels, rate);
        output.fill(0.0);
        for (target, [left, right]) in output.chunks_exact_mut(channels).zip(frames) {
            match target {
                [first, second, ..] => (*first, *second) = (left, right),
                mono => mono.fill(left.midpoint(right)),
            }
        }
    };
    let (sender, errors) = mpsc::sync_channel(1);
    let stream =
        device.build_output_stream(&config, fill, move |error| _ = sender.try_send(error), None)?;
    stream.play()?;
    while feed.is_alive() {
        match errors.recv_timeout(Duration::from_secs(1)) {
            Ok(cpal::StreamError::BufferUnderrun) | Err(mpsc::RecvTimeoutError::Timeout) => {}
            ending => return Err(ending?.into()),
        }
    }
    Ok(())
}
