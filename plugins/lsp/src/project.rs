//! One game as the editor has it: its files on disk, with the texts that are open in their place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_scene::{Game, GameSource};
use glyphstage_schema::{GameDef, Probe, Source};

use crate::text::uri_of;

pub(crate) const GAME_FILE: &str = "game.ron";

pub(crate) struct Document {
    /// As the editor spells it.
    pub(crate) uri: String,
    pub(crate) source: Arc<Source>,
}

pub(crate) struct Project<'w> {
    pub(crate) world: &'w World,
    pub(crate) folder: PathBuf,
    /// Its files are those on disk, with all that they have decoded.
    on_disk: GameSource,
    /// By their paths in the game.
    pub(crate) open: BTreeMap<String, Document>,
    /// The game as it was last read, unless a text has changed since.
    read: Option<Arc<GameDef>>,
}

/// The game's folder, or else the file itself if it is a scene.
pub(crate) fn root_of(file: &Path) -> Option<PathBuf> {
    let is_game = |folder: &&Path| folder.join(GAME_FILE).is_file();
    let is_scene = file
        .to_string_lossy()
        .to_lowercase()
        .ends_with(".scene.ron");
    let root = file.ancestors().skip(1).find(is_game);
    root.or(is_scene.then_some(file)).map(Path::to_path_buf)
}

impl<'w> Project<'w> {
    pub(crate) fn open(root: &Path, world: &'w World) -> Option<Self> {
        let mut project = Self {
            world,
            folder: if root.is_dir() { root } else { root.parent()? }.to_path_buf(),
            on_disk: GameSource::open(root).ok()?,
            open: BTreeMap::new(),
            read: None,
        };
        project.read_disk();
        Some(project)
    }

    /// Reads the files on disk afresh, so that their images and sounds are decoded only this once.
    pub(crate) fn read_disk(&mut self) {
        self.on_disk = self
            .on_disk
            .clone()
            .with_files(self.on_disk.files().reopened());
        Game::analyze(self.on_disk.clone(), self.world, |_| {});
        self.read = None;
    }

    pub(crate) fn path_in_game(&self, file: &Path) -> Option<String> {
        let parts = file.strip_prefix(&self.folder).ok()?.iter();
        Some(
            parts
                .map(|part| part.to_string_lossy())
                .collect::<Vec<_>>()
                .join("/"),
        )
    }

    /// The path in the game of a file as messages name it.
    pub(crate) fn path_of_name(&self, name: &str) -> Option<String> {
        self.path_in_game(&std::path::absolute(name).ok()?)
    }

    pub(crate) fn uri(&self, path: &str) -> String {
        let open = self.open.get(path);
        open.map_or_else(
            || uri_of(&self.folder.join(path)),
            |document| document.uri.clone(),
        )
    }

    /// A file's text, from the editor or else from the disk.
    pub(crate) fn source(&self, path: &str) -> Arc<Source> {
        let on_disk = || {
            Source::new(
                path,
                self.on_disk.files().read_text(path).unwrap_or_default(),
            )
        };
        let open = self.open.get(path);
        open.map_or_else(|| Arc::new(on_disk()), |document| document.source.clone())
    }

    /// The paths of the files whose names end so.
    pub(crate) fn list(&self, suffix: &str) -> Vec<String> {
        self.on_disk.files().list(suffix)
    }

    pub(crate) fn set(&mut self, path: String, document: Option<Document>) {
        match document {
            Some(document) => self.open.insert(path, document),
            None => self.open.remove(&path),
        };
        self.read = None;
    }

    /// The game with what is open, and with these texts in place of some files'.
    pub(crate) fn read_with(
        &self,
        texts: impl IntoIterator<Item = (String, String)>,
    ) -> (GameDef, GameFiles) {
        self.read_moved(texts, None)
    }

    /// Like [`Self::read_with`], as if one file were gone.
    pub(crate) fn read_moved(
        &self,
        texts: impl IntoIterator<Item = (String, String)>,
        gone: Option<&str>,
    ) -> (GameDef, GameFiles) {
        let open = self
            .open
            .iter()
            .map(|(path, it)| (path.clone(), it.source.text().to_string()));
        let mut files = self.on_disk.files().with_texts(open.chain(texts));
        if let Some(gone) = gone {
            let kept = files.list("").into_iter().filter(|path| path != gone);
            let with_bytes = kept.filter_map(|path| Some((files.read(&path).ok()?.to_vec(), path)));
            files = GameFiles::from_memory(with_bytes.map(|(bytes, path)| (path, bytes)));
        }
        let source = self.on_disk.clone().with_files(files.clone());
        (Game::analyze(source, self.world, |_| {}), files)
    }

    pub(crate) fn game(&mut self) -> Arc<GameDef> {
        let game = self
            .read
            .take()
            .unwrap_or_else(|| Arc::new(self.read_with([]).0));
        self.read.insert(game).clone()
    }

    /// Reads the game with a text that has the [`Probe`] in it.
    pub(crate) fn probe(&self, path: &str, text: String) -> Probed {
        let ((game, files), names) = Probe::run(|| self.read_with([(path.to_owned(), text)]));
        Probed { game, files, names }
    }
}

pub(crate) struct Probed {
    pub(crate) game: GameDef,
    pub(crate) files: GameFiles,
    /// Each name that could stand in the probe's place, with the code of the error that knew of it.
    pub(crate) names: BTreeMap<String, &'static str>,
}
