//! What a function is given.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{List, Random, RandomStream, Text, TileLayout, Value};

use crate::expression::code::{Code, Op};
use crate::expression::evaluate::{absent, actor_value, is_true, whole_of};
use crate::expression::operators::newly_nested;
use crate::expression::{Kinds, RuleResult, Scope};
use crate::rules::{RANDOM_STREAM, Target};

/// One call of a function. An argument is worked out when it is asked for, so ask for each once.
pub struct FunctionCall<'c, 'a> {
    pub(super) scope: &'c mut Scope<'a>,
    arguments: &'a [Code],
}

impl<'c, 'a> FunctionCall<'c, 'a> {
    #[inline]
    pub(in crate::expression) fn new(scope: &'c mut Scope<'a>, arguments: &'a [Code]) -> Self {
        Self { scope, arguments }
    }

    /// The world, to read.
    pub fn world(&self) -> &'a World {
        self.scope.world
    }

    /// How many arguments are given.
    pub fn count(&self) -> usize {
        self.arguments.len()
    }

    /// An argument of any kind, counted from 0.
    #[inline]
    pub fn value(&mut self, index: usize) -> RuleResult<Cow<'a, Value>> {
        match self.arguments.get(index) {
            Some(argument) => argument.evaluate(self.scope),
            None => Err("an argument is missing".into()),
        }
    }

    /// Reads an argument with one of these methods only if it is given, as in
    /// `call.optional(1, FunctionCall::whole)`.
    pub fn optional<T>(
        &mut self,
        index: usize,
        read: fn(&mut Self, usize) -> RuleResult<T>,
    ) -> RuleResult<Option<T>> {
        (index < self.count())
            .then(|| read(self, index))
            .transpose()
    }

    /// A number of either kind.
    pub fn number(&mut self, index: usize) -> RuleResult<f64> {
        let value = self.value(index)?;
        value
            .as_number()
            .ok_or_else(|| Kinds::NUMBER.refuse(&value))
    }

    /// A number with no fraction.
    pub fn whole(&mut self, index: usize) -> RuleResult<i64> {
        whole_of(&*self.value(index)?)
    }

    /// A text.
    pub fn text(&mut self, index: usize) -> RuleResult<Text> {
        match self.value(index)?.into_owned() {
            Value::Text(text) => self.spend(text.len()).map(|()| text),
            other => Err(Kinds::TEXT.refuse(&other)),
        }
    }

    /// A list.
    pub fn list(&mut self, index: usize) -> RuleResult<Arc<List>> {
        match self.value(index)?.into_owned() {
            Value::List(list) => self.spend(list.len()).map(|()| list),
            other => Err(Kinds::LIST.refuse(&other)),
        }
    }

    /// The actors that an argument stands for, as far as they still exist.
    pub fn actors(&mut self, index: usize) -> RuleResult<Vec<Entity>> {
        let (value, mut actors) = (self.value(index)?, Vec::new());
        self.scope.actors_of(&value, &mut actors)?;
        Ok(actors)
    }

    /// Where an argument is in the world. Of several actors, the nearest to `self` counts.
    pub fn point(&mut self, index: usize) -> RuleResult<Vec2> {
        Ok(self.place(index)?.1)
    }

    pub(super) fn place(&mut self, index: usize) -> RuleResult<(Option<Entity>, Vec2)> {
        let place = if let Some(target) = self.target(index) {
            self.scope
                .nearest(target)
                .map(|(actor, at)| (Some(actor), at))
        } else {
            let value = self.value(index)?;
            self.scope.place_of(&value)?
        };
        place.ok_or_else(absent)
    }

    /// The actors that an argument names outright.
    pub(super) fn target(&self, index: usize) -> Option<&'a Target> {
        self.arguments.get(index)?.as_target()
    }

    /// What an argument such as `item => item.price` gives for a value.
    pub fn apply(&mut self, index: usize, value: &Value) -> RuleResult<Value> {
        let Some(Op::Lambda(body, cost)) = self.arguments.get(index).map(|it| &it.op) else {
            return Err("expected a function, as in `item => item > 0`".into());
        };
        self.scope.cache.work.spend(*cost)?;
        self.scope.cache.parameters.push(value.clone());
        let result = body.evaluate(self.scope).map(Cow::into_owned);
        self.scope.cache.parameters.pop();
        result
    }

    /// Whether a value counts as true.
    pub fn is_true(&self, value: &Value) -> bool {
        is_true(value, self.world())
    }

    /// An actor as a value. `None` gives nobody, which is false.
    pub fn actor(&self, actor: Option<Entity>) -> Value {
        actor_value(self.world(), actor)
    }

    /// The scene's first map of tiles, if it has one, and the layout that `Tile` counts by.
    pub fn floor(&mut self) -> (Option<Entity>, TileLayout) {
        let index = &mut self.scope.cache.index;
        let first = index.maps(self.scope.world).first().copied();
        (first, index.floor(self.scope.world))
    }

    /// The scene's maps of tiles, in spawn order.
    pub fn maps(&mut self) -> Vec<Entity> {
        self.scope.cache.index.maps(self.scope.world).to_vec()
    }

    /// The stream `rules`. It moves on only for a rule that is really running.
    pub fn random(&mut self) -> &mut RandomStream {
        let copy = || self.scope.world.resource::<Random>().copy_of(RANDOM_STREAM);
        self.scope.cache.random.get_or_insert_with(copy)
    }

    /// Counts going through this many items towards the limit of a rule's work.
    pub fn spend(&mut self, items: usize) -> RuleResult {
        self.scope.cache.work.spend_on_items(items)
    }

    /// Sees that a list which has just been put round other values keeps to the limits.
    pub(super) fn nested(&mut self, value: Value) -> RuleResult<Value> {
        newly_nested(value, &mut self.scope.cache.work)
    }
}
