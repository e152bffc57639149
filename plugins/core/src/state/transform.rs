//! How a `Transform` is hashed and saved.

use bevy::prelude::*;
use serde_json::{Result, Value};

use super::json::{self, from_json, to_json};
use super::{StateDef, mix};

pub(super) fn def() -> StateDef<Transform> {
    StateDef::look("kit.transform")
        .hashed_by(hash)
        .diffed_by(diff, patch)
}

/// Transforms are most of what changes, so their numbers go two at a time.
#[inline]
fn hash(transform: &Transform) -> u64 {
    let (at, turn, scale) = (transform.translation, transform.rotation, transform.scale);
    let pairs = [
        [at.x, at.y],
        [at.z, scale.z],
        [turn.x, turn.y],
        [turn.z, turn.w],
        [scale.x, scale.y],
    ];
    let words = pairs.map(|[low, high]| u64::from(high.to_bits()) << 32 | u64::from(low.to_bits()));
    let [first, second] =
        [&words[..3], &words[3..]].map(|part| part.iter().copied().fold(part.len() as u64, mix));
    first ^ second
}

/// A position is one value, but the depth beside it is another, which play seldom changes.
fn diff(old: &Transform, new: &Transform, _: EntityRef) -> Option<Value> {
    let mut changes = json::diff(&to_json(old).ok()?, &to_json(new).ok()?)?;
    if let Some(Value::Array(position)) = changes.get_mut("translation")
        && old.translation.z == new.translation.z
    {
        position.pop();
    }
    Some(changes)
}

fn patch(old: &Transform, changes: &Value, _: EntityRef) -> Result<Transform> {
    let mut value = to_json(old)?;
    json::patch(&mut value, changes);
    if let Some(Value::Array(position)) = value.get_mut("translation")
        && position.len() == 2
    {
        position.push(to_json(&old.translation.z)?);
    }
    from_json(&value)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_number_of_a_transform_and_its_sign_is_hashed() {
        let with = |index: usize, value| {
            let mut numbers = [0.0; 10];
            numbers[index] = value;
            hash(&Transform {
                translation: Vec3::from_slice(&numbers),
                rotation: Quat::from_slice(&numbers[3..]),
                scale: Vec3::from_slice(&numbers[7..]),
            })
        };
        let hashes = (0..10).flat_map(|index| [with(index, 1.0), with(index, -1.0)]);
        assert_eq!(hashes.collect::<BTreeSet<_>>().len(), 20);
    }
}
