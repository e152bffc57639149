//! Packs the glyphs of one grid into one texture, at the size that they show.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::{Cell, CellStyle, Modifier, Screen};
use glyphstage_raster::Typeface;
use image::{GrayImage, Luma, Rgba, RgbaImage};

use crate::texture::MAX_TEXTURE_SIDE;

/// Beyond this many glyphs, those that no longer show are dropped.
const MAX_KEPT_GLYPHS: usize = 512;

/// The atlas key of a cell, which is the cell without its colours. A blank cell has none.
fn glyph_key(cell: &Cell) -> Option<Cell> {
    let modifiers =
        cell.style.modifiers & (Modifier::BOLD | Modifier::ITALIC | Modifier::UNDERLINED);
    let mut key = *cell;
    key.style = CellStyle::default();
    key.style.modifiers = modifiers;
    (cell.symbol() != " " || modifiers.contains(Modifier::UNDERLINED)).then_some(key)
}

#[derive(Default)]
pub(crate) struct GlyphAtlas {
    cell_pixels: UVec2,
    /// Each glyph's coverage, and its texture coordinates.
    glyphs: HashMap<Cell, (GrayImage, Rect)>,
    solid: Rect,
}

impl GlyphAtlas {
    /// Adds the glyphs of `screen`. Returns a new texture if the old one lacked any of them.
    pub(crate) fn add_glyphs(
        &mut self,
        screen: &Screen,
        cell_pixels: UVec2,
        typeface: &Typeface,
    ) -> Option<RgbaImage> {
        let keys = || screen.cells().filter_map(|(_, cell)| glyph_key(cell));
        let is_resized = std::mem::replace(&mut self.cell_pixels, cell_pixels) != cell_pixels;
        if !is_resized && keys().all(|key| self.glyphs.contains_key(&key)) {
            return None;
        }
        if is_resized || self.glyphs.len() > MAX_KEPT_GLYPHS {
            self.glyphs.clear();
        }
        for key in keys() {
            let draw = || (typeface.coverage(&key, cell_pixels), Rect::default());
            self.glyphs.entry(key).or_insert_with(draw);
        }
        Some(self.pack())
    }

    pub(crate) fn uv_of(&self, cell: &Cell) -> Option<Rect> {
        Some(self.glyphs.get(&glyph_key(cell)?)?.1)
    }

    /// The texture coordinates of an opaque spot, for drawing backgrounds.
    pub(crate) fn solid(&self) -> Rect {
        self.solid
    }

    fn pack(&mut self) -> RgbaImage {
        // Every entry has room for a wide glyph, and the first entry stays opaque.
        let stride = self.cell_pixels * uvec2(2, 1);
        let count = self.glyphs.len() as u32 + 1;
        let columns = (count.isqrt() + 1).min(MAX_TEXTURE_SIDE / stride.x).max(1);
        let size =
            (uvec2(columns, count.div_ceil(columns)) * stride).min(UVec2::splat(MAX_TEXTURE_SIDE));
        let in_texture = |pixel: UVec2| pixel.as_vec2() / size.as_vec2();

        let mut pixels = RgbaImage::from_pixel(size.x, size.y, Rgba([255; 4]));
        self.solid = Rect::from_center_size(in_texture(stride) / 2.0, Vec2::ZERO);
        for (index, (mask, uv)) in (1..).zip(self.glyphs.values_mut()) {
            let corner = uvec2(index % columns, index / columns) * stride;
            let end = corner + UVec2::from(mask.dimensions());
            *uv = Rect::from_corners(in_texture(corner), in_texture(end));
            for (x, y, &Luma([coverage])) in mask.enumerate_pixels() {
                if let Some(pixel) = pixels.get_pixel_mut_checked(corner.x + x, corner.y + y) {
                    pixel[3] = coverage;
                }
            }
        }
        pixels
    }
}
