//! Spawns what a scene or a prefab holds, and gives each entity its [`Origin`].

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    Actor, Baseline, Persistent, Random, Roster, SimTimer, SpawnKey, Teleport, owner_of,
};
use glyphstage_schema::{ActorDef, ActorSpawned, ComponentDef, ReservedActors, WrittenComponents};

use crate::origin::{Names, Origin, OriginFile};

pub(crate) struct Spawner<'w> {
    pub(crate) world: &'w mut World,
    file: OriginFile,
    types: AppTypeRegistry,
    names: Names,
}

impl<'w> Spawner<'w> {
    pub(crate) fn new(world: &'w mut World, file: OriginFile) -> Self {
        Self {
            types: world.resource::<AppTypeRegistry>().clone(),
            world,
            file,
            names: default(),
        }
    }

    fn origin(&self, name: String) -> Origin {
        let file = self.file.clone();
        Origin { file, name }
    }

    /// Gives an [`Origin`] to each of these that has none, since Rust spawned it. Its name is its
    /// owner's, and then `mark`.
    pub(crate) fn name_runtime_entities(
        &mut self,
        entities: impl IntoIterator<Item = Entity>,
        mark: &str,
    ) -> Vec<Origin> {
        let mut origins = Vec::new();
        for entity in entities {
            if self.world.get::<Origin>(entity).is_some() {
                continue;
            }
            let owner =
                owner_of(self.world, entity).and_then(|owner| self.world.get::<Origin>(owner));
            let is_owned = owner.is_some();
            let actor = self.world.get::<Actor>(entity);
            let id = actor.and_then(Actor::id).unwrap_or_default();
            let name = self.names.unique(format!(
                "{}{mark}{id}",
                owner.map_or("", |origin| &origin.name)
            ));
            // A tween that the files start follows them, where what Rust builds is saved whole.
            if is_owned && actor.is_none() && self.world.get::<SimTimer>(entity).is_none() {
                let baseline =
                    Baseline::of(self.world, entity, None, |_, name| name.starts_with("kit."));
                self.world.entity_mut(entity).insert(baseline);
            }
            let origin = self.origin(name);
            self.world.entity_mut(entity).insert(origin.clone());
            origins.push(origin);
        }
        origins
    }

    /// Spawns a map or a camera.
    pub(crate) fn spawn_fixture(&mut self, actor: &ActorDef) {
        let name = self.names.of_fixture(actor);
        let entity = ReservedActors::claim(self.world, actor.id.as_deref());
        self.insert_components(entity, actor, actor.transform, &name, None);
    }

    /// Spawns an actor, unless one with its ID has persisted. That one comes to its place.
    pub(crate) fn spawn(&mut self, actor: &ActorDef, parent: Option<(Entity, &str)>) {
        let name = self
            .names
            .of_actor(actor, parent.map_or("", |(_, name)| name));
        self.spawn_as(actor, &name, parent.map(|(parent, _)| parent));
    }

    /// Like [`Self::spawn`], for an actor whose name is known.
    pub(crate) fn spawn_as(&mut self, actor: &ActorDef, name: &str, parent: Option<Entity>) {
        let at = actor.transform.translation.truncate();
        if let Some(id) = &actor.id
            && let Some(namesake) = self.world.resource::<Roster>().find(id)
            && self.world.get::<Persistent>(namesake).is_some()
        {
            return Teleport(at).apply(self.world.entity_mut(namesake));
        }
        let entity = ReservedActors::claim(self.world, actor.id.as_deref());
        self.insert_components(entity, actor, actor.transform, name, parent);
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
        let last_draw = |world: &World| world.resource_ref::<Random>().last_changed();
        let (origin, drawn) = (self.origin(name.to_owned()), last_draw(self.world));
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
        if !actor.variables.is_empty() {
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
        // What an observer has left to chance would not come out the same again.
        if self.world.get_entity(entity).is_ok() && last_draw(self.world) == drawn {
            let is_from_files = |id, name: &str| {
                let is_written = |written: &ComponentDef| {
                    self.world
                        .components()
                        .get_valid_id(written.component_type())
                        == Some(id)
                };
                name.starts_with("kit.") || actor.components.iter().any(is_written)
            };
            let baseline = Baseline::of(self.world, entity, Some(actor.transform), is_from_files);
            self.world.entity_mut(entity).insert(baseline);
        }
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
    end_scene_keeping(world, |_| false);
}

/// Ends the scene, and with it the persistent actors but for those that `stays` picks.
pub(crate) fn end_scene_keeping(world: &mut World, stays: fn(&Origin) -> bool) {
    let mut all =
        world.query_filtered::<(Entity, Option<&Origin>), (With<Persistent>, Allow<Disabled>)>();
    let ending = all
        .iter(world)
        .filter(|(_, origin)| !origin.is_some_and(stays));
    for entity in ending.map(|(entity, _)| entity).collect::<Vec<_>>() {
        world.entity_mut(entity).remove::<Persistent>();
    }
    glyphstage_core::end_scene(world);
}
