//! Keeps contacts from pass to pass, and works out which began and which ended.

use std::cmp::Ordering;

use bevy::prelude::*;

use serde::{Deserialize, Serialize};

use crate::CollisionResponse;
use crate::geometry::Overlap;
use crate::scenery::{Target, Tile};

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

/// What a pass saw of one contact, from the side of its first participant.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Touch {
    pub(crate) overlap: Overlap,
    pub(crate) response: CollisionResponse,
    pub(crate) resolved: bool,
}

impl Touch {
    /// A contact that moved nothing. A gap within the tolerance counts as a depth of 0.
    #[inline]
    pub(crate) fn seen(mut overlap: Overlap, response: CollisionResponse) -> Self {
        overlap.depth = overlap.depth.max(0.0);
        Self {
            overlap,
            response,
            resolved: false,
        }
    }

    #[must_use]
    pub(crate) fn reversed(self) -> Self {
        Self {
            overlap: self.overlap.reversed(),
            ..self
        }
    }

    /// Keeps the deeper of two sightings.
    #[inline]
    pub(crate) fn absorb(&mut self, other: Self) {
        if other.overlap.depth > self.overlap.depth {
            self.overlap = other.overlap;
        }
        self.resolved |= other.resolved;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Enter,
    Stay,
    Exit,
}

pub(crate) struct Ledger<K> {
    /// The contacts of the last finished pass, sorted.
    pub(crate) current: Vec<(K, Touch)>,
    /// What that pass has to tell, sorted.
    pub(crate) news: Vec<(Change, K, Touch)>,
    /// How many of its contacts that pass took over untested.
    pub(crate) carried: usize,
    /// This pass's sightings that came in order, as most do.
    in_order: Vec<(K, Touch)>,
    /// The rest, numbered so that sorting them is deterministic.
    strays: Vec<(K, u32, Touch)>,
    spare: Vec<(K, Touch)>,
}

impl<K> Default for Ledger<K> {
    fn default() -> Self {
        Self {
            current: Vec::new(),
            news: Vec::new(),
            carried: 0,
            in_order: Vec::new(),
            strays: Vec::new(),
            spare: Vec::new(),
        }
    }
}

impl<K: Copy + Ord> Ledger<K> {
    pub(crate) fn contains(&self, key: K) -> bool {
        self.current
            .binary_search_by_key(&key, |&(key, _)| key)
            .is_ok()
    }

    /// The sightings so far, with the contacts that are likely to be carried again.
    pub(crate) fn load(&self) -> usize {
        self.carried + self.in_order.len() + self.strays.len()
    }

    /// Notes a sighting from a loop that mostly runs in order.
    #[inline]
    pub(crate) fn note_next(&mut self, key: K, touch: Touch) {
        if self.in_order.last().is_none_or(|&(last, _)| last < key) {
            self.in_order.push((key, touch));
        } else {
            self.note(key, touch);
        }
    }

    pub(crate) fn note(&mut self, key: K, touch: Touch) {
        self.strays.push((key, self.strays.len() as u32, touch));
    }

    /// Ends a pass. Contacts that it did not see end too, unless they were `untested`.
    pub(crate) fn close(&mut self, untested: impl Fn(K) -> bool, wants_stay: impl Fn(K) -> bool) {
        self.merge_strays();
        let before = std::mem::replace(&mut self.current, std::mem::take(&mut self.spare));
        self.current.clear();
        self.news.clear();
        self.carried = 0;

        let (mut old, mut new) = (before.iter().peekable(), self.in_order.iter().peekable());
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
            let stays = was
                .zip(is)
                .is_some_and(|(was, is)| was.1.response == is.1.response);
            if let Some((key, touch)) = was.filter(|_| !stays) {
                self.news.push((Change::Exit, key, touch));
            }
            if let Some((key, touch)) = is {
                self.current.push((key, touch));
                if !stays {
                    self.news.push((Change::Enter, key, touch));
                } else if wants_stay(key) {
                    self.news.push((Change::Stay, key, touch));
                }
            }
        }
        self.spare = before;
        self.in_order.clear();
    }

    fn merge_strays(&mut self) {
        if self.strays.is_empty() {
            return;
        }
        self.strays
            .sort_unstable_by_key(|&(key, number, _)| (key, number));
        self.spare.clear();
        let mut strays = self
            .strays
            .drain(..)
            .map(|(key, _, touch)| (key, touch))
            .peekable();
        for &next in &self.in_order {
            self.spare.extend(std::iter::from_fn(|| {
                strays.next_if(|stray| stray.0 <= next.0)
            }));
            self.spare.push(next);
        }
        self.spare.extend(strays);
        self.spare.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            if is_same {
                first.1.absorb(later.1);
            }
            is_same
        });
        std::mem::swap(&mut self.in_order, &mut self.spare);
    }

    pub(crate) fn resume_from(&mut self, contacts: impl Iterator<Item = (K, Touch)>) {
        self.current = contacts.collect();
        self.current.sort_by_key(|&(key, _)| key);
        self.current.dedup_by_key(|&mut (key, _)| key);
    }

    fn forget(&mut self) {
        self.current.clear();
        self.news.clear();
        self.carried = 0;
    }
}

/// The contacts between colliders, and those of colliders with tiles.
#[derive(Default)]
pub(crate) struct Ledgers {
    pub(crate) pairs: Ledger<Pair>,
    pub(crate) tiles: Ledger<(u32, Tile)>,
}

impl Ledgers {
    /// Notes a sighting from the side of `slot`.
    pub(crate) fn note(&mut self, slot: u32, target: Target, touch: Touch) {
        match target {
            Target::Collider(other) if other < slot => {
                self.pairs.note(Pair::new(slot, other), touch.reversed());
            }
            Target::Collider(other) => self.pairs.note(Pair::new(slot, other), touch),
            Target::Tile(tile) => self.tiles.note((slot, tile), touch),
        }
    }

    /// Follows [`Proxies::tidy`](crate::proxies::Proxies::tidy), which keeps their order.
    pub(crate) fn renumber(&mut self, moved_to: &[u32]) {
        for (pair, _) in &mut self.pairs.current {
            let (a, b) = pair.slots();
            *pair = Pair::new(moved_to[a as usize], moved_to[b as usize]);
        }
        for ((slot, _), _) in &mut self.tiles.current {
            *slot = moved_to[*slot as usize];
        }
    }

    pub(crate) fn forget(&mut self) {
        self.pairs.forget();
        self.tiles.forget();
    }
}
