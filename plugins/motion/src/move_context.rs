//! Moves one mover through one tick.

use bevy::prelude::*;
use glyphstage_core::Random;

use crate::navigation::Navigation;
use crate::obstacles::{Mover, Obstacles};
use crate::planner::{Gait, Planner};
use crate::task::{Outcome, Path, Task};
use crate::time_budget::{TIME_EPSILON, spend};
use crate::{Bumped, Facing, GridWalker, Obstacle, RouteEnded, Stepped, Stride};

/// The most tasks in one tick, since a behaviour could give endless tasks that take no time.
const MAX_TASKS: usize = 64;

/// An event that is held back until every mover has moved.
pub(crate) enum MoveEvent {
    Stepped(Stepped),
    Bumped(Bumped),
    RouteEnded(RouteEnded),
}

enum Progress {
    Reached,
    Underway,
    Blocked,
}

/// One mover's state while it uses up the time of one tick.
pub(crate) struct MoveContext<'a, 's> {
    pub(crate) obstacles: &'a mut Obstacles<'s>,
    pub(crate) events: &'a mut Vec<MoveEvent>,
    pub(crate) navigation: &'a mut Navigation,
    pub(crate) gait: Gait,
    /// Whether a free mover stops for a passer-by, and does not push on.
    pub(crate) gives_way: bool,
    /// What refused the step that ended the last task.
    pub(crate) bumped: Option<Obstacle>,
    pub(crate) mover: Mover,
    /// A grid walker's step. A free mover has none.
    pub(crate) stride: Option<&'a mut Stride>,
    pub(crate) facing: Facing,
    pub(crate) speed: f32,
    pub(crate) here: Vec2,
    /// The seconds of the tick that are left.
    pub(crate) time_left: f32,
    /// How many grid steps the mover has taken in this tick.
    pub(crate) steps: u32,
    /// Whether the mover is taking a turn, which a bump ends.
    pub(crate) is_turn: bool,
}

