//! Draws cells.

use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, Layer, Screen};
use glyphstage_pictures::Picture;
use image::RgbaImage;

use crate::Pass;
use crate::projection::pixel_at;
use crate::stamp::Stamp;

/// A game that fades its colours makes new cells without end.
const MAX_KEPT_PIXELS: usize = 1 << 22;

#[derive(Default)]
pub(crate) struct TextCache {
    cell_size: UVec2,
    stamps: HashMap<(Cell, u8), Stamp>,
}

impl Pass<'_> {
    pub(crate) fn cell(&mut self, cell: &Cell, corner: IVec2, opacity: u8) {
        let (raster, size) = (&mut *self.raster, self.projection.view.cell_size);
        let cache = &mut raster.text;
        if cache.cell_size != size
            || cache.stamps.len() * size.element_product() as usize > MAX_KEPT_PIXELS
        {
            *cache = TextCache {
                cell_size: size,
                ..default()
            };
        }
        let stamp = cache.stamps.entry((*cell, opacity)).or_insert_with(|| {
            let mut image = RgbaImage::new(size.x * cell.width() as u32, size.y);
            raster.typeface.paint(&mut image, UVec2::ZERO, cell, size);
            for pixel in image.pixels_mut() {
                pixel[3] = (u16::from(pixel[3]) * u16::from(opacity) / 255) as u8;
            }
            Stamp::new(&image)
        });
        stamp.draw(&mut raster.frame, corner);
    }

    fn screen(&mut self, screen: &Screen, corner: IVec2) {
        for (at, cell) in screen.cells() {
            self.cell(
                cell,
                corner + (at * self.projection.view.cell_size).as_ivec2(),
                u8::MAX,
            );
        }
    }

    /// Draws all the world's layers that have the order of `layer`.
    pub(crate) fn world_text(&mut self, canvas: &Canvas, layer: Layer) {
        let view = &self.projection.view;
        let (first, screen) = canvas.flatten_world(|other| other.order() == layer.order());
        let corner = *view.cell_to_world(first) + view.cell_extent() * vec2(-0.5, 0.5);
        self.screen(&screen, pixel_at(self.projection.to_screen(corner)));
    }

    pub(crate) fn interface(&mut self, canvas: &Canvas) {
        self.raster.frame.clip_to_all();
        for skin in canvas.skins() {
            if let Ok(picture) = Picture::read(self.files, &skin.image) {
                let area = skin.area(self.projection.view.cell_size);
                self.raster.frame.draw_sliced(
                    picture.pixels(),
                    [skin.region, skin.center],
                    area.size(),
                    Affine2::from_scale_angle_translation(area.size(), 0.0, area.min),
                    Srgba::from_u8_array_no_alpha(skin.tint).into(),
                );
            }
        }
        self.screen(
            &canvas.flatten_where(|layer| !layer.is_world()),
            IVec2::ZERO,
        );
        for shown in canvas.images() {
            if let Ok(picture) = Picture::read(self.files, &shown.image) {
                let area = shown.area(self.projection.view.cell_size);
                let to_screen = Affine2::from_scale_angle_translation(area.size(), 0.0, area.min);
                self.raster.frame.draw_image(
                    picture.pixels(),
                    shown.region,
                    to_screen,
                    LinearRgba::WHITE,
                );
            }
        }
    }
}
