//! Ends the rules that fail, and stops those that run away.

use std::collections::BTreeSet;

use bevy::platform::collections::HashMap;
use bevy::platform::hash::PassHash;
use bevy::prelude::*;
use glyphstage_core::{
    Clock, Fault, Faults, Notice, Roster, SceneEnding, SpawnKey, StateApp, StateDef,
};
use glyphstage_save::SaveApp;
use glyphstage_schema::{RuleError, Run, Work};
use serde::{Deserialize, Serialize};

use super::activations::RuleRef;
use super::commands::Spawned;
use super::interpreter::Interpreter;
use super::locks::{PAUSE, PAUSE_OWNER};
use super::state::cancel;

/// Once all rules have taken this many steps in a tick, each has only [`LATE_ALLOWANCE`] more.
const MAX_WORK: u64 = 3 * Work::PER_RULE;
const LATE_ALLOWANCE: u64 = 100_000;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stopped>()
        .register_resource_state(StateDef::<Stopped>::look("kit.stopped_rules"))
        .keep_with_scene("kit.stopped_rules")
        .add_observer(|_: On<SceneEnding>, mut stopped: ResMut<Stopped>| stopped.0.clear());
}

/// The fingerprints of the rules that have gone past a limit in this scene.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Stopped(BTreeSet<u64>);

/// The steps that each rule has left, by its fingerprint.
#[derive(Default)]
pub(super) struct WorkByRule {
    left: HashMap<u64, u64, PassHash>,
    /// The rule whose steps the context is counting, and how many it began with.
    current: Option<(u64, u64)>,
    total: u64,
}

impl WorkByRule {
    /// Has `work` count the steps of this rule from now on.
    #[inline]
    pub(super) fn count_for(&mut self, fingerprint: u64, work: &mut Work) {
        if self.current.is_none_or(|(it, _)| it != fingerprint) {
            self.switch(fingerprint, work);
        }
    }

    fn switch(&mut self, fingerprint: u64, work: &mut Work) {
        if let Some((earlier, allowed)) = self.current {
            self.left
                .insert(earlier, allowed.saturating_sub(work.spent()));
            self.total = self.total.saturating_add(work.spent());
        }
        let most = if self.total > MAX_WORK {
            LATE_ALLOWANCE
        } else {
            Work::PER_RULE
        };
        let allowed = self
            .left
            .get(&fingerprint)
            .map_or(most, |&left| left.min(most));
        (self.current, *work) = (Some((fingerprint, allowed)), Work::allowing(allowed));
    }
}

impl Interpreter<'_> {
    #[inline]
    pub(super) fn is_stopped(&self, rule: &RuleRef) -> bool {
        !self.stopped.0.is_empty() && self.stopped.0.contains(&rule.fingerprint)
    }

    /// Ends the context's run, and tells the log and the player why.
    #[cold]
    pub(super) fn fail(&mut self, rule: &RuleRef, error: &RuleError) {
        if self.is_tracing() {
            self.trace_error(error);
        }
        let run: Run = std::mem::take(&mut self.context.run);
        if run.holds.contains(PAUSE) {
            // The run will never come to its `Resume`.
            self.context
                .world()
                .resource_mut::<Clock>()
                .set_paused_by(PAUSE_OWNER, false);
        }
        cancel(self.context.world(), rule, rule.owner, run);
        let (title, cause) = if error.is_past_limit() {
            self.stop_for_the_scene(rule);
            (
                "Endless rule",
                format!("it has been stopped, since {error}"),
            )
        } else {
            ("Error in a rule", error.to_string())
        };
        let (fault, world) = (
            Fault::new(error.code(), &rule.title, &cause),
            self.context.world(),
        );
        if error.is_past_limit() || !world.resource::<Faults>().ignores(&fault) {
            world.trigger(Notice::new(title, format!("{}: {cause}", rule.title), 8.0));
        }
        world.resource_mut::<Faults>().report(fault);
    }

    /// What the rule has spawned in this tick goes too, since such a pile could bring play to a halt.
    fn stop_for_the_scene(&mut self, rule: &RuleRef) {
        self.stopped.0.insert(rule.fingerprint);
        let world = self.context.world();
        world.insert_resource(self.stopped.clone());
        for (_, [before, after]) in self
            .spawns
            .extract_if(.., |(by, _)| *by == rule.fingerprint)
        {
            let later = world.resource::<Roster>().after(before);
            let spawned: Vec<_> = later
                .take_while(|&it| world.get(it).is_some_and(|key: &SpawnKey| *key <= after))
                .collect();
            for actor in spawned {
                if let Some(actor) = world
                    .get_entity_mut(actor)
                    .ok()
                    .filter(EntityWorldMut::contains::<Spawned>)
                {
                    actor.despawn();
                }
            }
        }
    }
}
