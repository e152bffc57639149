//! Keeps contacts from pass to pass, and works out which began and which ended.

use std::cmp::Ordering;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::CollisionResponse;
use crate::geometry::Overlap;
use crate::obstacles::{Target, Tile};

/// Two slots, the lower first, packed so that pairs sort quickly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pair(u64);

impl Pair {
    #[inline]
    pub(crate) fn new(a: u32, b: u32) -> Self {
        Self(u64::from(a.min(b)) << 32 | u64::from(a.max(b)))
    }

    #[inline]
    pub(crate) fn slots(self) -> (u32, u32) {
        ((self.0 >> 32) as u32, self.0 as u32)
    }
}

/// The geometry and response of one contact, from the side of its first participant.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ContactData {
    pub(crate) overlap: Overlap,
    pub(crate) response: CollisionResponse,
    pub(crate) resolved: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) embedding: Option<Embedding>,
}

/// Why a body overlaps a wall and is not pushed out, which lasts until the two have parted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Embedding {
    /// The wall appeared over the body, and does not block it.
    Free,
    /// The body had no room. It can move any way but along the contact's normal.
    Pinned,
}

impl ContactData {
    /// A contact that moved nothing. A gap within the tolerance counts as a depth of 0.
    #[inline]
    pub(crate) fn unresolved(mut overlap: Overlap, response: CollisionResponse) -> Self {
        overlap.depth = overlap.depth.max(0.0);
        Self {
            overlap,
            response,
            resolved: false,
            embedding: None,
        }
    }

    /// A solid contact that moved a body.
    #[inline]
    pub(crate) fn resolved(overlap: Overlap) -> Self {
        Self {
            overlap,
            response: CollisionResponse::Solid,
            resolved: true,
            embedding: None,
        }
    }

    #[must_use]
    pub(crate) fn reversed(self) -> Self {
        Self {
            overlap: self.overlap.reversed(),
            ..self
        }
    }

    /// Combines two records of one contact, keeping the deeper overlap, or an embedded one.
    #[inline]
    pub(crate) fn merge(&mut self, other: Self) {
        if other.embedding.is_some()
            || (self.embedding.is_none() && other.overlap.depth > self.overlap.depth)
        {
            (self.overlap, self.embedding) = (other.overlap, other.embedding);
        }
        self.resolved |= other.resolved;
    }
}

/// Whether a contact began, went on or ended in a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Enter,
    Stay,
    Exit,
}

/// The contacts of one kind, by key. Comparing two sorted passes gives the events in a
/// deterministic order.
pub(crate) struct ContactCache<K> {
    /// The contacts of the last finished pass, sorted.
    pub(crate) current: Vec<(K, ContactData)>,
    /// The events of that pass, sorted.
    pub(crate) events: Vec<(EventKind, K, ContactData)>,
    /// How many contacts that pass kept from the one before without testing them.
    pub(crate) carried: usize,
    /// This pass's records that came in key order, as most do.
    in_order: Vec<(K, ContactData)>,
    /// The other records, numbered so that sorting them is deterministic.
    out_of_order: Vec<(K, u32, ContactData)>,
    /// An old list, kept for its allocation.
    spare: Vec<(K, ContactData)>,
}

impl<K> Default for ContactCache<K> {
    fn default() -> Self {
        Self {
            current: Vec::new(),
            events: Vec::new(),
            carried: 0,
            in_order: Vec::new(),
            out_of_order: Vec::new(),
            spare: Vec::new(),
        }
    }
}

/// Between passes only the contacts count, and the other lists are spare room.
impl<K: Clone> Clone for ContactCache<K> {
    fn clone(&self) -> Self {
        Self {
            current: self.current.clone(),
            carried: self.carried,
            ..Self::default()
        }
    }
}

impl<K: Copy + Ord> ContactCache<K> {
    pub(crate) fn contains(&self, key: K) -> bool {
        self.get(key).is_some()
    }

    fn get(&self, key: K) -> Option<ContactData> {
        let row = self.current.binary_search_by_key(&key, |&(key, _)| key);
        Some(self.current[row.ok()?].1)
    }

    /// How many contacts count against the budget: this pass's records, and those that are likely
    /// to be carried over again.
    pub(crate) fn count(&self) -> usize {
        self.carried + self.in_order.len() + self.out_of_order.len()
    }

    /// Records a contact from a loop that mostly runs in key order, which saves sorting it.
    #[inline]
    pub(crate) fn record_in_order(&mut self, key: K, data: ContactData) {
        if self.in_order.last().is_none_or(|&(last, _)| last < key) {
            self.in_order.push((key, data));
        } else {
            self.record(key, data);
        }
    }

