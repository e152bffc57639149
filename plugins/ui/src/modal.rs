//! Nodes that take all input while they are open.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Layout;

/// What `cancel` does to a [`Modal`], after a [`Cancelled`](crate::Cancelled).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[non_exhaustive]
pub enum Dismiss {
    /// The modal is despawned.
    #[default]
    Despawn,
    /// The modal is given Bevy's `Disabled`. Remove that to open it again.
    Hide,
    /// The modal stays open.
    Never,
}

/// Puts a node with no parent over the rest, and gives it all input until it closes.
///
/// A modal takes the focus when it opens, and gives it back when it closes. The newest of several
/// modals is on top.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize,
)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Modal {
    /// What `cancel` does to the modal: it is despawned by default.
    pub dismiss: Dismiss,
    /// Whether the world is paused while the modal is open.
    pub pauses: bool,
}

impl Modal {
    /// A modal that `cancel` dismisses in this way.
    pub fn new(dismiss: Dismiss) -> Self {
        Self {
            dismiss,
            pauses: false,
        }
    }

    /// Sets [`Self::pauses`].
    #[must_use]
    pub fn pausing(mut self) -> Self {
        self.pauses = true;
        self
    }
}
