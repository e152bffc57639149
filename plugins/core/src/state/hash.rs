//! Hashes the shared state quickly enough to do it on every tick.
//!
//! Each value is hashed with its name and key, and the results are added, so order cannot matter.

use std::fmt;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::checkpoint::{Moment, Rows};
use super::{StateClass, StateDef, mix, state_class};
use crate::SpawnKey;

/// A fingerprint of the shared state. It depends on no entity ID, query order or platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateHash(pub u64);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Keeps a whole entity out of the hash. A camera has it, since where it stands depends on the size
/// of the player's screen.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct LookOnly;

pub(super) struct HashRows<T> {
    one: Arc<dyn Fn(&T) -> u64 + Send + Sync>,
    /// A whole table at a time, so that the hash of a value is inlined.
    many: Box<dyn Fn(u64, &[SpawnKey], &[T]) -> u64 + Send + Sync>,
}

pub(super) fn hash_rows<T>(hash: impl Fn(&T) -> u64 + Send + Sync + 'static) -> HashRows<T> {
    let hash = Arc::new(hash);
    let one = hash.clone();
    let many = move |name: u64, keys: &[SpawnKey], values: &[T]| {
        let of_row = |(key, value): (&SpawnKey, &T)| mix(mix(name, key.0), hash(value));
        keys.iter()
            .zip(values)
            .map(of_row)
            .fold(0, u64::wrapping_add)
    };
    HashRows {
        one,
        many: Box::new(many),
    }
}

#[derive(Resource, Default)]
struct Hashers(
    Vec<(
        Arc<str>,
        Box<dyn FnMut(&World, Moment) -> u64 + Send + Sync>,
    )>,
);

pub(super) fn add_resource<R: Resource>(world: &mut World, def: &Arc<StateDef<R>>) {
    let Some(HashRows { one, .. }) = &def.hash else {
        return;
    };
    let (name, hash) = (xxh3_64(def.name.as_bytes()), one.clone());
    // A resource that nothing has used counts for nothing, so a new one changes no game's hash.
    let of_world = move |world: &World, _| match world.get_resource().map_or(0, &*hash) {
        0 => 0,
        hash => mix(name, hash),
    };
    world
        .get_resource_or_init::<Hashers>()
        .0
        .push((def.name.as_str().into(), Box::new(of_world)));
}

pub(super) fn add_component<C: Component>(world: &mut World, def: &Arc<StateDef<C>>) {
    if def.hash.is_none() {
        return;
    }
    let (name, def) = (xxh3_64(def.name.as_bytes()), def.clone());
    let label = def.name.as_str().into();
    let mut rows = Rows::<C, Without<LookOnly>>::new(world);
    // The hash, how many rows it stands for, and when it was taken.
    let mut latest: Option<(u64, usize, Moment)> = None;
    let of_world = move |world: &World, now| {
        let count = rows.count(world);
        let hash = match (latest, &def.hash) {
            _ if count == 0 => 0,
            (Some((hash, known, at)), _) if known == count && !rows.any_changed(world, at, now) => {
                hash
            }
            (_, None) => 0,
            (_, Some(HashRows { many, .. })) => {
                let mut sum = 0_u64;
                rows.for_each_table(world, |_, keys, values| {
                    sum = sum.wrapping_add(many(name, keys, values));
                });
                sum
            }
        };
        latest = Some((hash, count, now));
        hash
    };
    world
        .get_resource_or_init::<Hashers>()
        .0
        .push((label, Box::new(of_world)));
}

fn hash_each(world: &mut World, mut take: impl FnMut(&Arc<str>, u64)) {
    let mut all = std::mem::take(&mut *world.get_resource_or_init::<Hashers>());
    let now = Moment::now(world);
    for (name, hash) in &mut all.0 {
        take(name, hash(world, now));
    }
    *world.resource_mut() = all;
}

/// Hashes all [shared](StateClass::Shared) state.
pub fn state_hash(world: &mut World) -> StateHash {
    let mut sum = 0_u64;
    hash_each(world, |_, hash| sum = sum.wrapping_add(hash));
    StateHash(sum)
}

/// Hashes each shared type by itself, and gives its registered name too, always in the same order.
pub fn state_hashes(world: &mut World) -> Vec<(Arc<str>, StateHash)> {
    let mut hashes = Vec::new();
    hash_each(world, |name, hash| {
        hashes.push((name.clone(), StateHash(hash)));
    });
    hashes
}

/// Whether an entity has any shared state besides its place.
pub fn has_shared_state(world: &World, entity: Entity) -> bool {
    let placement = [
        world.component_id::<Transform>(),
        world.component_id::<Disabled>(),
    ];
    let is_shared =
        |id| state_class(world, id) == Some(StateClass::Shared) && !placement.contains(&Some(id));
    let entity = world.entity(entity);
    !entity.contains::<LookOnly>() && entity.archetype().iter_components().any(is_shared)
}
