//! `new`.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::Path;

use clap::ValueEnum;
use include_dir::{Dir, include_dir};

use super::{Failure, tell};
use crate::embed::files_in;

const ID: &str = "\"my-game\"";
const TITLE: &str = "\"My game\"";
static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/cli/templates");

/// A kind of game to start from.
#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(super) enum Template {
    /// Rooms to walk through, people to talk to and a key to find
    #[default]
    Adventure,
    /// A town, a dungeon, a party and battles
    Rpg,
    /// Running, jumping and climbing
    Platformer,
    /// Generated floors, played by turns
    Roguelike,
    /// Crates to push, with undo
    Puzzle,
}

pub(super) fn write_game(folder: &Path, template: Template) -> Result<(), Failure> {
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
    let prefix = format!("{template:?}/").to_lowercase();
    for (name, bytes) in files_in(&TEMPLATES) {
        let Some(name) = name.strip_prefix(&prefix) else {
            continue;
        };
        let mut bytes = bytes.to_vec();
        if Path::new(name).extension().is_some_and(|it| it == "ron") {
            bytes = String::from_utf8_lossy(&bytes)
                .replace(ID, &id)
                .replace(TITLE, &title)
                .into();
        }
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&path)?.write_all(&bytes));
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
