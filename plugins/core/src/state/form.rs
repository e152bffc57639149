//! One type of state, as a save holds it.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::ecs::relationship::Relationship;
use bevy::prelude::*;
use serde::Serialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::{Result, Value};

use super::def::StateDef;
use super::json::{self, from_json, to_json};
use crate::SpawnKey;

pub(super) type Erased = dyn Any + Send + Sync;
pub(super) type MapFn<T> = fn(&mut T, &mut dyn FnMut(Entity) -> Entity);
/// A value that has been read, and only has to be put into the world.
type Write = Box<dyn FnOnce(&mut World, Entity)>;

/// What a save says of one component.
#[derive(Clone, Copy)]
pub(super) enum Stored<V> {
    Whole(V),
    /// What play has changed in its baseline.
    Patch(V),
    /// It is as its baseline has it.
    Unchanged,
}

/// A registered type, with the type erased. A resource ignores the entity.
pub(super) trait Form: Send + Sync {
    fn is_plain(&self) -> bool;
    fn copy(&self, entity: EntityRef) -> Option<Box<Erased>>;
    /// Gives `None` if the world has no such value.
    fn store(
        &self,
        world: &World,
        entity: Entity,
        baseline: Option<&Erased>,
        as_patch: bool,
    ) -> Result<Option<Stored<Value>>>;
    fn check(&self, whole: &Value) -> Result<()>;
    fn load(
        &self,
        world: &mut World,
        entity: Entity,
        baseline: Option<&Erased>,
        stored: Stored<&Value>,
    ) -> Result<()>;
    fn remove(&self, world: &mut World, entity: Entity);
}

enum Reader<T> {
    Plain(Box<dyn Fn(&Value) -> Result<T> + Send + Sync>),
    Custom(Box<dyn Fn(&Value) -> Result<Write> + Send + Sync>),
}

/// Turns a `T` into JSON and back.
pub(super) struct Codec<T> {
    pub(super) write: Box<dyn Fn(&T, Entity, &World) -> Result<Value> + Send + Sync>,
    read: Reader<T>,
}

impl<T: 'static> Codec<T> {
    pub(super) fn plain() -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        Self {
            write: Box::new(|value, _, _| to_json(value)),
            read: Reader::Plain(Box::new(from_json)),
        }
    }

    pub(super) fn with_field<S>(field: &'static str, get: fn(&T) -> S, set: fn(&mut T, S)) -> Self
    where
        T: Serialize + DeserializeOwned,
        S: Serialize + DeserializeOwned + Default + 'static,
    {
        let write = move |value: &T, _, _: &World| {
            let mut json = to_json(value)?;
            json[field] = to_json(&get(value))?;
            Ok(json)
        };
        let read = move |json: &Value| {
            let mut json = json.clone();
            let extra = json.as_object_mut().and_then(|fields| fields.remove(field));
            let mut value = from_json(&json)?;
            set(
                &mut value,
                extra
                    .as_ref()
                    .map(from_json)
                    .transpose()?
                    .unwrap_or_default(),
            );
            Ok(value)
        };
        Self {
            write: Box::new(write),
            read: Reader::Plain(Box::new(read)),
        }
    }

    pub(super) fn custom<S: Serialize + DeserializeOwned + 'static>(
        store: impl Fn(&T, Entity, &World) -> S + Send + Sync + 'static,
        restore: impl Fn(&mut World, Entity, S) + Copy + Send + Sync + 'static,
    ) -> Self {
        let read = move |json: &Value| -> Result<Write> {
            let saved = from_json(json)?;
            Ok(Box::new(move |world, entity| restore(world, entity, saved)))
        };
        Self {
            write: Box::new(move |value, entity, world| to_json(&store(value, entity, world))),
            read: Reader::Custom(Box::new(read)),
        }
    }
}

pub(super) struct Diff<T> {
    pub(super) diff: fn(&T, &T, EntityRef) -> Option<Value>,
    pub(super) patch: fn(&T, &Value, EntityRef) -> Result<T>,
}

pub(super) struct TypedForm<T: Component> {
    def: Arc<StateDef<T>>,
    get: fn(&World, Entity) -> Option<&T>,
    put: fn(&mut World, Entity, T),
    take: fn(&mut World, Entity),
}

