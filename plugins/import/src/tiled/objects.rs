//! Turns objects into actors.

use std::sync::Arc;
use std::time::Duration;

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_collision::{Collider, TileRule};
use glyphstage_core::{Orientation, rotation_about_z};
use glyphstage_pictures::Picture;
use glyphstage_schema::{ActorDef, ComponentDef};
use glyphstage_tilemap::TileArt;
use glyphstage_visual::{Anchor, Clip, Glyph, ImageFit, Renderable, Sheet, SpriteAnimation, YSort};
use image::{RgbaImage, imageops};

use super::layers::{Builder, Inherited};
use super::model::{Missing, Object, Shape};
use super::properties::Properties;
use super::shapes;
use super::tiles::{UsedTile, with_part};
use crate::common::{GlyphBaker, Y_UP, add_tag, hide};

/// What an actor was in Tiled.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct TiledObject {
    /// The object's number, which a property that refers to it holds.
    pub number: u32,
    /// The object's class, or else its tile's.
    pub class: String,
    /// The object's width and height.
    pub size: Vec2,
    /// The corners of a polygon or a polyline, in the actor's own space.
    pub points: Vec<Vec2>,
}

/// An object as far as its shape decides.
#[derive(Default)]
struct Body {
    about: TiledObject,
    /// From the object's position, with y down.
    center: Vec2,
    /// From its own pixels to the actor's space.
    to_actor: Affine2,
    components: Vec<ComponentDef>,
    /// Those of its tile.
    properties: Properties,
    is_wall: bool,
    /// Its tile's own shapes.
    parts: Option<Vec<TileRule>>,
}

impl Builder<'_, '_> {
    pub(super) fn objects(&mut self, objects: &[Object], is_top_down: bool, inherited: &Inherited) {
        let (mut objects, projection): (Vec<_>, _) = (objects.iter().collect(), self.projection());
        if is_top_down {
            let height = |object: &Object| projection.transform_point2(object.position).y;
            objects.sort_by(|a, b| height(a).total_cmp(&height(b)));
        }
        for object in objects {
            match self.actor(object, inherited) {
                Ok(actor) => self.scene.reader.scene.actors.push(actor),
                Err(Missing { place, cause }) => self.scene.fail(place, &cause),
            }
        }
    }

    /// From the positions of objects to the pixels of the map's picture.
    fn projection(&self) -> Affine2 {
        match self.map.orientation {
            Orientation::Isometric => shapes::isometric(self.map.tile_size, self.map.size.y),
            Orientation::Oblique { skew } => {
                let slope = skew.as_vec2() / self.map.tile_size.yx();
                Affine2::from_cols(vec2(1.0, slope.y), vec2(slope.x, 1.0), Vec2::ZERO)
            }
            _ => Affine2::IDENTITY,
        }
    }

