//! Actors, their IDs and their order.

use std::collections::BTreeMap;
use std::fmt;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Fault, Faults};

/// A thing in the scene, which has a place and perhaps an ID, and ends with the scene.
///
/// Disable an actor, and its children with it, by inserting Bevy's [`Disabled`].
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[component(immutable, on_insert = register, on_discard = unregister)]
#[require(SpawnKey, Transform)]
pub struct Actor {
    id: Option<String>,
}

impl Actor {
    /// An actor that [`Roster::find`] finds by `id`, which must be unique in the scene.
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            id: Some(id.into()),
        }
    }

    /// The actor's ID, if it has one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }
}

/// Keeps an actor, with its children, timers and tweens, when the scene changes.
///
/// The actor takes the place of the new scene's actor of the same ID, if there is one.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Actor)]
pub struct Persistent;

/// An entity's place in spawn order, assigned when the component is inserted.
///
/// Unlike an `Entity`, it is the same in every run of the same game. Sort by it where order
/// matters, and store it where registered state refers to another actor.
#[derive(
    Component,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Reflect,
    Serialize,
    Deserialize,
)]
#[reflect(Component, Hash, PartialEq)]
#[component(on_add = assign_key)]
pub struct SpawnKey(pub(crate) u64);

impl SpawnKey {
    /// The default key, which sorts before that of any entity.
    pub const FIRST: Self = Self(0);
}

impl fmt::Display for SpawnKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

fn assign_key(mut world: DeferredWorld, context: HookContext) {
    let Some(mut roster) = world.get_resource_mut::<Roster>() else {
        return;
    };
    roster.latest.0 += 1;
    let latest = roster.latest;
    if let Some(mut key) = world.get_mut::<SpawnKey>(context.entity) {
        *key = latest;
    }
}

/// All actors, disabled ones too, by ID and in spawn order.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
#[doc(alias = "ActorIndex")]
pub struct Roster {
    by_id: HashMap<String, Entity>,
    by_key: BTreeMap<SpawnKey, Entity>,
    latest: SpawnKey,
    latest_before_tick: SpawnKey,
}

impl Roster {
    /// The actor with this ID.
    pub fn find(&self, id: &str) -> Option<Entity> {
        self.by_id.get(id).copied()
    }

    /// The actor with this key.
    pub fn entity(&self, key: SpawnKey) -> Option<Entity> {
        self.by_key.get(&key).copied()
    }

    /// The actors in spawn order. Pass it to `Query::iter_many` to run a query in that order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.by_key.values().copied()
    }

    /// The actors whose keys are greater than `key`, in spawn order.
    pub fn after(&self, key: SpawnKey) -> impl Iterator<Item = Entity> {
        let later = self.by_key.range(SpawnKey(key.0 + 1)..);
        later.map(|(_, &entity)| entity)
    }

    /// Whether the key was given out during this tick. Built-in updates skip such entities.
    #[inline]
    #[doc(alias = "spawned_this_tick")]
    pub fn is_newborn(&self, key: SpawnKey) -> bool {
        key > self.latest_before_tick
    }

    /// The key that was given out last. Whatever is spawned from now on has a greater one.
    pub fn latest(&self) -> SpawnKey {
        self.latest
    }

    /// Gives these entities these keys, and all others new ones after `latest`.
    pub(crate) fn renumber(world: &mut World, keys: &BTreeMap<SpawnKey, Entity>, latest: SpawnKey) {
        let mut latest = latest.max(keys.keys().next_back().copied().unwrap_or_default());
        let given: EntityHashMap<_> = keys.iter().map(|(&key, &entity)| (entity, key)).collect();
        let mut all =
            world.query_filtered::<(&mut SpawnKey, Entity, Has<Actor>), Allow<Disabled>>();
        let mut by_key = BTreeMap::new();
        for (mut key, entity, is_actor) in all.iter_mut(world).sort::<&SpawnKey>() {
            *key = given.get(&entity).copied().unwrap_or_else(|| {
                latest.0 += 1;
                latest
            });
            if is_actor {
                by_key.insert(*key, entity);
            }
        }
        let mut roster = world.resource_mut::<Self>();
        roster.by_key = by_key;
        roster.latest = latest;
        roster.latest_before_tick = latest;
    }

    /// Gives these entities the keys that a checkpoint has for them.
    pub(crate) fn set_keys(world: &mut World, keys: &[(Entity, SpawnKey)]) {
        let mut actors = Vec::new();
        for &(entity, key) in keys {
            if let Some(mut own) = world.get_mut::<SpawnKey>(entity)
                && let Some(old) = own.replace_if_neq(key)
                && world.entity(entity).contains::<Actor>()
            {
                world.resource_mut::<Self>().by_key.remove(&old);
                actors.push((key, entity));
            }
        }
        world.resource_mut::<Self>().by_key.extend(actors);
    }

    pub(crate) fn latest_keys(&self) -> [SpawnKey; 2] {
        [self.latest, self.latest_before_tick]
    }

    pub(crate) fn set_latest_keys(&mut self, keys: [SpawnKey; 2]) {
        [self.latest, self.latest_before_tick] = keys;
    }

    pub(crate) fn begin_tick(mut roster: ResMut<Self>) {
        roster.latest_before_tick = roster.latest;
    }
}

fn identity(world: &World, entity: Entity) -> Option<(SpawnKey, Option<String>)> {
    Some((*world.get(entity)?, world.get::<Actor>(entity)?.id.clone()))
}

fn register(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some((key, id)) = identity(&world, entity) else {
        return;
    };
    let Some(mut roster) = world.get_resource_mut::<Roster>() else {
        return;
    };
    roster.by_key.insert(key, entity);
    if let Some(id) = id
        && *roster.by_id.entry(id.clone()).or_insert(entity) != entity
    {
        world.resource_mut::<Faults>().report(Fault::new(
            "duplicate-id",
            format!("actor {id:?}"),
            "the scene already has an actor with this ID, and look-ups find that one",
        ));
    }
}

fn unregister(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some((key, id)) = identity(&world, entity) else {
        return;
    };
    let Some(mut roster) = world.get_resource_mut::<Roster>() else {
        return;
    };
    roster.by_key.remove(&key);
    if let Some(id) = id
        && roster.find(&id) == Some(entity)
    {
        roster.by_id.remove(&id);
    }
}
