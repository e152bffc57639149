//! How much room a widget asks the layout for.

use bevy::prelude::*;
use glyphstage_cells::{Cell, StyledText};
use glyphstage_text::{LiveText, Translations};

use crate::paint_context::{GUTTER, cells_width, first_row};
use crate::sync::HasLiveText;

/// The size that a widget takes when nothing constrains it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct IntrinsicSize {
    pub(crate) size: IVec2,
    pub(crate) min_width: i32,
    /// The widget's text, if it wraps to more rows when it has less width.
    pub(crate) wrapping_text: Option<StyledText>,
}

impl IntrinsicSize {
    /// The size of a one-row control: the gutter, the label if there is one, and `width` columns.
    pub(crate) fn of_control(label: &str, width: i32, texts: &mut TextMeasurer) -> Self {
        let label = texts.width(label);
        Self {
            size: ivec2(GUTTER + label + label.min(1) + width, 1),
            min_width: GUTTER + width.min(8),
            wrapping_text: None,
        }
    }

    pub(crate) fn of_text(text: StyledText) -> Self {
        /// A longer word is broken, rather than pushing the node's neighbours out.
        const LONGEST_WORD: i32 = 16;
        let is_space = |cell: &Cell| cell.symbol() == " ";
        let words = text.rows().flat_map(|row| row.split(is_space));
        Self {
            size: text.size().max(IVec2::Y),
            min_width: words.map(cells_width).max().unwrap_or(0).min(LONGEST_WORD),
            wrapping_text: Some(text),
        }
    }
}

/// Resolves a widget's markup, and notes whether any of it shows a variable or a binding.
pub(crate) struct TextMeasurer<'a> {
    texts: LiveText<'a>,
    has_live_text: bool,
    is_volatile: bool,
}

impl<'a> TextMeasurer<'a> {
    pub(crate) fn new(texts: LiveText<'a>) -> Self {
        Self {
            texts,
            // Any text changes with the language.
            has_live_text: texts.world().resource::<Translations>().has_any(),
            is_volatile: false,
        }
    }

    pub(crate) fn resolve(&mut self, markup: &str) -> StyledText {
        self.has_live_text |= markup.contains('{');
        self.is_volatile = self.is_volatile || self.texts.is_volatile(markup);
        self.texts.resolve(markup)
    }

    /// For a widget that reads the world in its own way, and so is measured every time.
    pub(crate) fn volatile(&mut self) -> LiveText<'a> {
        (self.has_live_text, self.is_volatile) = (true, true);
        self.texts
    }

    /// The marker that a widget with these texts needs.
    pub(crate) fn marker(&self) -> Option<HasLiveText> {
        let is_volatile = self.is_volatile;
        self.has_live_text.then_some(HasLiveText { is_volatile })
    }

    pub(crate) fn has_live_text(&self) -> bool {
        self.has_live_text
    }

    pub(crate) fn width(&mut self, markup: &str) -> i32 {
        cells_width(first_row(&self.resolve(markup)))
    }
}
