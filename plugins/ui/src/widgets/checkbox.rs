//! A checkbox.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::paint_context::{GUTTER, PaintContext};
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Layout, UiValue};

/// Toggles on `confirm` or a click.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Checkbox {
    /// Markup after the box.
    pub label: String,
    /// Whether the box is checked: false by default.
    pub checked: bool,
}

impl Checkbox {
    /// A box with a label.
    pub fn new(label: impl Into<String>, checked: bool) -> Self {
        Self {
            label: label.into(),
            checked,
        }
    }
}

impl Widget for Checkbox {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        IntrinsicSize::of_control(&self.label, 3, texts)
    }

    fn paint(&self, context: &mut PaintContext) {
        context.begin_control("", 0);
        let mark = if self.checked { "[x]" } else { "[ ]" };
        context.print_plain(ivec2(GUTTER, 0), mark, context.control_style());
        let room = context.size().x - GUTTER - 4;
        context.print_markup(
            ivec2(GUTTER + 4, 0),
            &self.label,
            context.label_style(),
            room,
        );
    }

    fn value(&self) -> UiValue {
        UiValue::Bool(self.checked)
    }

    fn handle(&mut self, input: WidgetInput, _: &mut EventContext) -> Response {
        if !matches!(input, WidgetInput::Confirm | WidgetInput::Click(_)) {
            return Response::Ignored;
        }
        self.checked = !self.checked;
        Response::Commit
    }
}
