//! Lets a component name an actor that its scene spawns later.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults, Roster};

/// The empty entities that are to become the actors with these IDs.
#[derive(Resource, Default)]
pub struct ReservedActors(BTreeMap<String, Entity>);

impl ReservedActors {
    pub(super) fn find_or_reserve(world: &mut World, id: &str) -> Entity {
        let reserved = world.resource::<Self>().0.get(id).copied();
        world
            .resource::<Roster>()
            .find(id)
            .or(reserved)
            .unwrap_or_else(|| {
                let entity = world.spawn_empty().id();
                world.resource_mut::<Self>().0.insert(id.to_owned(), entity);
                entity
            })
    }

    /// An empty entity to make an actor of: the one that components hold for its ID, if any does.
    pub fn claim(world: &mut World, id: Option<&str>) -> Entity {
        let reserved = id.and_then(|id| world.resource_mut::<Self>().0.remove(id));
        reserved.unwrap_or_else(|| world.spawn_empty().id())
    }

    /// Despawns those that no actor has claimed. Call it once a scene is whole, and after each tick.
    pub fn release(world: &mut World) {
        for (id, entity) in std::mem::take(&mut world.resource_mut::<Self>().0) {
            world.despawn(entity);
            if world.resource::<Roster>().find(&id).is_some() {
                let cause =
                    "a component in RON names it, but Rust spawns it only after that has been made";
                let fault = Fault::new("unknown-actor", format!("actor {id:?}"), cause);
                world.resource_mut::<Faults>().report(fault);
            }
        }
    }
}
