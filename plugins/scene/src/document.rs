//! Parses a RON file piece by piece, so that one fault does not hide the next.

use std::cell::OnceCell;
use std::fmt;
use std::marker::PhantomData;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::{DeserializeSeed, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::report::suggestion;
use crate::skim::skim;
use crate::{Problem, Report};

/// RON counts each level about twice, so this allows some 60 levels of brackets.
const RECURSION_LIMIT: usize = 128;

/// A value that has not been parsed yet. It is a slice of the file, so it knows its place.
#[derive(Clone, Copy)]
pub struct Piece<'a>(pub &'a str);

impl<'a> Piece<'a> {
    /// The word that it begins with, if any.
    pub fn name(self) -> &'a str {
        let end = self.0.find(|c: char| !c.is_alphanumeric() && c != '_');
        &self.0[..end.unwrap_or(self.0.len())]
    }

    /// What follows that word.
    #[must_use]
    pub fn after_name(self) -> Self {
        Self(&self.0[self.name().len()..])
    }

    pub(crate) fn offset_in(self, text: &str) -> Option<usize> {
        let offset = self.0.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        (offset <= text.len()).then_some(offset)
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
        if deserializer.is_human_readable() {
            <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.trim().get_ron()))
        } else {
            // The skimmer has found its ends already.
            <&str>::deserialize(deserializer).map(Self)
        }
    }
}

/// A map's entries in the order written, repeats and all.
#[derive(Default)]
pub struct Entries<'a>(pub Vec<(Piece<'a>, Piece<'a>)>);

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

/// The named fields of a struct or a variant, whatever its type.
pub struct Fields<'a>(pub Vec<(Piece<'a>, Piece<'a>)>);

impl<'a> Fields<'a> {
    /// A name by itself has an empty list, and anything that is no struct has none.
    pub fn of(piece: Piece<'a>) -> Option<Self> {
        match piece.after_name().0.trim_start() {
            "" if piece.0.starts_with(char::is_uppercase) => Some(Self(Vec::new())),
            fields if fields.starts_with('(') => quietly(Piece(fields)),
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("", &[], Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("named fields")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier)]
        enum Name<'a> {
            Any(&'a str),
        }
        while let Some((Name::Any(name), value)) = map.next_entry()? {
            self.0.push((Piece(name), value));
        }
        Ok(self)
    }
}

/// Parses a piece, or says where and why it cannot.
pub(crate) fn parse_seed<'a, S: DeserializeSeed<'a>>(
    piece: Piece<'a>,
    seed: S,
) -> Result<S::Value, (Piece<'a>, String)> {
    let options = ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(RECURSION_LIMIT);
    options.from_str_seed(piece.0, seed).map_err(|error| {
        let Piece(rest) = piece.at(error.span.start.line, error.span.start.col);
        let word = rest.trim_start();
        let at = Piece(if word.is_empty() { rest } else { word });
        (at, explain(&error.code, at.0))
    })
}

pub(crate) fn quietly<'a, T: Deserialize<'a>>(piece: Piece<'a>) -> Option<T> {
    parse_seed(piece, PhantomData).ok()
}

/// A file that is being read, and the report of its faults.
pub struct Document<'a, 'r> {
    pub(crate) name: String,
    pub(crate) text: &'a str,
    pub(crate) report: &'r mut Report,
    line_feeds: OnceCell<Vec<usize>>,
}

impl<'a, 'r> Document<'a, 'r> {
    pub(crate) fn new(name: String, text: &'a str, report: &'r mut Report) -> Self {
        Self {
            name,
            text,
            report,
            line_feeds: OnceCell::new(),
        }
    }

    pub(crate) fn whole(&self) -> Piece<'a> {
        Piece(self.text)
    }

    /// The file and line of a piece.
    pub fn place_of(&self, piece: Piece) -> String {
        let find = || self.text.match_indices('\n').map(|(at, _)| at).collect();
        let (feeds, offset) = (self.line_feeds.get_or_init(find), self.offset_of(piece));
        format!(
            "{}:{}",
            self.name,
            feeds.partition_point(|&at| at < offset) + 1
        )
    }

    /// Parses a piece, or reports why it cannot.
    pub fn parse<'p, T: Deserialize<'p>>(&mut self, piece: Piece<'p>) -> Option<T> {
        if self.report.is_full() {
            return None;
        }
        let parsed = parse_seed(piece, PhantomData);
        parsed.map_err(|(at, cause)| self.error(at, cause)).ok()
    }

    /// Like [`Self::parse`], but quicker, for a struct that holds little but pieces.
    pub(crate) fn split<'p, T: Deserialize<'p>>(&mut self, piece: Piece<'p>) -> Option<T> {
        if self.report.is_full() {
            return None;
        }
        skim(piece).or_else(|| self.parse(piece))
    }

    /// Parses a piece, or reports that it is not what was `expected`.
    pub fn parse_as<'p, T: Deserialize<'p>>(
        &mut self,
        piece: Piece<'p>,
        expected: &str,
    ) -> Option<T> {
        let parsed = quietly(piece);
        if parsed.is_none() {
            self.error(piece, format!("expected {expected}"));
        }
        parsed
    }

    /// Parses a text that a piece is short for, or reports at the piece why it cannot.
    pub fn parse_in_place_of<'p, T: Deserialize<'p>>(
        &mut self,
        piece: Piece,
        text: &'p str,
    ) -> Option<T> {
        let parsed = parse_seed(Piece(text), PhantomData);
        parsed.map_err(|(_, cause)| self.error(piece, cause)).ok()
    }

    /// Parses a field that may have been left out, and insists that it is `valid`.
    pub fn field<'p, T: Deserialize<'p>>(
        &mut self,
        piece: Option<Piece<'p>>,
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

    /// Reports a fault.
    pub fn error(&mut self, at: Piece, cause: impl fmt::Display) {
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

/// `rest` is the text from the fault on.
fn explain(error: &ron::Error, rest: &str) -> String {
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
        _ if rest.starts_with('#') || *error == ron::Error::ExpectedAttribute => {
            "a comment begins with `//`".into()
        }
        ron::Error::ExpectedComma | ron::Error::ExpectedStructLikeEnd
            if rest.starts_with([']', '}', ')']) =>
        {
            "a bracket before it is not closed".into()
        }
        ron::Error::ExpectedFloat => "expected a number".into(),
        ron::Error::ExpectedInteger => "expected a whole number".into(),
        ron::Error::ExpectedString => "expected text in double quotes".into(),
        // Reflection passes an error on as text, with what it found and expected in backticks.
        ron::Error::Message(message) => {
            let (head, tail) = message.rsplit_once(" expected").unwrap_or((message, ""));
            let quoted = |text| str::split(text, '`').skip(1).step_by(2).collect::<Vec<_>>();
            let kinds = [("field", "field"), ("variant", "name")];
            let is_unknown = head.starts_with("unknown") || head.starts_with("Un");
            match (
                kinds.iter().find(|it| head.contains(it.0)),
                quoted(head).first(),
            ) {
                (Some((_, kind)), Some(found)) if is_unknown => unknown(kind, found, &quoted(tail)),
                _ => message.clone(),
            }
        }
        other => other.to_string(),
    }
}
