//! Builds a map's layers into a scene, through any groups.

use std::collections::BTreeSet;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{Off, Value};
use glyphstage_schema::{ActorDef, MapDef, Reader, Span};
use glyphstage_tilemap::{ImageLayer, Parallax};

use super::model::{Content, Layer, Map, Missing};
use super::properties::Properties;
use crate::common::{SceneBuilder, SolidNames, Y_UP};

/// What a layer has from its groups, and then from itself.
#[derive(Clone)]
pub(super) struct Inherited {
    /// With y down.
    pub(super) offset: Vec2,
    pub(super) is_visible: bool,
    pub(super) is_wall: bool,
    parallax: Vec2,
    tint: Vec4,
    pub(super) properties: Properties,
}

impl Inherited {
    fn with(&self, layer: &Layer, solid: &SolidNames) -> Self {
        let mut names = [&*layer.name, &layer.class]
            .into_iter()
            .chain(layer.properties.flags());
        Self {
            offset: self.offset + layer.offset,
            is_visible: self.is_visible && layer.is_visible,
            is_wall: self.is_wall || names.any(|name| solid.has(name)),
            parallax: self.parallax * layer.parallax,
            tint: self.tint * layer.tint,
            properties: self.properties.clone().under(&layer.properties),
        }
    }

    pub(super) fn tint(&self) -> [u8; 4] {
        Srgba::from_vec4(self.tint).to_u8_array()
    }
}

pub(super) struct Builder<'b, 'w> {
    pub(super) scene: SceneBuilder<'b, 'w>,
    pub(super) map: &'b Map,
    pub(super) solid: &'b SolidNames,
    /// The IDs of tile layers and objects, by their places.
    pub(super) ids: HashMap<Span, String>,
    /// The places of objects, by their numbers.
    numbered: HashMap<u32, Span>,
}

pub(super) fn build(reader: &mut Reader, map: &Map, solid: &SolidNames) {
    let scene = SceneBuilder::new(reader, map.tile_size, map.orientation);
    let mut builder = Builder {
        scene,
        map,
        solid,
        ids: HashMap::new(),
        numbered: HashMap::new(),
    };
    builder.claim_ids();
    builder.scene.add_holder(
        ("level", "level".into()),
        map.place,
        builder.values(&map.properties),
    );
    if let Some(color) = map.background {
        builder.scene.add_background(color, map.bounds());
    }
    let from_map = Inherited {
        offset: Vec2::ZERO,
        is_visible: true,
        is_wall: false,
        parallax: Vec2::ONE,
        tint: Vec4::ONE,
        properties: map.properties.clone(),
    };
    for layer in &map.layers {
        builder.layer(layer, &from_map);
    }
    builder.name_unused_files();
}

impl Builder<'_, '_> {
    /// Gives out IDs in the file's order, and then to the objects with no name that properties refer to.
    fn claim_ids(&mut self) {
        let layers: Vec<_> = self
            .map
            .layers
            .iter()
            .flat_map(Layer::with_descendants)
            .collect();
        let mut referred = BTreeSet::from_iter(self.map.properties.references());
        for layer in &layers {
            if matches!(layer.content, Content::Tiles(_)) {
                self.ids.insert(
                    layer.place,
                    self.scene.claim_id(&layer.name, layer.id, layer.place),
                );
            }
            referred.extend(layer.properties.references());
            for object in layer.objects() {
                referred.extend(object.properties.references());
                self.numbered.entry(object.id).or_insert(object.place);
                if !object.name.is_empty() {
                    self.ids.insert(
                        object.place,
                        self.scene.claim_id(&object.name, object.id, object.place),
                    );
                }
            }
        }
        self.numbered.remove(&0);
        for number in referred {
            if let Some(&place) = self.numbered.get(&number) {
                self.ids.entry(place).or_insert_with(|| {
                    self.scene
                        .claim_id(&format!("object{number}"), number, place)
                });
            }
        }
    }

    pub(super) fn values(&self, properties: &Properties) -> Vec<(String, Value)> {
        properties.values(&|number| self.ids.get(self.numbered.get(&number)?).cloned())
    }

    pub(super) fn add_parallax(&self, actor: &mut ActorDef, inherited: &Inherited) {
        if inherited.parallax != Vec2::ONE {
            actor.insert(Parallax::new(
                inherited.parallax,
                self.map.parallax_origin * Y_UP,
            ));
        }
    }

    fn layer(&mut self, layer: &Layer, outer: &Inherited) {
        let (own, editor_id) = (outer.with(layer, self.solid), format!("layer {}", layer.id));
        let map = match &layer.content {
            Content::Group(layers) => {
                for inner in layers {
                    self.layer(inner, &own);
                }
                None
            }
            Content::Objects {
                objects,
                is_top_down,
            } => {
                self.objects(objects, *is_top_down, &own);
                None
            }
            Content::Tiles(areas) => Some(self.tile_layer(areas, layer.place, &own)),
            Content::Image { image, repeats } => image.clone().map(|image| {
                let (image, mut art) = image.map(|image| (image.size, image.art(None)))?;
                art.tint = own.tint();
                let mut map = self
                    .scene
                    .image_layer(art, own.offset, image.as_vec2(), *repeats);
                map.actor.id = self.scene.borrow_id(&layer.name, layer.place);
                if !own.is_visible {
                    map.actor.insert(Off::<ImageLayer>::default());
                }
                Ok(map)
            }),
        };
        let values = self.values(&layer.properties);
        match map {
            None => self
                .scene
                .add_holder((&layer.name, editor_id), layer.place, values),
            Some(Err(Missing { place, cause }))
                if matches!(layer.content, Content::Image { .. }) =>
            {
                self.scene
                    .warn_once(place, &format!("{cause}; its layer is left out"));
            }
            Some(Err(Missing { place, cause })) => self.scene.fail(place, &cause),
            Some(Ok(MapDef { mut actor, bounds })) => {
                actor.id = self.ids.get(&layer.place).cloned().or(actor.id);
                actor.editor_id = (layer.id > 0).then_some(editor_id);
                actor.transform.translation.z = own
                    .properties
                    .depth()
                    .unwrap_or(actor.transform.translation.z);
                actor.insert(own.properties.to_text());
                self.add_parallax(&mut actor, &own);
                self.scene.add_variables(&mut actor, layer.place, values);
                self.scene.reader.scene.maps.push(MapDef { actor, bounds });
            }
        }
    }

    /// Warns of the tilesets and images that are not there. Had any been needed, the map would be lost.
    fn name_unused_files(&mut self) {
        if self.scene.reader.scene.lost_a_map {
            return;
        }
        for tileset in self.map.tilesets.values() {
            let missing = tileset.as_ref().err().or_else(|| {
                let tileset = tileset.as_ref().ok()?;
                let mut images = tileset.image.iter().chain(
                    tileset
                        .tiles
                        .values()
                        .filter_map(|tile| tile.image.as_ref()),
                );
                images.find_map(|image| image.as_ref().err())
            });
            if let Some(Missing { place, cause }) = missing {
                self.scene.warn_once(
                    *place,
                    &format!("{cause}; it is left out, since the map does not use it"),
                );
            }
        }
    }
}
