//! Finds the rules that are due: to start, or to go on after a wait.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Clock, SpawnKey};
use glyphstage_input::Actions;
use glyphstage_motion::Route;
use glyphstage_scene::reading::RuleOwner;

use super::rule::Rule;
use super::senses::{Occupancy, Question, Senses};
use super::state::{Neighbor, RuleState, RuleStates, Rules, Run, SpokenBy, Wait};
use super::triggers::{Edge, Trigger};
use crate::inbox::{Bump, Inbox, WidgetEvent};
use crate::memory::Arrivals;

/// Forgives the rounding of a tick to whole nanoseconds, so that a second is 60 ticks at 60 Hz.
const SLACK: Duration = Duration::from_micros(1);
/// Bounds what many signals to many listeners can come to.
const MAX_CUES: usize = 1 << 18;

/// One rule of one actor.
#[derive(Clone)]
pub(crate) struct Seat {
    pub(crate) key: SpawnKey,
    pub(crate) owner: Entity,
    pub(crate) index: usize,
    pub(crate) rule: Arc<Rule>,
}

pub(crate) enum Cue {
    Resume,
    /// With its `other`.
    Fire(Option<Entity>),
    /// A widget has this value.
    Report(Entity, Option<i64>),
    /// A `Pass` rule is to open or shut its actor.
    Guard,
}

pub(crate) type Owners<'w, 's> = Query<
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

/// Asks about each rule, and gives the answers in the order that rules run.
fn poll(
    owners: &mut Owners,
    mut ask: impl FnMut(Owner, &Rule, &mut RuleState, &mut Vec<Cue>),
) -> Vec<(Seat, Cue)> {
    let (mut all, mut cues) = (Vec::new(), Vec::new());
    let in_order = owners.iter_mut().sort_unstable::<&SpawnKey>();
    for (&key, entity, rules, mut states, is_disabled) in in_order {
        let owner = Owner {
            entity,
            key,
            is_disabled,
        };
        for (index, (rule, state)) in rules.0.iter().zip(&mut states.0).enumerate() {
            ask(owner, rule, state, &mut cues);
            if cues.is_empty() {
                continue;
            }
            let room = MAX_CUES - all.len();
            let seated = |cue| {
                (
                    Seat {
                        key,
                        owner: entity,
                        index,
                        rule: rule.clone(),
                    },
                    cue,
                )
            };
            all.extend(cues.drain(..).take(room).map(seated));
        }
    }
    all
}

/// What rules themselves can bring about within a tick.
pub(crate) fn from_news(
    mut owners: Owners,
    senses: Senses,
    mut inbox: ResMut<Inbox>,
) -> Vec<(Seat, Cue)> {
    let (mut signals, widgets) = (
        std::mem::take(&mut inbox.signals),
        std::mem::take(&mut inbox.widgets),
    );
    signals.sort_by(|a, b| a.name.cmp(&b.name));
    poll(&mut owners, |owner, rule, state, cues| {
        let Owner {
            entity: owner,
            key,
            is_disabled,
        } = owner;
        if let Some(Run {
            wait: Some(Wait::Dialogue(key)),
            answer,
            ..
        }) = &mut state.run
        {
            let mut commits = widgets
                .iter()
                .filter(|it| it.event == WidgetEvent::Committed);
            let choice = commits.find(|it| it.widget == *key).and_then(|it| it.value);
            *answer = choice.map(|it| it as usize).or(*answer);
        }
        match &rule.trigger {
            // A modal that hides when it is cancelled is disabled by now.
            Trigger::Widget(event, who) => {
                for news in widgets.iter().filter(|news| news.event == *event) {
                    let is_meant =
                        |&it: &Entity| senses.matches(who.asked_by(owner, None), it, None);
                    let widget = senses.roster.entity(news.widget).filter(is_meant);
                    let widget = widget.filter(|&widget| !is_disabled || widget == owner);
                    cues.extend(widget.map(|widget| Cue::Report(widget, news.value)));
                }
            }
            _ if is_disabled => {}
            Trigger::Start if !state.has_fired => {
                state.has_fired = true;
                cues.push(Cue::Fire(None));
            }
            Trigger::Changed(variable) => {
                let now = senses.variable(variable, owner, None);
                cues.extend(
                    state
                        .value
                        .replace(now)
                        .filter(|&was| was != now)
                        .map(|_| Cue::Fire(None)),
                );
            }
            Trigger::Signal(name) => {
                let named = &signals[signals.partition_point(|it| it.name < *name)..];
                let heard = named.iter().take_while(|it| it.name == *name);
                let heard = heard.filter(|it| it.receiver.is_none_or(|receiver| receiver == key));
                cues.extend(
                    heard.map(|it| Cue::Fire(it.sender.and_then(|it| senses.roster.entity(it)))),
                );
            }
            _ => {}
        }
    })
}

