//! Queues the presses and releases of a button, so that ticks see every one of them.

/// A button as ticks see it. However fast the real button changes, each change lasts at least one
/// tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Latch {
    /// The state that the last tick saw.
    reported: bool,
    /// The changes that no tick has seen. They alternate, so a count is enough.
    pending_edges: u16,
}

impl Latch {
    /// Records the state of the real button. Past `max_pending` edges, whole taps are dropped.
    pub(crate) fn set(&mut self, held: bool, max_pending: u16) {
        if held != self.is_really_held() {
            self.pending_edges += 1;
            if self.pending_edges > max_pending {
                self.pending_edges -= 2;
            }
        }
    }

    /// Drops the taps that no tick has seen.
    pub(crate) fn skip_to_present(&mut self) {
        self.pending_edges %= 2;
    }

    /// Consumes one pending edge, and returns the state for the next tick.
    pub(crate) fn advance(&mut self) -> bool {
        if self.pending_edges > 0 {
            self.pending_edges -= 1;
            self.reported = !self.reported;
        }
        self.reported
    }

    fn is_really_held(self) -> bool {
        self.reported ^ (self.pending_edges % 2 == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_cut_short_and_leaves_the_true_state() {
        let mut latch = Latch::default();
        for edge in 0..1001 {
            latch.set(edge % 2 == 0, 4);
        }
        let seen: Vec<_> = (0..5).map(|_| latch.advance()).collect();
        assert_eq!(seen, [true, false, true, true, true]);
    }
}
