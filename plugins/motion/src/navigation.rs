//! Remembers what searches for paths have found, until a fixed obstacle changes.
//!
//! All of it follows from the world, so a search gives the same answer with or without it.

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionBody};
use glyphstage_core::Orientation;
use glyphstage_tilemap::{Floor, FloorVersion, FlowField, PathSearch};

use crate::Motion;
use crate::obstacles::Obstacles;

/// A graph that has looked at this many cells starts afresh, which bounds its memory.
const MAX_CELLS: usize = 1 << 20;
/// How many steps of the world a flow field is kept for after its last use.
const FIELD_LIFE: u64 = 32;
/// The region of cells that reach more others than a search may expand.
const BOUNDLESS: u32 = 0;

/// All about a mover that decides which cells are open to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Profile {
    pub(crate) mask: u32,
    /// The columns and rows that the mover needs. A cell of its graph is the top left of these.
    pub(crate) span: UVec2,
    pub(crate) diagonals: bool,
    pub(crate) is_walker: bool,
}

/// The fixed obstacles that collision does not track.
#[derive(Default, PartialEq)]
pub(crate) struct FixedObstacles {
    pub(crate) floor: FloorVersion,
    pub(crate) gates: Vec<URect>,
    pub(crate) still_walkers: Vec<[u32; 2]>,
}

#[derive(Resource, Default)]
pub(crate) struct Navigation {
    fixed: FixedObstacles,
    /// Collision's revision, when the graphs were last known to be right.
    revision: u64,
    steps: u64,
    graphs: HashMap<Profile, Graph>,
}

impl Navigation {
    /// Forgets what a change since the last step has made wrong.
    pub(crate) fn refresh(&mut self, obstacles: &Obstacles) {
        let fixed = obstacles.fixed();
        if obstacles
            .query
            .have_fixed_solids_changed(&mut self.revision)
            || fixed != self.fixed
        {
            self.graphs.clear();
            self.fixed = fixed;
        }
        self.steps += 1;
        self.graphs
            .retain(|_, graph| graph.costs.len() + graph.too_far.len() < MAX_CELLS);
        for graph in self.graphs.values_mut() {
            graph
                .fields
                .retain(|_, (_, used)| *used + FIELD_LIFE > self.steps);
        }
    }

    pub(crate) fn paths<'a>(
        &'a mut self,
        profile: Profile,
        obstacles: &'a Obstacles<'a>,
    ) -> Paths<'a> {
        let Graph {
            costs,
            regions,
            too_far,
            fields,
        } = self.graphs.entry(profile).or_default();
        Paths {
            cells: Cells {
                profile,
                obstacles,
                costs,
            },
            regions,
            too_far,
            fields,
            step: self.steps,
        }
    }
}

/// A wall that gains or loses its `Motion` stops or starts being a fixed obstacle.
pub(crate) fn forget_when_mobility_changes<E: EntityEvent>(
    changed: On<E, Motion>,
    walls: Query<(), Or<((With<Collider>, Without<CollisionBody>), With<Children>)>>,
    bodies: Query<&CollisionBody>,
    mut navigation: ResMut<Navigation>,
) {
    let entity = changed.event_target();
    let is_static = bodies
        .get(entity)
        .is_ok_and(|body| body.inverse_mass() == Ok(0.0));
    if walls.contains(entity) || is_static {
        navigation.graphs.clear();
    }
}

#[derive(Default)]
struct Graph {
    costs: HashMap<UVec2, Option<u8>>,
    /// Cells with different numbers have no path between them. Only failed searches fill this in.
    regions: HashMap<UVec2, u32>,
    /// The ends of the searches that gave up at their limit.
    too_far: HashSet<[UVec2; 2]>,
    /// By goal, with the step of their last use.
    fields: HashMap<UVec2, (FlowField, u64)>,
}

struct Cells<'a> {
    profile: Profile,
    obstacles: &'a Obstacles<'a>,
    costs: &'a mut HashMap<UVec2, Option<u8>>,
}

impl Cells<'_> {
    fn cost(&mut self, cell: UVec2) -> Option<u8> {
        *(self.costs.entry(cell)).or_insert_with(|| self.obstacles.fixed_cost(self.profile, cell))
    }

    fn orientation(&self) -> Orientation {
        self.obstacles.layout().orientation()
    }

    fn open_neighbors(&mut self, cell: UVec2) -> Vec<UVec2> {
        let orientation = self.orientation();
        let around = (orientation.sides().iter())
            .filter_map(|&side| UVec2::try_from(orientation.step(cell.as_ivec2(), side)).ok());
        around.filter(|&next| self.cost(next).is_some()).collect()
    }

    /// The open cells by which a path leaves or reaches a cell, which may be blocked itself.
    fn entries(&mut self, cell: UVec2) -> Vec<UVec2> {
        if self.cost(cell).is_some() {
            vec![cell]
        } else {
            self.open_neighbors(cell)
        }
    }
}

