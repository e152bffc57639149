//! The tree. It holds no comments, commas or layout, so they cannot change a game.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::span::Span;

/// A value, and where it is written. Clones share their children.
#[derive(Clone, Debug)]
pub struct SyntaxNode {
    /// From its first character to its last.
    pub span: Span,
    /// What is written there.
    pub value: SyntaxValue,
}

/// What RON can hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SyntaxValue {
    /// `true` or `false`.
    Bool(bool),
    /// A number with no point or exponent.
    Whole {
        /// The number without its sign.
        magnitude: u64,
        /// Whether it has a minus sign.
        is_negative: bool,
    },
    /// Any other number, rounded once to each width.
    Decimal(f64, f32),
    /// `'c'`.
    Char(char),
    /// `"text"`, with its escapes resolved.
    Text(Arc<str>),
    /// `b"bytes"`.
    Bytes(Arc<[u8]>),
    /// `[a, b]`.
    List(Arc<[SyntaxNode]>),
    /// `{key: value}`, in the order written. No key is there twice.
    Map(Arc<[(SyntaxNode, SyntaxNode)]>),
    /// A name, round brackets, or both: a struct, a tuple or a variant.
    Group(Arc<Group>),
    /// Text that could not be parsed. The parser has reported it.
    Invalid,
}

/// `Name`, `Name(…)` or `(…)`.
#[derive(Clone, Debug)]
pub struct Group {
    /// The word before the brackets.
    pub name: Option<Arc<str>>,
    /// What is in the brackets.
    pub body: Body,
}

/// What is in round brackets. No brackets, or empty ones, count as no fields.
#[derive(Clone, Debug)]
pub enum Body {
    /// `(name: value)`. No name is there twice.
    Fields(Arc<[Field]>),
    /// `(a, b)`, with at least one item.
    Items(Arc<[SyntaxNode]>),
}

/// One `name: value`.
#[derive(Clone, Debug)]
pub struct Field {
    /// The name, without any `r#`.
    pub name: Arc<str>,
    /// Where the name is.
    pub name_span: Span,
    /// The value.
    pub value: SyntaxNode,
}

impl SyntaxNode {
    pub(crate) fn group(span: Span, name: Option<Arc<str>>, body: Body) -> Self {
        let value = SyntaxValue::Group(Arc::new(Group { name, body }));
        Self { span, value }
    }

    /// `()`, as if it were written at `span`.
    pub fn unit(span: Span) -> Self {
        Self::group(span, None, Body::Fields(Arc::default()))
    }

    pub(crate) fn as_group(&self) -> Option<&Group> {
        match &self.value {
            SyntaxValue::Group(group) => Some(group),
            _ => None,
        }
    }

    /// The word of `Name` or `Name(…)`.
    pub fn name(&self) -> Option<&str> {
        self.as_group()?.name.as_deref()
    }

    /// The text, if this is one.
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            SyntaxValue::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The named fields of a group that has no unnamed items.
    pub fn fields(&self) -> Option<&[Field]> {
        match &self.as_group()?.body {
            Body::Fields(fields) => Some(fields),
            Body::Items(_) => None,
        }
    }

    /// The unnamed items of a group that has no named fields.
    pub fn items(&self) -> Option<&[Self]> {
        match &self.as_group()?.body {
            Body::Fields(fields) => fields.is_empty().then_some(&[]),
            Body::Items(items) => Some(items),
        }
    }

    /// The value of a named field. `None` counts as leaving it out, and `Some(x)` as `x`.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let field = self.fields()?.iter().find(|field| &*field.name == name)?;
        field.value.as_option()
    }

    /// The value as an option, where `Some` can be left out.
    pub fn as_option(&self) -> Option<&Self> {
        match (self.name(), self.items()) {
            (Some("None"), Some([])) => None,
            (Some("Some"), Some([inner])) => Some(inner),
            _ => Some(self),
        }
    }

    /// The items of a list, or else this value as a list of one.
    pub fn one_or_many(&self) -> &[Self] {
        match &self.value {
            SyntaxValue::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// What `Name(…)` wraps: its only item, or else its brackets without the name.
    #[must_use]
    pub fn contents(&self) -> Self {
        match (self.as_group(), self.items()) {
            (_, Some([only])) => only.clone(),
            (Some(group), _) => Self::group(self.span, None, group.body.clone()),
            (None, _) => self.clone(),
        }
    }

    /// The values directly inside this one, with a map's keys.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (listed, entries): (&[Self], &[(Self, Self)]) = match &self.value {
            SyntaxValue::List(items) => (items, &[]),
            SyntaxValue::Map(entries) => (&[], entries),
            _ => (self.items().unwrap_or_default(), &[]),
        };
        let fields = self.fields().unwrap_or_default();
        (listed.iter())
            .chain(entries.iter().flat_map(|(key, value)| [key, value]))
            .chain(fields.iter().map(|field| &field.value))
    }

    /// A hash of what the value says, wherever it is and in whatever order its fields are.
    ///
    /// Saves and recordings hold such hashes, so this function must never change.
    pub fn digest(&self) -> u64 {
        let bytes = |seed: u64, bytes: &[u8]| xxh3_64_with_seed(bytes, seed);
        let word = |seed: u64, word: u64| bytes(seed, &word.to_le_bytes());
        let in_order = |seed| self.children().map(Self::digest).fold(seed, word);
        match &self.value {
            SyntaxValue::Invalid => 0,
            SyntaxValue::Bool(value) => word(1, (*value).into()),
            SyntaxValue::Whole {
                magnitude,
                is_negative,
            } => word(2 + u64::from(*is_negative), *magnitude),
            SyntaxValue::Decimal(value, _) => word(4, value.to_bits()),
            SyntaxValue::Char(value) => word(5, (*value).into()),
            SyntaxValue::Text(text) => bytes(6, text.as_bytes()),
            SyntaxValue::Bytes(value) => bytes(7, value),
            SyntaxValue::List(_) => in_order(8),
            SyntaxValue::Map(_) => in_order(9),
            SyntaxValue::Group(group) => {
                let name = bytes(10, self.name().unwrap_or_default().as_bytes());
                let Body::Fields(fields) = &group.body else {
                    return in_order(name);
                };
                let of_field = |field: &Field| bytes(field.value.digest(), field.name.as_bytes());
                word(
                    !name,
                    fields.iter().map(of_field).fold(0, u64::wrapping_add),
                )
            }
        }
    }
}
