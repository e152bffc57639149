//! What the page says that the player has done.

use bevy::prelude::*;
use glyphstage_core::{ScreenPoint, Stage, View};
use glyphstage_input::{
    ActionSource, DeviceEvent, Devices, EditKey, Keystroke, PadFamily, PointerKind, PointerPosition,
};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error;

/// Positions are in logical pixels of the grid.
#[derive(Deserialize)]
pub(crate) enum PageEvent {
    /// A key's `code` and its `key`, as the browser names them, and whether it is down.
    Key(String, String, bool),
    /// A key's `key`, and whether Shift and Control are held.
    Edit(String, bool, bool),
    Text(String),
    Composing(String),
    Pointer(Option<Vec2>),
    Mouse(MouseButton, bool),
    Wheel(Vec2),
    Touch(u8, PointerKind, Vec2),
    PadButton(u8, GamepadButton, f32),
    PadAxis(u8, GamepadAxis, f32),
    PadLost(u8),
    /// The USB vendor ID of the pad in a slot.
    PadVendor(u8, u16),
    Focus(bool),
    /// The size of the page's room for the picture, in the device's pixels.
    Room(Vec2),
    /// A control on the screen has given an action a value.
    Action(String, Vec2),
}

/// Bevy takes its names of keys from the web's, but for Meta.
fn key_code(name: &str) -> Option<KeyCode> {
    KeyCode::deserialize(IntoDeserializer::<Error>::into_deserializer(
        name.replace("Meta", "Super"),
    ))
    .ok()
}

fn position(point: Vec2) -> PointerPosition {
    PointerPosition::Screen(ScreenPoint(point.floor() + 0.5))
}

impl PageEvent {
    /// `source` has the [`ActionSource`] of the controls on the screen.
    pub(crate) fn deliver(self, world: &mut World, source: Entity) -> Option<()> {
        let event = match self {
            Self::Key(code, key, is_down) => {
                let stroke = Keystroke {
                    key: key_code(&code),
                    character: key.parse().ok(),
                };
                if is_down {
                    DeviceEvent::KeyDown(stroke)
                } else {
                    DeviceEvent::KeyUp(stroke)
                }
            }
            Self::Edit(key, shift, control) => {
                DeviceEvent::Edit(EditKey::new(key_code(&key)?).with_modifiers(shift, control))
            }
            Self::Text(text) => DeviceEvent::Text(text),
            Self::Composing(text) => DeviceEvent::Composing(text),
            Self::Pointer(point) => DeviceEvent::PointerMoved(point.map(position)),
            Self::Mouse(button, true) => DeviceEvent::MouseDown(button),
            Self::Mouse(button, false) => DeviceEvent::MouseUp(button),
            Self::Wheel(rows) => DeviceEvent::Wheel(rows),
            Self::Touch(finger, kind, point) => DeviceEvent::Touch(finger, kind, position(point)),
            Self::PadButton(slot, button, value) => DeviceEvent::PadButton(slot, button, value),
            Self::PadAxis(slot, axis, value) => DeviceEvent::PadAxis(slot, axis, value),
            Self::PadLost(slot) => DeviceEvent::PadLost(slot),
            Self::PadVendor(slot, vendor) => {
                world
                    .resource_mut::<Devices>()
                    .set_pad_family(slot, PadFamily::of_vendor(vendor));
                return None;
            }
            Self::Focus(has_focus) => {
                world.resource_mut::<Devices>().set_focus(has_focus);
                return None;
            }
            Self::Room(pixels) => {
                let stage = world.resource::<Stage>();
                let most = (pixels / View::of(stage).screen_size()).min_element();
                let scale = if stage.whole_scale && most >= 1.0 {
                    most.floor()
                } else {
                    most
                };
                let grid = stage.max_grid.map(|_| stage.grid_to_fill(pixels, scale));
                world.resource_mut::<Devices>().set_room(grid);
                return None;
            }
            Self::Action(name, value) => {
                return world
                    .get_mut::<ActionSource>(source)
                    .map(|mut it| it.set_axis_pair(name.as_str(), value));
            }
        };
        world.resource_mut::<Devices>().send(event);
        Some(())
    }
}
