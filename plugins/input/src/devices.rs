//! The queue through which renderers and tests report what devices do.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use leafwing_input_manager::prelude::AxisDeadZone;

use crate::typing::TypedQueue;
use crate::{DeviceKind, EditKey, Keystroke, PadFamily, PointerKind, PointerPosition, Typed};

const MAX_QUEUED_EVENTS: usize = 8192;

/// The rows that one notch of a mouse wheel scrolls.
///
/// A renderer multiplies notches by this for [`DeviceEvent::Wheel`], so that a game scrolls at the
/// same speed in every renderer.
pub const WHEEL_NOTCH: f32 = 3.0;

/// Something that a device did.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub enum DeviceEvent {
    /// A key went down. A repeat of a key that is down does nothing.
    KeyDown(Keystroke),
    /// A key turns out to have been down since before the actions were cleared, so it presses no button.
    KeyHeld(Keystroke),
    /// A key came up.
    KeyUp(Keystroke),
    /// Text was typed or pasted. Text triggers no action.
    Text(String),
    /// An input method holds this text, which it has not committed yet.
    Composing(String),
    /// An editing key was pressed, or repeats. This event triggers no action.
    Edit(EditKey),
    /// The wheel turned, by columns to the right and rows down.
    Wheel(Vec2),
    /// The finger in a slot, from 0, did something.
    Touch(u8, PointerKind, PointerPosition),
    /// The pointer moved, or left.
    PointerMoved(Option<PointerPosition>),
    /// A mouse button went down.
    MouseDown(MouseButton),
    /// A mouse button came up.
    MouseUp(MouseButton),
    /// A button of the gamepad in a slot has a new value, from 0 to 1.
    PadButton(u8, GamepadButton, f32),
    /// An axis of the gamepad in a slot has a new value, from −1 to 1.
    PadAxis(u8, GamepadAxis, f32),
    /// The gamepad in a slot was unplugged.
    PadLost(u8),
    /// The game lost the focus, so releases will not be reported.
    FocusLost,
}

/// Collects [`DeviceEvent`]s, in order, for the next tick.
///
/// Bevy's own keyboard, mouse button and gamepad messages arrive here by themselves.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Devices {
    pub(crate) queue: Vec<DeviceEvent>,
    pub(crate) typed: TypedQueue,
    pub(crate) display_size: Option<UVec2>,
    pub(crate) key_repeat_delay: Option<Duration>,
    pub(crate) last_used: DeviceKind,
    /// By slot.
    pub(crate) pad_families: BTreeMap<u8, PadFamily>,
    /// That of the pad which was used last.
    pub(crate) pad_family: PadFamily,
    is_in_background: bool,
    are_keys_taken: bool,
    is_pointer_taken: bool,
    /// One bit for each slot whose pad has been heard.
    pads: u64,
}

impl Devices {
    /// Says what kind of pad has been connected in a slot.
    pub fn set_pad_family(&mut self, slot: u8, family: PadFamily) {
        self.pad_families.insert(slot, family);
    }

    /// The events that no tick has seen.
    pub fn events(&self) -> &[DeviceEvent] {
        &self.queue
    }

    /// Takes a tick's worth of the text and the editing keys that no tick has seen.
    pub fn take_typed(&mut self) -> Vec<Typed> {
        let mut taken = Vec::new();
        self.typed.take_for_tick(&mut taken);
        taken
    }

    /// Takes the events that no tick has seen, for a tool that has the devices to itself.
    pub fn take_events(&mut self) -> Vec<DeviceEvent> {
        self.typed = default();
        std::mem::take(&mut self.queue)
    }

