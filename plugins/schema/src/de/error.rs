//! Errors that keep their place and their kind on their way through serde.

use std::cell::RefCell;
use std::fmt;

use serde::de::{Expected, Unexpected};

use crate::diagnostics::ErrorMessage;
use crate::syntax::Span;

/// Why a tree does not fit a type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueError {
    /// The innermost value that does not fit.
    pub span: Span,
    /// Why it does not.
    pub message: ErrorMessage,
}

impl ValueError {
    /// The code of the error for a field that is needed and not there.
    pub(crate) const MISSING_FIELD: &str = "missing-field";

    /// Whether it only says that a field has been left out.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.message.code == Self::MISSING_FIELD
    }

    pub(crate) fn new(span: Span, message: impl Into<ErrorMessage>) -> Self {
        let message = message.into();
        Self { span, message }
    }
}

#[derive(Debug)]
pub(super) struct Error(pub(super) Box<ErrorMessage>);

impl From<ErrorMessage> for Error {
    fn from(message: ErrorMessage) -> Self {
        Self(Box::new(message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        ErrorMessage::from(cause.to_string()).into()
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        ErrorMessage::expected(expected).into()
    }

    fn unknown_variant(found: &str, expected: &'static [&'static str]) -> Self {
        ErrorMessage::unknown("unknown-variant", "name", found, expected).into()
    }

    fn unknown_field(found: &str, expected: &'static [&'static str]) -> Self {
        ErrorMessage::unknown("unknown-field", "field", found, expected).into()
    }

    fn missing_field(name: &'static str) -> Self {
        ErrorMessage::new(
            ValueError::MISSING_FIELD,
            format_args!("it needs its `{name}`"),
        )
        .into()
    }
}

/// Holds the first error of a deserialisation, with the place where it arose.
///
/// Reflection passes errors outwards as plain text, so the error itself cannot carry that.
#[derive(Default)]
pub(super) struct FirstError(RefCell<Option<ValueError>>);

impl FirstError {
    pub(super) fn note<T>(&self, span: Span, result: Result<T, Error>) -> Result<T, Error> {
        if let Err(Error(message)) = &result {
            let mut first = self.0.borrow_mut();
            first.get_or_insert_with(|| ValueError::new(span, ErrorMessage::clone(message)));
        }
        result
    }

    pub(super) fn explain(&self, span: Span, Error(message): Error) -> ValueError {
        self.0
            .take()
            .unwrap_or_else(|| ValueError::new(span, *message))
    }
}
