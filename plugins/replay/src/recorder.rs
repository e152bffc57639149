//! Writes a recording while the game plays.

use std::io;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use glyphstage_core::{Clock, Fault, Faults, Random};
use glyphstage_input::{Actions, Bindings, InputFrame};
use glyphstage_save::{Delivery, Saves};
use glyphstage_scene::{Game, Scenes};

use crate::format::{Header, Pause, Tick, TickInput, Writer, short_hash};
use crate::{ReplayError, SIMULATION_VERSION};

/// The most that a killed game loses: a second at 60 Hz.
const TICKS_PER_FLUSH: usize = 60;

/// Records every tick while this resource exists.
///
/// The recording is finished when the app exits, when the resource is dropped, and when the
/// [`Game`] is replaced.
#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Recorder {
    path: PathBuf,
    #[reflect(ignore)]
    writer: Option<Writer>,
    #[reflect(ignore)]
    unflushed: Vec<Tick>,
    /// What the running tick takes from outside, and whether that is yet to be written.
    #[reflect(ignore)]
    outside: TickInput,
    #[reflect(ignore)]
    is_input_new: bool,
    #[reflect(ignore)]
    saves: Vec<Delivery>,
    #[reflect(ignore)]
    game_started: bevy::ecs::change_detection::Tick,
}

/// The game, if it has yet to tick.
pub(crate) fn game_at_start(world: &World) -> Result<Ref<'_, Game>, ReplayError> {
    let game = world.get_resource_ref::<Game>();
    game.filter(|_| world.resource::<Clock>().tick() == 0)
        .ok_or(ReplayError::NotAtStart)
}

pub(crate) fn action_names(world: &World) -> Vec<String> {
    world
        .resource::<Actions>()
        .defined()
        .map(|(name, _)| name.to_owned())
        .collect()
}

/// A game in or below the recording's folder is named relatively, so that the two can move together.
fn path_from(recording: &Path, game: &Path) -> PathBuf {
    let folder = std::path::absolute(recording)
        .ok()
        .and_then(|path| path.parent()?.canonicalize().ok());
    let relative = folder.and_then(|folder| game.strip_prefix(folder).ok());
    relative.map_or_else(|| game.into(), |relative| Path::new(".").join(relative))
}

impl Recorder {
    /// Begins to record a game that has been started and has not yet ticked.
    pub fn start(world: &mut World, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        let (path, game) = (path.as_ref(), game_at_start(world)?);
        let header = Header {
            simulation: SIMULATION_VERSION,
            title: game.title().to_owned(),
            game: game.path().map(|game| path_from(path, game)),
            content_hash: game.content_hash(),
            scene: game.start_scene().to_owned(),
            seed: world.resource::<Random>().seed(),
            actions: action_names(world),
            bindings: world.resource::<Bindings>().export(),
            settings: *world.resource(),
        };
        let recorder = Self {
            path: path.into(),
            writer: Some(Writer::create(path, &header)?),
            unflushed: Vec::new(),
            outside: TickInput::default(),
            is_input_new: true,
            saves: Vec::new(),
            game_started: game.last_changed(),
        };
        world.insert_resource(recorder);
        Ok(())
    }

    /// Finishes the recording now, if there is one.
    pub fn finish(world: &mut World) -> io::Result<()> {
        world
            .remove_resource::<Self>()
            .map_or(Ok(()), |mut recorder| recorder.close())
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Some(mut writer) = self.writer.take() {
            // After a failure the writer is gone, so nothing follows a chunk that may be partial.
            if !self.unflushed.is_empty() {
                writer.write_ticks(&self.unflushed)?;
            }
            self.writer = Some(writer);
        }
        self.unflushed.clear();
        Ok(())
    }

    fn close(&mut self) -> io::Result<()> {
        self.flush()?;
        self.writer.take().map_or(Ok(()), Writer::close)
    }

    fn fault(&self, error: &io::Error) -> Fault {
        Fault::new(
            "recording",
            self.path.display().to_string(),
            format!("cannot record: {error}"),
        )
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            error!("{}", self.fault(&error));
        }
    }
}

pub(crate) fn note_saves(mut recorder: ResMut<Recorder>, mut saves: ResMut<Saves>) {
    recorder.saves.extend_from_slice(saves.deliveries());
}

pub(crate) fn note_input(
    mut recorder: ResMut<Recorder>,
    input: Res<InputFrame>,
    clock: Res<Clock>,
    scenes: Res<Scenes>,
    game: Res<Game>,
    mut commands: Commands,
) {
    if game.is_changed() && game.last_changed() != recorder.game_started {
        return commands.remove_resource::<Recorder>();
    }
    let outside = TickInput {
        input: input.clone(),
        delta: clock.delta(),
        pause: Pause::By(clock.pause_owners().clone()),
        requested_steps: clock.requested_steps(),
        scene_changes: scenes.waiting().cloned().collect(),
    };
    recorder.is_input_new |= outside != recorder.outside;
    recorder.outside = outside;
}

pub(crate) fn record_tick(world: &mut World) {
    let hash = short_hash(world);
    let mut recorder = world.resource_mut::<Recorder>();
    let outside =
        std::mem::take(&mut recorder.is_input_new).then(|| Box::new(recorder.outside.clone()));
    let saves = std::mem::take(&mut recorder.saves);
    recorder.unflushed.push(Tick {
        outside,
        saves,
        hash,
    });
    if recorder.unflushed.len() >= TICKS_PER_FLUSH
        && let Err(error) = recorder.flush()
    {
        let fault = recorder.fault(&error);
        world.resource_mut::<Faults>().report(fault);
    }
}

pub(crate) fn finish_on_exit(mut commands: Commands) {
    commands.remove_resource::<Recorder>();
}
