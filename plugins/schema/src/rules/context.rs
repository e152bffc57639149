//! What a condition or a command runs with.

use std::borrow::Cow;
use std::time::Duration;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Random, RandomStream, SpawnKey, Text, Value, Variables};

use super::cache::{RuleCache, Work};
use super::index::ActorChanges;
use super::locals::Local;
use super::run::{Run, Wait};
use crate::expression::{
    Assignment, Direct, Expression, Holder, Operation, RuleError, RuleResult, Scope, Variable,
    actor_value, brief,
};

pub(crate) const RANDOM_STREAM: &str = "rules";

/// The world, as one run of one rule sees it.
#[non_exhaustive]
pub struct RuleContext<'a> {
    /// The rule's `self`.
    pub owner: Entity,
    /// The rule's `other`. It may have been despawned.
    pub other: Option<Entity>,
    /// Where the rule stands.
    pub run: Run,
    /// Set it after doing what can set off more rules in this tick, so that an endless chain is named.
    pub is_dirty: bool,
    /// What has gone wrong without stopping the rule. The interpreter reports it.
    pub faults: Vec<RuleError>,
    /// While rules are traced, the values that the latest word has read and changed.
    pub notes: Option<Vec<String>>,
    pub(super) world: &'a mut World,
    pub(super) cache: &'a mut RuleCache,
    /// The game's variables while they are out of the world, and whether they have changed since.
    /// Looking a resource up costs as much as a small expression does.
    lifted: Option<(Variables, bool)>,
    /// During a dry run, whether it has depended on chance.
    guess: Option<bool>,
}

impl<'a> RuleContext<'a> {
    /// A context that serves one rule after another.
    pub fn new(world: &'a mut World, cache: &'a mut RuleCache) -> Self {
        world.resource_mut::<ActorChanges>().readers += 1;
        cache.index.clear();
        cache.large_parts = None;
        cache.work = Work::allowing(Work::PER_RULE);
        Self {
            owner: Entity::PLACEHOLDER,
            other: None,
            run: Run::default(),
            is_dirty: false,
            faults: Vec::new(),
            notes: None,
            world,
            cache,
            lifted: None,
            guess: None,
        }
    }

    /// The world. Its commands are flushed after each of the rule's.
    pub fn world(&mut self) -> &mut World {
        if let Some((variables, has_changed)) = self.lifted.take() {
            let mut own = self.world.resource_mut::<Variables>();
            *own.bypass_change_detection() = variables;
            if has_changed {
                own.set_changed();
            }
        }
        self.world
    }

