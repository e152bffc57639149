//! Random worlds, checked against geometry that shares no code with the plugin's.

use std::collections::BTreeSet;

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec2;
use bevy::prelude::*;
use glyphstage::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt};

use super::{Arena, Kind};
use crate::support::{at, seeded};

/// Gaps and overlaps smaller than this may go either way.
const DOUBT: f64 = 0.01;

/// A convex polygon, or a point, grown by a radius.
#[derive(Clone)]
struct Hull {
    points: Vec<DVec2>,
    radius: f64,
}

impl Hull {
    fn of(collider: &Collider, transform: &Transform) -> Self {
        let place = |point: Vec2| {
            transform
                .transform_point((point + collider.offset).extend(0.0))
                .truncate()
                .as_dvec2()
        };
        match collider.shape {
            ColliderShape::Box { width, height } => {
                let corners = [(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)];
                Self {
                    points: corners
                        .map(|(x, y)| place(vec2(x * width, y * height)))
                        .into(),
                    radius: 0.0,
                }
            }
            ColliderShape::Circle { radius } => Self {
                points: vec![place(Vec2::ZERO)],
                radius: (radius * transform.scale.x.abs()).into(),
            },
            _ => unreachable!("the tests make only boxes and circles"),
        }
    }

    fn moved(&self, by: Vec2) -> Self {
        Self {
            points: self
                .points
                .iter()
                .map(|point| point + by.as_dvec2())
                .collect(),
            ..*self
        }
    }

    /// The widest gap along any axis that could part them: negative if they overlap.
    fn gap(&self, other: &Self) -> f64 {
        let all = || self.points.iter().chain(&other.points);
        let lines = all().flat_map(|a| all().filter_map(move |b| (a - b).try_normalize()));
        let gap_along = |axis: DVec2| {
            let far = |hull: &Self, axis| {
                hull.points
                    .iter()
                    .map(|point| point.dot(axis))
                    .fold(f64::MIN, f64::max)
                    + hull.radius
            };
            -far(self, axis) - far(other, -axis)
        };
        lines
            .flat_map(|line| [line, line.perp()])
            .map(gap_along)
            .fold(f64::MIN, f64::max)
    }
}

fn random_point(random: &mut impl Rng, reach: f32) -> Vec2 {
    vec2(
        random.random_range(-reach..reach),
        random.random_range(-reach..reach),
    )
}

fn random_collider(random: &mut impl Rng) -> (Collider, Transform) {
    let size = if random.random_ratio(1, 12) {
        90.0
    } else {
        12.0
    };
    let Vec2 { x, y } = random_point(random, 100.0);
    let mut transform = at(x, y);
    if random.random() {
        transform.rotate_z(random.random_range(0.0..6.3));
    }
    let collider = if random.random() {
        transform.scale = vec3(
            random.random_range(0.5..2.0),
            -random.random_range(0.5..2.0),
            1.0,
        );
        Collider::rectangle(
            random.random_range(0.2..size),
            random.random_range(0.2..size),
        )
    } else {
        transform.scale *= random.random_range(0.5..2.0);
        Collider::circle(random.random_range(0.1..size / 2.0))
    };
    let (layer, mask) = (random.random_range(1..4), random.random_range(1..4));
    (
        collider
            .with_offset(random_point(random, 5.0))
            .with_layers(layer, mask),
        transform,
    )
}

fn live_colliders(arena: &mut Arena) -> Vec<(Entity, Collider, Hull)> {
    let mut query = arena.world_mut().query::<(Entity, &Collider, &Transform)>();
    query
        .iter(arena.world())
        .map(|(entity, collider, place)| (entity, *collider, Hull::of(collider, place)))
        .collect()
}

fn meddle(arena: &mut Arena, entities: &mut Vec<Entity>, random: &mut Xoshiro256PlusPlus) {
    let index = random.random_range(0..entities.len());
    let entity = entities[index];
    match random.random_range(0..10) {
        0 | 1 => {
            arena.entity(entity).despawn();
            entities[index] = arena.spawn(random_collider(random));
        }
        2 => _ = arena.entity(entity).insert(Disabled),
        3 => _ = arena.entity(entity).remove::<Disabled>(),
        4 => _ = arena.entity(entity).remove::<Collider>(),
        5 => _ = arena.entity(entity).insert(random_collider(random)),
        6 => entities.push(arena.spawn(random_collider(random))),
        _ => _ = arena.shift(entity, random_point(random, 15.0)),
    }
    // The oracle knows only where things are, and nothing of the way there.
    if let Ok(own) = arena.world_mut().get_entity_mut(entity) {
        let place = own.get::<Transform>().unwrap().translation.truncate();
        Teleport(place).apply(own);
    }
}

