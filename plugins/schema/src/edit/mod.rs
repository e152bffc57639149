//! Changes a live component by the same merge as a prefab override.
//!
//! The edit's tree is merged over the tree that the component was spawned from. Of the result, only
//! what the edit wrote is copied to the entity, so that what play has changed stays.

mod copy;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use glyphstage_core::Sealed;
use serde::{Deserialize, Serialize};

use crate::checks::CheckContext;
use crate::components::{ComponentDef, ComponentRegistry};
use crate::de::ValueError;
use crate::reader::Reader;
use crate::syntax::{Body, FileId, SyntaxNode, Value, parse};
use copy::copy_written;

/// The components that an actor was spawned from, with its edits since merged in.
#[derive(Component, Clone, Default)]
pub struct WrittenComponents(pub Arc<Vec<ComponentDef>>);

type Hook = dyn Fn(&dyn Reflect, &SyntaxNode, &mut EntityWorldMut) + Send + Sync;

#[derive(Resource, Default)]
struct Hooks(BTreeMap<TypeId, Arc<Hook>>);

/// Lets `Edit` work on a component that is acted on only when it is added, such as a preset.
pub trait EditApp: Sealed {
    /// Runs `hook` after each edit of a `C`, with the edited value and the edit as it is written.
    fn add_edit_hook<C: Component + Reflect>(
        &mut self,
        hook: fn(&C, &SyntaxNode, &mut EntityWorldMut),
    ) -> &mut Self;
}

impl EditApp for App {
    fn add_edit_hook<C: Component + Reflect>(
        &mut self,
        hook: fn(&C, &SyntaxNode, &mut EntityWorldMut),
    ) -> &mut Self {
        let erased = move |value: &dyn Reflect, node: &SyntaxNode, entity: &mut EntityWorldMut| {
            if let Some(component) = value.downcast_ref() {
                hook(component, node, entity);
            }
        };
        let mut hooks = self.world_mut().get_resource_or_init::<Hooks>();
        hooks.0.insert(TypeId::of::<C>(), Arc::new(erased));
        self
    }
}

/// Some fields of a component, to set on any actor.
#[derive(Clone, Debug)]
pub struct ComponentEdit {
    type_id: TypeId,
    node: SyntaxNode,
}

impl ComponentEdit {
    /// Reads and checks `Name(…)`. What the rest of the component and of the actor hold is not known.
    pub fn read(reader: &mut Reader, node: &SyntaxNode) -> Option<Self> {
        let (types, type_id) = (reader.types(), reader.component_type(node)?);
        let read = |node: &SyntaxNode| ComponentDef::read(types, type_id, node, None);
        let is_incomplete = |error: &ValueError| error.message.code == ValueError::MISSING_FIELD;
        let error = match read(node) {
            Ok(component) => {
                let default = types
                    .get_type_data::<ReflectDefault>(type_id)
                    .map(ReflectDefault::default);
                CheckContext::new(reader, node, None)
                    .check_partial(&*component, default.as_deref());
                None
            }
            // The actor may have what is left out. Reading stopped there, so each field is tried alone.
            Err(error) if is_incomplete(&error) => (node.fields().unwrap_or_default().iter())
                .map(|field| {
                    SyntaxNode::group(node.span, None, Body::Fields([field.clone()].into()))
                })
                .find_map(|alone| read(&alone).err().filter(|error| !is_incomplete(error))),
            Err(error) => Some(error),
        };
        if let Some(error) = error {
            reader.error(error.span, error.message);
            return None;
        }
        let node = node.clone();
        Some(Self { type_id, node })
    }

    /// Changes the entity's component, or gives it one. Fails if that would still lack a field.
    pub fn apply(&self, entity: &mut EntityWorldMut) -> Result<(), ValueError> {
        self.write(entity)?;
        // A preset has replaced itself by now, with components that a save holds.
        if !entity.is_despawned() && entity.contains_type_id(self.type_id) {
            let shape = shape_of(&self.node);
            let mut log = entity.entry::<EditLog>().or_default().into_mut();
            log.0.retain(|(earlier, _)| *earlier != shape);
            log.0.push((shape, self.node.to_string()));
        }
        Ok(())
    }

