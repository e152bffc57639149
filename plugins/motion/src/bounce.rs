//! Rebounds from what is solid.

use bevy::prelude::*;
use glyphstage_collision::{CollisionResponse, Contacts};
use glyphstage_core::Off;
use serde::{Deserialize, Serialize};

use crate::Motion;

/// Mirrors the entity's [`Motion`] off each solid that it runs into, with no loss of speed.
///
/// Like anything that walls stop, the entity needs a solid collider and a `CollisionBody`.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Motion)]
pub struct Bounce;

pub(crate) fn rebound(
    contacts: Contacts,
    mut balls: Query<(Entity, &mut Motion), (With<Bounce>, Without<Off<Bounce>>)>,
) {
    for (ball, mut motion) in &mut balls {
        let mut solids: Vec<_> = contacts
            .of(ball)
            .filter(|contact| contact.response == CollisionResponse::Solid)
            .collect();
        // The deepest contact goes first, so that a wall's face wins over the corner of its next
        // tile.
        solids.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        for solid in solids {
            if motion.direction.dot(solid.normal) > 0.0 {
                motion.direction = motion.direction.reflect(solid.normal);
            }
        }
    }
}
