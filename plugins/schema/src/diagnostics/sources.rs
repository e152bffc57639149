//! The texts that spans point into.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::syntax::{FileId, Span};

/// The text of one file.
#[derive(Debug, Default)]
pub struct Source {
    name: String,
    text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// A text, and the name that messages give it.
    pub fn new(name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
        }
    }

    /// The name that messages give the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with every line ending as LF.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The line of a byte offset, from 1, and the offset at which that line starts.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let after_feeds = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_feeds).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }

    /// Where a span begins, as `file:line:column`.
    pub fn place_of(&self, span: Span) -> String {
        let (line, column) = self.locate(span.range()).start;
        format!("{}:{line}:{column}", self.name)
    }

    /// The lines and columns of some bytes.
    pub fn locate(&self, bytes: Range<usize>) -> Location {
        let place = |offset| {
            let offset = self.text.floor_char_boundary(offset);
            let (line, start) = self.line_of(offset);
            (line, self.text[start..offset].chars().count() + 1)
        };
        Location {
            start: place(bytes.start),
            end: place(bytes.end),
            bytes,
        }
    }
}

/// A stretch of a text. Lines and columns count from 1, and a column is a character.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The line and column of the first character.
    pub start: (usize, usize),
    /// The line and column just after the last.
    pub end: (usize, usize),
    /// The same stretch as offsets in the decoded text.
    pub bytes: Range<usize>,
}

/// The text files that a game was read from. Index it with a span's [`FileId`].
#[derive(Debug)]
pub struct Sources(Vec<Arc<Source>>);

impl Default for Sources {
    fn default() -> Self {
        // The default `FileId` stands for this empty file.
        Self(vec![Arc::default()])
    }
}

impl Sources {
    pub(crate) fn add(&mut self, source: Source) -> FileId {
        self.0.push(Arc::new(source));
        FileId(self.0.len() as u32 - 1)
    }

    /// One file, to keep beyond the game's loading.
    pub fn shared(&self, file: FileId) -> Arc<Source> {
        self.0.get(file.0 as usize).unwrap_or(&self.0[0]).clone()
    }

    /// The text of a span as it is written, comments and all.
    pub fn text(&self, span: Span) -> &str {
        self[span.file].text.get(span.range()).unwrap_or_default()
    }

    /// The lines and columns of a span.
    pub fn locate(&self, span: Span) -> Location {
        self[span.file].locate(span.range())
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        self.0.get(file.0 as usize).unwrap_or(&self.0[0])
    }
}
