//! A busy picture: noisy terrain, 200 actors, a HUD and a dialogue, on a grid of 135×36.

use std::fmt::Write;

use glyphstage::prelude::GameFiles;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Four of the colours that terminals name.
pub const NAMED: [&str; 4] = ["green", "yellow", "blue", "gray"];
/// Four that take a longer sequence.
pub const RGB: [&str; 4] = ["#3c8c40", "#c8b464", "#3264c8", "#787878"];

const SIDE: usize = 512;

/// The scene, with one tile to a cell. Its actors are all in the first view.
fn scene(colors: [&str; 4]) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let tiles = ['"', '.', '~', '^'];
    let (mut legend, mut rows, mut actors) = (String::new(), String::new(), String::new());
    for (tile, color) in tiles.iter().zip(colors) {
        let _ = write!(
            legend,
            "{tile:?}: (glyph: {:?}),",
            format!("<fg={color}>{tile}")
        );
    }
    for _ in 0..SIDE {
        let row: String = (0..SIDE)
            .map(|_| tiles[random.random_range(0..4)])
            .collect();
        let _ = writeln!(rows, "{row:?},");
    }
    for _ in 0..200 {
        let (x, y) = (
            random.random_range(-500..500),
            random.random_range(-270..270),
        );
        let glyph = r#"Glyph(text: "<fg=bright-red>g</>")"#;
        let _ = writeln!(actors, "(at: ({x}, {y}), components: [{glyph}]),");
    }
    let speech = "The bridge is out, so take the long way round by the mill. ".repeat(2);
    format!(
        r#"Scene(
            camera: (),
            maps: [(at: (-2048, 4096), tile_size: (8, 16), legend: {{{legend}}}, rows: [{rows}])],
            actors: [
                {actors}
                (components: [HudText(text: "<fg=yellow>Coins: {{coins}}</>  Move: {{key:move}}")]),
                (components: [HudText(text: "{speech}", width: 46, border: Double, place: Bottom)]),
                (components: [PauseOn, HudText(text: "Paused", place: Center, when_paused: true)]),
            ],
        )"#
    )
}

/// The scene as a game.
pub fn game(colors: [&str; 4]) -> GameFiles {
    GameFiles::from_memory([
        ("game.ron", b"Game(cell_size: (8, 16))".to_vec()),
        ("main.scene.ron", scene(colors).into_bytes()),
    ])
}
