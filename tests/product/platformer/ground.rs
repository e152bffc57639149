//! Slopes, platforms, ledges and ladders.

use bevy::prelude::*;
use glyphstage::prelude::*;
use rand::RngExt;

use super::{assert_about, feet, game, game_with, highest, state};
use crate::support::{faults, save_and_load, seeded};

const HILLS: [&str; 4] = [
    "#      /#\\     /\\     #",
    "#     /###\\   /##\\    #",
    "#@   /#####\\ /####\\/\\ #",
    "#######################",
];

const SHAPES: [&str; 4] = [
    "Box(width: 10, height: 14)",
    "Capsule(radius: 5, height: 14)",
    "Circle(radius: 7)",
    "Polygon(points: [(-3, -7), (3, -7), (5, 0), (0, 7), (-5, 0)])",
];

#[test]
fn it_walks_over_hills_both_ways_without_leaving_the_ground() {
    for (shape, speed) in SHAPES
        .into_iter()
        .flat_map(|shape| [(shape, 50), (shape, 96), (shape, 400)])
    {
        let mut game = game_with(
            &HILLS,
            &format!("Platformer(speed: {speed}), Collider(shape: {shape}, response: Solid)"),
            "",
        );
        for (way, end) in [(1.0, 344.0), (-1.0, 24.0)] {
            game.hold("move", Vec2::X * way);
            for tick in 0..24_000 / speed + 60 {
                assert!(
                    state(game.step(1)).is_on_ground(),
                    "{shape} at {speed}, tick {tick}: {}",
                    game.position("hero")
                );
            }
            assert!(
                (game.position("hero").x - end).abs() < 3.1,
                "{shape} at {speed}: {}",
                game.position("hero")
            );
        }
        assert_eq!(game.variable("landings"), 0);
    }
}

#[test]
fn it_rests_on_a_slope_without_creeping() {
    for shape in SHAPES {
        let mut game = game_with(
            &HILLS,
            &format!("Platformer, Collider(shape: {shape}, response: Solid)"),
            "",
        );
        let rest = game
            .hold("move", Vec2::X)
            .step(50)
            .release("move")
            .step(20)
            .position("hero");
        assert!(rest.y > 20.0 && rest.y < 50.0);
        assert_eq!(game.step(300).position("hero"), rest, "{shape}");
    }
}

#[test]
fn a_slope_that_is_too_steep_is_a_wall_and_sheds_it() {
    let mut game = game(&HILLS, "max_slope: 0.5");
    assert_about(highest(game.hold("move", Vec2::X), 90), 0.0);
    Teleport(vec2(100.0, 60.0)).apply(game.actor("hero"));
    assert_about(feet(game.release("move").step(90)), 0.0);

    // Wedged between two such slopes, it can still jump.
    Teleport(vec2(306.0, 40.0)).apply(game.actor("hero"));
    assert!(state(game.step(60)).is_on_ground());
    assert_eq!(game.tap("confirm").step(2).variable("jumps"), 1);
}

#[test]
fn it_rides_a_platform_that_moves_any_way() {
    let movers = ["(1, 0)", "(0, 1)", "(0, -1)", "(-2, -3)", "(5, 9)"]
        .map(|way| format!("Motion(direction: {way}, speed: 70)"));
    let others = [
        "Tween(of: Position, to: (90, 200), seconds: 0.5, forever: true, yoyo: true)",
        "Motion(speed: 80), Patrol(points: [At(60, 50), At(8, 92)])",
    ];
    for how in movers.iter().map(String::as_str).chain(others) {
        for one_way in ["", "one_way: Up"] {
            let lift = format!(
                r#"(id: "lift", at: (8, 92), components: [Collider(shape: Box(width: 40, height: 8), response: Solid, {one_way}), {how}])"#
            );
            let mut game = game_with(
                &["@", " ", " ", " ", " ", " ", " ", " "],
                "Platformer",
                &lift,
            );
            for _ in 0..120 {
                let offset = game.step(1).position("hero") - game.position("lift");
                assert!(
                    offset.abs_diff_eq(vec2(0.0, 11.0), 0.02),
                    "{how} {one_way}: {offset}"
                );
                assert!(state(&mut game).is_on_ground());
            }
        }
    }
}

#[test]
fn a_jump_from_a_moving_platform_comes_down_on_the_same_spot() {
    let lift = r#"(id: "lift", at: (8, -4), components: [Collider(shape: Box(width: 20, height: 8), response: Solid), Motion(direction: (1, 0), speed: 80)])"#;
    let mut game = game_with(&["@", " "], "Platformer", lift);
    game.step(5).press("confirm").step(60);
    assert_eq!(game.variable("landings"), 1);
    let offset = game.position("hero") - game.position("lift");
    assert!(offset.abs_diff_eq(vec2(0.0, 11.0), 0.02), "{offset}");
}