impl<T: Component> TypedForm<T> {
    pub(super) fn of_component(def: &Arc<StateDef<T>>) -> Option<Self> {
        def.codec.is_some().then(|| Self {
            def: def.clone(),
            get: |world, entity| world.get(entity),
            put: |world, entity, value| _ = world.entity_mut(entity).insert(value),
            take: |world, entity| _ = world.entity_mut(entity).remove::<T>(),
        })
    }

    pub(super) fn of_resource(def: &Arc<StateDef<T>>) -> Option<Self>
    where
        T: Resource,
    {
        def.codec.is_some().then(|| Self {
            def: def.clone(),
            get: |world, _| world.get_resource(),
            put: |world, _, value| world.insert_resource(value),
            take: |world, _| _ = world.remove_resource::<T>(),
        })
    }

    fn codec(&self) -> &Codec<T> {
        self.def
            .codec
            .as_ref()
            .expect("a form is made only for a type that is saved")
    }

    fn duplicate(&self, value: &T) -> Result<T> {
        (self.def.copier.copy)(value)
            .ok_or_else(|| serde_json::Error::custom("it cannot be copied"))
    }

    fn write(&self, value: &T, entity: Entity, world: &World) -> Result<Value> {
        match self.def.map_entities.filter(|_| self.is_plain()) {
            Some(map) => {
                let mut value = self.duplicate(value)?;
                map(&mut value, &mut entities_to_keys(world));
                (self.codec().write)(&value, entity, world)
            }
            None => (self.codec().write)(value, entity, world),
        }
    }

    fn read(&self, json: &Value) -> Result<Write> {
        match &self.codec().read {
            Reader::Custom(read) => read(json),
            Reader::Plain(read) => {
                let (mut value, map, put) = (read(json)?, self.def.map_entities, self.put);
                Ok(Box::new(move |world, entity| {
                    if let Some(map) = map {
                        map(&mut value, &mut keys_to_entities(world));
                    }
                    put(world, entity, value);
                }))
            }
        }
    }

    /// Leaves a value alone that is right already, so that its observers are not set off.
    fn set(&self, world: &mut World, entity: Entity, json: &Value) -> Result<()> {
        // A resource's `restore` rebuilds what goes with it, so it always runs.
        let present = (self.get)(world, entity).filter(|_| entity != Entity::PLACEHOLDER);
        if present
            .and_then(|present| self.write(present, entity, world).ok())
            .as_ref()
            != Some(json)
        {
            self.read(json)?(world, entity);
        }
        Ok(())
    }

    fn diff(
        &self,
        baseline: &T,
        value: &T,
        entity: Entity,
        world: &World,
    ) -> Result<Option<Value>> {
        if self
            .def
            .is_same
            .is_some_and(|is_same| is_same(baseline, value))
        {
            return Ok(None);
        }
        Ok(match &self.def.diff {
            Some(custom) => (custom.diff)(baseline, value, world.entity(entity)),
            None => json::diff(
                &self.write(baseline, entity, world)?,
                &self.write(value, entity, world)?,
            ),
        })
    }

    fn patch(&self, world: &mut World, entity: Entity, baseline: &T, patch: &Value) -> Result<()> {
        if let Some(custom) = &self.def.diff {
            let value = (custom.patch)(baseline, patch, world.entity(entity))?;
            (self.put)(world, entity, value);
            return Ok(());
        }
        let baseline = self.write(baseline, entity, world)?;
        let (json, misfit) = json::patch_what_fits(baseline, patch, |json| self.check(json));
        self.set(world, entity, &json)?;
        misfit.map_or(Ok(()), Err)
    }
}

impl<T: Component> Form for TypedForm<T> {
    fn is_plain(&self) -> bool {
        matches!(self.codec().read, Reader::Plain(_))
    }

    fn copy(&self, entity: EntityRef) -> Option<Box<Erased>> {
        Some(Box::new((self.def.copier.copy)(entity.get()?)?))
    }

