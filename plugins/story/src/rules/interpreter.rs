//! Runs the rules that are due.

use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Fault, Faults, PendingDespawn, Roster, SpawnKey, Value};
use glyphstage_scene::Origin;
use glyphstage_schema::{RuleCache, RuleCondition, RuleContext, RuleError, RuleResult, Wait};

use super::activations::{self, Activation, Due, Question, RuleRef};
use super::execute::give_new_arguments;
use super::limits::{Stopped, WorkByRule};
use super::news::News;
use super::rule::Retrigger;
use super::scripts::Scripts;
use super::state::{RuleState, RuleStates, Rules, cancel};
use super::trace::RuleTrace;
use super::triggers::{Trigger, WIDGET_VALUE};
use super::watch::Click;
use crate::inbox::Inbox;
use crate::memory::Memory;

/// How often rules can set off more rules within a tick.
const MAX_ROUNDS: usize = 256;
/// The steps that setting a rule off counts as.
const FIRING_STEPS: u64 = 8;

/// It lasts for one tick.
pub(crate) struct Interpreter<'a> {
    pub(super) context: RuleContext<'a>,
    pub(super) scripts: &'a Scripts,
    /// The tick's clicks, once a rule has asked about them.
    pub(super) clicks: Option<Vec<Click>>,
    pub(super) stopped: Stopped,
    /// How many times rules have set each other off.
    round: usize,
    work: WorkByRule,
    /// Each run that has spawned something: its rule's fingerprint, and the last keys before and after.
    pub(super) spawns: Vec<(u64, [SpawnKey; 2])>,
}

/// Why a rule that is set off does not run.
#[derive(Clone, Copy)]
enum Obstacle {
    Stopped,
    Spent,
    Cooling,
    Waiting,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(
        world: &'a mut World,
        cache: &'a mut RuleCache,
        scripts: &'a Scripts,
    ) -> Self {
        let (stopped, is_traced) = (
            world.resource::<Stopped>().clone(),
            world.contains_resource::<RuleTrace>(),
        );
        let mut context = RuleContext::new(world, cache);
        context.notes = is_traced.then(Vec::new);
        Self {
            context,
            scripts,
            clicks: None,
            stopped,
            round: 0,
            work: default(),
            spawns: Vec::new(),
        }
    }

    /// Runs what signals, changes and spawns have set off, and what that sets off in turn.
    pub(crate) fn run_chain(&mut self) {
        for round in 0..2 * MAX_ROUNDS {
            self.round = round;
            let world = self.context.world();
            let mut news = News::take_from(&mut world.resource_mut());
            let due = world.run_system_cached_with(activations::from_news, &mut news);
            let is_last = |(_, it): &(_, _)| {
                matches!(it, Activation::Undecided(Question::IsTriggeredWhenSettled))
            };
            let (last, first) = due.unwrap_or_default().into_iter().partition(is_last);
            let mut due = self.decide(first, &news);
            if due.is_empty() {
                due = self.decide(last, &news);
            }
            if due.is_empty() {
                break;
            }
            self.activate(due, &news);
        }
        self.round = 0;
    }

    /// Runs what time, contacts and input have set off.
    pub(crate) fn run_tick(&mut self) {
        let due = self
            .context
            .world()
            .run_system_cached(activations::from_tick);
        let news = News::default();
        let due = self.decide(due.unwrap_or_default(), &news);
        self.context.world().resource_mut::<Inbox>().clicks.clear();
        if !due.is_empty() {
            self.activate(due, &news);
            self.run_chain();
        }
    }

    pub(super) fn activate(&mut self, due: Due, news: &News) {
        for (rule, activation) in due {
            let rule = &rule;
            match activation {
                Activation::Resume => self.resume(rule),
                Activation::Fire(other, value) => {
                    if self.context.is_enabled(rule.owner) {
                        self.fire(rule, other, value);
                    }
                }
                Activation::Hear => self.hear(rule, news),
                Activation::Ended(key) => {
                    let is_last_word = key == rule.key
                        && self
                            .context
                            .component::<PendingDespawn>(rule.owner)
                            .is_some();
                    if is_last_word || self.context.is_enabled(rule.owner) {
                        let other = self.find(Some(key));
                        self.fire(rule, other, Value::default());
                    }
                }
                Activation::Guard => self.guard(rule),
                Activation::Widget(widget, value) => {
                    if let (Ok(mut widget), Some(value)) =
                        (self.context.world().get_entity_mut(widget), value)
                    {
                        let mut own = widget.entry::<ActorVariables>().or_default();
                        own.get_mut().set_value(WIDGET_VALUE, value);
                    }
                    self.fire(rule, Some(widget), Value::default());
                }
                Activation::Undecided(_) => {}
            }
        }
    }

