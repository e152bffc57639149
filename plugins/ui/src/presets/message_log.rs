//! A scrolling log of messages.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_cells::{Align, StyledText};
use serde::{Deserialize, Serialize};

use crate::Scroll;
use crate::paint_context::PaintContext;
use crate::widget::{IntrinsicSize, TextMeasurer, Widget};
use crate::widgets::paint_rows;

/// Shows messages of markup, wrapped, with the newest last. The log stays at its end unless it is
/// scrolled back.
///
/// Give the node a height, or let it grow into one.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Scroll = Scroll::at_end())]
#[non_exhaustive]
pub struct MessageLog {
    /// The messages, oldest first.
    pub messages: VecDeque<String>,
    /// How many messages are kept: 200 by default.
    pub capacity: usize,
}

impl Default for MessageLog {
    fn default() -> Self {
        Self {
            messages: VecDeque::new(),
            capacity: 200,
        }
    }
}

impl MessageLog {
    /// Adds a message.
    pub fn push(&mut self, markup: impl Into<String>) {
        self.messages.push_back(markup.into());
        self.trim_to_capacity();
    }

    fn trim_to_capacity(&mut self) {
        let excess = self.messages.len().saturating_sub(self.capacity);
        self.messages.drain(..excess);
    }
}

impl Widget for MessageLog {
    const IS_CONTROL: bool = false;

    fn measure(&mut self, measurer: &mut TextMeasurer) -> IntrinsicSize {
        self.trim_to_capacity();
        // Each message is parsed alone, so that a tag left open in one does not colour the next.
        let texts: Vec<_> = self
            .messages
            .iter()
            .map(|message| measurer.resolve(message))
            .collect();
        let rows = texts.iter().flat_map(StyledText::rows).map(<[_]>::to_vec);
        IntrinsicSize::of_text(StyledText::from_rows(rows))
    }

    fn paint(&self, context: &mut PaintContext) {
        if let Some(text) = context.wrapped {
            paint_rows(context, text, Align::Left, false);
        }
    }
}
