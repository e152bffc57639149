//! Limits what actors hold in all, since each of thousands could have a value of the largest size.

use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Roster, Value};

use super::context::RuleContext;
use crate::expression::{RuleError, RuleResult};

/// Smaller values are not counted, which keeps the usual change of a variable free of this.
const LARGE: usize = 256;
const MAX_PARTS: usize = 1 << 22;

fn large_parts(world: &World) -> usize {
    let all = world
        .resource::<Roster>()
        .iter()
        .filter_map(|actor| world.get::<ActorVariables>(actor));
    let sizes = all.flat_map(|own| own.values().map(|(_, value)| value.size()));
    sizes.filter(|&size| size > LARGE).sum()
}

impl RuleContext<'_> {
    /// Fails if actors have no room left for this value. Call it before one is given the value.
    pub fn make_room_for(&mut self, value: &Value) -> RuleResult {
        self.note_growth(0, value.size())
    }

    /// Counts the growth of one actor's variable from one size to another.
    #[inline]
    pub(super) fn note_growth(&mut self, before: usize, after: usize) -> RuleResult {
        if after <= LARGE || after <= before {
            return Ok(());
        }
        self.count_parts(if before > LARGE {
            after - before
        } else {
            after
        })
    }

    /// The total only rises, so it is counted afresh before it is taken to be too high.
    fn count_parts(&mut self, more: usize) -> RuleResult {
        let mut total = self
            .cache
            .large_parts
            .unwrap_or(usize::MAX)
            .saturating_add(more);
        if total > MAX_PARTS {
            if self.cache.large_parts.is_some() {
                self.cache
                    .work
                    .spend(4 * self.world.resource::<Roster>().iter().count() as u64)?;
            }
            total = large_parts(self.world) + more;
        }
        self.cache.large_parts = Some(total);
        if total > MAX_PARTS {
            return Err(RuleError::past_limit(format_args!(
                "actors' variables are limited to {MAX_PARTS} parts in all"
            )));
        }
        Ok(())
    }
}
