//! What of the UI's nodes is state.

use bevy::prelude::*;
use glyphstage_core::{StateApp, StateDef};

use crate::sync::{HasLiveText, ShownDevice};
use crate::widget::WidgetState;
use crate::widgets::PopupOf;
use crate::{
    AutoFocus, Dialogue, InputDisabled, Layout, Modal, Panel, Picker, ReadOnly, Scroll, Themes,
    WorldView,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ShownDevice>()
        .register_component_state(StateDef::<InputDisabled>::shared("kit.input_disabled"))
        .register_component_state(StateDef::<ReadOnly>::shared("kit.read_only"))
        .register_component_state(StateDef::<Layout>::look("kit.layout"))
        .register_component_state(StateDef::<Modal>::look("kit.modal"))
        .register_component_state(StateDef::<Panel>::look("kit.panel"))
        .register_component_state(Scroll::state_def())
        .register_component_state(StateDef::<AutoFocus>::marker("kit.auto_focus"))
        .register_component_state(StateDef::<WorldView>::marker("kit.world_view"))
        .register_component_state(StateDef::<HasLiveText>::transient("kit.has_live_text"))
        .register_component_state(StateDef::<WidgetState>::transient("kit.widget"))
        .register_resource_state(StateDef::<ShownDevice>::transient("kit.shown_device"))
        .register_resource_state(StateDef::<Themes>::transient("kit.themes"));
}

/// Whether an entity is a modal whose controls may work only through code that no save can hold.
///
/// That is any but a dialogue, a picker and the list of a select. A save leaves out one that Rust has opened.
pub fn is_menu(entity: EntityRef) -> bool {
    entity.contains::<Modal>()
        && !entity.contains::<Dialogue>()
        && !entity.contains::<Picker>()
        && !entity.contains::<PopupOf>()
}
