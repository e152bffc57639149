//! The registry of everything that makes up the simulation's state.

mod hash;
mod stored;

use std::fmt;

use bevy::ecs::relationship::Relationship;
use bevy::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Off;
use stored::SaveForm;
pub use stored::{Snapshot, StateError, restore, snapshot};

/// A fingerprint of the registered state. It depends on no entity ID, query order or platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateHash(pub u64);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

type Hasher = Box<dyn FnMut(&mut World) -> u64 + Send + Sync>;

/// Each list is in the order of registration.
#[derive(Resource, Default)]
struct Registry {
    hashers: Vec<(String, Hasher)>,
    save_forms: Vec<(String, SaveForm)>,
}

/// Adds a game's own types to [`state_hash`], to [`snapshot`] and so to saves.
///
/// A type must serialise to JSON, the same way in every run: hold a [`SpawnKey`](crate::SpawnKey)
/// rather than an `Entity`, and a `BTreeMap` rather than a `HashMap`. Its `name` identifies it in
/// what players have stored, so keep the name when you rename the type. Registering a name again
/// replaces it. Names that begin with `kit.` are the kit's.
pub trait StateApp: crate::Sealed {
    /// Registers a component, and whether it is [`Off`], on entities that have a `SpawnKey`.
    fn register_state<C>(&mut self, name: &str) -> &mut Self
    where
        C: Component + Serialize + DeserializeOwned;

    /// Registers a resource.
    fn register_state_resource<R>(&mut self, name: &str) -> &mut Self
    where
        R: Resource + Serialize + DeserializeOwned;

    /// Stores whether an entity has a component that holds no data. It is not hashed.
    fn store_marker<C: Component + Default>(&mut self, name: &str) -> &mut Self;

    /// Stores a relationship between entities that have a `SpawnKey`. It is not hashed.
    fn store_link<R: Relationship>(&mut self, name: &str) -> &mut Self;

    /// Stores a component as an `S` of your own, without changing whether it is hashed.
    ///
    /// `restore` runs once the plainly registered components are back, and is given `None` for an
    /// entity that had no `C`.
    fn store_state_as<C: Component, S: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
        store: fn(&C, Entity, &World) -> S,
        restore: fn(&mut EntityWorldMut, Option<S>),
    ) -> &mut Self;

    /// Like [`Self::store_state_as`], for what belongs to no entity. It is restored after those.
    fn store_state_resource_as<S: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
        store: fn(&World) -> S,
        restore: fn(&mut World, S),
    ) -> &mut Self;
}

impl StateApp for App {
    fn register_state<C>(&mut self, name: &str) -> &mut Self
    where
        C: Component + Serialize + DeserializeOwned,
    {
        let hasher = hash::of_components::<C>(self.world_mut(), name);
        add_hasher(self, name, Box::new(hasher));
        add_save_form(self, name, SaveForm::component::<C>());
        register_marker::<Off<C>>(self, &format!("{name}.off"));
        self
    }

    fn register_state_resource<R>(&mut self, name: &str) -> &mut Self
    where
        R: Resource + Serialize + DeserializeOwned,
    {
        add_hasher(self, name, Box::new(hash::of_resource::<R>(name)));
        add_save_form(self, name, SaveForm::resource::<R>())
    }

    fn store_marker<C: Component + Default>(&mut self, name: &str) -> &mut Self {
        let restore = |entity: &mut EntityWorldMut, stored: Option<bool>| match stored {
            Some(_) => _ = entity.insert_if_new(C::default()),
            None if entity.contains::<C>() => _ = entity.remove::<C>(),
            None => {}
        };
        self.store_state_as::<C, _>(name, |_, _, _| true, restore)
    }

    fn store_link<R: Relationship>(&mut self, name: &str) -> &mut Self {
        add_save_form(self, name, SaveForm::link::<R>())
    }

    fn store_state_as<C: Component, S: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
        store: fn(&C, Entity, &World) -> S,
        restore: fn(&mut EntityWorldMut, Option<S>),
    ) -> &mut Self {
        add_save_form(self, name, SaveForm::component_as(store, restore))
    }

    fn store_state_resource_as<S: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
        store: fn(&World) -> S,
        restore: fn(&mut World, S),
    ) -> &mut Self {
        add_save_form(self, name, SaveForm::resource_as(store, restore))
    }
}

/// Registers a component whose presence is all there is to it.
pub(crate) fn register_marker<C: Component + Default>(app: &mut App, name: &str) {
    let hasher = hash::of_markers::<C>(app.world_mut(), name);
    add_hasher(app, name, Box::new(hasher));
    app.store_marker::<C>(name);
}

fn put<T>(list: &mut Vec<(String, T)>, name: &str, item: T) {
    list.retain(|(other, _)| other != name);
    list.push((name.to_owned(), item));
}

fn add_hasher(app: &mut App, name: &str, hasher: Hasher) {
    let mut registry = app.world_mut().get_resource_or_init::<Registry>();
    put(&mut registry.hashers, name, hasher);
}

fn add_save_form<'a>(app: &'a mut App, name: &str, save_form: SaveForm) -> &'a mut App {
    let mut registry = app.world_mut().get_resource_or_init::<Registry>();
    put(&mut registry.save_forms, name, save_form);
    app
}

fn with_registry<T>(world: &mut World, work: impl FnOnce(&mut World, &mut Registry) -> T) -> T {
    let mut registry = std::mem::take(&mut *world.get_resource_or_init::<Registry>());
    let result = work(world, &mut registry);
    *world.resource_mut() = registry;
    result
}

/// Hashes all registered state.
pub fn state_hash(world: &mut World) -> StateHash {
    with_registry(world, |world, registry| {
        let hashes = registry.hashers.iter_mut().map(|(_, hash)| hash(world));
        StateHash(hashes.fold(0, u64::wrapping_add))
    })
}
