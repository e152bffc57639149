//! Commands that talk, count, branch and wait.

use bevy::prelude::*;
use glyphstage_scene::reading::{Entries, NameKind};
use glyphstage_ui::Dialogue;

use crate::Signal;
use crate::inbox::Inbox;
use crate::rules::call::{Call, Word};
use crate::rules::scope::{step, stop};
use crate::rules::state::{SpokenBy, Wait};
use crate::rules::subjects::Text;

/// The most signals that can wait to be heard.
const MAX_SIGNALS: usize = 1 << 16;
/// Graphemes a second.
const TEXT_SPEED: f32 = 45.0;

pub(super) const WORDS: &[Word<()>] = &[
    Word("Say(text, speaker)", |call| speak(call, Vec::new())),
    Word("Choose(text, options, speaker)", choose),
    Word("Set(variable, value)", |call| count(call, |_, value| value)),
    Word("Add(variable, value)", |call| {
        count(call, i64::saturating_add);
    }),
    Word("Subtract(variable, value)", |call| {
        count(call, i64::saturating_sub);
    }),
    Word("Branch(if, do, else)", branch),
    Word("Wait(seconds)", |call| {
        let time = call.seconds(None);
        call.step(move |scope| scope.run.wait = Some(Wait::Time(time)));
    }),
    Word("Stop", |call| call.step(stop)),
    Word("Signal(name, to)", signal),
];

fn speak(call: &mut Call, choices: Vec<Text>) {
    let (text, speaker) = (call.needed("text"), call.text("speaker"));
    let pages: Vec<_> = call
        .list(text)
        .into_iter()
        .map(|page| call.text_at(page))
        .collect();
    if let Some(text) = text.filter(|_| pages.is_empty()) {
        call.document.error(text, "there is nothing to say");
    }
    call.step(move |scope| {
        let mut fill = |texts: &[Text]| texts.iter().map(|it| it.get(scope)).collect::<Vec<_>>();
        let (pages, choices) = (fill(&pages), fill(&choices));
        let mut dialogue = Dialogue::new(speaker.get(scope), pages).with_choices(choices);
        dialogue.speed = TEXT_SPEED;
        let dialogue = scope.world.spawn((dialogue, SpokenBy(scope.owner)));
        (scope.run.wait, scope.run.answer) = (dialogue.get().copied().map(Wait::Dialogue), None);
    });
}

/// Keeps a place for a jump whose goal is not known yet.
fn reserve(call: &mut Call) -> usize {
    call.step(|_| {});
    call.steps.len() - 1
}

/// Makes the step at `from` jump to what comes next.
fn land(call: &mut Call, from: usize) {
    let here = call.steps.len();
    call.steps[from] = step(move |scope| scope.run.next = here);
}

fn choose(call: &mut Call) {
    let piece = call.needed("options");
    let Entries(options) = call.optional("options").unwrap_or_default();
    if let Some(piece) = piece.filter(|it| it.0.trim_matches(['{', '}']).trim().is_empty()) {
        call.document
            .error(piece, "there is nothing to choose from");
    }
    let choices = options
        .iter()
        .map(|&(label, _)| call.text_at(label))
        .collect();
    speak(call, choices);
    let (fork, mut starts, mut exits) = (reserve(call), Vec::new(), Vec::new());
    for (_, commands) in options {
        starts.push(call.steps.len());
        call.commands(Some(commands));
        exits.push(reserve(call));
    }
    for exit in exits {
        land(call, exit);
    }
    let end = call.steps.len();
    call.steps[fork] = step(move |scope| {
        scope.run.next = *scope
            .run
            .answer
            .and_then(|it| starts.get(it))
            .unwrap_or(&end);
    });
}

fn branch(call: &mut Call) {
    let condition = call.needed("if");
    let (condition, fork) = (call.all_of(condition), reserve(call));
    call.commands(call.given("do"));
    let exit = reserve(call);
    call.commands(call.given("else"));
    land(call, exit);
    call.steps[fork] = step(move |scope| {
        if !condition(scope) {
            scope.run.next = exit + 1;
        }
    });
}

fn count(call: &mut Call, change: fn(i64, i64) -> i64) {
    let (variable, value) = (call.variable(true), call.value(Some(1)));
    call.step(move |scope| {
        let value = value.get(scope);
        variable.change(scope, |old| change(old, value));
    });
}

fn signal(call: &mut Call) {
    let name = call.checked("name", |name: &String, context| {
        context.define(NameKind::Signal, name);
        context.mention(NameKind::HeardSignal, name, true);
        Ok(())
    });
    let to = call.optional_target("to");
    call.step(move |scope| {
        let signal = Signal::new(&name).sent_by(scope.owner);
        let signals = match &to {
            Some(to) => scope
                .actors(to)
                .into_iter()
                .map(|it| signal.clone().sent_to(it))
                .collect(),
            None => vec![signal],
        };
        scope.has_stirred = true;
        if scope.world.resource::<Inbox>().signals.len() + signals.len() > MAX_SIGNALS {
            scope.excess = Some(format!("there are more than {MAX_SIGNALS} signals at once"));
        } else {
            for signal in signals {
                scope.world.trigger(signal);
            }
        }
    });
}
