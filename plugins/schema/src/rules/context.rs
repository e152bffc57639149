//! What a condition or a command runs with.

use std::time::Duration;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use glyphstage_core::rand::RngExt;
use glyphstage_core::{ActorVariables, Fault, Faults, Random, RandomStream, SpawnKey, Variables};

use super::lookup::{ActorLookup, Selector};
use super::operands::{Operand, Place, Target, Variable};
use super::run::{Run, Wait};

/// The cached queries of a [`RuleContext`].
pub type LookupState = SystemState<ActorLookup<'static, 'static>>;

/// The world, as one run of one rule sees it.
#[non_exhaustive]
pub struct RuleContext<'a> {
    /// The world. Its commands are flushed after each of the rule's.
    pub world: &'a mut World,
    /// The rule's `self`.
    pub owner: Entity,
    /// The rule's `other`. It may have been despawned.
    pub other: Option<Entity>,
    /// Where the rule stands.
    pub run: Run,
    /// The rule is only being asked whether it could run, so a condition must change nothing.
    pub is_dry_run: bool,
    /// Set it after doing what can set off more rules in this tick, so that an endless chain is named.
    pub is_dirty: bool,
    /// Set it to stop the rule for the rest of the scene, and say which limit it has gone past.
    pub limit_error: Option<String>,
    title: &'a str,
    lookup: &'a mut LookupState,
}

impl<'a> RuleContext<'a> {
    /// A context for the start of a rule that messages call `title`.
    pub fn new(
        world: &'a mut World,
        lookup: &'a mut LookupState,
        title: &'a str,
        owner: Entity,
        other: Option<Entity>,
    ) -> Self {
        Self {
            run: Run {
                other: other.and_then(|other| world.get(other).copied()),
                ..default()
            },
            world,
            owner,
            other,
            is_dry_run: false,
            is_dirty: false,
            limit_error: None,
            title,
            lookup,
        }
    }

    /// Reports something that went wrong in play, under the rule's name.
    pub fn fault(&mut self, code: &'static str, cause: impl Into<String>) {
        let fault = Fault::new(code, self.title, cause);
        self.world.resource_mut::<Faults>().report(fault);
    }

    /// Has the rule wait for some time after this command.
    pub fn wait(&mut self, time: Duration) {
        self.run.wait = Some(Wait::Time(time));
    }

    /// Has the rule wait until this command [is done](super::RuleCommand::is_done).
    ///
    /// `entities` is all that the wait remembers, and can be empty. A save holds it.
    pub fn wait_until_done(&mut self, entities: &[Entity]) {
        let keys = entities
            .iter()
            .filter_map(|&entity| self.world.get(entity).copied());
        self.run.wait = Some(Wait::Command(keys.collect()));
    }

    /// The keys of the entities that [`Self::wait_until_done`] was given.
    pub fn awaited(&self) -> &[SpawnKey] {
        match &self.run.wait {
            Some(Wait::Command(keys)) => keys,
            _ => &[],
        }
    }

    /// The stream of random numbers that rules draw from.
    pub fn random(&mut self) -> &mut RandomStream {
        self.world
            .resource_mut::<Random>()
            .into_inner()
            .stream("rules")
    }

    /// Asks the [`ActorLookup`] something.
    pub fn look_up<T: Default>(&mut self, ask: impl FnOnce(&ActorLookup) -> T) -> T {
        let lookup = self.lookup.get(self.world);
        lookup.map(|lookup| ask(&lookup)).unwrap_or_default()
    }

