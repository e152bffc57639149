//! Finds the rules that may be due: to start, or to go on after a wait.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Clock, SpawnKey, Value};
use glyphstage_input::Actions;
use glyphstage_schema::{ActorLookup, RuleOwner, Selector, Target, Wait};

use super::locks::{Locks, PAUSE};
use super::neighbors::{add_bumpers, compare};
use super::news::News;
use super::queries::RuleQueries;
use super::rule::Rule;
use super::scripts::Scripts;
use super::state::{RuleState, RuleStates, Rules};
use super::triggers::{Edge, Trigger};
use crate::inbox::{Inbox, MoveEvent, MoveReport, WidgetEvent, WidgetReport};
use crate::memory::Arrivals;

/// Forgives the rounding of a tick to whole nanoseconds, so that a second is 60 ticks at 60 Hz.
const SLACK: Duration = Duration::from_micros(1);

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
    /// With its `other`, and what its trigger brings.
    Fire(Option<Entity>, Value),
    /// Fires for each of the round's signals that it hears.
    Hear,
    /// Fires for an ending of this actor, which may be the rule's own.
    Ended(SpawnKey),
    /// Fires for a widget that has this value.
    Widget(Entity, Option<Value>),
    /// A `Pass` rule is to open or shut its actor.
    Guard,
    /// Whether the rule is due is for the interpreter to work out.
    Undecided(Question),
}

pub(crate) enum Question {
    /// Is the command that the rule waits for done?
    IsDone,
    /// Has its value changed, its time come, or its actor been clicked?
    IsTriggered,
    /// Has its condition become true, or can its first value be read? It is asked only once no other
    /// rule is due, since those may be half-way through setting the scene up.
    IsTriggeredWhenSettled,
    /// Who has come to its tile or left it, besides these that have bumped into it?
    WhoHasMoved(Box<[Entity]>),
}

pub(crate) type Due = Vec<(RuleRef, Activation)>;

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

/// One rule of one actor, as a scan comes to it.
struct Visit<'a> {
    key: SpawnKey,
    owner: Entity,
    is_disabled: bool,
    index: usize,
    rule: &'a Arc<Rule>,
    /// It is written only where it changes, so that the hash and checkpoints can skip the rest.
    state: Mut<'a, RuleState>,
    due: &'a mut Due,
}

impl Visit<'_> {
    #[inline]
    fn push(&mut self, activation: Activation) {
        let rule = RuleRef {
            key: self.key,
            owner: self.owner,
            index: self.index,
            rule: self.rule.clone(),
        };
        self.due.push((rule, activation));
    }

    fn fire(&mut self, other: Option<Entity>) {
        self.push(Activation::Fire(other, Value::default()));
    }

    fn ask(&mut self, question: Question) {
        self.push(Activation::Undecided(question));
    }
}

/// Visits each rule of the actors that are `wanted`, and gives what is pushed in the order that rules run.
#[inline]
fn gather(
    owners: &mut Owners,
    is_wanted: impl Fn(&Rules) -> bool,
    mut visit: impl FnMut(&mut Visit),
) -> Due {
    let mut due = Due::new();
    owners
        .iter_mut()
        .for_each(|(&key, owner, rules, mut states, is_disabled)| {
            if !is_wanted(rules) {
                return;
            }
            for (index, rule) in rules.list.iter().enumerate().take(states.0.len()) {
                visit(&mut Visit {
                    key,
                    owner,
                    is_disabled,
                    index,
                    rule,
                    state: states
                        .reborrow()
                        .map_unchanged(|states| &mut states.0[index]),
                    due: &mut due,
                });
            }
        });
    if !due.is_sorted_by_key(|(rule, _)| rule.key) {
        due.sort_by_key(|(rule, _)| rule.key);
    }
    due
}

/// What rules themselves can bring about within a tick: signals, changes, spawns, endings and widgets.
pub(crate) fn from_news(InMut(news): InMut<News>, mut owners: Owners, queries: RuleQueries) -> Due {
    let (lookup, is_quiet) = (&queries.lookup, news.is_empty());
    let is_wanted = |rules: &Rules| rules.follow_rules || !is_quiet;
    gather(&mut owners, is_wanted, |visit| {
        let rule = visit.rule;
        if !news.widgets.is_empty() {
            note_answer(&mut visit.state, &news.widgets);
        }
        match &rule.trigger {
            Trigger::Widget(event, who) => hear_widgets(visit, *event, who, &news.widgets, lookup),
            Trigger::Ended(..) => {
                let own = |who: &Target| {
                    lookup.key(lookup.single(Selector::new(who, visit.owner, None))?)
                };
                for actor in news.endings_for(rule, own) {
                    visit.push(Activation::Ended(actor));
                }
            }
            _ if visit.is_disabled => {}
            Trigger::Start if !visit.state.has_fired => {
                visit.state.has_fired = true;
                visit.fire(None);
            }
            Trigger::Changed(_) => {
                visit.ask(Question::IsTriggered);
                if visit.state.value.is_none() {
                    visit.ask(Question::IsTriggeredWhenSettled);
                }
            }
            Trigger::Becomes(_) => visit.ask(Question::IsTriggeredWhenSettled),
            Trigger::Signal(name)
                if !is_quiet && news.signals_to(name, visit.key).next().is_some() =>
            {
                visit.push(Activation::Hear);
            }
            // A walker can leave a tile before the next step ends, so a teleport is looked at now.
            trigger
                if !news.teleported.is_empty()
                    && trigger
                        .neighbor()
                        .is_some_and(|(edge, _)| edge != Edge::During)
                    && !is_by_contact(visit, &queries)
                    && !lookup.roster.is_newborn(visit.key) =>
            {
                visit.ask(Question::WhoHasMoved(default()));
            }
            _ => {}
        }
    })
}

