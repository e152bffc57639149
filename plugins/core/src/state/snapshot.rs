//! Copies the saved state out of a world as JSON, and back into one.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use thiserror::Error;

use super::Baseline;
use super::form::{Loading, Stored};
use super::registry::{Registry, Saved};
use crate::{Roster, SpawnKey};

/// One entity's components, by the names that they were registered under.
pub type SavedEntity = BTreeMap<String, Value>;

/// A copy of the saved state, by the names that it was registered under.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The resources.
    pub resources: BTreeMap<String, Value>,
    /// The components of each entity that has a [`SpawnKey`].
    pub entities: BTreeMap<SpawnKey, SavedEntity>,
    latest_key: SpawnKey,
}

/// A value that does not fit the type that is registered under its name.
#[derive(Debug, Error)]
#[error("the state `{name}` does not fit its type: {cause}")]
pub struct StateError {
    name: String,
    cause: serde_json::Error,
}

impl Saved {
    fn blame(&self, cause: serde_json::Error) -> StateError {
        StateError {
            name: self.name.clone(),
            cause,
        }
    }
}

fn lists(values: &SavedEntity, list: &str, name: &str) -> bool {
    let names = values.get(list).and_then(Value::as_array);
    names.is_some_and(|names| names.iter().any(|listed| listed == name))
}

impl Snapshot {
    /// The entry of an entity that lists which of its values are patches. An entity that has this
    /// entry is as the game's files have it, but for what the snapshot says.
    pub const PATCHED: &str = "kit.patched";
    /// The entry that lists the components that play has removed, or the resources that are not there.
    pub const REMOVED: &str = "kit.removed";

    /// Fails unless every whole value can be restored.
    pub fn check(&self, world: &World) -> Result<(), StateError> {
        let registry = world.resource::<Registry>();
        let components = registry.components.iter().flat_map(|saved| {
            let whole = self.entities.values().filter(|values| {
                values.contains_key(&saved.name) && !lists(values, Self::PATCHED, &saved.name)
            });
            whole.map(move |values| (saved, &values[&saved.name]))
        });
        let resources = (registry.resources.iter())
            .filter_map(|saved| Some((saved, self.resources.get(&saved.name)?)));
        for (saved, value) in components.chain(resources) {
            saved
                .form
                .check(value)
                .map_err(|cause| saved.blame(cause))?;
        }
        Ok(())
    }
}

/// Copies all saved state, whole.
pub fn snapshot(world: &mut World) -> Result<Snapshot, StateError> {
    copy(world, false)
}

/// Copies all saved state. Of an entity that has a [`Baseline`], only what differs from that is copied.
pub fn changes(world: &mut World) -> Result<Snapshot, StateError> {
    copy(world, true)
}

fn copy(world: &mut World, uses_baselines: bool) -> Result<Snapshot, StateError> {
    let mut keyed =
        world.query_filtered::<(&SpawnKey, Entity, Option<&Baseline>), Allow<Disabled>>();
    let mut snapshot = Snapshot {
        latest_key: world.resource::<Roster>().latest(),
        ..default()
    };
    for (&key, entity, baseline) in keyed.iter(world) {
        let values = copy_entity(world, entity, baseline.filter(|_| uses_baselines))?;
        snapshot.entities.insert(key, values);
    }
    let mut absent = Vec::new();
    for saved in &world.resource::<Registry>().resources {
        match saved
            .form
            .store(world, Entity::PLACEHOLDER, None, false)
            .map_err(|cause| saved.blame(cause))?
        {
            Some(Stored::Whole(value)) => _ = snapshot.resources.insert(saved.name.clone(), value),
            _ => absent.push(saved.name.as_str()),
        }
    }
    if !absent.is_empty() {
        snapshot
            .resources
            .insert(Snapshot::REMOVED.into(), absent.into());
    }
    Ok(snapshot)
}

