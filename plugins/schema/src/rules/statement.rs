//! What the words of a rule are read into.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use glyphstage_core::Text;

use super::computed::Computed;
use super::context::RuleContext;
use super::locals::Local;
use crate::expression::{Assignment, Expression, RuleResult};
use crate::syntax::{Span, SyntaxNode};

/// A word of `do`, as the data that its arguments came to.
pub trait RuleCommand: Any + Debug + Send + Sync {
    /// Carries the command out. It can have the rule [wait](RuleContext::wait_until_done).
    fn run(&self, context: &mut RuleContext) -> RuleResult;

    /// Whether a rule that waits for this command can go on. It is asked once a tick.
    fn is_done(&self, _context: &mut RuleContext) -> RuleResult<bool> {
        Ok(true)
    }

    /// Runs when a rule that has waited for this command goes on.
    fn resume(&self, _context: &mut RuleContext) {}

    /// Cleans up when a rule that waits for this command is restarted or stopped.
    fn cancel(&self, _context: &mut RuleContext) {}
}

/// A word of `if`, as the data that its arguments came to.
pub trait RuleCondition: Any + Debug + Send + Sync {
    /// Whether the condition holds. It may be asked on every tick.
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool>;

    /// Whether it would hold, asked without drawing at random. Gives `None` if that is up to chance.
    fn would_hold(&self, context: &mut RuleContext) -> RuleResult<Option<bool>> {
        context.dry_run(|context| self.holds(context)).transpose()
    }
}

impl RuleCondition for Expression {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        context.is_true(self)
    }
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

impl Call<Statement> {
    /// A statement that a word at this place stands for, though the author has not written it.
    pub fn implied(at: Span, data: Statement) -> Self {
        Self {
            node: SyntaxNode::unit(at),
            data,
        }
    }
}

/// Conditions that must all hold.
#[derive(Clone, Debug, Default)]
pub struct Condition(pub Vec<Call<Arc<dyn RuleCondition>>>);

impl Condition {
    /// The first of them whose truth is `wanted`. The later ones are not asked.
    #[inline]
    pub fn first_that_is(
        &self,
        wanted: bool,
        context: &mut RuleContext,
    ) -> RuleResult<Option<&SyntaxNode>> {
        for condition in &self.0 {
            if condition.data.holds(context)? == wanted {
                return Ok(Some(&condition.node));
            }
        }
        Ok(None)
    }

    /// Whether the truth of one of them would be `wanted`, unless that is up to chance.
    pub fn would_one_be(
        &self,
        wanted: bool,
        context: &mut RuleContext,
    ) -> RuleResult<Option<bool>> {
        let mut verdict = Some(false);
        for condition in &self.0 {
            match condition.data.would_hold(context)? {
                Some(holds) if holds == wanted => return Ok(Some(true)),
                Some(_) => {}
                None => verdict = None,
            }
        }
        Ok(verdict)
    }
}

impl RuleCondition for Condition {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        Ok(self.first_that_is(false, context)?.is_none())
    }

    fn would_hold(&self, context: &mut RuleContext) -> RuleResult<Option<bool>> {
        Ok(self
            .would_one_be(false, context)?
            .map(|has_failed| !has_failed))
    }
}

/// What decides whether a loop goes round again.
#[derive(Clone, Debug)]
pub enum Loop {
    /// A number of times, and a hidden local for how many are left.
    Repeat(Expression, Local),
    /// A list or a record, the local for each item or name, and hidden ones for the list and the index.
    ForEach(Expression, Local, [Local; 2]),
    /// A condition, which is asked before each round.
    While(Condition),
}

/// A call of a script.
#[derive(Clone, Debug)]
pub struct ScriptCall {
    /// The script's name.
    pub script: Computed<Text>,
    /// The value of each of its parameters, by name.
    pub arguments: Vec<(Text, Expression)>,
    /// The local that gets its result.
    pub result: Option<Local>,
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
    /// Changes a variable.
    Assign(Assignment),
    /// Runs a list again and again.
    Loop(Loop, Vec<Call<Self>>),
    /// Leaves the innermost loop.
    Break,
    /// Goes on to the innermost loop's next round.
    Continue,
    /// Runs a script, and goes on when that has ended.
    Call(ScriptCall),
    /// Ends the script, with a result. In a rule's own commands, it ends the rule.
    Return(Option<Expression>),
    /// Ends the rule, from however deep in scripts.
    Stop,
}

impl<C: RuleCommand> From<C> for Statement {
    fn from(command: C) -> Self {
        Self::Command(Arc::new(command))
    }
}
