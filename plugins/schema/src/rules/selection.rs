//! The actors and the places that a running rule's nouns stand for.

use std::borrow::Cow;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, TileLayout, Value, placement_of};

use super::context::RuleContext;
use super::index::{ActorChanges, has_tag};
use super::lookup::Selector;
use super::operands::{Place, Target};
use crate::expression::RuleResult;

/// The steps that a command counts for each actor that it changes.
const STEPS_PER_ACTOR: u64 = 32;

/// Actors and places.
impl RuleContext<'_> {
    /// A target with nothing left to work out.
    #[inline]
    pub fn resolve<'t>(&mut self, target: &'t Target) -> RuleResult<Cow<'t, Target>> {
        let Target::Computed(expression) = target else {
            return Ok(Cow::Borrowed(target));
        };
        if let Some(named) = expression.as_target() {
            return Ok(Cow::Borrowed(named));
        }
        let value = self.value(expression)?;
        (self.target_of(&value).map(Cow::Owned)).map_err(|error| expression.locate(error))
    }

    fn target_of(&mut self, value: &Value) -> RuleResult<Target> {
        if let Some(text) = value.as_text() {
            return Ok(Target::parse(text));
        }
        let mut actors = Vec::new();
        self.scope(false).actors_of(value, &mut actors)?;
        Ok(Target::Listed(actors))
    }

    /// A place with nothing left to work out.
    pub fn resolve_place<'p>(&mut self, place: &'p Place) -> RuleResult<Cow<'p, Place>> {
        let value = match place {
            Place::Computed(value) => self.get(value)?,
            Place::Actor(Target::Computed(it)) if it.as_target().is_none() => self.value(it)?,
            _ => return Ok(Cow::Borrowed(place)),
        };
        let Some(record) = value.as_record() else {
            return Ok(Cow::Owned(Place::Actor(self.target_of(&value)?)));
        };
        let index = |name| u32::try_from(record.get(name)?.as_whole()?).ok();
        if let (Some(column), Some(row), None) = (index("column"), index("row"), record.get("x")) {
            return Ok(Cow::Owned(Place::Tile(uvec2(column, row))));
        }
        let point = self.scope(false).place_of(&value)?.unwrap_or_default();
        Ok(Cow::Owned(Place::At(point.1)))
    }

    /// The actors of a target in spawn order, or in its list's. A tag stands only for those that are enabled.
    pub fn actors(&mut self, target: &Target) -> RuleResult<Vec<Entity>> {
        let actors: Vec<_> = match &*self.resolve(target)? {
            Target::Tag(tag) => self.cache.index.enabled(self.world, tag).collect(),
            Target::Listed(actors) => actors.clone(),
            single => {
                Vec::from_iter(Selector::new(single, self.owner, self.other).single(self.world))
            }
        };
        self.work().spend(STEPS_PER_ACTOR * actors.len() as u64)?;
        Ok(actors)
    }

    /// Like [`Self::actors`], with all that are disabled.
    pub fn all_actors(&mut self, target: &Target) -> RuleResult<Vec<Entity>> {
        match &*self.resolve(target)? {
            Target::Tag(tag) => {
                let all = self.cache.index.all(self.world, tag);
                self.actors(&Target::Listed(all))
            }
            others => self.actors(others),
        }
    }

    /// How many of a target's actors are there and enabled.
    pub fn count(&mut self, target: &Target) -> RuleResult<usize> {
        Ok(match &*self.resolve(target)? {
            Target::Tag(tag) => self.cache.index.enabled(self.world, tag).len(),
            others => self
                .actors(others)?
                .into_iter()
                .filter(|&it| self.is_enabled(it))
                .count(),
        })
    }

    /// Whether an entity exists and is not disabled.
    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.entity(entity)
            .is_some_and(|it| !it.contains::<Disabled>())
    }

    /// Whether an entity has a tag.
    pub fn has_tag(&self, entity: Entity, tag: &str) -> bool {
        self.entity(entity).is_some_and(|it| has_tag(it, tag))
    }

    /// Whether an actor is one of a [resolved](Self::resolve) target's.
    pub fn matches(&self, target: &Target, entity: Entity) -> bool {
        match target {
            Target::Any => true,
            Target::Tag(tag) => self.has_tag(entity, tag),
            Target::Listed(actors) => actors.contains(&entity),
            _ => Selector::new(target, self.owner, self.other).single(self.world) == Some(entity),
        }
    }

    /// Changes each of a target's [actors](Self::actors).
    pub fn for_each(
        &mut self,
        target: &Target,
        change: impl FnMut(&mut EntityWorldMut),
    ) -> RuleResult {
        let actors = self.actors(target)?;
        self.for_each_of(&actors, change);
        Ok(())
    }

    /// Changes each of these entities that still exists when its turn comes.
    pub fn for_each_of(
        &mut self,
        entities: &[Entity],
        mut change: impl FnMut(&mut EntityWorldMut),
    ) {
        for &entity in entities {
            if let Ok(mut entity) = self.world().get_entity_mut(entity) {
                change(&mut entity);
            }
            self.world.flush();
        }
    }

    /// Has later rules in this tick see that an actor's tags or place were changed where they lie.
    pub fn note_change(&mut self, actor: Entity) {
        let change = self.component::<SpawnKey>(actor).map(|&key| (key, actor));
        self.world.resource_mut::<ActorChanges>().log.extend(change);
    }

    /// Like [`Self::note_change`], for when any actor may have changed.
    pub fn note_any_change(&mut self) {
        self.cache.index.clear();
    }

    /// An entity's position in the world.
    pub fn position(&self, entity: Entity) -> Option<Vec2> {
        Some(placement_of(self.world, entity)?.translation)
    }

    /// The scene's maps of tiles, in order.
    pub fn maps(&mut self) -> &[Entity] {
        self.cache.index.maps(self.world)
    }

    /// The first map's layout. With no map, tiles count as 16 units from the origin.
    pub fn floor(&mut self) -> TileLayout {
        self.cache.index.floor(self.world)
    }

    /// The enabled actors whose centres are in a block of the [floor](Self::floor)'s cells, in spawn order.
    pub fn actors_in_cells(&mut self, first: IVec2, size: UVec2) -> Vec<Entity> {
        self.cache.index.in_block(self.world, first, size)
    }

    /// Of a target's actors the one that is nearest to the rule's owner, and its position.
    pub fn nearest(&mut self, target: &Target) -> RuleResult<Option<(Entity, Vec2)>> {
        let target = self.resolve(target)?;
        let mut scope = self.scope(true);
        Ok(match &*target {
            Target::Listed(actors) => scope.nearest_of(actors, scope.here()),
            named => scope.nearest(named),
        })
    }

    /// Whether `test` holds for some pair of one of `who` and another of `target` whose centres are
    /// within a distance. It must change nothing.
    pub fn any_pair_within(
        &mut self,
        [who, target]: [&Target; 2],
        distance: f32,
        mut test: impl FnMut(&mut World, [(Entity, Vec2); 2]) -> bool,
    ) -> RuleResult<bool> {
        let (actors, target) = (self.actors(who)?, self.resolve(target)?);
        let mut listed = Vec::new();
        if !matches!(*target, Target::Tag(_)) {
            let others = self
                .actors(&target)?
                .into_iter()
                .filter(|&it| self.is_enabled(it));
            listed.extend(others.filter_map(|it| Some((it, self.position(it)?))));
        }
        self.world();
        for actor in actors {
            let Some(at) = self.position(actor) else {
                continue;
            };
            let mut tries = 0;
            let tagged = match &*target {
                Target::Tag(tag) => Some(self.cache.index.placed(self.world, tag)),
                _ => None,
            };
            let near = listed
                .iter()
                .copied()
                .filter(|it| it.1.distance(at) <= distance);
            let mut others = near.chain(tagged.into_iter().flat_map(|it| it.within(at, distance)));
            let is_found = others.any(|other| {
                tries += 1;
                other.0 != actor && test(self.world, [(actor, at), other])
            });
            drop(others);
            self.work().spend(STEPS_PER_ACTOR * tries)?;
            if is_found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where a place is, unless it is an actor that is not there.
    pub fn point(&mut self, place: &Place) -> RuleResult<Option<Vec2>> {
        Ok(match &*self.resolve_place(place)? {
            Place::Actor(target) => self.nearest(target)?.map(|(_, at)| at),
            Place::Tile(cell) => Some(self.floor().center_of(*cell)),
            Place::At(at) => Some(*at),
            Place::Computed(_) => None,
        })
    }
}
