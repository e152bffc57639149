//! Who steers a platformer: a player, with or without key releases, a behaviour or a rule.

use bevy::prelude::*;
use glyphstage::core::{Player, PlayerSettings};
use glyphstage::prelude::*;

use super::{assert_about, feet, game, game_with, highest, state};
use crate::support::{report_key, without_key_releases};

const YARD: [&str; 3] = ["#              ", "#@      /#\\    ", "#############  "];

/// The least and the greatest x that an actor has in some ticks.
fn range_of(game: &mut Harness, id: &str, ticks: u32) -> (f32, f32) {
    let xs = (0..ticks).map(|_| game.step(1).position(id).x);
    xs.fold((f32::MAX, f32::MIN), |(least, most), x| {
        (least.min(x), most.max(x))
    })
}

#[test]
fn only_a_platformer_with_nothing_else_to_steer_it_is_the_player() {
    for (components, is_player) in [
        ("Platformer", true),
        (r#"Platformer(action: "move", turns_at_walls: true)"#, true),
        (r#"Platformer(action: "")"#, false),
        ("Platformer(turns_at_edges: true)", false),
        ("Platformer, Wander", false),
        ("Patrol(points: [At(0, 0)]), Platformer", false),
        ("Platformer, Motion(direction: (1, 0))", false),
    ] {
        let mut game = game_with(&YARD, components, "");
        assert_eq!(
            game.actor("hero").contains::<Player>(),
            is_player,
            "{components}"
        );
        assert_eq!(
            game.tap("confirm").step(2).variable("jumps"),
            i64::from(is_player),
            "{components}"
        );
    }
}

#[test]
fn an_enemy_turns_at_walls_and_edges_and_crosses_the_hill_between() {
    let mut game = game(&YARD, "turns_at_walls: true, turns_at_edges: true");
    game.step(60);
    let (least, most) = range_of(&mut game, "hero", 600);
    assert_about(least, 21.0);
    assert!((200.0..=208.0).contains(&most), "{most}");
    assert_eq!(game.variable("landings"), 0);
}

#[test]
fn two_enemies_turn_back_from_each_other() {
    let other = r#"(id: "other", at: (100, 7), components: [Platformer(turns_at_walls: true), Motion(direction: (-1, 0))])"#;
    let mut game = game_with(
        &["#@     #", "########"],
        "Platformer(turns_at_walls: true)",
        other,
    );
    game.step(30);
    let (least, most) = range_of(&mut game, "hero", 200);
    assert!(least < 21.1 && most < 70.0, "{least} to {most}");
}

#[test]
fn behaviours_and_routes_steer_it_over_slopes() {
    let mut game = game_with(
        &YARD,
        "Platformer, Patrol(points: [Tile(12, 0), Tile(2, 0)], pause: 0.2)",
        "",
    );
    game.step(60);
    let (least, most) = range_of(&mut game, "hero", 400);
    assert!(
        (least - 40.0).abs() < 6.0 && (most - 200.0).abs() < 6.0,
        "{least} to {most}"
    );

    let bait = r#"(id: "bait", at: (230, 40))"#;
    let mut game = game_with(
        &YARD,
        r#"Platformer(turns_at_edges: true), Chase(target: "bait", range: 999)"#,
        bait,
    );
    let end = game.step(300).position("hero");
    assert!(end.x > 195.0 && end.y == 7.0, "{end}");

    let director = r#"(rules: [(when: Start, do: [Route("hero", [To(Tile(9, 0))]), Wait(0.3), Branch(OnGround("hero"), Jump("hero"))])])"#;
    let mut game = game_with(&YARD, "Platformer", director);
    assert_about(highest(&mut game, 200), 56.0);
}

#[test]
fn without_key_releases_a_jump_is_full_and_keeps_the_run_until_it_lands() {
    let mut game = game(&["@                   ", "#######   ##########"], "");
    without_key_releases(&mut game);
    report_key(&mut game, KeyCode::ArrowRight, 7).step(23);
    report_key(&mut game, KeyCode::ArrowRight, 45);
    assert!(game.position("hero").x > 90.0, "{}", game.position("hero"));
    report_key(&mut game, KeyCode::Space, 7);
    assert_about(highest(&mut game, 60), 40.0);
    let landed = game.position("hero");
    assert!(
        landed.x > 160.0 && state(&mut game).is_on_ground(),
        "{landed}"
    );
    assert_eq!(game.step(60).position("hero"), landed);
}

#[test]
fn a_player_who_keeps_walking_runs_on_through_a_jump_until_another_key() {
    let mut game = game(
        &["@                       ", "########################"],
        "",
    );
    without_key_releases(&mut game);
    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .keeps_walking = true;
    report_key(&mut game, KeyCode::ArrowRight, 7).step(53);
    report_key(&mut game, KeyCode::Space, 7).step(90);
    assert_about(feet(&mut game), 0.0);
    assert_eq!(
        (game.variable("jumps"), state(&mut game).velocity().x),
        (1, 96.0)
    );
    report_key(&mut game, KeyCode::ArrowDown, 7).step(10);
    assert_about(state(&mut game).velocity().x, 0.0);
}
