//! How a value is shown: its width and its decimals.

use bevy::prelude::*;
use glyphstage_core::{Actor, Roster, Value};
use unicode_width::UnicodeWidthStr;

use crate::expression::operators::check_length;
use crate::expression::{Kinds, RuleResult};

/// The decimals that show when none are asked for, which hides the errors of binary fractions.
const USUAL_DECIMALS: usize = 6;

/// What follows the colon in `{gold:>8.2}`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Format {
    /// `<`, `^` or `>`. By default a number is to the right, and all else to the left.
    align: Option<char>,
    has_zeros: bool,
    width: u8,
    decimals: Option<u8>,
    pub(super) is_markup: bool,
}

impl Format {
    /// A field's expression and its format.
    pub(super) fn split(field: &str) -> (&str, Self) {
        let parts = field.rsplit_once(':');
        parts
            .and_then(|(expression, format)| Some((expression, Self::parse(format)?)))
            .unwrap_or((field, Self::default()))
    }

    fn parse(text: &str) -> Option<Self> {
        if text == "markup" {
            return Some(Self {
                is_markup: true,
                ..default()
            });
        }
        let sizes = text.strip_prefix(['<', '^', '>']).unwrap_or(text);
        let (width, decimals) = match sizes.split_once('.') {
            Some(("", decimals)) => ("0", Some(decimals)),
            Some((width, decimals)) => (width, Some(decimals)),
            None => (sizes, None),
        };
        Some(Self {
            align: text.chars().next().filter(|_| sizes.len() < text.len()),
            has_zeros: sizes.starts_with('0'),
            width: width.parse().ok()?,
            decimals: decimals.map(str::parse).transpose().ok()?,
            is_markup: false,
        })
    }

    pub(super) fn apply(self, value: &Value, world: &World) -> RuleResult<String> {
        let text = match (self.decimals, value.as_number()) {
            (Some(decimals), Some(number)) => with_decimals(number, decimals.into()),
            (Some(_), None) => return Err(Kinds::NUMBER.refuse(value)),
            (None, _) => show(value, world)?,
        };
        let spare = usize::from(self.width).saturating_sub(text.width());
        let is_number = value.as_number().is_some();
        if self.has_zeros && is_number {
            let digits = text.trim_start_matches('-');
            return Ok([
                &text[..text.len() - digits.len()],
                &"0".repeat(spare),
                digits,
            ]
            .concat());
        }
        let before = match (self.align, is_number) {
            (Some('>'), _) | (None, true) => spare,
            (Some('^'), _) => spare / 2,
            _ => 0,
        };
        Ok([" ".repeat(before), text, " ".repeat(spare - before)].concat())
    }
}

/// A half rounds away from zero, as the function `round` has it, and there is no -0.
fn with_decimals(number: f64, decimals: usize) -> String {
    let rounded = crate::expression::functions::round_to(number, decimals as i32) + 0.0;
    format!("{rounded:.decimals$}")
}

/// A value as a player sees it.
pub(crate) fn show(value: &Value, world: &World) -> RuleResult<String> {
    let mut text = String::new();
    write(value, world, &mut text)?;
    Ok(text)
}

fn write(value: &Value, world: &World, text: &mut String) -> RuleResult {
    let comma = |index| if index == 0 { "" } else { ", " };
    match value {
        Value::Whole(number) => text.push_str(&number.to_string()),
        Value::Decimal(number) => {
            let digits = with_decimals(*number, USUAL_DECIMALS);
            text.push_str(digits.trim_end_matches('0').trim_end_matches('.'));
        }
        Value::Text(own) => text.push_str(own),
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                text.push_str(comma(index));
                write(item, world, text)?;
            }
        }
        Value::Record(record) => {
            for (index, (name, field)) in record.iter().enumerate() {
                text.extend([comma(index), name, ": "]);
                write(field, world, text)?;
            }
        }
        Value::Actor(key) => {
            let actor = world.resource::<Roster>().entity(*key);
            match actor.and_then(|actor| world.get(actor)).map(Actor::id) {
                Some(Some(id)) => text.push_str(id),
                Some(None) => text.push_str(&key.to_string()),
                None => {}
            }
        }
    }
    check_length(text.len())
}
