//! Slips a player who pushes against a corner round it.

use bevy::prelude::*;
use glyphstage_collision::{CollisionBody, MoveAndSlide};
use glyphstage_core::{Off, planar};

use crate::free::MovesFreely;
use crate::{ActionMovement, Motion};

type Slips = (
    MovesFreely,
    With<CollisionBody>,
    Without<Off<CollisionBody>>,
    Without<Off<ActionMovement>>,
    Without<ChildOf>,
);

pub(crate) fn slip(
    time: Res<Time>,
    mover: Option<MoveAndSlide>,
    mut players: Query<(Entity, &ActionMovement, &Motion, &mut Transform), Slips>,
) {
    let Some(mover) = mover else {
        return;
    };
    for (entity, movement, motion, mut transform) in &mut players {
        let step = motion.direction * (motion.speed * time.delta_secs());
        let limit = movement.corner_slip.unwrap_or(ActionMovement::CORNER_SLIP);
        // A diagonal slides along the wall, and finds a gap by itself.
        let lengths = step.abs();
        if lengths.min_element() >= 0.3 * lengths.max_element() || limit <= 0.0 {
            continue;
        }
        let forward = if lengths.x > lengths.y {
            step.with_y(0.0)
        } else {
            step.with_x(0.0)
        };
        let sidestep = mover.with_body(entity, &planar(&transform), &|_| false, |body| {
            body.sidestep(forward, limit)
        });
        if let Some(sidestep) = sidestep.flatten() {
            transform.translation += sidestep.clamp_length_max(step.length()).extend(0.0);
        }
    }
}
