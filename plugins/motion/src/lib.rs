//! Moves actors, freely or from tile to tile, as the player or a behaviour steers them.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_core::*;
//! # use glyphstage_motion::*;
//! let mut app = App::new();
//! app.add_plugins(MotionPlugin);
//! let arrow = app.world_mut().spawn(Motion::new(Vec2::X, 120.0)).id();
//!
//! run_tick(app.world_mut(), std::time::Duration::from_millis(500));
//! assert_eq!(app.world().get::<Transform>(arrow).unwrap().translation.x, 60.0);
//! ```

mod behaviours;
mod errand;
mod facing;
mod free;
mod route;
mod surroundings;
mod travel;
mod trip;
mod walker;

use bevy::prelude::*;
use glyphstage_core::{Phase, RequirePlugin, Simulation, SimulationMessageApp, StateApp};
use glyphstage_input::ActionsPlugin;

pub use behaviours::{Chase, Patrol, Wander};
pub use errand::Spot;
pub use facing::Facing;
pub use free::{ActionMovement, Motion};
pub use route::{Route, RouteFinished, RouteStep};
pub use surroundings::{Gate, Obstacle};
pub use walker::{Bumped, GridWalker, Stepped, Stride};

/// Applies [`ActionMovement`] in [`Phase::Update`], and moves all that moves in [`Phase::Integrate`].
#[derive(Default)]
pub struct MotionPlugin;

impl Plugin for MotionPlugin {
    fn build(&self, app: &mut App) {
        let moving = (
            walker::cancel_pending_steps,
            facing::turn,
            travel::travel.pipe(travel::arrive),
            free::integrate,
        );
        app.require_plugin::<ActionsPlugin>()
            .add_plugins((errand::plugin, walker::plugin))
            .register_type::<ActionMovement>()
            .register_type::<Chase>()
            .register_type::<Facing>()
            .register_type::<Gate>()
            .register_type::<Motion>()
            .register_type::<Patrol>()
            .register_type::<Route>()
            .register_type::<Wander>()
            .register_state::<ActionMovement>("action_movement")
            .register_state::<Chase>("chase")
            .register_state::<Facing>("facing")
            .register_state::<Gate>("gate")
            .register_state::<Motion>("motion")
            .register_state::<Patrol>("patrol")
            .register_state::<Route>("route")
            .register_state::<Wander>("wander")
            .add_simulation_message::<RouteFinished>()
            .add_systems(
                Simulation,
                (
                    (errand::let_go, free::steer).chain().in_set(Phase::Update),
                    // Observers hear of arrivals once everything has moved.
                    moving.chain_ignore_deferred().in_set(Phase::Integrate),
                ),
            );
    }
}
