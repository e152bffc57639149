//! Commands that set variables, branch, loop, wait and signal.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::Clock;
use glyphstage_schema::{
    Arguments, Call, Computed, Condition, Expression, Kinds, Locals, Loop, Operation, Role,
    RuleCommand, RuleCondition, RuleContext, RuleError, RuleResult, Statement, SymbolKind, Target,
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
            arguments.assignment(operation).map(Statement::Assign)
        });
    }
    app.add_plugins(add_loops)
        .add_command_word("Let(name, value)", |arguments| {
            arguments.local_assignment().map(Statement::Assign)
        })
        .add_command_word("Branch(if, do, else)", |arguments| {
            Some(Statement::Branch(
                arguments.condition("if"),
                arguments.commands("do"),
                arguments.commands("else"),
            ))
        })
        .add_command_word("Wait(seconds)", |arguments| {
            arguments.time("seconds").map(Flow::Wait)
        })
        .add_command_word("WaitUntil(conditions)", |arguments| {
            Some(Flow::WaitUntil(arguments.condition("conditions")))
        })
        .add_command_word("Step(count)", |arguments| {
            arguments.reader.game.asks_for_steps = true;
            let rule = "a count of steps must be from 0 to 3,600";
            let count =
                arguments.optional("count", |it, name| it.number_in(name, 0.0..=3600.0, rule));
            Some(Flow::Step(count.unwrap_or(1.0.into())))
        })
        .add_command_word("Stop", |_| Some(Statement::Stop))
        .add_command_word("Quit", |_| Some(Flow::Quit))
        .add_command_word("Signal(name, to, value)", |arguments| {
            let name = arguments.name("name", |name, context| {
                context.symbol(SymbolKind::Signal, name, Role::Write);
                Ok(())
            });
            Some(Flow::Signal {
                to: arguments.optional("to", Arguments::target),
                value: arguments.optional("value", Arguments::expression),
                name: name?,
            })
        });
}

fn add_loops(app: &mut App) {
    app.add_command_word("Repeat(times, do)", |arguments| {
        let (times, left) = (
            arguments.expression_of("times", Kinds::NUMBER),
            arguments.hidden_local(),
        );
        let body = loop_body(arguments);
        Some(Statement::Loop(Loop::Repeat(times?, left?), body))
    })
    .add_command_word("ForEach(name, in, do)", |arguments| {
        let items = arguments.expression_of("in", Kinds::LIST | Kinds::RECORD);
        let state = arguments.hidden_local().zip(arguments.hidden_local());
        let (item, body) = arguments.in_block(|arguments| {
            let item = arguments
                .node_of("name")
                .and_then(|it| arguments.reader.new_local(it));
            (item, loop_body(arguments))
        });
        warn_of_changed_copy(arguments, &body);
        Some(Statement::Loop(
            Loop::ForEach(items?, item?, state?.into()),
            body,
        ))
    })
    .add_command_word("While(if, do)", |arguments| {
        Some(Statement::Loop(
            Loop::While(arguments.condition("if")),
            loop_body(arguments),
        ))
    });
    for (word, statement) in [
        ("Break", Statement::Break),
        ("Continue", Statement::Continue),
    ] {
        app.add_command_word(word, move |arguments| {
            if arguments.reader.data::<Locals>().loops == 0 {
                let cause = format!("`{word}` belongs in a `Repeat`, a `ForEach` or a `While`");
                arguments.reader.error(arguments.node.span, cause);
            }
            Some(statement.clone())
        });
    }
}

/// A loop's item is a copy, which is easily forgotten where the items are records.
fn warn_of_changed_copy(arguments: &mut Arguments, body: &[Call<Statement>]) -> Option<()> {
    let (item, list) = (
        arguments.optional_node("name")?.as_text()?,
        arguments.optional_node("in")?.as_text()?,
    );
    let mut assignments = body
        .iter()
        .filter(|it| matches!(it.data, Statement::Assign(_)));
    let (at, field) = assignments.find_map(|it| {
        let variable = it
            .node
            .get("variable")
            .or_else(|| it.node.items()?.first())?;
        Some((
            variable.span,
            variable.as_text()?.strip_prefix(item)?.strip_prefix('.')?,
        ))
    })?;
    arguments.reader.is_list_of_records(list).then(|| {
        let cause = format!("`{item}` is a copy, so `{list}` does not change; loop over `range(len({list}))`, and set `{list}[i].{field}`");
        arguments.reader.warn(at, cause);
    })
}

fn loop_body(arguments: &mut Arguments) -> Vec<Call<Statement>> {
    arguments.node_of("do");
    arguments.reader.data::<Locals>().loops += 1;
    let body = arguments.commands("do");
    arguments.reader.data::<Locals>().loops -= 1;
    body
}

#[derive(Debug)]
pub(crate) enum Flow {
    Wait(Computed<Duration>),
    WaitUntil(Condition),
    Step(Computed<f64>),
    Signal {
        name: Computed<String>,
        to: Option<Target>,
        value: Option<Expression>,
    },
    Quit,
}

impl RuleCommand for Flow {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        match self {
            Self::Wait(time) => {
                let time = context.get(time)?;
                context.wait(time);
            }
            Self::WaitUntil(condition) => {
                if !condition.holds(context)? {
                    context.wait_until_done(&[]);
                }
            }
            Self::Step(count) => {
                let count = context.get(count)?.round() as u32;
                let mut clock = context.world().resource_mut::<Clock>();
                (0..count).for_each(|_| clock.request_step());
                context.work().spend(count.into())?;
            }
            Self::Signal { name, to, value } => {
                let value = value.as_ref().map(|it| context.value(it)).transpose()?;
                let signal = Signal::new(context.get(name)?).sent_by(context.owner);
                send(
                    context,
                    signal.with_value(value.unwrap_or_default()),
                    to.as_ref(),
                )?;
            }
            Self::Quit => _ = context.world().write_message(AppExit::Success),
        }
        Ok(())
    }

    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        match self {
            Self::WaitUntil(condition) => condition.holds(context),
            _ => Ok(true),
        }
    }
}

fn send(context: &mut RuleContext, signal: Signal, to: Option<&Target>) -> RuleResult {
    let signals = match to {
        Some(to) => (context.actors(to)?.into_iter())
            .map(|receiver| signal.clone().sent_to(receiver))
            .collect(),
        None => vec![signal],
    };
    context.is_dirty = true;
    if context.world().resource::<Inbox>().signals.len() + signals.len() > MAX_SIGNALS {
        return Err(RuleError::past_limit(format_args!(
            "there are more than {MAX_SIGNALS} signals at once"
        )));
    }
    for signal in signals {
        context.world().trigger(signal);
    }
    Ok(())
}
