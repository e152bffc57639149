//! Routes, patrols, chases and wandering, on the grid and off it.

use bevy::prelude::*;
use glyphstage::motion::Obstacle;
use glyphstage::prelude::*;

use super::{HERO, cell, facing, game, log};
use crate::support::{assert_near, problems};

const WALKER: &str = "GridWalker, Motion(speed: 96)";
const ROAMER: &str =
    "Motion(speed: 96), Collider(shape: Circle(radius: 6), response: Solid), CollisionBody";

fn endings(game: &Harness) -> Vec<bool> {
    log(game).routes.iter().map(|it| it.completed).collect()
}

#[test]
fn a_route_keeps_its_own_time_and_finishes_once() {
    let route = "Route(steps: [Go(Right, 2), Wait(1), Go(Down, 1), Face(Left)], step_time: 0.5)";
    for mover in [WALKER, ROAMER] {
        let mut game = game(&["n..", "..."], &[('n', &format!("{mover}, {route}"))]);
        assert_near(game.step(60).position("n"), (40.0, -8.0));
        assert_eq!(endings(game.step(89)), [false; 0]);
        assert_eq!(endings(game.step(1)), [true]);
        assert_eq!(endings(game.step(60)), [true]);
        assert_near(game.position("n"), (40.0, -24.0));
        assert_eq!(facing(&mut game, "n"), Facing::Left);
        assert!(!game.actor("n").contains::<Route>());
    }
}

#[test]
fn a_route_finds_its_way_or_says_that_it_is_blocked() {
    let rows = ["n#..#.", ".#.###", "......"];
    for mover in [WALKER, ROAMER] {
        for (step, end, completed) in [
            ("To(Tile(3, 0))", (3, 0), true),
            ("To(Tile(5, 0))", (0, 0), false),
            ("Go(Right, 3)", (0, 0), false),
        ] {
            let mut game = game(&rows, &[('n', &format!("{mover}, Route(steps: [{step}])"))]);
            assert_eq!(cell(game.step(120), "n"), end, "{mover} {step}");
            assert_eq!(endings(&game), [completed]);
        }
    }
}

#[test]
fn a_route_takes_the_player_over_and_an_observer_can_give_the_next() {
    let mut game = game(&["h...", "...."], &[('h', HERO)]);
    let down = Route::new([RouteStep::Go(Facing::Down, 1)]);
    let next = |ended: On<RouteEnded>, mut is_done: Local<bool>, mut commands: Commands| {
        if !std::mem::replace(&mut *is_done, true) {
            let wait = Route::new([RouteStep::Wait(1.0)]);
            commands.entity(ended.entity).insert(wait);
        }
    };
    game.actor("h").insert(down).observe(next);
    assert_eq!(cell(game.hold("move", Vec2::X).step(65), "h"), (0, 1));
    assert_eq!(cell(game.step(60), "h"), (3, 1));
}

#[test]
fn a_patrol_goes_round_walls_and_back_again() {
    let patrol = "Patrol(points: [Tile(2, 0), At(8, -8)], pause: 0.5)";
    for mover in [WALKER, ROAMER] {
        let mut game = game(&["n#.", "..."], &[('n', &format!("{mover}, {patrol}"))]);
        let mut cells: Vec<_> = (0..150).map(|_| cell(game.step(1), "n")).collect();
        cells.dedup();
        cells.retain(|&(_, row)| row == 0);
        assert!(cells.ends_with(&[(2, 0), (0, 0)]), "{cells:?}");
        assert_eq!(game.actor("n").get::<Patrol>().unwrap().next, 0);
    }
}

#[test]
fn a_chaser_comes_round_a_wall_only_while_its_target_is_in_range() {
    let rows = ["n#h.......", ".#........", ".........."];
    let chase = r#"Chase(target: "h", range: 80, stop_at: 16), Patrol(points: [Tile(0, 0)])"#;
    for mover in [WALKER, ROAMER] {
        let mut game = game(&rows, &[('n', &format!("{mover}, {chase}")), ('h', HERO)]);
        let gap = game.step(120).position("n").distance(game.position("h"));
        assert!((gap - 16.0).abs() < 0.1, "{mover} is {gap} away");
        assert_eq!(facing(&mut game, "n"), Facing::Up);
        Teleport(vec2(152.0, -8.0)).apply(game.actor("h"));
        assert_near(game.step(120).position("n"), (8.0, -8.0));
    }
}

