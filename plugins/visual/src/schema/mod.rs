//! The looks' part of a game's files.

mod checks;
mod effects;
mod play;

use bevy::prelude::*;
use glyphstage_core::Stage;
use glyphstage_schema::{Reader, SchemaApp, SyntaxNode, WordApp};

use crate::{Character, Glyph, Renderable, SpriteAnimation, YSort, read_font};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((checks::plugin, effects::plugin))
        .mark_as_look::<Character>()
        .mark_as_look::<Glyph>()
        .mark_as_look::<Renderable>()
        .mark_as_look::<SpriteAnimation>()
        .mark_as_look::<YSort>()
        .add_file_suffixes(&[".ttf", ".otf"])
        .add_game_section("font", read_font_section)
        .add_command_word("Play(who, clip)", play::Play::read);
}

fn read_font_section(reader: &mut Reader, node: &SyntaxNode) {
    let Some(path) = reader.value::<String>(node) else {
        return;
    };
    if let Err(cause) = read_font(reader.files(), &path) {
        reader.error(node.span, format!("{path}: {cause}"));
    }
    reader
        .game
        .settings
        .push(Box::new(move |world: &mut World| {
            world.resource_mut::<Stage>().font = Some(path.clone());
        }));
}
