//! The rules' words for sound and music.

use bevy::prelude::*;
use glyphstage_core::{GameFiles, Resimulating};
use glyphstage_schema::{
    Arguments, Computed, Place, RuleCommand, RuleContext, RuleError, RuleResult, SchemaApp, WordApp,
};

use crate::{Music, Sound, check};

pub(crate) fn plugin(app: &mut App) {
    app.add_file_suffixes(&check::SUFFIXES)
        .add_command_word("Sound(file, volume, pitch, vary, at)", Effect::read)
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

fn check_file(path: &str, files: &GameFiles) -> Result<(), String> {
    check::check_file(path, files).map_err(|cause| format!("{path}: {cause}"))
}

#[derive(Debug)]
struct Effect {
    file: Computed<String>,
    /// Its volume, its pitch, and by how much that varies.
    numbers: [Computed<f64>; 3],
    at: Option<Place>,
}

impl Effect {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let numbers = [
            ("volume", 1.0, 0.0..=4.0, "a volume must be from 0 to 4"),
            ("pitch", 1.0, 0.1..=10.0, "a pitch must be from 0.1 to 10"),
            (
                "vary",
                0.0,
                0.0..=1.0,
                "a pitch can vary by a share from 0 to 1",
            ),
        ];
        let numbers = numbers.map(|(name, usual, range, rule)| {
            arguments
                .optional(name, |it, name| it.number_in(name, range, rule))
                .unwrap_or(usual.into())
        });
        Some(Self {
            at: arguments.optional("at", Arguments::place),
            file: read_file(arguments)?,
            numbers,
        })
    }
}

impl RuleCommand for Effect {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let mut sound = Sound::new(context.get(&self.file)?);
        for (field, number) in [&mut sound.volume, &mut sound.pitch, &mut sound.vary]
            .into_iter()
            .zip(&self.numbers)
        {
            *field = context.get(number)? as f32;
        }
        if let Some(place) = &self.at {
            sound.at = context.point(place)?;
        }
        if !context.world().contains_resource::<Resimulating>() {
            context.world().trigger(sound);
        }
        Ok(())
    }
}

#[derive(Debug)]
enum Audio {
    Music(Computed<String>),
    StopMusic,
}

impl RuleCommand for Audio {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        match self {
            Self::Music(file) => {
                let file = context.get(file)?;
                context.world().resource_mut::<Music>().play(file);
            }
            Self::StopMusic => context.world().resource_mut::<Music>().stop(),
        }
        Ok(())
    }
}
