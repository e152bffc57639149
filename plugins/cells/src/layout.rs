//! Wraps, aligns and frames text by the columns that it takes.

use std::iter::{once, repeat_n};

use bevy::prelude::*;
use ratatui_core::symbols::border;
use serde::{Deserialize, Serialize};

use crate::text::columns;
use crate::{Cell, CellStyle, StyledText};

/// Where a row sits in a wider space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
pub enum Align {
    /// At the left.
    #[default]
    Left,
    /// In the middle, with any odd space on its right.
    Center,
    /// At the right.
    Right,
}

/// The lines of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[non_exhaustive]
pub enum Border {
    /// `┌─┐`
    #[default]
    Plain,
    /// `╭─╮`
    Rounded,
    /// `╔═╗`
    Double,
    /// `┏━┓`
    Thick,
    /// `+-+`
    Ascii,
    /// Spaces.
    Blank,
}

impl Border {
    /// The symbols of the frame's corners and sides, for drawing it yourself or with a ratatui
    /// `Block`.
    pub fn lines(self) -> border::Set<'static> {
        match self {
            Self::Plain => border::PLAIN,
            Self::Rounded => border::ROUNDED,
            Self::Double => border::DOUBLE,
            Self::Thick => border::THICK,
            Self::Ascii => border::Set {
                top_left: "+",
                top_right: "+",
                bottom_left: "+",
                bottom_right: "+",
                vertical_left: "|",
                vertical_right: "|",
                horizontal_top: "-",
                horizontal_bottom: "-",
            },
            Self::Blank => border::EMPTY,
        }
    }
}

impl StyledText {
    /// Breaks rows that are wider than `width`: where Unicode's rules allow, if it can.
    #[must_use]
    pub fn wrapped(&self, width: u16) -> Self {
        Self::from_rows(self.rows().flat_map(|row| wrap(row, width.into())))
    }

    /// Pads every row to `width` with spaces, and cuts those that are wider.
    #[must_use]
    pub fn aligned(&self, align: Align, width: u16) -> Self {
        Self::from_rows(self.rows().map(|row| pad(row, align, width.into())))
    }

    /// Puts a frame round the text, with a space on its left and right.
    #[must_use]
    pub fn framed(&self, border: Border, style: CellStyle) -> Self {
        let lines = border.lines();
        let width = self.size().x as usize;
        let cell = |symbol| Cell::new(symbol, style);
        let edge_row = |left, right| {
            let line = repeat_n(cell(lines.horizontal_top), width + 2);
            once(cell(left)).chain(line).chain([cell(right)]).collect()
        };
        let side = cell(lines.vertical_left);
        let gap = cell(" ");
        let body_row = |row| [&[side, gap], &*pad(row, Align::Left, width), &[gap, side]].concat();
        Self::from_rows(
            once(edge_row(lines.top_left, lines.top_right))
                .chain(self.rows().map(body_row))
                .chain([edge_row(lines.bottom_left, lines.bottom_right)]),
        )
    }
}

/// How many of a row's graphemes fit in `width` columns.
fn count_fitting(row: &[Cell], width: usize) -> usize {
    let mut used = 0;
    let fits = |cell: &&Cell| {
        used += cell.width();
        used <= width
    };
    row.iter().take_while(fits).count()
}

fn pad(row: &[Cell], align: Align, width: usize) -> Vec<Cell> {
    let row = &row[..count_fitting(row, width)];
    let spare = width - columns(row);
    let before = match align {
        Align::Left => 0,
        Align::Center => spare / 2,
        Align::Right => spare,
    };
    let spaces = |count| repeat_n(Cell::default(), count);
    let padded = spaces(before).chain(row.iter().copied());
    padded.chain(spaces(spare - before)).collect()
}

