//! Pushes a body out of the walls that it overlaps: after a spawn, a growth or a wall's turn.

use bevy::prelude::*;

use super::Surroundings;
use crate::geometry::{Convex, Kind, Overlap, cast};
use crate::obstacles::{Obstacles, Target, stop_if};

/// The most pushes that one body gets before it counts as wedged.
const MAX_PUSHES: usize = 8;

impl Surroundings<'_> {
    /// Pushes a body clear, and tells `on_push` of each push. If there is no room on the body's own
    /// side of the walls, it is left where it was and the result is false.
    pub(crate) fn push_out(
        &mut self,
        body: &mut Convex,
        mut on_push: impl FnMut(Target, Overlap),
    ) -> bool {
        let start = body.center;
        for _ in 0..=MAX_PUSHES {
            self.cover(body.bounds(0.0));
            match self.deepest(body) {
                Ok(Some((target, exit))) => {
                    body.center -= exit.normal * exit.depth;
                    on_push(target, exit);
                }
                Ok(None) if !self.has_crossed(body, start) => return true,
                Ok(None) | Err(Buried) => break,
            }
        }
        body.center = start;
        false
    }

    /// The wall that the body is deepest in, and the way out of it.
    fn deepest(&self, body: &Convex) -> Result<Option<(Target, Overlap)>, Buried> {
        let mut deepest: Option<(Target, Overlap)> = None;
        let mut is_buried = false;
        for (wall, raw) in self.touching(body) {
            let tolerance = wall.tolerance(body);
            // The shortest way out of a wall that has moved over the body may be its far side.
            let has_passed = (self.embedded_in(wall.target)).is_some_and(|pinned| {
                pinned.normal.dot(raw.normal) < 0.99 || raw.depth > body.inner_radius
            });
            if raw.depth <= tolerance / 2.0 || has_passed {
                continue;
            }
            let exit = if raw.depth <= 4.0 * tolerance || self.embedded_in(wall.target).is_some() {
                Some(raw)
            } else {
                exit_overlap(
                    self.obstacles,
                    self.slot,
                    body,
                    (wall.target, &wall.shape),
                    raw,
                )
            };
            match exit {
                Some(exit) if deepest.is_none_or(|(_, best)| exit.depth > best.depth) => {
                    deepest = Some((wall.target, exit));
                }
                Some(_) => {}
                None => is_buried = true,
            }
        }
        if deepest.is_none() && is_buried {
            Err(Buried)
        } else {
            Ok(deepest)
        }
    }

    /// Whether a wall lies between the body's centre and `start`, if that was outside all walls.
    fn has_crossed(&mut self, body: &Convex, start: Vec2) -> bool {
        let (direction, length) = (body.center - start).normalize_and_length();
        if length <= 8.0 * body.tolerance() {
            return false;
        }
        self.cover(Rect::from_corners(start, body.center));
        let solid = self
            .walls
            .iter()
            .filter(|wall| !wall.is_body && wall.shape.one_way.is_none() && !self.ignores(wall));
        let hits =
            solid.filter_map(|wall| cast(&Convex::point(start), direction, length, &wall.shape));
        hits.map(|hit| hit.distance)
            .reduce(f32::min)
            .is_some_and(|first| first > 0.0)
    }
}

/// A body is among walls that cover each other's every side.
struct Buried;

/// How the body in `slot` should leave `wall`, given their `raw` overlap.
///
/// The body never leaves through a face that another wall covers, since that would snag it on the
/// seam. Returns `None` if no face will do.
pub(crate) fn exit_overlap(
    obstacles: Obstacles,
    slot: u32,
    shape: &Convex,
    (target, wall): (Target, &Convex),
    raw: Overlap,
) -> Option<Overlap> {
    let center = wall.to_local(shape.center - wall.center);
    let is_inside = center.abs().cmple(wall.half).all();
    let raw_face = wall.to_local(-raw.normal);
    // A circle outside is deepest in the wall that it faces squarely, and that one goes first.
    if wall.kind != Kind::Box
        || wall.one_way.is_some()
        || (shape.is_circle() && !is_inside)
        || raw_face.abs().max_element() < 0.9999
    {
        return Some(raw);
    }

    let tolerance = shape.tolerance().max(wall.tolerance());
    let is_exposed = |face: Vec2| {
        let inset = (wall.half - 2.0 * tolerance).max(Vec2::ZERO);
        let alongside = center.clamp(-inset, inset) * face.perp().abs();
        let beyond = alongside + face * (wall.half + 2.0 * tolerance);
        let probe = Convex::point(wall.center + wall.to_world(beyond));
        let search = obstacles.query(probe.bounds(0.0), |other| {
            stop_if(
                other.target != target
                    && obstacles.is_wall(slot, &other)
                    && other.shape.one_way.is_none()
                    && other.shape.contains(probe.center),
            )
        });
        search.is_continue()
    };
    if is_exposed(raw_face.round()) {
        return Some(raw);
    }
    let is_met = |face: Vec2| {
        is_inside
            || center.dot(face) + shape.extent_along(wall.to_world(face))
                > wall.half.dot(face.abs())
    };
    [Vec2::Y, Vec2::X, Vec2::NEG_X, Vec2::NEG_Y]
        .into_iter()
        .filter(|&face| face != raw_face.round() && is_met(face) && is_exposed(face))
        .map(|face| {
            let normal = -wall.to_world(face);
            let depth = shape.depth_along(normal, wall);
            Overlap { normal, depth }
        })
        .min_by(|a, b| a.depth.total_cmp(&b.depth))
}
