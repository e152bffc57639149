//! Finding a game.

use std::path::PathBuf;

use glyphstage_core::GameFiles;

pub(crate) const GAME_FILE: &str = "game.ron";
pub(crate) const SCENE_SUFFIX: &str = ".scene.ron";
const PREFAB_SUFFIX: &str = ".prefab.ron";

/// Which game to load, and how to start it.
#[derive(Clone, Debug)]
pub struct GameSource {
    pub(crate) files: GameFiles,
    /// The one scene file, if there is no `game.ron`.
    pub(crate) lone_scene: Option<String>,
    /// A file of another format, to import as one more of the game's scenes.
    pub(crate) map: Option<String>,
    pub(crate) path: Option<PathBuf>,
    pub(crate) scene: Option<String>,
    pub(crate) seed: Option<u64>,
}

impl From<GameFiles> for GameSource {
    fn from(files: GameFiles) -> Self {
        Self {
            files,
            lone_scene: None,
            map: None,
            path: None,
            scene: None,
            seed: None,
        }
    }
}

impl GameSource {
    pub(crate) fn scene_paths(&self) -> Vec<String> {
        if let Some(lone) = &self.lone_scene {
            return vec![lone.clone()];
        }
        let mut paths = self.files.list(SCENE_SUFFIX);
        if let Some(map) = &self.map {
            paths.retain(|path| id_of(path) != id_of(map));
            paths.push(map.clone());
        }
        paths
    }

    /// All of a game's prefabs, or those beside a lone scene on disk.
    pub(crate) fn prefab_paths(&self) -> Vec<String> {
        match (&self.lone_scene, self.files.folder()) {
            (Some(lone), Some(_)) => {
                let folder = lone.rsplit_once('/').map_or("", |(folder, _)| folder);
                self.files.list_in(folder, PREFAB_SUFFIX)
            }
            _ => self.files.list(PREFAB_SUFFIX),
        }
    }

    /// The file that was named to be played, if it is not one of the game's own scenes.
    pub(crate) fn opened_file(&self) -> Option<&str> {
        self.map.as_deref().or(self.lone_scene.as_deref())
    }

    /// The same game, to be read as its files are now.
    pub(crate) fn reopened(&self) -> Self {
        Self {
            files: self.files.reopened(),
            ..self.clone()
        }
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

    /// Seeds the game's random numbers. Without this, the seed is that of its `game.ron`, or else that
    /// of the world's `Random`, which is 0 by default.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// The same game, from a copy of its files.
    #[must_use]
    pub fn with_files(self, files: GameFiles) -> Self {
        Self {
            files,
            path: None,
            ..self
        }
    }

    /// The game's files.
    pub fn files(&self) -> &GameFiles {
        &self.files
    }
}

pub(crate) fn is_ron(path: &str) -> bool {
    has_suffix(path, ".ron")
}

/// Whether a path ends in `suffix`, in any letter case.
pub(crate) fn has_suffix(path: &str, suffix: &str) -> bool {
    stem(path, suffix).is_some()
}

/// The ID of a scene or of a prefab: its file's name without the suffix.
pub(crate) fn id_of(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    let id = stem(name, SCENE_SUFFIX).or(stem(name, PREFAB_SUFFIX));
    id.or(name.rsplit_once('.').map(|(id, _)| id))
        .unwrap_or(name)
}

fn stem<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, ending) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    ending.eq_ignore_ascii_case(suffix).then_some(stem)
}
