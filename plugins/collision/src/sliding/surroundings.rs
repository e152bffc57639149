//! The walls near one body.

use std::ops::ControlFlow;

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::OneWay;
use crate::contact_cache::Embedding;
use crate::geometry::{Convex, Overlap, overlap};
use crate::obstacles::{Obstacle, Obstacles, Target, stop_if};

/// The most walls that one body is tested against at once. Among more, it does not move.
const MAX_WALLS: usize = 1 << 16;

/// Where the walls that move in this pass are taken to be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    /// Still, where the last pass left them.
    Before,
    /// On their way from there, and not yet turned.
    During,
    /// Where they are now, and this fraction of the way through their turns.
    Turning(f32),
    /// Still, where they are now.
    After,
}

/// What other bodies are to the one that moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bodies {
    Ignored,
    /// It can stand on them.
    Ledges,
    /// It stops before it is too deep in one for the two to be pushed apart.
    Soft,
}

/// A wall that a body overlaps, and stays in.
#[derive(Clone, Copy)]
pub(crate) struct Embedded {
    pub(crate) target: Target,
    pub(crate) embedding: Embedding,
    /// The unit vector towards the wall.
    pub(crate) normal: Vec2,
}

/// Something that can stop a body.
#[derive(Clone, Copy)]
pub(crate) struct Wall<'a> {
    pub(crate) target: Target,
    pub(crate) shape: Convex<'a>,
    /// The area of the wall's whole travel.
    pub(crate) bounds: Rect,
    /// How far the wall moves while the body does.
    pub(crate) travel: Vec2,
    pub(crate) is_body: bool,
}

impl Wall<'_> {
    #[inline]
    pub(crate) fn is_in(&self, area: Rect) -> bool {
        (self.bounds.min.cmple(area.max) & area.min.cmple(self.bounds.max)).all()
    }

    /// The gap that counts as touching.
    #[inline]
    pub(crate) fn tolerance(&self, body: &Convex) -> f32 {
        body.tolerance().max(self.shape.tolerance())
    }

    /// How deep a body can graze the wall without hitting it.
    #[inline]
    pub(crate) fn slop(&self, body: &Convex) -> f32 {
        (2.0 * self.tolerance(body)).min(0.25 * body.inner_radius)
    }

    /// Takes the rounding out of the position of a body that touches the wall at `time`.
    pub(crate) fn snap(&self, body: &mut Convex, normal: Vec2, time: f32) {
        let shape = self.shape.at(self.shape.center + self.travel * time);
        let depth = body.depth_along(normal, &shape);
        if depth.abs() <= self.tolerance(body) {
            body.center -= normal * depth;
        }
    }
}

/// Finds the walls round a body, and keeps them while it stays in their area.
pub(crate) struct Surroundings<'a> {
    pub(crate) obstacles: Obstacles<'a>,
    pub(crate) slot: u32,
    moment: Moment,
    pub(crate) bodies: Bodies,
    pub(crate) drops_through: bool,
    /// Picks the triggers that the body can stand on.
    pub(crate) is_ledge: Option<&'a dyn Fn(Target) -> bool>,
    pub(crate) embedded: SmallVec<[Embedded; 2]>,
    pub(crate) walls: SmallVec<[Wall<'a>; 10]>,
    area: Rect,
    /// Whether an area has had too many walls.
    pub(crate) is_capped: bool,
    /// How many exact tests have been made.
    pub(crate) tests: usize,
}

impl<'a> Surroundings<'a> {
    #[inline]
    pub(crate) fn new(obstacles: Obstacles<'a>, slot: u32, moment: Moment) -> Self {
        Self {
            obstacles,
            slot,
            moment,
            bodies: Bodies::Ignored,
            drops_through: obstacles.proxies[slot].drops_through,
            is_ledge: None,
            embedded: SmallVec::new(),
            walls: SmallVec::new(),
            area: Rect::EMPTY,
            is_capped: false,
            tests: 0,
        }
    }

    pub(crate) fn set_moment(&mut self, moment: Moment) {
        (self.moment, self.area) = (moment, Rect::EMPTY);
    }

    /// Makes sure that [`Self::walls`] has all the walls in `area`.
    #[inline]
    pub(crate) fn cover(&mut self, area: Rect) {
        if !(self.area.contains(area.min) && self.area.contains(area.max)) {
            self.gather(area);
        }
    }

