//! What an actor touches, and what shares its tile.

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_collision::{
    Collider, CollisionBody, CollisionResponse, Contact, Contacts, Outline, Terrain,
};
use glyphstage_core::{SpawnKey, TileGrid, TileLayout};
use glyphstage_motion::{Gate, Motion};
use glyphstage_schema::{ActorLookup, Selector, Target};
use glyphstage_tilemap::Legend;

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
    movers: Query<'w, 's, (), Or<(With<Motion>, With<CollisionBody>)>>,
    gates: Query<'w, 's, &'static Gate>,
    maps: Query<'w, 's, (&'static SpawnKey, Entity, &'static TileGrid)>,
    tile_kinds: Query<'w, 's, (Option<&'static Legend>, Option<&'static Terrain>)>,
}

/// The enabled actors in each cell of the first map.
pub(crate) struct Occupancy(TileLayout, HashMap<IVec2, Vec<Entity>>);

impl RuleQueries<'_, '_> {
    fn tile_has_tag(&self, map: Entity, cell: UVec2, tag: &str) -> Option<bool> {
        let (.., tiles) = self.maps.get(map).ok()?;
        let (legend, terrain) = self.tile_kinds.get(map).ok()?;
        let rule = terrain.and_then(|terrain| terrain.rule_at(tiles, cell));
        let is_wall = tag == Target::WALL
            && rule.is_some_and(|rule| rule.response == CollisionResponse::Solid);
        Some(is_wall || legend?.is_tagged(tiles.tile(cell)?, tag))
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

    pub(crate) fn occupancy(&self) -> Occupancy {
        let (floor, mut cells) = (self.lookup.floor(), HashMap::<_, Vec<_>>::new());
        for actor in self
            .lookup
            .roster
            .iter()
            .filter(|&actor| self.lookup.is_enabled(actor) && !self.maps.contains(actor))
        {
            if let Some(at) = self.lookup.position(actor) {
                cells
                    .entry(floor.along(at).floor().as_ivec2())
                    .or_default()
                    .push(actor);
            }
        }
        Occupancy(floor, cells)
    }

    /// The actors that share an actor's cell, or a gate's cells, and the tagged tiles under it.
    pub(crate) fn sharing(
        &self,
        actor: Entity,
        selector: Selector,
        Occupancy(floor, cells): &Occupancy,
    ) -> Vec<(Neighbor, Entity)> {
        let at = self.lookup.position(actor).unwrap_or(Vec2::NAN);
        let (first, size) = (
            floor.along(at).floor().as_ivec2(),
            self.gates.get(actor).map(|gate| gate.size),
        );
        let sharers: Vec<_> = match size {
            Ok(size) if size != UVec2::ONE => {
                let is_inside = |cell: IVec2| {
                    let within = UVec2::try_from(cell.saturating_sub(first));
                    within.is_ok_and(|offset| offset.cmplt(size).all())
                };
                cells
                    .iter()
                    .filter(|(cell, _)| is_inside(**cell))
                    .flat_map(|(_, actors)| actors)
                    .collect()
            }
            _ => cells.get(&first).into_iter().flatten().collect(),
        };
        // To `any`, an actor that can never move is part of the floor.
        let counts = |&other: &Entity| match selector.target {
            Target::Any => other != actor && self.movers.contains(other),
            _ => other != actor && self.matches(selector, other, None),
        };
        let sharers = sharers.into_iter().copied().filter(counts);
        let sharers = sharers.filter_map(|other| Some(((self.lookup.key(other)?, None), other)));
        let tiles = self.maps.iter().filter_map(|(&key, map, tiles)| {
            let cell = tiles.layout(self.lookup.position(map)?).cell_at(at)?;
            let is_tag = matches!(selector.target, Target::Tag(_));
            (is_tag && self.matches(selector, map, Some(cell)))
                .then_some(((key, Some(cell.into())), map))
        });
        let mut found: Vec<_> = sharers.chain(tiles).collect();
        found.sort_unstable();
        found
    }
}
