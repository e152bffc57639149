//! Notices when a game's files on disk may have changed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::Game;
use crate::game::LatestAttempt;

/// An editor saves in several steps, and this much quiet means that it is done.
const QUIET: Duration = Duration::from_millis(80);
/// The files are looked at after this long, even if something keeps writing.
const MAX_DELAY: Duration = Duration::from_secs(1);

/// While this resource exists, saving one of the game's files [reloads](Game::reload) it.
#[derive(Resource)]
pub struct HotReload {
    watcher: RecommendedWatcher,
    scope: Scope,
    changes: Changes,
}

/// When the first and the latest change that have not been looked into came.
#[derive(Clone, Default)]
struct Changes(Arc<Mutex<Option<(Instant, Instant)>>>);

impl Changes {
    fn note(&self) {
        let (mut times, now) = (
            self.0.lock().unwrap_or_else(PoisonError::into_inner),
            Instant::now(),
        );
        *times = Some((times.map_or(now, |(first, _)| first), now));
    }

    fn take_if_due(&self) -> bool {
        let mut times = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let due = times
            .take_if(|(first, latest)| latest.elapsed() >= QUIET || first.elapsed() >= MAX_DELAY);
        due.is_some()
    }
}

/// Where a change could matter. Folders are watched one by one, which leaves out `.git` and `target`.
#[derive(Clone, PartialEq)]
struct Scope {
    root: PathBuf,
    folders: BTreeSet<PathBuf>,
    extensions: BTreeSet<OsString>,
}

fn extension_of(path: &Path) -> OsString {
    path.extension().unwrap_or_default().to_ascii_lowercase()
}

impl Scope {
    fn of(root: PathBuf, all: &[&GameFiles]) -> Self {
        let paths = all.iter().flat_map(|files| files.paths_in_use());
        let extensions = paths.map(|path| extension_of(Path::new(&path)));
        Self {
            root,
            folders: all
                .iter()
                .flat_map(|files| files.folders_in_use())
                .collect(),
            extensions: extensions.chain(["ron".into()]).collect(),
        }
    }

    fn includes(&self, path: &Path) -> bool {
        let is_beside_game_files = path
            .parent()
            .is_some_and(|folder| self.folders.contains(folder));
        let could_be_one = || self.extensions.contains(&extension_of(path)) || path.is_dir();
        self.root.starts_with(path)
            || self.folders.contains(path)
            || (is_beside_game_files && could_be_one())
    }

    /// A watch stays with a folder that is moved away, so each look at the files takes a new watcher.
    fn watch(&self, changes: Changes) -> notify::Result<RecommendedWatcher> {
        let scope = self.clone();
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                let matters = |event: notify::Event| {
                    let is_write = !matches!(event.kind, EventKind::Access(_));
                    event.need_rescan()
                        || (is_write && event.paths.iter().any(|path| scope.includes(path)))
                };
                if event.is_ok_and(matters) {
                    changes.note();
                }
            })?;
        // These tell when the game's folder is replaced, and the user may not be allowed to read them.
        for ancestor in self.root.ancestors().skip(1) {
            let _ = watcher.watch(ancestor, RecursiveMode::NonRecursive);
        }
        for folder in &self.folders {
            if let Err(error) = watcher.watch(folder, RecursiveMode::NonRecursive)
                && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
            {
                return Err(error);
            }
        }
        Ok(watcher)
    }
}

impl HotReload {
    /// Watches the folder of the world's [`Game`]. A game in memory has none, and nothing is done.
    pub fn start(world: &mut World) -> Result {
        let files = &world
            .get_resource::<Game>()
            .ok_or("there is no game")?
            .source
            .files;
        let Some(root) = files.folder() else {
            return Ok(());
        };
        let scope = Scope::of(std::path::absolute(root)?, &[files]);
        let changes = Changes::default();
        let watcher = scope.watch(changes.clone())?;
        world.insert_resource(Self {
            watcher,
            scope,
            changes,
        });
        Ok(())
    }

    fn watch_again(&mut self) {
        match self.scope.watch(self.changes.clone()) {
            Ok(watcher) => self.watcher = watcher,
            Err(error) => warn!("cannot watch the game's files: {error}"),
        }
    }
}

pub(crate) fn reload_when_due(world: &mut World) {
    if !world.resource::<HotReload>().changes.take_if_due() {
        return;
    }
    world.resource_scope(|world, mut reload: Mut<HotReload>| {
        // Watching comes before looking, so that no change falls between the two.
        reload.watch_again();
        let source = world.resource::<Game>().source.reopened();
        Game::reload_if_changed(&source, world);
        let LatestAttempt(latest) = world.resource();
        let scope = Scope::of(reload.scope.root.clone(), &[&latest.files, &source.files]);
        if scope != reload.scope {
            reload.scope = scope;
            reload.changes.note();
        }
    });
}
