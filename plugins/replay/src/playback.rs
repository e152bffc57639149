//! Plays a recording in place of the devices.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{Checkpoint, Clock, Resimulating, run_tick};
use glyphstage_input::{Actions, Bindings, BindingsFile, InputFrame};
use glyphstage_save::Saves;
use glyphstage_scene::Scenes;
use glyphstage_ui::SettingsFile;

use crate::format::{Pause, TickEvents, short_hash};
use crate::recorder::game_at_start;
use crate::{Recording, ReplayError};

/// A seek plays at most this many ticks, in what has been played before.
const KEYFRAME_INTERVAL: u64 = 60;
/// Past this many keyframes, which is half an hour of play, every other one goes.
const MAX_KEYFRAMES: usize = 1800;

/// Gives every tick its recorded input, and checks its state hash if that [can be
/// compared](Recording::has_comparable_hashes).
///
/// At the end of the recording, or at the first divergence, ticks stall until it is removed.
#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Playback {
    #[reflect(ignore)]
    recording: Recording,
    pub(crate) played: u64,
    /// The index of the run that was last unpacked, and its events.
    #[reflect(ignore)]
    unpacked: Option<(usize, Vec<TickEvents>)>,
    /// Whether the coming tick has been given its events. It is asked again if it is stalled.
    has_imposed: bool,
    damaged_after: Option<u64>,
    divergence: Option<u64>,
    /// The tick that cannot be played, since the state is one in which the game does not run.
    stopped_before: Option<u64>,
    stops_at_divergence: bool,
    /// By the number of ticks before each. There are none unless it [can seek](Self::allow_seeking).
    #[reflect(ignore)]
    keyframes: BTreeMap<u64, Checkpoint>,
    keyframe_interval: Option<u64>,
}

impl Playback {
    /// Begins to play into a game that was started from [`Recording::prepare`] and has not ticked.
    ///
    /// The game may have changed since. Actions go by name, and one that the recording lacks is idle.
    pub fn start(world: &mut World, recording: Recording) -> Result<(), ReplayError> {
        game_at_start(world)?;
        let header = &recording.header;
        // The game sees the settings it saw then, and cannot save them over the player's own.
        world.remove_resource::<BindingsFile>();
        world.remove_resource::<SettingsFile>();
        world.insert_resource(Saves::recorded());
        world.insert_resource(header.settings);
        let mut bindings = world.resource_mut::<Bindings>();
        bindings
            .import(&header.bindings)
            .map_err(|_| ReplayError::Damaged(0))?;
        world.insert_resource(Self {
            recording,
            played: 0,
            unpacked: None,
            has_imposed: false,
            damaged_after: None,
            divergence: None,
            stopped_before: None,
            stops_at_divergence: true,
            keyframes: BTreeMap::new(),
            keyframe_interval: None,
        });
        Ok(())
    }

    /// Has it play all of its input, whatever the hashes say. The outcome still names a divergence.
    pub fn play_past_divergence(&mut self) -> &mut Self {
        self.stops_at_divergence = false;
        self
    }

    /// Has it keep checkpoints from now on, so that it can [seek](Self::seek) back to them.
    pub fn allow_seeking(&mut self) -> &mut Self {
        self.keyframe_interval.get_or_insert(KEYFRAME_INTERVAL);
        self
    }

    /// The recording.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// How many ticks have been played.
    pub fn position(&self) -> u64 {
        self.played
    }

    /// The first tick so far whose hash is not the recorded one.
    pub fn divergence(&self) -> Option<u64> {
        self.divergence
    }

    /// `None` while it plays, and then the number of ticks that played, or what went wrong.
    pub fn outcome(&self) -> Option<Result<u64, ReplayError>> {
        if let Some(tick) = self.stopped_before {
            return Some(Err(ReplayError::Diverged(self.divergence.unwrap_or(tick))));
        }
        let is_at_end = self.played == self.recording.ticks();
        match (self.damaged_after, self.divergence) {
            (Some(tick), _) if tick == self.played => Some(Err(ReplayError::Damaged(tick))),
            (_, Some(tick)) if is_at_end || (self.stops_at_divergence && tick <= self.played) => {
                Some(Err(ReplayError::Diverged(tick)))
            }
            _ => is_at_end.then_some(Ok(self.played)),
        }
    }

    /// Makes the world what it was after this many ticks, or comes as near as `budget` ticks allow.
    /// Call it between ticks. No sound plays on the way.
    pub fn seek(world: &mut World, tick: u64, budget: u64) {
        let playback = world.resource::<Self>();
        let tick = tick.clamp(1, playback.recording.ticks().max(1));
        // At least one tick is played, so that a renderer has its picture.
        let keyframe = playback.keyframes.range(..tick).next_back();
        let is_nearer = |&(&at, _): &(&u64, _)| tick < playback.played || at > playback.played;
        if let Some((&at, checkpoint)) = keyframe.filter(is_nearer) {
            Self::go_back(world, at, &checkpoint.clone());
        }
        let ticks = tick.saturating_sub(world.resource::<Self>().played);
        world.insert_resource(Resimulating);
        (0..ticks.min(budget)).for_each(|_| run_tick(world, Duration::ZERO));
        world.remove_resource::<Resimulating>();
    }

