//! Where each of an actor's rules stands.

use glyphstage_save::{SaveLoaded, Undone};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Profile, SceneEnding, SpawnKey, StateApp, StateDef, hash_value};
use glyphstage_schema::{ActorLookup, LookupState, RuleContext, Run, Wait};
use serde::{Deserialize, Serialize};

use super::rule::Rule;
use super::saved;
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
}

/// One for each of the actor's [`Rules`].
#[derive(Component, Clone, Default)]
pub(crate) struct RuleStates(pub(super) Vec<RuleState>);

/// An actor, a map that is touched, or a map's cell that is stood on.
pub(crate) type Neighbor = (SpawnKey, Option<[u32; 2]>);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RuleState {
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
    /// A rule that nothing has set off counts for nothing, so adding one changes no hash.
    fn hash(&self) -> u64 {
        let used = self.0.iter().map(hash_value).filter(|&hash| hash != 0);
        used.fold(0, |all, hash| hash_value(&(all, hash)))
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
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
    mut owners: Query<(Entity, &Rules, &mut RuleStates), Allow<Disabled>>,
    profile: Res<Profile>,
    lookup: ActorLookup,
) {
    for (owner, rules, mut states) in &mut owners {
        for (index, rule) in rules.list.iter().enumerate() {
            if let Trigger::Changed(variable) = &rule.trigger
                && (is_updated || (variable.holder.is_none() && profile.contains(&variable.name)))
                && let Some(seen) = states
                    .0
                    .get_mut(index)
                    .and_then(|state| state.value.as_mut())
            {
                *seen = lookup.variable(variable, owner, None);
            }
        }
    }
}