impl<'s> MoveContext<'_, 's> {
    /// Takes a grid walker's steps as its `Motion` asks for them.
    pub(crate) fn follow_input(&mut self, walker: GridWalker) {
        while self.finish_step()
            && self.can_step(None)
            && let Some(step) = self
                .stride
                .as_mut()
                .and_then(|stride| stride.take_wanted_step())
        {
            if let Err(bump) = self.step(self.possible(step, walker), None) {
                let is_first = self
                    .stride
                    .as_mut()
                    .is_some_and(|stride| stride.record_bump());
                if is_first && let Some(bump) = bump {
                    self.events.push(MoveEvent::Bumped(bump));
                }
                return;
            }
        }
    }

    /// A step, or the part of a diagonal that the walker takes in its place.
    fn possible(&self, step: IVec2, walker: GridWalker) -> IVec2 {
        if walker.diagonals && !self.is_diagonal_walled(step) {
            step
        } else {
            self.without_diagonal(step)
        }
    }

    /// Takes one step, or else gives what it has bumped into.
    pub(crate) fn step_or_bump(&mut self, step: IVec2, walker: GridWalker) -> Option<Obstacle> {
        let bump = self.step(self.possible(step, walker), None).err()??;
        self.events.push(MoveEvent::Bumped(bump));
        Some(bump.obstacle)
    }

    /// Takes the first step of a path, if there is one.
    pub(crate) fn step_towards(&mut self, goal: Vec2, random: &mut Random) {
        let steps = self.planner(random).steps_towards(goal);
        if let Some(&first) = steps.iter().flatten().next() {
            self.walk_to(first, None);
        }
    }

    fn planner<'p>(&'p mut self, random: &'p mut Random) -> Planner<'p, 's> {
        Planner {
            obstacles: self.obstacles,
            random,
            facing: &mut self.facing,
            mover: self.mover,
            navigation: self.navigation,
            gait: self.gait,
            bumped: self.bumped.take(),
            here: self.here,
        }
    }

    /// Runs tasks until the tick's time is spent. `next` gives each task, or else ends a route with
    /// `Err(completed)`.
    pub(crate) fn run(
        &mut self,
        task: &mut Option<Task>,
        random: &mut Random,
        mut next: impl FnMut(Outcome, &mut Planner) -> Result<Task, bool>,
    ) {
        if let Some(stride) = &mut self.stride {
            stride.ignore_direction();
        }
        for _ in 0..MAX_TASKS {
            let Some(outcome) = self.advance_task(task.as_mut()) else {
                return;
            };
            match next(outcome, &mut self.planner(random)) {
                Ok(next) => *task = Some(next),
                Err(completed) => {
                    let entity = self.mover.entity;
                    *task = None;
                    let finished = RouteEnded { entity, completed };
                    return self.events.push(MoveEvent::RouteEnded(finished));
                }
            }
        }
    }

    /// Works on the task, and returns its outcome if it ends in this tick.
    fn advance_task(&mut self, task: Option<&mut Task>) -> Option<Outcome> {
        if !self.finish_step() {
            return None;
        }
        let path = match task {
            None => return Some(Outcome::Idle),
            Some(Task::Wait(left)) => {
                return spend(&mut self.time_left, left).then_some(Outcome::Waited);
            }
            Some(Task::Go(path)) => path,
        };
        while let Some(&point) = path.points.front() {
            let progress = if self.stride.is_some() {
                self.walk_to(point, path.step_time)
            } else {
                self.move_freely_to(point, path)
            };
            match progress {
                Progress::Reached => {
                    path.points.pop_front();
                    path.timeout = None;
                }
                Progress::Underway => return None,
                Progress::Blocked => return Some(Outcome::Blocked),
            }
            if !self.finish_step() {
                return None;
            }
        }
        Some(Outcome::Arrived)
    }

    /// Whether a diagonal step meets a wall that runs alongside. A lone pillar is bumped into.
    fn is_diagonal_walled(&self, step: IVec2) -> bool {
        let (Some(floor), Some(from)) = (
            &self.obstacles.floor,
            self.obstacles.layout().cell_at(self.here),
        ) else {
            return false;
        };
        let probe = |step| self.obstacles.probe(self.mover, from, step);
        let orientation = floor.layout().orientation();
        if step.cmpeq(IVec2::ZERO).any() || orientation.is_hexagonal() || probe(step).is_ok() {
            return false;
        }
        let along = self.without_diagonal(step);
        let is_wall = |offset: IVec2| {
            let cell = floor.cell(orientation.step(from.as_ivec2(), offset));
            cell.is_some_and(|cell| {
                floor
                    .wall_in(floor.room_in(cell), self.mover.mask)
                    .is_some()
            })
        };
        probe(along).is_ok()
            && match probe(step - along) {
                Err((_, Obstacle::Edge)) => true,
                Err((_, Obstacle::Wall(_))) => is_wall(step) || is_wall(step - 2 * along),
                _ => false,
            }
    }

    /// Reduces a diagonal step to one axis: sideways, unless only the vertical step is clear.
    fn without_diagonal(&self, step: IVec2) -> IVec2 {
        let from = self.obstacles.layout().cell_at(self.here);
        let is_clear =
            |part| from.is_some_and(|from| self.obstacles.probe(self.mover, from, part).is_ok());
        match [step.with_y(0), step.with_x(0)] {
            [IVec2::ZERO, only] | [only, IVec2::ZERO] => only,
            [sideways, vertical] if !is_clear(sideways) && is_clear(vertical) => vertical,
            [sideways, _] => sideways,
        }
    }

    /// Spends time on the step in progress, and returns whether the mover is free to begin another.
    fn finish_step(&mut self) -> bool {
        let stride = self.stride.as_mut();
        stride.is_none_or(|stride| stride.glide(self.speed, &mut self.time_left))
    }

    fn can_step(&self, step_time: Option<f32>) -> bool {
        self.time_left > TIME_EPSILON
            && self.steps < GridWalker::MAX_STEPS
            && (self.speed > 0.0 || step_time.is_some())
    }

    /// Turns, and takes the step if it can. There is no bump for a walker that is off the map.
    fn step(&mut self, step: IVec2, seconds: Option<f32>) -> Result<(), Option<Bumped>> {
        let entity = self.mover.entity;
        let layout = self.obstacles.layout();
        let from = layout.cell_at(self.here).ok_or(None)?;
        self.facing = Facing::of(step.as_vec2() * vec2(1.0, -1.0)).unwrap_or(self.facing);
        let probed = self.obstacles.probe(self.mover, from, step);
        let to = probed.map_err(|(cell, obstacle)| Bumped {
            entity,
            cell,
            obstacle,
        })?;
        self.obstacles.move_walker(self.mover, from, to);
        let start = std::mem::replace(&mut self.here, layout.center_of(to));
        if let Some(stride) = &mut self.stride {
            stride.begin_step(start - self.here, seconds);
        }
        self.steps += 1;
        self.events
            .push(MoveEvent::Stepped(Stepped { entity, from, to }));
        Ok(())
    }

    /// Takes a grid walker's step to `point`, which must be in a neighbouring cell.
    fn walk_to(&mut self, point: Vec2, step_time: Option<f32>) -> Progress {
        if !self.can_step(step_time) {
            return Progress::Underway;
        }
        let layout = self.obstacles.layout();
        let Some(step) = layout
            .orientation()
            .direction(layout.place_at(self.here), layout.place_at(point))
        else {
            return Progress::Blocked;
        };
        match self.step(step, step_time) {
            Ok(()) => Progress::Reached,
            Err(bump) => {
                if let Some(bump) = bump {
                    self.bumped = Some(bump.obstacle);
                    self.events.push(MoveEvent::Bumped(bump));
                }
                if self.is_turn {
                    self.time_left = 0.0;
                }
                Progress::Blocked
            }
        }
    }

    /// Moves a free mover towards `point`. Collision may hold the mover back, so it counts as
    /// blocked when it takes far too long.
    fn move_freely_to(&mut self, point: Vec2, path: &mut Path) -> Progress {
        let point = if self.gait == Gait::Sideways {
            point.with_y(self.here.y)
        } else {
            point
        };
        let Ok((heading, distance)) = Dir2::new_and_length(point - self.here) else {
            return Progress::Reached;
        };
        if !(self.time_left > TIME_EPSILON && self.speed > 0.0) {
            return Progress::Underway;
        }
        if self.gives_way
            && let Some(passer_by) = self
                .obstacles
                .query
                .passer_by_ahead(self.mover.entity, *heading)
        {
            self.bumped = Some(passer_by);
            return Progress::Blocked;
        }
        let tile = *heading * self.obstacles.layout().tile_size();
        let in_tiles = |seconds: f32| distance / tile.length() * seconds;
        let whole = path.step_time.map_or(distance / self.speed, in_tiles);
        let timeout = path.timeout.get_or_insert(2.0 * whole + 0.5);
        *timeout -= self.time_left;
        self.facing = Facing::of(*heading).unwrap_or(self.facing);
        let mut to_go = whole;
        let budget = self.time_left;
        if spend(&mut self.time_left, &mut to_go) {
            self.here = point;
            Progress::Reached
        } else if *timeout < 0.0 {
            Progress::Blocked
        } else {
            self.here += *heading * (distance * budget / whole);
            Progress::Underway
        }
    }
}
