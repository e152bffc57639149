//! Saves and restores the state that one pass hands on to the next.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{Off, Roster, SpawnKey, planar};
use serde::{Deserialize, Serialize};

use crate::Collider;
use crate::contact_cache::{ContactData, Pair};
use crate::filter::Filter;
use crate::geometry::OwnedShape;
use crate::obstacles::{Map, Tile};
use crate::proxies::{Proxies, Status};
use crate::sync::sync_proxies;
use crate::tracking::{Arrival, Origin, Stale};
use crate::world::CollisionWorld;

/// Contacts by `SpawnKey`, since neither slots nor entity IDs survive a load.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedContacts {
    pairs: Vec<([SpawnKey; 2], ContactData)>,
    /// The collider, the map and the cell.
    tiles: Vec<([SpawnKey; 2], UVec2, ContactData)>,
    /// For each of `tiles` that is not with its tile's first shape: its index, and that of the shape.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parts: BTreeMap<usize, u16>,
    /// Where the last pass left each collider or map that has only been moved since.
    centers: Vec<(SpawnKey, Vec2)>,
    /// How the last pass saw each collider that has changed in another way. `None` if it was off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changed: Vec<(SpawnKey, Option<(OwnedShape, Filter)>)>,
    /// What has arrived since the last pass, and how far it has moved since it arrived.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    arrivals: Vec<(SpawnKey, Arrival, Vec2)>,
}

