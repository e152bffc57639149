//! Sets a variable, or an item or a field within one.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Record, Roster, Text, Value};

use super::code::{Code, Op};
use super::evaluate::{item_of, position};
use super::operators::{check_depth, check_size};
use super::{Expression, Kinds, Operator, RuleResult, Scope};
use crate::rules::{Target, Work};

/// What a word can set: a variable of the game or of actors, a local, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable(pub(crate) Expression);

/// How a value changes a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// It replaces what is there.
    Set,
    /// As `+` does.
    Add,
    /// As `-` does.
    Subtract,
}

/// One change to a variable. [`RuleContext::assign`](crate::RuleContext::assign) makes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment {
    /// What changes.
    pub variable: Variable,
    /// How it does.
    pub operation: Operation,
    /// By what.
    pub value: Expression,
}

/// What holds the variable that is to change.
pub(crate) enum Holder {
    Local(usize),
    Game(Text),
    Actors(Vec<Entity>, Text),
    /// What was worked out on the way, which is of use only if it leads to an actor.
    None,
}

/// A variable that has been found, with the keys that lead to the part of it that is to change.
pub(crate) struct Location {
    pub(crate) holder: Holder,
    pub(crate) keys: Vec<Value>,
}

/// The usual kinds of variable, which need no search.
pub(crate) enum Direct<'v> {
    Local(usize),
    Game(&'v Text),
    Own(&'v Text),
}

impl Variable {
    #[inline]
    pub(crate) fn direct(&self) -> Option<Direct<'_>> {
        match &self.0.compiled().code.op {
            Op::Local(slot) => Some(Direct::Local(*slot)),
            Op::Variable(name) => Some(Direct::Game(name)),
            Op::ActorField(Target::Own, field) => Some(Direct::Own(&field.name)),
            _ => None,
        }
    }

    pub(crate) fn locate<'a>(&'a self, scope: &mut Scope<'a>) -> RuleResult<Location> {
        let location = find(&self.0.compiled().code, scope)?.0;
        match location.holder {
            Holder::None => Err("this is no variable, so it cannot be set".into()),
            _ => Ok(location),
        }
    }
}

/// Gives what is there now too, if anything. The location does not hold on to it, since that would
/// make the change copy it.
fn find<'a>(code: &'a Code, scope: &mut Scope<'a>) -> RuleResult<(Location, Option<Value>)> {
    let at = |holder| Location {
        holder,
        keys: Vec::new(),
    };
    let (base, key) = match &code.op {
        Op::Field(base, field) => (&**base, Value::from(field.name.clone())),
        Op::Index(pair) => (&pair[0], pair[1].evaluate(scope)?.into_owned()),
        op => {
            let holder = match op {
                Op::Local(slot) => Holder::Local(*slot),
                Op::Variable(name) | Op::VariableOrActor(name) => Holder::Game(name.clone()),
                Op::ActorField(Target::Tag(tag), field) => {
                    let actors = scope.cache.index.enabled(scope.world, tag).collect();
                    Holder::Actors(actors, field.name.clone())
                }
                Op::ActorField(target, field) => {
                    Holder::Actors(Vec::from_iter(scope.first(target)), field.name.clone())
                }
                _ => return Ok((at(Holder::None), Some(code.evaluate(scope)?.into_owned()))),
            };
            return Ok((at(holder), code.evaluate(scope).ok().map(Cow::into_owned)));
        }
    };
    let (mut location, whole) = find(base, scope)?;
    if let (Some(Value::Actor(actor)), Value::Text(name)) = (&whole, &key) {
        let actor = scope.world.resource::<Roster>().entity(*actor);
        let own = actor.and_then(|actor| scope.world.get::<ActorVariables>(actor));
        let value = own.and_then(|own| own.find(name)).cloned();
        return Ok((
            at(Holder::Actors(Vec::from_iter(actor), name.clone())),
            value,
        ));
    }
    let part = match (&whole, &key) {
        (Some(Value::Record(record)), Value::Text(name)) => record.find(name).cloned(),
        (Some(list @ Value::List(_)), _) => Some(item_of(list, &key)?.clone()),
        _ => None,
    };
    location.keys.push(key);
    Ok((location, part))
}