#[test]
fn a_lift_crushes_it_against_a_ceiling() {
    let lift = "(at: (8, -4), components: [Collider(shape: Box(width: 20, height: 8), response: Solid), Motion(direction: (0, 1), speed: 30)])";
    let mut game = game_with(&["#", " ", "@", " "], "Platformer", lift);
    assert_about(highest(&mut game, 60), 18.0);
    assert_eq!(game.variable("crushes"), 1);
}

#[test]
fn it_jumps_up_through_a_ledge_and_drops_back_through() {
    let mut game = game(&["===", " @ ", "###"], "");
    assert_about(feet(game.press("confirm").step(60)), 32.0);
    assert_about(
        feet(game.release("confirm").hold("move", Vec2::NEG_Y).step(40)),
        0.0,
    );
    assert_eq!(game.variable("landings"), 2);
}

#[test]
fn it_climbs_a_ladder_through_a_floor_stands_on_top_and_comes_back() {
    let mut game = game(&["##H##", "  H  ", " @H  ", "#####"], "");
    game.hold("move", Vec2::X).step(8).release("move").step(10);
    assert!(state(game.hold("move", Vec2::Y).step(15)).is_climbing());
    let halfway = feet(game.release("move").step(1));
    assert_about(feet(game.step(30)), halfway);
    assert_about(feet(game.hold("move", Vec2::Y).step(60)), 48.0);
    assert!(state(&mut game).is_on_ground());

    // The top holds one who only walks across.
    game.hold("move", Vec2::X)
        .step(15)
        .hold("move", Vec2::NEG_X)
        .step(30)
        .hold("move", Vec2::X);
    while game.step(1).position("hero").x < 35.0 {}
    assert_about(feet(game.release("move").step(20)), 48.0);
    assert_about(feet(game.hold("move", Vec2::NEG_Y).step(60)), 0.0);
    assert!(state(&mut game).is_on_ground());
}

#[test]
fn a_ladder_that_moves_carries_its_climber_through_a_load_too() {
    let ladder = r#"(id: "rope", at: (8, 50), tags: ["ladder"], components: [Motion(speed: 90), Collider(shape: Box(width: 8, height: 100))])"#;
    for way in [Vec2::X, Vec2::Y, vec2(-0.6, 0.8)] {
        let mut game = game_with(&["@", "#"], "Platformer", ladder);
        game.hold("move", Vec2::Y).step(40).release("move").step(1);
        let gap = |game: &mut Harness| game.position("hero") - game.position("rope");
        game.actor("rope").get_mut::<Motion>().unwrap().direction = way;
        let before = gap(game.step(3));
        save_and_load(game.step(30));
        assert!(gap(game.step(30)).distance(before) < 0.1, "{way}");
        assert!(game.position("rope").distance(vec2(8.0, 50.0)) > 90.0);
        assert!(state(&mut game).is_climbing());

        let height = feet(&mut game) - game.position("rope").y;
        game.hold("move", Vec2::Y).step(15);
        assert_about(feet(&mut game) - game.position("rope").y, height + 16.0);
    }
}

#[test]
fn it_pushes_a_crate_and_stands_on_one() {
    let block = r#"(id: "crate", at: (60, 8), components: [Platformer(action: ""), Collider(shape: Box(width: 16, height: 16), response: Solid)])"#;
    let mut game = game_with(
        &[
            "       #", "       #", "       #", "       #", "@      #", "########",
        ],
        "Platformer",
        block,
    );
    game.hold("move", Vec2::X).step(120);
    assert_about(game.position("crate").x, 104.0);
    assert_about(feet(game.press("confirm").step(60)), 16.0);
    assert!(state(&mut game).is_on_ground());
}

#[test]
fn restless_play_never_leaves_a_closed_level() {
    let rows = [
        "################",
        "#    H    ==   #",
        "#  ##H##       #",
        "#    H    /#\\  #",
        "#@ = H   /###\\/#",
        "################",
    ];
    let lift = "(at: (120, 4), components: [Collider(shape: Box(width: 24, height: 6), response: Solid), Tween(of: Position, to: (140, 70), seconds: 1, forever: true, yoyo: true)])";
    for seed in 0..12 {
        let mut random = seeded(seed);
        let (shape, speed) = (
            SHAPES[seed as usize % 4],
            [96, 300, 3000][seed as usize % 3],
        );
        let fields = format!(
            "speed: {speed}, acceleration: {}, jump_height: {}, air_jumps: 2, wall_jumps: true",
            10 * speed,
            speed / 2
        );
        let mut game = game_with(
            &rows,
            &format!("Platformer({fields}), Collider(shape: {shape}, response: Solid)"),
            lift,
        );
        for _ in 0..100 {
            game.hold(
                "move",
                ivec2(random.random_range(-1..=1), random.random_range(-1..=1)).as_vec2(),
            );
            game.hold("confirm", Vec2::X * f32::from(random.random::<bool>()));
            for _ in 0..random.random_range(1..12) {
                let at = game.step(1).position("hero");
                assert!(
                    Rect::new(20.9, 6.9, 235.1, 57.1).contains(at),
                    "seed {seed}: {at}"
                );
            }
        }
        assert_eq!(faults(game.world()), [""; 0]);
    }
}

