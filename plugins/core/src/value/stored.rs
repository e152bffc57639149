//! A value as JSON: each kind is JSON's own, and an actor is `{"$actor": KEY}`.
//!
//! A field whose name begins with `$` gets a second one, so that no record is taken for an actor.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Value;
use crate::SpawnKey;

const ACTOR: &str = "$actor";

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Whole(number) => serializer.serialize_i64(*number),
            Self::Decimal(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(list) => serializer.collect_seq(list.iter()),
            Self::Record(record) => serializer.collect_map(record.iter().map(|(name, value)| {
                let escape = if name.starts_with('$') { "$" } else { "" };
                (format!("{escape}{name}"), value)
            })),
            Self::Actor(key) => serializer.collect_map([(ACTOR, key)]),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a text, a list or a record")
    }

    fn visit_bool<E>(self, is_set: bool) -> Result<Value, E> {
        Ok(is_set.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        i64::try_from(number).map(Value::Whole).map_err(E::custom)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::<Value>::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(Value::list(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let (mut fields, mut actor) = (Vec::<(String, Value)>::new(), None::<SpawnKey>);
        while let Some(mut name) = access.next_key::<String>()? {
            if name == ACTOR {
                actor = Some(SpawnKey(access.next_value()?));
                continue;
            }
            if name.starts_with("$$") {
                name.remove(0);
            }
            fields.push((name, access.next_value()?));
        }
        Ok(actor.map_or_else(|| Value::record(fields), Value::Actor))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;

    use super::*;
    use crate::json::{diff, from_json, patch, to_json};
    use crate::{Random, RandomStream};

    fn any_value(random: &mut RandomStream, depth: u32) -> Value {
        const NAMES: [&str; 7] = ["", "a", "1", "$actor", "$$actor", "$set", "$remove"];
        let mut names = NAMES.to_vec();
        names.retain(|_| random.random_bool(0.25));
        let small = random.random_range(0..3_i32);
        match random.random_range(0..if depth == 0 { 4 } else { 7 }) {
            0 => small.into(),
            1 => (f64::from(small) / 2.0).into(),
            2 => NAMES[small as usize].into(),
            3 => SpawnKey(small as u64).into(),
            4 => Value::list(names.iter().map(|_| any_value(random, depth - 1))),
            _ => Value::record(names.iter().map(|&it| (it, any_value(random, depth - 1)))),
        }
    }

    #[test]
    fn a_value_comes_back_from_a_patch_with_its_kind_size_and_hash() {
        let (mut random, mut by_digest) = (Random::new(1), BTreeMap::new());
        for _ in 0..3000 {
            let [old, new] = [(); 2].map(|()| any_value(random.stream("values"), 3));
            let mut json = to_json(&old).unwrap();
            if let Some(changes) = diff(&json, &to_json(&new).unwrap()) {
                patch(&mut json, &changes.to_string().parse().unwrap());
            }
            let back: Value = from_json(&json).unwrap();
            assert_eq!((&back, back.size()), (&new, new.size()));
            assert_eq!(by_digest.entry(back.digest()).or_insert(back), &new);
        }
    }
}
