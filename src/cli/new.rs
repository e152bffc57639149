//! `new`.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::Path;

use super::{Failure, tell};

const ID: &str = "\"my-game\"";
const TITLE: &str = "\"My game\"";
const FILES: [(&str, &str); 8] = [
    ("game.ron", include_str!("template/game.ron")),
    ("tiles.ron", include_str!("template/tiles.ron")),
    ("hero.prefab.ron", include_str!("template/hero.prefab.ron")),
    ("coin.prefab.ron", include_str!("template/coin.prefab.ron")),
    ("hall.scene.ron", include_str!("template/hall.scene.ron")),
    ("vault.scene.ron", include_str!("template/vault.scene.ron")),
    ("tests/key.input", include_str!("template/key.input")),
    ("tests/vault.input", include_str!("template/vault.input")),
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
    let absolute = folder.canonicalize().map_err(fail)?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let (title, id) = (format!("{name:?}"), format!("{:?}", make_up_id(&name)));
    fs::create_dir(folder.join("tests")).map_err(fail)?;
    for (name, text) in FILES {
        let path = folder.join(name);
        let written = File::create_new(&path).and_then(|mut file| {
            file.write_all(text.replace(ID, &id).replace(TITLE, &title).as_bytes())
        });
        written.map_err(|error| Failure::in_file(&path, error))?;
    }
    tell(format!(
        "Wrote a game. Play it with: glyphstage play {}",
        folder.display()
    ));
    Ok(())
}

/// Two games of one name must not share their players' saves, so a part is left to chance.
fn make_up_id(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let stem: String = words
        .flat_map(|word| word.chars().chain(['-']))
        .take(32)
        .collect();
    format!(
        "{}{:08x}",
        stem.to_ascii_lowercase(),
        RandomState::new().hash_one(()) as u32
    )
}
