//! Works out an expression.

use std::borrow::Cow;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Roster, SpawnKey, Text, Value, Variables, placement_of};

use super::code::{Code, FieldName, Op};
use super::explain::brief;
use super::functions::FunctionCall;
use super::operators::{newly_nested, overflow};
use super::{Expression, Kinds, RuleError, RuleResult};
use crate::diagnostics::ErrorMessage;
use crate::rules::{RuleCache, Selector, Target, Work};

/// All that an expression can read.
pub(crate) struct Scope<'a> {
    pub(crate) world: &'a World,
    /// While rules run, these may be out of the world; see [`RuleContext`](crate::RuleContext).
    pub(crate) variables: &'a Variables,
    pub(crate) locals: &'a [Value],
    pub(crate) owner: Entity,
    pub(crate) other: Option<Entity>,
    pub(crate) cache: &'a mut RuleCache,
}

/// Most values are read where they lie.
type Evaluated<'a> = RuleResult<Cow<'a, Value>>;

impl Expression {
    #[inline]
    pub(crate) fn evaluate_in<'a>(&'a self, scope: &mut Scope<'a>) -> Evaluated<'a> {
        let compiled = self.compiled();
        scope.cache.work.count(compiled.cost);
        (compiled.code.evaluate(scope)).map_err(|error| self.locate(error))
    }

    /// Its value if that is a whole number which is quick to find, and otherwise `None`.
    #[inline]
    pub(crate) fn whole_in(&self, scope: &mut Scope) -> Option<i64> {
        let compiled = Some(self.compiled()).filter(|it| it.can_be_whole)?;
        let number = compiled.code.whole(scope)?;
        scope.cache.work.count(compiled.cost);
        Some(number)
    }

    #[inline]
    pub(crate) fn is_true_in<'a>(&'a self, scope: &mut Scope<'a>) -> RuleResult<bool> {
        match self.whole_in(scope) {
            Some(number) => Ok(number != 0),
            None => Ok(is_true(&*self.evaluate_in(scope)?, scope.world)),
        }
    }
}

/// 0, what is empty, and an actor that is gone or disabled are false.
#[inline]
pub fn is_true(value: &Value, world: &World) -> bool {
    match value {
        Value::Whole(number) => *number != 0,
        Value::Decimal(number) => *number != 0.0,
        Value::Text(text) => !text.is_empty(),
        Value::List(list) => !list.is_empty(),
        Value::Record(record) => !record.is_empty(),
        Value::Actor(key) => (world.resource::<Roster>().entity(*key))
            .is_some_and(|actor| world.get::<Disabled>(actor).is_none()),
    }
}

impl Code {
    /// Leaves are read in line, since they are most of any expression.
    #[inline]
    pub(super) fn evaluate<'a>(&'a self, scope: &mut Scope<'a>) -> Evaluated<'a> {
        let found = match &self.op {
            Op::Constant(value) => Some(value),
            Op::Local(slot) => scope.locals.get(*slot),
            Op::Variable(name) => scope.variables.find(name),
            _ => return self.evaluate_branch(scope),
        };
        Ok(Cow::Borrowed(found.unwrap_or(Value::ZERO)))
    }

    fn evaluate_branch<'a>(&'a self, scope: &mut Scope<'a>) -> Evaluated<'a> {
        let outcome = match &self.op {
            Op::Binary(operator, pair) => {
                let left = pair[0].evaluate(scope)?;
                let right = pair[1].evaluate(scope)?;
                if let (&Value::Whole(a), &Value::Whole(b)) = (&*left, &*right)
                    && let Some(result) = operator.on_wholes(a, b)
                {
                    return Ok(Cow::Owned(Value::Whole(result)));
                }
                let result = operator.apply(&left, &right, &mut scope.cache.work);
                result.map(Cow::Owned)
            }
            Op::ActorField(target, field) => {
                let actor = scope.first(target);
                scope.actor_field(actor, field)
            }
            Op::Field(base, field) => {
                let base = base.evaluate(scope)?;
                match &*base {
                    Value::Actor(key) => scope.actor_field(scope.roster().entity(*key), field),
                    _ => part_of(base, |base| field_of(base, &field.name)),
                }
            }
            Op::Index(pair) => {
                let base = pair[0].evaluate(scope)?;
                let index = pair[1].evaluate(scope)?;
                match (&*base, &*index) {
                    (Value::Text(_) | Value::Actor(_), _) => scope.rare_index(&base, &index),
                    _ => part_of(base, |base| item_of(base, &index)),
                }
            }
            Op::Call(function, arguments) => {
                (function.run)(&mut FunctionCall::new(scope, arguments)).map(Cow::Owned)
            }
            _ => self.evaluate_other(scope),
        };
        outcome.map_err(|error| error.within(self.span))
    }

