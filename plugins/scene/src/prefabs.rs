//! Spawns prefabs in play.

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults, Roster, SpawnKey};
use glyphstage_schema::{ActorDef, ErrorMessage};

use crate::Game;
use crate::origin::{MADE_IN_RUST, Names, Origin, OriginFile};
use crate::spawn::Spawner;

/// Spawns prefabs from Rust.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_scene::PrefabCommands;
/// fn shoot(mut commands: Commands) {
///     commands.spawn_prefab("arrow", Vec2::ZERO).insert(Name::new("first arrow"));
/// }
/// ```
pub trait PrefabCommands: glyphstage_core::Sealed {
    /// Spawns an actor from `ID.prefab.ron`. An unknown ID is reported, and leaves a bare entity.
    fn spawn_prefab(&mut self, id: &str, at: Vec2) -> EntityCommands<'_>;
}

impl PrefabCommands for Commands<'_, '_> {
    fn spawn_prefab(&mut self, id: &str, at: Vec2) -> EntityCommands<'_> {
        let (id, mut entity) = (id.to_owned(), self.spawn_empty());
        entity.queue(move |entity: EntityWorldMut| {
            let (entity, world) = (entity.id(), entity.into_world_mut());
            if !instantiate(world, entity, &id, None, at) {
                let game = world.get_resource::<Game>().into_iter();
                let known = game
                    .flat_map(|game| &game.definition.prefab_ids)
                    .map(String::as_str);
                let message = ErrorMessage::from("the game has none").suggesting(&id, known);
                let fault = Fault::new(
                    "unknown-prefab",
                    format!("prefab {id:?}"),
                    message.to_string(),
                );
                world.resource_mut::<Faults>().report(fault);
            }
        });
        entity
    }
}

/// Makes an entity an instance of a prefab, if there is one. A restored one keeps its `serial`.
fn instantiate(
    world: &mut World,
    entity: Entity,
    id: &str,
    serial: Option<SpawnKey>,
    at: Vec2,
) -> bool {
    let game = world.get_resource::<Game>();
    let Some(prefab) = game.and_then(|game| game.definition.prefabs.get(id).cloned()) else {
        return false;
    };
    let mut root = world.entity_mut(entity);
    let key = *root.entry::<SpawnKey>().or_default().get();
    let file = OriginFile::Prefab(id.to_owned(), serial.unwrap_or(key));
    let transform = prefab
        .transform
        .with_translation(at.extend(prefab.transform.translation.z));
    let before = world.resource::<Roster>().latest();
    let mut spawner = Spawner::new(world, file);
    spawner.insert_components(entity, &prefab, transform, "", None);
    let actors: Vec<_> = spawner.world.resource::<Roster>().after(before).collect();
    spawner.name_runtime_entities(actors, MADE_IN_RUST);
    true
}

/// Spawns afresh the top-level actor of an origin, if the game's files still have it.
///
/// That brings back a persistent actor that another scene wrote, or an instance of a prefab.
pub fn respawn(world: &mut World, origin: &Origin) {
    match &origin.file {
        // These come with any scene.
        _ if origin.is_game_wide() => {}
        OriginFile::Scene(id) => {
            let scene = world.resource::<Game>().definition.scenes.get(id).cloned();
            let (mut actors, mut names) = (
                scene.iter().flat_map(|scene| &scene.actors),
                Names::default(),
            );
            // A player who has walked in from the next level needs no ID.
            let is_it = |actor: &&ActorDef| match &actor.id {
                None if !origin.name.starts_with('/') => false,
                _ => names.of_actor(actor, "") == origin.name,
            };
            if let Some(actor) = actors.find(is_it) {
                Spawner::new(world, origin.file.clone()).spawn_as(actor, &origin.name, None);
            }
        }
        OriginFile::Prefab(id, serial) if origin.name.is_empty() => {
            let entity = world.spawn_empty().id();
            if !instantiate(world, entity, id, Some(*serial), Vec2::ZERO) {
                world.despawn(entity);
            }
        }
        OriginFile::Prefab(..) | OriginFile::Host => {}
    }
}
