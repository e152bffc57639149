//! The words of rules: how a plugin reads one into data, and what that data is run with.

mod arguments;
mod context;
mod lookup;
mod nouns;
mod operands;
mod run;
mod statement;
mod words;

pub use arguments::{Arguments, RuleOwner, RuleScope};
pub use context::{LookupState, RuleContext};
pub use lookup::{ActorLookup, Selector};
pub(crate) use nouns::plugin;
pub use operands::{Operand, Place, Target, Variable};
pub use run::{Run, Wait};
pub use statement::{Call, Condition, RuleCommand, RuleCondition, Statement};
pub use words::{WordApp, Words};
