//! Parses RON to a tree, and goes on after an error.
//!
//! Time and memory are linear in the text, and the limits below bound both.

use std::ops::Range;
use std::sync::Arc;

use bevy::platform::collections::{HashMap, HashSet};

use super::lexer::{Lexer, Token, keyword};
use super::node::{Body, Field, SyntaxNode, SyntaxValue};
use super::span::{FileId, Span};

const MAX_NESTING: usize = 128;
const MAX_VALUES: usize = 1 << 23;
const MAX_FIELDS: usize = 1024;
const MAX_ERRORS: usize = 100;
const EXTENSIONS: [&str; 4] = [
    "implicit_some",
    "unwrap_newtypes",
    "unwrap_variant_newtypes",
    "explicit_struct_names",
];

/// A file's tree, and what is wrong with its text.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// As much as could be made out. It is [`SyntaxValue::Invalid`] if the file is past a limit.
    pub root: SyntaxNode,
    /// In the order found.
    pub errors: Vec<SyntaxError>,
    /// Brackets that were never closed, whose contents may belong elsewhere.
    pub unclosed: Vec<Span>,
}

/// Text that is not RON.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// Where it is.
    pub span: Span,
    /// `syntax`, `duplicate` or `limit`.
    pub code: &'static str,
    /// What is wrong.
    pub cause: String,
}

/// Parses the text of a file.
pub fn parse(file: FileId, text: &str) -> Parsed {
    let mut parser = Parser {
        file,
        text,
        lexer: Lexer::new(text),
        token: Token::End,
        bytes: 0..0,
        previous_end: 0,
        closers: Vec::new(),
        names: HashMap::new(),
        values: 0,
        has_given_up: false,
        errors: Vec::new(),
        unclosed: Vec::new(),
    };
    parser.advance();
    parser.skip_attributes();
    let mut root = parser.value();
    if !matches!(parser.token, Token::End) {
        parser.unexpected("the end of the file");
    }
    if parser.has_given_up {
        root.value = SyntaxValue::Invalid;
    }
    Parsed {
        root,
        errors: parser.errors,
        unclosed: parser.unclosed,
    }
}

struct Parser<'t> {
    file: FileId,
    text: &'t str,
    lexer: Lexer<'t>,
    /// The token that is next, and its bytes.
    token: Token<'t>,
    bytes: Range<usize>,
    previous_end: usize,
    /// The closing bracket that each open level waits for.
    closers: Vec<u8>,
    /// A file has few distinct names, so each is allocated once.
    names: HashMap<&'t str, Arc<str>>,
    values: usize,
    has_given_up: bool,
    errors: Vec<SyntaxError>,
    unclosed: Vec<Span>,
}

