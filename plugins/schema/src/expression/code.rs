//! An expression whose names have been settled.

use std::sync::Arc;

use glyphstage_core::{Text, Value};

use super::Operator;
use super::functions::{BuiltInField, Function};
use crate::rules::Target;
use crate::syntax::Span;

pub(crate) struct Compiled {
    pub(super) code: Code,
    /// The steps that one evaluation counts as, apart from what grows with its values.
    pub(super) cost: u64,
    /// Whether it calls a game's own function, which may read any part of the world.
    pub(crate) calls_game: bool,
    /// Whether it may well be a sum of whole numbers.
    pub(super) can_be_whole: bool,
    /// Whether it has an error or an unknown name, or is a constant. In a glyph it is then art.
    pub(super) is_doubtful: bool,
}

impl Compiled {
    pub(super) fn of(code: Code) -> Self {
        Self {
            cost: code.cost(),
            can_be_whole: code.can_be_whole(),
            calls_game: code
                .any(&|code| matches!(&code.op, Op::Call(function, _) if function.is_the_games)),
            is_doubtful: matches!(code.op, Op::Constant(_) | Op::Invalid),
            code,
        }
    }
}

pub(super) struct Code {
    pub(super) op: Op,
    pub(super) span: Span,
}

pub(super) enum Op {
    /// It has an error, which has been reported.
    Invalid,
    Constant(Value),
    Local(usize),
    /// A lambda's parameter, counted from the outermost.
    Parameter(usize),
    Variable(Text),
    /// What only Rust can have made: the variable of this name if it is set, or else the actor.
    VariableOrActor(Text),
    /// One actor, or for a tag the list of them.
    Actors(Target),
    ActorField(Target, FieldName),
    Field(Box<Code>, FieldName),
    Index(Box<[Code; 2]>),
    List(Vec<Code>),
    Record(Vec<Text>, Vec<Code>),
    Call(Arc<Function>, Vec<Code>),
    /// With its cost.
    Lambda(Box<Code>, u64),
    Not(Box<Code>),
    Negate(Box<Code>),
    Binary(Operator, Box<[Code; 2]>),
    And(Box<[Code; 2]>),
    Or(Box<[Code; 2]>),
    Conditional(Box<[Code; 3]>),
}

pub(super) struct FieldName {
    pub(super) name: Text,
    pub(super) built_in: Option<BuiltInField>,
    /// Whether it names a variable of actors, and so is 0 for an actor that lacks it.
    pub(super) is_variable: bool,
}

impl Code {
    pub(super) fn new(span: Span, op: Op) -> Self {
        Self { op, span }
    }

    pub(super) fn children(&self) -> &[Self] {
        match &self.op {
            Op::Field(only, _) | Op::Lambda(only, _) | Op::Not(only) | Op::Negate(only) => {
                std::slice::from_ref(only)
            }
            Op::List(items) | Op::Record(_, items) | Op::Call(_, items) => items,
            Op::Index(pair) | Op::Binary(_, pair) | Op::And(pair) | Op::Or(pair) => &**pair,
            Op::Conditional(parts) => &**parts,
            _ => &[],
        }
    }

    pub(super) fn any(&self, is_wanted: &dyn Fn(&Self) -> bool) -> bool {
        is_wanted(self) || self.children().iter().any(|child| child.any(is_wanted))
    }

    pub(super) fn cost(&self) -> u64 {
        1 + self.children().iter().map(Self::cost).sum::<u64>()
    }

    pub(super) fn as_target(&self) -> Option<&Target> {
        match &self.op {
            Op::Actors(target) => Some(target),
            _ => None,
        }
    }

    pub(super) fn as_constant(&self) -> Option<&Value> {
        match &self.op {
            Op::Constant(value) => Some(value),
            _ => None,
        }
    }
}
