//! Private components that tie a collider to its proxy between passes.

use bevy::prelude::*;

/// The slot in which a collider's proxy was last found. Compaction moves proxies, so the hint is
/// checked before use.
#[derive(Component, Default)]
pub(crate) struct SlotHint(pub(crate) u32);

/// Overrides where a sweep starts from, for a collider that has just been spawned or teleported.
#[derive(Component, Default, Clone)]
pub(crate) struct SweepOrigin {
    pub(crate) translation: Option<Vec2>,
    /// Whether a pass has read the collider. From then on, inserting a `Transform` is a move.
    pub(crate) has_synced: bool,
}

impl SweepOrigin {
    pub(crate) fn is_set(&self) -> bool {
        self.translation.is_some()
    }
}
