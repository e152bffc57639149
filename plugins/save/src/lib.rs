//! Saved games, the player's profile, and undo.
//!
//! The game only asks, through [`Saves`]. Files are read and written between ticks, and all that the
//! game learns of them comes as a [`Delivery`], which a recording can carry.

mod file;
mod format_2;
mod history;
mod hosts;
mod kept;
mod load;
mod migrations;
mod needs;
mod profile;
mod quit;
mod relocate;
mod saved_scene;
mod saves;
mod screens;
mod service;
mod slot;
mod store;
mod summary;
mod update;
mod words;

use bevy::prelude::*;
use glyphstage_core::{AfterTick, BeforeTick, RequirePlugin, StateApp, StateDef};
use glyphstage_input::ActionSystems;
use glyphstage_scene::{Game, GameEnding, GameStarting, SceneCause, SceneStarted, ScenesPlugin};
use glyphstage_ui::UiPlugin;

pub use history::{History, Undone};
pub use load::SaveLoaded;
pub use migrations::SaveApp;
pub use quit::Unattended;
use saved_scene::Leftovers;
pub use saves::{Delivery, SaveEnded, Saves};
pub use screens::{LoadScreen, SaveScreen};
pub use service::deliver;
pub use slot::{SaveInfo, SaveSlot, SaveStatus};
pub use update::{SceneMemory, Translation};

/// Serves [`Saves`], and adds the screens and the rules' words for them.
#[derive(Default)]
pub struct SavePlugin;

/// What happens to saves between ticks.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SaveSystems {
    /// In `BeforeTick`: a game that has just started or been reloaded asks for its saves.
    Prepare,
    /// In `BeforeTick` and `AfterTick`: files are read and written.
    Serve,
    /// In `BeforeTick`: the game is told, and a save that was read is loaded.
    Deliver,
    /// In `BeforeTick`, after the input: the [`History`] copies the world as the tick begins.
    Remember,
}

impl Plugin for SavePlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        let has_requests = |saves: Res<Saves>| !saves.requests.is_empty();
        let has_deliveries = |saves: Res<Saves>| !saves.deliveries.is_empty();
        let is_starting = |leftovers: Res<Leftovers>| leftovers.hosts.is_none();
        let serve = || {
            service::serve
                .run_if(has_requests)
                .in_set(SaveSystems::Serve)
        };
        app.require_plugin::<ScenesPlugin>()
            .require_plugin::<UiPlugin>()
            .init_resource::<Saves>()
            .init_resource::<Leftovers>()
            .init_resource::<quit::WasExiting>()
            .init_resource::<update::SceneMemories>()
            .register_resource_state(Saves::state_def())
            .register_resource_state(StateDef::<Leftovers>::transient("kit.leftovers"))
            .add_observer(begin_playthrough)
            .add_observer(|_: On<GameStarting>, saves: ResMut<Saves>| reopen(saves))
            .add_observer(|_: On<GameEnding>, mut commands: Commands| {
                commands.queue(end_playthrough);
            })
            .add_plugins((
                migrations::plugin,
                history::plugin,
                kept::plugin,
                summary::plugin,
                screens::plugin,
                words::plugin,
            ))
            .configure_sets(
                BeforeTick,
                (
                    glyphstage_scene::ApplyStateSystems,
                    SaveSystems::Prepare,
                    SaveSystems::Serve,
                    SaveSystems::Deliver,
                    ActionSystems::Sample,
                    SaveSystems::Remember,
                )
                    .chain(),
            )
            .add_systems(
                BeforeTick,
                (
                    (
                        quit::note_exit,
                        name_hosts.run_if(is_starting),
                        reopen.run_if(resource_exists_and_changed::<Game>),
                    )
                        .chain()
                        .in_set(SaveSystems::Prepare),
                    serve(),
                    service::deliver
                        .run_if(has_deliveries)
                        .in_set(SaveSystems::Deliver),
                ),
            )
            // A game that saves and quits has no next tick.
            .add_systems(
                AfterTick,
                (serve(), quit::hold_exit, profile::write_changes)
                    .chain()
                    .in_set(SaveSystems::Serve),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// Another game, or a new version of it, fits other saves and may have another profile.
fn reopen(mut saves: ResMut<Saves>) {
    saves.request(saves::Request::Open);
}

fn begin_playthrough(started: On<SceneStarted>, mut saves: ResMut<Saves>) {
    if started.cause == SceneCause::NewGame {
        saves.playthrough = None;
    }
}

/// A menu can save and leave in one go, so what is to be written must not wait for another tick.
fn end_playthrough(world: &mut World) {
    service::serve(world);
    let _ = world.run_system_cached(profile::write_changes);
    let mut saves = world.resource_mut::<Saves>();
    saves
        .deliveries
        .retain(|delivery| !matches!(delivery, Delivery::Game(..)));
    saves.playthrough = None;
}

fn name_hosts(world: &mut World) {
    let hosts = hosts::name_hosts(world, true)
        .into_iter()
        .map(|(origin, _)| origin);
    world.resource_mut::<Leftovers>().hosts = Some(hosts.collect());
}
