//! Walls, pushing and triggers for 2D games, with no rigid-body physics.
//!
//! Give an entity a [`Collider`] and it reports contacts. Make two colliders
//! [`Solid`](CollisionResponse::Solid), give one a [`CollisionBody`], and they push apart. Nothing
//! but `Transform::translation` ever changes.
//!
//! The plugin works on plain entities, in any schedule of any app:
//!
//! ```
//! use bevy::prelude::*;
//! use glyphstage_collision::*;
//!
//! let mut app = App::new();
//! app.add_plugins(CollisionPlugin::in_schedule(Update));
//!
//! let world = app.world_mut();
//! world.spawn(Collider::rectangle(20.0, 20.0).solid());
//! let ball = (Collider::circle(5.0).solid(), CollisionBody::default());
//! let ball = world.spawn((ball, Transform::from_xyz(12.0, 0.0, 0.0))).id();
//!
//! app.update();
//! assert_eq!(app.world().get::<Transform>(ball).unwrap().translation.x, 15.0);
//! ```

mod broad_phase;
mod checked_paths;
mod collider;
mod contact_cache;
mod contact_query;
mod contacts;
mod diagnostics;
mod dispatch;
mod filter;
mod geometry;
mod listeners;
mod move_and_slide;
mod observers;
mod obstacles;
mod outline;
mod pass;
mod proxies;
mod query;
mod save;
#[cfg(feature = "schema")]
mod schema;
mod settings;
mod shape;
mod sliding;
mod spatial_hash;
mod state;
mod stats;
mod sync;
mod terrain;
mod tracking;
mod world;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use glyphstage_core::{
    CorePlugin, Phase, PositionTweenSystems, RequirePlugin, Simulation, SimulationMessageApp,
};

pub use collider::{
    BodyType, Collider, ColliderError, CollisionBody, CollisionResponse, Riding, Swept,
};
pub use contact_query::Contacts;
pub use contacts::{Contact, ContactEnter, ContactExit, ContactStay, Crushed, ReportStay};
pub use move_and_slide::{MoveAndSlide, MoveHit, MovingBody, Slide};
pub use outline::Outline;
pub use query::{Found, Hit, SpatialFilter, SpatialQuery};
pub use settings::CollisionSettings;
pub use shape::{ColliderShape, OneWay, PolygonPoints};
pub use stats::CollisionStats;
pub use terrain::{Terrain, TileRule};

/// Corrects positions and reports contacts, once each time [`CollisionSystems`] runs.
pub struct CollisionPlugin {
    schedule: InternedScheduleLabel,
}

impl CollisionPlugin {
    /// Runs collision in a schedule of the host's, rather than in [`Phase::Contacts`].
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
        }
    }
}

impl Default for CollisionPlugin {
    fn default() -> Self {
        Self::in_schedule(Simulation)
    }
}

/// One whole pass of collision. Order movement before it, and give it run conditions as you like.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CollisionSystems;

impl Plugin for CollisionPlugin {
    fn build(&self, app: &mut App) {
        let is_repeat = app.is_repeat::<Self>();
        // A schedule that the host has chosen wins over the default, whichever is added first.
        if is_repeat
            && (self.schedule == Simulation.intern()
                || app.world().resource::<ChosenSchedule>().0 == self.schedule)
        {
            return;
        }
        let is_chosen = resource_equals(ChosenSchedule(self.schedule));
        app.insert_resource(ChosenSchedule(self.schedule))
            .add_systems(
                self.schedule,
                collide.run_if(is_chosen).in_set(CollisionSystems),
            );
        if is_repeat {
            return;
        }
        app.add_plugins((
            CorePlugin,
            state::plugin,
            observers::plugin,
            diagnostics::plugin,
        ))
        .init_resource::<CollisionSettings>()
        .init_resource::<listeners::StayObservers>()
        .init_resource::<checked_paths::PathLog>()
        .register_type::<Riding>()
        .init_resource::<world::CollisionWorld>()
        .register_type::<Collider>()
        .register_type::<CollisionBody>()
        .register_type::<ReportStay>()
        .register_type::<Swept>()
        .add_observer(dispatch::clear_contacts)
        .add_schedule(pass_schedule());
        #[cfg(feature = "schema")]
        app.add_plugins(schema::plugin);
        if self.schedule == Simulation.intern() {
            app.configure_sets(
                Simulation,
                CollisionSystems
                    .in_set(Phase::Contacts)
                    .after(PositionTweenSystems),
            )
            .add_state_message(
                "kit.contact_enter",
                Phase::Contacts,
                ContactEnter::map_entities,
            )
            .add_state_message(
                "kit.contact_stay",
                Phase::Contacts,
                ContactStay::map_entities,
            )
            .add_state_message(
                "kit.contact_exit",
                Phase::Contacts,
                ContactExit::map_entities,
            )
            .add_state_message("kit.crushed", Phase::Contacts, Crushed::map_entities);
        } else {
            app.add_message::<ContactEnter>()
                .add_message::<ContactStay>()
                .add_message::<ContactExit>()
                .add_message::<Crushed>();
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

#[derive(Resource, PartialEq)]
struct ChosenSchedule(InternedScheduleLabel);

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct CollisionPass;

/// Builds the schedule of one pass. It is single-threaded because each step needs the one before,
/// so other threads would only add cache misses.
fn pass_schedule() -> Schedule {
    let steps = (
        listeners::find_stay_observers,
        sync::sync_proxies,
        pass::run,
        pass::write_positions,
        diagnostics::publish,
        dispatch::write_messages,
        dispatch::trigger_observers,
        dispatch::report_crushes,
    );
    let mut schedule = Schedule::new(CollisionPass);
    schedule
        .set_executor(SingleThreadedExecutor::new())
        .add_systems(steps.chain());
    schedule
}

fn collide(world: &mut World) {
    world.run_schedule(CollisionPass);
}
