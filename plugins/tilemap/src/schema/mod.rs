//! The maps' part of a game's files: a scene's `maps`, and the words and functions for them.

mod autotiles;
mod functions;
mod legend;
mod maps;
mod sees;
mod set_tile;

use bevy::prelude::*;
use glyphstage_cells::CellColor;
use glyphstage_pictures::Picture;
use glyphstage_schema::{
    ActorDef, CheckApp, ComponentDef, Reader, Role, SchemaApp, SectionOrder, SymbolKind,
    SyntaxNode, WordApp, ensure,
};

use crate::light::named_color;
use crate::{Ambient, ImageLayer, Light, Parallax};

pub use functions::tile_has_tag;

const PARALLAX_RULE: &str = "a parallax's factor and origin must be finite";

fn is_sound(parallax: &Parallax) -> bool {
    parallax.factor.is_finite() && parallax.origin.is_finite()
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(functions::plugin)
        .add_scene_section("maps", SectionOrder::Maps, maps::read_maps)
        .add_scene_section("ambient", SectionOrder::Last, read_ambient)
        .add_scene_section("background", SectionOrder::Last, read_background)
        .mark_as_look::<Ambient>()
        .mark_as_look::<Light>()
        .add_component_check::<Light>(|light, _| light.check())
        .add_file_suffixes(Picture::SUFFIXES)
        .mark_as_look::<Parallax>()
        .add_component_check::<Parallax>(|parallax, _| ensure(is_sound(parallax), PARALLAX_RULE))
        .add_command_word("SetTile(at, tile, map)", set_tile::SetTile::read)
        .add_condition_word("Sees(target, distance, who, mask)", sees::Sees::read);
}

fn read_background(reader: &mut Reader, node: &SyntaxNode) {
    if let Some(color) = reader.value(node).and_then(CellColor::rgb) {
        reader.scene.actors.push(ImageLayer::background(color));
    }
}

fn read_ambient(reader: &mut Reader, node: &SyntaxNode) {
    const ID: &str = "ambient";
    let color = reader.value(node).map_or(Color::WHITE, named_color::of);
    if !reader.scene.claim_id(ID) {
        let cause = "this makes an actor with the ID `ambient`, and the scene has one already";
        reader.error(node.span, cause);
    }
    reader.symbol(node.span, SymbolKind::Actor, ID, Role::Define);
    let mut actor = ActorDef::of_kind(ID);
    actor.id = Some(ID.to_owned());
    actor.components = vec![ComponentDef::new(Ambient::new(color))].into();
    reader.scene.actors.push(actor);
}
