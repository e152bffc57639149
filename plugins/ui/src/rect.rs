//! Rectangles of cells, whose maximum is exclusive.

use bevy::prelude::*;

/// Whether a cell is in an area whose maximum is exclusive.
#[inline]
pub(crate) fn contains_cell(area: IRect, cell: IVec2) -> bool {
    cell.cmpge(area.min).all() && cell.cmplt(area.max).all()
}

pub(crate) fn translated(area: IRect, by: IVec2) -> IRect {
    IRect {
        min: area.min + by,
        max: area.max + by,
    }
}
