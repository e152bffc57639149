//! A number on a track.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::range::NumberRange;
use super::row::{CONTROL_WIDTH, control_columns};
use crate::paint_context::PaintContext;
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Layout, UiValue};

/// A number on a track. Left and right move it by a step, the page keys by ten, and Home and End to
/// its limits.
///
/// A drag changes the value at once, and commits on release. A cancelled drag keeps the value that
/// it had reached.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Slider {
    /// Markup before the track.
    pub label: String,
    /// The number, which is snapped to `min` plus a whole number of steps, or to `max`.
    pub value: f64,
    /// The least value: 0 by default.
    pub min: f64,
    /// The greatest value: 100 by default.
    pub max: f64,
    /// The size of a step: 1 by default.
    pub step: f64,
    /// The width of the track and the number, in columns: 16 by default.
    pub width: u16,
    /// The value before the drag that is going on.
    #[serde(skip)]
    dragged_from: Option<f64>,
}

impl Default for Slider {
    fn default() -> Self {
        Self::new("", 0.0, 0.0..=100.0)
    }
}

impl Slider {
    /// A slider that moves by steps of 1.
    pub fn new(label: impl Into<String>, value: f64, range: std::ops::RangeInclusive<f64>) -> Self {
        Self {
            label: label.into(),
            value,
            min: *range.start(),
            max: *range.end(),
            step: 1.0,
            width: CONTROL_WIDTH,
            dragged_from: None,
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

    fn track(&self, room: i32) -> std::ops::Range<i32> {
        let part = control_columns(&self.label, room, self.width);
        part.start..(part.end - self.range().max_width() - 1).max(part.start + 1)
    }

    fn drag_to(&mut self, column: i32, room: i32) {
        let track = self.track(room);
        let span = (track.len() as f64 - 1.0).max(1.0);
        self.value = self
            .range()
            .at_fraction(f64::from(column - track.start) / span);
    }
}

impl Widget for Slider {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        self.value = self.range().snap(self.value);
        IntrinsicSize::of_control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, context: &mut PaintContext) {
        let theme = context.theme;
        let range = self.range();
        let room = context.size().x;
        let track = self.track(room);
        let along = range.fraction_of(self.value) * (track.len() as f64 - 1.0);
        let thumb = track.start + along.round() as i32;
        let color = if context.interaction.is_read_only {
            theme.muted
        } else {
            theme.accent
        };
        context.begin_control(&self.label, track.start);
        context.fill_row(0, track.start..thumb, "━", theme.on_surface(color));
        context.fill_row(0, thumb..track.end, "─", theme.on_surface(theme.line));
        context.print_plain(ivec2(thumb, 0), "█", theme.on_surface(color));
        let number = range.text(self.value);
        let column = (room - number.len() as i32).max(track.end);
        context.print_plain(ivec2(column, 0), &number, context.label_style());
    }

    fn value(&self) -> UiValue {
        UiValue::Number(self.value)
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let before = self.value;
        let room = context.area.width();
        let commit_if = |has_changed| {
            if has_changed {
                Response::Commit
            } else {
                Response::Handled
            }
        };
        match input {
            WidgetInput::Press(at) if self.track(room).contains(&at.x) => {
                self.dragged_from = Some(before);
                self.drag_to(at.x, room);
                Response::Grab
            }
            WidgetInput::Drag(at) if self.dragged_from.is_some() => {
                self.drag_to(at.x, room);
                Response::Handled
            }
            WidgetInput::Release => {
                commit_if(self.dragged_from.take().is_some_and(|from| from != before))
            }
            WidgetInput::Abort | WidgetInput::Cancel if self.abandon_edit() => Response::Cancel,
            _ => match self.range().moved(before, input) {
                Some(value) => {
                    self.value = value;
                    commit_if(value != before)
                }
                None => Response::Ignored,
            },
        }
    }

    fn abandon_edit(&mut self) -> bool {
        self.dragged_from.take().is_some()
    }
}
