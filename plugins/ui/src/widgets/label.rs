//! A label of text.

use bevy::prelude::*;
use glyphstage_cells::{Align, StyledText};
use serde::{Deserialize, Serialize};

use crate::Layout;
use crate::paint_context::{PaintContext, cells_width};
use crate::widget::{IntrinsicSize, TextMeasurer, Widget};

/// Text of any number of rows. Presses pass through a label.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Label {
    /// Markup, in which `{coins}` shows a variable and `{key:confirm}` an action's control.
    pub text: String,
    /// How each row is aligned: to the left by default.
    pub align: Align,
    /// Whether long rows break, as by default, or are cut short.
    pub wrap: bool,
    /// Whether the text is in the theme's muted colour.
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

/// Prints the visible rows of a text.
pub(crate) fn paint_rows(
    context: &mut PaintContext,
    text: &StyledText,
    align: Align,
    is_muted: bool,
) {
    let theme = context.theme;
    let room = context.size().x;
    let shown = context.visible_rows();
    let style = theme.on_surface(if is_muted { theme.muted } else { theme.text });
    for (row, cells) in (0..shown.end)
        .zip(text.rows())
        .skip(shown.start.max(0) as usize)
    {
        let spare = (room - cells_width(cells)).max(0);
        let column = match align {
            Align::Left => 0,
            Align::Center => spare / 2,
            Align::Right => spare,
        };
        context.print_cells(ivec2(column, row), cells, style, room);
    }
}

impl Widget for Label {
    const IS_CONTROL: bool = false;

    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        let intrinsic = IntrinsicSize::of_text(self.styled(|markup| texts.resolve(markup)));
        if self.wrap {
            return intrinsic;
        }
        IntrinsicSize {
            min_width: intrinsic.size.x.min(1),
            wrapping_text: None,
            ..intrinsic
        }
    }

    fn paint(&self, context: &mut PaintContext) {
        if let Some(wrapped) = context.wrapped {
            return paint_rows(context, wrapped, self.align, self.muted);
        }
        let text = self.styled(|markup| context.texts.resolve(markup));
        paint_rows(context, &text, self.align, self.muted);
    }
}
