//! An actor's rules in a save.

use bevy::prelude::*;
use glyphstage_core::hash_value;
use serde::{Deserialize, Serialize};

use super::carry_over::{SavedCommand, carry_over, outline};
use super::identity::{self, Identity};
use super::rule::Rule;
use super::state::{RuleState, RuleStates, Rules};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedRule {
    #[serde(flatten)]
    identity: Identity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    state: Option<RuleState>,
    /// If it is under way, its commands in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    commands: Vec<SavedCommand>,
}

pub(super) fn store(states: &RuleStates, owner: Entity, world: &World) -> Vec<SavedRule> {
    let rules = world
        .get::<Rules>(owner)
        .into_iter()
        .flat_map(|rules| &rules.list);
    let save = |(rule, state): (&std::sync::Arc<Rule>, &RuleState)| {
        let is_used = hash_value(state) != 0;
        SavedRule {
            identity: if is_used {
                rule.identity.clone()
            } else {
                rule.identity.brief()
            },
            state: is_used.then(|| state.clone()),
            commands: state
                .run
                .as_ref()
                .map_or_else(Vec::new, |run| outline(&rule.program, run)),
        }
    };
    rules.zip(&states.0).map(save).collect()
}

pub(super) fn restore(owner: &mut EntityWorldMut, saved: Vec<SavedRule>) {
    let Some(Rules { list: rules }) = owner.get().cloned() else {
        return;
    };
    let is_at_stake = |index: usize| {
        saved[index]
            .state
            .as_ref()
            .is_some_and(|state| state.is_spent || state.has_fired || state.run.is_some())
    };
    let identities: Vec<_> = saved.iter().map(|rule| &rule.identity).collect();
    let mut partners = identity::pair(&identities, &rules, is_at_stake);
    // An older format says no more of a changed rule than whether it is spent, and its place.
    let is_bare =
        |index: usize| saved[index].identity == saved[index].identity.brief() && is_at_stake(index);
    for index in (0..saved.len()).filter(|&index| is_bare(index)) {
        let is_spent = saved[index]
            .state
            .as_ref()
            .is_some_and(|state| state.is_spent);
        let fits = |new: &usize| {
            !partners.contains(&Some(*new))
                && if is_spent {
                    rules[*new].once
                } else {
                    saved.len() == rules.len() && *new == index
                }
        };
        let nearest = (0..rules.len())
            .filter(fits)
            .min_by_key(|new| new.abs_diff(index));
        partners[index] = partners[index].or(nearest);
    }
    let mut states = vec![RuleState::default(); rules.len()];
    for (old, partner) in saved.into_iter().zip(partners) {
        let (Some(mut state), Some(index)) = (old.state, partner) else {
            continue;
        };
        let rule = &rules[index];
        if rule.fingerprint != old.identity.fingerprint {
            state.run = state
                .run
                .and_then(|run| carry_over(run, &old.commands, &rule.program));
            state.is_spent &= rule.once;
            state.cooldown = state.cooldown.min(rule.cooldown);
        }
        states[index] = state;
    }
    owner.insert(RuleStates(states));
}
