//! What an actor's collider touches.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse, Contact, Contacts, Outline, Terrain};
use glyphstage_core::TileGrid;
use glyphstage_schema::{ActorLookup, Selector, Target};
use glyphstage_tilemap::{Legend, tile_has_tag};

use super::state::Neighbor;

/// An overlap that is deeper than this is more than a touch.
const INSIDE: f32 = 0.01;

fn is_inside(contact: &Contact) -> bool {
    !contact.resolved && contact.depth > INSIDE
}

#[derive(SystemParam)]
pub(crate) struct RuleQueries<'w, 's> {
    pub(crate) lookup: ActorLookup<'w, 's>,
    pub(crate) colliders: Query<'w, 's, &'static Collider>,
    contacts: Contacts<'w, 's>,
    maps: Query<
        'w,
        's,
        (
            &'static TileGrid,
            Option<&'static Legend>,
            Option<&'static Terrain>,
        ),
    >,
}

impl RuleQueries<'_, '_> {
    fn tile_has_tag(&self, map: Entity, cell: UVec2, tag: &str) -> Option<bool> {
        Some(tile_has_tag(self.maps.get(map).ok()?, cell, tag))
    }

    /// Whether an actor, or a map's cell, is one of those selected.
    pub(crate) fn matches(&self, selector: Selector, entity: Entity, cell: Option<UVec2>) -> bool {
        match (selector.target, cell) {
            (Target::Tag(tag), Some(cell)) => self.tile_has_tag(entity, cell, tag) == Some(true),
            _ => self.lookup.matches(selector, entity),
        }
    }

    /// What an actor's collider is in contact with. A map counts once, however many tiles touch.
    pub(crate) fn touching(&self, actor: Entity, selector: Selector) -> Vec<(Neighbor, Entity)> {
        self.touching_where(actor, selector, |_| true)
    }

    /// Who is inside a door, or held back by it. One who only touches an open door is neither.
    pub(crate) fn visitors(&self, door: Entity, selector: Selector) -> Vec<(Neighbor, Entity)> {
        // A crossing that was too fast to be seen inside has no depth either.
        self.touching_where(door, selector, |contact| {
            contact.response == CollisionResponse::Solid
                || is_inside(contact)
                || !self.rests_against(door, contact.other)
        })
    }

    fn rests_against(&self, door: Entity, other: Entity) -> bool {
        let bounds = |entity| {
            Some(
                Outline::of(
                    entity,
                    self.colliders.get(entity).ok()?,
                    &self.lookup.placements.to_world(entity)?,
                )?
                .bounds(),
            )
        };
        bounds(door)
            .zip(bounds(other))
            .is_some_and(|(door, other)| !door.inflate(INSIDE).intersect(other).is_empty())
    }

    /// The actors that overlap a door, and do not only touch it.
    pub(crate) fn inside(&self, door: Entity) -> Vec<Neighbor> {
        let anyone = Selector::new(&Target::Any, door, None);
        self.touching_where(door, anyone, is_inside)
            .into_iter()
            .map(|(neighbor, _)| neighbor)
            .collect()
    }

    fn touching_where(
        &self,
        actor: Entity,
        selector: Selector,
        counts: impl Fn(&Contact) -> bool,
    ) -> Vec<(Neighbor, Entity)> {
        let contacts = self.contacts.of(actor).filter(|contact| {
            counts(contact) && self.matches(selector, contact.other, contact.cell)
        });
        let neighbor = |other| Some(((self.lookup.key(other)?, None), other));
        let mut found: Vec<_> = contacts
            .filter_map(|contact| neighbor(contact.other))
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}
