//! The pass's own compact copy of every collider.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use bevy::prelude::*;
use glyphstage_core::SpawnKey;

use crate::filter::Filter;
use crate::geometry::{Convex, Kind, OwnedShape, WorldShape};
use crate::tracking::Arrival;
use crate::{PolygonPoints, Riding};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Active,
    /// Disabled, scaled to nothing or faulty. The entity still gets its exit events.
    Inactive,
    /// The collider has been removed, and its partners have yet to get their exit events.
    Removed,
    /// Nothing refers to the slot.
    Vacant,
}

/// Which of the broad phase's three hashes holds a proxy. Entries in the other two are stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Partition {
    Unindexed,
    /// Immovable and unchanged, so that it costs a pass nothing.
    Resting,
    /// Inserted again on every pass.
    Awake,
    /// Awake, and pushed out of the bounds that it was inserted with.
    Escaped,
}

/// When a pass looks for contacts along a collider's whole way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SweepRule {
    /// When it could otherwise jump over something.
    WhenFast,
    /// The same, for what goes from tile to tile. A diagonal step does not touch the tiles beside it.
    WhenFastAlongAxis,
    Always,
}

/// What a pass needs to know of one collider.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Proxy {
    pub(crate) shape: WorldShape,
    /// Zero for whatever cannot be pushed, triggers included.
    pub(crate) inverse_mass: f32,
    pub(crate) filter: Filter,
    pub(crate) entity: Entity,
    /// The centre when the last pass ended.
    pub(crate) previous: Vec2,
    /// The axis when the last pass ended.
    pub(crate) previous_axis: Vec2,
    /// How the collider came to `previous`, if it did not end the last pass there.
    pub(crate) arrival: Option<Arrival>,
    /// Whether the shape has changed since the last pass, other than by moving or turning.
    pub(crate) resized: bool,
    /// The slot of the nearest ancestor that has a collider.
    pub(crate) parent: Option<u32>,
    /// The centre when the proxy was last paired.
    pub(crate) paired_at: Vec2,
    pub(crate) status: Status,
    pub(crate) partition: Partition,
    /// Bits for the directions in which the body presses on something immovable, in this pass.
    pub(crate) blocked: u8,
    pub(crate) near_wall: bool,
    pub(crate) near_moving_wall: bool,
    pub(crate) near_body: bool,
    /// Whether the game has moved or edited the collider since the last pass began.
    pub(crate) changed: bool,
    /// What `changed` was as this pass began.
    pub(crate) was_changed: bool,
    /// Whether this pass looks for contacts along the collider's whole way.
    pub(crate) swept: bool,
    pub(crate) sweep: SweepRule,
    /// Whether the shape is centred on its entity, and neither turned nor scaled.
    pub(crate) is_plain: bool,
    pub(crate) riding: Option<Riding>,
    pub(crate) drops_through: bool,
    pub(crate) reports_stay: bool,
}

impl Proxy {
    #[inline]
    pub(crate) fn is_dynamic(&self) -> bool {
        self.inverse_mass > 0.0
    }

    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// Whether the proxy is solid, and cannot be pushed.
    #[inline]
    pub(crate) fn is_wall(&self) -> bool {
        self.filter.solid && !self.is_dynamic()
    }

    #[inline]
    pub(crate) fn travel(&self) -> Vec2 {
        self.shape.center - self.previous
    }

    #[inline]
    pub(crate) fn has_turned(&self) -> bool {
        self.previous_axis != self.shape.axis
    }

    #[inline]
    pub(crate) fn needs_sweep(&self) -> bool {
        let (travel, width) = (self.travel(), 2.0 * self.shape.inner_radius);
        let is_fast = travel.length_squared() > width * width;
        match self.sweep {
            SweepRule::WhenFast => is_fast,
            SweepRule::WhenFastAlongAxis => {
                is_fast && travel.abs().min_element() < self.shape.tolerance()
            }
            SweepRule::Always => true,
        }
    }

    /// Takes the present shape as the one that the next changes are measured from.
    #[inline]
    pub(crate) fn settle(&mut self) {
        (self.previous, self.previous_axis) = (self.shape.center, self.shape.axis);
        (self.arrival, self.resized) = (None, false);
    }

    /// How far the proxy may be pushed before it must be paired again.
    #[inline]
    pub(crate) fn margin(&self) -> f32 {
        if self.is_dynamic() {
            0.25 * self.shape.inner_radius
        } else {
            0.0
        }
    }

    #[inline]
    pub(crate) fn has_left_margin(&self) -> bool {
        (self.shape.center - self.paired_at).abs().max_element() > self.margin()
    }

