//! The glyphs of the embedded font, GNU Unifont, as data that a page can fetch.

use std::collections::BTreeMap;

pub(crate) const HEIGHT: usize = 16;
/// A glyph's record: its character and its width, and then its rows, each in two bytes.
const RECORD_BYTES: usize = 4 + 2 * HEIGHT;

/// The dots of one character. A row's lowest bit is its leftmost dot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dots {
    pub(crate) width: u16,
    pub(crate) rows: [u16; HEIGHT],
}

/// Some of the embedded font's glyphs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GlyphTable(pub(crate) BTreeMap<char, Dots>);

impl GlyphTable {
    /// The glyphs of those of these characters that the font has. In a page it has none.
    pub fn of(characters: impl IntoIterator<Item = char>) -> Self {
        Self(
            characters
                .into_iter()
                .filter_map(|it| Some((it, embedded(it)?)))
                .collect(),
        )
    }

    /// The table as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let words = self.0.iter().flat_map(|(&character, dots)| {
            [character as u16, dots.width].into_iter().chain(dots.rows)
        });
        words.flat_map(u16::to_le_bytes).collect()
    }

    /// Reads what [`Self::to_bytes`] gave, and leaves out what makes no glyph.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let glyph = |record: &[u8; RECORD_BYTES]| {
            let word =
                |index: usize| u16::from_le_bytes([record[2 * index], record[2 * index + 1]]);
            let dots = Dots {
                width: word(1),
                rows: std::array::from_fn(|row| word(2 + row)),
            };
            Some((char::from_u32(word(0).into())?, dots)).filter(|_| [8, 16].contains(&dots.width))
        };
        Self(bytes.as_chunks().0.iter().filter_map(glyph).collect())
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn embedded(character: char) -> Option<Dots> {
    let glyph = unifont::get_glyph(character)?;
    Some(Dots {
        width: glyph.get_width() as u16,
        rows: std::array::from_fn(|y| (0..16).map(|x| u16::from(glyph.get_pixel(x, y)) << x).sum()),
    })
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn embedded(_: char) -> Option<Dots> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_comes_back_from_its_file() {
        let table = GlyphTable::of("a─世\u{FFFD}".chars());
        assert_eq!(
            (table.0.len(), GlyphTable::from_bytes(&table.to_bytes())),
            (4, table)
        );
    }
}
