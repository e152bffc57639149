//! The maps' part of a game's files: a scene's `maps`, and the words and functions for them.

mod functions;
mod legend;
mod maps;
mod sees;
mod set_tile;

use bevy::prelude::*;
use glyphstage_schema::{SchemaApp, SectionOrder, WordApp};

pub use functions::tile_has_tag;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(functions::plugin)
        .add_scene_section("maps", SectionOrder::Maps, maps::read_maps)
        .add_file_suffixes(&[".png"])
        .add_command_word("SetTile(at, tile, map)", set_tile::SetTile::read)
        .add_condition_word("Sees(target, distance, who, mask)", sees::Sees::read);
}
