//! The program in a pseudo-terminal of 80×24.

mod screen;
mod session;

use std::path::Path;
use std::time::Duration;

use glyphstage::replay::{Ending, Recording};
pub(crate) use session::{Session, command};

use crate::support::{Run, program, wait_until};

/// How a terminal with the kitty protocol answers the probe, and reports the arrow keys.
const KITTY_ANSWER: &str = "\x1b[?31u";
const PRESS_UP_AND_RIGHT: &str = "\x1b[1;1:1A\x1b[1;1:1C";
const RELEASE_UP_AND_RIGHT: &str = "\x1b[1;1:3A\x1b[1;1:3C";

/// Slides along the top wall, over both coins, and pushes the crate into the far corner.
pub(crate) fn play_the_yard(file: &Path) {
    let mut session = Session::start("play yard --record", Some(file));
    let rows = session.wait_for("Coins: 0");
    assert_eq!(
        rows[..4],
        [
            "################################################################################",
            "##...................$.......$..........[]......................................",
            "##..............................................................................",
            "##...@..........................................................................",
        ]
    );
    session.send(KITTY_ANSWER);
    session.send(PRESS_UP_AND_RIGHT);
    session.wait_for("Coins: 2");
    session.wait_for(
        "...........................................................................@[]##",
    );
    session.send(RELEASE_UP_AND_RIGHT);
    session.send("\x1b[27u\x1b[27;1:3u");
    session.wait_for("Paused");
    session.send("\x1b[99;5u");
    assert_eq!(session.finish(), 0);
    session.assert_restored();
}

#[test]
fn a_session_with_real_releases_plays_and_verifies_headless() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("terminal.replay");
    play_the_yard(&file);
    assert_eq!(Recording::open(&file).unwrap().ending(), Ending::Clean);
    Run::of(program("replay --verify").arg(&file)).assert_ends(0, "ticks match");
}

#[test]
fn a_terminal_that_never_answers_plays_by_taps_and_repeats() {
    let mut session = Session::start("play yard", None);
    session.wait_for("Coins: 0");
    session.send("\x1b[B");
    wait_until(
        || session.rows(),
        |rows| rows[4..12].iter().any(|row| row.starts_with("##...@")),
    );
    let repeat = || {
        session.send("wd");
        std::thread::sleep(Duration::from_millis(20));
        session.rows()
    };
    wait_until(repeat, |rows| rows[1].ends_with("@[]##"));
    session.send("\x03");
    assert_eq!(session.finish(), 0);
    session.assert_restored();
}

#[test]
fn a_paste_moves_nothing() {
    let mut session = Session::start("play yard", None);
    let before = session.wait_for("Coins: 0");
    session.send(&format!(
        "\x1b[200~{}\x1b[201~\x1b[27u",
        "dddd\x1b[C".repeat(20_000)
    ));
    assert_eq!(session.wait_for("Paused")[..4], before[..4]);
}

#[test]
fn a_killed_game_leaves_a_recording_that_plays() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("killed.replay");
    let mut session = Session::start("play yard --record", Some(&file));
    wait_until(
        || Recording::open(&file).map_or(0, |recording| recording.ticks()),
        |&ticks| ticks > 0,
    );
    session.signal("KILL");
    session.finish();
    Run::of(program("replay --verify").arg(&file)).assert_ends(0, "the game was killed");
}

#[test]
fn a_headless_recording_plays_in_the_terminal() {
    let mut session = Session::start("replay golden-v5.replay", None);
    session.wait_for("Coins: 2");
    assert_eq!(session.finish(), 0);
    session.wait_for("all 600 ticks match");
}

#[test]
fn a_games_text_is_never_a_control_sequence() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("sly.scene.ron");
    let scene =
        r#"Scene(actors: [(components: [HudText(text: "a\u{1b}[?1049lb\u{9b}2Jc\u{7}end")])])"#;
    std::fs::write(&file, scene).unwrap();
    let session = Session::start("play", Some(&file));
    // The emulator leaves out the replacement characters.
    assert_eq!(
        session.wait_for("end")[0].replace(['\u{FFFD}', ' '], ""),
        "a[?1049lb2Jcend"
    );
    assert!(session.screen().alternate_screen());
}
