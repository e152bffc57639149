//! Input for a game that runs in ticks: named actions that never drop a press.
//!
//! Keyboards, mice, pads and [`ActionSource`]s are sampled into one [`InputFrame`] per tick. The
//! game reads only what follows from that frame, [`Actions`] and [`Pointer`], so the frames are all
//! that a recording needs.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_core::*;
//! # use glyphstage_input::*;
//! fn count_jumps(actions: Res<Actions>, mut variables: ResMut<Variables>) {
//!     if actions.just_pressed("jump") {
//!         variables.add("jumps", 1);
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(ActionsPlugin)
//!     .add_action("jump", ActionDef::button([Control::Key(KeyCode::Space)]))
//!     .add_systems(Simulation, count_jumps.in_set(Phase::Update));
//!
//! // Three taps between two ticks are still three presses.
//! for _ in 0..3 {
//!     app.world_mut().resource_mut::<Devices>().tap(Keystroke::key(KeyCode::Space));
//! }
//! for _ in 0..6 {
//!     run_tick(app.world_mut(), std::time::Duration::from_millis(16));
//! }
//! assert_eq!(app.world().resource::<Variables>().get("jumps"), 3);
//! ```

mod actions;
mod bevy_devices;
mod bindings;
mod bindings_file;
mod control;
mod definition;
mod devices;
mod frame;
mod hints;
mod holds;
mod latch;
mod sampler;
mod source;
mod typed;
mod typing;

use bevy::prelude::*;
use glyphstage_core::{BeforeTick, CorePlugin, Phase, Simulation, WorldStep};

pub use actions::Actions;
pub use bindings::{Bindings, Conflict, RebindError};
pub use bindings_file::{BindingsError, BindingsFile};
pub use control::{Control, DeviceKind, Keystroke};
pub use definition::{ActionApp, ActionDef, ActionKind, Lane};
pub use devices::{DeviceEvent, Devices, PadSettings, WHEEL_NOTCH};
pub use frame::{InputFrame, Pointer, PointerEvent, PointerKind, PointerPosition};
pub use hints::Hints;
pub use leafwing_input_manager;
pub use source::ActionSource;
pub use typed::Controller;
pub use typing::{EditKey, Typed};

/// Turns devices into [`Actions`], and defines the standard ones: `move`, `confirm` and `cancel`.
#[derive(Default)]
pub struct ActionsPlugin;

/// Where input is handled in a tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionSystems {
    /// In [`BeforeTick`]: devices and sources become the [`InputFrame`].
    Sample,
    /// In [`Phase::First`]: the frame becomes [`Actions`] and [`Pointer`].
    Apply,
    /// Just before [`Phase::Last`]: every action is let go if the game has paused or resumed.
    Release,
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ClearOnPause;

impl Plugin for ActionsPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((CorePlugin, bevy_devices::plugin))
            .init_resource::<Actions>()
            .init_resource::<Bindings>()
            .init_resource::<Devices>()
            .init_resource::<InputFrame>()
            .init_resource::<PadSettings>()
            .init_resource::<Pointer>()
            .init_resource::<sampler::Sampler>()
            .configure_sets(Simulation, ActionSystems::Apply.in_set(Phase::First))
            .add_systems(BeforeTick, sampler::sample.in_set(ActionSystems::Sample))
            .add_systems(
                Simulation,
                (
                    (actions::apply_frame, frame::apply_to_view_and_pointer)
                        .chain()
                        .in_set(ActionSystems::Apply),
                    // The press that resumes the game must not also act in it.
                    actions::clear_when_pause_changes
                        .in_set(ClearOnPause)
                        .after(Phase::Input)
                        .before(WorldStep),
                    actions::clear_when_pause_changes
                        .in_set(ActionSystems::Release)
                        .after(WorldStep)
                        .before(Phase::Last),
                ),
            )
            .add_systems(Last, bindings_file::save_changes)
            .add_observer(actions::clear_when_scene_ends);
        for (name, definition) in definition::standard_actions() {
            Actions::define(app.world_mut(), name, definition);
        }
    }
}
