//! The focus, and modals.

use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, EditKey, Keystroke};
use glyphstage::prelude::*;

use super::{Player, game};
use crate::support::faults_of;

const GRID: &str = r#"(components: [Layout(flow: Grid(2))], children: [
    (id: "a", components: [Button(text: "a")]), (id: "b", components: [Button(text: "b")]),
    (id: "c", components: [Button(text: "c")]), (id: "d", components: [Button(text: "d")]),
])"#;

#[test]
fn tab_goes_in_order_and_then_gives_the_keys_back() {
    let mut game = game(20, 4, GRID);
    for expected in [Some("a"), Some("b"), Some("c"), Some("d"), None] {
        assert_eq!(game.does("key Tab").focused(), expected);
    }
    game.does("key Shift+Tab")
        .shows(&["  [ a ]  [ b ]", "  [ c ]> [ d ]"]);
}

#[test]
fn arrows_and_pads_go_by_place_and_leave_the_player_still() {
    let mut game = game(20, 4, GRID);
    assert_eq!(game.does("key Tab; key Down").focused(), Some("c"));
    for button in [
        GamepadButton::DPadRight,
        GamepadButton::DPadUp,
        GamepadButton::South,
    ] {
        game.sends([1.0, 0.0].map(|value| DeviceEvent::PadButton(0, button, value)))
            .step(1);
    }
    assert_eq!(game.heard(), ["b committed None"]);
    assert_eq!(game.position("hero"), Vec2::ZERO);
}

#[test]
fn modals_trap_the_focus_and_give_it_back_one_by_one() {
    let mut game = game(20, 6, GRID);
    game.does("key Tab; key Tab");
    for [first, second] in [["e", "f"], ["g", "h"]] {
        let button = |id| (Actor::new(id), ui::Button::new(id));
        let place = ui::Layout::column().at(GridPlace::Bottom);
        game.world_mut().spawn((
            ui::Modal::default(),
            place,
            children![button(first), button(second)],
        ));
        assert_eq!(game.step(1).focused(), Some(first));
        assert_eq!(
            game.does("key Tab; key Tab; key Tab; click 4 0").focused(),
            Some(second)
        );
    }
    assert_eq!(game.heard(), [""; 0]);
    for expected in [Some("f"), Some("b"), None] {
        assert_eq!(game.does("key Escape").focused(), expected);
    }
}

#[test]
fn the_game_does_not_hear_the_press_that_closes_a_modal() {
    let mut game = game(20, 6, r#"Dialogue(pages: ["Hi"], speed: 0)"#);
    let count = |actions: Res<Actions>, mut variables: ResMut<Variables>| {
        variables.add("presses", actions.just_pressed("confirm").into());
    };
    game.app_mut()
        .add_systems(Simulation, count.in_set(Phase::Input));
    assert_eq!(game.does("key Enter").shows(&[]).variable("presses"), 0);
    assert_eq!(game.does("key Enter").variable("presses"), 1);
}

#[test]
fn keys_in_one_burst_go_in_and_out_of_fields_in_order() {
    let form = "(children: [TextInput, (components: [Checkbox, AutoFocus]), Checkbox])";
    let tap = |code| {
        let (stroke, edit) = (Keystroke::key(code), EditKey::new(code));
        [
            DeviceEvent::KeyDown(stroke),
            DeviceEvent::Edit(edit),
            DeviceEvent::KeyUp(stroke),
        ]
    };
    let mut game = game(20, 3, form);
    game.sends(
        tap(KeyCode::ArrowUp)
            .into_iter()
            .chain([DeviceEvent::Text("abc".into())]),
    );
    game.sends(
        [KeyCode::ArrowDown, KeyCode::ArrowDown, KeyCode::Enter]
            .into_iter()
            .flat_map(tap),
    );
    game.step(5).shows(&["  abc", "  [ ]", "> [x]"]);
}

#[test]
fn a_hold_button_of_confirm_lets_it_through_and_never_holds_itself() {
    let mut game = game(20, 3, "(components: [HoldButton, AutoFocus])");
    let is_pressed = |game: &Harness| game.world().resource::<Actions>().pressed("confirm");
    assert!(is_pressed(game.press("confirm").step(5)));
    assert!(!is_pressed(game.release("confirm").step(5)));
    assert!(!is_pressed(game.does("click 3 0; wait 5")));
}

#[test]
fn the_focus_shows_in_an_inner_panel_that_is_too_small() {
    let nodes = r#"(children: [(components: [Panel, Layout(height: Cells(3))], children: [
        Button(text: "a"), Button(text: "b"),
    ])])"#;
    game(20, 5, nodes).does("key Tab; key Tab").shows(&[
        "╔═════════╗",
        "║ > [ b ] ┃",
        "╚═════════╝",
    ]);
}

#[test]
fn a_control_that_fades_in_takes_the_focus_once_it_shows() {
    let button = r#"(id: "it", components: [
        Button, AutoFocus, DisplayPose(opacity: 0), Tween(of: Opacity, to: 1, seconds: 0.1, delay: 0.1),
    ])"#;
    let mut game = game(20, 3, button);
    assert_eq!(game.focused(), None);
    assert_eq!(game.step(10).focused(), Some("it"));
}

#[test]
fn a_modal_inside_a_node_is_reported() {
    let mut game = game(20, 3, "(children: [Modal])");
    assert!(faults_of(&mut game)[0].contains("a modal cannot be inside another node"));
}
