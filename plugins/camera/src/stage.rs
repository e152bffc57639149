//! The camera that both of the kit's renderers look through.

use bevy::prelude::*;
use glyphstage_core::{Off, Placements, PlayerSettings, Scaling, SpawnKey, Teleported, View};
use serde::{Deserialize, Serialize};

use crate::follow::Range;
use crate::{CameraBounds, CameraFollow, CameraShake};

/// Makes this entity's position the centre of the [`View`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
pub struct StageCamera {
    /// Enlarges the world. It is kept between 1/64 and 64.
    pub zoom: f32,
    /// The cells that show the world, with an exclusive maximum. `None` is the whole grid.
    pub viewport: Option<URect>,
    /// How the world fits the viewport.
    pub scaling: Scaling,
}

impl Default for StageCamera {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            viewport: None,
            scaling: Scaling::Adaptive,
        }
    }
}

impl StageCamera {
    /// `view` with this camera's settings.
    fn applied_to(&self, mut view: View) -> View {
        let zoom = if self.zoom.is_nan() { 1.0 } else { self.zoom };
        view.zoom = zoom.clamp(1.0 / 64.0, 64.0);
        (view.viewport, view.scaling) = (self.viewport, self.scaling);
        view
    }

    fn range(&self, bounds: Option<&CameraBounds>, view: &View) -> Range {
        let seen = Rect::from_center_size(Vec2::ZERO, self.applied_to(*view).extent());
        Range::new(bounds, seen)
    }
}

/// The camera that the view last looked through.
#[derive(Resource, Default)]
pub(crate) struct CameraInUse(Option<Entity>);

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

/// Where a target is drawn, which is what a camera follows.
pub(crate) fn drawn_position(positions: &mut Positions, target: Entity) -> Option<Vec2> {
    let found = position(positions, target)? + positions.p0().glide(target);
    found.is_finite().then_some(found)
}

/// Sets x and y, and nothing else.
pub(crate) fn place(positions: &mut Positions, camera: Entity, at: Vec2) {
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
pub(crate) type Active<C> = (Option<&'static C>, Has<Off<C>>);

pub(crate) fn active<C>((component, is_off): (Option<&C>, bool)) -> Option<&C> {
    component.filter(|_| !is_off)
}

pub(crate) fn follow(
    time: Res<Time>,
    in_use: Res<CameraInUse>,
    mut view: ResMut<View>,
    mut followers: Query<
        (
            Entity,
            &StageCamera,
            &mut CameraFollow,
            Active<CameraBounds>,
        ),
        Without<Off<CameraFollow>>,
    >,
    mut positions: Positions,
) {
    for (entity, camera, mut follow, bounds) in &mut followers {
        let target = drawn_position(&mut positions, follow.target);
        if let Some((from, target)) = position(&mut positions, entity).zip(target) {
            let range = camera.range(active(bounds), &view);
            let (center, is_cut) = follow.advance(from, target, range, time.delta_secs());
            place(&mut positions, entity, center);
            view.cuts += u64::from(is_cut && in_use.0 == Some(entity));
        }
    }
}

pub(crate) fn shake(
    time: Res<Time>,
    mut shakes: Query<(Entity, &mut CameraShake), (With<StageCamera>, Without<Off<CameraShake>>)>,
    mut commands: Commands,
) {
    for (entity, mut shake) in &mut shakes {
        if !shake.advance(time.delta_secs()) {
            commands.entity(entity).try_remove::<CameraShake>();
        }
    }
}

pub(crate) fn cut_on_teleport(
    moved: On<Teleported>,
    in_use: Res<CameraInUse>,
    mut view: ResMut<View>,
) {
    if in_use.0 == Some(moved.entity) {
        view.cuts += 1;
    }
}

/// Points the [`View`] through the newest camera, or at the origin if there is none.
///
/// It runs at the end of every tick. Call it yourself to see a new camera before then.
#[doc(hidden)]
pub fn aim_view(world: &mut World) {
    if let Err(error) = world.run_system_cached(aim) {
        error!("cannot aim the view: {error}");
    }
}

fn aim(
    mut view: ResMut<View>,
    mut in_use: ResMut<CameraInUse>,
    settings: Res<PlayerSettings>,
    cameras: Query<
        (
            &SpawnKey,
            Entity,
            &StageCamera,
            Active<CameraBounds>,
            Active<CameraShake>,
        ),
        Without<Off<StageCamera>>,
    >,
    mut positions: Positions,
) {
    let newest = cameras.iter().max_by_key(|(key, ..)| **key);
    let entity = newest.map(|(_, entity, ..)| entity);
    view.cuts += u64::from(std::mem::replace(&mut in_use.0, entity) != entity);
    let Some((_, entity, camera, bounds, shake)) = newest else {
        *view = StageCamera::default().applied_to(*view);
        view.center = Vec2::ZERO;
        return;
    };
    *view = camera.applied_to(*view);
    let Some(at) = position(&mut positions, entity) else {
        return;
    };
    let center = camera.range(active(bounds), &view).confine(at);
    if center.is_finite() {
        if center != at {
            place(&mut positions, entity, center);
        }
        let shake = active(shake).filter(|_| !settings.reduced_motion);
        view.center = center + shake.map_or(Vec2::ZERO, CameraShake::offset);
    }
}
