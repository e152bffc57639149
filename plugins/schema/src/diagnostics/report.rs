//! All the problems of a game.

use std::fmt;

use bevy::prelude::*;

use super::problem::Problem;

const MAX_PROBLEMS: usize = 100;

/// All that is wrong with a game, up to 100 problems.
#[derive(Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(opaque)]
pub struct Report {
    problems: Vec<Problem>,
    errors: usize,
    omitted_warnings: usize,
}

impl Report {
    /// The problems, file by file.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether any problem is more than a warning.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// How many errors have been added. Compare two counts to see whether a step found any.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether there is no room for more, so that looking for more is wasted.
    pub fn is_full(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }

    /// Adds an error. `problem` is called only if there is room.
    pub fn add_error(&mut self, problem: impl FnOnce() -> Problem) {
        self.errors += 1;
        if !self.is_full() {
            self.problems.push(problem());
        }
    }

    /// Adds a warning. Warnings take only half of the room, so that they never crowd out errors.
    pub fn add_warning(&mut self, problem: impl FnOnce() -> Problem) {
        if self.problems.len() < MAX_PROBLEMS / 2 {
            let mut problem = problem();
            problem.is_warning = true;
            self.problems.push(problem);
        } else {
            self.omitted_warnings += 1;
        }
    }

    /// Keeps each file's problems together, in the order of its lines, and each of them once.
    pub(crate) fn sort(&mut self) {
        let files: Vec<_> = self
            .problems
            .iter()
            .map(|problem| problem.file.clone())
            .collect();
        let first_of = |file: &String| files.iter().position(|other| other == file);
        self.problems
            .sort_by_key(|problem| (first_of(&problem.file), problem.place));
        if !self.is_full() {
            self.problems.dedup();
        }
    }
}

impl From<Problem> for Report {
    fn from(problem: Problem) -> Self {
        let mut report = Self::default();
        report.add_error(|| problem);
        report
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let problems: Vec<_> = self.problems.iter().map(Problem::to_string).collect();
        f.write_str(&problems.join("\n\n"))?;
        if self.omitted_warnings > 0 {
            write!(f, "\n\nand {} more warnings", self.omitted_warnings)?;
        }
        if self.is_full() {
            write!(f, "\n\nstopped after {MAX_PROBLEMS} problems")?;
        }
        Ok(())
    }
}

/// Reads as `Display` does, so that an `unwrap` in a test shows the faults.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}

/// Why the game's files could not be read again. While it exists, the UI shows its first error.
#[derive(Resource, Debug, Deref, Reflect)]
#[reflect(Resource)]
pub struct LoadError(pub Report);
