//! Expressions: how one is parsed, checked against the whole game, and worked out.
//!
//! A string is parsed when its file is read. What its names mean is settled only when all the files
//! have been, since a variable can be written anywhere. That gives the [`Code`] that runs in play.

mod assign;
mod code;
mod data;
mod error;
mod evaluate;
mod explain;
mod functions;
mod kinds;
mod lexer;
mod names;
mod operators;
mod parser;
mod pending;
mod resolve;
mod source_map;
mod template;
mod wholes;

use crate::rules::RuleOwner;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use glyphstage_core::Value;

use crate::diagnostics::{Problem, Source};
use crate::rules::{RuleCache, Target};
use crate::syntax::{FileId, Span};
pub use assign::{Assignment, Operation, Variable};
pub(crate) use assign::{Direct, Holder};
use code::{Code, Compiled, Op};
pub(crate) use data::read_tables;
pub use error::{RuleError, RuleResult};
pub use evaluate::is_true;
pub(crate) use evaluate::{Scope, absent, actor_value};
pub(crate) use explain::brief;
pub(crate) use functions::KITS;
pub use functions::{FunctionApp, FunctionCall, Functions, point_value, tile_value};
pub use kinds::Kinds;
pub(crate) use lexer::is_name;
pub(crate) use names::Names;
pub(crate) use operators::Operator;
pub(crate) use parser::{Ast, Form, Interner};
pub use pending::LiteralCall;
pub(crate) use pending::resolve_all;
pub(crate) use resolve::{Site, Usage};
use source_map::SourceMap;
pub use template::{Part, Template, TemplateField, Templates, TextUse};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Names>()
        .init_resource::<Templates>()
        .add_plugins(functions::plugin);
}

/// A formula such as `max(1, attack - foe.defence)`. A clone is cheap.
///
/// A word [reads](crate::Arguments::expression) one, and has its
/// [context](crate::RuleContext::value) work it out.
#[derive(Clone)]
pub struct Expression(Arc<Shared>);

struct Shared {
    compiled: OnceLock<Compiled>,
    source: Arc<Source>,
    span: Span,
}

impl Expression {
    fn unresolved(source: Arc<Source>, span: Span) -> Self {
        Self(Arc::new(Shared {
            compiled: OnceLock::new(),
            source,
            span,
        }))
    }

    /// Reads some bytes of a text as an expression about a game that is playing.
    pub fn parse(
        world: &World,
        source: Arc<Source>,
        bytes: Range<usize>,
    ) -> Result<Self, Box<Problem>> {
        Self::parse_for(RuleOwner::Scene, world, source, bytes)
    }

    /// Like [`Self::parse`], but if the owner is an actor, the expression can have `self`.
    pub fn parse_for(
        owner: RuleOwner,
        world: &World,
        source: Arc<Source>,
        bytes: Range<usize>,
    ) -> Result<Self, Box<Problem>> {
        let span = Span::new(FileId::default(), bytes.clone());
        let text = source.text().get(bytes).unwrap_or_default();
        let ast = Ast::of_string(text, &SourceMap::plain(span), &mut Interner::default());
        let (compiled, error) = resolve::in_play(world, &ast, (Usage::Strict, owner), &default());
        if let Some((at, message)) = error {
            return Err(Box::new(Problem::at(&source, at.range(), message)));
        }
        let expression = Self::unresolved(source, span);
        expression.settle(compiled);
        Ok(expression)
    }

    /// Works it out with no rule, and changes nothing. `owner` is its `self`.
    pub fn evaluate(&self, world: &World, owner: Option<Entity>) -> RuleResult<Value> {
        self.evaluate_with(world, owner, &[])
    }

    /// Like [`Self::evaluate`], with the values of its locals.
    pub fn evaluate_with(
        &self,
        world: &World,
        owner: Option<Entity>,
        locals: &[Value],
    ) -> RuleResult<Value> {
        let mut cache = RuleCache::default();
        let mut scope = Scope::outside_rules(world, owner, &mut cache);
        scope.locals = locals;
        Ok(self.evaluate_in(&mut scope)?.into_owned())
    }

    /// Like [`Self::evaluate`], for whether it is true.
    pub fn is_true(&self, world: &World, owner: Option<Entity>) -> RuleResult<bool> {
        Ok(evaluate::is_true(&self.evaluate(world, owner)?, world))
    }

    /// The values of the names and calls in it, each as `gold = 3`.
    pub fn explain(&self, world: &World, owner: Option<Entity>) -> Vec<String> {
        let mut cache = RuleCache::default();
        self.explain_in(&mut Scope::outside_rules(world, owner, &mut cache))
    }

    /// The expression as its file has it.
    pub fn written(&self) -> &str {
        self.text_at(self.0.span)
    }

    /// Whether it reads nothing but one variable, of the game or of an actor.
    pub fn is_one_variable(&self) -> bool {
        match &self.compiled().code.op {
            Op::Variable(_) => true,
            Op::ActorField(target, field) => {
                field.built_in.is_none() && !matches!(target, Target::Tag(_))
            }
            _ => false,
        }
    }

    /// Whether it reads a variable of the game that `is_wanted` picks by name.
    pub fn reads_variable(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        (self.compiled().code)
            .any(&|code| matches!(&code.op, Op::Variable(name) if is_wanted(name)))
    }

    /// The actors that it names outright, with nothing to work out.
    pub(crate) fn as_target(&self) -> Option<&Target> {
        self.compiled().code.as_target()
    }

    fn settle(&self, compiled: Compiled) {
        let _ = self.0.compiled.set(compiled);
    }

    /// A game with errors never runs, so every expression that is asked has been settled.
    #[inline]
    pub(crate) fn compiled(&self) -> &Compiled {
        let invalid = || Compiled::of(Code::new(self.0.span, Op::Invalid));
        self.0.compiled.get_or_init(invalid)
    }

    fn text_at(&self, span: Span) -> &str {
        let text = self.0.source.text().get(span.range()).unwrap_or_default();
        let unquoted = text.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        unquoted.unwrap_or(text)
    }

    /// Says where an error is, and in which part of the expression.
    #[cold]
    pub(crate) fn locate(&self, error: RuleError) -> RuleError {
        error.located(self.0.span, |span| {
            let written = explain::shorten(self.text_at(span));
            format!("`{written}` at {}", self.0.source.place_of(span))
        })
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.written().fmt(f)
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Expression {}
