//! Paints one node, in its own coordinates and within its clip.

use std::ops::Range;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellStyle, Modifier, Painter, StyledText};
use glyphstage_core::CellPoint;
use glyphstage_visual::LiveText;

use crate::Theme;
use crate::tree::holds;

/// The columns before a control, where the focus shows.
pub(crate) const GUTTER: i32 = 2;

/// How the player stands with a control.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they combine freely")]
pub(crate) struct Standing {
    pub(crate) is_focused: bool,
    pub(crate) is_hovered: bool,
    pub(crate) is_pressed: bool,
    pub(crate) is_disabled: bool,
    pub(crate) is_read_only: bool,
}

pub(crate) struct Brush<'a, 'p> {
    pub(crate) painter: &'a mut Painter<'p>,
    pub(crate) theme: &'a Theme,
    pub(crate) texts: LiveText<'a>,
    pub(crate) standing: Standing,
    /// These three are on the grid.
    pub(crate) area: IRect,
    pub(crate) clip: IRect,
    /// Where the world shows through.
    pub(crate) hole: IRect,
    pub(crate) opacity: f32,
    /// What it fades into.
    pub(crate) backdrop: CellColor,
    /// A label's or a log's text, wrapped to its width.
    pub(crate) wrapped: Option<&'a StyledText>,
}

impl Brush<'_, '_> {
    pub(crate) fn size(&self) -> IVec2 {
        self.area.size()
    }

    /// Those of its rows that can be seen.
    pub(crate) fn rows(&self) -> Range<i32> {
        let shown = self.clip.intersect(self.area);
        shown.min.y - self.area.min.y..shown.max.y - self.area.min.y
    }

    pub(crate) fn put(&mut self, at: IVec2, mut cell: Cell) {
        let first = self.area.min + at;
        let shows = |at| holds(self.area, at) && holds(self.clip, at) && !holds(self.hole, at);
        if shows(first) && shows(first + ivec2(cell.width() as i32 - 1, 0)) {
            if self.standing.is_disabled {
                (cell.style.foreground, cell.style.modifiers) = self.theme.disabled();
            }
            cell.style = cell.style.faded(self.backdrop, 1.0 - self.opacity);
            self.painter.put(CellPoint(first), cell);
        }
    }

    pub(crate) fn fill(&mut self, area: IRect, cell: Cell) {
        let [min, max] = [self.clip.min, self.clip.max].map(|at| at - self.area.min);
        let area = area.intersect(IRect { min, max });
        for row in area.min.y..area.max.y {
            for column in area.min.x..area.max.x {
                self.put(ivec2(column, row), cell);
            }
        }
    }

    /// Repeats a symbol over some columns of a row.
    pub(crate) fn rule(&mut self, row: i32, columns: Range<i32>, symbol: &str, style: CellStyle) {
        let (min, max) = (ivec2(columns.start, row), ivec2(columns.end, row + 1));
        self.fill(IRect { min, max }, Cell::new(symbol, style));
    }

    /// Prints cells, which take `base` where they have no style of their own. Returns their width.
    ///
    /// Those that do not fit in `room` give way to an ellipsis.
    pub(crate) fn line(&mut self, at: IVec2, cells: &[Cell], base: CellStyle, room: i32) -> i32 {
        let is_cut = columns(cells) > room;
        let mut used = 0;
        for &(mut cell) in cells {
            if used + cell.width() as i32 > room - i32::from(is_cut) {
                break;
            }
            let style = &mut cell.style;
            if style.foreground == CellColor::Default {
                style.foreground = base.foreground;
            }
            style.background = style.background.or(base.background);
            style.modifiers |= base.modifiers;
            self.put(at + ivec2(used, 0), cell);
            used += cell.width() as i32;
        }
        if is_cut && room > 0 {
            self.put(at + ivec2(used, 0), Cell::new("…", base));
            used += 1;
        }
        used
    }

    /// Prints the first row of some markup, and returns its width.
    pub(crate) fn markup(&mut self, at: IVec2, markup: &str, base: CellStyle, room: i32) -> i32 {
        let text = self.texts.resolve(markup);
        self.line(at, first_row(&text), base, room)
    }

    /// Like [`Self::markup`], in the middle of some columns of the first row.
    pub(crate) fn centered(&mut self, within: Range<i32>, markup: &str, base: CellStyle) {
        let (text, room) = (self.texts.resolve(markup), within.end - within.start);
        let spare = (room - columns(first_row(&text))).max(0);
        self.line(
            ivec2(within.start + spare / 2, 0),
            first_row(&text),
            base,
            room,
        );
    }

    pub(crate) fn write(&mut self, at: IVec2, text: &str, style: CellStyle) {
        self.line(at, first_row(&StyledText::plain(text)), style, i32::MAX);
    }

    /// Text on the surface.
    pub(crate) fn plain(&self) -> CellStyle {
        self.theme.ink(self.theme.text)
    }

    /// A control's label.
    pub(crate) fn label(&self) -> CellStyle {
        let mut style = self.plain();
        if self.standing.is_focused {
            (style.foreground, style.modifiers) = (self.theme.accent, Modifier::BOLD);
        } else if self.standing.is_hovered {
            style.foreground = self.theme.accent;
        }
        style
    }

    /// The part of a control that is worked.
    pub(crate) fn control(&self) -> CellStyle {
        let Self {
            theme, standing, ..
        } = self;
        if standing.is_read_only || standing.is_disabled {
            return theme.ink(theme.muted);
        }
        let mut style = self.label().on(theme.control);
        if standing.is_focused != standing.is_pressed {
            (style.foreground, style.background) = (theme.on_accent, Some(theme.accent));
        }
        style
    }

    /// Clears the first row, marks the focus, and prints a label that ends before a column.
    pub(crate) fn begin_control(&mut self, label: &str, end: i32) {
        self.rule(0, 0..self.size().x, " ", self.plain());
        if self.standing.is_focused {
            self.write(IVec2::ZERO, ">", self.label());
        }
        self.markup(ivec2(GUTTER, 0), label, self.label(), end - GUTTER - 1);
    }
}

pub(crate) fn first_row(text: &StyledText) -> &[Cell] {
    text.rows().next().unwrap_or_default()
}

pub(crate) fn columns(cells: &[Cell]) -> i32 {
    cells.iter().map(Cell::width).sum::<usize>() as i32
}