fn hear_widgets(
    visit: &mut Visit,
    event: WidgetEvent,
    who: &Target,
    reports: &[WidgetReport],
    lookup: &ActorLookup,
) {
    let who = Selector::new(who, visit.owner, None);
    for report in reports.iter().filter(|report| report.event == event) {
        // A modal that hides when it is cancelled is disabled by now.
        if let Some(widget) = lookup.roster.entity(report.widget)
            && lookup.matches(who, widget)
            && (!visit.is_disabled || widget == visit.owner)
        {
            visit.push(Activation::Widget(widget, report.value.clone()));
        }
    }
}

/// Keeps what the player chose in a widget that the run waits for, since the widget then goes.
fn note_answer(state: &mut Mut<RuleState>, reports: &[WidgetReport]) {
    let Some(Wait::Command(awaited)) = state.run.as_ref().and_then(|run| run.wait.as_ref()) else {
        return;
    };
    let is_answer =
        |it: &&WidgetReport| it.event == WidgetEvent::Committed && awaited.contains(&it.widget);
    let choice = reports
        .iter()
        .find(is_answer)
        .and_then(|it| it.value.as_ref()?.as_whole());
    if let Some((choice, run)) = choice.zip(state.run.as_mut()) {
        run.answer = Some(choice as usize);
    }
}

/// What the tick has brought: time, contacts and input.
pub(crate) fn from_tick(
    mut owners: Owners,
    queries: RuleQueries,
    (clock, actions, locks): (Res<Clock>, Res<Actions>, Res<Locks>),
    (arrivals, scripts): (Res<Arrivals>, Res<Scripts>),
    mut inbox: ResMut<Inbox>,
) -> Due {
    let step = inbox.has_stepped(&clock).then(|| clock.delta());
    let is_in_play = actions.context() == Actions::FIELD && !clock.is_paused();
    let is_clicked = !inbox.clicks.is_empty() && !locks.input;
    let moves = std::mem::take(&mut inbox.moves);
    let teleported = step
        .map(|_| std::mem::take(&mut inbox.teleported))
        .unwrap_or_default();
    gather(
        &mut owners,
        |_| true,
        |visit| {
            let rule = visit.rule;
            advance_wait(visit, step, clock.delta());
            if visit.is_disabled {
                if !visit.state.neighbors.is_empty() {
                    visit.state.neighbors.clear();
                }
                return;
            }
            let is_heard = is_in_play || rule.owner == RuleOwner::Scene;
            let step = step.filter(|_| !queries.lookup.roster.is_newborn(visit.key));
            match (&rule.trigger, step) {
                (Trigger::Tick, Some(_)) => visit.fire(None),
                (Trigger::Input(input), _) => {
                    if let Some(way) = input.direction(&actions).filter(|_| is_heard) {
                        let value = rule
                            .argument
                            .map(|_| Value::record([("x", way.x), ("y", way.y)]));
                        visit.push(Activation::Fire(None, value.unwrap_or_default()));
                    }
                }
                (Trigger::Clicked(_), _) if is_clicked && is_heard => {
                    visit.ask(Question::IsTriggered);
                }
                (Trigger::Move(event, with), _) => {
                    for other in moved_by(*event, with, visit.owner, &moves, &queries) {
                        visit.fire(other);
                    }
                }
                (Trigger::After(period) | Trigger::Every(period), Some(delta))
                    if !visit.state.has_fired =>
                {
                    match period.fixed() {
                        Some(&period) if is_time(rule, &mut visit.state, period, delta) => {
                            visit.fire(None);
                        }
                        Some(_) => {}
                        None => visit.ask(Question::IsTriggered),
                    }
                }
                (Trigger::Contact(..) | Trigger::Step(..) | Trigger::Pass(_), Some(_)) => {
                    let own = visit.key;
                    let has_arrived = |other| {
                        let is_either =
                            |keys: &BTreeSet<_>| keys.contains(&own) || keys.contains(&other);
                        is_either(&arrivals.0)
                            || (is_either(&teleported)
                                && scripts.can_reach(&rule.program, "Teleport"))
                    };
                    look_at_neighbors(visit, &queries, &moves, has_arrived);
                }
                _ => {}
            }
            if matches!(rule.trigger, Trigger::Pass(_)) {
                visit.push(Activation::Guard);
            }
        },
    )
}

