//! An opaque box with a border.

use bevy::prelude::*;
use glyphstage_cells::{Border, Cell, Modifier};
use serde::{Deserialize, Serialize};

use crate::Layout;
use crate::paint_context::PaintContext;

/// Gives a node a surface and a border, with a column of room inside each side.
///
/// A panel blocks the presses that fall on it, and clips its contents.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Panel {
    /// Markup in the top border.
    pub title: String,
    /// Markup in the bottom border, such as `{key:cancel} back`.
    pub help: String,
    /// The style of the border: the theme's by default.
    pub border: Option<Border>,
}

impl Panel {
    /// The columns and rows that the border and its margin take on each side.
    pub(crate) const EDGE: UVec2 = uvec2(2, 1);
    /// The columns of the top border that a title cannot use: the corners, and the spaces round it.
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

    pub(crate) fn paint(&self, context: &mut PaintContext) {
        let theme = context.theme;
        let all = IRect::from_corners(IVec2::ZERO, context.size());
        if !context.lay_skin(|skin| skin.panel, all, Some(theme.surface)) {
            self.paint_lines(context);
        }
        self.paint_texts(context);
    }

    fn paint_lines(&self, context: &mut PaintContext) {
        let theme = context.theme;
        let last = context.size() - 1;
        let lines = self.border.unwrap_or(theme.border).lines();
        let style = theme.on_surface(theme.line);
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
            context.fill(IRect { min, max: max + 1 }, Cell::new(symbol, style));
        }
    }

    fn paint_texts(&self, context: &mut PaintContext) {
        let (theme, last) = (context.theme, context.size() - 1);
        let mut title = theme.on_surface(theme.accent);
        title.modifiers = Modifier::BOLD;
        let help = theme.on_surface(theme.muted);
        for (markup, row, style) in [(&self.title, 0, title), (&self.help, last.y, help)] {
            let room = context.size().x - Self::TITLE_ROOM;
            if !markup.is_empty() && room > 0 {
                let width = context.print_markup(ivec2(3, row), markup, style, room);
                context.print_plain(ivec2(2, row), " ", style);
                context.print_plain(ivec2(3 + width, row), " ", style);
            }
        }
    }
}
