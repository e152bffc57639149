//! Resolves names, fields and indices.

use glyphstage_core::{Text, Value};

use super::{Finding, Resolver, Typed, Usage};
use crate::diagnostics::ErrorMessage;
use crate::expression::code::{FieldName, Op};
use crate::expression::evaluate::item_of;
use crate::expression::names::Known;
use crate::expression::{Ast, Form, Kinds};
use crate::rules::Target;
use crate::symbols::{Role, SymbolKind};
use crate::syntax::Span;

/// The most rows of a table that a check looks at, so that loading stays linear.
const MAX_OPTIONS: usize = 512;

impl Resolver<'_> {
    pub(super) fn local(&self, name: &str) -> Option<Op> {
        let parameter = self.parameters.iter().rposition(|it| &**it == name);
        let local = self.site.locals.iter().find(|(it, _)| &**it == name);
        (parameter.map(Op::Parameter)).or(local.map(|&(_, slot)| Op::Local(slot)))
    }

    /// Whether a name is a local, a variable or a table.
    pub(super) fn is_value(&self, name: &str) -> bool {
        self.local(name).is_some()
            || self.names.variables.contains_key(name)
            || self.names.tables.contains_key(name)
            || self.live.is_some_and(|live| live.contains(name))
    }

    fn value_names(&self) -> impl Iterator<Item = &str> {
        let locals = self.site.locals.iter().map(|(name, _)| name);
        let global = self.names.variables.keys().chain(self.names.tables.keys());
        (locals.chain(&self.parameters).map(|name| &**name)).chain(global.map(String::as_str))
    }

    /// A text that Rust has made can name what Rust has yet to set.
    fn is_lenient(&self) -> bool {
        self.live.is_some() && self.site.usage != Usage::Strict
    }

    pub(super) fn variable(&mut self, span: Span, name: &Text, role: Role) -> Typed {
        let known = self.names.variables.get(&**name);
        self.is_doubtful |= known.is_none();
        let name = known.map_or(name, |known| &known.name);
        self.note(
            span,
            Finding::Symbol(SymbolKind::Variable, name.clone(), role),
        );
        let kinds = known.map_or(Kinds::ANY, Known::possible_kinds);
        Typed::new(span, Op::Variable(name.clone()), kinds)
    }

    pub(super) fn actors(&mut self, span: Span, target: Target) -> Typed {
        let kinds = match target {
            Target::Any => {
                return self.fail(span, "`any` only filters contacts; name an actor or a tag");
            }
            Target::Tag(_) => Kinds::LIST,
            _ => Kinds::ACTOR,
        };
        self.note(span, Finding::Target(target.clone()));
        Typed::new(span, Op::Actors(target), kinds)
    }

    pub(super) fn name(&mut self, span: Span, name: &Text) -> Typed {
        let target = Target::parse(name);
        if let Some(op) = self.local(name) {
            Typed::new(span, op, Kinds::ANY)
        } else if let Some(table) = self.names.tables.get(&**name) {
            self.note(
                span,
                Finding::Symbol(SymbolKind::Table, name.clone(), Role::Read),
            );
            Typed::constant(span, table.clone())
        } else if self.is_value(name) {
            self.variable(span, name, Role::Read)
        } else if self.names.ids.contains(&**name) || !matches!(target, Target::Id(_)) {
            self.actors(span, target)
        } else if self.is_lenient() {
            self.variable(span, name, Role::Read)
        } else {
            self.unknown(span, name, self.unknown_name(name))
        }
    }

    fn unknown_name(&self, name: &str) -> ErrorMessage {
        let message = ErrorMessage::new("unknown-name", format_args!("unknown name `{name}`"));
        if self.names.actor_variables.contains_key(name) {
            return message.replacing(name, format!("self.{name}"));
        }
        let ids = self.names.ids.iter().map(String::as_str);
        message.suggesting(name, self.value_names().chain(ids))
    }

    fn unknown(&mut self, span: Span, name: &str, mut message: ErrorMessage) -> Typed {
        if message.correction.is_none() {
            match &self.site.otherwise {
                Some(otherwise) => message.clone_from(otherwise),
                None if self.functions.get(name).is_some() => {
                    message = message.replacing(name, format!("{name}()"));
                }
                None => {}
            }
        }
        self.note(span, Finding::UnknownName(message));
        Typed::new(span, Op::Invalid, Kinds::ANY)
    }

    /// A name where one of `wanted` must stand. A variable that cannot be one hides no actor.
    pub(super) fn holder(&mut self, span: Span, name: &Text, wanted: Kinds) -> Typed {
        let (target, is_id) = (Target::parse(name), self.names.ids.contains(&**name));
        let variable = self.names.variables.get(&**name);
        let is_unfit = variable.is_some_and(|it| !it.possible_kinds().overlaps(wanted));
        if self.local(name).is_some() {
            self.name(span, name)
        } else if !matches!(target, Target::Id(_))
            || (is_unfit && (is_id || self.names.has_more_ids))
        {
            self.actors(span, target)
        } else if is_id || self.is_value(name) {
            self.name(span, name)
        } else {
            let message = ErrorMessage::new("unknown-name", format_args!("unknown name `{name}`"));
            let message = message.suggesting(name, self.value_names());
            let is_missed = message.correction.is_some() || self.site.usage == Usage::Strict;
            if is_missed && !self.names.has_more_ids && !self.is_lenient() {
                return self.unknown(span, name, self.unknown_name(name));
            }
            self.is_doubtful = true;
            self.note(span, Finding::Target(target));
            Typed::new(span, Op::VariableOrActor(name.clone()), Kinds::ANY)
        }
    }

    /// `is_alone` if the field is all that its string says, which may then name what Rust sets.
    pub(super) fn field(
        &mut self,
        span: Span,
        base: &Ast,
        name: &Text,
        at: Span,
        is_alone: bool,
    ) -> Typed {
        let wanted = Kinds::RECORD | Kinds::ACTOR;
        let base = match &base.form {
            Form::Name(holder) => self.holder(base.span, holder, wanted),
            _ => self.resolve(base),
        };
        if let Some(target) = base.code.as_target() {
            return self.actor_field(span, target.clone(), name, at, is_alone);
        }
        let base = self.require(base, wanted);
        let mut field = self.field_name(name);
        field.is_variable |= is_alone && matches!(base.code.op, Op::VariableOrActor(_));
        let is_known = field.is_variable || field.built_in.is_some();
        let is_checked = base.options.is_some() || matches!(base.code.op, Op::Invalid);
        if !(is_known || is_checked || self.names.record_fields.contains(&**name)) {
            let cause = format_args!("no actor or record has a `{name}`");
            let fields = self.names.record_fields.iter().map(String::as_str);
            let message = ErrorMessage::new("undefined-name", cause);
            let message = message.suggesting(name, self.actor_field_names().chain(fields));
            self.note(at, Finding::Warning(message));
        }
        let is_only_actors = self.names.actor_variables.contains_key(&**name)
            && !self.names.record_fields.contains(&**name);
        if is_only_actors && !is_checked {
            let symbol =
                Finding::Symbol(SymbolKind::ActorVariable, name.clone(), Role::ReadIfThere);
            self.note(at, symbol);
        }
        let key = Value::from(name.clone());
        self.part(span, at, base, Some(&key), |base| {
            Op::Field(Box::new(base.code), field)
        })
    }

    fn actor_field_names(&self) -> impl Iterator<Item = &str> {
        let variables = self.names.actor_variables.keys();
        (variables.chain(&self.names.set_fields).map(String::as_str))
            .chain(self.functions.field_names())
    }

    fn field_name(&self, name: &Text) -> FieldName {
        let known = self.names.actor_variables.get(&**name);
        FieldName {
            name: known.map_or(name, |known| &known.name).clone(),
            built_in: self.functions.field(name).map(|(_, read)| read),
            is_variable: known.is_some() || self.names.set_fields.contains(&**name),
        }
    }

    pub(super) fn actor_field(
        &mut self,
        span: Span,
        target: Target,
        name: &Text,
        at: Span,
        is_alone: bool,
    ) -> Typed {
        let mut field = self.field_name(name);
        let known = self.names.actor_variables.get(&**name);
        let built_in = self.functions.field(name).map(|(kinds, _)| kinds);
        let is_unknown = !field.is_variable && built_in.is_none();
        if is_unknown && !is_alone && !self.is_lenient() {
            let cause = format_args!("no actor has a variable `{name}`");
            let message = ErrorMessage::new("unknown-name", cause);
            return self.unknown(at, "", message.suggesting(name, self.actor_field_names()));
        }
        if known.is_some() || is_unknown {
            // Rust often sets what a text shows, but seldom through `self`, `other` or `parent`.
            let is_text = matches!(self.site.usage, Usage::Text | Usage::Shown);
            let role = match target {
                Target::Id(_) if is_text => Role::ReadIfThere,
                _ => Role::Read,
            };
            self.note(
                at,
                Finding::Symbol(SymbolKind::ActorVariable, name.clone(), role),
            );
        }
        self.is_doubtful |= is_unknown;
        field.is_variable |= is_unknown;
        let kinds = if is_unknown || self.names.set_fields.contains(&**name) {
            Kinds::ANY
        } else {
            known.map_or(Kinds::default(), Known::possible_kinds) | built_in.unwrap_or_default()
        };
        Typed::new(span, Op::ActorField(target, field), kinds)
    }

    pub(super) fn index(&mut self, span: Span, [base, key]: &[Ast; 2]) -> Typed {
        let base = self.expect(
            base,
            Kinds::LIST | Kinds::RECORD | Kinds::TEXT | Kinds::ACTOR,
        );
        let mut keys = Kinds::default();
        if base.kinds.overlaps(Kinds::LIST | Kinds::TEXT) {
            keys = keys | Kinds::NUMBER;
        }
        if base.kinds.overlaps(Kinds::RECORD | Kinds::ACTOR) {
            keys = keys | Kinds::TEXT;
        }
        let key = self.expect(key, keys).code;
        let (at, fixed) = (key.span, key.as_constant().cloned());
        self.part(span, at, base, fixed.as_ref(), |base| {
            Op::Index(Box::new([base.code, key]))
        })
    }

    /// A field or an item. In a table it must be there, in at least one row that it could be in.
    fn part(
        &mut self,
        span: Span,
        at: Span,
        base: Typed,
        key: Option<&Value>,
        op: impl FnOnce(Typed) -> Op,
    ) -> Typed {
        let wholes = base.options.as_deref().unwrap_or_default();
        if wholes.is_empty() || wholes.iter().any(|whole| whole.as_text().is_some()) {
            return Typed::new(span, op(base), Kinds::ANY);
        }
        let mut parts = Vec::new();
        for whole in wholes {
            match (key, whole) {
                (Some(key), _) => parts.extend(item_of(whole, key).ok().cloned()),
                (None, Value::List(items)) => {
                    parts.extend(items.iter().take(MAX_OPTIONS + 1).cloned());
                }
                (None, Value::Record(record)) if record.len() <= MAX_OPTIONS => {
                    parts.extend(record.iter().map(|(_, value)| value.clone()));
                }
                (None, Value::Record(_)) => return Typed::new(span, op(base), Kinds::ANY),
                (None, _) => {}
            }
            if parts.len() > MAX_OPTIONS {
                return Typed::new(span, op(base), Kinds::ANY);
            }
        }
        match (key, &parts[..]) {
            (Some(key), []) => self.fail(at, missing(wholes, key)),
            (Some(_), [only]) if base.code.as_constant().is_some() => {
                Typed::constant(span, only.clone())
            }
            (None, []) => Typed::new(span, op(base), Kinds::ANY),
            _ => {
                let kinds = parts
                    .iter()
                    .map(Kinds::of)
                    .fold(Kinds::default(), |a, b| a | b);
                Typed {
                    options: Some(parts),
                    ..Typed::new(span, op(base), kinds)
                }
            }
        }
    }
}

fn missing(wholes: &[Value], key: &Value) -> ErrorMessage {
    let Some(name) = key.as_text() else {
        let error = wholes.iter().find_map(|whole| item_of(whole, key).err());
        return ErrorMessage::new("out-of-range", error.unwrap_or("no such item".into()));
    };
    let records = wholes.iter().filter_map(Value::as_record);
    let names = records.flat_map(|record| record.iter().map(|(name, _)| &**name));
    ErrorMessage::new("unknown-field", format_args!("there is no field `{name}`"))
        .suggesting(name, names)
}
