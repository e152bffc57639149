//! Spawns what a scene or a prefab holds, and gives each entity its [`Origin`].

use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{Actor, Persistent, Roster, SpawnKey, Teleport, owner_of};
use glyphstage_schema::{ActorDef, ActorSpawned, WrittenComponents};

use crate::origin::{MADE_IN_RUST, Origin, OriginFile};

pub(crate) struct Spawner<'w> {
    pub(crate) world: &'w mut World,
    file: OriginFile,
    types: AppTypeRegistry,
    /// How often each name has been given out.
    name_counts: HashMap<String, u32>,
}

impl<'w> Spawner<'w> {
    pub(crate) fn new(world: &'w mut World, file: OriginFile) -> Self {
        Self {
            types: world.resource::<AppTypeRegistry>().clone(),
            world,
            file,
            name_counts: default(),
        }
    }

    fn unique(&mut self, name: String) -> String {
        let count = self.name_counts.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 {
            name
        } else {
            format!("{name}#{count}")
        }
    }

    fn origin(&self, name: String) -> Origin {
        let file = self.file.clone();
        Origin { file, name }
    }

    /// Gives an [`Origin`] to each entity that Rust has spawned since `key`, named after its owner.
    pub(crate) fn name_runtime_entities(&mut self, key: SpawnKey) {
        self.world.flush();
        for (_, entity) in spawned_since(self.world, key) {
            if self.world.get::<Origin>(entity).is_some() {
                continue;
            }
            let owner =
                owner_of(self.world, entity).and_then(|owner| self.world.get::<Origin>(owner));
            let owner = owner.map_or("", |origin| &origin.name);
            let id = self
                .world
                .get(entity)
                .and_then(Actor::id)
                .unwrap_or_default();
            let name = self.unique(format!("{owner}{MADE_IN_RUST}{id}"));
            let origin = self.origin(name);
            self.world.entity_mut(entity).insert(origin);
        }
    }

    /// Spawns a map or a camera. A save finds one that has no ID by its kind, wherever it has moved.
    pub(crate) fn spawn_fixture(&mut self, actor: &ActorDef) {
        let name = actor
            .id
            .clone()
            .unwrap_or_else(|| self.unique(format!("/{}", actor.kind)));
        let entity = self.world.spawn_empty().id();
        self.insert_components(entity, actor, actor.transform, &name, None);
    }

    /// Spawns an actor, unless one with its ID has persisted. That one comes to its place.
    pub(crate) fn spawn(&mut self, actor: &ActorDef, parent: Option<(Entity, &str)>) {
        let at = actor.transform.translation.truncate();
        if let Some(id) = &actor.id
            && let Some(namesake) = self.world.resource::<Roster>().find(id)
            && self.world.get::<Persistent>(namesake).is_some()
        {
            return Teleport(at).apply(self.world.entity_mut(namesake));
        }
        let name = actor.id.clone().unwrap_or_else(|| {
            let above = parent.map_or("", |(_, name)| name);
            self.unique(format!("{above}/{}@{},{}", actor.kind, at.x, at.y))
        });
        let entity = self.world.spawn_empty().id();
        self.insert_components(
            entity,
            actor,
            actor.transform,
            &name,
            parent.map(|(parent, _)| parent),
        );
    }

    /// Makes `entity` the actor, and spawns its children.
    pub(crate) fn insert_components(
        &mut self,
        entity: Entity,
        actor: &ActorDef,
        transform: Transform,
        name: &str,
        parent: Option<Entity>,
    ) {
        let origin = self.origin(name.to_owned());
        let mut spawned = self.world.entity_mut(entity);
        spawned.insert((
            actor.id.clone().map(Actor::new).unwrap_or_default(),
            transform,
            origin,
            WrittenComponents(actor.components.clone()),
        ));
        if !actor.tags.is_empty() {
            spawned.insert(actor.tags.clone());
        }
        if actor.variables.iter().next().is_some() {
            spawned.insert(actor.variables.clone());
        }
        let types = self.types.read();
        for component in actor.components.iter() {
            component.insert(&mut spawned, &types);
        }
        drop(types);
        for attachment in &actor.attachments {
            attachment.attach(&mut spawned);
        }
        if actor.is_disabled {
            spawned.insert(Disabled);
        }
        if let Some(parent) = parent {
            spawned.insert(ChildOf(parent));
        }
        self.world.trigger(ActorSpawned { entity });
        self.world.flush();
        for child in &actor.children {
            self.spawn(child, Some((entity, name)));
        }
    }
}

/// The entities whose keys are greater than `key`, disabled ones too, in spawn order.
pub fn spawned_since(world: &mut World, key: SpawnKey) -> Vec<(SpawnKey, Entity)> {
    let mut all = world.query_filtered::<(&SpawnKey, Entity), Allow<Disabled>>();
    let later = all.iter(world).filter(|(own, _)| **own > key);
    let mut later: Vec<_> = later.map(|(&key, entity)| (key, entity)).collect();
    later.sort_unstable();
    later
}

/// Ends the scene, and with it the actors that would otherwise persist.
pub fn end_scene_and_persistent(world: &mut World) {
    let mut all = world.query_filtered::<Entity, (With<Persistent>, Allow<Disabled>)>();
    for entity in all.iter(world).collect::<Vec<_>>() {
        world.entity_mut(entity).remove::<Persistent>();
    }
    glyphstage_core::end_scene(world);
}