#[test]
fn it_rides_a_crate_that_rides_a_lift() {
    for way in ["(1, 0)", "(0, -1)", "(-1, 1)"] {
        let actors = format!(
            r#"(id: "lift", at: (8, -18), components: [Collider(shape: Box(width: 40, height: 8), response: Solid), Motion(direction: {way}, speed: 60)]),
            (at: (8, -7), components: [Platformer(action: "")])"#
        );
        let mut game = game_with(&["@", " "], "Platformer", &actors);
        let offset = game.step(120).position("hero") - game.position("lift");
        assert!(offset.abs_diff_eq(vec2(0.0, 25.0), 0.02), "{way}: {offset}");
        assert_eq!(game.variable("landings"), 0);
    }
}

#[test]
fn a_tap_of_down_drops_it_through_a_lift_that_is_going_down() {
    let lift = r#"(id: "lift", at: (8, -4), components: [Collider(shape: Box(width: 40, height: 8), response: Solid, one_way: Up), Motion(direction: (0, -1), speed: 120)])"#;
    let mut game = game_with(&["@", " "], "Platformer", lift);
    game.play("wait 5\nhold move down for 1\nwait 40").unwrap();
    assert!(game.position("hero").y < game.position("lift").y - 20.0);
}

#[test]
fn a_teleport_into_a_slope_stands_it_on_top() {
    let mut game = game(&HILLS, "");
    Teleport(vec2(90.0, 7.0)).apply(game.actor("hero"));
    assert!(state(game.step(30)).is_on_ground() && feet(&mut game) > 7.0);
}

#[test]
fn it_lands_on_the_tile_that_most_of_it_is_over() {
    for (x, is_sprung) in [(13.0, false), (20.0, true), (29.0, true), (36.0, false)] {
        let mut game = game(&["@  ", "#^#"], "");
        Teleport(vec2(x, 12.0)).apply(game.actor("hero"));
        assert_eq!(highest(&mut game, 30) > 20.0, is_sprung, "{x}");
    }
}

#[test]
fn many_platformers_move_in_parallel_as_each_does_alone() {
    let play = |count: u16| {
        let walker = |index: u16| {
            let collider =
                "Collider(shape: Box(width: 10, height: 14), response: Solid, layer: 2, mask: 1)";
            format!(
                r#"(id: "w{index}", at: ({}, 70), components: [Platformer(turns_at_walls: true), {collider}]),"#,
                60 + index % 250
            )
        };
        let mut game = game_with(
            &HILLS,
            "Platformer, Collider(response: Solid, mask: 1, shape: Circle(radius: 7))",
            &(0..count).map(walker).collect::<String>(),
        );
        game.step(120);
        (0..40)
            .map(|index| game.position(&format!("w{index}")))
            .collect::<Vec<_>>()
    };
    assert_eq!(play(400), play(40));
}

#[test]
fn a_flipped_tiles_shape_is_flipped_with_its_art() {
    let landing = |tile: &str| {
        let mut game = Harness::from_scene(&format!(
            "Scene(maps: [(legend: {{'x': (collision: Solid, {tile})}}, rows: [\"x\"])],
            actors: [(id: \"hero\", at: (3, 20), components: [Platformer, Collider(shape: Box(width: 2, height: 2), response: Solid)])])"
        ))
        .unwrap();
        game.step(60).position("hero").y.round()
    };
    let slope = "shape: Polygon(points: [(-8, -8), (8, -8), (8, 0)])";
    let mirrored = "shape: Polygon(points: [(8, -8), (-8, -8), (-8, 0)])";
    assert_eq!(
        landing(&format!("{slope}, flip_x: true")),
        landing(mirrored)
    );
    assert_ne!(landing(slope), landing(mirrored));
    let lower_half = "shape: Box(width: 8, height: 16), offset: (4, 0), flip_diagonal: true";
    assert_eq!(landing(lower_half), -7.0);
}
