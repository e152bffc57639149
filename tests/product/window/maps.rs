//! Maps in the window, pixel by pixel.

use bevy::prelude::*;
use image::{Rgb, RgbImage};

use super::desktop::{Desktop, Owned, Picture};
use super::pixels::write_game;
use crate::support::wait_until;

const PAPER: [u8; 3] = glyphstage::cells::CellColor::DEFAULT_BACKGROUND;
const RED: [u8; 3] = [0xFF, 0, 0];
const GREEN: [u8; 3] = [0, 0xFF, 0];
const BLUE: [u8; 3] = [0, 0, 0xFF];
const WHITE: [u8; 3] = [0xFF; 3];

/// Frames 6 and 8 are red and green, with white all round them. What lies beneath is blue.
fn chequers(zoom: f32) -> String {
    let row = |y: usize| format!("{:?},", ["rg", "gr"][y % 2].repeat(128));
    let rows: String = (0..256).map(row).collect();
    format!(
        r#"Scene(
            camera: (follow: "drift", zoom: {zoom}),
            maps: [
                (tile_size: (4096, 4096), legend: {{'.': (glyph: "<bg=#0000ff> ")}}, rows: ["."]),
                (sheet: "sheet.png", legend: {{'r': (frame: 6), 'g': (frame: 8)}}, rows: [{rows}]),
            ],
            actors: [(id: "drift", at: (1500, -1500), components: [Motion(direction: (1, -0.73), speed: 7.3)])],
        )"#
    )
}

#[test]
#[ignore = "needs Xvfb"]
fn no_neighbour_or_gap_shows_between_tiles() {
    let (desktop, folder) = (Desktop::new(480, 300), tempfile::tempdir().unwrap());
    let sheet = RgbImage::from_fn(80, 48, |x, y| match (x / 16, y / 16) {
        (1, 1) => Rgb(RED),
        (3, 1) => Rgb(GREEN),
        _ => Rgb(WHITE),
    });
    sheet.save(folder.path().join("sheet.png")).unwrap();
    for (zoom, snaps) in [(0.37, false), (1.0, false), (1.3, true), (2.77, false)] {
        let settings = format!("grid: (40, 12), cell_size: (8, 16), pixel_snap: {snaps}");
        write_game(folder.path(), &settings, &chequers(zoom));
        let _game = Owned(desktop.program("play", folder.path()).spawn().unwrap());
        wait_until(|| desktop.picture(), |it| it.bounds(&[RED]).is_some());
        for width in [320, 477, 333, 211] {
            desktop.tool(&format!(
                "xdotool search --name Test windowsize {width} 299"
            ));
            let is_resized = |it: &Picture| {
                let shown = it.bounds(&[RED, GREEN]);
                shown.is_some_and(|area| area.width().abs_diff(width) < 40 && area.min.y > 0)
            };
            wait_until(|| desktop.picture(), is_resized);
            for _ in 0..4 {
                let picture = desktop.picture();
                let allowed = [RED, GREEN, PAPER, [0; 3]];
                let mut pixels = picture.0.enumerate_pixels();
                let is_clean =
                    pixels.all(|(x, y, _)| allowed.iter().any(|&it| picture.is(x, y, it)));
                assert!(is_clean, "at zoom {zoom} and width {width}: {picture:?}");
            }
        }
    }
}

/// The camera shows world point (x, −y) at pixel (x, y). `hero.png` is red and then magenta.
const LAYERS: &str = r##"Scene(
    camera: (at: (160, -96)),
    maps: [
        (sheet: "hero.png", frame_size: (24, 12), legend: {'a': (frame: 0, flip_x: true), 'd': (frame: 0, flip_diagonal: true)}, rows: ["ad"]),
        (at: (48, 0), sheet: "hero.png", frame_size: (12, 12), legend: {'~': (frames: [0, 1], fps: 2)}, rows: ["~"]),
        (at: (96, 0), depth: 1, legend: {'#': (glyph: "<bg=#00ff00> ")}, rows: ["#"]),
        (at: (40, -100), geometry: PointyHex(radius: 30), legend: {'b': (color: "#0000ff")}, rows: ["b"]),
    ],
    actors: [(at: (112, -8), components: [Renderable(size: (16, 8), color: "#ffffff")])],
)"##;

#[test]
#[ignore = "needs Xvfb"]
fn flips_layers_animation_and_hexagons_are_drawn() {
    const MAGENTA: [u8; 3] = [0xFF, 0, 0xFF];
    let (desktop, folder) = (Desktop::new(320, 192), tempfile::tempdir().unwrap());
    write_game(folder.path(), "grid: (40, 12), cell_size: (8, 16)", LAYERS);
    let _game = Owned(desktop.program("play", folder.path()).spawn().unwrap());
    let is_drawn =
        |it: &Picture| it.is(2, 2, MAGENTA) && it.is(40, 100, BLUE) && it.is(116, 8, WHITE);
    let picture = wait_until(|| desktop.picture(), is_drawn);
    assert!(picture.is(14, 2, RED), "{picture:?}");
    assert!(picture.is(30, 2, RED) && picture.is(18, 14, MAGENTA));
    assert_eq!(picture.bounds(&[WHITE]), Some(URect::new(112, 4, 120, 12)));
    assert_eq!(picture.bounds(&[BLUE]), Some(URect::new(14, 70, 66, 130)));
    assert!(picture.is(16, 73, PAPER));
    for frame in [RED, MAGENTA, RED] {
        wait_until(|| desktop.picture(), |it| it.is(56, 8, frame));
    }
}
