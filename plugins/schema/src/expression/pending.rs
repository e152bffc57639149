//! Keeps a game's expressions while its files are read, and resolves them all at the end.

use bevy::prelude::World;
use glyphstage_core::{Text, Value};

use super::data::Shape;
use super::names::Known;
use super::resolve::{Finding, Resolver, Written};
use super::template::ReadTemplates;
use super::{
    Assignment, Ast, Expression, Form, Functions, Interner, Kinds, Names, Operation, Site,
    SourceMap, Usage, Variable,
};
use crate::checks::CheckContext;
use crate::diagnostics::ErrorMessage;
use crate::reader::Reader;
use crate::rules::{Locals, RuleScope, Words};
use crate::symbols::SymbolKind;
use crate::syntax::{Span, SyntaxNode};

#[derive(Default)]
struct Pending {
    expressions: Vec<Entry>,
    writes: Vec<Write>,
}

struct Entry {
    expression: Expression,
    ast: Ast,
    site: Site,
}

/// A place that sets a variable. Both are indices of entries.
struct Write {
    variable: usize,
    /// A word of a game's own does not say what it writes.
    value: Option<usize>,
    operation: Operation,
}

impl RuleScope {
    /// Where an expression that is read now stands.
    pub(crate) fn site(self, reader: &mut Reader, usage: Usage, expected: Kinds) -> Site {
        Site {
            usage,
            expected,
            scope: self,
            locals: reader.data::<Locals>().visible(),
            scene: reader.scene.id.clone(),
            otherwise: None,
        }
    }

    /// Reads a value of one of the `expected` kinds. A string in it is an expression.
    pub fn expression(
        self,
        reader: &mut Reader,
        node: &SyntaxNode,
        expected: Kinds,
    ) -> Option<Expression> {
        let ast = self.ast(reader, node)?;
        let site = self.site(reader, Usage::Value, expected);
        Some(reader.defer(ast, site))
    }

    pub(crate) fn ast(self, reader: &mut Reader, node: &SyntaxNode) -> Option<Ast> {
        if node.name().is_some() {
            return Words::<Ast>::read(reader, self, node, "value").map(|call| call.data);
        }
        let form = match reader.shape(node)? {
            Shape::Scalar(value) => Form::Literal(value),
            Shape::String(text) => return Some(reader.parse_string(node.span, text)),
            Shape::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.ast(reader, item)).collect();
                Form::List(items.into_iter().collect::<Option<_>>()?)
            }
            Shape::Record(fields) => {
                let read = |(name, node)| Some((name, self.ast(reader, node)?));
                let fields: Vec<_> = fields.into_iter().map(read).collect();
                Form::Record(fields.into_iter().collect::<Option<_>>()?)
            }
        };
        Some(Ast::new(node.span, form))
    }

    /// Reads the string at a place as a variable that something of unknown kind is written to.
    pub fn variable(self, reader: &mut Reader, at: Span, text: &str) -> Variable {
        self.write(reader, at, text, Operation::Set, None)
    }

    /// Reads the value of an assignment, which is 1 if it is left out. Gives its entry's index too.
    pub(crate) fn assigned_value(
        self,
        reader: &mut Reader,
        at: Span,
        node: Option<&SyntaxNode>,
    ) -> Option<(Expression, usize)> {
        let ast = match node {
            Some(node) => self.ast(reader, node)?,
            None => Ast::new(at, Form::Literal(Value::Whole(1))),
        };
        let site = self.site(reader, Usage::Value, Kinds::ANY);
        let index = reader.data::<Pending>().expressions.len();
        Some((reader.defer(ast, site), index))
    }

    /// Reads a change to the variable that the string at a place names.
    pub(crate) fn assignment(
        self,
        reader: &mut Reader,
        (at, text): (Span, &str),
        operation: Operation,
        value: Option<(Expression, usize)>,
    ) -> Option<Assignment> {
        let (value, index) = value.unzip();
        Some(Assignment {
            variable: self.write(reader, at, text, operation, index),
            operation,
            value: value?,
        })
    }

    fn write(
        self,
        reader: &mut Reader,
        at: Span,
        text: &str,
        operation: Operation,
        value: Option<usize>,
    ) -> Variable {
        let ast = reader.parse_string(at, text);
        let site = self.site(reader, Usage::Variable, Kinds::ANY);
        let pending = reader.data::<Pending>();
        pending.writes.push(Write {
            variable: pending.expressions.len(),
            value,
            operation,
        });
        Variable(reader.defer(ast, site))
    }
}

