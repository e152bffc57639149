//! The ready-made pieces.

use bevy::prelude::*;
use glyphstage::core::PlayerSettings;
use glyphstage::input::{DeviceEvent, Keystroke};
use glyphstage::prelude::*;

use super::{Player, game};
use crate::support::{clock, source};

fn calm(game: &mut Harness) {
    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .reduced_motion = true;
}

#[test]
fn dialogue_types_and_each_press_has_one_effect() {
    let speech = r#"(id: "it", components: [Dialogue(speaker: "Ann", pages: ["Good morning", "Tea?"], choices: ["Yes", "No"])])"#;
    let mut game = game(18, 7, speech);
    let page = |first, last| {
        [
            "",
            "",
            "╔═ Ann ══════════╗",
            first,
            "║                ║",
            last,
            "╚════════════════╝",
        ]
    };
    game.step(12)
        .shows(&page("║ Good           ║", "║                ║"));
    game.does("key Enter")
        .shows(&page("║ Good morning   ║", "║               ▼║"));
    game.does("key Enter; key Enter; key Down").shows(&[
        "╔═ Ann ══════════╗",
        "║ Tea?           ║",
        "║                ║",
        "║                ║",
        "║   Yes          ║",
        "║ > No           ║",
        "╚════════════════╝",
    ]);
    assert_eq!(
        game.does("key Enter").shows(&[]).heard().last().unwrap(),
        "it committed Index(1)"
    );
}

#[test]
fn dialogues_take_turns_and_a_long_page_comes_in_parts() {
    let mut game = game(
        8,
        5,
        r#"Dialogue(pages: ["a\nb\nc\nd"], speed: 0), Dialogue(pages: ["e"], speed: 0)"#,
    );
    for first in ["║ a    ║", "║ d    ║", "║ e    ║"] {
        assert_eq!(game.step(1).rows()[1], first);
        game.does("click 3 2");
    }
    game.shows(&[]);
}

#[test]
fn toasts_slide_in_one_at_a_time_and_reduced_motion_skips_the_slide() {
    let mut game = game(10, 3, "");
    for text in ["one", "two"] {
        game.world_mut()
            .resource_mut::<ui::Toasts>()
            .show(ui::Toast::new(text).lasting(1.0));
    }
    game.step(3)
        .shows(&["     ╭────", "     │ one", "     ╰────"]);
    calm(&mut game);
    game.shows(&["╭────────╮", "│ one    │", "╰────────╯"]);
    assert_eq!(game.step(80).rows()[1], "│ two    │");
    game.step(90).shows(&[]);
}

#[test]
fn the_log_keeps_to_its_end_unless_it_is_scrolled_back() {
    let log =
        r#"(id: "log", components: [MessageLog(messages: ["a", "b"]), Layout(height: Cells(2))])"#;
    let mut game = game(10, 3, log);
    let push = |game: &mut Harness, text| {
        game.actor("log")
            .get_mut::<ui::MessageLog>()
            .unwrap()
            .push(text);
    };
    push(&mut game, "c");
    game.step(1).shows(&["b │", "c ┃"]).does("wheel 0 0 -1");
    push(&mut game, "d");
    game.step(1).shows(&["a ┃", "b │"]);
}