    fn hear(&mut self, rule: &RuleRef, news: &News) {
        let Trigger::Signal(name) = &rule.trigger else {
            return;
        };
        for signal in news.signals_to(name, rule.key) {
            if !self.context.is_enabled(rule.owner) {
                return;
            }
            let (sender, is_ready) = (self.find(signal.sender), self.is_ready(rule));
            self.fire(rule, sender, signal.value.clone());
            // Only time makes a rule ready again, so the rest would be wasted on it too.
            if !is_ready {
                return;
            }
        }
    }

    fn find(&mut self, key: Option<SpawnKey>) -> Option<Entity> {
        self.context.world().resource::<Roster>().entity(key?)
    }

    /// Points the context at the start of a rule. Follow it with [`Self::end`].
    #[inline]
    pub(super) fn begin(&mut self, rule: &RuleRef, other: Option<Entity>) {
        self.work.count_for(rule.fingerprint, self.context.work());
        let context = &mut self.context;
        (context.owner, context.other, context.is_dirty) = (rule.owner, other, false);
        context.run.restart();
    }

    /// Reports what has gone wrong since [`Self::begin`].
    #[inline]
    pub(super) fn end(&mut self, rule: &RuleRef, outcome: RuleResult) {
        if let Err(error) = outcome {
            self.fail(rule, &error);
        }
        while let Some(fault) = self.context.faults.pop() {
            let fault = Fault::new(fault.code(), &rule.title, fault.to_string());
            self.context.world().resource_mut::<Faults>().report(fault);
        }
    }

