//! What an entity was like before play changed it.

use std::sync::Arc;

use bevy::ecs::component::ComponentId;
use bevy::prelude::*;

use super::form::Erased;
use super::registry::Registry;

/// An entity's saved components as the game's files gave them. A save holds only what differs.
#[derive(Component, Clone, Default)]
pub struct Baseline(Arc<Vec<(ComponentId, Box<Erased>)>>);

impl Baseline {
    /// Copies the saved components that `include` accepts, by their type and registered name.
    ///
    /// `transform` stands for the entity's own, which spawning may have moved already.
    pub fn of(
        world: &World,
        entity: Entity,
        transform: Option<Transform>,
        include: impl Fn(ComponentId, &str) -> bool,
    ) -> Self {
        let (registry, entity) = (world.resource::<Registry>(), world.entity(entity));
        let copy = |&id: &ComponentId| {
            let saved = registry
                .by_id
                .get(&id)
                .filter(|saved| include(id, &saved.name))?;
            let mut copy = saved.form.copy(entity)?;
            if let Some((own, written)) = copy.downcast_mut().zip(transform) {
                *own = written;
            }
            Some((id, copy))
        };
        Self(Arc::new(
            entity
                .archetype()
                .components()
                .iter()
                .filter_map(copy)
                .collect(),
        ))
    }

    /// One of the components.
    pub fn get<C: Component>(&self) -> Option<&C> {
        self.0.iter().find_map(|(_, copy)| copy.downcast_ref())
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = ComponentId> {
        self.0.iter().map(|(id, _)| *id)
    }

    pub(super) fn erased(&self, id: ComponentId) -> Option<&Erased> {
        let (_, copy) = self.0.iter().find(|(own, _)| *own == id)?;
        Some(&**copy)
    }
}
