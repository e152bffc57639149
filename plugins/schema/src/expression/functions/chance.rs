//! Functions that draw at random.

use bevy::prelude::*;
use glyphstage_core::Value;
use glyphstage_core::rand::RngExt;

use super::{FunctionCall, Functions};
use crate::expression::operators::decimal;
use crate::expression::{Kinds, RuleError, RuleResult};
use crate::registry::Author;

pub(super) fn plugin(app: &mut App) {
    let mut add = |signature, run: fn(&mut FunctionCall) -> RuleResult<Value>| {
        Functions::add(app, signature, Author::Kit, Box::new(run), |it| {
            it.draws = true;
        });
    };
    add("random(least: number, most: number) -> number", random);
    add("chance(share: number) -> number", |call| {
        let share = call.number(0)?.clamp(0.0, 1.0);
        Ok(call.random().random_bool(share).into())
    });
    add("pick(options: list|record, weights?: list)", pick);
    add("shuffle(list: list) -> list", |call| {
        let mut items = call.list(0)?.to_vec();
        call.scope.cache.work.spend(items.len() as u64)?;
        for last in (1..items.len()).rev() {
            items.swap(last, index_below(call, last + 1));
        }
        Ok(Value::list(items))
    });
}

/// It is drawn as 64 bits wide on every platform.
fn index_below(call: &mut FunctionCall, count: usize) -> usize {
    call.random().random_range(0..count as u64) as usize
}

fn random(call: &mut FunctionCall) -> RuleResult<Value> {
    let (least, most) = (call.value(0)?, call.value(1)?);
    let number = |value: &Value| value.as_number().ok_or_else(|| Kinds::NUMBER.refuse(value));
    match (&*least, &*most, number(&least)?, number(&most)?) {
        (&Value::Whole(least), &Value::Whole(most), ..) if least <= most => {
            Ok(call.random().random_range(least..=most).into())
        }
        (Value::Decimal(_), _, from, to) | (_, Value::Decimal(_), from, to) if from <= to => {
            decimal(from + (to - from) * call.random().random::<f64>())
        }
        _ => Err(format!("the least, {least}, is more than the most, {most}").into()),
    }
}

fn pick(call: &mut FunctionCall) -> RuleResult<Value> {
    let nothing = || RuleError::new("out-of-range", "there is nothing to pick from");
    let options = call.value(0)?;
    let (options, weights): (Vec<Value>, Vec<Value>) =
        match (&*options, call.optional(1, FunctionCall::list)?) {
            (Value::List(items), None) if items.is_empty() => return Err(nothing()),
            (Value::List(items), None) => return Ok(items[index_below(call, items.len())].clone()),
            (Value::List(items), Some(weights)) if items.len() == weights.len() => {
                (items.to_vec(), weights.to_vec())
            }
            (Value::List(_), Some(_)) => return Err("each option needs one weight".into()),
            (Value::Record(record), None) => {
                call.scope.cache.work.spend(4 * record.len() as u64)?;
                record
                    .iter()
                    .map(|(name, weight)| (name.clone().into(), weight.clone()))
                    .unzip()
            }
            (other, _) => return Err(Kinds::LIST.refuse(other)),
        };
    let (mut total, mut ends) = (0.0, Vec::new());
    for weight in &weights {
        total += match weight.as_number() {
            Some(weight @ 0.0..) => weight,
            Some(_) => return Err("a weight must not be negative".into()),
            None => return Err(Kinds::NUMBER.refuse(weight)),
        };
        ends.push(total);
    }
    let drawn = total * call.random().random::<f64>();
    let index = ends
        .iter()
        .position(|&end| drawn < end)
        .ok_or_else(nothing)?;
    Ok(options[index].clone())
}
