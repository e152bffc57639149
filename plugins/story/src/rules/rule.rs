//! One rule, as it was written.

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_scene::CheckContext;
use glyphstage_scene::reading::{Attachment, Document, Piece, RuleOwner};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::call::Call;
use super::conditions::Condition;
use super::scope::{Step, stop};
use super::state::{RuleStates, Rules};
use super::triggers::{self, Trigger};

#[derive(Default, Deserialize)]
#[serde(
    rename = "Rule",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
struct Authored<'a> {
    name: Option<String>,
    when: Option<Piece<'a>>,
    r#if: Option<Piece<'a>>,
    r#do: Option<Piece<'a>>,
    r#else: Option<Piece<'a>>,
    once: bool,
    cooldown: Option<Piece<'a>>,
    retrigger: Retrigger,
}

/// What a rule does when it is set off while it waits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Retrigger {
    #[default]
    Ignore,
    Restart,
}

pub(crate) struct Rule {
    /// How a message names it.
    pub(crate) title: String,
    /// Of its text, so that a save finds it again wherever it has been moved.
    pub(crate) fingerprint: u64,
    /// What `once` remembers it by.
    pub(crate) identity: String,
    pub(crate) owner: RuleOwner,
    pub(crate) trigger: Trigger,
    pub(crate) condition: Condition,
    pub(crate) steps: Vec<Step>,
    /// The first step of its `else`, if it has one.
    pub(crate) otherwise: Option<usize>,
    pub(crate) once: bool,
    pub(crate) cooldown: Duration,
    pub(crate) retrigger: Retrigger,
}

impl Attachment for Rule {
    fn attach(self: Arc<Self>, entity: &mut EntityWorldMut) {
        entity.insert_if_new((Rules::default(), RuleStates::default()));
        entity
            .entry::<RuleStates>()
            .and_modify(|mut states| states.add(&self));
        entity
            .entry::<Rules>()
            .and_modify(|mut rules| rules.0.push(self));
    }
}

pub(crate) fn read(
    document: &mut Document,
    piece: Piece,
    owner: RuleOwner,
    context: &mut CheckContext,
) -> Option<Arc<dyn Attachment>> {
    let authored: Authored = document.parse(piece)?;
    let place = document.place_of(piece);
    if authored.when.is_none() {
        document.error(piece, "a rule needs a `when`");
    }
    if let (Some(otherwise), None) = (authored.r#else, authored.r#if) {
        document.error(otherwise, "an `else` needs an `if`");
    }
    let mut call = Call {
        document,
        context,
        owner,
        has_other: false,
        steps: Vec::new(),
        piece,
        arguments: Vec::new(),
    };
    let trigger = authored
        .when
        .and_then(|it| call.word(it, ("trigger", &[]), triggers::WORDS.iter()));
    call.has_other = trigger.as_ref().is_none_or(Trigger::has_other);
    let condition = call.all_of(authored.r#if);
    call.commands(authored.r#do);
    let otherwise = authored.r#else.map(|piece| {
        call.step(stop);
        let first = call.steps.len();
        call.commands(Some(piece));
        first
    });
    let cooldown = call.time(authored.cooldown).unwrap_or_default();
    let fingerprint = xxh3_64(piece.0.split_whitespace().collect::<String>().as_bytes());
    Some(Arc::new(Rule {
        title: match &authored.name {
            Some(name) => format!("rule {name:?} at {place}"),
            None => format!("rule at {place}"),
        },
        fingerprint,
        identity: authored
            .name
            .unwrap_or_else(|| format!("{fingerprint:016x}")),
        owner,
        trigger: trigger?,
        condition,
        steps: call.steps,
        otherwise,
        once: authored.once,
        cooldown,
        retrigger: authored.retrigger,
    }))
}
