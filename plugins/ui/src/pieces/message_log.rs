//! The latest things that have happened.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_cells::{Align, StyledText};
use serde::Deserialize;

use crate::Scroll;
use crate::brush::Brush;
use crate::widget::{Measurer, Natural, Widget};
use crate::widgets::paint_rows;

/// Messages of markup, wrapped, with the newest last. It keeps to the end unless it is scrolled back.
///
/// Give it a height, or let it grow into one.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Scroll = Scroll::at_end())]
#[non_exhaustive]
pub struct MessageLog {
    /// From the oldest.
    pub messages: VecDeque<String>,
    /// How many it keeps: 200 by default.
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
        self.forget_oldest();
    }

    fn forget_oldest(&mut self) {
        let excess = self.messages.len().saturating_sub(self.capacity);
        self.messages.drain(..excess);
    }
}

impl Widget for MessageLog {
    const IS_CONTROL: bool = false;

    fn measure(&mut self, _: &mut Measurer) -> Natural {
        self.forget_oldest();
        // Each is read by itself, so that a tag left open in one does not colour the next.
        let texts: Vec<_> = self
            .messages
            .iter()
            .map(|it| StyledText::parse(it))
            .collect();
        let rows = texts.iter().flat_map(StyledText::rows).map(<[_]>::to_vec);
        Natural::of_wrapping(StyledText::from_rows(rows))
    }

    fn paint(&self, brush: &mut Brush) {
        if let Some(text) = brush.wrapped {
            paint_rows(brush, text, Align::Left, false);
        }
    }
}