    /// A target as this rule means it.
    pub fn select<'t>(&self, target: &'t Target) -> Selector<'t> {
        Selector::new(target, self.owner, self.other)
    }

    /// The actors of a target in spawn order. A tag stands only for those that are enabled.
    pub fn actors(&mut self, target: &Target) -> Vec<Entity> {
        let selector = self.select(target);
        self.look_up(|lookup| lookup.actors(selector))
    }

    /// Like [`Self::actors`], with all that are disabled.
    pub fn all_actors(&mut self, target: &Target) -> Vec<Entity> {
        let selector = self.select(target);
        self.look_up(|lookup| lookup.all(selector))
    }

    /// Like [`Self::actors`], with none that is disabled.
    pub fn enabled_actors(&mut self, target: &Target) -> Vec<Entity> {
        let mut actors = self.all_actors(target);
        self.look_up(|lookup| actors.retain(|&actor| lookup.is_enabled(actor)));
        actors
    }

    /// Changes each of a target's [actors](Self::actors).
    pub fn for_each(&mut self, target: &Target, change: impl FnMut(&mut EntityWorldMut)) {
        let actors = self.actors(target);
        self.for_each_of(&actors, change);
    }

    /// Changes each of these entities that still exists when its turn comes.
    pub fn for_each_of(
        &mut self,
        entities: &[Entity],
        mut change: impl FnMut(&mut EntityWorldMut),
    ) {
        for &entity in entities {
            if let Ok(mut entity) = self.world.get_entity_mut(entity) {
                change(&mut entity);
            }
            self.world.flush();
        }
    }

    /// An entity's position in the world.
    pub fn position(&mut self, entity: Entity) -> Option<Vec2> {
        self.look_up(|lookup| lookup.position(entity))
    }

    /// Of a target's actors the one that is nearest to the rule's owner, and its position.
    pub fn nearest(&mut self, target: &Target) -> Option<(Entity, Vec2)> {
        let selector = self.select(target);
        self.look_up(|lookup| {
            let here = lookup.position(selector.owner).unwrap_or_default();
            let actors = lookup.actors(selector).into_iter();
            let placed = actors.filter_map(|actor| Some((actor, lookup.position(actor)?)));
            placed.min_by(|a, b| {
                a.1.distance_squared(here)
                    .total_cmp(&b.1.distance_squared(here))
            })
        })
    }

    /// Each pair of one of `who` and another of `target` whose centres are within a distance.
    pub fn pairs_within(
        &mut self,
        who: &Target,
        target: &Target,
        distance: f32,
    ) -> impl Iterator<Item = [(Entity, Vec2); 2]> + use<> {
        let placed = [self.actors(who), self.enabled_actors(target)].map(|actors| {
            let place = |lookup: &ActorLookup, actor| Some((actor, lookup.position(actor)?));
            self.look_up(|lookup| {
                actors
                    .iter()
                    .filter_map(|&actor| place(lookup, actor))
                    .collect::<Vec<_>>()
            })
        });
        let [actors, targets] = placed;
        let count = targets.len();
        (0..actors.len() * count)
            .map(move |index| [actors[index / count], targets[index % count]])
            .filter(move |[a, b]| a.0 != b.0 && a.1.distance(b.1) <= distance)
    }

    /// Where a place is, unless it is an actor that is not there.
    pub fn point(&mut self, place: &Place) -> Option<Vec2> {
        match place {
            Place::Actor(target) => self.nearest(target).map(|(_, at)| at),
            Place::Tile(cell) => self.look_up(|lookup| Some(lookup.floor().center_of(*cell))),
            Place::At(at) => Some(*at),
        }
    }

    /// A variable's value: of several actors, the first's.
    pub fn variable(&mut self, variable: &Variable) -> i64 {
        let (owner, other) = (self.owner, self.other);
        self.look_up(|lookup| lookup.variable(variable, owner, other))
    }

    /// Changes a variable: of several actors, that of each.
    pub fn change_variable(&mut self, variable: &Variable, change: impl Fn(i64) -> i64) {
        let name = &variable.name;
        let apply = |variables: &mut Variables| variables.set(name, change(variables.get(name)));
        self.is_dirty = true;
        match &variable.holder {
            Some(holder) => self.for_each(holder, |actor| {
                apply(&mut actor.entry::<ActorVariables>().or_default().get_mut());
            }),
            None => apply(&mut self.world.resource_mut()),
        }
    }

    /// Works out a value.
    pub fn value(&mut self, operand: &Operand) -> i64 {
        match operand {
            Operand::Number(number) => *number,
            Operand::Variable(variable) => self.variable(variable),
            Operand::Between(least, _) if self.is_dry_run => *least,
            Operand::Between(least, most) => self.random().random_range(*least..=*most),
            Operand::Count(who) => self.enabled_actors(who).len() as i64,
        }
    }
}
