//! Seeded closed rooms, which no body may leave however it or the walls move.

use bevy::prelude::*;
use glyphstage::collision::{Outline, Riding};
use glyphstage::core::planar;
use glyphstage::prelude::*;
use rand::{Rng, RngExt};

use super::Arena;
use crate::support::{at, seeded};

/// Every room is open this far from its centre, each way.
const HALF: f32 = 64.0;

/// A shape of any kind, from half a unit to `most` across.
pub(super) fn any_collider(random: &mut impl Rng, most: f32) -> Collider {
    let mut size = || 0.5 * (2.0 * most).powf(random.random());
    let (width, height) = (size(), size());
    match random.random_range(0..4) {
        0 => Collider::rectangle(width, height),
        1 => Collider::circle(width / 2.0),
        2 => Collider::capsule(width.min(height) / 2.0, width.max(height)),
        _ => {
            let count = random.random_range(3..9_u8);
            let corner = |index| {
                let turn = (f32::from(index) + random.random_range(0.0..0.4)) / f32::from(count);
                Vec2::from_angle(turn * std::f32::consts::TAU) * vec2(width, height) / 2.0
            };
            Collider::polygon((0..count).map(corner)).unwrap()
        }
    }
}

/// A step of up to 2,000 units, often along an axis or a diagonal, as keys give.
fn any_step(random: &mut impl Rng) -> Vec2 {
    let length = 0.01 * 200_000_f32.powf(random.random());
    if random.random() {
        Vec2::from_angle(random.random_range(0.0..6.3)) * length
    } else {
        ivec2(random.random_range(-1..=1), random.random_range(-1..=1)).as_vec2() * length.ceil()
    }
}

struct Room {
    arena: Arena,
    walls: Vec<Entity>,
    center: Vec2,
    turn: Rot2,
}

impl Room {
    /// A room of tiles, or one of thin boxes at any angle, near the origin or far from it.
    fn new(seed: u64, random: &mut impl Rng) -> Self {
        let mut arena = Arena::new();
        let center = [Vec2::ZERO, vec2(300.5, -77.25), vec2(-20_000.0, 9000.0)][seed as usize % 3];
        if seed.is_multiple_of(2) {
            let mut rows = ["#        #"; 10];
            (rows[0], rows[9]) = ("##########", "##########");
            let walls = vec![arena.map(center + vec2(-80.0, 80.0), &rows)];
            return Self {
                arena,
                walls,
                center,
                turn: Rot2::IDENTITY,
            };
        }
        let turn = Rot2::radians(if seed % 4 == 1 {
            0.0
        } else {
            random.random_range(0.0..6.0)
        });
        let walls = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|side| {
            let place = center + turn * side * (HALF + 0.25);
            let place =
                at(place.x, place.y).with_rotation(Quat::from_rotation_z((turn * side).to_angle()));
            arena.spawn((Collider::rectangle(0.5, 2.0 * HALF + 1.0).solid(), place))
        });
        Self {
            arena,
            walls: walls.into(),
            center,
            turn,
        }
    }

    fn any_place(&self, random: &mut impl Rng) -> Transform {
        let place = self.center
            + self.turn
                * vec2(
                    random.random_range(-40.0..40.0),
                    random.random_range(-40.0..40.0),
                );
        let angle = if random.random() {
            0.0
        } else {
            random.random_range(0.0..6.0)
        };
        at(place.x, place.y).with_rotation(Quat::from_rotation_z(angle))
    }

    fn fill(&mut self, random: &mut impl Rng, count: usize) -> Vec<Entity> {
        let body = |_| {
            let mass = CollisionBody::dynamic(0.1 * 100_f32.powf(random.random()));
            self.arena.spawn((
                any_collider(random, 24.0).solid(),
                mass,
                self.any_place(random),
            ))
        };
        let bodies = (0..count).map(body).collect();
        self.arena.pass();
        bodies
    }

    fn outline(&self, body: Entity) -> Outline {
        let own = self.arena.world().entity(body);
        Outline::of(body, own.get().unwrap(), &planar(own.get().unwrap())).unwrap()
    }

    /// Checks that every corner of each body is inside, give or take `slack`.
    #[track_caller]
    fn assert_holds(&mut self, bodies: &[Entity], slack: f32, seed: u64) {
        for &body in bodies {
            let outline = self.outline(body);
            let reach = |corner: Vec2| {
                (self.turn.inverse() * (corner - self.center))
                    .abs()
                    .max_element()
            };
            let furthest = outline.corners().into_iter().map(reach).fold(0.0, f32::max);
            assert!(
                furthest <= HALF + slack,
                "seed {seed}: {furthest} from the centre, {outline:?}"
            );
        }
    }
}

