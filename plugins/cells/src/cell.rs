//! One grapheme with its style.

use std::fmt;

use bevy::math::{FloatExt, IRect, IVec2};
use bevy::reflect::Reflect;
use ratatui_core::style::Modifier;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::CellColor;

/// The most bytes of a grapheme that a cell holds. They are inline, so that a cell is `Copy`.
const SYMBOL_BYTES: usize = 29;

/// How a cell's grapheme is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(opaque)]
#[non_exhaustive]
pub struct CellStyle {
    /// The colour of the grapheme.
    pub foreground: CellColor,
    /// The colour behind the grapheme. `None` is the default colour, or in a see-through layer the
    /// colour beneath.
    pub background: Option<CellColor>,
    /// Bold, dim, italic, underline and reverse.
    pub modifiers: Modifier,
}

impl CellStyle {
    /// Text of one colour.
    pub fn colored(foreground: CellColor) -> Self {
        Self {
            foreground,
            ..Self::default()
        }
    }

    /// Sets the background.
    #[must_use]
    pub fn on(mut self, background: CellColor) -> Self {
        self.background = Some(background);
        self
    }

    /// Blends the colours towards `backdrop` by `share`, from 0 to 1.
    #[inline]
    #[must_use]
    pub fn faded(mut self, backdrop: CellColor, share: f32) -> Self {
        if share > 0.0 {
            let behind = backdrop.rgb().unwrap_or(CellColor::DEFAULT_BACKGROUND);
            let fade = |rgb: [u8; 3]| {
                let channel = |at: usize| f32::from(rgb[at]).lerp(behind[at].into(), share) as u8;
                CellColor::Rgb(std::array::from_fn(channel))
            };
            let foreground = self
                .foreground
                .rgb()
                .unwrap_or(CellColor::DEFAULT_FOREGROUND);
            self.foreground = fade(foreground);
            self.background = self.background.map(|own| own.rgb().map_or(own, fade));
        }
        self
    }

    /// Multiplies the colours by those of a light. The default background stays as it is.
    #[inline]
    pub(crate) fn light(&mut self, light: [u8; 3]) {
        let lit = |rgb: [u8; 3]| {
            let channel =
                |at: usize| ((u16::from(rgb[at]) * (u16::from(light[at]) + 1)) >> 8) as u8;
            CellColor::Rgb([channel(0), channel(1), channel(2)])
        };
        let foreground = self.foreground.rgb();
        self.foreground = lit(foreground.unwrap_or(CellColor::DEFAULT_FOREGROUND));
        self.background = self.background.map(|own| own.rgb().map_or(own, lit));
    }
}

/// One grapheme with its style. A cell never holds a control character.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[serde(from = "SavedCell", into = "SavedCell")]
pub struct Cell {
    symbol: [u8; SYMBOL_BYTES],
    len: u8,
    width: u8,
    /// How the grapheme is drawn.
    pub style: CellStyle,
}

/// Its symbol, its two colours, and the bits of its modifiers.
#[derive(Serialize, Deserialize)]
struct SavedCell(String, CellColor, Option<CellColor>, u16);

impl From<Cell> for SavedCell {
    fn from(cell: Cell) -> Self {
        let CellStyle {
            foreground,
            background,
            modifiers,
        } = cell.style;
        Self(
            cell.symbol().to_owned(),
            foreground,
            background,
            modifiers.bits(),
        )
    }
}

impl From<SavedCell> for Cell {
    fn from(SavedCell(symbol, foreground, background, modifiers): SavedCell) -> Self {
        let modifiers = Modifier::from_bits_truncate(modifiers);
        Self::new(
            &symbol,
            CellStyle {
                foreground,
                background,
                modifiers,
            },
        )
    }
}

impl Default for Cell {
    fn default() -> Self {
        Self::from_parts(" ", 1, CellStyle::default())
    }
}

impl Cell {
    /// The first grapheme of `text`. A control character or a mark on its own becomes `�`.
    pub fn new(text: &str, style: CellStyle) -> Self {
        Self::of_grapheme(text.graphemes(true).next().unwrap_or(" "), style)
    }

    pub(crate) fn of_grapheme(grapheme: &str, style: CellStyle) -> Self {
        let grapheme = &grapheme[..grapheme.floor_char_boundary(SYMBOL_BYTES)];
        // A joiner at the end would make a terminal join it to the next cell.
        let grapheme = grapheme.trim_end_matches('\u{200D}');
        match grapheme.width() {
            _ if grapheme == "\t" => Self::from_parts(" ", 1, style),
            width if width == 0 || grapheme.contains(char::is_control) => {
                Self::from_parts("\u{FFFD}", 1, style)
            }
            width => Self::from_parts(grapheme, width.min(2) as u8, style),
        }
    }

    /// The grapheme, or an empty string in the cell that the right half of a wide grapheme covers.
    #[inline]
    pub fn symbol(&self) -> &str {
        str::from_utf8(&self.symbol[..usize::from(self.len)]).unwrap_or_default()
    }

    /// The columns that the cell takes: 1 or 2, or 0 for the right half of a wide grapheme.
    #[inline]
    pub fn width(&self) -> usize {
        self.width.into()
    }

    /// Whether the whole grapheme is inside `bounds`, whose maximum is exclusive, when it starts at
    /// `at`.
    #[inline]
    pub(crate) fn fits(&self, at: IVec2, bounds: IRect) -> bool {
        self.width > 0
            && (bounds.min.y..bounds.max.y).contains(&at.y)
            && (bounds.min.x..=bounds.max.x - i32::from(self.width)).contains(&at.x)
    }

    /// What a painter writes to make a cell unwritten again.
    pub(crate) fn eraser() -> Self {
        Self::from_parts("", 1, CellStyle::default())
    }

    #[inline]
    pub(crate) fn is_eraser(&self) -> bool {
        self.len == 0 && self.width == 1
    }

    pub(crate) fn right_half(self) -> Self {
        Self::from_parts("", 0, self.style)
    }

    pub(crate) fn blanked(self) -> Self {
        Self::from_parts(" ", 1, self.style)
    }

    fn from_parts(text: &str, width: u8, style: CellStyle) -> Self {
        let mut symbol = [0; SYMBOL_BYTES];
        symbol[..text.len()].copy_from_slice(text.as_bytes());
        Self {
            symbol,
            len: text.len() as u8,
            width,
            style,
        }
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Cell")
            .field(&self.symbol())
            .field(&self.style)
            .finish()
    }
}
