//! What the words of a rule are read into.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::context::RuleContext;
use crate::syntax::SyntaxNode;

/// A word of `do`, as the data that its arguments came to.
pub trait RuleCommand: Any + Debug + Send + Sync {
    /// Carries the command out. It can have the rule [wait](RuleContext::wait_until_done).
    fn run(&self, context: &mut RuleContext);

    /// Whether a rule that waits for this command can go on. It is asked once a tick.
    fn is_done(&self, _context: &mut RuleContext) -> bool {
        true
    }

    /// Cleans up when a rule that waits for this command is restarted or stopped.
    fn cancel(&self, _context: &mut RuleContext) {}
}

/// A word of `if`, as the data that its arguments came to.
pub trait RuleCondition: Any + Debug + Send + Sync {
    /// Whether the condition holds. It may be asked on every tick.
    fn holds(&self, context: &mut RuleContext) -> bool;
}

/// One use of a word: as it is written, and as it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call<T> {
    /// The word with its arguments.
    pub node: SyntaxNode,
    /// What its plugin made of it.
    pub data: T,
}

/// Conditions that must all hold.
#[derive(Clone, Debug, Default)]
pub struct Condition(pub Vec<Call<Arc<dyn RuleCondition>>>);

impl RuleCondition for Condition {
    fn holds(&self, context: &mut RuleContext) -> bool {
        self.0.iter().all(|condition| condition.data.holds(context))
    }
}

/// What a word of `do` has a rule do. Any [`RuleCommand`] converts to one.
#[derive(Clone, Debug)]
pub enum Statement {
    /// Runs a command.
    Command(Arc<dyn RuleCommand>),
    /// Runs the first list if the condition holds, and otherwise the second.
    Branch(Condition, Vec<Call<Self>>, Vec<Call<Self>>),
    /// Runs a command, and then the list that the run's [answer](super::Run::answer) picks, if any.
    Choice(Arc<dyn RuleCommand>, Vec<Vec<Call<Self>>>),
    /// Ends the rule.
    Stop,
}

impl<C: RuleCommand> From<C> for Statement {
    fn from(command: C) -> Self {
        Self::Command(Arc::new(command))
    }
}
