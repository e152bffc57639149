//! Reads a project and its level files, once for a game, and lays out its levels.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_pictures::path_beside;
use glyphstage_schema::{FileId, Reader, Span};
use serde::Deserialize;

use super::model::{Definitions, Level, Located, Root, World};
use crate::common::{digest_of, level_area, parse_json};

/// A file, and the address of its text.
#[derive(Clone, Copy)]
pub(super) struct Origin(FileId, usize);

impl Origin {
    pub(super) fn place_of(self, text: &Located) -> Span {
        let offset = text.address - self.1;
        Span::new(self.0, offset..offset + 1)
    }
}

pub(super) struct Project {
    pub(super) path: String,
    pub(super) origin: Origin,
    pub(super) definitions: Definitions,
    pub(super) levels: Vec<PlacedLevel>,
    /// What `solid` could name.
    pub(super) names: BTreeSet<String>,
    pub(super) digest: u64,
}

pub(super) struct PlacedLevel {
    /// Its identifier, after its world's if another level has that too.
    pub(super) name: String,
    pub(super) area: Rect,
    /// Stands for its world and its depth there.
    pub(super) plane: i64,
    pub(super) origin: Origin,
    pub(super) level: Level,
}

#[derive(Default)]
struct Opened(BTreeMap<FileId, Option<Arc<Project>>>);

/// The project in a file, unless that has errors, which are reported the first time.
pub(super) fn read(reader: &mut Reader, path: &str, file: FileId) -> Option<Arc<Project>> {
    if let Some(known) = reader.data::<Opened>().0.get(&file) {
        return known.clone();
    }
    let project = read_afresh(reader, path, file).map(Arc::new);
    reader.data::<Opened>().0.insert(file, project.clone());
    project
}

fn parse<T: for<'de> Deserialize<'de>>(
    reader: &mut Reader,
    file: FileId,
    digest: &mut u64,
) -> Option<(T, Origin)> {
    let text = reader.game.sources[file].text().clone();
    *digest = digest.rotate_left(1) ^ digest_of(&text);
    let parsed = parse_json(&text)
        .map_err(|(offset, cause)| reader.error(Span::new(file, offset..offset + 1), cause));
    Some((parsed.ok()?, Origin(file, text.as_ptr().addr())))
}

fn read_afresh(reader: &mut Reader, path: &str, file: FileId) -> Option<Project> {
    let mut digest = 0;
    let (
        Root {
            defs,
            world_layout,
            levels,
            mut worlds,
        },
        origin,
    ) = parse(reader, file, &mut digest)?;
    worlds.insert(
        0,
        World {
            identifier: "World".into(),
            layout: world_layout,
            levels,
        },
    );
    let mut counts = BTreeMap::<String, u32>::new();
    for level in worlds.iter().flat_map(|world| &world.levels) {
        *counts.entry(level.identifier.text.clone()).or_default() += 1;
    }
    let (mut placed, errors) = (Vec::new(), reader.error_count());
    for (number, world) in (0_i64..).zip(worlds) {
        let mut next = Vec2::ZERO;
        for listed in world.levels {
            let size = uvec2(listed.px_wid, listed.px_hei).as_vec2();
            // Levels in a line have no positions of their own.
            let corner = match world.layout.as_deref() {
                Some("LinearHorizontal") => next.with_y(0.0),
                Some("LinearVertical") => next.with_x(0.0),
                _ => ivec2(listed.world_x, listed.world_y).as_vec2(),
            };
            next += size;
            let (own, plane) = (
                &listed.identifier.text,
                (number << 32) + i64::from(listed.world_depth),
            );
            let name = if counts[own] > 1 {
                format!("{}.{own}", world.identifier)
            } else {
                own.clone()
            };
            let whole = match &listed.external_rel_path {
                Some(external) if listed.layer_instances.is_none() => {
                    let file = reader
                        .open_text(&path_beside(path, &external.text))
                        .map_err(|error| format!("{}: {error}", external.text));
                    reader
                        .accept(origin.place_of(external), file)
                        .and_then(|file| parse(reader, file, &mut digest))
                }
                _ => Some((listed, origin)),
            };
            placed.extend(whole.map(|(level, origin)| PlacedLevel {
                name,
                area: level_area(corner, size),
                plane,
                origin,
                level,
            }));
        }
    }
    if counts.is_empty() {
        reader.file_error(path, "this project has no levels");
    }
    (reader.error_count() == errors).then(|| Project {
        path: path.to_owned(),
        origin,
        names: names_in(&defs),
        definitions: defs,
        levels: placed,
        digest,
    })
}

fn names_in(definitions: &Definitions) -> BTreeSet<String> {
    let mut names = BTreeSet::<&str>::new();
    for layer in &definitions.layers {
        names.insert(&layer.identifier);
        names.extend(
            layer
                .int_grid_values
                .iter()
                .flat_map(|value| layer.names_of(value)),
        );
    }
    for entity in &definitions.entities {
        names.extend(
            [&entity.identifier]
                .into_iter()
                .chain(&entity.tags)
                .map(String::as_str),
        );
    }
    names.extend(
        definitions
            .tilesets
            .iter()
            .flat_map(|tileset| &tileset.enum_tags)
            .map(|tag| &*tag.enum_value_id),
    );
    names.into_iter().map(str::to_owned).collect()
}
