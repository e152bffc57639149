//! Draws the draw list's batches of quads, and its light.

use bevy::image::ImageSamplerDescriptor;
use bevy::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_tilemap::LightMap;
use glyphstage_visual::{DrawList, Quad};
use image::{Rgba, RgbaImage};

use super::quads::{Blend, PackedQuads, QuadAssets, QuadLayer};
use super::texture_cache::TextureCache;
use crate::cameras::{Output, Role, ViewTransform};
use crate::depth::DrawSlot;
use crate::texture::texture;

#[derive(Component, Default)]
pub(crate) struct EffectLayers {
    batches: Vec<QuadLayer>,
    /// With the map that it shows, and that map's texture.
    light: Option<(QuadLayer, LightMap, Handle<Image>)>,
}

pub(crate) fn show_quads(
    list: Res<DrawList>,
    mut cameras: Query<(&Output, &ViewTransform, &mut EffectLayers)>,
    mut textures: TextureCache,
    mut assets: QuadAssets,
    mut commands: Commands,
) -> Result {
    textures.invalidate_on_reload();
    for (&output, view_transform, mut layers) in &mut cameras {
        let mut unused = std::mem::take(&mut layers.batches).into_iter();
        let batches = if super::shows_world(output, view_transform) {
            list.quads()
        } else {
            &[]
        };
        for (index, batch) in (0..).zip(batches) {
            let mut quads = PackedQuads::default();
            batch.for_each(&list, view_transform.fraction, |quad| quads.push(quad));
            let art = batch.art().and_then(|art| textures.art(art, false));
            // Bevy's default image is plain white, which is all that a box needs.
            let content = (
                quads,
                art.map_or_else(default, |desc| desc.sprite.image),
                Blend::Over,
            );
            let images = textures.images();
            let mut layer = assets.fill(unused.next(), content, output, images, &mut commands)?;
            let mut slot = DrawSlot::new(batch.order(), Vec2::ZERO, Vec2::ONE);
            slot.order.1 = index;
            layer.place(slot, &mut commands);
            layers.batches.push(layer);
        }
        unused.for_each(|layer| layer.despawn(&mut commands));
    }
    Ok(())
}

fn pixels_of(map: &LightMap) -> RgbaImage {
    RgbaImage::from_fn(map.size.x, map.size.y, |x, y| {
        let [red, green, blue] = map.colors[(y * map.size.x + x) as usize];
        Rgba([red, green, blue, u8::MAX])
    })
}

pub(crate) fn show_light(
    mut list: ResMut<DrawList>,
    mut cameras: Query<(&Output, &ViewTransform, &mut EffectLayers)>,
    mut images: ResMut<Assets<Image>>,
    mut assets: QuadAssets,
    mut commands: Commands,
) -> Result {
    for (&output, view_transform, mut layers) in &mut cameras {
        let area = view_transform.area;
        if output.role == Role::Free {
            list.also_light(area.inflate(area.height() / 8.0));
        }
        let lighting = list.lighting();
        let Some(lighting) = lighting.filter(|_| super::shows_world(output, view_transform)) else {
            if let Some((layer, ..)) = layers.light.take() {
                layer.despawn(&mut commands);
            }
            continue;
        };
        let map = lighting.smooth_map(area, list.fog(), view_transform.fraction);
        let (layer, art) = match layers.light.take() {
            Some(unchanged) if unchanged.1 == map => {
                layers.light = Some(unchanged);
                continue;
            }
            Some((layer, _, art)) => (Some(layer), art),
            None => (None, images.reserve_handle()),
        };
        images.insert(
            &art,
            texture(pixels_of(&map), ImageSamplerDescriptor::linear()),
        )?;
        let mut quads = PackedQuads::default();
        quads.push(Quad::new(vec2(0.5, -0.5), Vec2::ONE, [u8::MAX; 4]));
        let content = (quads, art.clone(), Blend::Multiply);
        let mut layer = assets.fill(layer, content, output, &mut images, &mut commands)?;
        let size = map.size.as_vec2() * map.pitch;
        layer.place(
            DrawSlot::new(DrawOrder::LIGHT, map.corner, size),
            &mut commands,
        );
        layers.light = Some((layer, map, art));
    }
    Ok(())
}
