//! Tweens, from Rust and from RON.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage::core::{PlayerSettings, run_tick};
use glyphstage::prelude::*;
use glyphstage::tween::{Property, TweenClock, Tweening};
use rand::RngExt;

use crate::support::{assert_near, clock, faults, faults_of, game_with, seeded};

/// A game whose actor `it` has this tween, and whose variables count how tweens end.
fn playing(tween: Tween) -> Harness {
    let mut game = game_with(|app| {
        app.add_observer(|ended: On<TweenEnded>, mut variables: ResMut<Variables>| {
            variables.add(
                if ended.completed {
                    "completed"
                } else {
                    "cancelled"
                },
                1,
            );
        });
    });
    game.world_mut().spawn((Actor::new("it"), tween));
    game
}

fn to(x: f32, seconds: f32) -> Tween {
    Tween::of(Property::Position, vec2(x, 0.0), seconds)
}

fn after(game: &mut Harness, millis: u64) -> f32 {
    run_tick(game.world_mut(), Duration::from_millis(millis));
    game.position("it").x
}

fn ends(game: &Harness) -> [i64; 2] {
    ["completed", "cancelled"].map(|name| game.variable(name))
}

fn tweening(game: &mut Harness) -> (Entity, Mut<'_, Tweening>) {
    let world = game.world_mut();
    world
        .query::<(Entity, &mut Tweening)>()
        .single_mut(world)
        .unwrap()
}

#[test]
fn it_waits_eases_repeats_and_turns_back() {
    let tween = to(16.0, 1.0).eased(EaseFunction::QuadraticIn);
    let mut game = playing(tween.delayed(1.0).repeated(1).yoyo());
    let seen = [500; 7].map(|millis| after(&mut game, millis));
    assert_eq!(
        (seen, ends(&game)),
        ([0.0, 0.0, 4.0, 16.0, 4.0, 0.0, 0.0], [1, 0])
    );
}

#[test]
fn a_sequence_carries_leftover_time_and_a_group_ends_with_its_longest() {
    let fade = Tween::of(Property::Opacity, 0.0, 4.0);
    let path = Tween::sequence([to(10.0, 1.0), Tween::wait(0.25), to(30.0, 1.0)]);
    let mut game = playing(Tween::parallel([path, fade]));
    assert_eq!(after(&mut game, 1500), 15.0);
    assert_eq!((after(&mut game, 1500), ends(&game)), (30.0, [0, 0]));
    assert_eq!(game.actor("it").get::<DisplayPose>().unwrap().opacity, 0.25);
    assert_eq!((after(&mut game, 1000), ends(&game)), (30.0, [1, 0]));
}

#[test]
fn it_ends_once_and_exactly_however_its_time_is_cut_up() {
    let eases = [
        EaseFunction::Linear,
        EaseFunction::ElasticOut,
        EaseFunction::BackInOut,
    ];
    let (mut random, mut game) = (seeded(1), playing(Tween::wait(0.0)));
    for round in 2..60 {
        let goals: [f32; 3] = std::array::from_fn(|_| random.random_range(-1e3..1e3));
        let parts = goals.map(|goal| {
            to(goal, random.random_range(0.0..0.3)).eased(eases[random.random_range(0..3)])
        });
        let mut tween = Tween::sequence(parts).repeated(random.random_range(0..3));
        tween.speed = random.random_range(0.5..3.0);
        let mut left = (tween.total_seconds() * 1000.0).ceil() as u64;
        game.actor("it").insert(tween);
        while left > 0 {
            let millis = random.random_range(1..=left.min(400));
            left -= millis;
            after(&mut game, millis);
        }
        assert_eq!((game.position("it").x, ends(&game)), (goals[2], [round, 0]));
    }
}

#[test]
fn it_can_be_paused_hurried_finished_and_cancelled() {
    let mut game = playing(to(8.0, 8.0));
    tweening(&mut game).1.pause();
    assert_eq!(after(&mut game, 1000), 0.0);
    tweening(&mut game).1.resume();
    tweening(&mut game).1.speed = 2.0;
    assert_eq!(after(&mut game, 1000), 2.0);
    tweening(&mut game).1.finish();
    assert_eq!((after(&mut game, 1), ends(&game)), (8.0, [1, 0]));

    game.actor("it").insert(to(0.0, 8.0));
    let playing = tweening(&mut game).0;
    game.world_mut().despawn(playing);
    assert_eq!((after(&mut game, 1000), ends(&game)), (8.0, [1, 1]));
}

#[test]
fn a_new_tween_replaces_only_its_rival_and_all_end_with_their_owner() {
    let mut game = playing(to(8.0, 8.0));
    after(&mut game, 2000);
    game.actor("it")
        .insert(Tween::of(Property::Rotation, 1.0, 9.0));
    game.actor("it").insert(to(0.0, 2.0));
    assert_eq!((after(&mut game, 1000), ends(&game)), (1.0, [0, 1]));
    game.actor("it").despawn();
    assert_eq!(ends(game.step(1)), [0, 3]);
    assert_eq!(faults(game.world()), [""; 0]);
}

#[test]
fn only_the_presentation_clock_runs_in_a_pause() {
    for (which, expected) in [
        (TweenClock::Simulation, 0.0),
        (TweenClock::Presentation, 1.0),
    ] {
        let mut game = playing(to(8.0, 8.0).on(which));
        clock(&mut game).pause();
        assert_eq!(after(&mut game, 1000), expected);
    }
}

#[test]
fn reduced_motion_finishes_a_decorative_tween() {
    let mut tween = to(8.0, 8.0);
    tween.decorative = true;
    let mut game = playing(tween);
    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .reduced_motion = true;
    assert_eq!(after(&mut game, 1), 8.0);
}

#[test]
fn a_display_tween_moves_the_picture_and_not_the_collider() {
    let scene = r##"Scene(actors: [
        (id: "it", components: [Glyph, Collider, Renderable, Tween(parallel: [
            (of: Offset, to: (100, 0), seconds: 0.5),
            (of: Field("Renderable.color"), to: "#ff0000", seconds: 0.2),
        ])]),
        (id: "coin", at: (100, 0), components: [Collider]),
    ])"##;
    let mut game = Harness::from_scene(scene).unwrap();
    let column = |game: &mut Harness| game.screen()[18].find('@').unwrap();
    let before = column(&mut game);
    assert_eq!(column(game.step(31)), before + 10);
    assert_near(game.position("it"), Vec2::ZERO);
    let (it, coin) = (game.actor("it").id(), game.actor("coin").id());
    let touches = move |contacts: Contacts| contacts.between(it, coin);
    assert!(!game.world_mut().run_system_once(touches).unwrap());
    let art = game.actor("it").get::<Renderable>().unwrap().tint();
    assert_eq!(art.to_srgba(), Srgba::RED);
}

#[test]
fn a_tween_of_what_is_not_there_is_reported_and_cancelled() {
    let mut game = playing(Tween::of(Property::Field("Bar.value".into()), 1.0, 1.0));
    assert_eq!(ends(game.step(3)), [0, 1]);
    assert!(faults_of(&mut game)[0].contains("it has no `Bar` to change"));
}
