//! What rules keep from one use to the next, none of which is state.

use glyphstage_core::{RandomStream, Value};

use super::index::ActorIndex;
use crate::expression::{RuleError, RuleResult};

/// The indices and buffers of a [`RuleContext`](super::RuleContext). Keep one from tick to tick.
#[derive(Default)]
pub struct RuleCache {
    pub(crate) index: ActorIndex,
    pub(crate) work: Work,
    /// The values of the parameters of the lambdas that are being applied.
    pub(crate) parameters: Vec<Value>,
    /// A copy of the random stream, once an expression has drawn from it.
    pub(crate) random: Option<RandomStream>,
    /// At least the size of the large values that actors hold, once that has been counted in this tick.
    pub(crate) large_parts: Option<usize>,
}

/// Counts a rule's work in steps, so that one which runs away is stopped at the same point everywhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    spent: u64,
    limit: u64,
}

impl Work {
    /// The steps that one rule can take in a tick, for all the actors that have it together.
    pub const PER_RULE: u64 = 10_000_000;
    /// How many items can be copied or compared in one step.
    const ITEMS_PER_STEP: usize = 2;

    /// A count from 0, which fails past this many steps.
    pub fn allowing(limit: u64) -> Self {
        Self { spent: 0, limit }
    }

    /// The steps so far.
    pub fn spent(self) -> u64 {
        self.spent
    }

    /// Counts steps, and fails once they are past the limit.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> RuleResult {
        self.count(steps);
        if self.spent > self.limit {
            return Err(too_much());
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn count(&mut self, steps: u64) {
        self.spent = self.spent.saturating_add(steps);
    }

    #[inline]
    pub(crate) fn spend_on_items(&mut self, items: usize) -> RuleResult {
        self.spend((items / Self::ITEMS_PER_STEP) as u64)
    }
}

#[cold]
fn too_much() -> RuleError {
    RuleError::past_limit("it has done more work than one tick allows")
}
