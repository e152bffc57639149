//! Reads a scene, by handing each of its sections to the plugin that owns it.

use std::sync::Arc;

use glyphstage_schema::{
    ActorDef, ErrorMessage, FileId, Import, Role, Section, Span, SymbolKind, SyntaxNode,
};

use crate::actors::ActorReader;
use crate::source::{has_suffix, is_ron};

/// Reads a scene's file, which can be of another format, and adds the scene to the game.
pub(crate) fn read(actors: &mut ActorReader, id: &str, path: &str) {
    actors.reader.scene.id = Some(id.into());
    let whole = if is_ron(path) {
        sections(actors, path)
    } else {
        import_as_scene(actors, path)
    };
    let reader = &mut *actors.reader;
    if let Some(whole) = whole {
        reader.symbol(whole, SymbolKind::Scene, id, Role::Define);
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
    reader.game.scenes.insert(id.to_owned(), Arc::new(scene));
}

fn sections(actors: &mut ActorReader, path: &str) -> Option<Span> {
    let node = actors.reader.open_ron(path)?;
    let sections = actors.language.scene_sections();
    let names: Vec<_> = sections.iter().map(|&(name, _)| name).collect();
    let errors = actors.reader.error_count();
    actors.reader.record(&node, "Scene", &names)?;
    // A section that is misspelt or cut short may have held maps and actors.
    actors.reader.scene.lost_a_map =
        actors.reader.is_damaged(node.span.file) || actors.reader.error_count() > errors;
    for (name, section) in sections {
        match (node.get(name), section) {
            (None, _) => {}
            (Some(value), Section::Custom(read)) => read(actors.reader, value),
            (Some(list), Section::Actors(adjust)) => {
                for mut actor in actors.read_roots(list) {
                    adjust(&mut actor);
                    actors.reader.scene.actors.push(actor);
                }
            }
            (Some(value), Section::Import(suffix)) => {
                if import_named(actors, value, suffix).is_none() {
                    actors.reader.scene.lost_a_map = true;
                }
            }
        }
    }
    Some(node.span)
}

fn import_named(actors: &mut ActorReader, node: &SyntaxNode, suffix: &str) -> Option<()> {
    let path: String = actors.reader.value(node)?;
    let file = actors.reader.open_text(&path);
    let file = file.map_err(|error| ErrorMessage::new("file", format_args!("{path}: {error}")));
    let file = actors.reader.accept(node.span, file)?;
    import(actors, &path, file, false, |own| own == suffix);
    Some(())
}

fn import_as_scene(actors: &mut ActorReader, path: &str) -> Option<Span> {
    let file = actors.reader.open_text(path);
    let file = file
        .map_err(|error| actors.reader.file_error(path, error))
        .ok()?;
    import(actors, path, file, true, |suffix| has_suffix(path, suffix));
    Some(Span::new(file, 0..0))
}

fn import(
    actors: &mut ActorReader,
    path: &str,
    file: FileId,
    is_whole_scene: bool,
    is_its_suffix: impl Fn(&str) -> bool,
) {
    if let Some((_, import)) = actors
        .language
        .importers()
        .find(|(suffix, _)| is_its_suffix(suffix))
    {
        import(
            actors.reader,
            &Import {
                path,
                file,
                is_whole_scene,
            },
        );
    }
}
