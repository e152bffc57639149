//! The description of a tween.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::{Property, TweenValue};

const MAX_PARTS: usize = 4096;
const MAX_DEPTH: usize = 64;

/// The time that a tween runs on. Both count ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TweenClock {
    /// Stops while the world is paused.
    Simulation,
    /// Runs on while the world is paused.
    Presentation,
}

/// A change of one property, a wait, a sequence or a parallel group.
///
/// Inserted on an entity, a `Tween` replaces itself with a [`Tweening`](crate::Tweening) of that
/// entity.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Default, Deserialize, Clone)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tween {
    /// The property to change. With no property and no parts, the tween only waits.
    pub of: Option<Property>,
    /// By default, the value that the property has when this part first begins.
    pub from: Option<TweenValue>,
    /// The exact value that the property ends on.
    pub to: Option<TweenValue>,
    /// How long the change or the wait takes.
    pub seconds: f32,
    /// `Linear` by default.
    pub ease: EaseFunction,
    /// Parts that play one after another. Time left over from one goes to the next.
    pub sequence: Vec<Self>,
    /// Parts that begin together.
    pub parallel: Vec<Self>,
    /// The seconds before the first run.
    pub delay: f32,
    /// How many more runs follow the first.
    pub repeat: u32,
    /// Whether the tween repeats without end.
    pub forever: bool,
    /// Whether every second run goes backwards.
    pub yoyo: bool,
    /// Multiplies the tween's time: 1 by default.
    pub speed: f32,
    /// For a whole tween. By default it is the simulation's, or the presentation's for UI.
    pub clock: Option<TweenClock>,
    /// For a whole tween: reduced motion finishes it at once, or holds it if it has no end.
    pub decorative: bool,
    /// For a whole tween: tells it from the entity's other tweens.
    pub name: String,
}

/// Why a tween cannot play.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum TweenError {
    /// A part is more than one of a change, a sequence and a parallel group.
    #[error("a tween has `of` and `to`, or else a `sequence`, or `parallel`, or only `seconds`")]
    Shape,
    /// A time is negative, or a number is not finite.
    #[error("a tween's numbers must be finite, and its times and speed not negative")]
    Range,
    /// `from` and `to` are of different kinds.
    #[error("a tween's `from` and `to` must be the same kind of value")]
    Mismatch,
    /// The tween loops for ever and takes no time.
    #[error("a tween that repeats for ever must take some time")]
    InstantLoop,
    /// Something is to follow a part that has no end.
    #[error("nothing can follow or repeat a tween that has no end")]
    AfterEndless,
    /// Two parallel parts change one property.
    #[error("two parallel tweens both change `{0}`")]
    Shared(Property),
    /// The tween has too many parts, or is nested too deeply.
    #[error("a tween is limited to {MAX_PARTS} parts, nested {MAX_DEPTH} deep")]
    TooLarge,
}

impl Default for Tween {
    fn default() -> Self {
        Self {
            of: None,
            from: None,
            to: None,
            seconds: 0.0,
            ease: EaseFunction::Linear,
            sequence: Vec::new(),
            parallel: Vec::new(),
            delay: 0.0,
            repeat: 0,
            forever: false,
            yoyo: false,
            speed: 1.0,
            clock: None,
            decorative: false,
            name: String::new(),
        }
    }
}

impl Tween {
    /// Takes a property to a value.
    pub fn of(property: Property, to: impl Into<TweenValue>, seconds: f32) -> Self {
        Self {
            of: Some(property),
            to: Some(to.into()),
            ..Self::wait(seconds)
        }
    }

    /// Does nothing for a time.
    pub fn wait(seconds: f32) -> Self {
        Self {
            seconds,
            ..default()
        }
    }

