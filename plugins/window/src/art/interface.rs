//! The images of the interface, such as portraits and its skin.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_cells::{Canvas, DrawOrder, Layer};
use glyphstage_visual::{Renderable, Sheet, Source};

use super::texture_cache::{TextureCache, sliced};
use crate::cameras::{Output, ViewTransform};
use crate::depth::DrawSlot;
use crate::planes::has_interface;

#[derive(Component)]
pub(crate) struct InterfaceImage;

/// There are few, so each is spawned again for every frame.
pub(crate) fn show(
    canvas: Res<Canvas>,
    cameras: Query<(&Output, &ViewTransform)>,
    old: Query<Entity, With<InterfaceImage>>,
    mut textures: TextureCache,
    mut commands: Commands,
) {
    textures.invalidate_on_reload();
    for entity in old {
        commands.entity(entity).try_despawn();
    }
    for (&output, view_transform) in cameras {
        if !view_transform.is_shown || !has_interface(output, cameras.iter().map(|(it, _)| it)) {
            continue;
        }
        let (corner, cell) = view_transform.grid_in_world();
        let cell_size = view_transform.view.cell_size;
        let pixel = cell / cell_size.as_vec2();
        let mut sprite_of = |image: &str, region| {
            let art = Renderable::new(Source::Sheet(Sheet::rects(image, [region])));
            Some(textures.art(&art, false)?.sprite)
        };
        let mut spawn = |mut sprite: Sprite, area: Rect, order| {
            sprite.custom_size = Some(area.size());
            let slot = DrawSlot {
                order,
                corner: corner + area.min * pixel * vec2(1.0, -1.0),
                scale: pixel,
            };
            let bundle = (
                InterfaceImage,
                NoFrustumCulling,
                Anchor::TOP_LEFT,
                sprite,
                slot,
            );
            commands.spawn((bundle, output.owns()));
        };
        for (index, skin) in (0..).zip(canvas.skins()) {
            if let Some(mut sprite) = sprite_of(&skin.image, skin.region) {
                sprite.image_mode = sliced(skin.region, skin.center);
                sprite.color = Srgba::from_u8_array_no_alpha(skin.tint).into();
                spawn(
                    sprite,
                    skin.area(cell_size),
                    (DrawOrder::of_layer(Layer::UI), index),
                );
            }
        }
        for shown in canvas.images() {
            if let Some(sprite) = sprite_of(&shown.image, shown.region) {
                spawn(
                    sprite,
                    shown.area(cell_size),
                    (DrawOrder::of_layer(Layer::MODAL), 0),
                );
            }
        }
    }
}
