//! Cheapest paths over a map's cells, for one mover or for many with one goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use arrayvec::ArrayVec;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{Orientation, TileId};
use serde::{Deserialize, Serialize};

use crate::Floor;

/// The lengths of a straight step and of a diagonal one, in whole numbers.
const STRAIGHT: u32 = 5;
const DIAGONAL: u32 = 7;

/// What it costs a path to cross each kind of tile of the map on this entity. The default is 1.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
pub struct TileCosts(Vec<u8>);

impl TileCosts {
    /// Makes a path count a kind of tile as this many plain ones.
    pub fn set(&mut self, tile: TileId, cost: u8) {
        let index = usize::from(tile.0);
        self.0.resize(self.0.len().max(index + 1), 1);
        self.0[index] = cost;
    }

    /// The cost of a kind of tile, which is at least 1.
    pub fn of(&self, tile: TileId) -> u8 {
        self.0
            .get(usize::from(tile.0))
            .map_or(1, |&cost| cost.max(1))
    }
}

/// How to search for a path. Each search takes the cost of a cell, or `None` if that is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "astar")]
pub struct PathSearch {
    /// Whether a path may go diagonally, where both cells beside the step are open. Not by default.
    pub diagonals: bool,
    /// The most cells that are expanded: [`Floor::SEARCH_LIMIT`] by default.
    pub limit: usize,
    /// The shape of the cells: rectangles by default.
    pub orientation: Orientation,
}

impl Default for PathSearch {
    fn default() -> Self {
        Self {
            diagonals: false,
            limit: Floor::SEARCH_LIMIT,
            orientation: Orientation::Orthogonal,
        }
    }
}

impl PathSearch {
    /// A cheapest way: the cells after `from`, up to and including `to`. `from` may be blocked.
    pub fn find(
        self,
        from: UVec2,
        to: UVec2,
        mut cost: impl FnMut(UVec2) -> Option<u8>,
    ) -> Option<Vec<UVec2>> {
        let mut cost = |cell| cost(cell).or((cell == from).then_some(1));
        cost(to)?;
        // A short search backwards finds out that a goal is walled in, without combing the floor.
        let short = Self {
            limit: self.limit / 16,
            ..self
        };
        let path = match short.astar(to, from, &mut cost) {
            Ok(back) => back.into_iter().rev().collect(),
            Err(expanded) if expanded < short.limit => return None,
            Err(_) => self.astar(from, to, &mut cost).ok()?,
        };
        Some(path.into_iter().skip(1).collect())
    }

    fn cuts_corners(self) -> bool {
        self.diagonals && !self.orientation.is_hexagonal()
    }

    /// A path with both its ends, or else how many cells were expanded.
    fn astar(
        self,
        from: UVec2,
        to: UVec2,
        cost: &mut impl FnMut(UVec2) -> Option<u8>,
    ) -> Result<Vec<UVec2>, usize> {
        let mut expanded = 0;
        let successors = |&cell: &UVec2| {
            expanded += 1;
            if expanded > self.limit {
                ArrayVec::new()
            } else {
                self.steps_from(cell, cost)
            }
        };
        let estimate = |cell: &UVec2| {
            let (from, to) = (cell.as_ivec2(), to.as_ivec2());
            let saved = if self.cuts_corners() {
                let gap = self.orientation.axial_of(to).as_i64vec2()
                    - self.orientation.axial_of(from).as_i64vec2();
                gap.abs().min_element() as u64 * u64::from(2 * STRAIGHT - DIAGONAL)
            } else {
                0
            };
            2 * (self.orientation.distance(from, to) * u64::from(STRAIGHT) - saved)
        };
        let found = pathfinding::prelude::astar(&from, successors, estimate, |&cell| cell == to);
        found.map(|(path, _)| path).ok_or(expanded)
    }

    /// The open neighbours of a cell, with what the step to each costs. That is the same both ways.
    fn steps_from(
        self,
        cell: UVec2,
        cost: &mut impl FnMut(UVec2) -> Option<u8>,
    ) -> ArrayVec<(UVec2, u64), 8> {
        let sides = self.orientation.sides();
        let own = u32::from(cost(cell).unwrap_or(1));
        let mut step = |offset: IVec2, length: u32| {
            let next = UVec2::try_from(self.orientation.step(cell.as_ivec2(), offset)).ok()?;
            Some((next, u64::from(length * (own + u32::from(cost(next)?)))))
        };
        let straight = sides
            .iter()
            .map(|&side| step(side, STRAIGHT))
            .collect::<ArrayVec<_, 6>>();
        let mut steps: ArrayVec<_, 8> = straight.iter().copied().flatten().collect();
        for (first, second) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            if self.cuts_corners() && straight[first].is_some() && straight[second].is_some() {
                steps.extend(step(sides[first] + sides[second], DIAGONAL));
            }
        }
        steps
    }
}

/// The way to one goal from every cell, worked out only as far as it is asked for.
///
/// Many movers can share a field. Its answers do not depend on who asked before, so long as the
/// costs stay the same.
#[derive(Clone, Debug)]
#[doc(alias = "DijkstraMap", alias = "DistanceField")]
pub struct FlowField {
    goal: UVec2,
    search: PathSearch,
    /// For each cell whose way is known, the next cell on it.
    next: HashMap<UVec2, UVec2>,
    /// The distance, the cell and the next cell, as arrays so that ties have an order.
    frontier: BinaryHeap<Reverse<(u64, [u32; 2], [u32; 2])>>,
}

impl FlowField {
    /// A field that leads to `goal`, which may itself be blocked.
    pub fn new(goal: UVec2, search: PathSearch) -> Self {
        let frontier = BinaryHeap::from([Reverse((0, goal.to_array(), goal.to_array()))]);
        Self {
            goal,
            search,
            next: HashMap::new(),
            frontier,
        }
    }

    /// The cell after `from` on a cheapest way to the goal, unless `from` is blocked or has no way.
    pub fn next(
        &mut self,
        from: UVec2,
        mut cost: impl FnMut(UVec2) -> Option<u8>,
    ) -> Option<UVec2> {
        if from != self.goal {
            cost(from)?;
        }
        while !self.next.contains_key(&from) && self.next.len() < self.search.limit {
            let Reverse((distance, cell, next)) = self.frontier.pop()?;
            if self.next.try_insert(cell.into(), next.into()).is_err() {
                continue;
            }
            for (before, length) in self.search.steps_from(cell.into(), &mut cost) {
                if !self.next.contains_key(&before) {
                    self.frontier
                        .push(Reverse((distance + length, before.to_array(), cell)));
                }
            }
        }
        self.next.get(&from).copied()
    }
}
