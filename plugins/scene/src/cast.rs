//! Spawns what a scene or a prefab holds, and notes where each entity came from.

use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{Actor, Off, Persistent, Roster, SpawnKey, Teleport, TimerOf};
use glyphstage_tween::TweenOf;
use glyphstage_ui::Layout;
use glyphstage_visual::{Glyph, Renderable};
use serde::{Deserialize, Serialize};

use crate::actors::ActorData;

/// Marks the name of what an observer or a Rust scene spawned.
const STRAY: &str = "/+";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Home {
    Scene(String),
    /// With the key that the instance was first given.
    Prefab(String, SpawnKey),
}

/// Which part of the game's files an entity is. It holds when other actors are added to them.
#[derive(Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin {
    pub(crate) home: Home,
    /// Its ID, or else its parent's name with its own kind and place.
    pub(crate) name: String,
}

impl Origin {
    /// A name that is the same on every visit, unless it was spawned from a prefab in play.
    pub fn lasting_name(&self) -> Option<String> {
        match &self.home {
            Home::Scene(scene) => Some(format!("{scene}/{}", self.name)),
            Home::Prefab(..) => None,
        }
    }

    pub(crate) fn is_stray(&self) -> bool {
        self.name.contains(STRAY)
    }
}

pub(crate) struct Spawner<'w> {
    pub(crate) world: &'w mut World,
    home: Home,
    registry: AppTypeRegistry,
    namesakes: HashMap<String, u32>,
}

impl<'w> Spawner<'w> {
    pub(crate) fn new(world: &'w mut World, home: Home) -> Self {
        Self {
            registry: world.resource::<AppTypeRegistry>().clone(),
            world,
            home,
            namesakes: default(),
        }
    }

    fn numbered(&mut self, name: String) -> String {
        let count = self.namesakes.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 {
            name
        } else {
            format!("{name}#{count}")
        }
    }

    fn origin(&self, name: String) -> Origin {
        let home = self.home.clone();
        Origin { home, name }
    }

    /// Names something that is no ordinary actor by its ID, or else by its kind.
    pub(crate) fn adopt(&mut self, entity: Entity, kind: &str) {
        let id = self
            .world
            .get::<Actor>(entity)
            .and_then(Actor::id)
            .map(String::from);
        let name = id.unwrap_or_else(|| self.numbered(format!("/{kind}")));
        let origin = self.origin(name);
        self.world.entity_mut(entity).insert(origin);
    }

    /// Names all that has been spawned since `key` and has no name yet.
    pub(crate) fn adopt_strays(&mut self, key: SpawnKey) {
        self.world.flush();
        for (_, entity) in spawned_since(self.world, key) {
            let stray = self.world.entity(entity);
            let owner = (stray.get().map(ChildOf::parent))
                .or(stray.get().map(|TweenOf(owner)| *owner))
                .or(stray.get().map(|TimerOf(owner)| *owner));
            let owner = owner.and_then(|owner| self.world.get::<Origin>(owner));
            let owner = owner.map_or("", |origin| &origin.name);
            let id = stray.get().and_then(Actor::id).unwrap_or_default();
            if !stray.contains::<Origin>() {
                let name = self.numbered(format!("{owner}{STRAY}{id}"));
                let origin = self.origin(name);
                self.world.entity_mut(entity).insert(origin);
            }
        }
    }

    /// Spawns an actor, unless one with its ID has persisted. That one comes to its place.
    pub(crate) fn spawn(&mut self, actor: &ActorData, parent: Option<(Entity, &str)>) {
        let at = actor.transform.translation.truncate();
        let twin = (actor.id.as_ref()).and_then(|id| self.world.resource::<Roster>().find(id));
        if let Some(twin) = twin.filter(|&twin| self.world.get::<Persistent>(twin).is_some()) {
            return Teleport(at).apply(self.world.entity_mut(twin));
        }
        let name = actor.id.clone().unwrap_or_else(|| {
            let (above, kind) = (parent.map_or("", |(_, name)| name), &actor.kind);
            self.numbered(format!("{above}/{kind}@{},{}", at.x, at.y))
        });
        let entity = self.world.spawn_empty().id();
        self.dress(entity, actor, actor.transform, name, parent.map(|it| it.0));
    }

    pub(crate) fn dress(
        &mut self,
        entity: Entity,
        actor: &ActorData,
        transform: Transform,
        name: String,
        parent: Option<Entity>,
    ) {
        let is_node = |parent| self.world.get::<Layout>(parent).is_some();
        let is_node = actor.is_node || parent.is_some_and(is_node);
        let origin = self.origin(name.clone());
        let mut spawned = self.world.entity_mut(entity);
        spawned.insert((
            actor.id.clone().map(Actor::new).unwrap_or_default(),
            transform,
            origin,
        ));
        if !actor.tags.is_empty() {
            spawned.insert(actor.tags.clone());
        }
        if actor.variables.iter().next().is_some() {
            spawned.insert(actor.variables.clone());
        }
        let registry = self.registry.read();
        for part in &actor.components {
            if let Some(reflect) =
                registry.get_type_data::<ReflectComponent>(part.as_any().type_id())
            {
                reflect.insert(&mut spawned, part.as_partial_reflect(), &registry);
            }
        }
        drop(registry);
        for rule in &actor.rules {
            rule.clone().attach(&mut spawned);
        }
        if is_node {
            spawned.insert_if_new(Layout::default());
        }
        if actor.is_disabled {
            spawned.insert(Disabled);
        }
        if let Some(parent) = parent {
            spawned.insert(ChildOf(parent));
        }
        for child in &actor.children {
            self.spawn(child, Some((entity, &name)));
        }
        if actor.is_hidden {
            let mut spawned = self.world.entity_mut(entity);
            spawned.insert_recursive::<Children>(Off::<Glyph>::default());
            spawned.insert_recursive::<Children>(Off::<Renderable>::default());
        }
    }
}

/// In spawn order.
pub(crate) fn spawned_since(world: &mut World, key: SpawnKey) -> Vec<(SpawnKey, Entity)> {
    let mut all = world.query_filtered::<(&SpawnKey, Entity), Allow<Disabled>>();
    let later = all.iter(world).filter(|(own, _)| **own > key);
    let mut later: Vec<_> = later.map(|(&key, entity)| (key, entity)).collect();
    later.sort_unstable();
    later
}

/// Lets the persistent actors end with the scene.
pub(crate) fn release_persistent(world: &mut World) {
    let mut all = world.query_filtered::<Entity, (With<Persistent>, Allow<Disabled>)>();
    for entity in all.iter(world).collect::<Vec<_>>() {
        world.entity_mut(entity).remove::<Persistent>();
    }
}
