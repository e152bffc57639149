//! Texts that compute in braces, as in `"{name} has {gold:>5} coins"`.

mod cache;
mod format;
mod scan;

use crate::rules::RuleOwner;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Value, Variables, escape_markup};

use super::code::Op;
use super::operators::check_length;
use super::{Ast, Expression, Interner, Kinds, RuleResult, SourceMap, Usage, resolve};
use crate::diagnostics::Source;
use crate::reader::Reader;
use crate::rules::{Locals, RuleContext, RuleScope};
use crate::syntax::{FileId, Span};
pub(super) use cache::ReadTemplates;
pub use cache::{Templates, TextUse};
use format::Format;
pub(super) use format::show;
use scan::Piece;

/// A text with fields in braces.
#[derive(Clone, Debug, Default)]
pub struct Template(Arc<[Part]>);

/// A stretch of a [`Template`].
#[derive(Clone, Debug)]
pub enum Part {
    /// Text as it is written.
    Literal(String),
    /// What is in braces that mean something to the word or the component, such as `key:confirm`.
    Reserved(String),
    /// An expression to show.
    Field(TemplateField),
}

/// One pair of braces in a [`Template`].
#[derive(Clone, Debug)]
pub struct TemplateField {
    /// What it shows.
    pub expression: Expression,
    /// The field as it is written, with its braces.
    pub written: String,
    format: Format,
}

impl TemplateField {
    /// Whether the braces hold no valid expression, and so stay as text.
    pub fn is_text(&self) -> bool {
        matches!(self.expression.compiled().code.op, Op::Invalid)
    }

    /// Whether the braces may be art, as in the glyph `{o}`: they name nothing that the game has.
    pub fn may_be_art(&self, world: &World) -> bool {
        let variables = world.resource::<Variables>();
        self.expression.compiled().is_doubtful
            && !self
                .expression
                .reads_variable(&|name| variables.contains(name))
    }

    /// Whether its value is markup, as `{line:markup}` asks. Otherwise it is plain text.
    pub fn is_markup(&self) -> bool {
        self.format.is_markup
    }

    /// A value with this field's width and decimals.
    pub fn show(&self, value: &Value, world: &World) -> RuleResult<String> {
        (self.format.apply(value, world)).map_err(|error| self.expression.locate(error))
    }
}

impl Template {
    /// Whether a field, without its braces, asks for an action's control.
    pub fn is_key(field: &str) -> bool {
        field.starts_with("key:")
    }

    /// Reads the string at a place in a rule. `is_reserved` picks the fields that are no expressions.
    pub fn read(
        reader: &mut Reader,
        scope: RuleScope,
        (at, text): (Span, &str),
        is_reserved: fn(&str) -> bool,
    ) -> Self {
        Self::read_as(reader, scope, (at, text), is_reserved, Usage::Text)
    }

    fn read_as(
        reader: &mut Reader,
        scope: RuleScope,
        (at, text): (Span, &str),
        is_reserved: fn(&str) -> bool,
        usage: Usage,
    ) -> Self {
        let map = reader.source_map(at, text);
        let pieces = scan::pieces(text, &map, is_reserved, reader.data::<Interner>());
        let site = scope.site(reader, usage, Kinds::ANY);
        Self::of(pieces, |ast| reader.defer(ast, site.clone()))
    }

    /// Reads a text that no file of the game has.
    fn in_play(world: &World, text: &str, locals: &Locals) -> Self {
        let source = Arc::new(Source::new("a text from Rust", text));
        let map = SourceMap::plain(Span::new(FileId::default(), 0..text.len()));
        let pieces = scan::pieces(text, &map, Self::is_key, &mut Interner::default());
        Self::of(pieces, |ast| {
            let expression = Expression::unresolved(source.clone(), ast.span);
            expression
                .settle(resolve::in_play(world, &ast, (Usage::Shown, RuleOwner::Actor), locals).0);
            expression
        })
    }

    fn of(pieces: Vec<Piece>, mut read: impl FnMut(Ast) -> Expression) -> Self {
        let part = |piece| match piece {
            Piece::Literal(text) => Part::Literal(text.to_owned()),
            Piece::Reserved(text) => Part::Reserved(text.to_owned()),
            Piece::Field(written, ast, format) => Part::Field(TemplateField {
                expression: read(ast),
                written: written.to_owned(),
                format,
            }),
        };
        Self(pieces.into_iter().map(part).collect())
    }

