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
mod facing;
mod free;
mod gate;
mod input;
mod knockback;
mod motion;
mod move_context;
mod movement;
mod obstacles;
mod planner;
mod route;
mod schema;
mod stride;
mod task;
mod time_budget;
mod walker;

use bevy::prelude::*;
use glyphstage_core::{
    Phase, RequirePlugin, Simulation, SimulationMessageApp, StateApp, Teleported,
};
use glyphstage_input::ActionsPlugin;

pub use behaviours::{Chase, Patrol, Wander};
pub use bounce::Bounce;
pub use facing::Facing;
pub use gate::Gate;
pub use input::ActionMovement;
pub use knockback::Knockback;
pub use motion::Motion;
pub use route::{Route, RouteEnded, RouteStep};
pub use stride::Stride;
pub use task::Spot;
pub use walker::{Bumped, GridWalker, Obstacle, Stepped};

/// Applies [`ActionMovement`] in [`Phase::Update`], and moves all that moves in
/// [`Phase::Integrate`].
#[derive(Default)]
pub struct MotionPlugin;

impl Plugin for MotionPlugin {
    fn build(&self, app: &mut App) {
        let has_knockback = any_with_component::<Knockback>;
        let knock_back_walkers = knockback::knock_back_walkers.run_if(has_knockback);
        let moving = (
            input::cancel_pending_steps,
            free::update_facing,
            movement::plan_moves.pipe(movement::apply_moves),
            free::integrate,
            knockback::plan_steps
                .pipe(knockback::apply_steps)
                .run_if(has_knockback),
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
            // Restoring a route cancels the task, which must therefore be restored after it.
            .register_state::<task::MoveTask>("kit.errand")
            .add_observer(task::cancel::<Teleported, ()>)
            .add_observer(task::cancel::<Insert, Route>)
            .add_observer(facing::face_as_the_spawn_point_does)
            .add_observer(input::stop_being_the_player)
            .add_plugins((walker::plugin, schema::plugin))
            .add_simulation_message::<RouteEnded>()
            .add_systems(
                Simulation,
                (
                    (
                        bounce::rebound.run_if(any_with_component::<Bounce>),
                        task::reset_steering,
                        input::steer,
                        knock_back_walkers,
                    )
                        .chain()
                        .in_set(Phase::Update),
                    // Observers hear of arrivals once everything has moved.
                    moving.chain_ignore_deferred().in_set(Phase::Integrate),
                ),
            );
    }
}
