//! Shows the values in an expression, for a trace, a failed test or an error.

use std::fmt::Write as _;

use glyphstage_core::Value;

use super::code::{Code, Op};
use super::{Expression, Scope};

/// The most bytes of a value or an expression that a message quotes.
const MAX_QUOTED: usize = 120;

pub(super) fn shorten(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_QUOTED)];
    let words: Vec<_> = kept.lines().map(str::trim_start).collect();
    words.join(" ") + if kept.len() < text.len() { "…" } else { "" }
}

/// A value as it would be written, cut short if it is long.
pub(crate) fn brief(value: &Value) -> String {
    /// Fails once it is full, which ends the printing of a large value.
    struct Bounded(String);

    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            (self.0.len() <= MAX_QUOTED)
                .then_some(())
                .ok_or(std::fmt::Error)
        }
    }

    let mut text = Bounded(String::new());
    let _ = write!(text, "{value}");
    shorten(&text.0)
}

impl Expression {
    pub(crate) fn explain_in<'a>(&'a self, scope: &mut Scope<'a>) -> Vec<String> {
        let mut parts = Vec::new();
        self.explain_part(&self.compiled().code, scope, &mut parts);
        parts
    }

    fn explain_part<'a>(&'a self, code: &'a Code, scope: &mut Scope<'a>, parts: &mut Vec<String>) {
        let written = self.text_at(code.span);
        let is_named = match &code.op {
            // A part of a table has become a constant.
            Op::Constant(_) => {
                written.starts_with(|c: char| c.is_alphabetic() || c == '_')
                    && !["true", "false"].contains(&written)
            }
            Op::Local(_)
            | Op::Variable(_)
            | Op::VariableOrActor(_)
            | Op::ActorField(..)
            | Op::Field(..)
            | Op::Index(_)
            | Op::Call(..) => true,
            Op::Lambda(..) => return,
            _ => false,
        };
        let draws = code.any(&|it| matches!(&it.op, Op::Call(function, _) if function.draws));
        if is_named
            && !draws
            && let Ok(value) = code.evaluate(scope)
        {
            let part = format!("{} = {}", shorten(written), brief(&value));
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        // A field or an item says enough of what it is in, but not of what picks it.
        let mut inner = code;
        while let (Op::Field(..) | Op::Index(_), [base, keys @ ..]) = (&inner.op, inner.children())
        {
            for key in keys {
                self.explain_part(key, scope, parts);
            }
            inner = base;
        }
        for child in inner.children() {
            self.explain_part(child, scope, parts);
        }
    }
}
