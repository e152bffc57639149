//! The broad phase: finds the proxies that are near an area.

use std::ops::ControlFlow;

use bevy::prelude::*;

use crate::proxies::{Partition, Proxies};
use crate::spatial_hash::SpatialHash;

/// One spatial hash for each [`Partition`], so that a pass only inserts the proxies that move.
#[derive(Default, Clone)]
pub(crate) struct BroadPhase {
    pub(crate) resting: SpatialHash,
    pub(crate) awake: SpatialHash,
    pub(crate) escaped: SpatialHash,
    /// The work spent on idle proxies since `resting` was built.
    wasted: usize,
}

impl BroadPhase {
    /// Visits, once each, the active slots that may touch `area`.
    #[inline]
    pub(crate) fn query(
        &self,
        proxies: &Proxies,
        area: Rect,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let hashes = [
            (&self.resting, Partition::Resting),
            (&self.awake, Partition::Awake),
            (&self.escaped, Partition::Escaped),
        ];
        hashes.into_iter().try_for_each(|(hash, partition)| {
            hash.query(area, |slot| {
                // A proxy that changes partition leaves a stale entry in its old hash.
                if proxies[slot].partition == partition && proxies[slot].is_active() {
                    visit(slot)?;
                }
                ControlFlow::Continue(())
            })
        })
    }

    /// Moves the `idle` awake proxies to the resting hash, once inserting them on every pass has
    /// cost as much as rebuilding that hash would.
    pub(crate) fn rest_idle_proxies(&mut self, proxies: &mut Proxies, idle: usize) {
        self.wasted += idle;
        if idle == 0 || self.wasted < self.resting.len() + idle {
            return;
        }
        let mut awake = std::mem::take(&mut proxies.awake);
        awake.retain(|&slot| {
            let proxy = &mut proxies[slot];
            if proxy.is_idle() {
                proxy.partition = Partition::Resting;
            }
            !proxy.is_idle()
        });
        proxies.awake = awake;
        self.rebuild_resting(proxies);
    }

    pub(crate) fn rebuild_resting(&mut self, proxies: &Proxies) {
        self.resting.clear();
        for slot in (0..proxies.len()).filter(|&slot| proxies[slot].is_resting()) {
            self.resting.insert(slot, proxies[slot].shape.bounds(0.0));
        }
        self.resting.build();
        self.wasted = 0;
    }
}
