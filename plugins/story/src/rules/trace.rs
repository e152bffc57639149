//! Says what rules do, for an author who is looking for a fault.

use bevy::prelude::*;
use glyphstage_core::{Actor, Clock, Value};
use glyphstage_schema::{RuleOwner, SyntaxNode};

use super::activations::RuleRef;
use super::interpreter::Interpreter;
use super::program::{Instruction, Program};

/// The most lines that wait to be taken, which bounds what a rule that runs away leaves.
const MAX_LINES: usize = 10_000;
/// The most bytes of a word that a line quotes.
const MAX_QUOTED: usize = 100;

/// While this resource exists, rules say what they do. It changes nothing in the game.
///
/// ```text
/// tick 1: main.scene.ron:4: Start sets off a rule of "shop"
/// tick 1:   main.scene.ron:4: stopped by "gold >= 8" (gold = 3)
/// ```
#[derive(Resource, Default)]
pub struct RuleTrace {
    lines: Vec<String>,
    watch: Option<Watch>,
}

struct Watch {
    read: Box<dyn Fn(&World) -> Value + Send + Sync>,
    seen: Value,
    changed_by: Option<String>,
}

impl RuleTrace {
    /// The lines since they were last taken.
    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.lines)
    }

    /// Has it look at a value after every command, to find [which one changes it](Self::take_change).
    pub fn watch(&mut self, read: impl Fn(&World) -> Value + Send + Sync + 'static) {
        self.watch = Some(Watch {
            read: Box::new(read),
            seen: Value::default(),
            changed_by: None,
        });
    }

    /// The latest command to have changed the watched value, with its place. It is given only once.
    pub fn take_change(&mut self) -> Option<String> {
        self.watch.as_mut()?.changed_by.take()
    }

    fn is_full(&self) -> bool {
        self.lines.len() > MAX_LINES
    }
}

pub(super) fn quote(node: &SyntaxNode) -> String {
    let text = node.to_string();
    let kept = &text[..text.floor_char_boundary(MAX_QUOTED)];
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}

impl Interpreter<'_> {
    #[inline]
    pub(super) fn is_tracing(&self) -> bool {
        self.context.notes.is_some()
    }

    fn write(&mut self, line: &str) {
        let notes = self.context.notes.replace(Vec::new()).unwrap_or_default();
        let world = self.context.world();
        let tick = world.resource::<Clock>().tick();
        let trace = world.resource_mut::<RuleTrace>().into_inner();
        trace.lines.push(match &notes[..] {
            _ if trace.lines.len() == MAX_LINES => {
                format!("tick {tick}: the rest of this tick is left out")
            }
            [] => format!("tick {tick}: {line}"),
            _ => format!("tick {tick}: {line} ({})", notes.join(", ")),
        });
        if trace.is_full() {
            self.context.notes = None;
        }
    }

    /// Looks at the watched value, and puts any change down to the command of `line`.
    fn check_watch(&mut self, line: Option<&str>) {
        let world = self.context.world();
        let watch = world.resource::<RuleTrace>().watch.as_ref();
        if let Some(now) = watch.map(|watch| (watch.read)(world))
            && let Some(watch) = &mut world.resource_mut::<RuleTrace>().watch
            && watch.seen != now
        {
            watch.seen = now;
            watch.changed_by = line.map(|line| line.trim().to_owned());
        }
    }

    /// A line about a rule as a whole, such as that it `"sets off"`.
    #[cold]
    pub(super) fn trace_rule(&mut self, rule: &RuleRef, verb: &str, rest: &str) {
        self.check_watch(None);
        let name = |entity| {
            let id = self.context.component(entity).and_then(Actor::id);
            id.map_or_else(
                || self.context.actor_value(Some(entity)).to_string(),
                |id| format!("{id:?}"),
            )
        };
        let subject = match &rule.name {
            Some(name) => format!("the rule {name:?}"),
            None => "a rule".into(),
        };
        let owner = match rule.rule.owner {
            RuleOwner::Scene => "the scene".into(),
            RuleOwner::Actor => name(rule.owner),
        };
        let other = self
            .context
            .other
            .map(|it| format!(", with {}", name(it)))
            .unwrap_or_default();
        let (place, trigger) = (
            rule.program.line_of(rule.node.span),
            rule.node.get("when").map(quote),
        );
        let trigger = trigger.unwrap_or_default();
        // What the trigger itself has read belongs to no line.
        self.context.notes = Some(Vec::new());
        self.write(&format!(
            "{place}: {trigger} {verb} {subject} of {owner}{other}{rest}"
        ));
    }

    /// A line about one of a program's conditions.
    #[cold]
    pub(super) fn trace_condition(&mut self, program: &Program, verb: &str, node: &SyntaxNode) {
        self.write(&format!(
            "  {}: {verb} {}",
            program.line_of(node.span),
            quote(node)
        ));
    }

    /// A line about the instruction that has just been carried out, unless it is a bare jump.
    #[cold]
    pub(super) fn trace_instruction(&mut self, program: &Program, index: usize) {
        let Some(word) = program.word_at(index) else {
            return;
        };
        let has_gone_on = self.context.run.next == index + 1;
        let text = match &program.instructions[index] {
            Instruction::JumpUnless(..) if has_gone_on => "Branch takes its `do`".into(),
            Instruction::JumpUnless(..) => "Branch takes its `else`".into(),
            Instruction::Begin(..) => format!("{} begins", word.name()),
            Instruction::Again(..) if has_gone_on => format!("{} ends", word.name()),
            Instruction::Again(..) => format!("{} goes round", word.name()),
            Instruction::Jump(_) | Instruction::JumpByAnswer { .. }
                if !program.words.contains_key(&index) =>
            {
                return;
            }
            _ => quote(&word.node),
        };
        let line = format!("  {}: {text}", program.line_of(word.node.span));
        self.check_watch(Some(&line));
        self.write(&line);
    }

    #[cold]
    pub(super) fn trace_error(&mut self, error: &dyn std::fmt::Display) {
        self.write(&format!("  stopped by an error: {error}"));
    }
}
