//! Forwards Bevy's input messages to [`Devices`].

use bevy::input::InputSystems;
use bevy::input::gamepad::{GamepadConnection, GamepadConnectionEvent, RawGamepadEvent};
use bevy::input::keyboard::{Key, KeyboardFocusLost, KeyboardInput};
use bevy::input::mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel};
use bevy::prelude::*;
use bevy::window::WindowFocused;

use crate::{DeviceEvent, Devices, EditKey, Keystroke, PadFamily, WHEEL_NOTCH};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<KeyboardInput>()
        .add_message::<KeyboardFocusLost>()
        .add_message::<MouseButtonInput>()
        .add_message::<MouseWheel>()
        .add_message::<RawGamepadEvent>()
        .add_message::<GamepadConnectionEvent>()
        .add_message::<WindowFocused>()
        .add_systems(
            PreUpdate,
            // Piped into one system, these cost one hand-over to a thread, not four.
            (forward_keys.pipe(forward_mouse).pipe(forward_pads))
                .pipe(forward_focus)
                .after(InputSystems),
        );
}

/// The modifier keys that are down, tracked event by event. Bevy's `ButtonInput` has only the state
/// at the end of the frame, and a chord can be shorter than a frame.
#[derive(Default)]
struct Modifiers(Vec<(KeyCode, Key)>);

impl Modifiers {
    fn update(&mut self, input: &KeyboardInput) {
        self.0.retain(|(key, _)| *key != input.key_code);
        if input.state.is_pressed()
            && matches!(
                input.logical_key,
                Key::Shift | Key::Control | Key::Alt | Key::Super
            )
        {
            self.0.push((input.key_code, input.logical_key.clone()));
        }
    }

    fn has(&self, modifier: &Key) -> bool {
        self.0.iter().any(|(_, held)| held == modifier)
    }

    /// Whether a key press is a shortcut, not text. Control with Alt is text, because some
    /// keyboards reach more characters that way.
    fn is_shortcut(&self) -> bool {
        (self.has(&Key::Control) || self.has(&Key::Super)) && !self.has(&Key::Alt)
    }
}

/// The editing key that a key acts as, wherever the player's layout has put that.
fn editing_key(input: &KeyboardInput) -> Option<KeyCode> {
    Some(match input.logical_key {
        Key::ArrowUp => KeyCode::ArrowUp,
        Key::ArrowDown => KeyCode::ArrowDown,
        Key::ArrowLeft => KeyCode::ArrowLeft,
        Key::ArrowRight => KeyCode::ArrowRight,
        Key::Home => KeyCode::Home,
        Key::End => KeyCode::End,
        Key::PageUp => KeyCode::PageUp,
        Key::PageDown => KeyCode::PageDown,
        Key::Backspace => KeyCode::Backspace,
        Key::Delete => KeyCode::Delete,
        Key::Tab => KeyCode::Tab,
        Key::Enter => KeyCode::Enter,
        Key::Escape => KeyCode::Escape,
        Key::Unidentified(_) => input.key_code,
        _ => return None,
    })
}

fn forward_keys(
    mut keys: MessageReader<KeyboardInput>,
    mut focus_losses: MessageReader<KeyboardFocusLost>,
    mut modifiers: Local<Modifiers>,
    mut devices: ResMut<Devices>,
) {
    for input in keys.read() {
        modifiers.update(input);
        let keystroke = Keystroke {
            key: Some(input.key_code),
            character: match &input.logical_key {
                Key::Character(text) => text.parse().ok(),
                Key::Space => Some(' '),
                _ => None,
            },
        };
        if !input.state.is_pressed() {
            devices.send(DeviceEvent::KeyUp(keystroke));
            continue;
        }
        if !input.repeat {
            devices.send(DeviceEvent::KeyDown(keystroke));
        }
        if let Some(key) = editing_key(input) {
            let (shift, control) = (modifiers.has(&Key::Shift), modifiers.has(&Key::Control));
            devices.send(DeviceEvent::Edit(
                EditKey::new(key).with_modifiers(shift, control),
            ));
        }
        // Enter and Tab are keys, not text, as they are in a terminal.
        if let Some(text) = &input.text
            && !text.contains(char::is_control)
            && !modifiers.is_shortcut()
        {
            devices.send(DeviceEvent::Text(text.as_str().into()));
        }
    }
    if focus_losses.read().count() > 0 {
        modifiers.0.clear();
    }
}

fn forward_mouse(
    mut buttons: MessageReader<MouseButtonInput>,
    mut wheels: MessageReader<MouseWheel>,
    mut devices: ResMut<Devices>,
) {
    const PIXELS_PER_ROW: f32 = 16.0;
    for wheel in wheels.read() {
        let rows = match wheel.unit {
            MouseScrollUnit::Line => WHEEL_NOTCH,
            MouseScrollUnit::Pixel => PIXELS_PER_ROW.recip(),
        };
        devices.send(DeviceEvent::Wheel(vec2(wheel.x, wheel.y) * -rows));
    }
    for input in buttons.read() {
        devices.send(if input.state.is_pressed() {
            DeviceEvent::MouseDown(input.button)
        } else {
            DeviceEvent::MouseUp(input.button)
        });
    }
}

