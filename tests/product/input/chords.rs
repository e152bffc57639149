//! Controls that are held together.

use bevy::prelude::*;
use glyphstage::input::{Bindings, DeviceEvent};
use glyphstage::prelude::*;
use leafwing_input_manager::prelude::{ClashStrategy, ModifierKey};

use super::{Player, count_edges};
use crate::support::{problems, source};

use KeyCode::{ControlLeft, ControlRight, KeyS, KeyZ, ShiftLeft};

const SETTINGS: &str = r#"Game(actions: {
    "save": Button(controls: [Chord([Modifier(Control), Key(KeyS)])]),
    "save_as": Button(controls: [Chord([Modifier(Control), Modifier(Shift), Key(KeyS)])]),
    "undo": Button(controls: [Chord([Modifier(Control), Key(KeyZ)])]),
    "sit": Button(controls: [Key(KeyS)]),
    "next": Button(controls: [Wheel(Down)]),
})"#;

fn game() -> Harness {
    let files = source(&[("game.ron", SETTINGS), ("main.scene.ron", "Scene()")]);
    Harness::new(&files, |app: &mut App| {
        _ = app.add_systems(Simulation, count_edges.in_set(Phase::Input));
    })
    .unwrap()
}

fn presses(game: &mut Harness) -> [i64; 3] {
    game.step(4);
    ["+sit", "+save", "+save_as"].map(|name| game.variable(name))
}

#[test]
fn the_longest_chord_wins_however_short_the_tap_and_whichever_key_comes_up_first() {
    let mut game = game();
    assert_eq!(
        presses(game.down(ControlRight).down(KeyS).up(KeyS).up(ControlRight)),
        [0, 1, 0]
    );
    assert_eq!(
        presses(game.down(ControlLeft).down(ShiftLeft).down(KeyS)),
        [0, 1, 1]
    );
    assert_eq!(presses(game.up(ShiftLeft).up(ControlLeft)), [0, 1, 1]);
    assert_eq!(game.actions().axis_pair("move"), Vec2::ZERO);
    assert_eq!(presses(game.up(KeyS).down(KeyS)), [1, 1, 1]);
}

#[test]
fn leafwings_strategy_can_press_them_all() {
    let mut game = game();
    game.world_mut().insert_resource(ClashStrategy::PressAll);
    assert_eq!(presses(game.down(ControlLeft).down(KeyS)), [1, 1, 0]);
}

#[test]
fn a_modifier_can_stay_down_through_a_menu() {
    let mut game = game();
    game.down(ControlLeft)
        .down(KeyS)
        .step(1)
        .actions()
        .push_context("menu");
    assert_eq!(presses(game.down(KeyZ)), [0, 1, 0]);
    assert_eq!(game.variable("+undo"), 1);
}

#[test]
fn each_notch_of_the_wheel_is_a_tap() {
    let mut game = game();
    for rows in [6.0, 2.0, 1.0, -3.0] {
        game.send(DeviceEvent::Wheel(vec2(0.0, rows)));
    }
    assert_eq!(
        ["+next", "-next"].map(|name| game.step(9).variable(name)),
        [3, 3]
    );
}

#[test]
fn a_chord_is_captured_labelled_and_stored() {
    let mut game = game();
    game.actions().begin_capture();
    assert_eq!(game.down(ShiftLeft).step(1).actions().captured(), None);
    let chord = game.down(KeyZ).step(1).actions().captured().unwrap();
    assert_eq!(
        Control::chord([Control::Modifier(ModifierKey::Shift), Control::Key(KeyZ)]),
        Ok(chord)
    );
    assert_eq!(chord.to_string(), "Shift+Z");
    game.up(ShiftLeft).actions().begin_capture();
    assert_eq!(
        game.down(ControlLeft)
            .up(ControlLeft)
            .step(1)
            .actions()
            .captured(),
        Some(Control::Key(ControlLeft))
    );

    let mut bindings = game.world_mut().resource_mut::<Bindings>();
    bindings.rebind("sit", Lane::Press, [chord]).unwrap();
    let stored = bindings.export();
    bindings.restore_all_defaults();
    bindings.import(&stored).unwrap();
    assert_eq!(bindings.controls("sit", Lane::Press), [chord]);
}

#[test]
fn a_chord_of_one_is_an_error_at_its_place() {
    let settings = SETTINGS.replace("Modifier(Control), Key(KeyZ)", "Key(KeyZ)");
    let found = problems(&source(&[
        ("game.ron", &settings),
        ("main.scene.ron", "Scene()"),
    ]));
    assert!(
        found[0].starts_with("4:") && found[0].contains("2 to 4"),
        "{found:?}"
    );
}