    #[inline(never)]
    fn evaluate_other<'a>(&'a self, scope: &mut Scope<'a>) -> Evaluated<'a> {
        Ok(Cow::Owned(match &self.op {
            Op::Not(operand) => (!operand.is_true(scope)?).into(),
            Op::And(pair) => (pair[0].is_true(scope)? && pair[1].is_true(scope)?).into(),
            Op::Or(pair) => (pair[0].is_true(scope)? || pair[1].is_true(scope)?).into(),
            Op::Conditional(parts) => {
                let [value, condition, otherwise] = &**parts;
                let chosen = if condition.is_true(scope)? {
                    value
                } else {
                    otherwise
                };
                return chosen.evaluate(scope);
            }
            Op::Negate(operand) => negate(&*operand.evaluate(scope)?)?,
            Op::Parameter(index) => scope
                .cache
                .parameters
                .get(*index)
                .cloned()
                .unwrap_or_default(),
            Op::Actors(Target::Tag(tag)) => scope.cache.index.list(scope.world, tag),
            Op::Actors(target) => {
                let actor = scope.first(target);
                actor_value(scope.world, actor)
            }
            Op::VariableOrActor(name) => match scope.variables.find(name) {
                Some(value) => return Ok(Cow::Borrowed(value)),
                None => actor_value(scope.world, scope.roster().find(name)),
            },
            Op::List(items) => newly_nested(
                Value::list(Self::evaluate_all(items, scope)?),
                &mut scope.cache.work,
            )?,
            Op::Record(names, values) => newly_nested(
                Value::record(
                    names
                        .iter()
                        .cloned()
                        .zip(Self::evaluate_all(values, scope)?),
                ),
                &mut scope.cache.work,
            )?,
            _ => return Err("the expression is not valid".into()),
        }))
    }

    fn evaluate_all<'a>(all: &'a [Self], scope: &mut Scope<'a>) -> RuleResult<Vec<Value>> {
        all.iter()
            .map(|code| Ok(code.evaluate(scope)?.into_owned()))
            .collect()
    }

    fn is_true<'a>(&'a self, scope: &mut Scope<'a>) -> RuleResult<bool> {
        Ok(is_true(&*self.evaluate(scope)?, scope.world))
    }
}

pub(super) fn negate(value: &Value) -> RuleResult<Value> {
    match *value {
        Value::Whole(number) => number.checked_neg().map(Value::Whole).ok_or_else(overflow),
        Value::Decimal(number) => Ok((-number).into()),
        _ => Err(Kinds::NUMBER.refuse(value)),
    }
}

/// No actor has the default key, so that stands for nobody.
pub(crate) fn actor_value(world: &World, actor: Option<Entity>) -> Value {
    let key = actor.and_then(|actor| world.get::<SpawnKey>(actor));
    Value::Actor(key.copied().unwrap_or_default())
}

#[inline]
fn part_of(
    whole: Cow<'_, Value>,
    find: impl FnOnce(&Value) -> RuleResult<&Value>,
) -> Evaluated<'_> {
    match whole {
        Cow::Borrowed(whole) => find(whole).map(Cow::Borrowed),
        Cow::Owned(whole) => find(&whole).cloned().map(Cow::Owned),
    }
}

