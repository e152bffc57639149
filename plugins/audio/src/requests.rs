//! What the simulation asks to be played.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Trigger this event to play a file once.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sound {
    /// The file, in the game's folder.
    pub file: String,
}

impl Sound {
    /// The sound in this file.
    pub fn new(file: impl Into<String>) -> Self {
        Self { file: file.into() }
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
