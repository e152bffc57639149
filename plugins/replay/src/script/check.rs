//! What a script's `expect` or `wait until` asks of the game.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_cells::compose;
use glyphstage_core::Clock;
use glyphstage_schema::{ErrorMessage, Expression, Problem, Source};

#[derive(Clone, Debug)]
pub(super) struct Check {
    /// Where it is in the script.
    bytes: Range<usize>,
    subject: Subject,
}

#[derive(Clone, Debug)]
enum Subject {
    /// It is read when the script comes to it, since it can name what play has set by then.
    Expression(Option<Expression>),
    /// A text, and whether a row of the screen is to have it.
    Screen(String, bool),
}

/// A line of a script that did not hold. It prints as that line, the values in it, and the screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScriptFailure {
    /// The line, and why it failed.
    pub problem: Problem,
    /// The grid as a terminal would have shown it, one string to a row.
    pub screen: Vec<String>,
}

impl fmt::Display for ScriptFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\nThe screen:", self.problem)?;
        self.screen
            .iter()
            .try_for_each(|row| write!(f, "\n  |{}", row.trim_end()))
    }
}

fn screen(world: &mut World) -> Vec<String> {
    compose(world).flatten().rows()
}

impl Check {
    pub(super) fn expression(bytes: Range<usize>) -> Self {
        Self {
            bytes,
            subject: Subject::Expression(None),
        }
    }

    pub(super) fn screen(bytes: Range<usize>, text: &str, is_wanted: bool) -> Self {
        Self {
            bytes,
            subject: Subject::Screen(text.to_owned(), is_wanted),
        }
    }

    /// Says whether it holds. On its last chance, it fails if it does not.
    pub(super) fn run(
        &mut self,
        world: &mut World,
        source: &Arc<Source>,
        is_last_chance: bool,
    ) -> Result<bool, Box<ScriptFailure>> {
        let problem = match self.ask(world, source) {
            Ok(Ok(())) => return Ok(true),
            Ok(Err(_)) if !is_last_chance => return Ok(false),
            Ok(Err(cause)) => {
                let tick = world.resource::<Clock>().tick();
                let message =
                    ErrorMessage::new("expect", format_args!("after tick {tick}, {cause}"));
                Problem::at(source, self.bytes.clone(), message)
            }
            Err(problem) => *problem,
        };
        let screen = screen(world);
        Err(Box::new(ScriptFailure { problem, screen }))
    }

    /// The inner error says why it does not hold now, and the outer one why it never can.
    fn ask(
        &mut self,
        world: &mut World,
        source: &Arc<Source>,
    ) -> Result<Result<(), String>, Box<Problem>> {
        let expression = match &mut self.subject {
            Subject::Screen(text, is_wanted) => {
                let is_shown = screen(world).iter().any(|row| row.contains(&**text));
                let verb = if is_shown { "shows" } else { "does not show" };
                let cause = || format!("the screen {verb} {text:?}");
                return Ok((is_shown == *is_wanted).then_some(()).ok_or_else(cause));
            }
            Subject::Expression(Some(expression)) => expression,
            Subject::Expression(unread) => unread.insert(Expression::parse(
                world,
                source.clone(),
                self.bytes.clone(),
            )?),
        };
        let cause = match expression.is_true(world, None) {
            Ok(true) => return Ok(Ok(())),
            Ok(false) => format!("`{}` does not hold", expression.written()),
            Err(error) => error.to_string(),
        };
        let values = expression.explain(world, None).join(", ");
        Ok(Err(if values.is_empty() {
            cause
        } else {
            format!("{cause}: {values}")
        }))
    }
}
