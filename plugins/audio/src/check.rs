//! Sees that a sound can be played, whether a rule or Rust asks for it, and with or without a device.

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults, GameFiles};
use glyphstage_schema::ErrorMessage;

use crate::{Music, Sound};

pub(crate) const SUFFIXES: [&str; 2] = [".wav", ".ogg"];

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(check_effect)
        .add_systems(Last, check_music.run_if(resource_changed::<Music>));
}

#[derive(Clone)]
struct Verdict(Result<(), String>);

/// Fails unless a file is there, and can be decoded. A page's files were checked when it was exported.
pub(crate) fn check_file(path: &str, files: &GameFiles) -> Result<(), String> {
    let verdict = files.decoded(path, || {
        let bytes = files.read(path).map_err(|error| {
            let known = SUFFIXES.map(|suffix| files.list(suffix)).concat();
            let message = ErrorMessage::from(error.to_string());
            message
                .suggesting(path, known.iter().map(String::as_str))
                .to_string()
        });
        #[cfg(not(target_arch = "wasm32"))]
        let bytes = bytes.and_then(crate::decode::Decoder::open);
        Verdict(bytes.map(drop))
    });
    verdict.0
}

fn report(path: &str, files: &GameFiles, faults: &mut Faults) {
    if let Err(cause) = check_file(path, files) {
        faults.report(Fault::new("sound", path, cause));
    }
}

fn check_effect(sound: On<Sound>, files: Res<GameFiles>, mut faults: ResMut<Faults>) {
    report(&sound.file, &files, &mut faults);
}

fn check_music(music: Res<Music>, files: Res<GameFiles>, mut faults: ResMut<Faults>) {
    if let Some(path) = music.playing() {
        report(path, &files, &mut faults);
    }
}
