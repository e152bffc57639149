//! A number that is typed or stepped.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::range::Range;
use super::{CONTROL_WIDTH, part_beside};
use crate::brush::Brush;
use crate::widget::{Context, Input, Measurer, Natural, Reply, Widget};
use crate::{Layout, UiValue};

const MAX_LENGTH: usize = 32;
/// The columns of each of the buttons that step it.
const STEPPER: i32 = 3;

/// Steps as a [`Slider`](crate::Slider) does until the player types, and then edits a draft.
///
/// The first key typed replaces the number. A draft that is no number is dropped.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct NumberInput {
    /// Markup before it.
    pub label: String,
    /// It is kept to the least plus whole steps, or the greatest.
    pub value: f64,
    /// 0 by default.
    pub min: f64,
    /// 100 by default.
    pub max: f64,
    /// 1 by default.
    pub step: f64,
    /// The columns of its field and its buttons: 16 by default.
    pub width: u16,
    #[serde(skip)]
    #[reflect(ignore, clone)]
    editor: Editor,
}

impl Default for NumberInput {
    fn default() -> Self {
        Self::new("", 0.0, 0.0..=100.0)
    }
}

impl NumberInput {
    /// One that moves by steps of 1.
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

    fn range(&self) -> Range {
        Range::new(self.min, self.max, self.step)
    }

    fn shown(&self) -> String {
        self.range().text(self.value)
    }

    fn field(&self, room: i32) -> std::ops::Range<i32> {
        let part = part_beside(&self.label, room, self.width);
        part.start..(part.end - 2 * STEPPER).max(part.start + 1)
    }

    fn accept(&mut self) -> Option<Reply> {
        let number = self.editor.take()?.trim().parse().ok();
        let number = number.filter(|number: &f64| number.is_finite());
        self.value = number.map_or(self.value, |number| self.range().snap(number));
        Some(number.map_or(Reply::Cancel, |_| Reply::Commit))
    }

    fn move_by(&mut self, input: Input) -> Option<Reply> {
        let value = self.range().moved(self.value, input)?;
        let has_changed = std::mem::replace(&mut self.value, value) != value;
        Some(if has_changed {
            Reply::Commit
        } else {
            Reply::Taken
        })
    }
}

impl Widget for NumberInput {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        self.value = self.range().snap(self.value);
        Natural::control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, brush: &mut Brush) {
        let field = self.field(brush.size().x);
        brush.begin_control(&self.label, field.start);
        brush.write(ivec2(field.end, 0), " -  + ", brush.control());
        self.editor.paint(brush, field, &self.shown(), "");
    }

    fn value(&self) -> UiValue {
        UiValue::Number(self.value)
    }

    fn handle(&mut self, input: Input, context: &mut Context) -> Reply {
        let (field, has_draft) = (
            self.field(context.area.width()),
            self.editor.draft().is_some(),
        );
        let reply = match input {
            Input::Confirm | Input::Blur { by_player: true } => self.accept(),
            Input::Cancel | Input::Blur { .. } => self.abandon_edit().then_some(Reply::Cancel),
            Input::Click(at) if at.x >= field.end => {
                let accepted = self.accept();
                let way = if at.x < field.end + STEPPER { -1 } else { 1 };
                let moved = self.move_by(Input::Arrow(ivec2(way, 0)));
                accepted.filter(|&it| it == Reply::Commit).or(moved)
            }
            _ => (!has_draft)
                .then(|| self.move_by(input))
                .flatten()
                .or_else(|| {
                    let base = if matches!(input, Input::Text(_)) {
                        String::new()
                    } else {
                        self.shown()
                    };
                    (self.editor.handle(&base, input, MAX_LENGTH)).then_some(Reply::Taken)
                }),
        };
        reply.unwrap_or(Reply::Ignored)
    }

    fn abandon_edit(&mut self) -> bool {
        self.editor.take().is_some()
    }

    fn caret(&self, width: i32) -> Option<i32> {
        let field = self.field(width);
        Some(field.start + self.editor.caret(&self.shown(), field.len() as i32).1)
    }
}
