//! The `theme` of `game.ron`.

use bevy::prelude::*;
use glyphstage_cells::{Border, CellColor};
use glyphstage_schema::{Reader, Setting, SyntaxNode};
use serde::Deserialize;

use crate::Themes;

pub(super) fn read(reader: &mut Reader, node: &SyntaxNode) {
    if let Some(theme) = reader.value::<RawTheme>(node) {
        reader.game.settings.push(Box::new(theme));
    }
}

#[derive(Default, Deserialize)]
enum Base {
    #[default]
    Dark,
    Light,
}

#[derive(Default, Deserialize)]
#[serde(rename = "Theme", default, deny_unknown_fields)]
struct RawTheme {
    base: Base,
    surface: Option<CellColor>,
    text: Option<CellColor>,
    muted: Option<CellColor>,
    line: Option<CellColor>,
    control: Option<CellColor>,
    accent: Option<CellColor>,
    on_accent: Option<CellColor>,
    border: Option<Border>,
}

impl RawTheme {
    /// The colours are the base's alone, since they would not suit the other. The border is both's.
    fn change(&self, themes: &mut Themes) {
        themes.starts_light = matches!(self.base, Base::Light);
        if let Some(border) = self.border {
            themes.dark.border = border;
            themes.light.border = border;
        }
        let theme = match self.base {
            Base::Dark => &mut themes.dark,
            Base::Light => &mut themes.light,
        };
        for (color, own) in [
            (&mut theme.surface, self.surface),
            (&mut theme.text, self.text),
            (&mut theme.muted, self.muted),
            (&mut theme.line, self.line),
            (&mut theme.control, self.control),
            (&mut theme.accent, self.accent),
            (&mut theme.on_accent, self.on_accent),
        ] {
            *color = own.unwrap_or(*color);
        }
    }
}

impl Setting for RawTheme {
    fn apply(&self, world: &mut World) {
        self.change(&mut world.resource_mut());
    }

    fn revert(&self, world: &mut World) {
        world.insert_resource(Themes::default());
    }
}
