//! Which types are state, and of what class.

use std::sync::Arc;

use bevy::ecs::component::ComponentId;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::def::StateDef;
use super::form::{Form, TypedForm};
use super::{checkpoint, hash};

/// What the kit does with a component or a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateClass {
    /// It decides the game: it is hashed, saved, and in checkpoints.
    Shared,
    /// It is saved and in checkpoints, but not hashed. That suits looks, and what follows from
    /// shared state but cannot be worked out again.
    Look,
    /// It is only in checkpoints, as held buttons are. A load makes it afresh.
    Transient,
    /// It is worked out again from other state before it is read.
    Derived,
    /// It belongs to this machine, as devices and files do.
    Local,
}

/// A type that saves hold.
pub(super) struct Saved {
    pub(super) id: ComponentId,
    pub(super) name: String,
    pub(super) form: Box<dyn Form>,
}

#[derive(Resource, Default)]
pub(super) struct Registry {
    classes: HashMap<ComponentId, StateClass>,
    names: HashMap<String, &'static str>,
    /// In the order to load them.
    pub(super) components: Vec<Arc<Saved>>,
    pub(super) resources: Vec<Arc<Saved>>,
    pub(super) by_id: HashMap<ComponentId, Arc<Saved>>,
}

impl Registry {
    pub(super) fn class_of(&self, id: ComponentId) -> Option<StateClass> {
        self.classes.get(&id).copied()
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(super) fn claim(
        &mut self,
        id: ComponentId,
        type_name: &'static str,
        name: &str,
        class: StateClass,
    ) {
        if let Some(first) = self.names.insert(name.to_owned(), type_name) {
            panic!(
                "the state name `{name}` is registered twice: for `{first}` and for `{type_name}`"
            );
        }
        assert!(
            self.classes.insert(id, class).is_none(),
            "`{type_name}` is registered as state twice, the second time as `{name}`"
        );
    }

    /// A type that restores itself can rely on those that are simply inserted.
    pub(super) fn add_component_form(&mut self, id: ComponentId, name: &str, form: Box<dyn Form>) {
        let name = name.to_owned();
        let saved = Arc::new(Saved { id, name, form });
        self.by_id.insert(id, saved.clone());
        self.components.push(saved);
        self.components.sort_by_key(|saved| !saved.form.is_plain());
    }
}

fn claim<T: Component>(world: &mut World, name: &str, class: StateClass) -> ComponentId {
    let id = world.register_component::<T>();
    let mut registry = world.get_resource_or_init::<Registry>();
    registry.claim(id, std::any::type_name::<T>(), name, class);
    id
}

pub(super) fn add_component<C: Component>(world: &mut World, def: StateDef<C>) {
    let id = claim::<C>(world, &def.name, def.class());
    let def = Arc::new(def);
    hash::add_component(world, &def);
    checkpoint::add_component(world, &def);
    if let Some(form) = TypedForm::of_component(&def) {
        let mut registry = world.resource_mut::<Registry>();
        registry.add_component_form(id, &def.name, Box::new(form));
    }
}

pub(super) fn add_resource<R: Resource>(world: &mut World, def: StateDef<R>) {
    let id = claim::<R>(world, &def.name, def.class());
    let def = Arc::new(def);
    hash::add_resource(world, &def);
    checkpoint::add_resource(world, &def);
    if let Some(form) = TypedForm::of_resource(&def) {
        let (name, form) = (def.name.clone(), Box::new(form));
        let mut registry = world.resource_mut::<Registry>();
        registry.resources.push(Arc::new(Saved { id, name, form }));
    }
}

pub(super) fn add_unkept<T: Component>(world: &mut World, class: StateClass) {
    let name = std::any::type_name::<T>();
    assert!(
        matches!(class, StateClass::Derived | StateClass::Local),
        "`{name}` needs a `StateDef` to be of the class {class:?}"
    );
    claim::<T>(world, name, class);
}

/// The class that a component or a resource was registered with.
pub fn state_class(world: &World, id: ComponentId) -> Option<StateClass> {
    world.get_resource::<Registry>()?.class_of(id)
}

/// The names of those of an entity's components that saves hold.
pub fn saved_names(world: &World, entity: Entity) -> impl Iterator<Item = &str> {
    let (registry, entity) = (world.resource::<Registry>(), world.entity(entity));
    let own = registry
        .components
        .iter()
        .filter(move |saved| entity.contains_id(saved.id));
    own.map(|saved| saved.name.as_str())
}

/// The names of all components that saves hold.
pub fn state_names(world: &World) -> impl Iterator<Item = &str> {
    let components = &world.resource::<Registry>().components;
    components.iter().map(|saved| saved.name.as_str())
}
