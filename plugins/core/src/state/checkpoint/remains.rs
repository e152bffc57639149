//! Keeps what no checkpoint can copy of a despawned entity: its observers, and the components that
//! are not registered.

use std::sync::{Arc, Weak};

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::observer::ObservedBy;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::column::Column;
use crate::SpawnKey;
use crate::state::registry::Registry;

/// Every keyed entity at one time.
pub(super) type Census = Column<SpawnKey>;

#[derive(Default)]
pub(super) struct Despawned {
    observers: Vec<Observer>,
    components: Vec<(ReflectComponent, Box<dyn Reflect>)>,
    /// The entity that it has come back as.
    successor: Option<Entity>,
}

#[derive(Resource, Default)]
pub(super) struct DespawnLog {
    despawned: EntityHashMap<Despawned>,
    /// While one of these lives, its entities can be asked back.
    censuses: Vec<Weak<Census>>,
    prune_at: usize,
}

impl DespawnLog {
    pub(super) fn watch(&mut self, census: &Arc<Census>) {
        if self
            .censuses
            .last()
            .is_none_or(|last| last.as_ptr() != Arc::as_ptr(census))
        {
            self.censuses.retain(|census| census.strong_count() > 0);
            self.censuses.push(Arc::downgrade(census));
        }
    }

    /// The entity, and each that it has come back as.
    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |entity| self.despawned.get(entity)?.successor)
    }

    pub(super) fn latest(&self, entity: Entity) -> Entity {
        self.lineage(entity).last().unwrap_or(entity)
    }

    /// Forgets what no census can ask for, seldom enough that the cost for each despawn is constant.
    fn prune(&mut self) {
        if self.despawned.len() < self.prune_at {
            return;
        }
        self.censuses.retain(|census| census.strong_count() > 0);
        let (mut wanted, mut listed) = (EntityHashSet::new(), 0);
        for census in self.censuses.iter().filter_map(Weak::upgrade) {
            listed += census.entities.len();
            let gone = census
                .entities
                .iter()
                .filter(|entity| self.despawned.contains_key(*entity));
            wanted.extend(gone.flat_map(|&entity| self.lineage(entity)));
        }
        self.despawned.retain(|entity, _| wanted.contains(entity));
        self.prune_at = 2 * self.despawned.len() + listed / 16 + 256;
    }

    /// Has `successor` stand for an entity that is gone, and gives what is left of that.
    pub(super) fn succeed(&mut self, gone: Entity, successor: Entity) -> Despawned {
        let gone = self.latest(gone);
        let link = Despawned {
            successor: Some(successor),
            ..default()
        };
        self.despawned.insert(gone, link).unwrap_or_default()
    }
}

impl Despawned {
    /// Leaves out what the game's own observers have just given the entity again.
    pub(super) fn give_to(self, world: &mut World, successor: Entity) {
        let Ok(entity) = world.get_entity(successor) else {
            return;
        };
        let watchers = entity
            .get::<ObservedBy>()
            .map_or(&[][..], ObservedBy::get)
            .iter();
        let present: Vec<_> = watchers
            .filter_map(|&it| Some(world.get::<Observer>(it)?.system_name()))
            .collect();
        for observer in self.observers {
            if !present.contains(&observer.system_name()) {
                world.spawn(observer.with_entity(successor));
            }
        }
        for (component, value) in self.components {
            let types = world.resource::<AppTypeRegistry>().clone();
            if let Ok(mut entity) = world.get_entity_mut(successor) {
                component.insert(&mut entity, value.as_partial_reflect(), &types.read());
            }
        }
        world.flush();
    }
}

pub(super) fn keep_remains(despawn: On<Despawn, SpawnKey>, mut world: DeferredWorld) {
    let (gone, log) = (despawn.entity, world.resource::<DespawnLog>());
    if log.censuses.is_empty() {
        return;
    }
    let (entity, registry) = (world.entity(gone), world.resource::<Registry>());
    let types = world
        .get_resource::<AppTypeRegistry>()
        .map(|types| types.read());
    let copy = |id| {
        let type_id = world.components().get_info(id)?.type_id()?;
        let component = types.as_ref()?.get_type_data::<ReflectComponent>(type_id)?;
        Some((
            component.clone(),
            component.reflect(entity)?.reflect_clone().ok()?,
        ))
    };
    let unregistered = entity
        .archetype()
        .iter_components()
        .filter(|&id| registry.class_of(id).is_none());
    let components: Vec<_> = unregistered.filter_map(copy).collect();
    let mut observers = entity
        .get::<ObservedBy>()
        .map_or_else(Vec::new, |by| by.get().to_vec());
    observers.retain(|&observer| {
        world
            .get::<Observer>(observer)
            .is_some_and(|it| it.descriptor().entities() == [gone])
    });
    drop(types);
    if components.is_empty() && observers.is_empty() {
        return;
    }
    // This runs before the command with which Bevy despawns the observers.
    world.commands().queue(move |world: &mut World| {
        let take = |observer: Entity| {
            let mut holder = world.get_entity_mut(observer).ok()?;
            let taken = holder.take::<Observer>();
            let _ = world.try_despawn(observer);
            taken
        };
        let observers = observers.into_iter().filter_map(take).collect();
        let mut log = world.resource_mut::<DespawnLog>();
        log.despawned.insert(
            gone,
            Despawned {
                observers,
                components,
                successor: None,
            },
        );
        log.prune();
    });
}

/// Keeps the observers and the unregistered components of the present entities, once they are
/// despawned, for as long as this value lives. A load in the same run gives them back with it.
#[derive(Clone)]
pub struct Remains(Arc<Census>);

impl Remains {
    /// Begins to keep those of the entities that the world has now.
    pub fn keep(world: &mut World) -> Self {
        Self(super::census(world))
    }

    /// The entities with the keys that they had then. Each may since have been despawned.
    pub fn entities(&self, world: &World) -> Vec<(SpawnKey, Entity)> {
        let (log, Column { entities, values }) = (world.resource::<DespawnLog>(), &*self.0);
        values
            .iter()
            .zip(entities)
            .map(|(&key, &entity)| (key, log.latest(entity)))
            .collect()
    }

    /// Gives `successor` what is left of one of [those](Self::entities) that has been despawned.
    pub fn transfer(world: &mut World, gone: Entity, successor: Entity) {
        let remains = world.resource_mut::<DespawnLog>().succeed(gone, successor);
        remains.give_to(world, successor);
    }
}
