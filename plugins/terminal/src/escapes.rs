//! The escape sequences that draw, each as short as it can be.

use std::ops::Range;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellStyle, Modifier};

const MODIFIER_CODES: [(Modifier, u32); 5] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
];
const BEGIN_UPDATE: &[u8] = b"\x1b[?2026h";
const END_UPDATE: &[u8] = b"\x1b[?2026l";

/// The bytes of one frame, and the state that they leave the terminal in.
#[derive(Default)]
pub(crate) struct EscapeWriter {
    bytes: Vec<u8>,
    /// Where the terminal's cursor is, or `None` if that is uncertain.
    cursor: Option<UVec2>,
    style: CellStyle,
}

impl EscapeWriter {
    pub(crate) fn begin(&mut self) {
        self.bytes.clear();
        self.bytes.extend(BEGIN_UPDATE);
        self.cursor = None;
    }

    /// The bytes since [`Self::begin`] as one synchronised update, or none if nothing was drawn.
    pub(crate) fn finish(&mut self) -> &[u8] {
        if self.bytes == BEGIN_UPDATE {
            return &[];
        }
        self.bytes.extend(END_UPDATE);
        &self.bytes
    }

    pub(crate) fn clear(&mut self) {
        self.reset_style();
        self.bytes.extend(b"\x1b[2J");
    }

    /// Moves what is in `rows` up, or down if `distance` is negative, and leaves blanks behind.
    pub(crate) fn scroll(&mut self, rows: Range<u32>, distance: i32) {
        self.reset_style();
        self.sequence(&[rows.start + 1, rows.end], b'r');
        // A line feed at the region's edge works on terminals that lack the scrolling commands.
        let (edge, step) = if distance > 0 {
            (rows.end, &b"\n"[..])
        } else {
            (rows.start + 1, &b"\x1bM"[..])
        };
        self.sequence(&[edge], b'H');
        self.bytes
            .extend(step.repeat(distance.unsigned_abs() as usize));
        self.bytes.extend(b"\x1b[r");
        self.cursor = None;
    }

    #[inline]
    pub(crate) fn draw(&mut self, at: UVec2, cell: &Cell, style: CellStyle) {
        match self.cursor {
            Some(cursor) if cursor == at => {}
            Some(cursor) if cursor == at.wrapping_sub(UVec2::X) => self.bytes.extend(b"\x1b[C"),
            Some(cursor) if cursor.y == at.y && cursor.x < at.x => {
                self.sequence(&[at.x - cursor.x], b'C');
            }
            _ => self.sequence(&[at.y + 1, at.x + 1], b'H'),
        }
        if style != self.style {
            self.change_style(style);
        }
        let symbol = cell.symbol();
        // Terminals disagree about how wide the rarer graphemes are. So both cells of such a
        // grapheme are erased first, and the cursor counts as unknown afterwards.
        let is_one_character = symbol.chars().nth(1).is_none();
        if cell.width() == 2 && !is_one_character {
            self.bytes.extend(b"\x1b[2X");
        }
        self.bytes.extend(symbol.as_bytes());
        self.cursor = (is_one_character && cell.width() == 1).then_some(at + UVec2::X);
    }

    fn reset_style(&mut self) {
        self.bytes.extend(b"\x1b[m");
        self.style = CellStyle::default().on(CellColor::Default);
    }

    fn change_style(&mut self, style: CellStyle) {
        self.bytes.extend(b"\x1b[");
        if style.modifiers != self.style.modifiers {
            self.style = CellStyle::default().on(CellColor::Default);
            self.parameters(&[0]);
            for (modifier, code) in MODIFIER_CODES {
                if style.modifiers.contains(modifier) {
                    self.parameters(&[code]);
                }
            }
        }
        if style.foreground != self.style.foreground {
            self.color(30, style.foreground);
        }
        if style.background != self.style.background {
            self.color(40, style.background.unwrap_or_default());
        }
        self.end_sequence(b'm');
        self.style = style;
    }

    fn color(&mut self, base: u32, color: CellColor) {
        match color {
            CellColor::Default => self.parameters(&[base + 9]),
            CellColor::Indexed(index @ 0..8) => self.parameters(&[base + u32::from(index)]),
            CellColor::Indexed(index @ 8..16) => self.parameters(&[base + 52 + u32::from(index)]),
            CellColor::Indexed(index) => self.parameters(&[base + 8, 5, index.into()]),
            CellColor::Rgb([red, green, blue]) => {
                self.parameters(&[base + 8, 2, red.into(), green.into(), blue.into()]);
            }
        }
    }

    fn sequence(&mut self, parameters: &[u32], command: u8) {
        self.bytes.extend(b"\x1b[");
        self.parameters(parameters);
        self.end_sequence(command);
    }

    #[inline]
    fn parameters(&mut self, numbers: &[u32]) {
        for &number in numbers {
            self.bytes
                .extend(itoa::Buffer::new().format(number).as_bytes());
            self.bytes.push(b';');
        }
    }

    /// The command takes the place of the last parameter's separator.
    fn end_sequence(&mut self, command: u8) {
        self.bytes.pop();
        self.bytes.push(command);
    }
}
