//! Rooms, caves and mazes.

use bevy::prelude::*;

use super::plan::{Dice, Plan, Spot};

/// The fewest columns and rows of a part of the level that has one room.
const MIN_PART: u32 = 7;
const MIN_ROOM: u32 = 3;
/// Of 256, the share of a cave's cells that begin as walls.
const CAVE_WALLS: u8 = 115;
const CAVE_ROUNDS: usize = 4;

pub(super) fn rooms(plan: &mut Plan, dice: &mut Dice) {
    // A part's last column and row stay walls, and those of the whole are the border.
    split(plan, URect::from_corners(UVec2::ONE, plan.size), dice);
}

/// Fills a part with rooms that are joined, by binary space partitioning. Gives a cell of its first room, and of its last.
fn split(plan: &mut Plan, part: URect, dice: &mut Dice) -> [UVec2; 2] {
    let axis = usize::from(part.height() > part.width());
    let length = part.size()[axis];
    if length < 2 * MIN_PART + dice.between(0, 4) {
        let size = dice.cell(
            ((part.size() - 1) / 2).max(UVec2::splat(MIN_ROOM)),
            part.size() - 1,
        );
        let corner = dice.cell(part.min, part.max - 1 - size);
        plan.fill(URect::from_corners(corner, corner + size), Spot::Open);
        return [0; 2].map(|_| dice.cell(corner, corner + size - 1));
    }
    let (cut, mut first, mut second) = (
        part.min[axis] + dice.between(MIN_PART, length - MIN_PART),
        part,
        part,
    );
    (first.max[axis], second.min[axis]) = (cut, cut);
    let ([start, from], [to, end]) = (split(plan, first, dice), split(plan, second, dice));
    let bend = if dice.between(0, 1) == 0 {
        from.with_x(to.x)
    } else {
        from.with_y(to.y)
    };
    for cell in [from, to] {
        plan.fill(
            URect::from_corners(cell.min(bend), cell.max(bend) + 1),
            Spot::Open,
        );
    }
    [start, end]
}

/// Smooths noise with a cellular automaton: a cell becomes what most of its block of nine are.
pub(super) fn caves(plan: &mut Plan, dice: &mut Dice) {
    let (width, count) = (plan.size.x as usize, plan.spots.len());
    let noise = std::iter::repeat_with(|| dice.bytes()).flatten();
    let border: Vec<u8> = plan
        .spots
        .iter()
        .map(|&it| (it == Spot::Fixed).into())
        .collect();
    let mut walls: Vec<u8> = border
        .iter()
        .zip(noise)
        .map(|(edge, it)| edge | u8::from(it < CAVE_WALLS))
        .collect();
    let mut across = vec![3; count];
    for _ in 0..CAVE_ROUNDS {
        for (sum, three) in across[1..].iter_mut().zip(walls.windows(3)) {
            *sum = three[0] + three[1] + three[2];
        }
        let sums = across
            .iter()
            .zip(&across[width..])
            .zip(&across[2 * width..]);
        for ((wall, edge), ((above, beside), below)) in
            walls[width..].iter_mut().zip(&border[width..]).zip(sums)
        {
            *wall = edge | u8::from(above + beside + below >= 5);
        }
    }
    for (spot, _) in plan
        .spots
        .iter_mut()
        .zip(walls)
        .filter(|(_, wall)| *wall == 0)
    {
        *spot = Spot::Open;
    }
    // Noise can leave a small level solid.
    plan.fill(
        URect::from_corners(plan.size / 2 - 1, plan.size / 2 + 2),
        Spot::Open,
    );
}

/// Carves between the cells of odd columns and rows, depth first.
pub(super) fn maze(plan: &mut Plan, dice: &mut Dice) {
    let start = plan.index(UVec2::ONE);
    plan.spots[start] = Spot::Open;
    let mut path = vec![start];
    while let Some(&here) = path.last() {
        let (mut ways, mut count) = ([0; 4], 0);
        for between in plan.neighbors(here) {
            if plan.spots[between] == Spot::Wall && plan.spots[2 * between - here] == Spot::Wall {
                ways[count] = between;
                count += 1;
            }
        }
        if count == 0 {
            path.pop();
            continue;
        }
        let between = ways[dice.between(0, count as u32 - 1) as usize];
        (plan.spots[between], plan.spots[2 * between - here]) = (Spot::Open, Spot::Open);
        path.push(2 * between - here);
    }
}
