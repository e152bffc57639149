//! The words of rules: how a plugin reads one into data, and what that data is run with.

mod arguments;
mod budget;
mod cache;
mod computed;
mod computed_tree;
mod context;
mod index;
mod locals;
mod lookup;
mod nouns;
mod operands;
mod run;
mod selection;
mod statement;
mod words;

use bevy::prelude::*;

pub use arguments::{Arguments, RuleOwner, RuleScope};
pub use cache::{RuleCache, Work};
pub use computed::Computed;
pub(crate) use computed_tree::ComputedTree;
pub(crate) use context::RANDOM_STREAM;
pub use context::RuleContext;
pub(crate) use index::floor_of;
pub use locals::{Local, LocalName, Locals};
pub use lookup::{ActorLookup, Selector};
pub use operands::{Place, Target};
pub use run::{Frame, Run, Wait};
pub use statement::{Call, Condition, Loop, RuleCommand, RuleCondition, ScriptCall, Statement};
pub use words::{WordApp, Words};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((nouns::plugin, index::plugin));
}
