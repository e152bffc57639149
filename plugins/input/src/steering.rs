//! Guesses which direction is held, where keys report no releases.
//!
//! Such a key is heard once, and then not again until the keyboard starts to repeat it. Through that
//! pause a hold cannot be told from a tap.

use std::time::Duration;

use bevy::prelude::*;

/// A direction that lasts this long is being repeated, since a single report is released sooner.
const LONGEST_TAP: Duration = Duration::from_millis(140);

/// The way that the player steers, as [`Actions::steering`](crate::Actions::steering) gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct Steering {
    /// The action's value, or else the direction that is taken to be still held.
    pub direction: Vec2,
    /// Whether the key may only have been tapped.
    pub is_unsure: bool,
    /// Whether another key was pressed in this tick, or the action does not work now.
    pub is_interrupted: bool,
}

impl Steering {
    /// The direction for a mover that is not bound to tiles. It starts slowly while the key may only
    /// have been tapped, so that a tap goes a short way and a hold never stops.
    pub fn eased(self) -> Vec2 {
        self.direction * if self.is_unsure { 0.4 } else { 1.0 }
    }
}

/// What a tick knows of a keyboard that reports no releases.
#[derive(Clone, Copy)]
pub(crate) struct Repeats {
    pub(crate) delay: Duration,
    pub(crate) keeps_walking: bool,
    pub(crate) has_key_press: bool,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct HoldGuess {
    pub(crate) steering: Steering,
    last_value: Vec2,
    since_press: Duration,
    is_repeating: bool,
}

impl HoldGuess {
    pub(crate) fn is_held_by_one_report(&self) -> bool {
        self.last_value != Vec2::ZERO && !self.since_press.is_zero() && !self.is_repeating
    }

    /// Stops any guess, for an action that does not work now.
    pub(crate) fn interrupt(&mut self) {
        *self = Self::default();
        self.steering.is_interrupted = true;
    }

    pub(crate) fn advance(&mut self, value: Vec2, delta: Duration, repeats: Option<Repeats>) {
        let last_value = std::mem::replace(&mut self.last_value, value);
        let Some(repeats) = repeats else {
            self.since_press = Duration::ZERO;
            self.steering = Steering {
                direction: value,
                ..default()
            };
            return;
        };
        let steering = &mut self.steering;
        self.since_press = self.since_press.saturating_add(delta);
        steering.is_interrupted = value == Vec2::ZERO && repeats.has_key_press;
        if value == Vec2::ZERO {
            let is_over = self.is_repeating || self.since_press > repeats.delay;
            if steering.is_interrupted || (is_over && !repeats.keeps_walking) {
                steering.direction = Vec2::ZERO;
            }
            steering.is_unsure = true;
        } else {
            let is_press = (value.cmpne(Vec2::ZERO) & (value * last_value).cmple(Vec2::ZERO)).any();
            if is_press {
                // The same key again is most likely its first repeat.
                steering.is_unsure = steering.direction != value;
                self.since_press = Duration::ZERO;
            }
            self.is_repeating = self.since_press > LONGEST_TAP;
            steering.is_unsure &= !self.is_repeating;
            steering.direction = value;
        }
        steering.is_unsure &= !repeats.keeps_walking;
    }
}
