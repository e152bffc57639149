//! Seeded random numbers that are the same on every platform.

use std::collections::BTreeMap;
use std::convert::Infallible;

use bevy::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng, TryRng};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A stream is seeded afresh after this many draws, so that restoring one never takes longer.
const BLOCK: u64 = 1 << 16;

/// The game's random numbers, in named streams that never disturb each other.
///
/// ```
/// # use glyphstage_core::Random;
/// use rand::RngExt;
///
/// let (mut first, mut second) = (Random::new(7), Random::new(7));
/// second.stream("weather").random::<f32>();
/// assert_eq!(
///     first.stream("loot").random_range(0..1000),
///     second.stream("loot").random_range(0..1000),
/// );
/// ```
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct Random {
    seed: u64,
    streams: BTreeMap<String, RandomStream>,
}

impl Random {
    /// Streams that all follow from `seed` and their names.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            streams: BTreeMap::new(),
        }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The stream of this name, to use with `rand`'s traits. It carries on across scenes.
    #[expect(clippy::missing_panics_doc, reason = "the stream is inserted first")]
    pub fn stream(&mut self, name: &str) -> &mut RandomStream {
        if !self.streams.contains_key(name) {
            self.streams.insert(name.to_owned(), self.copy_of(name));
        }
        self.streams.get_mut(name).expect("the stream exists")
    }

    /// A copy of a stream as it stands. Drawing from the copy does not move the stream on.
    pub fn copy_of(&self, name: &str) -> RandomStream {
        self.streams.get(name).cloned().unwrap_or_else(|| {
            let seed = xxh3_64_with_seed(name.as_bytes(), self.seed);
            Position { seed, draws: 0 }.into()
        })
    }
}

/// One stream of [`Random`]: a xoshiro256++ generator.
#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[reflect(opaque)]
#[serde(from = "Position", into = "Position")]
pub struct RandomStream {
    position: Position,
    generator: Xoshiro256PlusPlus,
}

/// The generator keeps its state private, so a stream is stored as how far it has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Position {
    seed: u64,
    draws: u64,
}

impl From<Position> for RandomStream {
    fn from(position: Position) -> Self {
        let block = position.draws / BLOCK;
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(position.seed.wrapping_add(block));
        for _ in 0..position.draws % BLOCK {
            generator.next_u64();
        }
        Self {
            position,
            generator,
        }
    }
}

impl From<RandomStream> for Position {
    fn from(stream: RandomStream) -> Self {
        stream.position
    }
}

impl TryRng for RandomStream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next_u64() >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let drawn = self.generator.next_u64();
        self.position.draws = self.position.draws.wrapping_add(1);
        if self.position.draws.is_multiple_of(BLOCK) {
            *self = self.position.into();
        }
        Ok(drawn)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.next_u64().to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_stream_carries_on_where_it_was() {
        let mut random = Random::new(3);
        random.stream("loot").fill_bytes(&mut [0; 20]);
        let stored = serde_json::to_string(&random).unwrap();
        let mut restored: Random = serde_json::from_str(&stored).unwrap();
        assert_eq!(
            restored.stream("loot").next_u64(),
            random.stream("loot").next_u64()
        );
    }

    #[test]
    fn seed_and_name_both_matter() {
        let first = |seed, name| Random::new(seed).stream(name).next_u64();
        assert_ne!(first(1, "a"), first(2, "a"));
        assert_ne!(first(1, "a"), first(1, "b"));
    }
}
