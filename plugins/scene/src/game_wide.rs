//! The rules, UI and actors that `game.ron` gives to every scene.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Persistent, Roster};
use glyphstage_schema::{ActorDef, ErrorMessage, GameDef, Role, SymbolKind, SyntaxNode};

use crate::actors::ActorReader;
use crate::imports::Imports;
use crate::origin::MADE_IN_RUST;
use crate::spawn::Spawner;
use crate::{Game, Origin, OriginFile, scene_file};

/// The sections of a scene that `game.ron` can have too.
pub(crate) const SECTIONS: [&str; 3] = ["actors", "rules", "ui"];

/// Reads them as a scene of persistent actors, once the real scenes have been read.
pub(crate) fn read(actors: &mut ActorReader, imports: &Imports, sections: &[(&str, SyntaxNode)]) {
    if sections.is_empty() {
        return;
    }
    actors.reader.scene.id = Some(GameDef::GAME_WIDE.into());
    scene_file::read_sections(actors, imports, |name| {
        sections
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, node)| node)
    });
    let reader = &mut *actors.reader;
    let mut scene = std::mem::take(&mut reader.scene);
    // This one is never despawned, and so shows that the others have been spawned.
    scene.actors.push(ActorDef::of_kind("game"));
    for actor in &mut scene.actors {
        actor.insert(Persistent);
    }
    for id in &scene.ids {
        let places = reader
            .game
            .symbols
            .occurrences(SymbolKind::Actor, id)
            .iter();
        let clashes = places.filter(|it| it.role == Role::Define && it.scene != scene.id);
        for span in clashes.map(|it| it.span).collect::<Vec<_>>() {
            let cause = format_args!("`game.ron` gives every scene an actor with the ID `{id}`");
            reader.error(span, ErrorMessage::new("duplicate", cause));
        }
    }
    reader.game.persistent_ids.extend(scene.ids.iter().cloned());
    reader
        .game
        .scenes
        .insert(GameDef::GAME_WIDE.into(), Arc::new(scene));
}

/// Spawns them, unless they have persisted.
pub(crate) fn spawn(world: &mut World) {
    let game = world.get_resource::<Game>();
    let Some(scene) = game.and_then(|it| it.definition.scenes.get(GameDef::GAME_WIDE).cloned())
    else {
        return;
    };
    let mut origins = world.query_filtered::<&Origin, Allow<Disabled>>();
    if origins.iter(world).any(Origin::is_game_wide) {
        return;
    }
    let before = world.resource::<Roster>().latest();
    let mut spawner = Spawner::new(world, OriginFile::Scene(GameDef::GAME_WIDE.into()));
    for actor in &scene.actors {
        spawner.spawn(actor, None);
    }
    let parts = crate::spawned_since(spawner.world, before);
    spawner.name_runtime_entities(parts.into_iter().map(|(_, entity)| entity), MADE_IN_RUST);
}
