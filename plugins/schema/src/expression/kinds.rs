//! Sets of the kinds of value, for checking an expression before it runs.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use glyphstage_core::Value;

use super::RuleError;
use super::explain::brief;

/// The kinds of value that something can have. Join them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

const NAMES: [(Kinds, &str); 5] = [
    (Kinds::NUMBER, "a number"),
    (Kinds::TEXT, "a text"),
    (Kinds::LIST, "a list"),
    (Kinds::RECORD, "a record"),
    (Kinds::ACTOR, "an actor"),
];

impl Kinds {
    /// A whole number or a decimal.
    pub const NUMBER: Self = Self(1);
    /// A text.
    pub const TEXT: Self = Self(2);
    /// A list.
    pub const LIST: Self = Self(4);
    /// A record.
    pub const RECORD: Self = Self(8);
    /// An actor.
    pub const ACTOR: Self = Self(16);
    /// Any value.
    pub const ANY: Self = Self(31);
    /// An actor, a list of them, or an ID or a `#tag` as a text.
    pub(crate) const ACTORS: Self = Self(16 | 4 | 2);
    /// Actors, or a record with `x` and `y` or with `column` and `row`.
    pub(crate) const PLACE: Self = Self(Self::ACTORS.0 | 8);

    /// The kind of one value.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Whole(_) | Value::Decimal(_) => Self::NUMBER,
            Value::Text(_) => Self::TEXT,
            Value::List(_) => Self::LIST,
            Value::Record(_) => Self::RECORD,
            Value::Actor(_) => Self::ACTOR,
        }
    }

    /// The error for a value that is of none of these kinds.
    #[cold]
    pub fn refuse(self, value: &Value) -> RuleError {
        let (found, value) = (Self::of(value), brief(value));
        RuleError::new(
            "wrong-type",
            format_args!("expected {self}, but {value} is {found}"),
        )
    }

    /// What a function's signature means by a word.
    pub(super) fn named(word: &str) -> Option<Self> {
        let single = NAMES
            .iter()
            .find(|(_, name)| name.split(' ').nth(1) == Some(word));
        match word {
            "any" => Some(Self::ANY),
            "actors" => Some(Self::ACTORS),
            "place" => Some(Self::PLACE),
            _ => single.map(|&(kind, _)| kind),
        }
    }

    /// Whether a value can be of both.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = NAMES.iter().filter(|(kind, _)| self.overlaps(*kind));
        let names: Vec<_> = names.map(|&(_, name)| name).collect();
        match (*self, names.split_last()) {
            (Self::ACTORS, _) => f.write_str("actors"),
            (Self::PLACE, _) => f.write_str("a place"),
            (_, Some((only, []))) => f.write_str(only),
            (_, Some((last, others))) => write!(f, "{} or {last}", others.join(", ")),
            (_, None) => f.write_str("nothing"),
        }
    }
}
