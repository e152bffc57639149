//! How a control shares its row with its label.

use glyphstage_cells::StyledText;

use crate::paint_context::GUTTER;

/// The default width of a control's interactive part, in columns.
pub(super) const CONTROL_WIDTH: u16 = 16;

/// The columns of a control's interactive part, in a row that is `room` wide: the last `width`, or
/// all but the gutter if there is no label.
pub(super) fn control_columns(label: &str, room: i32, width: u16) -> std::ops::Range<i32> {
    let start = if label.is_empty() {
        0
    } else {
        // Where room is short, the label keeps up to half of it.
        let label_end = GUTTER + StyledText::parse(label).size().x + 1;
        (room - i32::from(width)).max(label_end.min(room / 2))
    };
    start.max(GUTTER)..room.max(GUTTER)
}
