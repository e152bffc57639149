//! Copies the registered state out of a world, and back into one.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::relationship::Relationship;
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use thiserror::Error;

use super::{Registry, with_registry};
use crate::{Roster, SpawnKey};

/// A copy of the registered state, by the names it was registered under.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The resources.
    pub resources: BTreeMap<String, Value>,
    /// The components of each entity that has a [`SpawnKey`].
    pub entities: BTreeMap<SpawnKey, BTreeMap<String, Value>>,
    latest_key: SpawnKey,
}

/// A value that does not fit the type that is registered under its name.
#[derive(Debug, Error)]
#[error("the state `{name}` does not fit its type: {cause}")]
pub struct StateError {
    name: String,
    cause: serde_json::Error,
}

type Serialised = serde_json::Result<Value>;
type Store<T> = Box<dyn Fn(&mut World) -> T + Send + Sync>;
type RestoreComponent = Box<dyn Fn(&mut EntityWorldMut, Option<&Value>) + Send + Sync>;
type RestoreResource = Box<dyn Fn(&mut World, &Value) + Send + Sync>;

enum Subject {
    Component(Store<Vec<(SpawnKey, Serialised)>>, RestoreComponent),
    Resource(Store<Option<Serialised>>, RestoreResource),
}

pub(super) struct SaveForm {
    subject: Subject,
    check: fn(&Value) -> serde_json::Result<()>,
    is_plain: bool,
}

/// The entities of the snapshot that is being restored.
#[derive(Resource)]
struct Restoring(BTreeMap<SpawnKey, Entity>);

impl SaveForm {
    fn of<S: DeserializeOwned>(subject: Subject) -> Self {
        Self {
            subject,
            check: |value| S::deserialize(value).map(drop),
            is_plain: false,
        }
    }

    fn of_component<C: Component, S: DeserializeOwned + 'static>(
        store: impl Fn(&C, Entity, &World) -> Serialised + Send + Sync + 'static,
        restore: fn(&mut EntityWorldMut, Option<S>),
    ) -> Self {
        let store_all = move |world: &mut World| {
            let mut all = world.query_filtered::<(&SpawnKey, &C, Entity), Allow<Disabled>>();
            let stored = |(&key, component, entity)| (key, store(component, entity, world));
            all.iter(world).map(stored).collect()
        };
        let restore = move |entity: &mut EntityWorldMut, value: Option<&Value>| {
            restore(entity, value.and_then(|value| S::deserialize(value).ok()));
        };
        Self::of::<S>(Subject::Component(Box::new(store_all), Box::new(restore)))
    }

    fn of_resource<S: DeserializeOwned + 'static>(
        store: Store<Option<Serialised>>,
        restore: fn(&mut World, S),
    ) -> Self {
        let restore = move |world: &mut World, value: &Value| {
            if let Ok(stored) = S::deserialize(value) {
                restore(world, stored);
            }
        };
        Self::of::<S>(Subject::Resource(store, Box::new(restore)))
    }

    pub(super) fn component<C: Component + Serialize + DeserializeOwned>() -> Self {
        let restore = |entity: &mut EntityWorldMut, stored: Option<C>| match stored {
            Some(component) => _ = entity.insert(component),
            None if entity.contains::<C>() => _ = entity.remove::<C>(),
            None => {}
        };
        Self {
            is_plain: true,
            ..Self::of_component(|it: &C, _, _| serde_json::to_value(it), restore)
        }
    }

    pub(super) fn component_as<C: Component, S: Serialize + DeserializeOwned + 'static>(
        store: fn(&C, Entity, &World) -> S,
        restore: fn(&mut EntityWorldMut, Option<S>),
    ) -> Self {
        let store = move |it: &C, entity, world: &World| store(it, entity, world);
        Self::of_component(
            move |it, entity, world| serde_json::to_value(store(it, entity, world)),
            restore,
        )
    }

    pub(super) fn link<R: Relationship>() -> Self {
        Self::component_as(
            |link: &R, _, world| world.get::<SpawnKey>(link.get()).copied(),
            restore_link::<R>,
        )
    }

    pub(super) fn resource<R: Resource + Serialize + DeserializeOwned>() -> Self {
        let store = |world: &mut World| world.get_resource::<R>().map(serde_json::to_value);
        Self::of_resource::<R>(Box::new(store), World::insert_resource)
    }

    pub(super) fn resource_as<S: Serialize + DeserializeOwned + 'static>(
        store: fn(&World) -> S,
        restore: fn(&mut World, S),
    ) -> Self {
        let store = move |world: &mut World| Some(serde_json::to_value(store(world)));
        Self::of_resource(Box::new(store), restore)
    }
}

