//! A number on a track.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::range::Range;
use super::{CONTROL_WIDTH, part_beside};
use crate::brush::Brush;
use crate::widget::{Context, Input, Measurer, Natural, Reply, Widget};
use crate::{Layout, UiValue};

/// Moves by a step on left and right, by ten on the page keys, and to its ends on Home and End.
///
/// A drag changes it at once, and commits on release. One that is broken off keeps its value.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Slider {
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
    /// The columns of its track and its number: 16 by default.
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
    /// One that moves by steps of 1.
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

    fn range(&self) -> Range {
        Range::new(self.min, self.max, self.step)
    }

    fn track(&self, room: i32) -> std::ops::Range<i32> {
        let part = part_beside(&self.label, room, self.width);
        part.start..(part.end - self.range().digits() - 1).max(part.start + 1)
    }

    fn follow(&mut self, column: i32, room: i32) {
        let track = self.track(room);
        let span = (track.len() as f64 - 1.0).max(1.0);
        self.value = self
            .range()
            .at_share(f64::from(column - track.start) / span);
    }
}

impl Widget for Slider {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        self.value = self.range().snap(self.value);
        Natural::control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, brush: &mut Brush) {
        let (theme, range, room) = (brush.theme, self.range(), brush.size().x);
        let track = self.track(room);
        let along = range.share_of(self.value) * (track.len() as f64 - 1.0);
        let thumb = track.start + along.round() as i32;
        let ink = if brush.standing.is_read_only {
            theme.muted
        } else {
            theme.accent
        };
        brush.begin_control(&self.label, track.start);
        brush.rule(0, track.start..thumb, "━", theme.ink(ink));
        brush.rule(0, thumb..track.end, "─", theme.ink(theme.line));
        brush.write(ivec2(thumb, 0), "█", theme.ink(ink));
        let number = range.text(self.value);
        let column = (room - number.len() as i32).max(track.end);
        brush.write(ivec2(column, 0), &number, brush.label());
    }

    fn value(&self) -> UiValue {
        UiValue::Number(self.value)
    }

    fn handle(&mut self, input: Input, context: &mut Context) -> Reply {
        let (before, room) = (self.value, context.area.width());
        let commit_if = |has_changed| {
            if has_changed {
                Reply::Commit
            } else {
                Reply::Taken
            }
        };
        match input {
            Input::Press(at) if self.track(room).contains(&at.x) => {
                self.dragged_from = Some(before);
                self.follow(at.x, room);
                Reply::Grab
            }
            Input::Drag(at) if self.dragged_from.is_some() => {
                self.follow(at.x, room);
                Reply::Taken
            }
            Input::Release => commit_if(self.dragged_from.take().is_some_and(|it| it != before)),
            Input::Abort | Input::Cancel if self.abandon_edit() => Reply::Cancel,
            _ => self
                .range()
                .moved(before, input)
                .map_or(Reply::Ignored, |value| {
                    self.value = value;
                    commit_if(value != before)
                }),
        }
    }

    fn abandon_edit(&mut self) -> bool {
        self.dragged_from.take().is_some()
    }
}
