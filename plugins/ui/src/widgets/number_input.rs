//! A number that is typed or stepped.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::range::NumberRange;
use super::row::{CONTROL_WIDTH, control_columns};
use crate::paint_context::PaintContext;
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Layout, UiValue};

const MAX_LENGTH: usize = 32;
/// The width of each of the `-` and `+` buttons, in columns.
const STEPPER: i32 = 3;

/// Steps as a [`Slider`](crate::Slider) does until the player types, and then edits a draft.
///
/// The first key typed replaces the number. A draft that is not a number is dropped.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
#[doc(alias = "SpinBox")]
pub struct NumberInput {
    /// Markup before the field.
    pub label: String,
    /// The number, which is snapped to `min` plus a whole number of steps, or to `max`.
    pub value: f64,
    /// The least value: 0 by default.
    pub min: f64,
    /// The greatest value: 100 by default.
    pub max: f64,
    /// The size of a step: 1 by default.
    pub step: f64,
    /// The width of the field and its buttons, in columns: 16 by default.
    pub width: u16,
    #[serde(skip)]
    #[reflect(ignore, clone)]
    pub(super) editor: Editor,
}

impl Default for NumberInput {
    fn default() -> Self {
        Self::new("", 0.0, 0.0..=100.0)
    }
}

impl NumberInput {
    /// A number input that moves by steps of 1.
    pub fn new(label: impl Into<String>, value: f64, range: std::ops::RangeInclusive<f64>) -> Self {
        Self {
            label: label.into(),
            value,
            min: *range.start(),
            max: *range.end(),
            step: 1.0,
            width: CONTROL_WIDTH,
            editor: Editor::default(),
        }
    }

    /// Sets [`Self::step`].
    #[must_use]
    pub fn with_step(mut self, step: f64) -> Self {
        self.step = step;
        self
    }

    fn range(&self) -> NumberRange {
        NumberRange::new(self.min, self.max, self.step)
    }

    fn shown(&self) -> String {
        self.range().text(self.value)
    }

    fn field(&self, room: i32) -> std::ops::Range<i32> {
        let part = control_columns(&self.label, room, self.width);
        part.start..(part.end - 2 * STEPPER).max(part.start + 1)
    }

    fn accept(&mut self) -> Option<Response> {
        let number = self.editor.take()?.trim().parse().ok();
        let number = number.filter(|number: &f64| number.is_finite());
        self.value = number.map_or(self.value, |number| self.range().snap(number));
        Some(number.map_or(Response::Cancel, |_| Response::Commit))
    }

    fn edit(&mut self, input: WidgetInput) -> Option<Response> {
        // The first text typed replaces the number, while other keys edit it.
        let base = if matches!(input, WidgetInput::Text(_)) {
            String::new()
        } else {
            self.shown()
        };
        self.editor
            .handle(&base, input, MAX_LENGTH)
            .then_some(Response::Handled)
    }

    fn move_by(&mut self, input: WidgetInput) -> Option<Response> {
        let value = self.range().moved(self.value, input)?;
        let has_changed = std::mem::replace(&mut self.value, value) != value;
        Some(if has_changed {
            Response::Commit
        } else {
            Response::Handled
        })
    }
}

impl Widget for NumberInput {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        self.value = self.range().snap(self.value);
        IntrinsicSize::of_control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, context: &mut PaintContext) {
        let field = self.field(context.size().x);
        context.begin_control(&self.label, field.start);
        context.print_plain(ivec2(field.end, 0), " -  + ", context.control_style());
        self.editor.paint(context, field, &self.shown(), "");
    }

    fn value(&self) -> UiValue {
        UiValue::Number(self.value)
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let field = self.field(context.area.width());
        let has_draft = self.editor.draft().is_some();
        let response = match input {
            WidgetInput::Confirm | WidgetInput::Blur { by_player: true } => self.accept(),
            WidgetInput::Cancel | WidgetInput::Blur { .. } => {
                self.abandon_edit().then_some(Response::Cancel)
            }
            WidgetInput::Click(at) if at.x >= field.end => {
                let accepted = self.accept();
                let direction = if at.x < field.end + STEPPER { -1 } else { 1 };
                let moved = self.move_by(WidgetInput::Arrow(ivec2(direction, 0)));
                accepted
                    .filter(|&response| response == Response::Commit)
                    .or(moved)
            }
            _ if has_draft => self.edit(input),
            _ => self.move_by(input).or_else(|| self.edit(input)),
        };
        response.unwrap_or(Response::Ignored)
    }

    fn abandon_edit(&mut self) -> bool {
        self.editor.take().is_some()
    }

    fn caret(&self, width: i32) -> Option<i32> {
        let field = self.field(width);
        Some(field.start + self.editor.caret(&self.shown(), field.len() as i32).1)
    }
}
