//! Changes numbers, vectors and colours over time, the same way in every run.
//!
//! Insert a [`Tween`] on an entity to start it:
//!
//! ```
//! # use std::time::Duration;
//! # use bevy::prelude::*;
//! # use glyphstage_core::*;
//! # use glyphstage_tween::*;
//! let mut app = App::new();
//! app.add_plugins(TweenPlugin);
//! let slide = Tween::of(Property::Position, vec2(100.0, 0.0), 2.0);
//! let door = app.world_mut().spawn((Actor::default(), slide)).id();
//!
//! run_tick(app.world_mut(), Duration::from_millis(500));
//! assert_eq!(app.world().get::<Transform>(door).unwrap().translation.x, 25.0);
//! ```

mod evaluate;
mod playback;
mod property;
mod relocate;
mod schema;
mod tween;
mod value;

use bevy::prelude::*;
use glyphstage_core::{
    CorePlugin, OwnerApp, Phase, PositionTweenSystems, RequirePlugin, Simulation,
    SimulationMessageApp, StateApp, StateClass, StateDef, WorldStep, is_restoring,
};

use playback::Batch;
pub use playback::{OwnedTweens, Presented, TweenEnded, TweenOf, Tweening};
pub use property::Property;
pub use tween::{Tween, TweenClock, TweenError};
pub use value::TweenValue;

/// Plays [`Tween`]s: in [`Phase::Tweens`] on the simulation's clock, and else in
/// [`PresentationTweenSystems`].
#[derive(Default)]
pub struct TweenPlugin;

/// Advances the tweens on the presentation clock. The set runs on every tick, just after the
/// world's step.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PresentationTweenSystems;

impl Plugin for TweenPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        let advance = |batch| {
            let system = move |world: &mut World| playback::advance(world, batch);
            system.run_if(any_with_component::<Tweening>)
        };
        app.add_plugins((CorePlugin, schema::plugin))
            .add_owner_link::<TweenOf>()
            .register_type::<Tween>()
            .register_type::<Transform>()
            .register_component_state(StateDef::<Tweening>::look("kit.tweening"))
            .register_component_state(StateDef::<TweenOf>::link("kit.tween_of"))
            .register_component_state(StateDef::<Presented>::marker("kit.presented"))
            .register_component_state(StateDef::<Tween>::transient("kit.tween"))
            .register_unkept::<OwnedTweens>(StateClass::Derived)
            .add_state_message::<TweenEnded>("kit.tween_ended", Phase::Tweens, |ended, map| {
                ended.entity = map(ended.entity);
            })
            .add_observer(playback::start.run_if(not(is_restoring)))
            .add_observer(playback::cancel_conflicting.run_if(not(is_restoring)))
            .add_observer(playback::send_ended.run_if(not(is_restoring)))
            .add_observer(relocate::follow_map)
            .configure_sets(
                Simulation,
                PresentationTweenSystems
                    .after(WorldStep)
                    .before(Phase::Last),
            )
            .add_systems(
                Simulation,
                (
                    advance(Batch::BeforeCollision).in_set(PositionTweenSystems),
                    advance(Batch::On(TweenClock::Simulation)).in_set(Phase::Tweens),
                    advance(Batch::On(TweenClock::Presentation)).in_set(PresentationTweenSystems),
                ),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}
