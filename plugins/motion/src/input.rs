//! Steers actors from the player's actions.

use bevy::prelude::*;
use glyphstage_collision::Riding;
use glyphstage_core::{FaultReporter, Off, Player, Roster, SpawnKey};
use glyphstage_input::Actions;
use serde::{Deserialize, Serialize};

use crate::{Facing, GridWalker, Motion, Stride};

/// Sets the [`Motion`]'s direction from a 2D action.
///
/// The [`Player`] marker comes and goes with this component.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, Player, Riding = Riding::Never)]
#[non_exhaustive]
pub struct ActionMovement {
    /// `move` by default.
    pub action: String,
    /// Multiplies the input: 1 by default. Set it in
    /// [`Phase::Input`](glyphstage_core::Phase::Input) to sprint in the same step.
    pub scale: f32,
    /// How far a body that pushes against a corner slips sideways to get round it:
    /// [`Self::CORNER_SLIP`] by default.
    pub corner_slip: Option<f32>,
}

impl Default for ActionMovement {
    fn default() -> Self {
        Self::new("move")
    }
}

impl ActionMovement {
    /// The default of [`Self::corner_slip`].
    pub const CORNER_SLIP: f32 = 4.0;

    /// Steers by this action.
    pub fn new(action: impl Into<String>) -> Self {
        Self {
            action: action.into(),
            scale: 1.0,
            corner_slip: None,
        }
    }
}

pub(crate) fn steer(
    actions: Res<Actions>,
    roster: Res<Roster>,
    mut steered: Query<
        (
            Entity,
            &SpawnKey,
            &ActionMovement,
            &mut Motion,
            (Has<GridWalker>, Has<Off<GridWalker>>, Option<&mut Stride>),
        ),
        Without<Off<ActionMovement>>,
    >,
    mut faults: FaultReporter,
) {
    for (entity, &key, movement, mut motion, (is_walker, is_walker_off, stride)) in &mut steered {
        let steering = actions.steering(&movement.action);
        if let Some(mut stride) = stride {
            stride.bypass_change_detection().may_be_tap = actions.may_be_tap(&movement.action);
        }
        // On the grid a tap must be one step, so a walker goes only by what is known.
        let is_guess_unfit = steering.is_unsure && is_walker && !is_walker_off;
        let direction = if is_guess_unfit {
            actions.axis_pair(&movement.action)
        } else {
            steering.eased()
        } * movement.scale;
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

/// The [`Actions::times_cleared`] that the walkers have heeded.
#[derive(Resource, Clone, Default)]
pub(crate) struct ClearsSeen(u64);

/// Drops buffered steps when the actions are cleared, as they are by menus, dialogue, pausing and
/// the loss of focus.
pub(crate) fn cancel_pending_steps(
    actions: Res<Actions>,
    mut seen: ResMut<ClearsSeen>,
    mut walkers: Query<(&ActionMovement, &mut Motion, &mut Stride), Without<Off<ActionMovement>>>,
) {
    if std::mem::replace(&mut seen.0, actions.times_cleared()) == actions.times_cleared() {
        return;
    }
    for (movement, mut motion, mut stride) in &mut walkers {
        stride.cancel_pending();
        // The walker may have been steered earlier in this tick, before the actions were cleared.
        if actions.steering(&movement.action).direction == Vec2::ZERO {
            motion.direction = Vec2::ZERO;
        }
    }
}

pub(crate) fn stop_being_the_player(removed: On<Remove, ActionMovement>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Player>();
}
