//! The one line of sight, as the fog, rules and behaviours use it.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::tilemap::{Fog, Seen};
use rand::RngExt;

use super::{HERO, cell, game};
use crate::support::{seeded, signal};

#[test]
fn the_fog_and_sees_agree_both_ways_among_tiles_slopes_and_colliders() {
    for seed in 0..40 {
        let mut random = seeded(seed);
        let mut rows = [['.'; 9]; 9].map(|row| {
            row.map(|_| {
                ['#', '/', '=', '.', '.', '.', '.', '.', '.', '.'][random.random_range(0..10)]
            })
        });
        let [eye, guard, post] =
            [0, 3, 6].map(|first| (first + random.random_range(0..3), random.random_range(0..9)));
        let (guard, post) = if seed % 4 == 0 {
            (guard, post)
        } else {
            (post, guard)
        };
        for (column, row) in [eye, guard] {
            rows[row][column] = '.';
        }
        let rows = rows.map(String::from_iter);
        let mut game = Harness::from_scene(&format!(
            r#"Scene(maps: [(rows: {rows:?}, legend: {{
                '.': (), '#': (collision: Solid), '=': (collision: Solid, one_way: Up),
                '/': (collision: Solid, shape: Polygon(points: [(-8, -8), (8, -8), (8, 8)])),
            }})], actors: [
                (id: "eye", tile: {eye:?}, components: [Sight(radius: 20)]),
                (id: "guard", tile: {guard:?}, components: [Collider(shape: Circle(radius: 4), offset: (0, -5), response: Solid)]),
                (tile: {post:?}, components: [Collider(shape: Box(width: 2, height: 40), response: Solid)]),
            ], rules: [
                (when: After(0.02), if: Sees(target: "guard", who: "eye"), do: Set("there")),
                (when: After(0.02), if: Sees(target: "eye", who: "guard"), do: Set("back")),
            ])"#
        ))
        .unwrap();
        let at = game.step(4).position("guard");
        let is_shown = i64::from(game.world().resource::<Fog>().at(at) == Seen::Now);
        assert_eq!(
            [game.variable("there"), game.variable("back")],
            [is_shown; 2],
            "seed {seed}"
        );
    }
}

#[test]
fn sight_is_the_same_both_ways_from_anywhere() {
    let pillar = "Collider(shape: Circle(radius: 9), response: Solid)";
    let mut game = game(
        &["..#....", "....p..", ".#...#.", "...#..."],
        &[('p', pillar)],
    );
    let ask = |sight: LineOfSight| {
        let mut random = seeded(3);
        let mut anywhere = || {
            (
                Entity::PLACEHOLDER,
                vec2(
                    random.random_range(-20.0..130.0),
                    random.random_range(-80.0..20.0),
                ),
            )
        };
        let pairs = (0..2000).map(|_| [anywhere(), anywhere()]);
        let answers = pairs.map(|[a, b]| [sight.is_clear([a, b], 1), sight.is_clear([b, a], 1)]);
        answers
            .inspect(|[there, back]| assert_eq!(there, back))
            .filter(|[there, _]| *there)
            .count()
    };
    assert!((400..1600).contains(&game.step(1).world_mut().run_system_once(ask).unwrap()));
}

#[test]
fn the_fog_follows_a_door_and_a_tile_while_the_eye_stands_still() {
    let mut game = Harness::from_scene(
        r#"Scene(maps: [(legend: {'.': (), '#': (collision: Solid)}, rows: ["......"])], actors: [
            (tile: (0, 0), components: [Sight]),
            (id: "door", tile: (2, 0), components: [Collider(shape: Box(width: 16, height: 16), response: Solid)]),
        ], rules: [
            (when: Signal("open"), do: Disable("door")),
            (when: Signal("build"), do: SetTile(Tile(4, 0), '#')),
        ])"#,
    )
    .unwrap();
    for (change, far) in [
        ("none", Seen::Never),
        ("open", Seen::Now),
        ("build", Seen::Before),
    ] {
        let fog = signal(game.step(2), change)
            .step(1)
            .world()
            .resource::<Fog>();
        assert_eq!(
            [2, 5].map(|column| fog.of(uvec2(column, 0))),
            [Seen::Now, far],
            "{change}"
        );
    }
}

#[test]
fn nothing_is_used_through_a_wall_and_what_is_set_in_one_still_is() {
    for (wall, opened) in [
        (
            "(at: (16, -8), components: [Collider(shape: Box(width: 2, height: 48), response: Solid)])",
            0,
        ),
        ("", 1),
    ] {
        for ground in ['.', '#'] {
            let mut game = Harness::from_scene(&format!(
                r#"Scene(maps: [(legend: {{'.': (), '#': (collision: Solid)}}, rows: [".{ground}"])], actors: [
                    (tile: (0, 0), components: [Character(speed: 6)]),
                    (tile: (1, 0), rules: [(when: Interact("Open"), do: Add("opened"))]),
                    {wall}
                ])"#
            ))
            .unwrap();
            game.play("hold move right for 5\ntap confirm").unwrap();
            assert_eq!(game.variable("opened"), opened, "{wall} on {ground}");
        }
    }
}

#[test]
fn a_chaser_that_needs_sight_waits_until_it_has_it() {
    let chaser = r"GridWalker, Motion(speed: 64), Chase(needs_sight: true)";
    let mut game = game(&["h.#.c", "....."], &[('h', HERO), ('c', chaser)]);
    assert_eq!(cell(game.step(60), "c"), (4, 0));
    game.play("hold move down for 5\nhold move right for 35")
        .unwrap();
    assert_ne!(cell(game.step(30), "c"), (4, 0));
}

#[test]
fn nothing_is_seen_through_a_diagonal_wall_or_used_through_a_tile() {
    let mut game = Harness::from_scene(
        r##"Scene(maps: [(legend: {'.': (), '#': (collision: Solid)}, rows: [".#.", "#..", "..."])], actors: [
            (id: "hero", tile: (0, 0), components: [Character(speed: 6), Sight]),
            (tile: (1, 1), rules: [(when: After(0.1), if: Sees("hero"), do: Add("seen"))]),
            (tile: (2, 0), components: [Collider], rules: [(when: Interact("Talk"), do: Add("used"))]),
        ])"##,
    )
    .unwrap();
    game.play("hold move right for 9\ntap confirm").unwrap();
    assert_eq!([game.variable("seen"), game.variable("used")], [0, 0]);
    assert_eq!(game.world().resource::<Fog>().of(uvec2(2, 2)), Seen::Never);
}
