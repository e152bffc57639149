//! Where each of an actor's rules stands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{SceneEnding, SpawnKey, StateApp};
use glyphstage_schema::{LookupState, RuleContext, Run, Wait};
use serde::{Deserialize, Serialize};

use super::rule::Rule;

pub(crate) fn plugin(app: &mut App) {
    app.register_state::<RuleStates>("kit.rules")
        .store_state_as(
            "kit.rules",
            |states: &RuleStates, _, _| states.clone(),
            restore,
        )
        .add_observer(forget_neighbors);
}

#[derive(Component, Default)]
pub(crate) struct Rules {
    pub(crate) list: Vec<Arc<Rule>>,
    /// The indices of the rules that run once, by fingerprint, which tell equal ones apart.
    once: BTreeMap<u64, Vec<usize>>,
}

impl Rules {
    pub(crate) fn add(&mut self, rule: &Arc<Rule>) {
        if rule.once {
            self.once
                .entry(rule.fingerprint)
                .or_default()
                .push(self.list.len());
        }
        self.list.push(rule.clone());
    }

    /// How many rules before this one, which runs once, say the same.
    pub(crate) fn equals_before(&self, index: usize) -> Option<usize> {
        self.once
            .get(&self.list.get(index)?.fingerprint)?
            .binary_search(&index)
            .ok()
    }
}

/// One for each of the actor's [`Rules`].
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub(crate) struct RuleStates(pub(super) Vec<RuleState>);

/// An actor, a map that is touched, or a map's cell that is stood on.
pub(crate) type Neighbor = (SpawnKey, Option<[u32; 2]>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RuleState {
    fingerprint: u64,
    pub(crate) run: Option<Run>,
    /// The time until the rule can run again.
    #[serde(rename = "cooling")]
    pub(crate) cooldown: Duration,
    /// For a rule that runs once, and a trigger that fires once.
    pub(crate) is_spent: bool,
    pub(crate) has_fired: bool,
    /// What its trigger has seen so far: time, a variable's value, and who is there.
    pub(crate) time: Duration,
    pub(crate) value: Option<i64>,
    pub(crate) neighbors: BTreeSet<Neighbor>,
}

impl RuleStates {
    pub(crate) fn add(&mut self, rule: &Rule) {
        let fingerprint = rule.fingerprint;
        self.0.push(RuleState {
            fingerprint,
            ..default()
        });
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.0.iter().filter_map(|state| state.run.as_ref())
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.runs().next().is_some()
    }

    /// Ends all of an actor's rules that are waiting.
    pub(crate) fn stop_all(world: &mut World, owner: Entity) {
        let Some(mut states) = world.get_mut::<Self>(owner) else {
            return;
        };
        let runs = states
            .0
            .iter_mut()
            .map(|state| state.run.take())
            .enumerate();
        let runs: Vec<_> = runs
            .filter_map(|(index, run)| Some((index, run?)))
            .collect();
        for (index, run) in runs {
            if let Some(rule) = world
                .get::<Rules>(owner)
                .and_then(|rules| rules.list.get(index).cloned())
            {
                cancel(world, &rule, owner, run);
            }
        }
    }
}

/// Lets the command that a run waits for clean up, as the run ends early.
pub(crate) fn cancel(world: &mut World, rule: &Rule, owner: Entity, run: Run) {
    if let (Some(Wait::Command(_)), Some(command)) =
        (&run.wait, rule.program.command_before(run.next))
    {
        let mut lookup = LookupState::new(world);
        let mut context = RuleContext::new(world, &mut lookup, &rule.title, owner, None);
        context.run = run;
        command.cancel(&mut context);
    }
}

/// A rule that the author has rewritten since the save starts afresh.
fn restore(owner: &mut EntityWorldMut, stored: Option<RuleStates>) {
    let Some((mut states, RuleStates(mut stored))) = owner.get_mut::<RuleStates>().zip(stored)
    else {
        return;
    };
    for state in &mut states.0 {
        if let Some(index) = stored
            .iter()
            .position(|stored| stored.fingerprint == state.fingerprint)
        {
            *state = stored.remove(index);
        }
    }
}

/// An actor that persists does not leave what it was touching: that just ends.
fn forget_neighbors(_: On<SceneEnding>, mut owners: Query<&mut RuleStates, Allow<Disabled>>) {
    for mut states in &mut owners {
        states
            .0
            .iter_mut()
            .for_each(|state| state.neighbors.clear());
    }
}
