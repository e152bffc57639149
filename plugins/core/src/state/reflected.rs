//! Components that a game's files write, and that the game has not registered.

use std::any::TypeId;

use bevy::prelude::*;
use bevy::reflect::TypeRegistration;
use bevy::reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};
use serde::de::DeserializeSeed;
use serde_json::{Result, Value};

use super::form::{Erased, Form, Stored};
use super::json::{self, Reader, to_json};
use super::links::Links;
use super::registry::Registry;
use super::{StateClass, checkpoint};

/// Makes a reflected component a [look](StateClass::Look), unless it has a class already.
///
/// The loader does so for every component in a game's files, so that what a tween or a system has
/// changed in one is not lost.
pub fn register_reflected(world: &mut World, type_id: TypeId) {
    let id = world.components().get_valid_id(type_id);
    if id.is_some_and(|id| world.resource::<Registry>().class_of(id).is_some()) {
        return;
    }
    let types = world.resource::<AppTypeRegistry>().clone();
    let Some(registration) = types.read().get(type_id).cloned() else {
        return;
    };
    let Some(component) = registration.data::<ReflectComponent>().cloned() else {
        return;
    };
    let id = component.register_component(world);
    let paths = registration.type_info().type_path_table();
    let mut registry = world.resource_mut::<Registry>();
    let mut name = format!("ron.{}", paths.short_path());
    if registry.has_name(&name) {
        name = format!("ron.{}", paths.path());
    }
    registry.claim(id, paths.path(), &name, StateClass::Look);
    let form = ReflectedForm {
        types,
        registration,
        component: component.clone(),
    };
    registry.add_component_form(id, &name, Box::new(form));
    checkpoint::add_reflected(world, id, component);
}

/// A copy that is of the value's own type if it can be, and otherwise has all its reflected fields.
pub(super) fn duplicate(value: &dyn PartialReflect) -> Box<dyn PartialReflect> {
    value
        .reflect_clone()
        .map_or_else(|_| value.to_dynamic(), PartialReflect::into_partial_reflect)
}

struct ReflectedForm {
    types: AppTypeRegistry,
    registration: TypeRegistration,
    component: ReflectComponent,
}

impl ReflectedForm {
    /// Gives `None` for what cannot be saved, such as a handle to an asset made in play, which then comes from the files.
    fn write(&self, world: &World, value: &dyn PartialReflect) -> Option<Value> {
        to_json(&TypedReflectSerializer::with_processor(
            value,
            &self.types.read(),
            &Links(world),
        ))
        .ok()
    }

    fn write_baseline(&self, world: &World, baseline: Option<&Erased>) -> Option<Value> {
        self.write(
            world,
            &**baseline?.downcast_ref::<Box<dyn PartialReflect>>()?,
        )
    }

    fn read(&self, world: &World, json: &Value) -> Result<Box<dyn PartialReflect>> {
        let types = self.types.read();
        let value =
            TypedReflectDeserializer::with_processor(&self.registration, &types, &mut Links(world))
                .deserialize(Reader(json))?;
        let whole = self
            .registration
            .data::<ReflectFromReflect>()
            .and_then(|from| from.from_reflect(&*value));
        whole
            .map(PartialReflect::into_partial_reflect)
            .ok_or_else(|| serde::de::Error::custom("a field is missing"))
    }
}

impl Form for ReflectedForm {
    fn is_plain(&self) -> bool {
        true
    }

    fn copy(&self, entity: EntityRef) -> Option<Box<Erased>> {
        Some(Box::new(duplicate(
            self.component.reflect(entity)?.as_partial_reflect(),
        )))
    }

    fn store(
        &self,
        world: &World,
        entity: Entity,
        baseline: Option<&Erased>,
        _: bool,
    ) -> Result<Option<Stored<Value>>> {
        let Some(value) = self.component.reflect(world.entity(entity)) else {
            return Ok(None);
        };
        Ok(Some(
            match (
                self.write(world, value.as_partial_reflect()),
                self.write_baseline(world, baseline),
            ) {
                (None, _) => Stored::Unchanged,
                (Some(value), None) => Stored::Whole(value),
                (Some(value), Some(baseline)) => {
                    json::diff(&baseline, &value).map_or(Stored::Unchanged, Stored::Patch)
                }
            },
        ))
    }

    /// The game has made no promise about this type's shape, so a misfit does not refuse a save.
    fn check(&self, _: &Value) -> Result<()> {
        Ok(())
    }

    fn load(
        &self,
        world: &mut World,
        entity: Entity,
        baseline: Option<&Erased>,
        stored: Stored<&Value>,
    ) -> Result<()> {
        let (json, misfit) = match (stored, self.write_baseline(world, baseline)) {
            (Stored::Whole(json), _) => (json.clone(), None),
            (Stored::Patch(patch), Some(baseline)) => {
                json::patch_what_fits(baseline, patch, |json| self.read(world, json).map(drop))
            }
            (Stored::Unchanged, Some(baseline))
                if self.component.contains(world.entity(entity)) =>
            {
                (baseline, None)
            }
            _ => return Ok(()),
        };
        let present = self.component.reflect(world.entity(entity));
        if present
            .and_then(|present| self.write(world, present.as_partial_reflect()))
            .as_ref()
            != Some(&json)
        {
            let value = self.read(world, &json)?;
            self.component
                .insert(&mut world.entity_mut(entity), &*value, &self.types.read());
        }
        misfit.map_or(Ok(()), Err)
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        let present = self.component.reflect(world.entity(entity));
        if present.is_some_and(|present| self.write(world, present.as_partial_reflect()).is_some())
        {
            self.component.remove(&mut world.entity_mut(entity));
        }
    }
}
