//! An opaque box with a border.

use bevy::prelude::*;
use glyphstage_cells::{Border, Cell, Modifier};
use serde::Deserialize;

use crate::Layout;
use crate::brush::Brush;

/// Gives a node a surface and a border, with a column of room inside each side.
///
/// It takes the presses that fall on it, and clips what it holds.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Panel {
    /// Markup in the top border.
    pub title: String,
    /// Markup in the bottom border, such as `{key:cancel} back`.
    pub help: String,
    /// The theme's by default.
    pub border: Option<Border>,
}

impl Panel {
    /// The columns and rows that it takes on each side.
    pub(crate) const EDGE: UVec2 = uvec2(2, 1);
    /// The columns that its corners and the spaces round a title take.
    pub(crate) const TITLE_ROOM: i32 = 6;

    /// A panel with a title.
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..default()
        }
    }

    /// Sets [`Self::help`].
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    /// Sets [`Self::border`].
    #[must_use]
    pub fn with_border(mut self, border: Border) -> Self {
        self.border = Some(border);
        self
    }

    pub(crate) fn paint(&self, brush: &mut Brush) {
        let (theme, last) = (brush.theme, brush.size() - 1);
        let (lines, style) = (
            self.border.unwrap_or(theme.border).lines(),
            theme.ink(theme.line),
        );
        for (min, max, symbol) in [
            (IVec2::ONE, last - 1, " "),
            (ivec2(1, 0), ivec2(last.x - 1, 0), lines.horizontal_top),
            (ivec2(1, last.y), last - IVec2::X, lines.horizontal_bottom),
            (ivec2(0, 1), ivec2(0, last.y - 1), lines.vertical_left),
            (ivec2(last.x, 1), last - IVec2::Y, lines.vertical_right),
            (IVec2::ZERO, IVec2::ZERO, lines.top_left),
            (last.with_y(0), last.with_y(0), lines.top_right),
            (last.with_x(0), last.with_x(0), lines.bottom_left),
            (last, last, lines.bottom_right),
        ] {
            brush.fill(IRect { min, max: max + 1 }, Cell::new(symbol, style));
        }
        let mut title = theme.ink(theme.accent);
        title.modifiers = Modifier::BOLD;
        let help = theme.ink(theme.muted);
        for (markup, row, style) in [(&self.title, 0, title), (&self.help, last.y, help)] {
            let room = brush.size().x - Self::TITLE_ROOM;
            if !markup.is_empty() && room > 0 {
                let width = brush.markup(ivec2(3, row), markup, style, room);
                brush.write(ivec2(2, row), " ", style);
                brush.write(ivec2(3 + width, row), " ", style);
            }
        }
    }
}