    /// Reports an event.
    ///
    /// Text beyond 64 KiB that no tick has taken yet is dropped. More than 8,192 events between two
    /// ticks count as a loss of focus, so that no key is left down.
    pub fn send(&mut self, mut event: DeviceEvent) {
        match &mut event {
            DeviceEvent::KeyDown(_)
            | DeviceEvent::KeyHeld(_)
            | DeviceEvent::Text(_)
            | DeviceEvent::Composing(_)
            | DeviceEvent::Edit(_)
                if self.are_keys_taken =>
            {
                return;
            }
            DeviceEvent::PadButton(.., value) | DeviceEvent::PadAxis(.., value)
                if self.are_keys_taken =>
            {
                *value = 0.0;
            }
            DeviceEvent::MouseDown(_) | DeviceEvent::Wheel(_) if self.is_pointer_taken => return,
            _ => {}
        }
        if let DeviceEvent::PadButton(slot, ..) | DeviceEvent::PadAxis(slot, ..) = event {
            if self.is_in_background {
                return;
            }
            self.pads |= 1_u64.unbounded_shl(slot.into());
        }
        match (event, self.queue.last_mut()) {
            (DeviceEvent::Text(text), _) => self.typed.push(Typed::Text(text)),
            (DeviceEvent::Composing(text), _) => self.typed.push(Typed::Composing(text)),
            (DeviceEvent::Edit(key), _) => self.typed.push(Typed::Key(key)),
            (DeviceEvent::PointerMoved(to), Some(DeviceEvent::PointerMoved(last))) => *last = to,
            (event, _) => self.queue.push(event),
        }
        if self.queue.len() > MAX_QUEUED_EVENTS {
            self.queue.clear();
            self.queue.push(DeviceEvent::FocusLost);
        }
    }

    /// Reports whether the game has the focus. Some systems send it pads' input even while it has not,
    /// and that is ignored.
    pub fn set_focus(&mut self, has_focus: bool) {
        self.is_in_background = !has_focus;
        if !has_focus {
            let pads = std::mem::take(&mut self.pads);
            self.queue.extend(
                (0..64)
                    .filter(|slot| pads >> slot & 1 == 1)
                    .map(DeviceEvent::PadLost),
            );
            self.send(DeviceEvent::FocusLost);
        }
    }

    /// Reports whether another UI has the keyboard and the pads. While it has, only releases get through.
    pub fn set_keys_taken(&mut self, are_taken: bool) {
        self.are_keys_taken = are_taken;
    }

    /// Reports whether another UI has the mouse. While it has, presses and the wheel do not get through.
    pub fn set_pointer_taken(&mut self, is_taken: bool) {
        self.is_pointer_taken = is_taken;
    }

    /// Reports a key going down and up again.
    pub fn tap(&mut self, keystroke: Keystroke) {
        self.send(DeviceEvent::KeyDown(keystroke));
        if let Some(key) = keystroke.key {
            self.send(DeviceEvent::Edit(EditKey::new(key)));
        }
        self.send(DeviceEvent::KeyUp(keystroke));
    }

    /// Reports a click of the primary mouse button.
    pub fn click(&mut self, position: PointerPosition) {
        self.send(DeviceEvent::PointerMoved(Some(position)));
        self.send(DeviceEvent::MouseDown(MouseButton::Left));
        self.send(DeviceEvent::MouseUp(MouseButton::Left));
    }

    /// Reports that the keyboard's releases are guesses, and how long it waits before it repeats a
    /// key. With `None`, the default, releases are real.
    pub fn set_key_repeat_delay(&mut self, delay: Option<Duration>) {
        self.key_repeat_delay = delay;
    }

    /// Reports how many columns and rows the display has, if it cannot show a grid of any size.
    #[doc(alias = "set_display_size")]
    pub fn set_room(&mut self, display_size: Option<UVec2>) {
        self.display_size = display_size;
    }
}

/// How gamepads are read.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct PadSettings {
    /// How far an axis moves before it counts: 0.15. The rest of its travel covers 0 to 1.
    pub dead_zone: f32,
    /// The value from which a button, or an axis bound to a button, is held: 0.5.
    pub threshold: f32,
}

impl Default for PadSettings {
    fn default() -> Self {
        Self {
            dead_zone: 0.15,
            threshold: 0.5,
        }
    }
}

impl PadSettings {
    /// How far an axis is pushed in its positive direction.
    pub(crate) fn strength(self, value: f32) -> f32 {
        let dead_zone = if self.dead_zone > 0.0 {
            self.dead_zone
        } else {
            0.0
        };
        quantized(AxisDeadZone::symmetric(dead_zone).normalize(value))
    }
}

/// A value from 0 to 1 in coarse steps, which keep a trembling thumb from filling recordings with noise.
pub(crate) fn quantized(value: f32) -> f32 {
    const STEPS: f32 = 128.0;
    if value.is_finite() {
        (value.clamp(0.0, 1.0) * STEPS).round() / STEPS
    } else {
        0.0
    }
}
