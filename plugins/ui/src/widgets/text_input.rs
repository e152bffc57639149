//! A line of text.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::{CONTROL_WIDTH, part_beside};
use crate::brush::Brush;
use crate::widget::{Context, Input, Measurer, Natural, Reply, Widget};
use crate::{Layout, UiValue};

/// Edits a draft, which Enter or moving on accepts, and Escape drops.
///
/// While it has the focus the keyboard sets off no action. Its text is never read as markup.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct TextInput {
    /// Markup before it.
    pub label: String,
    /// The text that has been accepted.
    pub text: String,
    /// Markup that shows while it is empty.
    pub placeholder: String,
    /// The most graphemes that the player can put in it: 256 by default.
    pub max_length: u16,
    /// Its columns: 16 by default.
    pub width: u16,
    #[serde(skip)]
    #[reflect(ignore, clone)]
    editor: Editor,
}

impl Default for TextInput {
    fn default() -> Self {
        Self::new("", "")
    }
}

impl TextInput {
    /// A field that holds this text.
    pub fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            text: text.into(),
            placeholder: String::new(),
            max_length: 256,
            width: CONTROL_WIDTH,
            editor: Editor::default(),
        }
    }

    /// Sets [`Self::placeholder`].
    #[must_use]
    pub fn with_placeholder(mut self, placeholder: impl Into<String>) -> Self {
        self.placeholder = placeholder.into();
        self
    }

    /// What it shows: the draft, or else the accepted text.
    pub fn draft(&self) -> &str {
        self.editor.draft().unwrap_or(&self.text)
    }
}

impl Widget for TextInput {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        Natural::control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, brush: &mut Brush) {
        let field = part_beside(&self.label, brush.size().x, self.width);
        brush.begin_control(&self.label, field.start);
        (self.editor).paint(brush, field, &self.text, &self.placeholder);
    }

    fn value(&self) -> UiValue {
        UiValue::Text(self.text.clone())
    }

    fn handle(&mut self, input: Input, context: &mut Context) -> Reply {
        let field = part_beside(&self.label, context.area.width(), self.width);
        match input {
            Input::Confirm | Input::Cancel if self.editor.is_composing() => Reply::Taken,
            Input::Confirm | Input::Blur { by_player: true } => match self.editor.take() {
                Some(draft) => {
                    self.text = draft;
                    Reply::Commit
                }
                None if matches!(input, Input::Confirm) => Reply::Commit,
                None => Reply::Ignored,
            },
            Input::Cancel | Input::Blur { .. } if self.abandon_edit() => Reply::Cancel,
            Input::Press(at) if field.contains(&at.x) => {
                (self.editor).point_at(&self.text, at.x - field.start, field.len() as i32);
                Reply::Taken
            }
            _ if self
                .editor
                .handle(&self.text, input, self.max_length.into()) =>
            {
                Reply::Taken
            }
            _ => Reply::Ignored,
        }
    }

    fn abandon_edit(&mut self) -> bool {
        self.editor.take().is_some()
    }

    fn caret(&self, width: i32) -> Option<i32> {
        let field = part_beside(&self.label, width, self.width);
        Some(field.start + self.editor.caret(&self.text, field.len() as i32).1)
    }
}
