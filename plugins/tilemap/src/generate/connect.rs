//! Which cells can be reached, and corridors to those that cannot.

use bevy::prelude::*;
use glyphstage_core::Grid;

use super::plan::{Plan, Spot};

const NONE: u32 = u32::MAX;

/// Joins all open regions. They grow through the walls together, and where two meet, a corridor is cut.
pub(super) fn connect(plan: &mut Plan) {
    let (mut regions, mut front, count) = label(plan);
    if count < 2 {
        return;
    }
    let mut joined: Vec<u32> = (0..count).collect();
    let mut came_from = vec![NONE; plan.spots.len()];
    let (mut next, mut apart) = (0, count);
    while let Some(&here) = front.get(next).filter(|_| apart > 1) {
        next += 1;
        for beside in plan.neighbors(here as usize) {
            if plan.spots[beside] == Spot::Fixed || regions[beside] == regions[here as usize] {
                continue;
            }
            if regions[beside] == NONE {
                (regions[beside], came_from[beside]) = (regions[here as usize], here);
                front.push(beside as u32);
                continue;
            }
            let [own, other] = [here as usize, beside].map(|it| root(&mut joined, regions[it]));
            if own != other {
                (joined[own as usize], apart) = (other, apart - 1);
                for mut cell in [here, beside as u32] {
                    while cell != NONE {
                        plan.spots[cell as usize] = Spot::Open;
                        cell = came_from[cell as usize];
                    }
                }
            }
        }
    }
}

/// The region of each open cell, those cells that lie by a wall, and how many regions there are.
fn label(plan: &Plan) -> (Vec<u32>, Vec<u32>, u32) {
    let (mut regions, mut edges, mut count) = (vec![NONE; plan.spots.len()], Vec::new(), 0);
    let mut open = Vec::new();
    for start in 0..plan.spots.len() {
        if plan.spots[start] != Spot::Open || regions[start] != NONE {
            continue;
        }
        regions[start] = count;
        open.push(start);
        while let Some(here) = open.pop() {
            let mut is_edge = false;
            for beside in plan.neighbors(here) {
                is_edge |= plan.spots[beside] == Spot::Wall;
                if plan.spots[beside] == Spot::Open && regions[beside] == NONE {
                    regions[beside] = count;
                    open.push(beside);
                }
            }
            edges.extend(is_edge.then_some(here as u32));
        }
        count += 1;
    }
    (regions, edges, count)
}

/// The region that stands for all that are joined with this one.
fn root(joined: &mut [u32], mut region: u32) -> u32 {
    while joined[region as usize] != region {
        joined[region as usize] = joined[joined[region as usize] as usize];
        region = joined[region as usize];
    }
    region
}

/// The cells that can be walked to from `start` with no diagonal, each with its count of steps, the nearest first.
pub fn steps_from(start: UVec2, size: UVec2, is_open: impl Fn(UVec2) -> bool) -> Vec<(UVec2, u32)> {
    let Ok(mut seen) = Grid::new(size, false) else {
        return Vec::new();
    };
    let mut reached = Vec::from_iter(seen.set(start, true).ok().map(|()| (start, 0)));
    let mut next = 0;
    while let Some(&(here, steps)) = reached.get(next) {
        next += 1;
        for side in [IVec2::NEG_Y, IVec2::NEG_X, IVec2::X, IVec2::Y] {
            let cell = here.wrapping_add_signed(side);
            if seen
                .get_mut(cell)
                .is_some_and(|seen| !std::mem::replace(seen, true))
                && is_open(cell)
            {
                reached.push((cell, steps + 1));
            }
        }
    }
    reached
}