/// What the steps of a turn have brought: bumps, arrivals, and the end of a `Walk`.
pub(crate) fn from_steps(
    mut owners: Owners,
    queries: RuleQueries,
    arrivals: Res<Arrivals>,
    mut inbox: ResMut<Inbox>,
) -> Due {
    let moves = std::mem::take(&mut inbox.moves);
    gather(
        &mut owners,
        |_| true,
        |visit| {
            let (rule, own) = (visit.rule, visit.key);
            if visit
                .state
                .run
                .as_ref()
                .is_some_and(|run| matches!(run.wait, Some(Wait::Command(_))))
            {
                visit.ask(Question::IsDone);
            }
            match &rule.trigger {
                _ if visit.is_disabled => {}
                Trigger::Move(event, with) => {
                    for other in moved_by(*event, with, visit.owner, &moves, &queries) {
                        visit.fire(other);
                    }
                }
                trigger
                    if trigger
                        .neighbor()
                        .is_some_and(|(edge, _)| edge != Edge::During) =>
                {
                    let has_arrived =
                        |other| arrivals.0.contains(&own) || arrivals.0.contains(&other);
                    look_at_neighbors(visit, &queries, &moves, has_arrived);
                }
                _ => {}
            }
        },
    )
}

/// Counts down the rule's wait and its cooldown. `step` is the tick's `delta` if the world has stepped.
#[inline]
fn advance_wait(visit: &mut Visit, step: Option<Duration>, delta: Duration) {
    if visit.state.run.is_some() {
        let run = visit.state.run.as_mut();
        match run.map(|run| (run.holds.contains(PAUSE), &mut run.wait)) {
            Some((has_paused, Some(Wait::Time(left)))) => {
                if (step.is_some() || has_paused) && spend(left, delta) {
                    visit.push(Activation::Resume);
                }
            }
            Some((_, Some(Wait::Command(_)))) => visit.ask(Question::IsDone),
            _ => visit.push(Activation::Resume),
        }
    }
    if step.is_some() && !visit.state.cooldown.is_zero() {
        spend(&mut visit.state.cooldown, delta);
    }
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

/// Counts a step towards the time of an `After` or an `Every`, and says whether that has come.
pub(super) fn is_time(
    rule: &Rule,
    state: &mut RuleState,
    period: Duration,
    delta: Duration,
) -> bool {
    state.time = state.time.saturating_add(delta);
    let is_due = state.time.saturating_add(SLACK) >= period;
    if is_due {
        state.time = state.time.saturating_sub(period).min(period);
        state.has_fired = matches!(rule.trigger, Trigger::After(_));
    }
    is_due
}

/// The second party of each such event that has happened to an actor's body.
fn moved_by(
    event: MoveEvent,
    with: &Target,
    owner: Entity,
    moves: &EntityHashMap<Vec<MoveReport>>,
    queries: &RuleQueries,
) -> impl Iterator<Item = Option<Entity>> {
    let selector = Selector::new(with, owner, None);
    let matches = move |(other, cell)| queries.matches(selector, other, cell);
    (moves.get(&owner).into_iter().flatten())
        .filter(move |report| report.event == event && report.other.is_none_or(matches))
        .map(|report| report.other.map(|(other, _)| other))
}

fn is_by_contact(visit: &Visit, queries: &RuleQueries) -> bool {
    !matches!(visit.rule.trigger, Trigger::Step(..)) && queries.colliders.contains(visit.owner)
}

fn look_at_neighbors(
    visit: &mut Visit,
    queries: &RuleQueries,
    moves: &EntityHashMap<Vec<MoveReport>>,
    has_arrived: impl Fn(SpawnKey) -> bool,
) {
    let (trigger, owner) = (&visit.rule.trigger, visit.owner);
    let Some((edge, target)) = trigger.neighbor() else {
        return;
    };
    let mut bumpers = Vec::new();
    if edge == Edge::Begin && !matches!(trigger, Trigger::Step(..)) && !moves.is_empty() {
        bumpers.extend(moved_by(MoveEvent::Bumped, target, owner, moves, queries).flatten());
    }
    if !is_by_contact(visit, queries) {
        return visit.ask(Question::WhoHasMoved(bumpers.into()));
    }
    let selector = Selector::new(target, owner, None);
    let present = match trigger {
        Trigger::Pass(_) => queries.visitors(owner, selector),
        _ => queries.touching(owner, selector),
    };
    let find = |key| queries.lookup.roster.entity(key);
    let mut others = compare(edge, &present, visit.state.reborrow(), has_arrived, find);
    add_bumpers(&mut others, &bumpers);
    for other in others {
        visit.fire(other);
    }
}
