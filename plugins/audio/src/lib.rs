//! Sound effects and music, from WAV and Ogg Vorbis files in the game's folder.
//!
//! The simulation only asks for them, so a game is the same with sound and without. They are heard
//! with the feature `playback`, in an app that has `SpeakerPlugin`.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_audio::*;
//! fn triumph(mut music: ResMut<Music>, mut commands: Commands) {
//!     commands.trigger(Sound::new("fanfare.wav"));
//!     music.play("village.ogg");
//! }
//! ```

#[cfg(feature = "playback")]
mod speaker;

use bevy::prelude::*;
use glyphstage_core::{CorePlugin, GameFiles, StateApp};
use serde::{Deserialize, Serialize};
#[cfg(feature = "playback")]
pub use speaker::SpeakerPlugin;

/// Keeps the [`Music`] as part of the state.
#[derive(Default)]
pub struct SoundPlugin;

impl Plugin for SoundPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(CorePlugin)
            .init_resource::<GameFiles>()
            .init_resource::<Music>()
            .store_state_resource_as(
                "kit.music",
                |world| world.resource::<Music>().clone(),
                World::insert_resource,
            );
    }
}

/// Trigger it to play a file once.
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

    /// Fails unless its file is there, and begins as a WAV or an Ogg file does.
    #[doc(hidden)]
    pub fn check(&self, files: &GameFiles) -> Result<(), String> {
        let path = &self.file;
        let bytes = files
            .read(path)
            .map_err(|error| format!("{path}: {error}"))?;
        if bytes.starts_with(b"RIFF") || bytes.starts_with(b"OggS") {
            return Ok(());
        }
        Err(format!("{path}: it is not a WAV or an Ogg Vorbis file"))
    }
}

/// The file that plays in a loop. It goes on across scenes, and a save keeps it.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
