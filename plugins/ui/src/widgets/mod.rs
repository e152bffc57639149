//! The widgets. An entity has at most one.

mod bar;
mod buttons;
mod checkbox;
mod editor;
mod label;
mod menu_list;
mod number_input;
mod range;
mod row;
mod select;
mod slider;
mod text_input;

use bevy::prelude::*;
use glyphstage_core::StateApp;

use crate::sync::register;

pub use bar::Bar;
pub(crate) use buttons::admit_held_actions;
pub use buttons::{Button, HoldButton};
pub use checkbox::Checkbox;
pub use label::Label;
pub(crate) use label::paint_rows;
pub use menu_list::MenuList;
pub(crate) use menu_list::{move_cursor, paint_item, reveal_cursors};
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
    app.register_state::<Checkbox>("kit.checkbox")
        .register_state::<MenuList>("kit.menu_list")
        .register_state::<NumberInput>("kit.number_input")
        .register_state::<Select>("kit.select")
        .register_state::<Slider>("kit.slider")
        .register_state::<TextInput>("kit.text_input");
}
