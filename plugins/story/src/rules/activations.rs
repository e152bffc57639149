//! Finds the rules that are due: to start, or to go on after a wait.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Clock, SpawnKey};
use glyphstage_input::Actions;
use glyphstage_schema::{ActorLookup, RuleOwner, Run, Selector, Wait};

use super::locks::PAUSE;
use super::queries::{Occupancy, RuleQueries};
use super::rule::Rule;
use super::state::{Neighbor, RuleState, RuleStates, Rules};
use super::triggers::{Edge, Trigger};
use crate::inbox::{Bump, Inbox, WidgetEvent, WidgetReport};
use crate::memory::Arrivals;

/// Forgives the rounding of a tick to whole nanoseconds, so that a second is 60 ticks at 60 Hz.
const SLACK: Duration = Duration::from_micros(1);
/// Bounds what many signals to many listeners can come to.
const MAX_ACTIVATIONS: usize = 1 << 18;

/// One rule of one actor. It derefs to the rule.
#[derive(Clone, Deref)]
pub(crate) struct RuleRef {
    pub(crate) key: SpawnKey,
    pub(crate) owner: Entity,
    pub(crate) index: usize,
    #[deref]
    pub(crate) rule: Arc<Rule>,
}

pub(crate) enum Activation {
    Resume,
    /// The rule waits for a command, which is to be asked whether it is done.
    ResumeIfDone,
    /// With its `other`.
    Fire(Option<Entity>),
    /// Fires for a widget that has this value.
    Widget(Entity, Option<i64>),
    /// A `Pass` rule is to open or shut its actor.
    Guard,
}

type Owners<'w, 's> = Query<
    'w,
    's,
    (
        &'static SpawnKey,
        Entity,
        &'static Rules,
        &'static mut RuleStates,
        Has<Disabled>,
    ),
    Allow<Disabled>,
>;

#[derive(Clone, Copy)]
struct Owner {
    entity: Entity,
    key: SpawnKey,
    is_disabled: bool,
}

/// Calls `find` for each rule, and gives the activations that it pushes in the order that rules run.
fn gather(
    owners: &mut Owners,
    mut find: impl FnMut(Owner, &Rule, &mut RuleState, &mut Vec<Activation>),
) -> Vec<(RuleRef, Activation)> {
    let (mut all, mut due) = (Vec::new(), Vec::new());
    for (&key, entity, rules, mut states, is_disabled) in
        owners.iter_mut().sort_unstable::<&SpawnKey>()
    {
        let owner = Owner {
            entity,
            key,
            is_disabled,
        };
        for (index, (rule, state)) in rules.list.iter().zip(&mut states.0).enumerate() {
            find(owner, rule, state, &mut due);
            if due.is_empty() {
                continue;
            }
            let rule = RuleRef {
                key,
                owner: entity,
                index,
                rule: rule.clone(),
            };
            let room = MAX_ACTIVATIONS - all.len();
            all.extend(
                due.drain(..)
                    .take(room)
                    .map(|activation| (rule.clone(), activation)),
            );
        }
    }
    all
}

/// What rules themselves can bring about within a tick: signals, changes, spawns and widgets.
pub(crate) fn from_events(
    mut owners: Owners,
    lookup: ActorLookup,
    mut inbox: ResMut<Inbox>,
) -> Vec<(RuleRef, Activation)> {
    let reports = std::mem::take(&mut inbox.widgets);
    let mut signals = std::mem::take(&mut inbox.signals);
    signals.sort_by(|a, b| a.name.cmp(&b.name));
    gather(&mut owners, |owner, rule, state, due| {
        if let Some(run) = &mut state.run {
            note_answer(run, &reports);
        }
        match &rule.trigger {
            Trigger::Widget(event, who) => {
                let who = Selector::new(who, owner.entity, None);
                for report in reports.iter().filter(|report| report.event == *event) {
                    // A modal that hides when it is cancelled is disabled by now.
                    if let Some(widget) = lookup.roster.entity(report.widget)
                        && lookup.matches(who, widget)
                        && (!owner.is_disabled || widget == owner.entity)
                    {
                        due.push(Activation::Widget(widget, report.value));
                    }
                }
            }
            _ if owner.is_disabled => {}
            Trigger::Start if !state.has_fired => {
                state.has_fired = true;
                due.push(Activation::Fire(None));
            }
            Trigger::Changed(variable) => {
                let now = lookup.variable(variable, owner.entity, None);
                if state.value.replace(now).is_some_and(|was| was != now) {
                    due.push(Activation::Fire(None));
                }
            }
            Trigger::Signal(name) => {
                let from_name = &signals[signals.partition_point(|signal| signal.name < *name)..];
                for signal in from_name.iter().take_while(|signal| signal.name == *name) {
                    if signal.receiver.is_none_or(|receiver| receiver == owner.key) {
                        due.push(Activation::Fire(
                            signal.sender.and_then(|key| lookup.roster.entity(key)),
                        ));
                    }
                }
            }
            _ => {}
        }
    })
}

