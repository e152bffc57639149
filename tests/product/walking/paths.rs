//! The paths of routes and behaviours.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::tilemap::{FlowField, PathSearch};
use rand::RngExt;

use super::{HERO, cell, game, log};
use crate::support::{seeded, signal};

const WALKER: &str = "GridWalker, Motion(speed: 64)";

fn outcomes(game: &mut Harness, id: &str) -> Vec<bool> {
    let mover = game.find(id).unwrap();
    let own = log(game)
        .routes
        .iter()
        .filter(|ended| ended.entity == mover);
    own.map(|ended| ended.completed).collect()
}

#[test]
fn a_large_chaser_takes_the_gap_that_it_fits() {
    let rows = [
        "############",
        "#.o...#..h.#",
        "#..........#",
        "#.....#....#",
        "#..........#",
        "#..........#",
        "############",
    ];
    let ogre = r#"Motion(speed: 60), Collider(shape: Box(width: 24, height: 24), response: Solid), CollisionBody, Chase(target: "h", range: 400)"#;
    let mut game = game(&rows, &[('h', "Character"), ('o', ogre)]);
    let end = game.step(400).position("o");
    assert!(end.distance(game.position("h")) < 8.0, "{end}");
}

#[test]
fn a_route_waits_for_a_passer_by_and_fails_if_one_never_leaves() {
    let rows = [
        "#########",
        "#...#...#",
        "#g..c...#",
        "#...#...#",
        "#########",
    ];
    for (cat_waits, arrives) in [(2.0, true), (9.0, false)] {
        let cat = format!("{WALKER}, Route(steps: [Wait({cat_waits}), Go(Right, 1), Go(Up, 1)])");
        let mut game = game(
            &rows,
            &[
                ('c', &cat),
                ('g', &format!("{WALKER}, Route(steps: [To(Tile(7, 2))])")),
            ],
        );
        game.step(400);
        assert_eq!(
            (outcomes(&mut game, "g"), cell(&mut game, "g") == (7, 2)),
            (vec![arrives], arrives)
        );
    }
}

#[test]
fn a_route_goes_round_someone_who_stands_in_the_open() {
    let rows = [".......", "g..h...", "......."];
    let solid = "Collider(shape: Box(width: 12, height: 12), response: Solid)";
    let route = "Route(steps: [To(Tile(6, 1))])";
    for (hero, guide) in [
        (HERO.to_owned(), format!("{WALKER}, {route}")),
        (
            format!("Character, {solid}, CollisionBody(motion: Static)"),
            format!("Motion(speed: 64), {solid}, CollisionBody, {route}"),
        ),
    ] {
        let mut game = game(&rows, &[('h', &hero), ('g', &guide)]);
        assert_eq!(outcomes(game.step(500), "g"), [true], "{guide}");
    }
}

#[test]
fn a_rule_tells_a_route_that_failed_from_one_that_arrived_and_a_new_gap_is_found() {
    let mut game = Harness::from_scene(&format!(
        r#"Scene(maps: [(legend: {{'#': (collision: Solid), '.': ()}}, rows: ["..#.."])], actors: [
            (id: "door", tile: (3, 0), components: [Collider(shape: Box(width: 8, height: 8), response: Solid)]),
            (tile: (0, 0), components: [{WALKER}], rules: [
                (when: Signal("go"), do: [Route("self", [To(Tile(4, 0))]), Branch(RouteFailed, Add("failed"), Add("arrived"))]),
                (when: Signal("dig"), do: SetTile(Tile(2, 0), '.')),
                (when: Signal("open"), do: Edit("door", Collider(response: Trigger))),
            ]),
        ])"#
    ))
    .unwrap();
    for (change, tally) in [("none", [1, 0]), ("dig", [2, 0]), ("open", [2, 1])] {
        signal(signal(game.step(1), change), "go").step(90);
        assert_eq!(
            [game.variable("failed"), game.variable("arrived")],
            tally,
            "{change}"
        );
    }
}

#[test]
fn a_path_takes_diagonals_when_asked_and_goes_round_costly_tiles() {
    let steps = |walker: &str, cost: u8| {
        let scene = format!(
            r#"Scene(maps: [(legend: {{'~': (cost: {cost}), '.': ()}}, rows: [".~~~.", ".~~~.", "....."])],
                actors: [(id: "w", tile: (0, 0), components: [{walker}, Motion(speed: 960), Route(steps: [To(Tile(4, 0))])])])"#
        );
        let mut game = Harness::from_scene(&scene).unwrap();
        let mut trail: Vec<_> = (0..20).map(|_| cell(game.step(1), "w")).collect();
        trail.dedup();
        assert_eq!(trail.last(), Some(&(4, 0)));
        (trail.len(), trail.iter().any(|&(_, row)| row == 2))
    };
    assert_eq!(steps("GridWalker", 1), (4, false));
    assert_eq!(steps("GridWalker", 9), (8, true));
    assert_eq!(steps("GridWalker(diagonal_paths: true)", 9), (6, true));
    assert!(steps("Glyph", 9).1);
}

