//! Sound effects and music, from WAV and Ogg Vorbis files in the game's folder.
//!
//! The simulation only asks for them, so a game is the same with sound and without. [`CuePlugin`]
//! turns that into [`Cue`]s, which a page plays, and with the feature `playback` so does `SpeakerPlugin`.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_audio::*;
//! fn triumph(mut music: ResMut<Music>, mut commands: Commands) {
//!     commands.trigger(Sound::new("fanfare.wav"));
//!     music.play("village.ogg");
//! }
//! ```

mod check;
mod cues;
#[cfg(not(target_arch = "wasm32"))]
mod decode;
#[cfg(not(target_arch = "wasm32"))]
mod mixer;
mod requests;
mod schema;
#[cfg(all(feature = "playback", not(target_arch = "wasm32")))]
mod speaker;

use bevy::prelude::*;
pub use cues::{Cue, CuePlugin, Cues};
use glyphstage_core::{CorePlugin, RequirePlugin, StateApp, StateDef};
#[cfg(not(target_arch = "wasm32"))]
pub use mixer::Mixer;
pub use requests::{Music, Sound};
#[cfg(all(feature = "playback", not(target_arch = "wasm32")))]
pub use speaker::SpeakerPlugin;

/// Keeps the [`Music`] as part of the state.
#[derive(Default)]
pub struct SoundPlugin;

impl Plugin for SoundPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.add_plugins((CorePlugin, check::plugin, schema::plugin))
            .init_resource::<Music>()
            .register_resource_state(StateDef::<Music>::look("kit.music"));
    }

    fn is_unique(&self) -> bool {
        false
    }
}
