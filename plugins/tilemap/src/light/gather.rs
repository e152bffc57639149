//! Finds the lights that reach an area.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{
    Clock, Off, Placements, PlayerSettings, SpawnKey, TileGrid, View, hash_value,
};

use super::map::{Lighting, PlacedLight};
use super::shadow::ShadowCache;
use super::{Ambient, Light};
use crate::{Ground, Parallaxes, Tileset};

const MAX_LIGHTS: usize = 512;
/// How many times a second a flickering light picks a new brightness to head for.
const FLICKER_RATE: f64 = 9.0;

/// Reads the scene's [`Ambient`] light and its [`Light`]s, for a renderer.
#[derive(SystemParam)]
pub struct LightQuery<'w, 's> {
    ambients: Query<'w, 's, (&'static SpawnKey, &'static Ambient), Without<Off<Ambient>>>,
    actors: Query<'w, 's, (Entity, &'static SpawnKey, &'static Light), Without<Off<Light>>>,
    maps: Query<'w, 's, (Entity, &'static TileGrid, &'static Tileset), Without<Off<Tileset>>>,
    placements: Placements<'w, 's>,
    parallaxes: Parallaxes<'w, 's>,
    view: Res<'w, View>,
    ground: Ground<'w, 's>,
    clock: Res<'w, Clock>,
    settings: Res<'w, PlayerSettings>,
    shadows: Local<'s, ShadowCache>,
}

/// A light with its position, its actor if it has one, and the seed of its flicker.
struct Found {
    light: Light,
    position: Vec2,
    actor: Option<Entity>,
    seed: u64,
}

/// Rounded as a save rounds it, so that a load changes nothing on the screen.
fn channels(color: Color) -> Vec3A {
    Vec3A::from(color.to_srgba().to_u8_array_no_alpha().map(f32::from))
}

/// Smooth noise from 0 to 1.
fn noise(seed: u64, time: f64) -> f32 {
    let time = time + f64::from(seed as u8) / 256.0;
    let [from, to] = [0, 1].map(|next| f32::from(hash_value(&(seed, time as u64 + next)) as u8));
    from.lerp(to, time.fract() as f32) / 255.0
}

impl LightQuery<'_, '_> {
    /// The light on an area of the world, or `None` if the scene is in full light.
    pub fn gather(&mut self, area: Rect) -> Option<Lighting> {
        let (_, ambient) = self.ambients.iter().max_by_key(|&(key, _)| key)?;
        let ambient = channels(ambient.color);
        if ambient.min_element() >= 255.0 {
            return None;
        }
        let mut found = self.lights_near(area);
        found.retain(|it| {
            let gap = it
                .position
                .distance(it.position.max(area.min).min(area.max));
            gap < it.light.radius && it.light.intensity > 0.0
        });
        // Sums of floats depend on their order, which must not be the query's.
        found.sort_by(|a, b| {
            let [first, second] = [a, b].map(|it| it.position.distance_squared(area.center()));
            first.total_cmp(&second).then(a.seed.cmp(&b.seed))
        });
        found.truncate(MAX_LIGHTS);

        let floor = self.ground.floor();
        self.shadows.follow(self.ground.version());
        let time = self.clock.elapsed().as_secs_f64() * FLICKER_RATE;
        let place = |it: Found| {
            let mut strength = it.light.intensity;
            if it.light.flicker > 0.0 && !self.settings.reduced_motion {
                strength *= 1.0 - it.light.flicker.min(1.0) * noise(it.seed, time);
            }
            PlacedLight {
                actor: it.actor,
                positions: [it.position; 2],
                color: channels(it.light.color) * strength,
                radius: it.light.radius,
                shadow: (floor.as_ref())
                    .and_then(|floor| self.shadows.cast(floor, it.position, &it.light)),
            }
        };
        Some(Lighting {
            ambient,
            lights: found.into_iter().map(place).collect(),
        })
    }

    fn lights_near(&self, area: Rect) -> Vec<Found> {
        let mut found = Vec::new();
        for (actor, key, &light) in &self.actors {
            if let Some((to_world, _)) = self.placements.drawn(actor) {
                found.push(Found {
                    light,
                    position: to_world.translation
                        + light.offset
                        + self.parallaxes.offset(actor, &self.view),
                    actor: Some(actor),
                    seed: hash_value(key),
                });
            }
        }
        for (map, tiles, tileset) in &self.maps {
            let lights = tileset.looks().iter().filter_map(|look| look.light);
            let reach = lights.map(|light| light.radius + light.offset.length());
            let Some((reach, to_world)) = reach.reduce(f32::max).zip(self.placements.to_world(map))
            else {
                continue;
            };
            let layout =
                tiles.layout(to_world.translation + self.parallaxes.offset(map, &self.view));
            let near = area.inflate(reach.min(area.size().max_element() * 4.0));
            for (cell, tile) in tiles.tiles_in(layout.cells_in(near)) {
                if let Some(light) = tileset.look(tile).and_then(|look| look.light) {
                    found.push(Found {
                        light,
                        position: layout.center_of(cell) + light.offset,
                        actor: None,
                        seed: hash_value(&cell),
                    });
                }
            }
        }
        found.retain(|it| it.position.is_finite());
        found
    }
}