#[test]
fn a_walker_that_chases_all_the_way_bumps_its_target() {
    let chaser = format!(r#"{WALKER}, Chase(target: "h")"#);
    let mut game = game(&["n..h"], &[('n', &chaser), ('h', HERO)]);
    assert_eq!(cell(game.step(25), "n"), (2, 0));
    let hero = game.find("h").unwrap();
    assert_eq!(log(&game).bumps[0].obstacle, Obstacle::Actor(hero));
}

#[test]
fn a_wanderer_roams_but_keeps_near_home() {
    let rows = [".......", ".......", "..#n...", ".......", "......."];
    for mover in [WALKER, ROAMER] {
        let wanderer = format!("{mover}, Wander(radius: 24, pause: (0.1, 0.2))");
        let mut game = game(&rows, &[('n', &wanderer)]);
        let (home, mut cells) = (game.position("n"), std::collections::HashSet::new());
        for _ in 0..1800 {
            assert!(game.step(1).position("n").distance(home) < 24.5);
            cells.insert(cell(&mut game, "n"));
        }
        assert!(cells.len() >= 6 && !cells.contains(&(2, 2)), "{cells:?}");
    }
}

#[test]
fn a_free_mover_needs_no_map_and_faces_the_way_it_last_went() {
    let mut game = Harness::from_scene(
        r#"Scene(actors: [
            (id: "hero", components: [Character(speed: 60)]),
            (id: "bat", at: (100, 30), components: [Motion(speed: 200), Chase]),
        ])"#,
    )
    .unwrap();
    game.hold("move", Vec2::Y).step(30).release("move").step(60);
    assert_eq!(facing(&mut game, "hero"), Facing::Up);
    assert_near(game.position("bat"), (0.0, 30.0));
}

#[test]
fn a_behaviour_that_cannot_work_is_refused() {
    let scene = r#"Scene(actors: [
    (id: "hero", components: [GridWalker, Wander]),
    (components: [Motion(speed: 9), Chase(target: "herp"), Patrol, Route(steps: [Wait(-1)])]),
])"#;
    assert_eq!(
        problems(&GameSource::from_scene(scene)),
        [
            "2:31 a `GridWalker` needs the scene to have a map",
            "2:43 actor `hero`: it cannot move without a speed, such as `Motion(speed: 48)`",
            "3:51 there is no actor `herp`; did you mean `hero`?",
            "3:60 a `Patrol` needs `points`",
            "3:68 a wait must be finite, and not negative",
        ]
    );
}

#[test]
fn a_patrol_skips_a_point_that_is_walled_in_or_taken() {
    let points = "Tile(5, 0), Tile(2, 0), Tile(0, 1), Tile(0, 0)";
    let guard = format!("{WALKER}, Patrol(points: [{points}])");
    let mut game = game(&["n.x.#.", "....##"], &[('n', &guard), ('x', "GridWalker")]);
    assert!((0..180).any(|_| cell(game.step(1), "n") == (0, 1)));
}

#[test]
fn a_free_mover_wanders_only_on_the_map_but_can_be_sent_off_it() {
    let wanderer = format!("{ROAMER}, Wander(radius: 999, pause: (0, 0))");
    let mut game = game(&["n#.", "..."], &[('n', &wanderer)]);
    let map = Rect::new(0.0, -32.0, 48.0, 0.0);
    assert!((0..600).all(|_| map.contains(game.step(1).position("n"))));
    Teleport(vec2(8.0, -8.0)).apply(game.actor("n"));
    let away = Patrol::new([Spot::At(100.0, -8.0)]);
    game.actor("n").insert(away);
    assert_near(game.step(120).position("n"), (100.0, -8.0));
}
