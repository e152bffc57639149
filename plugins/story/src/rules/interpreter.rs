//! Runs the rules that are due.

use std::collections::BTreeSet;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse};
use glyphstage_core::{ActorVariables, Notice, Roster, SceneEnding, StateApp, StateDef};
use glyphstage_motion::Gate;
use glyphstage_scene::Origin;
use glyphstage_schema::{LookupState, RuleCondition, RuleContext, Run};
use serde::{Deserialize, Serialize};

use super::activations::{self, Activation, RuleRef};
use super::queries::RuleQueries;
use super::rule::{Instruction, Retrigger};
use super::state::{RuleState, RuleStates, Rules, cancel};
use super::triggers::{Trigger, WIDGET_VALUE};
use crate::memory::Memory;

/// How often rules can set off more rules within a tick.
const MAX_ROUNDS: usize = 256;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stopped>()
        .register_resource_state(StateDef::<Stopped>::look("kit.stopped_rules"))
        .add_observer(|_: On<SceneEnding>, mut stopped: ResMut<Stopped>| stopped.0.clear());
}

/// The fingerprints of the rules that have gone past a limit in this scene.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Stopped(BTreeSet<u64>);

pub(crate) struct Interpreter<'a> {
    pub(crate) world: &'a mut World,
    lookup: &'a mut LookupState,
    /// How many times rules have set each other off in this tick.
    round: usize,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(world: &'a mut World, lookup: &'a mut LookupState) -> Self {
        Self {
            world,
            lookup,
            round: 0,
        }
    }

    /// Runs what signals, changes and spawns have set off, and what that sets off in turn.
    pub(crate) fn run_chain(&mut self) {
        for round in 0..2 * MAX_ROUNDS {
            self.round = round;
            let due = self
                .world
                .run_system_cached(activations::from_events)
                .unwrap_or_default();
            if due.is_empty() {
                break;
            }
            self.activate(&due);
        }
        self.round = 0;
    }

    /// Runs what time, contacts and presses have set off.
    pub(crate) fn run_tick(&mut self) {
        let mut due = self
            .world
            .run_system_cached(activations::from_tick)
            .unwrap_or_default();
        // All waits are judged before any rule runs, as the triggers were.
        due.retain(|(rule, activation)| {
            !matches!(activation, Activation::ResumeIfDone) || self.is_done_waiting(rule)
        });
        if !due.is_empty() {
            self.activate(&due);
            self.run_chain();
        }
    }

    fn activate(&mut self, due: &[(RuleRef, Activation)]) {
        for (rule, activation) in due {
            match *activation {
                Activation::Resume | Activation::ResumeIfDone => self.resume(rule),
                Activation::Fire(other) => {
                    if self.world.get::<Disabled>(rule.owner).is_none() {
                        self.fire(rule, other);
                    }
                }
                Activation::Guard => self.guard(rule),
                Activation::Widget(widget, value) => {
                    if let (Ok(mut widget), Some(value)) =
                        (self.world.get_entity_mut(widget), value)
                    {
                        widget
                            .entry::<ActorVariables>()
                            .or_default()
                            .get_mut()
                            .set(WIDGET_VALUE, value);
                    }
                    self.fire(rule, Some(widget));
                }
            }
        }
    }

    pub(crate) fn context<'s>(
        &'s mut self,
        rule: &'s RuleRef,
        other: Option<Entity>,
    ) -> RuleContext<'s> {
        RuleContext::new(self.world, self.lookup, &rule.title, rule.owner, other)
    }

    fn state(&mut self, rule: &RuleRef) -> Option<&mut RuleState> {
        let states = self.world.get_mut::<RuleStates>(rule.owner)?;
        states.into_inner().0.get_mut(rule.index)
    }

    fn other_of(&self, run: &Run) -> Option<Entity> {
        self.world.resource::<Roster>().entity(run.other?)
    }

    /// What the owner of a rule that runs once is remembered by, with all its rules, unless it is not
    /// there on another visit.
    fn remembered_as(&self, rule: &RuleRef) -> Option<(String, &Rules)> {
        let origin = self.world.get::<Origin>(rule.owner).filter(|_| rule.once)?;
        origin.lasting_name().zip(self.world.get(rule.owner))
    }

    pub(crate) fn is_ready(&mut self, rule: &RuleRef) -> bool {
        let is_spent = |(owner, rules): (String, _)| {
            self.world
                .resource::<Memory>()
                .is_spent(&owner, rules, rule.index)
        };
        let is_barred = self.remembered_as(rule).is_some_and(is_spent)
            || self
                .world
                .resource::<Stopped>()
                .0
                .contains(&rule.fingerprint);
        let restarts = rule.retrigger == Retrigger::Restart;
        let is_free = |state: &mut RuleState| {
            !state.is_spent && state.cooldown.is_zero() && (state.run.is_none() || restarts)
        };
        !is_barred && self.state(rule).is_some_and(is_free)
    }

    /// Whether the rule's conditions hold, without drawing a random number.
    pub(crate) fn would_pass(&mut self, rule: &RuleRef, other: Option<Entity>) -> bool {
        let mut context = self.context(rule, other);
        context.is_dry_run = true;
        rule.condition.holds(&mut context)
    }

    pub(crate) fn fire(&mut self, rule: &RuleRef, other: Option<Entity>) {
        if !self.is_ready(rule) {
            return;
        }
        let mut context = self.context(rule, other);
        let passes = rule.condition.holds(&mut context);
        let mut run = context.run;
        match (passes, rule.program.otherwise) {
            (true, _) => {
                if let Some((owner, rules)) = self
                    .remembered_as(rule)
                    .map(|(owner, rules)| (owner, rules.clone()))
                {
                    self.world
                        .resource_mut::<Memory>()
                        .spend(owner, &rules, rule.index);
                }
            }
            (false, Some(otherwise)) => run.next = otherwise,
            (false, None) => return,
        }
        let interrupted = self.state(rule).and_then(|state| {
            state.is_spent = rule.once && passes;
            state.cooldown = rule.cooldown;
            state.run.take()
        });
        if let Some(interrupted) = interrupted {
            cancel(self.world, rule, rule.owner, interrupted);
        }
        self.execute(rule, run, other);
    }

    fn is_done_waiting(&mut self, rule: &RuleRef) -> bool {
        let Some(run) = self.state(rule).and_then(|state| state.run.clone()) else {
            return false;
        };
        let command = rule.program.command_before(run.next);
        let mut context = self.context(rule, self.other_of(&run));
        context.run = run;
        command.is_none_or(|command| command.is_done(&mut context))
    }

    fn resume(&mut self, rule: &RuleRef) {
        if let Some(mut run) = self.state(rule).and_then(|state| state.run.take()) {
            run.wait = None;
            let other = self.other_of(&run);
            self.execute(rule, run, other);
        }
    }

    /// Carries out instructions until the rule waits or ends.
    fn execute(&mut self, rule: &RuleRef, run: Run, other: Option<Entity>) {
        let is_overdue = self.round >= MAX_ROUNDS;
        let mut context = self.context(rule, other);
        context.run = run;
        while context.run.wait.is_none()
            && context.limit_error.is_none()
            && context.world.get_entity(rule.owner).is_ok()
            && let Some(instruction) = rule.program.advance(&mut context.run)
        {
            step(instruction, &mut context);
            context.world.flush();
        }
        if is_overdue && context.is_dirty {
            let endless =
                || format!("rules have set each other off {MAX_ROUNDS} times in one tick");
            context.limit_error.get_or_insert_with(endless);
        }
        if let Some(limit) = context.limit_error.take() {
            return stop_for_the_scene(rule, context, &limit);
        }
        let run = context.run;
        if let Some(state) = self.state(rule) {
            state.run = run.wait.is_some().then_some(run);
        }
    }

    /// Opens or shuts the actor of a `Pass` rule.
    fn guard(&mut self, rule: &RuleRef) {
        let Trigger::Pass(who) = &rule.trigger else {
            return;
        };
        let visitor = self
            .context(rule, None)
            .nearest(who)
            .map(|(visitor, _)| visitor);
        let is_open = self.would_pass(rule, visitor);
        if let Some(gate) = self.world.get_mut::<Gate>(rule.owner) {
            gate.map_unchanged(|gate| &mut gate.open)
                .set_if_neq(is_open);
        }
        let Some(collider) = self.world.get_mut::<Collider>(rule.owner) else {
            return;
        };
        let mut response = collider.map_unchanged(|collider| &mut collider.response);
        if !is_open {
            // Collision lets whoever is inside move freely.
            response.set_if_neq(CollisionResponse::Solid);
        } else if response.set_if_neq(CollisionResponse::Trigger) {
            // Whoever was pushing against it now enters.
            let inside = |In(door), queries: RuleQueries| queries.inside(door);
            let inside = self
                .world
                .run_system_cached_with(inside, rule.owner)
                .unwrap_or_default();
            if let Some(state) = self.state(rule) {
                state.neighbors.retain(|neighbor| inside.contains(neighbor));
            }
        }
    }
}

fn step(instruction: &Instruction, context: &mut RuleContext) {
    match instruction {
        Instruction::Run(command) => command.run(context),
        Instruction::Jump(goal) => context.run.next = *goal,
        Instruction::JumpUnless(condition, goal) => {
            if !condition.holds(context) {
                context.run.next = *goal;
            }
        }
        Instruction::JumpByAnswer { starts, end } => {
            context.run.next = *context
                .run
                .answer
                .and_then(|answer| starts.get(answer))
                .unwrap_or(end);
        }
        Instruction::Stop => context.run.next = usize::MAX,
    }
}

fn stop_for_the_scene(rule: &RuleRef, mut context: RuleContext, limit: &str) {
    let cause = format!("it has been stopped, since {limit}");
    context.world.trigger(Notice::new(
        "Endless rule",
        format!("{}: {cause}", rule.title),
        8.0,
    ));
    context
        .world
        .resource_mut::<Stopped>()
        .0
        .insert(rule.fingerprint);
    context.fault("endless-rule", cause);
    cancel(context.world, rule, rule.owner, context.run);
}
