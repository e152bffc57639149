//! The `theme` of `game.ron`.

use bevy::prelude::*;
use glyphstage_cells::{Border, CellColor};
use glyphstage_pictures::Picture;
use glyphstage_schema::{Reader, Setting, SyntaxNode};
use serde::Deserialize;

use crate::{Skin, Themes};

pub(super) fn read(reader: &mut Reader, node: &SyntaxNode) {
    if let Some(theme) = reader.value::<RawTheme>(node) {
        if let Some(skin) = node.get("skin") {
            check_skin(reader, skin, &theme.skin);
        }
        reader.game.settings.push(Box::new(theme));
    }
}

fn check_skin(reader: &mut Reader, node: &SyntaxNode, skin: &Skin) {
    let Some(image) = node.get("image") else {
        return reader.error(node.span, "a skin needs an `image`");
    };
    let picture = Picture::read(reader.files(), &skin.image);
    let picture = picture.map_err(|error| format!("{}: {error}", skin.image));
    let Some(size) = reader.accept(image.span, picture).map(|it| it.size()) else {
        return;
    };
    for (name, part) in skin.parts() {
        let Some((part, field)) = part.zip(node.get(name)) else {
            continue;
        };
        if part.region().max.cmpgt(size).any() {
            let cause = format!(
                "the `rect` is not inside the image's {}×{} pixels",
                size.x, size.y
            );
            reader.error(field.span, cause);
        } else if part.center().is_none() {
            reader.error(
                field.span,
                "the `border` must be less than half of each side of the `rect`",
            );
        }
    }
    if skin.bar.is_some() != skin.bar_fill.is_some() {
        reader.error(
            node.span,
            "a skin has both `bar` and `bar_fill`, or neither",
        );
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
    skin: Skin,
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
        world.insert_resource(self.skin.clone());
    }

    fn revert(&self, world: &mut World) {
        world.insert_resource(Themes::default());
        world.insert_resource(Skin::default());
    }
}
