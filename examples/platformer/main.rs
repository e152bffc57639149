//! A platformer with slopes, ledges, a ladder, a spring, a lift and enemies, all of it in RON.
//!
//! Run it with `cargo run --example platformer`, and add `-- --renderer terminal` for glyphs. The
//! folder is a game by itself too: `cargo run -- play examples/platformer`.

use glyphstage::prelude::*;

static FILES: [(&str, &[u8]); 6] = [
    ("game.ron", include_bytes!("game.ron")),
    ("main.scene.ron", include_bytes!("main.scene.ron")),
    ("beetle.prefab.ron", include_bytes!("beetle.prefab.ron")),
    ("gem.prefab.ron", include_bytes!("gem.prefab.ron")),
    ("actors.png", include_bytes!("actors.png")),
    ("tiles.png", include_bytes!("tiles.png")),
];

fn main() -> std::process::ExitCode {
    glyphstage::run(GameSource::from(GameFiles::from_memory(FILES)), ())
}
