//! Loads a save: spawns the scene from today's files, and makes play's changes to it again.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use glyphstage_core::json::from_json;
use glyphstage_core::{
    AfterSceneStart, MapMoved, Persistent, Remains, Roster, Snapshot, SpawnKey, clear_messages,
    restore,
};
use glyphstage_scene::{
    BuildInputs, Game, Origin, OriginFile, PreparedScene, SceneCause, SceneStarted,
    end_scene_and_persistent, respawn, spawned_since,
};
use glyphstage_schema::{ComponentRegistry, EditLog, SymbolKind};

use crate::hosts::name_hosts;
use crate::saved_scene::{Leftovers, SavedScene, is_in_transient_menu, origin_of};
use crate::update::Known;

/// Triggered once a save's state is in the world, for a plugin to mend what no longer fits together.
#[derive(Event, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SaveLoaded {
    /// Whether the game's files may have changed since the save was made.
    pub is_updated: bool,
}

struct Load {
    saved: SavedScene,
    known: Known,
    is_updated: bool,
    has_game_wide: bool,
    keys: BTreeMap<Origin, SpawnKey>,
    /// The entity that stands for each saved one.
    entities: BTreeMap<SpawnKey, Entity>,
}

/// Makes a saved scene the world's. If that fails, nothing has changed.
///
/// `remains` are those of the entities that were saved, if that was in this run.
pub(crate) fn load(
    world: &mut World,
    mut saved: SavedScene,
    remains: Option<&Remains>,
) -> Result<(), String> {
    let known = saved.translate(world)?;
    load_translated(
        world,
        saved,
        known,
        &Vec::from_iter(remains),
        SceneCause::Load,
    )
}

/// Like [`load`], for a scene that has today's names. For any `cause` but a load, the old scene has ended.
pub(crate) fn load_translated(
    world: &mut World,
    mut saved: SavedScene,
    known: Known,
    remains: &[&Remains],
    cause: SceneCause,
) -> Result<(), String> {
    saved
        .state
        .check(world)
        .map_err(|error| error.to_string())?;
    let scene = prepare(world, &mut saved)?;

    // Nothing can fail from here on.
    let origins = saved.state.entities.iter();
    let mut load = Load {
        keys: origins
            .filter_map(|(&key, values)| Some((origin_of(values)?, key)))
            .collect(),
        is_updated: saved.content != Some(world.resource::<Game>().content_hash()),
        has_game_wide: cause != SceneCause::Load,
        entities: BTreeMap::new(),
        saved,
        known,
    };
    load.clear_world(world, cause);
    load.spawn(world, scene);
    load.redo_edits(world);

    // What observers of the start have spawned is filled in once they have had their turn.
    let on_start: BTreeSet<_> = load
        .keys
        .iter()
        .filter(|(origin, _)| origin.is_made_on_start())
        .map(|(_, &key)| key)
        .collect();
    let mut without_those = load.saved.state.clone();
    for key in &on_start {
        without_those.entities.insert(*key, default());
    }
    let mut from_files: BTreeSet<_> = load.entities.keys().copied().collect();
    load.apply(world, &without_those);
    let before = world.resource::<Roster>().latest();
    SceneStarted::trigger(world, cause, None);
    if !on_start.is_empty() || load.saved.removed.iter().any(Origin::is_made_on_start) {
        from_files.extend(load.adopt_started(world, before));
        load.apply(world, &load.saved.state.clone());
    }

    let gone: BTreeMap<_, _> = remains.iter().flat_map(|it| it.entities(world)).collect();
    for (key, gone) in gone {
        if let Some(&entity) = load
            .entities
            .get(&key)
            .filter(|_| !from_files.contains(&key))
            && world.get_entity(gone).is_err()
            && world.get_entity(entity).is_ok()
        {
            Remains::transfer(world, gone, entity);
        }
    }
    world.resource_mut::<Leftovers>().scenes = load.saved.scenes;
    if let Some(relocation) = load.known.relocation.filter(|_| load.is_updated) {
        world.trigger(MapMoved::new(relocation));
    }
    world.trigger(SaveLoaded {
        is_updated: load.is_updated,
    });
    world.flush();
    world.run_schedule(AfterSceneStart);
    Ok(())
}

/// Whatever Rust builds must see what it saw when the scene first started.
fn prepare(world: &mut World, saved: &mut SavedScene) -> Result<PreparedScene, String> {
    let present = BuildInputs::of(world);
    if let Some(inputs) = saved.build_inputs.take() {
        inputs.install(world);
    }
    PreparedScene::new(world, &saved.scene).map_err(|fault| {
        present.install(world);
        format!("{}: {}", fault.subject, fault.cause)
    })
}

impl Load {
    /// Despawns all but the app's own entities, and finds which of those the save has.
    fn clear_world(&mut self, world: &mut World, cause: SceneCause) {
        let hosts = name_hosts(world, false);
        if cause == SceneCause::Load {
            end_scene_and_persistent(world);
        }
        for (origin, entity) in hosts {
            match self.keys.get(&origin) {
                Some(&key) => _ = self.entities.insert(key, entity),
                None if self.saved.removed.contains(&origin) => _ = world.try_despawn(entity),
                None => {}
            }
        }
        for (_, entity) in spawned_since(world, SpawnKey::default()) {
            if world
                .get::<Origin>(entity)
                .is_none_or(|origin| origin.file != OriginFile::Host)
            {
                let _ = world.try_despawn(entity);
            }
        }
        world.flush();
    }

