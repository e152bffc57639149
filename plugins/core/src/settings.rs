//! What the player has chosen.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::LanguageTag;

/// The player's settings. A recording carries them, and a save does not.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlayerSettings {
    /// Skips slides, shakes, transitions and decorative tweens.
    pub reduced_motion: bool,
    /// Whether the UI is light or dark, if the player has chosen.
    pub light_theme: Option<bool>,
    /// Multiplies the speed at which dialogue is typed: 1 by default. At 0 it shows at once.
    pub text_speed: f32,
    /// Where keys report no releases, whether the player walks on until another key is pressed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_walking: bool,
    /// How loud music is, from 0 to 1: 1 by default.
    #[serde(skip_serializing_if = "is_full")]
    pub music_volume: f32,
    /// The same for effects.
    #[serde(skip_serializing_if = "is_full")]
    pub effects_volume: f32,
    /// The language of the game's texts, unless it is the one that they are written in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<LanguageTag>,
}

#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "serde passes a reference"
)]
fn is_full(volume: &f32) -> bool {
    *volume == 1.0
}

impl Default for PlayerSettings {
    fn default() -> Self {
        Self {
            reduced_motion: false,
            light_theme: None,
            text_speed: 1.0,
            keeps_walking: false,
            music_volume: 1.0,
            effects_volume: 1.0,
            language: None,
        }
    }
}
