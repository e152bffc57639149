//! Checks an edit when the game loads, though which actor it will change is not known.
//!
//! An edit that does not suit its component's default is tried on each such component that the game
//! writes, and is an error only if it suits none.

use std::any::TypeId;
use std::collections::BTreeMap;

use bevy::prelude::*;

use super::ComponentEdit;
use crate::checks::CheckContext;
use crate::components::ComponentDef;
use crate::de::{ValueBuilder, ValueError};
use crate::game::GameDef;
use crate::links::Collector;
use crate::reader::Reader;
use crate::syntax::{Body, SyntaxNode};

/// An edit gets the benefit of the doubt after this many components, so that loading stays linear.
const MAX_TRIES: usize = 256;

/// Each edit that does not suit the default, with the error, unless it only leaves something out.
#[derive(Default)]
struct Undecided(Vec<(ComponentEdit, Option<ValueError>)>);

pub(super) fn against_default(reader: &mut Reader, edit: &ComponentEdit) {
    // Building goes through every field that is written before it misses any.
    let names = Collector::default();
    let _ = ValueBuilder(reader.types(), &names).build(&edit.node.contents(), edit.type_id, None);
    reader.check_references(&names.into_references());

    let Err(mut error) = try_on(reader, edit, None).map_err(Some) else {
        return;
    };
    if error.take_if(|error| error.is_incomplete()).is_some() {
        // Reading stopped at what is left out, so each field is tried alone.
        let type_id = edit.type_id;
        error = each_field_alone(&edit.node).find_map(|node| {
            try_on(reader, &ComponentEdit { type_id, node }, None)
                .err()
                .filter(|error| !error.is_incomplete())
        });
    }
    if reader.data::<Undecided>().0.is_empty() {
        reader.last_passes.push(against_written);
    }
    reader.data::<Undecided>().0.push((edit.clone(), error));
}

/// `Name(a: 1, b: 2)` as `Name(a: 1)` and `Name(b: 2)`.
pub(super) fn each_field_alone(node: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> {
    node.fields().unwrap_or_default().iter().map(|field| {
        let body = Body::Fields([field.clone()].into());
        SyntaxNode::group(node.span, node.name().map(Into::into), body)
    })
}

fn against_written(reader: &mut Reader) {
    let Undecided(edits) = std::mem::take(reader.data());
    let written = written_components(&reader.game);
    'edits: for (edit, mut error) in edits {
        if reader.is_full() {
            return;
        }
        let bases = written.get(&edit.type_id);
        for (tries, base) in bases.into_iter().flat_map(BTreeMap::values).enumerate() {
            match try_on(reader, &edit, Some(base)) {
                Err(other) if tries < MAX_TRIES => {
                    error = error.or(Some(other).filter(|other| !other.is_incomplete()));
                }
                _ => continue 'edits,
            }
        }
        if let Some(error) = error {
            reader.error(error.span, error.message);
        }
    }
}

fn try_on(
    reader: &mut Reader,
    edit: &ComponentEdit,
    base: Option<&ComponentDef>,
) -> Result<(), ValueError> {
    let types = reader.types();
    let edited = ComponentDef::read(types, edit.type_id, &edit.node, base)?;
    let default = types
        .get_type_data::<ReflectDefault>(edit.type_id)
        .map(ReflectDefault::default);
    let before = base.map(|base| &**base).or(default.as_deref());
    let verdict = CheckContext::new(reader, &edit.node, None).check_change(before, &*edited);
    verdict.map_err(|message| ValueError::new(edit.node.span, message))
}

/// By type, and then by digest, so that equal ones count once.
fn written_components(game: &GameDef) -> BTreeMap<TypeId, BTreeMap<u64, ComponentDef>> {
    let mut written = BTreeMap::<_, BTreeMap<_, _>>::new();
    for component in game
        .all_actors()
        .iter()
        .flat_map(|actor| actor.components.iter())
    {
        if let Some(tree) = component.tree() {
            let of_type = written.entry(component.component_type()).or_default();
            of_type.insert(tree.digest(), component.clone());
        }
    }
    written
}
