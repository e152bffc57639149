//! The widgets. An entity has at most one.

mod bar;
mod buttons;
mod checkbox;
mod description;
mod editor;
mod icon;
mod label;
mod list;
mod menu_list;
mod number_input;
mod range;
mod row;
mod select;
mod slider;
mod text_input;

use bevy::prelude::*;
use glyphstage_core::{Simulation, StateApp, StateClass, StateDef};
use glyphstage_schema::EditApp;

use crate::UiSystems;
use crate::schedule::HandleInput;
use crate::sync::register;

pub use bar::Bar;
pub(crate) use buttons::admit_held_actions;
pub use buttons::{Button, HoldButton};
pub use checkbox::Checkbox;
pub use description::Description;
pub use icon::Icon;
pub use label::Label;
pub(crate) use label::paint_rows;
pub use list::List;
pub use menu_list::MenuList;
pub(crate) use menu_list::{move_cursor, paint_item, paint_rows_of_item, reveal_cursors};
pub use number_input::NumberInput;
pub(crate) use select::PopupOf;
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
    register::<List>(app);
    register::<Icon>(app);
    register::<Description>(app);
    app.register_component_state(StateDef::<Icon>::look("kit.icon"))
        .register_component_state(StateDef::<Description>::look("kit.description"))
        .register_component_state(
            StateDef::<List>::look("kit.list")
                .hashed_by(|list| list.selected as u64)
                .saved_with(
                    "chosen",
                    |list| list.shown_item.clone(),
                    |list, item| list.shown_item = item,
                ),
        )
        .add_systems(
            Simulation,
            description::turn_pages
                .in_set(UiSystems::Input)
                .after(HandleInput),
        );
    app.add_observer(select::watch_popup)
        // An edit writes the items past `items_mut`, which is what has them measured again.
        .add_edit_hook::<MenuList>(|_, _, node| {
            _ = node
                .get_mut::<MenuList>()
                .map(|mut list| list.items_mut().len());
        })
        .register_component_state(StateDef::<Bar>::look("kit.bar"))
        .register_component_state(StateDef::<Button>::look("kit.button"))
        .register_component_state(StateDef::<HoldButton>::look("kit.hold_button"))
        .register_component_state(StateDef::<Label>::look("kit.label"))
        .register_component_state(StateDef::<Checkbox>::shared("kit.checkbox"))
        .register_component_state(StateDef::<Select>::shared("kit.select"))
        .register_component_state(StateDef::<Slider>::shared("kit.slider"))
        .register_component_state(StateDef::<PopupOf>::link("kit.popup_of"))
        .register_unkept::<select::Popups>(StateClass::Derived);

    // What is being typed, and how a list stands, are saved but are not for an author to write.
    let list = StateDef::<MenuList>::shared("kit.menu_list").saved_with(
        "shown",
        |list| (list.revealed, list.is_popup),
        |list, shown| (list.revealed, list.is_popup) = shown,
    );
    let number = StateDef::<NumberInput>::shared("kit.number_input").saved_with(
        "editor",
        |input| input.editor.clone(),
        |input, editor| input.editor = editor,
    );
    let text = StateDef::<TextInput>::shared("kit.text_input").saved_with(
        "editor",
        |input| input.editor.clone(),
        |input, editor| input.editor = editor,
    );
    app.register_component_state(list)
        .register_component_state(number)
        .register_component_state(text);
}
