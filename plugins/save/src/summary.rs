//! What a slot says of its save.

use bevy::prelude::*;
use glyphstage_core::{StateApp, StateClass};
use glyphstage_schema::{CheckContext, Reader, SchemaApp, Setting, SyntaxNode};
use glyphstage_text::{LiveText, check_template};

/// A save's first line is read for every list of slots, so it stays short.
const MAX_CHARACTERS: usize = 80;

pub(crate) fn plugin(app: &mut App) {
    app.add_game_section("summary", read)
        .register_unkept::<Summary>(StateClass::Derived);
}

/// The template in `game.ron`.
#[derive(Resource, Clone)]
struct Summary(String);

impl Setting for Summary {
    fn apply(&self, world: &mut World) {
        world.insert_resource(self.clone());
    }

    fn revert(&self, world: &mut World) {
        world.remove_resource::<Self>();
    }
}

fn read(reader: &mut Reader, node: &SyntaxNode) {
    if let Some(text) = reader.value::<String>(node) {
        CheckContext::new(reader, node, None).run(|context| check_template(&text, context));
        reader.game.settings.push(Box::new(Summary(text)));
    }
}

/// The game's summary of itself as it is now, in one line of plain text.
pub(crate) fn of(world: &World) -> String {
    let text = world
        .get_resource()
        .map(|Summary(text)| LiveText::of(world).resolve(text).to_plain());
    text.unwrap_or_default()
        .replace('\n', " ")
        .chars()
        .take(MAX_CHARACTERS)
        .collect()
}
