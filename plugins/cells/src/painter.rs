//! Writes cells, text and widgets to a layer.

use bevy::prelude::*;
use glyphstage_core::CellPoint;
use ratatui_core::buffer::{self, Buffer};
use ratatui_core::layout;
use ratatui_core::style::Color as WidgetColor;
use ratatui_core::widgets::{StatefulWidget, Widget};

use crate::{Cell, CellColor, CellStyle, StyledText};

/// Marks the cells that a widget leaves alone. Ratatui never writes a control character.
const UNWRITTEN: &str = "\0";

/// Writes to one layer. Cells outside the layer's bounds are dropped, and nothing wraps.
pub struct Painter<'a> {
    pub(crate) bounds: IRect,
    pub(crate) is_opaque: bool,
    pub(crate) writes: &'a mut Vec<(IVec2, Cell)>,
}

impl Painter<'_> {
    /// Writes one grapheme. A wide one is dropped unless both its halves fit.
    #[inline]
    pub fn put(&mut self, at: CellPoint, mut cell: Cell) {
        if cell.fits(*at, self.bounds) {
            if self.is_opaque {
                cell.style.background.get_or_insert_default();
            }
            self.writes.push((*at, cell));
        }
    }

    /// Like [`Self::put`], but a cell with no background of its own stays see-through in any layer.
    pub fn put_see_through(&mut self, at: CellPoint, cell: Cell) {
        if cell.fits(*at, self.bounds) {
            self.writes.push((*at, cell));
        }
    }

    /// Makes the cells of `area` transparent, in this layer and all those under it.
    pub fn erase(&mut self, area: IRect) {
        self.fill(area, Cell::eraser());
    }

    /// Writes text with its top left at `at`.
    pub fn print(&mut self, at: CellPoint, text: &StyledText) {
        for (row, cells) in (0..).zip(text.rows()) {
            let mut next = at.saturating_add(ivec2(0, row));
            for &cell in cells {
                self.put(CellPoint(next), cell);
                next.x = next.x.saturating_add(cell.width() as i32);
            }
        }
    }

    /// Repeats a grapheme over `area`, whose maximum is exclusive.
    pub fn fill(&mut self, area: IRect, cell: Cell) {
        let area = area.intersect(self.bounds);
        for row in area.min.y..area.max.y {
            let columns = (area.min.x..area.max.x).step_by(cell.width().max(1));
            for at in columns.map(|column| ivec2(column, row)) {
                if cell.fits(at, area) {
                    self.put(CellPoint(at), cell);
                }
            }
        }
    }

    /// Draws a ratatui widget in as much of `area` as is on the grid.
    ///
    /// Cells to which the widget gives neither a symbol nor a background stay transparent.
    pub fn widget(&mut self, area: layout::Rect, widget: impl Widget) {
        self.render_via_buffer(area, |buffer| widget.render(buffer.area, buffer));
    }

    /// Like [`Self::widget`], for a widget that has state.
    pub fn stateful_widget<W: StatefulWidget>(
        &mut self,
        area: layout::Rect,
        widget: W,
        state: &mut W::State,
    ) {
        self.render_via_buffer(area, |buffer| widget.render(buffer.area, buffer, state));
    }

    fn render_via_buffer(&mut self, area: layout::Rect, draw: impl FnOnce(&mut Buffer)) {
        let [columns, rows] = self.bounds.max.to_array().map(|side| side as u16);
        let area = area.intersection(layout::Rect::new(0, 0, columns, rows));
        if area.is_empty() {
            return;
        }
        let mut buffer = Buffer::filled(area, buffer::Cell::new(UNWRITTEN));
        draw(&mut buffer);
        let mut is_right_half = false;
        for (position, drawn) in area.positions().zip(&buffer.content) {
            if !std::mem::take(&mut is_right_half)
                && let Some(cell) = from_widget(drawn)
            {
                self.put(CellPoint(ivec2(position.x.into(), position.y.into())), cell);
                is_right_half = cell.width() == 2 && position.x + 1 < area.right();
            }
        }
    }
}

fn from_widget(drawn: &buffer::Cell) -> Option<Cell> {
    let background = (drawn.bg != WidgetColor::Reset).then(|| CellColor::from(drawn.bg));
    let symbol = match drawn.symbol() {
        UNWRITTEN => background.and(Some(" "))?,
        symbol => symbol,
    };
    let style = CellStyle {
        foreground: drawn.fg.into(),
        background,
        modifiers: drawn.modifier,
    };
    Some(Cell::new(symbol, style))
}

#[cfg(test)]
mod tests {
    use ratatui_core::style::{Modifier, Style};
    use ratatui_widgets::block::Block;
    use ratatui_widgets::list::{List, ListState};

    use super::*;
    use crate::Layer;
    use crate::canvas::tests::canvas;

    #[test]
    fn a_widget_covers_only_the_cells_it_draws() {
        let mut canvas = canvas(9, 4);
        let everywhere = IRect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX);
        let ground = Cell::new(".", default());
        canvas.layer(Layer::TERRAIN).fill(everywhere, ground);
        let list = List::new(["世界", "ab"])
            .block(Block::bordered())
            .highlight_style(Style::new().bold().on_light_blue());
        let mut state = ListState::default().with_selected(Some(1));
        let area = layout::Rect::new(1, 0, 7, u16::MAX);
        canvas
            .layer(Layer::UI)
            .stateful_widget(area, list, &mut state);

        let screen = canvas.flatten();
        assert_eq!(
            screen.rows(),
            [".┌─────┐.", ".│世界.│.", ".│ab   │.", ".└─────┘."]
        );
        let style = screen.cell(uvec2(2, 2)).unwrap().style;
        assert_eq!(style.background, Some(CellColor::Indexed(12)));
        assert_eq!(style.modifiers, Modifier::BOLD);
    }

    #[test]
    fn a_widget_cannot_write_a_control_character() {
        struct Sly;
        impl Widget for Sly {
            fn render(self, _: layout::Rect, buffer: &mut Buffer) {
                buffer[(0, 0)].set_symbol("\x1b[2J");
            }
        }
        let mut canvas = canvas(2, 1);
        canvas
            .layer(Layer::UI)
            .widget(layout::Rect::new(0, 0, 2, 1), Sly);
        assert_eq!(canvas.flatten().rows(), ["\u{FFFD} "]);
    }
}