    #[inline]
    pub(super) fn state(&mut self, rule: &RuleRef) -> Option<Mut<'_, RuleState>> {
        let states = self.context.component_mut::<RuleStates>(rule.owner)?;
        states.filter_map_unchanged(|states| states.0.get_mut(rule.index))
    }

    /// Moves a rule's run, if it has one, into the context.
    pub(super) fn take_run(&mut self, rule: &RuleRef) -> bool {
        let Some(run) = self.state(rule).and_then(|mut state| state.run.take()) else {
            return false;
        };
        self.context.other = self.find(run.other);
        self.context.run = *run;
        true
    }

    /// Gives the context's run back to its rule.
    pub(super) fn keep_run(&mut self, rule: &RuleRef) {
        let run = std::mem::take(&mut self.context.run);
        if let Some(mut state) = self.state(rule) {
            state.run = Some(Box::new(run));
        }
    }

    /// What the owner of a rule that runs once is remembered by, with all its rules, unless it is not
    /// there on another visit.
    fn remembered_as(&self, rule: &RuleRef) -> Option<(String, Rules)> {
        let origin = self
            .context
            .component::<Origin>(rule.owner)
            .filter(|_| rule.once)?;
        origin
            .lasting_name()
            .zip(self.context.component(rule.owner).cloned())
    }

    pub(super) fn is_ready(&mut self, rule: &RuleRef) -> bool {
        self.obstacle(rule).is_none()
    }

    #[inline]
    fn obstacle(&mut self, rule: &RuleRef) -> Option<Obstacle> {
        if self.is_stopped(rule) {
            return Some(Obstacle::Stopped);
        }
        if rule.is_stateless() {
            return None;
        }
        let Some(state) = self.state(rule).filter(|state| !state.is_spent) else {
            return Some(Obstacle::Spent);
        };
        if !state.cooldown.is_zero() {
            return Some(Obstacle::Cooling);
        }
        if state.run.is_some() && rule.retrigger != Retrigger::Restart {
            return Some(Obstacle::Waiting);
        }
        let (owner, rules) = self.remembered_as(rule)?;
        let memory = self.context.world().resource::<Memory>();
        memory
            .is_spent(&owner, &rules, rule.index)
            .then_some(Obstacle::Spent)
    }

    /// Whether the rule's conditions could hold, without drawing a random number.
    pub(super) fn could_pass(&mut self, rule: &RuleRef, other: Option<Entity>) -> bool {
        self.begin(rule, other);
        let verdict = rule.condition.would_hold(&mut self.context);
        let could_pass = matches!(verdict, Ok(None | Some(true)));
        self.end(rule, verdict.map(drop));
        could_pass
    }

    /// Traces why a rule that is not offered would not run.
    pub(super) fn trace_refusal(&mut self, rule: &RuleRef, other: Option<Entity>) {
        self.begin(rule, other);
        if self.trace_firing(rule) {
            let failed = self
                .context
                .dry_run(|context| rule.condition.first_that_is(false, context));
            if let Some(Ok(Some(node))) = failed {
                self.trace_condition(&rule.program, "stopped by", node);
            }
        }
    }

    /// Says whether the rule is ready.
    #[cold]
    fn trace_firing(&mut self, rule: &RuleRef) -> bool {
        let obstacle = self.obstacle(rule);
        let rest = match obstacle {
            None => "",
            Some(Obstacle::Stopped) => ", but it has been stopped for going past a limit",
            Some(Obstacle::Spent) => ", but it has run once already",
            Some(Obstacle::Cooling) => ", but it is cooling down",
            Some(Obstacle::Waiting) => ", but it is still waiting",
        };
        self.trace_rule(rule, "sets off", rest);
        obstacle.is_none()
    }

    /// Sets a rule off, and says whether its `do` or its `else` has begun.
    #[inline]
    pub(super) fn fire(&mut self, rule: &RuleRef, other: Option<Entity>, value: Value) -> bool {
        self.begin(rule, other);
        if self.is_tracing() {
            self.trace_firing(rule);
        }
        if self.obstacle(rule).is_some() {
            return false;
        }
        if let Some(local) = rule.argument {
            *self.context.run.local_mut(local) = value;
        }
        let has_begun = self.start(rule);
        let is_running = has_begun == Ok(true);
        let outcome = if is_running {
            self.run(rule)
        } else {
            has_begun.map(drop)
        };
        self.end(rule, outcome);
        is_running
    }

    /// Asks the conditions, and readies the run if there is something for it to do.
    #[inline]
    fn start(&mut self, rule: &RuleRef) -> RuleResult<bool> {
        self.context.work().spend(FIRING_STEPS)?;
        let failed = rule.condition.first_that_is(false, &mut self.context)?;
        if let (Some(node), true) = (failed, self.is_tracing()) {
            let verb = if rule.program.otherwise.is_some() {
                "sent to `else` by"
            } else {
                "stopped by"
            };
            self.trace_condition(&rule.program, verb, node);
        } else if let Some(notes) = &mut self.context.notes {
            notes.clear();
        }
        match (failed, rule.program.otherwise) {
            (None, _) => {}
            (Some(_), Some(otherwise)) => self.context.run.next = otherwise,
            (Some(_), None) => return Ok(false),
        }
        if !rule.is_stateless() {
            self.note_start(rule, failed.is_none())?;
        }
        Ok(true)
    }

    fn note_start(&mut self, rule: &RuleRef, passes: bool) -> RuleResult {
        let cooldown = self
            .context
            .get_optional(rule.cooldown.as_ref())?
            .unwrap_or_default();
        if let Some((owner, rules)) = self.remembered_as(rule).filter(|_| passes) {
            self.context
                .world()
                .resource_mut::<Memory>()
                .spend(owner, &rules, rule.index);
        }
        self.context.run.other = self
            .context
            .other
            .and_then(|other| self.context.component(other).copied());
        let has_effect =
            |state: &Mut<RuleState>| rule.once || !cooldown.is_zero() || state.run.is_some();
        let interrupted = self.state(rule).filter(has_effect).and_then(|mut state| {
            (state.is_spent, state.cooldown) = (rule.once && passes, cooldown);
            state.run.take()
        });
        if let Some(interrupted) = interrupted {
            cancel(self.context.world(), rule, rule.owner, *interrupted);
        }
        Ok(())
    }

    fn resume(&mut self, rule: &RuleRef) {
        self.begin(rule, None);
        if !self.take_run(rule) {
            return;
        }
        if self.is_tracing() {
            self.trace_rule(rule, "goes on with", "");
        }
        let program = self.scripts.program(self.context.run.script.as_ref(), rule);
        if let Some(Wait::Command(_)) = self.context.run.wait.take()
            && let Some(command) = program.and_then(|it| it.command_before(self.context.run.next))
        {
            command.resume(&mut self.context);
        }
        let outcome =
            give_new_arguments(&mut self.context, self.scripts, rule).and_then(|()| self.run(rule));
        self.end(rule, outcome);
    }

    /// Runs the context's run until it waits or ends.
    #[inline]
    fn run(&mut self, rule: &RuleRef) -> RuleResult {
        let before = rule.program.has_commands.then(|| self.latest_key());
        let outcome = self.execute(rule);
        if let Some(keys) = before
            .map(|it| [it, self.latest_key()])
            .filter(|[a, b]| a != b)
        {
            self.spawns.push((rule.fingerprint, keys));
        }
        outcome?;
        if self.round >= MAX_ROUNDS && self.context.is_dirty {
            return Err(RuleError::past_limit(format_args!(
                "rules have set each other off {MAX_ROUNDS} times in one tick"
            )));
        }
        if self.context.run.wait.is_some() {
            self.keep_run(rule);
        }
        Ok(())
    }

    fn latest_key(&mut self) -> SpawnKey {
        self.context.world().resource::<Roster>().latest()
    }
}
