//! Settles what each name in an expression means, and checks the kinds of its values.

mod calls;
mod paths;
mod written;

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Text, Value, Variables};

use super::code::{Code, Compiled, Op};
use super::evaluate::negate;
use super::functions::{Functions, TextCheck};
use super::operators::newly_nested;
use super::{Ast, Form, Kinds, Names, Operator};
use crate::diagnostics::ErrorMessage;
use crate::rules::{Locals, RuleOwner, RuleScope, Target, Work};
use crate::symbols::{Role, SymbolKind};
use crate::syntax::Span;
pub(super) use written::Written;

/// What an expression is for, which decides how a string that is just a name is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// A rule's value. An unknown name by itself is a variable that Rust may set, and is warned of.
    Value,
    /// No name may be unknown.
    Strict,
    /// A name by itself is an actor's ID before it is a variable.
    Actors,
    /// A variable that a word sets.
    Variable,
    /// A field of a command's text. Braces that do not parse stay text.
    Text,
    /// A field of a component's text, which is read for every picture.
    Shown,
    /// A field of a glyph, whose braces may be art.
    Glyph,
}

/// Where an expression stands.
#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) usage: Usage,
    pub(crate) expected: Kinds,
    pub(crate) scope: RuleScope,
    /// The locals that it can see, each with its slot.
    pub(crate) locals: Vec<(Text, usize)>,
    pub(crate) scene: Option<Arc<str>>,
    /// What to say of a string that turns out to be no expression at all.
    pub(crate) otherwise: Option<ErrorMessage>,
}

/// What the reader is to be told of a part of an expression.
pub(super) enum Finding {
    Error(ErrorMessage),
    /// An error that a file which could not be read may account for.
    UnknownName(ErrorMessage),
    Warning(ErrorMessage),
    Symbol(SymbolKind, Text, Role),
    Target(Target),
    Check(TextCheck, Text),
}

/// Code, with what is known of its value.
pub(super) struct Typed {
    pub(super) code: Code,
    pub(super) kinds: Kinds,
    /// If it is some part of a table, each value that it can be.
    options: Option<Vec<Value>>,
}

impl Typed {
    fn new(span: Span, op: Op, kinds: Kinds) -> Self {
        Self {
            code: Code::new(span, op),
            kinds,
            options: None,
        }
    }

    fn constant(span: Span, value: Value) -> Self {
        Self {
            kinds: Kinds::of(&value),
            options: Some(vec![value.clone()]),
            code: Code::new(span, Op::Constant(value)),
        }
    }
}

pub(super) struct Resolver<'a> {
    names: &'a Names,
    functions: &'a Functions,
    site: &'a Site,
    /// The variables of a game that is playing, which has those that Rust has set too.
    live: Option<&'a Variables>,
    /// The parameters of the lambdas round the part that is being resolved.
    parameters: Vec<Text>,
    is_doubtful: bool,
    pub(super) findings: Vec<(Span, Finding)>,
}

/// Resolves an expression that no file of the game has, and gives its first error.
pub(super) fn in_play(
    world: &World,
    ast: &Ast,
    (usage, owner): (Usage, RuleOwner),
    locals: &Locals,
) -> (Compiled, Option<(Span, ErrorMessage)>) {
    let site = Site {
        usage,
        expected: Kinds::ANY,
        scope: RuleScope {
            owner,
            has_other: false,
        },
        locals: locals.visible(),
        scene: None,
        otherwise: None,
    };
    let mut resolver = Resolver::new(world.resource(), world.resource(), &site);
    resolver.live = Some(world.resource());
    let compiled = resolver.compile(ast);
    let error = resolver
        .findings
        .into_iter()
        .find_map(|(span, finding)| match finding {
            Finding::Error(message) | Finding::UnknownName(message) => Some((span, message)),
            Finding::Target(Target::Own | Target::Parent | Target::Other)
                if owner == RuleOwner::Scene =>
            {
                Some((span, "this is in no actor's rule; name an actor".into()))
            }
            _ => None,
        });
    (compiled, error)
}

impl<'a> Resolver<'a> {
    pub(super) fn new(names: &'a Names, functions: &'a Functions, site: &'a Site) -> Self {
        Self {
            names,
            functions,
            site,
            live: None,
            parameters: Vec::new(),
            is_doubtful: false,
            findings: Vec::new(),
        }
    }

    pub(super) fn compile(&mut self, ast: &Ast) -> Compiled {
        let typed = self.expect(ast, self.site.expected);
        let is_error = |(_, finding): &(Span, Finding)| {
            matches!(finding, Finding::Error(_) | Finding::UnknownName(_))
        };
        let mut compiled = Compiled::of(if self.findings.iter().any(is_error) {
            Code::new(ast.span, Op::Invalid)
        } else {
            typed.code
        });
        compiled.is_doubtful |= self.is_doubtful;
        if self.site.usage == Usage::Glyph && compiled.is_doubtful {
            self.findings.clear();
        }
        compiled
    }

