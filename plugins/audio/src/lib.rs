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

mod requests;
mod schema;
#[cfg(feature = "playback")]
mod speaker;

use bevy::prelude::*;
use glyphstage_core::{CorePlugin, StateApp, StateDef};
pub use requests::{Music, Sound};
#[cfg(feature = "playback")]
pub use speaker::SpeakerPlugin;

/// Keeps the [`Music`] as part of the state.
#[derive(Default)]
pub struct SoundPlugin;

impl Plugin for SoundPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((CorePlugin, schema::plugin))
            .init_resource::<Music>()
            .register_resource_state(StateDef::<Music>::look("kit.music"));
    }
}
