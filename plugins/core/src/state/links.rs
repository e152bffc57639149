//! Entities and asset handles inside a reflected value. Neither means anything in another run, so a
//! save holds an entity's key, and a handle's name.

use std::any::TypeId;

use bevy::prelude::*;
use bevy::reflect::serde::{ReflectDeserializerProcessor, ReflectSerializerProcessor};
use bevy::reflect::{ReflectMut, TypeInfo, TypeRegistration, TypeRegistry};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::form::loaded_entity;
use crate::{Roster, SpawnKey};

/// Turns Bevy's asset handles into names and back. The plugin that reads components inserts it.
#[derive(Resource, Clone, Copy)]
pub struct AssetLinks {
    /// The name of a handle, unless it has none that another run would know.
    pub name_of: fn(&World, &TypeRegistration, &dyn PartialReflect) -> Option<String>,
    /// A handle of this type to what a name stands for.
    pub handle_to: fn(&World, &TypeRegistration, &str) -> Option<Box<dyn PartialReflect>>,
}

impl AssetLinks {
    /// Whether a type is one of Bevy's `Handle`s.
    pub fn is_handle(info: &TypeInfo) -> bool {
        info.type_path().starts_with("bevy_asset::handle::Handle<")
    }
}

/// Serialises and deserialises the links of a world.
pub(super) struct Links<'w>(pub(super) &'w World);

impl ReflectSerializerProcessor for Links<'_> {
    fn try_serialize<S: Serializer>(
        &self,
        value: &dyn PartialReflect,
        types: &TypeRegistry,
        serializer: S,
    ) -> Result<Result<S::Ok, S>, S::Error> {
        if let Some(&entity) = value.try_downcast_ref::<Entity>() {
            let key = self.0.get::<SpawnKey>(entity).copied();
            // An empty entity was reserved for an actor that never came.
            let is_in_use = |entity: EntityRef| entity.archetype().component_count() > 0;
            if key.is_none() && self.0.get_entity(entity).is_ok_and(is_in_use) {
                return Err(serde::ser::Error::custom(
                    "it holds an entity that no save has",
                ));
            }
            return key.unwrap_or_default().serialize(serializer).map(Ok);
        }
        let Some(info) = value
            .get_represented_type_info()
            .filter(|info| AssetLinks::is_handle(info))
        else {
            return Ok(Err(serializer));
        };
        let known = self
            .0
            .get_resource::<AssetLinks>()
            .zip(types.get(info.type_id()));
        match known.and_then(|(links, handle_type)| (links.name_of)(self.0, handle_type, value)) {
            Some(name) => name.serialize(serializer).map(Ok),
            None => Err(serde::ser::Error::custom(
                "it holds an asset that has no path",
            )),
        }
    }
}

impl ReflectDeserializerProcessor for Links<'_> {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        deserializer: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        if registration.type_id() == TypeId::of::<Entity>() {
            let key = SpawnKey::deserialize(deserializer)?;
            // An actor that an update has added is not among those that are being loaded.
            let actor = self.0.resource::<Roster>().entity(key);
            return Ok(Ok(Box::new(
                actor.unwrap_or_else(|| loaded_entity(self.0, key)),
            )));
        }
        if !AssetLinks::is_handle(registration.type_info()) {
            return Ok(Err(deserializer));
        }
        let name = String::deserialize(deserializer)?;
        let links = self.0.get_resource::<AssetLinks>();
        let handle = links.and_then(|links| (links.handle_to)(self.0, registration, &name));
        handle
            .map(Ok)
            .ok_or_else(|| serde::de::Error::custom(format!("there is no asset `{name}`")))
    }
}

/// Replaces every `Entity` in a value.
pub(super) fn map_entities(value: &mut dyn PartialReflect, map: &mut dyn FnMut(Entity) -> Entity) {
    if let Some(entity) = value.try_downcast_mut::<Entity>() {
        *entity = map(*entity);
        return;
    }
    match value.reflect_mut() {
        ReflectMut::Map(entries) => {
            for (mut key, mut value) in entries.drain() {
                map_entities(&mut *key, map);
                map_entities(&mut *value, map);
                entries.insert_boxed(key, value);
            }
        }
        ReflectMut::Set(items) => {
            for mut item in items.drain() {
                map_entities(&mut *item, map);
                items.insert_boxed(item);
            }
        }
        mut whole => {
            let mut index = 0;
            while let Some(part) = part_of(&mut whole, index) {
                map_entities(part, map);
                index += 1;
            }
        }
    }
}

fn part_of<'a>(whole: &'a mut ReflectMut, index: usize) -> Option<&'a mut dyn PartialReflect> {
    match whole {
        ReflectMut::Struct(fields) => fields.field_at_mut(index),
        ReflectMut::TupleStruct(fields) => fields.field_mut(index),
        ReflectMut::Tuple(fields) => fields.field_mut(index),
        ReflectMut::List(items) => items.get_mut(index),
        ReflectMut::Array(items) => items.get_mut(index),
        ReflectMut::Enum(variant) => variant.field_at_mut(index),
        _ => None,
    }
}
