//! The things on a device that an action can be bound to.

use std::fmt;

use bevy::prelude::*;
use leafwing_input_manager::axislike::DualAxisDirection;
use leafwing_input_manager::prelude::ModifierKey;
use serde::{Deserialize, Serialize};

use crate::{Chord, ChordError};

/// One key, button or direction of a stick, or a chord of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Control {
    /// A key by its place on the keyboard, whatever it types.
    Key(KeyCode),
    /// Whichever key types this character. `d` and `D` differ.
    Char(char),
    /// A mouse button.
    Mouse(MouseButton),
    /// A gamepad button.
    Pad(GamepadButton),
    /// A gamepad axis pushed right or up.
    PadPositive(GamepadAxis),
    /// A gamepad axis pushed left or down.
    PadNegative(GamepadAxis),
    /// Either key of a pair: `Control`, `Shift`, `Alt` or `Super`.
    Modifier(ModifierKey),
    /// A notch of the mouse wheel, which is a tap.
    Wheel(DualAxisDirection),
    /// Several controls at once.
    Chord(Chord),
}

/// A family of controls that a player uses together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The keyboard, with the mouse.
    #[default]
    Keyboard,
    /// A gamepad.
    Gamepad,
}

impl Control {
    /// A [`Chord`] of these controls.
    pub fn chord(parts: impl IntoIterator<Item = Self>) -> Result<Self, ChordError> {
        Vec::from_iter(parts).try_into().map(Self::Chord)
    }

    /// The controls of a chord, or else this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Chord(chord) => chord.parts(),
            single => std::slice::from_ref(single),
        }
    }

    /// Whether it can be pushed a part of the way.
    pub(crate) fn is_analogue(self) -> bool {
        match self {
            Self::Chord(chord) => chord.last().is_analogue(),
            _ => matches!(self, Self::PadPositive(_) | Self::PadNegative(_)),
        }
    }

    /// The pair of modifier keys that it is one of.
    pub(crate) fn modifier(self) -> Option<ModifierKey> {
        use ModifierKey::{Alt, Control, Shift, Super};
        let has_key =
            |pair: &ModifierKey| [pair.left(), pair.right()].map(Self::Key).contains(&self);
        [Control, Alt, Shift, Super].into_iter().find(has_key)
    }

    /// The kind of device that the control is on.
    pub fn device(self) -> DeviceKind {
        match self {
            Self::Key(_) | Self::Char(_) | Self::Modifier(_) | Self::Mouse(_) | Self::Wheel(_) => {
                DeviceKind::Keyboard
            }
            Self::Chord(chord) => chord.last().device(),
            Self::Pad(_) | Self::PadPositive(_) | Self::PadNegative(_) => DeviceKind::Gamepad,
        }
    }

    /// Whether one key press can trigger both controls, on a US keyboard.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (Self::Key(key), Self::Char(c)) | (Self::Char(c), Self::Key(key)) => {
                Keystroke::typing(c).key == Some(key)
            }
            (Self::Modifier(pair), key @ Self::Key(_))
            | (key @ Self::Key(_), Self::Modifier(pair)) => key.modifier() == Some(pair),
            (Self::Chord(a), Self::Chord(b)) => {
                let is_in_b = |part: &Self| b.parts().iter().any(|other| other.overlaps(*part));
                a.parts().len() == b.parts().len() && a.parts().iter().all(is_in_b)
            }
            _ => self == other,
        }
    }
}

/// Writes the label that a player knows the control by.
impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Key(KeyCode::ArrowUp) => f.write_str("↑"),
            Self::Key(KeyCode::ArrowDown) => f.write_str("↓"),
            Self::Key(KeyCode::ArrowLeft) => f.write_str("←"),
            Self::Key(KeyCode::ArrowRight) => f.write_str("→"),
            Self::Key(KeyCode::Escape) => f.write_str("Esc"),
            Self::Key(KeyCode::Space) | Self::Char(' ') => f.write_str("Space"),
            Self::Key(key) => match Keystroke::key(key).character {
                Some(character) => write!(f, "{}", character.to_ascii_uppercase()),
                None => write!(f, "{key:?}"),
            },
            Self::Char(character) => write!(f, "{character}"),
            Self::Modifier(ModifierKey::Control) => f.write_str("Ctrl"),
            Self::Modifier(pair) => write!(f, "{pair:?}"),
            Self::Wheel(direction) => {
                write!(f, "Wheel {}", format!("{direction:?}").to_lowercase())
            }
            Self::Chord(chord) => {
                let labels: Vec<_> = chord.parts().iter().map(Self::to_string).collect();
                f.write_str(&labels.join("+"))
            }
            Self::Mouse(button) => write!(f, "{button:?} click"),
            Self::Pad(GamepadButton::South) => f.write_str("A"),
            Self::Pad(GamepadButton::East) => f.write_str("B"),
            Self::Pad(GamepadButton::West) => f.write_str("X"),
            Self::Pad(GamepadButton::North) => f.write_str("Y"),
            Self::Pad(
                GamepadButton::DPadUp
                | GamepadButton::DPadDown
                | GamepadButton::DPadLeft
                | GamepadButton::DPadRight,
            ) => f.write_str("D-pad"),
            Self::Pad(button) => write!(f, "{button:?}"),
            Self::PadPositive(axis) | Self::PadNegative(axis) => match axis {
                GamepadAxis::LeftStickX | GamepadAxis::LeftStickY => f.write_str("Left stick"),
                GamepadAxis::RightStickX | GamepadAxis::RightStickY => f.write_str("Right stick"),
                _ => write!(f, "{axis:?}"),
            },
        }
    }
}

