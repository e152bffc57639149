//! How a rule that waits goes on once an update has changed its commands.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use glyphstage_core::Value;
use glyphstage_schema::{Local, LocalName, Pairing, Run, Sketch, Wait};
use serde::{Deserialize, Serialize};

use super::commands::{Flow, Say};
use super::locks::PAUSE;
use super::program::{Instruction, Program, Word};

/// How alike two commands of different words must be to count as one.
const MIN_SIMILARITY: f32 = 0.4;
const BRANCH: &str = "Branch";
const LOOPS: [&str; 3] = ["Repeat", "ForEach", "While"];

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Progress {
    Done,
    /// The rule waits at it.
    Current,
    /// The rule is sure to come to it.
    Due,
    /// It is behind a condition or a choice, or in a branch that was not taken.
    #[default]
    Other,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedCommand {
    word: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    arms: Vec<usize>,
    /// The locals that hold its working state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    slots: Vec<usize>,
    digest: u64,
    sketch: Sketch,
    progress: Progress,
}

impl SavedCommand {
    fn is_loop(&self) -> bool {
        LOOPS.contains(&self.word.as_str())
    }
}

impl From<&Word> for SavedCommand {
    fn from(word: &Word) -> Self {
        Self {
            word: word.name().to_owned(),
            subject: word.subject().map(String::from),
            arms: word.arms.clone(),
            slots: word.slots.clone(),
            digest: word.node.digest(),
            sketch: Sketch::of(&word.node),
            progress: Progress::default(),
        }
    }
}

/// A rule's commands in order, each with how far a run has come with it.
pub(super) fn outline(program: &Program, run: &Run) -> Vec<SavedCommand> {
    let resume_at = run.resume_at.unwrap_or(run.next);
    let sure = std::iter::successors(Some(resume_at), |&index| {
        match program.instructions.get(index)? {
            _ if run.done.contains(&index) => Some(index + 1),
            Instruction::Run(_)
            | Instruction::Assign(_)
            | Instruction::Call(_)
            | Instruction::Again(..) => Some(index + 1),
            Instruction::Jump(goal) | Instruction::JumpByAnswer { end: goal, .. } => Some(*goal),
            Instruction::JumpUnless(..) | Instruction::Begin(..) => Some(program.words[&index].end),
            Instruction::Stop | Instruction::Return(_) => None,
        }
    });
    let due: BTreeSet<_> = sure.collect();
    let first = program
        .otherwise
        .filter(|&start| start < run.next)
        .unwrap_or(0);
    let describe = |(&index, word): (&usize, &Word)| SavedCommand {
        progress: match index {
            _ if index + 1 == run.next && run.wait.is_some() => Progress::Current,
            _ if run.done.contains(&index) => Progress::Done,
            _ if due.contains(&index) => Progress::Due,
            _ if (first..resume_at).contains(&index) => Progress::Done,
            _ => Progress::Other,
        },
        ..word.into()
    };
    program.words.iter().map(describe).collect()
}

/// For each old command, the place of the one that it has become.
fn pair(old: &[SavedCommand], new: &[SavedCommand]) -> Vec<Option<usize>> {
    fn kind(command: &SavedCommand) -> (&str, Option<&str>) {
        (&command.word, command.subject.as_deref())
    }
    let mut pairing = Pairing::new(old.len(), new.len());
    let same_kinds =
        |pairing: &Pairing| pairing.groups(|it| Some(kind(&old[it])), |it| Some(kind(&new[it])));
    // Retuned amounts can make one change to a variable look like another, so there order counts.
    for [before, after] in same_kinds(&pairing) {
        let is_retuned = after
            .iter()
            .any(|&b| before.iter().all(|&a| old[a].digest != new[b].digest));
        if before.len() == after.len() && old[before[0]].subject.is_some() && is_retuned {
            before
                .into_iter()
                .zip(after)
                .for_each(|(a, b)| pairing.join(a, b));
        }
    }
    // What the two have in common at either end is sure, even where a command stands twice.
    let is_same = |&(a, b): &(usize, usize)| old[a].digest == new[b].digest;
    let from_start = (0..old.len()).zip(0..new.len()).take_while(is_same);
    let from_end = (0..old.len())
        .rev()
        .zip((0..new.len()).rev())
        .take_while(is_same);
    from_start
        .chain(from_end)
        .for_each(|(a, b)| pairing.join(a, b));
    pairing.by_key(
        |it| Some((old[it].digest, &old[it].arms)),
        |it| Some((new[it].digest, &new[it].arms)),
    );
    pairing.by_key(|it| Some(old[it].digest), |it| Some(new[it].digest));

    // A reworded command is known better by what follows it, and by its arm, than by its words.
    let sure = pairing.partners.clone();
    let score = |a: usize, b: usize| {
        let leads_to_same = sure.get(a + 1) == Some(&Some(b + 1))
            && old[a].arms == old[a + 1].arms
            && !old[a].arms.is_empty();
        old[a].sketch.similarity(&new[b].sketch)
            + f32::from(old[a].arms == new[b].arms)
            + 2.0 * f32::from(leads_to_same)
    };
    for group in same_kinds(&pairing) {
        pairing.by_score(&group, |a, b| Some(score(a, b)));
    }
    // A command in other words, such as `Add` for `Set`, still names the same things.
    pairing.rest_by_score(|a, b| {
        let can_be_one = [&old[a], &new[b]]
            .iter()
            .all(|it| it.word != BRANCH && !it.is_loop());
        Some(old[a].sketch.similarity(&new[b].sketch))
            .filter(|&similarity| can_be_one && similarity >= MIN_SIMILARITY)
    });
    pairing.partners
}

/// Whether a program still has the command that a run waits at.
pub(super) fn has_current(old: &[SavedCommand], program: &Program) -> bool {
    let new: Vec<SavedCommand> = program.words.values().map(Into::into).collect();
    old.iter().zip(pair(old, &new)).any(|(command, place)| {
        command.progress == Progress::Current
            && place.is_some_and(|place| new[place].word == command.word)
    })
}

/// `outer` as if a script's commands were written in place of the `Call` that it waits at. The
/// script's locals come after `outer`'s own, of which there are `locals`.
pub(super) fn with_script_inlined(
    outer: &[SavedCommand],
    script: &[SavedCommand],
    locals: usize,
) -> Vec<SavedCommand> {
    let expand = |call: &SavedCommand| match call.progress {
        Progress::Current => (script.iter())
            .map(|command| SavedCommand {
                arms: [&call.arms[..], &command.arms].concat(),
                slots: command
                    .slots
                    .iter()
                    .map(|slot| slot.saturating_add(locals))
                    .collect(),
                ..command.clone()
            })
            .collect(),
        _ => vec![call.clone()],
    };
    outer.iter().flat_map(expand).collect()
}

/// `old` as if it waited at this `Call`, unless that is not new.
pub(super) fn waiting_at_call(old: &[SavedCommand], call: &Word) -> Option<Vec<SavedCommand>> {
    let call = SavedCommand {
        progress: Progress::Current,
        ..call.into()
    };
    let is_new = old.iter().all(|it| it.digest != call.digest);
    let swap = |command: &SavedCommand| {
        if command.progress == Progress::Current {
            call.clone()
        } else {
            command.clone()
        }
    };
    is_new.then(|| old.iter().map(swap).collect())
}

/// The innermost loop that the command which a run waits at is in.
fn loop_round_current(old: &[SavedCommand]) -> Option<usize> {
    let current = old.iter().position(|it| it.progress == Progress::Current)?;
    let mut depth = old[current].arms.len();
    (0..current).rev().find(|&index| {
        let is_outer = old[index].arms.len() < depth;
        depth = depth.min(old[index].arms.len());
        is_outer && old[index].is_loop()
    })
}

/// Gives each local its new slot: by its name, or by the command whose working state it is.
fn move_locals(
    run: &mut Run,
    names: &[String],
    pairs: impl Iterator<Item = [Vec<usize>; 2]>,
    program: &Program,
) {
    let old = std::mem::take(&mut run.locals);
    let by_name = program
        .locals
        .iter()
        .enumerate()
        .filter_map(|(slot, local)| {
            let LocalName::Named(name) = local else {
                return None;
            };
            // One that stands where a name has gone is that one renamed.
            let is_gone = |old: &String| {
                !(old.is_empty()
                    || program
                        .locals
                        .contains(&LocalName::Named(old.as_str().into())))
            };
            let renamed = || names.get(slot).is_some_and(is_gone).then_some(slot);
            Some((
                names
                    .iter()
                    .position(|it| **it == **name)
                    .or_else(renamed)?,
                slot,
            ))
        });
    for (from, to) in by_name.chain(pairs.flat_map(|[from, to]| from.into_iter().zip(to))) {
        if let Some(value) = old.get(from).filter(|it| *it != Value::ZERO) {
            run.local_mut(Local(to)).clone_from(value);
        }
    }
}

/// The `Let`s of new locals that a run at `next` has gone past, and whose values it will need.
fn new_lets(program: &Program, next: usize, names: &[String]) -> BTreeSet<usize> {
    let arms = program
        .word_at(next.saturating_sub(1))
        .map_or(&[][..], |it| &it.arms);
    let is_new = |word: &Word| {
        word.subject()
            .is_some_and(|name| names.iter().all(|it| it != name))
    };
    (program.words.range(..next))
        .filter(|(_, word)| word.name() == "Let" && is_new(word) && arms.starts_with(&word.arms))
        .map(|(&index, _)| index)
        .collect()
}

/// Moves a run to its new commands, so that each of those is carried out just once. `names` are
/// those of its locals.
pub(super) fn carry_over(
    mut run: Run,
    old: &[SavedCommand],
    names: &[String],
    program: &Program,
) -> Option<Run> {
    if old.is_empty() {
        return resume_at_same_wait(run, program);
    }
    let (indices, new): (Vec<usize>, Vec<SavedCommand>) = program
        .words
        .iter()
        .map(|(&index, word)| (index, word.into()))
        .unzip();
    let partners = pair(old, &new);
    let same_words = old.iter().zip(&partners).filter_map(|(command, &place)| {
        let partner = Some(&new[place?]).filter(|it| it.word == command.word)?;
        Some([command.slots.clone(), partner.slots.clone()])
    });
    move_locals(&mut run, names, same_words, program);
    let with = |progress| {
        let wanted = old
            .iter()
            .zip(&partners)
            .filter(|(command, _)| command.progress == progress);
        wanted
            .filter_map(|(command, &place)| Some((indices[place?], command)))
            .collect::<BTreeMap<_, _>>()
    };
    let (mut done, due) = (with(Progress::Done), with(Progress::Due));
    done.retain(|_, command| command.word != BRANCH);
    let current = with(Progress::Current)
        .pop_first()
        .filter(|(index, command)| program.words[index].name() == command.word);
    run.next = if let Some((index, command)) = current {
        let is_changed = program.words[&index].node.digest() != command.digest;
        index + usize::from(!(is_changed && renew_wait(&mut run, program, index)))
    } else {
        run.wait = None;
        let is_choice = old
            .iter()
            .any(|command| command.progress == Progress::Current && command.word == "Choose");
        let after_done = done.last_key_value().map_or(0, |(index, _)| index + 1);
        let next_round = loop_round_current(old).and_then(|it| partners[it]);
        let next_round = next_round.map(|place| program.words[&indices[place]].end - 1);
        let next = due.keys().copied().take(1).chain(next_round).min();
        next.filter(|_| !is_choice).unwrap_or(after_done)
    };

    // The run goes back for what is due above it, and skips all else on its way down.
    let whole = |(&index, _): (&usize, _)| {
        Some(index..program.words[&index].end).filter(|range| range.end <= run.next)
    };
    let mut overdue = new_lets(program, run.next, names);
    // A loop that is new round the run has no count or list yet, so it begins with this round.
    let is_known = |place| partners.contains(&Some(place));
    overdue.extend((0..new.len()).filter_map(|place| {
        let (index, counts_rounds) = (
            indices[place],
            new[place].is_loop() && !new[place].slots.is_empty(),
        );
        let is_round_run = (index + 1..program.words[&index].end).contains(&run.next);
        (counts_rounds && is_round_run && !is_known(place)).then_some(index)
    }));
    done.retain(|index, _| !overdue.contains(index));
    overdue.extend(due.range(..run.next).filter_map(whole).flatten());
    run.resume_at = overdue.first().copied();
    let from = run.resume_at.unwrap_or(run.next);
    run.done = (from..run.next)
        .filter(|index| !overdue.contains(index))
        .collect();
    for (&index, command) in done.range(from..) {
        if command.is_loop() {
            let whole = index..program.words[&index].end;
            if !whole.contains(&run.next) {
                run.done.extend(whole);
            }
            continue;
        }
        // A command that has moved into one arm may have been copied into the others.
        let is_copy = |place: &usize| {
            new[*place].digest == command.digest
                && !new[*place].arms.is_empty()
                && !partners.contains(&Some(*place))
        };
        let copies = (0..new.len()).filter(is_copy).map(|place| indices[place]);
        run.done
            .extend(copies.filter(|&copy| copy >= from).chain([index]));
    }
    if !done
        .values()
        .any(|command| ["Pause", "Call"].contains(&command.word.as_str()))
    {
        run.holds.remove(PAUSE);
    }
    Some(run)
}

/// Fits a wait to its changed command, and says whether that is to be carried out again.
fn renew_wait(run: &mut Run, program: &Program, index: usize) -> bool {
    let Some(command) = program.command_before(index + 1).map(|it| it as &dyn Any) else {
        return false;
    };
    if let (Some(Wait::Time(left)), Some(Flow::Wait(time))) =
        (&mut run.wait, command.downcast_ref())
        && let Some(time) = time.fixed()
    {
        *left = (*left).min(*time);
    }
    // A dialogue is said again, since its words and its choices are in the save.
    command.is::<Say>() && run.wait.take().is_some()
}

/// Formats 1 and 2 have only an index, so the run goes to the nearest command that waits as it does.
fn resume_at_same_wait(mut run: Run, program: &Program) -> Option<Run> {
    let names: &[&str] = match run.wait {
        Some(Wait::Time(_)) => &["Wait", "Pan"],
        _ => &["Say", "Choose", "Route"],
    };
    let waits = program
        .words
        .iter()
        .filter(|(_, word)| names.contains(&word.name()));
    let nearest = waits
        .map(|(index, _)| index + 1)
        .min_by_key(|next| next.abs_diff(run.next));
    run.next = nearest.unwrap_or(run.next);
    program.command_before(run.next).map(|_| run)
}