    /// Plays these in turn.
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        Self {
            sequence: parts.into_iter().collect(),
            ..default()
        }
    }

    /// Plays these together.
    pub fn parallel(parts: impl IntoIterator<Item = Self>) -> Self {
        Self {
            parallel: parts.into_iter().collect(),
            ..default()
        }
    }

    /// Sets [`Self::from`](#structfield.from).
    #[must_use]
    pub fn starting_at(mut self, value: impl Into<TweenValue>) -> Self {
        self.from = Some(value.into());
        self
    }

    /// Sets [`Self::ease`].
    #[must_use]
    pub fn eased(mut self, ease: EaseFunction) -> Self {
        self.ease = ease;
        self
    }

    /// Sets [`Self::delay`].
    #[must_use]
    pub fn delayed(mut self, seconds: f32) -> Self {
        self.delay = seconds;
        self
    }

    /// Sets [`Self::repeat`].
    #[must_use]
    pub fn repeated(mut self, times: u32) -> Self {
        self.repeat = times;
        self
    }

    /// Sets [`Self::forever`].
    #[must_use]
    pub fn forever(mut self) -> Self {
        self.forever = true;
        self
    }

    /// Sets [`Self::yoyo`].
    #[must_use]
    pub fn yoyo(mut self) -> Self {
        self.yoyo = true;
        self
    }

    /// Sets [`Self::clock`].
    #[must_use]
    pub fn on(mut self, clock: TweenClock) -> Self {
        self.clock = Some(clock);
        self
    }

    /// Sets [`Self::name`].
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Each property that the tween or any of its parts changes, with the value that it ends on.
    ///
    /// Use it to check a tween against an entity's components, or to find tweens that conflict.
    pub fn changes(&self) -> Vec<(&Property, TweenValue)> {
        let own = self.of.as_ref().zip(self.to);
        (own.into_iter().chain(self.parts().flat_map(Self::changes))).collect()
    }

    /// The seconds that the tween takes, which may be infinite.
    pub fn total_seconds(&self) -> f64 {
        let runs = self.runs() * self.run_time();
        f64::from(self.delay)
            + if runs > 0.0 {
                runs / f64::from(self.speed)
            } else {
                0.0
            }
    }

    /// Says why the tween cannot play, if it cannot.
    pub fn check(&self) -> Result<(), TweenError> {
        self.check_size(0, &mut 0)?;
        self.check_parts()
    }

    pub(crate) fn runs(&self) -> f64 {
        if self.forever {
            f64::INFINITY
        } else {
            f64::from(self.repeat) + 1.0
        }
    }

    /// The length of one run, before `speed` is applied.
    pub(crate) fn run_time(&self) -> f64 {
        let sequential: f64 = self.sequence.iter().map(Self::total_seconds).sum();
        let parallel = self.parallel.iter().map(Self::total_seconds);
        f64::from(self.seconds) + parallel.fold(sequential, f64::max)
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        self.sequence.iter().chain(&self.parallel)
    }

    fn check_size(&self, depth: usize, count: &mut usize) -> Result<(), TweenError> {
        *count += 1;
        if depth > MAX_DEPTH || *count > MAX_PARTS {
            return Err(TweenError::TooLarge);
        }
        (self.parts()).try_for_each(|part| part.check_size(depth + 1, count))
    }

    fn check_parts(&self) -> Result<(), TweenError> {
        self.parts().try_for_each(Self::check_parts)?;
        let is_leaf = self.of.is_some() || self.seconds != 0.0;
        let shapes = [
            is_leaf,
            !self.sequence.is_empty(),
            !self.parallel.is_empty(),
        ];
        let amounts = [self.seconds, self.delay, self.speed];
        let is_endless = |part: &Self| part.total_seconds().is_infinite();
        if shapes.into_iter().filter(|&is_used| is_used).count() > 1
            || self.of.is_some() != self.to.is_some()
            || (self.from.is_some() && self.to.is_none())
        {
            return Err(TweenError::Shape);
        }
        if !amounts
            .iter()
            .all(|amount| (0.0..f32::INFINITY).contains(amount))
            || !self
                .from
                .iter()
                .chain(&self.to)
                .all(|value| value.is_finite())
            || !self.ease.sample_clamped(0.5).is_finite()
        {
            return Err(TweenError::Range);
        }
        if let (Some(from), Some(to)) = (self.from, self.to)
            && !from.is_like(to)
        {
            return Err(TweenError::Mismatch);
        }
        if self.forever && self.run_time() == 0.0 {
            return Err(TweenError::InstantLoop);
        }
        if self.sequence.iter().rev().skip(1).any(is_endless)
            || (self.runs() > 1.0 && self.run_time().is_infinite())
        {
            return Err(TweenError::AfterEndless);
        }
        self.check_parallel_parts()
    }

    /// Fails if two parallel parts change the same property.
    fn check_parallel_parts(&self) -> Result<(), TweenError> {
        let mut taken = Vec::<&Property>::new();
        for part in &self.parallel {
            let own: Vec<_> = part.changes().into_iter().map(|change| change.0).collect();
            if let Some(&shared) = own
                .iter()
                .find(|own| taken.iter().any(|other| other.overlaps(own)))
            {
                return Err(TweenError::Shared(shared.clone()));
            }
            taken.extend(own);
        }
        Ok(())
    }
}
