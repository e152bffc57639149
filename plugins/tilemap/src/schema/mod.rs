//! The maps' part of a game's files: a scene's `maps`, and the words and functions for them.

mod autotiles;
mod functions;
mod legend;
mod maps;
mod sees;
mod set_tile;

use bevy::prelude::*;
use glyphstage_pictures::Picture;
use glyphstage_schema::{CheckApp, SchemaApp, SectionOrder, WordApp, ensure};

use crate::Parallax;

pub use functions::tile_has_tag;

const PARALLAX_RULE: &str = "a parallax's factor and origin must be finite";

fn is_sound(parallax: &Parallax) -> bool {
    parallax.factor.is_finite() && parallax.origin.is_finite()
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(functions::plugin)
        .add_scene_section("maps", SectionOrder::Maps, maps::read_maps)
        .add_file_suffixes(Picture::SUFFIXES)
        .mark_as_look::<Parallax>()
        .add_component_check::<Parallax>(|parallax, _| ensure(is_sound(parallax), PARALLAX_RULE))
        .add_command_word("SetTile(at, tile, map)", set_tile::SetTile::read)
        .add_condition_word("Sees(target, distance, who, mask)", sees::Sees::read);
}
