//! Functions of lists and records. Those that make sense for a text take it by its characters.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_core::{Record, Value};

use super::texts::characters;
use super::{FunctionApp, FunctionCall};
use crate::expression::evaluate::{position, whole_of};
use crate::expression::operators::{check_length, check_size, compare, equals, without};
use crate::expression::{Kinds, RuleError, RuleResult};

pub(super) fn plugin(app: &mut App) {
    app.add_rule_function("len(x: list|text|record) -> number", len)
        .add_rule_function("first(list: list)", |call| end(call, <[Value]>::first))
        .add_rule_function("last(list: list)", |call| end(call, <[Value]>::last))
        .add_rule_function("get(x: list|record, key: number|text, otherwise)", get)
        .add_rule_function("find(x: list|text, part) -> number", find)
        .add_rule_function(
            "slice(x: list|text, from: number, to?: number) -> list|text",
            slice,
        )
        .add_rule_function("reverse(x: list|text) -> list|text", |call| {
            rearrange(call, |_, length| Ok((0..length).rev().collect()))
        })
        .add_rule_function("repeat(x: list|text, times: number) -> list|text", repeat)
        .add_rule_function("range(from: number, to?: number) -> list", range)
        .add_rule_function("insert(list: list, index: number, item) -> list", |call| {
            let mut items = call.list(0)?.to_vec();
            let index = position(&*call.value(1)?, items.len() + 1)?;
            items.insert(index, call.value(2)?.into_owned());
            call.nested(Value::list(items))
        })
        .add_rule_function("remove(x: list|record, item) -> list|record", remove)
        .add_rule_function("remove_at(list: list, index: number) -> list", |call| {
            let mut items = call.list(0)?.to_vec();
            items.remove(position(&*call.value(1)?, items.len())?);
            Ok(Value::list(items))
        })
        .add_rule_function("unique(list: list) -> list", |call| {
            let (items, mut seen) = (call.list(0)?, BTreeSet::new());
            call.scope.cache.work.spend(4 * items.len() as u64)?;
            let digest = |item: &Value| {
                item.as_whole()
                    .map_or_else(|| item.digest(), |it| it as u64)
            };
            Ok(Value::list(
                items.iter().filter(|it| seen.insert(digest(it))).cloned(),
            ))
        })
        .add_rule_function("sort(list: list, by?: function) -> list", sort)
        .add_rule_function("filter(list: list, test: function) -> list", |call| {
            let mut kept = Vec::new();
            for item in call.list(0)?.iter() {
                if passes(call, item)? {
                    kept.push(item.clone());
                }
            }
            Ok(Value::list(kept))
        })
        .add_rule_function("map(list: list, change: function) -> list", |call| {
            let items = call.list(0)?;
            let changed = map_items(call, &items)?;
            call.nested(Value::list(changed))
        })
        .add_rule_function("any(list: list, test: function) -> number", |call| {
            Ok(has_one_that_is(call, true)?.into())
        })
        .add_rule_function("all(list: list, test: function) -> number", |call| {
            Ok((!has_one_that_is(call, false)?).into())
        })
        .add_rule_function("keys(record: record) -> list", |call| {
            with_record(call, |record| {
                Value::list(record.iter().map(|(name, _)| name.clone()))
            })
        })
        .add_rule_function("values(record: record) -> list", |call| {
            with_record(call, |record| {
                Value::list(record.iter().map(|(_, it)| it.clone()))
            })
        });
}

fn len(call: &mut FunctionCall) -> RuleResult<Value> {
    let length = match &*call.value(0)? {
        Value::List(items) => items.len(),
        Value::Record(record) => record.len(),
        Value::Text(text) => call.spend(text.len()).map(|()| characters(text).len())?,
        other => return Err((Kinds::LIST | Kinds::TEXT | Kinds::RECORD).refuse(other)),
    };
    Ok(Value::Whole(length as i64))
}

fn end(call: &mut FunctionCall, pick: fn(&[Value]) -> Option<&Value>) -> RuleResult<Value> {
    let list = call.value(0)?;
    let items = list.as_list().ok_or_else(|| Kinds::LIST.refuse(&list))?;
    let empty = || RuleError::new("out-of-range", "the list is empty");
    pick(items).cloned().ok_or_else(empty)
}

fn get(call: &mut FunctionCall) -> RuleResult<Value> {
    let (whole, key) = (call.value(0)?, call.value(1)?);
    let found = match (&*whole, &*key) {
        (Value::Record(record), Value::Text(name)) => record.find(name),
        (Value::Record(_), other) => return Err(Kinds::TEXT.refuse(other)),
        (Value::List(items), index) => usize::try_from(whole_of(index)?)
            .ok()
            .and_then(|it| items.get(it)),
        (other, _) => return Err((Kinds::LIST | Kinds::RECORD).refuse(other)),
    };
    match found {
        Some(value) => Ok(value.clone()),
        None => Ok(call.value(2)?.into_owned()),
    }
}

fn find(call: &mut FunctionCall) -> RuleResult<Value> {
    let whole = call.value(0)?;
    call.spend(whole.as_text().map_or(whole.size(), str::len))?;
    let index = match &*whole {
        Value::Text(text) => (text.find(&*call.text(1)?)).map(|at| characters(&text[..at]).len()),
        Value::List(items) => {
            let wanted = call.value(1)?;
            items.iter().position(|item| equals(item, &wanted))
        }
        other => return Err((Kinds::LIST | Kinds::TEXT).refuse(other)),
    };
    Ok(Value::Whole(index.map_or(-1, |index| index as i64)))
}

