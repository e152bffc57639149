//! What rules can find out about the world.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_collision::{
    Collider, CollisionBody, CollisionResponse, Contacts, SpatialFilter, SpatialQuery, Terrain,
};
use glyphstage_core::{
    ActorVariables, Placements, Roster, SpawnKey, Tags, TileGrid, TileLayout, Variables,
};
use glyphstage_motion::{ActionMovement, Gate, Motion, Spot};
use glyphstage_scene::reading::Legend;

use super::state::Neighbor;
use super::subjects::{PLAYER, Target, Variable, WALL};

type All<'w, 's, D, F = ()> = Query<'w, 's, D, (F, Allow<Disabled>)>;

#[derive(SystemParam)]
pub(crate) struct Senses<'w, 's> {
    pub(crate) roster: Res<'w, Roster>,
    pub(crate) placements: Placements<'w, 's>,
    variables: Res<'w, Variables>,
    contacts: Contacts<'w, 's>,
    space: SpatialQuery<'w, 's>,
    pub(crate) keys: All<'w, 's, &'static SpawnKey>,
    pub(crate) colliders: Query<'w, 's, &'static Collider>,
    enabled: Query<'w, 's, ()>,
    parents: All<'w, 's, &'static ChildOf>,
    holders: All<'w, 's, &'static ActorVariables>,
    tagged: All<'w, 's, (&'static SpawnKey, Entity, &'static Tags)>,
    players: All<'w, 's, (&'static SpawnKey, Entity), With<ActionMovement>>,
    movers: Query<'w, 's, (), Or<(With<Motion>, With<CollisionBody>)>>,
    gates: Query<'w, 's, &'static Gate>,
    maps: Query<'w, 's, (&'static SpawnKey, Entity, &'static TileGrid)>,
    kinds: Query<'w, 's, (Option<&'static Legend>, Option<&'static Terrain>)>,
}

/// Whose rule is asking, and about whom.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub(crate) target: &'a Target,
    pub(crate) owner: Entity,
    pub(crate) other: Option<Entity>,
}

impl Target {
    pub(crate) fn asked_by(&self, owner: Entity, other: Option<Entity>) -> Question<'_> {
        Question {
            target: self,
            owner,
            other,
        }
    }
}

/// The enabled actors in each cell of the first map.
pub(crate) struct Occupancy(TileLayout, HashMap<IVec2, Vec<Entity>>);

impl Senses<'_, '_> {
    pub(crate) fn is_enabled(&self, entity: Entity) -> bool {
        self.enabled.contains(entity)
    }

    pub(crate) fn position(&self, entity: Entity) -> Option<Vec2> {
        Some(self.placements.to_world(entity)?.translation)
    }

    /// That of the first map. With none, a tile counts as 16 units from the origin.
    pub(crate) fn floor(&self) -> TileLayout {
        match self.maps.iter().min_by_key(|(key, ..)| **key) {
            Some((_, map, tiles)) => tiles.layout(self.position(map).unwrap_or_default()),
            None => TileLayout::new(Vec2::ZERO, UVec2::ZERO, Vec2::splat(16.0)),
        }
    }

    pub(crate) fn first_map(&self) -> Option<Entity> {
        self.maps
            .iter()
            .min_by_key(|(key, ..)| **key)
            .map(|(_, map, _)| map)
    }

    pub(crate) fn point_of(&self, spot: Spot) -> Option<Vec2> {
        match spot {
            Spot::Tile(column, row) => Some(self.floor().center_of(uvec2(column, row))),
            Spot::At(x, y) => Some(vec2(x, y)),
            _ => None,
        }
    }

    fn single(
        &self,
        Question {
            target,
            owner,
            other,
        }: Question,
    ) -> Option<Entity> {
        match target {
            Target::Own => Some(owner),
            Target::Other => other.filter(|&other| self.keys.contains(other)),
            Target::Parent => self.parents.get(owner).ok().map(ChildOf::parent),
            Target::Id(id) => self.roster.find(id),
            Target::Any | Target::Tag(_) => None,
        }
    }

    /// In spawn order, disabled ones too.
    pub(crate) fn all(&self, question: Question) -> Vec<Entity> {
        let Target::Tag(tag) = question.target else {
            return self.single(question).into_iter().collect();
        };
        let tagged = self.tagged.iter().filter(|(.., tags)| tags.contains(tag));
        let mut found: Vec<_> = tagged.map(|(key, entity, _)| (key, entity)).collect();
        if tag == PLAYER {
            found.extend(&self.players);
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|(_, entity)| entity).collect()
    }

    /// Like [`Self::all`], but a tag stands only for those that are enabled.
    pub(crate) fn actors(&self, question: Question) -> Vec<Entity> {
        let mut found = self.all(question);
        if matches!(question.target, Target::Tag(_)) {
            found.retain(|&entity| self.is_enabled(entity));
        }
        found
    }

