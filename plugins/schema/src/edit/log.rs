//! The edits that a load repeats, so that later ones merge with them as they would have.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::ComponentEdit;
use crate::components::ComponentRegistry;
use crate::syntax::{FileId, SyntaxNode, SyntaxValue, merge, parse};

/// An actor's latest edit of each shape as RON, oldest first.
#[derive(Component, Clone, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
pub struct EditLog(Vec<(String, String)>);

impl EditLog {
    pub(super) fn add(&mut self, edit: &SyntaxNode) {
        let shape = shape_of(edit);
        self.0.retain(|(earlier, _)| *earlier != shape);
        self.0.push((shape, edit.to_string()));
    }

    /// Makes the edits again on an actor that has been spawned afresh, but for any that no longer fits.
    pub fn redo(&self, entity: &mut EntityWorldMut, components: &ComponentRegistry) {
        // An edit can build on one that has since moved to the log's end, so it waits for that.
        let mut waiting = BTreeMap::new();
        for (_, text) in &self.0 {
            let node = parse(FileId::default(), text).root;
            let Ok(type_id) = components.find(&node) else {
                continue;
            };
            let mut fails = |node: &SyntaxNode| {
                let node = node.clone();
                !entity.is_despawned() && ComponentEdit { type_id, node }.write(entity).is_err()
            };
            let joined = waiting
                .remove(&type_id)
                .map(|earlier| merge(&earlier, &node));
            if fails(joined.as_ref().unwrap_or(&node)) {
                if joined.is_some() {
                    fails(&node);
                }
                waiting.insert(type_id, joined.unwrap_or(node));
            }
        }
    }
}

/// The names and keys that a tree writes, without its values. An edit overrides any of its shape.
fn shape_of(node: &SyntaxNode) -> String {
    let parts: Vec<_> = match (&node.value, node.fields(), node.items()) {
        (SyntaxValue::Map(entries), ..) => (entries.iter())
            .map(|(key, value)| format!("{key}{}", shape_of(value)))
            .collect(),
        (_, Some(fields), _) => (fields.iter())
            .map(|field| format!("{}:{}", field.name, shape_of(&field.value)))
            .collect(),
        (_, _, Some([only])) => vec![shape_of(only)],
        _ => return String::new(),
    };
    format!("{}({})", node.name().unwrap_or_default(), parts.join(","))
}