    /// An entity, if it still exists.
    #[inline]
    pub fn entity(&self, entity: Entity) -> Option<EntityRef<'_>> {
        self.world.get_entity(entity).ok()
    }

    /// One of an entity's components.
    #[inline]
    pub fn component<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.world.get(entity)
    }

    /// Like [`Self::component`], to change it.
    #[inline]
    pub fn component_mut<C: Component<Mutability = Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Option<Mut<'_, C>> {
        self.world.get_mut(entity)
    }

    /// The count of the rule's work. Spend on it for what takes long.
    #[inline]
    pub fn work(&mut self) -> &mut Work {
        &mut self.cache.work
    }

    /// Reports something that went wrong in play, and lets the rule go on.
    pub fn fault(&mut self, code: &'static str, cause: impl std::fmt::Display) {
        if !self.faults.iter().any(|fault| fault.code() == code) {
            self.faults.push(RuleError::new(code, cause));
        }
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

    /// The stream of random numbers that rules draw from. In a dry run it is a copy.
    pub fn random(&mut self) -> &mut RandomStream {
        let random = self.world.resource_mut::<Random>().into_inner();
        match &mut self.guess {
            None => random.stream(RANDOM_STREAM),
            Some(has_guessed) => {
                *has_guessed = true;
                self.cache.random.insert(random.copy_of(RANDOM_STREAM))
            }
        }
    }

    /// Asks something without drawing at random. Gives `None` if the answer depended on chance.
    pub fn dry_run<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outer = self.guess.replace(false);
        let answer = ask(self);
        self.cache.random = None;
        let has_guessed = std::mem::replace(&mut self.guess, outer) == Some(true);
        (!has_guessed).then_some(answer)
    }

    #[inline]
    fn lift(&mut self) -> &mut (Variables, bool) {
        self.lifted.get_or_insert_with(|| {
            let mut own = self.world.resource_mut::<Variables>();
            (std::mem::take(own.bypass_change_detection()), false)
        })
    }

    /// Follow it with [`Self::keep_draws`] if an expression is worked out in it.
    #[inline]
    pub(super) fn scope(&mut self, calls_game: bool) -> Scope<'_> {
        if calls_game {
            self.world();
        } else {
            self.lift();
        }
        Scope {
            world: self.world,
            variables: match &self.lifted {
                Some((variables, _)) => variables,
                None => self.world.resource(),
            },
            locals: &self.run.locals,
            owner: self.owner,
            other: self.other,
            cache: self.cache,
        }
    }

    #[inline]
    fn keep_draws(&mut self) {
        if self.cache.random.is_some() {
            self.store_draws();
        }
    }

    fn store_draws(&mut self) {
        match (self.cache.random.take(), &mut self.guess) {
            (Some(stream), None) => *self.random() = stream,
            (_, guess) => *guess = guess.map(|_| true),
        }
    }

    #[cold]
    fn note_parts(&mut self, expression: &Expression) {
        let work = self.cache.work;
        let parts = expression.explain_in(&mut self.scope(true));
        (self.cache.work, self.cache.random) = (work, None);
        let notes = self.notes.get_or_insert_default();
        for part in parts {
            if !notes.contains(&part) {
                notes.push(part);
            }
        }
    }

    /// Works out an expression.
    #[inline]
    pub fn value(&mut self, expression: &Expression) -> RuleResult<Value> {
        if self.notes.is_some() {
            self.note_parts(expression);
        }
        let mut scope = self.scope(expression.compiled().calls_game);
        let value = expression.evaluate_in(&mut scope).map(Cow::into_owned);
        self.keep_draws();
        value
    }

    /// Whether an expression is true: not 0, not empty, and not an actor that is gone.
    #[inline]
    pub fn is_true(&mut self, expression: &Expression) -> RuleResult<bool> {
        if self.notes.is_some() {
            self.note_parts(expression);
        }
        let is_true = expression.is_true_in(&mut self.scope(expression.compiled().calls_game));
        self.keep_draws();
        is_true
    }

    /// A variable's value: of several actors, the first's.
    pub fn variable(&mut self, variable: &Variable) -> RuleResult<Value> {
        self.value(&variable.0)
    }

    /// Sets a variable: of several actors, that of each.
    pub fn set(&mut self, variable: &Variable, value: &Value) -> RuleResult {
        self.change(variable, Operation::Set, value)
    }

    /// Works out an assignment's value, and changes its variable by that.
    #[inline]
    pub fn assign(&mut self, assignment: &Assignment) -> RuleResult {
        if self.notes.is_none()
            && let Some(number) = assignment.value.whole_in(&mut self.scope(false))
        {
            return self.change(
                &assignment.variable,
                assignment.operation,
                &Value::Whole(number),
            );
        }
        let value = self.value(&assignment.value)?;
        self.change(&assignment.variable, assignment.operation, &value)
    }

    #[inline]
    fn change(&mut self, variable: &Variable, operation: Operation, value: &Value) -> RuleResult {
        let outcome = if self.notes.is_some() {
            self.change_and_note(variable, operation, value)
        } else {
            self.change_quietly(variable, operation, value)
        };
        outcome.map_err(|error| variable.0.locate(error))
    }

    #[cold]
    fn change_and_note(
        &mut self,
        variable: &Variable,
        operation: Operation,
        value: &Value,
    ) -> RuleResult {
        let peek = |context: &mut Self| {
            let work = context.cache.work;
            let value = variable
                .0
                .evaluate_in(&mut context.scope(true))
                .map(|it| brief(&it));
            (context.cache.work, context.cache.random) = (work, None);
            value.unwrap_or_else(|_| "nothing".into())
        };
        let before = peek(self);
        self.change_quietly(variable, operation, value)?;
        let note = format!("{}: {before} -> {}", variable.0.written(), peek(self));
        self.notes.get_or_insert_default().push(note);
        Ok(())
    }

    #[inline]
    fn change_quietly(
        &mut self,
        variable: &Variable,
        operation: Operation,
        value: &Value,
    ) -> RuleResult {
        let change = Change {
            operation,
            keys: &[],
            value,
        };
        match variable.direct() {
            Some(Direct::Local(slot)) => self.change_local(Local(slot), change),
            Some(Direct::Game(name)) => self.change_games(name, change),
            Some(Direct::Own(name)) => self.change_actors(self.owner, name, change),
            None => self.find_and_change(variable, change),
        }
    }

    fn find_and_change(&mut self, variable: &Variable, change: Change) -> RuleResult {
        let compiled = variable.0.compiled();
        let location = variable.locate(&mut self.scope(compiled.calls_game));
        self.keep_draws();
        let location = location?;
        let keys = &location.keys;
        let change = Change { keys, ..change };
        self.cache.work.spend(8 * keys.len() as u64)?;
        match &location.holder {
            Holder::Local(slot) => self.change_local(Local(*slot), change),
            Holder::Game(name) => self.change_games(name, change),
            Holder::Actors(actors, name) => {
                self.cache.work.spend(4 * actors.len() as u64)?;
                (actors.iter()).try_for_each(|&actor| self.change_actors(actor, name, change))
            }
            Holder::None => Ok(()),
        }
    }

    #[inline]
    fn change_local(&mut self, local: Local, change: Change) -> RuleResult {
        change.apply(self.run.local_mut(local), &mut self.cache.work)
    }

    #[inline]
    fn change_games(&mut self, name: &Text, change: Change) -> RuleResult {
        self.is_dirty = true;
        let mut work = self.cache.work;
        let (variables, has_changed) = self.lift();
        *has_changed = true;
        let outcome = variables.change(name, |variable| change.apply(variable, &mut work));
        self.cache.work = work;
        outcome
    }

    #[inline]
    fn change_actors(&mut self, actor: Entity, name: &Text, change: Change) -> RuleResult {
        self.is_dirty = true;
        let Some(mut own) = self.world.get_mut::<ActorVariables>(actor) else {
            return self.change_first_of_actors(actor, name, change);
        };
        let (before, after) = own.change(name, |variable| {
            let before = variable.size();
            change
                .apply(variable, &mut self.cache.work)
                .map(|()| (before, variable.size()))
        })?;
        self.note_growth(before, after)
    }

    #[cold]
    fn change_first_of_actors(&mut self, actor: Entity, name: &Text, change: Change) -> RuleResult {
        let Ok(mut entity) = self.world().get_entity_mut(actor) else {
            return Ok(());
        };
        entity.insert(ActorVariables::default());
        self.change_actors(actor, name, change)
    }

    /// An actor as a value. `None` gives nobody, which is false.
    pub fn actor_value(&self, actor: Option<Entity>) -> Value {
        actor_value(self.world, actor)
    }
}

impl Drop for RuleContext<'_> {
    fn drop(&mut self) {
        let mut changes = self.world().resource_mut::<ActorChanges>();
        changes.readers -= 1;
        if changes.readers == 0 {
            changes.log.clear();
        }
    }
}

#[derive(Clone, Copy)]
struct Change<'c> {
    operation: Operation,
    keys: &'c [Value],
    value: &'c Value,
}

impl Change<'_> {
    #[inline]
    fn apply(self, variable: &mut Value, work: &mut Work) -> RuleResult {
        self.operation.apply(variable, self.keys, self.value, work)
    }
}
