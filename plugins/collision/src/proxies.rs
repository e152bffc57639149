//! The pass's own compact copy of every collider.

use std::ops::{Index, IndexMut};

use bevy::prelude::*;
use glyphstage_core::SpawnKey;

use crate::filter::Filter;
use crate::geometry::WorldShape;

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
    /// The slot of the nearest ancestor that has a collider.
    pub(crate) parent: Option<u32>,
    /// The centre when the proxy was last paired.
    pub(crate) paired_at: Vec2,
    pub(crate) status: Status,
    pub(crate) partition: Partition,
    /// Bits for the directions in which the body presses on something immovable, in this pass.
    pub(crate) blocked: u8,
    pub(crate) near_wall: bool,
    /// Whether the game has moved or edited the collider since the last pass began.
    pub(crate) changed: bool,
    /// What `changed` was as this pass began.
    pub(crate) was_changed: bool,
    pub(crate) swept: bool,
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

    /// How far the proxy may be pushed before it must be paired again.
    #[inline]
    pub(crate) fn margin(&self) -> f32 {
        if self.is_dynamic() {
            0.25 * self.shape.inner_radius()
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
    pub(crate) fn pair_mut(&mut self, lower: u32, higher: u32) -> [&mut Proxy; 2] {
        let (before, rest) = self.slots.split_at_mut(higher as usize);
        [&mut before[lower as usize], &mut rest[0]]
    }

    pub(crate) fn find(&self, key: SpawnKey) -> Option<u32> {
        let slot = self.keys[..self.sorted].binary_search(&key).ok()?;
        Some(slot as u32)
    }

    /// Makes sure that a collider has a slot, which is final after [`Self::compact`].
    pub(crate) fn insert(&mut self, key: SpawnKey, entity: Entity, filter: Filter) {
        if let Some(slot) = self.find(key) {
            self.vacant -= usize::from(self[slot].status == Status::Vacant);
            if matches!(self[slot].status, Status::Removed | Status::Vacant) {
                self[slot].status = Status::Inactive;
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
            parent: None,
            status: Status::Inactive,
            partition: Partition::Unindexed,
            blocked: 0,
            near_wall: false,
            changed: false,
            was_changed: false,
            paired_at: Vec2::ZERO,
            swept: false,
            reports_stay: false,
        });
    }

    /// Gives a proxy its shape for this pass, and wakes it.
    #[inline]
    pub(crate) fn place(&mut self, slot: u32, shape: WorldShape) {
        let proxy = &mut self.slots[slot as usize];
        if !proxy.is_active() {
            proxy.previous = shape.center;
        } else if !proxy.changed {
            proxy.previous = proxy.shape.center;
        }
        proxy.shape = shape;
        proxy.status = Status::Active;
        proxy.changed = true;
        if matches!(proxy.partition, Partition::Unindexed | Partition::Resting) {
            proxy.partition = Partition::Awake;
            self.awake.push(slot);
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
