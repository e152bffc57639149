//! Reads a scene, by handing each of its sections to the plugin that owns it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glyphstage_schema::{
    ActorDef, ErrorMessage, Reader, Role, Section, Span, SymbolKind, SyntaxNode,
};

use crate::actors::ActorReader;
use crate::extends;
use crate::imports::{Imports, read_as_scene};
use crate::source::is_ron;

/// Reads a scene's file, which can be of another format, and adds the scene to the game.
pub(crate) fn read(
    actors: &mut ActorReader,
    imports: &Imports,
    paths: &BTreeMap<String, String>,
    id: &str,
) {
    let path = &paths[id];
    actors.reader.scene.id = Some(id.into());
    let whole = if is_ron(path) {
        extends::open(actors.reader, paths, path).and_then(|node| read_tree(actors, imports, &node))
    } else {
        read_as_scene(actors.reader, actors.language, path)
    };
    finish(actors.reader, whole);
}

/// Adds the scene that has been read to the game. `whole` is its place, unless it could not be read.
pub(crate) fn finish(reader: &mut Reader, whole: Option<Span>) {
    let id = reader.scene.id.clone().unwrap_or_default();
    if let Some(whole) = whole {
        reader.symbol(whole, SymbolKind::Scene, &id, Role::Define);
        let count: usize = reader
            .scene
            .actors
            .iter()
            .map(|actor| actor.descendants + 1)
            .sum();
        if count > ActorDef::MAX_COUNT {
            let cause = format!(
                "with its prefabs it comes to more than the limit of {} actors",
                ActorDef::MAX_COUNT
            );
            reader.error(whole, ErrorMessage::new("limit", cause));
        }
    } else {
        reader.scene.lost_a_map = true;
    }
    let scene = std::mem::take(&mut reader.scene);
    reader.game.scenes.insert(id.to_string(), Arc::new(scene));
}

fn read_tree(actors: &mut ActorReader, imports: &Imports, node: &SyntaxNode) -> Option<Span> {
    let sections = actors.language.scene_sections();
    let names: Vec<_> = sections
        .iter()
        .map(|&(name, _)| name)
        .chain(["extends"])
        .collect();
    let errors = actors.reader.error_count();
    actors.reader.record(node, "Scene", &names)?;
    // A section that is misspelt or cut short may have held maps and actors.
    actors.reader.scene.lost_a_map =
        actors.reader.is_damaged(node.span.file) || actors.reader.error_count() > errors;
    read_sections(actors, imports, |name| node.get(name));
    Some(node.span)
}

/// Reads each section that `get` has by its name.
pub(crate) fn read_sections<'n>(
    actors: &mut ActorReader,
    imports: &Imports,
    get: impl Fn(&str) -> Option<&'n SyntaxNode>,
) {
    for (name, section) in actors.language.scene_sections() {
        match (get(name), section) {
            (None, _) => {}
            (Some(value), Section::Custom(read)) => read(actors.reader, value),
            (Some(list), Section::Actors(adjust)) => {
                for mut actor in actors.read_roots(list) {
                    adjust(&mut actor);
                    actors.reader.scene.actors.push(actor);
                }
            }
            (Some(value), Section::Import) => {
                let importer = actors
                    .language
                    .importers()
                    .find(|&(section, _)| section == name);
                if importer
                    .and_then(|(_, importer)| imports.read_section(actors.reader, importer, value))
                    .is_none()
                {
                    actors.reader.scene.lost_a_map = true;
                }
            }
        }
    }
}