/// Whether a line may begin with each of a row's graphemes, by Unicode's annex 14.
fn line_starts(row: &[Cell]) -> Vec<bool> {
    let text: String = row.iter().map(Cell::symbol).collect();
    let mut breaks = unicode_linebreak::linebreaks(&text).peekable();
    let mut offset = 0;
    let may_start = |cell: &Cell| {
        let mut is_break = false;
        while let Some((at, _)) = breaks.next_if(|&(at, _)| at <= offset) {
            is_break = at == offset;
        }
        offset += cell.symbol().len();
        is_break
    };
    row.iter().map(may_start).collect()
}

fn wrap(mut rest: &[Cell], width: usize) -> Vec<Vec<Cell>> {
    if columns(rest) <= width {
        return vec![rest.to_vec()];
    }
    let starts = line_starts(rest);
    let is_space = |cell: &&Cell| cell.symbol() == " ";
    let mut rows = Vec::new();
    loop {
        // A row takes at least one grapheme, even one that is too wide, so that the loop ends.
        let max_len = count_fitting(rest, width).max(1);
        if max_len >= rest.len() {
            rows.push(rest.to_vec());
            return rows;
        }
        let indent = rest[..max_len].iter().take_while(is_space).count();
        // Spaces at the end of a line take no room.
        let last = max_len + rest[max_len..].iter().take_while(is_space).count();
        let done = starts.len() - rest.len();
        let can_break = |&at: &usize| at == rest.len() || starts[done + at];
        let (row, after) = rest.split_at((indent + 1..=last).rfind(can_break).unwrap_or(max_len));
        rows.push(row[..row.len() - row.iter().rev().take_while(is_space).count()].to_vec());
        rest = &after[after.iter().take_while(is_space).count()..];
        if rest.is_empty() {
            return rows;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn rows(text: &StyledText) -> Vec<String> {
        let symbols = |row: &[Cell]| row.iter().map(Cell::symbol).collect();
        text.rows().map(symbols).collect()
    }

    #[test]
    fn text_wraps_aligns_and_is_framed_by_its_width() {
        let text = StyledText::parse("one <fg=red>two</> 世界世界 cafe\u{301}\n\nunbreakable");
        let boxed = text.wrapped(7).aligned(Align::Center, 7);
        assert_eq!(
            rows(&boxed.framed(Border::Rounded, default())),
            [
                "╭─────────╮",
                "│ one two │",
                "│ 世界世  │",
                "│ 界 cafe\u{301} │",
                "│         │",
                "│ unbreak │",
                "│  able   │",
                "╰─────────╯",
            ]
        );
        let cut = StyledText::plain("a世界").aligned(Align::Right, 4);
        assert_eq!(rows(&cut), [" a世"]);
    }

    #[test]
    fn lines_break_by_unicodes_rules() {
        for (text, width, lines) in [
            ("むかし、むら。", 6, &["むか", "し、む", "ら。"][..]),
            ("well-known fact", 8, &["well-", "known", "fact"]),
            ("Oh la la !", 9, &["Oh la", "la !"]),
            ("pay 10\u{A0}G", 7, &["pay", "10\u{A0}G"]),
        ] {
            assert_eq!(rows(&StyledText::plain(text).wrapped(width)), lines);
        }
    }

    #[test]
    fn wrapping_loses_only_spaces_and_never_overflows() {
        let pieces = ["a", "word", " ", "  ", "界", "😀", "\n", "e\u{301}"];
        let mut random = glyphstage_core::Random::new(3);
        let random = random.stream("wrapping");
        for _ in 0..2000 {
            let text: String = (0..20)
                .map(|_| pieces[random.random_range(0..pieces.len())])
                .collect();
            let width = random.random_range(0..12);
            let wrapped = StyledText::plain(&text).wrapped(width);
            assert!(wrapped.size().x <= width.max(2).into(), "{text:?}");
            assert_eq!(
                rows(&wrapped).concat().replace(' ', ""),
                text.replace([' ', '\n'], "")
            );
        }
    }
}
