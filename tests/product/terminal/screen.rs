//! What the terminal shows, and that it is given back.

use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage::core::RendererApp;
use glyphstage::input::{InputFrame, Pointer};
use glyphstage::prelude::*;
use glyphstage::replay::Recording;
use vt100::Color::{Default, Idx, Rgb};

use super::session::{Session, command};
use crate::support::{PROGRAM, wait_until};

fn write_game(folder: &Path, scene: &str) {
    std::fs::write(folder.join("game.ron"), "Game(grid: (80, 24))").unwrap();
    std::fs::write(folder.join("main.scene.ron"), scene).unwrap();
}

#[test]
fn the_grid_follows_resizes_down_to_nothing_and_back() {
    let session = Session::start("play yard", None);
    let whole = wait_until(|| session.rows(), |rows| rows[23].len() == 80);
    session.resize(20, 6);
    let shrunk = [
        "####################",
        "##..................",
        "##..................",
        "##...@..............",
        "##..................",
        "Coins: 0............",
    ];
    wait_until(|| session.rows(), |rows| *rows == shrunk);
    session.resize(0, 0);
    wait_until(|| session.rows(), |rows| *rows == [""]);
    session.resize(90, 28);
    let inset = whole.iter().map(|row| format!("     {row}"));
    let margin = || vec![String::new(); 2];
    let centred = [margin(), inset.collect(), margin()].concat();
    wait_until(|| session.rows(), |rows| *rows == centred);
    session.resize(80, 24);
    wait_until(|| session.rows(), |rows| *rows == whole);
}

#[test]
fn colour_degrades_to_what_the_terminal_has() {
    let folder = tempfile::tempdir().unwrap();
    let scene = r#"Scene(actors: [(components: [HudText(text: "<fg=#d70000;options=bold>red")])])"#;
    write_game(folder.path(), scene);
    for (variable, value, color) in [
        ("COLORTERM", "truecolor", Rgb(215, 0, 0)),
        ("TERM", "xterm-256color", Idx(160)),
        ("TERM", "linux", Idx(1)),
        ("NO_COLOR", "1", Default),
    ] {
        let mut play = command(PROGRAM, "play");
        play.arg(folder.path());
        play.env(variable, value);
        let session = Session::of(play);
        session.wait_for("red");
        let cell = session.screen().cell(0, 0).cloned().unwrap();
        assert_eq!((cell.fgcolor(), cell.bold()), (color, true));
    }
}

#[test]
fn a_signal_to_end_restores_the_terminal() {
    for signal in ["TERM", "HUP", "INT"] {
        let mut session = Session::start("play yard", None);
        session.wait_for("Coins: 0");
        session.signal(signal);
        assert_eq!(session.finish(), 0);
        session.assert_restored();
    }
}

#[test]
fn a_shell_can_suspend_the_game_and_bring_it_back() {
    let mut session = Session::of(command("/bin/sh", "-i"));
    session.send(&format!("'{PROGRAM}' play yard\n"));
    let before = wait_until(|| session.rows(), |rows| rows[23].len() == 80);
    session.send("\x1a");
    session.assert_restored();
    session.wait_for("Stopped");
    session.send("fg\n");
    wait_until(|| session.rows(), |rows| *rows == before);
    session.send("\x03");
    session.assert_restored();
}

#[test]
fn a_terminal_that_does_not_read_loses_frames_but_no_ticks_or_keys() {
    let folder = tempfile::tempdir().unwrap();
    let [red, blue] = ["<fg=red>x</><bg=green>y</>", "<fg=blue>z</><bg=red>w</>"]
        .map(|pair| format!("{}\n", pair.repeat(40)).repeat(24));
    let scene = format!(
        r#"Scene(actors: [
            (components: [Glyph(anchor: Center), SpriteAnimation(clips: {{"a": (glyphs: [{red:?}, {blue:?}], fps: 60)}})]),
            (components: [PauseOn, HudText(text: "Paused", when_paused: true)]),
        ])"#
    );
    write_game(folder.path(), &scene);
    let file = folder.path().join("stalled.replay");
    let mut play = command(PROGRAM, "play . --record stalled.replay");
    play.cwd(folder.path());
    let mut session = Session::of(play);
    session.wait_for("xyxy");

    let emulator = session.emulator.clone();
    let stall = emulator.lock().unwrap();
    let ticks = || Recording::open(&file).map_or(0, |recording| recording.ticks());
    let so_far = ticks();
    wait_until(ticks, |&ticks| ticks > so_far + 60);
    session.send(&"\x1b[27u".repeat(5));
    wait_until(ticks, |&ticks| ticks > so_far + 120);
    drop(stall);
    session.wait_for("Paused");
}

