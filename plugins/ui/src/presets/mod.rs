//! Ready-made UI: dialogue, menus, a message log, toasts and transitions.

mod controls;
mod dialogue;
mod load_error;
mod message_log;
mod pause_menu;
mod screen;
mod settings;
mod toasts;
mod transition;

use bevy::prelude::*;
use glyphstage_cells::{Compose, ComposeSystems};
use glyphstage_core::{Phase, Simulation, StateApp};

use crate::schedule::HandleInput;
use crate::sync::register;
use crate::{ScreenApp, UiSystems, paint};

pub use controls::ControlsScreen;
pub(crate) use controls::show_bindings;
pub use dialogue::Dialogue;
pub(crate) use dialogue::update_dialogue_queue;
pub use message_log::MessageLog;
pub use pause_menu::PauseMenu;
pub use settings::SettingsScreen;
pub(crate) use toasts::fill_new_toasts;
pub use toasts::{Toast, Toasts};

pub(crate) fn plugin(app: &mut App) {
    register::<Dialogue>(app);
    register::<MessageLog>(app);
    let every_tick = (
        controls::finish_capture,
        dialogue::advance_typing,
        toasts::advance,
    );
    app.init_resource::<Toasts>()
        .register_type::<ControlsScreen>()
        .register_type::<PauseMenu>()
        .register_type::<SettingsScreen>()
        .register_type::<Toasts>()
        .store_state_as("kit.dialogue", dialogue::store, dialogue::restore)
        .add_screen("Settings", SettingsScreen)
        .add_screen("Controls", ControlsScreen)
        .add_observer(toasts::show_notice)
        .add_observer(controls::build)
        .add_observer(settings::build)
        .add_systems(
            Simulation,
            (
                every_tick
                    .chain()
                    .in_set(UiSystems::Input)
                    .before(HandleInput),
                pause_menu::open.after(Phase::First).before(Phase::Input),
            ),
        )
        .add_systems(
            Compose,
            (toasts::draw, transition::draw, load_error::draw)
                .chain()
                .after(paint::paint)
                .in_set(ComposeSystems::Interface),
        );
}
