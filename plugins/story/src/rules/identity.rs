//! Finds a rule again after an update to the game.

use std::sync::Arc;

use glyphstage_core::hash_value;
use glyphstage_schema::{Pairing, Sketch, SyntaxNode};
use serde::{Deserialize, Serialize};

use super::rule::Rule;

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
    pub(crate) fn of(rule: &SyntaxNode, name: Option<String>) -> Self {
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
        }
    }

    /// Enough to claim a rule that has not changed, which is all that one with no state needs.
    pub(crate) fn brief(&self) -> Self {
        Self {
            likeness: None,
            ..self.clone()
        }
    }

    /// How likely it is that a rule has become `new`, if it can have.
    fn score(&self, new: &Rule, is_at_stake: bool) -> Option<f32> {
        let (own, other) = self.likeness.zip(new.identity.likeness)?;
        let is_same_trigger = own.when[0] == other.when[0];
        let similarity = own.sketch.similarity(&other.sketch);
        let is_alike = match (&self.name, &new.name) {
            // A name says who a rule is, so only one that is the same in all else can gain or change one.
            (_, Some(_)) => is_same_trigger && own.commands[0] == other.commands[0],
            _ if is_same_trigger => {
                own.commands[1] == other.commands[1] || similarity >= MIN_SIMILARITY[0]
            }
            _ => {
                (is_at_stake || new.once)
                    && (own.commands[0] == other.commands[0]
                        || (own.when[1] == other.when[1] && similarity >= MIN_SIMILARITY[1]))
            }
        };
        is_alike.then_some(similarity + f32::from(is_same_trigger))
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
