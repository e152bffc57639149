//! The queries with which a behaviour chooses its next task.

use bevy::prelude::*;
use glyphstage_core::{Random, cells_of};
use glyphstage_tilemap::{Floor, PathSearch};

use crate::behaviours::RETRY;
use crate::navigation::{Navigation, Paths, Profile};
use crate::obstacles::{Mover, Obstacles};
use crate::{Facing, Obstacle, Spot};

/// The most cells that are searched for a way round a passer-by.
const DETOUR_LIMIT: usize = 1024;
/// A chaser looks this many cells ahead for a way round, since it searches at every step.
const CHASE_LOOK_AHEAD: usize = 6;
const CHASE_DETOUR_LIMIT: usize = 96;

/// How a mover gets about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gait {
    /// From cell to cell, and whether its paths may go diagonally.
    Grid { diagonals: bool },
    /// In any direction. This is the box round its collider, from its position, if walls stop it.
    Free(Option<Rect>),
    /// To the left and right, as a platformer.
    Sideways,
}

/// What a behaviour can read and change while it chooses the next task.
pub(crate) struct Planner<'a, 's> {
    pub(crate) obstacles: &'a Obstacles<'s>,
    pub(crate) navigation: &'a mut Navigation,
    pub(crate) random: &'a mut Random,
    pub(crate) facing: &'a mut Facing,
    pub(crate) mover: Mover,
    pub(crate) gait: Gait,
    pub(crate) here: Vec2,
    /// What has just stopped the mover, if that is known.
    pub(crate) bumped: Option<Obstacle>,
}

impl Planner<'_, '_> {
    pub(crate) fn is_walker(&self) -> bool {
        matches!(self.gait, Gait::Grid { .. })
    }

    pub(crate) fn tile_size(&self) -> Vec2 {
        self.obstacles.layout().tile_size()
    }

    pub(crate) fn point_of(&self, spot: Spot) -> Vec2 {
        match spot {
            Spot::Tile(column, row) => self.obstacles.layout().center_of(uvec2(column, row)),
            Spot::At(x, y) => vec2(x, y),
        }
    }

    /// The point one tile away.
    pub(crate) fn beside(&self, side: Facing) -> Vec2 {
        self.here
            + if self.is_walker() {
                self.obstacles.layout().step_from(self.here, side.step())
            } else {
                *side.direction() * self.tile_size()
            }
    }

    /// The way from the mover to a point, as far as the mover can travel it.
    pub(crate) fn offset_to(&self, point: Vec2) -> Vec2 {
        let offset = point - self.here;
        if self.gait == Gait::Sideways {
            offset.with_y(0.0)
        } else {
            offset
        }
    }

    /// Whether what has just blocked the mover may move on by itself.
    pub(crate) fn is_blocked_by_passer_by(&self) -> bool {
        let is_passer_by = |obstacle| self.obstacles.query.is_passer_by(obstacle);
        match self.bumped {
            Some(obstacle) => is_passer_by(obstacle),
            None => {
                !self.is_walker()
                    && self
                        .mobile_neighbors()
                        .map(Obstacle::Actor)
                        .any(is_passer_by)
            }
        }
    }

    /// The seconds to wait when blocked. Of two free movers that meet, the older goes round first.
    pub(crate) fn time_to_wait(&self) -> f32 {
        let is_older = |obstacle| self.obstacles.query.is_older(obstacle, self.mover.key);
        if !self.is_walker() && self.bumped.is_some_and(is_older) {
            3.0 * RETRY
        } else {
            RETRY
        }
    }

    /// Whether a free mover can go straight to a point.
    pub(crate) fn is_line_clear(&self, goal: Vec2) -> bool {
        self.is_line_within(goal, 1)
    }

    /// Whether a straight line meets no fixed obstacle, and no tile that costs more than `max_cost`.
    fn is_line_within(&self, goal: Vec2, max_cost: u8) -> bool {
        let body = self.body();
        // What the mover only touches is not in its way.
        let size = (body.size() - 0.02).max(body.size() / 2.0);
        let ends = [self.here, goal].map(|at| at + body.center());
        self.gait == Gait::Sideways
            || self
                .obstacles
                .is_line_clear(self.mover.mask, size, ends, max_cost)
    }

