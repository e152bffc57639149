//! Functions of texts.

use bevy::prelude::*;
use glyphstage_core::Value;
use unicode_segmentation::UnicodeSegmentation;

use super::{FunctionApp, FunctionCall};
use crate::expression::RuleResult;
use crate::expression::explain::brief;
use crate::expression::operators::{check_length, within_limits};
use crate::expression::template::show;

pub(super) fn plugin(app: &mut App) {
    app.add_rule_function("text(x) -> text", |call| {
        let text = show(&*call.value(0)?, call.world())?;
        call.spend(text.len()).map(|()| text.into())
    })
    .add_rule_function("number(text: text, otherwise?)", number)
    .add_rule_function("upper(text: text) -> text", |call| {
        within_limits(call.text(0)?.to_uppercase().into())
    })
    .add_rule_function("lower(text: text) -> text", |call| {
        within_limits(call.text(0)?.to_lowercase().into())
    })
    .add_rule_function("trim(text: text) -> text", |call| {
        Ok(call.text(0)?.trim().into())
    })
    .add_rule_function("split(text: text, separator: text) -> list", |call| {
        let (text, separator) = (call.text(0)?, call.text(1)?);
        let parts = match &*separator {
            "" => characters(&text),
            separator => text.split(separator).collect(),
        };
        call.scope.cache.work.spend(parts.len() as u64)?;
        Ok(Value::list(parts))
    })
    .add_rule_function("join(list: list, separator?: text) -> text", join)
    .add_rule_function(
        "replace(text: text, old: text, new: text) -> text",
        |call| {
            let (text, old, new) = (call.text(0)?, call.text(1)?, call.text(2)?);
            let count = text.matches(&*old).count();
            let length =
                (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
            check_length(length)?;
            call.spend(length)?;
            Ok(text.replace(&*old, &new).into())
        },
    );
}

/// What a reader takes for characters: a letter counts as one with its accents.
pub(crate) fn characters(text: &str) -> Vec<&str> {
    text.graphemes(true).collect()
}

fn number(call: &mut FunctionCall) -> RuleResult<Value> {
    let text = call.text(0)?;
    let decimal = || text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    match text
        .trim()
        .parse()
        .ok()
        .map(Value::Whole)
        .or_else(|| decimal().map(Value::from))
    {
        Some(number) => Ok(number),
        None if call.count() > 1 => Ok(call.value(1)?.into_owned()),
        None => Err(format!("{} is not a number", brief(&text.into())).into()),
    }
}

fn join(call: &mut FunctionCall) -> RuleResult<Value> {
    let (items, separator) = (call.list(0)?, call.optional(1, FunctionCall::text)?);
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            text.push_str(separator.as_deref().unwrap_or_default());
        }
        text.push_str(&show(item, call.world())?);
        check_length(text.len())?;
        call.scope.cache.work.spend(item.size() as u64)?;
    }
    Ok(text.into())
}
