//! Saves and restores the state that one pass hands on to the next.

use crate::geometry::WorldShape;
use crate::proxies::Proxy;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, planar};
use serde::{Deserialize, Serialize};

use crate::Collider;
use crate::contact_cache::{ContactData, Pair};
use crate::filter::Filter;
use crate::obstacles::Tile;
use crate::sync::{Stale, sync_proxies};
use crate::tracking::SweepOrigin;
use crate::world::CollisionWorld;

/// Contacts by `SpawnKey`, since neither slots nor entity IDs survive a load.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedContacts {
    pairs: Vec<([SpawnKey; 2], ContactData)>,
    /// The collider, the map and the cell.
    tiles: Vec<([SpawnKey; 2], UVec2, ContactData)>,
    /// Where the last pass left each collider, which is where its next sweep starts.
    centers: Vec<(SpawnKey, Vec2)>,
}

pub(crate) fn store(world: &World) -> SavedContacts {
    let CollisionWorld {
        proxies, caches, ..
    } = world.resource();
    let pairs = caches.pairs.current.iter().map(|&(pair, data)| {
        let (a, b) = pair.slots();
        ([proxies.key(a), proxies.key(b)], data)
    });
    let tiles = caches.tiles.current.iter();
    // A collider that has just been teleported starts its next sweep from where it landed.
    let has_jumped = |entity| world.get(entity).is_some_and(SweepOrigin::is_set);
    // Any other starts from where it stands, which an update to the game may have changed.
    let has_moved = |proxy: &Proxy| center_of(world, proxy.entity) != Some(proxy.shape.center);
    let placed = (0..proxies.len()).filter(|&slot| {
        let proxy = &proxies[slot];
        proxy.is_active() && !has_jumped(proxy.entity) && has_moved(proxy)
    });
    SavedContacts {
        pairs: pairs.collect(),
        tiles: tiles
            .map(|&((slot, tile), data)| ([proxies.key(slot), tile.map_key], tile.cell(), data))
            .collect(),
        centers: placed
            .map(|slot| (proxies.key(slot), proxies[slot].shape.center))
            .collect(),
    }
}

pub(crate) fn restore(world: &mut World, saved: SavedContacts) {
    let mut colliders =
        world.query_filtered::<(&SpawnKey, Entity), (With<Collider>, Allow<Disabled>)>();
    let mut colliders: Vec<_> = colliders
        .iter(world)
        .map(|(&key, entity)| (key, entity))
        .collect();
    colliders.sort_unstable();

    // A collider that was removed just before the save still owes its partners exit events. It gets
    // a placeholder proxy, which is removed again below.
    let mut gone: Vec<_> = saved.pairs.iter().flat_map(|(keys, _)| *keys).collect();
    gone.retain(|key| {
        colliders
            .binary_search_by_key(key, |&(key, _)| key)
            .is_err()
    });
    gone.sort_unstable();
    gone.dedup();
    let mut collision = CollisionWorld::default();
    for &key in &gone {
        let filter = Filter::of(&Collider::default());
        collision.proxies.insert(key, Entity::PLACEHOLDER, filter);
    }
    world.insert_resource(collision);
    world.insert_resource(Stale(
        colliders.into_iter().map(|(_, entity)| entity).collect(),
    ));
    if let Err(error) = world.run_system_once(sync_proxies) {
        return error!("cannot restore the contacts: {error}");
    }

    let CollisionWorld {
        proxies,
        caches,
        maps,
        ..
    } = &mut *world.resource_mut::<CollisionWorld>().into_inner();
    for &key in &gone {
        if let Some(slot) = proxies.find(key) {
            proxies.remove(slot);
        }
    }
    for (key, center) in saved.centers {
        if let Some(slot) = proxies.find(key) {
            proxies[slot].previous = center;
        }
    }
    let pairs = saved
        .pairs
        .into_iter()
        .filter_map(|([a, b], data)| Some((Pair::new(proxies.find(a)?, proxies.find(b)?), data)));
    let tiles = saved
        .tiles
        .into_iter()
        .filter_map(|([key, map_key], cell, data)| {
            let map = maps.iter().find(|map| map.key == map_key)?;
            Some(((proxies.find(key)?, Tile::new(map, cell)), data))
        });
    caches.pairs.restore(pairs);
    caches.tiles.restore(tiles);
}

fn center_of(world: &World, entity: Entity) -> Option<Vec2> {
    let parent = |&child: &Entity| world.get(child).map(ChildOf::parent);
    let lineage = std::iter::successors(Some(entity), parent).take(256);
    let to_world = lineage
        .map_while(|entity| world.get(entity).map(planar))
        .reduce(|inner, outer| outer * inner)?;
    Some(WorldShape::of(world.get(entity)?, &to_world).ok()??.center)
}
