//! Draws the fog as one sprite, with one pixel for each tile in view.

use bevy::camera::CompositingSpace;
use bevy::image::ImageSamplerDescriptor;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_cells::DrawOrder;
use glyphstage_raster::fog_color;
use glyphstage_tilemap::Seen;
use glyphstage_visual::DrawList;
use image::{Rgba, RgbaImage};

use crate::cameras::{Output, ViewTransform, blends_in_srgb};
use crate::depth::DrawSlot;
use crate::texture::texture;

const MAX_PIXELS_ACROSS: f32 = 512.0;

/// The fog's sprite, and the pixels that it shows.
#[derive(Component, Default, Deref, DerefMut)]
pub(crate) struct FogSprite(Option<(Entity, RgbaImage)>);

pub(crate) fn show(
    list: Res<DrawList>,
    mut cameras: Query<(
        &Output,
        &ViewTransform,
        &mut FogSprite,
        Option<&CompositingSpace>,
    )>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    for (&output, view_transform, mut drawn, space) in &mut cameras {
        let fog = list
            .fog()
            .filter(|_| super::shows_world(output, view_transform));
        let Some((fog, layout)) = fog.and_then(|fog| Some((fog, fog.layout()?))) else {
            if let Some((sprite, _)) = drawn.take() {
                commands.entity(sprite).try_despawn();
            }
            continue;
        };
        let tile = layout.tile_size();
        let in_view = view_transform.area;
        // At a far zoom one pixel covers several tiles, which bounds the size of the texture.
        let pitch = tile * (in_view.size() / tile / MAX_PIXELS_ACROSS).ceil();
        let top_left = vec2(in_view.min.x, in_view.max.y);
        let into_tile = layout.along(top_left).fract_gl().as_vec2() * tile;
        let corner = top_left + into_tile * vec2(-1.0, 1.0);
        let size = (in_view.size() / pitch).as_uvec2() + 2;
        let shades = [Seen::Never, Seen::Before, Seen::Now]
            .map(|seen| fog_color(seen, blends_in_srgb(space)))
            .map(Rgba);
        let pixels = RgbaImage::from_fn(size.x, size.y, |x, y| {
            let offset = (uvec2(x, y).as_vec2() + 0.5) * pitch;
            shades[fog.at(corner + offset * vec2(1.0, -1.0)) as usize]
        });

        let (sprite, shown) = drawn.get_or_insert_with(|| {
            (
                commands.spawn((Anchor::TOP_LEFT, output.owns())).id(),
                default(),
            )
        });
        let mut sprite = commands.entity(*sprite);
        if *shown != pixels {
            shown.clone_from(&pixels);
            let image = images.add(texture(pixels, ImageSamplerDescriptor::nearest()));
            sprite.insert(Sprite::from_image(image));
        }
        sprite.insert(DrawSlot::new(DrawOrder::FOG, corner, pitch));
    }
}
