//! An actor's rules in a save, and how one that waits goes on once its commands have changed.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use glyphstage_core::hash_value;
use glyphstage_schema::{Pairing, Run, Sketch, Wait};
use serde::{Deserialize, Serialize};

use super::commands::Say;
use super::identity::{self, Identity};
use super::locks::PAUSE;
use super::rule::{Instruction, Program, Rule};
use super::state::{RuleState, RuleStates, Rules};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedRule {
    #[serde(flatten)]
    identity: Identity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    state: Option<RuleState>,
    /// If it is under way, its commands in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    commands: Vec<SavedCommand>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Progress {
    Done,
    /// The rule waits at it.
    Current,
    /// The rule is sure to come to it.
    Due,
    /// It is behind a condition or a choice, or in a branch that was not taken.
    Other,
}

#[derive(Serialize, Deserialize)]
struct SavedCommand {
    word: String,
    digest: u64,
    sketch: Sketch,
    progress: Progress,
}

pub(super) fn store(states: &RuleStates, owner: Entity, world: &World) -> Vec<SavedRule> {
    let rules = world
        .get::<Rules>(owner)
        .into_iter()
        .flat_map(|rules| &rules.list);
    let save = |(rule, state): (&std::sync::Arc<Rule>, &RuleState)| {
        let is_used = hash_value(state) != 0;
        SavedRule {
            identity: if is_used {
                rule.identity.clone()
            } else {
                rule.identity.brief()
            },
            state: is_used.then(|| state.clone()),
            commands: state
                .run
                .as_ref()
                .map_or_else(Vec::new, |run| outline(&rule.program, run)),
        }
    };
    rules.zip(&states.0).map(save).collect()
}

/// The instructions that follow from `next` whatever happens, a `Branch` being stepped over.
fn sure_from(program: &Program, next: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(next), |&index| {
        match program.instructions.get(index)? {
            Instruction::Run(_) => Some(index + 1),
            Instruction::Jump(goal) | Instruction::JumpByAnswer { end: goal, .. } => Some(*goal),
            // The instruction before the `else` is the jump past it.
            Instruction::JumpUnless(_, otherwise) => Some(otherwise - 1),
            Instruction::Stop => None,
        }
    })
}

fn outline(program: &Program, run: &Run) -> Vec<SavedCommand> {
    let resume_at = run.overdue.back().copied().unwrap_or(run.next);
    let due: BTreeSet<_> = sure_from(program, resume_at)
        .chain(run.overdue.iter().copied())
        .collect();
    let first = program
        .otherwise
        .filter(|&start| start < run.next)
        .unwrap_or(0);
    let describe = |(&index, word): (&usize, &glyphstage_schema::SyntaxNode)| SavedCommand {
        word: word.name().unwrap_or_default().to_owned(),
        digest: word.digest(),
        sketch: Sketch::of(word),
        progress: match index {
            _ if index + 1 == run.next && run.wait.is_some() => Progress::Current,
            _ if run.done.contains(&index) => Progress::Done,
            _ if due.contains(&index) => Progress::Due,
            _ if (first..resume_at).contains(&index) => Progress::Done,
            _ => Progress::Other,
        },
    };
    program.words.iter().map(describe).collect()
}

pub(super) fn restore(owner: &mut EntityWorldMut, saved: Vec<SavedRule>) {
    let Some(Rules { list: rules }) = owner.get().cloned() else {
        return;
    };
    let is_at_stake = |index: usize| {
        saved[index]
            .state
            .as_ref()
            .is_some_and(|state| state.is_spent || state.run.is_some())
    };
    let identities: Vec<_> = saved.iter().map(|rule| &rule.identity).collect();
    let mut partners = identity::pair(&identities, &rules, is_at_stake);
    // An older format says no more of a changed rule than its place in a list of the same length.
    for index in 0..saved.len() {
        let is_bare = saved[index].identity == saved[index].identity.brief() && is_at_stake(index);
        if is_bare
            && saved.len() == rules.len()
            && partners[index].is_none()
            && !partners.contains(&Some(index))
        {
            partners[index] = Some(index);
        }
    }
    let mut states = vec![RuleState::default(); rules.len()];
    for (old, partner) in saved.into_iter().zip(partners) {
        let (Some(mut state), Some(index)) = (old.state, partner) else {
            continue;
        };
        let rule = &rules[index];
        if rule.fingerprint != old.identity.fingerprint {
            state.run = state
                .run
                .and_then(|run| carry_over(run, &old.commands, &rule.program));
            state.is_spent &= rule.once;
            state.cooldown = state.cooldown.min(rule.cooldown);
        }
        states[index] = state;
    }
    owner.insert(RuleStates(states));
}

