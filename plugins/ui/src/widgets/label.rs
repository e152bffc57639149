//! Text.

use bevy::prelude::*;
use glyphstage_cells::{Align, Cell, StyledText};
use serde::Deserialize;

use crate::Layout;
use crate::brush::{Brush, columns};
use crate::widget::{Measurer, Natural, Widget};

/// Text of any number of rows. Presses pass through it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Label {
    /// Markup, in which `{coins}` shows a variable and `{key:confirm}` an action's control.
    pub text: String,
    /// At the left by default.
    pub align: Align,
    /// Whether long rows break, as by default, or are cut short.
    pub wrap: bool,
    /// Whether it is in the theme's muted colour.
    pub muted: bool,
    /// Whether the text is shown as it is, and never read as markup.
    pub literal: bool,
}

impl Default for Label {
    fn default() -> Self {
        Self::new("")
    }
}

impl Label {
    /// Text with markup.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            align: Align::Left,
            wrap: true,
            muted: false,
            literal: false,
        }
    }

    /// Text that is never read as markup, such as a player's name.
    pub fn literal(text: impl Into<String>) -> Self {
        Self {
            literal: true,
            ..Self::new(text)
        }
    }

    /// Sets [`Self::muted`](#structfield.muted).
    #[must_use]
    pub fn muted(mut self) -> Self {
        self.muted = true;
        self
    }

    /// Sets [`Self::align`].
    #[must_use]
    pub fn aligned(mut self, align: Align) -> Self {
        self.align = align;
        self
    }

    fn styled(&self, resolve: impl FnOnce(&str) -> StyledText) -> StyledText {
        if self.literal {
            StyledText::plain(&self.text)
        } else {
            resolve(&self.text)
        }
    }
}

impl Natural {
    pub(crate) fn of_wrapping(text: StyledText) -> Self {
        /// A longer word is broken, rather than pushing its neighbours out.
        const LONGEST_WORD: i32 = 16;
        let is_space = |cell: &Cell| cell.symbol() == " ";
        let words = text.rows().flat_map(|row| row.split(is_space));
        Self {
            size: text.size().max(IVec2::Y),
            min_width: words.map(columns).max().unwrap_or(0).min(LONGEST_WORD),
            wraps: Some(text),
        }
    }
}

/// Prints those rows of a text that can be seen.
pub(crate) fn paint_rows(brush: &mut Brush, text: &StyledText, align: Align, is_muted: bool) {
    let (theme, room, shown) = (brush.theme, brush.size().x, brush.rows());
    let style = theme.ink(if is_muted { theme.muted } else { theme.text });
    for (row, cells) in (0..shown.end)
        .zip(text.rows())
        .skip(shown.start.max(0) as usize)
    {
        let spare = (room - columns(cells)).max(0);
        let column = match align {
            Align::Left => 0,
            Align::Center => spare / 2,
            Align::Right => spare,
        };
        brush.line(ivec2(column, row), cells, style, room);
    }
}

impl Widget for Label {
    const IS_CONTROL: bool = false;

    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        let natural = Natural::of_wrapping(self.styled(|markup| texts.resolve(markup)));
        if self.wrap {
            return natural;
        }
        Natural {
            min_width: natural.size.x.min(1),
            wraps: None,
            ..natural
        }
    }

    fn paint(&self, brush: &mut Brush) {
        if let Some(wrapped) = brush.wrapped {
            return paint_rows(brush, wrapped, self.align, self.muted);
        }
        let text = self.styled(|markup| brush.texts.resolve(markup));
        paint_rows(brush, &text, self.align, self.muted);
    }
}
