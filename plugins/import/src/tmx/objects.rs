//! Turns objects into actors.

use std::fmt::Write;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_cells::CellColor;
use glyphstage_collision::{Collider, TileRule};
use glyphstage_core::{Off, rotation_about_z};
use glyphstage_schema::{ActorDef, ComponentDef, Span};
use glyphstage_tilemap::{TileArt, TileFace};
use glyphstage_visual::{Anchor, Clip, Glyph, ImageFit, Renderable, Sheet, SpriteAnimation, YSort};
use tiled::{DrawOrder, Object, ObjectAlignment, ObjectLayer, ObjectShape};

use super::layers::{Importer, Inherited};
use super::tiles::UsedTile;

const Y_UP: Vec2 = vec2(1.0, -1.0);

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

type Components = Vec<ComponentDef>;

/// Switches off the looks of an actor and of all below it.
fn hide(actor: &mut ActorDef) {
    actor.insert((Off::<Glyph>::default(), Off::<Renderable>::default()));
    for child in &mut actor.children {
        hide(Arc::make_mut(child));
    }
}

impl Importer<'_, '_> {
    pub(super) fn objects(&mut self, layer: ObjectLayer, inherited: &Inherited) {
        // IDs are given out in the file's order, and actors are spawned in the order of drawing.
        let mut objects = Vec::new();
        for object in layer.objects() {
            let place = self.next_place();
            let id =
                (!object.name.is_empty()).then(|| self.claim_id(&object.name, object.id(), place));
            objects.push((object, place, id));
        }
        if layer.draw_order == DrawOrder::TopDown {
            objects.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
        }
        for (object, place, id) in objects {
            let actor = self.actor(&object, place, inherited);
            if let Some(mut actor) = self.reader.accept(place, actor) {
                actor.id = id;
                self.reader.scene.actors.push(actor);
            }
        }
    }

    fn actor(
        &mut self,
        object: &Object,
        place: Span,
        inherited: &Inherited,
    ) -> Result<ActorDef, String> {
        let mut about = describe(object);
        let mut center = about.size / 2.0;
        let mut properties = inherited.properties.clone();
        let mut components = Components::new();
        let is_visible = inherited.is_visible && object.visible;
        if let Some(tile) = object.get_tile() {
            let used = UsedTile {
                tileset: tile.get_tileset(),
                id: tile.id(),
                flips: [false, tile.flip_h, tile.flip_v],
                tint: inherited.tint(),
            };
            let opacity = is_visible.then_some(object.opacity);
            center = self.add_looks(used, opacity, &mut about.size, place, &mut components)?;
            properties = used.properties().under(&properties);
            if about.class.is_empty() {
                about.class = (tile.get_tile().map(|it| it.user_type.clone())).unwrap_or_default();
            }
        }
        let properties = properties.with(&object.properties);
        let markup = match &object.shape {
            ObjectShape::Text { text, color, .. } => {
                let color = Srgba::rgb_u8(color.red, color.green, color.blue);
                Some(format!("<fg={}>{text}", color.to_hex()))
            }
            _ => properties.get("glyph").cloned(),
        };
        if let Some(markup) = markup.filter(|_| is_visible) {
            components.retain(|component| !component.is::<Glyph>());
            components.push(ComponentDef::new(
                Glyph::new(markup).with_anchor(Anchor::Center),
            ));
        }
        let prefab = self.reader.game.prefabs.get(&about.class).cloned();
        self.has_actors_at_depth |= prefab.is_some() || !components.is_empty();

        match properties.rule().map(|rule| collider(object, &about, rule)) {
            Some(Some(collider)) => components.push(ComponentDef::new(collider)),
            Some(None) => {
                let cause = "only a rectangle, a circle or a tile collides, and no other object";
                self.warn_once(place, cause);
            }
            None => {}
        }
        if properties.is_tall() {
            components.push(ComponentDef::new(YSort));
        }
        let turn = object.rotation.to_radians();
        let center = vec2(object.x, object.y) + inherited.offset + Rot2::radians(turn) * center;
        let at = (center * Y_UP + 0.0).extend(properties.depth().unwrap_or(self.depth));
        components.push(ComponentDef::new(about));
        components.push(ComponentDef::new(properties));
        let mut actor = prefab.as_deref().cloned().unwrap_or_default();
        let scale = actor.transform.scale;
        actor.transform = Transform::from_translation(at).with_scale(scale);
        actor.transform.rotation = rotation_about_z(-turn);
        if !is_visible && prefab.is_some() {
            hide(&mut actor);
        }
        // The prefab's components come later, and so replace those of the same type.
        Arc::make_mut(&mut actor.components).splice(..0, components);
        Ok(actor)
    }

