//! Files from LDtk and Aseprite.

pub(crate) mod aseprite;
mod ldtk;

use glyphstage::prelude::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A game on a small grid, of one scene and these other files.
fn source(scene: &str, files: Vec<(&'static str, Vec<u8>)>) -> GameSource {
    let own = [
        (
            "game.ron",
            "Game(grid: (24, 12), cell_size: (8, 16))".into(),
        ),
        ("main.scene.ron", scene.into()),
    ];
    GameFiles::from_memory(files.into_iter().chain(own)).into()
}
