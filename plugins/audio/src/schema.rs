//! The rules' words for sound and music.

use bevy::prelude::*;
use glyphstage_core::Resimulating;
use glyphstage_schema::{Arguments, RuleCommand, RuleContext, SchemaApp, WordApp};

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

/// The path of a file that is there, and begins as a WAV or an Ogg file does.
fn read_file(arguments: &mut Arguments) -> Option<String> {
    arguments.checked("file", |path: &String, context| {
        let bytes = context
            .files()
            .read(path)
            .map_err(|error| format!("{path}: {error}"))?;
        if bytes.starts_with(b"RIFF") || bytes.starts_with(b"OggS") {
            return Ok(());
        }
        Err(format!("{path}: it is not a WAV or an Ogg Vorbis file"))
    })
}

#[derive(Debug)]
enum Audio {
    Sound(String),
    Music(String),
    StopMusic,
}

impl RuleCommand for Audio {
    fn run(&self, context: &mut RuleContext) {
        match self {
            Self::Sound(_) if context.world.contains_resource::<Resimulating>() => {}
            Self::Sound(file) => context.world.trigger(Sound::new(file)),
            Self::Music(file) => context.world.resource_mut::<Music>().play(file),
            Self::StopMusic => context.world.resource_mut::<Music>().stop(),
        }
    }
}