    /// Gives a tile object its looks and its size. Returns its centre from its origin, with y down.
    fn add_looks(
        &mut self,
        tile: UsedTile,
        opacity: Option<f32>,
        size: &mut Vec2,
        place: Span,
        components: &mut Components,
    ) -> Result<Vec2, String> {
        let mut frames = tile.frames()?;
        let (first, duration) = frames[0].clone();
        let is_even = |(art, own): &(TileArt, _)| art.image == first.image && *own == duration;
        if frames.len() > 1 && (duration.is_zero() || !frames.iter().all(is_even)) {
            let cause = "an object is animated only by frames of one image and one duration";
            self.warn_once(place, cause);
            frames.truncate(1);
        }
        if first.transparent.is_some() {
            let cause = "a tileset's transparent colour is not supported on objects";
            self.warn_once(place, cause);
        }
        let own_size = first.pixels.size().as_vec2();
        *size = Vec2::select(size.cmpgt(Vec2::ZERO), *size, own_size);

        let sheet = Sheet::rects(&first.image, frames.iter().map(|(art, _)| art.pixels));
        let mut art = Renderable::new(sheet).with_size(*size);
        art.color = Some(Srgba::from_u8_array(first.tint).into());
        (art.fit, art.flip_x, art.flip_y) = (ImageFit::Stretch, first.flip_x, first.flip_y);
        (art.visible, art.opacity) = (opacity.is_some(), opacity.unwrap_or(1.0).clamp(0.0, 1.0));
        let mut faded = first.clone();
        faded.tint[3] = (f32::from(faded.tint[3]) * art.opacity) as u8;
        let (blocks, cells) = self.baker.blocks(&faded, *size);
        let glyph = Glyph::new(markup_of(&blocks, cells)).with_anchor(Anchor::Center);
        components.push(ComponentDef::new(art));
        components.push(ComponentDef::new(glyph));
        if frames.len() > 1 {
            let clip = Clip::new(0..frames.len() as u32, duration.as_secs_f32().recip());
            components.push(ComponentDef::new(
                SpriteAnimation::default().with_clip("tile", clip),
            ));
        }
        let origin = origin_of(tile.tileset.object_alignment);
        Ok((0.5 - origin + tile.offset() * Y_UP / own_size) * *size)
    }
}

fn describe(object: &Object) -> TiledObject {
    let (mut size, mut corners) = (Vec2::ZERO, Vec::new());
    match object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height }
        | ObjectShape::Text { width, height, .. } => size = vec2(width, height),
        ObjectShape::Polygon { ref points } | ObjectShape::Polyline { ref points } => {
            corners.extend(points.iter().map(|&point| Vec2::from(point) * Y_UP));
        }
        ObjectShape::Point(..) => {}
    }
    TiledObject {
        number: object.id(),
        class: object.user_type.clone(),
        size,
        points: corners,
    }
}

/// How far across and down a tile object its position is.
fn origin_of(alignment: ObjectAlignment) -> Vec2 {
    match alignment {
        ObjectAlignment::TopLeft => vec2(0.0, 0.0),
        ObjectAlignment::Top => vec2(0.5, 0.0),
        ObjectAlignment::TopRight => vec2(1.0, 0.0),
        ObjectAlignment::Left => vec2(0.0, 0.5),
        ObjectAlignment::Center => vec2(0.5, 0.5),
        ObjectAlignment::Right => vec2(1.0, 0.5),
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => vec2(0.0, 1.0),
        ObjectAlignment::Bottom => vec2(0.5, 1.0),
        ObjectAlignment::BottomRight => vec2(1.0, 1.0),
    }
}

fn collider(object: &Object, about: &TiledObject, rule: TileRule) -> Option<Collider> {
    let Vec2 { x, y } = about.size;
    let mut collider = match object.shape {
        _ if x <= 0.0 || y <= 0.0 => return None,
        ObjectShape::Rect { .. } => Collider::rectangle(x, y),
        ObjectShape::Ellipse { .. } if x == y => Collider::circle(x / 2.0),
        _ => return None,
    };
    collider.response = rule.response;
    Some(collider.with_layers(rule.layer, rule.mask))
}

fn markup_of(blocks: &TileFace, size: UVec2) -> String {
    let mut rows = vec![vec![" ".to_owned(); size.x as usize]; size.y as usize];
    for (at, cell) in blocks.cells(size) {
        let hex = |color: CellColor| Some(Srgba::from_u8_array_no_alpha(color.rgb()?).to_hex());
        let mut tag = format!("<fg={}", hex(cell.style.foreground).unwrap_or_default());
        if let Some(paper) = cell.style.background.and_then(hex) {
            let _ = write!(tag, ";bg={paper}");
        }
        rows[at.y as usize][at.x as usize] = format!("{tag}>{}</>", cell.symbol());
    }
    let rows: Vec<_> = rows.iter().map(|row| row.concat()).collect();
    rows.join("\n")
}
