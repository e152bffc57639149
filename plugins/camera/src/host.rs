//! Drives a host's own `Camera2d`, once a frame.

use std::time::Duration;

use bevy::camera::CameraUpdateSystems;
use bevy::prelude::*;
use glyphstage_core::{Off, Placements, PlayerSettings};

use crate::follow::Range;
use crate::stage::{Active, Positions, active, place, position};
use crate::{CameraBounds, CameraFollow, CameraShake, CameraSystems, StageCamera};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(FixedFirst, watch_step_begin)
        .add_systems(FixedLast, watch_step_end)
        .add_systems(
            PostUpdate,
            (settle, follow, confine_and_shake)
                .chain()
                .run_if(resource_exists::<Time>)
                .in_set(CameraSystems)
                .after(CameraUpdateSystems)
                .before(TransformSystems::Propagate),
        );
}

type HostCamera = (With<Camera2d>, Without<StageCamera>);

/// Tells whether a target moves by frames or by fixed steps.
///
/// A camera that eased on every frame would make a target that moves by steps shiver on screen.
#[derive(Component, Default)]
pub(crate) struct Pace {
    last_frame: Option<Vec2>,
    step_began: Option<Vec2>,
    /// Where one of this frame's steps moved it to.
    stepped_to: Option<Vec2>,
    stepped_for: Duration,
    is_stepped: bool,
}

impl Pace {
    /// The time that has passed for a target that is now at `target`.
    fn take_delta(&mut self, target: Vec2, frame: Duration) -> Duration {
        let stepped_to = self.stepped_to.take();
        if self.last_frame.replace(target) != Some(target) {
            self.is_stepped = stepped_to == Some(target);
        }
        let steps = std::mem::take(&mut self.stepped_for);
        if self.is_stepped { steps } else { frame }
    }
}

/// The shake that is in the camera's `Transform`, to be taken out again.
#[derive(Component)]
struct Shaken(Vec2);

fn watch_step_begin(
    mut cameras: Query<(&CameraFollow, &mut Pace), HostCamera>,
    places: Placements,
) {
    for (follow, mut pace) in &mut cameras {
        pace.step_began = places.to_world(follow.target).map(|to| to.translation);
    }
}

fn watch_step_end(
    time: Res<Time>,
    mut cameras: Query<(&CameraFollow, &mut Pace), (HostCamera, Without<Off<CameraFollow>>)>,
    places: Placements,
) {
    for (follow, mut pace) in &mut cameras {
        let now = places.to_world(follow.target).map(|to| to.translation);
        if now != pace.step_began {
            pace.stepped_to = now;
        }
        pace.stepped_for += time.delta();
    }
}

fn range(
    camera: Entity,
    projection: &Projection,
    bounds: Option<&CameraBounds>,
    positions: &mut Positions,
) -> Range {
    let area = match projection {
        Projection::Orthographic(flat) => flat.area,
        _ => Rect::default(),
    };
    let to_world = positions.p0().to_world(camera).unwrap_or_default().matrix2;
    let half = to_world.abs() * area.half_size();
    Range::new(
        bounds,
        Rect::from_center_half_size(to_world * area.center(), half),
    )
}

fn settle(mut shaken: Query<(Entity, &mut Shaken)>, mut positions: Positions) {
    for (camera, mut shaken) in shaken.iter_mut().filter(|(_, by)| by.0 != Vec2::ZERO) {
        if let Some(at) = position(&mut positions, camera) {
            place(&mut positions, camera, at - std::mem::take(&mut shaken.0));
        }
    }
}

fn follow(
    time: Res<Time>,
    mut cameras: Query<
        (
            Entity,
            &Projection,
            &mut CameraFollow,
            &mut Pace,
            Active<CameraBounds>,
        ),
        (HostCamera, Without<Off<CameraFollow>>),
    >,
    mut positions: Positions,
) {
    for (camera, projection, mut follow, mut pace, bounds) in &mut cameras {
        let target = position(&mut positions, follow.target);
        if let Some((from, target)) = position(&mut positions, camera).zip(target) {
            let range = range(camera, projection, active(bounds), &mut positions);
            let seconds = pace.take_delta(target, time.delta()).as_secs_f32();
            let (center, _) = follow.advance(from, target, range, seconds);
            place(&mut positions, camera, center);
        }
    }
}

fn confine_and_shake(
    (time, settings): (Res<Time>, Option<Res<PlayerSettings>>),
    mut cameras: Query<
        (
            Entity,
            &Projection,
            Active<CameraBounds>,
            (Option<&mut CameraShake>, Has<Off<CameraShake>>),
        ),
        (HostCamera, Or<(With<CameraBounds>, With<CameraShake>)>),
    >,
    mut positions: Positions,
    mut commands: Commands,
) {
    let is_calm = settings.is_some_and(|it| it.reduced_motion);
    for (camera, projection, bounds, (shake, is_off)) in &mut cameras {
        let Some(at) = position(&mut positions, camera) else {
            continue;
        };
        let mut center = range(camera, projection, active(bounds), &mut positions).confine(at);
        if let Some(mut shake) = shake.filter(|_| !is_off) {
            if shake.advance(time.delta_secs()) {
                let offset = if is_calm { Vec2::ZERO } else { shake.offset() };
                center += offset;
                commands.entity(camera).try_insert(Shaken(offset));
            } else {
                commands
                    .entity(camera)
                    .try_remove::<(CameraShake, Shaken)>();
            }
        }
        if center != at {
            place(&mut positions, camera, center);
        }
    }
}
