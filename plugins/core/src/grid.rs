//! A fixed-size rectangle of values.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

/// The most cells a [`Grid`] can have: 4096 × 4096.
pub const MAX_GRID_CELLS: u64 = 1 << 24;

/// Why a [`Grid`] refused.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum GridError {
    /// The size is zero or too large.
    #[error("a grid needs 1 to {MAX_GRID_CELLS} cells, not {}×{}", .0.x, .0.y)]
    Size(UVec2),
    /// The number of values is not the number of cells.
    #[error("{values} values do not fill a grid of {}×{}", size.x, size.y)]
    Length {
        /// The grid's size.
        size: UVec2,
        /// How many values there were.
        values: usize,
    },
    /// A cell, or a corner of a rectangle, lies outside the grid.
    #[error("{cell} is outside a grid of {}×{}", size.x, size.y)]
    OutOfBounds {
        /// The grid's size.
        size: UVec2,
        /// The cell that was asked for.
        cell: UVec2,
    },
}

/// A rectangle of values, addressed by `(column, row)` from the top left.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_core::Grid;
/// let mut heights = Grid::generate(uvec2(3, 2), |cell| cell.x + 10 * cell.y)?;
/// assert_eq!(heights.get(uvec2(2, 1)), Some(&12));
/// assert!(heights.set(uvec2(3, 0), 7).is_err());
/// # Ok::<(), glyphstage_core::GridError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[serde(try_from = "Unchecked<T>")]
pub struct Grid<T> {
    size: UVec2,
    cells: Vec<T>,
}

#[derive(Deserialize)]
struct Unchecked<T> {
    size: UVec2,
    cells: Vec<T>,
}

impl<T> TryFrom<Unchecked<T>> for Grid<T> {
    type Error = GridError;

    fn try_from(grid: Unchecked<T>) -> Result<Self, GridError> {
        Self::from_vec(grid.size, grid.cells)
    }
}

pub(crate) fn cell_count(size: UVec2) -> Result<usize, GridError> {
    match size.as_u64vec2().element_product() {
        count @ 1..=MAX_GRID_CELLS => Ok(count as usize),
        _ => Err(GridError::Size(size)),
    }
}

/// The cells from `area.min` up to, but not including, `area.max`, row by row.
#[inline]
pub fn cells_of(area: URect) -> impl Iterator<Item = UVec2> + Clone {
    let URect { min, max } = area;
    (min.y..max.y).flat_map(move |row| (min.x..max.x).map(move |column| uvec2(column, row)))
}

impl<T> Grid<T> {
    /// A grid with `value` in every cell.
    pub fn new(size: UVec2, value: T) -> Result<Self, GridError>
    where
        T: Clone,
    {
        Self::from_vec(size, vec![value; cell_count(size)?])
    }

    /// A grid of what `value_at` returns, called row by row.
    pub fn generate(size: UVec2, value_at: impl FnMut(UVec2) -> T) -> Result<Self, GridError> {
        let mut cells = Vec::with_capacity(cell_count(size)?);
        cells.extend(cells_of(URect::from_corners(UVec2::ZERO, size)).map(value_at));
        Ok(Self { size, cells })
    }

    /// A grid of `cells`, given row by row.
    pub fn from_vec(size: UVec2, cells: Vec<T>) -> Result<Self, GridError> {
        let values = cells.len();
        if values != cell_count(size)? {
            return Err(GridError::Length { size, values });
        }
        Ok(Self { size, cells })
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Whether the grid has this cell.
    pub fn contains(&self, cell: UVec2) -> bool {
        cell.x < self.size.x && cell.y < self.size.y
    }

    /// The value in a cell.
    pub fn get(&self, cell: UVec2) -> Option<&T> {
        self.contains(cell).then(|| &self.cells[self.index(cell)])
    }

    /// The value in a cell, to change.
    pub fn get_mut(&mut self, cell: UVec2) -> Option<&mut T> {
        let index = self.contains(cell).then(|| self.index(cell))?;
        Some(&mut self.cells[index])
    }

    /// Replaces the value in a cell.
    pub fn set(&mut self, cell: UVec2, value: T) -> Result<(), GridError> {
        let size = self.size;
        *self
            .get_mut(cell)
            .ok_or(GridError::OutOfBounds { size, cell })? = value;
        Ok(())
    }

    /// Puts `value` in every cell.
    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        self.cells.fill(value);
    }

    /// Every cell with its value, row by row.
    pub fn iter(&self) -> impl Iterator<Item = (UVec2, &T)> {
        cells_of(URect::from_corners(UVec2::ZERO, self.size)).zip(&self.cells)
    }

    /// The cells from `area.min` up to, but not including, `area.max`. It never clips.
    pub fn iter_rect(&self, area: URect) -> Result<impl Iterator<Item = (UVec2, &T)>, GridError> {
        let (size, cell) = (self.size, area.min.max(area.max));
        if cell.cmpgt(size).any() {
            return Err(GridError::OutOfBounds { size, cell });
        }
        Ok(cells_of(area).map(|cell| (cell, &self.cells[self.index(cell)])))
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_outside_the_limits_are_refused() {
        for size in [uvec2(0, 5), uvec2(4097, 4096), UVec2::MAX] {
            assert_eq!(Grid::new(size, 0_u8), Err(GridError::Size(size)));
        }
        let short = r#"{"size": [2, 2], "cells": [1, 2, 3]}"#;
        assert!(serde_json::from_str::<Grid<u8>>(short).is_err());
    }

    #[test]
    fn rectangles_run_row_by_row_and_never_clip() {
        let grid = Grid::generate(uvec2(4, 3), |cell| cell.x + 10 * cell.y).unwrap();
        let values = |area| {
            grid.iter_rect(area)
                .map(|cells| cells.map(|(_, &v)| v).collect())
        };
        assert_eq!(values(URect::new(1, 1, 3, 3)), Ok(vec![11, 12, 21, 22]));
        assert_eq!(values(URect::new(4, 3, 4, 3)), Ok(vec![]));
        assert!(values(URect::new(3, 0, 5, 1)).is_err());
    }
}
