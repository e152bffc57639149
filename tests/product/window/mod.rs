//! The program in a real window, each test on an X server of its own.

mod desktop;
mod host_cameras;
mod host_example;
mod maps;
mod pixels;
mod raster;

use std::path::Path;

use bevy::prelude::*;
use desktop::{Desktop, Owned, Picture, in_the_font};
use glyphstage::replay::Recording;

use crate::support::{Run, program, wait_until};

const WALL: [u8; 3] = [0x80, 0x80, 0x80];
const FLOOR: [u8; 3] = [0x20, 0x40, 0x20];
const HERO: [[u8; 3]; 2] = [[0xFF, 0, 0], [0xFF, 0, 0xFF]];
const CRATE: [u8; 3] = [0, 0, 0xFF];
const COIN: [u8; 3] = [0xFF, 0xFF, 0];
const COIN_COUNT: UVec2 = uvec2(56, 368);

#[test]
#[ignore = "needs Xvfb"]
fn a_session_in_a_window_plays_and_verifies_elsewhere() {
    let (desktop, folder) = (Desktop::new(640, 384), tempfile::tempdir().unwrap());
    let file = folder.path().join("window.replay");
    let game = Owned(
        desktop
            .program("play yard --record", &file)
            .spawn()
            .unwrap(),
    );
    let start = wait_until(
        || desktop.picture(),
        |picture| {
            let has_text = picture.ink(COIN_COUNT).contains(&true);
            has_text && picture.is(8, 8, WALL) && picture.bounds(&HERO).is_some()
        },
    );
    assert!(start.is(8, 200, WALL) && start.is(24, 200, FLOOR) && start.is(639, 200, FLOOR));
    assert_eq!(start.bounds(&HERO), Some(URect::new(34, 50, 46, 62)));
    assert_eq!(start.bounds(&[CRATE]), Some(URect::new(320, 16, 336, 32)));
    assert!(start.is(168, 24, COIN) && start.is(232, 24, COIN));
    assert_eq!(start.ink(COIN_COUNT), in_the_font('0'));
    for frame in HERO {
        wait_until(|| desktop.picture(), |picture| picture.is(40, 56, frame));
    }

    desktop.tool("xdotool search --sync --name Yard windowfocus --sync keydown Up keydown Right");
    let in_the_corner =
        |picture: &Picture| picture.bounds(&HERO) == Some(URect::new(596, 16, 608, 28));
    let end = wait_until(|| desktop.picture(), in_the_corner);
    assert_eq!(end.bounds(&[CRATE]), Some(URect::new(608, 16, 624, 32)));
    assert!(end.is(8, 200, FLOOR) && end.is(632, 200, WALL));
    assert_eq!(end.ink(COIN_COUNT), in_the_font('2'));

    let flushed = || Recording::open(&file).unwrap().ticks();
    let so_far = flushed();
    wait_until(flushed, |&ticks| ticks > so_far);
    drop(game);
    Run::of(program("replay --verify").arg(&file)).assert_ends(0, "ticks match");
    #[cfg(feature = "terminal")]
    {
        let mut terminal = crate::terminal::Session::start("replay", Some(&file));
        terminal.wait_for("Coins: 2");
        assert_eq!(terminal.finish(), 0);
    }
}

#[cfg(feature = "terminal")]
#[test]
#[ignore = "needs Xvfb"]
fn a_session_in_a_terminal_verifies_in_a_window() {
    let (desktop, folder) = (Desktop::new(640, 384), tempfile::tempdir().unwrap());
    let file = folder.path().join("terminal.replay");
    crate::terminal::play_the_yard(&file);
    Run::of(&mut desktop.program("replay --renderer window", &file)).assert_ends(0, "ticks match");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_window_that_cannot_open_says_what_to_install() {
    let desktop = Desktop::new(640, 384);
    let play = || desktop.program("play", Path::new("yard"));
    let no_driver = Run::of(
        play()
            .env("VK_ICD_FILENAMES", "none")
            .env("WGPU_BACKEND", "vulkan"),
    );
    no_driver.assert_ends(1, "mesa-vulkan-drivers");
    Run::of(play().env("DISPLAY", "nonsense")).assert_ends(1, "the display cannot be opened");
}
