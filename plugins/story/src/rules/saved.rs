//! An actor's rules in a save.

use std::collections::VecDeque;
use std::iter::once;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{Text, Value, hash_value};
use glyphstage_schema::{Computed, Local, LocalName, Run, Wait};
use serde::{Deserialize, Serialize};

use super::carry_over::{
    SavedCommand, carry_over, has_current, outline, waiting_at_call, with_script_inlined,
};
use super::execute::MAX_CALLS;
use super::identity::{self, Identity};
use super::locks::PAUSE;
use super::program::{Instruction, Program};
use super::rule::Rule;
use super::scripts::Scripts;
use super::state::{RuleState, RuleStates, Rules};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedRule {
    #[serde(flatten)]
    identity: Identity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    state: Option<RuleState>,
    /// If it is under way, its own commands.
    #[serde(flatten)]
    own: SavedProgram,
    /// The scripts that it is in, from the outermost, each with its digest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scripts: Vec<(u64, SavedProgram)>,
}

/// The commands of a rule or a script that is under way, by which a run finds its place after an update.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedProgram {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    commands: Vec<SavedCommand>,
    /// The name of each local, which is empty for a hidden one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    locals: Vec<String>,
}

impl SavedProgram {
    fn of(program: &Program, run: &Run) -> Self {
        let name = |local: &LocalName| match local {
            LocalName::Named(name) => name.to_string(),
            LocalName::Hidden(_) => String::new(),
        };
        Self {
            commands: outline(program, run),
            locals: program.locals.iter().map(name).collect(),
        }
    }
}

/// A run as one for the rule and one for each script that it is in. All but the last wait at a `Call`.
fn levels(mut run: Run) -> Vec<Run> {
    let callers = std::mem::take(&mut run.callers).into_iter().map(|frame| {
        let mut level = Run::default();
        level.replace_frame(frame);
        (level.wait, level.holds) = (Some(Wait::Command(Vec::new())), run.holds.clone());
        level
    });
    let mut levels: Vec<_> = callers.collect();
    levels.push(run);
    levels
}

/// The part of a saved run that is in the rule itself or in one script.
struct Level {
    run: Run,
    /// Of the rule or the script as it was, unless the level has been rearranged.
    digest: Option<u64>,
    old: SavedProgram,
}

impl Level {
    /// The parameters to which no old local has given a value.
    fn new_among(&self, parameters: &[Text]) -> impl Iterator<Item = Text> {
        let was_there = |name: &Text| self.old.locals.iter().any(|old| **old == **name);
        let slots = (0..).map(Local).zip(parameters);
        slots
            .filter(move |&(slot, name)| !was_there(name) && self.run.local(slot) == Value::ZERO)
            .map(|(_, name)| name.clone())
    }

    /// Follows the commands under way if an update has moved them out of a script, or into a new one.
    fn follow_move(&mut self, inner: &mut VecDeque<Self>, program: &Program, scripts: &Scripts) {
        if self.old.commands.is_empty() {
            return;
        }
        while !has_current(&self.old.commands, program) {
            let Some(mut script) = inner.pop_front() else {
                break;
            };
            let commands = with_script_inlined(
                &self.old.commands,
                &script.old.commands,
                self.old.locals.len(),
            );
            if !has_current(&commands, program) {
                inner.push_front(script);
                break;
            }
            self.run.locals.resize(self.old.locals.len(), default());
            self.run.locals.append(&mut script.run.locals);
            self.old.locals.append(&mut script.old.locals);
            (self.run.wait, self.old.commands) = (script.run.wait, commands);
        }
        if has_current(&self.old.commands, program) {
            return;
        }
        let new_call = program.words.iter().find_map(|(&index, word)| {
            let Instruction::Call(call) = &program.instructions[index] else {
                return None;
            };
            let script = scripts.get(call.script.fixed()?)?;
            waiting_at_call(&self.old.commands, word)
                .filter(|_| has_current(&self.old.commands, &script.program))
        });
        if let Some(commands) = new_call {
            let mut run = self.run.clone();
            run.script = None;
            inner.push_front(Self {
                run,
                digest: None,
                old: self.old.clone(),
            });
            (self.run.wait, self.old.commands) = (Some(Wait::Command(Vec::new())), commands);
        }
    }
}