impl Reader<'_> {
    /// The game's tables, by name.
    pub fn tables(&mut self) -> impl Iterator<Item = (&String, &Value)> {
        self.data::<Names>().tables.iter()
    }

    pub(super) fn source_map(&self, span: Span, text: &str) -> SourceMap {
        SourceMap::of_string(span, self.game.sources.text(span), text)
    }

    pub(crate) fn parse_string(&mut self, span: Span, text: &str) -> Ast {
        let map = self.source_map(span, text);
        Ast::of_string(text, &map, self.data::<Interner>())
    }

    /// An expression that is to be resolved once the whole game has been read.
    pub(crate) fn defer(&mut self, ast: Ast, site: Site) -> Expression {
        let source = self.game.sources.shared(ast.span.file);
        let expression = Expression::unresolved(source, ast.span);
        note_record_fields(&ast, self.data());
        note_literal_calls(&ast, self.data());
        self.data::<Pending>().expressions.push(Entry {
            expression: expression.clone(),
            ast,
            site,
        });
        expression
    }
}

/// A call of a function that is given a text outright. [`Reader::data`] has a `Vec` of all so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiteralCall {
    /// Where it is written.
    pub span: Span,
    /// The function's name.
    pub function: Text,
    /// Each argument that is such a text.
    pub texts: Vec<Option<Text>>,
}

fn note_literal_calls(ast: &Ast, calls: &mut Vec<LiteralCall>) {
    let literal = |argument: &Ast| match &argument.form {
        Form::Literal(Value::Text(text)) => Some(text.clone()),
        _ => None,
    };
    if let Form::Call(function, _, arguments) = &ast.form
        && arguments.iter().any(|it| literal(it).is_some())
    {
        calls.push(LiteralCall {
            span: ast.span,
            function: function.clone(),
            texts: arguments.iter().map(literal).collect(),
        });
    }
    ast.children()
        .for_each(|child| note_literal_calls(child, calls));
}

fn note_record_fields(ast: &Ast, names: &mut Names) {
    if let Form::Record(fields) = &ast.form {
        (names.record_fields).extend(fields.iter().map(|(name, _)| name.to_string()));
    }
    ast.children()
        .for_each(|child| note_record_fields(child, names));
}

pub(crate) fn resolve_all(reader: &mut Reader) {
    let Some(functions) = reader.world().get_resource::<Functions>() else {
        return;
    };
    let pending: Pending = std::mem::take(reader.data());
    let mut names = gather_names(reader);
    add_written_names(reader, &pending, functions, &mut names);
    add_written_kinds(&pending, functions, &mut names);

    let may_lack_names = reader.game.lost_game_file || reader.has_damage();
    for entry in &pending.expressions {
        if reader.is_full() {
            break;
        }
        let mut resolver = Resolver::new(&names, functions, &entry.site);
        entry.expression.settle(resolver.compile(&entry.ast));
        reader.scene.id.clone_from(&entry.site.scene);
        for (span, finding) in resolver.findings {
            if !(may_lack_names && matches!(finding, Finding::UnknownName(_))) {
                report(reader, entry.site.scope, span, finding);
            }
        }
    }
    reader.scene.id = None;
    for write in &pending.writes {
        check_operation(reader, &pending, write, functions, &names);
    }
    let templates = std::mem::take(reader.data::<ReadTemplates>());
    reader
        .game
        .settings
        .push(Box::new(move |world: &mut World| {
            world.insert_resource(names.clone());
            world.insert_resource(templates.to_resource());
        }));
}

