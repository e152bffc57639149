//! Maps the codes that a terminal sends to keys.

use bevy::prelude::*;
use glyphstage_input::Keystroke;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyPhase {
    /// A press, or in a terminal that cannot tell them apart, a repeat.
    Press,
    Repeat,
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyReport {
    pub(crate) stroke: Keystroke,
    pub(crate) phase: KeyPhase,
    pub(crate) shift_held: bool,
    pub(crate) control_held: bool,
    /// Whether its character is text too.
    pub(crate) types: bool,
}

impl KeyReport {
    pub(crate) fn press(stroke: Keystroke) -> Self {
        Self {
            stroke,
            phase: KeyPhase::Press,
            shift_held: false,
            control_held: false,
            types: true,
        }
    }

    /// Whether this is a press of Ctrl with the letter that `key` has on a US keyboard.
    pub(crate) fn is_control(self, key: KeyCode) -> bool {
        let letter = self
            .stroke
            .character
            .filter(char::is_ascii)
            .map(Keystroke::typing);
        self.control_held
            && self.phase == KeyPhase::Press
            && letter.unwrap_or(self.stroke).key == Some(key)
    }

    /// A key that arrived as a plain character.
    pub(crate) fn from_char(character: char) -> Self {
        match (key_of_code(character.into()), character) {
            (Some(key), _) if character.is_ascii() => Self::press(Keystroke::key(key)),
            (_, '\0'..='\x1f') => Self {
                control_held: true,
                ..Self::press(Keystroke::typing(char::from(character as u8 | 0x60)))
            },
            _ => Self::press(Keystroke {
                key: Keystroke::typing(on_us_layout(character)).key,
                character: Some(character),
            }),
        }
    }
}

/// What a US keyboard has where the usual layout of a script has this letter.
fn on_us_layout(character: char) -> char {
    const LAYOUTS: [[&str; 2]; 3] = [
        [
            "йцукенгшщзхъфывапролджэячсмитьбюёіїєў",
            "qwertyuiop[]asdfghjkl;'zxcvbnm,.`s]'o",
        ],
        ["ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"],
        ["קראטוןםפשדגכעיחלךףזסבהנמצתץ", "ertyuiopasdfghjkl;zxcvbnm,."],
    ];
    let lowercase = character.to_lowercase().next();
    let mut pairs = LAYOUTS
        .iter()
        .flat_map(|[own, us]| own.chars().zip(us.chars()));
    pairs
        .find(|&(own, _)| Some(own) == lowercase)
        .map_or(character, |(_, us)| us)
}

const FUNCTION_KEYS: [KeyCode; 12] = {
    use KeyCode::{F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12};
    [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]
};

/// The keys with a control character, or a private-use number in the kitty protocol.
#[rustfmt::skip]
pub(crate) fn key_of_code(code: u32) -> Option<KeyCode> {
    use KeyCode as K;
    const KEYPAD: [KeyCode; 28] = [
        K::Numpad0, K::Numpad1, K::Numpad2, K::Numpad3, K::Numpad4, K::Numpad5, K::Numpad6,
        K::Numpad7, K::Numpad8, K::Numpad9, K::NumpadDecimal, K::NumpadDivide, K::NumpadMultiply,
        K::NumpadSubtract, K::NumpadAdd, K::NumpadEnter, K::NumpadEqual, K::NumpadComma,
        // The same keys, with Num Lock off.
        K::Numpad4, K::Numpad6, K::Numpad8, K::Numpad2, K::Numpad9, K::Numpad3, K::Numpad7,
        K::Numpad1, K::Numpad0, K::NumpadDecimal,
    ];
    const LEFT: [KeyCode; 4] = [K::ShiftLeft, K::ControlLeft, K::AltLeft, K::SuperLeft];
    const RIGHT: [KeyCode; 4] = [K::ShiftRight, K::ControlRight, K::AltRight, K::SuperRight];
    Some(match code {
        8 | 127 => K::Backspace,
        9 => K::Tab,
        10 | 13 => K::Enter,
        27 => K::Escape,
        57358 => K::CapsLock,
        57399..=57426 => KEYPAD[code as usize - 57399],
        57441..=57444 => LEFT[code as usize - 57441],
        57447..=57450 => RIGHT[code as usize - 57447],
        _ => return None,
    })
}

/// The key of a sequence that ends in a letter, or in `~` after `number`.
pub(crate) fn key_of_sequence(number: u32, last: u8) -> Option<KeyCode> {
    let function = |index: u32| FUNCTION_KEYS[index as usize];
    Some(match (last, number) {
        // `R` ends a report of the cursor's position too.
        (b'R', _) | (b'A'..=b'Z', 0 | 2..) => return None,
        (b'A', _) => KeyCode::ArrowUp,
        (b'B', _) => KeyCode::ArrowDown,
        (b'C', _) => KeyCode::ArrowRight,
        (b'D', _) => KeyCode::ArrowLeft,
        (b'E', _) => KeyCode::Numpad5,
        (b'Z', _) => KeyCode::Tab,
        (b'H', _) | (b'~', 1 | 7) => KeyCode::Home,
        (b'F', _) | (b'~', 4 | 8) => KeyCode::End,
        (b'~', 2) => KeyCode::Insert,
        (b'~', 3) => KeyCode::Delete,
        (b'~', 5) => KeyCode::PageUp,
        (b'~', 6) => KeyCode::PageDown,
        (b'P'..=b'S', _) => function(u32::from(last - b'P')),
        (b'~', 11..=15) => function(number - 11),
        (b'~', 17..=21) => function(number - 12),
        (b'~', 23 | 24) => function(number - 13),
        _ => return None,
    })
}

/// The key of `ESC O` and this byte.
pub(crate) fn key_of_shifted(last: u8) -> Option<KeyCode> {
    match last {
        b'M' => Some(KeyCode::NumpadEnter),
        b'R' => Some(KeyCode::F3),
        _ => key_of_sequence(1, last).filter(|_| last != b'~'),
    }
}
