//! Text with colour markup.

use bevy::prelude::*;
use unicode_segmentation::UnicodeSegmentation;

use crate::markup::MarkupParser;
use crate::{Cell, CellColor, CellStyle, MarkupError};

/// Rows of styled graphemes.
///
/// Markup nests, and `</>` closes the innermost tag: `<fg=red;bg=#112233;options=bold>…</>`.
/// A terminal's SGR colour sequences work too. Anything else stays as text.
#[derive(Clone, Debug, Default)]
pub struct StyledText {
    rows: Vec<Vec<Cell>>,
    parser: MarkupParser,
}

impl PartialEq for StyledText {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl Eq for StyledText {}

impl std::hash::Hash for StyledText {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.rows.hash(state);
    }
}

impl StyledText {
    /// Reads text with markup.
    pub fn parse(markup: &str) -> Self {
        let mut text = Self::default();
        text.push_markup(markup);
        text
    }

    /// Takes text that is never read as markup, such as a player's name.
    pub fn plain(text: &str) -> Self {
        let mut styled = Self::default();
        styled.push_plain(text);
        styled
    }

    /// Fails if the markup has a malformed tag or colour sequence, which [`Self::parse`] leaves as text.
    pub fn check(markup: &str) -> Result<(), MarkupError> {
        Self::parse(markup).parser.error.map_or(Ok(()), Err)
    }

    /// Adds text with markup. Tags that stay open apply to what is added next.
    pub fn push_markup(&mut self, markup: &str) {
        let mut unread = 0;
        for (start, _) in markup.match_indices(['<', '\x1b']) {
            let style = self.parser.style;
            if start >= unread
                && let Some(length) = self.parser.apply_code(&markup[start..])
            {
                self.push(&markup[unread..start], style);
                unread = start + length;
            }
        }
        self.push_plain(&markup[unread..]);
    }

    /// Adds text that is never read as markup.
    pub fn push_plain(&mut self, text: &str) {
        self.push(text, self.parser.style);
    }

    /// Markup that shows `text` literally, such as a player's name within a message.
    pub fn escape(text: &str) -> String {
        glyphstage_core::escape_markup(text)
    }

    /// Blends the colours towards the default background, which they reach at an opacity of 0.
    #[must_use]
    pub fn faded(mut self, opacity: f32) -> Self {
        for cell in self.rows.iter_mut().flatten() {
            cell.style = cell.style.faded(CellColor::Default, 1.0 - opacity);
        }
        self
    }

    /// Each grapheme, row by row, to restyle or replace.
    pub fn cells_mut(&mut self) -> impl Iterator<Item = &mut Cell> {
        self.rows.iter_mut().flatten()
    }

    /// The text with no styles, and a line feed between its rows.
    pub fn to_plain(&self) -> String {
        let rows: Vec<String> = self
            .rows()
            .map(|row| row.iter().map(Cell::symbol).collect())
            .collect();
        rows.join("\n")
    }

    /// The graphemes, row by row.
    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.rows.iter().map(Vec::as_slice)
    }

    /// The columns of the widest row, and the number of rows.
    pub fn size(&self) -> IVec2 {
        let width = self.rows().map(columns).max();
        ivec2(width.unwrap_or(0) as i32, self.rows.len() as i32)
    }

    /// Text of these graphemes, row by row.
    pub fn from_rows(rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self {
            rows: rows.into_iter().collect(),
            parser: MarkupParser::default(),
        }
    }

    fn push(&mut self, text: &str, style: CellStyle) {
        for grapheme in text.graphemes(true) {
            if self.rows.is_empty() {
                self.rows.push(Vec::new());
            }
            if matches!(grapheme, "\n" | "\r\n") {
                self.rows.push(Vec::new());
            } else if let Some(row) = self.rows.last_mut() {
                row.push(Cell::of_grapheme(grapheme, style));
            }
        }
    }
}

pub(crate) fn columns(row: &[Cell]) -> usize {
    row.iter().map(Cell::width).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_grapheme_keeps_its_footprint() {
        for (text, width) in [
            ("e\u{301}", 1),
            ("界", 2),
            ("한", 2),
            ("😀", 2),
            ("❤\u{FE0F}", 2),
            ("👍🏽", 2),
            ("🇳🇿", 2),
            ("👨‍👩‍👧‍👦", 2),
        ] {
            let cells: Vec<_> = StyledText::plain(text).rows().flatten().copied().collect();
            assert_eq!(cells.len(), 1, "{text}");
            assert_eq!((cells[0].symbol(), cells[0].width()), (text, width));
        }
    }

    #[test]
    fn a_value_is_never_markup() {
        let mut text = StyledText::parse("<fg=red>");
        text.push_plain("</>\x1b[0m");
        text.push_markup("!");
        let cells: Vec<_> = text.rows().flatten().collect();
        assert_eq!(cells.len(), 8);
        assert!(cells.iter().all(|cell| cell.style == cells[0].style));
    }
}
