//! What each binary operator does, and which kinds of value it takes.

use std::cmp::Ordering;
use std::sync::Arc;

use glyphstage_core::{Text, Value};

use super::explain::brief;
use super::{Kinds, RuleError, RuleResult};
use crate::rules::Work;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    AtMost,
    More,
    AtLeast,
    In,
    NotIn,
}

const SYMBOLS: [(Operator, &str); 13] = [
    (Operator::Add, "+"),
    (Operator::Subtract, "-"),
    (Operator::Multiply, "*"),
    (Operator::Divide, "/"),
    (Operator::Remainder, "%"),
    (Operator::Equal, "=="),
    (Operator::NotEqual, "!="),
    (Operator::Less, "<"),
    (Operator::AtMost, "<="),
    (Operator::More, ">"),
    (Operator::AtLeast, ">="),
    (Operator::In, "in"),
    (Operator::NotIn, "not in"),
];

impl Operator {
    /// The operator whose symbol is, or begins with, this token.
    pub(super) fn written_as(token: &str) -> Self {
        let found = SYMBOLS.iter().find(|(_, symbol)| *symbol == token);
        found.map_or(Self::NotIn, |&(operator, _)| operator)
    }

    /// The kinds that it can give, unless it can take no pair of these.
    pub(super) fn result(self, left: Kinds, right: Kinds) -> Option<Kinds> {
        let both = left & right;
        let truth = |is_possible: bool| {
            if is_possible {
                Kinds::NUMBER
            } else {
                Kinds::default()
            }
        };
        let kinds = match self {
            Self::Add => both & (Kinds::NUMBER | Kinds::TEXT | Kinds::LIST | Kinds::RECORD),
            Self::Subtract => both & (Kinds::NUMBER | Kinds::LIST),
            Self::Multiply | Self::Divide | Self::Remainder => both & Kinds::NUMBER,
            Self::Equal | Self::NotEqual => truth(both.overlaps(Kinds::ANY)),
            Self::Less | Self::AtMost | Self::More | Self::AtLeast => {
                truth(both.overlaps(Kinds::NUMBER | Kinds::TEXT))
            }
            Self::In | Self::NotIn => truth(
                right.overlaps(Kinds::LIST)
                    || (left.overlaps(Kinds::TEXT) && right.overlaps(Kinds::TEXT | Kinds::RECORD)),
            ),
        };
        kinds.overlaps(Kinds::ANY).then_some(kinds)
    }

    /// Says why it cannot take these kinds.
    pub(super) fn mismatch(self, left: Kinds, right: Kinds) -> String {
        let advice = match (self, left, right) {
            (Self::Add, Kinds::TEXT, Kinds::NUMBER) | (Self::Add, Kinds::NUMBER, Kinds::TEXT) => {
                "; `text(n)` makes a text of a number"
            }
            (Self::Add | Self::Subtract, Kinds::LIST, _) => "; one item goes in square brackets",
            _ => "",
        };
        let symbol = SYMBOLS.iter().find(|known| known.0 == self);
        let symbol = symbol.map_or("", |known| known.1);
        format!("`{symbol}` cannot take {left} and {right}{advice}")
    }

    /// The usual case, which has no error to give. `None` leaves it to [`Self::apply`].
    #[inline]
    pub(super) fn on_wholes(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::Equal => Some((a == b).into()),
            Self::NotEqual => Some((a != b).into()),
            Self::Less => Some((a < b).into()),
            Self::AtMost => Some((a <= b).into()),
            Self::More => Some((a > b).into()),
            Self::AtLeast => Some((a >= b).into()),
            Self::In | Self::NotIn => None,
        }
    }

    pub(super) fn apply(self, left: &Value, right: &Value, work: &mut Work) -> RuleResult<Value> {
        let mismatch = || {
            let cause = self.mismatch(Kinds::of(left), Kinds::of(right));
            RuleError::new(
                "wrong-type",
                format_args!("{cause}: they are {} and {}", brief(left), brief(right)),
            )
        };
        let order = || compare(left, right).ok_or_else(mismatch);
        work.spend_on_items(match self {
            Self::In | Self::NotIn if right.as_record().is_some() => 0,
            Self::Equal | Self::NotEqual => left.size().min(right.size()),
            _ => left.size().saturating_add(right.size()),
        })?;
        Ok(Value::from(match self {
            Self::Equal => equals(left, right),
            Self::NotEqual => !equals(left, right),
            Self::Less => order()?.is_lt(),
            Self::AtMost => order()?.is_le(),
            Self::More => order()?.is_gt(),
            Self::AtLeast => order()?.is_ge(),
            Self::In => contains(right, left).ok_or_else(mismatch)?,
            Self::NotIn => !contains(right, left).ok_or_else(mismatch)?,
            _ => return self.combine(left, right, work).ok_or_else(mismatch)?,
        }))
    }

    /// Arithmetic, and its like for texts, lists and records.
    fn combine(self, left: &Value, right: &Value, work: &mut Work) -> Option<RuleResult<Value>> {
        Some(match (self, left, right) {
            (Self::Divide | Self::Remainder, ..)
                if left.as_number().is_some() && right.as_number() == Some(0.0) =>
            {
                Err(RuleError::new("division-by-zero", "division by zero"))
            }
            (_, &Value::Whole(a), &Value::Whole(b)) => {
                self.on_wholes(a, b).map(Value::Whole).ok_or_else(overflow)
            }
            (Self::Add, Value::Text(a), Value::Text(b)) => within_limits([&**a, b].concat().into()),
            (Self::Add, Value::List(a), Value::List(b)) => {
                within_limits(Value::list(a.iter().chain(b.iter()).cloned()))
            }
            (Self::Add, Value::Record(a), Value::Record(b)) => {
                let mut merged = Arc::clone(a);
                let fields = b.iter().map(|(name, value)| (name.clone(), value.clone()));
                Arc::make_mut(&mut merged).extend(fields);
                within_limits(Value::Record(merged))
            }
            (Self::Subtract, Value::List(a), Value::List(b)) => work
                .spend_on_items(left.size().saturating_mul(b.len()))
                .map(|()| without(a, b)),
            _ => {
                let (a, b) = left.as_number().zip(right.as_number())?;
                decimal(match self {
                    Self::Add => a + b,
                    Self::Subtract => a - b,
                    Self::Multiply => a * b,
                    Self::Divide => a / b,
                    _ => libm::fmod(a, b),
                })
            }
        })
    }
}

