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

mod brush;
mod control;
mod events;
mod layout;
mod paint;
mod panel;
mod pieces;
mod scroll;
mod settings_file;
mod theme;
mod tree;
mod widget;
mod widgets;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use glyphstage_cells::{Compose, ComposeSystems};
use glyphstage_core::{Phase, RequirePlugin, Simulation, StateApp};
use glyphstage_input::ActionSystems;
use glyphstage_tween::{PresentationTweenSystems, TweenPlugin};
use glyphstage_visual::VisualPlugin;

pub use control::{
    AutoFocus, Dismiss, Focus, InputDisabled, Modal, PointerPhase, ReadOnly, WorldPointer,
};
pub use events::{Cancelled, Committed, UiValue, ValueChanged};
pub use layout::{CrossAlign, Flow, Justify, Layout, Length, WorldView};
pub use panel::Panel;
pub use pieces::{
    ControlsScreen, Covered, Dialogue, MessageLog, PauseMenu, SettingsScreen, SlotsWanted, Toast,
    Toasts, Transition, TransitionKind,
};
pub use scroll::Scroll;
pub use settings_file::SettingsFile;
pub use theme::{Theme, Themes};
pub use tree::UiTree;
pub use widgets::{
    Bar, Button, Checkbox, HoldButton, Label, MenuList, NumberInput, Select, Slider, TextInput,
};

/// Lays out, draws and works the UI, and defines the action `navigate`.
#[derive(Default)]
pub struct UiPlugin;

/// When the UI runs in a tick. Both run while the world is paused.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UiSystems {
    /// In [`Phase::First`]: it takes its share of the input, before the game sees any.
    Input,
    /// Just before [`Phase::Last`]: it takes in the tick's changes.
    Settle,
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Settle;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum SettleSystems {
    /// The ready-made pieces bring their own nodes up to date.
    Pieces,
    Widgets,
    Tree,
}

impl Plugin for UiPlugin {
    fn build(&self, app: &mut App) {
        let mut settling = Schedule::new(Settle);
        settling
            .set_executor(SingleThreadedExecutor::new())
            .configure_sets(
                (
                    SettleSystems::Pieces,
                    SettleSystems::Widgets,
                    SettleSystems::Tree,
                )
                    .chain(),
            );
        app.require_plugin::<VisualPlugin>()
            .require_plugin::<TweenPlugin>()
            .add_schedule(settling)
            .init_resource::<Themes>()
            .add_plugins((control::plugin, events::plugin, tree::plugin))
            .add_plugins((widget::plugin, widgets::plugin, pieces::plugin))
            .register_type::<Layout>()
            .register_type::<Panel>()
            .register_type::<Scroll>()
            .register_type::<WorldView>()
            .register_state::<Scroll>("kit.scroll")
            .configure_sets(
                Simulation,
                (
                    (UiSystems::Input.in_set(Phase::First)).after(ActionSystems::Apply),
                    (UiSystems::Settle.after(PresentationTweenSystems))
                        .before(ActionSystems::Release),
                ),
            )
            .add_systems(Simulation, settle.in_set(UiSystems::Settle))
            .add_systems(Compose, paint::paint.in_set(ComposeSystems::Interface))
            .add_systems(Last, settings_file::save_changes);
    }
}

/// Takes in what has changed in the UI: lays it out, and moves the focus if it must.
///
/// It runs at the end of every tick. Call it yourself to see a change before then.
#[doc(hidden)]
pub fn settle(world: &mut World) {
    if tree::is_in_use(world) {
        // An observer that calls this from within it finds the schedule gone, and need not run it.
        let _ = world.try_run_schedule(Settle);
        control::settle_focus(world);
    }
}