impl<'t> Parser<'t> {
    fn advance(&mut self) -> Token<'t> {
        self.previous_end = self.bytes.end;
        let (next, bytes) = if self.has_given_up {
            (Token::End, self.bytes.clone())
        } else {
            self.lexer.next()
        };
        self.bytes = bytes;
        std::mem::replace(&mut self.token, next)
    }

    fn is_at(&self, mark: u8) -> bool {
        matches!(self.token, Token::Mark(found) if found == mark)
    }

    fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.is_at(mark);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn here(&self) -> Span {
        Span::new(self.file, self.bytes.clone())
    }

    fn since(&self, start: usize) -> Span {
        Span::new(self.file, start..self.previous_end.max(start))
    }

    fn name(&mut self, name: &'t str) -> Arc<str> {
        self.names
            .entry(name)
            .or_insert_with(|| name.into())
            .clone()
    }

    /// One mistake often upsets several rules at one place, and only the first is reported.
    fn error(&mut self, span: Span, code: &'static str, cause: impl Into<String>) {
        let is_repeat = self.errors.last().is_some_and(|last| last.span == span);
        if !(is_repeat || self.has_given_up) {
            let cause = cause.into();
            self.errors.push(SyntaxError { span, code, cause });
            self.has_given_up = self.errors.len() >= MAX_ERRORS;
        }
    }

    fn unexpected(&mut self, expected: &str) {
        match self.token {
            Token::Invalid(cause) => self.error(self.here(), "syntax", cause),
            _ => self.error(self.here(), "syntax", format!("expected {expected}")),
        }
    }

    fn give_up(&mut self, cause: String) {
        self.error(self.here(), "limit", cause);
        self.has_given_up = true;
        self.advance();
    }

    /// Passes over `#![…]`. The extensions that it can enable are always on.
    fn skip_attributes(&mut self) {
        loop {
            if self.eat(b'#') {
                self.attribute();
            } else if matches!(self.token, Token::Invalid(_)) {
                self.unexpected("a value");
                self.advance();
            } else {
                return;
            }
        }
    }

    /// `![enable(…)]`, `![type = "…"]` or `![schema = "…"]`.
    fn attribute(&mut self) {
        if !(self.eat(b'!') && self.eat(b'[')) {
            return self.unexpected("`[`");
        }
        let attribute = self.value();
        if self.eat(b'=') {
            self.value();
        }
        let is_unknown =
            |item: &&SyntaxNode| !item.name().is_some_and(|name| EXTENSIONS.contains(&name));
        if let Some(item) = attribute.children().find(is_unknown) {
            self.error(
                item.span,
                "syntax",
                format!("expected one of: {}", EXTENSIONS.join(", ")),
            );
        }
        if !self.eat(b']') {
            self.error(attribute.span, "syntax", "this attribute is not closed");
        }
    }

    fn count_value(&mut self) {
        self.values += 1;
        if self.values > MAX_VALUES {
            self.give_up(format!("a file is limited to {MAX_VALUES} values"));
        }
    }

    fn value(&mut self) -> SyntaxNode {
        let start = self.bytes.start;
        self.count_value();
        let value = match self.token {
            Token::Name(name) => {
                self.advance();
                return self.after_name(start, name);
            }
            Token::Mark(b'(') => {
                let body = self.body();
                return SyntaxNode::group(self.since(start), None, body);
            }
            Token::Mark(b'[') => self.list(),
            Token::Mark(b'{') => self.map(),
            Token::Literal(ref mut value) => {
                let value = std::mem::replace(value, SyntaxValue::Invalid);
                self.advance();
                value
            }
            // These end the value's place, and whoever is reading that deals with them.
            Token::Mark(b')' | b']' | b'}' | b',') | Token::End => {
                self.unexpected("a value");
                SyntaxValue::Invalid
            }
            _ => {
                self.unexpected("a value");
                self.advance();
                SyntaxValue::Invalid
            }
        };
        let span = self.since(start);
        let node = SyntaxNode { span, value };
        if matches!(self.token, Token::Dots) {
            return self.range(node);
        }
        node
    }

    fn after_name(&mut self, start: usize, name: &'t str) -> SyntaxNode {
        if let Some(value) = keyword(&self.text[start..self.previous_end]) {
            let span = self.since(start);
            return SyntaxNode { span, value };
        }
        let name = Some(self.name(name));
        let body = if self.is_at(b'(') {
            self.body()
        } else {
            Body::Fields(Arc::default())
        };
        SyntaxNode::group(self.since(start), name, body)
    }

    /// `1..5` is short for `Range(start: 1, end: 5)`, and `1..=5` for a `RangeInclusive`.
    fn range(&mut self, start: SyntaxNode) -> SyntaxNode {
        let is_inclusive = self.text[self.bytes.clone()].ends_with('=');
        let name = self.name(if is_inclusive {
            "RangeInclusive"
        } else {
            "Range"
        });
        self.advance();
        let mut end = SyntaxNode {
            span: self.here(),
            value: SyntaxValue::Invalid,
        };
        if let Token::Literal(value) = &self.token {
            end.value = value.clone();
            self.advance();
        } else {
            self.unexpected("the end of the range");
        }
        let span = self.since(start.span.range().start);
        let fields = [("start", start), ("end", end)].map(|(name, value)| Field {
            name: self.name(name),
            name_span: value.span,
            value,
        });
        SyntaxNode::group(span, Some(name), Body::Fields(fields.into()))
    }

    /// Reads from an opening bracket to its `closer`, with `part` for each stretch between commas.
    fn bracketed(&mut self, closer: u8, mut part: impl FnMut(&mut Self)) {
        if self.closers.len() >= MAX_NESTING {
            return self.give_up(format!(
                "the nesting is deeper than the limit of {MAX_NESTING}"
            ));
        }
        let opener = self.here();
        self.closers.push(closer);
        self.advance();
        let mut needs_comma = false;
        while !self.eat(closer) {
            match self.token {
                Token::End => {
                    if self.unclosed.is_empty() {
                        self.error(opener, "syntax", "this bracket is not closed");
                    }
                    self.unclosed.push(self.since(opener.range().start));
                    break;
                }
                Token::Mark(other @ (b')' | b']' | b'}')) => {
                    if self.closers.contains(&other) {
                        self.error(self.here(), "syntax", "a bracket before it is not closed");
                        self.unclosed.push(self.since(opener.range().start));
                        break;
                    }
                    self.error(self.here(), "syntax", "this bracket closes nothing");
                    self.advance();
                }
                Token::Mark(b',') => {
                    if !std::mem::take(&mut needs_comma) {
                        self.unexpected("a value");
                    }
                    self.advance();
                }
                Token::Invalid(_)
                    if !self.text[self.bytes.clone()].starts_with('#') && !needs_comma =>
                {
                    part(self);
                    needs_comma = true;
                }
                Token::Invalid(_) => {
                    self.unexpected("a value");
                    self.advance();
                }
                _ => {
                    if needs_comma {
                        self.unexpected(&format!("`,` or `{}`", char::from(closer)));
                    }
                    part(self);
                    needs_comma = true;
                }
            }
        }
        self.closers.pop();
    }

    fn list(&mut self) -> SyntaxValue {
        let mut items = Vec::new();
        self.bracketed(b']', |parser| items.push(parser.value()));
        SyntaxValue::List(items.into())
    }

    fn map(&mut self) -> SyntaxValue {
        let (mut entries, mut keys) = (Vec::new(), HashSet::new());
        self.bracketed(b'}', |parser| {
            let key = parser.value();
            if !parser.eat(b':') {
                return parser.unexpected("`:` and a value");
            }
            let value = parser.value();
            if keys.insert(key.digest()) {
                entries.push((key, value));
            } else {
                parser.error(
                    key.span,
                    "duplicate",
                    format!("the key {key} is written twice"),
                );
            }
        });
        SyntaxValue::Map(entries.into())
    }

    fn body(&mut self) -> Body {
        let (mut fields, mut items) = (Vec::new(), Vec::new());
        self.bracketed(b')', |parser| {
            let first = parser.here();
            let item = match parser.token {
                Token::Name(name) => {
                    parser.advance();
                    if parser.eat(b':') {
                        return parser.field(name, first, &mut fields, items.is_empty());
                    }
                    parser.count_value();
                    parser.after_name(first.range().start, name)
                }
                _ => parser.value(),
            };
            if fields.is_empty() {
                items.push(item);
            } else {
                parser.error(first, "syntax", "expected `name: value`, as before it");
            }
        });
        if items.is_empty() {
            Body::Fields(fields.into())
        } else {
            Body::Items(items.into())
        }
    }

    fn field(&mut self, name: &'t str, name_span: Span, fields: &mut Vec<Field>, is_allowed: bool) {
        let field = Field {
            name: self.name(name),
            name_span,
            value: self.value(),
        };
        if !is_allowed {
            self.error(name_span, "syntax", "give all of these by name, or none");
        } else if fields
            .iter()
            .any(|other| Arc::ptr_eq(&other.name, &field.name))
        {
            let cause = format!("the field `{name}` is written twice");
            self.error(name_span, "duplicate", cause);
        } else if fields.len() >= MAX_FIELDS {
            self.give_up(format!("a struct is limited to {MAX_FIELDS} fields"));
        } else {
            fields.push(field);
        }
    }
}
