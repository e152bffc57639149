//! Writes a recording while the game plays.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{Clock, Fault, Faults, Random};
use glyphstage_input::{Actions, Bindings, InputFrame};
use glyphstage_save::{Delivery, Saves};
use glyphstage_scene::{Game, SceneChange, Scenes};

use crate::format::{Header, Pause, ShortHash, TickEvents, TickInput, Writer, short_hash};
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
    /// The ticks since the last flush, and the events of those that have any.
    #[reflect(ignore)]
    hashes: Vec<ShortHash>,
    #[reflect(ignore)]
    unflushed: Vec<TickEvents>,
    /// Those of the running tick.
    #[reflect(ignore)]
    events: TickEvents,
    /// The input that was last written.
    #[reflect(ignore)]
    input: (InputFrame, Duration),
    #[reflect(ignore)]
    after_tick: HostState,
    #[reflect(ignore)]
    game_started: bevy::ecs::change_detection::Tick,
}

/// The game, if it has yet to tick.
pub(crate) fn game_at_start(world: &World) -> Result<Ref<'_, Game>, ReplayError> {
    let game = world.get_resource_ref::<Game>();
    game.filter(|_| world.resource::<Clock>().tick() == 0)
        .ok_or(ReplayError::NotAtStart)
}

/// What a host can change between ticks. Only its changes are recorded, so that a game that has
/// changed since is free to pause and to change scene in its own way.
#[derive(Default)]
struct HostState {
    pause_owners: BTreeSet<String>,
    requested_steps: u32,
    scene_changes: Vec<SceneChange>,
}

impl HostState {
    fn of(world: &World) -> Self {
        let clock = world.resource::<Clock>();
        Self {
            pause_owners: clock.pause_owners().clone(),
            requested_steps: clock.requested_steps(),
            scene_changes: world.resource::<Scenes>().waiting().cloned().collect(),
        }
    }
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
    /// Begins to record a game that has been started and has not yet ticked. No file but a recording
    /// is written over.
    pub fn start(world: &mut World, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        let (path, game) = (path.as_ref(), game_at_start(world)?);
        let header = Header {
            simulation: SIMULATION_VERSION,
            title: game.title().to_owned(),
            game: game.path().map(|game| path_from(path, game)),
            content_hash: game.content_hash(),
            scene: game.start_scene().to_owned(),
            seed: world.resource::<Random>().seed(),
            actions: Vec::new(),
            bindings: world.resource::<Bindings>().export(),
            settings: *world.resource(),
        };
        let recorder = Self {
            path: path.into(),
            writer: Some(Writer::create(path, &header)?),
            hashes: Vec::new(),
            unflushed: Vec::new(),
            events: default(),
            input: default(),
            after_tick: HostState::of(world),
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
            if !self.hashes.is_empty() {
                writer.write_run(std::mem::take(&mut self.hashes), &self.unflushed)?;
            }
            self.writer = Some(writer);
        }
        self.hashes.clear();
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

pub(crate) fn note_host(mut recorder: ResMut<Recorder>, clock: Res<Clock>, scenes: Res<Scenes>) {
    let Recorder {
        events,
        after_tick: before,
        ..
    } = &mut *recorder;
    let owners = clock.pause_owners();
    events.pause = (*owners != before.pause_owners).then(|| Pause::By(owners.clone()));
    events.requested_steps =
        Some(clock.requested_steps()).filter(|&steps| steps != before.requested_steps);
    events.scene_changes = scenes
        .waiting()
        .filter(|change| !before.scene_changes.contains(change))
        .cloned()
        .collect();
}

pub(crate) fn note_saves(mut recorder: ResMut<Recorder>, mut saves: ResMut<Saves>) {
    recorder
        .events
        .saves
        .extend_from_slice(saves.bypass_change_detection().deliveries());
}

pub(crate) fn note_input(
    mut recorder: ResMut<Recorder>,
    (frame, actions): (Res<InputFrame>, Res<Actions>),
    clock: Res<Clock>,
    game: Res<Game>,
    mut commands: Commands,
) {
    if game.is_changed() && game.last_changed() != recorder.game_started {
        return commands.remove_resource::<Recorder>();
    }
    let delta = clock.delta();
    if recorder.hashes.is_empty() || (&*frame, delta) != (&recorder.input.0, recorder.input.1) {
        let actions = frame
            .values(&actions)
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        recorder.events.input = Some(TickInput {
            actions,
            frame: frame.clone(),
            delta,
        });
        recorder.input = (frame.clone(), delta);
    }
}

pub(crate) fn record_tick(world: &mut World) {
    let (hash, after_tick) = (short_hash(world), HostState::of(world));
    let mut recorder = world.resource_mut::<Recorder>();
    let events = TickEvents {
        tick: recorder.hashes.len(),
        ..std::mem::take(&mut recorder.events)
    };
    // A save that is loaded is large, so it ends its run.
    let has_save = events
        .saves
        .iter()
        .any(|delivery| matches!(delivery, Delivery::Game(..)));
    if !events.is_empty() {
        recorder.unflushed.push(events);
    }
    recorder.hashes.push(hash);
    recorder.after_tick = after_tick;
    if (has_save || recorder.hashes.len() >= TICKS_PER_FLUSH)
        && let Err(error) = recorder.flush()
    {
        let fault = recorder.fault(&error);
        world.resource_mut::<Faults>().report(fault);
    }
}

pub(crate) fn finish_on_exit(mut commands: Commands) {
    commands.remove_resource::<Recorder>();
}
