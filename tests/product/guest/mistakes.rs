//! What the kit says of mistakes in a game's Rust.

use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::{assert_near, faults_of, game_of, game_with, go_to};

const HERO: &str =
    r#"Scene(actors: [(id: "hero", at: (100, 0), components: [Character(speed: 60)])])"#;

fn with_typos() -> Harness {
    let read = |actions: Res<Actions>| _ = [actions.pressed("comfirm"), actions.pressed("move")];
    let mut game =
        game_with(move |app| _ = app.add_systems(Simulation, read.in_set(Phase::Update)));
    game.hold("mvoe", Vec2::X).step(3);
    game
}

#[test]
fn each_wrong_action_is_reported_once() {
    let said = faults_of(&mut with_typos());
    assert_eq!(said.len(), 3, "{said:#?}");
    for (line, hint) in said.iter().zip(["`confirm`", "`axis_pair`", "`move`"]) {
        assert!(line.contains(hint), "{line}");
    }
}

#[test]
#[should_panic(expected = r#"action "mvoe""#)]
fn a_fault_fails_the_test() {
    with_typos().expect_fault("action-kind");
}

#[test]
#[should_panic(expected = "no fault [unknown-scene]")]
fn so_does_a_fault_that_is_expected_in_vain() {
    game_with(|_| {}).expect_fault("unknown-scene").step(1);
}

#[test]
fn other_wrong_names_come_with_a_suggestion() {
    let mut game = game_of(&[
        ("cellar.scene.ron", "Scene()"),
        ("goblin.prefab.ron", "Prefab()"),
        ("coin.wav", ""),
    ]);
    for _ in 0..2 {
        go_to(&mut game, "celar");
        game.world_mut()
            .commands()
            .spawn_prefab("gobiln", Vec2::ZERO);
        game.world_mut().flush();
        game.world_mut().trigger(Sound::new("cion.wav"));
        game.step(1);
    }
    let said = faults_of(&mut game);
    assert_eq!(said.len(), 3, "{said:#?}");
    for (line, hint) in said.iter().zip(["`cellar`", "`goblin`", "`coin.wav`"]) {
        assert!(line.contains(hint), "{line}");
    }
}

#[test]
fn a_held_button_stays_held_through_a_change_of_scene_with_no_new_press() {
    let scene = r#"Scene(rules: [(when: Pressed("confirm"), do: Add("presses"))])"#;
    let mut game = Harness::from_scene(scene).unwrap();
    go_to(game.press("confirm").step(2), "main").step(5);
    assert!(game.world().resource::<Actions>().pressed("confirm"));
    assert_eq!(game.variable("presses"), 1);
    assert_eq!(game.press("confirm").step(2).variable("presses"), 2);
}

#[test]
fn global_transforms_are_right_with_no_renderer() {
    let mut game = Harness::from_scene(HERO).unwrap();
    let drawn = *game
        .hold("move", Vec2::X)
        .step(30)
        .actor("hero")
        .get::<GlobalTransform>()
        .unwrap();
    assert_near(drawn.translation().truncate(), (130.0, 0.0));
}

#[cfg(debug_assertions)]
#[test]
fn a_change_outside_the_tick_is_a_fault() {
    let cheat = |mut hero: Single<&mut Transform, With<Motion>>,
                 mut variables: ResMut<Variables>| {
        hero.translation.x += 1.0;
        variables.add("coins", 1);
    };
    let mut game = Harness::new(&GameSource::from_scene(HERO), move |app: &mut App| {
        _ = app.add_systems(Update, cheat);
    })
    .unwrap();
    let said = faults_of(game.step(3));
    assert_eq!(said.len(), 2, "{said:#?}");
    assert!(
        said.iter()
            .any(|line| line.contains(r#""hero""#) && line.contains("moved outside the tick")),
        "{said:#?}"
    );
}
