//! Rebinding, saving and hints.

use std::fs;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage::input::Control::Key;
use glyphstage::input::{Bindings, BindingsFile, DeviceEvent, Hints};
use glyphstage::prelude::*;

use super::{Player, game_with_actions, key_button};
use crate::support::fixture;

fn bindings(game: &mut Harness) -> Mut<'_, Bindings> {
    game.world_mut().resource_mut()
}

fn controls(game: &mut Harness, action: &str) -> Vec<Control> {
    bindings(game).controls(action, Lane::Press).to_vec()
}

#[test]
fn a_captured_control_acts_only_once_it_is_pressed_again() {
    let mut game = game_with_actions([("jump", key_button(KeyCode::KeyJ))]);
    game.actions().begin_capture();
    let captured = game
        .step(3)
        .down(KeyCode::Space)
        .step(1)
        .actions()
        .captured();
    assert_eq!(captured, Some(Key(KeyCode::Space)));

    let conflicts = bindings(&mut game)
        .rebind("jump", Lane::Press, captured)
        .unwrap();
    assert_eq!(
        conflicts
            .iter()
            .map(|conflict| &conflict.action)
            .collect::<Vec<_>>(),
        ["confirm"]
    );
    game.step(3);
    assert_eq!((game.variable("+jump"), game.variable("+confirm")), (0, 0));
    assert_eq!(
        game.up(KeyCode::Space)
            .down(KeyCode::Space)
            .step(1)
            .variable("+jump"),
        1
    );

    bindings(&mut game).restore_default("jump");
    assert!(!game.step(1).actions().pressed("jump"));
    assert_eq!(controls(&mut game, "jump"), [Key(KeyCode::KeyJ)]);
}

#[test]
fn actions_in_different_contexts_do_not_conflict() {
    let mut game = game_with_actions([("page", key_button(KeyCode::KeyP).in_context("menu"))]);
    assert_eq!(
        bindings(&mut game).rebind("page", Lane::Press, [Key(KeyCode::KeyW)]),
        Ok(vec![])
    );
    assert!(bindings(&mut game).rebind("page", Lane::Up, []).is_err());
}

#[test]
fn stored_bindings_load_into_a_game_that_has_gained_an_action() {
    let dash = ActionDef::button([Key(KeyCode::KeyX), Key(KeyCode::KeyC)]);
    let mut game = game_with_actions([("dash", dash)]);
    bindings(&mut game)
        .load(fixture("bindings-v1.ron"))
        .unwrap();
    assert_eq!(
        controls(&mut game, "confirm"),
        [Key(KeyCode::KeyX), Control::Char('>')]
    );
    assert_eq!(controls(&mut game, "cancel"), []);
    assert_eq!(controls(&mut game, "dash"), [Key(KeyCode::KeyC)]);
    assert!(bindings(&mut game).export().contains("retired"));
}

#[test]
fn a_rebinding_is_saved_and_loading_never_writes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game/bindings.ron");
    let start = || {
        let mut game = game_with_actions([]);
        bindings(&mut game).load(&path).unwrap();
        game.world_mut()
            .insert_resource(BindingsFile((&path).into()));
        game.step(2);
        game
    };
    let mut game = start();
    assert!(!path.exists());
    bindings(&mut game)
        .rebind("confirm", Lane::Press, [Control::Char('é')])
        .unwrap();
    game.step(1);

    let annotated = format!("\u{FEFF}// mine\r\n{}", fs::read_to_string(&path).unwrap());
    fs::write(&path, &annotated).unwrap();
    assert_eq!(controls(&mut start(), "confirm"), [Control::Char('é')]);
    assert_eq!(fs::read_to_string(&path).unwrap(), annotated);
}

#[test]
fn a_bad_file_says_why_and_changes_nothing() {
    let mut game = game_with_actions([]);
    let before = bindings(&mut game).export();
    let mut error = |text| bindings(&mut game).import(text).unwrap_err().to_string();
    assert_eq!(
        error("(version: 2, pads: [])"),
        "it has format version 2, and this program reads up to 1"
    );
    assert!(
        error("(version: 1,\nactions: {\"confirm\": {Press: [Key(Nope)]}})")
            .starts_with("line 2, column")
    );
    assert_eq!(bindings(&mut game).export(), before);
}

#[test]
fn a_hint_follows_the_binding_and_the_device_last_used() {
    let mut game = game_with_actions([]);
    let labels = |game: &mut Harness| {
        let read = |hints: Hints| {
            ["move", "confirm"].map(|action| hints.label(action).unwrap_or_default())
        };
        game.step(1).world_mut().run_system_once(read).unwrap()
    };
    assert_eq!(labels(&mut game), ["↑←↓→", "Enter"]);
    assert_eq!(
        labels(game.send(DeviceEvent::PadButton(0, GamepadButton::North, 1.0))),
        ["Left stick", "A"]
    );
    bindings(&mut game)
        .rebind("confirm", Lane::Press, [Key(KeyCode::KeyE)])
        .unwrap();
    assert_eq!(labels(game.down(KeyCode::KeyQ)), ["↑←↓→", "E"]);
}
