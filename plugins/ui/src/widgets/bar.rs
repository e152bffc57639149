//! A progress bar.

use bevy::prelude::*;
use glyphstage_cells::{CellColor, CellStyle};
use serde::{Deserialize, Serialize};

use super::row::{CONTROL_WIDTH, control_columns};
use crate::Layout;
use crate::paint_context::{GUTTER, PaintContext};
use crate::widget::{IntrinsicSize, TextMeasurer, Widget};

/// Shows a value as a fraction of its maximum, to an eighth of a cell.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
#[doc(alias = "ProgressBar", alias = "Gauge")]
pub struct Bar {
    /// Markup before the bar. With none, the bar takes the node's whole width.
    pub label: String,
    /// The value to show, from 0 to [`Self::max`].
    pub value: f32,
    /// The value of a full bar: 1 by default.
    pub max: f32,
    /// An expression to show in place of [`value`](field@Self::value), such as `hero.health`.
    pub variable: Option<String>,
    /// An expression to use in place of [`Self::max`].
    pub max_variable: Option<String>,
    /// The bar's width in columns: 16 by default.
    pub width: u16,
    /// The colour of the filled part: the theme's accent by default.
    pub color: Option<CellColor>,
    /// Markup for a full unit and an empty one, such as hearts, to show in place of the bar.
    pub symbols: Option<(String, String)>,
}

impl Default for Bar {
    fn default() -> Self {
        Self::new("", 0.0, 1.0)
    }
}

impl Bar {
    /// A bar that is `value` full out of `max`.
    pub fn new(label: impl Into<String>, value: f32, max: f32) -> Self {
        Self {
            label: label.into(),
            value,
            max,
            variable: None,
            max_variable: None,
            width: CONTROL_WIDTH,
            color: None,
            symbols: None,
        }
    }
}

impl Widget for Bar {
    const IS_CONTROL: bool = false;

    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        let mut intrinsic = IntrinsicSize::of_control(&self.label, self.width.into(), texts);
        intrinsic.size.x -= GUTTER * i32::from(self.label.is_empty());
        intrinsic.min_width = intrinsic.min_width.min(intrinsic.size.x);
        intrinsic
    }

    fn paint(&self, context: &mut PaintContext) {
        const EIGHTHS: [&str; 8] = ["░", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let mut track = control_columns(&self.label, context.size().x, self.width);
        if self.label.is_empty() {
            track.start = 0;
        }
        context.begin_control(&self.label, track.start);
        let theme = context.theme;
        let resolve = |variable: &Option<String>, fixed| {
            variable.as_ref().map_or(fixed, |name| {
                context.texts.number(name).unwrap_or_default() as f32
            })
        };
        let value = resolve(&self.variable, self.value);
        let max = resolve(&self.max_variable, self.max);
        if let Some((full, empty)) = &self.symbols {
            let units = (max as usize).min(track.len());
            let filled = (value.ceil() as usize).min(units);
            let markup = full.repeat(filled) + &empty.repeat(units - filled);
            let style = theme.on_surface(self.color.unwrap_or(theme.accent));
            context.print_markup(ivec2(track.start, 0), &markup, style, track.len() as i32);
            return;
        }
        let fraction = (value / max).clamp(0.0, 1.0).max(0.0);
        if context.skin_bar(
            IRect::new(track.start, 0, track.end, 1),
            fraction,
            self.color,
        ) {
            return;
        }
        // Rounding must not make a bar look empty or full when it is not.
        let whole = 8 * track.len() as i32;
        let eighths = ((fraction * whole as f32).round() as i32)
            .max((fraction > 0.0).into())
            .min(whole - i32::from(fraction < 1.0));
        let full = CellStyle::colored(self.color.unwrap_or(theme.accent)).on(theme.control);
        let edge = track.start + eighths / 8;
        context.fill_row(
            0,
            edge..track.end,
            EIGHTHS[0],
            CellStyle::colored(theme.line).on(theme.control),
        );
        context.fill_row(0, track.start..edge, "█", full);
        if eighths % 8 > 0 {
            context.print_plain(ivec2(edge, 0), EIGHTHS[eighths as usize % 8], full);
        }
    }
}
