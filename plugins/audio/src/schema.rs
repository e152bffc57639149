//! The rules' words for sound and music.

use bevy::prelude::*;
use glyphstage_core::{GameFiles, Resimulating};
use glyphstage_schema::{
    Arguments, Computed, RuleCommand, RuleContext, RuleError, RuleResult, SchemaApp, WordApp,
};

use crate::{Music, Sound};

pub(crate) fn plugin(app: &mut App) {
    app.add_file_suffixes(&[".wav", ".ogg"])
        .add_command_word("Sound(file)", |arguments| {
            read_file(arguments).map(Audio::Sound)
        })
        .add_command_word("Music(file)", |arguments| {
            read_file(arguments).map(Audio::Music)
        })
        .add_command_word("StopMusic", |_| Some(Audio::StopMusic));
}

fn read_file(arguments: &mut Arguments) -> Option<Computed<String>> {
    let path = arguments.name("file", |path, context| check_file(path, context.files()))?;
    if path.fixed().is_some() {
        return Some(path);
    }
    Some(Computed::with(move |context| {
        let path = context.get(&path)?;
        let verdict = check_file(&path, context.world().resource());
        verdict
            .map(|()| path)
            .map_err(|cause| RuleError::new("file", cause))
    }))
}

/// Fails unless a file is there, and begins as a WAV or an Ogg file does.
fn check_file(path: &str, files: &GameFiles) -> Result<(), String> {
    let bytes = files
        .read(path)
        .map_err(|error| format!("{path}: {error}"))?;
    if bytes.starts_with(b"RIFF") || bytes.starts_with(b"OggS") {
        return Ok(());
    }
    Err(format!("{path}: it is not a WAV or an Ogg Vorbis file"))
}

#[derive(Debug)]
enum Audio {
    Sound(Computed<String>),
    Music(Computed<String>),
    StopMusic,
}

impl RuleCommand for Audio {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        match self {
            Self::Sound(file) => {
                let file = context.get(file)?;
                if !context.world().contains_resource::<Resimulating>() {
                    context.world().trigger(Sound::new(file));
                }
            }
            Self::Music(file) => {
                let file = context.get(file)?;
                context.world().resource_mut::<Music>().play(file);
            }
            Self::StopMusic => context.world().resource_mut::<Music>().stop(),
        }
        Ok(())
    }
}
