//! Parses a RON file piece by piece, so that one fault does not hide the next.

use std::fmt;
use std::marker::PhantomData;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::{DeserializeSeed, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::report::suggestion;
use crate::{Problem, Report};

/// RON counts each level about twice, so this allows some 60 levels of brackets.
const RECURSION_LIMIT: usize = 128;

/// A value that has not been parsed yet. It is a slice of the file, so it knows its place.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a>(pub(crate) &'a str);

impl<'a> Piece<'a> {
    /// The word that it begins with, if any.
    pub(crate) fn name(self) -> &'a str {
        let end = self.0.find(|c: char| !c.is_alphanumeric() && c != '_');
        &self.0[..end.unwrap_or(self.0.len())]
    }

    /// What is left of it from a line and a column, both counted from 1.
    pub(crate) fn at(self, line: usize, column: usize) -> Self {
        let lines_before = self.0.split_inclusive('\n').take(line.saturating_sub(1));
        let line = &self.0[lines_before.map(str::len).sum()..];
        let column = line.char_indices().nth(column.saturating_sub(1));
        Self(&line[column.map_or(line.len(), |(offset, _)| offset)..])
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Piece<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.trim().get_ron()))
    }
}

/// A map's entries in the order written, repeats and all.
#[derive(Default)]
pub(crate) struct Entries<'a>(pub(crate) Vec<(Piece<'a>, Piece<'a>)>);

impl<'de: 'a, 'a> Deserialize<'de> for Entries<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

pub(crate) struct Document<'a, 'r> {
    pub(crate) name: String,
    pub(crate) text: &'a str,
    pub(crate) report: &'r mut Report,
}

impl<'a> Document<'a, '_> {
    pub(crate) fn whole(&self) -> Piece<'a> {
        Piece(self.text)
    }

    /// Parses a piece, or reports why it cannot.
    pub(crate) fn parse<T: Deserialize<'a>>(&mut self, piece: Piece<'a>) -> Option<T> {
        self.parse_seed(piece, PhantomData)
    }

    /// Parses a field that may have been left out, and insists that it is `valid`.
    pub(crate) fn field<T: Deserialize<'a>>(
        &mut self,
        piece: Option<Piece<'a>>,
        valid: impl FnOnce(&T) -> bool,
        rule: &str,
    ) -> Option<T> {
        let value = self.parse(piece?)?;
        if !valid(&value) {
            self.error(piece?, rule);
            return None;
        }
        Some(value)
    }

    pub(crate) fn parse_seed<S: DeserializeSeed<'a>>(
        &mut self,
        piece: Piece<'a>,
        seed: S,
    ) -> Option<S::Value> {
        if self.report.is_full() {
            return None;
        }
        let options = ron::Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
            .with_recursion_limit(RECURSION_LIMIT);
        let error = match options.from_str_seed(piece.0, seed) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let Piece(rest) = piece.at(error.span.start.line, error.span.start.col);
        let word = rest.trim_start();
        self.error(
            Piece(if word.is_empty() { rest } else { word }),
            explain(&error.code),
        );
        None
    }

    pub(crate) fn error(&mut self, at: Piece, cause: impl fmt::Display) {
        self.add(at, cause, false);
    }

    pub(crate) fn warn(&mut self, at: Piece, cause: impl fmt::Display) {
        self.add(at, cause, true);
    }

    /// Warns only where a cause first shows, so that one kind of warning cannot crowd out the rest.
    pub(crate) fn warn_once(&mut self, at: Piece, cause: &str) {
        let mut earlier = self.report.problems().iter();
        if !earlier.any(|problem| problem.cause == cause && problem.file == self.name) {
            self.warn(at, cause);
        }
    }

    pub(crate) fn offset_of(&self, piece: Piece) -> usize {
        (piece.0.as_ptr().addr()).saturating_sub(self.text.as_ptr().addr())
    }

    fn add(&mut self, at: Piece, cause: impl fmt::Display, is_warning: bool) {
        let offset = self.offset_of(at);
        self.report.add(|| {
            let mut problem = Problem::at(&self.name, self.text, offset, cause);
            problem.is_warning = is_warning;
            problem
        });
    }
}

fn explain(error: &ron::Error) -> String {
    let unknown = |kind: &str, found: &str, expected: &[&str]| {
        let mut hint = suggestion(found, expected.iter().copied());
        if hint.is_empty() && (1..=16).contains(&expected.len()) {
            hint = format!("; expected one of: {}", expected.join(", "));
        }
        format!("unknown {kind} `{found}`{hint}")
    };
    match error {
        ron::Error::NoSuchStructField {
            expected, found, ..
        } => unknown("field", found, expected),
        ron::Error::NoSuchEnumVariant {
            expected, found, ..
        } => unknown("name", found, expected),
        ron::Error::ExceededRecursionLimit => "the nesting is deeper than the limit".into(),
        other => other.to_string(),
    }
}