/// Finds paths round the fixed obstacles, for movers of one profile. Either end may be blocked.
pub(crate) struct Paths<'a> {
    cells: Cells<'a>,
    regions: &'a mut HashMap<UVec2, u32>,
    too_far: &'a mut HashSet<[UVec2; 2]>,
    fields: &'a mut HashMap<UVec2, (FlowField, u64)>,
    step: u64,
}

impl Paths<'_> {
    pub(crate) fn is_open(&mut self, cell: UVec2) -> bool {
        self.cells.cost(cell).is_some()
    }

    /// The cells after `from`, up to `to`.
    pub(crate) fn find(&mut self, from: UVec2, to: UVec2) -> Option<Vec<UVec2>> {
        if self.are_apart(from, to) || self.too_far.contains(&[from, to]) {
            return None;
        }
        let path = self.find_where(from, to, Floor::SEARCH_LIMIT, |_| true);
        if path.is_none() && !self.learn_regions(from, to) {
            self.too_far.insert([from, to]);
        }
        path
    }

    /// Like [`Self::find`], through the cells that are free now as well. Nothing of it is remembered.
    pub(crate) fn find_where(
        &mut self,
        from: UVec2,
        to: UVec2,
        limit: usize,
        is_free: impl Fn(UVec2) -> bool,
    ) -> Option<Vec<UVec2>> {
        let search = PathSearch {
            diagonals: self.cells.profile.diagonals,
            limit,
            orientation: self.cells.orientation(),
        };
        search.find(from, to, |cell| {
            let cost = self.cells.cost(cell);
            if cell == to {
                cost.or(Some(1))
            } else {
                cost.filter(|_| is_free(cell))
            }
        })
    }

    /// The next cell on the way to a goal that others may be heading for too.
    pub(crate) fn next(&mut self, from: UVec2, to: UVec2) -> Option<UVec2> {
        if !self.is_open(from) {
            return self.find(from, to)?.first().copied();
        }
        if self.are_apart(from, to) {
            return None;
        }
        let search = PathSearch {
            diagonals: self.cells.profile.diagonals,
            orientation: self.cells.orientation(),
            ..default()
        };
        let (field, used) = self
            .fields
            .entry(to)
            .or_insert_with(|| (FlowField::new(to, search), 0));
        *used = self.step;
        let next = field.next(from, |cell| self.cells.cost(cell));
        if next.is_none() {
            self.learn_regions(from, to);
        }
        next
    }

    /// Whether it is known that no path joins two cells.
    fn are_apart(&mut self, from: UVec2, to: UVec2) -> bool {
        if self.regions.is_empty() || from.chebyshev_distance(to) <= 1 {
            return false;
        }
        let [starts, ends] = [from, to].map(|cell| self.cells.entries(cell));
        let region = |cell| self.regions.get(cell).copied().unwrap_or(BOUNDLESS);
        !starts
            .iter()
            .any(|start| ends.iter().any(|end| region(start) == region(end)))
    }

    /// Fills in the regions round two cells, the smaller first. Returns whether they are apart.
    fn learn_regions(&mut self, from: UVec2, to: UVec2) -> bool {
        let entries = [from, to].map(|cell| self.cells.entries(cell)).concat();
        for limit in [Floor::SEARCH_LIMIT / 64, Floor::SEARCH_LIMIT] {
            for &entry in &entries {
                if !self.regions.contains_key(&entry) {
                    self.flood(entry, limit);
                }
                if self.are_apart(from, to) {
                    return true;
                }
            }
        }
        false
    }

    fn flood(&mut self, start: UVec2, limit: usize) {
        let reached =
            pathfinding::prelude::bfs_reach(start, |&cell| self.cells.open_neighbors(cell));
        let reached: Vec<_> = reached.take(limit).collect();
        let region = match reached.len() {
            count if count < limit => self.regions.len() as u32 + 1,
            Floor::SEARCH_LIMIT => BOUNDLESS,
            _ => return,
        };
        self.regions
            .extend(reached.into_iter().map(|cell| (cell, region)));
    }
}
