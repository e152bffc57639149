//! The crate in `host-example`, played with a mouse and keys.

use std::path::Path;
use std::process::Command;

use super::desktop::{Desktop, Owned, Picture};
use crate::support::wait_until;

const BUTTON: [u8; 3] = [0x3c, 0x5a, 0x96];
const HERO: [u8; 3] = [0xe6, 0x46, 0x3c];
const GARDENER: [u8; 3] = [0xb0, 0x88, 0xe0];
const SPARK: [u8; 3] = [0xff, 0xe0, 0x60];
const DIALOGUE: [u8; 3] = [0x60, 0xff, 0xff];

#[test]
#[ignore = "needs Xvfb, and builds the example"]
fn a_game_with_its_own_menu_states_camera_and_input_map_plays() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("host-example");
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut build = Command::new(env!("CARGO"));
    // With `bevy_ui`, all of Bevy is built again, and this halves the time.
    build
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .env("CARGO_INCREMENTAL", "0");
    assert!(
        build
            .args(["build", "--locked", "--target-dir"])
            .arg(target)
            .current_dir(&example)
            .status()
            .unwrap()
            .success()
    );

    let desktop = Desktop::new(640, 384);
    let mut command = Command::new(target.join("debug/orchard"));
    command
        .env("DISPLAY", &desktop.display)
        .env("WINIT_X11_SCALE_FACTOR", "1")
        .env("BEVY_ASSET_ROOT", &example);
    let log = tempfile::NamedTempFile::new().unwrap();
    let _game = Owned(command.stderr(log.reopen().unwrap()).spawn().unwrap());
    let wait_for = |is_right: &dyn Fn(&Picture) -> bool| wait_until(|| desktop.picture(), is_right);
    let shows = |picture: &Picture, color| picture.bounds(&[color]).is_some();
    let click = |x: u32, y: u32| {
        desktop.tool(&format!(
            "xdotool mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.3 mouseup 1 sleep 0.3"
        ))
    };
    let in_menu = |picture: &Picture| picture.is(320, 180, BUTTON) && !shows(picture, GARDENER);

    wait_for(&in_menu);
    desktop.tool("xdotool search --sync --name Orchard windowfocus --sync");
    click(320, 180);
    let start = wait_for(&|picture| {
        shows(picture, HERO) && shows(picture, GARDENER) && !picture.is(320, 180, BUTTON)
    });

    // The host's button lies over the world, where a click leaves a spark.
    click(20, 12);
    assert!(!shows(
        &wait_for(&|picture| picture.is(320, 180, BUTTON)),
        SPARK
    ));
    click(320, 180);
    assert!(!shows(
        &wait_for(&|picture| !picture.is(320, 180, BUTTON)),
        SPARK
    ));
    click(200, 300);
    let spark = wait_for(&|picture| shows(picture, SPARK));
    assert!(spark.is(200, 300, SPARK), "{spark:?}");

    // The gardener stops the hero, and speaks.
    desktop.tool("xdotool keydown d");
    wait_for(&|picture| shows(picture, DIALOGUE));
    desktop.tool("xdotool keyup d");

    click(20, 12);
    wait_for(&|picture| picture.is(320, 230, BUTTON));
    click(320, 230);
    wait_for(&in_menu);
    click(320, 180);
    let places =
        |picture: &Picture| [HERO, GARDENER, SPARK, DIALOGUE].map(|color| picture.bounds(&[color]));
    wait_for(&|picture| places(picture) == places(&start));
    let log = std::fs::read_to_string(log.path()).unwrap();
    assert!(!log.contains("ERROR"), "{log}");
}
