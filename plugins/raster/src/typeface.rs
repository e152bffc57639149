//! Draws one cell, in the game's font or the embedded one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ab_glyph::{Font, FontArc, ScaleFont, point};
use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellStyle, Modifier};
use glyphstage_core::{GameFiles, Stage};
use glyphstage_tilemap::TileFace;
use glyphstage_visual::read_font;
use image::{GrayImage, Luma, Pixel, Rgba, RgbaImage};

use crate::glyphs::{self, Dots};
use crate::{GlyphTable, bitmap_font};

/// Draws text in the game's font if it has one, and otherwise in the embedded font.
#[derive(Resource, Default)]
pub struct Typeface {
    /// With the bytes of its file, by which a change is noticed.
    own: Option<(Arc<[u8]>, FontArc)>,
    added: GlyphTable,
    lacks_glyphs: AtomicBool,
}

/// The foreground and background that a style shows. A background of `None` is transparent.
pub fn resolve_colors(style: CellStyle) -> ([u8; 3], Option<[u8; 3]>) {
    let mut foreground = style
        .foreground
        .rgb()
        .unwrap_or(CellColor::DEFAULT_FOREGROUND);
    let or_default = |color: CellColor| color.rgb().unwrap_or(CellColor::DEFAULT_BACKGROUND);
    let mut background = style.background.map(or_default);
    if style.modifiers.contains(Modifier::DIM) {
        foreground = foreground.map(|channel| channel / 3 * 2);
    }
    if style.modifiers.contains(Modifier::REVERSED) {
        (foreground, background) = (
            background.unwrap_or(CellColor::DEFAULT_BACKGROUND),
            Some(foreground),
        );
    }
    (foreground, background)
}

impl Typeface {
    /// Takes on the font that a stage names, and says whether that is another than before.
    pub fn follow(&mut self, stage: &Stage, files: &GameFiles) -> Result<bool, String> {
        let Some(path) = &stage.font else {
            return Ok(self.own.take().is_some());
        };
        let bytes = files.read(path).map_err(|error| error.to_string())?;
        if self
            .own
            .as_ref()
            .is_some_and(|(old, _)| Arc::ptr_eq(old, &bytes))
        {
            return Ok(false);
        }
        self.own = Some((bytes, read_font(files, path)?));
        Ok(true)
    }

    pub(crate) fn add_glyphs(&mut self, glyphs: GlyphTable) {
        self.added.0.extend(glyphs.0);
        self.lacks_glyphs = false.into();
    }

    pub(crate) fn lacks_glyphs(&self) -> bool {
        self.lacks_glyphs.load(Ordering::Relaxed)
    }

    fn dots(&self, character: char) -> Option<Dots> {
        let dots = glyphs::embedded(character).or_else(|| self.added.0.get(&character).copied());
        self.lacks_glyphs
            .fetch_or(dots.is_none(), Ordering::Relaxed);
        dots
    }

    /// A tile's text, repeated over this many cells.
    pub fn tile_text(&self, face: &TileFace, cells: UVec2, cell_pixels: UVec2) -> RgbaImage {
        let mut pixels = RgbaImage::new(cells.x * cell_pixels.x, cells.y * cell_pixels.y);
        for (at, cell) in face.cells(cells) {
            self.paint(&mut pixels, at * cell_pixels, &cell, cell_pixels);
        }
        pixels
    }

    /// How much of each pixel a cell's grapheme covers. A wide grapheme takes two cells.
    pub fn coverage(&self, cell: &Cell, cell_pixels: UVec2) -> GrayImage {
        let size = cell_pixels * uvec2(cell.width() as u32, 1);
        let symbol = cell.symbol();
        let modifiers = cell.style.modifiers;
        let is_graphic = symbol.starts_with(bitmap_font::is_graphic);
        let outlined = match &self.own {
            Some((_, font)) if !is_graphic => draw_outlines(font, symbol, cell_pixels, size),
            _ => None,
        };
        let mut mask =
            outlined.unwrap_or_else(|| bitmap_font::draw(symbol, size, &|it| self.dots(it)));

        let stroke = bitmap_font::stroke_width(cell_pixels).as_ivec2();
        if modifiers.contains(Modifier::BOLD) && !is_graphic {
            mask = remap(&mask, |sample, at| {
                sample(at).max(sample(at - stroke.with_y(0)))
            });
        }
        if modifiers.contains(Modifier::ITALIC) && !is_graphic {
            let slant = |y: i32| (size.y as i32 * 3 / 4 - y).div_euclid(6);
            mask = remap(&mask, |sample, at| sample(at - ivec2(slant(at.y), 0)));
        }
        if modifiers.contains(Modifier::UNDERLINED) {
            bitmap_font::fill(
                &mut mask,
                ivec2(0, size.y as i32 - stroke.y),
                size.as_ivec2(),
            );
        }
        mask
    }

