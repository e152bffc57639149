//! Lays a component that an actor writes over its prefab's, field by field.
//!
//! It is done on the text, since only the text says which fields were left out.

use crate::document::{Document, Entries, Fields, Piece, quietly};

/// Text made of pieces, each of which remembers where it came from.
#[derive(Default)]
pub(crate) struct Merged<'a> {
    pub(crate) text: String,
    sources: Vec<(usize, Piece<'a>)>,
}

type Pairs<'a> = Vec<(Piece<'a>, Piece<'a>)>;

impl<'a> Merged<'a> {
    pub(crate) fn of(base: Piece<'a>, over: Piece<'a>) -> Self {
        let mut merged = Self::default();
        merged.merge(base, over);
        merged
    }

    /// Where a part of the merged text was written, if that is in this document.
    pub(crate) fn source_of(&self, at: Piece, document: &Document) -> Option<Piece<'a>> {
        let offset = at.offset_in(&self.text)?;
        let &(start, Piece(source)) = self.sources.iter().rfind(|(start, _)| *start <= offset)?;
        let place = Piece(&source[source.floor_char_boundary(offset - start)..]);
        place.offset_in(document.text).map(|_| place)
    }

    fn push(&mut self, piece: Piece<'a>) {
        self.sources.push((self.text.len(), piece));
        self.text.push_str(piece.0);
    }

    fn merge(&mut self, base: Piece<'a>, over: Piece<'a>) {
        let is_alike = over.name().is_empty() || over.name() == base.name();
        let entries = |piece| quietly::<Entries>(piece).map(|entries| entries.0);
        if let Some((old, new)) = Fields::of(base).zip(Fields::of(over)).filter(|_| is_alike) {
            let named = if over.name().is_empty() { base } else { over };
            self.push(Piece(named.name()));
            if !(old.0.is_empty() && new.0.is_empty()) {
                self.join(['(', ')'], &old.0, &new.0);
            }
        } else if let Some((old, new)) = entries(base).zip(entries(over)) {
            self.join(['{', '}'], &old, &new);
        } else {
            self.push(over);
        }
    }

    fn join(&mut self, [open, close]: [char; 2], old: &Pairs<'a>, new: &Pairs<'a>) {
        let find = |pairs: &Pairs<'a>, key: Piece| {
            let found = pairs.iter().find(|(own, _)| own.0 == key.0);
            found.map(|&(_, value)| value)
        };
        self.text.push(open);
        let kept = old.iter().filter(|(key, _)| find(new, *key).is_none());
        for &(key, value) in kept.chain(new) {
            self.push(key);
            self.text.push(':');
            match find(old, key).filter(|_| find(new, key).is_some()) {
                Some(base) => self.merge(base, value),
                None => self.push(value),
            }
            self.text.push(',');
        }
        self.text.push(close);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_and_entries_merge_and_all_else_is_replaced() {
        for (base, over, expected) in [
            ("A(x: 1, y: 2)", "A(y: 3)", "A(x:1,y:3,)"),
            ("A(x: 1)", "A", "A(x:1,)"),
            ("A", "A", "A"),
            ("A(s: B(x: 1, y: 2))", "A(s: (y: 3))", "A(s:B(x:1,y:3,),)"),
            ("A(s: B(x: 1))", "A(s: C(y: 3))", "A(s:C(y: 3),)"),
            ("A(m: {1: 1, 2: 2})", "A(m: {2: 3})", "A(m:{1:1,2:3,},)"),
            (
                "A(v: (1, 2), l: [1, 2])",
                "A(v: (3, 4), l: [5])",
                "A(v:(3, 4),l:[5],)",
            ),
            ("A(Up)", "A(Down)", "A(Down)"),
        ] {
            assert_eq!(Merged::of(Piece(base), Piece(over)).text, expected);
        }
    }
}
