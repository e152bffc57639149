//! A shove that stops at walls.

use bevy::prelude::*;
use glyphstage_collision::{Collider, ColliderShape, SpatialFilter, SpatialQuery};
use glyphstage_core::{Off, Placements, SpawnKey};
use serde::{Deserialize, Serialize};

use crate::errand::layout_of;
use crate::surroundings::Survey;
use crate::{Facing, GridWalker, Route, RouteStep};

/// How much smaller than its collider a mover is cast, so that what it only touches lets it by.
const SKIN: f32 = 0.5;

/// Shoves an entity, on top of its own motion, and then removes itself. Anything solid stops it.
///
/// A [`GridWalker`] goes whole tiles along the nearest axis, by a [`Route`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform, SpawnKey)]
pub struct Knockback {
    offset: Vec2,
    seconds: f32,
}

impl Knockback {
    /// A shove by `offset` in the world, which takes `seconds`.
    pub fn new(offset: Vec2, seconds: f32) -> Self {
        Self { offset, seconds }
    }
}

fn shrunk(shape: ColliderShape) -> ColliderShape {
    let less = |length: f32, by: f32| (length - by).max(length / 2.0);
    match shape {
        ColliderShape::Circle { radius } => ColliderShape::Circle {
            radius: less(radius, SKIN),
        },
        ColliderShape::Box { width, height } => ColliderShape::Box {
            width: less(width, 2.0 * SKIN),
            height: less(height, 2.0 * SKIN),
        },
        other => other,
    }
}

pub(crate) fn shove_walkers(
    walkers: Query<(Entity, &Knockback, &Facing), (With<GridWalker>, Without<Off<GridWalker>>)>,
    survey: Survey,
    mut commands: Commands,
) {
    for (entity, shove, &facing) in &walkers {
        commands.entity(entity).remove::<Knockback>();
        if let Some(way) = Facing::of(shove.offset) {
            let tile = layout_of(&survey.surroundings()).tile_size();
            let tiles = (shove.offset.length() / (tile * *way.direction()).length()).round();
            let route = Route::new([RouteStep::Go(way, tiles as u32), RouteStep::Face(facing)]);
            let step_time = shove.seconds / tiles.max(1.0);
            commands
                .entity(entity)
                .insert(route.with_step_time(step_time));
        }
    }
}

/// Each shoved entity, with how far it gets in its parent's space.
pub(crate) fn plan(
    time: Res<Time>,
    mut shoved: Query<(Entity, &mut Knockback, Option<&Collider>), Without<Off<Knockback>>>,
    (spatial, placements): (SpatialQuery, Placements),
    mut commands: Commands,
) -> Vec<(Entity, Vec2)> {
    let mut steps = Vec::new();
    for (entity, mut shove, collider) in &mut shoved {
        let step = shove.offset * (time.delta_secs() / shove.seconds).min(1.0);
        shove.offset -= step;
        shove.seconds -= time.delta_secs();
        let mut is_over = shove.seconds <= 0.0;
        if let Ok((way, mut length)) = Dir2::new_and_length(step) {
            let to_world = placements.to_world(entity).unwrap_or_default();
            let solids = SpatialFilter::default().solid().excluding(entity);
            let hit = match collider {
                Some(it) => {
                    let (from, filter) = (
                        to_world.transform_point2(it.offset),
                        solids.on_layers(it.mask),
                    );
                    spatial.cast_shape(shrunk(it.shape), from, way, length + SKIN, &filter)
                }
                None => spatial.cast_ray(to_world.translation, way, length + SKIN, &solids),
            };
            if let Some(hit) = hit {
                length = (hit.distance - SKIN / hit.normal.dot(*way).abs()).max(0.0);
                is_over = true;
            }
            let to_parent = placements.parent_to_world(entity).matrix2.inverse();
            steps.push((entity, to_parent * (way * length)));
        }
        if is_over {
            commands.entity(entity).remove::<Knockback>();
        }
    }
    steps
}

pub(crate) fn shove(In(steps): In<Vec<(Entity, Vec2)>>, mut movers: Query<&mut Transform>) {
    for (entity, step) in steps {
        if let Ok(mut transform) = movers.get_mut(entity)
            && step.is_finite()
        {
            transform.translation += step.extend(0.0);
        }
    }
}
