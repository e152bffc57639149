//! Polygons and capsules, beside an oracle that measures from side to side in `f64`.

use bevy::math::DVec2;
use bevy::prelude::*;
use glyphstage::collision::{ColliderError, PolygonPoints};
use glyphstage::prelude::*;
use rand::{Rng, RngExt};

use super::Arena;
use super::rooms::any_collider;
use crate::support::{assert_near, at, problems, seeded};

/// The corners of a shape in the world, and the radius by which it is grown.
struct Figure(Vec<DVec2>, f64);

impl Figure {
    fn of(collider: &Collider, transform: &Transform) -> Self {
        let scale = transform.scale.truncate().abs();
        let (corners, radius) = match collider.shape {
            ColliderShape::Box { width, height } => {
                let signs = [
                    vec2(1.0, 1.0),
                    vec2(-1.0, 1.0),
                    vec2(-1.0, -1.0),
                    vec2(1.0, -1.0),
                ];
                (
                    signs.map(|sign| sign * vec2(width, height) / 2.0).into(),
                    0.0,
                )
            }
            ColliderShape::Circle { radius } => (vec![Vec2::ZERO], radius * scale.x),
            ColliderShape::Capsule { radius, height } => {
                let half = vec2(radius, height / 2.0) * scale;
                let end = (half - half.min_element()) / scale;
                (vec![end, -end], half.min_element())
            }
            ColliderShape::Polygon { points } => (points.to_vec(), 0.0),
            _ => unreachable!(),
        };
        let place = |corner: Vec2| {
            transform
                .transform_point(corner.extend(0.0))
                .truncate()
                .as_dvec2()
        };
        Self(corners.into_iter().map(place).collect(), radius.into())
    }

    fn moved(&self, by: Vec2) -> Self {
        Self(
            self.0
                .iter()
                .map(|&corner| corner + by.as_dvec2())
                .collect(),
            self.1,
        )
    }

    fn sides(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.0
            .iter()
            .copied()
            .zip(self.0.iter().copied().cycle().skip(1))
    }

    fn holds(&self, point: DVec2) -> bool {
        let turns = || {
            self.sides()
                .map(|(from, to)| (to - from).perp_dot(point - from))
        };
        self.0.len() > 2 && (turns().all(|turn| turn > 0.0) || turns().all(|turn| turn < 0.0))
    }

    /// The gap between two figures, or 0 or less if they overlap.
    fn gap(&self, other: &Self) -> f64 {
        let to_side = |point: DVec2, (from, to): (DVec2, DVec2)| {
            let along = (point - from).dot(to - from) / (to - from).length_squared().max(1e-30);
            point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
        };
        let parts = |(from, to): (DVec2, DVec2), (a, b): (DVec2, DVec2)| {
            (to - from).perp_dot(a - from) * (to - from).perp_dot(b - from) < 0.0
        };
        let mut least = f64::MAX;
        for own in self.sides() {
            for side in other.sides() {
                let is_crossing = parts(own, side) && parts(side, own);
                least = least.min(if is_crossing {
                    0.0
                } else {
                    to_side(own.0, side).min(to_side(side.0, own))
                });
            }
        }
        let is_inside = self.holds(other.0[0]) || other.holds(self.0[0]);
        (if is_inside { 0.0 } else { least }) - self.1 - other.1
    }
}

fn any_placed(random: &mut impl Rng) -> (Collider, Transform) {
    let collider = any_collider(random, 60.0);
    let mut scale = || random.random_range(0.5..2.0) * if random.random() { 1.0 } else { -1.0 };
    let mut scale = vec3(scale(), scale(), 1.0);
    if matches!(collider.shape, ColliderShape::Circle { .. }) {
        scale.y = scale.x;
    }
    let place = at(
        random.random_range(-14.0..14.0),
        random.random_range(-14.0..14.0),
    );
    let angle = if random.random() {
        0.0
    } else {
        random.random_range(0.0..6.3)
    };
    (
        collider,
        place
            .with_rotation(Quat::from_rotation_z(angle))
            .with_scale(scale),
    )
}

#[test]
fn contacts_agree_with_the_oracle_under_rotation_and_scale() {
    let (mut arena, mut random) = (Arena::new(), seeded(1));
    let mut touching = 0;
    for _ in 0..3000 {
        let placed = [(); 2].map(|()| any_placed(&mut random));
        let [a, b] = placed.map(|(collider, transform)| Figure::of(&collider, &transform));
        let entities = placed.map(|bundle| arena.spawn(bundle));
        arena.pass();
        match arena.contacts(entities[0]).first() {
            None => assert!(a.gap(&b) > 0.0, "{placed:?}"),
            Some(contact) => {
                touching += 1;
                assert!(a.gap(&b) < 0.002, "{placed:?}");
                // The depth is enough to part them along the normal, and less is not enough any way.
                assert!(
                    a.moved(-contact.normal * (contact.depth + 0.01)).gap(&b) > 0.0,
                    "{placed:?}"
                );
                for turn in (0..16_u8).filter(|_| contact.depth > 0.02) {
                    let way = Vec2::from_angle(f32::from(turn) * 0.393).rotate(-contact.normal);
                    assert!(
                        a.moved(way * (contact.depth - 0.01)).gap(&b) <= 0.0,
                        "{placed:?}"
                    );
                }
            }
        }
        for entity in entities {
            arena.world_mut().despawn(entity);
        }
    }
    assert!(touching > 500, "{touching}");
}

