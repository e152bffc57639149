//! Handles to a game's files.
//!
//! The files may be in a folder, in the program or in a page, so Bevy is given their bytes through
//! its `embedded` source. In an app that cannot load the asset, the handle only stands for its path.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::asset::uuid::Uuid;
use bevy::asset::{AssetId, AssetPath, ReflectHandle};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::reflect::TypeRegistration;
use bevy::tasks::futures::now_or_never;
use glyphstage_core::GameFiles;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// Begins the name of an asset that the host has loaded itself.
const HOSTS: &str = "asset:";
/// Begins the path that Bevy knows a game's file by. The hash of its bytes follows.
const FOLDER: &str = "glyphstage/";

/// The paths that placeholders stand for. They are noted through a shared reference to the world.
#[derive(Resource, Default)]
pub(super) struct AssetNames(Mutex<HashMap<Uuid, String>>);

fn names(world: &World) -> MutexGuard<'_, HashMap<Uuid, String>> {
    world
        .resource::<AssetNames>()
        .0
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}

/// A path without the label of a part, as in `ship.gltf#Mesh0`.
pub(super) fn file_of(path: &str) -> &str {
    path.split('#').next().unwrap_or(path)
}

fn uuid_of(name: &str) -> Uuid {
    match name {
        "" => AssetId::<()>::DEFAULT_UUID,
        _ => Uuid::from_u128(xxh3_128(name.as_bytes())),
    }
}

pub(super) fn placeholder(
    handle_type: &TypeRegistration,
    name: &str,
) -> Option<Box<dyn PartialReflect>> {
    let handle = handle_type.data::<ReflectHandle>()?;
    let (type_id, uuid) = (handle.asset_type_id(), uuid_of(name));
    Some(
        handle
            .typed(UntypedHandle::Uuid { type_id, uuid })
            .into_partial_reflect(),
    )
}

/// The empty name is the default handle.
pub(super) fn handle_to(
    world: &World,
    handle_type: &TypeRegistration,
    name: &str,
) -> Option<Box<dyn PartialReflect>> {
    load(world, handle_type.data()?, name).or_else(|| {
        names(world).insert(uuid_of(name), name.to_owned());
        placeholder(handle_type, name)
    })
}

fn load(world: &World, handle: &ReflectHandle, name: &str) -> Option<Box<dyn PartialReflect>> {
    let (server, asset_type) = (world.get_resource::<AssetServer>()?, handle.asset_type_id());
    // Bevy panics at a type of asset that the app has not set up, as a headless one may not have.
    let has_loader = match file_of(name) {
        file if file == name => {
            now_or_never(server.get_asset_loader_with_asset_type_id(asset_type))
                .map(|it| it.is_ok())
        }
        file => now_or_never(server.get_path_asset_loader(AssetPath::try_parse(file).ok()?))
            .map(|it| it.is_ok()),
    };
    if name.is_empty() || has_loader == Some(false) {
        return None;
    }
    let path = name
        .strip_prefix(HOSTS)
        .map(String::from)
        .or_else(|| embed(world, name))?;
    let untyped = server
        .load_builder()
        .load_erased(asset_type, AssetPath::try_parse(&path).ok()?);
    Some(handle.typed(untyped).into_partial_reflect())
}

/// Gives Bevy a file of the game, and returns the path to load. An edited file gets another.
fn embed(world: &World, name: &str) -> Option<String> {
    #[derive(Clone)]
    struct Folder(Option<String>);

    let (files, file) = (world.resource::<GameFiles>(), file_of(name));
    let registry = world.get_resource::<EmbeddedAssetRegistry>()?;
    let Folder(folder) = files.decoded(file, || {
        Folder(files.read(file).ok().map(|bytes| {
            let folder = format!("{FOLDER}{:016x}", xxh3_64(&bytes));
            registry.insert_asset(
                PathBuf::new(),
                &Path::new(&folder).join(file),
                bytes.to_vec(),
            );
            folder
        }))
    });
    Some(format!("embedded://{}/{name}", folder?))
}

pub(super) fn name_of(
    world: &World,
    handle_type: &TypeRegistration,
    handle: &dyn PartialReflect,
) -> Option<String> {
    let untyped = handle_type
        .data::<ReflectHandle>()?
        .downcast_handle_untyped(handle.try_as_reflect()?.as_any())?;
    match untyped {
        UntypedHandle::Uuid { uuid, .. } if uuid == uuid_of("") => Some(String::new()),
        UntypedHandle::Uuid { uuid, .. } => names(world).get(&uuid).cloned(),
        UntypedHandle::Strong(_) => {
            let path = untyped.path()?.to_string().replace('\\', "/");
            let own = path
                .strip_prefix("embedded://")
                .and_then(|path| path.strip_prefix(FOLDER)?.split_once('/'));
            Some(own.map_or_else(|| format!("{HOSTS}{path}"), |(_, name)| name.to_owned()))
        }
    }
}
