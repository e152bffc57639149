//! The colours of cells.

use bevy::reflect::Reflect;
use ratatui_core::style::Color;
use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The 16 colours that terminals name, as a window shows them.
const PALETTE: [u32; 16] = [
    0x00_0000, 0xE0_6C75, 0x98_C379, 0xE5_C07B, 0x61_AFEF, 0xC6_78DD, 0x56_B6C2, 0xC5_CED8,
    0x7F_8C9A, 0xFF_8C95, 0xB3_E38F, 0xFF_DFA3, 0x8C_CAFF, 0xE5_A3F5, 0x83_DCE5, 0xFF_FFFF,
];

/// The colour of a cell's text or background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
pub enum CellColor {
    /// The default colour of the terminal or the window.
    #[default]
    Default,
    /// One of the 256 terminal colours.
    Indexed(u8),
    /// Red, green and blue in sRGB.
    Rgb([u8; 3]),
}

impl CellColor {
    /// What a window shows for default text.
    pub const DEFAULT_FOREGROUND: [u8; 3] = [0xD9, 0xE1, 0xE8];
    /// What a window shows for the default background.
    pub const DEFAULT_BACKGROUND: [u8; 3] = [0x11, 0x18, 0x20];

    /// Reads a name such as `red`, `gray` or `bright-red`, or `#rrggbb`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(digits) = text.strip_prefix('#') {
            let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
            // `from_str_radix` alone would accept a sign.
            if !is_hex {
                return None;
            }
            let value = u32::from_str_radix(digits, 16).ok()?;
            return Some(Self::Rgb(channels(value)));
        }
        let (name, first) = match text {
            "default" => return Some(Self::Default),
            "gray" => ("black", 8),
            _ => text
                .strip_prefix("bright-")
                .map_or((text, 0), |name| (name, 8)),
        };
        let index = NAMES.iter().position(|&known| known == name)?;
        Some(Self::Indexed(first + index as u8))
    }

    /// The red, green and blue of the colour, or `None` for [`Self::Default`].
    pub fn rgb(self) -> Option<[u8; 3]> {
        const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];
        Some(match self {
            Self::Default => return None,
            Self::Rgb(rgb) => rgb,
            Self::Indexed(index @ 0..16) => channels(PALETTE[usize::from(index)]),
            Self::Indexed(index @ 16..232) => {
                [36, 6, 1].map(|place| CUBE[usize::from((index - 16) / place % 6)])
            }
            Self::Indexed(index) => [8 + 10 * (index - 232); 3],
        })
    }
}

/// Reads a colour as markup spells it; see [`CellColor::parse`].
const NAMES: [&str; 8] = [
    "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
];

/// Writes what [`CellColor::parse`] reads. A colour of the palette that has no name is given as RGB.
impl Serialize for CellColor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&match (*self, self.rgb()) {
            (Self::Indexed(index @ 0..8), _) => NAMES[usize::from(index)].to_owned(),
            (Self::Indexed(index @ 8..16), _) => {
                format!("bright-{}", NAMES[usize::from(index - 8)])
            }
            (_, Some([red, green, blue])) => format!("#{red:02x}{green:02x}{blue:02x}"),
            (_, None) => "default".to_owned(),
        })
    }
}

impl<'de> Deserialize<'de> for CellColor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let expected = &"a colour such as \"red\", \"bright-red\" or \"#ff8800\"";
        Self::parse(&name).ok_or_else(|| D::Error::invalid_value(Unexpected::Str(&name), expected))
    }
}

impl From<Color> for CellColor {
    fn from(color: Color) -> Self {
        Self::Indexed(match color {
            Color::Reset => return Self::Default,
            Color::Rgb(red, green, blue) => return Self::Rgb([red, green, blue]),
            Color::Indexed(index) => index,
            Color::Black => 0,
            Color::Red => 1,
            Color::Green => 2,
            Color::Yellow => 3,
            Color::Blue => 4,
            Color::Magenta => 5,
            Color::Cyan => 6,
            Color::Gray => 7,
            Color::DarkGray => 8,
            Color::LightRed => 9,
            Color::LightGreen => 10,
            Color::LightYellow => 11,
            Color::LightBlue => 12,
            Color::LightMagenta => 13,
            Color::LightCyan => 14,
            Color::White => 15,
        })
    }
}

fn channels(value: u32) -> [u8; 3] {
    let [_, red, green, blue] = value.to_be_bytes();
    [red, green, blue]
}
