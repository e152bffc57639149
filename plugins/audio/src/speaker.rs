//! Hands sounds to Bevy's audio.

use std::collections::BTreeMap;
use std::io::Cursor;

use bevy::audio::AudioPlugin;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{Fault, Faults, GameFiles, RequirePlugin, Resimulating};

use crate::{Music, Sound, SoundPlugin};

/// With no device to play them, sounds never end.
const MAX_VOICES: usize = 32;

/// Plays each [`Sound`] and the [`Music`] on the default device. Add it after Bevy's own plugins.
#[derive(Default)]
pub struct SpeakerPlugin;

impl Plugin for SpeakerPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin::<SoundPlugin>()
            .require_plugin::<AssetPlugin>()
            .require_plugin::<AudioPlugin>()
            .init_resource::<Decoded>()
            .add_observer(play_sound.run_if(not(resource_exists::<Resimulating>)))
            .add_systems(Update, follow_music)
            .add_systems(Update, forget.run_if(resource_changed::<GameFiles>));
    }
}

#[derive(Resource, Default)]
struct Decoded(BTreeMap<String, Option<Handle<AudioSource>>>);

fn forget(mut decoded: ResMut<Decoded>) {
    decoded.0.clear();
}

#[derive(SystemParam)]
struct Library<'w> {
    decoded: ResMut<'w, Decoded>,
    sources: ResMut<'w, Assets<AudioSource>>,
    files: Res<'w, GameFiles>,
    faults: ResMut<'w, Faults>,
}

impl Library<'_> {
    fn player(&mut self, path: &str) -> Option<AudioPlayer> {
        let handle = self.decoded.0.entry(path.to_owned()).or_insert_with(|| {
            let blame = |cause| self.faults.report(Fault::new("sound", path, cause));
            let source = read(&self.files, path).map_err(blame).ok()?;
            Some(self.sources.add(source))
        });
        handle.clone().map(AudioPlayer::new)
    }
}

fn read(files: &GameFiles, path: &str) -> Result<AudioSource, String> {
    let bytes = files.read(path).map_err(|error| error.to_string())?;
    let source = AudioSource { bytes };
    // Bevy panics on a file that it cannot decode.
    rodio::Decoder::new(Cursor::new(source.clone())).map_err(|error| error.to_string())?;
    Ok(source)
}

#[derive(Component)]
struct Voice;

fn play_sound(
    sound: On<Sound>,
    voices: Query<(), With<Voice>>,
    mut library: Library,
    mut commands: Commands,
) {
    if let Some(player) = library
        .player(&sound.file)
        .filter(|_| voices.count() < MAX_VOICES)
    {
        commands.spawn((Voice, player, PlaybackSettings::DESPAWN));
    }
}

fn follow_music(
    music: Res<Music>,
    mut playing: Local<(Music, Option<Entity>)>,
    mut library: Library,
    mut commands: Commands,
) {
    if playing.0 == *music {
        return;
    }
    if let Some(old) = playing.1 {
        commands.entity(old).try_despawn();
    }
    let player = music.playing().and_then(|path| library.player(path));
    let entity = player.map(|player| commands.spawn((player, PlaybackSettings::LOOP)).id());
    *playing = (music.clone(), entity);
}
