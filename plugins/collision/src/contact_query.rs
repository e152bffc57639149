//! Looks up the current contacts of an entity.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::SpawnKey;

use crate::Contact;
use crate::world::CollisionWorld;

/// Reads the contacts that the last pass found.
#[derive(SystemParam)]
#[doc(alias = "Collisions")]
pub struct Contacts<'w, 's> {
    world: Res<'w, CollisionWorld>,
    keys: Query<'w, 's, &'static SpawnKey, Allow<Disabled>>,
}

impl Contacts<'_, '_> {
    /// An entity's contacts: with colliders in spawn order, then with tiles row by row.
    ///
    /// Colliders that have been disabled or removed since the pass are left out.
    pub fn of(&self, entity: Entity) -> impl Iterator<Item = Contact> {
        let proxies = &self.world.proxies;
        let slot = self
            .keys
            .get(entity)
            .ok()
            .and_then(|&key| proxies.find(key));
        let slot = slot.filter(|&slot| proxies[slot].is_active());
        slot.into_iter().flat_map(|slot| self.of_slot(slot))
    }

    /// Whether two entities are in contact. The second may be a map.
    pub fn between(&self, entity: Entity, other: Entity) -> bool {
        self.of(entity).any(|contact| contact.other == other)
    }

    fn of_slot(&self, slot: u32) -> impl Iterator<Item = Contact> {
        let CollisionWorld {
            proxies,
            caches,
            by_second_slot,
            ..
        } = &*self.world;
        let pairs = &caches.pairs.current;
        let by_second_slot = by_second_slot.get_or_init(|| {
            let mut rows: Vec<_> = pairs
                .iter()
                .map(|(pair, _)| pair.slots().1)
                .zip(0..)
                .collect();
            rows.sort_unstable();
            rows
        });
        let with_older = rows_of(by_second_slot, slot, |&(second, _)| second)
            .map(|&(_, row)| (pairs[row].0.slots().0, pairs[row].1.reversed()));
        let with_younger = rows_of(pairs, slot, |(pair, _)| pair.slots().0)
            .map(|&(pair, data)| (pair.slots().1, data));
        let with_tiles = rows_of(&caches.tiles.current, slot, |&((slot, _), _)| slot)
            .map(|&((_, tile), data)| Contact::with_tile(tile, data));
        with_older
            .chain(with_younger)
            .filter(|&(other, _)| proxies[other].is_active())
            .map(|(other, data)| Contact::with_collider(proxies[other].entity, data))
            .chain(with_tiles)
    }
}

/// The rows that belong to `slot`, in a list sorted by slot.
fn rows_of<T>(rows: &[T], slot: u32, slot_of: fn(&T) -> u32) -> impl Iterator<Item = &T> {
    let first = rows.partition_point(|row| slot_of(row) < slot);
    rows[first..]
        .iter()
        .take_while(move |row| slot_of(row) == slot)
}
