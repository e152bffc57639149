//! The one merge, for prefab overrides, scenes that extend others, and `Edit`.

use bevy::platform::collections::HashMap;

use super::node::{Body, Field, Group, SyntaxNode, SyntaxValue};

/// Lays `over` on `base`.
///
/// Named fields and the entries of maps are merged one by one, at any depth. A list, a tuple or
/// another variant replaces the whole. Each part of the result keeps the span that it was written at.
pub fn merge(base: &SyntaxNode, over: &SyntaxNode) -> SyntaxNode {
    let (Some(old), Some(new)) = (base.as_option(), over.as_option()) else {
        return over.clone();
    };
    let merged = match (&old.value, &new.value) {
        (SyntaxValue::Map(old), SyntaxValue::Map(new)) => Some(SyntaxNode {
            span: over.span,
            value: SyntaxValue::Map(merge_entries(old, new).into()),
        }),
        (SyntaxValue::Group(old), SyntaxValue::Group(new)) => {
            merge_bodies(old, new).map(|body| SyntaxNode::group(over.span, old.name.clone(), body))
        }
        _ => None,
    };
    merged.unwrap_or_else(|| over.clone())
}

/// Lays a scene on the one that it extends, or an actor on its namesake there.
///
/// It is a [`merge`] in which lists of maps, actors, rules, components and tags are joined. An item
/// with the `id` of one in the base extends that, a component is merged, and a named rule replaces its namesake.
pub fn extend(base: &SyntaxNode, over: &SyntaxNode) -> SyntaxNode {
    let (Some(old), Some(new)) = (base.fields(), over.fields()) else {
        return over.clone();
    };
    let is_place = |field: &Field| matches!(&*field.name, "at" | "tile");
    let mut old = old.to_vec();
    old.retain(|field| !(is_place(field) && new.iter().any(is_place)));
    let mut fields = merge_fields(&old, new);
    for field in &mut fields {
        let lists = [base, over].map(|node| node.get(&field.name).map(|list| &list.value));
        if let [Some(SyntaxValue::List(old)), Some(SyntaxValue::List(new))] = lists
            && let Some(joined) = join(&field.name, old, new)
        {
            field.value.value = SyntaxValue::List(joined.into());
        }
    }
    SyntaxNode::group(
        over.span,
        over.name().map(Into::into),
        Body::Fields(fields.into()),
    )
}

/// Joins the lists of a field, if it is one whose items add up.
fn join(field: &str, old: &[SyntaxNode], new: &[SyntaxNode]) -> Option<Vec<SyntaxNode>> {
    type Key = fn(&SyntaxNode) -> Option<&str>;
    type Combine = fn(&SyntaxNode, &SyntaxNode) -> SyntaxNode;
    let (key, combine): (Key, Combine) = match field {
        "maps" | "actors" | "ui" | "children" => (|item| item.get("id")?.as_text(), extend),
        "components" => (SyntaxNode::name, merge),
        "rules" => (|item| item.get("name")?.as_text(), |_, new| new.clone()),
        "tags" => (SyntaxNode::as_text, merge),
        _ => return None,
    };
    let keyed = old
        .iter()
        .enumerate()
        .filter_map(|(index, item)| Some((key(item)?, index)));
    let (mut indices, mut joined): (HashMap<_, _>, _) = (keyed.collect(), old.to_vec());
    for item in new {
        match key(item).and_then(|key| indices.remove(key)) {
            Some(index) => joined[index] = combine(&old[index], item),
            None => joined.push(item.clone()),
        }
    }
    Some(joined)
}

fn merge_bodies(old: &Group, new: &Group) -> Option<Body> {
    let has_same_name = new.name.is_some() && new.name == old.name;
    match (&old.body, &new.body) {
        _ if new.name.is_some() && !has_same_name => None,
        (Body::Fields(old), Body::Fields(new)) => Some(Body::Fields(merge_fields(old, new).into())),
        (Body::Items(_), Body::Fields(new)) if has_same_name && new.is_empty() => {
            Some(old.body.clone())
        }
        // A wrapper round one value, as in `Trap(Dart(damage: 3))`.
        (Body::Items(old), Body::Items(new)) if old.len() == 1 && new.len() == 1 => {
            Some(Body::Items([merge(&old[0], &new[0])].into()))
        }
        // A wrapper may spell out the value in it or not, as in `Trap(Dart(damage: 3))` and `Trap(damage: 3)`.
        (Body::Items(wrapped), Body::Fields(new)) => rewrap(wrapped, |old| merge_fields(old, new)),
        (Body::Fields(old), Body::Items(wrapped)) => rewrap(wrapped, |new| merge_fields(old, new)),
        _ => None,
    }
}

fn rewrap(wrapped: &[SyntaxNode], change: impl FnOnce(&[Field]) -> Vec<Field>) -> Option<Body> {
    let [only] = wrapped else { return None };
    let (name, fields) = (only.as_group()?.name.clone(), change(only.fields()?));
    Some(Body::Items(
        [SyntaxNode::group(
            only.span,
            name,
            Body::Fields(fields.into()),
        )]
        .into(),
    ))
}

fn merge_fields(old: &[Field], new: &[Field]) -> Vec<Field> {
    let mut merged = old.to_vec();
    for field in new {
        let mut field = field.clone();
        match old.iter().position(|base| base.name == field.name) {
            Some(index) => {
                field.value = merge(&old[index].value, &field.value);
                merged[index] = field;
            }
            None => merged.push(field),
        }
    }
    merged
}

fn merge_entries(
    old: &[(SyntaxNode, SyntaxNode)],
    new: &[(SyntaxNode, SyntaxNode)],
) -> Vec<(SyntaxNode, SyntaxNode)> {
    let digests = old.iter().map(|(key, _)| key.digest());
    let indices: HashMap<u64, usize> = digests.zip(0..).collect();
    let mut merged = old.to_vec();
    for (key, value) in new {
        match indices.get(&key.digest()) {
            Some(&index) => merged[index] = (key.clone(), merge(&old[index].1, value)),
            None => merged.push((key.clone(), value.clone())),
        }
    }
    merged
}
