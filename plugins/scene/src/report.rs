//! Faults in a game's files.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use glyphstage_core::printable;

const MAX_PROBLEMS: usize = 100;
/// How much of a line is shown on either side of the fault.
const CONTEXT_BYTES: usize = 60;

/// One fault, or one warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Whether the game can run in spite of it.
    pub is_warning: bool,
    /// The file it is in.
    pub file: String,
    /// The line and column, from 1, unless it concerns the whole file.
    pub place: Option<(usize, usize)>,
    /// What is wrong.
    pub cause: String,
    /// The source before the place, and from it on.
    excerpt: [String; 2],
}

impl Problem {
    /// An error that concerns a whole file.
    #[doc(hidden)]
    pub fn in_file(file: impl Into<String>, cause: impl fmt::Display) -> Self {
        Self {
            is_warning: false,
            file: file.into(),
            place: None,
            cause: cause.to_string(),
            excerpt: Default::default(),
        }
    }

    /// An error at a byte offset in a file's text.
    #[doc(hidden)]
    pub fn at(
        file: impl Into<String>,
        text: &str,
        offset: usize,
        cause: impl fmt::Display,
    ) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let rest = after.split('\n').next().unwrap_or_default();
        let shown = [
            &lead[lead.ceil_char_boundary(lead.len().saturating_sub(CONTEXT_BYTES))..],
            &rest[..rest.floor_char_boundary(CONTEXT_BYTES)],
        ];
        Self {
            place: Some((before.matches('\n').count() + 1, lead.chars().count() + 1)),
            excerpt: shown.map(|part| printable(&part.replace('\t', " "))),
            ..Self::in_file(file, cause)
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let level = if self.is_warning {
            Level::WARNING
        } else {
            Level::ERROR
        };
        let place = self.place.map(|(line, column)| format!(":{line}:{column}"));
        let title = printable(&format!(
            "{}{}: {}",
            self.file,
            place.unwrap_or_default(),
            self.cause
        ));
        let mut group = Group::with_title(level.primary_title(title));
        if let Some((line, _)) = self.place {
            let [lead, rest] = &self.excerpt;
            let word = rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(rest.len());
            let marker = AnnotationKind::Primary.span(lead.len()..lead.len() + word);
            let snippet = Snippet::source(format!("{lead}{rest} ")).line_start(line);
            group = group.element(snippet.annotation(marker));
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// All that is wrong with a game, up to 100 problems.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Report {
    problems: Vec<Problem>,
    omitted_warnings: usize,
}

impl Report {
    /// The problems, file by file.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether any of them is more than a warning.
    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    pub(crate) fn error_count(&self) -> usize {
        self.problems.iter().filter(|it| !it.is_warning).count()
    }

    /// Adds a problem. It is only made if there is room for it.
    #[doc(hidden)]
    pub fn add(&mut self, problem: impl FnOnce() -> Problem) {
        if !self.is_full() {
            let problem = problem();
            // Warnings must never crowd out the errors.
            if !problem.is_warning || self.problems.len() < MAX_PROBLEMS / 2 {
                self.problems.push(problem);
            } else {
                self.omitted_warnings += 1;
            }
        }
    }

    /// Keeps each file's problems together, in the order of its lines, and each of them once.
    pub(crate) fn sort(&mut self) {
        let files: Vec<_> = self.problems.iter().map(|it| it.file.clone()).collect();
        let first_of = |file: &String| files.iter().position(|it| it == file);
        self.problems
            .sort_by_key(|it| (first_of(&it.file), it.place));
        if !self.is_full() {
            self.problems.dedup();
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }
}

impl From<Problem> for Report {
    fn from(problem: Problem) -> Self {
        Self {
            problems: vec![problem],
            omitted_warnings: 0,
        }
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

/// `; did you mean …?` if one of `known` is a near miss for `name`, and otherwise nothing.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name: String = name.to_lowercase().chars().take(64).collect();
    let distances = known.into_iter().map(|known| {
        (
            strsim::damerau_levenshtein(&name, &known.to_lowercase()),
            known,
        )
    });
    let nearest = distances
        .min()
        .filter(|&(distance, _)| distance <= 1 + name.len() / 4);
    nearest.map_or_else(String::new, |(_, known)| {
        format!("; did you mean `{known}`?")
    })
}
