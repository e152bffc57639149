//! Loads a game through Bevy's asset system.

use std::path::{Path, PathBuf};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext, LoadState};
use bevy::prelude::*;
use bevy::tasks::futures_lite::StreamExt;
use glyphstage_core::{BeforeTick, Clock, GameFiles};

use crate::source::{GAME_FILE, is_content};
use crate::{Game, GameSource};

const MAX_FILES: usize = 65_536;

pub(crate) fn plugin(app: &mut App) {
    let server = app.world().resource::<AssetServer>().clone();
    let has_root = resource_exists::<GameRoot>;
    app.init_asset::<GameAsset>()
        .register_asset_loader(GameLoader(server))
        .add_systems(PreUpdate, start_when_loaded.run_if(has_root))
        .add_systems(BeforeTick, stall_while_loading.run_if(has_root));
}

/// A `game.ron` or a lone scene, with the game's files beside and below it.
///
/// It comes from any of Bevy's asset sources, and Bevy's own watcher reloads it.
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
#[derive(Resource, Clone, Debug)]
pub struct GameRoot(pub Handle<GameAsset>);

#[derive(TypePath)]
struct GameLoader(AssetServer);

impl GameLoader {
    async fn list(&self, root: &AssetPath<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
        let reader = self.0.get_source(root.source())?.reader();
        let (mut files, mut folders, mut seen) = (Vec::new(), vec![folder.to_owned()], 0);
        while let Some(folder) = folders.pop() {
            let mut entries = reader.read_directory(&folder).await?;
            while let Some(path) = entries.next().await {
                seen += 1;
                if seen > MAX_FILES {
                    return Err(format!("its folder is past the limit of {MAX_FILES} files").into());
                } else if reader.is_directory(&path).await? {
                    folders.push(path);
                } else if is_content(&path) {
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
        let mut files = Vec::new();
        for path in self.list(&root, folder).await? {
            let name = path
                .strip_prefix(folder)?
                .to_string_lossy()
                .replace('\\', "/");
            let path = AssetPath::from(path).with_source(root.source().clone_owned());
            files.push((name, context.read_asset_bytes(path).await?));
        }
        let mut source = GameSource::from(GameFiles::from_memory(files));
        let name = root
            .path()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        source.lone_scene = (name != GAME_FILE).then(|| name.into_owned());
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
    let is_modified = events.read().filter(|it| it.is_modified(&root.0)).count() > 0;
    if let Some(GameAsset(source)) = assets.get(&root.0).cloned()
        && (playing.replace(root.0.id()) != Some(root.0.id()) || is_modified)
    {
        commands.queue(move |world: &mut World| Game::reload(&source, world));
    }
}

fn stall_while_loading(root: Res<GameRoot>, server: Res<AssetServer>, mut clock: ResMut<Clock>) {
    if matches!(server.load_state(&root.0), LoadState::Loading) {
        clock.stall();
    }
}
