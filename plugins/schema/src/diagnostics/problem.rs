//! One error or warning, with its place.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use glyphstage_core::printable;

use super::message::ErrorMessage;
use super::sources::{Location, Source};

/// How much of a line is shown on either side of a problem's start.
const CONTEXT_BYTES: usize = 60;

/// One error, or one warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "Diagnostic")]
pub struct Problem {
    /// Whether the game can run in spite of it.
    pub is_warning: bool,
    /// A stable name for its kind, such as `unknown-field`.
    pub code: &'static str,
    /// The file it is in.
    pub file: String,
    /// The line and column at which the range starts, from 1.
    pub place: Option<(usize, usize)>,
    /// The text at fault, unless the problem concerns the whole file.
    pub range: Option<Location>,
    /// What is wrong.
    pub cause: String,
    /// What was probably meant.
    pub suggestion: Option<Suggestion>,
    /// The line before the range's start, and from there on.
    excerpt: [String; 2],
}

/// An edit that would probably mend a [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suggestion {
    /// The text to write.
    pub replacement: String,
    /// The text that it replaces. There is none if the name is not spelt out there, as a default is not.
    pub range: Option<Location>,
}

impl Problem {
    /// An error that concerns a whole file.
    pub fn in_file(file: impl Into<String>, message: impl Into<ErrorMessage>) -> Self {
        let message = message.into();
        Self {
            is_warning: false,
            code: message.code,
            file: file.into(),
            place: None,
            range: None,
            cause: message.cause,
            suggestion: message.correction.map(|(_, replacement)| Suggestion {
                replacement,
                range: None,
            }),
            excerpt: Default::default(),
        }
    }

    /// An error at some bytes of a text.
    pub fn at(source: &Source, bytes: Range<usize>, message: impl Into<ErrorMessage>) -> Self {
        let (message, text) = (message.into(), source.text());
        let start = text.floor_char_boundary(bytes.start);
        let bytes = start..text.ceil_char_boundary(bytes.end).max(start);
        let replaced = message.correction.as_ref().and_then(|(found, _)| {
            let offset = start + find_word(&text[bytes.clone()], found)?;
            Some(source.locate(offset..offset + found.len()))
        });
        let (_, line_start) = source.line_of(start);
        let lead = &text[text
            .ceil_char_boundary(start.saturating_sub(CONTEXT_BYTES))
            .max(line_start)..start];
        let rest = &text[start..text.floor_char_boundary(start + CONTEXT_BYTES)];
        let rest = rest.split('\n').next().unwrap_or_default();

        let mut problem = Self::in_file(source.name(), message);
        let range = source.locate(bytes);
        problem.place = Some(range.start);
        problem.range = Some(range);
        problem.excerpt = [lead, rest].map(|part| printable(&part.replace('\t', " ")));
        if let Some(suggestion) = &mut problem.suggestion {
            suggestion.range = replaced;
        }
        problem
    }

    /// The cause and any suggestion, as one sentence.
    pub fn message(&self) -> String {
        let message = ErrorMessage::new(self.code, &self.cause);
        match &self.suggestion {
            Some(suggestion) => message.replacing("", &suggestion.replacement).to_string(),
            None => message.cause,
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Where `word` stands by itself: as a whole text in quotes, or else anywhere.
fn find_word(text: &str, word: &str) -> Option<usize> {
    let stands_alone = |&at: &usize| {
        !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
    };
    let anywhere = || {
        text.match_indices(word)
            .map(|(at, _)| at)
            .find(stands_alone)
    };
    if text.starts_with(word) && stands_alone(&0) {
        return Some(0);
    }
    let quoted = text.find(&format!("\"{word}\""));
    quoted.map(|quote| quote + 1).or_else(anywhere)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let level = if self.is_warning {
            Level::WARNING
        } else {
            Level::ERROR
        };
        let place = self.place.map(|(line, column)| format!(":{line}:{column}"));
        let title = format!(
            "{}{}: {}",
            self.file,
            place.unwrap_or_default(),
            self.message()
        );
        let mut group = Group::with_title(level.primary_title(printable(&title)));
        if let Some((line, _)) = self.place {
            let [lead, rest] = &self.excerpt;
            let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            let marker = AnnotationKind::Primary.span(lead.len()..lead.len() + word);
            let snippet = Snippet::source(format!("{lead}{rest} ")).line_start(line);
            group = group.element(snippet.annotation(marker));
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}
