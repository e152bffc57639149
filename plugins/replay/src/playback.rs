//! Plays a recording in place of the devices.

use bevy::prelude::*;
use glyphstage_core::Clock;
use glyphstage_input::{Bindings, BindingsFile, InputFrame};
use glyphstage_save::Saves;
use glyphstage_scene::Scenes;
use glyphstage_ui::SettingsFile;

use crate::format::{Pause, TickInput, short_hash};
use crate::recorder::{action_names, game_at_start};
use crate::{Recording, ReplayError};

/// Gives every tick its recorded input, and checks its state hash if that [can be
/// compared](Recording::has_comparable_hashes).
///
/// At the end of the recording, or at the first divergence, ticks stall until it is removed.
#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Playback {
    #[reflect(ignore)]
    recording: Recording,
    played: usize,
    #[reflect(ignore)]
    outside: TickInput,
    diverged: bool,
}

impl Playback {
    /// Begins to play into a game that was started from [`Recording::prepare`] and has not ticked.
    pub fn start(world: &mut World, recording: Recording) -> Result<(), ReplayError> {
        let header = &recording.header;
        let content_hash = game_at_start(world)?.content_hash();
        if recording.has_comparable_hashes() && content_hash != header.content_hash {
            return Err(ReplayError::ChangedContent(header.title.clone()));
        }
        if action_names(world) != header.actions {
            return Err(ReplayError::ChangedActions(header.actions.clone()));
        }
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
            outside: TickInput::default(),
            diverged: false,
        });
        Ok(())
    }

    /// `None` while it plays, and then the number of ticks that played, or the divergence.
    pub fn outcome(&self) -> Option<Result<u64, ReplayError>> {
        if self.diverged {
            return Some(Err(ReplayError::Diverged(self.played as u64)));
        }
        (self.played == self.recording.ticks.len()).then_some(Ok(self.played as u64))
    }
}

pub(crate) fn impose_saves(mut playback: ResMut<Playback>, mut saves: ResMut<Saves>) {
    let next = playback.played;
    if !playback.diverged
        && let Some(tick) = playback.recording.ticks.get_mut(next)
    {
        saves.deliveries().append(&mut tick.saves);
    }
}

pub(crate) fn impose_tick(
    mut playback: ResMut<Playback>,
    mut input: ResMut<InputFrame>,
    mut clock: ResMut<Clock>,
    mut scenes: ResMut<Scenes>,
) {
    if playback.outcome().is_some() {
        return clock.stall();
    }
    let Playback {
        recording,
        played,
        outside,
        ..
    } = &mut *playback;
    if let Some(changed) = recording.ticks[*played].outside.take() {
        *outside = *changed;
    }
    input.clone_from(&outside.input);
    clock.set_delta(outside.delta);
    clock.set_requested_steps(outside.requested_steps);
    match &outside.pause {
        Pause::By(owners) => clock.set_pause_owners(owners),
        // If nothing in the game holds the pause, the host did.
        Pause::BySomeone if !clock.is_paused() => clock.pause(),
        Pause::BySomeone => {}
    }
    for change in &outside.scene_changes {
        scenes.go_to(change.clone());
    }
}

pub(crate) fn check_tick(world: &mut World) {
    let hash = short_hash(world);
    let mut playback = world.resource_mut::<Playback>();
    if let Some(recorded) = playback.recording.ticks.get(playback.played) {
        playback.diverged = playback.recording.has_comparable_hashes() && recorded.hash != hash;
        playback.played += 1;
    }
}
