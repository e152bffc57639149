//! The art and the collision of a tileset's tiles.

use std::time::Duration;

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_collision::TileRule;
use glyphstage_pictures::Picture;
use glyphstage_schema::Span;
use glyphstage_tilemap::{TileArt, TileLook, TileSheet};
use image::RgbaImage;

use super::data::Gid;
use super::model::{Image, Missing, Shape, Tile, Tileset, Tilesets};
use super::properties::Properties;
use super::shapes;
use crate::common::{GlyphBaker, SceneBuilder, SolidNames, Y_UP};

/// A tile as a layer or an object uses it.
#[derive(Clone, Copy)]
pub(super) struct UsedTile<'m> {
    pub(super) tileset: &'m Tileset,
    id: u32,
    /// Diagonally, left to right, and top to bottom.
    pub(super) flips: [bool; 3],
    /// Clockwise, after the flips.
    pub(super) turn: f32,
    /// Where it is used.
    place: Span,
}

impl Tile {
    /// A point only marks a place on a tile.
    fn has_shapes(&self) -> bool {
        self.shapes.iter().any(|it| {
            matches!(it.shape, Shape::Polygon(_) | Shape::Polyline(_))
                || it.size.min_element() > 0.0
        })
    }
}

impl Image {
    pub(super) fn art(&self, pixels: Option<URect>) -> TileArt {
        let mut art = TileArt::new(
            &self.path,
            pixels.unwrap_or(URect::from_corners(UVec2::ZERO, self.size)),
        );
        art.transparent = self.transparent;
        art
    }
}

impl<'m> UsedTile<'m> {
    pub(super) fn new(
        tilesets: &'m Tilesets,
        gid: Gid,
        is_hexagon: bool,
        place: Span,
    ) -> Result<Self, Missing> {
        let number = gid.number();
        let unknown = || Missing {
            place,
            cause: format!("tile {number} is in none of the tilesets"),
        };
        let (first, tileset) = tilesets.range(..=number).next_back().ok_or_else(unknown)?;
        let (mut flips, sixths) = (gid.flips(), if is_hexagon { gid.sixths() } else { 0 });
        flips[0] &= !is_hexagon;
        Ok(Self {
            tileset: tileset.as_ref().map_err(Missing::clone)?,
            id: number - first,
            flips,
            turn: sixths as f32 * std::f32::consts::FRAC_PI_3,
            place,
        })
    }

    fn fail(&self, cause: String) -> Missing {
        Missing {
            place: self.place,
            cause,
        }
    }

