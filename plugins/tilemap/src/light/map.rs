//! Adds lights up on a grid of samples.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::shadow::Shadow;
use crate::{Fog, Seen};

/// The most samples along a side of a smooth map.
const SAMPLES_ACROSS: f32 = 256.0;
/// The least light on what the player remembers. The fog dims it further.
const REMEMBERED: Vec3A = Vec3A::splat(150.0);

/// The light on a part of the world at one tick, from a [`LightQuery`](super::LightQuery).
#[derive(Clone, Debug)]
pub struct Lighting {
    /// Colours here go from 0 to 255.
    pub(super) ambient: Vec3A,
    pub(super) lights: Vec<PlacedLight>,
}

#[derive(Clone, Debug)]
pub(super) struct PlacedLight {
    pub(super) actor: Option<Entity>,
    /// At the last tick but one, and at the last.
    pub(super) positions: [Vec2; 2],
    pub(super) color: Vec3A,
    pub(super) radius: f32,
    pub(super) shadow: Option<Shadow>,
}

/// Colours in sRGB to multiply the world by, each for the centre of a cell of a grid.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LightMap {
    /// The grid's top left in the world.
    pub corner: Vec2,
    /// The size of a cell in world units.
    pub pitch: Vec2,
    /// Columns and rows.
    pub size: UVec2,
    /// Row by row.
    pub colors: Vec<[u8; 3]>,
}

impl Lighting {
    /// Has the lights of actors that `is_continuous` move from where they were in the tick before.
    pub fn follow(&mut self, before: &Self, is_continuous: impl Fn(Entity) -> bool) {
        let lights = before.lights.iter();
        let old: EntityHashMap<_> = lights
            .filter_map(|light| Some((light.actor?, light.positions[1])))
            .collect();
        for light in &mut self.lights {
            let actor = light.actor.filter(|&actor| is_continuous(actor));
            if let Some(&position) = actor.and_then(|actor| old.get(&actor)) {
                light.positions[0] = position;
            }
        }
    }

    /// A map that covers an area, and is fine enough to look smooth when it is enlarged linearly.
    pub fn smooth_map(&self, area: Rect, fog: Option<&Fog>, fraction: f32) -> LightMap {
        // Samples on a lattice that is fixed to the world do not shimmer as the view moves.
        let pitch = ops::exp2(ops::log2(area.size().max_element() / SAMPLES_ACROSS).ceil());
        let corner = vec2(
            (area.min.x / pitch).floor() - 1.0,
            (area.max.y / pitch).ceil() + 1.0,
        );
        let size = (area.size() / pitch).as_uvec2().min(UVec2::splat(512)) + 4;
        self.sample(corner * pitch, Vec2::splat(pitch), size, fog, fraction)
    }

    pub(super) fn sample(
        &self,
        corner: Vec2,
        pitch: Vec2,
        size: UVec2,
        fog: Option<&Fog>,
        fraction: f32,
    ) -> LightMap {
        let step = pitch * vec2(1.0, -1.0);
        let center_of = |x: u32, y: u32| corner + (uvec2(x, y).as_vec2() + 0.5) * step;
        let mut sums = vec![self.ambient; size.element_product() as usize];
        for light in &self.lights {
            let position = light.positions[0].lerp(light.positions[1], fraction);
            let (middle, reach) = ((position - corner) / step, light.radius / pitch);
            let min = (middle - reach + 0.5).as_uvec2();
            let max = (middle + reach + 0.5).as_uvec2().min(size);
            let falloff = (light.radius * light.radius).recip();
            for y in min.y..max.y {
                for x in min.x..max.x {
                    let point = center_of(x, y);
                    let left = 1.0 - point.distance_squared(position) * falloff;
                    if left > 0.0 {
                        let share = light.shadow.as_ref().map_or(1.0, |shadow| shadow.at(point));
                        sums[(y * size.x + x) as usize] += light.color * (left * left * share);
                    }
                }
            }
        }
        if let Some(fog) = fog.filter(|fog| fog.layout().is_some()) {
            for (index, sum) in (0..).zip(&mut sums) {
                match fog.at(center_of(index % size.x, index / size.x)) {
                    Seen::Now => {}
                    Seen::Before => *sum = self.ambient.max(REMEMBERED),
                    Seen::Never => *sum = self.ambient,
                }
            }
        }
        let rounded = |sum: Vec3A| [sum.x as u8, sum.y as u8, sum.z as u8];
        LightMap {
            corner,
            pitch,
            size,
            colors: sums.into_iter().map(rounded).collect(),
        }
    }
}