pub(crate) fn store(world: &World) -> SavedContacts {
    let CollisionWorld {
        proxies,
        caches,
        maps,
        ..
    } = world.resource();
    let pairs = caches.pairs.current.iter().map(|&(pair, data)| {
        let (a, b) = pair.slots();
        ([proxies.key(a), proxies.key(b)], data)
    });
    let tiles = caches.tiles.current.iter();
    // Any other collider starts from how it stands, which an update to the game may have changed.
    let (mut centers, mut changed) = (Vec::new(), Vec::new());
    for slot in (0..proxies.len()).filter(|&slot| proxies.find_present(proxies.key(slot)).is_some())
    {
        let proxy = &proxies[slot];
        let before = proxy
            .is_active()
            .then(|| (proxies.owned_shape(slot), proxy.filter));
        let now = state_of(world, proxy.entity);
        let moved_back = now.map(|(mut now, filter)| {
            now.shape.center = proxy.shape.center;
            (now, filter)
        });
        if before != moved_back {
            changed.push((proxies.key(slot), before));
        } else if before != now {
            centers.push((proxies.key(slot), proxy.shape.center));
        }
    }
    let moved_maps = maps
        .iter()
        .filter(|map| to_world(world, map.entity).is_some_and(|now| now.translation != map.corner));
    centers.extend(moved_maps.map(|map| (map.key, map.corner)));
    let arrivals = world
        .resource::<Stale>()
        .origins
        .iter()
        .filter_map(|origin| {
            let now = world
                .get::<Transform>(origin.entity)?
                .translation
                .truncate();
            let travel = Some(now - origin.translation).filter(|travel| travel.is_finite());
            Some((
                *world.get(origin.entity)?,
                origin.arrival,
                travel.unwrap_or_default(),
            ))
        });
    // The order in which things arrived is no part of the game, and of repeats the last counts.
    let mut arrivals: Vec<(SpawnKey, Arrival, Vec2)> = arrivals.collect();
    arrivals.sort_by_key(|&(key, ..)| key);
    arrivals.dedup_by(|later, first| {
        let is_same = later.0 == first.0;
        if is_same {
            *first = (first.0, first.1.max(later.1), later.2);
        }
        is_same
    });
    let tiles: Vec<_> = tiles.collect();
    let parts = tiles.iter().map(|((_, tile), _)| tile.part).enumerate();
    SavedContacts {
        pairs: pairs.collect(),
        parts: parts.filter(|&(_, part)| part > 0).collect(),
        tiles: tiles
            .into_iter()
            .map(|&((slot, tile), data)| ([proxies.key(slot), tile.map_key], tile.cell(), data))
            .collect(),
        centers,
        changed,
        arrivals,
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

    let is_new = |key: SpawnKey| {
        let found = saved.arrivals.binary_search_by_key(&key, |&(key, ..)| key);
        found.is_ok_and(|index| saved.arrivals[index].1 == Arrival::Spawned)
    };

    // A collider that was removed just before the save still owes its partners exit events. It gets
    // a placeholder proxy, which is removed again below.
    let mut gone: Vec<_> = saved.pairs.iter().flat_map(|(keys, _)| *keys).collect();
    gone.retain(|key| {
        is_new(*key)
            || colliders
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
    world.resource_mut::<CollisionWorld>().replace(collision);
    let seen = colliders.iter().filter(|&&(key, _)| !is_new(key));
    world.insert_resource(Stale {
        entities: seen.map(|&(_, entity)| entity).collect(),
        origins: Vec::new(),
    });
    if let Err(error) = world.run_system_once(sync_proxies) {
        return error!("cannot restore the contacts: {error}");
    }

    let origins = saved.arrivals.iter().filter_map(|&(key, arrival, travel)| {
        let entity = world.resource::<Roster>().entity(key)?;
        let translation = world.get::<Transform>(entity)?.translation.truncate() - travel;
        Some(Origin {
            entity,
            translation,
            arrival,
        })
    });
    let stale = Stale {
        entities: colliders.iter().map(|&(_, entity)| entity).collect(),
        origins: origins.collect(),
    };
    world.insert_resource(stale);

    let CollisionWorld {
        proxies,
        broad_phase,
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
            proxies[slot].shape.center = center;
        } else if let Some(map) = maps.iter_mut().find(|map| map.key == key) {
            map.corner = center;
        }
    }
    for (key, before) in saved.changed {
        match (proxies.find(key), before) {
            (Some(slot), Some((shape, filter))) => {
                proxies.place_owned(slot, shape);
                proxies[slot].filter = filter;
            }
            (Some(slot), None) => proxies[slot].status = Status::Inactive,
            (None, _) => {}
        }
    }
    // The game's queries and the next pass now find the proxies as the last pass left them.
    for slot in proxies.awake.clone() {
        proxies[slot].changed = false;
        proxies[slot].settle();
        broad_phase
            .awake
            .insert(slot, proxies[slot].shape.bounds(0.0));
    }
    broad_phase.awake.build();
    let pairs = saved
        .pairs
        .into_iter()
        .filter_map(|([a, b], data)| Some((Pair::new(proxies.find(a)?, proxies.find(b)?), data)));
    let tiles = saved_tiles(saved.tiles, &saved.parts, proxies, maps);
    caches.pairs.restore(pairs);
    caches.tiles.restore(tiles);
}

/// A collider's shape and filter as they are now, unless it is off.
fn state_of(world: &World, entity: Entity) -> Option<(OwnedShape, Filter)> {
    let own = world.get_entity(entity).ok()?;
    if own.contains::<Disabled>() || own.contains::<Off<Collider>>() {
        return None;
    }
    let collider = own.get()?;
    let shape = OwnedShape::of(collider, &to_world(world, entity)?).ok()??;
    Some((shape, Filter::of(collider)))
}

fn to_world(world: &World, entity: Entity) -> Option<Affine2> {
    let parent = |&child: &Entity| world.get(child).map(ChildOf::parent);
    let lineage = std::iter::successors(Some(entity), parent).take(256);
    lineage
        .map_while(|entity| world.get(entity).map(planar))
        .reduce(|inner, outer| outer * inner)
}

fn saved_tiles(
    tiles: Vec<([SpawnKey; 2], UVec2, ContactData)>,
    parts: &BTreeMap<usize, u16>,
    proxies: &Proxies,
    maps: &[Map],
) -> impl Iterator<Item = ((u32, Tile), ContactData)> {
    tiles
        .into_iter()
        .enumerate()
        .filter_map(|(index, ([key, map_key], cell, data))| {
            let map = maps.iter().find(|map| map.key == map_key)?;
            let tile = Tile::new(map, cell, parts.get(&index).copied().unwrap_or(0));
            Some(((proxies.find(key)?, tile), data))
        })
}
