//! The camera that both of the kit's renderers look through.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use glyphstage_core::{
    Actor, LookOnly, Off, PlayerSettings, Scaling, SecondaryViews, SpawnKey, StateDef, Teleported,
    View,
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

/// Makes a [`StageCamera`] show a view of its own over the main one, for a split screen or a minimap.
///
/// Give the camera a viewport. Of two such cameras, the newer covers the older.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component)]
#[require(StageCamera)]
#[doc(alias = "minimap", alias = "split screen")]
pub struct SecondaryCamera;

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
            world.query_filtered::<(&SpawnKey, Entity), (With<Self>, Without<Off<Self>>, Without<SecondaryCamera>)>();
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

    /// The view through this camera. Only the main view keeps to the region that the UI leaves.
    fn view(&self, main: View, is_secondary: bool) -> View {
        let mut view = self.applied_to(main);
        view.region = main.region.filter(|_| !is_secondary);
        view
    }
}

fn limits(bounds: Option<&CameraBounds>, view: &View) -> PositionLimits {
    PositionLimits::new(bounds, Rect::from_center_size(Vec2::ZERO, view.extent()))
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
            Has<SecondaryCamera>,
            &mut CameraFollow,
            Switchable<CameraBounds>,
        ),
        Without<Off<CameraFollow>>,
    >,
    mut positions: Positions,
) {
    for (entity, camera, is_secondary, mut follow, bounds) in &mut followers {
        let target = drawn_position(&mut positions, follow.target);
        if let Some((from, target)) = position(&mut positions, entity).zip(target) {
            let limits = limits(enabled(bounds), &camera.view(*view, is_secondary));
            let (center, is_cut) = follow.advance(from, target, limits, time.delta_secs());
            set_position(&mut positions, entity, center);
            view.cuts += u64::from(is_cut && (is_secondary || active_camera.0 == Some(entity)));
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
    secondary: Query<(), With<SecondaryCamera>>,
    mut view: ResMut<View>,
) {
    if active_camera.0 == Some(moved.entity) || secondary.contains(moved.entity) {
        view.cuts += 1;
    }
}

#[derive(QueryData)]
pub(crate) struct Aim {
    key: &'static SpawnKey,
    entity: Entity,
    camera: &'static StageCamera,
    is_secondary: Has<SecondaryCamera>,
    bounds: Switchable<CameraBounds>,
    shake: Switchable<CameraShake>,
}

impl AimItem<'_, '_> {
    /// Moves the camera within its bounds, and returns the view through it.
    fn settle(&self, main: View, settings: &PlayerSettings, positions: &mut Positions) -> View {
        let mut view = self.camera.view(main, self.is_secondary);
        let Some(at) = position(positions, self.entity) else {
            return view;
        };
        let center = limits(enabled(self.bounds), &view).clamp(at);
        if center.is_finite() {
            if center != at {
                set_position(positions, self.entity, center);
            }
            let shake = enabled(self.shake).filter(|_| !settings.reduced_motion);
            view.center = center + shake.map_or(Vec2::ZERO, CameraShake::offset);
        }
        view
    }
}

/// Points the [`View`] through the newest camera, or at the origin if there is none, and each of the
/// [`SecondaryViews`] through its own.
pub(crate) fn aim_view(
    mut view: ResMut<View>,
    mut others: ResMut<SecondaryViews>,
    mut active_camera: ResMut<ActiveCamera>,
    settings: Res<PlayerSettings>,
    cameras: Query<Aim, Without<Off<StageCamera>>>,
    mut positions: Positions,
) {
    let newest = cameras
        .iter()
        .filter(|aim| !aim.is_secondary)
        .max_by_key(|aim| *aim.key);
    let entity = newest.as_ref().map(|aim| aim.entity);
    view.cuts += u64::from(std::mem::replace(&mut active_camera.0, entity) != entity);
    if let Some(aim) = newest {
        *view = aim.settle(*view, &settings, &mut positions);
    } else {
        *view = StageCamera::default().applied_to(*view);
        view.center = Vec2::ZERO;
    }
    let mut secondary: Vec<_> = cameras.iter().filter(|aim| aim.is_secondary).collect();
    secondary.sort_by_key(|aim| *aim.key);
    let views = secondary
        .iter()
        .take(SecondaryViews::MAX)
        .map(|aim| aim.settle(*view, &settings, &mut positions));
    others.set_if_neq(SecondaryViews(views.collect()));
}
