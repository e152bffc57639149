//! One language's translations.

use bevy::platform::collections::HashMap;

use super::plural::PluralForms;

pub(crate) struct Catalog {
    pub(super) path: String,
    pub(super) forms: PluralForms,
    /// By [`key`], with one text for each plural form.
    pub(super) texts: HashMap<String, Vec<String>>,
}

/// Joins a context and a text, as gettext does.
pub(super) fn key(context: Option<&str>, id: &str) -> String {
    context.map_or_else(|| id.to_owned(), |context| format!("{context}\x04{id}"))
}

impl Catalog {
    /// The translation of a text. That of one with plural forms is the form for 1.
    pub(crate) fn text(&self, context: Option<&str>, id: &str) -> Option<&str> {
        match context {
            None => self.plural(id, 1),
            Some(_) => self.plural(&key(context, id), 1),
        }
    }

    pub(super) fn plural(&self, id: &str, count: u64) -> Option<&str> {
        match &self.texts.get(id)?[..] {
            [only] => Some(only),
            forms => forms.get(self.forms.index(count)?).map(String::as_str),
        }
    }
}
