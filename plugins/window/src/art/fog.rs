//! Draws the fog as one sprite, with a pixel to each tile in view.

use bevy::image::ImageSamplerDescriptor;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_cells::{CellColor, DrawOrder};
use glyphstage_core::SpawnKey;
use glyphstage_tilemap::{Fog, Seen};
use image::{Rgba, RgbaImage};

use crate::lens::Lens;
use crate::stack::Slot;
use crate::texture::texture;

const MAX_PIXELS_ACROSS: f32 = 512.0;

pub(crate) fn show(
    (fog, lens): (Res<Fog>, Res<Lens>),
    mut images: ResMut<Assets<Image>>,
    mut drawn: Local<Option<(Entity, RgbaImage)>>,
    mut commands: Commands,
) {
    let Some(layout) = fog.layout() else {
        if let Some((sprite, _)) = drawn.take() {
            commands.entity(sprite).try_despawn();
        }
        return;
    };
    let (tile, in_view) = (layout.tile_size(), lens.area());
    let pitch = tile * (in_view.size() / tile / MAX_PIXELS_ACROSS).ceil();
    let top_left = vec2(in_view.min.x, in_view.max.y);
    let into_tile = layout.along(top_left).fract_gl().as_vec2() * tile;
    let corner = top_left + into_tile * vec2(-1.0, 1.0);
    let size = (in_view.size() / pitch).as_uvec2() + 2;
    let shades = [Seen::Never, Seen::Before, Seen::Now].map(shade);
    let pixels = RgbaImage::from_fn(size.x, size.y, |x, y| {
        let offset = (uvec2(x, y).as_vec2() + 0.5) * pitch;
        shades[fog.at(corner + offset * vec2(1.0, -1.0)) as usize]
    });

    let (sprite, shown) =
        drawn.get_or_insert_with(|| (commands.spawn(Anchor::TOP_LEFT).id(), default()));
    let mut sprite = commands.entity(*sprite);
    if *shown != pixels {
        shown.clone_from(&pixels);
        let image = images.add(texture(pixels, ImageSamplerDescriptor::nearest()));
        sprite.insert(Sprite::from_image(image));
    }
    let over_all = vec3(0.0, f32::MIN, f32::MAX);
    let order = DrawOrder::of_actor(over_all, true, SpawnKey::default());
    sprite.insert(Slot::new(order, corner, pitch));
}

fn shade(seen: Seen) -> Rgba<u8> {
    // The GPU blends as light does, where a terminal's colours are blended as they look.
    let opacity = 1.0 - Srgba::gamma_function(1.0 - seen.dimming());
    let [red, green, blue] = CellColor::DEFAULT_BACKGROUND;
    Rgba([red, green, blue, (opacity * 255.0).round() as u8])
}
