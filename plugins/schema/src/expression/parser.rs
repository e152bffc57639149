//! Parses an expression by precedence climbing.

use std::ops::Range;

use bevy::platform::collections::HashMap;
use glyphstage_core::{Text, Value};

use super::Operator;
use super::lexer::{Mistake, Token, token_at};
use super::source_map::SourceMap;
use crate::syntax::Span;

/// The most levels of an expression's tree, which bounds every walk over one.
const MAX_DEPTH: usize = 100;

/// Gives equal texts one allocation, so that they mostly compare by address.
#[derive(Default)]
pub(crate) struct Interner(HashMap<Box<str>, Text>);

impl Interner {
    pub(crate) fn intern(&mut self, text: &str) -> Text {
        match self.0.get(text) {
            Some(known) => known.clone(),
            None => self.0.entry(text.into()).or_insert(text.into()).clone(),
        }
    }
}

/// An expression whose names have no meaning yet.
#[derive(Clone, Debug)]
pub(crate) struct Ast {
    pub(crate) span: Span,
    pub(crate) form: Form,
    depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// A whole string, which may be one variable's name however it parses.
    Written(Text, Result<Box<Ast>, (Span, String)>),
    Literal(Value),
    Name(Text),
    Tag(Text),
    List(Vec<Ast>),
    Record(Vec<(Text, Ast)>),
    /// With the place of the field's name.
    Field(Box<Ast>, Text, Span),
    Index(Box<[Ast; 2]>),
    /// With the place of the function's name.
    Call(Text, Span, Vec<Ast>),
    Lambda(Text, Box<Ast>),
    Not(Box<Ast>),
    Negate(Box<Ast>),
    Binary(Operator, Box<[Ast; 2]>),
    And(Box<[Ast; 2]>),
    Or(Box<[Ast; 2]>),
    /// The value, its condition, and the other value.
    Conditional(Box<[Ast; 3]>),
}

impl Ast {
    pub(crate) fn new(span: Span, form: Form) -> Self {
        let mut ast = Self {
            span,
            form,
            depth: 0,
        };
        ast.depth = 1 + ast.children().map(|it| it.depth).max().unwrap_or(0);
        ast
    }

    pub(super) fn of_string(text: &str, map: &SourceMap, interner: &mut Interner) -> Self {
        let parsed = Parser::parse(text, map, interner).map(Box::new);
        let parsed = parsed.map_err(|(bytes, cause)| (map.span(bytes), cause));
        Self::new(map.span(0..text.len()), Form::Written(text.into(), parsed))
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &Self> {
        let (parts, fields): (&[Self], &[(Text, Self)]) = match &self.form {
            Form::Literal(_) | Form::Name(_) | Form::Tag(_) | Form::Written(_, Err(_)) => {
                (&[], &[])
            }
            Form::Written(_, Ok(only))
            | Form::Field(only, ..)
            | Form::Lambda(_, only)
            | Form::Not(only)
            | Form::Negate(only) => (std::slice::from_ref(only), &[]),
            Form::List(items) | Form::Call(_, _, items) => (items, &[]),
            Form::Index(pair) | Form::Binary(_, pair) | Form::And(pair) | Form::Or(pair) => {
                (&**pair, &[])
            }
            Form::Conditional(parts) => (&**parts, &[]),
            Form::Record(fields) => (&[], fields),
        };
        parts.iter().chain(fields.iter().map(|(_, value)| value))
    }

    /// Whether it uses a name that `is_wanted` picks.
    pub(super) fn mentions(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        matches!(&self.form, Form::Name(name) if is_wanted(name))
            || self.children().any(|child| child.mentions(is_wanted))
    }
}

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Loosest,
    Conditional,
    Or,
    And,
    Comparison,
    Sum,
    Product,
}

struct Parser<'a> {
    text: &'a str,
    map: &'a SourceMap,
    interner: &'a mut Interner,
    token: Token<'a>,
    bytes: Range<usize>,
    /// Where the token before ends.
    end: usize,
    nesting: usize,
}

type Parsed<T = Ast> = Result<T, Mistake>;

impl<'a> Parser<'a> {
    fn parse(text: &'a str, map: &'a SourceMap, interner: &'a mut Interner) -> Parsed {
        if text.len() > Text::MAX_BYTES {
            let cause = format!("an expression is limited to {} bytes", Text::MAX_BYTES);
            return Err((0..1, cause));
        }
        let (token, bytes) = token_at(text, 0)?;
        let mut parser = Self {
            text,
            map,
            interner,
            token,
            bytes,
            end: 0,
            nesting: 0,
        };
        let ast = parser.expression(Level::Loosest)?;
        match parser.token {
            Token::End => Ok(ast),
            _ => Err(parser.expected("an operator")),
        }
    }

