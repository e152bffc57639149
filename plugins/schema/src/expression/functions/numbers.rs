//! Functions of numbers. `libm` gives the same results on every platform.

use std::cmp::Ordering;

use bevy::prelude::*;
use glyphstage_core::Value;

use super::{Author, FunctionApp, FunctionCall, Functions};
use crate::expression::evaluate::negate;
use crate::expression::operators::{compare, decimal, overflow};
use crate::expression::{Kinds, Operator, RuleResult};

pub(super) fn plugin(app: &mut App) {
    for (signature, wanted, fold) in [
        (
            "min(x: number|list, ..) -> number",
            Ordering::Less,
            i64::min as fn(_, _) -> _,
        ),
        (
            "max(x: number|list, ..) -> number",
            Ordering::Greater,
            i64::max,
        ),
    ] {
        Functions::add(
            app,
            signature,
            Author::Kit,
            Box::new(move |call| extreme(call, wanted)),
            |it| it.fold_wholes = Some(fold),
        );
    }
    app.add_rule_function("abs(x: number) -> number", |call| {
        let number = call.value(0)?;
        match order(&number, Value::ZERO)? {
            Ordering::Less => negate(&number),
            _ => Ok(number.into_owned()),
        }
    })
    .add_rule_function("sign(x: number) -> number", |call| {
        Ok(Value::Whole(order(&*call.value(0)?, Value::ZERO)? as i64))
    })
    .add_rule_function(
        "clamp(x: number, least: number, most: number) -> number",
        clamp,
    )
    .add_rule_function("floor(x: number) -> number", |call| {
        to_whole(call, f64::floor)
    })
    .add_rule_function("ceil(x: number) -> number", |call| {
        to_whole(call, f64::ceil)
    })
    .add_rule_function("round(x: number, decimals?: number) -> number", |call| {
        if call.count() == 1 {
            return to_whole(call, f64::round);
        }
        decimal(round_to(
            call.number(0)?,
            call.whole(1)?.clamp(-300, 300) as i32,
        ))
    })
    .add_rule_function("sqrt(x: number) -> number", |call| {
        match call.number(0)? {
            ..0.0 => Err("a negative number has no square root".into()),
            number => decimal(number.sqrt()),
        }
    })
    .add_rule_function("pow(x: number, power: number) -> number", pow)
    .add_rule_function(
        "lerp(from: number, to: number, share: number) -> number",
        |call| {
            let (from, to) = (call.number(0)?, call.number(1)?);
            decimal(from + (to - from) * call.number(2)?)
        },
    )
    .add_rule_function("sin(angle: number) -> number", |call| {
        decimal(libm::sin(call.number(0)?))
    })
    .add_rule_function("cos(angle: number) -> number", |call| {
        decimal(libm::cos(call.number(0)?))
    })
    .add_rule_function("atan2(y: number, x: number) -> number", |call| {
        decimal(libm::atan2(call.number(0)?, call.number(1)?))
    })
    .add_rule_function("radians(degrees: number) -> number", |call| {
        decimal(call.number(0)?.to_radians())
    })
    .add_rule_function("degrees(radians: number) -> number", |call| {
        decimal(call.number(0)?.to_degrees())
    })
    .add_rule_function("sum(list: list) -> number", |call| {
        let mut total = Value::default();
        for item in call.list(0)?.iter() {
            total = Operator::Add.apply(&total, item, &mut call.scope.cache.work)?;
        }
        Ok(total)
    });
}

#[inline]
fn order(a: &Value, b: &Value) -> RuleResult<Ordering> {
    match [a, b].into_iter().find(|it| it.as_number().is_none()) {
        Some(other) => Err(Kinds::NUMBER.refuse(other)),
        None => Ok(compare(a, b).unwrap_or(Ordering::Equal)),
    }
}

fn extreme(call: &mut FunctionCall, wanted: Ordering) -> RuleResult<Value> {
    let mut best = call.value(0)?;
    if call.count() == 1 {
        let items = best.as_list().unwrap_or(std::slice::from_ref(&*best));
        call.spend(items.len())?;
        let first = items.first().ok_or("the list is empty")?;
        let better = |best, item| {
            Ok(if order(item, best)? == wanted {
                item
            } else {
                best
            })
        };
        return items.iter().try_fold(first, better).cloned();
    }
    for index in 1..call.count() {
        let next = call.value(index)?;
        if order(&next, &best)? == wanted {
            best = next;
        }
    }
    Ok(best.into_owned())
}

fn clamp(call: &mut FunctionCall) -> RuleResult<Value> {
    let (number, least, most) = (call.value(0)?, call.value(1)?, call.value(2)?);
    if order(&least, &most)?.is_gt() {
        return Err(format!("the least, {least}, is more than the most, {most}").into());
    }
    Ok(match (order(&number, &least)?, order(&number, &most)?) {
        (Ordering::Less, _) => least,
        (_, Ordering::Greater) => most,
        _ => number,
    }
    .into_owned())
}

fn to_whole(call: &mut FunctionCall, round: fn(f64) -> f64) -> RuleResult<Value> {
    match *call.value(0)? {
        Value::Whole(number) => Ok(number.into()),
        Value::Decimal(number) => Value::from(round(number))
            .as_whole()
            .map(Value::Whole)
            .ok_or_else(overflow),
        ref other => Err(Kinds::NUMBER.refuse(other)),
    }
}

/// A number that is too large to have so many decimals stays as it is.
pub(crate) fn round_to(number: f64, decimals: i32) -> f64 {
    let scale = libm::pow(10.0, decimals.into());
    let scaled = number * scale;
    if scaled.abs() < 1e15 {
        scaled.round() / scale
    } else {
        number
    }
}

fn pow(call: &mut FunctionCall) -> RuleResult<Value> {
    let (base, power) = (call.value(0)?, call.value(1)?);
    order(&base, &power)?;
    if let (&Value::Whole(base), &Value::Whole(power @ 0..)) = (&*base, &*power) {
        let result = u32::try_from(power)
            .ok()
            .and_then(|power| base.checked_pow(power));
        return result.map(Value::Whole).ok_or_else(overflow);
    }
    let [base, power] = [base, power].map(|it| it.as_number().unwrap_or_default());
    decimal(libm::pow(base, power))
}
