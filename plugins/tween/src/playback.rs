//! A tween as it plays.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage_core::{FaultReporter, PlayerSettings, Roster, SpawnKey};
use serde::{Deserialize, Serialize};

use crate::evaluate::{Interval, TIME_EPSILON};
use crate::{Property, Tween, TweenClock};

/// Which tweens advance at one point of the tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Batch {
    /// Those on the simulation's clock that change what collision tests.
    BeforeCollision,
    /// The rest of those on this clock.
    On(TweenClock),
}

impl Batch {
    fn of(tween: &Tween, clock: TweenClock) -> Self {
        let is_tested = |(property, _): &(&Property, _)| match property {
            Property::Position => true,
            Property::Field(path) => {
                path.starts_with("Transform.") || path.starts_with("Collider.")
            }
            _ => false,
        };
        if clock == TweenClock::Simulation && tween.changes().iter().any(is_tested) {
            Self::BeforeCollision
        } else {
            Self::On(clock)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
enum PlayState {
    Playing,
    Paused,
    /// The tween jumps to its end the next time that tweens advance.
    Finishing,
    Finished,
}

/// A [`Tween`] that is playing: an entity of its own, with a [`TweenOf`]. Despawn that to cancel
/// it.
///
/// The tween first advances in the tick after the one that spawned it, and waits while its owner is
/// disabled. Starting it cancels the owner's earlier tweens that change any of the same properties.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(SpawnKey)]
#[doc(alias = "Animator", alias = "TweenPlayer")]
pub struct Tweening {
    pub(crate) tween: Tween,
    time: f64,
    progress: PlayState,
    /// Multiplies the tween's time from now on: 1 by default.
    pub speed: f32,
}

/// The entity that a [`Tweening`] changes, and ends with.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = OwnedTweens)]
pub struct TweenOf(pub Entity);

/// The [`Tweening`]s of this entity.
#[derive(Component, Debug, Reflect)]
#[reflect(Component)]
#[relationship_target(relationship = TweenOf, linked_spawn)]
pub struct OwnedTweens(Vec<Entity>);

/// Puts this entity's tweens on [`TweenClock::Presentation`], unless they name a clock.
///
/// The kit's UI has this marker. Add it to anything else that must keep animating while the world
/// is paused.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Presented;

/// Sent, and triggered on a tween's owner, once when the tween ends for any reason.
#[derive(EntityEvent, Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TweenEnded {
    /// The owner.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The tween's name.
    pub name: String,
    /// False if the tween was cancelled or replaced, or its owner was despawned.
    pub completed: bool,
}

impl Tweening {
    /// Plays a tween from its beginning.
    pub fn new(tween: Tween) -> Self {
        Self {
            tween,
            time: 0.0,
            progress: PlayState::Playing,
            speed: 1.0,
        }
    }

    /// The tween's name.
    pub fn name(&self) -> &str {
        &self.tween.name
    }

    /// Holds the tween where it is.
    pub fn pause(&mut self) {
        if self.progress == PlayState::Playing {
            self.progress = PlayState::Paused;
        }
    }

    /// Goes on after [`Self::pause`].
    pub fn resume(&mut self) {
        if self.progress == PlayState::Paused {
            self.progress = PlayState::Playing;
        }
    }

    /// Takes the tween to its end by the end of this tick. Returns false, and does nothing, if the
    /// tween has no end.
    pub fn finish(&mut self) -> bool {
        let has_end = self.tween.total_seconds().is_finite();
        if has_end {
            self.progress = PlayState::Finishing;
        }
        has_end
    }

    fn advance(&mut self, seconds: f64, owner: &mut EntityWorldMut) -> Result<(), String> {
        let early = self.time;
        let end = self.tween.total_seconds();
        self.time = match self.progress {
            PlayState::Finishing => end,
            // `clamp` lets NaN through, and `max` then turns it into 0.
            _ => early + seconds * f64::from(self.speed.clamp(0.0, f32::MAX).max(0.0)),
        };
        let time = Interval {
            early,
            late: self.time,
            is_backwards: false,
        };
        self.tween.play_interval(time, owner)?;
        if self.time + TIME_EPSILON >= end {
            self.progress = PlayState::Finished;
        }
        Ok(())
    }
}

pub(crate) fn start(inserted: On<Insert, Tween>, mut commands: Commands) {
    let spawn = |mut owner: EntityWorldMut| {
        if let Some(tween) = owner.take::<Tween>() {
            owner.with_related::<TweenOf>(Tweening::new(tween));
        }
    };
    commands.entity(inserted.entity).queue_silenced(spawn);
}

/// Checks a new tween, and cancels its owner's earlier tweens of the same properties.
pub(crate) fn cancel_conflicting(
    inserted: On<Insert, Tweening>,
    tweens: Query<(Entity, &Tweening, &TweenOf)>,
    owners: Query<&OwnedTweens, Allow<Disabled>>,
    mut faults: FaultReporter,
    mut commands: Commands,
) {
    let Ok((newest, Tweening { tween, .. }, &TweenOf(owner))) = tweens.get(inserted.entity) else {
        return;
    };
    if let Err(error) = tween.check() {
        faults.report(owner, "tween", error);
        return commands.entity(newest).try_despawn();
    }
    let wanted = tween.changes();
    let others = owners.get(owner).into_iter().flat_map(OwnedTweens::iter);
    for (other, earlier, _) in tweens.iter_many(others) {
        let is_wanted = |held| wanted.iter().any(|(property, _)| property.overlaps(held));
        let mut held = earlier.tween.changes().into_iter();
        if other != newest && held.any(|(property, _)| is_wanted(property)) {
            commands.entity(other).try_despawn();
        }
    }
}

pub(crate) fn send_ended(
    removed: On<Remove, Tweening>,
    tweens: Query<(&Tweening, &TweenOf), Allow<Disabled>>,
    mut commands: Commands,
) {
    if let Ok((tweening, &TweenOf(entity))) = tweens.get(removed.entity) {
        let ended = TweenEnded {
            entity,
            name: tweening.name().to_owned(),
            completed: tweening.progress == PlayState::Finished,
        };
        commands.write_message(ended.clone());
        commands.trigger(ended);
    }
}

/// The tweens that advance now, with their owners, in spawn order.
fn due(
    In(batch): In<Batch>,
    (roster, settings): (Res<Roster>, Res<PlayerSettings>),
    mut tweens: Query<(&SpawnKey, Entity, &mut Tweening, &TweenOf)>,
    owners: Query<Has<Presented>>,
) -> Vec<(Entity, Entity)> {
    let mut due = Vec::new();
    for (&key, entity, mut tweening, &TweenOf(owner)) in tweens.iter_mut().sort::<&SpawnKey>() {
        let Ok(is_presented) = owners.get(owner) else {
            continue;
        };
        if tweening.tween.decorative && settings.reduced_motion && !tweening.finish() {
            continue;
        }
        let own_clock = tweening.tween.clock.unwrap_or(if is_presented {
            TweenClock::Presentation
        } else {
            TweenClock::Simulation
        });
        let is_running = tweening.progress == PlayState::Playing && !roster.is_newborn(key);
        if tweening.progress == PlayState::Finishing
            || (is_running && Batch::of(&tweening.tween, own_clock) == batch)
        {
            due.push((entity, owner));
        }
    }
    due
}

pub(crate) fn advance(world: &mut World, batch: Batch) {
    let seconds = world.resource::<Time>().delta_secs_f64();
    for (entity, owner) in world.run_system_cached_with(due, batch).unwrap_or_default() {
        // An earlier tween's observer may have ended this one.
        let Some(mut tweening) = world.get::<Tweening>(entity).cloned() else {
            continue;
        };
        let outcome = match world.get_entity_mut(owner) {
            Ok(mut owner) => tweening.advance(seconds, &mut owner),
            Err(_) => continue,
        };
        let is_over = outcome.is_err() || tweening.progress == PlayState::Finished;
        if let Some(mut stored) = world.get_mut(entity) {
            *stored = tweening;
        }
        if let Err(cause) = outcome {
            let report = move |mut faults: FaultReporter| faults.report(owner, "tween", &cause);
            let _ = world.run_system_once(report);
        }
        if is_over {
            let _ = world.try_despawn(entity);
        }
    }
}