    /// Paints a cell in its colours, with its top left at `corner`.
    pub fn paint(&self, canvas: &mut RgbaImage, corner: UVec2, cell: &Cell, cell_pixels: UVec2) {
        let (foreground, background) = resolve_colors(cell.style);
        let with_alpha = |[red, green, blue]: [u8; 3], alpha| Rgba([red, green, blue, alpha]);
        for (x, y, &Luma([coverage])) in self.coverage(cell, cell_pixels).enumerate_pixels() {
            if let Some(pixel) = canvas.get_pixel_mut_checked(corner.x + x, corner.y + y) {
                // Clear pixels keep the foreground colour, or shrinking would darken the edges.
                *pixel = with_alpha(foreground, coverage);
                if let Some(mut background) =
                    background.map(|background| with_alpha(background, 255))
                {
                    background.blend(pixel);
                    *pixel = background;
                }
            }
        }
    }
}

/// Makes a new mask from `pixel`, which is given a sampler of the old mask and a position.
fn remap(mask: &GrayImage, pixel: impl Fn(&dyn Fn(IVec2) -> u8, IVec2) -> u8) -> GrayImage {
    let sample = |at: IVec2| {
        let found = mask.get_pixel_checked(at.x as u32, at.y as u32);
        found.map_or(0, |found| found[0])
    };
    GrayImage::from_fn(mask.width(), mask.height(), |x, y| {
        Luma([pixel(&sample, uvec2(x, y).as_ivec2())])
    })
}

/// Draws a grapheme centred in `size` pixels. Returns `None` if the font lacks part of it.
fn draw_outlines(
    font: &FontArc,
    grapheme: &str,
    cell_pixels: UVec2,
    size: UVec2,
) -> Option<GrayImage> {
    let cell = cell_pixels.as_vec2();
    let available = size.as_vec2();
    let digit_width = font.as_scaled(cell.y).h_advance(font.glyph_id('0'));
    let font = font.as_scaled(cell.y * (cell.x / digit_width).min(1.0));
    let baseline = ((cell.y - font.height()) / 2.0 + font.ascent()).round();

    let mut mask = GrayImage::new(size.x, size.y);
    for (index, character) in grapheme.chars().enumerate() {
        let mut glyph = font.scaled_glyph(character);
        // Glyph 0 is what a font gives for a character that it lacks.
        if glyph.id.0 == 0 {
            return None;
        }
        let advance = font.h_advance(glyph.id);
        glyph.scale.x *= (available.x / advance).min(1.0);
        glyph.position = point(((available.x - advance) / 2.0).max(0.0).round(), baseline);
        let Some(outline) = font.outline_glyph(glyph) else {
            continue;
        };
        let bounds = outline.px_bounds();
        if bounds.width().max(bounds.height()) > 4.0 * available.max_element() {
            return None;
        }
        let is_mark = index > 0;
        let left = if is_mark {
            (available.x - bounds.width()) / 2.0
        } else {
            bounds.min.x
        };
        let corner = vec2(left, bounds.min.y).as_ivec2();
        outline.draw(|x, y, coverage| {
            let at = uvec2(x, y).wrapping_add_signed(corner);
            if let Some(Luma([pixel])) = mask.get_pixel_mut_checked(at.x, at.y) {
                *pixel = (*pixel).max((coverage * 255.0) as u8);
            }
        });
    }
    Some(mask)
}

#[cfg(test)]
mod tests {
    use glyphstage_cells::StyledText;

    use super::*;

    fn drawn(typeface: &Typeface, markup: &str) -> GrayImage {
        let text = StyledText::parse(markup);
        typeface.coverage(&text.rows().next().unwrap()[0], uvec2(10, 20))
    }

    #[test]
    fn each_modifier_changes_a_letter() {
        let looks = [
            "R",
            "<options=bold>R",
            "<options=italic>R",
            "<options=underline>R",
        ]
        .map(|markup| drawn(&Typeface::default(), markup));
        for (index, look) in looks.iter().enumerate() {
            assert!(!looks[..index].contains(look));
        }
    }

    #[test]
    fn a_games_font_draws_its_letters_and_the_embedded_one_the_rest() {
        let font = FontArc::try_from_slice(epaint_default_fonts::HACK_REGULAR).unwrap();
        let (own, embedded) = (
            Typeface {
                own: Some((default(), font)),
                ..default()
            },
            Typeface::default(),
        );
        assert_ne!(drawn(&own, "R"), drawn(&embedded, "R"));
        assert!(drawn(&own, "R").iter().any(|&coverage| coverage > 200));
        for text in ["╬", "█", "世"] {
            assert_eq!(drawn(&own, text), drawn(&embedded, text));
        }
    }
}
