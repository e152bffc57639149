//! Actors that are written once, in files of their own, and used many times.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults, SpawnKey};

use crate::actors::{ActorData, Authored};
use crate::cast::{Home, Spawner};
use crate::document::{Document, Piece};
use crate::loader::Loader;
use crate::scene::SceneData;
use crate::{Game, Report};

/// How long a chain of prefabs that extend or hold one another can be.
const MAX_CHAIN: usize = 32;

impl Loader<'_> {
    /// Reads a prefab, unless it has been read. There is none if it has faults.
    pub(crate) fn prefab(&mut self, id: &str, report: &mut Report) -> Option<Arc<ActorData>> {
        if !(self.prefabs.contains_key(id) || self.faulty_prefabs.contains(id)) {
            let (path, errors) = (
                self.known.prefab_paths.get(id)?.clone(),
                report.error_count(),
            );
            self.open_prefabs.push(id.to_owned());
            let prefab = self.read(&path, report, |loader, document| {
                let (piece, authored) = Authored::read_prefab(document)?;
                loader.actor(document, (piece, authored), 0.0, &mut SceneData::default())
            });
            self.open_prefabs.pop();
            match prefab.filter(|_| report.error_count() == errors) {
                Some(mut prefab) => {
                    id.clone_into(&mut prefab.kind);
                    self.prefabs.insert(id.to_owned(), Arc::new(prefab));
                }
                None => _ = self.faulty_prefabs.insert(id.to_owned()),
            }
        }
        self.prefabs.get(id).cloned()
    }

    /// The prefab whose ID is written at `piece`.
    pub(crate) fn prefab_at(
        &mut self,
        document: &mut Document,
        piece: Piece,
    ) -> Option<Arc<ActorData>> {
        let id: String = document.parse(piece)?;
        let cause = if let Some(first) = self.open_prefabs.iter().position(|open| *open == id) {
            let cycle = self.open_prefabs[first..].join(" → ");
            format!("prefabs cannot use each other in a circle: {cycle} → {id}")
        } else if self.open_prefabs.len() >= MAX_CHAIN {
            format!("a chain of prefabs is limited to {MAX_CHAIN}")
        } else if let Err(cause) = self.context(&SceneData::default()).require_prefab(&id) {
            cause
        } else {
            return self.prefab(&id, document.report);
        };
        document.error(piece, cause);
        None
    }
}

/// Spawns prefabs from Rust.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_motion::Motion;
/// # use glyphstage_scene::PrefabCommands;
/// fn shoot(mut commands: Commands) {
///     commands.spawn_prefab("arrow", Vec2::ZERO).insert(Motion::new(Vec2::X, 200.0));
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
            if !dress(world, entity, &id, None, at) {
                let fault = Fault::new(
                    "unknown-prefab",
                    format!("prefab {id:?}"),
                    "the game has none",
                );
                world.resource_mut::<Faults>().report(fault);
            }
        });
        entity
    }
}

/// Makes an entity an instance of a prefab, if there is one. A restored one keeps its `serial`.
pub(crate) fn dress(
    world: &mut World,
    entity: Entity,
    id: &str,
    serial: Option<SpawnKey>,
    at: Vec2,
) -> bool {
    let game = world.get_resource::<Game>();
    let Some(prefab) = game.and_then(|game| game.prefabs.get(id).cloned()) else {
        return false;
    };
    let mut root = world.entity_mut(entity);
    let key = *root.entry::<SpawnKey>().or_default().get();
    let home = Home::Prefab(id.to_owned(), serial.unwrap_or(key));
    let transform = prefab
        .transform
        .with_translation(at.extend(prefab.transform.translation.z));
    Spawner::new(world, home).dress(entity, &prefab, transform, String::new(), None);
    true
}
