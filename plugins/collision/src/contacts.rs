//! Contacts, and the events that report them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::CollisionResponse;
use crate::contact_cache::ContactData;

use crate::obstacles::Tile;

/// One contact, as one of its participants sees it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// The other collider, or the map. In an exit event, that entity may no longer exist.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub other: Entity,
    /// The column and row, if `other` is a map.
    pub cell: Option<UVec2>,
    /// The unit vector towards the other.
    pub normal: Vec2,
    /// The deepest overlap seen in the pass, before correction.
    pub depth: f32,
    /// `Solid` if both sides are.
    pub response: CollisionResponse,
    /// Whether this contact moved a body in the pass.
    pub resolved: bool,
}

impl Contact {
    pub(crate) fn with_collider(other: Entity, data: ContactData) -> Self {
        Self {
            other,
            cell: None,
            normal: data.overlap.normal,
            depth: data.overlap.depth,
            response: data.response,
            resolved: data.resolved,
        }
    }

    pub(crate) fn with_tile(tile: Tile, data: ContactData) -> Self {
        Self {
            cell: Some(tile.cell()),
            ..Self::with_collider(tile.map, data)
        }
    }
}

macro_rules! contact_event {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// Each participant gets its own, both as a message and as an entity event.
        #[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Deref, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $name {
            /// The participant that receives the event.
            #[serde(with = "glyphstage_core::entity_as_key")]
            pub entity: Entity,
            /// The contact, from that participant's side.
            #[deref]
            pub contact: Contact,
        }

        impl $name {
            pub(crate) fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                (self.entity, self.contact.other) = (map(self.entity), map(self.contact.other));
            }
        }
    };
}

contact_event! {
/// A contact has begun.
#[doc(alias = "CollisionStart")] ContactEnter }

contact_event! {
    /// A contact goes on. Only entities that are observed for this event or have [`ReportStay`] get
    /// it.
    ContactStay
}

contact_event! {
/// A contact has ended. The event holds the contact's last known state.
#[doc(alias = "CollisionEnd")] ContactExit }

/// Asks for this entity's [`ContactStay`] messages. Observers get theirs without it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct ReportStay;

/// A wall has moved or grown into a body that had nowhere to go. The body stays where it was.
///
/// The body gets one, as a message and as an entity event, and no more until it has come free.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "squish")]
pub struct Crushed {
    /// The body.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The collider or the map that moved.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub by: Entity,
    /// The unit vector towards that wall.
    pub normal: Vec2,
}

impl Crushed {
    pub(crate) fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        (self.entity, self.by) = (map(self.entity), map(self.by));
    }
}
