//! Finds a rule again after an update to the game.

use glyphstage_core::serde_json::Value;
use glyphstage_save::Translation;
use std::collections::BTreeSet;
use std::sync::Arc;

use glyphstage_core::hash_value;
use glyphstage_schema::{Pairing, Sketch, SyntaxNode};
use serde::{Deserialize, Serialize};

use super::program::{Program, Word};
use super::rule::Rule;
use crate::migrate::items;

/// How alike two rules must be to count as one, if their triggers are the same and if they are not.
const MIN_SIMILARITY: [f32; 2] = [0.35, 0.6];

/// What a save knows a rule by. Saves of formats 1 and 2 have only its name or its fingerprint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Identity {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    /// The digest of its whole tree.
    pub(crate) fingerprint: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    likeness: Option<Likeness>,
    /// The variables that it changes and the prefabs that it spawns.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    subjects: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Likeness {
    /// The digest of its trigger and of that trigger's word.
    when: [u64; 2],
    /// The digest and the shape of its commands.
    commands: [u64; 2],
    sketch: Sketch,
}

impl Identity {
    pub(crate) fn of(rule: &SyntaxNode, name: Option<String>, program: &Program) -> Self {
        let mut sketch = Sketch::default();
        for part in ["when", "if", "do", "else"]
            .iter()
            .filter_map(|field| rule.get(field))
        {
            sketch |= Sketch::of(part);
        }
        let (when, commands) = (
            rule.get("when"),
            rule.get("do").map_or(&[][..], SyntaxNode::one_or_many),
        );
        let likeness = Likeness {
            when: [
                when.map_or(0, SyntaxNode::digest),
                hash_value(&when.and_then(SyntaxNode::name)),
            ],
            commands: [SyntaxNode::digest, SyntaxNode::shape]
                .map(|of| commands.iter().map(of).fold(0, u64::wrapping_add)),
            sketch,
        };
        Self {
            name,
            fingerprint: rule.digest(),
            likeness: Some(likeness),
            subjects: program
                .words
                .values()
                .filter_map(Word::subject)
                .map(String::from)
                .collect(),
        }
    }

    /// Enough to claim a rule that has not changed, which is all that one with no state needs.
    pub(crate) fn brief(&self) -> Self {
        Self {
            likeness: None,
            subjects: BTreeSet::new(),
            ..self.clone()
        }
    }

    /// How likely it is that a rule has become `new`, if it can have.
    fn score(&self, new: &Rule, is_at_stake: bool) -> Option<f32> {
        let (own, other) = self.likeness.zip(new.identity.likeness)?;
        let is_same_trigger = own.when[0] == other.when[0];
        let similarity = own.sketch.similarity(&other.sketch);
        let (subjects, new_subjects) = (&self.subjects, &new.identity.subjects);
        let shares_subject = !subjects.is_disjoint(new_subjects);
        let has_other_subjects =
            !(shares_subject || subjects.is_empty() || new_subjects.is_empty());
        let has_same_commands = own.commands[0] == other.commands[0];
        let is_alike = if self.name.is_some() && new.name.is_some() {
            // A name says who a rule is, so only one that is the same in all else can change it.
            is_same_trigger && has_same_commands
        } else if has_other_subjects {
            is_same_trigger && similarity >= MIN_SIMILARITY[1]
        } else if is_same_trigger {
            shares_subject
                || own.commands[1] == other.commands[1]
                || similarity >= MIN_SIMILARITY[0]
        } else {
            let is_reworded = similarity >= MIN_SIMILARITY[1]
                || (shares_subject && own.commands[1] == other.commands[1]);
            (is_at_stake || new.once)
                && (has_same_commands || (own.when[1] == other.when[1] && is_reworded))
        };
        is_alike.then_some(similarity + f32::from(is_same_trigger) + f32::from(shares_subject))
    }
}

/// Gives today's names to the subjects of a saved list of rules, and to those of their commands.
pub(crate) fn rename_subjects(rules: Option<&mut Value>, translation: &Translation) {
    let rename = |name: &mut Value| {
        if let Value::String(name) = name {
            *name = translation.variable_or_prefab(name);
        }
    };
    for rule in items(rules) {
        items(rule.get_mut("subjects")).for_each(rename);
        items(rule.get_mut("commands"))
            .filter_map(|command| command.get_mut("subject"))
            .for_each(rename);
    }
}

/// For each of an actor's old rules, the index of the one that it has become.
///
/// A rule `is_at_stake` if it runs once or is under way, so that to lose it would harm the game.
pub(crate) fn pair(
    old: &[&Identity],
    new: &[Arc<Rule>],
    is_at_stake: impl Fn(usize) -> bool,
) -> Vec<Option<usize>> {
    let mut pairing = Pairing::new(old.len(), new.len());
    pairing.by_key(
        |index| Some(old[index].fingerprint),
        |index| Some(new[index].fingerprint),
    );
    pairing.by_key(
        |index| old[index].name.as_ref(),
        |index| new[index].name.as_ref(),
    );
    pairing.rest_by_score(|a, b| old[a].score(&new[b], is_at_stake(a)));
    pairing.partners
}