/// Fits a run to a rule and to scripts that may have changed. It leaves a script that is no longer called.
fn update_run(run: Run, saved: &SavedRule, rule: &Rule, scripts: &Scripts) -> Option<Run> {
    let mut updated = run.clone();
    updated.callers.clear();
    let programs =
        once((saved.identity.fingerprint, saved.own.clone())).chain(saved.scripts.iter().cloned());
    let mut open: VecDeque<_> = (levels(run).into_iter().zip(programs))
        .map(|(run, (digest, old))| Level {
            run,
            digest: Some(digest),
            old,
        })
        .collect();
    let (mut called, mut has_paused) = (None, false);
    for depth in 0..=MAX_CALLS {
        let Some(mut level) = open.pop_front() else {
            updated.wait = None;
            break;
        };
        let (program, digest, parameters) = if depth == 0 {
            (&rule.program, rule.fingerprint, &[][..])
        } else {
            // The script may have been renamed, along with its call.
            let name = level
                .run
                .script
                .take()
                .filter(|it| scripts.contains_key(it))
                .or(called);
            let Some(script) = name.as_ref().and_then(|name| scripts.get(name)) else {
                updated.wait = None;
                break;
            };
            level.run.script = name;
            (&script.program, script.digest, &script.parameters[..])
        };
        let is_same = level.digest == Some(digest);
        if !is_same {
            level.follow_move(&mut open, program, scripts);
            level.run = carry_over(level.run, &level.old.commands, &level.old.locals, program)?;
            let new = level.new_among(parameters);
            (updated.new_parameters).extend(new.map(|name| (depth - 1, name)));
        }
        has_paused |= level.run.holds.contains(PAUSE)
            && (!is_same || scripts.can_reach(program, "Pause") || saved.scripts.is_empty());
        let outer = updated.replace_frame(level.run.replace_frame(default()));
        updated.callers.extend((depth > 0).then_some(outer));
        updated.wait = level.run.wait;
        match (&updated.wait, program.before(updated.next)) {
            (Some(_), Some(Instruction::Call(call))) => called = call.script.fixed().cloned(),
            _ => break,
        }
    }
    if !has_paused {
        updated.holds.remove(PAUSE);
    }
    Some(updated)
}

pub(super) fn store(states: &RuleStates, owner: Entity, world: &World) -> Vec<SavedRule> {
    let rules = world
        .get::<Rules>(owner)
        .into_iter()
        .flat_map(|rules| &rules.list);
    let scripts = world.resource::<Scripts>();
    let save = |(rule, state): (&std::sync::Arc<Rule>, &RuleState)| {
        let is_used = hash_value(state) != 0;
        let mut programs = state
            .run
            .as_deref()
            .cloned()
            .into_iter()
            .flat_map(levels)
            .map(|level| {
                let script = level.script.as_ref().and_then(|name| scripts.get(name));
                let (digest, program) =
                    script.map_or((0, &rule.program), |it| (it.digest, &it.program));
                (digest, SavedProgram::of(program, &level))
            });
        SavedRule {
            identity: if is_used {
                rule.identity.clone()
            } else {
                rule.identity.brief()
            },
            state: is_used.then(|| state.clone()),
            own: programs.next().unwrap_or_default().1,
            scripts: programs.collect(),
        }
    };
    rules.zip(&states.0).map(save).collect()
}

pub(super) fn restore(owner: &mut EntityWorldMut, saved: Vec<SavedRule>) {
    let Some(Rules { list: rules, .. }) = owner.get().cloned() else {
        return;
    };
    let is_at_stake = |index: usize| {
        saved[index]
            .state
            .as_ref()
            .is_some_and(|state| state.is_spent || state.has_fired || state.run.is_some())
    };
    let identities: Vec<_> = saved.iter().map(|rule| &rule.identity).collect();
    let mut partners = identity::pair(&identities, &rules, is_at_stake);
    // An older format says no more of a changed rule than whether it is spent, and its place.
    let is_bare =
        |index: usize| saved[index].identity == saved[index].identity.brief() && is_at_stake(index);
    for index in (0..saved.len()).filter(|&index| is_bare(index)) {
        let is_spent = saved[index]
            .state
            .as_ref()
            .is_some_and(|state| state.is_spent);
        let fits = |new: &usize| {
            !partners.contains(&Some(*new))
                && if is_spent {
                    rules[*new].once
                } else {
                    saved.len() == rules.len() && *new == index
                }
        };
        let nearest = (0..rules.len())
            .filter(fits)
            .min_by_key(|new| new.abs_diff(index));
        partners[index] = partners[index].or(nearest);
    }
    let mut states = vec![RuleState::default(); rules.len()];
    let scripts = owner.resource::<Scripts>();
    for (mut old, partner) in saved.into_iter().zip(partners) {
        let (Some(mut state), Some(index)) = (old.state.take(), partner) else {
            continue;
        };
        let rule = &rules[index];
        state.run = state
            .run
            .and_then(|run| update_run(*run, &old, rule, scripts))
            .map(Box::new);
        if rule.fingerprint != old.identity.fingerprint {
            state.is_spent &= rule.once;
            let longest = rule
                .cooldown
                .as_ref()
                .map_or(Some(&Duration::ZERO), Computed::fixed);
            state.cooldown = longest.map_or(state.cooldown, |it| state.cooldown.min(*it));
        }
        states[index] = state;
    }
    owner.insert(RuleStates(states));
}
