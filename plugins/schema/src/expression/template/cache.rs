//! The templates that components show, each parsed once.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::{Piece, Template};
use crate::checks::CheckContext;
use crate::expression::{Kinds, Usage};
use crate::rules::{Locals, RuleOwner, RuleScope};
use crate::syntax::Span;

/// How many texts from Rust are kept, since it can make a new one on every tick.
const MAX_FROM_RUST: usize = 4096;

/// A component's text can name what its actor's rules can, but for a second party.
const COMPONENT: RuleScope = RuleScope {
    owner: RuleOwner::Actor,
    has_other: false,
};

/// What a component does with a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextUse {
    /// It is words.
    Words,
    /// It is a glyph, so braces that name nothing are art.
    Glyph,
    /// It is one expression, with no braces round it, whose number is shown.
    Number,
    /// It is one expression, with no braces round it, of any kind.
    Value,
    /// It is words for each row of a list, which can name the row's `item` and `index`.
    RowWords,
    /// It is one expression for each row of a list.
    RowValue,
}

/// Sets the key of a row's text apart, since its names mean something else.
const ROW_MARK: char = '\0';

/// Finds the [`Template`] of a component's text.
#[derive(Resource, Default)]
pub struct Templates {
    from_files: HashMap<String, Template>,
    from_rust: Mutex<HashMap<String, Template>>,
}

impl Templates {
    /// Like [`Self::get`], for a text of a list's rows.
    pub fn of_row(world: &World, text: &str) -> Template {
        Self::get(world, &format!("{ROW_MARK}{text}"))
    }

    /// The template of a text. That of one expression is found with braces round it.
    pub fn get(world: &World, text: &str) -> Template {
        let all = world.resource::<Self>();
        if let Some(template) = all.from_files.get(text) {
            return template.clone();
        }
        let mut from_rust = all.from_rust.lock().unwrap_or_else(PoisonError::into_inner);
        if from_rust.len() >= MAX_FROM_RUST {
            from_rust.clear();
        }
        let entry = from_rust.entry_ref(text);
        entry
            .or_insert_with(|| match text.strip_prefix(ROW_MARK) {
                Some(text) => Template::in_play(world, text, &Locals::of_row()),
                None => Template::in_play(world, text, &default()),
            })
            .clone()
    }
}

#[derive(Default)]
pub(crate) struct ReadTemplates {
    by_text: HashMap<String, Template>,
    /// A component is checked again whenever it is overridden.
    places: BTreeSet<(Span, String)>,
}

impl ReadTemplates {
    pub(crate) fn to_resource(&self) -> Templates {
        Templates {
            from_files: self.by_text.clone(),
            from_rust: default(),
        }
    }
}

impl CheckContext<'_, '_> {
    /// Checks the fields of a text that the component shows, and gives its template if it has braces.
    pub fn template(&mut self, text: &str, purpose: TextUse) -> Option<Template> {
        if self.is_trial {
            self.shown_texts.push(text.to_owned());
        }
        let is_bare = matches!(
            purpose,
            TextUse::Number | TextUse::Value | TextUse::RowValue
        );
        let is_row = matches!(purpose, TextUse::RowWords | TextUse::RowValue);
        if self.is_trial || !(text.contains('{') || is_bare) {
            return None;
        }
        let (at, reader) = (self.span_of(text), self.reader());
        let written = if is_bare {
            format!("{{{text}}}")
        } else {
            text.to_owned()
        };
        let key = if is_row {
            format!("{ROW_MARK}{written}")
        } else {
            written.clone()
        };
        if !reader
            .data::<ReadTemplates>()
            .places
            .insert((at, key.clone()))
        {
            return reader.data::<ReadTemplates>().by_text.get(&key).cloned();
        }
        // The text of an `Edit` outlasts its rule's locals.
        let locals = std::mem::replace(
            reader.data(),
            if is_row { Locals::of_row() } else { default() },
        );
        let template = match purpose {
            TextUse::Words | TextUse::RowWords => Template::read_as(
                reader,
                COMPONENT,
                (at, text),
                Template::is_key,
                Usage::Shown,
            ),
            TextUse::Glyph => Template::read_as(
                reader,
                COMPONENT,
                (at, text),
                Template::is_key,
                Usage::Glyph,
            ),
            TextUse::Number | TextUse::Value | TextUse::RowValue => {
                let kinds = if purpose == TextUse::Number {
                    Kinds::NUMBER
                } else {
                    Kinds::ANY
                };
                let ast = reader.parse_string(at, text);
                let site = COMPONENT.site(reader, Usage::Shown, kinds);
                let piece = Piece::Field(&written, ast, default());
                Template::of(vec![piece], |ast| reader.defer(ast, site.clone()))
            }
        };
        *reader.data::<Locals>() = locals;
        let by_text = &mut reader.data::<ReadTemplates>().by_text;
        Some(by_text.entry(key).or_insert(template).clone())
    }
}
