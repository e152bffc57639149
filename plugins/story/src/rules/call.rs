//! Reads one word of a rule, such as `Push("other", 24)`, and its arguments.

use std::fmt;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_scene::CheckContext;
use glyphstage_scene::reading::{Document, Fields, Piece, RuleOwner, suggestion};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::scope::Step;

const MAX_SECONDS: f64 = 1e6;

/// A signature, such as `Wait(seconds)`, and what reads a use of it.
pub(crate) struct Word<T>(pub(crate) &'static str, pub(crate) fn(&mut Call) -> T);

impl<T> Word<T> {
    fn name(&self) -> &'static str {
        Piece(self.0).name()
    }

    fn parameters(&self) -> Vec<&'static str> {
        let list = Piece(self.0).after_name().0.trim_matches(['(', ')']);
        list.split(", ").filter(|name| !name.is_empty()).collect()
    }
}

/// The word that is being read.
///
/// A faulty argument is reported and a stand-in is returned, so that the rest is checked too. A
/// game with a fault never runs.
pub(crate) struct Call<'p, 'text, 'report, 'game> {
    pub(crate) document: &'p mut Document<'text, 'report>,
    pub(crate) context: &'p mut CheckContext<'game>,
    pub(crate) owner: RuleOwner,
    /// Whether the rule's trigger names a second party.
    pub(crate) has_other: bool,
    pub(crate) steps: Vec<Step>,
    pub(crate) piece: Piece<'p>,
    pub(crate) arguments: Vec<(&'static str, Piece<'p>)>,
}

impl<'p> Call<'p, '_, '_, '_> {
    /// Reads the word at `piece`. A game's `own` words only serve as suggestions.
    pub(crate) fn word<'w, T: 'w>(
        &mut self,
        piece: Piece<'p>,
        (kind, own): (&str, &[&str]),
        words: impl Iterator<Item = &'w Word<T>> + Clone,
    ) -> Option<T> {
        let name = piece.name();
        let Some(word) = words.clone().find(|word| word.name() == name) else {
            let known: Vec<&str> = words.map(Word::name).collect();
            let hint = suggestion(name, [&known, own].concat());
            let cause = match name {
                "" => format!("expected one {kind}"),
                _ => format!("unknown {kind} `{name}`{hint}"),
            };
            self.document.error(piece, cause);
            return None;
        };
        let arguments = self.match_arguments(piece, word)?;
        let outer = (
            self.piece,
            std::mem::replace(&mut self.arguments, arguments),
        );
        self.piece = piece;
        let value = (word.1)(self);
        (self.piece, self.arguments) = outer;
        Some(value)
    }

    fn match_arguments<T>(
        &mut self,
        piece: Piece<'p>,
        word: &Word<T>,
    ) -> Option<Vec<(&'static str, Piece<'p>)>> {
        let (parameters, signature) = (word.parameters(), word.0);
        let Some(Fields(named)) = Fields::of(piece) else {
            let InOrder(values) = self.document.parse(piece.after_name())?;
            if let Some(&excess) = values.get(parameters.len()) {
                self.document
                    .error(excess, format!("this is more than `{signature}` takes"));
            }
            return Some(parameters.into_iter().zip(values).collect());
        };
        let mut arguments = Vec::new();
        for (name, value) in named {
            let cause = match parameters.iter().find(|it| **it == name.0) {
                Some(known) if arguments.iter().any(|(earlier, _)| earlier == known) => {
                    format!("`{known}` is given twice")
                }
                Some(known) => {
                    arguments.push((*known, value));
                    continue;
                }
                None => {
                    let hint = suggestion(name.0, parameters.iter().copied());
                    format!("`{signature}` has no `{}`{hint}", name.0)
                }
            };
            self.document.error(name, cause);
            return None;
        }
        Some(arguments)
    }

    pub(crate) fn given(&self, name: &str) -> Option<Piece<'p>> {
        self.arguments.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    pub(crate) fn needed(&mut self, name: &str) -> Option<Piece<'p>> {
        if self.given(name).is_none() {
            self.document.error(
                self.piece,
                format!("`{}` needs its `{name}`", self.piece.name()),
            );
        }
        self.given(name)
    }

    pub(crate) fn optional<T: Deserialize<'p>>(&mut self, name: &str) -> Option<T> {
        let piece = self.given(name)?;
        self.document.parse(piece)
    }

    /// An argument that must be there and pass a check.
    pub(crate) fn checked<T: Deserialize<'p> + Default>(
        &mut self,
        name: &str,
        check: impl FnOnce(&T, &mut CheckContext) -> Result<(), String>,
    ) -> T {
        let piece = self.needed(name);
        piece
            .and_then(|piece| self.parse_checked(piece, check))
            .unwrap_or_default()
    }

    pub(crate) fn parse_checked<T: Deserialize<'p>>(
        &mut self,
        piece: Piece<'p>,
        check: impl FnOnce(&T, &mut CheckContext) -> Result<(), String>,
    ) -> Option<T> {
        let value = self.document.parse(piece)?;
        self.context
            .at(self.document, piece, |context| check(&value, context));
        Some(value)
    }

    /// One thing by itself stands for a list of it.
    pub(crate) fn list(&mut self, piece: Option<Piece<'p>>) -> Vec<Piece<'p>> {
        match piece {
            Some(piece) if piece.0.starts_with('[') => {
                self.document.parse(piece).unwrap_or_default()
            }
            other => other.into_iter().collect(),
        }
    }

    pub(crate) fn number(&mut self, name: &str) -> Option<f32> {
        let piece = self.given(name);
        self.document
            .field(piece, |it: &f32| it.is_finite(), "a number must be finite")
    }

    pub(crate) fn distance(&mut self, piece: Option<Piece<'p>>) -> Option<f32> {
        let is_valid = |it: &f32| it.is_finite() && *it >= 0.0;
        self.document.field(
            piece,
            is_valid,
            "a distance must be finite, and not negative",
        )
    }

    pub(crate) fn time(&mut self, piece: Option<Piece<'p>>) -> Option<Duration> {
        let is_valid = |seconds: &f64| (0.0..=MAX_SECONDS).contains(seconds);
        let rule = "a time must be from 0 to a million seconds";
        self.document
            .field(piece, is_valid, rule)
            .map(Duration::from_secs_f64)
    }

    /// The argument `seconds`, which is needed unless it has a default.
    pub(crate) fn seconds(&mut self, default: Option<f64>) -> Duration {
        let piece = if default.is_some() {
            self.given("seconds")
        } else {
            self.needed("seconds")
        };
        self.time(piece)
            .or(default.map(Duration::from_secs_f64))
            .unwrap_or_default()
    }
}

/// Arguments with no names.
struct InOrder<'a>(Vec<Piece<'a>>);

impl<'de> Deserialize<'de> for InOrder<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(0, Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for InOrder<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("arguments in brackets")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut values: A) -> Result<Self, A::Error> {
        while let Some(value) = values.next_element()? {
            self.0.push(value);
        }
        Ok(self)
    }
}
