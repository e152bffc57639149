//! The UI's colours.

use bevy::prelude::*;
use glyphstage_cells::{Border, CellColor, CellStyle, Modifier};
use glyphstage_core::PlayerSettings;

/// The colours of the UI, and the border of its panels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct Theme {
    /// The background of panels and text.
    pub surface: CellColor,
    /// Ordinary text.
    pub text: CellColor,
    /// Help, placeholders and what is disabled.
    pub muted: CellColor,
    /// Borders and tracks.
    pub line: CellColor,
    /// The background of buttons and fields.
    pub control: CellColor,
    /// Titles, values and what has the focus.
    pub accent: CellColor,
    /// Text on the accent.
    pub on_accent: CellColor,
    /// The border of a panel that does not choose one.
    pub border: Border,
}

const fn rgb(hex: u32) -> CellColor {
    let [_, red, green, blue] = hex.to_be_bytes();
    CellColor::Rgb([red, green, blue])
}

impl Theme {
    /// Pale text on slate.
    pub const DARK: Self = Self {
        surface: rgb(0x1B_2330),
        text: rgb(0xD9_E1E8),
        muted: rgb(0x87_94A3),
        line: rgb(0x55_657A),
        control: rgb(0x2C_384A),
        accent: rgb(0x7A_E5C0),
        on_accent: rgb(0x10_201B),
        border: Border::Double,
    };
    /// Dark text on paper.
    pub const LIGHT: Self = Self {
        surface: rgb(0xF6_F3EA),
        text: rgb(0x22_272E),
        muted: rgb(0x66_6E78),
        line: rgb(0xA0_9A88),
        control: rgb(0xE0_DBCB),
        accent: rgb(0x17_6582),
        on_accent: rgb(0xFF_FFFF),
        border: Border::Double,
    };

    /// The colour and modifiers of disabled text.
    ///
    /// A pale surface gets no dimming, because darker text would stand out more on it.
    pub(crate) fn disabled(&self) -> (CellColor, Modifier) {
        match self.surface.rgb() {
            Some([_, green, _]) if green >= 128 => (self.line, Modifier::empty()),
            _ => (self.muted, Modifier::DIM),
        }
    }

    /// The style of text of this colour on the theme's surface.
    pub(crate) fn on_surface(&self, color: CellColor) -> CellStyle {
        CellStyle::colored(color).on(self.surface)
    }
}

/// The game's two themes. The player's [`PlayerSettings`] can choose between them.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct Themes {
    /// The dark theme: [`Theme::DARK`] by default.
    pub dark: Theme,
    /// The light theme: [`Theme::LIGHT`] by default.
    pub light: Theme,
    /// Whether the light theme is used until the player chooses.
    pub starts_light: bool,
}

impl Default for Themes {
    fn default() -> Self {
        Self {
            dark: Theme::DARK,
            light: Theme::LIGHT,
            starts_light: false,
        }
    }
}

impl Themes {
    /// The theme in use under these settings.
    pub fn current(&self, settings: PlayerSettings) -> &Theme {
        if self.is_light(settings) {
            &self.light
        } else {
            &self.dark
        }
    }

    pub(crate) fn is_light(&self, settings: PlayerSettings) -> bool {
        settings.light_theme.unwrap_or(self.starts_light)
    }
}
