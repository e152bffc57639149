//! When a walker steps.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage::core::run_tick;
use glyphstage::prelude::*;

use super::{HERO, cell, facing, game, game_on, log};
use crate::support::clock;

fn field(tile_size: (u32, u32)) -> Harness {
    let (first, other) = (format!("h{}", ".".repeat(79)), ".".repeat(80));
    let mut rows = vec![other.as_str(); 80];
    rows[0] = &first;
    game_on(tile_size, &rows, &[('h', HERO)])
}

#[test]
fn travel_is_equal_at_any_tick_rate_in_any_direction_on_any_cells() {
    for tile_size in [(16, 16), (8, 16), (24, 10)] {
        for way in [vec2(1.0, 0.0), vec2(0.0, -1.0), vec2(1.0, -1.0)] {
            for rate in [4, 7, 30, 60, 144, 1000] {
                let mut game = field(tile_size);
                let start = game.hold("move", way).position("h");
                for _ in 0..3 * rate {
                    run_tick(game.world_mut(), Duration::from_secs(1) / rate);
                }
                let step = (way * UVec2::from(tile_size).as_vec2()).length();
                let ahead = game.position("h").distance(start) - 3.0 * 96.0;
                assert!(
                    (-0.01..step).contains(&ahead),
                    "{ahead} at {rate} Hz along {way} on {tile_size:?}"
                );
            }
        }
    }
}

#[test]
fn a_stick_pushed_half_way_walks_at_half_the_speed() {
    let mut game = field((16, 16));
    assert_eq!(
        cell(game.hold("move", vec2(0.5, 0.0)).step(120), "h"),
        (6, 0)
    );
}

#[test]
fn turning_grants_no_free_step() {
    let mut game = field((16, 16));
    for tick in 0..60 {
        game.hold("move", [Vec2::X, Vec2::NEG_Y][tick % 2]).step(1);
    }
    assert_eq!(log(&game).steps.len(), 6);
}

#[test]
fn pushing_on_a_wall_banks_no_step_and_bumps_once() {
    let mut game = game(&["#h....."], &[('h', HERO)]);
    game.hold("move", Vec2::NEG_X).step(120);
    assert_eq!(
        (facing(&mut game, "h"), log(&game).bumps.len()),
        (Facing::Left, 1)
    );
    game.release("move")
        .step(1)
        .hold("move", Vec2::NEG_X)
        .step(1);
    assert_eq!(log(&game).bumps.len(), 2);
    assert_eq!(cell(game.hold("move", Vec2::X).step(10), "h"), (2, 0));
    assert_eq!(cell(game.step(1), "h"), (3, 0));
}

#[test]
fn catching_up_is_bounded() {
    let mut game = field((16, 16));
    game.hold("move", Vec2::X);
    run_tick(game.world_mut(), Duration::from_mins(1));
    assert_eq!(cell(&mut game, "h"), (GridWalker::MAX_STEPS, 0));
    assert_eq!(cell(game.step(10), "h"), (GridWalker::MAX_STEPS + 1, 0));
}

#[test]
fn held_directions_make_one_intent() {
    let mut game = field((16, 16));
    game.hold("move", Vec2::NEG_Y).step(5);
    game.hold("move", vec2(1.0, -1.0)).step(10);
    assert_eq!(facing(&mut game, "h"), Facing::Right);
    game.hold("move", Vec2::NEG_Y).step(2);
    game.release("move").step(60);
    let cells: Vec<_> = log(&game).steps.iter().map(|step| step.to).collect();
    assert_eq!(cells, [uvec2(0, 1), uvec2(1, 2)]);
}

#[test]
fn a_tap_during_a_step_is_kept_unless_something_interrupts() {
    let interruptions: [(fn(&mut Harness), _); 4] = [
        (|_| {}, (1, 1)),
        (
            |game| {
                game.world_mut()
                    .resource_mut::<Actions>()
                    .push_context("dialogue");
            },
            (1, 0),
        ),
        (
            |game| {
                clock(game).pause();
                clock(game.step(3)).resume();
            },
            (1, 0),
        ),
        (
            |game| game.world_mut().resource_mut::<Scenes>().go_to("main"),
            (0, 0),
        ),
    ];
    for (interrupt, end) in interruptions {
        let mut game = field((16, 16));
        game.hold("move", Vec2::X).step(1);
        game.hold("move", Vec2::NEG_Y)
            .step(1)
            .release("move")
            .step(1);
        interrupt(&mut game);
        assert_eq!(cell(game.step(60), "h"), end);
    }
}

#[test]
fn the_camera_follows_the_glide_and_a_teleport_ends_it() {
    let mut game = field((16, 16));
    let hero = game.find("h").unwrap();
    (game.world_mut()).spawn((StageCamera::default(), CameraFollow::new(hero)));
    let center = |game: &Harness| game.world().resource::<View>().center;
    game.hold("move", Vec2::X).step(5).release("move");
    assert_eq!(game.position("h"), vec2(24.0, -8.0));
    assert!(center(&game).abs_diff_eq(vec2(16.0, -8.0), 0.01));
    Teleport(vec2(88.0, -88.0)).apply(game.actor("h"));
    assert_eq!(center(game.step(1)), vec2(88.0, -88.0));
}

#[test]
fn a_walkers_clips_follow_its_steps_and_its_facing() {
    let clips = r#"Glyph, SpriteAnimation(follows_motion: true, clips: {
        "walk_right": (glyphs: [">"]), "idle_right": (glyphs: ["r"]), "idle_up": (glyphs: ["u"]),
    })"#;
    let mut game = game(&["h..."], &[('h', &format!("{HERO}, {clips}"))]);
    let glyph = |game: &mut Harness| game.actor("h").get::<Glyph>().unwrap().text.clone();
    game.hold("move", Vec2::X);
    assert!((0..30).all(|_| glyph(game.step(1)) == ">"));
    assert_eq!(glyph(game.step(1)), "r");
    assert_eq!(glyph(game.hold("move", Vec2::Y).step(1)), "u");
}

#[test]
fn a_scale_slows_or_hastens_a_walker_whether_it_taps_or_holds() {
    for (scale, is_tapping, tiles) in [(0.25, false, 3), (0.25, true, 3), (2.0, false, 24)] {
        let mut game = field((16, 16));
        game.actor("h").get_mut::<ActionMovement>().unwrap().scale = scale;
        for tick in 0..120 {
            let is_down = !is_tapping || tick % 4 == 0;
            game.hold("move", Vec2::X * f32::from(is_down)).step(1);
        }
        assert_eq!(cell(&mut game, "h"), (tiles, 0));
    }
}

#[test]
fn a_tap_counts_while_another_key_is_held_but_rolling_between_keys_adds_nothing() {
    for (then, second) in [(Vec2::X, (2, 1)), (Vec2::NEG_Y, (1, 1))] {
        let mut game = field((16, 16));
        game.hold("move", Vec2::X).step(2);
        game.hold("move", vec2(1.0, -1.0)).step(2);
        assert_eq!(cell(game.hold("move", then).step(8), "h"), second);
    }
}

#[test]
fn a_walker_is_put_in_the_middle_of_its_cell() {
    let mut game = field((16, 16));
    Teleport(vec2(19.0, -3.0)).apply(game.actor("h"));
    assert_eq!(game.step(1).position("h"), vec2(24.0, -8.0));
}
