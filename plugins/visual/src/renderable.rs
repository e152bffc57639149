//! Actors as art.

use bevy::prelude::*;
use glyphstage_cells::CellColor;
use glyphstage_core::SpawnKey;
use serde::{Deserialize, Deserializer};

use crate::Source;

const SHAPE_SIZE: Vec2 = Vec2::splat(32.0);

/// The part of a look that is on its entity's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[non_exhaustive]
pub enum Anchor {
    /// Its middle.
    #[default]
    Center,
    /// The middle of its bottom edge, or of its last row.
    Feet,
    /// Its top-left corner, or its first cell.
    Corner,
}

impl Anchor {
    /// How far across and down a look it is, from 0 to 1.
    pub fn fraction(self) -> Vec2 {
        match self {
            Self::Center => vec2(0.5, 0.5),
            Self::Feet => vec2(0.5, 1.0),
            Self::Corner => Vec2::ZERO,
        }
    }
}

/// How an image takes a size of other proportions than its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[non_exhaustive]
pub enum ImageFit {
    /// As large as fits inside, in its own proportions.
    #[default]
    Contain,
    /// Exactly.
    Stretch,
}

/// Shows an entity as art, in place of its [`Glyph`](crate::Glyph) where art can be shown.
///
/// Art covers other art by depth (`z`, from 0 to 999), then by [`YSort`](crate::YSort), then in
/// spawn order.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
pub struct Renderable {
    /// A box by default.
    pub source: Source,
    /// In world units. By default an image has its own size, and a shape is 32×32.
    pub size: Option<Vec2>,
    /// How an image takes that size.
    pub fit: ImageFit,
    /// Fills a shape, in mint by default, or tints an image. RON spells it as markup does.
    #[serde(deserialize_with = "color_from_name")]
    pub color: Option<Color>,
    /// From 0 to 1, which is the default.
    pub opacity: f32,
    /// Mirrors it left to right.
    pub flip_x: bool,
    /// Mirrors it top to bottom.
    pub flip_y: bool,
    /// When false, the entity shows in no renderer. `Off<Renderable>` shows its glyph instead.
    pub visible: bool,
    /// Its middle by default.
    pub anchor: Anchor,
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

    /// The colour it is drawn with, including its opacity.
    pub fn tint(&self) -> Color {
        let color = self.color.unwrap_or(match self.source.path() {
            Some(_) => Color::WHITE,
            None => Color::srgb_u8(0x7A, 0xE5, 0xC0),
        });
        color.with_alpha(color.alpha() * self.opacity.clamp(0.0, 1.0))
    }

    /// What it covers in its entity's own space, given the pixels of its image if it has one.
    pub fn area(&self, pixels: Option<URect>) -> Rect {
        let own = pixels.map(|pixels| pixels.size().as_vec2());
        let room = self.size.or(own).unwrap_or(SHAPE_SIZE);
        let size = match (own, &self.source) {
            (Some(own), _) if self.fit == ImageFit::Contain => own * (room / own).min_element(),
            (_, Source::Circle) => Vec2::splat(room.min_element()),
            _ => room,
        };
        let center = (0.5 - self.anchor.fraction()) * size * vec2(1.0, -1.0);
        Rect::from_corners(center - size / 2.0, center + size / 2.0)
    }
}

fn color_from_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Color>, D::Error> {
    let rgb = CellColor::deserialize(deserializer)?.rgb();
    Ok(rgb.map(|[red, green, blue]| Color::srgb_u8(red, green, blue)))
}
