//! An edit as a rule has it, whose fields can be expressions.

use std::any::TypeId;

use bevy::prelude::*;

use super::{ComponentEdit, check};
use crate::checks::CheckContext;
use crate::components::ComponentDef;
use crate::expression::{RuleError, RuleResult};
use crate::reader::Reader;
use crate::rules::{ComputedTree, RuleContext, RuleScope};
use crate::syntax::SyntaxNode;

/// The steps that an edit of one actor counts as.
const STEPS: u64 = 256;

/// Some fields of a component, to set on any actor. A string where a field is no text is an expression.
#[derive(Debug)]
pub struct ComputedEdit {
    type_id: TypeId,
    tree: ComputedTree,
}

impl ComputedEdit {
    /// Reads and checks `Name(…)`. It must suit the component's default, or one that the game writes.
    pub fn read(reader: &mut Reader, scope: RuleScope, node: &SyntaxNode) -> Option<Self> {
        let (type_id, types) = (reader.component_type(node)?, reader.types());
        let build = |node: &SyntaxNode| ComponentDef::read(types, type_id, node, None);
        let mut tree = ComputedTree::new(node);
        tree.find_expressions(reader, scope, &|node| match build(node) {
            // Reading stopped at what is left out, so each field is tried alone.
            Err(error) if error.is_incomplete() => check::each_field_alone(node)
                .filter_map(|alone| build(&alone).err())
                .find(|error| !error.is_incomplete())
                .map_or(Ok(()), Err),
            outcome => outcome.map(drop),
        });
        let shown = match tree.fixed_part().map(build) {
            Some(Ok(component)) => {
                CheckContext::new(reader, node, None).texts_shown_by(&*component)
            }
            _ => Vec::new(),
        };
        tree.find_templates(reader, scope, &shown);
        tree.find_shown_lists(|node| {
            let components = check::each_field_alone(node).filter_map(|alone| build(&alone).ok());
            components
                .flat_map(|it| CheckContext::new(reader, node, None).texts_shown_by(&*it))
                .collect()
        });
        if let Some(node) = tree.fixed_part().cloned() {
            check::against_default(reader, &ComponentEdit { type_id, node });
        }
        Some(Self { type_id, tree })
    }

    /// Changes the component of each of these actors, or gives it one.
    pub fn apply(&self, actors: &[Entity], context: &mut RuleContext) -> RuleResult {
        let (filled, type_id, mut failure) = (self.tree.fill(context)?, self.type_id, None);
        context.work().spend(STEPS * actors.len() as u64)?;
        context.for_each_of(actors, |actor| {
            let apply = |node: &SyntaxNode| {
                let node = node.clone();
                ComponentEdit { type_id, node }.apply(actor)
            };
            failure = filled.read(apply).err().or(failure.take());
        });
        for &actor in actors {
            context.note_change(actor);
        }
        match failure {
            Some(error) if error.is_incomplete() || self.tree.is_fixed() => {
                let cause = format_args!(
                    "the actor has nothing to merge the edit with: {}",
                    error.message
                );
                context.fault("incomplete-edit", cause);
                Ok(())
            }
            Some(error) => Err(RuleError::new("invalid-value", error.message)),
            None => Ok(()),
        }
    }
}
