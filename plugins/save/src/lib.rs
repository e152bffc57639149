//! Saved games.
//!
//! The game only asks, through [`Saves`]. Files are read and written between ticks, and all that the
//! game learns of them comes as a [`Delivery`], which a recording can carry.

mod file;
mod migrations;
mod saved_scene;
mod saves;
mod screens;
mod service;
mod slot;
mod store;
mod words;

use bevy::prelude::*;
use glyphstage_core::{AfterTick, BeforeTick, RequirePlugin};
use glyphstage_input::ActionSystems;
use glyphstage_scene::ScenesPlugin;
use glyphstage_ui::UiPlugin;

pub use migrations::SaveApp;
pub use saves::{Delivery, SaveEnded, Saves};
pub use screens::{LoadScreen, SaveScreen};
pub use slot::{SaveInfo, SaveSlot, SaveStatus};

/// Serves [`Saves`], and adds the screens and the rules' words for them.
#[derive(Default)]
pub struct SavePlugin;

/// What happens to saves between ticks.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SaveSystems {
    /// In `BeforeTick` and `AfterTick`: files are read and written.
    Serve,
    /// In `BeforeTick`: the game is told, and a save that was read is loaded.
    Deliver,
}

impl Plugin for SavePlugin {
    fn build(&self, app: &mut App) {
        let has_requests = |saves: Res<Saves>| !saves.requests.is_empty();
        let has_deliveries = |saves: Res<Saves>| !saves.deliveries.is_empty();
        let serve = || {
            service::serve
                .run_if(has_requests)
                .in_set(SaveSystems::Serve)
        };
        app.require_plugin::<ScenesPlugin>()
            .require_plugin::<UiPlugin>()
            .init_resource::<Saves>()
            .add_plugins((
                migrations::plugin,
                saved_scene::plugin,
                screens::plugin,
                words::plugin,
            ))
            .configure_sets(
                BeforeTick,
                (
                    SaveSystems::Serve,
                    SaveSystems::Deliver,
                    ActionSystems::Sample,
                )
                    .chain(),
            )
            .add_systems(
                BeforeTick,
                (
                    serve(),
                    service::deliver
                        .run_if(has_deliveries)
                        .in_set(SaveSystems::Deliver),
                ),
            )
            // A game that saves and quits has no next tick.
            .add_systems(AfterTick, serve());
    }
}
