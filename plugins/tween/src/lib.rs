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
mod schema;
mod tween;
mod value;

use bevy::prelude::*;
use glyphstage_core::{
    CorePlugin, OwnerApp, Phase, Simulation, SimulationMessageApp, StateApp, WorldStep,
};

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
        let advance = |clock| {
            let system = move |world: &mut World| playback::advance(world, clock);
            system.run_if(any_with_component::<Tweening>)
        };
        app.add_plugins((CorePlugin, schema::plugin))
            .add_owner_link::<TweenOf>()
            .register_type::<Tween>()
            .register_type::<Transform>()
            .register_state::<Tweening>("kit.tweening")
            .store_link::<TweenOf>("kit.tween_of")
            .add_simulation_message::<TweenEnded>()
            .add_observer(playback::start)
            .add_observer(playback::cancel_conflicting)
            .add_observer(playback::send_ended)
            .configure_sets(
                Simulation,
                PresentationTweenSystems
                    .after(WorldStep)
                    .before(Phase::Last),
            )
            .add_systems(
                Simulation,
                (
                    advance(TweenClock::Simulation).in_set(Phase::Tweens),
                    advance(TweenClock::Presentation).in_set(PresentationTweenSystems),
                ),
            );
    }
}
