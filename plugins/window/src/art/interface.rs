//! The images of the interface, such as portraits.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_cells::{Canvas, DrawOrder, Layer};
use glyphstage_visual::{Renderable, Sheet, Source};

use super::texture_cache::TextureCache;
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
        for shown in canvas.images() {
            let art = Renderable::new(Source::Sheet(Sheet::rects(&shown.image, [shown.region])));
            if let Some(mut desc) = textures.art(&art) {
                let area = shown.area(cell_size);
                desc.sprite.custom_size = Some(area.size());
                let at = corner + area.min * pixel * vec2(1.0, -1.0);
                let slot = DrawSlot::new(DrawOrder::of_layer(Layer::MODAL), at, pixel);
                commands.spawn((
                    InterfaceImage,
                    NoFrustumCulling,
                    Anchor::TOP_LEFT,
                    desc.sprite,
                    slot,
                    output.owns(),
                ));
            }
        }
    }
}
