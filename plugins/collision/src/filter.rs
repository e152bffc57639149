//! Decides which pairs collide, and how they respond.

use serde::{Deserialize, Serialize};

use crate::{Collider, CollisionResponse};

/// The layers, mask and response of a collider or a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Filter {
    pub(crate) layer: u32,
    pub(crate) mask: u32,
    pub(crate) solid: bool,
}

impl Filter {
    pub(crate) fn of(collider: &Collider) -> Self {
        Self {
            layer: collider.layer,
            mask: collider.mask,
            solid: collider.response == CollisionResponse::Solid,
        }
    }

    /// Whether each one's mask includes a layer of the other.
    #[inline]
    pub(crate) fn accepts(self, other: Self) -> bool {
        self.layer & other.mask != 0 && other.layer & self.mask != 0
    }

    #[inline]
    pub(crate) fn response(self, other: Self) -> CollisionResponse {
        if self.solid && other.solid {
            CollisionResponse::Solid
        } else {
            CollisionResponse::Trigger
        }
    }
}
