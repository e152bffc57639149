//! The widgets. An entity has at most one.

mod bar;
mod buttons;
mod checkbox;
mod editor;
mod label;
mod menu_list;
mod number_input;
mod range;
mod select;
mod slider;
mod text_input;

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::StateApp;

use crate::brush::GUTTER;
use crate::widget::register;
use crate::{Settle, SettleSystems};

pub use bar::Bar;
pub use buttons::{Button, HoldButton};
pub use checkbox::Checkbox;
pub use label::Label;
pub(crate) use label::paint_rows;
pub use menu_list::MenuList;
pub(crate) use menu_list::{moved_cursor, paint_item};
pub use number_input::NumberInput;
pub use select::Select;
pub use slider::Slider;
pub use text_input::TextInput;

pub(crate) fn plugin(app: &mut App) {
    register::<Bar>(app);
    register::<Button>(app);
    register::<Checkbox>(app);
    register::<HoldButton>(app);
    register::<Label>(app);
    register::<MenuList>(app);
    register::<NumberInput>(app);
    register::<Select>(app);
    register::<Slider>(app);
    register::<TextInput>(app);
    app.add_systems(Settle, menu_list::reveal_cursors.after(SettleSystems::Tree))
        .add_systems(Settle, buttons::admit_held.in_set(SettleSystems::Pieces))
        .register_state::<Checkbox>("kit.checkbox")
        .register_state::<MenuList>("kit.menu_list")
        .register_state::<NumberInput>("kit.number_input")
        .register_state::<Select>("kit.select")
        .register_state::<Slider>("kit.slider")
        .register_state::<TextInput>("kit.text_input");
}

/// The columns that the worked part of a control takes by default.
const CONTROL_WIDTH: u16 = 16;

/// The last `width` columns of a control that is `room` wide, or with no label all but its gutter.
fn part_beside(label: &str, room: i32, width: u16) -> std::ops::Range<i32> {
    let start = if label.is_empty() {
        0
    } else {
        // Where room is short, the label keeps up to half of it.
        let label_end = GUTTER + StyledText::parse(label).size().x + 1;
        (room - i32::from(width)).max(label_end.min(room / 2))
    };
    start.max(GUTTER)..room.max(GUTTER)
}
