//! Text that the player pages through.

use bevy::prelude::*;
use glyphstage_cells::{Align, StyledText};
use glyphstage_core::hash_value;
use glyphstage_input::Actions;
use serde::{Deserialize, Serialize};

use super::paint_rows;
use crate::Layout;
use crate::paint_context::PaintContext;
use crate::widget::{IntrinsicSize, TextMeasurer, Widget};

/// Text in a fixed number of rows. The action `info` shows its next page, and after the last the first.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
pub struct Description {
    /// A template. Whenever it comes to other words, their first page shows.
    pub text: String,
    /// The rows of a page: 2 by default.
    pub rows: u16,
    #[serde(skip)]
    #[reflect(ignore, clone)]
    turned: usize,
    /// A hash of the words whose pages have been turned.
    #[serde(skip)]
    #[reflect(ignore, clone)]
    shown: u64,
}

impl Default for Description {
    fn default() -> Self {
        Self::new("")
    }
}

impl Description {
    /// A template, two rows at a time.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            rows: 2,
            turned: 0,
            shown: 0,
        }
    }
}

pub(super) fn turn_pages(actions: Res<Actions>, descriptions: Query<&mut Description>) {
    if actions.kind(Actions::INFO).is_some() && actions.just_pressed(Actions::INFO) {
        for mut description in descriptions {
            description.turned += 1;
        }
    }
}

impl Widget for Description {
    const IS_CONTROL: bool = false;

    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        let words = hash_value(&texts.resolve(&self.text).to_plain());
        if std::mem::replace(&mut self.shown, words) != words {
            self.turned = 0;
        }
        IntrinsicSize {
            size: ivec2(16, self.rows.max(1).into()),
            min_width: 8,
            wrapping_text: None,
        }
    }

    fn paint(&self, context: &mut PaintContext) {
        // The last column is for the mark that says there is more.
        let (width, rows) = (
            (context.size().x - 1).clamp(1, u16::MAX.into()),
            usize::from(self.rows.max(1)),
        );
        let text = context.texts.resolve(&self.text).wrapped(width as u16);
        let pages = text.rows().count().div_ceil(rows).max(1);
        let page = text.rows().skip(self.turned % pages * rows).take(rows);
        paint_rows(
            context,
            &StyledText::from_rows(page.map(<[_]>::to_vec)),
            Align::Left,
            false,
        );
        if pages > 1 {
            context.print_plain(
                ivec2(width, rows as i32 - 1),
                "▼",
                context.theme.on_surface(context.theme.accent),
            );
        }
    }
}
