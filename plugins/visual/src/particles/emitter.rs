//! What particles are given off, and how they look.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use glyphstage_cells::{CellColor, Layer};
use glyphstage_core::{GameFiles, SpawnKey};
use glyphstage_pictures::Picture;
use glyphstage_schema::ensure;
use serde::{Deserialize, Serialize};

use super::MAX_PARTICLES;
use crate::{Frame, Sheet};

/// The most colours, frames or glyphs that a particle goes through.
const MAX_STAGES: usize = 256;

/// Gives off particles: steadily from the actor that it is on, or at once in a
/// [burst](super::Particles::burst). They are only a look.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
#[doc(alias = "ParticleSystem")]
pub struct Emitter {
    /// Particles a second, while it is on an actor: 10 by default.
    pub rate: f32,
    /// Particles in a burst: 10 by default.
    pub count: u32,
    /// The centre of the box that they start in, from the emitter's position.
    pub offset: Vec2,
    /// The size of the box that they start in.
    pub area: Vec2,
    /// Whether they start all over the view, as weather does.
    pub in_view: bool,
    /// The shortest life and the longest.
    pub seconds: (f32, f32),
    /// The least speed and the most, in world units a second.
    pub speed: (f32, f32),
    /// Radians anticlockwise from the right: up by default.
    pub direction: f32,
    /// The width of the fan about that direction, in radians: all round by default.
    pub spread: f32,
    /// An acceleration.
    pub gravity: Vec2,
    /// Slows them: after `1 / drag` seconds they have a quarter of their speed.
    pub drag: f32,
    /// Blended evenly over a particle's life. They tint an image.
    pub colors: Vec<CellColor>,
    /// Whether they turn transparent in the second half of their life, as they do by default.
    pub fade: bool,
    /// In world units: by default a frame's size, or with no image 2×2.
    pub size: Option<Vec2>,
    /// Multiplies the size by the end of their life.
    pub end_scale: f32,
    /// The path of an image to show in place of plain boxes.
    pub image: Option<String>,
    /// The pixels of a frame, if the image is a sheet.
    pub frame_size: Option<UVec2>,
    /// The frames that play over a particle's life: by default all of the sheet's.
    pub frames: Vec<u32>,
    /// The characters that a terminal shows over a particle's life.
    pub glyphs: String,
    /// What they cover, from 0 to 999: 900 by default.
    pub depth: f32,
    /// Whether light leaves them as they are. They then cover all actors.
    pub glows: bool,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            rate: 10.0,
            count: 10,
            offset: Vec2::ZERO,
            area: Vec2::ZERO,
            in_view: false,
            seconds: (0.4, 0.8),
            speed: (20.0, 40.0),
            direction: FRAC_PI_2,
            spread: TAU,
            gravity: Vec2::ZERO,
            drag: 0.0,
            colors: vec![CellColor::Rgb([u8::MAX; 3])],
            fade: true,
            size: None,
            end_scale: 1.0,
            image: None,
            frame_size: None,
            frames: Vec::new(),
            glyphs: "·".to_owned(),
            depth: 900.0,
            glows: false,
        }
    }
}

impl Emitter {
    /// Whether two emitters' particles look and move alike once they are given off.
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let numbers = |it: &Self| {
            let sizes = (it.size, it.end_scale, it.frame_size);
            (it.gravity, it.drag, sizes, it.depth, it.fade, it.glows)
        };
        numbers(self) == numbers(other)
            && self.colors == other.colors
            && self.glyphs == other.glyphs
            && self.image == other.image
            && self.frames == other.frames
    }

    /// The pixels of each frame, which with no image are none.
    pub(crate) fn regions(&self, files: &GameFiles) -> Result<Vec<URect>, String> {
        let Some(path) = &self.image else {
            let rule = "an emitter's `frames` and `frame_size` need an `image`";
            ensure(self.frames.is_empty() && self.frame_size.is_none(), rule)?;
            return Ok(Vec::new());
        };
        let failed = |error| format!("{path}: {error}");
        let image = Picture::read(files, path).map_err(failed)?.size();
        let frame_size = self.frame_size.unwrap_or(image);
        let sheet = Sheet::grid(path, frame_size);
        let count = (image / frame_size.max(UVec2::ONE)).element_product();
        let all: Vec<_> = (0..count.clamp(1, MAX_STAGES as u32)).collect();
        let frames = if self.frames.is_empty() {
            &all
        } else {
            &self.frames
        };
        let region = |&frame: &u32| sheet.locate(&Frame::from(frame), image).map_err(failed);
        frames.iter().map(region).collect()
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let is_range =
            |(least, most): (f32, f32)| 0.0 <= least && least <= most && most.is_finite();
        ensure(
            (0.0..=1e6).contains(&self.rate) && self.count as usize <= MAX_PARTICLES,
            &format!(
                "an emitter's `rate` must be from 0 to a million, and its `count` at most {MAX_PARTICLES}"
            ),
        )?;
        ensure(
            is_range(self.seconds) && is_range(self.speed),
            "an emitter's `seconds` and `speed` are each the least and then the most, from 0 up",
        )?;
        let size = self.size.unwrap_or_default().min(self.area);
        ensure(
            self.drag.min(self.end_scale).min(size.min_element()) >= 0.0,
            "an emitter's `drag`, `size`, `end_scale` and `area` must not be negative",
        )?;
        ensure(
            Layer::of_sprites(self.depth).is_some(),
            "an emitter's `depth` must be from 0 to 999",
        )?;
        ensure(
            (1..=MAX_STAGES).contains(&self.colors.len()) && self.frames.len() <= MAX_STAGES,
            &format!("an emitter has 1 to {MAX_STAGES} `colors`, and at most as many `frames`"),
        )
    }
}

/// Leaves fading copies of its actor behind while that moves. They are only a look.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
#[doc(alias = "afterimage")]
pub struct Trail {
    /// Copies a second, and at most one a tick: 20 by default.
    pub rate: f32,
    /// How long each lasts: 0.25 by default.
    pub seconds: f32,
    /// Tints them: white by default.
    pub color: CellColor,
}

impl Default for Trail {
    fn default() -> Self {
        Self {
            rate: 20.0,
            seconds: 0.25,
            color: CellColor::Rgb([u8::MAX; 3]),
        }
    }
}
