//! Finds out who listens for contact events, so that unwanted events are never made.

use bevy::ecs::event::EventKey;
use bevy::ecs::observer::CachedObservers;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::{ContactStay, ReportStay};

pub(crate) fn observers_of<E: Event>(world: &World) -> Option<&CachedObservers> {
    let key: EventKey = world.event_key::<E>()?;
    world
        .observers()
        .try_get_observers(key)
        .filter(|observers| {
            !observers.global_observers().is_empty() || !observers.entity_observers().is_empty()
        })
}

/// The listeners for [`ContactStay`]. Contacts that have none make no such event.
#[derive(SystemParam)]
pub(crate) struct StayListeners<'w, 's> {
    observed: Res<'w, StayObservers>,
    readers: Query<'w, 's, (), With<ReportStay>>,
}

impl StayListeners<'_, '_> {
    pub(crate) fn has_readers(&self) -> bool {
        !self.readers.is_empty()
    }

    pub(crate) fn has_observers(&self) -> bool {
        self.observed.everyone || !self.observed.entities.is_empty()
    }

    pub(crate) fn observes(&self, entity: Entity) -> bool {
        self.observed.includes(entity)
    }
}

/// The entities that are observed for [`ContactStay`].
#[derive(Resource, Default)]
pub(crate) struct StayObservers {
    everyone: bool,
    /// Sorted.
    entities: Vec<Entity>,
}

impl StayObservers {
    pub(crate) fn includes(&self, entity: Entity) -> bool {
        self.everyone || self.entities.binary_search(&entity).is_ok()
    }
}

pub(crate) fn find_stay_observers(world: &mut World) {
    let mut entities = std::mem::take(&mut world.resource_mut::<StayObservers>().entities);
    let observers = observers_of::<ContactStay>(world);
    entities.clear();
    entities.extend(
        observers
            .iter()
            .flat_map(|observers| observers.entity_observers().keys()),
    );
    entities.sort_unstable();
    let everyone = observers.is_some_and(|observers| !observers.global_observers().is_empty());
    *world.resource_mut() = StayObservers { everyone, entities };
}