/// What the tick has brought: time, contacts and presses.
pub(crate) fn from_tick(
    mut owners: Owners,
    senses: Senses,
    (clock, actions, arrivals): (Res<Clock>, Res<Actions>, Res<Arrivals>),
    mut inbox: ResMut<Inbox>,
    speeches: Query<&SpawnKey, (With<SpokenBy>, Allow<Disabled>)>,
    travellers: Query<(), With<Route>>,
) -> Vec<(Seat, Cue)> {
    let step = inbox.has_stepped(&clock).then(|| clock.delta());
    let is_in_play = actions.context() == Actions::FIELD && !clock.is_paused();
    let surroundings = Surroundings {
        senses: &senses,
        arrivals: &arrivals,
        bumps: std::mem::take(&mut inbox.bumps),
        occupancy: OnceCell::new(),
    };
    let is_over = |run: &mut Run| match &mut run.wait {
        Some(Wait::Time(left)) => step
            .or(run.has_paused.then(|| clock.delta()))
            .is_some_and(|delta| spend(left, delta)),
        Some(Wait::Dialogue(key)) => speeches.iter().all(|open| open != key),
        Some(Wait::Routes(keys)) => {
            let mut movers = keys.iter().filter_map(|&key| senses.roster.entity(key));
            !movers.any(|mover| travellers.contains(mover))
        }
        None => true,
    };
    poll(&mut owners, |owner, rule, state, cues| {
        let Owner {
            entity: owner,
            key,
            is_disabled,
        } = owner;
        cues.extend(
            state
                .run
                .as_mut()
                .is_some_and(is_over)
                .then_some(Cue::Resume),
        );
        if let Some(delta) = step {
            spend(&mut state.cooling, delta);
        }
        if is_disabled {
            return state.neighbors.clear();
        }
        match (&rule.trigger, step) {
            (Trigger::Pressed(action), _) => {
                let is_heard = is_in_play || rule.owner == RuleOwner::Scene;
                cues.extend((is_heard && actions.just_pressed(action)).then_some(Cue::Fire(None)));
            }
            (_, Some(delta)) if !senses.roster.is_newborn(key) => {
                cues.extend(is_time(&rule.trigger, state, delta).then_some(Cue::Fire(None)));
                surroundings.sense(owner, &rule.trigger, state, cues);
            }
            _ => {}
        }
        cues.extend(matches!(rule.trigger, Trigger::Pass(_)).then_some(Cue::Guard));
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

struct Surroundings<'a> {
    senses: &'a Senses<'a, 'a>,
    arrivals: &'a Arrivals,
    bumps: Vec<Bump>,
    occupancy: OnceCell<Occupancy>,
}

impl Surroundings<'_> {
    fn sense(&self, owner: Entity, trigger: &Trigger, state: &mut RuleState, cues: &mut Vec<Cue>) {
        let senses = self.senses;
        let (edge, target) = match trigger {
            Trigger::Contact(edge, with) | Trigger::Step(edge, with) => (*edge, with),
            Trigger::Pass(who) => (Edge::Begin, who),
            _ => return,
        };
        let is_by_contact =
            !matches!(trigger, Trigger::Step(..)) && senses.colliders.contains(owner);
        let question = target.asked_by(owner, None);
        let present = if is_by_contact {
            senses.touching(owner, question)
        } else {
            senses.sharing(
                owner,
                question,
                self.occupancy.get_or_init(|| senses.occupancy()),
            )
        };
        if present.is_empty() && state.neighbors.is_empty() && self.bumps.is_empty() {
            return;
        }
        let before = std::mem::replace(
            &mut state.neighbors,
            present.iter().map(|it| it.0).collect(),
        );
        let mut others: Vec<_> = match edge {
            Edge::Begin => {
                let is_new = |(it, _): &&(Neighbor, Entity)| {
                    !before.contains(it) && !self.has_arrived(owner, it.0)
                };
                present.iter().filter(is_new).map(|it| Some(it.1)).collect()
            }
            Edge::During => present.iter().map(|it| Some(it.1)).collect(),
            Edge::End => before
                .difference(&state.neighbors)
                .map(|it| senses.roster.entity(it.0))
                .collect(),
        };
        if edge == Edge::Begin && !matches!(trigger, Trigger::Step(..)) {
            for bumper in self
                .bumps
                .iter()
                .filter_map(|bump| self.bumper(bump, question))
            {
                others.extend((!others.contains(&Some(bumper))).then_some(Some(bumper)));
            }
        }
        cues.extend(others.into_iter().map(Cue::Fire));
    }

    fn has_arrived(&self, owner: Entity, other: SpawnKey) -> bool {
        let own = self.senses.keys.get(owner).ok();
        own.into_iter()
            .chain([&other])
            .any(|key| self.arrivals.0.contains(key))
    }

    /// A walker never overlaps what blocks it, so its bump counts as a contact's beginning.
    fn bumper(&self, bump: &Bump, question: Question) -> Option<Entity> {
        let (other, cell) = match question.owner {
            owner if owner == bump.walker => (bump.obstacle, bump.cell),
            owner if owner == bump.obstacle => (bump.walker, None),
            _ => return None,
        };
        self.senses.matches(question, other, cell).then_some(other)
    }
}
