//! Actors as art.

use bevy::prelude::*;
use glyphstage_cells::CellColor;
use glyphstage_core::{GameFiles, SpawnKey, StateDef};
use glyphstage_pictures::{Picture, PictureError};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Source;

const SHAPE_SIZE: Vec2 = Vec2::splat(32.0);

/// The part of a look that is on its entity's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[non_exhaustive]
#[doc(alias = "pivot")]
pub enum Anchor {
    /// The middle of the look.
    #[default]
    Center,
    /// The middle of the look's bottom edge, or of its last row.
    Feet,
    /// The look's top-left corner, or its first cell.
    Corner,
}

impl Anchor {
    /// How far across and down a look the anchor is, from 0 to 1.
    pub fn fraction(self) -> Vec2 {
        match self {
            Self::Center => vec2(0.5, 0.5),
            Self::Feet => vec2(0.5, 1.0),
            Self::Corner => Vec2::ZERO,
        }
    }
}

/// How an image is scaled to a size whose proportions differ from its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[non_exhaustive]
pub enum ImageFit {
    /// The image keeps its proportions, and is as large as fits inside the size.
    #[default]
    Contain,
    /// The image is stretched to exactly the size.
    Stretch,
}

/// Shows an entity as art, in place of its [`Glyph`](crate::Glyph) where art can be shown.
///
/// Art covers other art by depth (`z`, from 0 to 999), then by [`YSort`](crate::YSort), then in
/// spawn order.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
#[doc(alias = "sprite")]
pub struct Renderable {
    /// The image or shape to show: a box by default.
    pub source: Source,
    /// The size in world units. By default an image has its own size, and a shape is 32×32.
    pub size: Option<Vec2>,
    /// How an image is scaled to that size.
    pub fit: ImageFit,
    /// Fills a shape, in mint by default, or tints an image. RON spells it as markup does.
    #[serde(deserialize_with = "color_from_name", skip_serializing)]
    pub color: Option<Color>,
    /// The opacity, from 0 to 1: 1 by default.
    pub opacity: f32,
    /// Mirrors the art left to right.
    pub flip_x: bool,
    /// Mirrors the art top to bottom.
    pub flip_y: bool,
    /// When false, the entity shows in no renderer. `Off<Renderable>` shows its glyph instead.
    pub visible: bool,
    /// The part of the art that is on the entity's position: its middle by default.
    pub anchor: Anchor,
}

/// All that a renderer needs to draw a [`Renderable`], but its colour and its flips.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ResolvedArt {
    /// The image and the pixels of it that show, unless it is a shape.
    pub image: Option<(Picture, URect)>,
    /// The rectangle that it covers in its entity's own space.
    pub area: Rect,
    /// In a nine-slice, the pixels of the image that stretch both ways. The corners round them do not.
    pub center: Option<URect>,
}

/// An author names a colour, but Rust and tweens can give any, so a save has it in full.
pub(crate) fn state_def() -> StateDef<Renderable> {
    StateDef::<Renderable>::look("kit.renderable").saved_with(
        "tint",
        |art| art.color,
        |art, color| art.color = color,
    )
}

impl Default for Renderable {
    fn default() -> Self {
        Self::new(Source::Box)
    }
}

impl Renderable {
    /// Shows `source` at its own size and colour.
    pub fn new(source: impl Into<Source>) -> Self {
        Self {
            source: source.into(),
            size: None,
            fit: ImageFit::Contain,
            color: None,
            opacity: 1.0,
            flip_x: false,
            flip_y: false,
            visible: true,
            anchor: Anchor::Center,
        }
    }

    /// Sets [`Self::size`].
    #[must_use]
    pub fn with_size(mut self, size: Vec2) -> Self {
        self.size = Some(size);
        self
    }

    /// Sets [`Self::color`].
    #[must_use]
    pub fn with_color(mut self, color: impl Into<Color>) -> Self {
        self.color = Some(color.into());
        self
    }

    /// Sets [`Self::anchor`].
    #[must_use]
    pub fn with_anchor(mut self, anchor: Anchor) -> Self {
        self.anchor = anchor;
        self
    }

    /// The colour that the art is drawn with, including its opacity.
    pub fn tint(&self) -> Color {
        let color = self.color.unwrap_or(match self.source.path() {
            Some(_) => Color::WHITE,
            None => Color::srgb_u8(0x7A, 0xE5, 0xC0),
        });
        color.with_alpha(color.alpha() * self.opacity.clamp(0.0, 1.0))
    }

    /// Finds the art in the game's files.
    pub fn resolve(&self, files: &GameFiles) -> Result<ResolvedArt, PictureError> {
        let Some(found) = self.source.find(files)? else {
            return Ok(ResolvedArt {
                image: None,
                area: self.area(None),
                center: None,
            });
        };
        let mut area =
            self.area((found.center.is_none() || self.size.is_none()).then_some(found.region));
        if let Some(pivot) = found.pivot {
            let fraction = pivot / found.region.size().as_vec2();
            let fraction = Vec2::select(
                BVec2::new(self.flip_x, self.flip_y),
                1.0 - fraction,
                fraction,
            );
            area = Rect::from_center_size(
                (0.5 - fraction) * area.size() * vec2(1.0, -1.0),
                area.size(),
            );
        }
        Ok(ResolvedArt {
            image: Some((found.picture, found.region)),
            area,
            center: found.center,
        })
    }

    /// The rectangle that the art covers in its entity's own space. `pixels` is the region of its
    /// image, or `None` for a shape.
    pub fn area(&self, pixels: Option<URect>) -> Rect {
        let image_size = pixels.map(|pixels| pixels.size().as_vec2());
        let bounds = self.size.or(image_size).unwrap_or(SHAPE_SIZE);
        let size = match (image_size, &self.source) {
            (Some(image_size), _) if self.fit == ImageFit::Contain => {
                image_size * (bounds / image_size).min_element()
            }
            (_, Source::Circle) => Vec2::splat(bounds.min_element()),
            _ => bounds,
        };
        let center = (0.5 - self.anchor.fraction()) * size * vec2(1.0, -1.0);
        Rect::from_corners(center - size / 2.0, center + size / 2.0)
    }
}

fn color_from_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Color>, D::Error> {
    let rgb = CellColor::deserialize(deserializer)?.rgb();
    Ok(rgb.map(|[red, green, blue]| Color::srgb_u8(red, green, blue)))
}
