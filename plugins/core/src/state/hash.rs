//! Hashes state quickly enough to do it on every tick.
//!
//! Each value is hashed with its name and key, and the results are added, so order cannot matter.

use std::any::Any;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use postcard::ser_flavors::Flavor;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::{SpawnKey, TileGrid};

/// Absorbs a value's postcard encoding as it is produced, with no buffer between.
///
/// Values are a few words long, where a general hash would spend its time starting and finishing.
struct Mixer(u64);

impl Mixer {
    #[inline]
    fn absorb(&mut self, word: u64) {
        // Both steps can be undone, so no change to a single word goes unseen.
        self.0 = (self.0.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    /// Transforms are most of what changes, and take twice as long by way of their encoding.
    #[inline]
    fn absorb_transform(&mut self, transform: &Transform) {
        let (at, turn, scale) = (transform.translation, transform.rotation, transform.scale);
        let pairs = [
            [at.x, at.y],
            [at.z, scale.z],
            [turn.x, turn.y],
            [turn.z, turn.w],
            [scale.x, scale.y],
        ];
        for [low, high] in pairs {
            self.absorb(u64::from(high.to_bits()) << 32 | u64::from(low.to_bits()));
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        let spread = (self.0 ^ (self.0 >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        spread ^ (spread >> 32)
    }
}

impl Flavor for &mut Mixer {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.absorb(byte.into());
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        for chunk in bytes.chunks(8) {
            // Most chunks are a byte or two of a varint, where a copy would be a call to `memcpy`.
            let bytes = chunk.iter().rev();
            self.absorb(bytes.fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

#[inline]
fn hash_value<T: Serialize + 'static>(name: u64, key: SpawnKey, value: &T) -> u64 {
    let mut mixer = Mixer(name);
    mixer.absorb(key.0);
    if let Some(transform) = <dyn Any>::downcast_ref(value) {
        mixer.absorb_transform(transform);
    } else if let Some(tiles) = <dyn Any>::downcast_ref::<TileGrid>(value) {
        mixer.absorb(tiles.digest());
    } else if postcard::serialize_with_flavor(value, &mut mixer).is_err() {
        warn_unhashable(std::any::type_name::<T>());
    }
    mixer.finish()
}

#[cold]
fn warn_unhashable(type_name: &str) {
    warn_once!("only part of {type_name} is hashed: it cannot be serialised with known lengths");
}

pub(super) fn of_resource<R: Resource + Serialize>(
    name: &str,
) -> impl FnMut(&mut World) -> u64 + use<R> {
    let name = xxh3_64(name.as_bytes());
    move |world| {
        let resource = world.get_resource::<R>();
        resource.map_or(0, |value| hash_value(name, SpawnKey::default(), value))
    }
}

pub(super) fn of_markers<C: Component>(
    world: &mut World,
    name: &str,
) -> impl FnMut(&mut World) -> u64 + use<C> {
    let name = xxh3_64(name.as_bytes());
    let mut marked = world.query_filtered::<&SpawnKey, (With<C>, Allow<Disabled>)>();
    move |world| {
        let hashes = marked.iter(world).map(|&key| hash_value(name, key, &()));
        hashes.fold(0, u64::wrapping_add)
    }
}

/// `Has` lets disabled entities in, as `Allow` would if it worked with contiguous iteration.
type Hashed<C> = (&'static SpawnKey, Ref<'static, C>, Has<Disabled>);

/// The result for one component type, which stands until one changes, comes or goes.
struct Cached {
    hash: u64,
    count: usize,
    taken_at: Tick,
}

pub(super) fn of_components<C: Component + Serialize>(
    world: &mut World,
    name: &str,
) -> impl FnMut(&mut World) -> u64 + use<C> {
    let name = xxh3_64(name.as_bytes());
    let mut state = world.query::<Hashed<C>>();
    let mut cached: Option<Cached> = None;
    move |world| {
        let now = world.increment_change_tick();
        let components = state.query(world);
        let count = components.count();
        let still_valid = cached.take().filter(|cached| {
            cached.count == count && !any_changed(&components, cached.taken_at, now)
        });
        let hash = still_valid.map_or_else(
            || {
                let hashes = components
                    .iter()
                    .map(|(&key, c, _)| hash_value(name, key, &*c));
                hashes.fold(0, u64::wrapping_add)
            },
            |cached| cached.hash,
        );
        cached = Some(Cached {
            hash,
            count,
            taken_at: now,
        });
        hash
    }
}

fn any_changed<C: Component>(components: &Query<Hashed<C>>, since: Tick, now: Tick) -> bool {
    let Ok(mut tables) = components.contiguous_iter() else {
        return true;
    };
    let age = |tick: Tick| now.get().wrapping_sub(tick.get());
    // Folding a block without an early exit lets the compiler compare many ticks at once.
    let is_new = |block: &[Tick]| {
        block
            .iter()
            .fold(false, |new, &t| new | (age(t) < age(since)))
    };
    tables.any(|(_, column, _)| column.changed_ticks_slice().chunks(256).any(is_new))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_number_of_a_transform_and_its_sign_is_hashed() {
        let with = |index: usize, value| {
            let mut numbers = [0.0; 10];
            numbers[index] = value;
            let transform = Transform {
                translation: Vec3::from_slice(&numbers),
                rotation: Quat::from_slice(&numbers[3..]),
                scale: Vec3::from_slice(&numbers[7..]),
            };
            hash_value(0, SpawnKey::default(), &transform)
        };
        let hashes = (0..10).flat_map(|index| [with(index, 1.0), with(index, -1.0)]);
        assert_eq!(hashes.collect::<BTreeSet<_>>().len(), 20);
    }
}