impl Operation {
    /// Changes the part of `variable` that `keys` lead to. An error leaves it as it was.
    #[inline]
    pub(crate) fn apply(
        self,
        variable: &mut Value,
        keys: &[Value],
        value: &Value,
        work: &mut Work,
    ) -> RuleResult {
        if let (Value::Whole(old), &Value::Whole(new), []) = (&mut *variable, value, keys)
            && let Some(result) = self
                .operator()
                .map_or(Some(new), |it| it.on_wholes(*old, new))
        {
            *old = result;
            return Ok(());
        }
        if !keys.is_empty() {
            check_depth(value, keys.len(), work)?;
        }
        self.descend(variable, keys, value, 0, work)
    }

    #[inline]
    pub(super) fn operator(self) -> Option<Operator> {
        match self {
            Self::Set => None,
            Self::Add => Some(Operator::Add),
            Self::Subtract => Some(Operator::Subtract),
        }
    }

    /// `around` is the size of the rest of the variable.
    fn descend(
        self,
        whole: &mut Value,
        keys: &[Value],
        value: &Value,
        around: usize,
        work: &mut Work,
    ) -> RuleResult {
        let Some((key, rest)) = keys.split_first() else {
            return self.change(whole, value, around, work);
        };
        let size = whole.size().saturating_add(around);
        match (&mut *whole, key) {
            (Value::List(list), _) => {
                let index = position(key, list.len())?;
                let around = size - list[index].size();
                let list = unshared(list, |it| it.len(), work)?;
                let change = |item: &mut Value| self.descend(item, rest, value, around, work);
                list.change(index, change).unwrap_or(Ok(()))
            }
            (Value::Record(record), Value::Text(name)) => match record.find(name) {
                Some(field) => {
                    let around = size - field.size();
                    let record = unshared(record, Record::len, work)?;
                    record.change(name, |field| self.descend(field, rest, value, around, work))
                }
                None if rest.is_empty() => {
                    let mut field = Value::default();
                    self.change(&mut field, value, size.saturating_add(key.size()), work)?;
                    unshared(record, Record::len, work)?.change(name, |new| *new = field);
                    Ok(())
                }
                None => item_of(whole, key).map(drop),
            },
            _ => item_of(whole, key).map(drop),
        }
    }

    fn change(self, old: &mut Value, value: &Value, around: usize, work: &mut Work) -> RuleResult {
        let old_size = old.size();
        let new = match (self.operator(), &mut *old, value) {
            (Some(Operator::Add), Value::List(list), Value::List(more)) => {
                check_size(
                    around
                        .saturating_add(old_size)
                        .saturating_add(value.size() - 1),
                )?;
                work.spend_on_items(more.len())?;
                unshared(list, |it| it.len(), work)?.extend(more.iter().cloned());
                return Ok(());
            }
            // A variable that was never set is as good as empty.
            (Some(Operator::Add), Value::Whole(0), _)
                if Kinds::of(value).overlaps(Kinds::TEXT | Kinds::LIST | Kinds::RECORD) =>
            {
                value.clone()
            }
            (Some(operator), ..) => operator.apply(old, value, work)?,
            (None, ..) => value.clone(),
        };
        check_size(around.saturating_add(new.size()))?;
        *old = new;
        Ok(())
    }
}

/// Copies a list or a record if another value shares it.
fn unshared<'c, C: Clone>(
    shared: &'c mut Arc<C>,
    length: fn(&C) -> usize,
    work: &mut Work,
) -> RuleResult<&'c mut C> {
    if Arc::strong_count(shared) > 1 {
        work.spend_on_items(length(shared))?;
    }
    Ok(Arc::make_mut(shared))
}
