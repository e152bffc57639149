//! Each widget, by the keys.

use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, Keystroke};
use glyphstage::prelude::*;

use super::{Player, game};

/// A game whose one widget, `it`, has the focus.
fn with(widget: &str) -> Harness {
    game(
        20,
        6,
        &format!(r#"(id: "it", components: [{widget}, AutoFocus])"#),
    )
}

#[test]
fn a_bar_shows_any_that_it_has_and_any_that_it_lacks() {
    for (value, row) in [
        (0, "░░░░"),
        (1, "▏░░░"),
        (625, "██▌░"),
        (999, "███▉"),
        (2000, "████"),
    ] {
        with(&format!("Bar(value: {value}, max: 1000, width: 4)")).shows(&[row]);
    }
}

#[test]
fn a_checkbox_changes_and_then_commits() {
    let mut game = with(r#"Checkbox(label: "Sound")"#);
    game.shows(&["> [ ] Sound"])
        .does("key Enter")
        .shows(&["> [x] Sound"]);
    assert_eq!(
        game.heard(),
        ["it changed Bool(true)", "it committed Bool(true)"]
    );
    game.actor("it").get_mut::<ui::Checkbox>().unwrap().checked = false;
    assert_eq!(game.step(3).heard(), ["it changed Bool(false)"]);
}

#[test]
fn a_slider_keeps_to_its_steps_and_its_ends() {
    let mut game = with("Slider(max: 1, step: 0.1, width: 15)");
    game.does("key Right; key Right; key Right")
        .shows(&["> ━━━█─────── 0.3"]);
    assert_eq!(game.heard().last().unwrap(), "it committed Number(0.3)");
    game.does("key End").heard();
    assert_eq!(game.does("key Right").heard(), [""; 0]);
}

#[test]
fn a_select_cycles_and_lists_its_options() {
    let mut game = with(r#"Select(options: ["Oak", "Elm", "Yew"], width: 11)"#);
    game.does("key Left").shows(&["> ‹   Yew   ›"]).heard();
    game.does("key Enter; key Up").shows(&[
        "  ‹   Yew   ›",
        "  ┌─────────┐",
        "  │   Oak   │",
        "  │ > Elm   │",
        "  │   Yew   │",
        "  └─────────┘",
    ]);
    game.does("key Enter").shows(&["> ‹   Elm   ›"]);
    assert_eq!(game.heard().last().unwrap(), "it committed Index(1)");
    game.does("key Enter; key Down; key Escape")
        .shows(&["> ‹   Elm   ›"]);
    assert_eq!(game.heard().last().unwrap(), "it cancelled");
}

#[test]
fn a_menu_list_keeps_its_cursor_in_view() {
    let mut game = with(r#"MenuList(items: ["a", "b", "c", "d", "e"]), Layout(height: Cells(2))"#);
    game.does("key Down; key Down").shows(&["  b  █", "> c  │"]);
    game.does("key End; key Down")
        .shows(&["> a  █", "  b  │"])
        .heard();
    assert_eq!(game.does("key Enter").heard(), ["it committed Index(0)"]);
}

#[test]
fn text_is_edited_by_grapheme_and_is_never_markup() {
    let mut game = with("TextInput(width: 18)");
    game.does("type cafe\u{301}👨‍👩‍👧!; key Left; key Backspace; key Backspace; key Home; type <info>");
    game.shows(&["> <info>caf!"]);
    assert_eq!(game.heard(), [""; 0]);
    assert_eq!(
        game.does("key Enter").heard()[1],
        r#"it committed Text("<info>caf!")"#
    );
    game.does("key Ctrl+Backspace; type x; key Escape")
        .shows(&["> <info>caf!"]);
    assert_eq!(game.heard(), ["it cancelled"]);
}

#[test]
fn a_paste_is_cleaned_and_cut_to_the_limit() {
    let mut game = with("TextInput(max_length: 8)");
    game.sends([DeviceEvent::Text("a\r\nb\x1b[2Jlonger".into())])
        .shows(&["> a b[2Jlo"]);
}

#[test]
fn an_input_methods_text_shows_but_counts_only_once_it_is_settled() {
    let mut game = with("TextInput");
    game.sends([DeviceEvent::Composing("にほ".into())])
        .shows(&["> にほ"]);
    assert_eq!(game.does("key Enter").heard(), [""; 0]);
    game.sends([DeviceEvent::Text("日本".into())])
        .shows(&["> 日本"]);
    assert_eq!(
        game.does("key Enter").heard()[1],
        r#"it committed Text("日本")"#
    );
}

#[test]
fn typing_never_moves_the_player_even_with_the_key_still_down_afterwards() {
    let mut game = with("TextInput");
    let key = Keystroke::typing('d');
    game.sends([DeviceEvent::KeyDown(key), DeviceEvent::Text("d".into())]);
    game.does("wait 10; key Enter; key Escape; wait 10")
        .shows(&["  d"]);
    assert_eq!(game.position("hero"), Vec2::ZERO);
    game.sends([DeviceEvent::KeyUp(key), DeviceEvent::KeyDown(key)]);
    assert!(game.step(5).position("hero").x > 0.0);
}

#[test]
fn a_number_is_stepped_or_typed_and_nonsense_is_dropped() {
    let mut game = with("NumberInput(value: 5, max: 20, width: 10)");
    game.does("key Right").shows(&["> 6    -  +"]);
    game.does("type 99; key Enter")
        .shows(&["> 20   -  +"])
        .heard();
    game.does("type lots; key Enter").shows(&["> 20   -  +"]);
    assert_eq!(game.heard(), ["it cancelled"]);
}

#[test]
fn what_is_read_only_takes_the_focus_and_what_is_disabled_does_not() {
    let mut game = with("Checkbox, ReadOnly");
    game.does("key Enter; click 3 0").shows(&["> [ ]"]);
    game.actor("it")
        .remove::<ui::ReadOnly>()
        .insert(ui::InputDisabled);
    game.does("key Tab; key Enter; click 3 0").shows(&["  [ ]"]);
    assert_eq!(game.heard(), [""; 0]);
}

#[test]
fn escaped_text_shows_as_it_is() {
    let text = "<info>{coins}</> {key:move}";
    let mut game = game(40, 1, "");
    game.world_mut()
        .spawn(ui::Label::new(StyledText::escape(text)));
    game.step(1).shows(&[text]);
}
