//! Where things were in the last two ticks, so that frames can fall between them.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{Clock, Placements, SceneEnding, StepMode, Teleported, TileGrid, View};
use glyphstage_tilemap::ColorMap;

use crate::lens::Lens;

/// An entity's place in the world at the end of the last tick, and of the one before.
#[derive(Clone, Copy)]
pub(crate) struct Journey {
    // Two `Affine2`s would be a quarter padding.
    axes: [Mat2; 2],
    positions: [Vec2; 2],
}

impl Journey {
    pub(crate) fn standing(now: Affine2) -> Self {
        Self {
            axes: [now.matrix2; 2],
            positions: [now.translation; 2],
        }
    }

    #[inline]
    pub(crate) fn go_on(&mut self, next: Affine2) {
        let (from, to) = (self.axes[1], next.matrix2);
        // Half-way through a flip or a sharp turn, it would be squashed flat.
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

#[derive(Resource, Default)]
pub(crate) struct Poses {
    maps: EntityHashMap<Journey>,
    /// Those that have jumped since the last tick ended.
    pub(crate) teleported: EntityHashSet,
    view_before: Option<View>,
    view_now: Option<View>,
}

impl Poses {
    pub(crate) fn view(&self, fraction: f32) -> View {
        let mut view = self.view_now.unwrap_or_default();
        if let Some(before) = self.view_before.filter(|before| before.cuts == view.cuts) {
            view.center = before.center + (view.center - before.center) * fraction;
            view.zoom = before.zoom + (view.zoom - before.zoom) * fraction;
        }
        view
    }
}

pub(crate) fn remember(
    mut poses: ResMut<Poses>,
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
            .or_insert(Journey::standing(now))
            .go_on(now);
    }
    poses.teleported.clear();
    poses.view_before = poses.view_now.replace(*view);
}

pub(crate) fn skip_the_journey(teleported: On<Teleported>, mut poses: ResMut<Poses>) {
    poses.teleported.insert(teleported.entity);
}

pub(crate) fn cut_to_next_scene(_: On<SceneEnding>, mut poses: ResMut<Poses>) {
    poses.view_now = None;
}

/// Where this frame falls between the last two ticks.
#[derive(SystemParam)]
pub(crate) struct Moment<'w> {
    fixed: Res<'w, Time<Fixed>>,
    clock: Res<'w, Clock>,
}

impl Moment<'_> {
    pub(crate) fn fraction(&self) -> f32 {
        match self.clock.mode() {
            StepMode::Variable { .. } => 1.0,
            _ => self.fixed.overstep_fraction(),
        }
    }
}

/// Where this frame shows maps.
#[derive(SystemParam)]
pub(crate) struct MapPositions<'w, 's> {
    poses: Res<'w, Poses>,
    lens: Res<'w, Lens>,
    moment: Moment<'w>,
    placements: Placements<'w, 's>,
}

impl MapPositions<'_, '_> {
    pub(crate) fn of(&self, map: Entity) -> Option<Vec3> {
        let pose = self.poses.maps.get(&map)?.at(self.moment.fraction());
        let depth = self.placements.position(map)?.z;
        Some(self.lens.snap(pose.translation).extend(depth)).filter(|at| at.is_finite())
    }
}
