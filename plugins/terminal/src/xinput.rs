//! Gamepads in a Windows console. Bevy's own backend hears them only through a focused window.

use bevy::prelude::*;
use glyphstage_input::{DeviceEvent, Devices};
use rusty_xinput::{XInputHandle, XInputState};

/// Asking about an empty slot is slow, so that is done only once in this many frames.
const FRAMES_BETWEEN_SEARCHES: u32 = 60;

pub(crate) fn plugin(app: &mut App) {
    let Ok(xinput) = XInputHandle::load_default() else {
        return;
    };
    let (mut pads, mut frame) = ([const { Vec::new() }; 4], 0);
    app.add_systems(PreUpdate, move |mut devices: ResMut<Devices>| {
        for (slot, before) in (0..).zip(&mut pads) {
            if before.is_empty() && frame != 0 {
                continue;
            }
            let now = xinput
                .get_state(slot.into())
                .map_or(Vec::new(), |state| values(slot, &state));
            if now.is_empty() && !before.is_empty() {
                devices.send(DeviceEvent::PadLost(slot));
            }
            now.iter()
                .filter(|value| !before.contains(*value))
                .for_each(|value| devices.send(value.clone()));
            *before = now;
        }
        frame = (frame + 1) % FRAMES_BETWEEN_SEARCHES;
    });
}

fn values(slot: u8, state: &XInputState) -> Vec<DeviceEvent> {
    use {GamepadAxis as A, GamepadButton as B};
    let buttons = [
        (B::South, state.south_button()),
        (B::East, state.east_button()),
        (B::West, state.west_button()),
        (B::North, state.north_button()),
        (B::DPadUp, state.arrow_up()),
        (B::DPadDown, state.arrow_down()),
        (B::DPadLeft, state.arrow_left()),
        (B::DPadRight, state.arrow_right()),
        (B::Start, state.start_button()),
        (B::Select, state.select_button()),
        (B::LeftTrigger, state.left_shoulder()),
        (B::RightTrigger, state.right_shoulder()),
        (B::LeftTrigger2, state.left_trigger_bool()),
        (B::RightTrigger2, state.right_trigger_bool()),
        (B::LeftThumb, state.left_thumb_button()),
        (B::RightThumb, state.right_thumb_button()),
    ];
    let (left, right) = (state.left_stick_raw(), state.right_stick_raw());
    let axes = [
        (A::LeftStickX, left.0),
        (A::LeftStickY, left.1),
        (A::RightStickX, right.0),
        (A::RightStickY, right.1),
    ];
    let buttons =
        buttons.map(|(button, is_down)| DeviceEvent::PadButton(slot, button, is_down.into()));
    let axes = axes.map(|(axis, value)| {
        DeviceEvent::PadAxis(slot, axis, f32::from(value) / f32::from(i16::MAX))
    });
    buttons.into_iter().chain(axes).collect()
}
