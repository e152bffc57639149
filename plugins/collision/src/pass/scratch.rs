//! The lists that the steps of a pass hand to each other.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::constraint::Constraint;
use crate::contact_cache::Pair;
use crate::sliding::Embedded;

/// A dynamic body, for the length of a pass.
#[derive(Clone, Copy)]
pub(super) struct SolverBody {
    pub(super) slot: u32,
    /// The centre that the game gave the body, before any correction.
    pub(super) placed: Vec2,
    /// The body's centre when it was last checked against walls.
    pub(super) anchor: Vec2,
}

/// A point at which a swept body turned.
#[derive(Clone, Copy)]
pub(super) struct Waypoint {
    pub(super) slot: u32,
    pub(super) at: Vec2,
}

/// The temporary lists of a pass, kept between passes for their allocations.
#[derive(Default)]
pub(crate) struct Scratch {
    /// In slot order, as are `waypoints`.
    pub(super) bodies: Vec<SolverBody>,
    pub(super) waypoints: Vec<Waypoint>,
    /// The slots of the awake colliders that have a collider among their ancestors.
    pub(super) attached: Vec<u32>,
    /// How many awake proxies could rest.
    pub(super) idle: usize,
    /// The slots of the bodies that have been pushed, and not yet checked against walls.
    pub(super) pushed: Vec<u32>,
    /// Every pair found at the start, sorted.
    pub(super) pairs: Vec<Pair>,
    /// The pairs found after corrections, sorted.
    pub(super) late_pairs: Vec<Pair>,
    pub(super) found: Vec<Pair>,
    pub(super) constraints: Vec<Constraint>,
    /// The pairs that the solver skips, because at least one side is not dynamic.
    pub(super) passive_pairs: Vec<Pair>,
    /// The slots of the proxies that have been pushed out of their indexed bounds.
    pub(super) escaped: Vec<u32>,
    /// Those of `escaped` that have yet to be paired again.
    pub(super) unpaired: Vec<u32>,
    pub(super) has_swept: bool,
    pub(super) has_moving_walls: bool,
    pub(super) has_turning_walls: bool,
    /// How far walls have moved each body that they have, by slot.
    pub(super) carried: BTreeMap<u32, Vec2>,
    /// The walls that each body is left in, by slot.
    pub(super) embedded: BTreeMap<u32, Vec<Embedded>>,
    /// The bodies that this pass has crushed, and by what.
    pub(crate) crushes: Vec<(u32, Embedded)>,
}

impl Scratch {
    /// The place in `bodies` of the proxy in `slot`, if it is dynamic.
    pub(super) fn body_index(&self, slot: u32) -> Option<usize> {
        self.bodies
            .binary_search_by_key(&slot, |body| body.slot)
            .ok()
    }
}
