//! Keeping the player's settings between runs.

use bevy::prelude::*;
use glyphstage_core::{FileFormat, FormatError, PlayerSettings, StoredFile};
use glyphstage_schema::StoredRon;
use glyphstage_text::Translations;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Settings")]
struct Contents {
    version: u32,
    settings: PlayerSettings,
}

impl FileFormat for Contents {
    const VERSION: u32 = 1;

    fn version_of(text: &str) -> Result<u32, FormatError> {
        StoredRon::parse(text)?.version()
    }

    fn decode_version(text: &str, _: u32) -> Result<Self, FormatError> {
        StoredRon::parse(text)?.value()
    }

    fn encode(&self) -> String {
        ron::ser::to_string_pretty(self, default()).expect("settings are plain data") + "\n"
    }
}

/// While this resource exists, every change of the [`PlayerSettings`] is saved to its file.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
pub struct SettingsFile {
    file: StoredFile,
    saved: PlayerSettings,
}

impl SettingsFile {
    /// Takes on what a file holds, if it exists, and saves changes to it from now on.
    ///
    /// If the file cannot be read, this changes nothing, and the file is never saved over.
    pub fn open(world: &mut World, file: impl Into<StoredFile>) -> Result<(), FormatError> {
        let file = file.into();
        if let Some(Contents { settings, .. }) = file.load()? {
            world.insert_resource(settings);
        }
        let saved = *world.resource::<PlayerSettings>();
        world.insert_resource(Self { file, saved });
        Ok(())
    }
}

/// Picks the game's language that best suits these, the system's, unless the player has chosen one that it has.
pub fn prefer_languages(world: &mut World, preferred: impl IntoIterator<Item = String>) {
    let translations = world.resource::<Translations>();
    let chosen = world.resource::<PlayerSettings>().language;
    if !translations.has_any() || translations.languages().any(|it| Some(it) == chosen) {
        return;
    }
    let best = translations.best_for(preferred.into_iter().filter_map(|it| it.parse().ok()));
    world.resource_mut::<PlayerSettings>().language = best;
    if let Some(mut stored) = world.get_resource_mut::<SettingsFile>() {
        stored.saved.language = best;
    }
}

pub(crate) fn save_changes(stored: Option<ResMut<SettingsFile>>, settings: Res<PlayerSettings>) {
    if let Some(mut stored) = stored
        && stored.saved != *settings
        && settings.is_changed()
    {
        stored.saved = *settings;
        let contents = Contents {
            version: Contents::VERSION,
            settings: *settings,
        };
        if let Err(error) = stored.file.save(&contents) {
            error!("{}: cannot save the settings: {error}", stored.file);
        }
    }
}
