//! Presses, holds and releases, and what clears them.

use bevy::input::ButtonState::{Pressed, Released};
use bevy::input::keyboard::KeyboardFocusLost;
use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, InputFrame};
use glyphstage::prelude::*;

use super::{Player, game_with_actions, key_button};
use crate::support::{clock, set_frame_rate};

fn edges(game: &Harness, action: &str) -> [i64; 2] {
    ['+', '-'].map(|sign| game.variable(&format!("{sign}{action}")))
}

#[test]
fn a_hundred_taps_are_a_hundred_presses_at_any_frame_rate() {
    for rate in [20, 60, 240] {
        for (frames_down, frames_up) in [(0, 0), (0, 1), (1, 0), (1, 1), (0, 9), (3, 5)] {
            let mut game = game_with_actions([]);
            set_frame_rate(&mut game, rate);
            for _ in 0..100 {
                game.down(KeyCode::Space)
                    .step(frames_down)
                    .up(KeyCode::Space)
                    .step(frames_up);
            }
            game.step(u64::from(rate) * 4);
            assert_eq!(
                edges(&game, "confirm"),
                [100, 100],
                "{rate}: {frames_down} down, {frames_up} up"
            );
        }
    }
}

#[test]
fn key_repeat_and_a_second_key_make_no_edge() {
    let mut game = game_with_actions([]);
    game.down(KeyCode::Space).step(1);
    for _ in 0..5 {
        game.key(KeyCode::Space, Some(' '), Pressed, true).step(1);
    }
    game.down(KeyCode::Enter)
        .step(1)
        .up(KeyCode::Space)
        .step(1)
        .press("confirm")
        .step(1)
        .up(KeyCode::Enter)
        .step(1);
    assert_eq!(edges(&game, "confirm"), [1, 0]);
    assert_eq!(edges(game.release("confirm").step(1), "confirm"), [1, 1]);
}

#[test]
fn auto_repeat_fires_at_once_and_then_after_a_delay() {
    let mut game = game_with_actions([]);
    game.down(KeyCode::ArrowDown);
    let fired: Vec<_> = (0..40)
        .filter(|_| game.step(1).actions().repeated_direction("move") == IVec2::NEG_Y)
        .collect();
    assert_eq!(fired, [0, 24, 30, 36]);
}

#[test]
fn opposites_cancel_and_diagonals_are_normalised() {
    let lean = ActionDef::axis()
        .with(Lane::Negative, [Control::Key(KeyCode::KeyA)])
        .with(Lane::Positive, [Control::Mouse(MouseButton::Right)]);
    let mut game = game_with_actions([("lean", lean)]);
    game.down(KeyCode::KeyA)
        .down(KeyCode::ArrowLeft)
        .down(KeyCode::KeyW)
        .step(1);
    assert!(
        game.actions()
            .axis_pair("move")
            .abs_diff_eq(vec2(-1.0, 1.0).normalize(), 1e-6)
    );
    assert_eq!(game.actions().value("lean"), -1.0);
    game.down(KeyCode::KeyD)
        .send(DeviceEvent::MouseDown(MouseButton::Right))
        .step(1);
    assert_eq!(
        (
            game.actions().axis_pair("move"),
            game.actions().value("lean")
        ),
        (Vec2::Y, 0.0)
    );
    assert_eq!(
        game.hold("move", Vec2::NEG_Y)
            .step(1)
            .actions()
            .axis_pair("move"),
        Vec2::ZERO
    );
}

#[test]
fn a_tap_within_one_frame_still_moves() {
    let mut game = game_with_actions([]);
    game.down(KeyCode::KeyD).up(KeyCode::KeyD);
    assert_eq!(
        [(); 2].map(|()| game.step(1).actions().axis_pair("move")),
        [Vec2::X, Vec2::ZERO]
    );
}

#[test]
fn the_key_that_closes_a_dialogue_does_not_also_attack() {
    let mut game = game_with_actions([
        (
            "attack",
            key_button(KeyCode::KeyZ).in_context(Actions::FIELD),
        ),
        ("close", key_button(KeyCode::KeyZ).in_context("dialogue")),
    ]);
    game.actions().push_context("dialogue");
    game.down(KeyCode::KeyZ).down(KeyCode::KeyD).step(1);
    assert_eq!(game.actions().axis_pair("move"), Vec2::ZERO);
    game.actions().pop_context();
    game.step(5).key(KeyCode::KeyZ, None, Pressed, true).step(5);
    assert_eq!(
        (edges(&game, "close"), edges(&game, "attack")),
        ([1, 0], [0, 0])
    );
    game.up(KeyCode::KeyZ).down(KeyCode::KeyZ).step(1);
    assert_eq!(edges(&game, "attack"), [1, 0]);
}

#[test]
fn focus_loss_pause_and_a_new_scene_drop_pending_edges_and_the_first_a_held_direction() {
    let causes: [fn(&mut Harness); 3] = [
        |game| _ = game.world_mut().write_message(KeyboardFocusLost),
        |game| clock(game).pause(),
        |game| game.world_mut().resource_mut::<Scenes>().go_to("main"),
    ];
    for (cause, held) in causes.into_iter().zip([Vec2::ZERO, Vec2::X, Vec2::X]) {
        let mut game = game_with_actions([]);
        for _ in 0..10 {
            game.down(KeyCode::Space).up(KeyCode::Space);
        }
        cause(game.down(KeyCode::KeyD).step(1));
        game.step(30);
        assert_eq!(
            (game.variable("+confirm"), game.actions().axis_pair("move")),
            (1, held)
        );
        assert_eq!(
            game.up(KeyCode::KeyD)
                .down(KeyCode::KeyD)
                .step(2)
                .actions()
                .axis_pair("move"),
            Vec2::X
        );
    }
}

#[test]
fn characters_differ_where_keys_do_not_and_shift_strands_nothing() {
    let by_character = |character| ActionDef::button([Control::Char(character)]);
    let mut game = game_with_actions([
        ("wait", by_character('.')),
        ("descend", by_character('>')),
        ("either", key_button(KeyCode::Period)),
    ]);
    game.key(KeyCode::Period, Some('>'), Pressed, false).step(1);
    // Shift comes up first, so the key is released as another character.
    game.key(KeyCode::Period, Some('.'), Pressed, true)
        .key(KeyCode::Period, Some('.'), Released, false)
        .step(1);
    assert_eq!(
        ["wait", "descend", "either"].map(|action| edges(&game, action)),
        [[0, 0], [1, 1], [1, 1]]
    );
}

#[test]
fn a_huge_paste_is_bounded_text_and_no_action() {
    let mut game = game_with_actions([]);
    game.send(DeviceEvent::Text("wasd \u{1b}\r\n".repeat(100_000)));
    let text: String = (0..100)
        .map(|_| game.step(1).world().resource::<InputFrame>().text().clone())
        .collect();
    assert!(text.starts_with("wasd \nwasd \n") && text.len() == 64 << 10);
    assert_eq!(edges(&game, "confirm"), [0, 0]);
}
