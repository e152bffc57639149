//! A tree such as `Motion(speed: "30 + level")`, some of whose strings are worked out in play.
//!
//! Only the type that the tree is read as can tell an expression from a text, so the tree is tried
//! on that type: a string that it refuses is an expression.

use std::sync::Arc;

use glyphstage_core::{Text, Value, escape_markup};

use super::arguments::RuleScope;
use super::context::RuleContext;
use crate::de::ValueError;
use crate::diagnostics::ErrorMessage;
use crate::expression::{
    Expression, Form, Kinds, RuleResult, Template, Usage, absent, point_value,
};
use crate::reader::Reader;
use crate::syntax::{Body, Field, Span, SyntaxNode, SyntaxValue};

/// How many ways there are to write a value; see [`write()`].
const SPELLINGS: usize = 4;
/// The most fields that can be computed, since the tree is tried again for each.
const MAX_FIELDS: usize = 256;

#[derive(Debug)]
pub(crate) struct ComputedTree {
    node: SyntaxNode,
    /// The tree without the fields that have holes, unless all of it is one.
    fixed_part: Option<SyntaxNode>,
    holes: Vec<(Span, Hole)>,
}

#[derive(Debug)]
enum Hole {
    Value(Expression),
    /// A list whose texts the component shows as markup.
    ShownList(Expression),
    Text(Template),
    Markup(Template),
}

/// A tree with the values of its holes.
pub(crate) struct FilledTree<'t> {
    node: &'t SyntaxNode,
    values: Vec<(Span, Value)>,
}

impl ComputedTree {
    pub(crate) fn new(node: &SyntaxNode) -> Self {
        Self {
            node: node.clone(),
            fixed_part: Some(node.clone()),
            holes: Vec::new(),
        }
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.holes.is_empty()
    }

    pub(crate) fn fixed_part(&self) -> Option<&SyntaxNode> {
        self.fixed_part.as_ref()
    }

    /// Makes holes of the strings that `probe` refuses, and of the others in the same field.
    pub(crate) fn find_expressions(
        &mut self,
        reader: &mut Reader,
        scope: RuleScope,
        probe: &dyn Fn(&SyntaxNode) -> Result<(), ValueError>,
    ) {
        for _ in 0..MAX_FIELDS {
            let Some((tree, Err(error))) = self.fixed_part.as_ref().map(|it| (it, probe(it)))
            else {
                return;
            };
            let refused = find(tree, error.span).filter(|it| !has_named_fields(it));
            if error.is_incomplete() || refused.is_none_or(|it| strings(it).is_empty()) {
                return;
            }
            let field = field_round(tree, error.span).unwrap_or(tree).clone();
            for string in strings(&field) {
                let Some(hole) = read_hole(reader, scope, string, &error.message) else {
                    return;
                };
                self.holes.push((string.span, hole));
            }
            self.drop_field(field.span);
        }
    }

    /// Makes holes of the texts with fields in braces, but for those that are `shown` as they are
    /// in every picture and can be.
    pub(crate) fn find_templates(
        &mut self,
        reader: &mut Reader,
        scope: RuleScope,
        shown: &[String],
    ) {
        let Some(tree) = self.fixed_part.clone() else {
            return;
        };
        for string in strings(&tree) {
            let text = string.as_text().unwrap_or_default();
            let (has_fields, needs_rule) = Template::survey(reader, text);
            let is_shown = shown.iter().any(|it| it == text);
            if has_fields && (needs_rule || !is_shown) {
                let template = Template::read(reader, scope, (string.span, text), Template::is_key);
                let hole = if is_shown {
                    Hole::Markup(template)
                } else {
                    Hole::Text(template)
                };
                self.holes.push((string.span, hole));
                self.drop_field(field_round(&tree, string.span).unwrap_or(&tree).span);
            }
        }
    }

    /// Notes the expressions that give lists of markup. `shown_by` gives the texts that a tree shows.
    pub(crate) fn find_shown_lists(
        &mut self,
        mut shown_by: impl FnMut(&SyntaxNode) -> Vec<String>,
    ) {
        const MARK: &str = "\u{1}";
        for (span, hole) in &mut self.holes {
            let marked = |node: &SyntaxNode| {
                (node.span == *span).then(|| write(&Value::list([MARK]), *span, 0))
            };
            if let Hole::Value(expression) = hole
                && shown_by(&rebuild(&self.node, &marked, None))
                    .iter()
                    .any(|it| it == MARK)
            {
                *hole = Hole::ShownList(expression.clone());
            }
        }
    }

