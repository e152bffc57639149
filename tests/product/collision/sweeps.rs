//! Colliders whose whole travel is tested.

use bevy::prelude::*;
use glyphstage::prelude::*;
use rand::RngExt;

use super::Arena;
use super::Kind::{Enter, Exit};
use crate::support::{assert_near, at, seeded};

fn bullet() -> Collider {
    Collider::rectangle(2.0, 2.0)
}

fn range() -> (Arena, Entity) {
    let mut arena = Arena::new();
    let trigger = arena.spawn((Collider::rectangle(4.0, 100.0), at(52.0, 0.0)));
    (arena, trigger)
}

#[test]
fn a_bullet_enters_and_exits_a_trigger_that_it_jumps_over() {
    let (mut arena, trigger) = range();
    let shot = arena.spawn((bullet(), Swept));
    let told: Vec<_> = (0..5)
        .map(|_| arena.shift(shot, (40.0, 0.0)).pass_for(trigger))
        .collect();
    assert_eq!(told, [vec![], vec![Enter], vec![Exit], vec![], vec![]]);
}

#[test]
fn a_fast_collider_needs_no_sweep_to_meet_it() {
    let (mut arena, trigger) = range();
    let shot = arena.spawn(bullet());
    assert_eq!(arena.shift(shot, (80.0, 0.0)).pass_for(trigger), [Enter]);
}

#[test]
fn a_slow_one_needs_a_sweep_to_notice_a_graze() {
    for is_swept in [false, true] {
        let (mut arena, trigger) = range();
        let ball = arena.spawn((Collider::circle(10.0), at(43.0, 59.5)));
        if is_swept {
            arena.entity(ball).insert(Swept);
        }
        assert_eq!(
            arena.shift(ball, (18.0, 0.0)).pass_for(trigger).len(),
            usize::from(is_swept)
        );
    }
}

#[test]
fn a_solid_bullet_stops_at_a_wall_and_the_trigger_behind_stays_silent() {
    let (mut arena, trigger) = range();
    arena.spawn((Collider::rectangle(2.0, 100.0).solid(), at(46.0, 0.0)));
    let shot = arena.spawn((bullet().solid(), CollisionBody::default(), Swept));
    for _ in 0..5 {
        assert_eq!(arena.shift(shot, (40.0, 0.0)).pass_for(trigger), []);
    }
    assert_near(arena.position(shot), (44.0, 0.0));
}

#[test]
fn a_swept_body_slides_along_what_stops_it() {
    let mut arena = Arena::new();
    arena.spawn((Collider::rectangle(2.0, 400.0).solid(), at(46.0, 0.0)));
    let on_the_slide = arena.spawn((Collider::circle(1.0).with_layers(2, 2), at(43.0, 70.0)));
    let shot = arena.spawn((
        bullet().solid().with_layers(3, 3),
        CollisionBody::default(),
        Swept,
    ));
    assert_eq!(
        arena.shift(shot, (100.0, 100.0)).pass_for(on_the_slide),
        [Enter]
    );
    assert_near(arena.position(shot), (44.0, 100.0));
}

#[test]
fn a_teleport_skips_the_sweep() {
    let (mut arena, _) = range();
    arena.spawn((Collider::rectangle(2.0, 100.0).solid(), at(46.0, 0.0)));
    let shot = arena.spawn((bullet().solid(), CollisionBody::default(), Swept));
    arena.pass();
    Teleport(vec2(200.0, 0.0)).apply(arena.entity(shot));
    assert_eq!(arena.pass(), []);
    assert_eq!(arena.position(shot), vec2(200.0, 0.0));
}

#[test]
fn two_swept_colliders_meet_only_if_they_are_there_together() {
    for (start, meet) in [(-50.0, true), (-90.0, false)] {
        let mut arena = Arena::new();
        let across = arena.spawn((bullet(), Swept, at(-50.0, 0.0)));
        let upwards = arena.spawn((bullet(), Swept, at(0.0, start)));
        arena.pass();
        let told = arena
            .shift(across, (100.0, 0.0))
            .shift(upwards, (0.0, 100.0))
            .pass();
        assert_eq!(!told.is_empty(), meet);
    }
}

#[test]
fn trigger_tiles_are_swept_too() {
    let mut arena = Arena::new();
    arena.map(vec2(16.0, 8.0), &[" ~  ~   "]);
    let shot = arena.spawn((bullet(), Swept));
    assert_eq!(
        arena.shift(shot, (500.0, 0.0)).pass_for(shot),
        [Enter, Enter]
    );
    assert_eq!(arena.pass_for(shot), [Exit, Exit]);
}

#[test]
fn a_swept_body_never_leaves_a_closed_pen() {
    for seed in 0..30 {
        let (mut arena, mut random) = (Arena::new(), seeded(seed));
        let turn = Rot2::radians(if seed % 3 == 0 {
            0.0
        } else {
            random.random_range(0.0..6.0)
        });
        for side in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let center = turn * side * 50.0;
            let place =
                at(center.x, center.y).with_rotation(Quat::from_rotation_z(center.to_angle()));
            arena.spawn((Collider::rectangle(0.5, 101.0).solid(), place));
        }
        arena.spawn((Collider::circle(9.0).solid(), at(20.0, 20.0)));
        let shots = [bullet(), Collider::circle(1.0), Collider::circle(6.0)].map(|shape| {
            let shot = arena.body(
                shape,
                (
                    random.random_range(-20.0..0.0),
                    random.random_range(-20.0..0.0),
                ),
            );
            arena.entity(shot).insert(Swept);
            shot
        });
        for _ in 0..100 {
            for shot in shots {
                arena.shift(
                    shot,
                    Vec2::from_angle(random.random_range(0.0..6.3))
                        * random.random_range(0.0..400.0),
                );
            }
            arena.pass();
            for shot in shots {
                let in_pen = turn.inverse() * arena.position(shot);
                assert!(in_pen.abs().max_element() <= 48.76, "seed {seed}: {in_pen}");
            }
        }
    }
}
