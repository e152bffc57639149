//! Pairs the items of an old list with those of a new one.

use std::collections::BTreeMap;

/// Past this many pairs, a comparison of each with each is left out.
const MAX_COMPARISONS: usize = 1 << 16;

/// Which new item each old one has become. It is built up in steps, the surest first.
#[derive(Clone, Debug)]
pub struct Pairing {
    /// For each old item, the index of the new one.
    pub partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing {
    /// No pairs yet, between lists of these lengths.
    pub fn new(old: usize, new: usize) -> Self {
        Self {
            partners: vec![None; old],
            is_taken: vec![false; new],
        }
    }

    /// Makes a pair, unless one of the two is in another.
    pub fn join(&mut self, old: usize, new: usize) {
        if self.partners[old].is_none() && !std::mem::replace(&mut self.is_taken[new], true) {
            self.partners[old] = Some(new);
        }
    }

    /// The items that are in no pair yet, in groups of the same key. Those with no key are left out.
    pub fn groups<K: Ord>(
        &self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) -> Vec<[Vec<usize>; 2]> {
        let mut groups = BTreeMap::<K, [Vec<usize>; 2]>::new();
        for old in (0..self.partners.len()).filter(|&old| self.partners[old].is_none()) {
            if let Some(key) = old_key(old) {
                groups.entry(key).or_default()[0].push(old);
            }
        }
        for new in (0..self.is_taken.len()).filter(|&new| !self.is_taken[new]) {
            if let Some(group) = new_key(new).and_then(|key| groups.get_mut(&key)) {
                group[1].push(new);
            }
        }
        groups.into_values().collect()
    }

    /// Pairs items of the same key, in order.
    pub fn by_key<K: Ord>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        for [old, new] in self.groups(old_key, new_key) {
            old.into_iter()
                .zip(new)
                .for_each(|(old, new)| self.join(old, new));
        }
    }

    /// Pairs those of a group that have a score, the highest first, and of equals the nearest in order.
    pub fn by_score(
        &mut self,
        [old, new]: &[Vec<usize>; 2],
        score: impl Fn(usize, usize) -> Option<f32>,
    ) {
        if old.len() * new.len() > MAX_COMPARISONS {
            return;
        }
        let pairs = old
            .iter()
            .flat_map(|&old| new.iter().map(move |&new| (old, new)));
        let mut scored: Vec<_> = pairs
            .filter_map(|(old, new)| Some((score(old, new)?, old, new)))
            .collect();
        scored.sort_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2)))
        });
        for (_, old, new) in scored {
            self.join(old, new);
        }
    }

    /// Like [`Self::by_score`], among all that are in no pair yet.
    pub fn rest_by_score(&mut self, score: impl Fn(usize, usize) -> Option<f32>) {
        for group in self.groups(|_| Some(()), |_| Some(())) {
            self.by_score(&group, &score);
        }
    }
}