    fn tile(&self) -> Option<&'m Tile> {
        self.tileset.tiles.get(&self.id)
    }

    pub(super) fn class(&self) -> &'m str {
        self.tile().map_or("", |tile| &tile.class)
    }

    pub(super) fn properties(&self) -> Properties {
        self.tile()
            .into_iter()
            .fold(self.tileset.properties.clone(), |shared, tile| {
                shared.under(&tile.properties)
            })
    }

    /// Whether it has shapes of its own, or a name that marks a wall.
    pub(super) fn is_wall(&self, solid: &SolidNames) -> bool {
        let is_own = |tile: &Tile| {
            tile.has_shapes()
                || solid.has(&tile.class)
                || tile.properties.flags().any(|flag| solid.has(flag))
        };
        solid.has(&self.tileset.class) || self.tile().is_some_and(is_own)
    }

    /// Each frame's art and time. A tile that stands still has one.
    pub(super) fn frames(&self) -> Result<Vec<(TileArt, Duration)>, Missing> {
        let timed =
            |&(id, millis): &(u32, u32)| Ok((self.art(id)?, Duration::from_millis(millis.into())));
        match self.tile().map_or(&[][..], |tile| &tile.frames) {
            [] => Ok(vec![(self.art(self.id)?, Duration::ZERO)]),
            frames if frames.len() <= TileLook::MAX_FACES => frames.iter().map(timed).collect(),
            _ => Err(self.fail(format!(
                "a tile is limited to {} frames",
                TileLook::MAX_FACES
            ))),
        }
    }

    fn art(&self, id: u32) -> Result<TileArt, Missing> {
        let (tileset, tile) = (self.tileset, self.tileset.tiles.get(&id));
        let lacking = || self.fail(format!("the tileset `{}` has no tile {id}", tileset.name));
        let own = tile.and_then(|tile| tile.image.as_ref());
        let image = own
            .or(tileset.image.as_ref())
            .ok_or_else(lacking)?
            .as_ref()
            .map_err(Missing::clone)?;
        let mut art = image.art(tile.and_then(|tile| tile.pixels));
        if own.is_none() {
            // As in Tiled, the image's own size counts, and not what the file remembers of it.
            let mut sheet =
                TileSheet::new("", tileset.tile_size, 0).with_gaps(tileset.margin, tileset.spacing);
            let room = sheet.fit(image.size);
            sheet.columns = room.x;
            art.pixels = (id < room.element_product())
                .then(|| sheet.frame(id).pixels)
                .ok_or_else(lacking)?;
        }
        if !art.fits(image.size) {
            return Err(self.fail(format!(
                "tile {id} of `{}` is not inside its image",
                tileset.name
            )));
        }
        [art.flip_diagonal, art.flip_x, art.flip_y] = self.flips;
        Ok(art)
    }

    /// The size at which art of this size is drawn in `room`.
    pub(super) fn fitted(&self, own: Vec2, room: Vec2) -> Vec2 {
        if self.tileset.keeps_proportions {
            own * (room / own).min_element()
        } else {
            room
        }
    }

    /// The rules of its own shapes, when art of `pixels` covers `area`. There are none if it has none.
    pub(super) fn parts(
        &self,
        properties: &Properties,
        pixels: Vec2,
        area: Rect,
        scene: &mut SceneBuilder,
    ) -> Option<Vec<TileRule>> {
        let shapes = &self.tile().filter(|tile| tile.has_shapes())?.shapes;
        let [diagonal, flip_x, flip_y] = self.flips;
        let swap = if diagonal {
            Mat2::from_cols(Vec2::Y, Vec2::X)
        } else {
            Mat2::IDENTITY
        };
        let flips = 1.0 - 2.0 * vec2(flip_x.into(), flip_y.into());
        let axes = rotation(-self.turn)
            * Mat2::from_diagonal(flips * area.size() * Y_UP)
            * swap
            * Mat2::from_diagonal(pixels.recip());
        let from_image = Affine2::from_mat2_translation(axes, area.center() - axes * pixels / 2.0);
        let on_image = self.tileset.diamond.map_or(Affine2::IDENTITY, |size| {
            Affine2::from_translation(vec2(0.0, pixels.y - size.y)) * shapes::isometric(size, 1)
        });
        let mut rules = Vec::new();
        for object in shapes {
            let Some(rule) = properties.clone().under(&object.properties).rule(true) else {
                continue;
            };
            let place = Affine2::from_mat2_translation(
                rotation(object.rotation.to_radians()) * on_image.matrix2,
                on_image.transform_point2(object.position),
            );
            match shapes::parts(&object.shape, object.size, from_image * place) {
                Ok(parts) => rules.extend(parts.into_iter().map(|part| with_part(rule, part))),
                Err(cause) => scene.warn_once(object.place, cause),
            }
        }
        Some(rules)
    }
}

/// The same on every platform, as the standard library's sines are not.
fn rotation(radians: f32) -> Mat2 {
    let (sin, cos) = ops::sin_cos(radians);
    Mat2::from_cols(vec2(cos, sin), vec2(-sin, cos))
}

pub(super) fn with_part(mut rule: TileRule, (shape, offset): shapes::Part) -> TileRule {
    (rule.shape, rule.offset) = (Some(shape), offset);
    rule
}

/// Art that is turned clockwise about the middle of its area, which it must have.
pub(super) fn turned(art: &TileArt, radians: f32, baker: &GlyphBaker) -> Option<TileArt> {
    let size = art.pixels.size().as_vec2();
    let padded = size + 2.0 * ((size.length() - size) / 2.0).ceil();
    let name = format!("{art:?}{radians}");
    let picture = Picture::provide(&baker.files, &name, || {
        let pixels = baker.pixels(art);
        RgbaImage::from_fn(padded.x as u32, padded.y as u32, |x, y| {
            let from = (rotation(-radians) * (uvec2(x, y).as_vec2() + 0.5 - padded / 2.0)
                + size / 2.0)
                .floor()
                .as_ivec2()
                .as_uvec2();
            pixels
                .get_pixel_checked(from.x, from.y)
                .copied()
                .unwrap_or([0; 4].into())
        })
    });
    let (area, whole) = (
        art.area?,
        URect::from_corners(UVec2::ZERO, picture.ok()?.size()),
    );
    Some(TileArt::new(name, whole).covering(Rect::from_center_size(
        area.center(),
        area.size() * padded / size,
    )))
}