fn forward_focus(
    mut focus_losses: MessageReader<KeyboardFocusLost>,
    mut changes: MessageReader<WindowFocused>,
    mut devices: ResMut<Devices>,
) {
    if let Some(change) = changes.read().last() {
        devices.set_focus(change.focused);
    }
    if focus_losses.read().count() > 0 {
        devices.send(DeviceEvent::FocusLost);
    }
}

/// Which gamepad is in which slot.
#[derive(Default)]
struct PadSlots([Option<Entity>; 16]);

impl PadSlots {
    /// The pad's slot. A new pad takes the lowest free one.
    fn get_or_assign(&mut self, pad: Entity) -> Option<u8> {
        let find = |wanted| self.0.iter().position(|&occupant| occupant == wanted);
        let slot = find(Some(pad)).or_else(|| find(None))?;
        self.0[slot] = Some(pad);
        Some(slot as u8)
    }
}

fn forward_pads(
    mut events: MessageReader<RawGamepadEvent>,
    mut connections: MessageReader<GamepadConnectionEvent>,
    mut slots: Local<PadSlots>,
    mut devices: ResMut<Devices>,
) {
    // Bevy announces the pads that are there at the start only in this way.
    for change in connections.read() {
        if let GamepadConnection::Connected { vendor_id, .. } = change.connection
            && let Some(slot) = slots.get_or_assign(change.gamepad)
        {
            devices.set_pad_family(
                slot,
                vendor_id.map(PadFamily::of_vendor).unwrap_or_default(),
            );
        }
    }
    for event in events.read() {
        let event = match event {
            RawGamepadEvent::Connection(change) => {
                // A pad gets its slot when it connects, before it sends any input.
                match slots.get_or_assign(change.gamepad) {
                    Some(slot) if change.disconnected() => {
                        slots.0[usize::from(slot)] = None;
                        Some(DeviceEvent::PadLost(slot))
                    }
                    _ => None,
                }
            }
            RawGamepadEvent::Button(change) => slots
                .get_or_assign(change.gamepad)
                .map(|slot| DeviceEvent::PadButton(slot, change.button, change.value)),
            RawGamepadEvent::Axis(change) => slots
                .get_or_assign(change.gamepad)
                .map(|slot| DeviceEvent::PadAxis(slot, change.axis, change.value)),
        };
        if let Some(event) = event {
            devices.send(event);
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::input::ButtonState;
    use bevy::input::gamepad::RawGamepadButtonChangedEvent;

    use super::*;
    use crate::{ActionsPlugin, Typed};

    fn app() -> App {
        let mut app = App::new();
        app.add_plugins(ActionsPlugin);
        app
    }

    fn press(world: &mut World, pad: Entity) -> Vec<DeviceEvent> {
        world.write_message(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(
            pad,
            GamepadButton::South,
            1.0,
        )));
        world.run_schedule(PreUpdate);
        world.resource_mut::<Devices>().take_events()
    }

    #[test]
    fn pads_get_their_slots_as_they_are_found_and_are_not_heard_in_the_background() {
        let mut app = app();
        let world = app.world_mut();
        let [first, second] = [(); 2].map(|()| world.spawn_empty().id());
        for pad in [first, second] {
            world.write_message(GamepadConnectionEvent::new(
                pad,
                GamepadConnection::Connected {
                    name: default(),
                    vendor_id: None,
                    product_id: None,
                },
            ));
        }
        assert_eq!(
            press(world, second),
            [DeviceEvent::PadButton(1, GamepadButton::South, 1.0)]
        );
        world.resource_mut::<Devices>().set_focus(false);
        assert_eq!(
            press(world, first),
            [DeviceEvent::PadLost(1), DeviceEvent::FocusLost]
        );
    }

    #[test]
    fn a_key_edits_as_the_layout_has_remapped_it() {
        let mut app = app();
        let world = app.world_mut();
        for (key_code, logical_key) in [
            (KeyCode::CapsLock, Key::Control),
            (KeyCode::Escape, Key::Backspace),
        ] {
            let (state, window) = (ButtonState::Pressed, Entity::PLACEHOLDER);
            world.write_message(KeyboardInput {
                key_code,
                logical_key,
                state,
                text: None,
                repeat: false,
                window,
            });
        }
        world.run_schedule(PreUpdate);
        let mut typed = Vec::new();
        world
            .resource_mut::<Devices>()
            .typed
            .take_for_tick(&mut typed);
        assert_eq!(
            typed,
            [Typed::Key(
                EditKey::new(KeyCode::Backspace).with_modifiers(false, true)
            )]
        );
    }
}
