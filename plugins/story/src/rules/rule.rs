//! A rule as data: a trigger, conditions, and a program.

use std::time::Duration;

use glyphstage_schema::{Computed, Condition, Local, RuleOwner, SyntaxNode};
use serde::Deserialize;

use super::identity::Identity;
use super::program::Program;
use super::triggers::Trigger;

/// What a rule does when it is set off while it waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Retrigger {
    #[default]
    Ignore,
    Restart,
}

pub(crate) struct Rule {
    /// The rule as it is written.
    pub(crate) node: SyntaxNode,
    /// How a message names the rule.
    pub(crate) title: String,
    pub(crate) name: Option<String>,
    pub(crate) identity: Identity,
    /// The digest of its tree, by which a save finds it again wherever it has been moved.
    pub(crate) fingerprint: u64,
    pub(crate) owner: RuleOwner,
    pub(crate) trigger: Trigger,
    /// The local that gets what its trigger brings, such as a signal's value.
    pub(crate) argument: Option<Local>,
    pub(crate) condition: Condition,
    pub(crate) program: Program,
    pub(crate) once: bool,
    pub(crate) cooldown: Option<Computed<Duration>>,
    pub(crate) retrigger: Retrigger,
}

impl Rule {
    pub(crate) fn once_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|_| self.once)
    }

    /// Whether it is always ready, and running it changes none of its state.
    #[inline]
    pub(crate) fn is_stateless(&self) -> bool {
        !(self.once || self.cooldown.is_some() || self.program.has_commands)
    }
}