#[inline]
pub(super) fn field_of<'v>(base: &'v Value, name: &Text) -> RuleResult<&'v Value> {
    let found = base.as_record().and_then(|record| record.find(name));
    found.ok_or_else(|| missing_field(base, name))
}

#[cold]
fn missing_field(base: &Value, name: &str) -> RuleError {
    let Some(record) = base.as_record() else {
        return (Kinds::RECORD | Kinds::ACTOR).refuse(base);
    };
    let message = ErrorMessage::new("unknown-field", format_args!("there is no field `{name}`"));
    let names = record.iter().map(|(name, _)| &**name);
    RuleError::new("unknown-field", message.suggesting(name, names))
}

#[inline]
pub(super) fn item_of<'v>(base: &'v Value, index: &Value) -> RuleResult<&'v Value> {
    match (base, index) {
        (Value::Record(_), Value::Text(name)) => field_of(base, name),
        (Value::List(items), _) => Ok(&items[position(index, items.len())?]),
        (Value::Record(_), _) => Err(Kinds::TEXT.refuse(index)),
        _ => Err((Kinds::LIST | Kinds::RECORD).refuse(base)),
    }
}

pub(super) fn whole_of(value: &Value) -> RuleResult<i64> {
    value.as_whole().ok_or_else(|| match value {
        Value::Decimal(_) => format!("expected a whole number, and not {}", brief(value)).into(),
        _ => Kinds::NUMBER.refuse(value),
    })
}

/// An index that is less than `length`.
#[inline]
pub(super) fn position(index: &Value, length: usize) -> RuleResult<usize> {
    let index = whole_of(index)?;
    let within = usize::try_from(index).ok().filter(|&index| index < length);
    within.ok_or_else(|| {
        let cause = format_args!("the index {index} is out of range for a length of {length}");
        RuleError::new("out-of-range", cause)
    })
}

impl<'a> Scope<'a> {
    /// For a text that is shown, or a test. Nothing that it draws at random is kept.
    pub(super) fn outside_rules(
        world: &'a World,
        owner: Option<Entity>,
        cache: &'a mut RuleCache,
    ) -> Self {
        cache.work = Work::allowing(Work::PER_RULE);
        Self {
            world,
            variables: world.resource(),
            locals: &[],
            owner: owner.unwrap_or(Entity::PLACEHOLDER),
            other: None,
            cache,
        }
    }

