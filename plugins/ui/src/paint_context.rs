//! Paints one node, in its own coordinates and within its clip.

use std::ops::Range;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellImage, CellStyle, Modifier, Painter, StyledText};
use glyphstage_core::CellPoint;
use glyphstage_text::LiveText;

use crate::Theme;
use crate::rect::contains_cell;
use crate::skin::SkinPainter;

/// The columns before a control, where the focus shows.
pub(crate) const GUTTER: i32 = 2;

/// Whether a control is focused, hovered, pressed and so on, which decides its style.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they combine freely")]
pub(crate) struct InteractionState {
    pub(crate) is_focused: bool,
    pub(crate) is_hovered: bool,
    pub(crate) is_pressed: bool,
    pub(crate) is_disabled: bool,
    pub(crate) is_read_only: bool,
}

/// What a widget needs to paint itself: its area, the theme, and its interaction state.
pub(crate) struct PaintContext<'a, 'p> {
    pub(crate) painter: &'a mut Painter<'p>,
    pub(crate) theme: &'a Theme,
    pub(crate) texts: LiveText<'a>,
    pub(crate) interaction: InteractionState,
    /// The node's cells on the grid. The methods take positions relative to its corner.
    pub(crate) area: IRect,
    /// The cells of the grid that may be painted.
    pub(crate) clip: IRect,
    /// The cells of the grid that are left unpainted, so that the world shows through.
    pub(crate) cutout: IRect,
    pub(crate) opacity: f32,
    /// The colour that the node fades into as its opacity falls.
    pub(crate) backdrop: CellColor,
    /// A label's or a log's text, wrapped to its width.
    pub(crate) wrapped: Option<&'a StyledText>,
    /// The art so far, unless only cells can be shown.
    pub(crate) images: Option<Vec<CellImage>>,
    pub(crate) skin: Option<&'a mut SkinPainter>,
}

impl PaintContext<'_, '_> {
    pub(crate) fn size(&self) -> IVec2 {
        self.area.size()
    }

    /// The node's rows that are not clipped, counted from its top.
    pub(crate) fn visible_rows(&self) -> Range<i32> {
        let shown = self.clip.intersect(self.area);
        shown.min.y - self.area.min.y..shown.max.y - self.area.min.y
    }

    pub(crate) fn put(&mut self, at: IVec2, mut cell: Cell) {
        let first = self.area.min + at;
        let shows = |at| {
            contains_cell(self.area, at)
                && contains_cell(self.clip, at)
                && !contains_cell(self.cutout, at)
        };
        // A wide cell is painted whole or not at all.
        if shows(first) && shows(first + ivec2(cell.width() as i32 - 1, 0)) {
            if self.interaction.is_disabled {
                (cell.style.foreground, cell.style.modifiers) = self.theme.disabled();
            }
            let skin = self.skin.as_ref();
            let is_on_skin =
                skin.is_some_and(|skin| skin.shows_through(first, cell.style.background));
            cell.style = cell.style.faded(self.backdrop, 1.0 - self.opacity);
            if is_on_skin {
                cell.style.background = None;
                self.painter.put_see_through(CellPoint(first), cell);
            } else {
                self.painter.put(CellPoint(first), cell);
            }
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
    pub(crate) fn fill_row(
        &mut self,
        row: i32,
        columns: Range<i32>,
        symbol: &str,
        style: CellStyle,
    ) {
        let (min, max) = (ivec2(columns.start, row), ivec2(columns.end, row + 1));
        self.fill(IRect { min, max }, Cell::new(symbol, style));
    }

    /// Prints cells, which take `base` where they have no style of their own. Returns the width
    /// used.
    ///
    /// Cells that do not fit in `room` columns are replaced by an ellipsis.
    pub(crate) fn print_cells(
        &mut self,
        at: IVec2,
        cells: &[Cell],
        base: CellStyle,
        room: i32,
    ) -> i32 {
        let is_cut = cells_width(cells) > room;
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
    pub(crate) fn print_markup(
        &mut self,
        at: IVec2,
        markup: &str,
        base: CellStyle,
        room: i32,
    ) -> i32 {
        let text = self.texts.resolve(markup);
        self.print_cells(at, first_row(&text), base, room)
    }

    /// Prints markup in the middle of some columns of the first row.
    pub(crate) fn print_centered(&mut self, within: Range<i32>, markup: &str, base: CellStyle) {
        let text = self.texts.resolve(markup);
        let room = within.end - within.start;
        let spare = (room - cells_width(first_row(&text))).max(0);
        self.print_cells(
            ivec2(within.start + spare / 2, 0),
            first_row(&text),
            base,
            room,
        );
    }

    pub(crate) fn print_plain(&mut self, at: IVec2, text: &str, style: CellStyle) {
        self.print_cells(at, first_row(&StyledText::plain(text)), style, i32::MAX);
    }

    /// The style of ordinary text.
    pub(crate) fn text_style(&self) -> CellStyle {
        self.theme.on_surface(self.theme.text)
    }

    /// The style of a control's label.
    pub(crate) fn label_style(&self) -> CellStyle {
        let mut style = self.text_style();
        if self.interaction.is_focused {
            style.foreground = self.theme.accent;
            style.modifiers = Modifier::BOLD;
        } else if self.interaction.is_hovered {
            style.foreground = self.theme.accent;
        }
        style
    }

    /// The style of a control's interactive part, such as a button's face or a field.
    pub(crate) fn control_style(&self) -> CellStyle {
        let Self {
            theme, interaction, ..
        } = self;
        if interaction.is_read_only || interaction.is_disabled {
            return theme.on_surface(theme.muted);
        }
        let mut style = self.label_style().on(theme.control);
        // A press inverts the highlight, so that it shows whether or not the control has the focus.
        if interaction.is_focused != interaction.is_pressed {
            style.foreground = theme.on_accent;
            style.background = Some(theme.accent);
        }
        style
    }

    /// Clears the first row, marks the focus, and prints a label that ends before a column.
    pub(crate) fn begin_control(&mut self, label: &str, end: i32) {
        self.fill_row(0, 0..self.size().x, " ", self.text_style());
        if self.interaction.is_focused {
            self.print_plain(IVec2::ZERO, ">", self.label_style());
        }
        self.print_markup(
            ivec2(GUTTER, 0),
            label,
            self.label_style(),
            end - GUTTER - 1,
        );
    }
}

pub(crate) fn first_row(text: &StyledText) -> &[Cell] {
    text.rows().next().unwrap_or_default()
}

/// The width of some cells, in columns.
pub(crate) fn cells_width(cells: &[Cell]) -> i32 {
    cells.iter().map(Cell::width).sum::<usize>() as i32
}
