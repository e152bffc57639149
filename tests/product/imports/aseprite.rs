//! Aseprite's files, and what it exports.

use std::io::Write;

use bevy::prelude::*;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use glyphstage::pictures::SpriteSheet;
use glyphstage::prelude::*;
use rand::RngExt;

use super::{BLUE, GREEN, RED, source};
use crate::support::{color_at, problems, save_and_load, seeded, swatches};

fn words(all: &[u16]) -> Vec<u8> {
    all.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn dwords(all: &[u32]) -> Vec<u8> {
    all.iter().flat_map(|dword| dword.to_le_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [words(&[text.len() as u16]), text.into()].concat()
}

/// Bytes after their length and a word.
fn sized(word: u16, parts: &[Vec<u8>]) -> Vec<u8> {
    let body = parts.concat();
    [dwords(&[body.len() as u32 + 6]), words(&[word]), body].concat()
}

fn layer(name: &str, is_visible: bool, mode: u16) -> Vec<u8> {
    sized(
        0x2004,
        &[
            words(&[is_visible.into(), 0, 0, 0, 0, mode, 255, 0]),
            text(name),
        ],
    )
}

/// A square of one colour, `inset` from each edge of a frame of 8×8.
fn cel(layer: u16, inset: u16, [red, green, blue]: [u8; 3]) -> Vec<u8> {
    let (side, mut packed) = (
        8 - 2 * inset,
        ZlibEncoder::new(Vec::new(), Compression::fast()),
    );
    packed
        .write_all(&[red, green, blue, 255].repeat((side * side).into()))
        .unwrap();
    sized(
        0x2005,
        &[
            words(&[layer, inset, inset]),
            vec![255],
            words(&[2, 0]),
            vec![0; 5],
            words(&[side, side]),
            packed.finish().unwrap(),
        ],
    )
}

fn tag(name: &str, direction: u8, passes: u16) -> Vec<u8> {
    [
        words(&[0, 2]),
        vec![direction],
        words(&[passes]),
        vec![0; 10],
        text(name),
    ]
    .concat()
}

/// Red, green and blue frames of 50, 100 and 200 ms. The first has a hidden grey square that multiplies.
pub(crate) fn file() -> Vec<u8> {
    let tags = sized(
        0x2018,
        &[
            words(&[2, 0, 0, 0, 0]),
            tag("back", 1, 1),
            tag("sway", 2, 0),
        ],
    );
    let slice = sized(
        0x2022,
        &[
            dwords(&[1, 3, 0]),
            text("box"),
            dwords(&[0, 0, 0, 8, 8, 2, 2, 4, 4, 0, 8]),
        ],
    );
    let first = vec![
        layer("body", true, 0),
        layer("shade", false, 1),
        tags,
        slice,
        cel(0, 0, RED),
        cel(1, 2, [128; 3]),
    ];
    let frames = [
        (50, first),
        (100, vec![cel(0, 0, GREEN)]),
        (200, vec![cel(0, 0, BLUE)]),
    ];
    let frames = frames.map(|(millis, chunks)| {
        sized(
            0xF1FA,
            &[
                words(&[chunks.len() as u16, millis, 0, 0, 0]),
                chunks.concat(),
            ],
        )
    });
    sized(
        0xA5E0,
        &[words(&[3, 8, 8, 32, 1, 0]), vec![0; 110], frames.concat()],
    )
}

fn showing(components: &str, more: Vec<(&'static str, Vec<u8>)>) -> GameSource {
    let files = more.into_iter().chain([("a.aseprite", file())]);
    source(
        &format!(r#"Scene(actors: [(id: "a", components: [{components}])])"#),
        files.collect(),
    )
}

fn colors(game: &mut Harness, ticks: [u64; 5]) -> [[u8; 3]; 5] {
    ticks.map(|ticks| color_at(game.step(ticks), (0.0, 0.0)))
}

#[test]
fn tags_become_clips_with_their_directions_repeats_and_times() {
    let playing = |clip| {
        Harness::new(&showing(&format!(r#"Renderable(source: Sheet(image: "a.aseprite")), SpriteAnimation(playing: "{clip}")"#), vec![]), ()).unwrap()
    };
    let mut game = playing("sway");
    assert_eq!(
        colors(&mut game, [2, 6, 12, 6, 3]),
        [RED, GREEN, BLUE, GREEN, RED]
    );
    save_and_load(&mut game);
    assert_eq!(color_at(game.step(4), (0.0, 0.0)), GREEN);

    let mut game = playing("back");
    assert_eq!(
        colors(&mut game, [11, 6, 3, 9, 60]),
        [BLUE, GREEN, RED, RED, RED]
    );
    assert!(
        game.actor("a")
            .get::<SpriteAnimation>()
            .unwrap()
            .is_finished()
    );
}

#[test]
fn layers_can_be_picked_and_blend_by_their_modes() {
    for (layers, expected) in [
        ("", RED),
        (r#""body", "shade""#, [128, 0, 0]),
        (r#""shade""#, [128; 3]),
    ] {
        let mut game = Harness::new(
            &showing(
                &format!(r#"Renderable(source: Sheet(image: "a.aseprite", layers: [{layers}]))"#),
                vec![],
            ),
            (),
        )
        .unwrap();
        assert_eq!(color_at(&mut game, (0.0, 0.0)), expected, "{layers}");
    }
}

#[test]
fn a_slice_gives_a_pivot_and_a_nine_slice() {
    let art = r#"Renderable(size: (40, 20), source: Sheet(image: "a.aseprite", layers: ["body", "shade"], slice: "box"))"#;
    let mut game = Harness::new(&showing(art, vec![]), ()).unwrap();
    let points = [(1.5, 10.0), (2.5, 10.0), (37.5, 17.5), (37.5, 18.5)];
    assert_eq!(
        points.map(|at| color_at(&mut game, at)),
        [RED, [128, 0, 0], [128, 0, 0], RED]
    );
    assert_ne!(color_at(&mut game, (-0.5, 10.0)), RED);
}

#[test]
fn an_exported_sheet_works_with_its_frames_in_the_order_written() {
    let frame = |x, millis| {
        format!(
            r#"{{"frame": {{"x": {x}, "y": 0, "w": 16, "h": 16}}, "spriteSourceSize": {{"x": 8, "y": 8}}, "sourceSize": {{"w": 32, "h": 32}}, "duration": {millis}}}"#
        )
    };
    let meta = r#""meta": {"image": "a.png", "frameTags": [{"name": "go", "from": 0, "to": 1, "direction": "forward", "repeat": "2"}]}"#;
    for frames in [
        format!(r#"{{"z": {}, "a": {}}}"#, frame(16, 50), frame(0, 100)),
        format!("[{}, {}]", frame(16, 50), frame(0, 100)),
    ] {
        let more = vec![
            (
                "art/a.json",
                format!(r#"{{"frames": {frames}, {meta}}}"#).into(),
            ),
            ("art/a.png", swatches(&[RED, BLUE])),
        ];
        let mut game = Harness::new(
            &showing(
                r#"Renderable(source: Sheet(image: "art/a.json")), SpriteAnimation"#,
                more,
            ),
            (),
        )
        .unwrap();
        assert_eq!(
            colors(&mut game, [2, 6, 3, 6, 60]),
            [BLUE, RED, BLUE, RED, RED]
        );
        assert_ne!(color_at(&mut game, (9.0, 0.0)), RED);
    }
}

#[test]
fn what_a_file_lacks_is_named() {
    for (components, expected) in [
        (
            r#"Renderable(source: Sheet(image: "a.aseprite", layers: ["hat"]))"#,
            "a.aseprite: it has no layer `hat`; it has `body`, `shade`",
        ),
        (
            r#"Renderable(source: Sheet(image: "a.aseprite", pivot: "feet"))"#,
            "it has no slice `feet`; it has `box`",
        ),
        (
            r#"Renderable(source: Sheet(image: "a.aseprite")), SpriteAnimation(playing: "swa")"#,
            "did you mean `sway`?",
        ),
    ] {
        let found = problems(&showing(components, vec![]));
        assert!(found[0].ends_with(expected), "{found:?}");
    }
}

#[test]
fn a_damaged_file_is_an_error_and_never_a_panic() {
    let read = |bytes: Vec<u8>| {
        SpriteSheet::read(
            &GameFiles::from_memory([("a.ase", bytes)]),
            "a.ase",
            &["body".into(), "shade".into()],
        )
    };
    let (whole, mut random) = (file(), seeded(2));
    assert!((0..whole.len()).all(|length| read(whole[..length].to_vec()).is_err()));
    let mut huge = whole.clone();
    huge[6..12].fill(0xFF);
    assert!(
        read(huge)
            .unwrap_err()
            .to_string()
            .contains("do not fit in 8192 pixels")
    );
    let failures = (0..3000).filter(|_| {
        let mut bytes = whole.clone();
        for _ in 0..3 {
            bytes[random.random_range(12..whole.len())] =
                [0, 1, 2, 3, 128, 255][random.random_range(0..6)];
        }
        read(bytes).is_err()
    });
    assert!((300..2900).contains(&failures.count()));
}