/// A link to something with no key is left as it is, and one to something that has gone ends too.
#[expect(clippy::option_option, reason = "no link, or one that has no key")]
fn restore_link<R: Relationship>(entity: &mut EntityWorldMut, stored: Option<Option<SpawnKey>>) {
    let present = entity.get::<R>().map(R::get);
    let Some(Some(key)) = stored else {
        if stored.is_none() && present.is_some() {
            entity.remove::<R>();
        }
        return;
    };
    match entity.resource::<Restoring>().0.get(&key).copied() {
        Some(target) if present == Some(target) => {}
        Some(target) if entity.world().get_entity(target).is_ok() => {
            entity.insert(<R as Relationship>::from(target));
        }
        _ => {
            let orphan = entity.id();
            entity.world_scope(|world| world.commands().entity(orphan).try_despawn());
        }
    }
}

/// Copies all registered state.
pub fn snapshot(world: &mut World) -> Result<Snapshot, StateError> {
    with_registry(world, |world, registry| {
        let mut snapshot = Snapshot {
            latest_key: world.resource::<Roster>().latest(),
            ..default()
        };
        for (name, save_form) in &registry.save_forms {
            let blame = |cause| StateError {
                name: name.clone(),
                cause,
            };
            match &save_form.subject {
                Subject::Component(store, _) => {
                    for (key, value) in store(world) {
                        let entity = snapshot.entities.entry(key).or_default();
                        entity.insert(name.clone(), value.map_err(blame)?);
                    }
                }
                Subject::Resource(store, _) => {
                    let value = store(world).transpose().map_err(blame)?;
                    snapshot
                        .resources
                        .extend(value.map(|it| (name.clone(), it)));
                }
            }
        }
        Ok(snapshot)
    })
}

impl Snapshot {
    /// Fails unless every value can be restored. A number that is not finite cannot.
    pub fn check(&self, world: &World) -> Result<(), StateError> {
        for (name, save_form) in &world.resource::<Registry>().save_forms {
            let mut components = self.entities.values().filter_map(|it| it.get(name));
            let checked = match save_form.subject {
                Subject::Component(..) => components.try_for_each(save_form.check),
                Subject::Resource(..) => self.resources.get(name).map_or(Ok(()), save_form.check),
            };
            checked.map_err(|cause| StateError {
                name: name.clone(),
                cause,
            })?;
        }
        Ok(())
    }
}

/// Gives a world the state in a snapshot that has passed [`Snapshot::check`].
///
/// `entities` says which entity stands for which of the snapshot's keys. One is spawned for each key
/// that it lacks. Entities that it does not name are left as they are, and go last in spawn order.
pub fn restore(world: &mut World, snapshot: &Snapshot, mut entities: BTreeMap<SpawnKey, Entity>) {
    for &key in snapshot.entities.keys() {
        let spawn = || world.spawn(SpawnKey::default()).id();
        entities.entry(key).or_insert_with(spawn);
    }
    Roster::renumber(world, &entities, snapshot.latest_key);
    world.insert_resource(Restoring(entities.clone()));
    with_registry(world, |world, registry| {
        let mut save_forms: Vec<_> = registry.save_forms.iter().collect();
        save_forms
            .sort_by_key(|(_, it)| (matches!(it.subject, Subject::Resource(..)), !it.is_plain));
        for (name, save_form) in save_forms {
            match &save_form.subject {
                Subject::Component(_, restore) => {
                    for (key, values) in &snapshot.entities {
                        if let Ok(mut entity) = world.get_entity_mut(entities[key]) {
                            restore(&mut entity, values.get(name));
                        }
                        world.flush();
                    }
                }
                Subject::Resource(_, restore) => {
                    if let Some(value) = snapshot.resources.get(name) {
                        restore(world, value);
                    }
                }
            }
        }
    });
    world.remove_resource::<Restoring>();
    world.flush();
}
