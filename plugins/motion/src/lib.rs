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
mod bounce;
mod errand;
mod facing;
mod free;
mod knockback;
mod route;
mod surroundings;
mod travel;
mod trip;
mod walker;

use bevy::prelude::*;
use glyphstage_core::{Phase, RequirePlugin, Simulation, SimulationMessageApp, StateApp};
use glyphstage_input::ActionsPlugin;

pub use behaviours::{Chase, Patrol, Wander};
pub use bounce::Bounce;
pub use errand::Spot;
pub use facing::Facing;
pub use free::{ActionMovement, Motion};
pub use knockback::Knockback;
pub use route::{Route, RouteEnded, RouteStep};
pub use surroundings::{Gate, Obstacle};
pub use walker::{Bumped, GridWalker, Stepped, Stride};

/// Applies [`ActionMovement`] in [`Phase::Update`], and moves all that moves in [`Phase::Integrate`].
#[derive(Default)]
pub struct MotionPlugin;

impl Plugin for MotionPlugin {
    fn build(&self, app: &mut App) {
        let is_shoving = any_with_component::<Knockback>;
        let shove_walkers = knockback::shove_walkers.run_if(is_shoving);
        let moving = (
            walker::cancel_pending_steps,
            facing::turn,
            travel::travel.pipe(travel::arrive),
            free::integrate,
            knockback::plan.pipe(knockback::shove).run_if(is_shoving),
        );
        app.require_plugin::<ActionsPlugin>()
            .register_type::<ActionMovement>()
            .register_type::<Bounce>()
            .register_type::<Chase>()
            .register_type::<Facing>()
            .register_type::<Gate>()
            .register_type::<Motion>()
            .register_type::<Patrol>()
            .register_type::<Route>()
            .register_type::<Wander>()
            .register_state::<ActionMovement>("kit.action_movement")
            .register_state::<Bounce>("kit.bounce")
            .register_state::<Chase>("kit.chase")
            .register_state::<Facing>("kit.facing")
            .register_state::<Gate>("kit.gate")
            .register_state::<Motion>("kit.motion")
            .register_state::<Patrol>("kit.patrol")
            .register_state::<Route>("kit.route")
            .register_state::<Wander>("kit.wander")
            .register_state::<Knockback>("kit.knockback")
            // Restoring a route drops the errand, which must therefore be restored after it.
            .add_plugins((errand::plugin, walker::plugin))
            .add_simulation_message::<RouteEnded>()
            .add_systems(
                Simulation,
                (
                    (
                        bounce::rebound.run_if(any_with_component::<Bounce>),
                        errand::let_go,
                        free::steer,
                        shove_walkers,
                    )
                        .chain()
                        .in_set(Phase::Update),
                    // Observers hear of arrivals once everything has moved.
                    moving.chain_ignore_deferred().in_set(Phase::Integrate),
                ),
            );
    }
}
