//! Imports maps and worlds from the Tiled editor.
//!
//! XML and JSON become one tree of elements with their places. That is validated, read into the types
//! of `model`, and built into a scene.

mod data;
mod element;
mod files;
mod json;
mod layers;
mod model;
mod objects;
mod project;
mod properties;
mod read;
mod schema;
mod shapes;
mod tile_layer;
mod tiles;
mod validate;
mod world;

use bevy::prelude::*;
use glyphstage_schema::{FileFormat, Import, Reader, SchemaApp};

use crate::common::{SolidNames, finish_level};

pub use objects::TiledObject;
pub use properties::TiledProperties;

pub(crate) fn register(app: &mut App, format: FileFormat) {
    let levels = |reader: &mut Reader, path: &str, _| {
        let world = world::read(reader, path);
        world
            .iter()
            .flat_map(|world| &world.maps)
            .map(|entry| entry.name.clone())
            .collect()
    };
    app.register_type::<TiledObject>()
        .register_type::<TiledProperties>()
        .add_file_suffixes(&[".tsx", ".tsj", ".tx", ".tj", project::SUFFIX])
        .add_importer("tiled", FileFormat { levels, ..format }, |reader, file| {
            let digest = import(reader, file);
            reader.scene.lost_a_map |= digest.is_none();
            digest.unwrap_or(0)
        });
}

/// Adds a map's layers and objects to the scene, and gives a hash of its files, unless they have errors.
fn import(reader: &mut Reader, import: &Import) -> Option<u64> {
    let world = if world::is_one(import.path) {
        Some(world::read(reader, import.path)?)
    } else {
        None
    };
    let map = match &world {
        Some(world) => world.maps.get(import.level)?.map.clone(),
        None => files::map(reader, import.path)?,
    };
    let solid = SolidNames::read(
        reader,
        import,
        world.as_ref().map_or(&map.names, |world| &world.names),
    );
    layers::build(reader, &map, &solid);
    SolidNames::expect_walls(reader, import, &map.names);
    finish_level(
        reader,
        import,
        world
            .iter()
            .flat_map(|world| &world.maps)
            .map(|entry| (entry.origin, entry.area, 0)),
    );
    Some(
        map.digest
            .wrapping_add(world.map_or(0, |world| world.digest)),
    )
}
