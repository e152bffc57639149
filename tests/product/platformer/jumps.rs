//! Jumps and falls.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage::core::run_tick;
use glyphstage::prelude::*;

use super::{assert_about, feet, game, game_with, highest, state};
use crate::support::{clock, problems, save_and_load};

const FLAT: [&str; 2] = ["    @     ", "##########"];

#[test]
fn a_jump_reaches_its_height_at_any_tick_rate() {
    for rate in [7, 20, 30, 60, 144, 500] {
        for height in [10.0, 40.0, 133.0] {
            let mut game = game(&FLAT, &format!("jump_height: {height}"));
            game.press("confirm");
            let heights = (0..2 * rate).map(|_| {
                run_tick(game.world_mut(), Duration::from_secs(1) / rate);
                feet(&mut game)
            });
            assert_about(heights.fold(0.0, f32::max), height);
            assert_about(feet(&mut game), 0.0);
            assert_eq!([game.variable("jumps"), game.variable("landings")], [1, 1]);
        }
    }
}

#[test]
fn letting_go_cuts_a_jump_short() {
    let heights = [1, 8, 30].map(|ticks| {
        let mut game = game(&FLAT, "");
        highest(game.press("confirm"), ticks).max(highest(game.release("confirm"), 60))
    });
    assert!(
        heights[0] < 12.0 && heights[0] + 8.0 < heights[1] && heights[1] + 8.0 < heights[2],
        "{heights:?}"
    );
}

#[test]
fn a_pause_does_not_cut_a_jump_short() {
    let mut game = game(&FLAT, "");
    clock(game.press("confirm").step(4)).pause();
    clock(game.step(4)).resume();
    assert_about(highest(&mut game, 40), 40.0);
}

#[test]
fn a_fall_has_a_greatest_speed() {
    let mut game = game(&["@ ", " #"], "max_fall: 120");
    let before = feet(game.step(60));
    assert_about(before - feet(game.step(60)), 120.0);
}

#[test]
fn a_jump_counts_shortly_after_an_edge_and_no_later() {
    for (wait, jumps) in [(4, 1), (9, 0)] {
        let mut game = game(&["@ ", "# "], "");
        game.hold("move", Vec2::X);
        while state(game.step(1)).is_on_ground() {}
        assert_eq!(
            game.step(wait).press("confirm").step(3).variable("jumps"),
            jumps
        );
    }
}

#[test]
fn a_press_counts_shortly_before_a_landing_and_no_earlier() {
    for (height, jumps) in [(12.0, 1), (60.0, 0)] {
        let mut game = game(&["@", " ", " ", " ", " ", " ", "#"], "");
        while feet(game.step(1)) > height {}
        assert_eq!(game.press("confirm").step(40).variable("jumps"), jumps);
    }
}

#[test]
fn a_jump_is_nudged_past_a_ceilings_corner_only_when_that_is_near() {
    for (x, top) in [(18.0, 40.0), (16.0, 18.0)] {
        let mut game = game(&["#  ", "   ", "  @", "###"], "");
        Teleport(vec2(x, 7.0)).apply(game.actor("hero"));
        assert_about(highest(game.step(2).press("confirm"), 40), top);
    }
}

#[test]
fn a_second_jump_needs_air_jumps() {
    for (air_jumps, top) in [(0, 40.0), (1, 80.0)] {
        let mut game = game(&FLAT, &format!("air_jumps: {air_jumps}"));
        let mut best = 0.0_f32;
        for _ in 0..3 {
            best = best
                .max(highest(game.press("confirm"), 20))
                .max(highest(game.release("confirm"), 1));
        }
        assert!((best - top).abs() < 1.0, "{best}");
    }
}

#[test]
fn a_wall_slows_a_fall_and_can_be_jumped_off_when_that_is_switched_on() {
    let mut rows = ["#   "; 14];
    (rows[0], rows[13]) = ("#@  ", "####");
    for (fields, is_on) in [("wall_slide: 30, wall_jumps: true", true), ("", false)] {
        let mut game = game(&rows, fields);
        let sliding = state(game.hold("move", Vec2::NEG_X).step(25));
        assert_eq!(
            (sliding.is_wall_sliding(), sliding.velocity().y == -30.0),
            (is_on, is_on)
        );
        let before = game.position("hero");
        let moved = game.press("confirm").step(9).position("hero") - before;
        assert_eq!(moved.cmpgt(Vec2::splat(10.0)).all(), is_on, "{moved}");
    }
}

