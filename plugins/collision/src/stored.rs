//! What a pass hands on to the next, as a save keeps it.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage_core::SpawnKey;
use serde::{Deserialize, Serialize};

use crate::Collider;
use crate::gather::{Stale, SweepOrigin, gather};
use crate::ledger::{Pair, Touch};
use crate::pass::CollisionWorld;
use crate::proxies::Policy;
use crate::scenery::Tile;

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    pairs: Vec<([SpawnKey; 2], Touch)>,
    /// The collider, the map and the cell.
    tiles: Vec<([SpawnKey; 2], UVec2, Touch)>,
    /// Where the last pass left each collider, which is where its next sweep starts.
    centers: Vec<(SpawnKey, Vec2)>,
}

pub(crate) fn store(world: &World) -> Stored {
    let CollisionWorld {
        proxies, ledgers, ..
    } = world.resource();
    let pairs = ledgers.pairs.current.iter().map(|&(pair, touch)| {
        let (a, b) = pair.slots();
        ([proxies.key(a), proxies.key(b)], touch)
    });
    let tiles = ledgers.tiles.current.iter();
    let has_jumped = |entity| world.get(entity).is_some_and(SweepOrigin::is_set);
    let placed = (0..proxies.len())
        .filter(|&slot| proxies[slot].is_active() && !has_jumped(proxies[slot].entity));
    Stored {
        pairs: pairs.collect(),
        tiles: tiles
            .map(|&((slot, tile), touch)| ([proxies.key(slot), tile.map_key], tile.cell(), touch))
            .collect(),
        centers: placed
            .map(|slot| (proxies.key(slot), proxies[slot].figure.center))
            .collect(),
    }
}

pub(crate) fn restore(world: &mut World, stored: Stored) {
    let mut colliders =
        world.query_filtered::<(&SpawnKey, Entity), (With<Collider>, Allow<Disabled>)>();
    let mut colliders: Vec<_> = colliders.iter(world).map(|(&key, it)| (key, it)).collect();
    colliders.sort_unstable();

    // What had just gone still owes its partners their exits.
    let mut gone: Vec<_> = stored.pairs.iter().flat_map(|(keys, _)| *keys).collect();
    gone.retain(|key| colliders.binary_search_by_key(key, |it| it.0).is_err());
    gone.sort_unstable();
    gone.dedup();
    let mut collision = CollisionWorld::default();
    for &key in &gone {
        let policy = Policy::of(&Collider::default());
        collision.proxies.admit(key, Entity::PLACEHOLDER, policy);
    }
    world.insert_resource(collision);
    world.insert_resource(Stale(colliders.into_iter().map(|it| it.1).collect()));
    if let Err(error) = world.run_system_once(gather) {
        return error!("cannot restore the contacts: {error}");
    }

    let CollisionWorld {
        proxies,
        ledgers,
        maps,
        ..
    } = &mut *world.resource_mut::<CollisionWorld>().into_inner();
    for slot in gone
        .iter()
        .filter_map(|&key| proxies.find(key))
        .collect::<Vec<_>>()
    {
        proxies.remove(slot);
    }
    for (key, center) in stored.centers {
        if let Some(slot) = proxies.find(key) {
            proxies[slot].previous = center;
        }
    }
    let pairs = stored
        .pairs
        .into_iter()
        .filter_map(|([a, b], touch)| Some((Pair::new(proxies.find(a)?, proxies.find(b)?), touch)));
    let tiles = stored
        .tiles
        .into_iter()
        .filter_map(|([key, map], cell, touch)| {
            let map = maps.iter().find(|it| it.key == map)?;
            Some(((proxies.find(key)?, Tile::new(map, cell)), touch))
        });
    ledgers.pairs.resume_from(pairs);
    ledgers.tiles.resume_from(tiles);
}
