//! Ambient light, and the lights of actors and tiles. They are only a look.

mod gather;
mod map;
mod shadow;

use bevy::prelude::*;
use glyphstage_cells::Canvas;
use glyphstage_core::{CellPoint, SpawnKey, View};
use serde::{Deserialize, Serialize};

pub use gather::LightQuery;
pub use map::{LightMap, Lighting};

use crate::Fog;

/// The colour that multiplies the whole world before any [`Light`] is added. The newest counts.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(SpawnKey)]
#[non_exhaustive]
pub struct Ambient {
    /// White, which is full light, by default.
    #[serde(with = "named_color")]
    pub color: Color,
}

impl Default for Ambient {
    fn default() -> Self {
        Self::new(Srgba::WHITE)
    }
}

impl Ambient {
    /// Ambient light of this colour.
    pub fn new(color: impl Into<Color>) -> Self {
        Self {
            color: color.into(),
        }
    }
}

/// Adds to the [`Ambient`] light round an actor or a tile. Solid tiles cast its shadows.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
#[doc(alias("PointLight", "lamp", "torch"))]
pub struct Light {
    /// What it adds at its centre: white by default.
    #[serde(with = "named_color")]
    pub color: Color,
    /// Multiplies the colour, from 0 to 16: 1 by default.
    pub intensity: f32,
    /// Where it has faded to nothing, in world units: 64 by default.
    pub radius: f32,
    /// The share by which it dims at random, from 0 to 1.
    pub flicker: f32,
    /// From the actor's position, or the tile's centre.
    pub offset: Vec2,
    /// The collision layers whose tiles cast its shadows: all by default.
    pub mask: u32,
}

impl Default for Light {
    fn default() -> Self {
        Self::new(Srgba::WHITE, 64.0)
    }
}

impl Light {
    /// A steady light.
    pub fn new(color: impl Into<Color>, radius: f32) -> Self {
        Self {
            color: color.into(),
            intensity: 1.0,
            radius,
            flicker: 0.0,
            offset: Vec2::ZERO,
            mask: u32::MAX,
        }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        use glyphstage_schema::ensure;
        ensure(
            self.radius >= 0.0 && self.radius.is_finite() && self.offset.is_finite(),
            "a light's radius must not be negative, and it and the offset must be finite",
        )?;
        ensure(
            (0.0..=16.0).contains(&self.intensity),
            "a light's intensity must be from 0 to 16",
        )?;
        ensure(
            (0.0..=1.0).contains(&self.flicker),
            "a light's flicker must be from 0 to 1",
        )
    }
}

/// A `Color`, which tweens can blend, as markup spells it.
pub(crate) mod named_color {
    use bevy::prelude::*;
    use glyphstage_cells::CellColor;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn of(name: CellColor) -> Color {
        Srgba::from_u8_array_no_alpha(name.rgb().unwrap_or([u8::MAX; 3])).into()
    }

    pub(super) fn serialize<S: Serializer>(color: &Color, to: S) -> Result<S::Ok, S::Error> {
        CellColor::Rgb(color.to_srgba().to_u8_array_no_alpha()).serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Color, D::Error> {
        CellColor::deserialize(from).map(of)
    }
}

/// Lights a terminal's picture, cell by cell.
pub(crate) fn light_cells(
    (view, fog): (Res<View>, Res<Fog>),
    mut lights: LightQuery,
    mut canvas: ResMut<Canvas>,
) {
    let (cells, pitch) = (view.cells(), view.cell_extent());
    let in_view = Rect::from_center_size(view.center, view.extent() + 2.0 * pitch);
    let Some(lighting) = lights.gather(in_view) else {
        return;
    };
    let corner = *view.cell_to_world(CellPoint(cells.min)) + pitch * vec2(-0.5, 0.5);
    let mut map = lighting.sample(corner, pitch, cells.size().as_uvec2(), Some(&fog), 1.0);
    // With 32 levels, neighbours often share a colour and a small change sends no bytes.
    for level in map.colors.as_flattened_mut() {
        *level |= 7;
    }
    canvas.set_light(map.colors);
}
