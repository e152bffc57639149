//! `new`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::{Failure, tell};

const TITLE: &str = "\"My game\"";
const FILES: [(&str, &str); 6] = [
    ("game.ron", include_str!("template/game.ron")),
    ("tiles.ron", include_str!("template/tiles.ron")),
    ("hero.prefab.ron", include_str!("template/hero.prefab.ron")),
    ("coin.prefab.ron", include_str!("template/coin.prefab.ron")),
    ("hall.scene.ron", include_str!("template/hall.scene.ron")),
    ("vault.scene.ron", include_str!("template/vault.scene.ron")),
];

pub(super) fn write_game(folder: &Path) -> Result<(), Failure> {
    let fail = |error| Failure::in_file(folder, error);
    fs::create_dir_all(folder).map_err(fail)?;
    // What is hidden, such as `.git`, is no part of a game.
    let is_visible = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    if folder.read_dir().map_err(fail)?.flatten().any(is_visible) {
        return Err(Failure::in_file(
            folder,
            "it is not empty, and nothing has been written",
        ));
    }
    // The title names the folder of the player's saves, so each game needs its own.
    let absolute = folder.canonicalize().map_err(fail)?;
    let title = format!(
        "{:?}",
        absolute.file_name().unwrap_or_default().to_string_lossy()
    );
    for (name, text) in FILES {
        let path = folder.join(name);
        let written = File::create_new(&path)
            .and_then(|mut file| file.write_all(text.replace(TITLE, &title).as_bytes()));
        written.map_err(|error| Failure::in_file(&path, error))?;
    }
    tell(format!(
        "Wrote a game. Play it with: glyphstage play {}",
        folder.display()
    ));
    Ok(())
}
