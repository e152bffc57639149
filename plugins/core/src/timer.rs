//! Timers on simulation time.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Off, Phase, Roster, Simulation, SpawnKey, StateApp, StateClass, StateDef};

/// Forgives the rounding of a tick to whole nanoseconds, so that a second is 60 ticks at 60 Hz.
const SLACK: Duration = Duration::from_micros(1);

pub(crate) fn plugin(app: &mut App) {
    app.register_component_state(StateDef::<SimTimer>::shared("kit.timer"))
        .register_component_state(StateDef::<TimerOf>::link("kit.timer_of"))
        .register_unkept::<OwnedTimers>(StateClass::Derived)
        .add_systems(Simulation, advance_timers.in_set(Phase::Timers));
}

/// A timer on simulation time. Spawn it as an entity of its own, and despawn that to cancel it.
///
/// A timer first advances in the tick after the one that spawned it, fires at most once a step, and ends
/// with the scene or with the owner named by [`TimerOf`].
///
/// A save holds a timer and its registered components, but an observer is code, which no file can
/// hold. So say what a timer is for with a component, and observe them all at once:
///
/// ```
/// # use std::time::Duration;
/// # use bevy::prelude::*;
/// # use glyphstage_core::*;
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// struct Fuse;
///
/// fn light_fuse(mut commands: Commands, bomb: Single<Entity, With<Actor>>) {
///     commands.spawn((Fuse, SimTimer::after(Duration::from_secs(3)), TimerOf(*bomb)));
/// }
///
/// fn explode(fired: On<TimerFired>, fuses: Query<&TimerOf, With<Fuse>>, mut commands: Commands) {
///     if let Ok(&TimerOf(bomb)) = fuses.get(fired.entity) {
///         commands.entity(bomb).despawn();
///     }
/// }
///
/// App::new().add_plugins(CorePlugin).register_state::<Fuse>("fuse").add_observer(explode);
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(SpawnKey)]
pub struct SimTimer {
    remaining: Duration,
    interval: Option<Duration>,
}

impl SimTimer {
    /// Fires once, after `delay`, and then despawns its entity.
    pub fn after(delay: Duration) -> Self {
        Self {
            remaining: delay,
            interval: None,
        }
    }

    /// Fires each `interval`. Repeats that one step skips are dropped, and the rhythm is kept.
    pub fn every(interval: Duration) -> Self {
        Self {
            remaining: interval,
            interval: Some(interval),
        }
    }

    /// The time until it next fires.
    pub fn remaining(&self) -> Duration {
        self.remaining
    }

    /// Returns whether it fires.
    fn advance(&mut self, delta: Duration) -> bool {
        let Some(overshoot) = (delta + SLACK).checked_sub(self.remaining) else {
            self.remaining = self.remaining.saturating_sub(delta);
            return false;
        };
        if let Some(interval) = self.interval.filter(|interval| !interval.is_zero()) {
            let into_interval =
                Duration::from_nanos_u128(overshoot.as_nanos() % interval.as_nanos());
            self.remaining = interval.saturating_sub(into_interval).saturating_add(SLACK);
        } else {
            self.remaining = Duration::ZERO;
        }
        true
    }
}

/// Triggered on a [`SimTimer`]'s entity when it fires. Timers due together fire in spawn order.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TimerFired {
    /// The timer.
    pub entity: Entity,
}

/// Ends a timer when this entity is despawned. Disabling the owner does not pause it.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = OwnedTimers)]
pub struct TimerOf(pub Entity);

/// The timers that end with this entity.
#[derive(Component, Debug, Reflect)]
#[reflect(Component)]
#[relationship_target(relationship = TimerOf, linked_spawn)]
pub struct OwnedTimers(Vec<Entity>);

fn advance_timers(
    time: Res<Time>,
    roster: Res<Roster>,
    mut timers: Query<(Entity, &SpawnKey, &mut SimTimer), Without<Off<SimTimer>>>,
    mut due: Local<Vec<(SpawnKey, Entity)>>,
    mut commands: Commands,
) {
    for (entity, &key, mut timer) in &mut timers {
        if !roster.is_newborn(key) && timer.advance(time.delta()) {
            due.push((key, entity));
        }
    }
    due.sort_unstable();
    for (_, entity) in due.drain(..) {
        commands.queue(move |world: &mut World| fire(world, entity));
    }
}

fn fire(world: &mut World, entity: Entity) {
    // An earlier timer's observer may have cancelled this one.
    if world.get::<SimTimer>(entity).is_none() {
        return;
    }
    world.trigger(TimerFired { entity });
    world.flush();
    if world
        .get::<SimTimer>(entity)
        .is_some_and(|timer| timer.interval.is_none() && timer.remaining.is_zero())
    {
        world.despawn(entity);
    }
}
