//! Moving by a direction and a speed.

use bevy::prelude::*;
use glyphstage_core::{FaultReporter, Off, Roster, SpawnKey};
use glyphstage_input::Actions;
use serde::{Deserialize, Serialize};

use crate::{Facing, GridWalker};

/// Adds `direction × speed × delta` to the position on every step.
///
/// A step that would not be finite is reported as a fault, and the entity stays where it is. On a
/// [`GridWalker`], the same motion is made in whole steps.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
pub struct Motion {
    /// It is not normalised, so its length scales the speed.
    pub direction: Vec2,
    /// Units per second.
    pub speed: f32,
}

impl Motion {
    /// Moves along `direction` at `speed`.
    pub fn new(direction: Vec2, speed: f32) -> Self {
        Self { direction, speed }
    }
}

/// Sets the [`Motion`]'s direction from a 2D action.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing)]
#[non_exhaustive]
pub struct ActionMovement {
    /// `move` by default.
    pub action: String,
    /// Multiplies the input: 1 by default. Set it in [`Phase::Input`](glyphstage_core::Phase::Input)
    /// to sprint in the same step.
    pub scale: f32,
}

impl Default for ActionMovement {
    fn default() -> Self {
        Self::new("move")
    }
}

impl ActionMovement {
    /// Steers by this action.
    pub fn new(action: impl Into<String>) -> Self {
        Self {
            action: action.into(),
            scale: 1.0,
        }
    }
}

pub(crate) fn steer(
    actions: Res<Actions>,
    roster: Res<Roster>,
    mut steered: Query<
        (Entity, &SpawnKey, &ActionMovement, &mut Motion),
        Without<Off<ActionMovement>>,
    >,
    mut faults: FaultReporter,
) {
    for (entity, &key, movement, mut motion) in &mut steered {
        let direction = actions.axis_pair(&movement.action) * movement.scale;
        if !direction.is_finite() {
            faults.report(
                entity,
                "non-finite",
                "its ActionMovement's scale is not finite",
            );
        } else if !roster.is_newborn(key) && motion.direction != direction {
            motion.direction = direction;
        }
    }
}

pub(crate) type MovesFreely = (
    Without<Off<Motion>>,
    Or<(Without<GridWalker>, With<Off<GridWalker>>)>,
);

pub(crate) fn integrate(
    time: Res<Time>,
    roster: Res<Roster>,
    mut movers: Query<(Entity, &SpawnKey, &Motion, &mut Transform), MovesFreely>,
    mut faults: FaultReporter,
) {
    let delta = time.delta_secs();
    movers
        .iter_mut()
        .for_each(|(entity, &key, motion, mut transform)| {
            let step = motion.direction * (motion.speed * delta);
            if step == Vec2::ZERO || roster.is_newborn(key) {
                return;
            }
            let position = transform.translation.truncate() + step;
            if position.is_finite() {
                transform.translation = position.extend(transform.translation.z);
            } else {
                let Motion { direction, speed } = motion;
                let cause =
                    format!("moving along {direction} at speed {speed} gives no finite position");
                faults.report(entity, "non-finite", cause);
            }
        });
}