    fn store(
        &self,
        world: &World,
        entity: Entity,
        baseline: Option<&Erased>,
        as_patch: bool,
    ) -> Result<Option<Stored<Value>>> {
        let Some(value) = (self.get)(world, entity) else {
            return Ok(None);
        };
        let empty = self.def.empty.filter(|_| as_patch).map(|empty| empty());
        Ok(Some(
            match (
                baseline.and_then(|baseline| baseline.downcast_ref()),
                &empty,
            ) {
                (Some(baseline), _) => self
                    .diff(baseline, value, entity, world)?
                    .map_or(Stored::Unchanged, Stored::Patch),
                // Even an empty one is there, and so is in the hash.
                (None, Some(empty)) => Stored::Patch(
                    self.diff(empty, value, entity, world)?
                        .unwrap_or_else(|| serde_json::json!({})),
                ),
                (None, None) => Stored::Whole(self.write(value, entity, world)?),
            },
        ))
    }

    fn check(&self, whole: &Value) -> Result<()> {
        self.read(whole).map(drop)
    }

    fn load(
        &self,
        world: &mut World,
        entity: Entity,
        baseline: Option<&Erased>,
        stored: Stored<&Value>,
    ) -> Result<()> {
        let baseline = baseline.and_then(|baseline| baseline.downcast_ref::<T>());
        match (stored, baseline) {
            (Stored::Whole(json), _) => self.set(world, entity, json),
            (Stored::Patch(patch), Some(baseline)) => self.patch(world, entity, baseline, patch),
            (Stored::Patch(patch), None) => match self.def.empty {
                Some(empty) => self.patch(world, entity, &empty(), patch),
                // The files no longer have the component.
                None => Ok(()),
            },
            (Stored::Unchanged, Some(baseline)) => match (self.get)(world, entity) {
                Some(present) if self.diff(baseline, present, entity, world)?.is_some() => {
                    let json = self.write(baseline, entity, world)?;
                    self.set(world, entity, &json)
                }
                _ => Ok(()),
            },
            (Stored::Unchanged, None) => Ok(()),
        }
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        if (self.get)(world, entity).is_some() {
            (self.take)(world, entity);
        }
    }
}

/// The entities of the snapshot that is being restored.
#[derive(Resource)]
pub(super) struct Loading(pub(super) BTreeMap<SpawnKey, Entity>);

/// Replaces an entity with one whose index is its key, or 0 if it has none.
pub(crate) fn entities_to_keys(world: &World) -> impl FnMut(Entity) -> Entity {
    |entity| {
        let key = world.get::<SpawnKey>(entity).map_or(0, |key| key.0);
        Entity::from_raw_u32(key.try_into().unwrap_or(0)).unwrap_or(Entity::PLACEHOLDER)
    }
}

/// The entity that stands for a saved one, during a load.
pub(super) fn loaded_entity(world: &World, key: SpawnKey) -> Entity {
    let Loading(entities) = world.resource();
    *entities.get(&key).unwrap_or(&Entity::PLACEHOLDER)
}

/// The reverse of [`entities_to_keys`], during a load.
pub(crate) fn keys_to_entities(world: &World) -> impl FnMut(Entity) -> Entity {
    |key| loaded_entity(world, SpawnKey(key.index_u32().into()))
}

/// Saves an `Entity` field as its `SpawnKey`; see [`StateDef::with_entities`].
pub mod entity_as_key {
    use bevy::prelude::Entity;
    use serde::{Deserialize, Deserializer, Serializer};

    /// For serde to call.
    pub fn serialize<S: Serializer>(entity: &Entity, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(entity.index_u32())
    }

    /// For serde to call.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Entity, D::Error> {
        Ok(Entity::from_raw_u32(u32::deserialize(deserializer)?).unwrap_or(Entity::PLACEHOLDER))
    }
}

/// A link to something with no key is left as it is, and an entity whose target has gone ends too.
pub(super) fn restore_link<R: Relationship>(entity: &mut EntityWorldMut, key: Option<SpawnKey>) {
    let Some(key) = key else { return };
    match entity.resource::<Loading>().0.get(&key).copied() {
        Some(target) if entity.world().get_entity(target).is_ok() => {
            entity.insert(<R as Relationship>::from(target));
        }
        _ => {
            let orphan = entity.id();
            entity.world_scope(|world| world.commands().entity(orphan).try_despawn());
        }
    }
}