    fn spawn(&mut self, world: &mut World, scene: PreparedScene) {
        let before = world.resource::<Roster>().latest();
        // A persistent actor goes first, so that it takes the place of its namesake in the scene.
        for origin in self.keys.keys().filter(|origin| {
            origin
                .scene()
                .is_some_and(|scene| scene != self.saved.scene)
        }) {
            respawn(world, origin);
            let is_root = |&actor: &Entity| {
                world.get(actor) == Some(origin) && world.get::<ChildOf>(actor).is_none()
            };
            if let Some(root) = world
                .resource::<Roster>()
                .find(&origin.name)
                .filter(is_root)
            {
                world.entity_mut(root).insert_if_new(Persistent);
            }
        }
        // What those name in their own scenes is not a namesake in this one.
        glyphstage_schema::ReservedActors::release(world);
        scene.spawn(world, |_| {});
        for origin in self.keys.keys().filter(|origin| origin.scene().is_none()) {
            respawn(world, origin);
        }
        world.flush();

        let mut unsaved = Vec::new();
        for (_, entity) in spawned_since(world, before) {
            let origin = world.get::<Origin>(entity);
            match origin.and_then(|origin| self.keys.get(origin)) {
                Some(&key) => _ = self.entities.insert(key, entity),
                None if origin.is_some_and(|origin| self.is_new(origin)) => {}
                None => unsaved.push(entity),
            }
        }
        self.despawn_all_but_saved(world, &unsaved);
        // What is no longer written is not brought back from the save alone.
        for (origin, key) in &self.keys {
            let is_whole = !self.saved.state.entities[key].contains_key(Snapshot::PATCHED);
            let is_from_rust = origin.is_made_in_rust() || origin.file == OriginFile::Host;
            if !(self.entities.contains_key(key)
                || (is_from_rust && (is_whole || self.saved.content.is_none())))
            {
                self.saved.state.entities.remove(key);
            }
        }
    }

    /// A saved child outlives a parent that play had despawned, since it had left that by then.
    fn despawn_all_but_saved(&self, world: &mut World, unsaved: &[Entity]) {
        for &entity in self.entities.values() {
            let parent = world.get::<ChildOf>(entity).map(ChildOf::parent);
            let is_saved = |origin| self.keys.contains_key(origin) || self.is_new(origin);
            if parent.is_some_and(|parent| {
                world
                    .get::<Origin>(parent)
                    .is_some_and(|origin| !is_saved(origin))
            }) {
                world.entity_mut(entity).remove::<ChildOf>();
            }
        }
        for &entity in unsaved {
            let _ = world.try_despawn(entity);
        }
        world.flush();
    }

    /// Whether an update has added something that the save lacks, or else play had removed it.
    fn is_new(&self, origin: &Origin) -> bool {
        let file = match &origin.file {
            OriginFile::Scene(id) => (SymbolKind::Scene, id.clone()),
            OriginFile::Prefab(id, _) => (SymbolKind::Prefab, id.clone()),
            _ => return false,
        };
        let (written, made_in_rust) = Origin::split_name(&origin.name);
        let is_unlisted =
            origin.scene() == Some(&self.saved.scene) && !self.saved.removed.contains(origin);
        match self
            .known
            .names
            .get(&file)
            .filter(|_| self.saved.content.is_some())
        {
            // These have come along as they are, whatever the scene's age.
            _ if self.has_game_wide && origin.is_game_wide() => false,
            _ if !self.is_updated && made_in_rust.is_empty() => false,
            Some(known) if !written.is_empty() && !known.contains(written) => true,
            Some(_) => {
                !made_in_rust.is_empty() && is_unlisted && (self.is_updated || written.is_empty())
            }
            None => is_unlisted || origin.is_game_wide(),
        }
    }

    /// Edits come before the saved state, which has the last word.
    fn redo_edits(&self, world: &mut World) {
        let components = ComponentRegistry::new(&world.resource::<AppTypeRegistry>().read());
        for (key, &entity) in &self.entities {
            if let Some(stored) = self
                .saved
                .state
                .entities
                .get(key)
                .and_then(|values| values.get("kit.edits"))
                && let Ok(edits) = from_json::<EditLog>(stored)
                && let Ok(mut entity) = world.get_entity_mut(entity)
            {
                edits.redo(&mut entity, &components);
            }
        }
        world.flush();
    }

    fn apply(&mut self, world: &mut World, state: &Snapshot) {
        clear_messages(world);
        for misfit in restore(world, state, &mut self.entities) {
            warn!("a part of the save is left out, since {misfit}");
        }
        for (origin, key) in &self.keys {
            if let Some(Ok(mut entity)) = self
                .entities
                .get(key)
                .map(|&entity| world.get_entity_mut(entity))
                && !entity.contains::<Origin>()
            {
                entity.insert(origin.clone());
            }
        }
    }

    /// Has what the observers of the start have just spawned stand for what they had spawned before,
    /// and gives the keys of those.
    fn adopt_started(&mut self, world: &mut World, before: SpawnKey) -> Vec<SpawnKey> {
        let (mut adopted, mut stand_ins, mut surplus) = (Vec::new(), Vec::new(), Vec::new());
        for (_, entity) in spawned_since(world, before) {
            match world
                .get::<Origin>(entity)
                .and_then(|origin| self.keys.get(origin))
            {
                Some(&key) => {
                    stand_ins.extend(self.entities.insert(key, entity));
                    adopted.push(key);
                }
                None if is_in_transient_menu(world, entity) => {}
                None => surplus.push(entity),
            }
        }
        // A stand-in's children are linked to the real one when the state is applied again.
        for &entity in &stand_ins {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.remove::<Children>();
            }
        }
        for entity in stand_ins.into_iter().chain(surplus) {
            let _ = world.try_despawn(entity);
        }
        world.flush();
        adopted
    }
}
