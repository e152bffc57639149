//! How full something is.

use bevy::prelude::*;
use glyphstage_cells::{CellColor, CellStyle};
use serde::Deserialize;

use super::{CONTROL_WIDTH, part_beside};
use crate::Layout;
use crate::brush::{Brush, GUTTER};
use crate::widget::{Measurer, Natural, Widget};

/// Shows a share, to an eighth of a cell.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Bar {
    /// Markup before it. With none, the bar takes the node's whole width.
    pub label: String,
    /// From 0 to [`Self::max`].
    pub value: f32,
    /// 1 by default.
    pub max: f32,
    /// A variable to show in place of [`value`](field@Self::value), such as `hero.health`.
    pub variable: Option<String>,
    /// A variable to use in place of [`Self::max`].
    pub max_variable: Option<String>,
    /// Its columns: 16 by default.
    pub width: u16,
    /// The theme's accent by default.
    pub color: Option<CellColor>,
    /// Markup for a full unit and an empty one, such as hearts, to show in place of a share.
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

    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        let mut natural = Natural::control(&self.label, self.width.into(), texts);
        natural.size.x -= GUTTER * i32::from(self.label.is_empty());
        natural.min_width = natural.min_width.min(natural.size.x);
        natural
    }

    fn paint(&self, brush: &mut Brush) {
        const EIGHTHS: [&str; 8] = ["░", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let mut track = part_beside(&self.label, brush.size().x, self.width);
        if self.label.is_empty() {
            track.start = 0;
        }
        brush.begin_control(&self.label, track.start);
        let theme = brush.theme;
        let live = |variable: &Option<String>, fixed| {
            (variable.as_ref()).map_or(fixed, |name| brush.texts.value(name) as f32)
        };
        let (value, max) = (
            live(&self.variable, self.value),
            live(&self.max_variable, self.max),
        );
        if let Some((full, empty)) = &self.symbols {
            let units = (max as usize).min(track.len());
            let filled = (value.ceil() as usize).min(units);
            let markup = full.repeat(filled) + &empty.repeat(units - filled);
            let style = theme.ink(self.color.unwrap_or(theme.accent));
            brush.markup(ivec2(track.start, 0), &markup, style, track.len() as i32);
            return;
        }
        let share = (value / max).clamp(0.0, 1.0).max(0.0);
        // Any at all shows, and so does any that is missing.
        let whole = 8 * track.len() as i32;
        let eighths = ((share * whole as f32).round() as i32)
            .max((share > 0.0).into())
            .min(whole - i32::from(share < 1.0));
        let full = CellStyle::colored(self.color.unwrap_or(theme.accent)).on(theme.control);
        let edge = track.start + eighths / 8;
        brush.rule(
            0,
            edge..track.end,
            EIGHTHS[0],
            CellStyle::colored(theme.line).on(theme.control),
        );
        brush.rule(0, track.start..edge, "█", full);
        if eighths % 8 > 0 {
            brush.write(ivec2(edge, 0), EIGHTHS[eighths as usize % 8], full);
        }
    }
}
