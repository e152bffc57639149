//! Writes a recording while the game plays.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{AddedPlugins, Clock, Fault, Faults, Random};
use glyphstage_input::{Actions, Bindings, InputFrame};
use glyphstage_save::{Delivery, Saves};
use glyphstage_scene::{Game, RecordedStates, SceneChange, Scenes};

use crate::format::{Header, Pause, Sink, TickInput, Writer, short_hash};
use crate::tape::{CrashRecording, Tape};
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
    /// `None` for a recording in memory.
    path: Option<PathBuf>,
    #[reflect(ignore)]
    tape: Arc<Mutex<Tape>>,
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
    AddedPlugins::require(world, "ReplayPlugin", "a recording")
        .map_err(|_| ReplayError::MissingPlugin)?;
    let game = world.get_resource_ref::<Game>();
    game.filter(|_| world.resource::<Clock>().tick() == 0)
        .ok_or(ReplayError::NotAtStart)
}

/// What a host can change between ticks. Only its changes are recorded, so that a game that has
/// changed since is free to pause and to change scene in its own way.
#[derive(Default, PartialEq)]
pub(crate) struct HostState {
    pause_owners: BTreeSet<String>,
    requested_steps: u32,
    scene_changes: Vec<SceneChange>,
}

impl HostState {
    pub(crate) fn of(world: &World) -> Self {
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
        Self::start_at(world, Some(path.as_ref()))
    }

    /// Like [`Self::start`], for a recording that is wanted only [after a crash](Self::for_crash).
    pub fn start_in_memory(world: &mut World) -> Result<(), ReplayError> {
        Self::start_at(world, None)
    }

    /// A way to finish the recording from a panic hook.
    pub fn for_crash(&self) -> CrashRecording {
        CrashRecording {
            tape: Arc::downgrade(&self.tape),
            path: self.path.clone(),
        }
    }

    fn start_at(world: &mut World, path: Option<&Path>) -> Result<(), ReplayError> {
        let game = game_at_start(world)?;
        let header = Header {
            simulation: SIMULATION_VERSION,
            title: game.title().to_owned(),
            game: game
                .path()
                .map(|game| path.map_or(game.into(), |path| path_from(path, game))),
            content_hash: game.content_hash(),
            scene: game.start_scene().to_owned(),
            seed: world.resource::<Random>().seed(),
            actions: Vec::new(),
            bindings: world.resource::<Bindings>().export(),
            settings: *world.resource(),
        };
        let mut tape = Tape::default();
        tape.writer = Some(match path {
            Some(path) => Writer::create(path, &header)?,
            None => Writer::new(Sink::Memory(Vec::new()), &header)?,
        });
        let recorder = Self {
            path: path.map(Into::into),
            tape: Arc::new(tape.into()),
            input: default(),
            after_tick: HostState::of(world),
            game_started: game.last_changed(),
        };
        world.insert_resource(recorder);
        RecordedStates::begin_recording(world);
        Ok(())
    }

    /// Finishes the recording now, if there is one.
    pub fn finish(world: &mut World) -> io::Result<()> {
        world
            .remove_resource::<Self>()
            .map_or(Ok(()), |recorder| recorder.tape().close().map(drop))
    }

    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.tape.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Nobody has asked for a recording in memory, so it ends in silence.
    fn fault(&self, outcome: io::Result<()>) -> Option<Fault> {
        let (path, error) = self.path.as_ref().zip(outcome.err())?;
        Some(Fault::new(
            "recording",
            path.display().to_string(),
            format!("cannot record: {error}"),
        ))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let outcome = self.tape().close().map(drop);
        if let Some(fault) = self.fault(outcome) {
            error!("{fault}");
        }
    }
}

pub(crate) fn note_host(
    recorder: Res<Recorder>,
    clock: Res<Clock>,
    scenes: Res<Scenes>,
    states: Res<RecordedStates>,
) {
    let (mut tape, before) = (recorder.tape(), &recorder.after_tick);
    let (events, owners) = (tape.events.get_or_insert_default(), clock.pause_owners());
    events.pause = (*owners != before.pause_owners).then(|| Pause::By(owners.clone()));
    events.requested_steps =
        Some(clock.requested_steps()).filter(|&steps| steps != before.requested_steps);
    if events.states != states.changes() {
        events.saves_before_states = Some(events.saves.len()).filter(|&count| count > 0);
    }
    events.states = states.changes().to_vec();
    events.scene_changes = scenes
        .waiting()
        .filter(|change| !before.scene_changes.contains(change))
        .cloned()
        .collect();
}

pub(crate) fn note_saves(recorder: Res<Recorder>, mut saves: ResMut<Saves>) {
    let deliveries = saves.bypass_change_detection().deliveries();
    recorder
        .tape()
        .events
        .get_or_insert_default()
        .saves
        .extend_from_slice(deliveries);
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
    let is_first = recorder.tape().hashes.is_empty();
    if is_first || (&*frame, delta) != (&recorder.input.0, recorder.input.1) {
        let actions = frame
            .values(&actions)
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        recorder.tape().events.get_or_insert_default().input = Some(TickInput {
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
    recorder.after_tick = after_tick;
    let mut tape = recorder.tape();
    // A save that is loaded is large, so it ends its run.
    let has_save = tape
        .events
        .iter()
        .flat_map(|it| &it.saves)
        .any(|delivery| matches!(delivery, Delivery::Game(..)));
    tape.end_tick(hash);
    let outcome = if has_save || tape.hashes.len() >= TICKS_PER_FLUSH {
        tape.flush()
    } else {
        Ok(())
    };
    drop(tape);
    if let Some(fault) = recorder.fault(outcome) {
        world.resource_mut::<Faults>().report(fault);
    }
}

pub(crate) fn finish_on_exit(mut commands: Commands) {
    commands.remove_resource::<Recorder>();
}
