//! Works out sums of whole numbers, which are most of what rules compute, with no values in between.
//!
//! `None` leaves an expression to [`Code::evaluate`], which has every other kind and every error.

use glyphstage_core::{ActorVariables, Value};

use super::Scope;
use super::code::{Code, Op};
use crate::rules::Target;

impl Code {
    /// Whether it has only the parts that [`Self::whole`] knows, so that trying that is not in vain.
    pub(super) fn can_be_whole(&self) -> bool {
        !self.any(&|code| match &code.op {
            Op::Constant(value) => matches!(value, Value::Decimal(_)),
            Op::Call(function, arguments) => function.fold_wholes.is_none() || arguments.len() < 2,
            op => !matches!(
                op,
                Op::Binary(..)
                    | Op::Local(_)
                    | Op::Variable(_)
                    | Op::Field(..)
                    | Op::Index(_)
                    | Op::ActorField(Target::Own, _)
            ),
        })
    }

    #[inline]
    pub(super) fn whole(&self, scope: &Scope) -> Option<i64> {
        match &self.op {
            Op::Binary(..) | Op::Call(..) => self.combine_wholes(scope),
            _ => match self.stored(scope)? {
                Value::Whole(number) => Some(*number),
                _ => None,
            },
        }
    }

    fn combine_wholes(&self, scope: &Scope) -> Option<i64> {
        match &self.op {
            Op::Binary(operator, pair) => {
                operator.on_wholes(pair[0].whole(scope)?, pair[1].whole(scope)?)
            }
            Op::Call(function, arguments) => {
                let (fold, (first, rest)) = function.fold_wholes.zip(arguments.split_first())?;
                rest.iter().try_fold(first.whole(scope)?, |all, next| {
                    Some(fold(all, next.whole(scope)?))
                })
            }
            _ => None,
        }
    }

    /// The value that it names, where that lies.
    #[inline]
    fn stored<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Value> {
        match &self.op {
            Op::Constant(value) => Some(value),
            Op::Local(slot) => scope.locals.get(*slot),
            Op::Variable(name) => scope.variables.find(name),
            _ => self.stored_part(scope),
        }
    }

    fn stored_part<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Value> {
        match &self.op {
            Op::ActorField(Target::Own, field) => scope
                .world
                .get::<ActorVariables>(scope.owner)?
                .find(&field.name),
            Op::Field(base, field) => base.stored(scope)?.as_record()?.find(&field.name),
            Op::Index(pair) => match pair[0].stored(scope)? {
                Value::List(items) => items.get(usize::try_from(pair[1].whole(scope)?).ok()?),
                Value::Record(record) => match pair[1].stored(scope)? {
                    Value::Text(name) => record.find(name),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }
}
