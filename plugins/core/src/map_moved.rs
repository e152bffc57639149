//! Tells plugins where an update to the game has put the places that they remember.

use bevy::prelude::*;

/// Triggered as a save loads, if an update may have moved the scene's maps or their rows and columns.
///
/// The kit moves its own state. Observe this to move the places that your state holds. A value that is
/// still as its [`Baseline`](crate::Baseline) has it comes from today's files, and must stay.
#[derive(Event)]
pub struct MapMoved(Box<dyn MapMove>);

/// Takes places from a scene as it was saved to the scene as it is.
pub trait MapMove: Send + Sync {
    /// Where a point of the world is now. It moves with the first map that it was on.
    fn point(&self, old: Vec2) -> Vec2;

    /// Where a column and a row of the first map are now.
    fn tile(&self, old: UVec2) -> UVec2;
}

impl MapMoved {
    /// The event for this move.
    pub fn new(change: impl MapMove + 'static) -> Self {
        Self(Box::new(change))
    }
}

impl std::ops::Deref for MapMoved {
    type Target = dyn MapMove;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}
