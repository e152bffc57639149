//! What the story plugin needs in order to read rules and to save games.
//!
//! It is shared between the kit's own crates, and may change in any release.

use std::sync::Arc;

use bevy::prelude::*;

use crate::CheckContext;
pub use crate::actors::rotation_about_z;
pub use crate::cast::Origin;
pub use crate::document::{Document, Entries, Fields, Piece};
pub use crate::edits::ComponentEdit;
pub use crate::names::NameKind;
pub use crate::report::suggestion;
pub use crate::saved::SavedScene;
pub use crate::tile_edits::Legend;

/// Something that was read with an actor, and that each spawn of it is given.
pub trait Attachment: Send + Sync {
    /// Gives it to one.
    fn attach(self: Arc<Self>, entity: &mut EntityWorldMut);
}

/// Whose rules are being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleOwner {
    /// A scene's own.
    Scene,
    /// An actor's or a prefab's.
    Actor,
}

/// Reads one of a list of `rules`.
#[derive(Resource, Clone, Copy)]
pub struct RuleReader(
    pub fn(&mut Document, Piece, RuleOwner, &mut CheckContext) -> Option<Arc<dyn Attachment>>,
);
