//! Keeps the poses of the last two ticks, so that a frame can interpolate between them.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{Clock, Placements, SceneEnding, StepMode, Teleported, TileGrid, View};
use glyphstage_tilemap::ColorMap;

use crate::view_transform::ViewTransform;

/// An entity's pose in the world at the end of the last two ticks, the older first.
#[derive(Clone, Copy)]
pub(crate) struct Interpolation {
    // Two `Affine2`s would be a quarter padding.
    axes: [Mat2; 2],
    positions: [Vec2; 2],
}

impl Interpolation {
    /// A pose that is the same in both ticks.
    pub(crate) fn at_rest(now: Affine2) -> Self {
        Self {
            axes: [now.matrix2; 2],
            positions: [now.translation; 2],
        }
    }

    /// Adds the pose of a new tick, and drops the oldest.
    #[inline]
    pub(crate) fn push(&mut self, next: Affine2) {
        let (from, to) = (self.axes[1], next.matrix2);
        // Interpolating the axes through a flip or a sharp turn would squash the sprite flat
        // half-way, so such a change shows at once.
        let is_sharp = from.x_axis.dot(to.x_axis) <= 0.0 || from.y_axis.dot(to.y_axis) <= 0.0;
        self.axes = [if is_sharp { to } else { from }, to];
        self.positions = [self.positions[1], next.translation];
    }

    #[inline]
    pub(crate) fn is_moving(&self) -> bool {
        self.positions[0] != self.positions[1]
    }

    #[inline]
    pub(crate) fn at(&self, fraction: f32) -> Affine2 {
        let Self { axes, positions } = self;
        Affine2 {
            matrix2: axes[0] + (axes[1] - axes[0]) * fraction,
            translation: positions[0] + (positions[1] - positions[0]) * fraction,
        }
    }
}

/// The poses of the maps and of the view in the last two ticks. An actor's are in its sprite proxy.
#[derive(Resource, Default)]
pub(crate) struct PoseHistory {
    maps: EntityHashMap<Interpolation>,
    /// The entities that have teleported since the last tick ended. Their jump is not interpolated.
    pub(crate) teleported: EntityHashSet,
    view_before: Option<View>,
    view_now: Option<View>,
}

impl PoseHistory {
    pub(crate) fn view(&self, fraction: f32) -> View {
        let mut view = self.view_now.unwrap_or_default();
        if let Some(before) = self.view_before
            && before.cuts == view.cuts
        {
            view.center = before.center + (view.center - before.center) * fraction;
            view.zoom = before.zoom + (view.zoom - before.zoom) * fraction;
        }
        view
    }
}

/// Records the poses of the maps and the view after a tick.
pub(crate) fn extract(
    mut poses: ResMut<PoseHistory>,
    maps: Query<Entity, Or<(With<TileGrid>, With<ColorMap>)>>,
    placements: Placements,
    view: Res<View>,
) {
    let poses = &mut *poses;
    poses
        .maps
        .retain(|map, _| maps.contains(*map) && !poses.teleported.contains(map));
    for map in &maps {
        let now = placements.to_world(map).unwrap_or_default();
        poses
            .maps
            .entry(map)
            .or_insert(Interpolation::at_rest(now))
            .push(now);
    }
    poses.teleported.clear();
    poses.view_before = poses.view_now.replace(*view);
}

pub(crate) fn record_teleport(teleported: On<Teleported>, mut poses: ResMut<PoseHistory>) {
    poses.teleported.insert(teleported.entity);
}

/// Keeps the view from sliding from the old scene's position to the new one's.
pub(crate) fn cut_to_next_scene(_: On<SceneEnding>, mut poses: ResMut<PoseHistory>) {
    poses.view_now = None;
}

/// How far this frame is between the last two ticks.
#[derive(SystemParam)]
pub(crate) struct Overstep<'w> {
    fixed: Res<'w, Time<Fixed>>,
    clock: Res<'w, Clock>,
}

impl Overstep<'_> {
    pub(crate) fn fraction(&self) -> f32 {
        match self.clock.mode() {
            StepMode::Variable { .. } => 1.0,
            _ => self.fixed.overstep_fraction(),
        }
    }
}

/// The interpolated and snapped positions of maps in this frame.
#[derive(SystemParam)]
pub(crate) struct MapPositions<'w, 's> {
    poses: Res<'w, PoseHistory>,
    view_transform: Res<'w, ViewTransform>,
    overstep: Overstep<'w>,
    placements: Placements<'w, 's>,
}

impl MapPositions<'_, '_> {
    pub(crate) fn of(&self, map: Entity) -> Option<Vec3> {
        let pose = self.poses.maps.get(&map)?.at(self.overstep.fraction());
        let depth = self.placements.position(map)?.z;
        let position = self.view_transform.snap(pose.translation).extend(depth);
        position.is_finite().then_some(position)
    }
}