#[test]
fn casts_agree_with_the_oracle() {
    let (mut arena, mut random) = (Arena::new(), seeded(2));
    let mut hits = 0;
    for _ in 0..1500 {
        let (wall, moving) = (any_placed(&mut random), any_collider(&mut random, 30.0));
        let (angle, direction) = (
            random.random_range(0.0..6.3),
            Dir2::new(Vec2::from_angle(random.random_range(0.0..6.3))).unwrap(),
        );
        let start = direction * -120.0;
        let entity = arena.spawn(wall);
        arena.pass();
        let place = Isometry2d::new(start, Rot2::radians(angle));
        let hit = arena
            .ask(move |space| space.cast_shape(moving.shape, place, direction, 200.0, &default()));
        let figure = Figure::of(
            &moving,
            &at(start.x, start.y).with_rotation(Quat::from_rotation_z(angle)),
        );
        let target = Figure::of(&wall.0, &wall.1);
        let gap_at = |distance: f32| figure.moved(direction * distance).gap(&target);
        let clear_until = hit.map_or(200.0, |hit| hit.distance);
        // A graze that is thinner than the tolerance may be missed, and has no depth to the oracle.
        let overlaps =
            (0..(4.0 * clear_until) as u16).filter(|&step| gap_at(f32::from(step) / 4.0) <= 0.0);
        assert_eq!(overlaps.count(), 0, "{wall:?} {moving:?}");
        if let Some(hit) = hit {
            hits += 1;
            assert!(gap_at(hit.distance) < 0.01, "{wall:?} {moving:?}");
        }
        arena.world_mut().despawn(entity);
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn points_come_in_either_winding_and_needless_ones_are_dropped() {
    let points = |list: &[(i8, i8)]| {
        PolygonPoints::new(list.iter().map(|&(x, y)| vec2(x.into(), y.into())))
            .map(|points| points.len())
    };
    assert_eq!(points(&[(0, 0), (0, 8), (8, 0)]), Ok(3));
    assert_eq!(
        points(&[(0, 0), (4, 0), (8, 0), (8, 0), (0, 8), (0, 0)]),
        Ok(3)
    );
    assert_eq!(
        points(&[(0, 0), (4, 0), (8, 0)]),
        Err(ColliderError::NoArea)
    );
    assert_eq!(points(&[]), Err(ColliderError::NoArea));
    assert_eq!(
        points(&[(0, 0), (8, 0), (8, 8), (4, 2), (0, 8)]),
        Err(ColliderError::Concave(4))
    );
    assert_eq!(
        points(&[(0, 10), (6, -8), (-9, 3), (9, 3), (-6, -8)]),
        Err(ColliderError::SidesCross)
    );
}

#[test]
fn check_refuses_a_bad_shape_with_the_reason() {
    let on_actor =
        |collider: &str| format!("Scene(actors: [(components: [Collider({collider})])])");
    let on_tile =
        |tile: &str| format!(r#"Scene(maps: [(legend: {{'/': ({tile})}}, rows: ["/"])])"#);
    let arrowhead = "shape: Polygon(points: [(0, 8), (-8, -8), (0, 0), (8, -8)])";
    for (scene, reason) in [
        (on_actor(arrowhead), "concave at its point 3"),
        (
            on_tile(&format!("collision: Solid, {arrowhead}")),
            "concave at its point 3",
        ),
        (
            on_actor("shape: Capsule(radius: 8, height: 10)"),
            "at least twice its radius",
        ),
        (on_actor("one_way: Up"), "needs `response: Solid`"),
        (on_tile("one_way: Up"), "needs `collision: Solid`"),
        (on_tile("shape: Circle(radius: 4)"), "needs `collision`"),
        (
            on_tile("collision: Solid, shape: Circle(radius: 9)"),
            "must fit inside the tile",
        ),
        (on_tile("cost: 0"), "from 1 to 255"),
    ] {
        let found = problems(&GameSource::from_scene(&scene));
        assert!(
            found.len() == 1 && found[0].contains(reason),
            "{scene}: {found:?}"
        );
    }
}

#[test]
fn a_box_slides_from_a_floor_up_a_ramp_and_reports_it() {
    let mut game = Harness::from_scene(
        r#"Scene(actors: [
            (id: "hero", at: (0, 7), components: [Motion(direction: (1, 0), speed: 110), Collider(shape: Box(width: 10, height: 14), response: Solid), CollisionBody]),
            (at: (80, 10), rotation: 0.38, components: [Collider(shape: Box(width: 120, height: 8), response: Solid)], rules: [(when: Enter("hero"), do: Add("met"))]),
            (at: (0, -8), components: [Collider(shape: Box(width: 400, height: 16), response: Solid)]),
        ])"#,
    )
    .unwrap();
    assert!(
        game.step(60)
            .position("hero")
            .abs_diff_eq(vec2(100.0, 31.0), 1.5)
    );
    assert_eq!(game.variable("met"), 1);
}

#[test]
fn a_tile_has_the_shape_that_its_legend_gives() {
    let mut game = Harness::from_scene(
        r#"Scene(
            maps: [(legend: {'_': (collision: Solid, shape: Box(width: 16, height: 4), offset: (0, -6))}, rows: ["__"])],
            actors: [(id: "pill", at: (16, 40), components: [Motion(direction: (0, -1), speed: 900), Collider(shape: Capsule(radius: 3, height: 10), response: Solid), CollisionBody])],
        )"#,
    )
    .unwrap();
    assert_near(game.step(10).position("pill"), (16.0, -7.0));
}
