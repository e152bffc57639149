//! Separates one pair of dynamic bodies.

use bevy::prelude::*;

use crate::contact_cache::{ContactData, Pair};
use crate::geometry::{Convex, MIN_TOLERANCE, Overlap, WorldShape, overlap, within};
use crate::proxies::{Proxies, Proxy};

/// A pair of dynamic bodies that the solver keeps apart.
#[derive(Clone, Copy)]
pub(super) struct Constraint {
    pub(super) pair: Pair,
    /// The squared distance between centres beyond which the bodies cannot overlap.
    clearance_squared: f32,
    /// The deepest overlap that the solver has corrected in this pass.
    pub(super) deepest: Option<ContactData>,
}

impl Constraint {
    #[inline]
    pub(super) fn new(pair: Pair, a: &WorldShape, b: &WorldShape) -> Self {
        let clearance = a.outer_radius() + b.outer_radius() - MIN_TOLERANCE / 2.0;
        Self {
            pair,
            clearance_squared: clearance * clearance,
            deepest: None,
        }
    }

    /// A quick test that rules out most calls to [`separate`].
    #[inline]
    fn may_overlap(&self, a: &Proxy, b: &Proxy) -> bool {
        a.blocked | b.blocked != 0
            || a.shape.center.distance_squared(b.shape.center) < self.clearance_squared
    }
}

/// The bit of [`Proxy::blocked`] for the direction in which `a` presses on `b`.
///
/// The result is 0 unless the shapes meet along an axis, and by more than their corners.
pub(super) fn blocked_bit(a: &Convex, b: &Convex, normal: Vec2) -> u8 {
    let tolerance = a.tolerance();
    let nudged = a.at(a.center + normal * 4.0 * tolerance);
    let is_firm = overlap(&nudged, b, 0.0).is_some_and(|pressed| pressed.depth > 2.0 * tolerance);
    if is_firm { direction_bit(normal) } else { 0 }
}

fn direction_bit(direction: Vec2) -> u8 {
    let along = vec4(direction.x, -direction.x, direction.y, -direction.y);
    along.cmpgt(Vec4::splat(0.95)).bitmask() as u8
}

/// Runs one iteration of the solver, and returns how many constraints moved their bodies.
pub(super) fn solve_constraints<'a>(
    constraints: impl Iterator<Item = &'a mut Constraint>,
    proxies: &mut Proxies,
    pushed: &mut Vec<u32>,
) -> usize {
    let mut corrections = 0;
    for constraint in constraints {
        let (a, b) = constraint.pair.slots();
        if constraint.may_overlap(&proxies[a], &proxies[b])
            && let Some(data) = separate(proxies, a, b)
        {
            let (first, second) = (&proxies[a], &proxies[b]);
            constraint.deepest.get_or_insert(data).merge(data);
            corrections += 1;
            if first.may_hit_wall() {
                pushed.push(a);
            }
            if second.may_hit_wall() {
                pushed.push(b);
            }
        }
    }
    corrections
}

/// Separates two bodies, if they overlap.
#[expect(clippy::inline_always, reason = "a call here slows a crowd measurably")]
#[inline(always)]
fn separate(proxies: &mut Proxies, first: u32, second: u32) -> Option<ContactData> {
    let tolerance = proxies[first].shape.tolerance();
    let found = overlap_of(proxies, first, second, tolerance)?;
    let weights = if proxies[first].blocked | proxies[second].blocked == 0 {
        (proxies[first].inverse_mass, proxies[second].inverse_mass)
    } else {
        blocked_weights(proxies, first, second, found)
    };
    let [a, b] = proxies.pair_mut(first, second);
    if found.depth <= tolerance / 2.0 {
        return None;
    }
    let share = weights.0 / (weights.0 + weights.1);
    a.shape.center -= found.normal * (found.depth * share);
    b.shape.center += found.normal * (found.depth * (1.0 - share));
    Some(ContactData::resolved(found))
}

/// The overlap of two proxies. Circles are tested where they lie, without a copy of either.
#[expect(clippy::inline_always, reason = "a call here slows a crowd measurably")]
#[inline(always)]
pub(super) fn overlap_of(
    proxies: &Proxies,
    first: u32,
    second: u32,
    tolerance: f32,
) -> Option<Overlap> {
    let (a, b) = (&proxies[first].shape, &proxies[second].shape);
    if a.is_circle() && b.is_circle() {
        within(b.center - a.center, a.half.x + b.half.x, tolerance)
    } else {
        overlap_of_any(proxies, first, second, tolerance)
    }
}

#[inline(never)]
fn overlap_of_any(proxies: &Proxies, first: u32, second: u32, tolerance: f32) -> Option<Overlap> {
    overlap(&proxies.convex(first), &proxies.convex(second), tolerance)
}

/// The weights by which two bodies share a correction when either is blocked. A body that is backed
/// by a wall acts as part of that wall, and so does the next one along.
///
/// A row of crates then stops its pusher at once, where sharing by mass would take many iterations.
#[cold]
fn blocked_weights(proxies: &mut Proxies, first: u32, second: u32, found: Overlap) -> (f32, f32) {
    let first_is_backed = proxies[first].blocked & direction_bit(-found.normal) != 0;
    let second_is_backed = proxies[second].blocked & direction_bit(found.normal) != 0;
    let (a, b) = (proxies.convex(first), proxies.convex(second));
    match (first_is_backed, second_is_backed) {
        (true, false) => {
            proxies[second].blocked |= blocked_bit(&b, &a, -found.normal);
            (0.0, 1.0)
        }
        (false, true) => {
            proxies[first].blocked |= blocked_bit(&a, &b, found.normal);
            (1.0, 0.0)
        }
        _ => (proxies[first].inverse_mass, proxies[second].inverse_mass),
    }
}
