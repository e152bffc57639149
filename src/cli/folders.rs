//! Where a player's saves and settings are kept.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::tell;
use crate::core::hash_value;
use crate::scene::Game;

/// The game's folder within one of the user's. The first time, it gets a copy of the files that the
/// game had under an earlier name.
pub(super) fn own_folder(users: Option<PathBuf>, game: &Game) -> Option<PathBuf> {
    let root = users?.join("glyphstage");
    let by_title = slug(game.title());
    let by_place = format!(
        "{by_title}-{:016x}",
        hash_value(&(game.title(), place_of(game)))
    );
    let own = root.join(game.id().map_or(by_place.clone(), folder_name));
    let earlier = [by_place, by_title]
        .map(|name| root.join(name))
        .into_iter()
        .find(|folder| folder.is_dir() && *folder != root);
    if let Some(earlier) = earlier.filter(|_| !own.exists())
        && let Err(error) = copy_files(&earlier, &own)
    {
        tell(format!(
            "warning: {} cannot be copied to {}: {error}",
            earlier.display(),
            own.display()
        ));
        return Some(earlier);
    }
    Some(own)
}

fn slug(text: &str) -> String {
    let safe = text
        .chars()
        .take(60)
        .map(|c| if c.is_alphanumeric() { c } else { '-' });
    safe.collect::<String>().to_lowercase()
}

/// Some file systems take two IDs for one, if they differ only in letter case or in a last dot.
fn folder_name(id: &str) -> String {
    if id == id.to_lowercase() && !id.ends_with('.') {
        id.to_owned()
    } else {
        format!("{}-{:016x}", slug(id), hash_value(id))
    }
}

/// A game with no ID is known by where its files are, or by the name of the program that holds it.
fn place_of(game: &Game) -> Option<String> {
    let program = || Some(PathBuf::from(std::env::current_exe().ok()?.file_stem()?));
    Some(
        game.location()
            .or_else(program)?
            .to_string_lossy()
            .into_owned(),
    )
}

/// The copy gets its name only once it is whole, so one that is cut short is made again.
fn copy_files(from: &Path, to: &Path) -> io::Result<()> {
    let partial = to.with_added_extension("partial");
    fs::create_dir_all(&partial)?;
    for entry in from.read_dir()? {
        let path = entry?.path();
        if let Some(name) = path.file_name().filter(|_| path.is_file()) {
            fs::copy(&path, partial.join(name))?;
        }
    }
    fs::rename(partial, to)
}
