//! A run of frames.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Frame;

/// Makes up for the rounding of a tick to whole nanoseconds, which would show a frame one tick
/// late.
const ROUNDING_TOLERANCE: Duration = Duration::from_micros(1);

/// A run of a sheet's frames, of glyphs, or of both. If one list is shorter, it repeats.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Clip {
    /// The frames of the entity's sheet, in the order they show.
    pub frames: Vec<Frame>,
    /// The texts of the entity's [`Glyph`](crate::Glyph), in the order they show.
    pub glyphs: Vec<String>,
    /// Frames per second: 8 by default.
    pub fps: f32,
    /// In place of `fps`, how long each frame shows, in seconds. A shorter list repeats.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub durations: Vec<f32>,
    /// Whether the clip repeats, as by default, or finishes and stays on its last frame.
    pub looping: bool,
}

impl Default for Clip {
    fn default() -> Self {
        Self {
            frames: Vec::new(),
            glyphs: Vec::new(),
            fps: 8.0,
            durations: Vec::new(),
            looping: true,
        }
    }
}

impl Clip {
    /// A clip of a sheet's frames that loops.
    pub fn new(frames: impl IntoIterator<Item = impl Into<Frame>>, fps: f32) -> Self {
        Self {
            frames: frames.into_iter().map(Into::into).collect(),
            fps,
            ..default()
        }
    }

    /// Sets the clip's glyphs, each of any number of rows.
    #[must_use]
    pub fn with_glyphs(mut self, glyphs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.glyphs = glyphs.into_iter().map(Into::into).collect();
        self
    }

    /// Gives each frame a time of its own.
    #[must_use]
    pub fn with_durations(mut self, seconds: impl IntoIterator<Item = f32>) -> Self {
        self.durations = seconds.into_iter().collect();
        self
    }

    /// Makes the clip play once.
    #[must_use]
    pub fn once(mut self) -> Self {
        self.looping = false;
        self
    }

    /// Whether the clip plays once, and its last frame has had its full time.
    pub(crate) fn is_over(&self, time: Duration) -> bool {
        !self.looping && self.frames_elapsed(time) >= self.len()
    }

    pub(crate) fn shown_at(&self, time: Duration) -> (Option<&Frame>, Option<&String>) {
        fn repeating<T>(items: &[T], index: usize) -> Option<&T> {
            items.get(index.checked_rem(items.len())?)
        }

        let index = if self.looping {
            self.frames_elapsed(time) % self.len()
        } else {
            self.frames_elapsed(time).min(self.len() - 1)
        };
        (
            repeating(&self.frames, index),
            repeating(&self.glyphs, index),
        )
    }

    fn len(&self) -> usize {
        self.frames.len().max(self.glyphs.len()).max(1)
    }

    fn frames_elapsed(&self, time: Duration) -> usize {
        let time = time.saturating_add(ROUNDING_TOLERANCE);
        if self.durations.is_empty() {
            return (time.as_secs_f64() * f64::from(self.fps)) as usize;
        }
        // In whole microseconds, a tenth of a second does not drift.
        let lengths = (self.durations.iter().cycle().take(self.len()))
            .map(|&seconds| u128::from(((f64::from(seconds) * 1e6).round() as u64).max(1)));
        let period: u128 = lengths.clone().sum();
        let (loops, mut left) = (time.as_micros() / period, time.as_micros() % period);
        let passed = lengths
            .take_while(|&length| left.checked_sub(length).map(|rest| left = rest).is_some());
        (loops as usize)
            .saturating_mul(self.len())
            .saturating_add(passed.count())
    }
}