#[test]
fn bodies_of_any_shape_size_and_speed_stay_in_a_room() {
    for seed in 0..60 {
        let mut random = seeded(seed);
        let mut room = Room::new(seed, &mut random);
        for _ in 0..seed % 4 {
            let place = room.any_place(&mut random);
            room.arena
                .spawn((any_collider(&mut random, 20.0).solid(), place));
        }
        let bodies = room.fill(&mut random, 10);
        for _ in 0..12 {
            let steps: Vec<_> = bodies.iter().map(|_| any_step(&mut random)).collect();
            for _ in 0..5 {
                for (&body, &step) in bodies.iter().zip(&steps) {
                    room.arena.shift(body, step);
                }
                room.arena.pass();
                room.assert_holds(&bodies, 0.05, seed);
            }
        }
    }
}

#[test]
fn walls_that_move_turn_grow_and_appear_put_no_body_out_of_a_room() {
    for seed in 0..60 {
        let mut random = seeded(seed);
        let mut room = Room::new(seed, &mut random);
        let bodies = room.fill(&mut random, 8);
        let place = room.any_place(&mut random);
        let piston = room
            .arena
            .spawn((any_collider(&mut random, 150.0).solid(), place));
        for _ in 0..60 {
            let goal = room.any_place(&mut random);
            let collider = any_collider(&mut random, 150.0).solid();
            let mut piston = room.arena.entity(piston);
            let mut transform = piston.get_mut::<Transform>().unwrap();
            match random.random_range(0..8) {
                0 => _ = piston.insert(collider),
                1 => Teleport(goal.translation.truncate()).apply(piston),
                2 => transform.rotate_z(random.random_range(-1.5..1.5)),
                3 => transform.scale = Vec3::splat(random.random_range(0.5..2.0)),
                4 => transform.translation = goal.translation,
                _ => {
                    transform.translation =
                        transform.translation.move_towards(goal.translation, 3.0);
                }
            }
            for &body in &bodies {
                room.arena.shift(body, any_step(&mut random));
            }
            room.arena.pass();
            room.assert_holds(&bodies, 0.05, seed);
        }
    }
}

#[test]
fn a_room_that_moves_takes_its_bodies_along() {
    for seed in 0..40 {
        let mut random = seeded(seed);
        let mut room = Room::new(seed, &mut random);
        let bodies = room.fill(&mut random, 5);
        room.arena.entity(bodies[0]).insert(Riding::Always);
        for _ in 0..40 {
            let step = any_step(&mut random);
            for wall in room.walls.clone() {
                room.arena.shift(wall, step);
            }
            room.center += step;
            for &body in &bodies {
                room.arena.shift(body, any_step(&mut random));
            }
            room.arena.pass();
            room.assert_holds(&bodies, 0.1, seed);
        }
    }
}

#[test]
fn a_body_that_turns_and_grows_keeps_its_centre_in_a_room() {
    for seed in 0..40 {
        let mut random = seeded(seed);
        let mut room = Room::new(seed, &mut random);
        let body = room.fill(&mut random, 1)[0];
        for _ in 0..60 {
            let mut own = room.arena.entity(body);
            let mut transform = own.get_mut::<Transform>().unwrap();
            transform.rotate_z(random.random_range(-3.0..3.0));
            transform.scale = Vec3::splat(0.2 * 50_f32.powf(random.random()));
            room.arena.shift(body, any_step(&mut random)).pass();
            let place =
                room.turn.inverse() * (room.outline(body).isometry.translation - room.center);
            assert!(
                place.abs().max_element() <= HALF + 0.25,
                "seed {seed}: {place}"
            );
        }
    }
}
