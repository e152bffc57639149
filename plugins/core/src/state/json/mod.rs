//! State as JSON, and the difference between two values of it.
//!
//! It is serde's usual JSON, with two additions so that any value fits. A number that is not finite
//! is the text `inf`, `-inf` or `NaN`, and a map's key that is not a text is its own JSON as a text.

mod patch;
mod read;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::ser::Error as _;
use serde_json::{Error, Number, Value};
use serde_value::Value as Tree;

pub(super) use patch::patch_what_fits;
pub use patch::{diff, patch};
pub(super) use read::Reader;

/// Serialises a value.
pub fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<Value, Error> {
    serde_value::to_value(value)
        .map(convert)
        .map_err(Error::custom)
}

/// Reads what [`to_json`] gives.
pub fn from_json<T: DeserializeOwned>(json: &Value) -> Result<T, Error> {
    T::deserialize(Reader(json))
}

fn convert(tree: Tree) -> Value {
    let decimal = |number: f64| {
        Number::from_f64(number).map_or_else(|| number.to_string().into(), Value::Number)
    };
    let key = |key| match convert(key) {
        Value::String(text) => text,
        other => other.to_string(),
    };
    match tree {
        Tree::F32(number) => decimal(number.into()),
        Tree::F64(number) => decimal(number),
        Tree::Option(Some(inner)) | Tree::Newtype(inner) => convert(*inner),
        Tree::Seq(items) => items.into_iter().map(convert).collect(),
        Tree::Map(entries) => entries
            .into_iter()
            .map(|(name, value)| (key(name), convert(value)))
            .collect(),
        other => serde_json::to_value(other).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    enum Side {
        Left,
        Near(u8),
        At { x: i8 },
    }

    #[test]
    fn what_plain_json_cannot_hold_comes_back() {
        let value = (
            Some(f32::INFINITY),
            [f64::NEG_INFINITY, 0.1],
            BTreeMap::from([((1, 2), "pair".to_owned())]),
            BTreeMap::from([(7_u64, 'x')]),
            BTreeMap::from([("7".to_owned(), true)]),
            BTreeMap::from([(Side::Left, 1), (Side::Near(2), 2), (Side::At { x: -1 }, 3)]),
        );
        let text = to_json(&value).unwrap().to_string();
        assert_eq!(
            value,
            from_json(&serde_json::from_str(&text).unwrap()).unwrap()
        );
        assert!(
            from_json::<f32>(&to_json(&f32::NAN).unwrap())
                .unwrap()
                .is_nan()
        );
    }
}
