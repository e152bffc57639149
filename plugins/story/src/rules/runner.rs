//! Runs the rules that are due.

use std::collections::BTreeSet;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_collision::{Collider, CollisionResponse};
use glyphstage_core::{ActorVariables, Roster, SceneEnding, StateApp};
use glyphstage_motion::Gate;
use glyphstage_scene::reading::Origin;
use glyphstage_ui::{Toast, Toasts};
use serde::{Deserialize, Serialize};

use super::cues::{self, Cue, Seat};
use super::rule::Retrigger;
use super::scope::{Scope, SenseState};
use super::state::{RuleState, RuleStates, Rules, Run};
use super::triggers::Trigger;
use super::{holds, interact};
use crate::inbox::Inbox;
use crate::memory::Memory;

/// The variable of a widget that holds its value, once a rule has heard from it.
pub(crate) const WIDGET_VALUE: &str = "value";
/// How often rules can set off more rules within a tick.
const MAX_ROUNDS: usize = 256;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stopped>()
        .store_state_resource_as(
            "kit.stopped_rules",
            |it| it.resource::<Stopped>().clone(),
            World::insert_resource,
        )
        .add_observer(|_: On<SceneEnding>, mut stopped: ResMut<Stopped>| stopped.0.clear());
}

/// The fingerprints of the rules that have gone past a limit in this scene.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Stopped(BTreeSet<u64>);

pub(crate) fn run(
    world: &mut World,
    senses: &mut SenseState,
    owners: &mut QueryState<(), (With<Rules>, Allow<Disabled>)>,
) {
    if owners.iter(world).next().is_none() {
        world.resource_mut::<Inbox>().clear();
        world.resource_mut::<interact::Prompt>().0 = None;
    } else {
        let mut runner = Runner {
            world,
            senses,
            round: 0,
        };
        runner.catch_up();
        interact::offer(&mut runner);
        let cues = runner
            .world
            .run_system_cached(cues::from_tick)
            .unwrap_or_default();
        if runner.serve(cues) {
            runner.catch_up();
        }
    }
    holds::release(world);
}

pub(crate) struct Runner<'a> {
    pub(crate) world: &'a mut World,
    senses: &'a mut SenseState,
    round: usize,
}

