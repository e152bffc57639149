//! Finding a game.

use std::path::{Path, PathBuf};

use glyphstage_core::{FileError, GameFiles};

use crate::tmx::MAP_SUFFIX;
use crate::{Problem, Report};

pub(crate) const GAME_FILE: &str = "game.ron";
pub(crate) const SCENE_SUFFIX: &str = ".scene.ron";
const PREFAB_SUFFIX: &str = ".prefab.ron";

/// Which game to load, and how to start it.
#[derive(Clone, Debug)]
pub struct GameSource {
    pub(crate) files: GameFiles,
    /// The one scene file, if there is no `game.ron`.
    pub(crate) lone_scene: Option<String>,
    /// A map from Tiled to play as one more of the game's scenes.
    map: Option<String>,
    pub(crate) path: Option<PathBuf>,
    pub(crate) scene: Option<String>,
    pub(crate) seed: u64,
}

impl From<GameFiles> for GameSource {
    fn from(files: GameFiles) -> Self {
        Self {
            files,
            lone_scene: None,
            map: None,
            path: None,
            scene: None,
            seed: 0,
        }
    }
}

impl GameSource {
    /// A game's folder, a scene file, or a map from Tiled.
    ///
    /// A scene or a map starts the game whose `game.ron` is beside or above it, or else runs on
    /// defaults.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Report> {
        let path = path.as_ref();
        let problem =
            |cause: &dyn std::fmt::Display| Problem::in_file(path.display().to_string(), cause);
        let absolute = path
            .canonicalize()
            .map_err(|error| problem(&FileError::from(error)))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path
            .parent()
            .filter(|folder| *folder != "")
            .unwrap_or(Path::new("."));

        let mut source = if absolute.is_dir() {
            Self::from(GameFiles::Folder(path.into()))
        } else if name == GAME_FILE {
            Self::from(GameFiles::Folder(folder.into()))
        } else if is_map(&name) {
            Self::of_map(&absolute)
        } else if stem(&name, ".ron").is_none() {
            let cause = "expected a game's folder, a `.scene.ron` file or a `.tmx` map";
            return Err(problem(&cause).into());
        } else if let Some(root) =
            game_above(folder).filter(|_| stem(&name, SCENE_SUFFIX).is_some())
        {
            Self::from(GameFiles::Folder(root)).starting_at(scene_id(&name))
        } else {
            Self {
                lone_scene: Some(name.into()),
                ..Self::from(GameFiles::Folder(folder.into()))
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
        let source = Self::from(GameFiles::Folder(root.into())).starting_at(scene_id(&path));
        Self {
            lone_scene: game.is_none().then(|| path.clone()),
            map: Some(path),
            ..source
        }
    }

    pub(crate) fn scene_paths(&self) -> Vec<String> {
        if let Some(lone) = &self.lone_scene {
            return vec![lone.clone()];
        }
        let mut paths = self.files.list(SCENE_SUFFIX);
        if let Some(map) = &self.map {
            paths.retain(|path| scene_id(path) != scene_id(map));
            paths.push(map.clone());
        }
        paths
    }

    /// All of a game's prefabs, or those beside a lone scene.
    pub(crate) fn prefab_paths(&self) -> Vec<String> {
        let (Some(lone), GameFiles::Folder(root)) = (&self.lone_scene, &self.files) else {
            return self.files.list(PREFAB_SUFFIX);
        };
        let folder = &lone[..lone.rfind('/').map_or(0, |slash| slash + 1)];
        let entries = root.join(folder).read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| !name.starts_with('.') && stem(name, PREFAB_SUFFIX).is_some())
            .map(|name| format!("{folder}{name}"))
            .collect();
        paths.sort();
        paths
    }

    /// The text of one scene, whose ID is `main`.
    pub fn from_scene(ron: &str) -> Self {
        let name = format!("main{SCENE_SUFFIX}");
        Self {
            lone_scene: Some(name.clone()),
            ..Self::from(GameFiles::from_memory([(name, ron.as_bytes().to_vec())]))
        }
    }

    /// Starts at this scene rather than at the game's own first.
    #[must_use]
    pub fn starting_at(mut self, scene: impl Into<String>) -> Self {
        self.scene = Some(scene.into());
        self
    }

    /// Seeds the game's random numbers. The default is 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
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

/// Whether a game could read a file of this name.
pub(crate) fn is_content(path: &Path) -> bool {
    const KINDS: [&str; 9] = ["ron", "png", "tmx", "tsx", "tx", "ttf", "otf", "wav", "ogg"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let kind = path.extension().unwrap_or_default();
    !name.starts_with('.') && KINDS.iter().any(|it| kind.eq_ignore_ascii_case(it))
}

pub(crate) fn is_map(path: &str) -> bool {
    stem(path, MAP_SUFFIX).is_some()
}

/// The ID of a scene or of a prefab.
pub(crate) fn scene_id(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut suffixes = [SCENE_SUFFIX, PREFAB_SUFFIX, MAP_SUFFIX, ".ron"].into_iter();
    (suffixes.find_map(|suffix| stem(name, suffix))).unwrap_or(name)
}

/// `name` without `suffix`, in whatever case it has it.
fn stem<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, ending) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    ending.eq_ignore_ascii_case(suffix).then_some(stem)
}
