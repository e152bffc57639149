//! What the simulation asks to be played.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Trigger this event to play a file once.
#[derive(Event, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// The file, in the game's folder.
    pub file: String,
    /// Multiplies its loudness: 1 by default.
    pub volume: f32,
    /// Multiplies its speed, and so its pitch: 1 by default.
    pub pitch: f32,
    /// The share by which the pitch can differ each time, either way. It draws on none of the game's random numbers.
    pub vary: f32,
    /// Where in the world it is. It is heard from that side of the view, and fades beyond its edge.
    pub at: Option<Vec2>,
}

impl Sound {
    /// The sound in this file.
    pub fn new(file: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            volume: 1.0,
            pitch: 1.0,
            vary: 0.0,
            at: None,
        }
    }

    /// Sets [`Self::volume`].
    #[must_use]
    pub fn with_volume(mut self, volume: f32) -> Self {
        self.volume = volume;
        self
    }

    /// Sets [`Self::pitch`] and [`Self::vary`].
    #[must_use]
    pub fn with_pitch(mut self, pitch: f32, vary: f32) -> Self {
        (self.pitch, self.vary) = (pitch, vary);
        self
    }

    /// Sets [`Self::at`].
    #[must_use]
    pub fn at(mut self, point: Vec2) -> Self {
        self.at = Some(point);
        self
    }
}

/// The file that plays in a loop. Music goes on across scenes, and a save keeps it.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
pub struct Music(Option<String>);

impl Music {
    /// Changes to a file, unless that is playing already.
    pub fn play(&mut self, file: impl Into<String>) {
        self.0 = Some(file.into());
    }

    /// Falls silent.
    pub fn stop(&mut self) {
        self.0 = None;
    }

    /// The file that is playing.
    pub fn playing(&self) -> Option<&str> {
        self.0.as_deref()
    }
}
