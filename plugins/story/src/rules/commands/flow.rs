//! Commands that count, branch, wait and signal.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_schema::{
    Arguments, Operand, Role, RuleCommand, RuleContext, Statement, SymbolKind, Target, Variable,
    WordApp,
};

use crate::inbox::{Inbox, Signal};

/// The most signals that can wait to be heard.
const MAX_SIGNALS: usize = 1 << 16;

pub(super) fn plugin(app: &mut App) {
    for (signature, operation) in [
        ("Set(variable, value)", Operation::Set),
        ("Add(variable, value)", Operation::Add),
        ("Subtract(variable, value)", Operation::Subtract),
    ] {
        app.add_command_word(signature, move |arguments| {
            let variable = arguments.variable("variable", Role::Write);
            let value = arguments.optional("value", Arguments::operand);
            Some(Flow::Change(
                variable?,
                operation,
                value.unwrap_or(Operand::Number(1)),
            ))
        });
    }
    app.add_command_word("Branch(if, do, else)", |arguments| {
        Some(Statement::Branch(
            arguments.condition("if"),
            arguments.commands("do"),
            arguments.commands("else"),
        ))
    })
    .add_command_word("Wait(seconds)", |arguments| {
        arguments.time("seconds").map(Flow::Wait)
    })
    .add_command_word("Stop", |_| Some(Statement::Stop))
    .add_command_word("Quit", |_| Some(Flow::Quit))
    .add_command_word("Signal(name, to)", |arguments| {
        let name = arguments.checked("name", |name: &String, context| {
            context.symbol(SymbolKind::Signal, name, Role::Write);
            Ok(())
        });
        let to = arguments.optional("to", Arguments::target);
        Some(Flow::Signal(name?, to))
    });
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Set,
    Add,
    Subtract,
}

#[derive(Debug)]
pub(crate) enum Flow {
    Change(Variable, Operation, Operand),
    Wait(Duration),
    Signal(String, Option<Target>),
    Quit,
}

impl RuleCommand for Flow {
    fn run(&self, context: &mut RuleContext) {
        match self {
            Self::Change(variable, operation, value) => {
                let value = context.value(value);
                context.change_variable(variable, |old| match operation {
                    Operation::Set => value,
                    Operation::Add => old.saturating_add(value),
                    Operation::Subtract => old.saturating_sub(value),
                });
            }
            Self::Wait(time) => context.wait(*time),
            Self::Signal(name, to) => send(context, name, to.as_ref()),
            Self::Quit => _ = context.world.write_message(AppExit::Success),
        }
    }
}

fn send(context: &mut RuleContext, name: &str, to: Option<&Target>) {
    let signal = Signal::new(name).sent_by(context.owner);
    let signals = match to {
        Some(to) => (context.actors(to).into_iter())
            .map(|receiver| signal.clone().sent_to(receiver))
            .collect(),
        None => vec![signal],
    };
    context.is_dirty = true;
    if context.world.resource::<Inbox>().signals.len() + signals.len() > MAX_SIGNALS {
        context.limit_error = Some(format!("there are more than {MAX_SIGNALS} signals at once"));
        return;
    }
    for signal in signals {
        context.world.trigger(signal);
    }
}
