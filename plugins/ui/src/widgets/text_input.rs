//! A line of text.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::row::{CONTROL_WIDTH, control_columns};
use crate::paint_context::PaintContext;
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Layout, UiValue};

/// A field for one line of text. The player edits a draft, which Enter or leaving the field
/// accepts, and Escape drops.
///
/// While the field has the focus, the keyboard sets off no action. Its text is never read as
/// markup.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct TextInput {
    /// Markup before the field.
    pub label: String,
    /// The text that has been accepted.
    pub text: String,
    /// Markup that shows while the field is empty.
    pub placeholder: String,
    /// The most graphemes that the player can type: 256 by default.
    pub max_length: u16,
    /// The field's width in columns: 16 by default.
    pub width: u16,
    #[serde(skip)]
    #[reflect(ignore, clone)]
    pub(super) editor: Editor,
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

    /// The text that the field shows: the draft, or else the accepted text.
    pub fn draft(&self) -> &str {
        self.editor.draft().unwrap_or(&self.text)
    }
}

impl Widget for TextInput {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        IntrinsicSize::of_control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, context: &mut PaintContext) {
        let field = control_columns(&self.label, context.size().x, self.width);
        context.begin_control(&self.label, field.start);
        self.editor
            .paint(context, field, &self.text, &self.placeholder);
    }

    fn value(&self) -> UiValue {
        UiValue::Text(self.text.clone())
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let field = control_columns(&self.label, context.area.width(), self.width);
        match input {
            WidgetInput::Confirm | WidgetInput::Cancel if self.editor.is_composing() => {
                Response::Handled
            }
            WidgetInput::Confirm | WidgetInput::Blur { by_player: true } => {
                match self.editor.take() {
                    Some(draft) => {
                        self.text = draft;
                        Response::Commit
                    }
                    None if matches!(input, WidgetInput::Confirm) => Response::Commit,
                    None => Response::Ignored,
                }
            }
            WidgetInput::Cancel | WidgetInput::Blur { .. } if self.abandon_edit() => {
                Response::Cancel
            }
            WidgetInput::Press(at) if field.contains(&at.x) => {
                self.editor
                    .move_caret_to(&self.text, at.x - field.start, field.len() as i32);
                Response::Handled
            }
            _ if self
                .editor
                .handle(&self.text, input, self.max_length.into()) =>
            {
                Response::Handled
            }
            _ => Response::Ignored,
        }
    }

    fn abandon_edit(&mut self) -> bool {
        self.editor.take().is_some()
    }

    fn caret(&self, width: i32) -> Option<i32> {
        let field = control_columns(&self.label, width, self.width);
        Some(field.start + self.editor.caret(&self.text, field.len() as i32).1)
    }
}
