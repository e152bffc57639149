//! Particles that look alike. Each one's place follows from its start and its age.

use std::sync::Arc;

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, CellStyle, DrawOrder, StyledText};
use glyphstage_core::{GameFiles, SpawnKey, View, WorldPoint};
use glyphstage_tilemap::{Fog, Seen};

use super::{Emitter, Trail};
use crate::looks::LooksItem;
use crate::{Quad, Renderable, Source};

/// A life is cut into this many stages, whose looks are worked out once.
const STAGES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Particle {
    pub(super) origin: Vec2,
    pub(super) velocity: Vec2,
    pub(super) age: f32,
    pub(super) life: f32,
}

#[derive(Debug)]
pub(crate) struct Style {
    pub(crate) order: DrawOrder,
    pub(crate) art: Option<Renderable>,
    gravity: Vec2,
    drag: f32,
    /// The look at each stage of life, at the origin.
    stages: [Quad; STAGES],
    glyphs: Vec<Cell>,
}

/// The item at a share of the way through a list.
fn at_share<T: Copy>(items: &[T], share: f32) -> Option<T> {
    let index = (share * items.len() as f32) as usize;
    items.get(index).or(items.last()).copied()
}

fn rgb(color: CellColor) -> Vec3 {
    Vec3::from(color.rgb().unwrap_or([u8::MAX; 3]).map(f32::from))
}

fn with_opacity(color: Vec3, opacity: f32) -> [u8; 4] {
    let channels = color.extend(255.0 * opacity).to_array();
    channels.map(|channel| (channel + 0.5) as u8)
}

impl Style {
    pub(super) fn of(emitter: &Emitter, files: &GameFiles) -> Result<Self, String> {
        let regions = emitter.regions(files)?;
        let stage = |index: usize| {
            let share = (index as f32 + 0.5) / STAGES as f32;
            let region = at_share(&regions, share);
            let own_size = region.map_or(Vec2::splat(2.0), |region| region.size().as_vec2());
            let along = share * emitter.colors.len().saturating_sub(1) as f32;
            let [from, to] = [along as usize, along as usize + 1].map(|index| {
                let color = emitter.colors.get(index).or(emitter.colors.last());
                rgb(color.copied().unwrap_or_default())
            });
            let opacity = if emitter.fade { 2.0 - 2.0 * share } else { 1.0 };
            Quad {
                center: Vec2::ZERO,
                size: emitter.size.unwrap_or(own_size) * 1_f32.lerp(emitter.end_scale, share),
                rotation: 0.0,
                region: region.unwrap_or_default(),
                color: with_opacity(from.lerp(to, along.fract()), opacity.min(1.0)),
            }
        };
        Ok(Self {
            order: if emitter.glows {
                DrawOrder::GLOWING
            } else {
                DrawOrder::of_actor(Vec3::Z * emitter.depth, false, SpawnKey::FIRST)
            },
            art: (emitter.image.clone()).map(|path| Renderable::new(Source::Image(path))),
            gravity: emitter.gravity,
            drag: emitter.drag.max(0.0),
            stages: std::array::from_fn(stage),
            glyphs: StyledText::plain(&emitter.glyphs)
                .rows()
                .flatten()
                .copied()
                .collect(),
        })
    }

    /// The style of a copy of an actor, and where that copy's centre is.
    pub(super) fn of_copy(
        looks: &LooksItem,
        (to_world, depth): (Affine2, f32),
        trail: Trail,
        (files, view): (&GameFiles, &View),
    ) -> Option<(Self, Vec2)> {
        let text = looks.glyph().map(|glyph| StyledText::parse(&glyph.text));
        let mut cells = text.iter().flat_map(StyledText::rows).flatten().copied();
        let glyph = cells.find(|cell| cell.symbol() != " ");
        let art = looks.art().map(|art| Renderable::clone(art));
        let mut quad = Quad::new(to_world.translation, view.cell_extent() / 2.0, [0; 4]);
        let own_color = if let Some(art) = &art {
            let found = art.resolve(files).ok()?;
            let (scale, rotation, _) = to_world.to_scale_angle_translation();
            let flips = 1.0 - 2.0 * vec2(art.flip_x.into(), art.flip_y.into());
            quad.center = to_world.transform_point2(found.area.center());
            quad.size = found.area.size() * scale * flips;
            quad.rotation = rotation;
            quad.region = found.image.map_or_else(default, |(_, region)| region);
            CellColor::Rgb(art.tint().to_srgba().to_u8_array_no_alpha())
        } else {
            glyph?.style.foreground
        };
        let color = rgb(own_color) * rgb(trail.color) / 255.0;
        let stage = |index: usize| Quad {
            center: Vec2::ZERO,
            color: with_opacity(color, 0.6 * (1.0 - index as f32 / STAGES as f32)),
            ..quad
        };
        let style = Self {
            order: DrawOrder::of_actor(Vec3::Z * depth, false, SpawnKey::FIRST),
            art,
            gravity: Vec2::ZERO,
            drag: 0.0,
            stages: std::array::from_fn(stage),
            // A copy of the glyph would be taken for one more actor.
            glyphs: vec![Cell::new("░", default())],
        };
        Some((style, quad.center))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub(crate) style: Arc<Style>,
    pub(super) particles: Vec<Particle>,
    /// The seconds by which the last tick aged them.
    pub(super) last_step: f32,
}

impl Batch {
    /// Each particle that the fog does not hide, with the share of its life that has passed, at a
    /// fraction of the way from the last tick but one to the last.
    #[inline]
    pub(crate) fn for_each(&self, fog: &Fog, fraction: f32, mut each: impl FnMut(Quad, f32)) {
        let (style, earlier) = (&*self.style, (1.0 - fraction) * self.last_step);
        for particle in &self.particles {
            let age = (particle.age - earlier).max(0.0);
            let center = particle.origin
                + particle.velocity * (age / (1.0 + style.drag * age))
                + style.gravity * (age * age / 2.0);
            if fog.at(center) == Seen::Now {
                let share = age / particle.life;
                let stage = ((share * STAGES as f32) as usize).min(STAGES - 1);
                each(
                    Quad {
                        center,
                        ..style.stages[stage]
                    },
                    share,
                );
            }
        }
    }

    pub(super) fn draw_glyphs(&self, view: &View, fog: &Fog, canvas: &mut Canvas) {
        let mut painter = canvas.in_order(self.style.order);
        let in_view = Rect::from_center_size(view.center, view.extent());
        self.for_each(fog, 1.0, |quad, share| {
            if in_view.contains(quad.center)
                && let Some(mut cell) = at_share(&self.style.glyphs, share)
            {
                let [red, green, blue, opacity] = quad.color;
                // A glyph replaces what is under it, so one that faded right out would leave a hole.
                let fading = (1.0 - f32::from(opacity) / 255.0) / 2.0;
                cell.style = CellStyle::colored(CellColor::Rgb([red, green, blue]))
                    .faded(CellColor::Default, fading);
                painter.put(view.world_to_cell(WorldPoint(quad.center)), cell);
            }
        });
    }
}
