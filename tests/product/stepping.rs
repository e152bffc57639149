//! Phases, and when ticks and steps happen.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::{assert_near, clock, game_with, set_frame_rate};

#[derive(Resource, Default)]
struct Trace(Vec<Phase>);

const PHASES: [Phase; 10] = [
    Phase::First,
    Phase::Input,
    Phase::Update,
    Phase::Integrate,
    Phase::LateUpdate,
    Phase::Contacts,
    Phase::Tweens,
    Phase::Timers,
    Phase::Settled,
    Phase::Last,
];

fn traced_game() -> Harness {
    game_with(|app| {
        app.init_resource::<Trace>();
        for phase in PHASES.into_iter().rev() {
            app.add_systems(
                Simulation,
                (move |mut trace: ResMut<Trace>| trace.0.push(phase)).in_set(phase),
            );
        }
    })
}

fn trace(game: &mut Harness) -> Vec<Phase> {
    std::mem::take(&mut game.step(1).world_mut().resource_mut::<Trace>().0)
}

fn runner() -> Harness {
    Harness::from_scene(
        r#"Scene(actors: [(id: "runner", components: [Motion(direction: (1, 0), speed: 60)])])"#,
    )
    .unwrap()
}

#[test]
fn phases_run_in_order() {
    assert_eq!(trace(&mut traced_game()), PHASES);
}

#[test]
fn pausing_is_idempotent_and_leaves_input_live() {
    let mut game = traced_game();
    clock(&mut game).pause();
    clock(&mut game).pause();
    assert_eq!(trace(&mut game), [Phase::First, Phase::Input, Phase::Last]);
    assert!(
        game.press("confirm")
            .step(1)
            .world()
            .resource::<Actions>()
            .just_pressed("confirm")
    );
    trace(&mut game);
    clock(&mut game).resume();
    assert_eq!(trace(&mut game), PHASES);
    clock(&mut game).resume();
    assert_eq!(trace(&mut game), PHASES);
}

#[test]
fn a_second_is_60_ticks_at_any_frame_rate() {
    for rate in [20, 30, 144, 240] {
        let mut game = runner();
        set_frame_rate(&mut game, rate);
        while clock(&mut game).tick() < 60 {
            game.step(1);
        }
        let steps = clock(&mut game).steps();
        assert_near(game.position("runner"), (steps as f32, 0.0));
        let real = game.world().resource::<Time<Real>>().elapsed_secs();
        assert!(
            (real - steps as f32 / 60.0).abs() < 1.0 / 59.0,
            "{real} s at {rate}"
        );
    }
}

#[test]
fn a_long_frame_catches_up_only_so_far_and_owes_nothing() {
    let mut game = runner();
    set_frame_rate(&mut game, 1);
    assert_near(game.step(1).position("runner"), (8.0, 0.0));
    set_frame_rate(&mut game, 60);
    game.step(1);
    assert!(clock(&mut game).tick() <= 9);
}

#[test]
fn variable_steps_follow_the_frame_up_to_a_limit() {
    let mut game = runner();
    clock(&mut game).set_mode(StepMode::VARIABLE);
    set_frame_rate(&mut game, 100);
    assert_near(game.step(10).position("runner"), (6.0, 0.0));
    set_frame_rate(&mut game, 5);
    assert_near(game.step(1).position("runner"), (9.0, 0.0));
    assert_eq!(
        (clock(&mut game).tick(), clock(&mut game).elapsed()),
        (11, Duration::from_millis(150))
    );
}

#[test]
fn manual_steps_happen_on_request_and_lose_no_messages() {
    let mut game = game_with(|app| {
        let count = |mut enters: MessageReader<ContactEnter>, mut variables: ResMut<Variables>| {
            variables.add("enters", enters.read().count() as i64);
        };
        app.add_systems(Simulation, count.in_set(Phase::Update));
    });
    game.world_mut().spawn_batch([Collider::default(); 2]);
    clock(&mut game).set_mode(StepMode::Manual);
    for steps in 1..=3 {
        clock(&mut game).request_step();
        game.step(30);
        assert_eq!(clock(&mut game).steps(), steps);
    }
    assert_eq!(game.variable("enters"), 2);
}

#[test]
fn a_renderers_first_frame_has_run_one_tick_in_any_mode() {
    for mode in [StepMode::Fixed, StepMode::VARIABLE, StepMode::Manual] {
        let mut app = App::new();
        app.add_plugins((
            bevy::time::TimePlugin,
            glyphstage::core::CorePlugin,
            glyphstage::core::tick_in_first_frame,
        ))
        .insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(
            std::time::Duration::ZERO,
        ));
        app.world_mut().resource_mut::<Clock>().set_mode(mode);
        for _ in 0..2 {
            app.update();
            assert_eq!(app.world().resource::<Clock>().tick(), 1, "{mode:?}");
        }
    }
}

#[test]
fn manual_stepping_with_no_step_is_warned_of_unless_the_game_has_rust() {
    let source = crate::support::source(&[
        ("game.ron", "Game(stepping: Manual)"),
        ("main.scene.ron", "Scene()"),
    ]);
    let mut game = crate::support::empty_game();
    let warnings = |game: &Harness| {
        let read = glyphstage::scene::Game::analyze(source.clone(), game.world(), |_| {});
        read.report.problems().len()
    };
    assert_eq!(warnings(&game), 1);
    game.world_mut()
        .init_resource::<glyphstage::scene::HasOwnRust>();
    assert_eq!(warnings(&game), 0);
}
