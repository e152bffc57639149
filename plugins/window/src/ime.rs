//! Forwards an input method's text, and puts its candidate window under the caret.

use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_core::View;
use glyphstage_input::{Actions, DeviceEvent, Devices};

use crate::pointer::PointerAreas;

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Ime>()
        .add_systems(PreUpdate, forward_composition);
}

/// The input method is switched on while a text field has the focus, and then put back as it was, so
/// that it never swallows the game's keys.
fn forward_composition(
    mut events: MessageReader<Ime>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    (actions, view, areas): (Res<Actions>, Res<View>, PointerAreas),
    mut was_enabled: Local<Option<bool>>,
    mut devices: ResMut<Devices>,
) {
    for event in events.read() {
        match event {
            Ime::Preedit { value, .. } => devices.send(DeviceEvent::Composing(value.clone())),
            Ime::Commit { value, .. } => devices.send(DeviceEvent::Text(value.clone())),
            Ime::Disabled { .. } => devices.send(DeviceEvent::Composing(String::new())),
            Ime::Enabled { .. } => {}
        }
    }
    let Some(caret) = actions.typing() else {
        if let Some(was_enabled) = was_enabled.take() {
            window.ime_enabled = was_enabled;
        }
        return;
    };
    if was_enabled.is_none() {
        *was_enabled = Some(std::mem::replace(&mut window.ime_enabled, true));
    }
    if let Some((_, area)) = areas.iter().min_by_key(|(order, _)| *order) {
        let below = (*caret + IVec2::Y).as_vec2() * view.cell_size.as_vec2();
        let position = (area.fit.corner + below * area.fit.scale) / window.scale_factor();
        if window.ime_position != position {
            window.ime_position = position;
        }
    }
}