    fn roster(&self) -> &'a Roster {
        self.world.resource()
    }

    /// The first of the actors that a target names outright.
    #[inline]
    pub(crate) fn first(&mut self, target: &Target) -> Option<Entity> {
        match target {
            Target::Own => Some(self.owner),
            Target::Tag(tag) => self.cache.index.enabled(self.world, tag).next(),
            _ => Selector::new(target, self.owner, self.other).single(self.world),
        }
    }

    #[inline]
    fn actor_field(&self, actor: Option<Entity>, field: &FieldName) -> Evaluated<'a> {
        let own = actor.and_then(|actor| self.world.get::<ActorVariables>(actor));
        match own.and_then(|own| own.find(&field.name)) {
            Some(value) => Ok(Cow::Borrowed(value)),
            None => self.built_in_field(actor, field),
        }
    }

    fn built_in_field(&self, actor: Option<Entity>, field: &FieldName) -> Evaluated<'a> {
        let actor = actor.filter(|&actor| self.world.get_entity(actor).is_ok());
        let read = actor.zip(field.built_in);
        match read.and_then(|(actor, read)| read(self.world, actor)) {
            Some(value) => Ok(Cow::Owned(value)),
            None if field.is_variable => Ok(Cow::Borrowed(Value::ZERO)),
            None if actor.is_none() => Err(absent()),
            None => Err(RuleError::new(
                "unknown-field",
                format_args!("the actor has no `{}`", field.name),
            )),
        }
    }

    /// A character of a text, or a variable of an actor by its name.
    fn rare_index(&mut self, base: &Value, index: &Value) -> Evaluated<'a> {
        match (base, index) {
            (Value::Text(text), _) => {
                self.cache.work.spend_on_items(text.len())?;
                let characters = super::functions::characters(text);
                Ok(Cow::Owned(
                    characters[position(index, characters.len())?].into(),
                ))
            }
            (Value::Actor(key), Value::Text(name)) => {
                let field = FieldName {
                    name: name.clone(),
                    built_in: None,
                    is_variable: true,
                };
                self.actor_field(self.roster().entity(*key), &field)
            }
            _ => Err(Kinds::TEXT.refuse(index)),
        }
    }

    /// The actors that a value stands for and that still exist. The 0 of an unset variable is none.
    pub(crate) fn actors_of(&mut self, value: &Value, found: &mut Vec<Entity>) -> RuleResult {
        self.cache.work.spend(1)?;
        match value {
            Value::Actor(key) => found.extend(self.roster().entity(*key)),
            Value::Text(text) => match Target::parse(text) {
                Target::Tag(tag) => {
                    let before = found.len();
                    found.extend(self.cache.index.enabled(self.world, &tag));
                    self.cache.work.spend((found.len() - before) as u64)?;
                }
                single => found.extend(self.first(&single)),
            },
            Value::List(items) => {
                for item in items.iter() {
                    self.actors_of(item, found)?;
                }
            }
            Value::Whole(0) => {}
            _ => return Err(Kinds::ACTORS.refuse(value)),
        }
        Ok(())
    }

    pub(crate) fn position(&self, actor: Entity) -> Option<Vec2> {
        Some(placement_of(self.world, actor)?.translation)
    }

    /// Where the owner is. A scene's own rules are at the origin.
    pub(crate) fn here(&self) -> Vec2 {
        self.position(self.owner).unwrap_or_default()
    }

    /// Of some actors the one that is nearest to a point, or the first of those that are.
    pub(crate) fn nearest_of(&self, actors: &[Entity], from: Vec2) -> Option<(Entity, Vec2)> {
        let placed = actors
            .iter()
            .filter_map(|&it| Some((it, self.position(it)?)));
        placed.min_by(|a, b| {
            a.1.distance_squared(from)
                .total_cmp(&b.1.distance_squared(from))
        })
    }

    /// Like [`Self::nearest_of`], for a target that names its actors outright, and from the owner.
    pub(crate) fn nearest(&mut self, target: &Target) -> Option<(Entity, Vec2)> {
        if let Target::Tag(tag) = target {
            let here = self.here();
            return self.cache.index.placed(self.world, tag).nearest(here, None);
        }
        let actor = self.first(target)?;
        Some((actor, self.position(actor)?))
    }

    /// Where a value is, with the actor that is there if it names any. Gives `None` if they are gone.
    pub(crate) fn place_of(&mut self, value: &Value) -> RuleResult<Option<(Option<Entity>, Vec2)>> {
        let Some(record) = value.as_record() else {
            let mut actors = Vec::new();
            if !Kinds::of(value).overlaps(Kinds::ACTORS) && value != Value::ZERO {
                return Err(Kinds::PLACE.refuse(value));
            }
            self.actors_of(value, &mut actors)?;
            let nearest = self.nearest_of(&actors, self.here());
            return Ok(nearest.map(|(actor, at)| (Some(actor), at)));
        };
        let pair = |[a, b]: [&str; 2]| {
            let (a, b) = (record.get(a)?.as_number()?, record.get(b)?.as_number()?);
            Some(vec2(a as f32, b as f32))
        };
        let point = pair(["x", "y"]).or_else(|| {
            let cell = pair(["column", "row"])?;
            let floor = self.cache.index.floor(self.world);
            Some(if floor.orientation().is_orthogonal() {
                floor.center_of(UVec2::ZERO) + cell * floor.tile_size() * vec2(1.0, -1.0)
            } else {
                floor.center_of_place(cell.round().as_ivec2())
            })
        });
        match point {
            Some(point) if point.is_finite() => Ok(Some((None, point))),
            Some(_) => Err("a position must be finite".into()),
            None => Err("a place needs the numbers `x` and `y`, or `column` and `row`".into()),
        }
    }
}

pub(crate) fn absent() -> RuleError {
    RuleError::new("no-actor", "the actor is not there")
}
