//! Pastes from the system's clipboard into the text field that has the focus.

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use glyphstage_input::{Actions, DeviceEvent, Devices};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, paste.run_if(on_message::<KeyboardInput>));
}

fn paste(
    mut keys: MessageReader<KeyboardInput>,
    actions: Res<Actions>,
    held: Res<ButtonInput<Key>>,
    mut devices: ResMut<Devices>,
) {
    // A quick chord can end within one frame, so a modifier that was just released counts too.
    let is_held = |modifier: Key| held.pressed(modifier.clone()) || held.just_released(modifier);
    let is_command = (is_held(Key::Control) || is_held(Key::Super)) && !is_held(Key::Alt);
    for key in keys
        .read()
        .filter(|key| key.state.is_pressed() && !key.repeat)
    {
        let is_paste = match &key.logical_key {
            Key::Character(letter) if letter.is_ascii() => {
                is_command && letter.eq_ignore_ascii_case("v")
            }
            Key::Insert => is_held(Key::Shift),
            // A layout with no Latin letters pastes with the key that is V on a US keyboard.
            _ => is_command && key.key_code == KeyCode::KeyV,
        };
        if is_paste && actions.typing().is_some() {
            match arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_text()) {
                Ok(text) => devices.send(DeviceEvent::Text(text)),
                Err(error) => warn!("nothing was pasted: {error}"),
            }
        }
    }
}
