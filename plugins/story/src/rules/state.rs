//! Where each of an actor's rules stands.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Profile, SceneEnding, SpawnKey, StateApp, StateDef, Value, hash_value};
use glyphstage_save::{SaveLoaded, Undone};
use glyphstage_schema::{RuleCache, RuleContext, Run, Wait};
use serde::{Deserialize, Serialize};

use super::rule::Rule;
use super::saved;
use super::scripts::Scripts;
use super::triggers::Trigger;

pub(crate) fn plugin(app: &mut App) {
    let states = StateDef::<RuleStates>::transient("kit.rules").hashed_by(RuleStates::hash);
    app.register_component_state(states.saved_as(saved::store, saved::restore))
        .register_component_state(StateDef::<Rules>::transient("kit.rule_list"))
        .add_observer(forget_neighbors)
        .add_observer(|loaded: On<SaveLoaded>, mut commands: Commands| {
            commands.run_system_cached_with(overlook_changes, loaded.is_updated);
        })
        .add_observer(|_: On<Undone>, mut commands: Commands| {
            commands.run_system_cached_with(overlook_changes, false);
        });
}

#[derive(Component, Clone, Default)]
pub(crate) struct Rules {
    pub(crate) list: Vec<Arc<Rule>>,
    /// Whether other rules can set one of them off.
    pub(crate) follow_rules: bool,
}

/// One for each of the actor's [`Rules`].
#[derive(Component, Clone, Default)]
pub(crate) struct RuleStates(pub(super) Vec<RuleState>);

/// An actor, a map that is touched, or a map's cell that is stood on.
pub(crate) type Neighbor = (SpawnKey, Option<[u32; 2]>);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RuleState {
    pub(crate) run: Option<Box<Run>>,
    /// The time until the rule can run again.
    #[serde(rename = "cooling")]
    pub(crate) cooldown: Duration,
    /// For a rule that runs once, and a trigger that has fired once, or whose condition held.
    pub(crate) is_spent: bool,
    pub(crate) has_fired: bool,
    /// What its trigger has seen so far: time, a variable's value, and who is there.
    pub(crate) time: Duration,
    pub(crate) value: Option<Value>,
    pub(crate) neighbors: BTreeSet<Neighbor>,
}

impl RuleStates {
    /// A rule that nothing has set off counts for nothing, so adding one changes no hash.
    fn hash(&self) -> u64 {
        let used = self.0.iter().map(hash_value).filter(|&hash| hash != 0);
        used.fold(0, |all, hash| hash_value(&(all, hash)))
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.0.iter().filter_map(|state| state.run.as_deref())
    }

    pub(crate) fn runs_mut<'a>(
        &'a mut self,
        rules: &'a Rules,
    ) -> impl Iterator<Item = (&'a Rule, &'a mut Run)> {
        (rules.list.iter().zip(&mut self.0))
            .filter_map(|(rule, state)| Some((&**rule, state.run.as_deref_mut()?)))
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
                cancel(world, &rule, owner, *run);
            }
        }
    }
}

/// Lets the command that a run waits for clean up, as the run ends early.
pub(crate) fn cancel(world: &mut World, rule: &Rule, owner: Entity, run: Run) {
    let scripts = world.resource::<Scripts>().clone();
    let program = scripts.program(run.script.as_ref(), rule);
    if let (Some(Wait::Command(_)), Some(command)) = (
        &run.wait,
        program.and_then(|it| it.command_before(run.next)),
    ) {
        let mut cache = RuleCache::default();
        let mut context = RuleContext::new(world, &mut cache);
        (context.owner, context.run) = (owner, run);
        command.cancel(&mut context);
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

/// A `Changed` rule is not set off by a profile that going back has left alone, nor by a first value
/// that an update has retuned.
fn overlook_changes(
    In(is_updated): In<bool>,
    world: &mut World,
    owners: &mut QueryState<(Entity, &Rules), Allow<Disabled>>,
) {
    let (profile, mut watchers) = (world.resource::<Profile>(), Vec::new());
    for (owner, rules) in owners.iter(world) {
        for (index, rule) in rules.list.iter().enumerate() {
            if let Trigger::Changed(expression) = &rule.trigger
                && (is_updated || expression.reads_variable(&|name| profile.contains(name)))
            {
                watchers.push((owner, index, expression.clone()));
            }
        }
    }
    let mut cache = RuleCache::default();
    let mut context = RuleContext::new(world, &mut cache);
    for (owner, index, expression) in watchers {
        context.owner = owner;
        if let Some(Ok(now)) = context.dry_run(|context| context.value(&expression))
            && let Some(mut states) = context.component_mut::<RuleStates>(owner)
            && let Some(seen) = states
                .0
                .get_mut(index)
                .and_then(|state| state.value.as_mut())
        {
            *seen = now;
        }
    }
}