/// Keeps what the player chose in a widget that the run waits for, since the widget then goes.
fn note_answer(run: &mut Run, reports: &[WidgetReport]) {
    let Some(Wait::Command(awaited)) = &run.wait else {
        return;
    };
    let is_answer = |report: &&WidgetReport| {
        report.event == WidgetEvent::Committed && awaited.contains(&report.widget)
    };
    if let Some(choice) = reports
        .iter()
        .find(is_answer)
        .and_then(|report| report.value)
    {
        run.answer = Some(choice as usize);
    }
}

/// What the tick has brought: time, contacts and presses.
pub(crate) fn from_tick(
    mut owners: Owners,
    queries: RuleQueries,
    clock: Res<Clock>,
    actions: Res<Actions>,
    arrivals: Res<Arrivals>,
    mut inbox: ResMut<Inbox>,
) -> Vec<(RuleRef, Activation)> {
    let step = inbox.has_stepped(&clock).then(|| clock.delta());
    let is_in_play = actions.context() == Actions::FIELD && !clock.is_paused();
    let neighborhood = Neighborhood {
        queries: &queries,
        arrivals: &arrivals,
        bumps: std::mem::take(&mut inbox.bumps),
        occupancy: OnceCell::new(),
    };
    let moves = std::mem::take(&mut inbox.moves);
    let advance_wait = |run: &mut Run| match &mut run.wait {
        Some(Wait::Time(left)) => {
            let has_time_passed = step.is_some() || run.holds.contains(PAUSE);
            (has_time_passed && spend(left, clock.delta())).then_some(Activation::Resume)
        }
        Some(Wait::Command(_)) => Some(Activation::ResumeIfDone),
        None => Some(Activation::Resume),
    };
    gather(&mut owners, |owner, rule, state, due| {
        due.extend(state.run.as_mut().and_then(advance_wait));
        if let Some(delta) = step {
            spend(&mut state.cooldown, delta);
        }
        if owner.is_disabled {
            return state.neighbors.clear();
        }
        match (&rule.trigger, step) {
            (Trigger::Pressed(action), _) => {
                let is_heard = is_in_play || rule.owner == RuleOwner::Scene;
                if is_heard && actions.just_pressed(action) {
                    due.push(Activation::Fire(None));
                }
            }
            (Trigger::Move(event, with), _) => {
                let selector = Selector::new(with, owner.entity, None);
                let reports = moves.get(&owner.entity).into_iter().flatten();
                for report in reports.filter(|report| report.event == *event) {
                    if report
                        .other
                        .is_none_or(|(other, cell)| queries.matches(selector, other, cell))
                    {
                        due.push(Activation::Fire(report.other.map(|(other, _)| other)));
                    }
                }
            }
            (_, Some(delta)) if !queries.lookup.roster.is_newborn(owner.key) => {
                if is_time(&rule.trigger, state, delta) {
                    due.push(Activation::Fire(None));
                }
                neighborhood.compare(owner.entity, &rule.trigger, state, due);
            }
            _ => {}
        }
        if matches!(rule.trigger, Trigger::Pass(_)) {
            due.push(Activation::Guard);
        }
    })
}

