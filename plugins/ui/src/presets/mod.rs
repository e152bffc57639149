//! Ready-made UI: dialogue, menus, a message log, toasts and transitions.

mod controls;
mod dialogue;
mod floating;
mod load_error;
mod message_log;
mod pause_menu;
mod picker;
mod screen;
mod settings;
mod toasts;
mod transition;

use bevy::prelude::*;
use glyphstage_cells::{Compose, ComposeSystems};
use glyphstage_core::{Phase, Simulation, StateApp, StateDef, is_restoring};

use glyphstage_text::TranslationApp;

use crate::schedule::HandleInput;
use crate::sync::register;
use crate::{ScreenApp, UiSystems, paint};

pub use controls::ControlsScreen;
pub(crate) use controls::show_bindings;
pub use dialogue::Dialogue;
pub(crate) use dialogue::update_dialogue_queue;
pub use floating::FloatingTexts;
pub use message_log::MessageLog;
pub use pause_menu::PauseMenu;
pub use picker::Picker;
pub(crate) use picker::click_candidate;
pub use settings::SettingsScreen;
pub(crate) use toasts::fill_new_toasts;
pub use toasts::{Toast, Toasts};

pub(crate) fn plugin(app: &mut App) {
    register::<Dialogue>(app);
    register::<MessageLog>(app);
    register::<Picker>(app);
    app.add_plugins(floating::plugin)
        .register_component_state(
            StateDef::<Picker>::look("kit.picker").hashed_by(|it| it.selected as u64),
        )
        .add_texts(&[
            "Paused",
            "Resume",
            "Settings",
            "Controls",
            "Quit",
            "Back",
            "{key:cancel} back",
        ])
        .add_texts(&[
            "Language",
            "Theme",
            "Dark",
            "Light",
            "Text speed",
            "Slow",
            "Normal",
            "Fast",
            "Instant",
        ])
        .add_texts(&[
            "Reduced motion",
            "Keep walking until the next key",
            "Music",
            "Effects",
        ])
        .add_texts(&[
            controls::PROMPT,
            "{key:confirm} change  {key:cancel} back",
            "Restore defaults",
        ])
        .add_texts(&["The default controls are back."]);
    let every_tick = (
        controls::finish_capture,
        dialogue::advance_typing,
        toasts::advance,
        floating::advance,
    );
    app.init_resource::<Toasts>()
        .register_type::<ControlsScreen>()
        .register_type::<PauseMenu>()
        .register_type::<SettingsScreen>()
        .register_type::<Toasts>()
        .register_component_state(
            StateDef::<Dialogue>::transient("kit.dialogue")
                .saved_as(dialogue::store, dialogue::restore),
        )
        .register_component_state(StateDef::<dialogue::Queued>::marker("kit.dialogue_queued"))
        .register_component_state(StateDef::<MessageLog>::look("kit.message_log"))
        .register_component_state(StateDef::<PauseMenu>::look("kit.pause_menu"))
        .register_component_state(StateDef::<ControlsScreen>::transient("kit.controls_screen"))
        .register_component_state(StateDef::<SettingsScreen>::transient("kit.settings_screen"))
        .register_component_state(StateDef::<pause_menu::OpenMenu>::transient("kit.open_menu"))
        .register_component_state(
            StateDef::<controls::RebindButton>::transient("kit.rebind_button")
                .with_entities(|button, map| button.status = map(button.status)),
        )
        .register_component_state(
            StateDef::<screen::ButtonTarget>::transient("kit.button_target")
                .with_entities(|target, map| target.0 = map(target.0)),
        )
        .register_resource_state(StateDef::<Toasts>::look("kit.toasts"))
        .init_screen("Settings", SettingsScreen)
        .init_screen("Controls", ControlsScreen)
        .add_observer(toasts::show_notice)
        .add_observer(controls::build.run_if(not(is_restoring)))
        .add_observer(settings::build.run_if(not(is_restoring)))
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
            (
                floating::draw,
                picker::draw,
                toasts::draw,
                transition::draw,
                load_error::draw,
            )
                .chain()
                .after(paint::paint)
                .in_set(ComposeSystems::Interface),
        );
}
