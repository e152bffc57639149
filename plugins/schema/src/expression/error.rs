//! What can go wrong only in play.

use std::fmt;

use crate::syntax::Span;

/// What a word of a rule gives. An error stops the rule.
pub type RuleResult<T = ()> = Result<T, RuleError>;

/// Why a rule cannot go on. Plain text converts to one, and the kit adds the file and the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    code: &'static str,
    cause: String,
    span: Option<Span>,
    place: Option<String>,
}

impl RuleError {
    const LIMIT: &str = "endless-rule";

    /// An error of the kind `code`, such as `overflow`.
    #[cold]
    pub fn new(code: &'static str, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            code,
            cause: cause.to_string(),
            span: None,
            place: None,
        }))
    }

    /// An error that also keeps the rule from running again in this scene.
    pub fn past_limit(cause: impl fmt::Display) -> Self {
        Self::new(Self::LIMIT, cause)
    }

    /// Whether it was made by [`Self::past_limit`].
    pub fn is_past_limit(&self) -> bool {
        self.0.code == Self::LIMIT
    }

    /// A stable name for its kind.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// Says where it happened, unless that is known more exactly.
    #[must_use]
    pub fn at(mut self, place: impl FnOnce() -> String) -> Self {
        self.0.place.get_or_insert_with(place);
        self
    }

    /// Blames a part of an expression, unless a part of that has the blame.
    #[cold]
    pub(crate) fn within(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    pub(crate) fn located(self, whole: Span, describe: impl FnOnce(Span) -> String) -> Self {
        let span = self.0.span.unwrap_or(whole);
        self.at(|| describe(span))
    }
}

impl fmt::Display for RuleError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.cause)?;
        match &self.0.place {
            Some(place) => write!(f, ", in {place}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for RuleError {}

impl From<&str> for RuleError {
    fn from(cause: &str) -> Self {
        Self::new("invalid-value", cause)
    }
}

impl From<String> for RuleError {
    fn from(cause: String) -> Self {
        cause.as_str().into()
    }
}