    pub(crate) fn variable(
        &self,
        variable: &Variable,
        owner: Entity,
        other: Option<Entity>,
    ) -> i64 {
        let Some(holder) = &variable.holder else {
            return self.variables.get(&variable.name);
        };
        let actors = self.actors(holder.asked_by(owner, other));
        let own = actors
            .first()
            .and_then(|&first| self.holders.get(first).ok());
        own.map_or(0, |own| own.get(&variable.name))
    }

    pub(crate) fn has_tag(&self, entity: Entity, tag: &str) -> bool {
        (tag == PLAYER && self.players.contains(entity))
            || self
                .tagged
                .get(entity)
                .is_ok_and(|(.., tags)| tags.contains(tag))
    }

    fn tile_has_tag(&self, map: Entity, cell: UVec2, tag: &str) -> Option<bool> {
        let ((.., tiles), (legend, terrain)) =
            (self.maps.get(map).ok()?, self.kinds.get(map).ok()?);
        let rule = terrain.and_then(|terrain| terrain.rule_at(tiles, cell));
        let is_wall = tag == WALL && rule.is_some_and(|it| it.response == CollisionResponse::Solid);
        Some(is_wall || legend?.is_tagged(tiles.tile(cell)?, tag))
    }

    /// Whether an actor, or a map's cell, is one that is asked about.
    pub(crate) fn matches(&self, question: Question, entity: Entity, cell: Option<UVec2>) -> bool {
        match (question.target, cell) {
            (Target::Any, _) => true,
            (Target::Tag(tag), Some(cell)) => self.tile_has_tag(entity, cell, tag) == Some(true),
            (Target::Tag(tag), None) => self.has_tag(entity, tag),
            _ => self.single(question) == Some(entity),
        }
    }

    /// What an actor's collider is in contact with. A map counts once, however many tiles touch.
    pub(crate) fn touching(&self, actor: Entity, question: Question) -> Vec<(Neighbor, Entity)> {
        let contacts = self
            .contacts
            .of(actor)
            .filter(|it| self.matches(question, it.other, it.cell));
        let neighbor = |other| Some(((*self.keys.get(other).ok()?, None), other));
        let mut found: Vec<_> = contacts.filter_map(|it| neighbor(it.other)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    pub(crate) fn occupancy(&self) -> Occupancy {
        let (floor, mut cells) = (self.floor(), HashMap::<_, Vec<_>>::new());
        for actor in self
            .roster
            .iter()
            .filter(|&it| self.is_enabled(it) && !self.maps.contains(it))
        {
            if let Some(at) = self.position(actor) {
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
        question: Question,
        Occupancy(floor, cells): &Occupancy,
    ) -> Vec<(Neighbor, Entity)> {
        let at = self.position(actor).unwrap_or(Vec2::NAN);
        let (first, size) = (
            floor.along(at).floor().as_ivec2(),
            self.gates.get(actor).map(|it| it.size),
        );
        let sharers: Vec<_> = match size {
            Ok(size) if size != UVec2::ONE => {
                let is_inside = |cell: IVec2| {
                    let within = UVec2::try_from(cell.saturating_sub(first));
                    within.is_ok_and(|it| it.cmplt(size).all())
                };
                cells
                    .iter()
                    .filter(|it| is_inside(*it.0))
                    .flat_map(|it| it.1)
                    .collect()
            }
            _ => cells.get(&first).into_iter().flatten().collect(),
        };
        // To `any`, an actor that can never move is part of the floor.
        let counts = |&other: &Entity| match question.target {
            Target::Any => other != actor && self.movers.contains(other),
            _ => other != actor && self.matches(question, other, None),
        };
        let sharers = sharers.into_iter().copied().filter(counts);
        let sharers = sharers.filter_map(|it| Some(((*self.keys.get(it).ok()?, None), it)));
        let tiles = self.maps.iter().filter_map(|(&key, map, tiles)| {
            let cell = tiles.layout(self.position(map)?).cell_at(at)?;
            let is_tag = matches!(question.target, Target::Tag(_));
            (is_tag && self.matches(question, map, Some(cell)))
                .then_some(((key, Some(cell.into())), map))
        });
        let mut found: Vec<_> = sharers.chain(tiles).collect();
        found.sort_unstable();
        found
    }

    /// Whether nothing solid on these layers lies between two actors.
    pub(crate) fn is_in_sight(&self, [eye, seen]: [Entity; 2], mask: u32) -> bool {
        let Some((from, to)) = self.position(eye).zip(self.position(seen)) else {
            return false;
        };
        let solids = SpatialFilter::default()
            .solid()
            .on_layers(mask)
            .excluding(eye)
            .excluding(seen);
        let line = Dir2::new_and_length(to - from).ok();
        line.is_none_or(|(way, length)| self.space.cast_ray(from, way, length, &solids).is_none())
    }
}