    fn actor(&mut self, object: &Object, layer: &Inherited) -> Result<ActorDef, Missing> {
        let is_visible = layer.is_visible && object.is_visible;
        let mut body = match &object.shape {
            Shape::Tile(gid, tilesets) => self.tile_body(
                object,
                UsedTile::new(tilesets, *gid, false, object.place)?,
                layer,
            )?,
            _ => self.plain_body(object),
        };
        let properties = body
            .properties
            .clone()
            .under(&layer.properties)
            .under(&object.properties);
        let markup = match &object.shape {
            Shape::Text(text, color) => {
                Some(format!("<fg={}>{text}", color.with_alpha(1.0).to_hex()))
            }
            _ => properties.get("glyph").map(str::to_owned),
        };
        if let Some(markup) = markup.filter(|_| is_visible) {
            body.components.retain(|component| !component.is::<Glyph>());
            body.components.push(ComponentDef::new(
                Glyph::new(markup).with_anchor(Anchor::Center),
            ));
        }
        let prefab = self
            .scene
            .reader
            .game
            .prefabs
            .get(&body.about.class)
            .cloned();
        self.scene.has_actors_at_depth |= prefab.is_some() || !body.components.is_empty();

        let mut actor = prefab.as_deref().cloned().unwrap_or_default();
        (actor.id, actor.editor_id) = (
            self.ids.get(&object.place).cloned(),
            (object.id > 0).then(|| object.id.to_string()),
        );
        add_tag(
            self.scene.reader,
            &mut actor.tags.0,
            &body.about.class,
            object.place,
        );
        self.scene.add_variables(
            &mut actor,
            object.place,
            self.values(&body.properties.clone().under(&object.properties)),
        );
        self.add_parallax(&mut actor, layer);
        if actor.component::<Collider>().is_none() {
            let mut colliders = self
                .colliders(object, &mut body, &properties, layer)
                .into_iter()
                .map(ComponentDef::new);
            body.components.extend(colliders.next());
            for collider in colliders {
                let mut part = ActorDef::of_kind("part");
                (part.tags, part.components) = (actor.tags.clone(), Arc::new(vec![collider]));
                part.tags.0.remove(glyphstage_core::Player::TAG);
                actor.add_child(part);
            }
        }
        if properties.is_tall() {
            body.components.push(ComponentDef::new(YSort));
        }
        let turn = object.rotation.to_radians();
        let center = self.projection().transform_point2(object.position)
            + layer.offset
            + Rot2::radians(turn) * body.center;
        actor.transform.translation =
            (center * Y_UP + 0.0).extend(properties.depth().unwrap_or(self.scene.depth));
        actor.transform.rotation = rotation_about_z(-turn);
        if !is_visible && prefab.is_some() {
            hide(&mut actor);
        }
        body.components.extend([
            ComponentDef::new(body.about),
            ComponentDef::new(properties.to_text()),
        ]);
        // The prefab's components come later, and so replace those of the same type.
        Arc::make_mut(&mut actor.components).splice(..0, body.components);
        Ok(actor)
    }

    fn colliders(
        &mut self,
        object: &Object,
        body: &mut Body,
        properties: &Properties,
        layer: &Inherited,
    ) -> Vec<Collider> {
        let mut names = [&*object.class]
            .into_iter()
            .chain(object.properties.flags());
        // A text on a layer of walls is a label.
        let is_marked = (layer.is_wall && !matches!(object.shape, Shape::Text(..)))
            || body.is_wall
            || names.any(|name| self.solid.has(name));
        let Some(rule) = properties.rule(is_marked) else {
            return Vec::new();
        };
        let rules = body.parts.take().unwrap_or_else(|| {
            let parts = shapes::parts(&object.shape, body.about.size, body.to_actor);
            let parts = parts
                .map_err(|cause| self.scene.warn_once(object.place, cause))
                .unwrap_or_default();
            parts
                .into_iter()
                .map(|part| with_part(rule, part))
                .collect()
        });
        let collider = |rule: TileRule| {
            let mut collider = Collider::from(rule.shape?)
                .with_offset(rule.offset)
                .with_layers(rule.layer, rule.mask);
            (collider.response, collider.one_way) = (rule.response, rule.one_way);
            Some(collider)
        };
        rules.into_iter().filter_map(collider).collect()
    }

    fn plain_body(&self, object: &Object) -> Body {
        let axes = if matches!(object.shape, Shape::Text(..)) {
            Mat2::IDENTITY
        } else {
            self.projection().matrix2
        };
        let (size, points) = match &object.shape {
            Shape::Polygon(points) | Shape::Polyline(points) => (
                Vec2::ZERO,
                points.iter().map(|&point| axes * point * Y_UP).collect(),
            ),
            Shape::Point => (Vec2::ZERO, Vec::new()),
            _ => (object.size, Vec::new()),
        };
        let center = axes * size / 2.0;
        Body {
            about: TiledObject {
                number: object.id,
                class: object.class.clone(),
                size,
                points,
            },
            center,
            to_actor: Affine2::from_scale(Y_UP) * Affine2::from_mat2_translation(axes, -center),
            ..default()
        }
    }