    /// Whether the proxy needs checking against walls after a push.
    #[inline]
    pub(crate) fn may_hit_wall(&self) -> bool {
        self.near_wall || self.has_left_margin()
    }

    /// Whether the proxy is unchanged, immovable and has no parent, so that it could rest.
    pub(crate) fn is_idle(&self) -> bool {
        !self.was_changed && !self.is_dynamic() && self.parent.is_none()
    }

    #[inline]
    pub(crate) fn is_resting(&self) -> bool {
        self.partition == Partition::Resting && self.is_active()
    }
}

/// Proxies by slot. Slots are in spawn order, so ordering by slot never depends on entity IDs.
#[derive(Default, Clone)]
pub(crate) struct Proxies {
    slots: Vec<Proxy>,
    keys: Vec<SpawnKey>,
    polygons: BTreeMap<SpawnKey, PolygonPoints>,
    /// How many slots are in order. Any after them wait for [`Self::compact`].
    sorted: usize,
    removed: Vec<u32>,
    vacant: usize,
    pub(crate) awake: Vec<u32>,
}

impl Index<u32> for Proxies {
    type Output = Proxy;

    #[inline]
    fn index(&self, slot: u32) -> &Proxy {
        &self.slots[slot as usize]
    }
}

impl IndexMut<u32> for Proxies {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Proxy {
        &mut self.slots[slot as usize]
    }
}

impl Proxies {
    pub(crate) fn len(&self) -> u32 {
        self.slots.len() as u32
    }

    pub(crate) fn key(&self, slot: u32) -> SpawnKey {
        self.keys[slot as usize]
    }

    pub(crate) fn get(&self, slot: u32) -> Option<&Proxy> {
        self.slots.get(slot as usize)
    }