#[test]
fn chasers_surround_their_target() {
    let chaser = format!(r#"{WALKER}, Chase(target: "h", range: 400)"#);
    let mut game = game(
        &["........", "........", "abcd.h..", "........", "........"],
        &[
            ('h', HERO),
            ('a', &chaser),
            ('b', &chaser),
            ('c', &chaser),
            ('d', &chaser),
        ],
    );
    game.step(400);
    let mut cells = ["a", "b", "c", "d"].map(|id| cell(&mut game, id));
    cells.sort_unstable();
    assert_eq!(cells, [(4, 2), (5, 1), (5, 3), (6, 2)]);
}

#[test]
fn a_flow_field_gives_ways_as_cheap_as_a_search_whoever_asks_first() {
    for seed in 0..30 {
        let mut random = seeded(seed);
        let costs = Grid::generate(uvec2(12, 12), |_| {
            random
                .random_bool(0.75)
                .then(|| random.random_range(1..5_u8))
        })
        .unwrap();
        let goal = uvec2(5, 5);
        let cost = |cell| {
            if cell == goal {
                Some(1)
            } else {
                *costs.get(cell)?
            }
        };
        let search = PathSearch {
            diagonals: seed % 2 == 0,
            ..default()
        };
        let price = |way: &[UVec2]| -> u32 {
            let step = |pair: &[UVec2]| {
                (3 + 2 * pair[0].manhattan_distance(pair[1]))
                    * u32::from(cost(pair[0]).unwrap() + cost(pair[1]).unwrap())
            };
            way.windows(2).map(step).sum()
        };
        let mut shared = FlowField::new(goal, search);
        for (from, _) in costs
            .iter()
            .filter(|&(cell, own)| own.is_some() && cell != goal)
        {
            assert_eq!(
                shared.next(from, cost),
                FlowField::new(goal, search).next(from, cost)
            );
            let followed: Vec<_> = std::iter::successors(Some(from), |&cell| {
                shared.next(cell, cost).filter(|_| cell != goal)
            })
            .collect();
            let found = search.find(from, goal, cost).unwrap_or_default();
            assert_eq!(
                price(&followed),
                price(&[&[from], &found[..]].concat()),
                "seed {seed}, from {from}"
            );
        }
    }
}

#[test]
fn two_bodies_pass_each_other_in_the_open_and_give_up_in_a_corridor() {
    let body = |column| {
        format!(
            "Motion(speed: 48), Collider(shape: Box(width: 12, height: 12), response: Solid), CollisionBody, Route(steps: [To(Tile({column}, 1))])"
        )
    };
    for (side, arrives) in [("........", true), ("########", false)] {
        let mut game = game(
            &[side, "a......b", side],
            &[('a', &body(7)), ('b', &body(0))],
        );
        game.step(330);
        assert_eq!(
            [outcomes(&mut game, "a"), outcomes(&mut game, "b")],
            [[arrives]; 2]
        );
    }
}

#[test]
fn a_route_does_not_push_the_player_along() {
    let body = "Collider(shape: Box(width: 12, height: 12), response: Solid), CollisionBody";
    let guide = format!("Motion(speed: 48), {body}, Route(steps: [To(Tile(6, 1))])");
    let mut game = game(
        &[".......", "g..h...", "......."],
        &[('h', &format!("Character, {body}")), ('g', &guide)],
    );
    assert_eq!(outcomes(game.step(300), "g"), [true]);
    assert!(game.position("h").distance(vec2(56.0, -24.0)) < 2.0);
}

#[test]
fn a_push_that_ends_a_walkers_route_is_no_arrival() {
    let mut game = game(
        &["g......", "......."],
        &[('g', &format!("{WALKER}, Route(steps: [To(Tile(6, 0))])"))],
    );
    game.step(20)
        .actor("g")
        .insert(Knockback::new(vec2(0.0, -16.0), 0.1));
    assert_eq!(outcomes(game.step(60), "g"), [false]);
}

#[test]
fn a_chaser_that_fills_a_corridor_takes_its_corners_at_full_speed() {
    let rows = [
        "#######", "#c....#", "#####.#", "#.....#", "#.#####", "#....h#", "#######",
    ];
    for side in [10, 14, 16] {
        let chaser = format!(
            "Motion(speed: 60), Collider(shape: Box(width: {side}, height: {side}), response: Solid), CollisionBody, Chase(range: 400)"
        );
        let mut game = game(&rows, &[('h', "Character"), ('c', &chaser)]);
        let gap = game
            .step(16 * 16 + 20)
            .position("c")
            .distance(game.position("h"));
        assert!(gap < 1.0, "{side}: {gap}");
    }
}

#[test]
fn a_large_collider_that_walls_do_not_stop_needs_no_wider_gap() {
    for collider in ["Collider", "Collider(response: Solid)"] {
        let guide = format!("Motion(speed: 64), {collider}, Route(steps: [To(Tile(4, 0))])");
        let mut game = game(&["g.#..", ".....", "..#.."], &[('g', &guide)]);
        assert_eq!(outcomes(game.step(200), "g"), [true], "{collider}");
    }
}
