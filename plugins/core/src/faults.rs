//! Faults in a game's data that show only while it runs.

use std::collections::BTreeSet;
use std::fmt;

use bevy::prelude::*;

use crate::printable;

const MAX_FAULTS: usize = 256;

/// Something the kit refused to do. The game goes on without it.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct Fault {
    /// A stable name for the kind of fault, such as `non-finite`.
    pub code: &'static str,
    /// What is at fault, such as `actor "hero"`.
    pub subject: String,
    /// What is wrong with it.
    pub cause: String,
}

impl Fault {
    /// A fault of kind `code`.
    pub fn new(code: &'static str, subject: impl Into<String>, cause: impl Into<String>) -> Self {
        Self {
            code,
            subject: subject.into(),
            cause: cause.into(),
        }
    }

    /// The app lacks a plugin that `user` needs.
    pub fn missing_plugin(plugin: &str, user: &str) -> Self {
        let cause = format!("{user} needs `{plugin}`; add that to the app");
        Self::new("missing-plugin", plugin, cause)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (subject, cause) = (printable(&self.subject), printable(&self.cause));
        write!(f, "{subject}: {cause} [{}]", self.code)
    }
}

/// The first 256 faults of this run, each logged and kept once per code and subject.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Faults {
    reported: Vec<Fault>,
    #[reflect(ignore)]
    seen: BTreeSet<(&'static str, String)>,
}

impl Faults {
    /// Logs and keeps the fault, unless it is a repeat.
    pub fn report(&mut self, fault: Fault) {
        if self.reported.len() < MAX_FAULTS && self.seen.insert((fault.code, fault.subject.clone()))
        {
            error!("{fault}");
            self.reported.push(fault);
        }
    }

    /// Whether a fault would be left out as a repeat, or for want of room.
    pub fn ignores(&self, fault: &Fault) -> bool {
        self.reported.len() >= MAX_FAULTS
            || self.seen.contains(&(fault.code, fault.subject.clone()))
    }

    /// The faults in the order they were first reported.
    pub fn all(&self) -> &[Fault] {
        &self.reported
    }
}
