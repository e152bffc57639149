//! The mouse and fingers.

use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, PointerKind, PointerPosition};
use glyphstage::prelude::*;

use super::{Player, game};

const DOWN: DeviceEvent = DeviceEvent::MouseDown(MouseButton::Left);
const UP: DeviceEvent = DeviceEvent::MouseUp(MouseButton::Left);

fn cell(column: i32, row: i32) -> PointerPosition {
    PointerPosition::Cell(CellPoint(ivec2(column, row)))
}

fn to(column: i32, row: i32) -> DeviceEvent {
    DeviceEvent::PointerMoved(Some(cell(column, row)))
}

fn list() -> Harness {
    let rows = (0..40).map(|row| format!("Button(text: \"{row:02}\"),"));
    let rows = rows.collect::<Vec<_>>().concat();
    game(
        12,
        4,
        &format!("(components: [Scroll], children: [{rows}])"),
    )
}

fn top_row(game: &mut Harness) -> u32 {
    game.rows()[0][4..6].parse().unwrap()
}

#[test]
fn the_topmost_node_wins_and_a_press_keeps_its_target() {
    let nodes = r#"(id: "under", components: [Button(text: "wide one")]), (id: "over", components: [Button(text: "x")])"#;
    let mut game = game(21, 5, nodes);
    assert_eq!(game.does("click 4 0").heard(), ["over committed None"]);
    assert_eq!(game.does("click 10 0").heard(), ["under committed None"]);
    assert_eq!(game.does("drag 4 0 10 0; drag 4 0 4 3").heard(), [""; 0]);
    assert_eq!(game.focused(), None);
}

#[test]
fn what_no_node_takes_reaches_the_world() {
    let mut game = game(21, 5, "Button");
    assert_eq!(
        game.does("drag 10 2 12 1").heard(),
        [
            "Move [5, -5]",
            "Down [5, -5]",
            "Move [25, 5]",
            "Up [25, 5]",
            "Click [25, 5]"
        ]
    );
    game.sends([DOWN]).heard();
    assert_eq!(
        game.sends([to(3, 0), UP]).heard(),
        ["Move [-65, 15]", "Up [-65, 15]"]
    );
    game.sends([to(10, 2), DOWN]).heard();
    assert_eq!(
        game.sends([DeviceEvent::FocusLost]).heard(),
        ["Cancel [5, -5]"]
    );
}

#[test]
fn a_slider_follows_a_drag_out_of_its_row_and_commits_once() {
    let mut game = game(
        21,
        5,
        r#"(id: "it", components: [Slider(max: 10, width: 14)])"#,
    );
    assert_eq!(
        game.does("drag 4 0 9 3").heard(),
        [
            "it changed Number(2.0)",
            "it changed Number(7.0)",
            "it committed Number(7.0)"
        ]
    );
}

#[test]
fn two_fingers_hold_two_buttons_even_when_they_slide_off() {
    let nodes =
        r#"(children: [HoldButton(action: "move"), HoldButton(action: "move", value: (0, 1))])"#;
    let mut game = game(21, 5, nodes);
    let touch = |finger, kind, row| DeviceEvent::Touch(finger, kind, cell(3, row));
    game.sends([
        touch(0, PointerKind::Down, 0),
        touch(1, PointerKind::Down, 1),
    ]);
    let held = game
        .sends([touch(0, PointerKind::Move, 4)])
        .step(10)
        .position("hero");
    assert!(held.x > 5.0 && held.x == held.y, "{held}");
    game.sends([
        touch(0, PointerKind::Up, 4),
        touch(1, PointerKind::Cancel, 1),
    ]);
    let stopped = game.step(1).position("hero");
    assert_eq!(game.step(10).position("hero"), stopped);
}

#[test]
fn the_wheel_the_thumb_the_track_and_the_keys_scroll() {
    let mut game = list();
    for (script, top) in [
        ("wheel 4 1 3", 3),
        ("wheel 4 1 -9", 0),
        ("click 9 3", 4),
        ("wheel 4 1 -9; drag 9 0 9 3", 36),
        ("key Tab", 0),
        ("key PageDown", 3),
        ("key End", 36),
    ] {
        assert_eq!(top_row(game.does(script)), top, "{script}");
    }
}

#[test]
fn a_drag_scrolls_and_glides_and_presses_nothing() {
    let mut game = list();
    game.sends([to(4, 3), DOWN])
        .sends([to(4, 1)])
        .step(20)
        .sends([UP]);
    assert_eq!(top_row(game.step(60)), 2);
    game.sends([to(4, 3), DOWN])
        .sends([to(4, 2)])
        .sends([to(4, 0)])
        .sends([UP]);
    assert_eq!(top_row(&mut game), 5);
    let rest = top_row(game.step(60));
    assert!(rest > 8 && rest == top_row(game.step(60)), "{rest}");
    assert_eq!(game.heard(), [""; 0]);
}
