//! One tree of entities, laid out in cells and drawn on the grid, so that it works in every renderer.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_cells::compose;
//! # use glyphstage_core::run_tick;
//! use glyphstage_ui::{self as ui, UiPlugin};
//!
//! let mut app = App::new();
//! app.add_plugins(UiPlugin);
//! app.world_mut().spawn((
//!     ui::Panel::titled("Shop"),
//!     ui::Modal::default(),
//!     children![ui::Button::new("Buy"), ui::Checkbox::new("Wrap it", true)],
//! ));
//!
//! run_tick(app.world_mut(), default());
//! let screen = compose(app.world_mut()).flatten().rows();
//! assert_eq!(screen[0].trim_end(), "╔═ Shop ════════╗");
//! assert_eq!(screen[1].trim_end(), "║ > [   Buy   ] ║");
//! assert_eq!(screen[2].trim_end(), "║   [x] Wrap it ║");
//! ```

mod accessibility;
mod bind;
mod dispatch;
mod events;
mod focus;
mod input;
mod layout;
mod markers;
mod modal;
mod paint;
mod paint_context;
mod panel;
mod presets;
mod rect;
mod schedule;
mod schema;
mod screens;
mod scroll;
mod scrolling;
mod settings_file;
mod skin;
mod state;
mod sync;
mod theme;
mod tree;
mod update;
mod widget;
mod widgets;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use glyphstage_cells::{CellsPlugin, Compose, ComposeSystems};
use glyphstage_core::{
    AfterSceneStart, FirstSystems, RequirePlugin, SceneStartSystems, Simulation,
};
use glyphstage_input::{ActionSystems, ActionsPlugin};
use glyphstage_text::TemplatesPlugin;
use glyphstage_tween::{PresentationTweenSystems, TweenPlugin};

use crate::schedule::UiUpdateSystems;
use crate::update::update_ui;

pub use accessibility::{AccessNode, AccessRole};
pub use bind::Bind;
pub use events::{Cancelled, Committed, UiValue, ValueChanged};
pub use focus::Focus;
pub use glyphstage_core::{Covered, Transition, TransitionKind};
pub use input::reach::keep_menus_usable;
pub use input::{PointerPhase, WorldPointer};
pub use layout::{CrossAlign, Flow, Justify, Layout, Length, WorldView};
pub use markers::{AutoFocus, InputDisabled, ReadOnly};
pub use modal::{Dismiss, Modal};
pub use panel::Panel;
pub use presets::{
    ControlsScreen, Dialogue, FloatingTexts, MessageLog, PauseMenu, Picker, SettingsScreen, Toast,
    Toasts,
};
pub use schedule::{UiSystems, UiUpdate};
pub use schema::Portraits;
pub use screens::ScreenApp;
pub use scroll::Scroll;
pub use settings_file::{SettingsFile, prefer_languages};
pub use skin::{NineSlice, Skin};
pub use state::is_menu;
pub use theme::{Theme, Themes};
pub use tree::UiTree;
pub use widgets::{
    Bar, Button, Checkbox, Description, HoldButton, Icon, Label, List, MenuList, NumberInput,
    Select, Slider, TextInput,
};

/// Lays out and draws the UI, handles its input, and defines the action `navigate`.
#[derive(Default)]
pub struct UiPlugin;

impl Plugin for UiPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<CellsPlugin>()
            .require_plugin::<ActionsPlugin>()
            .require_plugin::<TemplatesPlugin>()
            .require_plugin::<TweenPlugin>()
            .add_schedule(ui_update_schedule())
            .init_resource::<Themes>()
            .init_resource::<Skin>()
            .add_plugins((input::plugin, events::plugin, state::plugin, tree::plugin))
            .add_plugins((
                bind::plugin,
                widgets::plugin,
                presets::plugin,
                schema::plugin,
            ))
            .register_type::<Layout>()
            .register_type::<Panel>()
            .register_type::<Scroll>()
            .register_type::<Themes>()
            .register_type::<WorldView>()
            .configure_sets(
                Simulation,
                (
                    UiSystems::Input.in_set(FirstSystems::Interface),
                    UiSystems::Settle
                        .after(PresentationTweenSystems)
                        .before(ActionSystems::Release),
                ),
            )
            .add_systems(
                Simulation,
                (presets::fill_new_toasts, bind::follow, update_ui)
                    .chain()
                    .in_set(UiSystems::Settle),
            )
            .add_systems(
                AfterSceneStart,
                (bind::follow, update_ui)
                    .chain()
                    .in_set(SceneStartSystems::Layout),
            )
            .add_systems(Compose, paint::paint.in_set(ComposeSystems::Interface))
            .add_systems(Last, settings_file::save_changes);
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// Builds [`UiUpdate`], less the system that each widget adds when it is registered.
fn ui_update_schedule() -> Schedule {
    // Commands are applied once, after all of these, so each sees the same set of nodes.
    let prepare = (
        presets::update_dialogue_queue,
        presets::show_bindings,
        widgets::admit_held_actions,
        sync::refresh_live_text,
    )
        .chain_ignore_deferred();
    let layout = (tree::mark_changed, tree::lay_out, widgets::reveal_cursors).chain();

    let mut schedule = Schedule::new(UiUpdate);
    schedule
        .set_executor(SingleThreadedExecutor::new())
        .configure_sets(
            (
                UiUpdateSystems::Prepare,
                UiUpdateSystems::Widgets,
                UiUpdateSystems::Layout,
            )
                .chain(),
        )
        .add_systems((
            prepare.in_set(UiUpdateSystems::Prepare),
            layout.in_set(UiUpdateSystems::Layout),
        ));
    schedule
}
