//! Checks that going back to a checkpoint and playing on gives the same game.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_cells::compose;
use glyphstage_core::{Checkpoint, Resimulating, run_tick, state_hash};

use crate::{Playback, ReplayError};

/// Plays the world's [`Playback`] to its end. After every tick it goes back from 1 to `depth` ticks,
/// plays those again, and compares each hash and the last screen. It returns the number of ticks.
///
/// A game that passes can be undone, sought through and rolled back.
pub fn sync_test(world: &mut World, depth: u64) -> Result<u64, ReplayError> {
    // For each of the latest ticks, the world before it and the hash after it.
    let mut latest = VecDeque::new();
    loop {
        if let Some(outcome) = world.resource::<Playback>().outcome() {
            return outcome;
        }
        let (played, before) = (world.resource::<Playback>().played, Checkpoint::take(world));
        run_tick(world, Duration::ZERO);
        if world.resource::<Playback>().played == played {
            continue;
        }
        latest.push_back((played, before, state_hash(world)));
        latest.pop_front_if(|(first, ..)| played - *first >= depth.max(1));

        let screen = compose(world).flatten();
        let first = (played % latest.len() as u64) as usize;
        let (from, checkpoint, _) = &latest[first];
        let out_of_sync = |tick: u64, what| ReplayError::OutOfSync {
            tick: tick + 1,
            from: *from,
            what,
        };
        Playback::go_back(world, *from, checkpoint);
        world.insert_resource(Resimulating);
        let differing = latest.range(first..).find(|(_, _, hash)| {
            run_tick(world, Duration::ZERO);
            state_hash(world) != *hash
        });
        world.remove_resource::<Resimulating>();
        if let Some((tick, ..)) = differing {
            return Err(out_of_sync(*tick, "hash"));
        }
        if compose(world).flatten() != screen {
            return Err(out_of_sync(played, "screen"));
        }
    }
}