    fn tile_body(
        &mut self,
        object: &Object,
        tile: UsedTile,
        layer: &Inherited,
    ) -> Result<Body, Missing> {
        let frames = tile.frames()?;
        let (mut first, _) = frames[0].clone();
        let pixels = first.pixels.size().as_vec2();
        let size = Vec2::select(object.size.cmpgt(Vec2::ZERO), object.size, pixels);
        let shown = tile.fitted(pixels, size);

        let sheet = sheet_of(&frames, &self.scene.baker).map_err(|cause| Missing {
            place: object.place,
            cause,
        })?;
        let mut art = Renderable::new(sheet)
            .with_size(shown)
            .with_color(Srgba::from_u8_array(layer.tint()));
        (art.fit, art.flip_x, art.flip_y) = (ImageFit::Stretch, first.flip_x, first.flip_y);
        art.visible = layer.is_visible && object.is_visible;
        art.opacity = if art.visible {
            object.opacity.clamp(0.0, 1.0)
        } else {
            1.0
        };
        first.tint = layer.tint();
        first.tint[3] = (f32::from(first.tint[3]) * art.opacity) as u8;
        let mut components = vec![
            ComponentDef::new(art),
            ComponentDef::new(self.scene.baker.glyph(&first, shown)),
        ];
        if frames.iter().any(|(_, time)| !time.is_zero()) && frames.len() > 1 {
            let clip = Clip::new(0..frames.len() as u32, 8.0)
                .with_durations(frames.iter().map(|(_, time)| time.as_secs_f32()));
            components.push(ComponentDef::new(
                SpriteAnimation::default().with_clip("tile", clip),
            ));
        }

        let usual = vec2(
            if self.map.orientation == Orientation::Isometric {
                0.5
            } else {
                0.0
            },
            1.0,
        );
        let class = if object.class.is_empty() {
            tile.class()
        } else {
            &object.class
        };
        let all = tile
            .properties()
            .under(&layer.properties)
            .under(&object.properties);
        Ok(Body {
            about: TiledObject {
                number: object.id,
                class: class.to_owned(),
                size,
                points: Vec::new(),
            },
            center: (0.5 - tile.tileset.alignment.unwrap_or(usual) + tile.tileset.offset / pixels)
                * size,
            to_actor: Affine2::from_scale_angle_translation(Y_UP, 0.0, size * vec2(-0.5, 0.5)),
            components,
            properties: tile.properties(),
            is_wall: tile.is_wall(self.solid),
            parts: tile.parts(
                &all,
                pixels,
                Rect::from_center_size(Vec2::ZERO, shown),
                &mut self.scene,
            ),
        })
    }
}

/// A sheet has one image, and no colour key or diagonal flip, so other frames are copied into an image of their own.
fn sheet_of(frames: &[(TileArt, Duration)], baker: &GlyphBaker) -> Result<Sheet, String> {
    let mut arts: Vec<_> = frames.iter().map(|(art, _)| art.clone()).collect();
    if arts
        .iter()
        .all(|art| art.image == arts[0].image && art.transparent.is_none() && !art.flip_diagonal)
    {
        return Ok(Sheet::rects(
            &arts[0].image,
            arts.iter().map(|art| art.pixels),
        ));
    }
    for art in &mut arts {
        (art.flip_x, art.flip_y) = (false, false);
    }
    let size_of = |art: &TileArt| {
        if art.flip_diagonal {
            art.pixels.size().yx()
        } else {
            art.pixels.size()
        }
    };
    let (pitch, columns) = (
        arts.iter()
            .fold(UVec2::ONE, |most, art| most.max(size_of(art))),
        (arts.len() as u32 - 1).isqrt() + 1,
    );
    let corner = |index: u32| uvec2(index % columns, index / columns) * pitch;
    let size = pitch * uvec2(columns, (arts.len() as u32).div_ceil(columns));
    if size.max_element() > 8192 {
        return Err("the frames of this object's tile do not fit in 8192 pixels a side".into());
    }
    let name = format!(
        "frames {:x}",
        xxhash_rust::xxh3::xxh3_64(format!("{arts:?}").as_bytes())
    );
    let pack = || {
        let mut all = RgbaImage::new(size.x, size.y);
        for (at, art) in (0..).map(corner).zip(&arts) {
            imageops::replace(&mut all, &baker.pixels(art), at.x.into(), at.y.into());
        }
        all
    };
    Picture::provide(&baker.files, &name, pack).map_err(|error| error.to_string())?;
    Ok(Sheet::rects(
        name,
        (0..)
            .map(corner)
            .zip(&arts)
            .map(|(at, art)| URect::from_corners(at, at + size_of(art))),
    ))
}