    /// Whether a string has fields, and whether one of those can be worked out only by its rule.
    pub(crate) fn survey(reader: &mut Reader, text: &str) -> (bool, bool) {
        let locals = reader.data::<Locals>().visible();
        let needs_rule = |name: &str| name == "other" || locals.iter().any(|(it, _)| &**it == name);
        let map = SourceMap::plain(Span::default());
        let pieces = scan::pieces(text, &map, Self::is_key, reader.data::<Interner>());
        let mut fields = pieces.iter().filter_map(|piece| match piece {
            Piece::Field(_, ast, _) => Some(ast),
            _ => None,
        });
        (
            fields.clone().next().is_some(),
            fields.any(|ast| ast.mentions(&needs_rule)),
        )
    }

    /// Other words round the same fields, as a translation has them.
    #[must_use]
    pub fn reworded(&self, text: &str) -> Self {
        let written = |part: &Part| match part {
            Part::Literal(_) => None,
            Part::Reserved(inside) => Some(format!("{{{inside}}}")),
            Part::Field(field) => Some(field.written.clone()),
        };
        let fields: Vec<_> = self
            .0
            .iter()
            .filter_map(|part| Some((written(part)?, part)))
            .collect();
        let (mut parts, mut unread) = (Vec::new(), 0);
        for (open, _) in text.match_indices('{') {
            let found = fields
                .iter()
                .find(|(written, _)| text[open..].starts_with(written));
            if let Some((written, part)) = found.filter(|_| open >= unread) {
                parts.extend([
                    Part::Literal(text[unread..open].to_owned()),
                    Part::clone(part),
                ]);
                unread = open + written.len();
            }
        }
        parts.push(Part::Literal(text[unread..].to_owned()));
        Self(parts.into())
    }

    /// The parts in order.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// Whether it has an expression in it.
    pub fn has_fields(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Field(_)))
    }

    /// The markup, with the text that `value_of` gives for each field. A field for which it gives
    /// `None` stays as it is written, and so do the reserved ones.
    pub fn fill_markup<E>(
        &self,
        mut value_of: impl FnMut(&TemplateField) -> Result<Option<String>, E>,
    ) -> Result<String, E> {
        let (mut markup, mut is_open) = (String::new(), false);
        for part in self.parts() {
            match part {
                Part::Literal(text) => {
                    let last = text.rfind(['{', '}', '<', '>', '\x1b']);
                    is_open = last.map_or(is_open, |last| !text[last..].starts_with(['}', '>']));
                    markup.push_str(text);
                }
                Part::Reserved(text) => markup.extend(["{", text, "}"]),
                Part::Field(field) => match value_of(field)? {
                    None => markup.push_str(&field.written),
                    // The result may be read as a template again, where the value's braces must not compute.
                    Some(value) if field.is_markup() => {
                        markup.push_str(&value.replace('{', &escape_markup("{")));
                    }
                    Some(value) => {
                        // An empty pair of tags keeps the value from completing an open brace or tag.
                        if is_open {
                            markup.push_str("<info></>");
                        }
                        markup.push_str(&escape_markup(&value));
                    }
                },
            }
        }
        Ok(markup)
    }
}

/// Templates.
impl RuleContext<'_> {
    fn field(&mut self, field: &TemplateField) -> RuleResult<Option<String>> {
        if field.is_text() {
            return Ok(None);
        }
        let value = self.value(&field.expression)?;
        let text = field.show(&value, self.world())?;
        self.work().spend_on_items(text.len())?;
        Ok(Some(text))
    }

    /// A template as markup. Its values stay plain text, whatever they hold.
    pub fn markup(&mut self, template: &Template) -> RuleResult<String> {
        template.fill_markup(|field| self.field(field))
    }

    /// A template as plain text, such as a scene's ID. Reserved fields stay as they are written.
    pub fn text(&mut self, template: &Template) -> RuleResult<String> {
        let mut text = String::new();
        for part in template.parts() {
            match part {
                Part::Literal(literal) => text.push_str(literal),
                Part::Reserved(name) => text.extend(["{", name, "}"]),
                Part::Field(field) => {
                    text.push_str(self.field(field)?.as_ref().unwrap_or(&field.written));
                }
            }
        }
        check_length(text.len())?;
        Ok(text)
    }
}
