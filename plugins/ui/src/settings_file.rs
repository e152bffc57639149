//! Keeping the player's settings between runs.

use std::io;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use glyphstage_core::{FileError, PlayerSettings, read_text, write_atomically};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Settings", deny_unknown_fields)]
struct Stored {
    version: u32,
    settings: PlayerSettings,
}

/// All that can be read of a file from any release.
#[derive(Deserialize)]
#[serde(rename = "Settings")]
struct Versioned {
    version: u32,
}

/// While this resource exists, every change of the [`PlayerSettings`] is saved atomically to its file.
#[derive(Resource, Clone, Debug)]
pub struct SettingsFile {
    path: PathBuf,
    saved: PlayerSettings,
}

impl SettingsFile {
    /// Takes on what a file holds, if it exists, and saves changes to it from now on.
    ///
    /// If the file cannot be read it says why, changes nothing, and never saves over it.
    pub fn open(world: &mut World, path: impl Into<PathBuf>) -> Result<(), String> {
        let path = path.into();
        match read_text(&path) {
            Err(FileError::Missing) => {}
            text => world.insert_resource(parse(&text.map_err(|error| error.to_string())?)?),
        }
        let saved = *world.resource::<PlayerSettings>();
        world.insert_resource(Self { path, saved });
        Ok(())
    }
}

fn parse(text: &str) -> Result<PlayerSettings, String> {
    let Versioned { version } = ron::from_str(text).map_err(|error| error.to_string())?;
    if version > FORMAT_VERSION {
        return Err(format!(
            "it has format version {version}, and this program reads up to {FORMAT_VERSION}"
        ));
    }
    let stored: Stored = ron::from_str(text).map_err(|error| error.to_string())?;
    Ok(stored.settings)
}

fn save(path: &Path, settings: PlayerSettings) -> io::Result<()> {
    let stored = Stored {
        version: FORMAT_VERSION,
        settings,
    };
    let text = ron::ser::to_string_pretty(&stored, default()).map_err(io::Error::other)?;
    write_atomically(path, &(text + "\n"))
}

pub(crate) fn save_changes(file: Option<ResMut<SettingsFile>>, settings: Res<PlayerSettings>) {
    if let Some(mut file) = file.filter(|file| settings.is_changed() && file.saved != *settings) {
        file.saved = *settings;
        if let Err(error) = save(&file.path, *settings) {
            error!("{}: cannot save the settings: {error}", file.path.display());
        }
    }
}
