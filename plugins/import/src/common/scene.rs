//! Adds an editor's layers to a scene, from the bottom up.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Off, Orientation, Player, Stage, Value};
use glyphstage_schema::{ActorDef, MapDef, Reader, Role, Span, SymbolKind};
use glyphstage_tilemap::{ImageLayer, TileArt};
use glyphstage_visual::{Glyph, Renderable};

use super::{GlyphBaker, Y_UP};

pub(crate) struct SceneBuilder<'b, 'w> {
    pub(crate) reader: &'b mut Reader<'w>,
    pub(crate) baker: GlyphBaker,
    /// Maps lie under the actors of their depth, so a layer over actors needs a greater one.
    pub(crate) depth: f32,
    pub(crate) has_actors_at_depth: bool,
}

/// What has been said of the files so far.
#[derive(Default)]
struct Reported(std::collections::BTreeSet<(glyphstage_schema::FileId, String)>);

impl<'b, 'w> SceneBuilder<'b, 'w> {
    pub(crate) fn new(
        reader: &'b mut Reader<'w>,
        tile_size: Vec2,
        orientation: Orientation,
    ) -> Self {
        let cell_size = reader
            .game
            .cell_size
            .unwrap_or(Stage::cell_size_for(tile_size, orientation));
        Self {
            baker: GlyphBaker::new(reader.files().clone(), cell_size),
            reader,
            depth: 0.0,
            has_actors_at_depth: false,
        }
    }

    fn is_news(&mut self, place: Span, cause: &str) -> bool {
        self.reader
            .data::<Reported>()
            .0
            .insert((place.file, cause.to_owned()))
    }

    /// Warns only where a cause first shows in a file, so that it cannot crowd out the rest.
    pub(crate) fn warn_once(&mut self, place: Span, cause: &str) {
        if self.is_news(place, cause) {
            self.reader.warn(place, cause);
        }
    }

    /// Reports that a part of the scene is lost.
    pub(crate) fn fail(&mut self, place: Span, cause: &str) {
        self.reader.scene.lost_a_map = true;
        if self.is_news(place, cause) {
            self.reader.error(place, cause);
        }
    }

    /// A name as an ID, with a number after it if the scene has it already.
    pub(crate) fn claim_id(&mut self, name: &str, number: u32, place: Span) -> String {
        let taken = &mut self.reader.scene.ids;
        let numbers = [number as usize].into_iter().chain(taken.len()..);
        let numbered = numbers.map(|number| format!("{name}#{number}"));
        let plain = (!name.is_empty()).then(|| name.to_owned());
        let mut ids = plain.into_iter().chain(numbered);
        let id = ids.find(|id| taken.insert(id.clone())).unwrap_or_default();
        self.reader
            .symbol(place, SymbolKind::Actor, &id, Role::Define);
        id
    }

    /// A name as an ID if that is free, until the scene wants it for an actor of its own.
    pub(crate) fn borrow_id(&mut self, name: &str, place: Span) -> Option<String> {
        let is_free = !["", "self", "other", "parent", "any"].contains(&name)
            && !self.reader.scene.ids.contains(name);
        is_free.then(|| {
            self.reader.scene.provisional_ids.insert(name.to_owned());
            self.claim_id(name, 0, place)
        })
    }

    /// The depth of a layer that covers all that is there so far.
    pub(crate) fn cover(&mut self) -> f32 {
        if std::mem::take(&mut self.has_actors_at_depth) {
            self.depth = (self.depth + 1.0).min(999.0);
        }
        self.depth
    }

    /// Lays variables over those that an actor has.
    pub(crate) fn add_variables(
        &mut self,
        actor: &mut ActorDef,
        place: Span,
        values: Vec<(String, Value)>,
    ) {
        let is_within_limits =
            |value: &Value| value.size() <= Value::MAX_SIZE && value.depth() <= Value::MAX_DEPTH;
        if let Some((name, _)) = values.iter().find(|(_, value)| !is_within_limits(value)) {
            return self.fail(
                place,
                &format!("`{name}` is too large, or too deep, for a variable"),
            );
        }
        // A dot would part an actor from its variable.
        let named = values
            .into_iter()
            .filter(|(name, _)| !name.is_empty())
            .map(|(name, value)| (place, name.replace('.', "_"), value));
        actor.variables.overlay(
            &self
                .reader
                .declare_variables(named, SymbolKind::ActorVariable),
        );
    }

    /// Adds an actor that only holds the variables of a level, or of a layer that is no map.
    pub(crate) fn add_holder(
        &mut self,
        (name, editor_id): (&str, String),
        place: Span,
        values: Vec<(String, Value)>,
    ) {
        if values.is_empty() {
            return;
        }
        let mut actor = ActorDef::of_kind("properties");
        (actor.id, actor.editor_id) = (self.borrow_id(name, place), Some(editor_id));
        if actor.id.is_none() {
            self.reader.warn(
                place,
                format!("no rule can read the properties of `{name}`, since that cannot be its ID"),
            );
        }
        self.add_variables(&mut actor, place, values);
        self.reader.scene.actors.push(actor);
    }

    /// Puts one colour under everything.
    pub(crate) fn add_background(&mut self, color: Srgba, bounds: Rect) {
        let actor = ImageLayer::background(color.to_u8_array_no_alpha());
        self.reader.scene.maps.push(MapDef { actor, bounds });
    }

    /// A picture whose top left and size are in the editor's pixels.
    pub(crate) fn image_layer(
        &mut self,
        mut art: TileArt,
        corner: Vec2,
        size: Vec2,
        repeats: BVec2,
    ) -> MapDef {
        // A renderer would shrink a larger one to fit in its atlas of tiles.
        if art.pixels.size().max_element() > 512 || !repeats.any() {
            art.area = Some(Rect::from_corners(Vec2::ZERO, size));
        }
        let mut actor = ActorDef::of_kind("image");
        actor.transform.translation = (corner * Y_UP + 0.0).extend(self.cover());
        actor.insert(ImageLayer::new(self.baker.face(art, size), size, repeats));
        MapDef {
            actor,
            bounds: super::level_area(corner, size),
        }
    }
}

/// Makes a tag of a name, if it can be one. A class that is called `player` mostly marks where the
/// player starts, so that is left to a prefab.
pub(crate) fn add_tag(
    reader: &mut Reader,
    tags: &mut impl Extend<String>,
    name: &str,
    place: Span,
) {
    if !(name.is_empty() || name.contains(['#', '.']) || name == Player::TAG) {
        if !reader.game.symbols.is_defined(SymbolKind::Tag, name) {
            reader.symbol(place, SymbolKind::Tag, name, Role::Define);
        }
        tags.extend([name.to_owned()]);
    }
}

/// Switches off the looks of an actor and of all below it.
pub(crate) fn hide(actor: &mut ActorDef) {
    actor.insert((Off::<Glyph>::default(), Off::<Renderable>::default()));
    for child in &mut actor.children {
        hide(Arc::make_mut(child));
    }
}