    pub(crate) fn go_back(world: &mut World, tick: u64, checkpoint: &Checkpoint) {
        glyphstage_scene::RecordedStates::restore(checkpoint, world);
        let mut playback = world.resource_mut::<Self>();
        (playback.played, playback.has_imposed) = (tick, false);
    }

    /// The index of the coming tick's run, and of the tick in that.
    fn place(&self) -> (usize, usize) {
        let runs = &self.recording.runs;
        let run = runs.partition_point(|&(first, _)| first <= self.played) - 1;
        (run, (self.played - runs[run].0) as usize)
    }

    /// The events of the coming tick's run up to that tick, and the index of the tick.
    fn events(&mut self) -> Option<(&[TickEvents], usize)> {
        if self.outcome().is_some() {
            return None;
        }
        let (run, tick) = self.place();
        if self
            .unpacked
            .as_ref()
            .is_none_or(|(index, _)| *index != run)
        {
            self.unpacked = self.recording.runs[run]
                .1
                .events()
                .map(|events| (run, events));
            self.damaged_after = self.unpacked.is_none().then_some(self.played);
        }
        let (_, events) = self.unpacked.as_ref()?;
        Some((
            &events[..events.partition_point(|events| events.tick <= tick)],
            tick,
        ))
    }
}

pub(crate) fn keep_keyframe(world: &mut World) {
    let Playback {
        played,
        keyframes,
        keyframe_interval: Some(interval),
        has_imposed: false,
        ..
    } = world.resource()
    else {
        return;
    };
    let (played, interval) = (*played, *interval);
    if keyframes.is_empty() || (played % interval == 0 && !keyframes.contains_key(&played)) {
        let checkpoint = Checkpoint::take(world);
        let mut playback = world.resource_mut::<Playback>();
        playback.keyframes.insert(played, checkpoint);
        if playback.keyframes.len() > MAX_KEYFRAMES {
            playback
                .keyframes
                .retain(|tick, _| tick % (2 * interval) == 0);
            playback.keyframe_interval = Some(2 * interval);
        }
    }
}

/// Changes the states as the host did before the tick, which may start the game.
pub(crate) fn impose_states(world: &mut World) {
    let mut playback = world.resource_mut::<Playback>();
    let is_due = !playback.has_imposed;
    let events = playback.events().filter(|_| is_due);
    let events =
        events.and_then(|(events, tick)| events.last().filter(|events| events.tick == tick));
    if let Some(events) = events.filter(|events| !events.states.is_empty()) {
        let (changes, earlier) = (events.states.clone(), events.split_saves().0.to_vec());
        world.resource_mut::<Saves>().deliveries().extend(earlier);
        glyphstage_save::deliver(world);
        glyphstage_scene::StateChange::apply_all(&changes, world);
    }
    let is_stopped = world.resource::<Clock>().is_stopped();
    // The game's end takes back all but the playback, whose next tick would never come.
    if let Some(mut playback) = world.get_resource_mut::<Playback>()
        && is_stopped
        && playback.outcome().is_none()
    {
        playback.stopped_before = Some(playback.played + 1);
    }
}

/// Does what else the host did before the tick.
pub(crate) fn impose_events(
    mut playback: ResMut<Playback>,
    mut clock: ResMut<Clock>,
    mut scenes: ResMut<Scenes>,
    mut saves: ResMut<Saves>,
) {
    if playback.has_imposed {
        return;
    }
    let Some((events, tick)) = playback.events() else {
        return;
    };
    if let Some(events) = events.last().filter(|events| events.tick == tick) {
        match &events.pause {
            Some(Pause::By(owners)) => clock.set_pause_owners(owners),
            // If nothing in the game holds the pause, the host did.
            Some(Pause::BySomeone) if !clock.is_paused() => clock.pause(),
            _ => {}
        }
        if let Some(steps) = events.requested_steps {
            clock.set_requested_steps(steps);
        }
        for change in &events.scene_changes {
            scenes.go_to(change.clone());
        }
        saves.deliveries().extend_from_slice(events.split_saves().1);
    }
    playback.has_imposed = true;
}

pub(crate) fn impose_input(
    mut playback: ResMut<Playback>,
    mut frame: ResMut<InputFrame>,
    mut clock: ResMut<Clock>,
    actions: Res<Actions>,
) {
    let Some((events, _)) = playback.events() else {
        return clock.stall();
    };
    let idle = default();
    let input = events
        .iter()
        .rev()
        .find_map(|events| events.input.as_ref())
        .unwrap_or(&idle);
    frame.clone_from(&input.frame);
    frame.set_values(&actions, |name| {
        input.actions.get(name).copied().unwrap_or_default()
    });
    clock.set_delta(input.delta);
}

pub(crate) fn check_tick(world: &mut World) {
    let playback = world.resource::<Playback>();
    if playback.played >= playback.recording.ticks() {
        return;
    }
    let (run, tick) = playback.place();
    let recorded = playback.recording.runs[run].1.hashes[tick];
    let is_compared = playback.recording.has_comparable_hashes() && playback.divergence.is_none();
    let differs = is_compared && short_hash(world) != recorded;
    let mut playback = world.resource_mut::<Playback>();
    playback.played += 1;
    playback.has_imposed = false;
    if differs {
        playback.divergence = Some(playback.played);
    }
}
