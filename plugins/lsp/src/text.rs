//! Places in a text as the protocol counts them, and what is written at one.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glyphstage_schema::Source;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

/// A line from 0, and a column from 0 in units of UTF-16.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Position {
    line: usize,
    character: usize,
}

impl Position {
    /// The byte offset. A column past the end of its line counts as that end.
    pub(crate) fn offset_in(self, text: &str) -> usize {
        let lines = text.split_inclusive('\n').take(self.line);
        let (mut offset, mut column) = (lines.map(str::len).sum::<usize>(), 0);
        for character in text[offset..].chars().take_while(|&it| it != '\n') {
            column += character.len_utf16();
            if column > self.character {
                break;
            }
            offset += character.len_utf8();
        }
        offset
    }
}

pub(crate) fn range_of(source: &Source, bytes: Range<usize>) -> Value {
    let position = |offset| {
        let offset = source.text().floor_char_boundary(offset);
        let (line, start) = source.line_of(offset);
        json!({"line": line - 1, "character": source.text()[start..offset].encode_utf16().count()})
    };
    json!({"start": position(bytes.start), "end": position(bytes.end)})
}

pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let path = percent_decode_str(&rest[rest.find('/')?..])
        .decode_utf8()
        .ok()?;
    // A drive's letter follows the first slash.
    Some(path[usize::from(cfg!(windows))..].into())
}

pub(crate) fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    let path = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    format!(
        "file:///{}",
        utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
    )
}

pub(crate) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The letters, digits and underscores round an offset.
pub(crate) fn word_at(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].trim_end_matches(is_in_word).len();
    start..text.len() - text[offset..].trim_start_matches(is_in_word).len()
}

/// What an offset lies in.
pub(crate) enum Context {
    Code,
    Comment,
    /// A string, whose text begins at this offset.
    Text(usize),
}

/// This reads only up to the offset, so what follows can be broken in any way.
pub(crate) fn context_at(text: &str, offset: usize) -> Context {
    let (text, mut at) = (&text[..offset], 0);
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        let hashes = rest
            .strip_prefix('r')
            .map(|it| &it[..it.len() - it.trim_start_matches('#').len()]);
        let raw = hashes.filter(|hashes| rest[1 + hashes.len()..].starts_with('"'));
        let (opening, closing, has_escapes) = match (next, raw) {
            (_, Some(hashes)) => (2 + hashes.len(), format!("\"{hashes}"), false),
            ('"' | '\'', _) => (1, next.to_string(), true),
            _ if rest.starts_with("//") => (2, "\n".into(), false),
            _ if rest.starts_with("/*") => (2, "*/".into(), false),
            _ => {
                at += next.len_utf8();
                continue;
            }
        };
        let start = at + opening;
        let is_escaped = |end: usize| {
            let before = &text[start..start + end];
            has_escapes && (before.len() - before.trim_end_matches('\\').len()) % 2 == 1
        };
        let mut ends = text[start..].match_indices(&closing).map(|(end, _)| end);
        match ends.find(|&end| !is_escaped(end)) {
            Some(end) => at = start + end + closing.len(),
            None if matches!(next, '"' | 'r') => return Context::Text(start),
            None => return Context::Comment,
        }
    }
    Context::Code
}

/// The offsets at which a word stands in a text, and is no part of a longer one.
pub(crate) fn whole_words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let stands_alone = move |&at: &usize| {
        !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
    };
    text.match_indices(word)
        .map(|(at, _)| at)
        .filter(stands_alone)
}