    fn drop_field(&mut self, value: Span) {
        let tree = self.fixed_part.take().filter(|tree| tree.span != value);
        self.fixed_part = tree.map(|tree| rebuild(&tree, &|_| None, Some(value)));
    }

    pub(crate) fn fill(&self, context: &mut RuleContext) -> RuleResult<FilledTree<'_>> {
        let mut values = Vec::new();
        for (span, hole) in &self.holes {
            let value = match hole {
                Hole::Value(expression) => match context.value(expression)? {
                    actor @ Value::Actor(_) => {
                        let place = context.scope(false).place_of(&actor)?;
                        point_value(place.ok_or_else(|| expression.locate(absent()))?.1)
                    }
                    value => value,
                },
                Hole::ShownList(expression) => {
                    let list = context.value(expression)?;
                    let literal = |item: &Value| {
                        item.as_text()
                            .map_or(item.clone(), |it| escape_markup(it).into())
                    };
                    list.as_list()
                        .map_or(list.clone(), |items| Value::list(items.iter().map(literal)))
                }
                Hole::Text(template) => context.text(template)?.into(),
                Hole::Markup(template) => context.markup(template)?.into(),
            };
            context.work().spend(value.size() as u64)?;
            values.push((*span, value));
        }
        Ok(FilledTree {
            node: &self.node,
            values,
        })
    }
}

fn read_hole(
    reader: &mut Reader,
    scope: RuleScope,
    string: &SyntaxNode,
    refusal: &ErrorMessage,
) -> Option<Hole> {
    let text = string.as_text()?;
    let ast = reader.parse_string(string.span, text);
    let parses = matches!(ast.form, Form::Written(_, Ok(_)));
    if !parses && Template::survey(reader, text).0 {
        return Some(Hole::Text(Template::read(
            reader,
            scope,
            (string.span, text),
            |_| false,
        )));
    }
    // It is a misspelt colour, and no tag.
    if text.starts_with('#') && !text.contains('.') {
        return None;
    }
    let mut site = scope.site(reader, Usage::Strict, Kinds::ANY);
    site.otherwise = Some(refusal.clone()).filter(|_| !text.contains(' '));
    Some(Hole::Value(reader.defer(ast, site)))
}

impl FilledTree<'_> {
    /// Reads the tree. A value that is refused is written in its next way, such as 1 as `true`.
    pub(crate) fn read<T>(
        &self,
        mut read: impl FnMut(&SyntaxNode) -> Result<T, ValueError>,
    ) -> Result<T, ValueError> {
        let (mut spellings, mut first_error) = (vec![0; self.values.len()], None);
        let hole_at = |span| self.values.iter().position(|(at, _)| *at == span);
        loop {
            let fill = |node: &SyntaxNode| {
                let hole = hole_at(node.span).filter(|_| node.as_text().is_some())?;
                Some(write(&self.values[hole].1, node.span, spellings[hole]))
            };
            let error = match read(&rebuild(self.node, &fill, None)) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let Some(hole) = hole_at(error.span) else {
                return Err(error);
            };
            if spellings[hole] == 0 {
                first_error = Some(error.clone());
            }
            spellings[hole] += 1;
            if spellings[hole] == SPELLINGS {
                return Err(first_error.unwrap_or(error));
            }
        }
    }
}

