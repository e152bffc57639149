//! What the makers of pads call their buttons.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Control;

/// Pads whose buttons have the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PadFamily {
    /// Microsoft's pads, and any that is not known.
    #[default]
    Xbox,
    /// Sony's pads.
    PlayStation,
    /// Nintendo's pads.
    Nintendo,
}

impl PadFamily {
    /// The family of a pad with this USB vendor ID.
    pub fn of_vendor(vendor: u16) -> Self {
        match vendor {
            0x054c => Self::PlayStation,
            0x057e => Self::Nintendo,
            _ => Self::Xbox,
        }
    }

    #[expect(
        clippy::trivially_copy_pass_by_ref,
        reason = "serde passes a reference"
    )]
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::Xbox
    }

    /// The label that a player with such a pad knows a control by.
    pub fn label(self, control: Control) -> String {
        let labels = control.parts().iter().map(|part| match *part {
            Control::Pad(button) => self
                .button(button)
                .map_or_else(|| part.to_string(), String::from),
            _ => part.to_string(),
        });
        labels.collect::<Vec<_>>().join("+")
    }

    fn button(self, button: GamepadButton) -> Option<&'static str> {
        let names = match button {
            GamepadButton::South => ["A", "×", "B"],
            GamepadButton::East => ["B", "○", "A"],
            GamepadButton::West => ["X", "□", "Y"],
            GamepadButton::North => ["Y", "△", "X"],
            GamepadButton::LeftTrigger => ["LB", "L1", "L"],
            GamepadButton::RightTrigger => ["RB", "R1", "R"],
            GamepadButton::LeftTrigger2 => ["LT", "L2", "ZL"],
            GamepadButton::RightTrigger2 => ["RT", "R2", "ZR"],
            GamepadButton::LeftThumb => ["LS", "L3", "LS"],
            GamepadButton::RightThumb => ["RS", "R3", "RS"],
            GamepadButton::Select => ["View", "Share", "-"],
            GamepadButton::Start => ["Menu", "Options", "+"],
            _ => return None,
        };
        Some(names[self as usize])
    }
}
