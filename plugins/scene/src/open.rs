//! Finds the game that a path on disk belongs to.

use std::path::{Path, PathBuf};

use glyphstage_core::{FileError, GameFiles};
use glyphstage_schema::{ErrorMessage, Problem, Report};

use crate::GameSource;
use crate::source::{GAME_FILE, SCENE_SUFFIX, has_suffix, id_of, is_ron};

impl GameSource {
    /// A game's folder, a scene file, or a map that an importer reads.
    ///
    /// A scene or a map starts the game whose `game.ron` is beside or above it, or else runs on
    /// defaults.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Report> {
        let path = path.as_ref();
        let absolute = path.canonicalize().map_err(|error| {
            Problem::in_file(
                path.display().to_string(),
                ErrorMessage::new("file", FileError::from(error)),
            )
        })?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path
            .parent()
            .filter(|folder| *folder != "")
            .unwrap_or(Path::new("."));

        let mut source = if absolute.is_dir() {
            Self::from(GameFiles::in_folder(path))
        } else if name == GAME_FILE {
            Self::from(GameFiles::in_folder(folder))
        } else if !is_ron(&name) {
            Self::of_map(&absolute)
        } else if has_suffix(&name, SCENE_SUFFIX)
            && let Some(root) = game_above(folder)
        {
            Self::from(GameFiles::in_folder(root)).starting_at(id_of(&name))
        } else {
            Self {
                lone_scene: Some(name.into()),
                ..Self::from(GameFiles::in_folder(folder))
            }
        };
        source.path = Some(absolute);
        Ok(source)
    }

    /// Outside a game, a map may use tilesets from any folder.
    fn of_map(absolute: &Path) -> Self {
        let game = absolute.parent().and_then(game_above);
        let root = game.as_deref().or(absolute.ancestors().last());
        let root = root.unwrap_or(absolute);
        let parts = absolute.strip_prefix(root).unwrap_or(absolute).iter();
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        let path = parts.join("/");
        let source = Self::from(GameFiles::in_folder(root)).starting_at(id_of(&path));
        Self {
            lone_scene: game.is_none().then(|| path.clone()),
            map: Some(path),
            ..source
        }
    }
}

fn game_above(folder: &Path) -> Option<PathBuf> {
    let has_game = |folder: &&Path| folder.join(GAME_FILE).is_file();
    // Messages are shorter with the path as it was given.
    if has_game(&folder) {
        return Some(folder.into());
    }
    folder
        .canonicalize()
        .ok()?
        .ancestors()
        .find(has_game)
        .map(Path::to_path_buf)
}
