//! Fetches a game's files through Bevy's asset system. They are then loaded as any others are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext, LoadState};
use bevy::prelude::*;
use bevy::tasks::futures_lite::StreamExt;
use glyphstage_core::{BeforeTick, Clock, GameFiles, decode_text};
use glyphstage_schema::Language;

use crate::source::{GAME_FILE, has_suffix, is_ron};
use crate::{Game, GameSource};

const MAX_FILES: usize = 65_536;

pub(crate) fn plugin(app: &mut App) {
    let server = app.world().resource::<AssetServer>().clone();
    let suffixes = app.world().resource::<Language>().file_suffixes();
    let suffixes = suffixes.iter().cloned().collect();
    let has_root = resource_exists::<GameRoot>;
    app.init_asset::<GameAsset>()
        .register_asset_loader(GameLoader { server, suffixes })
        .add_systems(PreUpdate, start_when_loaded.run_if(has_root))
        .add_systems(BeforeTick, stall_while_loading.run_if(has_root));
}

/// A `game.ron` or a lone scene, with the game's files beside and below it.
///
/// The asset comes from any of Bevy's asset sources, and Bevy's own watcher reloads it.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct GameAsset(GameSource);

/// Plays a [`GameAsset`], and [reloads](Game::reload) it when it changes. Ticks wait for it.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_scene::GameRoot;
/// fn load(assets: Res<AssetServer>, mut commands: Commands) {
///     commands.insert_resource(GameRoot(assets.load("quest/game.ron")));
/// }
/// ```
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
pub struct GameRoot(#[reflect(ignore)] pub Handle<GameAsset>);

#[derive(TypePath)]
struct GameLoader {
    server: AssetServer,
    suffixes: Vec<String>,
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

impl GameLoader {
    /// The files that [`GameFiles::list`] would find on a disk.
    async fn list(&self, root: &AssetPath<'_>, top: &Path) -> Result<Vec<PathBuf>> {
        let reader = self.server.get_source(root.source())?.reader();
        let (mut files, mut folders, mut seen) = (Vec::new(), vec![top.to_owned()], 0);
        while let Some(folder) = folders.pop() {
            let entries: Vec<_> = reader.read_directory(&folder).await?.collect().await;
            let is_marker = |path: &PathBuf| GameFiles::marks_a_foreign_folder(&name_of(path));
            if folder != top && entries.iter().any(is_marker) {
                continue;
            }
            seen += entries.len();
            if seen > MAX_FILES {
                return Err(format!("its folder is past the limit of {MAX_FILES} files").into());
            }
            for path in entries {
                let name = name_of(&path);
                if name.starts_with('.') {
                    continue;
                }
                if reader.is_directory(&path).await? {
                    folders.push(path);
                } else {
                    files.push(path);
                }
            }
        }
        Ok(files)
    }
}

impl AssetLoader for GameLoader {
    type Asset = GameAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<GameAsset> {
        let root = context.path().clone();
        let folder = root.path().parent().unwrap_or(Path::new(""));
        let mut listed = Vec::new();
        for path in self.list(&root, folder).await? {
            listed.push((
                path.strip_prefix(folder)?
                    .to_string_lossy()
                    .replace('\\', "/"),
                path,
            ));
        }
        // A file of another kind is fetched only if RON may name it, so the RON comes first.
        listed.sort_by_key(|(name, _)| !is_ron(name));
        let (mut files, mut quoted) = (Vec::new(), BTreeSet::new());
        for (name, path) in listed {
            if !(quoted.contains(&name)
                || self.suffixes.iter().any(|suffix| has_suffix(&name, suffix)))
            {
                continue;
            }
            let path = AssetPath::from(path).with_source(root.source().clone_owned());
            let bytes = context.read_asset_bytes(path).await?;
            if is_ron(&name) {
                quoted.extend(
                    decode_text(&bytes)
                        .unwrap_or_default()
                        .split(['"', '#'])
                        .map(String::from),
                );
            }
            files.push((name, bytes));
        }
        let mut source = GameSource::from(GameFiles::from_memory(files));
        let name = name_of(root.path());
        source.lone_scene = (name != GAME_FILE).then_some(name);
        Ok(GameAsset(source))
    }

    fn extensions(&self) -> &[&str] {
        &["scene.ron"]
    }
}

fn start_when_loaded(
    root: Res<GameRoot>,
    assets: Res<Assets<GameAsset>>,
    mut events: MessageReader<AssetEvent<GameAsset>>,
    mut playing: Local<Option<AssetId<GameAsset>>>,
    mut commands: Commands,
) {
    let is_modified = events
        .read()
        .filter(|event| event.is_modified(&root.0))
        .count()
        > 0;
    let Some(GameAsset(source)) = assets.get(&root.0) else {
        return;
    };
    let is_another = playing.replace(root.0.id()) != Some(root.0.id());
    if is_another || is_modified {
        let source = source.reopened();
        let reload = if is_another {
            Game::reload
        } else {
            Game::reload_if_changed
        };
        commands.queue(move |world: &mut World| reload(&source, world));
    }
}

fn stall_while_loading(root: Res<GameRoot>, server: Res<AssetServer>, mut clock: ResMut<Clock>) {
    if matches!(server.load_state(&root.0), LoadState::Loading) {
        clock.stall();
    }
}
