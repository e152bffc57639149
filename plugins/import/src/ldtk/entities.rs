//! Turns entities into actors, and their fields into variables.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_collision::Collider;
use glyphstage_core::Value;
use glyphstage_pictures::Picture;
use glyphstage_schema::{ActorDef, ComponentDef};
use glyphstage_tilemap::TileArt;
use glyphstage_visual::{ImageFit, Renderable, Sheet};
use image::RgbaImage;
use serde_json::Value as Json;

use super::level::{Builder, Failure};
use super::model::{EntityInstance, Field, Layer, LayerDefinition, RenderMode};
use crate::common::{Y_UP, add_tag, hide};

/// The most pixels on each side of an entity whose tile is repeated or cut.
const MAX_SIDE: f32 = 4096.0;

/// What an actor was in LDtk.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct LdtkEntity {
    /// The editor's unique ID.
    pub iid: String,
    /// The name of its kind.
    pub identifier: String,
    /// Its width and height.
    pub size: Vec2,
    /// Where its pivot is, in the actor's own space.
    pub pivot: Vec2,
}

impl<'b> Builder<'b, '_> {
    /// An entity that is the only one of its kind in the level goes by the name of that kind.
    pub(super) fn name_entities(&mut self, layers: &[&'b Layer]) {
        let mut by_kind = BTreeMap::<&str, Vec<&EntityInstance>>::new();
        for entity in layers.iter().flat_map(|layer| &layer.entity_instances) {
            by_kind
                .entry(&entity.identifier.text)
                .or_default()
                .push(entity);
        }
        for (kind, entities) in by_kind {
            if let [only] = entities[..]
                && let Some(id) = self.scene.borrow_id(kind, self.place_of(&only.identifier))
            {
                self.ids.insert(&only.iid, id);
            }
        }
    }

    /// Fields as values. A point is a cell of the grid that begins at `corner`.
    pub(super) fn values(
        &self,
        fields: &[Field],
        corner: Vec2,
        grid_size: f32,
    ) -> Vec<(String, Value)> {
        fields
            .iter()
            .map(|field| {
                (
                    field.identifier.clone(),
                    self.value(&field.value, &field.kind, (corner, grid_size)),
                )
            })
            .collect()
    }

    fn value(&self, json: &Json, kind: &str, grid @ (corner, size): (Vec2, f32)) -> Value {
        match json {
            Json::Null
                if ["Int", "Float", "Point", "EntityRef", "Tile"]
                    .iter()
                    .any(|it| kind.contains(it))
                    && !kind.contains('.') =>
            {
                Value::default()
            }
            Json::Null => "".into(),
            Json::Bool(flag) => (*flag).into(),
            Json::Number(number) => number
                .as_i64()
                .filter(|_| !kind.contains("Float"))
                .map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::Whole),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => {
                Value::list(items.iter().map(|item| self.value(item, kind, grid)))
            }
            Json::Object(members) => {
                if let Some(iid) = json["entityIid"].as_str() {
                    self.ids.get(iid).map_or(iid, String::as_str).into()
                } else if let Some((column, row)) = json["cx"].as_i64().zip(json["cy"].as_i64()) {
                    let at = (corner + (vec2(column as f32, row as f32) + 0.5) * size) * Y_UP;
                    Value::record([
                        ("column", Value::Whole(column)),
                        ("row", Value::Whole(row)),
                        ("x", at.x.into()),
                        ("y", at.y.into()),
                    ])
                } else {
                    Value::record(
                        members
                            .iter()
                            .map(|(name, member)| (name.as_str(), self.value(member, kind, grid))),
                    )
                }
            }
        }
    }

    pub(super) fn entities(&mut self, layer: &Layer, definition: &LayerDefinition) {
        for entity in &layer.entity_instances {
            match self.actor(entity, layer) {
                Ok(mut actor) => {
                    self.add_parallax(&mut actor, layer, definition);
                    self.scene.reader.scene.actors.push(actor);
                }
                Err((place, cause)) => self.scene.fail(place, &cause),
            }
        }
    }

    fn actor(&mut self, entity: &EntityInstance, layer: &Layer) -> Result<ActorDef, Failure> {
        let (kind, place) = (&entity.identifier.text, self.place_of(&entity.identifier));
        let (size, corner) = (
            vec2(entity.width.into(), entity.height.into()).max(Vec2::ONE),
            ivec2(layer.offset_x, layer.offset_y).as_vec2(),
        );
        let pivot = (Vec2::from(entity.pivot).max(Vec2::ZERO).min(Vec2::ONE) - 0.5) * size * Y_UP;
        let mut components = self.looks(entity, size, layer.opacity)?;
        // The editor capitalises its names, and a prefab's file seldom does.
        let prefabs = &self.scene.reader.game.prefabs;
        let prefab = prefabs
            .get(kind)
            .or_else(|| prefabs.get(&kind.to_lowercase()))
            .cloned();
        self.scene.has_actors_at_depth |= prefab.is_some() || !components.is_empty();

        let mut actor = prefab.as_deref().cloned().unwrap_or_default();
        let id = self.ids.get(&*entity.iid).cloned();
        (actor.id, actor.editor_id) = (
            Some(id.unwrap_or_else(|| self.scene.claim_id(&entity.iid, 2, place))),
            Some(entity.iid.clone()),
        );
        actor.transform.translation = ((corner + IVec2::from(entity.px).as_vec2()) * Y_UP - pivot
            + 0.0)
            .extend(self.scene.depth);
        let names = [kind].into_iter().chain(&entity.tags);
        names
            .clone()
            .for_each(|name| add_tag(self.scene.reader, &mut actor.tags.0, name, place));
        if names
            .chain([&layer.identifier.text])
            .any(|name| self.solid.has(name))
        {
            components.push(ComponentDef::new(
                Collider::rectangle(size.x, size.y).solid(),
            ));
        }
        self.scene.add_variables(
            &mut actor,
            place,
            self.values(
                &entity.field_instances,
                corner,
                layer.grid_size.get().into(),
            ),
        );
        if !layer.visible {
            hide(&mut actor);
        }
        components.push(ComponentDef::new(LdtkEntity {
            iid: entity.iid.clone(),
            identifier: kind.clone(),
            size,
            pivot,
        }));
        // The prefab's components come later, and so replace those of the same type.
        Arc::make_mut(&mut actor.components).splice(..0, components);
        Ok(actor)
    }

    fn looks(
        &mut self,
        entity: &EntityInstance,
        size: Vec2,
        opacity: f32,
    ) -> Result<Vec<ComponentDef>, Failure> {
        let place = self.place_of(&entity.identifier);
        let Some(tile) = &entity.tile else {
            return Ok(Vec::new());
        };
        let Some((_, path, picture)) = self.tileset(tile.tileset_uid, place)? else {
            let mut plain = Renderable::default().with_size(size);
            plain.color = entity
                .color
                .as_ref()
                .and_then(|hex| Srgba::hex(hex).ok())
                .map(Into::into);
            return Ok(vec![ComponentDef::new(plain)]);
        };
        let (corner, own) = (
            uvec2(tile.x.into(), tile.y.into()),
            uvec2(tile.w.into(), tile.h.into()),
        );
        let mut art = TileArt::new(path, URect::from_corners(corner, corner + own));
        art.pixels.max = art.pixels.max.min(picture.size());
        if art.pixels.is_empty() {
            return Err((place, format!("its tile is not inside `{}`", art.image)));
        }
        let definition = self
            .project
            .definitions
            .entities
            .iter()
            .find(|it| it.uid == entity.definition);
        let (mode, own) = (
            definition.map(|it| it.tile_render_mode).unwrap_or_default(),
            own.as_vec2(),
        );
        let (pivot, scale) = (
            Vec2::from(entity.pivot),
            if mode == RenderMode::FitInside {
                (size / own).min_element()
            } else {
                1.0
            },
        );
        // Art that does not fill the box keeps to the pivot, so it is padded to be centred on the actor.
        let offset = ((pivot - 0.5) * (size / scale - own)).round();
        let shown = match mode {
            RenderMode::FitInside | RenderMode::FullSizeUncropped if offset == Vec2::ZERO => {
                own * scale
            }
            _ if mode == RenderMode::Stretch || own == size => size,
            _ if !(size + 2.0 * offset.abs())
                .cmple(Vec2::splat(MAX_SIDE))
                .all() =>
            {
                return Err((
                    place,
                    format!(
                        "an entity whose tile is repeated or cut is limited to {MAX_SIDE} pixels a side"
                    ),
                ));
            }
            _ => {
                let borders: [u16; 4] = definition
                    .and_then(|it| it.nine_slice_borders.as_slice().try_into().ok())
                    .unwrap_or_default();
                let (pixels, placing) = match mode {
                    RenderMode::FitInside | RenderMode::FullSizeUncropped => (
                        own + 2.0 * offset.abs(),
                        (RenderMode::FullSizeCropped, offset.signum() / 2.0 + 0.5),
                    ),
                    _ => (size, (mode, pivot)),
                };
                let name = format!(
                    "{}#{:?} {pixels} {placing:?} {borders:?}",
                    art.image, art.pixels
                );
                let draw = || spread(&self.scene.baker.pixels(&art), pixels, placing, borders);
                Picture::provide(&self.scene.baker.files, &name, draw)
                    .map_err(|error| (place, error.to_string()))?;
                art = TileArt::new(name, URect::from_corners(UVec2::ZERO, pixels.as_uvec2()));
                pixels * scale
            }
        };
        let mut sprite = Renderable::new(Sheet::rects(&art.image, [art.pixels])).with_size(shown);
        (sprite.fit, sprite.opacity) = (ImageFit::Stretch, opacity.clamp(0.0, 1.0));
        Ok(vec![
            ComponentDef::new(sprite),
            ComponentDef::new(self.scene.baker.glyph(&art, shown)),
        ])
    }
}

