//! Draws the fog as one sprite, with one pixel for each tile in view.

use bevy::image::ImageSamplerDescriptor;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_cells::{CellColor, DrawOrder};
use glyphstage_core::SpawnKey;
use glyphstage_tilemap::{Fog, Seen};
use image::{Rgba, RgbaImage};

use crate::depth::DrawSlot;
use crate::texture::texture;
use crate::view_transform::ViewTransform;

const MAX_PIXELS_ACROSS: f32 = 512.0;

pub(crate) fn show(
    fog: Res<Fog>,
    view_transform: Res<ViewTransform>,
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
    let tile = layout.tile_size();
    let in_view = view_transform.area();
    // At a far zoom one pixel covers several tiles, which bounds the size of the texture.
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
    sprite.insert(DrawSlot::new(order, corner, pitch));
}

fn shade(seen: Seen) -> Rgba<u8> {
    // The GPU blends in linear light, but a terminal's colours are blended in sRGB. The gamma curve
    // makes the fog equally dark in both.
    let opacity = 1.0 - Srgba::gamma_function(1.0 - seen.dimming());
    let [red, green, blue] = CellColor::DEFAULT_BACKGROUND;
    Rgba([red, green, blue, (opacity * 255.0).round() as u8])
}