/// A key that went down or up. A terminal may report only its position, or only its character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
pub struct Keystroke {
    /// The key's position on the keyboard.
    pub key: Option<KeyCode>,
    /// The character that the key types, with Shift applied.
    pub character: Option<char>,
}

impl Keystroke {
    /// A key, typing what it types on a US keyboard.
    pub fn key(key: KeyCode) -> Self {
        let entry = US_LAYOUT.iter().find(|(other, ..)| *other == key);
        Self {
            key: Some(key),
            character: entry.map(|&(_, plain, _)| plain),
        }
    }

    /// A character, from the key that types it on a US keyboard, if one does.
    pub fn typing(character: char) -> Self {
        let mut entries = US_LAYOUT.iter();
        let entry =
            entries.find(|&&(_, plain, shifted)| character == plain || character == shifted);
        Self {
            key: entry.map(|&(key, ..)| key),
            character: Some(character),
        }
    }

    /// Whether two keystrokes come from the same key, even if Shift changed between them.
    ///
    /// A renderer uses this to match a release or a repeat with its press.
    pub fn is_same_key(self, other: Self) -> bool {
        let lowercase = |stroke: Self| stroke.character.and_then(|c| c.to_lowercase().next());
        self.key == other.key && (self.key.is_some() || lowercase(self) == lowercase(other))
    }

    pub(crate) fn controls(self) -> [Option<Control>; 2] {
        [
            self.key.map(Control::Key),
            self.character.map(Control::Char),
        ]
    }
}

#[rustfmt::skip]
const US_LAYOUT: [(KeyCode, char, char); 48] = {
    use KeyCode as K;
    [
        (K::Backquote, '`', '~'), (K::Digit1, '1', '!'), (K::Digit2, '2', '@'),
        (K::Digit3, '3', '#'), (K::Digit4, '4', '$'), (K::Digit5, '5', '%'), (K::Digit6, '6', '^'),
        (K::Digit7, '7', '&'), (K::Digit8, '8', '*'), (K::Digit9, '9', '('), (K::Digit0, '0', ')'),
        (K::Minus, '-', '_'), (K::Equal, '=', '+'),
        (K::KeyQ, 'q', 'Q'), (K::KeyW, 'w', 'W'), (K::KeyE, 'e', 'E'), (K::KeyR, 'r', 'R'),
        (K::KeyT, 't', 'T'), (K::KeyY, 'y', 'Y'), (K::KeyU, 'u', 'U'), (K::KeyI, 'i', 'I'),
        (K::KeyO, 'o', 'O'), (K::KeyP, 'p', 'P'), (K::BracketLeft, '[', '{'),
        (K::BracketRight, ']', '}'), (K::Backslash, '\\', '|'),
        (K::KeyA, 'a', 'A'), (K::KeyS, 's', 'S'), (K::KeyD, 'd', 'D'), (K::KeyF, 'f', 'F'),
        (K::KeyG, 'g', 'G'), (K::KeyH, 'h', 'H'), (K::KeyJ, 'j', 'J'), (K::KeyK, 'k', 'K'),
        (K::KeyL, 'l', 'L'), (K::Semicolon, ';', ':'), (K::Quote, '\'', '"'),
        (K::KeyZ, 'z', 'Z'), (K::KeyX, 'x', 'X'), (K::KeyC, 'c', 'C'), (K::KeyV, 'v', 'V'),
        (K::KeyB, 'b', 'B'), (K::KeyN, 'n', 'N'), (K::KeyM, 'm', 'M'), (K::Comma, ',', '<'),
        (K::Period, '.', '>'), (K::Slash, '/', '?'), (K::Space, ' ', ' '),
    ]
};