    fn write(&self, entity: &mut EntityWorldMut) -> Result<(), ValueError> {
        let types = entity.resource::<AppTypeRegistry>().clone();
        let types = types.read();
        let mut written = entity
            .get::<WrittenComponents>()
            .cloned()
            .unwrap_or_default()
            .0;
        let index = written
            .iter()
            .rposition(|other| other.component_type() == self.type_id);
        let base = index.filter(|_| entity.contains_type_id(self.type_id));
        let merged = ComponentDef::read(
            &types,
            self.type_id,
            &self.node,
            base.map(|index| &written[index]),
        )?;
        match index {
            Some(index) => Arc::make_mut(&mut written)[index] = merged.clone(),
            None => Arc::make_mut(&mut written).push(merged.clone()),
        }
        entity.insert(WrittenComponents(written));

        if self.patch(entity, &merged, &types).is_none() {
            merged.insert(entity, &types);
        }
        entity.world_scope(World::flush);
        if !entity.is_despawned() {
            let hooks = entity.world().get_resource::<Hooks>();
            if let Some(hook) = hooks.and_then(|hooks| hooks.0.get(&self.type_id).cloned()) {
                hook(&*merged, &self.node, entity);
            }
        }
        Ok(())
    }

    /// Gives `None` if the entity has no such component, or the edit replaces all of it.
    fn patch(
        &self,
        entity: &mut EntityWorldMut,
        merged: &ComponentDef,
        types: &TypeRegistry,
    ) -> Option<()> {
        let reflect = types.get_type_data::<ReflectComponent>(self.type_id)?;
        let live = reflect.reflect(&*entity)?;
        if self.node.items().is_some_and(<[SyntaxNode]>::is_empty) {
            return Some(());
        }
        let (source, node) = (merged.as_partial_reflect(), self.node.contents());
        // Inserting a copy tells the component's observers, which changing it in place would not.
        if let Ok(mut copy) = live.reflect_clone() {
            copy_written(copy.as_partial_reflect_mut(), source, &node, types)?;
            reflect.insert(entity, copy.as_partial_reflect(), types);
            return Some(());
        }
        let components = entity.world().components();
        if !components
            .get_info(components.get_id(self.type_id)?)?
            .mutable()
        {
            return None;
        }
        copy_written(
            reflect.reflect_mut(entity)?.as_partial_reflect_mut(),
            source,
            &node,
            types,
        )
    }
}

/// The names and keys that a tree writes, without its values. An edit overrides any of its shape.
fn shape_of(node: &SyntaxNode) -> String {
    let parts: Vec<_> = match (&node.value, node.fields(), node.items()) {
        (Value::Map(entries), ..) => (entries.iter())
            .map(|(key, value)| format!("{key}{}", shape_of(value)))
            .collect(),
        (_, Some(fields), _) => (fields.iter())
            .map(|field| format!("{}:{}", field.name, shape_of(&field.value)))
            .collect(),
        (_, _, Some([only])) => vec![shape_of(only)],
        _ => return String::new(),
    };
    format!("{}({})", node.name().unwrap_or_default(), parts.join(","))
}

/// An actor's latest edit of each shape as RON, oldest first. A save has no looks, so it repeats these.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct EditLog(Vec<(String, String)>);

impl EditLog {
    /// Makes the edits again on an actor that has been spawned afresh, but for any that no longer fits.
    pub fn redo(&self, entity: &mut EntityWorldMut, components: &ComponentRegistry) {
        for (_, text) in &self.0 {
            let node = parse(FileId::default(), text).root;
            if let Ok(type_id) = components.find(&node)
                && !entity.is_despawned()
            {
                let _ = ComponentEdit { type_id, node }.write(entity);
            }
        }
    }
}
