//! Reads values that are written out in full: first values, and `tables`.

use glyphstage_core::{Text, Value, Variables};

use super::lexer::is_name;
use super::names::{Known, Names};
use super::operators::{check_length, newly_nested};
use super::{Interner, Kinds};
use crate::diagnostics::ErrorMessage;
use crate::reader::Reader;
use crate::rules::{Target, Work};
use crate::symbols::{Role, SymbolKind};
use crate::syntax::{Span, SyntaxNode, SyntaxValue};

/// A node as a value, whose parts are still nodes.
pub(super) enum Shape<'n> {
    Scalar(Value),
    String(&'n str),
    List(&'n [SyntaxNode]),
    Record(Vec<(Text, &'n SyntaxNode)>),
}

impl Reader<'_> {
    /// The one copy of a text that all of the game shares.
    pub fn intern(&mut self, text: &str) -> Text {
        self.data::<Interner>().intern(text)
    }

    pub(super) fn shape<'n>(&mut self, node: &'n SyntaxNode) -> Option<Shape<'n>> {
        let mut fields = Vec::new();
        match (&node.value, node.name(), node.fields(), node.items()) {
            (SyntaxValue::Bool(is_set), ..) => return Some(Shape::Scalar((*is_set).into())),
            (SyntaxValue::Whole { .. }, ..) => {
                return self
                    .value(node)
                    .map(|whole| Shape::Scalar(Value::Whole(whole)));
            }
            (SyntaxValue::Decimal(..), ..) => {
                let is_finite = |number: &f64| number.is_finite();
                let number = self.checked(Some(node), is_finite, "a number must be finite")?;
                return Some(Shape::Scalar(number.into()));
            }
            (SyntaxValue::Char(character), ..) => {
                return Some(Shape::Scalar(character.to_string().into()));
            }
            (SyntaxValue::Text(text), ..) => return Some(Shape::String(text)),
            (SyntaxValue::List(items), ..) => return Some(Shape::List(items)),
            (SyntaxValue::Map(entries), ..) => {
                for (key, value) in entries.iter() {
                    let name: String = self.value(key)?;
                    fields.push((self.intern(&name), value));
                }
            }
            (_, None, Some(named), _) => {
                fields.extend(named.iter().map(|it| (self.intern(&it.name), &it.value)));
            }
            (_, None, _, Some(items)) => return Some(Shape::List(items)),
            _ => {
                let what = "a value: a number, a text, a list or a record";
                self.error(node.span, ErrorMessage::expected(what));
                return None;
            }
        }
        let names = fields.iter().map(|(name, _)| name.to_string());
        self.data::<Names>().record_fields.extend(names);
        Some(Shape::Record(fields))
    }

    /// Reads a value that is written out in full. A string in it is a text.
    pub fn constant(&mut self, node: &SyntaxNode) -> Option<Value> {
        let value = self.unlimited_constant(node)?;
        let value = newly_nested(value, &mut Work::allowing(u64::MAX));
        self.accept(
            node.span,
            value.map_err(|error| ErrorMessage::new("limit", error)),
        )
    }

    fn unlimited_constant(&mut self, node: &SyntaxNode) -> Option<Value> {
        Some(match self.shape(node)? {
            Shape::Scalar(value) => value,
            Shape::String(text) => {
                let verdict = check_length(text.len());
                self.accept(
                    node.span,
                    verdict.map_err(|error| ErrorMessage::new("limit", error)),
                )?;
                self.intern(text).into()
            }
            Shape::List(items) => {
                let items: Vec<_> = items.iter().map(|it| self.unlimited_constant(it)).collect();
                Value::list(items.into_iter().collect::<Option<Vec<_>>>()?)
            }
            Shape::Record(fields) => {
                let read = |(name, node)| Some((name, self.unlimited_constant(node)?));
                let fields: Vec<_> = fields.into_iter().map(read).collect();
                Value::record(fields.into_iter().collect::<Option<Vec<_>>>()?)
            }
        })
    }

    /// Whether `game.ron` declares a variable as a list of records.
    pub fn is_list_of_records(&mut self, variable: &str) -> bool {
        self.data::<Names>().record_lists.contains(variable)
    }

    /// Reads a map of first values that may have been left out, and declares its variables as a `kind`.
    pub fn variables(&mut self, map: Option<&SyntaxNode>, kind: SymbolKind) -> Variables {
        let is_valid = |name: &String| !name.is_empty() && !name.contains('.');
        let mut variables = Vec::new();
        for (key, value) in self.entries(map) {
            let name = self.checked(Some(key), is_valid, "a variable's name has no `.` in it");
            let value = self.constant(value);
            let Some(name) = name else { continue };
            match value {
                Some(value) => variables.push((key.span, name, value)),
                None => self.symbol(key.span, kind, &name, Role::Define),
            }
        }
        self.declare_variables(variables, kind)
    }

    /// Declares variables as a `kind`, each with its place and its first value.
    pub fn declare_variables(
        &mut self,
        written: impl IntoIterator<Item = (Span, String, Value)>,
        kind: SymbolKind,
    ) -> Variables {
        let mut variables = Vec::new();
        for (at, name, value) in written {
            self.symbol(at, kind, &name, Role::Define);
            let name = self.intern(&name);
            let names = self.data::<Names>();
            let holds_records = value
                .as_list()
                .is_some_and(|it| it.iter().any(|item| item.as_record().is_some()));
            if holds_records && kind == SymbolKind::Variable {
                names.record_lists.insert(name.to_string());
            }
            let all = match kind {
                SymbolKind::Variable => &mut names.variables,
                _ => &mut names.actor_variables,
            };
            let known = Known::entry(all, name.clone());
            known.declared = known.declared | Kinds::of(&value);
            known.kinds = known.declared;
            variables.push((name, value));
        }
        variables.into_iter().collect()
    }
}

/// Reads the `tables` of `game.ron`. A table that is a string is the path of its file.
pub(crate) fn read_tables(reader: &mut Reader, map: &SyntaxNode) {
    let is_valid = |name: &String| is_name(name) && matches!(Target::parse(name), Target::Id(_));
    let errors = reader.error_count();
    for (key, node) in reader.entries(Some(map)) {
        let rule = "a table's name has only letters, digits and `_`, and is no word of the rules";
        let name = reader.checked(Some(key), is_valid, rule);
        let tree = match node.as_text() {
            Some(path) => open(reader, node, path),
            None => Some(node.clone()),
        };
        let value = tree.and_then(|tree| reader.constant(&tree));
        let Some((name, value)) = name.zip(value) else {
            continue;
        };
        if reader.game.symbols.is_defined(SymbolKind::Variable, &name) {
            let cause = format_args!("`{name}` is a variable too, which would hide this table");
            reader.error(key.span, ErrorMessage::new("duplicate", cause));
        }
        reader.symbol(key.span, SymbolKind::Table, &name, Role::Define);
        reader.data::<Names>().tables.insert(name, value);
    }
    reader.game.lost_game_file |= reader.error_count() > errors;
}

fn open(reader: &mut Reader, node: &SyntaxNode, path: &str) -> Option<SyntaxNode> {
    let file = reader.files().read(path);
    let file = file.map_err(|error| ErrorMessage::new("file", format_args!("{path}: {error}")));
    reader.accept(node.span, file)?;
    reader.open_ron(path)
}
