//! Moves actors, freely, from tile to tile or under gravity, as the player or a behaviour steers them.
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
mod corner_slip;
mod facing;
mod free;
mod gate;
mod input;
mod knockback;
mod motion;
mod move_context;
mod movement;
mod navigation;
mod obstacles;
mod planner;
mod platformer;
mod relocate;
mod route;
mod schema;
mod stride;
mod task;
mod time_budget;
mod turns;
mod walker;

use bevy::prelude::*;
use glyphstage_core::{
    Phase, RequirePlugin, Simulation, SimulationMessageApp, StateApp, StateClass, StateDef,
    Teleported, is_restoring,
};
use glyphstage_input::ActionsPlugin;

pub use behaviours::{Chase, Halted, Patrol, Wander};
pub use bounce::Bounce;
pub use facing::Facing;
pub use gate::Gate;
pub use input::ActionMovement;
pub use knockback::Knockback;
pub use motion::Motion;
pub use platformer::{Jumped, Landed, Platformer, PlatformerState};
pub use route::{Route, RouteEnded, RouteStep};
pub use stride::Stride;
pub use task::Spot;
pub use turns::{TakesTurns, TurnState, Turns};
pub use walker::{Bumped, GridWalker, Obstacle, Stepped};

/// Applies [`ActionMovement`] in [`Phase::Update`], and moves all that moves in
/// [`Phase::Integrate`].
#[derive(Default)]
pub struct MotionPlugin;

impl Plugin for MotionPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        let has_knockback = any_with_component::<Knockback>;
        let knock_back_walkers = knockback::knock_back_walkers.run_if(has_knockback);
        let moving = (
            input::cancel_pending_steps,
            free::update_facing,
            movement::plan_moves.pipe(movement::apply_moves),
            corner_slip::slip,
            free::integrate,
            platformer::plan_steps
                .pipe(platformer::apply_steps)
                .run_if(any_with_component::<Platformer>),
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
            .register_component_state(StateDef::<ActionMovement>::shared("kit.action_movement"))
            .register_component_state(StateDef::<Bounce>::shared("kit.bounce"))
            .register_component_state(StateDef::<Chase>::shared("kit.chase"))
            .register_component_state(StateDef::<Facing>::shared("kit.facing"))
            .register_component_state(StateDef::<Gate>::shared("kit.gate"))
            .register_component_state(StateDef::<Halted>::marker("kit.halted").hashed_by(|_| 0))
            .register_component_state(StateDef::<Motion>::shared("kit.motion"))
            .register_component_state(StateDef::<Patrol>::shared("kit.patrol"))
            .register_component_state(StateDef::<Route>::shared("kit.route"))
            .register_component_state(StateDef::<Wander>::shared("kit.wander"))
            .register_component_state(StateDef::<Knockback>::shared("kit.knockback"))
            // Restoring a route cancels the task, which must therefore be restored after it.
            .register_component_state(StateDef::<task::MoveTask>::shared("kit.errand"))
            .add_observer(task::cancel::<Teleported, ()>)
            .add_observer(task::cancel::<Insert, Route>.run_if(not(is_restoring)))
            .add_observer(relocate::follow_map)
            .add_observer(facing::face_as_the_spawn_point_does)
            .add_observer(input::stop_being_the_player.run_if(not(is_restoring)))
            .add_plugins((
                walker::plugin,
                turns::plugin,
                platformer::plugin,
                schema::plugin,
            ))
            .init_resource::<navigation::Navigation>()
            .register_unkept::<navigation::Navigation>(StateClass::Derived)
            .add_observer(navigation::forget_when_mobility_changes::<Add>)
            .add_observer(navigation::forget_when_mobility_changes::<Remove>)
            .add_state_message::<RouteEnded>("kit.route_ended", Phase::Integrate, |ended, map| {
                ended.entity = map(ended.entity);
            })
            .init_resource::<input::ClearsSeen>()
            .register_resource_state(
                StateDef::<input::ClearsSeen>::transient("kit.clears_seen").left_by_undo(),
            )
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

    fn is_unique(&self) -> bool {
        false
    }
}
