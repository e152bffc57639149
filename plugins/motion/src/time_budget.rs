//! Shares a tick's time out among the things that a mover does in it.

/// Less time than this is a rounding error, and neither starts nor delays anything.
pub(crate) const TIME_EPSILON: f32 = 1e-5;

/// Takes as much of `needed` as it can out of `time`, reducing both. Returns whether there was
/// enough.
pub(crate) fn spend(time: &mut f32, needed: &mut f32) -> bool {
    let spent = time.min(*needed);
    *time -= spent;
    *needed -= spent;
    *needed <= TIME_EPSILON
}