    #[inline]
    pub(crate) fn convex(&self, slot: u32) -> Convex<'_> {
        let mut convex = Convex::from(self[slot].shape);
        if convex.kind == Kind::Polygon
            && let Some(points) = self.polygons.get(&self.key(slot))
        {
            convex.points = points;
        }
        convex
    }

    pub(crate) fn owned_shape(&self, slot: u32) -> OwnedShape {
        OwnedShape {
            shape: self[slot].shape,
            points: self.polygons.get(&self.key(slot)).copied(),
        }
    }

    #[inline]
    pub(crate) fn pair_mut(&mut self, lower: u32, higher: u32) -> [&mut Proxy; 2] {
        let (before, rest) = self.slots.split_at_mut(higher as usize);
        [&mut before[lower as usize], &mut rest[0]]
    }

    pub(crate) fn find(&self, key: SpawnKey) -> Option<u32> {
        let slot = self.keys[..self.sorted].binary_search(&key).ok()?;
        Some(slot as u32)
    }

    /// Like [`Self::find`], unless the collider has been removed since a pass last read it.
    pub(crate) fn find_present(&self, key: SpawnKey) -> Option<u32> {
        let is_present =
            |&slot: &u32| matches!(self[slot].status, Status::Active | Status::Inactive);
        self.find(key).filter(is_present)
    }

    /// Makes sure that a collider has a slot, which is final after [`Self::compact`].
    pub(crate) fn insert(&mut self, key: SpawnKey, entity: Entity, filter: Filter) {
        if let Some(slot) = self.find(key) {
            self.vacant -= usize::from(self[slot].status == Status::Vacant);
            if matches!(self[slot].status, Status::Removed | Status::Vacant) {
                (self[slot].status, self[slot].entity) = (Status::Inactive, entity);
            }
            return;
        }
        if self.sorted == self.keys.len() && self.keys.last().is_none_or(|&last| last < key) {
            self.sorted += 1;
        }
        self.keys.push(key);
        self.slots.push(Proxy {
            shape: WorldShape::default(),
            inverse_mass: 0.0,
            filter,
            entity,
            previous: Vec2::ZERO,
            previous_axis: Vec2::X,
            arrival: None,
            resized: false,
            parent: None,
            status: Status::Inactive,
            partition: Partition::Unindexed,
            blocked: 0,
            near_wall: false,
            near_moving_wall: false,
            near_body: false,
            changed: false,
            was_changed: false,
            paired_at: Vec2::ZERO,
            swept: false,
            sweep: SweepRule::WhenFast,
            is_plain: false,
            riding: None,
            drops_through: false,
            reports_stay: false,
        });
    }

    /// Gives a proxy its shape for this pass, and wakes it.
    #[inline]
    pub(crate) fn place(&mut self, slot: u32, shape: WorldShape) {
        let proxy = &mut self.slots[slot as usize];
        if !proxy.is_active() {
            proxy.shape = shape;
            proxy.settle();
            proxy.arrival = Some(Arrival::Jumped);
        } else if !proxy.changed {
            proxy.settle();
        }
        // After a quarter turn or more, there is no telling which way round it went.
        if proxy.previous_axis.dot(shape.axis) < 0.01 {
            (proxy.previous_axis, proxy.resized) = (shape.axis, true);
        }
        proxy.resized |= proxy.shape.differs_in_size(&shape);
        proxy.shape = shape;
        proxy.status = Status::Active;
        proxy.is_plain = false;
        self.wake(slot);
    }

    /// Like [`Self::place`], for an active proxy that has only moved.
    #[inline]
    pub(crate) fn move_to(&mut self, slot: u32, center: Vec2) {
        let proxy = &mut self.slots[slot as usize];
        if !proxy.changed {
            proxy.settle();
        }
        proxy.shape.center = center;
        self.wake(slot);
    }

    #[inline]
    fn wake(&mut self, slot: u32) {
        let proxy = &mut self.slots[slot as usize];
        proxy.changed = true;
        if matches!(proxy.partition, Partition::Unindexed | Partition::Resting) {
            proxy.partition = Partition::Awake;
            self.awake.push(slot);
        }
    }

    /// Like [`Self::place`], for any shape.
    pub(crate) fn place_owned(&mut self, slot: u32, OwnedShape { shape, points }: OwnedShape) {
        self.place(slot, shape);
        let Some(points) = points else {
            self.polygons.remove(&self.key(slot));
            return;
        };
        if let Some(old) = self.polygons.insert(self.key(slot), points) {
            let has_moved = |(a, b): (&Vec2, &Vec2)| !a.abs_diff_eq(*b, shape.tolerance());
            self[slot].resized |=
                old.len() != points.len() || old.iter().zip(points.iter()).any(has_moved);
        }
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        if self[slot].status != Status::Vacant {
            self[slot].status = Status::Removed;
            self.removed.push(slot);
        }
    }

    /// Frees the slots of removed colliders, once a pass has ended their contacts.
    pub(crate) fn free_removed(&mut self) {
        for slot in self.removed.drain(..) {
            let proxy = &mut self.slots[slot as usize];
            if proxy.status == Status::Removed {
                proxy.status = Status::Vacant;
                self.vacant += 1;
                self.polygons.remove(&self.keys[slot as usize]);
            }
        }
    }

    /// Closes up vacant slots and restores spawn order, if it is time to.
    ///
    /// Returns the new slot for each old one that was not vacant.
    pub(crate) fn compact(&mut self) -> Option<Vec<u32>> {
        if self.sorted == self.keys.len() && self.vacant <= 64.max(self.keys.len() / 2) {
            return None;
        }
        let mut order: Vec<u32> = (0..self.len()).collect();
        order.retain(|&slot| self[slot].status != Status::Vacant);
        order.sort_by_key(|&slot| self.keys[slot as usize]);
        let mut moved_to = vec![u32::MAX; self.keys.len()];
        for (new, &old) in order.iter().enumerate() {
            moved_to[old as usize] = new as u32;
        }
        let renumber = |slot: u32| Some(moved_to[slot as usize]).filter(|&new| new != u32::MAX);

        self.keys = order.iter().map(|&old| self.keys[old as usize]).collect();
        self.slots = order.iter().map(|&old| self[old]).collect();
        for proxy in &mut self.slots {
            proxy.parent = proxy.parent.and_then(renumber);
        }
        for list in [&mut self.awake, &mut self.removed] {
            *list = list.iter().copied().filter_map(renumber).collect();
        }
        self.sorted = self.keys.len();
        self.vacant = 0;
        Some(moved_to)
    }

    /// Whether the layers of two proxies agree, and neither is an ancestor of the other.
    #[inline]
    pub(crate) fn can_collide(&self, a: u32, b: u32) -> bool {
        let (first, second) = (&self[a], &self[b]);
        let are_roots = first.parent.is_none() && second.parent.is_none();
        first.filter.accepts(second.filter) && (are_roots || !self.are_related(a, b))
    }

    fn are_related(&self, a: u32, b: u32) -> bool {
        self.ancestors(a).any(|slot| slot == b) || self.ancestors(b).any(|slot| slot == a)
    }

    pub(crate) fn ancestors(&self, slot: u32) -> impl Iterator<Item = u32> {
        // The limit ends the walk round a hierarchy that has been bent into a loop.
        std::iter::successors(self[slot].parent, |&slot| self[slot].parent).take(256)
    }
}
