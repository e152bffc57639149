//! A roguelike: turns by manual stepping, random levels, a field of view and a message log.
//!
//! Run it with `cargo run --example roguelike`, and add `-- --renderer terminal` for a terminal.
//! `-- --seed 7` gives the same dungeon every time.

mod dungeon;
mod turns;

use glyphstage::prelude::*;

fn main() -> std::process::ExitCode {
    let files = [
        ("game.ron", include_str!("game.ron")),
        ("level.scene.ron", include_str!("level.scene.ron")),
    ];
    let files = GameFiles::from_memory(files.map(|(name, text)| (name, text.as_bytes())));
    glyphstage::run(files, (dungeon::plugin, turns::plugin))
}
