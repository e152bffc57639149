//! Patches. An object changes the fields that it names, and anything else replaces the value.

use serde_json::{Error, Map, Value, json};

/// Lists the fields to remove.
const REMOVE: &str = "$remove";
/// Holds an object that replaces the value.
const SET: &str = "$set";

/// The patch that turns `old` into `new`, unless they are the same.
pub fn diff(old: &Value, new: &Value) -> Option<Value> {
    match (old, new) {
        _ if old == new => None,
        (Value::Object(old), Value::Object(new)) if !is_replaced(old, new) => {
            let changed = new.iter().filter_map(|(name, value)| {
                let change = old
                    .get(name)
                    .map_or_else(|| Some(replacement(value)), |old| diff(old, value))?;
                Some((name.clone(), change))
            });
            let mut patch: Map<_, _> = changed.collect();
            let removed: Vec<_> = old.keys().filter(|name| !new.contains_key(*name)).collect();
            if !removed.is_empty() {
                patch.insert(REMOVE.into(), json!(removed));
            }
            Some(patch.into())
        }
        _ => Some(replacement(new)),
    }
}

/// Another variant of an enum replaces the first, and a time is one number in two fields.
fn is_replaced(old: &Map<String, Value>, new: &Map<String, Value>) -> bool {
    let is_other_variant = old.len() == 1 && new.len() == 1 && old.keys().ne(new.keys());
    let is_time = new.len() == 2 && new.contains_key("secs") && new.contains_key("nanos");
    is_other_variant || is_time || new.contains_key(SET) || new.contains_key(REMOVE)
}

fn replacement(value: &Value) -> Value {
    if value.is_object() {
        json!({SET: value})
    } else {
        value.clone()
    }
}

/// Makes the changes of a patch from [`diff`] to a value.
pub fn patch(value: &mut Value, changes: &Value) {
    let Value::Object(changes) = changes else {
        return value.clone_from(changes);
    };
    if let Some(whole) = changes.get(SET) {
        return value.clone_from(whole);
    }
    // A change to a part has nothing to apply to, once the files have taken the whole away.
    let Value::Object(fields) = value else { return };
    for (name, change) in changes {
        if name == REMOVE {
            for removed in change
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
            {
                fields.remove(removed);
            }
        } else if let Some(field) = fields.get_mut(name) {
            patch(field, change);
        } else if !change.is_object() || change.get(SET).is_some() {
            patch(fields.entry(name).or_insert(Value::Null), change);
        }
    }
}

/// Patches a value, but for the fields that `check` refuses. Gives the first such error too.
pub(in crate::state) fn patch_what_fits(
    mut value: Value,
    changes: &Value,
    check: impl Fn(&Value) -> Result<(), Error>,
) -> (Value, Option<Error>) {
    let attempt = |value: &mut Value, changes: &Value| {
        let mut patched = value.clone();
        patch(&mut patched, changes);
        check(&patched).map(|()| *value = patched)
    };
    let misfit = attempt(&mut value, changes).err();
    if misfit.is_some() {
        for (name, change) in changes.as_object().into_iter().flatten() {
            let _ = attempt(&mut value, &json!({name: change}));
        }
    }
    (value, misfit)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::{Random, RandomStream};

    fn any_value(random: &mut RandomStream, depth: u32) -> Value {
        match random.random_range(0..if depth == 0 { 3 } else { 7 }) {
            0 => Value::Null,
            1 => random.random_range(0..3).into(),
            2 => json!([random.random_range(0..2)]),
            _ => {
                let mut names = vec!["a", "b", "c"];
                names.retain(|_| random.random_bool(0.6));
                names
                    .into_iter()
                    .map(|name| (name, any_value(random, depth - 1)))
                    .collect()
            }
        }
    }

    #[test]
    fn a_patch_turns_the_old_value_into_the_new() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let [mut old, new] = [(); 2].map(|()| any_value(random.stream("values"), 3));
            if let Some(changes) = diff(&old, &new) {
                patch(&mut old, &changes);
            }
            assert_eq!(old, new);
        }
    }

    #[test]
    fn a_change_to_a_variant_that_has_gone_is_dropped() {
        let circle = |radius| json!({"shape": {"Circle": {"radius": radius}}, "layer": radius});
        let mut today = json!({"shape": {"Box": {"width": 3}}, "layer": 1, "mask": 9});
        patch(&mut today, &diff(&circle(1), &circle(2)).unwrap());
        assert_eq!(
            today,
            json!({"shape": {"Box": {"width": 3}}, "layer": 2, "mask": 9})
        );
    }
}
