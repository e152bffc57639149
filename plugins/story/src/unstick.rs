//! Moves an actor out of a wall that an update to the game, or a generated level, has put over it.

use bevy::prelude::*;
use glyphstage_collision::{
    BodyType, Collider, ColliderShape, CollisionBody, CollisionResponse, Found, PolygonPoints,
    SpatialFilter, SpatialQuery,
};
use glyphstage_core::{Baseline, Off, SpawnKey, Teleport};
use glyphstage_motion::{Gate, GridWalker};
use glyphstage_save::SaveLoaded;
use glyphstage_tilemap::{Floor, Ground};

/// How many steps from an actor a free place is looked for.
const MAX_STEPS: i32 = 128;
/// A body that only rests against a wall can be this far inside it.
const SKIN: f32 = 0.5;

type Mover = (
    &'static SpawnKey,
    Entity,
    &'static Transform,
    Option<&'static Baseline>,
    AnyOf<(&'static GridWalker, &'static CollisionBody)>,
    Option<&'static Collider>,
);

/// Which movers are taken out of walls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stuck {
    All,
    /// Where the files put an actor is the author's affair.
    MovedByPlay,
}

pub(crate) fn after_update(loaded: On<SaveLoaded>, mut commands: Commands) {
    if loaded.is_updated {
        commands.run_system_cached_with(unstick, Stuck::MovedByPlay);
    }
}

pub(crate) fn unstick(
    In(which): In<Stuck>,
    movers: Query<
        Mover,
        (
            Without<ChildOf>,
            Without<Off<Collider>>,
            Without<Off<GridWalker>>,
        ),
    >,
    yielding: Query<(Option<&CollisionBody>, Has<GridWalker>, Has<Gate>)>,
    (space, ground): (SpatialQuery, Ground),
    mut commands: Commands,
) {
    let floor = ground.floor();
    let is_dynamic = |body: &CollisionBody| body.motion == BodyType::Dynamic;
    let is_wall = |entity| {
        !yielding
            .get(entity)
            .is_ok_and(|(body, walks, is_gate)| walks || is_gate || body.is_some_and(is_dynamic))
    };
    let mut taken = Vec::new();
    for (_, entity, transform, baseline, (walker, body), collider) in
        movers.iter().sort::<&SpawnKey>()
    {
        let at = transform.translation.truncate();
        if which == Stuck::MovedByPlay
            && baseline
                .and_then(Baseline::get::<Transform>)
                .is_some_and(|first| first.translation.truncate() == at)
        {
            continue;
        }
        let is_clear = |shape, center: Vec2, mask| {
            let filter = SpatialFilter::default()
                .solid()
                .on_layers(mask)
                .excluding(entity);
            // A body may be on its way through a one-way wall.
            let Rect { min, max } = ColliderShape::bounds(&shape);
            let near = space.outlines(
                Rect {
                    min: min + center,
                    max: max + center,
                },
                &filter,
            );
            let blocks = |found: &Found| {
                near.iter()
                    .any(|wall| wall.found == *found && wall.one_way.is_none())
            };
            !space
                .in_shape(shape, center, &filter)
                .iter()
                .any(|found| is_wall(found.entity) && blocks(found))
        };
        let free = match (
            walker.zip(floor.as_ref()),
            collider.filter(|_| body.is_some_and(is_dynamic)),
        ) {
            (Some((walker, floor)), _) => {
                let tile = floor.layout().inner_size();
                let is_free = |place: Vec2| {
                    let cell = floor.layout().place_at(place);
                    floor.is_open(cell, walker.mask)
                        && is_clear(ColliderShape::Circle { radius: SKIN }, place, walker.mask)
                        && (place == at || !taken.contains(&place))
                };
                nearest(at, tile, is_free)
            }
            (None, Some(collider)) if collider.response == CollisionResponse::Solid => {
                let step = floor
                    .as_ref()
                    .map_or(Vec2::splat(16.0), |floor| floor.layout().tile_size())
                    / 8.0;
                let shape = |inset| scaled(collider.shape, transform.scale.truncate().abs(), inset);
                if is_clear(shape(2.0 * SKIN), at + collider.offset, collider.mask) {
                    continue;
                }
                let stays_on_map = |place| {
                    floor
                        .as_ref()
                        .is_none_or(|floor| is_on(floor, place) || !is_on(floor, at))
                };
                nearest(at, step, |place| {
                    stays_on_map(place)
                        && is_clear(shape(SKIN / 8.0), place + collider.offset, collider.mask)
                })
            }
            _ => None,
        };
        if let Some(place) = free.filter(|&place| place != at) {
            taken.push(place);
            commands.entity(entity).queue(Teleport(place));
        }
    }
}

fn is_on(floor: &Floor, place: Vec2) -> bool {
    floor.layout().cell_at(place).is_some()
}

fn scaled(shape: ColliderShape, scale: Vec2, inset: f32) -> ColliderShape {
    let less = |length: f32, by: f32| (length - by).max(length / 2.0);
    match shape {
        ColliderShape::Circle { radius } => ColliderShape::Circle {
            radius: less(radius * scale.max_element(), inset),
        },
        ColliderShape::Box { width, height } => ColliderShape::Box {
            width: less(width * scale.x, 2.0 * inset),
            height: less(height * scale.y, 2.0 * inset),
        },
        ColliderShape::Capsule { radius, height } => ColliderShape::Capsule {
            radius: less(radius * scale.min_element(), inset),
            height: less(height * scale.y, 2.0 * inset),
        },
        ColliderShape::Polygon { points } => {
            let middle = points.iter().sum::<Vec2>() / points.len() as f32 * scale;
            let points = PolygonPoints::new(
                points
                    .iter()
                    .map(|&point| (point * scale).move_towards(middle, inset)),
            );
            points.map_or(shape, |points| ColliderShape::Polygon { points })
        }
        other => other,
    }
}

/// The nearest free place on a lattice round `from`, looked for ring by ring.
fn nearest(from: Vec2, step: Vec2, is_free: impl Fn(Vec2) -> bool) -> Option<Vec2> {
    let mut best: Option<Vec2> = None;
    for ring in 0..=MAX_STEPS {
        if best.is_some_and(|best| best.length() <= ring as f32 * step.min_element()) {
            break;
        }
        let sides = (-ring..=ring).flat_map(|along| {
            [
                ivec2(along, -ring),
                ivec2(along, ring),
                ivec2(-ring, along),
                ivec2(ring, along),
            ]
        });
        for offset in sides.map(|cell| cell.as_vec2() * step) {
            if best.is_none_or(|best| offset.length_squared() < best.length_squared())
                && is_free(from + offset)
            {
                best = Some(offset);
            }
        }
    }
    best.map(|offset| from + offset)
}
