//! Draws actors.

use std::borrow::Cow;

use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_visual::{DrawList, DrawnSprite, Glyph, QuadBatch, Renderable, ResolvedArt, Source};
use image::{Rgba, RgbaImage, imageops};

use crate::frame::whole;
use crate::projection::pixel_at;
use crate::{Frame, Pass, Shape, silhouette};

/// A box has no shape.
#[derive(Default)]
pub(crate) struct ShapeCache(HashMap<Option<Shape>, RgbaImage>);

impl ShapeCache {
    fn image(&mut self, source: &Source) -> &RgbaImage {
        let shape = Shape::of(source);
        let plain = || RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4]));
        self.0
            .entry(shape)
            .or_insert_with(|| shape.map_or_else(plain, Shape::draw))
    }
}

impl Pass<'_> {
    pub(crate) fn quads(&mut self, batch: &QuadBatch, list: &DrawList) {
        let (frame, projection) = (&mut self.raster.frame, self.projection);
        let found = batch
            .art()
            .and_then(|art| art.resolve(self.files).ok()?.image);
        let image = match (&found, batch.art()) {
            (Some((picture, _)), _) => Some(&**picture.pixels()),
            (None, art) => art.map(|art| self.raster.shapes.image(&art.source)),
        };
        batch.for_each(list, self.fraction, |quad| {
            let center = projection.to_screen(quad.center);
            let size = quad.size * projection.scale.x;
            if let Some(image) = image {
                let to_screen = Affine2::from_scale_angle_translation(size, -quad.rotation, center)
                    * Affine2::from_translation(Vec2::splat(-0.5));
                let region = if quad.region.is_empty() {
                    whole(image)
                } else {
                    quad.region
                };
                frame.draw_image(
                    image,
                    region,
                    to_screen,
                    Srgba::from_u8_array(quad.color).into(),
                );
            } else {
                let [min, max] = [center - size / 2.0, center + size / 2.0].map(pixel_at);
                frame.shade(IRect::from_corners(min, max), |_| quad.color);
            }
        });
    }

    pub(crate) fn sprite(&mut self, sprite: &DrawnSprite) {
        let is_drawn = sprite.art().and_then(|art| self.art(sprite, art)).is_some();
        if let (false, Some(glyph)) = (is_drawn, sprite.glyph()) {
            self.glyph(sprite, glyph);
        }
    }

    /// Where a sprite's top left is on the screen.
    fn corner_of(&self, sprite: &DrawnSprite, in_world: Vec2) -> Vec2 {
        let snap = &self.projection.snap;
        let moves = sprite.is_followed || sprite.pose.is_moving();
        self.projection.to_screen(if moves {
            snap.to_view(in_world)
        } else {
            snap.to_world(in_world)
        })
    }

    /// Gives `None` if the art cannot be shown. The simulation reports that fault.
    fn art(&mut self, sprite: &DrawnSprite, art: &Renderable) -> Option<()> {
        let ResolvedArt {
            image,
            area,
            center,
            ..
        } = art.resolve(self.files).ok()?;
        let pose = sprite.pose_in(&self.projection.view, self.fraction);
        let corner = self.corner_of(sprite, pose.transform_point2(vec2(area.min.x, area.max.y)));
        let axes = Mat2::from_diagonal(self.projection.scale)
            * pose.matrix2
            * Mat2::from_diagonal(area.size() * vec2(1.0, -1.0));
        let flips = vec2(art.flip_x.into(), art.flip_y.into());
        let flip = Affine2::from_mat2_translation(Mat2::from_diagonal(1.0 - 2.0 * flips), flips);
        let to_screen = Affine2::from_mat2_translation(axes, corner) * flip;
        let tint = sprite.tint(art).to_linear();
        let raster = &mut *self.raster;
        let Some((picture, mut region)) = image else {
            let image = raster.shapes.image(&art.source);
            raster
                .frame
                .draw_image(image, whole(image), to_screen, tint);
            return Some(());
        };
        let (mut pixels, mut center) = (Cow::Borrowed(&**picture.pixels()), center);
        if sprite.flash.is_some() {
            let (min, size) = (region.min, region.size());
            let part = imageops::crop_imm(&**picture.pixels(), min.x, min.y, size.x, size.y);
            pixels = Cow::Owned(silhouette(&part.to_image()));
            region = whole(&pixels);
            center = center.map(|it| URect::from_corners(it.min - min, it.max - min));
        }
        match center {
            Some(center) => {
                raster
                    .frame
                    .draw_sliced(&pixels, [region, center], area.size(), to_screen, tint);
            }
            None => raster.frame.draw_image(&pixels, region, to_screen, tint),
        }
        Some(())
    }

    fn glyph(&mut self, sprite: &DrawnSprite, glyph: &Glyph) {
        let (view, text) = (&self.projection.view, sprite.text().unwrap_or_default());
        let cells = text.size().max(IVec2::ONE).as_vec2();
        let offset = ((cells - 1.0) * glyph.anchor.fraction() + 0.5) * vec2(-1.0, 1.0);
        let position = sprite.pose_in(view, self.fraction).translation;
        let corner = pixel_at(self.corner_of(sprite, position + offset * view.cell_extent()));
        let (size, opacity) = (
            view.cell_size.as_ivec2(),
            (sprite.opacity * 255.0).round() as u8,
        );
        for (row, cells) in (0..).zip(text.rows()) {
            let mut at = corner + size * ivec2(0, row);
            for cell in cells {
                if !IRect::from_corners(at, at + size * ivec2(2, 1))
                    .intersect(self.raster.frame.clip)
                    .is_empty()
                {
                    self.cell(cell, at, opacity);
                }
                at.x += size.x * cell.width() as i32;
            }
        }
    }
}

impl Frame {
    /// Like [`Self::draw_image`], for a region and its centre, which stretches to make up `size`.
    pub(crate) fn draw_sliced(
        &mut self,
        image: &RgbaImage,
        [region, center]: [URect; 2],
        size: Vec2,
        to_screen: Affine2,
        tint: LinearRgba,
    ) {
        for (part, to_unit) in nine_slices(region, center, size) {
            self.draw_image(image, part, to_screen * to_unit, tint);
        }
    }
}

/// The parts of a region, each with where it goes in the unit square. As in Bevy, the corners shrink
/// if the whole does.
fn nine_slices(region: URect, center: URect, size: Vec2) -> impl Iterator<Item = (URect, Affine2)> {
    let pixel = (size / region.size().as_vec2()).min_element().min(1.0) / size;
    let from = [region.min, center.min, center.max, region.max];
    let to = [
        Vec2::ZERO,
        (center.min - region.min).as_vec2() * pixel,
        1.0 - (region.max - center.max).as_vec2() * pixel,
        Vec2::ONE,
    ];
    (0..9).map(move |index| {
        let (x, y) = (index % 3, index / 3);
        let [min, max] = [0, 1].map(|end| vec2(to[x + end].x, to[y + end].y));
        (
            URect::new(from[x].x, from[y].y, from[x + 1].x, from[y + 1].y),
            Affine2::from_scale_angle_translation(max - min, 0.0, min),
        )
    })
}