    fn gather(&mut self, area: Rect) {
        let obstacles = self.obstacles;
        self.area = area;
        self.walls.clear();
        let (moment, own) = (self.moment, self.slot);
        let mut add = |obstacle| -> ControlFlow<()> {
            if let Some(wall) = self.wall_of(obstacle) {
                self.walls.push(wall);
            }
            stop_if(self.walls.len() >= MAX_WALLS)
        };
        let colliders = (obstacles.broad_phase).query(obstacles.proxies, area, |slot| {
            if slot != own && obstacles.proxies.can_collide(own, slot) {
                add(obstacles.obstacle(slot))?;
            }
            ControlFlow::Continue(())
        });
        let tiles = match moment {
            Moment::Turning(_) | Moment::After => obstacles.maps.query(area, add),
            Moment::Before | Moment::During => obstacles.maps.query_passing(area, add),
        };
        self.is_capped |= colliders.is_break() || tiles.is_break();
        // Tiles come last and in order. Colliders come as the spatial hash has them.
        let count = (self.walls).partition_point(|wall| matches!(wall.target, Target::Collider(_)));
        self.walls[..count].sort_unstable_by_key(|wall| wall.target);
    }

    #[inline]
    fn wall_of(&self, obstacle: Obstacle<'a>) -> Option<Wall<'a>> {
        let Obstacle {
            target,
            mut shape,
            filter,
            ..
        } = obstacle;
        let is_body = self.obstacles.is_body(target);
        if (is_body && self.bodies == Bodies::Ignored)
            || !self.obstacles.meets(self.slot, &obstacle)
            || !(filter.solid || self.is_ledge.is_some_and(|is_ledge| is_ledge(target)))
        {
            return None;
        }
        let mut bounds = shape.bounds(0.0);
        let mut travel = Vec2::ZERO;
        if is_body || !filter.solid {
            shape.one_way = None;
            if self.bodies == Bodies::Ledges {
                shape.one_way = Some(upwards(shape.axis));
            }
        } else if let Moment::Turning(fraction) = self.moment {
            if let Target::Collider(slot) = target
                && fraction < 1.0
            {
                let turned = self.obstacles.proxies[slot]
                    .previous_axis
                    .lerp(shape.axis, fraction);
                shape.axis = turned.normalize();
                bounds = shape.bounds(0.0);
            }
        } else if self.moment != Moment::After {
            if let Target::Collider(slot) = target {
                let proxy = &self.obstacles.proxies[slot];
                (shape.center, shape.axis) = (proxy.previous, proxy.previous_axis);
            } else {
                shape.center -= obstacle.travel;
            }
            bounds = shape.bounds(0.0);
            if self.moment == Moment::During {
                travel = obstacle.travel;
                bounds = bounds.union(shape.shape.at(obstacle.shape.center).bounds(0.0));
            }
        }
        Some(Wall {
            target,
            shape,
            bounds,
            travel,
            is_body,
        })
    }

    pub(crate) fn embedded_in(&self, target: Target) -> Option<Embedded> {
        (self.embedded.iter().copied()).find(|embedded| embedded.target == target)
    }

    /// Whether the body passes through a wall, whichever way it goes.
    #[inline]
    pub(crate) fn ignores(&self, wall: &Wall) -> bool {
        (self.drops_through && wall.shape.one_way.is_some() && !wall.is_body)
            || (self.embedded_in(wall.target))
                .is_some_and(|embedded| embedded.embedding == Embedding::Free)
    }

    /// The walls that hold the body, among those that have been covered. Other bodies are left out,
    /// and so is a one-way wall that the body is passing through.
    pub(crate) fn touching<'s>(
        &'s self,
        body: &'s Convex,
    ) -> impl Iterator<Item = (&'s Wall<'a>, Overlap)> {
        let area = body.bounds(0.0);
        let near = (self.walls.iter())
            .filter(move |wall| wall.is_in(area) && !wall.is_body && !self.ignores(wall));
        near.filter_map(|wall| {
            let tolerance = wall.tolerance(body);
            let found = overlap(body, &wall.shape, tolerance)?;
            let is_passing = wall.shape.one_way.is_some()
                && (found.depth > 4.0 * tolerance || !wall.shape.blocks_along(found.normal));
            (!is_passing).then_some((wall, found))
        })
    }
}

/// The side of a shape with this axis that faces up the most.
fn upwards(axis: Vec2) -> OneWay {
    match (axis.x.abs() >= axis.y.abs(), axis.x > 0.0, axis.y > 0.0) {
        (true, true, _) => OneWay::Up,
        (true, false, _) => OneWay::Down,
        (false, _, true) => OneWay::Right,
        (false, _, false) => OneWay::Left,
    }
}
