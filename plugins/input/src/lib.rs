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
mod app;
mod bevy_devices;
mod bindings;
mod bindings_file;
mod buffer;
mod chord;
mod control;
mod controller;
mod definition;
mod devices;
mod frame;
mod held;
mod hints;
mod input_map;
mod latch;
mod mistakes;
mod pad_family;
mod plugin;
mod processors;
mod sampler;
mod schema;
mod sets;
mod source;
mod state;
mod steering;
mod typing;

pub use actions::Actions;
pub use app::ActionApp;
pub use bindings::{Bindings, Conflict, RebindError};
pub use bindings_file::BindingsFile;
pub use chord::{Chord, ChordError};
pub use control::{Control, DeviceKind, Keystroke};
pub use controller::Controller;
pub use definition::{ActionDef, ActionKind, Lane};
pub use devices::{DeviceEvent, Devices, PadSettings, WHEEL_NOTCH};
pub use frame::{InputFrame, Pointer, PointerEvent, PointerKind, PointerPosition};
pub use hints::Hints;
pub use leafwing_input_manager;
pub use pad_family::PadFamily;
pub use plugin::ActionsPlugin;
pub use schema::CheckActions;
pub use sets::ActionSystems;
pub use source::ActionSource;
pub use steering::Steering;
pub use typing::{EditKey, Typed};
