//! Resolves a call of a function.

use glyphstage_core::{Text, Value};

use super::{Finding, Resolver, Typed, Usage};
use crate::diagnostics::ErrorMessage;
use crate::expression::code::{Code, Op};
use crate::expression::functions::Parameter;
use crate::expression::{Ast, Form, Kinds};
use crate::rules::Target;
use crate::syntax::Span;

impl Resolver<'_> {
    pub(super) fn call(&mut self, span: Span, name: &Text, at: Span, arguments: &[Ast]) -> Typed {
        let Some(function) = self.functions.get(name) else {
            let message = ErrorMessage::new(
                "unknown-function",
                format_args!("unknown function `{name}`"),
            );
            return self.fail(at, message.suggesting(name, self.functions.names()));
        };
        let signature = &function.signature;
        if arguments.len() < function.required() {
            let cause = format_args!("this is less than `{signature}` takes");
            return self.fail(span, ErrorMessage::new("missing-field", cause));
        }
        if function.draws && matches!(self.site.usage, Usage::Shown | Usage::Glyph) {
            let cause = "a component's text is read for every picture, so it cannot draw at random; have a rule set a variable";
            return self.fail(at, cause);
        }
        let mut codes = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let Some(parameter) = function.parameter(index) else {
                return self.fail(
                    argument.span,
                    format!("this is more than `{signature}` takes"),
                );
            };
            codes.push(self.argument(argument, parameter).code);
        }
        if let (Some(check), Some(Op::Constant(Value::Text(text)))) =
            (function.check, codes.first().map(|first| &first.op))
        {
            self.note(codes[0].span, Finding::Check(check, text.clone()));
        }
        Typed::new(span, Op::Call(function.clone(), codes), function.result)
    }

    fn argument(&mut self, argument: &Ast, parameter: Parameter) -> Typed {
        let (span, takes_actors) = (
            argument.span,
            [Kinds::ACTORS, Kinds::PLACE].contains(&parameter.kinds),
        );
        match &argument.form {
            Form::Lambda(name, body) if parameter.is_lambda => {
                self.parameters.push(name.clone());
                let body: Code = self.resolve(body).code;
                self.parameters.pop();
                let cost = body.cost();
                Typed::new(span, Op::Lambda(Box::new(body), cost), Kinds::ANY)
            }
            _ if parameter.is_lambda => {
                let what = "a function, as in `item => item > 0`";
                self.fail(span, ErrorMessage::expected(what))
            }
            Form::Literal(Value::Text(text)) if takes_actors => {
                self.actors(span, Target::parse(text))
            }
            Form::Name(name) if takes_actors => {
                let typed = self.holder(span, name, parameter.kinds);
                self.require(typed, parameter.kinds)
            }
            _ => self.expect(argument, parameter.kinds),
        }
    }
}