/// Takes `delta` off what is left, and says whether that is all of it.
fn spend(left: &mut Duration, delta: Duration) -> bool {
    *left = if *left <= delta + SLACK {
        Duration::ZERO
    } else {
        left.saturating_sub(delta)
    };
    left.is_zero()
}

fn is_time(trigger: &Trigger, state: &mut RuleState, delta: Duration) -> bool {
    let (Trigger::After(period) | Trigger::Every(period), false) = (trigger, state.has_fired)
    else {
        return false;
    };
    state.time = state.time.saturating_add(delta);
    let is_due = state.time.saturating_add(SLACK) >= *period;
    if is_due {
        state.time = state.time.saturating_sub(*period).min(*period);
        state.has_fired = matches!(trigger, Trigger::After(_));
    }
    is_due
}

struct Neighborhood<'a> {
    queries: &'a RuleQueries<'a, 'a>,
    arrivals: &'a Arrivals,
    bumps: Vec<Bump>,
    occupancy: OnceCell<Occupancy>,
}

impl Neighborhood<'_> {
    /// Compares who is there with who was, and fires the rule for each difference that it waits for.
    fn compare(
        &self,
        owner: Entity,
        trigger: &Trigger,
        state: &mut RuleState,
        due: &mut Vec<Activation>,
    ) {
        let queries = self.queries;
        let (edge, target) = match trigger {
            Trigger::Contact(edge, with) | Trigger::Step(edge, with) => (*edge, with),
            Trigger::Pass(who) => (Edge::Begin, who),
            _ => return,
        };
        let is_by_contact =
            !matches!(trigger, Trigger::Step(..)) && queries.colliders.contains(owner);
        let selector = Selector::new(target, owner, None);
        let present = if is_by_contact && matches!(trigger, Trigger::Pass(_)) {
            queries.visitors(owner, selector)
        } else if is_by_contact {
            queries.touching(owner, selector)
        } else {
            queries.sharing(
                owner,
                selector,
                self.occupancy.get_or_init(|| queries.occupancy()),
            )
        };
        if present.is_empty() && state.neighbors.is_empty() && self.bumps.is_empty() {
            return;
        }
        let before = std::mem::replace(
            &mut state.neighbors,
            present.iter().map(|&(neighbor, _)| neighbor).collect(),
        );
        let mut others: Vec<_> = match edge {
            Edge::Begin => {
                let is_new = |(neighbor, _): &&(Neighbor, Entity)| {
                    !before.contains(neighbor) && !self.has_arrived(owner, neighbor.0)
                };
                present
                    .iter()
                    .filter(is_new)
                    .map(|&(_, other)| Some(other))
                    .collect()
            }
            Edge::During => present.iter().map(|&(_, other)| Some(other)).collect(),
            Edge::End => before
                .difference(&state.neighbors)
                .map(|&(key, _)| queries.lookup.roster.entity(key))
                .collect(),
        };
        if edge == Edge::Begin && !matches!(trigger, Trigger::Step(..)) {
            for bumper in self
                .bumps
                .iter()
                .filter_map(|bump| self.bumper(bump, selector))
            {
                if !others.contains(&Some(bumper)) {
                    others.push(Some(bumper));
                }
            }
        }
        due.extend(others.into_iter().map(Activation::Fire));
    }

    fn has_arrived(&self, owner: Entity, other: SpawnKey) -> bool {
        let own = self.queries.lookup.key(owner);
        own.into_iter()
            .chain([other])
            .any(|key| self.arrivals.0.contains(&key))
    }

    /// A walker never overlaps what blocks it, so its bump counts as a contact's beginning.
    fn bumper(&self, bump: &Bump, selector: Selector) -> Option<Entity> {
        let (other, cell) = match selector.owner {
            owner if owner == bump.walker => (bump.obstacle, bump.cell),
            owner if owner == bump.obstacle => (bump.walker, None),
            _ => return None,
        };
        self.queries.matches(selector, other, cell).then_some(other)
    }
}
