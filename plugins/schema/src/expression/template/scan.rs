//! Finds the fields of a template.

use super::format::Format;
use crate::expression::{Ast, Form, Interner, SourceMap};

/// Bounds the search for a field's end, so that a text of nothing but `{` takes linear time.
const MAX_FIELD_BYTES: usize = 1024;

pub(super) enum Piece<'t> {
    Literal(&'t str),
    Reserved(&'t str),
    /// With its braces.
    Field(&'t str, Ast, Format),
}

pub(super) fn pieces<'t>(
    text: &'t str,
    map: &SourceMap,
    is_reserved: fn(&str) -> bool,
    interner: &mut Interner,
) -> Vec<Piece<'t>> {
    let (mut pieces, mut unread) = (Vec::new(), 0);
    for (open, _) in text.match_indices('{') {
        if open < unread {
            continue;
        }
        let rest = &text[open + 1..text.floor_char_boundary(open + 1 + MAX_FIELD_BYTES)];
        let mut read = |length: usize| {
            let inside = &rest[..length];
            let (written, format) = Format::split(inside);
            if is_reserved(written) {
                return Piece::Reserved(inside);
            }
            let ast = Ast::of_string(written, &map.after(open + 1), interner);
            Piece::Field(&text[open..open + length + 2], ast, format)
        };
        // What does not parse is a field all the same if it is plain, since it may be a variable's name.
        let plain = rest
            .find(['{', '}'])
            .filter(|&end| end > 0 && rest[end..].starts_with('}'));
        let balanced = balanced_length(rest).filter(|&length| length > 0);
        let found = balanced
            .map(|length| (length, read(length)))
            .filter(|(length, piece)| Some(*length) == plain || piece.parses())
            .or_else(|| plain.map(|length| (length, read(length))));
        if let Some((length, piece)) = found {
            pieces.extend([Piece::Literal(&text[unread..open]), piece]);
            unread = open + length + 2;
        }
    }
    pieces.push(Piece::Literal(&text[unread..]));
    pieces
}

impl Piece<'_> {
    fn parses(&self) -> bool {
        matches!(self, Self::Field(_, ast, _) if matches!(ast.form, Form::Written(_, Ok(_))))
    }
}

/// How far it is to the brace that closes this one, past any in quotes or in records.
fn balanced_length(rest: &str) -> Option<usize> {
    let (mut depth, mut quote, mut bytes) = (0_usize, None, rest.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) => quote = Some(open).filter(|&open| open != byte),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') if depth == 0 => return Some(at),
            (None, b'}') => depth -= 1,
            (None, _) => {}
        }
    }
    None
}