fn copy_entity(
    world: &World,
    entity: Entity,
    baseline: Option<&Baseline>,
) -> Result<SavedEntity, StateError> {
    let registry = world.resource::<Registry>();
    let mut ids: BTreeSet<_> = world.entity(entity).archetype().iter_components().collect();
    ids.extend(baseline.into_iter().flat_map(Baseline::ids));
    let (mut values, mut patched, mut removed) =
        (SavedEntity::new(), BTreeSet::new(), BTreeSet::new());
    for saved in ids.iter().filter_map(|id| registry.by_id.get(id)) {
        let first = baseline.and_then(|baseline| baseline.erased(saved.id));
        let stored = saved.form.store(world, entity, first, baseline.is_some());
        match stored.map_err(|cause| saved.blame(cause))? {
            None if first.is_some() => _ = removed.insert(saved.name.as_str()),
            None | Some(Stored::Unchanged) => {}
            Some(Stored::Whole(value)) => _ = values.insert(saved.name.clone(), value),
            Some(Stored::Patch(patch)) => {
                patched.insert(saved.name.as_str());
                values.insert(saved.name.clone(), patch);
            }
        }
    }
    if baseline.is_some() {
        values.insert(Snapshot::PATCHED.into(), patched.into_iter().collect());
    }
    if !removed.is_empty() {
        values.insert(Snapshot::REMOVED.into(), removed.into_iter().collect());
    }
    Ok(values)
}

/// Gives a world the state in a snapshot that has passed [`Snapshot::check`].
///
/// `entities` says which entity stands for which of the snapshot's keys, and one is spawned and added
/// for each key that it lacks. Entities that it does not name are left as they are, and go last in
/// spawn order. The result lists the patches of which a part no longer fits, and was left out.
pub fn restore(
    world: &mut World,
    snapshot: &Snapshot,
    entities: &mut BTreeMap<SpawnKey, Entity>,
) -> Vec<StateError> {
    entities.retain(|key, entity| {
        snapshot.entities.contains_key(key) && world.get_entity(*entity).is_ok()
    });
    for &key in snapshot.entities.keys() {
        entities
            .entry(key)
            .or_insert_with(|| world.spawn(SpawnKey::default()).id());
    }
    Roster::renumber(world, entities, snapshot.latest_key);
    world.insert_resource(Loading(entities.clone()));

    let registry = world.resource::<Registry>();
    let (components, resources) = (registry.components.clone(), registry.resources.clone());
    let mut misfits = Vec::new();
    for saved in &components {
        for (values, &entity) in snapshot.entities.values().zip(entities.values()) {
            if let Err(cause) = restore_component(world, entity, saved, values) {
                misfits.push(saved.blame(cause));
            }
        }
    }
    for saved in &resources {
        if let Some(value) = snapshot.resources.get(&saved.name) {
            let loaded = saved
                .form
                .load(world, Entity::PLACEHOLDER, None, Stored::Whole(value));
            misfits.extend(loaded.err().map(|cause| saved.blame(cause)));
        } else if lists(&snapshot.resources, Snapshot::REMOVED, &saved.name) {
            saved.form.remove(world, Entity::PLACEHOLDER);
        }
    }
    world.remove_resource::<Loading>();
    world.flush();
    misfits
}

fn restore_component(
    world: &mut World,
    entity: Entity,
    saved: &Saved,
    values: &SavedEntity,
) -> serde_json::Result<()> {
    let Ok(found) = world.get_entity(entity) else {
        return Ok(());
    };
    let stored = match values.get(&saved.name) {
        Some(patch) if lists(values, Snapshot::PATCHED, &saved.name) => Stored::Patch(patch),
        Some(whole) => Stored::Whole(whole),
        None if !found.contains_id(saved.id) => return Ok(()),
        None if values.contains_key(Snapshot::PATCHED)
            && !lists(values, Snapshot::REMOVED, &saved.name) =>
        {
            Stored::Unchanged
        }
        None => {
            saved.form.remove(world, entity);
            world.flush();
            return Ok(());
        }
    };
    let baseline = found.get::<Baseline>().cloned().unwrap_or_default();
    let loaded = saved
        .form
        .load(world, entity, baseline.erased(saved.id), stored);
    world.flush();
    loaded
}
