//! The camera that both of the kit's renderers look through.

use bevy::prelude::*;
use glyphstage_core::{
    Actor, LookOnly, Off, PlayerSettings, Scaling, SpawnKey, StateDef, Teleported, View,
};
use serde::{Deserialize, Serialize};

use crate::access::{Positions, Switchable, drawn_position, enabled, position, set_position};
use crate::bounds::PositionLimits;
use crate::{CameraBounds, CameraFollow, CameraShake};

/// Makes this entity's position the centre of the [`View`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform, SpawnKey, LookOnly)]
#[non_exhaustive]
pub struct StageCamera {
    /// The factor that enlarges the world, which is kept between 1/64 and 64.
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
    /// The camera that the view looks through. A scene that has none is given one where its view is.
    pub fn in_use(world: &mut World) -> EntityWorldMut<'_> {
        let mut cameras =
            world.query_filtered::<(&SpawnKey, Entity), (With<Self>, Without<Off<Self>>)>();
        if let Some((_, newest)) = cameras.iter(world).max() {
            return world.entity_mut(newest);
        }
        let at = Transform::from_translation(world.resource::<View>().center.extend(0.0));
        world.spawn((Actor::default(), Self::default(), at))
    }

    /// `view` with this camera's settings.
    fn applied_to(&self, mut view: View) -> View {
        let zoom = if self.zoom.is_nan() { 1.0 } else { self.zoom };
        view.zoom = zoom.clamp(1.0 / 64.0, 64.0);
        view.viewport = self.viewport;
        view.scaling = self.scaling;
        view
    }

    fn limits(&self, bounds: Option<&CameraBounds>, view: &View) -> PositionLimits {
        let visible = Rect::from_center_size(Vec2::ZERO, self.applied_to(*view).extent());
        PositionLimits::new(bounds, visible)
    }
}

/// The camera that the view last looked through.
#[derive(Resource, Default, Clone)]
pub(crate) struct ActiveCamera(Option<Entity>);

impl ActiveCamera {
    pub(crate) fn state_def() -> StateDef<Self> {
        StateDef::<Self>::transient("kit.active_camera")
            .with_entities(|active, map| active.0 = active.0.map(map))
    }
}

pub(crate) fn follow(
    time: Res<Time>,
    active_camera: Res<ActiveCamera>,
    mut view: ResMut<View>,
    mut followers: Query<
        (
            Entity,
            &StageCamera,
            &mut CameraFollow,
            Switchable<CameraBounds>,
        ),
        Without<Off<CameraFollow>>,
    >,
    mut positions: Positions,
) {
    for (entity, camera, mut follow, bounds) in &mut followers {
        let target = drawn_position(&mut positions, follow.target);
        if let Some((from, target)) = position(&mut positions, entity).zip(target) {
            let limits = camera.limits(enabled(bounds), &view);
            let (center, is_cut) = follow.advance(from, target, limits, time.delta_secs());
            set_position(&mut positions, entity, center);
            view.cuts += u64::from(is_cut && active_camera.0 == Some(entity));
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
    active_camera: Res<ActiveCamera>,
    mut view: ResMut<View>,
) {
    if active_camera.0 == Some(moved.entity) {
        view.cuts += 1;
    }
}

/// Points the [`View`] through the newest camera, or at the origin if there is none.
pub(crate) fn aim_view(
    mut view: ResMut<View>,
    mut active_camera: ResMut<ActiveCamera>,
    settings: Res<PlayerSettings>,
    cameras: Query<
        (
            &SpawnKey,
            Entity,
            &StageCamera,
            Switchable<CameraBounds>,
            Switchable<CameraShake>,
        ),
        Without<Off<StageCamera>>,
    >,
    mut positions: Positions,
) {
    let newest = cameras.iter().max_by_key(|(key, ..)| **key);
    let entity = newest.map(|(_, entity, ..)| entity);
    view.cuts += u64::from(std::mem::replace(&mut active_camera.0, entity) != entity);
    let Some((_, entity, camera, bounds, shake)) = newest else {
        *view = StageCamera::default().applied_to(*view);
        view.center = Vec2::ZERO;
        return;
    };
    *view = camera.applied_to(*view);
    let Some(at) = position(&mut positions, entity) else {
        return;
    };
    let center = camera.limits(enabled(bounds), &view).clamp(at);
    if center.is_finite() {
        if center != at {
            set_position(&mut positions, entity, center);
        }
        let offset = match enabled(shake) {
            Some(shake) if !settings.reduced_motion => shake.offset(),
            _ => Vec2::ZERO,
        };
        view.center = center + offset;
    }
}
