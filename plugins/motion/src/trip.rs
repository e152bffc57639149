//! One mover's share of one tick.

use bevy::prelude::*;
use glyphstage_core::Random;

use crate::errand::{Outcome, Planner, Task, Way, layout_of};
use crate::surroundings::{Mover, Surroundings};
use crate::{Bumped, Facing, GridWalker, RouteEnded, Stepped, Stride};

/// Less time than this is rounding, and starts or holds up nothing.
const SLACK: f32 = 1e-5;
/// Bounds the tasks that take no time.
const MAX_TURNS: usize = 64;

/// Takes what is `needed` out of `time`, and says whether there was enough.
pub(crate) fn spend(time: &mut f32, needed: &mut f32) -> bool {
    let spent = time.min(*needed);
    (*time, *needed) = (*time - spent, *needed - spent);
    *needed <= SLACK
}

pub(crate) enum News {
    Stepped(Stepped),
    Bumped(Bumped),
    RouteEnded(RouteEnded),
}

enum Progress {
    Reached,
    Underway,
    Blocked,
}

pub(crate) struct Trip<'a, 's> {
    pub(crate) surroundings: &'a mut Surroundings<'s>,
    pub(crate) news: &'a mut Vec<News>,
    pub(crate) entity: Entity,
    pub(crate) mover: Mover,
    /// A grid walker has one, and a free mover does not.
    pub(crate) stride: Option<&'a mut Stride>,
    pub(crate) facing: Facing,
    pub(crate) speed: f32,
    pub(crate) here: Vec2,
    /// The seconds of the tick that are left.
    pub(crate) time: f32,
    pub(crate) steps: u32,
}

impl Trip<'_, '_> {
    /// Takes a grid walker's steps as its `Motion` asks for them.
    pub(crate) fn obey(&mut self, walker: GridWalker) {
        while self.finish_step()
            && self.can_step(None)
            && let Some(step) = self.stride.as_mut().and_then(|it| it.take_wanted_step())
        {
            let step = if walker.diagonals {
                step
            } else {
                self.straightened(step)
            };
            if let Err(bump) = self.step(step, None) {
                if self.stride.as_mut().is_some_and(|it| it.note_bump()) {
                    self.news.extend(bump.map(News::Bumped));
                }
                return;
            }
        }
    }

    /// Does tasks until the time is spent. `next` gives each, or else says how a route has ended.
    pub(crate) fn run(
        &mut self,
        task: &mut Option<Task>,
        random: &mut Random,
        mut next: impl FnMut(Outcome, &mut Planner) -> Result<Task, bool>,
    ) {
        if let Some(stride) = &mut self.stride {
            stride.ignore_direction();
        }
        for _ in 0..MAX_TURNS {
            let Some(outcome) = self.carry_on(task.as_mut()) else {
                return;
            };
            let mut planner = Planner {
                surroundings: self.surroundings,
                random,
                facing: &mut self.facing,
                mover: self.mover,
                is_walker: self.stride.is_some(),
                here: self.here,
            };
            match next(outcome, &mut planner) {
                Ok(next) => *task = Some(next),
                Err(completed) => {
                    let entity = self.entity;
                    *task = None;
                    let finished = RouteEnded { entity, completed };
                    return self.news.push(News::RouteEnded(finished));
                }
            }
        }
    }

    /// Says how the task has ended, if it has.
    fn carry_on(&mut self, task: Option<&mut Task>) -> Option<Outcome> {
        self.finish_step().then_some(())?;
        let way = match task {
            None => return Some(Outcome::Fresh),
            Some(Task::Wait(left)) => {
                return spend(&mut self.time, left).then_some(Outcome::Waited);
            }
            Some(Task::Go(way)) => way,
        };
        while let Some(&point) = way.points.front() {
            let progress = if self.stride.is_some() {
                self.walk_to(point, way.step_time)
            } else {
                self.roam_to(point, way)
            };
            match progress {
                Progress::Reached => (_, way.patience) = (way.points.pop_front(), None),
                Progress::Underway => return None,
                Progress::Blocked => return Some(Outcome::Blocked),
            }
            self.finish_step().then_some(())?;
        }
        Some(Outcome::Arrived)
    }