#[test]
fn a_scene_changes_behind_its_transition_or_at_once_with_reduced_motion() {
    let files = [
        ("game.ron", "Game(grid: (8, 1))"),
        ("main.scene.ron", r#"Scene(ui: [Label(text: "old room")])"#),
        ("next.scene.ron", r#"Scene(ui: [Label(text: "new room")])"#),
    ];
    let mut game = Harness::new(&source(&files), ()).unwrap();
    let go = |game: &mut Harness, id, how| {
        game.world_mut()
            .resource_mut::<Scenes>()
            .go_to(SceneChange::to(id).behind(how));
    };
    go(&mut game, "next", ui::TransitionKind::Wipe);
    game.step(7)
        .shows(&["████room"])
        .step(8)
        .shows(&["████████"])
        .step(15)
        .shows(&["new room"]);
    go(&mut game, "main", ui::TransitionKind::Fade);
    game.step(7)
        .shows(&["▓▒▒▓▓▒▒▓"])
        .step(30)
        .shows(&["old room"]);
    calm(&mut game);
    go(&mut game, "next", ui::TransitionKind::Fade);
    game.step(1).shows(&["new room"]);
}

#[test]
fn reduced_motion_holds_the_camera_still() {
    let mut game = game(10, 3, "");
    game.world_mut()
        .spawn((StageCamera::default(), CameraShake::new(20.0, 5.0)));
    assert_ne!(game.step(3).world().resource::<View>().center, Vec2::ZERO);
    calm(&mut game);
    assert_eq!(game.step(1).world().resource::<View>().center, Vec2::ZERO);
}

#[test]
fn the_pause_menu_pauses_and_leads_to_the_settings() {
    let mut game = game(26, 8, "PauseMenu");
    game.does("key Escape").shows(&[
        "╔═ Paused ═══════════════╗",
        "║                        ║",
        "║  > [     Resume     ]  ║",
        "║    [    Settings    ]  ║",
        "║    [    Controls    ]  ║",
        "║    [      Quit      ]  ║",
        "║                        ║",
        "╚════════════════════════╝",
    ]);
    game.does(
        "key Down; key Enter; key Right; key Down; key Right; key Down; key Enter; key Escape",
    );
    let chosen = *game.world().resource::<PlayerSettings>();
    assert_eq!(
        (chosen.light_theme, chosen.text_speed, chosen.reduced_motion),
        (Some(true), 3.0, true)
    );
    assert!(clock(&mut game).is_paused());
    game.does("key Escape; wait 5").shows(&[]);
    assert!(!clock(&mut game).is_paused());
}

#[test]
fn the_controls_screen_rebinds_and_the_hints_follow() {
    let mut game = game(60, 11, "ControlsScreen");
    let key = Keystroke::typing('q');
    game.does("key Enter")
        .sends([DeviceEvent::KeyDown(key), DeviceEvent::KeyUp(key)]);
    game.step(2).shows(&[
        "╔═ Controls ═══════════════════════════════════════════════╗",
        "║                                                          ║",
        "║ Cancel              > [          Q · pad B           ] ┃ ║",
        "║ Confirm               [     Enter, Space · pad A     ] │ ║",
        "║ Move up               [ ↑, W · pad Left stick, D-pad ] │ ║",
        "║                                                          ║",
        "║ Cancel is now Q.                                         ║",
        "║                                                          ║",
        "║   [ Back ]   [ Restore defaults ]                        ║",
        "║                                                          ║",
        "╚═ Enter change  Q back ═══════════════════════════════════╝",
    ]);
    let confirm = game.rows()[3].clone();
    assert_eq!(
        game.does("click 40 3; click 40 3; wait 2").rows()[3].replace('>', " "),
        confirm
    );
    game.does("key Escape");
    assert_ne!(game.rows(), [""; 0]);
    game.sends([DeviceEvent::KeyDown(key)]).shows(&[]);
}

#[test]
fn settings_are_kept_and_a_newer_file_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.ron");
    let open = || {
        let mut game = game(4, 4, "");
        let outcome =
            ui::SettingsFile::open(game.world_mut(), &path).map_err(|error| error.to_string());
        let was_calm = game.world().resource::<PlayerSettings>().reduced_motion;
        calm(&mut game);
        game.step(1);
        outcome.map(|()| was_calm)
    };
    assert_eq!([open(), open()], [Ok(false), Ok(true)]);
    let newer = "Settings(version: 9, volume: 1)";
    std::fs::write(&path, newer).unwrap();
    assert!(open().unwrap_err().contains("format version 9"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), newer);
}

#[test]
fn no_rebinding_puts_the_menus_out_of_reach() {
    use glyphstage::input::Bindings;

    let mut game = game(60, 11, "ControlsScreen");
    let before = game.world().resource::<Bindings>().export();
    for key in [KeyCode::Enter, KeyCode::ArrowDown, KeyCode::ShiftLeft].map(Keystroke::key) {
        game.does("key Enter")
            .sends([DeviceEvent::KeyDown(key), DeviceEvent::KeyUp(key)]);
        assert!(
            game.step(2)
                .rows()
                .concat()
                .contains("Menus would not work"),
            "{key:?}"
        );
    }
    let mut bindings = game.world_mut().resource_mut::<Bindings>();
    assert!(!ui::keep_menus_usable(&mut bindings));
    bindings
        .rebind("confirm", Lane::Press, [Control::Key(KeyCode::Escape)])
        .unwrap();
    assert!(ui::keep_menus_usable(&mut bindings));
    assert_eq!(bindings.export(), before);
}