/// A tile over an area of another size, in one of the ways that repeat or cut it.
fn spread(
    tile: &RgbaImage,
    size: Vec2,
    (mode, pivot): (RenderMode, Vec2),
    borders: [u16; 4],
) -> RgbaImage {
    let own = UVec2::from(tile.dimensions()).as_vec2();
    let [top, right, bottom, left] = if mode == RenderMode::NineSlice {
        borders.map(f32::from)
    } else {
        [0.0; 4]
    };
    let (start, end) = (vec2(left, top), vec2(right, bottom));
    RgbaImage::from_fn(size.x as u32, size.y as u32, |x, y| {
        let at = uvec2(x, y).as_vec2() + 0.5;
        let from = match mode {
            RenderMode::Cover => (at - pivot * size) / (size / own).max_element() + pivot * own,
            RenderMode::FullSizeCropped => at - pivot * (size - own),
            _ => {
                let middle = start + (at - start).rem_euclid((own - start - end).max(Vec2::ONE));
                Vec2::select(
                    at.cmplt(start),
                    at,
                    Vec2::select(at.cmpgt(size - end), at - size + own, middle),
                )
            }
        };
        let from = from.floor().as_ivec2().as_uvec2();
        tile.get_pixel_checked(from.x, from.y)
            .copied()
            .unwrap_or([0; 4].into())
    })
}
