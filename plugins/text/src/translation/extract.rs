//! Gathers the texts of a game that is being read.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use glyphstage_core::Value;
use glyphstage_schema::{ErrorMessage, LiteralCall, Reader, Span, SyntaxNode};

use super::catalog::key;

/// One thing to translate.
#[derive(Clone, Default)]
pub(super) struct Message {
    pub(super) context: Option<String>,
    pub(super) id: String,
    pub(super) plural: Option<String>,
    /// Files and lines. A text from Rust has none.
    pub(super) places: BTreeSet<(String, usize)>,
}

#[derive(Resource, Default)]
pub(super) struct RustTexts(pub(super) BTreeSet<&'static str>);

#[derive(Default)]
struct Found {
    texts: BTreeSet<(Span, String)>,
    table_fields: Vec<(Span, String)>,
}

/// Offers a template for translation, unless it has no letters but in its fields and tags.
pub(crate) fn note_text(reader: &mut Reader, at: Span, text: &str) {
    if split(text).1 {
        reader.data::<Found>().texts.insert((at, text.to_owned()));
    }
}

/// The fields and the tags of a template, sorted, and whether it has any letters besides.
pub(super) fn split(text: &str) -> (Vec<&str>, bool) {
    let (mut marks, mut has_letters, mut rest) = (Vec::new(), false, text);
    while let Some(first) = rest.chars().next() {
        let mut depth = 0;
        let closes = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        };
        let end = match first {
            '{' => rest[..rest.floor_char_boundary(1026)].find(closes),
            '<' => rest[..rest.floor_char_boundary(256)]
                .find('>')
                .filter(|&end| !rest[..end].contains(' ')),
            _ => None,
        };
        has_letters |= first.is_alphabetic();
        let (part, after) = rest.split_at(end.map_or(first.len_utf8(), |end| end + 1));
        marks.extend(end.map(|_| part));
        rest = after;
    }
    marks.sort_unstable();
    (marks, has_letters)
}

/// Reads `translated`: the fields of tables that hold words.
pub(super) fn table_fields(reader: &mut Reader, list: &SyntaxNode) {
    for node in reader.list(Some(list)) {
        if let Some(name) = reader.value(node) {
            reader.data::<Found>().table_fields.push((node.span, name));
        }
    }
}

fn gather_field(value: &Value, field: &str, is_within: bool, texts: &mut Vec<String>) {
    match value {
        Value::Text(text) if is_within && !text.is_empty() => texts.push(text.to_string()),
        Value::Record(record) => {
            for (name, value) in record.iter() {
                gather_field(value, field, is_within || &**name == field, texts);
            }
        }
        _ => {
            for item in value.as_list().unwrap_or_default() {
                gather_field(item, field, is_within, texts);
            }
        }
    }
}

/// All that the game has to translate, in the order of its files, with what Rust shows last.
pub(super) fn messages(reader: &mut Reader) -> Vec<Message> {
    let Found {
        texts,
        table_fields,
    } = std::mem::take(reader.data());
    let plain = |id| Message { id, ..default() };
    let mut found: Vec<_> = texts.into_iter().map(|(at, id)| (at, plain(id))).collect();
    for (at, field) in table_fields {
        let mut texts = Vec::new();
        for (name, table) in reader.tables() {
            gather_field(table, &field, *name == field, &mut texts);
        }
        if texts.is_empty() && !reader.game.lost_game_file {
            let cause = format_args!("no table has a text in a field `{field}`");
            reader.error(at, ErrorMessage::new("unknown-field", cause));
        }
        found.extend(texts.into_iter().map(|id| (at, plain(id))));
    }
    for call in reader.data::<Vec<LiteralCall>>().iter() {
        let text = |index: usize| Some(call.texts.get(index)?.as_ref()?.to_string());
        let (id, context, plural) = match &*call.function {
            "translate" => (text(0), text(1), None),
            "plural" => (text(1), None, text(2)),
            _ => continue,
        };
        let id = id.filter(|id| !id.is_empty());
        found.extend(id.map(|id| {
            (
                call.span,
                Message {
                    context,
                    plural,
                    ..plain(id)
                },
            )
        }));
    }
    let folder = reader.files().display("");
    let mut all = BTreeMap::<String, Message>::new();
    for (at, message) in found {
        let source = &reader.game.sources[at.file];
        let file = source.name().strip_prefix(&folder).unwrap_or(source.name());
        let file = file.trim_start_matches(['/', '\\']).replace('\\', "/");
        let plural = message.plural.clone();
        let own = all
            .entry(key(message.context.as_deref(), &message.id))
            .or_insert(message);
        own.plural = own.plural.take().or(plural);
        own.places
            .insert((file, source.line_of(at.range().start).0));
    }
    for &id in &reader.world().resource::<RustTexts>().0 {
        all.entry(id.to_owned())
            .or_insert_with(|| plain(id.to_owned()));
    }
    let mut all: Vec<_> = all.into_values().collect();
    all.sort_by_cached_key(|it| (it.places.is_empty(), it.places.first().cloned()));
    all
}
