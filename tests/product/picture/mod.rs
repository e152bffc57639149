//! What shows, and from where.

mod animation;
mod camera;
mod effects;
mod fog;
#[cfg(feature = "camera2d")]
mod host_camera;
mod legibility;
mod light;
mod looks;
#[cfg(feature = "window")]
mod map_entities;
mod maps;
#[cfg(feature = "window")]
mod sprites;
mod views;

use glyphstage::prelude::*;

use crate::support::fixture;

/// A game on a grid of 8×16 cells, with the yard's images: `hero.png` is 24×12 and `tiles.png` 32×16.
fn source_of(grid: (u32, u32), scene: &str) -> GameSource {
    let game = format!("Game(grid: {grid:?}, cell_size: (8, 16))");
    let image = |name| (name, std::fs::read(fixture("yard").join(name)).unwrap());
    GameFiles::from_memory([
        ("game.ron", game.into_bytes()),
        ("main.scene.ron", format!("Scene({scene})").into_bytes()),
        image("hero.png"),
        image("tiles.png"),
    ])
    .into()
}

fn game_of(grid: (u32, u32), scene: &str) -> Harness {
    Harness::new(&source_of(grid, scene), ()).unwrap_or_else(|report| panic!("{report}"))
}

#[track_caller]
fn assert_refused(scene: &str, cause: &str) {
    let report = Harness::new(&source_of((8, 4), scene), ()).err();
    let report = report.map(|report| report.to_string()).unwrap_or_default();
    assert!(
        report.contains(cause) && report.contains("main.scene.ron:1:"),
        "{scene}\n{report}"
    );
}