/// The items, less the first that equals each of `unwanted`.
pub(super) fn without(items: &[Value], unwanted: &[Value]) -> Value {
    let mut items = items.to_vec();
    for value in unwanted {
        if let Some(index) = items.iter().position(|item| equals(item, value)) {
            items.remove(index);
        }
    }
    Value::list(items)
}

/// Unlike `==` in Rust, it takes 1 and 1.0 for the same.
pub(super) fn equals(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Whole(whole), decimal @ Value::Decimal(_))
        | (decimal @ Value::Decimal(_), Value::Whole(whole)) => decimal.as_whole() == Some(*whole),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| equals(a, b))
        }
        (Value::Record(a), Value::Record(b)) => {
            let is_in_b = |(name, value)| b.find(name).is_some_and(|other| equals(value, other));
            a.len() == b.len() && a.iter().all(is_in_b)
        }
        _ => a == b,
    }
}

/// The order of two numbers, or of two texts by their code points.
#[inline]
pub(super) fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Whole(a), Value::Whole(b)) => Some(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Some(str::cmp(a, b)),
        // A large whole number is rounded as a decimal, so the whole numbers settle a tie.
        _ => {
            let exact = |number: &Value| match *number {
                Value::Decimal(decimal) => decimal as i128,
                _ => number.as_whole().unwrap_or_default().into(),
            };
            Some(
                a.as_number()?
                    .partial_cmp(&b.as_number()?)?
                    .then(exact(a).cmp(&exact(b))),
            )
        }
    }
}

fn contains(whole: &Value, part: &Value) -> Option<bool> {
    match (whole, part) {
        (Value::List(items), _) => Some(items.iter().any(|item| equals(item, part))),
        (Value::Record(record), Value::Text(name)) => Some(record.find(name).is_some()),
        (Value::Text(text), Value::Text(part)) => Some(text.contains(&**part)),
        _ => None,
    }
}

pub(super) fn overflow() -> RuleError {
    RuleError::new("overflow", "overflow: the result is too large for a number")
}

/// The result of arithmetic on decimals, unless that is no finite number.
pub(super) fn decimal(number: f64) -> RuleResult<Value> {
    match number {
        _ if number.is_nan() => Err("the result is not a number".into()),
        _ if number.is_infinite() => Err(overflow()),
        _ => Ok(number.into()),
    }
}

pub(super) fn check_size(size: usize) -> RuleResult {
    if size > Value::MAX_SIZE {
        let cause = format_args!("a value is limited to {} parts", Value::MAX_SIZE);
        return Err(RuleError::new("too-large", cause));
    }
    Ok(())
}

pub(super) fn check_length(bytes: usize) -> RuleResult {
    if bytes > Text::MAX_BYTES {
        let cause = format_args!("a text is limited to {} bytes", Text::MAX_BYTES);
        return Err(RuleError::new("too-large", cause));
    }
    Ok(())
}

/// Sees that a value can be put this many levels down in another.
pub(super) fn check_depth(value: &Value, levels: usize, work: &mut Work) -> RuleResult {
    work.spend_on_items(value.size())?;
    if levels + value.depth() > Value::MAX_DEPTH {
        let cause = format_args!(
            "lists and records are limited to {} levels",
            Value::MAX_DEPTH
        );
        return Err(RuleError::new("too-large", cause));
    }
    Ok(())
}

pub(super) fn within_limits(value: Value) -> RuleResult<Value> {
    check_length(value.as_text().map_or(0, str::len))?;
    check_size(value.size())?;
    Ok(value)
}

/// Like [`within_limits`], for a list or a record that has just been put round other values.
pub(super) fn newly_nested(value: Value, work: &mut Work) -> RuleResult<Value> {
    check_size(value.size())?;
    check_depth(&value, 0, work)?;
    Ok(value)
}