    fn straightened(&self, step: IVec2) -> IVec2 {
        let from = layout_of(self.surroundings).cell_at(self.here);
        let is_clear =
            |part| from.is_some_and(|from| self.surroundings.probe(self.mover, from, part).is_ok());
        match [step.with_y(0), step.with_x(0)] {
            [IVec2::ZERO, only] | [only, IVec2::ZERO] => only,
            [sideways, upright] if !is_clear(sideways) && is_clear(upright) => upright,
            [sideways, _] => sideways,
        }
    }

    fn finish_step(&mut self) -> bool {
        let stride = self.stride.as_mut();
        stride.is_none_or(|stride| stride.glide(self.speed, &mut self.time))
    }

    fn can_step(&self, step_time: Option<f32>) -> bool {
        self.time > SLACK
            && self.steps < GridWalker::MAX_STEPS
            && (self.speed > 0.0 || step_time.is_some())
    }

    /// Turns, and takes the step if it can. There is no bump for a walker that is off the map.
    fn step(&mut self, step: IVec2, seconds: Option<f32>) -> Result<(), Option<Bumped>> {
        let (entity, layout) = (self.entity, layout_of(self.surroundings));
        let from = layout.cell_at(self.here).ok_or(None)?;
        self.facing = Facing::of(step.as_vec2() * vec2(1.0, -1.0)).unwrap_or(self.facing);
        let probed = self.surroundings.probe(self.mover, from, step);
        let to = probed.map_err(|(cell, obstacle)| Bumped {
            entity,
            cell,
            obstacle,
        })?;
        self.surroundings.move_walker(self.mover, from, to);
        let start = std::mem::replace(&mut self.here, layout.center_of(to));
        if let Some(stride) = &mut self.stride {
            stride.begin_step(start - self.here, seconds);
        }
        self.steps += 1;
        self.news.push(News::Stepped(Stepped { entity, from, to }));
        Ok(())
    }

    fn walk_to(&mut self, point: Vec2, step_time: Option<f32>) -> Progress {
        if !self.can_step(step_time) {
            return Progress::Underway;
        }
        let layout = layout_of(self.surroundings);
        let step = layout.along(point).floor() - layout.along(self.here).floor();
        if step.abs().max_element() != 1.0 {
            return Progress::Blocked;
        }
        match self.step(step.as_ivec2(), step_time) {
            Ok(()) => Progress::Reached,
            Err(bump) => {
                self.news.extend(bump.map(News::Bumped));
                Progress::Blocked
            }
        }
    }

    /// Collision may hold a free mover back, so it counts as blocked when it takes far too long.
    fn roam_to(&mut self, point: Vec2, way: &mut Way) -> Progress {
        let Ok((heading, distance)) = Dir2::new_and_length(point - self.here) else {
            return Progress::Reached;
        };
        if !(self.time > SLACK && self.speed > 0.0) {
            return Progress::Underway;
        }
        let tile = *heading * layout_of(self.surroundings).tile_size();
        let in_tiles = |seconds: f32| distance / tile.length() * seconds;
        let whole = way.step_time.map_or(distance / self.speed, in_tiles);
        let patience = way.patience.get_or_insert(2.0 * whole + 0.5);
        *patience -= self.time;
        self.facing = Facing::of(*heading).unwrap_or(self.facing);
        let (mut to_go, budget) = (whole, self.time);
        if spend(&mut self.time, &mut to_go) {
            self.here = point;
            Progress::Reached
        } else if *patience < 0.0 {
            Progress::Blocked
        } else {
            self.here += *heading * (distance * budget / whole);
            Progress::Underway
        }
    }
}
