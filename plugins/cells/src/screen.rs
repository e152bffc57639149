//! A finished picture.

use bevy::prelude::*;

use crate::Cell;

/// The layers of a [`Canvas`](crate::Canvas), flattened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    size: UVec2,
    cells: Vec<Option<Cell>>,
}

impl Screen {
    pub(crate) fn new(size: UVec2) -> Self {
        Self {
            size,
            cells: vec![None; size.x as usize * size.y as usize],
        }
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The cell at `position`, unless no layer wrote to it.
    #[inline]
    pub fn cell(&self, position: UVec2) -> Option<&Cell> {
        let is_inside = position.cmplt(self.size).all();
        if is_inside {
            self.cells[self.index(position)].as_ref()
        } else {
            None
        }
    }

    /// The cells that were written and where, row by row, without the right halves of wide ones.
    pub fn cells(&self) -> impl Iterator<Item = (UVec2, &Cell)> {
        (0..).zip(&self.cells).filter_map(|(index, cell)| {
            let cell = cell.as_ref().filter(|cell| cell.width() > 0)?;
            Some((uvec2(index % self.size.x, index / self.size.x), cell))
        })
    }

    /// The text of each row, as a terminal would show it.
    pub fn rows(&self) -> Vec<String> {
        let symbol = |column, row| self.cell(uvec2(column, row)).map_or(" ", Cell::symbol);
        (0..self.size.y)
            .map(|row| (0..self.size.x).map(|column| symbol(column, row)).collect())
            .collect()
    }

    /// Writes a cell over what is there. Covering half of a wide grapheme blanks its other half.
    #[inline]
    pub(crate) fn put(&mut self, position: UVec2, mut cell: Cell) {
        let first = self.index(position);
        let last = first + cell.width() - 1;
        let below = self.cells[first];
        cell.style.background = cell.style.background.or_else(|| below?.style.background);
        if below.is_some_and(|below| below.width() == 0) {
            self.cells[first - 1] = below.map(Cell::blanked);
        }
        if let Some(split) = self.cells[last].filter(|below| below.width() == 2) {
            self.cells[last + 1] = Some(split.blanked());
        }
        self.cells[first] = (!cell.is_eraser()).then_some(cell);
        if last != first {
            self.cells[last] = Some(cell.right_half());
        }
    }

    /// Makes the cells of an area unwritten again.
    pub(crate) fn erase(&mut self, area: IRect) {
        for position in glyphstage_core::cells_of(area.as_urect()) {
            self.put(position, Cell::eraser());
        }
    }

    /// Multiplies the colours of a row's cells, from `start` on, each by one of `lights`.
    pub(crate) fn light_row(&mut self, start: UVec2, lights: &[[u8; 3]]) {
        let first = self.index(start);
        for (cell, &light) in self.cells[first..].iter_mut().zip(lights) {
            if let Some(cell) = cell
                && light != [u8::MAX; 3]
            {
                cell.style.light(light);
            }
        }
    }

    fn index(&self, position: UVec2) -> usize {
        position.y as usize * self.size.x as usize + position.x as usize
    }
}
