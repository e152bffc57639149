//! Looks that are picked by a tile's neighbours.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::tilemap::Blob;

use crate::support::{color_at, load_into, problems, signal, swatches};

/// Each frame's red is five times its number.
fn source(wall: &str, rows: &str) -> GameSource {
    let scene = format!(
        r#"Scene(camera: (at: (40, -40)), maps: [(sheet: "a.png", legend: {{'.': (frame: 50), '+': (frame: 50), '#': ({wall})}}, rows: {rows})],
        rules: [(when: Signal("build"), do: SetTile(Tile(2, 1), '#'))])"#
    );
    let colors: Vec<_> = (0..=50).map(|frame| [5 * frame, 0, 0]).collect();
    GameFiles::from_memory([
        ("game.ron", b"Game(grid: (10, 5))".to_vec()),
        ("main.scene.ron", scene.into()),
        ("a.png", swatches(&colors)),
    ])
    .into()
}

fn frame_at(game: &mut Harness, point: (f32, f32)) -> u8 {
    color_at(game, point)[0] / 5
}

const DOT: &str = r#"[".....", ".#...", ".....", ".....", "....."]"#;

#[test]
fn a_blob_follows_set_tile_at_once_and_is_neither_hashed_nor_saved() {
    assert_eq!(Blob::all().count(), 47);
    let [mut game, mut plain] =
        ["blob: 0", "frame: 0"].map(|wall| Harness::new(&source(wall, DOT), ()).unwrap());
    assert_eq!(frame_at(&mut game, (24.0, -24.0)), 0);
    for game in [&mut game, &mut plain] {
        signal(game.step(1), "build").step(1);
    }
    let case = |bits| Blob::all().position(|blob| blob.bits() == bits).unwrap() as u8;
    let mut loaded = load_into(&mut plain, &source("blob: 0", DOT));
    assert_eq!(game.hash(), plain.hash());
    for game in [&mut game, &mut loaded] {
        assert_eq!(
            [24.0, 40.0].map(|x| frame_at(game, (x, -24.0))),
            [case(4), case(64)]
        );
    }
}

#[test]
fn a_dual_grid_lies_on_the_corners_and_heeds_what_it_is_against() {
    let corners = [(32.0, -32.0), (16.0, -32.0), (32.0, -16.0), (16.0, -16.0)];
    let mut game = Harness::new(&source("frame: 50, dual: 1", DOT), ()).unwrap();
    assert_eq!(corners.map(|at| frame_at(&mut game, at)), [1, 2, 4, 8]);
    let rows = r#"[".....", ".#...", "..+..", ".....", "....."]"#;
    for (fields, expected) in [(r#"against: ".""#, 50), (r#"joins: "+""#, 9)] {
        let mut game =
            Harness::new(&source(&format!("frame: 50, dual: 1, {fields}"), rows), ()).unwrap();
        assert_eq!(
            corners.map(|at| frame_at(&mut game, at)),
            [expected, 2, 4, 8]
        );
    }
}

#[test]
fn variants_are_picked_by_the_cell_and_the_seed() {
    let (wall, rows) = (
        format!("blob: [{} [1, 2, 3]]", "[],".repeat(46)),
        format!("{:?}", ["#####"; 5]),
    );
    let frames = |source: &GameSource| {
        let mut game = Harness::new(source, ()).unwrap();
        (0..25)
            .map(|index| {
                frame_at(
                    &mut game,
                    ((index % 5 * 16 + 8) as f32, -(index / 5 * 16 + 8) as f32),
                )
            })
            .collect::<Vec<_>>()
    };
    let first = frames(&source(&wall, &rows));
    assert!([1, 2, 3].iter().all(|frame| first.contains(frame)));
    assert_eq!(first, frames(&source(&wall, &rows).with_seed(9)));
    assert_ne!(first, frames(&source(&wall, &format!("{rows}, seed: 1"))));
}

#[test]
fn walls_are_drawn_with_lines() {
    let rows = &format!("{:?}", ["#####", "#...#", "#.#.#", "#..##", "#####"]);
    let mut game = Harness::new(
        &source(r#"glyph: "<fg=red>o </>", lines: Single"#, rows),
        (),
    )
    .unwrap();
    assert_eq!(
        game.screen(),
        [
            "┌───────┐ ",
            "│ ......│ ",
            "│ ..o ..│ ",
            "│ ....┌─┘ ",
            "└─────┘   "
        ]
    );
    assert_eq!(
        game.cells().cell(UVec2::ZERO).unwrap().style.foreground,
        glyphstage::cells::CellColor::Indexed(1)
    );
}

#[test]
fn a_wrong_autotile_is_reported() {
    for (wall, expected) in [
        ("dual: [1, 2]", "this needs 15 cases, and has 2"),
        ("blob: 9", "a.png: it has no frame 51"),
        (r#"lines: Single, joins: "x""#, "the legend has no tile 'x'"),
        (r#"joins: ".""#, "`joins` needs a `blob`"),
    ] {
        let found = problems(&source(wall, DOT));
        assert!(found[0].contains(expected), "{found:?}");
    }
}
