//! Builds a level into a scene: its background, and its layers from the bottom up.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::Orientation;
use glyphstage_pictures::{Picture, path_beside};
use glyphstage_schema::{ActorDef, Reader, Span};
use glyphstage_tilemap::{Parallax, TileArt};

use super::model::{Layer, LayerDefinition, Located, Tileset};
use super::project::{PlacedLevel, Project};
use crate::common::{SceneBuilder, SolidNames, Y_UP, level_area};

pub(super) struct Builder<'b, 'w> {
    pub(super) scene: SceneBuilder<'b, 'w>,
    pub(super) project: &'b Project,
    pub(super) level: &'b PlacedLevel,
    pub(super) solid: &'b SolidNames,
    /// The IDs of the entities that go by their identifiers, by their IIDs.
    pub(super) ids: BTreeMap<&'b str, String>,
}

pub(super) fn build(
    reader: &mut Reader,
    project: &Project,
    placed: &PlacedLevel,
    solid: &SolidNames,
) {
    let level = &placed.level;
    let layers: Vec<_> = level.layer_instances.iter().flatten().rev().collect();
    let (grids, entities): (Vec<&Layer>, Vec<_>) =
        layers.iter().partition(|layer| layer.kind != "Entities");
    let tile_size = Vec2::splat(
        grids
            .first()
            .map_or(16, |layer| layer.grid_size.get())
            .into(),
    );
    let mut builder = Builder {
        scene: SceneBuilder::new(reader, tile_size, Orientation::Orthogonal),
        project,
        level: placed,
        solid,
        ids: BTreeMap::new(),
    };

    let mut ids = Vec::new();
    for layer in grids {
        ids.push(builder.scene.claim_id(
            &layer.identifier.text,
            2,
            builder.place_of(&layer.identifier),
        ));
    }
    builder.name_entities(&entities);
    let values = builder.values(&level.field_instances, Vec2::ZERO, tile_size.x);
    builder.scene.add_holder(
        ("level", "level".into()),
        builder.place_of(&level.identifier),
        values,
    );
    builder.background();
    let mut ids = ids.into_iter();
    for layer in layers {
        match builder
            .project
            .definitions
            .layers
            .iter()
            .find(|it| it.uid == layer.definition)
        {
            None => builder.scene.fail(
                builder.place_of(&layer.identifier),
                "the project has no definition of this layer",
            ),
            Some(definition) if layer.kind == "Entities" => builder.entities(layer, definition),
            Some(definition) => {
                let id = ids.next();
                match builder.grid_layer(layer, definition) {
                    Ok(mut map) => {
                        (map.actor.id, map.actor.editor_id) =
                            (id, Some(format!("layer {}", layer.definition)));
                        builder.add_parallax(&mut map.actor, layer, definition);
                        builder.scene.reader.scene.maps.push(map);
                    }
                    Err((place, cause)) => builder.scene.fail(place, &cause),
                }
            }
        }
    }
}

/// A place, and what is wrong there.
pub(super) type Failure = (Span, String);

impl<'b> Builder<'b, '_> {
    pub(super) fn place_of(&self, text: &Located) -> Span {
        self.level.origin.place_of(text)
    }

    fn size(&self) -> Vec2 {
        self.level.area.size()
    }

    fn picture(&self, relative: &str, place: Span) -> Result<(String, Picture), Failure> {
        let path = path_beside(&self.project.path, relative);
        let picture = Picture::read(self.scene.reader.files(), &path)
            .map_err(|error| (place, format!("{relative}: {error}")))?;
        Ok((path, picture))
    }

    /// A tileset with its image, unless it has none.
    pub(super) fn tileset(
        &mut self,
        uid: i64,
        user: Span,
    ) -> Result<Option<(&'b Tileset, String, Picture)>, Failure> {
        let found = self
            .project
            .definitions
            .tilesets
            .iter()
            .find(|tileset| tileset.uid == uid);
        let tileset = found.ok_or((user, format!("the project has no tileset {uid}")))?;
        let Some(relative) = &tileset.rel_path else {
            self.scene.warn_once(
                user,
                "the editor's own icons are in no file, so a plain box stands for each",
            );
            return Ok(None);
        };
        let (path, picture) =
            self.picture(&relative.text, self.project.origin.place_of(relative))?;
        Ok(Some((tileset, path, picture)))
    }

    pub(super) fn add_parallax(
        &mut self,
        actor: &mut ActorDef,
        layer: &Layer,
        definition: &LayerDefinition,
    ) {
        let lag = vec2(definition.parallax_factor_x, definition.parallax_factor_y);
        if lag != Vec2::ZERO && lag.is_finite() {
            actor.insert(Parallax::new(1.0 - lag, self.size() * Y_UP / 2.0));
            if definition.parallax_scaling {
                self.scene.warn_once(
                    self.place_of(&layer.identifier),
                    "the scaling of parallax is not supported, and is left out",
                );
            }
        }
    }

    fn background(&mut self) {
        let level = &self.level.level;
        if let Some(color) = level
            .background
            .as_ref()
            .and_then(|hex| Srgba::hex(hex).ok())
        {
            self.scene
                .add_background(color, level_area(Vec2::ZERO, self.size()));
        }
        let Some((relative, placement)) = level
            .bg_rel_path
            .as_ref()
            .zip(level.image_placement.as_ref())
        else {
            return;
        };
        let place = self.place_of(relative);
        let (path, picture) = match self.picture(&relative.text, place) {
            Ok(found) => found,
            Err((place, cause)) => {
                return self
                    .scene
                    .warn_once(place, &format!("{cause}; the background is left out"));
            }
        };
        let (repeats, crop) = (
            level.bg_pos.as_deref() == Some("Repeat"),
            Vec4::from(placement.crop_rect),
        );
        let [min, max] = if repeats {
            [UVec2::ZERO, picture.size()]
        } else {
            [crop.xy(), crop.xy() + crop.zw()].map(|at| at.round().as_uvec2().min(picture.size()))
        };
        let (pixels, corner) = (
            URect::from_corners(min, max),
            Vec2::from(placement.top_left_px),
        );
        let size = pixels.size().as_vec2() * Vec2::from(placement.scale);
        if !(size.min_element() > 0.0 && (size + corner).is_finite()) {
            return self.scene.fail(place, "this background has no size");
        }
        let map = self.scene.image_layer(
            TileArt::new(path, pixels),
            corner,
            size,
            BVec2::splat(repeats),
        );
        self.scene.reader.scene.maps.push(map);
    }
}