#[test]
fn contacts_and_their_messages_match_brute_force_as_the_world_changes() {
    for seed in 0..4 {
        let (mut arena, mut random) = (Arena::new(), seeded(seed));
        let mut entities: Vec<_> = (0..50)
            .map(|_| arena.spawn(random_collider(&mut random)))
            .collect();
        let mut open = BTreeSet::new();
        for _ in 0..50 {
            for told in arena.pass() {
                let pair = (told.entity, told.contact.other);
                assert!(if told.kind == Kind::Enter {
                    open.insert(pair)
                } else {
                    open.remove(&pair)
                });
            }
            let live = live_colliders(&mut arena);
            for (entity, collider, hull) in &live {
                let contacts = arena.contacts(*entity);
                assert_eq!(
                    contacts.len(),
                    open.iter().filter(|(own, _)| own == entity).count()
                );
                for (other, its_collider, its_hull) in
                    live.iter().filter(|(other, ..)| other < entity)
                {
                    let agree = collider.layer & its_collider.mask != 0
                        && its_collider.layer & collider.mask != 0;
                    let gap = if agree { hull.gap(its_hull) } else { f64::MAX };
                    match contacts.iter().find(|contact| contact.other == *other) {
                        None => assert!(gap > -DOUBT, "seed {seed}: missed an overlap of {gap}"),
                        Some(contact) => {
                            assert!(
                                (f64::from(contact.depth) + gap).abs() < DOUBT,
                                "seed {seed}: {gap}, {contact:?}"
                            );
                            assert!(
                                hull.moved(-contact.normal * contact.depth)
                                    .gap(its_hull)
                                    .abs()
                                    < DOUBT
                            );
                        }
                    }
                }
            }
            for _ in 0..random.random_range(0..25) {
                meddle(&mut arena, &mut entities, &mut random);
            }
            open.retain(|&(entity, _)| arena.world().get::<Collider>(entity).is_some());
        }
    }
}

#[test]
fn a_cast_stops_where_brute_force_first_touches() {
    let (mut arena, mut random) = (Arena::new(), seeded(9));
    for _ in 0..25 {
        arena.spawn(random_collider(&mut random));
    }
    arena.pass();
    let live = live_colliders(&mut arena);
    let mut hits = 0;
    for _ in 0..120 {
        let shape = random_collider(&mut random).0.shape;
        let (start, turn) = (
            random_point(&mut random, 150.0),
            random.random_range(0.0..6.3),
        );
        let direction = Dir2::new(random_point(&mut random, 1.0)).unwrap();
        let hull = Hull::of(
            &shape.into(),
            &at(start.x, start.y).with_rotation(Quat::from_rotation_z(turn)),
        );
        let gap_at = |distance: f32| {
            let hull = hull.moved(direction * distance);
            live.iter()
                .map(|(.., other)| hull.gap(other))
                .fold(f64::MAX, f64::min)
        };
        let place = Isometry2d::new(start, Rot2::radians(turn));
        let hit =
            arena.ask(move |space| space.cast_shape(shape, place, direction, 200.0, &default()));
        // Each step is as long as the gap, so it can pass nothing.
        let mut distance = 0.0;
        while distance < hit.map_or(200.0, |hit| hit.distance) {
            let gap = gap_at(distance);
            assert!(gap > -DOUBT, "passed something at {distance}: {hit:?}");
            distance += gap.max(0.05) as f32;
        }
        assert!(
            hit.is_none_or(|hit| gap_at(hit.distance) < DOUBT),
            "{hit:?} touches nothing"
        );
        hits += usize::from(hit.is_some_and(|hit| hit.distance > 0.0));
    }
    assert!(hits > 20);
}

#[test]
fn a_body_that_starts_clear_of_turned_walls_stays_clear() {
    for seed in 0..20 {
        let (mut arena, mut random) = (Arena::new(), seeded(seed));
        for _ in 0..60 {
            let (collider, place) = random_collider(&mut random);
            arena.spawn((collider.solid().with_layers(1, 1), place));
        }
        let walls = live_colliders(&mut arena);
        let shape = if seed % 2 == 0 {
            Collider::circle(4.0)
        } else {
            Collider::rectangle(8.0, 6.0)
        };
        let gap = |Vec2 { x, y }| {
            let hull = Hull::of(&shape, &at(x, y));
            walls
                .iter()
                .map(|(.., wall)| hull.gap(wall))
                .fold(f64::MAX, f64::min)
        };
        let start = std::iter::repeat_with(|| random_point(&mut random, 100.0))
            .find(|&point| gap(point) > 0.0);
        let body = arena.body(shape, start.unwrap());
        arena.pass();
        for _ in 0..6 {
            let step = (random_point(&mut random, 60.0) - arena.position(body)).normalize() * 2.5;
            for _ in 0..25 {
                let before = arena.position(body);
                arena.shift(body, step).pass();
                assert!(gap(arena.position(body)) > -DOUBT, "seed {seed}: in a wall");
                assert!(
                    arena.position(body).distance(before) < 8.0,
                    "seed {seed}: thrown"
                );
            }
        }
    }
}