    pub(crate) fn record(&mut self, key: K, data: ContactData) {
        self.out_of_order
            .push((key, self.out_of_order.len() as u32, data));
    }

    /// Ends a pass and works out its events. A contact that was not recorded ends, unless it was
    /// `untested`.
    pub(crate) fn finish(&mut self, untested: impl Fn(K) -> bool, wants_stay: impl Fn(K) -> bool) {
        self.merge_out_of_order();
        let before = std::mem::replace(&mut self.current, std::mem::take(&mut self.spare));
        self.current.clear();
        self.events.clear();
        self.carried = 0;

        let mut old = before.iter().peekable();
        let mut new = self.in_order.iter().peekable();
        loop {
            let order = match (old.peek(), new.peek()) {
                (Some(old), Some(new)) => old.0.cmp(&new.0),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => break,
            };
            let was = old.next_if(|_| order.is_le()).copied();
            let mut is = new.next_if(|_| order.is_ge()).copied();
            if is.is_none() && was.is_some_and(|(key, _)| untested(key)) {
                is = was;
                self.carried += 1;
            }
            // A contact whose response has changed ends, and begins again.
            let stays = was
                .zip(is)
                .is_some_and(|(was, is)| was.1.response == is.1.response);
            if !stays && let Some((key, data)) = was {
                self.events.push((EventKind::Exit, key, data));
            }
            if let Some((key, data)) = is {
                self.current.push((key, data));
                if !stays {
                    self.events.push((EventKind::Enter, key, data));
                } else if wants_stay(key) {
                    self.events.push((EventKind::Stay, key, data));
                }
            }
        }
        self.spare = before;
        self.in_order.clear();
    }

    /// Sorts the out-of-order records into the others, leaving one record for each key.
    fn merge_out_of_order(&mut self) {
        if self.out_of_order.is_empty() {
            return;
        }
        self.out_of_order
            .sort_unstable_by_key(|&(key, number, _)| (key, number));
        self.spare.clear();
        let mut out_of_order = self
            .out_of_order
            .drain(..)
            .map(|(key, _, data)| (key, data))
            .peekable();
        for &next in &self.in_order {
            self.spare.extend(std::iter::from_fn(|| {
                out_of_order.next_if(|record| record.0 <= next.0)
            }));
            self.spare.push(next);
        }
        self.spare.extend(out_of_order);
        self.spare.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            if is_same {
                first.1.merge(later.1);
            }
            is_same
        });
        std::mem::swap(&mut self.in_order, &mut self.spare);
    }

    pub(crate) fn restore(&mut self, contacts: impl Iterator<Item = (K, ContactData)>) {
        self.current = contacts.collect();
        self.current.sort_by_key(|&(key, _)| key);
        self.current.dedup_by_key(|&mut (key, _)| key);
    }

    fn clear(&mut self) {
        self.current.clear();
        self.events.clear();
        self.carried = 0;
    }
}

/// The contacts between colliders, and those of colliders with tiles.
#[derive(Default, Clone)]
pub(crate) struct ContactCaches {
    pub(crate) pairs: ContactCache<Pair>,
    pub(crate) tiles: ContactCache<(u32, Tile)>,
}

impl ContactCaches {
    /// The last pass's contact, from the side of `slot`.
    pub(crate) fn get(&self, slot: u32, target: Target) -> Option<ContactData> {
        match target {
            Target::Collider(other) if other < slot => self
                .pairs
                .get(Pair::new(slot, other))
                .map(ContactData::reversed),
            Target::Collider(other) => self.pairs.get(Pair::new(slot, other)),
            Target::Tile(tile) => self.tiles.get((slot, tile)),
        }
    }

    /// Records a contact that was measured from the side of `slot`.
    pub(crate) fn record(&mut self, slot: u32, target: Target, data: ContactData) {
        match target {
            Target::Collider(other) if other < slot => {
                self.pairs.record(Pair::new(slot, other), data.reversed());
            }
            Target::Collider(other) => self.pairs.record(Pair::new(slot, other), data),
            Target::Tile(tile) => self.tiles.record((slot, tile), data),
        }
    }

    /// Applies the new slots from [`Proxies::compact`](crate::proxies::Proxies::compact). That keeps
    /// their order, so the lists stay sorted.
    pub(crate) fn renumber(&mut self, moved_to: &[u32]) {
        for (pair, _) in &mut self.pairs.current {
            let (a, b) = pair.slots();
            *pair = Pair::new(moved_to[a as usize], moved_to[b as usize]);
        }
        for ((slot, _), _) in &mut self.tiles.current {
            *slot = moved_to[*slot as usize];
        }
    }

    pub(crate) fn clear(&mut self) {
        self.pairs.clear();
        self.tiles.clear();
    }
}
