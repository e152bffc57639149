//! Where each of an actor's rules stands.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{SceneEnding, SpawnKey, StateApp};
use serde::{Deserialize, Serialize};

use super::rule::Rule;

pub(crate) fn plugin(app: &mut App) {
    app.register_state::<RuleStates>("kit.rules")
        .store_state_as("kit.rules", |it: &RuleStates, _, _| it.clone(), restore)
        .store_link::<SpokenBy>("kit.spoken_by")
        .add_observer(forget_surroundings);
}

#[derive(Component, Default)]
pub(crate) struct Rules(pub(crate) Vec<Arc<Rule>>);

/// One for each of the actor's [`Rules`].
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub(crate) struct RuleStates(pub(super) Vec<RuleState>);

/// An actor, a map that is touched, or a map's cell that is stood on.
pub(crate) type Neighbor = (SpawnKey, Option<[u32; 2]>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RuleState {
    fingerprint: u64,
    pub(crate) run: Option<Run>,
    pub(crate) cooling: Duration,
    /// For a rule that runs once, and a trigger that fires once.
    pub(crate) is_spent: bool,
    pub(crate) has_fired: bool,
    /// What its trigger has seen so far: time, a variable's value, and who is there.
    pub(crate) time: Duration,
    pub(crate) value: Option<i64>,
    pub(crate) neighbors: BTreeSet<Neighbor>,
}

/// A rule that is under way.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The index of its next step.
    pub(crate) next: usize,
    pub(crate) other: Option<SpawnKey>,
    pub(crate) wait: Option<Wait>,
    /// The player's latest choice.
    pub(crate) answer: Option<usize>,
    pub(crate) holds_input: bool,
    pub(crate) holds_camera: bool,
    /// It has paused the world, so its waits count ticks.
    pub(crate) has_paused: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Wait {
    Time(Duration),
    Dialogue(SpawnKey),
    Routes(Vec<SpawnKey>),
}

/// The actor whose rule a dialogue belongs to, and ends with.
#[derive(Component)]
#[relationship(relationship_target = Speeches)]
pub(crate) struct SpokenBy(pub(crate) Entity);

#[derive(Component)]
#[relationship_target(relationship = SpokenBy, linked_spawn)]
pub(crate) struct Speeches(Vec<Entity>);

impl Run {
    /// Ends it early, with any dialogue that it waits for.
    pub(crate) fn abandon(self, world: &mut World, owner: Entity) {
        let Some(Wait::Dialogue(key)) = self.wait else {
            return;
        };
        let mut speeches = world
            .get::<Speeches>(owner)
            .into_iter()
            .flat_map(Speeches::iter);
        let speech = speeches.find(|&it| world.get(it) == Some(&key));
        drop(speeches);
        if let Some(speech) = speech {
            world.despawn(speech);
        }
    }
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

    pub(crate) fn stop_all(world: &mut World, owner: Entity) {
        let Some(mut states) = world.get_mut::<Self>(owner) else {
            return;
        };
        let runs: Vec<_> = states
            .0
            .iter_mut()
            .filter_map(|state| state.run.take())
            .collect();
        for run in runs {
            run.abandon(world, owner);
        }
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
            .position(|it| it.fingerprint == state.fingerprint)
        {
            *state = stored.remove(index);
        }
    }
}

/// An actor that persists does not leave what it was touching: that just ends.
fn forget_surroundings(_: On<SceneEnding>, mut owners: Query<&mut RuleStates, Allow<Disabled>>) {
    for mut states in &mut owners {
        states
            .0
            .iter_mut()
            .for_each(|state| state.neighbors.clear());
    }
}
