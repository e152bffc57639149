//! What a variable holds, and what an expression comes to.

mod collections;
mod stored;
mod text;

use std::fmt;
use std::sync::Arc;

use bevy::prelude::*;

use crate::{SpawnKey, hash_value};
pub use collections::{List, Record};
pub use text::Text;
pub(crate) use text::{Key, TextMap};

/// A whole number, a decimal, a text, a list, a record or an actor. `true` and `false` are 1 and 0.
///
/// A clone shares its parts until one of the two is changed.
///
/// ```
/// # use glyphstage_core::Value;
/// let bag = Value::list(["herb", "rope"]);
/// assert_eq!(bag.as_list().unwrap()[1].as_text(), Some("rope"));
/// assert_eq!(bag.to_string(), "['herb', 'rope']");
/// ```
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Clone, Debug, PartialEq)]
pub enum Value {
    /// A whole number.
    Whole(i64),
    /// A finite number. Make it with `From`, which sees to that.
    Decimal(f64),
    /// A text.
    Text(Text),
    /// Values in order.
    List(Arc<List>),
    /// Values by name.
    Record(Arc<Record>),
    /// An actor, which may have gone since. [`Roster::entity`](crate::Roster::entity) finds it.
    Actor(SpawnKey),
}

/// A decimal is never NaN.
impl Eq for Value {}

impl Default for Value {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl Value {
    /// What a variable is until it is set.
    pub const ZERO: &Self = &Self::Whole(0);
    /// The greatest [size](Self::size) that rules and files can give a value.
    pub const MAX_SIZE: usize = 1 << 18;
    /// The greatest [depth](Self::depth) that rules and files can give a value.
    pub const MAX_DEPTH: usize = 32;

    /// A list of these items.
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(Arc::new(items.into_iter().map(Into::into).collect()))
    }

    /// A record of these fields.
    pub fn record(fields: impl IntoIterator<Item = (impl Into<Text>, impl Into<Self>)>) -> Self {
        let fields = fields
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()));
        Self::Record(Arc::new(fields.collect()))
    }

    /// The number, if this is one of either kind.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Whole(number) => Some(number as f64),
            Self::Decimal(number) => Some(number),
            _ => None,
        }
    }

    /// The whole number, if this is one, or is a decimal with no fraction.
    #[inline]
    pub fn as_whole(&self) -> Option<i64> {
        const RANGE: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
        match *self {
            Self::Whole(number) => Some(number),
            Self::Decimal(number) if RANGE.contains(&number) && number.trunc() == number => {
                Some(number as i64)
            }
            _ => None,
        }
    }

    /// The text, if this is one.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a list.
    #[inline]
    pub fn as_list(&self) -> Option<&[Self]> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    /// The fields, if this is a record.
    #[inline]
    pub fn as_record(&self) -> Option<&Record> {
        match self {
            Self::Record(record) => Some(record),
            _ => None,
        }
    }

    /// How many values it is made of, itself included. A text counts one more for every 16 bytes.
    #[inline]
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.size(),
            Self::List(list) => list.size(),
            Self::Record(record) => record.size(),
            _ => 1,
        }
    }

    /// How many levels of lists and records it has.
    pub fn depth(&self) -> usize {
        match self {
            Self::List(list) => 1 + list.iter().map(Self::depth).max().unwrap_or(0),
            Self::Record(record) => 1 + record.unordered().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// A hash that tells the kinds apart, and is the same on every platform.
    pub fn digest(&self) -> u64 {
        let (kind, digest) = match self {
            Self::Whole(number) => return *number as u64,
            Self::Decimal(number) => (1, number.to_bits()),
            Self::Text(text) => (2, text.digest()),
            Self::List(list) => (3, list.digest()),
            Self::Record(record) => (4, record.digest()),
            Self::Actor(key) => (5, key.0),
        };
        hash_value(&(kind, digest))
    }
}

/// As it would be written in an expression.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Whole(number) => write!(f, "{number}"),
            Self::Decimal(number) => write!(f, "{number:?}"),
            Self::Text(text) => {
                let text = text.replace('\\', r"\\").replace('\'', r"\'");
                write!(f, "'{}'", text.replace('\n', r"\n"))
            }
            Self::List(list) => {
                f.write_str("[")?;
                for (index, item) in list.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_str("]")
            }
            Self::Record(record) => {
                f.write_str("{")?;
                for (index, (name, value)) in record.iter().enumerate() {
                    write!(f, "{}{name}: {value}", comma(index))?;
                }
                f.write_str("}")
            }
            Self::Actor(key) => write!(f, "actor {key}"),
        }
    }
}

macro_rules! from_whole {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(number: $type) -> Self {
                Self::Whole(number.into())
            }
        }
    )*};
}

from_whole!(bool, i32, u32, i64);

/// NaN becomes 0, and an infinity the greatest number of its sign.
impl From<f64> for Value {
    #[inline]
    fn from(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self::Decimal(if number.is_nan() {
            0.0
        } else {
            number.clamp(f64::MIN, f64::MAX) + 0.0
        })
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        f64::from(number).into()
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<SpawnKey> for Value {
    fn from(key: SpawnKey) -> Self {
        Self::Actor(key)
    }
}