/// For each old command, the index of the instruction that it has become.
fn pair_commands(old: &[SavedCommand], program: &Program) -> Vec<Option<usize>> {
    let new: Vec<_> = program
        .words
        .iter()
        .map(|(&index, word)| {
            (
                index,
                word.name().unwrap_or_default(),
                word.digest(),
                Sketch::of(word),
            )
        })
        .collect();
    let mut pairing = Pairing::new(old.len(), new.len());
    // What the two have in common at either end is sure, even where a command stands twice.
    let is_same = |&(a, b): &(usize, usize)| old[a].digest == new[b].2;
    let from_start = (0..old.len()).zip(0..new.len()).take_while(is_same);
    let from_end = (0..old.len())
        .rev()
        .zip((0..new.len()).rev())
        .take_while(is_same);
    from_start
        .chain(from_end)
        .for_each(|(a, b)| pairing.join(a, b));
    pairing.by_key(|index| Some(old[index].digest), |index| Some(new[index].2));
    for group in pairing.groups(
        |index| Some(old[index].word.as_str()),
        |index| Some(new[index].1),
    ) {
        pairing.by_score(&group, |a, b| Some(old[a].sketch.similarity(&new[b].3)));
    }
    // A command in other words, such as `Add` for `Set`, still names the same things.
    pairing.rest_by_score(|a, b| {
        Some(old[a].sketch.similarity(&new[b].3)).filter(|&similarity| similarity >= 0.4)
    });
    pairing
        .partners
        .into_iter()
        .map(|partner| Some(new[partner?].0))
        .collect()
}

/// Moves a run to its rule's new commands, so that each of those is carried out just once.
fn carry_over(mut run: Run, old: &[SavedCommand], program: &Program) -> Option<Run> {
    if old.is_empty() {
        return program.command_before(run.next).map(|_| run);
    }
    let partners = pair_commands(old, program);
    let with = |progress| {
        let wanted = old
            .iter()
            .zip(&partners)
            .filter(move |(command, _)| command.progress == progress);
        wanted
            .filter_map(|(command, &index)| Some((index?, command)))
            .collect::<BTreeMap<_, _>>()
    };
    let (done, due) = (with(Progress::Done), with(Progress::Due));
    let current = with(Progress::Current)
        .pop_first()
        .filter(|(index, command)| program.words[index].name() == Some(&command.word));
    run.next = if let Some((index, command)) = current {
        // A dialogue that has changed is said again, since its words and its choices are in the save.
        let is_dialogue = program
            .command_before(index + 1)
            .is_some_and(|it| (it as &dyn Any).is::<Say>());
        let repeats = is_dialogue
            && program.words[&index].digest() != command.digest
            && matches!(run.wait, Some(Wait::Command(_)));
        run.wait = run.wait.filter(|_| !repeats);
        index + usize::from(!repeats)
    } else {
        run.wait = None;
        let is_choice = old
            .iter()
            .any(|command| command.progress == Progress::Current && command.word == "Choose");
        let after_done = done.last_key_value().map_or(0, |(index, _)| index + 1);
        due.first_key_value()
            .filter(|_| !is_choice)
            .map_or(after_done, |(&index, _)| index)
    };
    run.overdue = due.range(..run.next).map(|(&index, _)| index).collect();
    if !run.overdue.is_empty() {
        run.overdue.push_back(run.next);
    }
    run.done = done.range(run.next..).map(|(&index, _)| index).collect();
    if !done.values().any(|command| command.word == "Pause") {
        run.holds.remove(PAUSE);
    }
    Some(run)
}