/// A value as RON. Spelling 0 is the plain one, and the others suit switches, names, vectors, maps and places.
fn write(value: &Value, span: Span, spelling: usize) -> SyntaxNode {
    let part = |value: &Value| write(value, span, 0);
    let tuple = |items| SyntaxNode::group(span, None, Body::Items(items));
    let value = match (value, spelling) {
        (Value::Whole(number), 1) => SyntaxValue::Bool(*number != 0),
        (Value::Decimal(number), _) if spelling == 0 || value.as_whole().is_none() => {
            SyntaxValue::Decimal(*number, *number as f32)
        }
        (Value::Whole(_) | Value::Decimal(_), _) => {
            let number = value.as_whole().unwrap_or_default();
            SyntaxValue::Whole {
                magnitude: number.unsigned_abs(),
                is_negative: number < 0,
            }
        }
        (Value::Text(text), 1) => {
            let (first, rest) = text.split_at(text.ceil_char_boundary(1));
            let name = first.to_uppercase() + rest;
            return SyntaxNode::group(span, Some(name.into()), Body::Fields(Arc::default()));
        }
        (Value::Text(text), _) => match text.parse() {
            Ok(character) if spelling == 2 => SyntaxValue::Char(character),
            _ => SyntaxValue::Text((**text).into()),
        },
        (Value::List(items), 1) if !items.is_empty() => {
            return tuple(items.iter().map(part).collect());
        }
        (Value::List(items), _) => SyntaxValue::List(
            items
                .iter()
                .map(|it| write(it, span, [0, 0, 1, 3][spelling]))
                .collect(),
        ),
        (Value::Record(record), 0) => {
            let field = |(name, value): (&Text, _)| Field {
                name: (**name).into(),
                name_span: span,
                value: part(value),
            };
            return SyntaxNode::group(span, None, Body::Fields(record.iter().map(field).collect()));
        }
        (Value::Record(record), 3) => {
            let is_point = record.get("x").is_some();
            let (name, fields) = if is_point {
                ("At", ["x", "y"])
            } else {
                ("Tile", ["column", "row"])
            };
            let numbers = fields.map(|it| part(record.get(it).unwrap_or(value)));
            return SyntaxNode::group(span, Some(name.into()), Body::Items(numbers.into()));
        }
        (Value::Record(record), _) => match (record.get("x"), record.get("y"), spelling) {
            (Some(x), Some(y), 1) => return tuple([part(x), part(y)].into()),
            _ => SyntaxValue::Map(
                record
                    .iter()
                    .map(|(name, it)| (part(&name.clone().into()), part(it)))
                    .collect(),
            ),
        },
        (Value::Actor(_), _) => SyntaxValue::Invalid,
    };
    SyntaxNode { span, value }
}

/// A copy with the nodes that `replace` gives, and without the field whose value is at `dropped`.
fn rebuild(
    node: &SyntaxNode,
    replace: &dyn Fn(&SyntaxNode) -> Option<SyntaxNode>,
    dropped: Option<Span>,
) -> SyntaxNode {
    let copy = |node: &SyntaxNode| rebuild(node, replace, dropped);
    if let Some(replacement) = replace(node) {
        return replacement;
    }
    let value = match &node.value {
        SyntaxValue::List(items) => SyntaxValue::List(items.iter().map(copy).collect()),
        SyntaxValue::Map(entries) => SyntaxValue::Map(
            entries
                .iter()
                .map(|(key, it)| (copy(key), copy(it)))
                .collect(),
        ),
        SyntaxValue::Group(group) => {
            let body = match &group.body {
                Body::Items(items) => Body::Items(items.iter().map(copy).collect()),
                Body::Fields(fields) => {
                    let kept = fields.iter().filter(|it| Some(it.value.span) != dropped);
                    let copy_field = |field: &Field| Field {
                        value: copy(&field.value),
                        ..field.clone()
                    };
                    Body::Fields(kept.map(copy_field).collect())
                }
            };
            return SyntaxNode::group(node.span, group.name.clone(), body);
        }
        other => other.clone(),
    };
    SyntaxNode {
        span: node.span,
        value,
    }
}

fn find(node: &SyntaxNode, span: Span) -> Option<&SyntaxNode> {
    let inner = node.children().find(|child| child.span.contains(span));
    inner
        .and_then(|child| find(child, span))
        .or((node.span == span).then_some(node))
}

/// The value of the innermost named field that a place is in.
fn field_round(node: &SyntaxNode, span: Span) -> Option<&SyntaxNode> {
    let child = node.children().find(|child| child.span.contains(span))?;
    let is_named = node.fields().is_some_and(|fields| !fields.is_empty());
    field_round(child, span).or(is_named.then_some(child))
}

fn has_named_fields(node: &SyntaxNode) -> bool {
    node.fields().is_some_and(|fields| !fields.is_empty()) || node.children().any(has_named_fields)
}

fn strings(node: &SyntaxNode) -> Vec<&SyntaxNode> {
    match node.as_text() {
        Some(_) => vec![node],
        None => node.children().flat_map(strings).collect(),
    }
}
