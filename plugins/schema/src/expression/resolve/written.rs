//! Resolves a whole string, which may be one name that would not parse as such: `high-score`, or
//! `door#12.open`.

use glyphstage_core::Text;

use super::{Finding, Resolver, Typed, Usage};
use crate::diagnostics::ErrorMessage;
use crate::expression::code::Op;
use crate::expression::lexer::is_name;
use crate::expression::{Ast, Form, Kinds};
use crate::rules::Target;
use crate::symbols::Role;
use crate::syntax::Span;

const A_VARIABLE: &str = r#"a variable, such as "coins", "self.health" or "bag[0]""#;

type Parsed = Result<Box<Ast>, (Span, String)>;

/// What a word that sets a variable brings into being.
pub(crate) enum Written<'t> {
    Variable(&'t str),
    /// With its actor's ID, if it is named by that.
    ActorVariable(&'t str, Option<String>),
    /// A field of what may be an actor or a record.
    Field(&'t str),
    Nothing,
}

impl Resolver<'_> {
    /// Splits `holder.name`, if what is before the last dot can only be actors.
    fn split<'t>(&self, text: &'t str) -> Option<(Target, &'t str)> {
        let (holder, name) = text.rsplit_once('.')?;
        let target = Target::parse(holder);
        let has_fields = |kinds: Kinds| kinds.overlaps(Kinds::RECORD | Kinds::ACTOR);
        let is_actor = match &target {
            _ if self.local(holder).is_some() || self.names.tables.contains_key(holder) => false,
            Target::Id(id) if self.names.ids.contains(id) => {
                (self.names.variables.get(holder)).is_none_or(|it| !has_fields(it.declared))
            }
            Target::Id(id) => self.names.has_more_ids && is_word(id) && !self.is_value(id),
            Target::Tag(tag) => !tag.contains(['.', '[', '(']),
            _ => true,
        };
        is_actor.then_some((target, name))
    }

    /// What setting the variable that a string names brings into being.
    pub(crate) fn written_by<'t>(&self, ast: &'t Ast) -> Written<'t> {
        let Form::Written(text, parsed) = &ast.form else {
            return Written::Nothing;
        };
        let is_plain = !text.contains(['.', '[']) || self.names.variables.contains_key(&**text);
        match (self.split(text), parsed.as_deref().map(|it| &it.form)) {
            _ if self.local(text).is_some() || self.names.tables.contains_key(&**text) => {
                Written::Nothing
            }
            _ if is_plain && !text.is_empty() => Written::Variable(text),
            (Some((target, name)), _) if !(name.is_empty() || name.contains('[')) => {
                Written::ActorVariable(name, id_of(&target))
            }
            (_, Ok(Form::Field(_, name, _))) => Written::Field(name),
            _ => Written::Nothing,
        }
    }

    pub(super) fn written(&mut self, span: Span, text: &Text, parsed: &Parsed) -> Typed {
        let usage = self.site.usage;
        let is_local = self.local(text).is_some();
        if usage == Usage::Actors && !is_local && self.is_id(text, parsed) {
            return self.actors(span, Target::Id(text.to_string()));
        }
        if !is_local && self.names.variables.contains_key(&**text) {
            let role = match usage {
                Usage::Variable => Role::Write,
                _ => Role::Read,
            };
            return self.variable(span, text, role);
        }
        let is_lenient = !matches!(usage, Usage::Strict | Usage::Variable);
        if let Some((target, name)) = self.split(text)
            && (self.names.actor_variables.contains_key(name)
                || (is_lenient && self.is_hyphenated_name(name)))
        {
            return self.whole_actor_variable(span, text, target, name);
        }
        if is_lenient && self.is_hyphenated_name(text) {
            return self.variable(span, text, Role::Read);
        }
        let ast = match parsed {
            Ok(ast) => ast,
            Err((at, cause)) => return self.unparsed(span, *at, cause),
        };
        let typed = match &ast.form {
            Form::Name(name) if is_lenient && self.is_unknown(name) => {
                let role = match usage {
                    Usage::Text | Usage::Shown => Role::ReadIfThere,
                    _ => Role::Read,
                };
                self.variable(span, name, role)
            }
            Form::Field(base, name, at) => self.field(span, base, name, *at, is_lenient),
            _ => self.resolve(ast),
        };
        if usage == Usage::Variable {
            return self.require_variable(typed);
        }
        typed
    }

    fn is_unknown(&self, name: &str) -> bool {
        !self.is_value(name)
            && !self.names.ids.contains(name)
            && matches!(Target::parse(name), Target::Id(_))
    }

    fn is_id(&self, text: &str, parsed: &Parsed) -> bool {
        let variable = self.names.variables.get(text);
        let is_computed = text.contains(['.', '[', '(', '\'']) || text.contains(" if ");
        self.names.ids.contains(text)
            || variable.map_or(
                !(is_computed || self.is_value(text)) || (parsed.is_err() && is_word(text)),
                |it| !it.possible_kinds().overlaps(self.site.expected),
            )
    }

    /// Whether a text such as `high-score` can only be one name, since no part of it is known.
    fn is_hyphenated_name(&self, text: &str) -> bool {
        let is_known = |part: &str| {
            self.is_value(part)
                || self.names.actor_variables.contains_key(part)
                || self.functions.field(part).is_some()
        };
        text.split_once('-')
            .is_some_and(|(first, _)| is_name(first))
            && is_word(text)
            && !text.ends_with('-')
            && !text.split('-').any(is_known)
    }

    fn whole_actor_variable(
        &mut self,
        span: Span,
        text: &str,
        target: Target,
        name: &str,
    ) -> Typed {
        // Only where the string has no escapes is the name's own place known.
        let at = match span.range() {
            bytes if bytes.len() == text.len() => {
                Span::new(span.file, bytes.end - name.len()..bytes.end)
            }
            _ => span,
        };
        if target == Target::Any {
            return self.fail(span, ErrorMessage::expected(A_VARIABLE));
        }
        self.note(span, Finding::Target(target.clone()));
        let id = id_of(&target);
        let is_set = (self.names.holders.get(name))
            .is_some_and(|all| id.is_none() || all.contains(&id) || all.contains(&None));
        let mut typed = self.actor_field(span, target, &name.into(), at, true);
        // Until a rule sets the variable it is 0, and not the field of the same name.
        if let (true, Op::ActorField(_, field)) = (is_set, &mut typed.code.op) {
            field.built_in = None;
        }
        if self.site.usage == Usage::Variable
            && let Some((_, Finding::Symbol(.., role))) = self.findings.last_mut()
        {
            *role = Role::Write;
            let is_declared = (self.names.actor_variables.get(name))
                .is_some_and(|it| it.declared != Kinds::default());
            if !is_declared && name != "value" && self.functions.field(name).is_some() {
                let cause = format!(
                    "this makes a variable that hides the actor's `{name}`; `Teleport`, `Edit` and other commands change the actor itself"
                );
                self.note(at, Finding::Warning(cause.into()));
            }
        }
        typed
    }

    fn unparsed(&mut self, span: Span, at: Span, cause: &str) -> Typed {
        let is_in_braces = matches!(self.site.usage, Usage::Text | Usage::Shown | Usage::Glyph);
        if is_in_braces && self.site.expected == Kinds::ANY {
            let cause = format_args!("these braces stay as text, since they do not parse: {cause}");
            self.note(at, Finding::Warning(ErrorMessage::new("syntax", cause)));
            return Typed::new(span, Op::Invalid, Kinds::ANY);
        }
        self.fail(at, ErrorMessage::new("syntax", cause))
    }

    fn require_variable(&mut self, typed: Typed) -> Typed {
        let mut root = &typed.code;
        while let (Op::Field(..) | Op::Index(_), [base, ..]) = (&root.op, root.children()) {
            root = base;
        }
        let is_part = matches!(typed.code.op, Op::Field(..) | Op::Index(_));
        match &root.op {
            Op::Constant(_) if self.findings.iter().any(|(_, it)| it.is_table()) => self.fail(
                root.span,
                "a table cannot change; copy it to a variable first",
            ),
            Op::Invalid | Op::Local(_) | Op::Variable(_) | Op::ActorField(..) => typed,
            Op::Call(..) | Op::Actors(_) | Op::VariableOrActor(_) | Op::Conditional(_)
                if is_part =>
            {
                typed
            }
            _ => self.fail(typed.code.span, ErrorMessage::expected(A_VARIABLE)),
        }
    }
}

impl Finding {
    fn is_table(&self) -> bool {
        matches!(self, Self::Symbol(crate::SymbolKind::Table, ..))
    }
}

fn id_of(target: &Target) -> Option<String> {
    match target {
        Target::Id(id) => Some(id.clone()),
        _ => None,
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "_-".contains(c))
}
