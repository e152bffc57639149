//! Imports the levels of a project from the LDtk editor.

mod entities;
mod layers;
mod level;
mod model;
mod project;

use bevy::prelude::*;
use glyphstage_schema::{FileFormat, Import, Reader, SchemaApp};

use crate::common::{SolidNames, finish_level};

pub use entities::LdtkEntity;

pub(crate) fn register(app: &mut App, format: FileFormat) {
    let levels = |reader: &mut Reader, path: &str, file| {
        let project = project::read(reader, path, file);
        project
            .iter()
            .flat_map(|project| &project.levels)
            .map(|level| level.name.clone())
            .collect()
    };
    app.register_type::<LdtkEntity>()
        .add_file_suffixes(&[".ldtkl"])
        .add_importer("ldtk", FileFormat { levels, ..format }, |reader, file| {
            let digest = import(reader, file);
            reader.scene.lost_a_map |= digest.is_none();
            digest.unwrap_or(0)
        });
}

/// Adds a level to the scene, and gives a hash of the project's files, unless they have errors.
fn import(reader: &mut Reader, import: &Import) -> Option<u64> {
    let project = project::read(reader, import.path, import.file)?;
    let solid = SolidNames::read(reader, import, &project.names);
    level::build(reader, &project, project.levels.get(import.level)?, &solid);
    if import.is_whole_scene || !import.siblings.is_empty() {
        reader
            .scene
            .editor_id
            .clone_from(&project.levels[import.level].level.iid);
    }
    SolidNames::expect_walls(reader, import, &project.names);
    finish_level(
        reader,
        import,
        project.levels.iter().map(|level| {
            (
                level.area.min.with_y(level.area.max.y),
                level.area,
                level.plane,
            )
        }),
    );
    Some(project.digest)
}