    fn note(&mut self, span: Span, finding: Finding) {
        self.findings.push((span, finding));
    }

    /// Reports an error, and gives what causes no more.
    fn fail(&mut self, span: Span, message: impl Into<ErrorMessage>) -> Typed {
        self.note(span, Finding::Error(message.into()));
        Typed::new(span, Op::Invalid, Kinds::ANY)
    }

    fn expect(&mut self, ast: &Ast, expected: Kinds) -> Typed {
        let typed = self.resolve(ast);
        self.require(typed, expected)
    }

    fn require(&mut self, typed: Typed, expected: Kinds) -> Typed {
        if typed.kinds.overlaps(expected) {
            return typed;
        }
        let cause = format_args!("{expected}, but this is {}", typed.kinds);
        self.fail(typed.code.span, ErrorMessage::expected(cause))
    }

    pub(super) fn resolve(&mut self, ast: &Ast) -> Typed {
        let span = ast.span;
        let (op, kinds) = match &ast.form {
            Form::Written(text, parsed) => return self.written(span, text, parsed),
            Form::Literal(value) => return Typed::constant(span, value.clone()),
            Form::Name(name) => return self.name(span, name),
            Form::Tag(tag) => return self.actors(span, Target::Tag(tag.to_string())),
            Form::Field(base, name, at) => return self.field(span, base, name, *at, false),
            Form::Index(pair) => return self.index(span, pair),
            Form::Call(name, at, arguments) => return self.call(span, name, *at, arguments),
            Form::List(_) | Form::Record(_) => return self.collection(ast),
            Form::Binary(operator, pair) => return self.binary(span, *operator, pair),
            Form::Lambda(..) => {
                return self.fail(span, "`=>` belongs in a function such as `filter` or `map`");
            }
            Form::Negate(operand) => {
                let operand = self.expect(operand, Kinds::NUMBER).code;
                if let Some(Ok(value)) = operand.as_constant().map(negate) {
                    return Typed::constant(span, value);
                }
                (Op::Negate(Box::new(operand)), Kinds::NUMBER)
            }
            Form::Not(operand) => (Op::Not(Box::new(self.resolve(operand).code)), Kinds::NUMBER),
            Form::And(pair) => (Op::And(self.all(pair).0), Kinds::NUMBER),
            Form::Or(pair) => (Op::Or(self.all(pair).0), Kinds::NUMBER),
            Form::Conditional(parts) => {
                let (parts, [value, _, otherwise]) = self.all(parts);
                (Op::Conditional(parts), value | otherwise)
            }
        };
        Typed::new(span, op, kinds)
    }

    fn all<const N: usize>(&mut self, parts: &[Ast; N]) -> (Box<[Code; N]>, [Kinds; N]) {
        let typed = parts.each_ref().map(|part| self.resolve(part));
        let kinds = typed.each_ref().map(|part| part.kinds);
        (Box::new(typed.map(|part| part.code)), kinds)
    }

    fn binary(&mut self, span: Span, operator: Operator, pair: &[Ast; 2]) -> Typed {
        let (pair, [left, right]) = self.all(pair);
        // Any variable is 0 until it is set.
        let asks_if_unset = matches!(operator, Operator::Equal | Operator::NotEqual)
            && pair.iter().any(|it| it.as_constant() == Some(Value::ZERO));
        let kinds = operator
            .result(left, right)
            .or(asks_if_unset.then_some(Kinds::NUMBER));
        let Some(kinds) = kinds else {
            return self.fail(
                span,
                ErrorMessage::new("wrong-type", operator.mismatch(left, right)),
            );
        };
        Typed::new(span, Op::Binary(operator, pair), kinds)
    }

    fn collection(&mut self, ast: &Ast) -> Typed {
        let parts: Vec<_> = ast.children().map(|part| self.resolve(part).code).collect();
        let constants: Option<Vec<_>> = parts.iter().map(|it| it.as_constant().cloned()).collect();
        let (constant, op, kinds) = match &ast.form {
            Form::Record(fields) => {
                let mut seen = BTreeSet::new();
                if let Some((name, value)) = fields.iter().find(|(name, _)| !seen.insert(&**name)) {
                    let cause = format_args!("the field `{name}` is written twice");
                    return self.fail(value.span, ErrorMessage::new("duplicate", cause));
                }
                let names: Vec<_> = fields.iter().map(|(name, _)| name.clone()).collect();
                let record = constants.map(|it| Value::record(names.iter().cloned().zip(it)));
                (record, Op::Record(names, parts), Kinds::RECORD)
            }
            _ => (constants.map(Value::list), Op::List(parts), Kinds::LIST),
        };
        match constant.map(|value| newly_nested(value, &mut Work::allowing(u64::MAX))) {
            Some(Ok(value)) => Typed::constant(ast.span, value),
            Some(Err(error)) => self.fail(ast.span, ErrorMessage::new("limit", error)),
            None => Typed::new(ast.span, op, kinds),
        }
    }
}
