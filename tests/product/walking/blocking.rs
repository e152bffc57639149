//! What stops a step.

use std::collections::HashSet;

use bevy::prelude::*;
use glyphstage::motion::Obstacle;
use glyphstage::prelude::*;

use super::{HERO, cell, facing, game, log};
use crate::support::faults_of;

const DOWN_RIGHT: Vec2 = vec2(1.0, -1.0);

#[test]
fn a_diagonal_needs_its_destination_and_both_sides_clear() {
    let solid = "Collider(shape: Circle(radius: 5), response: Solid)";
    let blockers: [(_, fn(Entity) -> Obstacle); 4] = [
        (None, Obstacle::Wall),
        (Some("GridWalker"), Obstacle::Actor),
        (Some(solid), Obstacle::Actor),
        (Some("Gate"), Obstacle::Gate),
    ];
    let places = [
        (["h.", ".x"], (1, 1)),
        (["hx", ".."], (1, 0)),
        (["h.", "x."], (0, 1)),
    ];
    for (components, kind) in blockers {
        for (rows, place) in places {
            let rows = rows.map(|row| row.replace('x', components.map_or("#", |_| "x")));
            let cast: Vec<_> = [('h', HERO)]
                .into_iter()
                .chain(components.map(|it| ('x', it)))
                .collect();
            let mut game = game(&[&rows[0], &rows[1]], &cast);
            game.hold("move", DOWN_RIGHT).step(30);
            assert_eq!(
                (cell(&mut game, "h"), facing(&mut game, "h")),
                ((0, 0), Facing::Right)
            );
            let blocker = game.find("x").or(game.find("map")).unwrap();
            let bumps: Vec<_> = log(&game)
                .bumps
                .iter()
                .map(|it| (it.cell, it.obstacle))
                .collect();
            assert_eq!(bumps, [(place.into(), kind(blocker))]);
        }
    }
}

#[test]
fn a_walker_without_diagonals_goes_sideways_until_the_edge_blocks_it() {
    let hero = "GridWalker(diagonals: false), Character";
    let mut game = game(&["h.", ".."], &[('h', hero)]);
    assert_eq!(cell(game.hold("move", DOWN_RIGHT).step(1), "h"), (1, 0));
    assert_eq!(cell(game.step(60), "h"), (1, 1));
    let bump = log(&game).bumps[0];
    assert_eq!((bump.cell, bump.obstacle), (ivec2(2, 1), Obstacle::Edge));
}

#[test]
fn only_the_destination_of_a_diagonal_has_an_effect() {
    let coin = |name| {
        format!(r#"Pickup(variable: "{name}"), Collider(shape: Box(width: 14, height: 14))"#)
    };
    let hero = format!("{HERO}, Collider(shape: Circle(radius: 6))");
    let (side, end) = (coin("side"), coin("end"));
    let mut game = game(
        &["ha", "bc"],
        &[('h', &hero), ('a', &side), ('b', &side), ('c', &end)],
    );
    game.hold("move", DOWN_RIGHT).step(60);
    assert_eq!((game.variable("side"), game.variable("end")), (0, 1));
    assert_eq!(log(&game).steps.len(), 1);
}

#[test]
fn a_gate_keeps_out_only_those_outside_and_only_while_shut() {
    let mut game = game(&["gh..."], &[('h', HERO), ('g', "Gate(size: (3, 1))")]);
    assert_eq!(cell(game.hold("move", Vec2::X).step(60), "h"), (4, 0));
    assert_eq!(cell(game.hold("move", Vec2::NEG_X).step(60), "h"), (3, 0));
    game.actor("g").get_mut::<Gate>().unwrap().open = true;
    assert_eq!(cell(game.step(60), "h"), (0, 0));
}

#[test]
fn a_mask_lets_a_walker_through_other_layers() {
    let mut game = game(&["h#."], &[('h', "GridWalker(mask: 2), Character")]);
    assert_eq!(cell(game.hold("move", Vec2::X).step(60), "h"), (2, 0));
}

#[test]
fn of_two_walkers_after_one_cell_the_earlier_has_it() {
    let toward = |x| format!("GridWalker, Motion(direction: ({x}, 0), speed: 96)");
    let mut game = game(&["b.a"], &[('a', &toward(-1)), ('b', &toward(1))]);
    game.step(30);
    assert_eq!(
        [cell(&mut game, "a"), cell(&mut game, "b")],
        [(1, 0), (0, 0)]
    );
}

#[test]
fn a_crowd_never_shares_a_cell_or_enters_a_wall_and_repeats_exactly() {
    let rows = ["abcd#..", "ef#....", "ghij.#k"];
    let play = || {
        let behaviours = [
            "GridWalker, Motion(speed: 900), Wander(radius: 200, pause: (0, 0.03))",
            r#"GridWalker, Motion(speed: 70), Chase(target: "a")"#,
            "GridWalker, Motion(direction: (1, 1), speed: 300)",
        ];
        let cast: Vec<_> = ('a'..='k').zip(behaviours.into_iter().cycle()).collect();
        let mut game = game(&rows, &cast);
        for _ in 0..600 {
            game.step(1);
            let cells: HashSet<_> = ('a'..='k')
                .map(|id| cell(&mut game, &id.to_string()))
                .collect();
            assert_eq!(cells.len(), cast.len());
            assert!(
                cells
                    .iter()
                    .all(|&(x, y)| rows[y as usize].as_bytes()[x as usize] != b'#')
            );
        }
        assert!(log(&game).steps.len() > 100);
        game.hash()
    };
    assert_eq!(play(), play());
}

#[test]
fn a_walker_off_the_map_is_named() {
    let mut game = game(&["h."], &[('h', HERO)]);
    Teleport(vec2(-100.0, 0.0)).apply(game.actor("h"));
    game.hold("move", Vec2::X).step(5);
    let fault = r#"actor "h": a GridWalker must be on the first map [off-map]"#;
    assert_eq!(faults_of(&mut game), [fault]);
}