/// A list or a text of the first argument's parts, at the indices that `pick` gives for its length.
fn rearrange(
    call: &mut FunctionCall,
    pick: fn(&mut FunctionCall, usize) -> RuleResult<Vec<usize>>,
) -> RuleResult<Value> {
    match &*call.value(0)? {
        Value::List(items) => {
            let indices = pick(call, items.len())?;
            call.spend(indices.len())?;
            Ok(Value::list(
                indices.into_iter().map(|index| items[index].clone()),
            ))
        }
        Value::Text(text) => {
            call.spend(text.len())?;
            let characters = characters(text);
            let picked = pick(call, characters.len())?.into_iter();
            Ok(picked
                .map(|index| characters[index])
                .collect::<String>()
                .into())
        }
        other => Err((Kinds::LIST | Kinds::TEXT).refuse(other)),
    }
}

fn slice(call: &mut FunctionCall) -> RuleResult<Value> {
    rearrange(call, |call, length| {
        let place = |index: i64| {
            let from_start = if index < 0 {
                index + length as i64
            } else {
                index
            };
            from_start.clamp(0, length as i64) as usize
        };
        let (from, to) = (call.whole(1)?, call.optional(2, FunctionCall::whole)?);
        Ok((place(from)..to.map_or(length, place)).collect())
    })
}

fn repeat(call: &mut FunctionCall) -> RuleResult<Value> {
    let part = call.value(0)?;
    let times = usize::try_from(call.whole(1)?.clamp(0, i32::MAX.into())).unwrap_or_default();
    let repeated: Value = match &*part {
        Value::Text(text) => {
            check_length(text.len().saturating_mul(times))?;
            text.repeat(times).into()
        }
        Value::List(items) => {
            check_size((part.size() - 1).saturating_mul(times).saturating_add(1))?;
            Value::list(items.iter().cycle().take(items.len() * times).cloned())
        }
        other => return Err((Kinds::LIST | Kinds::TEXT).refuse(other)),
    };
    call.spend(repeated.size()).map(|()| repeated)
}

fn range(call: &mut FunctionCall) -> RuleResult<Value> {
    let range = match (call.whole(0)?, call.optional(1, FunctionCall::whole)?) {
        (from, Some(to)) => from..to,
        (to, None) => 0..to,
    };
    let length = range.size_hint().0;
    check_size(length.saturating_add(1))?;
    call.spend(length)?;
    Ok(Value::list(range))
}

fn remove(call: &mut FunctionCall) -> RuleResult<Value> {
    let whole = call.value(0)?;
    call.spend(whole.size())?;
    match &*whole {
        Value::List(items) => Ok(without(items, &[call.value(1)?.into_owned()])),
        Value::Record(record) => {
            let unwanted = call.text(1)?;
            call.scope.cache.work.spend(4 * record.len() as u64)?;
            let kept = record.iter().filter(|(name, _)| **name != unwanted);
            Ok(Value::record(
                kept.map(|(name, value)| (name.clone(), value.clone())),
            ))
        }
        other => Err((Kinds::LIST | Kinds::RECORD).refuse(other)),
    }
}

fn passes(call: &mut FunctionCall, item: &Value) -> RuleResult<bool> {
    let verdict = call.apply(1, item)?;
    Ok(call.is_true(&verdict))
}

fn has_one_that_is(call: &mut FunctionCall, wanted: bool) -> RuleResult<bool> {
    for item in call.list(0)?.iter() {
        if passes(call, item)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn map_items(call: &mut FunctionCall, items: &[Value]) -> RuleResult<Vec<Value>> {
    let mut size = 0_usize;
    let change = |item| {
        let changed = call.apply(1, item)?;
        size = size.saturating_add(changed.size());
        check_size(size).map(|()| changed)
    };
    items.iter().map(change).collect()
}

/// Items that are equal keep their order.
fn sort(call: &mut FunctionCall) -> RuleResult<Value> {
    let items = call.list(0)?;
    let keys = match call.count() {
        1 => items.to_vec(),
        _ => map_items(call, &items)?,
    };
    call.scope.cache.work.spend(4 * items.len() as u64)?;
    // All keys are of one kind, so that the order is total.
    let sortable = Kinds::NUMBER | Kinds::TEXT;
    let wanted = keys
        .first()
        .map(Kinds::of)
        .filter(|kind| kind.overlaps(sortable));
    if let Some(odd) = keys.iter().find(|key| Some(Kinds::of(key)) != wanted) {
        return Err(wanted.unwrap_or(sortable).refuse(odd));
    }
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by(|&a, &b| compare(&keys[a], &keys[b]).unwrap_or(Ordering::Equal));
    Ok(Value::list(
        order.into_iter().map(|index| items[index].clone()),
    ))
}

fn with_record(call: &mut FunctionCall, read: fn(&Record) -> Value) -> RuleResult<Value> {
    let value = call.value(0)?;
    let record = value
        .as_record()
        .ok_or_else(|| Kinds::RECORD.refuse(&value))?;
    call.scope.cache.work.spend(4 * record.len() as u64)?;
    Ok(read(record))
}
