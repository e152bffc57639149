//! Lines up the rows and columns of a map with those that it has after an update.

use bevy::prelude::*;
use glyphstage_core::{TileGrid, hash_value};
use serde::{Deserialize, Serialize};

/// Of a longer row or column only this many tiles are looked at.
const MAX_TILES: u32 = 512;
/// Past this many pairs of a line and a shift, new lines are taken to be all in one place.
const MAX_PAIRS: usize = 1 << 22;
/// What speaks for a shift, in the units of [`Line::likeness`]: one actor that has made it.
const ACTOR_SCORE: i64 = 75;
/// What speaks against each place where lines have come or gone.
const GAP_COST: i64 = 50;

/// Enough of a map's columns and rows to know them again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Outline {
    pub(super) tile_size: Vec2,
    lines: [Vec<Line>; 2],
}

/// A hash of the lengths of its runs of equal tiles, and a Bloom filter of those runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Line(u16, u64);

impl Line {
    fn of(tiles: &[Option<u16>]) -> Self {
        let (mut hash, mut filter, mut previous) = (0, 0, 0);
        for run in tiles.chunk_by(PartialEq::eq) {
            hash = hash_value(&(hash, run.len()));
            for feature in [
                hash_value(&(run[0], run.len())),
                hash_value(&(previous, run.len(), true)),
            ] {
                filter |= 1 << (feature % 64);
            }
            previous = run.len();
        }
        Self(hash as u16, filter)
    }

    /// From 0 to 300. A line that has only grown keeps its runs, so those count twice.
    fn likeness(self, new: Self) -> i64 {
        let share =
            |of: u64| i64::from(100 * (self.1 & new.1).count_ones() / of.count_ones().max(1));
        100 * i64::from(self.0 == new.0) + share(self.1) + share(self.1 | new.1)
    }
}

impl Outline {
    pub(super) fn of(map: &TileGrid) -> Self {
        let size = map.size();
        let line = |axis: usize, index: u32| {
            let cell = |along| {
                if axis == 0 {
                    uvec2(index, along)
                } else {
                    uvec2(along, index)
                }
            };
            let tiles = (0..size[1 - axis].min(MAX_TILES))
                .map(|along| map.tile(cell(along)).map(|tile| tile.0));
            Line::of(&tiles.collect::<Vec<_>>())
        };
        Self {
            tile_size: map.tile_size(),
            lines: [0, 1].map(|axis| (0..size[axis]).map(|index| line(axis, index)).collect()),
        }
    }

    /// By how many cells each column and each row has moved. `moves` has the old and the new cell of
    /// the actors on the map, which tell apart lines that look the same.
    pub(super) fn shifts(&self, today: &Self, moves: &[[IVec2; 2]]) -> [Vec<i32>; 2] {
        [0, 1].map(|axis| {
            let mut by_line = vec![Vec::new(); self.lines[axis].len()];
            for [old, new] in moves {
                if let Some(line) = usize::try_from(old[axis])
                    .ok()
                    .and_then(|line| by_line.get_mut(line))
                {
                    line.push(new[axis].saturating_sub(old[axis]));
                }
            }
            align(&self.lines[axis], &today.lines[axis], &by_line)
        })
    }
}

/// The best shifts that never go back, by dynamic programming. Of equals, it takes the smallest.
fn align(old: &[Line], new: &[Line], by_line: &[Vec<i32>]) -> Vec<i32> {
    let growth = new.len() as i32 - old.len() as i32;
    let shifts: Vec<_> = if old.len() * growth.unsigned_abs() as usize > MAX_PAIRS {
        vec![0, growth]
    } else {
        (0..=growth.abs())
            .map(|step| step * growth.signum())
            .collect()
    };
    let (mut totals, mut came_from) = (vec![0; shifts.len()], Vec::new());
    for (index, line) in old.iter().enumerate() {
        let (mut best_smaller, mut choices) = ((i64::MIN, 0), Vec::new());
        for (place, (&shift, total)) in shifts.iter().zip(&mut totals).enumerate() {
            let chosen = if *total > best_smaller.0 {
                (*total, place)
            } else {
                best_smaller
            };
            if *total - GAP_COST > best_smaller.0 {
                best_smaller = (*total - GAP_COST, place);
            }
            let partner = index
                .checked_add_signed(shift as isize)
                .and_then(|index| new.get(index));
            let actors = by_line[index].iter().filter(|&&made| made == shift).count();
            *total = chosen.0
                + partner.map_or(0, |&new| line.likeness(new))
                + ACTOR_SCORE * actors as i64;
            choices.push(chosen.1);
        }
        came_from.push(choices);
    }
    let mut place = (0..shifts.len())
        .rev()
        .max_by_key(|&place| totals[place])
        .unwrap_or(0);
    let mut path = vec![0; old.len()];
    for (shift, choices) in path.iter_mut().zip(&came_from).rev() {
        *shift = shifts[place];
        place = choices[place];
    }
    path
}
