//! Moves and turns the entities that are not bound to the grid.

use bevy::prelude::*;
use glyphstage_core::{FaultReporter, Off, Roster, SpawnKey};

use crate::{Facing, GridWalker, Motion, Platformer};

pub(crate) type MovesFreely = (
    Without<Off<Motion>>,
    Or<(Without<GridWalker>, With<Off<GridWalker>>)>,
    Or<(Without<Platformer>, With<Off<Platformer>>)>,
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

pub(crate) fn update_facing(
    mut movers: Query<(&Motion, &mut Facing), (MovesFreely, Without<Off<Facing>>)>,
) {
    for (motion, mut facing) in &mut movers {
        if let Some(heading) = Facing::of(motion.direction) {
            facing.set_if_neq(heading);
        }
    }
}