#[test]
fn the_trace_follows_each_key_to_its_frame() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut play = command(PROGRAM, "play yard");
    play.env("GLYPHSTAGE_TRACE", file.path());
    let mut session = Session::of(play);
    session.wait_for("Coins: 0");
    session.send("sx");
    let read = || std::fs::read_to_string(&file).unwrap();
    for line in wait_until(read, |text| text.matches('\n').count() == 2).lines() {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        let times = ["read_us", "tick_us", "compose_us", "write_us"]
            .map(|stage| line[stage].as_u64().unwrap());
        assert!(times.is_sorted() && line["kind"] == "key", "{line}");
    }
}

const IS_HOST: &str = "PLAY_AS_HOST";

/// Shows the mouse and focus, logs, and fails as it is told to.
fn obey(
    (frame, pointer): (Res<InputFrame>, Res<Pointer>),
    mut hud: Single<&mut HudText>,
    mut exit: MessageWriter<AppExit>,
) {
    if let Some(cell) = pointer.cell().filter(|_| pointer.just_pressed()) {
        warn!("a line for the log");
        hud.text = format!("clicked {}", *cell);
    } else if frame.focus_lost() {
        hud.text = "unfocused".into();
    }
    assert!(frame.text() != "p", "the game's own bug");
    if frame.text() == "e" {
        exit.write(AppExit::from_code(7));
    }
}

fn play_as_host() -> ! {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GlyphstagePlugins))
        .insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(10)))
        .add_systems(Simulation, obey.in_set(Phase::Input));
    app.world_mut()
        .spawn(HudText::new("ready", GridPlace::TopLeft));
    app.install_renderer("terminal").unwrap();
    std::process::exit(match app.run() {
        AppExit::Success => 0,
        AppExit::Error(status) => status.get().into(),
    })
}

/// Runs itself again in a pseudo-terminal, as a game with Rust of its own.
#[test]
fn a_hosts_game_hears_the_mouse_logs_aside_and_fails_readably() {
    if std::env::var_os(IS_HOST).is_some() {
        play_as_host();
    }
    for (key, status, message) in [("p", 101, "the game's own bug"), ("e", 7, "The log is in")] {
        let home = tempfile::tempdir().unwrap();
        let mut host = command(
            std::env::current_exe().unwrap(),
            "a_hosts_game_hears --nocapture",
        );
        host.env(IS_HOST, "1");
        host.env("HOME", home.path());
        let mut session = Session::of(host);
        session.wait_for("ready");
        session.send("\x1b[<0;5;3M\x1b[<0;5;3m");
        assert_eq!(session.wait_for("clicked").concat(), "clicked [4, 2]");
        session.send("\x1b[O");
        session.wait_for("unfocused");
        session.send(key);
        assert_eq!(session.finish(), status);
        session.assert_restored();
        session.wait_for(message);
        if cfg!(target_os = "linux") {
            let log = home.path().join(".local/state/glyphstage/terminal.log");
            assert!(
                std::fs::read_to_string(log)
                    .unwrap()
                    .contains("a line for the log")
            );
        }
    }
}

#[test]
fn ctrl_z_stops_a_wrapper_too_and_a_stopped_game_can_be_killed() {
    let mut session = Session::of(command("/bin/bash", "--norc -i"));
    session.send(&format!("/bin/sh -c \"'{PROGRAM}' play yard; :\"\n"));
    session.wait_for("Coins: 0");
    session.send("\x1a");
    session.wait_for("Stopped");
    session.send("fg\n");
    session.wait_for("Coins: 0");
    session.send("\x03");
    wait_until(|| session.screen().alternate_screen(), |is_shown| !is_shown);

    let mut session = Session::of(command("/bin/bash", "--norc -i"));
    session.send(&format!("set -b; '{PROGRAM}' play yard\n"));
    session.wait_for("Coins: 0");
    session.send("\x1a");
    session.wait_for("Stopped");
    session.send("kill %1\n");
    session.wait_for("Done");
}

#[test]
fn with_no_shell_to_come_back_from_ctrl_z_does_nothing() {
    let mut session = Session::start("play yard", None);
    session.wait_for("Coins: 0");
    session.send("\x1a\x1b[27u");
    session.wait_for("Paused");
    session.send("\x03");
    assert_eq!(session.finish(), 0);
}

#[cfg(all(feature = "window", target_os = "linux"))]
#[test]
fn with_a_display_but_no_gpu_the_game_says_so_and_plays_in_the_terminal() {
    let mut play = command(PROGRAM, "play yard");
    play.env("WAYLAND_DISPLAY", "none");
    play.env("WGPU_BACKEND", "dx12");
    let mut session = Session::of(play);
    session.wait_for("no usable GPU");
    session.send("\x03");
    assert_eq!(session.finish(), 0);
}
