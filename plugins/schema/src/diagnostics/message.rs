//! What is wrong, before it has a place.

use std::fmt;

use super::Probe;
use super::suggest::nearest;

/// The most names that a message lists.
const MAX_LISTED: usize = 16;

/// What is wrong with something that an author wrote. Plain text converts to one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorMessage {
    pub(crate) code: &'static str,
    pub(crate) cause: String,
    /// What was written, and what was probably meant.
    pub(crate) correction: Option<(String, String)>,
}

impl ErrorMessage {
    /// A message of the kind `code`, such as `unknown-field`.
    pub fn new(code: &'static str, cause: impl fmt::Display) -> Self {
        Self {
            code,
            cause: cause.to_string(),
            correction: None,
        }
    }

    /// Suggests writing `replacement` in place of `found`.
    #[must_use]
    pub fn replacing(mut self, found: &str, replacement: impl Into<String>) -> Self {
        self.correction = Some((found.to_owned(), replacement.into()));
        self
    }

    /// Suggests the nearest of the `known` names, if `found` is a near miss for it.
    #[must_use]
    pub fn suggesting<'k>(self, found: &str, known: impl IntoIterator<Item = &'k str>) -> Self {
        if found.ends_with(Probe::NAME) {
            Probe::note(self.code, known);
            return self;
        }
        match nearest(found, known) {
            Some(nearest) => self.replacing(found, nearest),
            None => self,
        }
    }

    /// A `kind` of word that is none of the `expected`, which are listed if none is a near miss.
    pub fn unknown(code: &'static str, kind: &str, found: &str, expected: &[&str]) -> Self {
        let message = Self::new(code, format_args!("unknown {kind} `{found}`"));
        let mut message = message.suggesting(found, expected.iter().copied());
        if message.correction.is_none() && (1..=MAX_LISTED).contains(&expected.len()) {
            message
                .cause
                .extend(["; expected one of: ", &expected.join(", ")]);
        }
        message
    }

    /// Another kind of value than the one that may stand there.
    pub fn expected(what: impl fmt::Display) -> Self {
        Self::new("wrong-type", format_args!("expected {what}"))
    }
}

impl fmt::Display for ErrorMessage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)?;
        match &self.correction {
            Some((_, replacement)) => write!(f, "; did you mean `{replacement}`?"),
            None => Ok(()),
        }
    }
}

impl From<String> for ErrorMessage {
    fn from(cause: String) -> Self {
        Self::new("invalid-value", cause)
    }
}

impl From<&str> for ErrorMessage {
    fn from(cause: &str) -> Self {
        cause.to_owned().into()
    }
}
