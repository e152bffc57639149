//! Reloads a game when its files are saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::Game;
use crate::source::is_content;

/// An editor saves in several steps, and this much quiet means that it is done.
const QUIET: Duration = Duration::from_millis(80);

/// While this resource exists, saving one of the game's files [reloads](Game::reload) it.
#[derive(Resource)]
pub struct HotReload {
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    last_change: Arc<Mutex<Option<Instant>>>,
}

impl HotReload {
    /// Watches the folder of the world's [`Game`]. A game in memory has none, and nothing is done.
    pub fn start(world: &mut World) -> Result {
        let game = world.get_resource::<Game>().ok_or("there is no game")?;
        if !matches!(game.source.files, GameFiles::Folder(_)) {
            return Ok(());
        }
        let last_change = Arc::new(Mutex::new(None));
        let shared = last_change.clone();
        let note = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| matters(&event))
                && let Ok(mut last_change) = shared.lock()
            {
                *last_change = Some(Instant::now());
            }
        };
        let mut reload = Self {
            watcher: notify::recommended_watcher(note)?,
            watched: default(),
            last_change,
        };
        reload.follow(game)?;
        world.insert_resource(reload);
        Ok(())
    }

    /// A lone scene may lie in a huge folder, so only those of its own files are watched.
    fn follow(&mut self, game: &Game) -> notify::Result<()> {
        let GameFiles::Folder(root) = &game.source.files else {
            return Ok(());
        };
        let (folders, mode) = if game.source.lone_scene.is_some() {
            let folder = |path| root.join(path).parent().map(Path::to_path_buf);
            (
                game.paths.iter().filter_map(folder).collect(),
                RecursiveMode::NonRecursive,
            )
        } else {
            (vec![root.clone()], RecursiveMode::Recursive)
        };
        for folder in folders {
            if self.watched.insert(folder.clone()) {
                self.watcher.watch(&folder, mode)?;
            }
        }
        Ok(())
    }

    fn is_due(&self) -> bool {
        let last_change = self.last_change.lock();
        last_change.is_ok_and(|mut last| last.take_if(|last| last.elapsed() >= QUIET).is_some())
    }
}

fn matters(event: &notify::Event) -> bool {
    let is_write = !matches!(event.kind, EventKind::Access(_));
    is_write
        && event
            .paths
            .iter()
            .any(|path| is_content(path) || path.is_dir())
}

pub(crate) fn reload_when_due(world: &mut World) {
    if !world.resource::<HotReload>().is_due() {
        return;
    }
    let source = world.resource::<Game>().source.clone();
    Game::reload(&source, world);
    world.resource_scope(|world, mut reload: Mut<HotReload>| {
        if let Err(error) = reload.follow(world.resource()) {
            warn!("cannot watch the game's files: {error}");
        }
    });
}