impl Runner<'_> {
    /// Runs what rules have set off, and what that sets off in turn.
    pub(crate) fn catch_up(&mut self) {
        for round in 0..2 * MAX_ROUNDS {
            self.round = round;
            let cues = self
                .world
                .run_system_cached(cues::from_news)
                .unwrap_or_default();
            if !self.serve(cues) {
                break;
            }
        }
        self.round = 0;
    }

    /// Says whether there was anything to do.
    fn serve(&mut self, cues: Vec<(Seat, Cue)>) -> bool {
        for (seat, cue) in &cues {
            match *cue {
                Cue::Resume => self.resume(seat),
                Cue::Fire(other) if self.world.get::<Disabled>(seat.owner).is_none() => {
                    self.fire(seat, other);
                }
                Cue::Fire(_) => {}
                Cue::Guard => self.guard(seat),
                Cue::Report(widget, value) => {
                    if let Some((mut widget, value)) =
                        self.world.get_entity_mut(widget).ok().zip(value)
                    {
                        widget
                            .entry::<ActorVariables>()
                            .or_default()
                            .get_mut()
                            .set(WIDGET_VALUE, value);
                    }
                    self.fire(seat, Some(widget));
                }
            }
        }
        !cues.is_empty()
    }

    pub(crate) fn scope<'s>(&'s mut self, seat: &'s Seat, other: Option<Entity>) -> Scope<'s> {
        Scope {
            run: Run {
                other: other.and_then(|other| self.world.get(other).copied()),
                ..default()
            },
            world: self.world,
            senses: self.senses,
            rule: &seat.rule,
            owner: seat.owner,
            other,
            is_peeking: false,
            has_stirred: false,
            excess: None,
        }
    }

    fn state(&mut self, seat: &Seat) -> Option<&mut RuleState> {
        self.world
            .get_mut::<RuleStates>(seat.owner)?
            .into_inner()
            .0
            .get_mut(seat.index)
    }

    /// What a rule that runs once is remembered by, unless its owner is not there on another visit.
    fn lasting_name(&self, seat: &Seat) -> Option<String> {
        let origin = self
            .world
            .get::<Origin>(seat.owner)
            .filter(|_| seat.rule.once)?;
        Some(format!("{}:{}", origin.lasting_name()?, seat.rule.identity))
    }

    pub(crate) fn is_ready(&mut self, seat: &Seat) -> bool {
        let is_remembered = |name| self.world.resource::<Memory>().spent_rules.contains(&name);
        let is_barred = self.lasting_name(seat).is_some_and(is_remembered)
            || self
                .world
                .resource::<Stopped>()
                .0
                .contains(&seat.rule.fingerprint);
        let restarts = seat.rule.retrigger == Retrigger::Restart;
        let is_free = |it: &mut RuleState| {
            !it.is_spent && it.cooling.is_zero() && (it.run.is_none() || restarts)
        };
        !is_barred && self.state(seat).is_some_and(is_free)
    }

    /// Whether the rule's conditions hold, with no chance in it.
    pub(crate) fn would_pass(&mut self, seat: &Seat, other: Option<Entity>) -> bool {
        let mut scope = self.scope(seat, other);
        scope.is_peeking = true;
        (seat.rule.condition)(&mut scope)
    }

    pub(crate) fn fire(&mut self, seat: &Seat, other: Option<Entity>) {
        if !self.is_ready(seat) {
            return;
        }
        let (rule, mut scope) = (&seat.rule, self.scope(seat, other));
        let passes = (rule.condition)(&mut scope);
        let Some(next) = passes.then_some(0).or(rule.otherwise) else {
            return;
        };
        let run = Run { next, ..scope.run };
        let name = self.lasting_name(seat).filter(|_| passes);
        self.world.resource_mut::<Memory>().spent_rules.extend(name);
        let earlier = self.state(seat).and_then(|state| {
            (state.is_spent, state.cooling) = (rule.once && passes, rule.cooldown);
            state.run.take()
        });
        if let Some(earlier) = earlier {
            earlier.abandon(self.world, seat.owner);
        }
        self.advance(seat, run, other);
    }

    fn resume(&mut self, seat: &Seat) {
        if let Some(run) = self.state(seat).and_then(|state| state.run.take()) {
            let other = run
                .other
                .and_then(|key| self.world.resource::<Roster>().entity(key));
            self.advance(seat, Run { wait: None, ..run }, other);
        }
    }

    /// Takes steps until the rule waits or ends. Steps only ever jump forwards.
    fn advance(&mut self, seat: &Seat, run: Run, other: Option<Entity>) {
        let is_overdue = self.round >= MAX_ROUNDS;
        let mut scope = self.scope(seat, other);
        scope.run = run;
        while let Some(step) = seat.rule.steps.get(scope.run.next)
            && scope.run.wait.is_none()
            && scope.excess.is_none()
            && scope.world.get_entity(seat.owner).is_ok()
        {
            scope.run.next += 1;
            step(&mut scope);
            scope.world.flush();
        }
        let endless = || format!("rules have set each other off {MAX_ROUNDS} times in one tick");
        if let Some(excess) = scope
            .excess
            .take()
            .or((is_overdue && scope.has_stirred).then(endless))
        {
            return stop_for_good(scope, &excess);
        }
        let run = Some(scope.run).filter(|run| run.wait.is_some());
        if let Some(state) = self.state(seat) {
            state.run = run;
        }
    }

    fn guard(&mut self, seat: &Seat) {
        let Trigger::Pass(who) = &seat.rule.trigger else {
            return;
        };
        let visitor = self
            .scope(seat, None)
            .nearest(who)
            .map(|(visitor, _)| visitor);
        let is_open = self.would_pass(seat, visitor);
        let is_occupied = self
            .state(seat)
            .is_some_and(|state| !state.neighbors.is_empty());
        if let Some(gate) = self.world.get_mut::<Gate>(seat.owner) {
            gate.map_unchanged(|gate| &mut gate.open)
                .set_if_neq(is_open);
        }
        let Some(collider) = self.world.get_mut::<Collider>(seat.owner) else {
            return;
        };
        let mut response = collider.map_unchanged(|collider| &mut collider.response);
        if is_open && response.set_if_neq(CollisionResponse::Trigger) {
            // Whoever was pushing against it now enters.
            if let Some(state) = self.state(seat) {
                state.neighbors.clear();
            }
        } else if !is_open && !is_occupied {
            response.set_if_neq(CollisionResponse::Solid);
        }
    }
}

fn stop_for_good(mut scope: Scope, excess: &str) {
    let cause = format!("it has been stopped, since {excess}");
    let text = StyledText::escape(&format!("{}: {cause}", scope.rule.title));
    scope
        .world
        .resource_mut::<Toasts>()
        .show(Toast::new(text).with_title("Endless rule").lasting(8.0));
    scope
        .world
        .resource_mut::<Stopped>()
        .0
        .insert(scope.rule.fingerprint);
    scope.fault("endless-rule", cause);
    scope.run.abandon(scope.world, scope.owner);
}