#[test]
fn a_spring_throws_it_and_a_push_knocks_it_back() {
    let mut game = game(&["@", " ", "^"], "");
    assert!((highest(&mut game, 90) - 122.5).abs() < 0.1);

    let thorn = r#"(at: (60, 7), rules: [(when: After(0.1), do: Push("hero", 24))])"#;
    let mut game = game_with(&FLAT, "Platformer", thorn);
    assert_about(game.step(60).position("hero").x, 96.0);
    assert_eq!(game.variable("landings"), 0);
}

#[test]
fn a_jump_goes_on_the_same_after_a_load() {
    let play = |saves: bool| {
        let mut game = game(&["      /#\\", "@    /###", "#########"], "");
        game.actor("hero")
            .remove::<ActionMovement>()
            .insert(Motion::new(Vec2::X, 0.0));
        for tick in 0..80 {
            if tick % 50 == 5 {
                game.actor("hero")
                    .get_mut::<PlatformerState>()
                    .unwrap()
                    .jump();
            }
            if saves && tick % 7 == 0 {
                save_and_load(&mut game);
            } else {
                game.step(1);
            }
        }
        (
            game.position("hero"),
            state(&mut game),
            game.variable("jumps"),
        )
    };
    assert_eq!(play(true), play(false));
    assert_eq!(play(false).2, 2);
}

#[test]
fn the_camera_keeps_its_height_through_a_jump_and_looks_ahead() {
    let scene = super::scene(
        &["            ###", "  @         ###", "###############"],
        "Platformer",
        "",
    );
    let mut game = Harness::from_scene(&scene.replace(
        r#"follow: "hero""#,
        r#"follow: "hero", look_ahead: (32, 0)"#,
    ))
    .unwrap();
    let center = |game: &mut Harness| game.world().resource::<View>().center;
    game.step(3).press("confirm");
    for _ in 0..60 {
        assert_about(center(game.step(1)).y, 7.0);
    }
    game.release("confirm").hold("move", Vec2::X).step(85);
    assert_about(center(&mut game).x - game.position("hero").x, 32.0);
    game.press("confirm").step(35).release("move").step(40);
    assert_about(center(&mut game).y, 39.0);
}

#[test]
fn its_movement_picks_its_clips() {
    let clips = [
        "idle_right",
        "walk_right",
        "walk_left",
        "jump_left",
        "fall_left",
        "idle_left",
    ]
    .map(|name| format!(r#""{name}": (glyphs: ["@"])"#));
    let mut game = game_with(
        &FLAT,
        &format!(
            "Platformer, Glyph, SpriteAnimation(follows_motion: true, clips: {{{}}})",
            clips.join(",")
        ),
        "",
    );
    let mut seen = Vec::new();
    for script in [
        "wait 2",
        "hold move right for 5",
        "hold move left for 12",
        "hold confirm for 9",
        "wait 12",
        "wait 40",
    ] {
        game.play(script).unwrap();
        seen.push(
            game.actor("hero")
                .get::<SpriteAnimation>()
                .unwrap()
                .playing()
                .to_owned(),
        );
    }
    assert_eq!(
        seen,
        [
            "idle_right",
            "walk_right",
            "walk_left",
            "jump_left",
            "fall_left",
            "idle_left"
        ]
    );
}

#[test]
fn check_says_what_is_wrong_with_a_platformer() {
    for (components, reason) in [
        ("Platformer(jump_height: 0)", "must be greater than 0"),
        ("Platformer(max_slope: 45)", "in radians"),
        ("Platformer(speed: -1)", "not negative"),
        (r#"Platformer(jump: "hop")"#, "hop"),
        ("Platformer, Collider", "needs `response: Solid`"),
    ] {
        let found = problems(&GameSource::from_scene(&super::scene(
            &FLAT, components, "",
        )));
        assert!(
            found.iter().any(|problem| problem.contains(reason)),
            "{components}: {found:?}"
        );
    }
}
