//! Drives a host's own `Camera2d`, once a frame.

use bevy::camera::CameraUpdateSystems;
use bevy::prelude::*;
use glyphstage_core::{Off, Placements, PlayerSettings, StateApp, StateClass};

use crate::access::{Positions, Switchable, enabled, position, set_position};
use crate::bounds::PositionLimits;
use crate::target_clock::TargetClock;
use crate::{CameraBounds, CameraFollow, CameraShake, CameraSystems, StageCamera};

pub(crate) fn plugin(app: &mut App) {
    app.register_unkept::<AppliedShake>(StateClass::Local)
        .register_unkept::<DrawnTarget>(StateClass::Local)
        .register_unkept::<TargetClock>(StateClass::Local);
    app.add_systems(FixedFirst, begin_fixed_step)
        .add_systems(FixedLast, end_fixed_step)
        .add_systems(
            PostUpdate,
            (remove_shake, follow, clamp_and_shake)
                .chain()
                .run_if(resource_exists::<Time>)
                .in_set(CameraSystems)
                .after(CameraUpdateSystems)
                .before(TransformSystems::Propagate),
        );
}

type HostCamera = (With<Camera2d>, Without<StageCamera>);

/// The shake offset that is in the camera's `Transform`. The next frame takes it out again, so that
/// following starts from the steady position.
#[derive(Component)]
struct AppliedShake(Vec2);

/// Where a renderer draws the target of this camera in this frame, between two ticks. The camera
/// follows that point, so that the target does not shiver on screen.
#[derive(Component, Clone, Copy, Debug)]
pub struct DrawnTarget(pub Vec2);

fn begin_fixed_step(
    mut cameras: Query<(&CameraFollow, &mut TargetClock), HostCamera>,
    placements: Placements,
) {
    for (follow, mut clock) in &mut cameras {
        clock.begin_step(placements.to_world(follow.target).map(|to| to.translation));
    }
}

fn end_fixed_step(
    time: Res<Time>,
    mut cameras: Query<(&CameraFollow, &mut TargetClock), (HostCamera, Without<Off<CameraFollow>>)>,
    placements: Placements,
) {
    for (follow, mut clock) in &mut cameras {
        let now = placements.to_world(follow.target).map(|to| to.translation);
        clock.end_step(now, time.delta());
    }
}

fn limits(
    camera: Entity,
    projection: &Projection,
    bounds: Option<&CameraBounds>,
    positions: &mut Positions,
) -> PositionLimits {
    let area = match projection {
        Projection::Orthographic(flat) => flat.area,
        _ => Rect::default(),
    };
    let to_world = positions.p0().to_world(camera).unwrap_or_default().matrix2;
    let half = to_world.abs() * area.half_size();
    PositionLimits::new(
        bounds,
        Rect::from_center_half_size(to_world * area.center(), half),
    )
}

fn remove_shake(mut applied: Query<(Entity, &mut AppliedShake)>, mut positions: Positions) {
    for (camera, mut applied) in applied.iter_mut().filter(|(_, by)| by.0 != Vec2::ZERO) {
        if let Some(at) = position(&mut positions, camera) {
            set_position(&mut positions, camera, at - std::mem::take(&mut applied.0));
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
            &mut TargetClock,
            Option<&DrawnTarget>,
            Switchable<CameraBounds>,
        ),
        (HostCamera, Without<Off<CameraFollow>>),
    >,
    mut positions: Positions,
) {
    for (camera, projection, mut follow, mut clock, drawn, bounds) in &mut cameras {
        let offset = positions.p0().follow_offset(follow.target);
        let target = position(&mut positions, follow.target)
            .map(|at| drawn.map_or(at, |drawn| drawn.0) + offset);
        if let Some((from, target)) = position(&mut positions, camera).zip(target) {
            let limits = limits(camera, projection, enabled(bounds), &mut positions);
            let seconds = clock.take_delta(target, time.delta()).as_secs_f32();
            let (center, _) = follow.advance(from, target, limits, seconds);
            set_position(&mut positions, camera, center);
        }
    }
}

fn clamp_and_shake(
    (time, settings): (Res<Time>, Option<Res<PlayerSettings>>),
    mut cameras: Query<
        (
            Entity,
            &Projection,
            Switchable<CameraBounds>,
            (Option<&mut CameraShake>, Has<Off<CameraShake>>),
        ),
        (HostCamera, Or<(With<CameraBounds>, With<CameraShake>)>),
    >,
    mut positions: Positions,
    mut commands: Commands,
) {
    let reduces_motion = settings.is_some_and(|settings| settings.reduced_motion);
    for (camera, projection, bounds, (shake, is_off)) in &mut cameras {
        let Some(at) = position(&mut positions, camera) else {
            continue;
        };
        let mut center = limits(camera, projection, enabled(bounds), &mut positions).clamp(at);
        if !is_off && let Some(mut shake) = shake {
            if shake.advance(time.delta_secs()) {
                let offset = if reduces_motion {
                    Vec2::ZERO
                } else {
                    shake.offset()
                };
                center += offset;
                commands.entity(camera).try_insert(AppliedShake(offset));
            } else {
                commands
                    .entity(camera)
                    .try_remove::<(CameraShake, AppliedShake)>();
            }
        }
        if center != at {
            set_position(&mut positions, camera, center);
        }
    }
}