    /// The points of a path round obstacles. It goes round those that may move too, if that is easy.
    pub(crate) fn path_to(&mut self, goal: Vec2) -> Option<Vec<Vec2>> {
        if !goal.is_finite() {
            return None;
        }
        if self.is_walker() {
            let layout = self.obstacles.layout();
            return Some(
                self.grid_path(goal)?
                    .into_iter()
                    .map(|cell| layout.center_of(cell))
                    .collect(),
            );
        }
        let (obstacles, mover, profile) = (self.obstacles, self.mover, self.profile());
        let is_crowded = self.gait != Gait::Sideways && self.mobile_neighbors().next().is_some();
        let is_straight = self.is_line_clear(goal);
        if is_straight && !is_crowded {
            return Some(vec![goal]);
        }
        let Some((from, to)) = self.node_near(self.here).zip(self.node_near(goal)) else {
            return Some(vec![goal]);
        };
        let is_free = |cell| {
            obstacles
                .room_for(profile, cell)
                .is_some_and(|area| obstacles.mobile_solids_in(area, mover).next().is_none())
        };
        let detour = if is_crowded {
            self.paths().find_where(from, to, DETOUR_LIMIT, is_free)
        } else {
            None
        };
        let cells = match detour {
            Some(cells) => cells,
            None if is_straight => Vec::new(),
            None => self.paths().find(from, to)?,
        };
        let corners = cells
            .into_iter()
            .filter(|&cell| cell != to || profile.span != UVec2::ONE);
        let mut points: Vec<_> = corners
            .map(|cell| self.point_of_node(cell))
            .chain([goal])
            .collect();
        if let Some(middle) = self.lining_up(from, points[0]) {
            points.insert(0, middle);
        }
        Some(points)
    }

    /// A walker's next step towards a target that moves, or its whole way round someone.
    pub(crate) fn steps_towards(&mut self, target: Vec2) -> Option<Vec<Vec2>> {
        let layout = self.obstacles.layout();
        Some(
            self.grid_steps(target)?
                .into_iter()
                .map(|cell| layout.center_of(cell))
                .collect(),
        )
    }

    /// The first point on a free mover's way to a target that moves.
    pub(crate) fn point_towards(&mut self, target: Vec2) -> Option<Vec2> {
        if !target.is_finite() {
            return None;
        }
        if self.is_line_clear(target) {
            return Some(target);
        }
        let Some((from, to)) = self
            .node_near(self.here)
            .zip(self.node_near(target))
            .filter(|(from, to)| from != to)
        else {
            return Some(target);
        };
        let next = self.paths().next(from, to)?;
        let next = if next == to && self.profile().span == UVec2::ONE {
            target
        } else {
            self.point_of_node(next)
        };
        Some(self.lining_up(from, next).unwrap_or(next))
    }

    /// The middle of the mover's own cell, if from where it is a corner is in its way to `next`.
    fn lining_up(&mut self, cell: UVec2, next: Vec2) -> Option<Vec2> {
        let middle = self.point_of_node(cell);
        let is_needed = middle.distance(self.here) > 0.01
            && self.paths().is_open(cell)
            && !self.is_line_within(next, u8::MAX);
        is_needed.then_some(middle)
    }

