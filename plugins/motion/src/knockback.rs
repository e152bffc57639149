//! A shove that stops at walls.

use bevy::math::FloatOrd;
use bevy::prelude::*;
use glyphstage_collision::{Collider, SpatialFilter, SpatialQuery};
use glyphstage_core::{Off, Placements, SpawnKey};
use serde::{Deserialize, Serialize};

use crate::obstacles::ObstacleQuery;
use crate::task::MoveTask;
use crate::{Facing, GridWalker, Platformer, Route, RouteStep};

/// How far short of a solid a shove stops an entity that has no collider.
const SKIN: f32 = 0.5;

/// Shoves an entity, on top of its own motion, and then removes itself. Anything solid stops it.
///
/// A [`GridWalker`] goes whole tiles along the nearest axis, by a [`Route`]. A [`Platformer`] is
/// thrown as high as the shove goes.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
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

    /// Takes the part of the shove that `delta` seconds cover. Also returns whether that was the last.
    pub(crate) fn take_step(&mut self, delta: f32) -> (Vec2, bool) {
        let step = self.offset * (delta / self.seconds).min(1.0);
        self.offset -= step;
        self.seconds -= delta;
        (step, self.seconds <= 0.0)
    }

    /// Takes all of the shove's upward or downward part.
    pub(crate) fn take_height(&mut self) -> f32 {
        std::mem::take(&mut self.offset.y)
    }
}

/// Turns each grid walker's knockback into a route, which ends with the walker facing as before.
pub(crate) fn knock_back_walkers(
    mut walkers: Query<
        (Entity, &Knockback, &Facing, Option<(&Route, &mut MoveTask)>),
        (With<GridWalker>, Without<Off<GridWalker>>),
    >,
    obstacle_query: ObstacleQuery,
    mut commands: Commands,
) {
    for (entity, knockback, &facing, routed) in &mut walkers {
        commands.entity(entity).remove::<Knockback>();
        if let Some(mut direction) = Facing::of(knockback.offset) {
            let layout = obstacle_query.obstacles().layout();
            let step = |side: Facing| layout.step_from(Vec2::ZERO, side.step());
            if !(layout.orientation().is_orthogonal() || layout.orientation().is_hexagonal()) {
                let agreement =
                    |side: &Facing| FloatOrd(step(*side).normalize_or_zero().dot(knockback.offset));
                direction = Facing::ALL
                    .into_iter()
                    .max_by_key(agreement)
                    .unwrap_or(direction);
            }
            let tiles = (knockback.offset.length() / step(direction).length()).round();
            let mut route = Route::new([
                RouteStep::Go(direction, tiles as u32),
                RouteStep::Face(facing),
            ]);
            route.patience = Some(0.0);
            if let Some((_, mut task)) =
                routed.filter(|(old, _)| old.patience != route.patience || old.step_time.is_none())
            {
                task.was_route_knocked_off = true;
            }
            let step_time = knockback.seconds / tiles.max(1.0);
            commands
                .entity(entity)
                .insert(route.with_step_time(step_time));
        }
    }
}

/// Works out how far each shoved entity gets in this step, in its parent's space.
pub(crate) fn plan_steps(
    time: Res<Time>,
    mut knockbacks: Query<
        (Entity, &mut Knockback, Option<&Collider>),
        (
            Without<Off<Knockback>>,
            Or<(Without<Platformer>, With<Off<Platformer>>)>,
        ),
    >,
    (spatial, placements): (SpatialQuery, Placements),
    mut commands: Commands,
) -> Vec<(Entity, Vec2)> {
    let mut steps = Vec::new();
    for (entity, mut knockback, collider) in &mut knockbacks {
        let (step, mut is_over) = knockback.take_step(time.delta_secs());
        if let Ok((direction, mut length)) = Dir2::new_and_length(step) {
            let to_world = placements.to_world(entity).unwrap_or_default();
            let solids = SpatialFilter::default().solid().excluding(entity);
            let hit = match collider {
                Some(collider) => {
                    let from = to_world.transform_point2(collider.offset);
                    let filter = solids.on_layers(collider.mask);
                    spatial.cast_shape(collider.shape, from, direction, length, &filter)
                }
                None => spatial.cast_ray(to_world.translation, direction, length + SKIN, &solids),
            };
            if let Some(hit) = hit {
                let skin = if collider.is_some() { 0.0 } else { SKIN };
                length = (hit.distance - skin / hit.normal.dot(*direction).abs()).max(0.0);
                is_over = true;
            }
            let to_parent = placements.parent_to_world(entity).matrix2.inverse();
            steps.push((entity, to_parent * (direction * length)));
        }
        if is_over {
            commands.entity(entity).remove::<Knockback>();
        }
    }
    steps
}

pub(crate) fn apply_steps(In(steps): In<Vec<(Entity, Vec2)>>, mut movers: Query<&mut Transform>) {
    for (entity, step) in steps {
        if let Ok(mut transform) = movers.get_mut(entity)
            && step.is_finite()
        {
            transform.translation += step.extend(0.0);
        }
    }
}