/// What the files declare, and what components such as `Pickup` say that they set.
fn gather_names(reader: &mut Reader) -> Names {
    let mut names: Names = std::mem::take(reader.data());
    let provided = |reader: &Reader, kind| -> Vec<String> {
        let all = reader.game.symbols.of_kind(kind);
        all.filter(|(_, places)| places.iter().any(|place| place.role.provides()))
            .map(|(name, _)| name.to_owned())
            .collect()
    };
    names.ids.extend(provided(reader, SymbolKind::Actor));
    names.ids.extend(
        reader
            .game
            .scenes
            .values()
            .flat_map(|scene| scene.ids.iter().cloned()),
    );
    names.has_more_ids = !reader.game.built_in_rust.is_empty();
    for (kind, all) in [
        (SymbolKind::Variable, &mut names.variables),
        (SymbolKind::ActorVariable, &mut names.actor_variables),
    ] {
        for name in provided(reader, kind) {
            Known::entry(all, reader.intern(&name));
        }
    }
    names
        .record_fields
        .extend(["x", "y", "column", "row"].map(String::from));
    names
}

/// The game's variables come first, since one of those before a dot is no actor.
fn add_written_names(
    reader: &mut Reader,
    pending: &Pending,
    functions: &Functions,
    names: &mut Names,
) {
    for is_first_round in [true, false] {
        for write in &pending.writes {
            let entry = &pending.expressions[write.variable];
            match Resolver::new(names, functions, &entry.site).written_by(&entry.ast) {
                Written::Variable(name) => {
                    _ = Known::entry(&mut names.variables, reader.intern(name));
                }
                _ if is_first_round => {}
                Written::ActorVariable(name, id) => {
                    names.holders.entry(name.to_owned()).or_default().insert(id);
                    Known::entry(&mut names.actor_variables, reader.intern(name));
                }
                Written::Field(name) => _ = names.set_fields.insert(name.to_owned()),
                Written::Nothing => {}
            }
        }
    }
}

/// A variable can hold whatever is written to it. In working that out, all others can hold anything.
fn add_written_kinds(pending: &Pending, functions: &Functions, names: &mut Names) {
    let mut open = names.clone();
    for known in open
        .variables
        .values_mut()
        .chain(open.actor_variables.values_mut())
    {
        known.kinds = Kinds::ANY;
    }
    for write in &pending.writes {
        let entry = &pending.expressions[write.variable];
        let known = match Resolver::new(&open, functions, &entry.site).written_by(&entry.ast) {
            Written::Variable(name) => names.variables.get_mut(name),
            Written::ActorVariable(name, _) => names.actor_variables.get_mut(name),
            Written::Field(_) | Written::Nothing => None,
        };
        // To add to a declared variable never changes its kind.
        if let Some(known) = known
            && (write.operation == Operation::Set || known.declared == Kinds::default())
        {
            let value = write.value.map(|index| &pending.expressions[index]);
            known.kinds = known.kinds | value.map_or(Kinds::ANY, |it| it.kinds(&open, functions));
        }
    }
}

impl Entry {
    fn kinds(&self, names: &Names, functions: &Functions) -> Kinds {
        Resolver::new(names, functions, &self.site)
            .resolve(&self.ast)
            .kinds
    }
}

fn check_operation(
    reader: &mut Reader,
    pending: &Pending,
    write: &Write,
    functions: &Functions,
    names: &Names,
) {
    let (Some(operator), Some(value), false) =
        (write.operation.operator(), write.value, reader.is_full())
    else {
        return;
    };
    let value = &pending.expressions[value];
    let left = pending.expressions[write.variable].kinds(names, functions);
    let right = value.kinds(names, functions);
    if operator.result(left, right).is_none() {
        let message = ErrorMessage::new("wrong-type", operator.mismatch(left, right));
        reader.error(value.ast.span, message);
    }
}

fn report(reader: &mut Reader, scope: RuleScope, span: Span, finding: Finding) {
    match finding {
        Finding::Error(message) | Finding::UnknownName(message) => reader.error(span, message),
        Finding::Warning(message) => reader.warn(span, message),
        Finding::Symbol(kind, name, role) => reader.symbol(span, kind, &name, role),
        Finding::Target(target) => scope.check_target(reader, span, &target),
        Finding::Check(check, text) => {
            let node = SyntaxNode::unit(span);
            CheckContext::new(reader, &node, None).run(|context| check(&text, context));
        }
    }
}