    fn paths(&mut self) -> Paths<'_> {
        let profile = self.profile();
        self.navigation.paths(profile, self.obstacles)
    }

    fn profile(&self) -> Profile {
        let (span, diagonals) = match self.gait {
            Gait::Grid { diagonals } => (UVec2::ONE, diagonals),
            Gait::Free(_) | Gait::Sideways => {
                let tiles = (self.body().size() / self.tile_size() - 0.001).ceil();
                // Only rectangles make up a larger rectangle.
                let most = if self.obstacles.layout().orientation().is_orthogonal() {
                    256
                } else {
                    1
                };
                (tiles.as_uvec2().clamp(UVec2::ONE, UVec2::splat(most)), true)
            }
        };
        Profile {
            mask: self.mover.mask,
            span,
            diagonals,
            is_walker: self.is_walker(),
        }
    }

    /// The box that a free mover needs, from its position.
    fn body(&self) -> Rect {
        match self.gait {
            Gait::Free(Some(body)) => body,
            _ => Rect::from_center_size(Vec2::ZERO, self.obstacles.layout().inner_size() * 0.75),
        }
    }

    fn mobile_neighbors(&self) -> impl Iterator<Item = Entity> {
        let body = self.body().inflate(2.0);
        let area = Rect {
            min: body.min + self.here,
            max: body.max + self.here,
        };
        self.obstacles.mobile_solids_in(area, self.mover)
    }

    /// The cell of a free mover's graph that is nearest to a position, and open if one there is.
    fn node_near(&mut self, position: Vec2) -> Option<UVec2> {
        let layout = self.obstacles.floor.as_ref()?.layout();
        let area = layout
            .bounds()
            .inflate(-layout.tile_size().min_element() / 4.0);
        let cell = layout.cell_at(
            (position + self.body().center())
                .max(area.min)
                .min(area.max),
        )?;
        let covering = URect {
            min: (cell + 1).saturating_sub(self.profile().span),
            max: cell + 1,
        };
        let mut paths = self.paths();
        let open: Vec<_> = cells_of(covering)
            .filter(|&node| paths.is_open(node))
            .collect();
        let distance = |&node: &UVec2| self.point_of_node(node).distance_squared(position);
        Some(
            open.into_iter()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .unwrap_or(cell),
        )
    }

    fn point_of_node(&self, node: UVec2) -> Vec2 {
        let layout = self.obstacles.layout();
        let last = node + self.profile().span - 1;
        layout.center_of(node).midpoint(layout.center_of(last)) - self.body().center()
    }

    /// A walker's cell and its goal's, unless the goal holds more than an actor to bump into.
    fn grid_ends(&self, goal: Vec2) -> Option<(UVec2, UVec2)> {
        let layout = self.obstacles.floor.as_ref().map(Floor::layout)?;
        let (from, to) = (layout.cell_at(self.here)?, layout.cell_at(goal)?);
        let obstacle = self.obstacles.obstacle_in(self.mover, from, to);
        (from == to || matches!(obstacle, None | Some(Obstacle::Actor(_)))).then_some((from, to))
    }

    fn grid_path(&mut self, goal: Vec2) -> Option<Vec<UVec2>> {
        let (from, to) = self.grid_ends(goal)?;
        let (obstacles, mover) = (self.obstacles, self.mover);
        let is_free = |cell| cell == to || obstacles.obstacle_in(mover, from, cell).is_none();
        if obstacles.is_in_gate(from) {
            // A shut gate is open to a walker inside it, which the shared graph does not know.
            let floor = obstacles.floor.as_ref()?;
            let cost = |cell: UVec2| {
                floor
                    .cell(cell.as_ivec2())
                    .filter(|&cell| is_free(cell))
                    .map(|cell| floor.cost_at(floor.layout().center_of(cell)))
            };
            return PathSearch {
                diagonals: self.profile().diagonals,
                orientation: floor.layout().orientation(),
                ..default()
            }
            .find(from, to, cost);
        }
        let path = self.paths().find(from, to)?;
        if path.iter().all(|&cell| is_free(cell)) {
            return Some(path);
        }
        let limit = DETOUR_LIMIT + 4 * path.len();
        self.paths()
            .find_where(from, to, limit, is_free)
            .or(Some(path))
    }

    fn grid_steps(&mut self, target: Vec2) -> Option<Vec<UVec2>> {
        let (from, to) = self.grid_ends(target).filter(|(from, to)| from != to)?;
        let (obstacles, mover) = (self.obstacles, self.mover);
        if obstacles.is_in_gate(from) {
            return Some(vec![*self.grid_path(target)?.first()?]);
        }
        let can_step =
            |cell: UVec2| match obstacles.probe(mover, from, cell.as_ivec2() - from.as_ivec2()) {
                Ok(_) => true,
                Err((blocked, _)) => blocked == to.as_ivec2(),
            };
        let is_free = |cell| cell == to || obstacles.obstacle_in(mover, from, cell).is_none();
        let mut paths = self.paths();
        let mut ahead = paths.next(from, to)?;
        if can_step(ahead) {
            return Some(vec![ahead]);
        }
        for _ in 0..CHASE_LOOK_AHEAD {
            if is_free(ahead) {
                return paths.find_where(from, ahead, CHASE_DETOUR_LIMIT, is_free);
            }
            ahead = paths.next(ahead, to)?;
        }
        None
    }
}
