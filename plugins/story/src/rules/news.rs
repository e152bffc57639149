//! What one round of rules hears: the signals, widgets and endings since the last.

use std::collections::BTreeSet;

use bevy::platform::collections::HashMap;
use glyphstage_core::SpawnKey;
use glyphstage_schema::Target;

use super::rule::Rule;
use super::triggers::Trigger;
use crate::endings::Ending;
use crate::inbox::{Inbox, SentSignal, WidgetReport};

/// Each list is sorted, so that a rule finds its own part without a look at the rest.
#[derive(Default)]
pub(crate) struct News {
    /// By name and receiver, each with its place in the order of sending.
    signals: Vec<(usize, SentSignal)>,
    /// By actor.
    endings: Vec<Ending>,
    /// By a rule's fingerprint, the indices of the endings of the ID or the tag that it names.
    endings_by_rule: HashMap<u64, Vec<usize>>,
    pub(crate) widgets: Vec<WidgetReport>,
    pub(crate) teleported: BTreeSet<SpawnKey>,
}

impl News {
    pub(crate) fn take_from(inbox: &mut Inbox) -> Self {
        let mut news = Self {
            signals: inbox.signals.drain(..).enumerate().collect(),
            endings: std::mem::take(&mut inbox.endings),
            endings_by_rule: HashMap::new(),
            widgets: std::mem::take(&mut inbox.widgets),
            teleported: std::mem::take(&mut inbox.just_teleported),
        };
        news.signals
            .sort_by(|(_, a), (_, b)| (&a.name, a.receiver).cmp(&(&b.name, b.receiver)));
        news.endings.sort_by_key(|ending| ending.actor);
        news
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.signals.is_empty()
            && self.endings.is_empty()
            && self.widgets.is_empty()
            && self.teleported.is_empty()
    }

    /// The signals of a name that an actor hears, in the order that they were sent.
    pub(crate) fn signals_to(
        &self,
        name: &str,
        actor: SpawnKey,
    ) -> impl Iterator<Item = &SentSignal> {
        let [mut to_all, mut to_it] = [None, Some(actor)].map(|receiver| {
            let key = |signal: &'_ SentSignal| {
                (signal.name.as_str(), signal.receiver).cmp(&(name, receiver))
            };
            let from = self.signals.partition_point(|(_, it)| key(it).is_lt());
            let count = self.signals[from..].partition_point(|(_, it)| key(it).is_eq());
            self.signals[from..from + count].iter().peekable()
        });
        std::iter::from_fn(move || {
            let is_earlier = |all: &&(usize, _)| to_it.peek().is_none_or(|own| all.0 < own.0);
            to_all
                .next_if(is_earlier)
                .or_else(|| to_it.next())
                .map(|(_, signal)| signal)
        })
    }

    /// The actors whose endings a rule waits for. `own` gives the key of `self` or `parent`.
    pub(crate) fn endings_for(
        &mut self,
        rule: &Rule,
        own: impl FnOnce(&Target) -> Option<SpawnKey>,
    ) -> Vec<SpawnKey> {
        let (Trigger::Ended(kind, who, name), false) = (&rule.trigger, self.endings.is_empty())
        else {
            return Vec::new();
        };
        let endings = &self.endings;
        let is_wanted =
            |it: &Ending| it.kind == *kind && name.as_ref().is_none_or(|name| *name == it.name);
        if let Target::Id(_) | Target::Tag(_) = who {
            let search = || {
                (0..endings.len())
                    .filter(|&it| is_wanted(&endings[it]) && endings[it].is_of(who))
                    .collect()
            };
            let found = self
                .endings_by_rule
                .entry(rule.fingerprint)
                .or_insert_with(search);
            return found.iter().map(|&index| endings[index].actor).collect();
        }
        let key = own(who);
        let from = endings.partition_point(|it| Some(it.actor) < key);
        let of_actor = endings[from..]
            .iter()
            .take_while(|it| Some(it.actor) == key);
        of_actor
            .filter(|it| is_wanted(it))
            .map(|it| it.actor)
            .collect()
    }
}
