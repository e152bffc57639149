//! Finds the actors that a rule's trigger names, from within a system.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{Placements, Roster, SpawnKey, TagLookup, TileGrid, TileLayout};

use super::operands::Target;

type AllQuery<'w, 's, D> = Query<'w, 's, D, Allow<Disabled>>;

/// A [`Target`], with the actors that `self` and `other` stand for.
#[derive(Clone, Copy)]
pub struct Selector<'a> {
    /// Who is asked about.
    pub target: &'a Target,
    /// The actor whose rule asks.
    pub owner: Entity,
    /// The rule's second party.
    pub other: Option<Entity>,
}

impl<'a> Selector<'a> {
    /// `target` as a rule of `owner` means it.
    pub fn new(target: &'a Target, owner: Entity, other: Option<Entity>) -> Self {
        Self {
            target,
            owner,
            other,
        }
    }

    /// The one actor that it names, if it names just one and that exists.
    pub(crate) fn single(self, world: &World) -> Option<Entity> {
        match self.target {
            Target::Own => Some(self.owner),
            Target::Other => self.other.filter(|&other| world.get_entity(other).is_ok()),
            Target::Parent => world.get(self.owner).map(ChildOf::parent),
            Target::Id(id) => world.resource::<Roster>().find(id),
            _ => None,
        }
    }
}

/// Resolves the nouns of rules.
#[derive(SystemParam)]
pub struct ActorLookup<'w, 's> {
    /// Actors by ID and by key.
    pub roster: Res<'w, Roster>,
    /// Where they are.
    pub placements: Placements<'w, 's>,
    /// Their tags.
    pub tags: TagLookup<'w, 's>,
    keys: AllQuery<'w, 's, &'static SpawnKey>,
    parents: AllQuery<'w, 's, &'static ChildOf>,
    enabled: Query<'w, 's, ()>,
    maps: Query<'w, 's, (&'static SpawnKey, Entity, &'static TileGrid)>,
}

impl ActorLookup<'_, '_> {
    /// Whether an entity exists and is not disabled.
    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.enabled.contains(entity)
    }

    /// An entity's key.
    pub fn key(&self, entity: Entity) -> Option<SpawnKey> {
        self.keys.get(entity).ok().copied()
    }

    /// An entity's position in the world.
    pub fn position(&self, entity: Entity) -> Option<Vec2> {
        Some(self.placements.to_world(entity)?.translation)
    }

    /// The scene's first map of tiles.
    pub fn first_map(&self) -> Option<(Entity, &TileGrid)> {
        let (_, map, tiles) = self.maps.iter().min_by_key(|(key, ..)| **key)?;
        Some((map, tiles))
    }

    /// The first map's layout. With no map, tiles count as 16 units from the origin.
    pub fn floor(&self) -> TileLayout {
        match self.first_map() {
            Some((map, tiles)) => tiles.layout(self.position(map).unwrap_or_default()),
            None => TileLayout::new(Vec2::ZERO, UVec2::ZERO, Vec2::splat(16.0)),
        }
    }

    /// The one actor that is selected, if just one is named and that exists.
    pub fn single(&self, selector: Selector) -> Option<Entity> {
        match selector.target {
            Target::Own => Some(selector.owner),
            Target::Other => selector.other.filter(|&other| self.keys.contains(other)),
            Target::Parent => self.parents.get(selector.owner).ok().map(ChildOf::parent),
            Target::Id(id) => self.roster.find(id),
            _ => None,
        }
    }

    /// Whether an actor is one of those selected.
    pub fn matches(&self, selector: Selector, entity: Entity) -> bool {
        match selector.target {
            Target::Any => true,
            Target::Tag(tag) => self.tags.has(entity, tag),
            Target::Listed(actors) => actors.contains(&entity),
            _ => self.single(selector) == Some(entity),
        }
    }
}
