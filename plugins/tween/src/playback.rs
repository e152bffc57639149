//! A tween as it plays.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage_core::{FaultReporter, PlayerSettings, Roster, SpawnKey};
use serde::{Deserialize, Serialize};

use crate::sweep::{SLACK, Stretch};
use crate::{Tween, TweenClock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Progress {
    Playing,
    Paused,
    Finishing,
    Finished,
}

/// A [`Tween`] that is playing: an entity of its own, with a [`TweenOf`]. Despawn that to cancel it.
///
/// It first advances in the tick after the one that spawned it, and waits while its owner is
/// disabled. It cancels any of its owner's earlier tweens that change a property that it changes.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[require(SpawnKey)]
pub struct Tweening {
    tween: Tween,
    time: f64,
    progress: Progress,
    /// Multiplies its time from now on: 1 by default.
    pub speed: f32,
}

/// The entity that a [`Tweening`] changes, and ends with.
#[derive(Component, Clone, Copy, Debug)]
#[relationship(relationship_target = OwnedTweens)]
pub struct TweenOf(pub Entity);

/// The [`Tweening`]s of this entity.
#[derive(Component, Debug)]
#[relationship_target(relationship = TweenOf, linked_spawn)]
pub struct OwnedTweens(Vec<Entity>);

/// Puts this entity's tweens on the presentation clock, unless they say otherwise.
#[derive(Component, Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct Presented;

/// Sent, and triggered on a tween's owner, once when the tween ends for any reason.
#[derive(EntityEvent, Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TweenEnded {
    /// The owner.
    pub entity: Entity,
    /// The tween's name.
    pub name: String,
    /// False if it was cancelled or replaced, or its owner was despawned.
    pub completed: bool,
}

impl Tweening {
    /// Plays a tween from its beginning.
    pub fn new(tween: Tween) -> Self {
        Self {
            tween,
            time: 0.0,
            progress: Progress::Playing,
            speed: 1.0,
        }
    }

    /// Its tween's name.
    pub fn name(&self) -> &str {
        &self.tween.name
    }

    /// Holds it where it is.
    pub fn pause(&mut self) {
        if self.progress == Progress::Playing {
            self.progress = Progress::Paused;
        }
    }

    /// Goes on after [`Self::pause`].
    pub fn resume(&mut self) {
        if self.progress == Progress::Paused {
            self.progress = Progress::Playing;
        }
    }

    /// Takes it to its end by the end of this tick. Says false, and does nothing, if it has no end.
    pub fn finish(&mut self) -> bool {
        let has_end = self.tween.total_seconds().is_finite();
        if has_end {
            self.progress = Progress::Finishing;
        }
        has_end
    }

    fn advance(&mut self, seconds: f64, owner: &mut EntityWorldMut) -> Result<(), String> {
        let (early, end) = (self.time, self.tween.total_seconds());
        self.time = match self.progress {
            Progress::Finishing => end,
            _ => early + seconds * f64::from(self.speed.clamp(0.0, f32::MAX).max(0.0)),
        };
        let time = Stretch {
            early,
            late: self.time,
            is_backwards: false,
        };
        self.tween.sweep(time, owner)?;
        if self.time + SLACK >= end {
            self.progress = Progress::Finished;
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

pub(crate) fn replace_rivals(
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

pub(crate) fn announce_end(
    removed: On<Remove, Tweening>,
    tweens: Query<(&Tweening, &TweenOf), Allow<Disabled>>,
    mut commands: Commands,
) {
    if let Ok((tweening, &TweenOf(entity))) = tweens.get(removed.entity) {
        let ended = TweenEnded {
            entity,
            name: tweening.name().to_owned(),
            completed: tweening.progress == Progress::Finished,
        };
        commands.write_message(ended.clone());
        commands.trigger(ended);
    }
}

fn due(
    In(clock): In<TweenClock>,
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
        let is_running = tweening.progress == Progress::Playing && !roster.is_newborn(key);
        if tweening.progress == Progress::Finishing || (is_running && own_clock == clock) {
            due.push((entity, owner));
        }
    }
    due
}

pub(crate) fn advance(world: &mut World, clock: TweenClock) {
    let seconds = world.resource::<Time>().delta_secs_f64();
    for (entity, owner) in world.run_system_cached_with(due, clock).unwrap_or_default() {
        // An earlier tween's observer may have ended this one.
        let Some(mut tweening) = world.get::<Tweening>(entity).cloned() else {
            continue;
        };
        let outcome = match world.get_entity_mut(owner) {
            Ok(mut owner) => tweening.advance(seconds, &mut owner),
            Err(_) => continue,
        };
        let is_over = outcome.is_err() || tweening.progress == Progress::Finished;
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
