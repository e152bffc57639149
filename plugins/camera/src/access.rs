//! The queries that the stage camera and a host's camera share.

use bevy::prelude::*;
use glyphstage_core::{Off, Placements};

/// Reads and sets positions in the world, through any parents.
pub(crate) type Positions<'w, 's> = ParamSet<
    'w,
    's,
    (
        Placements<'static, 'static>,
        Query<'static, 'static, &'static mut Transform>,
    ),
>;

pub(crate) fn position(positions: &mut Positions, entity: Entity) -> Option<Vec2> {
    let found = positions.p0().to_world(entity)?.translation;
    found.is_finite().then_some(found)
}

/// Where a target is drawn, plus its `FollowOffset`, which is what a camera follows.
pub(crate) fn drawn_position(positions: &mut Positions, target: Entity) -> Option<Vec2> {
    let found = position(positions, target)?
        + positions.p0().glide(target)
        + positions.p0().follow_offset(target);
    found.is_finite().then_some(found)
}

/// Moves a camera to a point in the world, keeping its depth.
pub(crate) fn set_position(positions: &mut Positions, camera: Entity, at: Vec2) {
    let to_parent = positions.p0().parent_to_world(camera).inverse();
    let local = to_parent.transform_point2(at);
    if let Ok(mut transform) = positions.p1().get_mut(camera)
        && local.is_finite()
        && transform.translation.truncate() != local
    {
        transform.translation = local.extend(transform.translation.z);
    }
}

/// A component, unless it is switched off.
pub(crate) type Switchable<C> = (Option<&'static C>, Has<Off<C>>);

pub(crate) fn enabled<C>((component, is_off): (Option<&C>, bool)) -> Option<&C> {
    if is_off { None } else { component }
}
