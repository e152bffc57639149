//! What most games need, ready-made.

mod controls;
mod dialogue;
mod message_log;
mod pause_menu;
mod settings;
mod toasts;
mod transition;

use bevy::prelude::*;
use glyphstage_cells::{Compose, ComposeSystems};
use glyphstage_core::{Phase, Simulation, SimulationMessageApp, StateApp};
use glyphstage_visual::GridPlace;

use crate::control::TakeInput;
use crate::widget::register;
use crate::{Button, Committed, Layout, Settle, SettleSystems, UiSystems, paint};

pub use controls::ControlsScreen;
pub use dialogue::Dialogue;
pub use message_log::MessageLog;
pub use pause_menu::{PauseMenu, SlotsWanted};
pub use settings::SettingsScreen;
pub use toasts::{Toast, Toasts};
pub use transition::{Covered, Transition, TransitionKind};

pub(crate) fn plugin(app: &mut App) {
    register::<Dialogue>(app);
    register::<MessageLog>(app);
    let every_tick = (
        controls::finish_capture,
        dialogue::type_on,
        toasts::advance,
        transition::advance,
    );
    app.init_resource::<Toasts>()
        .init_resource::<Transition>()
        .register_type::<ControlsScreen>()
        .register_type::<PauseMenu>()
        .register_type::<SettingsScreen>()
        .register_state_resource::<Transition>("kit.transition")
        .store_state_as("kit.dialogue", dialogue::store, dialogue::restore)
        .add_simulation_message::<Covered>()
        .add_observer(controls::build)
        .add_observer(settings::build)
        .add_systems(
            Simulation,
            (
                every_tick
                    .chain()
                    .in_set(UiSystems::Input)
                    .before(TakeInput),
                pause_menu::open.after(Phase::First).before(Phase::Input),
            ),
        )
        .add_systems(
            Settle,
            (dialogue::take_turns, controls::show_bindings).in_set(SettleSystems::Pieces),
        )
        .add_systems(
            Compose,
            (toasts::draw, transition::draw)
                .chain()
                .after(paint::paint)
                .in_set(ComposeSystems::Interface),
        );
}

/// The layout of a screen that lies in the middle of the grid.
fn centered() -> Layout {
    Layout::column().at(GridPlace::Center).with_padding(0, 1)
}

/// Adds a button to a node, with what pressing it does.
fn add_button(
    commands: &mut Commands,
    parent: Entity,
    text: &str,
    on_press: impl Fn(&mut Commands) + Send + Sync + 'static,
) {
    let mut button = commands.spawn((Button::new(text), ChildOf(parent)));
    button.observe(move |_: On<Committed>, mut commands: Commands| on_press(&mut commands));
}