    fn advance(&mut self) -> Parsed<Token<'a>> {
        self.end = self.bytes.end;
        let (next, bytes) = token_at(self.text, self.end)?;
        self.bytes = bytes;
        Ok(std::mem::replace(&mut self.token, next))
    }

    fn eat(&mut self, symbol: &'static str) -> Parsed<bool> {
        let is_there = self.token == Token::Symbol(symbol);
        if is_there {
            self.advance()?;
        }
        Ok(is_there)
    }

    fn require(&mut self, symbol: &'static str) -> Parsed<()> {
        if self.eat(symbol)? {
            return Ok(());
        }
        Err(self.expected(&format!("`{symbol}`")))
    }

    fn expected(&self, what: &str) -> Mistake {
        let cause = match self.token {
            Token::End => format!("expected {what}, but the expression ends"),
            _ => format!(
                "expected {what}, and not `{}`",
                &self.text[self.bytes.clone()]
            ),
        };
        (self.bytes.clone(), cause)
    }

    fn too_deep(bytes: Range<usize>) -> Mistake {
        (
            bytes,
            format!("an expression is limited to {MAX_DEPTH} levels"),
        )
    }

    fn node(&self, start: usize, form: Form) -> Parsed {
        let ast = Ast::new(self.map.span(start..self.end), form);
        if ast.depth > MAX_DEPTH {
            return Err(Self::too_deep(start..self.end));
        }
        Ok(ast)
    }

    /// Reads on for as long as operators bind more tightly than `floor`.
    fn expression(&mut self, floor: Level) -> Parsed {
        let start = self.bytes.start;
        self.nesting += 1;
        if self.nesting > MAX_DEPTH {
            return Err(Self::too_deep(self.bytes.clone()));
        }
        let (mut left, mut latest) = (self.operand()?, Level::Loosest);
        while let Token::Symbol(symbol) = self.token
            && let Some(level) = level_of(symbol).filter(|&level| level > floor)
        {
            if level == Level::Comparison && latest == level {
                let cause = "comparisons do not chain; join two with `and`";
                return Err((self.bytes.clone(), cause.into()));
            }
            latest = level;
            self.advance()?;
            left = self.infix(start, left, symbol, level)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn infix(&mut self, start: usize, left: Ast, symbol: &str, level: Level) -> Parsed {
        if symbol == "not" {
            self.require("in")?;
        }
        let right = self.expression(level)?;
        let form = match symbol {
            "if" => {
                self.require("else")?;
                Form::Conditional(Box::new([left, right, self.expression(Level::Loosest)?]))
            }
            "and" => Form::And(Box::new([left, right])),
            "or" => Form::Or(Box::new([left, right])),
            _ => Form::Binary(Operator::written_as(symbol), Box::new([left, right])),
        };
        self.node(start, form)
    }

    fn operand(&mut self) -> Parsed {
        let start = self.bytes.start;
        if self.eat("not")? {
            let operand = self.expression(Level::And)?;
            return self.node(start, Form::Not(Box::new(operand)));
        }
        if self.eat("-")? {
            let operand = self.expression(Level::Product)?;
            return self.node(start, Form::Negate(Box::new(operand)));
        }
        let mut ast = self.primary()?;
        loop {
            let form = if self.eat(".")? {
                let at = self.map.span(self.bytes.clone());
                Form::Field(Box::new(ast), self.field_name()?, at)
            } else if self.eat("[")? {
                let index = self.expression(Level::Loosest)?;
                self.require("]")?;
                Form::Index(Box::new([ast, index]))
            } else {
                return Ok(ast);
            };
            ast = self.node(start, form)?;
        }
    }

    /// A keyword can name a field.
    fn field_name(&mut self) -> Parsed<Text> {
        let written = &self.text[self.bytes.clone()];
        if !written.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(self.expected("a field's name"));
        }
        self.advance()?;
        Ok(self.interner.intern(written))
    }

    fn primary(&mut self) -> Parsed {
        let bytes = self.bytes.clone();
        if matches!(self.token, Token::End)
            || matches!(self.token, Token::Symbol(symbol) if !["(", "[", "{"].contains(&symbol))
        {
            return Err(self.expected("a value"));
        }
        let form = match self.advance()? {
            Token::Number(number) => Form::Literal(number),
            Token::Text(text) => Form::Literal(self.interner.intern(&text).into()),
            Token::Tag(tag) => Form::Tag(tag.into()),
            Token::Name(name) if self.eat("(")? => {
                let arguments = self.sequence(")", |parser| parser.expression(Level::Loosest))?;
                Form::Call(name.into(), self.map.span(bytes.clone()), arguments)
            }
            Token::Name(name) if self.eat("=>")? => {
                Form::Lambda(name.into(), Box::new(self.expression(Level::Loosest)?))
            }
            Token::Name(name) => Form::Name(self.interner.intern(name)),
            Token::Symbol("[") => {
                Form::List(self.sequence("]", |parser| parser.expression(Level::Loosest))?)
            }
            Token::Symbol("{") => Form::Record(self.sequence("}", Self::entry)?),
            Token::Symbol(_) | Token::End => {
                let inner = self.expression(Level::Loosest)?;
                self.require(")")?;
                return Ok(inner);
            }
        };
        self.node(bytes.start, form)
    }

    fn entry(&mut self) -> Parsed<(Text, Ast)> {
        let name = match &self.token {
            Token::Text(text) => {
                let name = self.interner.intern(text);
                self.advance()?;
                name
            }
            _ => self.field_name()?,
        };
        self.require(":")?;
        Ok((name, self.expression(Level::Loosest)?))
    }

    fn sequence<T>(
        &mut self,
        close: &'static str,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            items.push(item(self)?);
            if !self.eat(",")? && self.token != Token::Symbol(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}

fn level_of(symbol: &str) -> Option<Level> {
    Some(match symbol {
        "if" => Level::Conditional,
        "or" => Level::Or,
        "and" => Level::And,
        "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not" => Level::Comparison,
        "+" | "-" => Level::Sum,
        "*" | "/" | "%" => Level::Product,
        _ => return None,
    })
}
