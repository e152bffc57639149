//! Changes a live component by the same merge as a prefab override.
//!
//! The edit's tree is merged over the tree that the component was spawned from. Of the result, only
//! what the edit wrote is copied to the entity, so that what play has changed stays.

mod check;
mod computed;
mod copy;
mod log;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use glyphstage_core::{Sealed, register_reflected};

use crate::components::ComponentDef;
use crate::de::ValueError;
use crate::syntax::SyntaxNode;
pub use computed::ComputedEdit;
use copy::copy_written;
pub use log::EditLog;

/// The components that an actor was spawned from, with its edits since merged in.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(opaque, Component)]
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
struct ComponentEdit {
    type_id: TypeId,
    node: SyntaxNode,
}

impl ComponentEdit {
    /// Changes the entity's component, or gives it one. Fails if that would still lack a field.
    fn apply(&self, entity: &mut EntityWorldMut) -> Result<(), ValueError> {
        self.write(entity)?;
        // A preset has replaced itself by now, with components that a save holds.
        if !entity.is_despawned() && entity.contains_type_id(self.type_id) {
            entity
                .entry::<EditLog>()
                .or_default()
                .into_mut()
                .add(&self.node);
        }
        Ok(())
    }

    fn write(&self, entity: &mut EntityWorldMut) -> Result<(), ValueError> {
        entity.world_scope(|world| register_reflected(world, self.type_id));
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
                hook(&*merged, &self.node.contents(), entity);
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
        let source = merged.linked(entity, types);
        let live = reflect.reflect(&*entity)?;
        if self.node.items().is_some_and(<[SyntaxNode]>::is_empty) {
            return Some(());
        }
        let (source, node) = ((*source).as_partial_reflect(), self.node.contents());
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
