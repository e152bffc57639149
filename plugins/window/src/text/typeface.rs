//! Draws one cell, in the game's font or the embedded one.

use ab_glyph::{Font, FontArc, ScaleFont, point};
use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellStyle, Modifier};
use glyphstage_core::{Fault, Faults, GameFiles, Stage};
use glyphstage_visual::Pictures;
use image::{GrayImage, Luma, Pixel, Rgba, RgbaImage};

use super::bitmap_font;

/// The game's font, if it has one.
#[derive(Resource, Default)]
pub(crate) struct Typeface(Option<(String, FontArc)>);

pub(crate) fn load(
    stage: Res<Stage>,
    files: Res<GameFiles>,
    mut typeface: ResMut<Typeface>,
    mut faults: ResMut<Faults>,
) {
    if typeface.0.as_ref().map(|(path, _)| path) == stage.font.as_ref() && !files.is_changed() {
        return;
    }
    let Some(path) = &stage.font else {
        typeface.0 = None;
        return;
    };
    match Pictures::font(&files, path) {
        Ok(font) => typeface.0 = Some((path.clone(), font)),
        Err(error) => faults.report(Fault::new("font", path, error.to_string())),
    }
}

/// The colour of a cell's grapheme, and of what is behind it unless that is transparent.
pub(crate) fn ink_and_paper(style: CellStyle) -> ([u8; 3], Option<[u8; 3]>) {
    let mut ink = style
        .foreground
        .rgb()
        .unwrap_or(CellColor::DEFAULT_FOREGROUND);
    let or_default = |color: CellColor| color.rgb().unwrap_or(CellColor::DEFAULT_BACKGROUND);
    let mut paper = style.background.map(or_default);
    if style.modifiers.contains(Modifier::DIM) {
        ink = ink.map(|channel| channel / 3 * 2);
    }
    if style.modifiers.contains(Modifier::REVERSED) {
        (ink, paper) = (paper.unwrap_or(CellColor::DEFAULT_BACKGROUND), Some(ink));
    }
    (ink, paper)
}

impl Typeface {
    /// How much ink each pixel of a cell gets. A wide grapheme takes two cells.
    pub(crate) fn coverage(&self, cell: &Cell, cell_pixels: UVec2) -> GrayImage {
        let size = cell_pixels * uvec2(cell.width() as u32, 1);
        let (symbol, modifiers) = (cell.symbol(), cell.style.modifiers);
        let is_graphic = symbol.starts_with(bitmap_font::is_graphic);
        let font = self.0.as_ref().filter(|_| !is_graphic);
        let mut ink = font
            .and_then(|(_, font)| draw_outlines(font, symbol, cell_pixels, size))
            .unwrap_or_else(|| bitmap_font::draw(symbol, size));

        let pen = bitmap_font::pen_for(cell_pixels).as_ivec2();
        if modifiers.contains(Modifier::BOLD) && !is_graphic {
            ink = redrawn(&ink, |ink_at, at| {
                ink_at(at).max(ink_at(at - pen.with_y(0)))
            });
        }
        if modifiers.contains(Modifier::ITALIC) && !is_graphic {
            let lean = |y: i32| (size.y as i32 * 3 / 4 - y).div_euclid(6);
            ink = redrawn(&ink, |ink_at, at| ink_at(at - ivec2(lean(at.y), 0)));
        }
        if modifiers.contains(Modifier::UNDERLINED) {
            bitmap_font::fill(&mut ink, ivec2(0, size.y as i32 - pen.y), size.as_ivec2());
        }
        ink
    }

    /// Paints a cell in its colours, with its top left at `corner`.
    pub(crate) fn paint(
        &self,
        canvas: &mut RgbaImage,
        corner: UVec2,
        cell: &Cell,
        cell_pixels: UVec2,
    ) {
        let (ink, paper) = ink_and_paper(cell.style);
        let with_alpha = |[red, green, blue]: [u8; 3], alpha| Rgba([red, green, blue, alpha]);
        for (x, y, &Luma([amount])) in self.coverage(cell, cell_pixels).enumerate_pixels() {
            if let Some(pixel) = canvas.get_pixel_mut_checked(corner.x + x, corner.y + y) {
                // Clear pixels keep the ink's colour, or shrinking would darken its edges.
                *pixel = with_alpha(ink, amount);
                if let Some(mut paper) = paper.map(|paper| with_alpha(paper, 255)) {
                    paper.blend(pixel);
                    *pixel = paper;
                }
            }
        }
    }
}

fn redrawn(ink: &GrayImage, pixel: impl Fn(&dyn Fn(IVec2) -> u8, IVec2) -> u8) -> GrayImage {
    let ink_at = |at: IVec2| {
        let found = ink.get_pixel_checked(at.x as u32, at.y as u32);
        found.map_or(0, |found| found[0])
    };
    GrayImage::from_fn(ink.width(), ink.height(), |x, y| {
        Luma([pixel(&ink_at, uvec2(x, y).as_ivec2())])
    })
}

/// Centres a grapheme in `size` pixels, unless the font lacks part of it.
fn draw_outlines(
    font: &FontArc,
    grapheme: &str,
    cell_pixels: UVec2,
    size: UVec2,
) -> Option<GrayImage> {
    let (cell, room) = (cell_pixels.as_vec2(), size.as_vec2());
    let digit_width = font.as_scaled(cell.y).h_advance(font.glyph_id('0'));
    let font = font.as_scaled(cell.y * (cell.x / digit_width).min(1.0));
    let baseline = ((cell.y - font.height()) / 2.0 + font.ascent()).round();

    let mut ink = GrayImage::new(size.x, size.y);
    for (index, character) in grapheme.chars().enumerate() {
        let mut glyph = Some(font.scaled_glyph(character)).filter(|glyph| glyph.id.0 != 0)?;
        let advance = font.h_advance(glyph.id);
        glyph.scale.x *= (room.x / advance).min(1.0);
        glyph.position = point(((room.x - advance) / 2.0).max(0.0).round(), baseline);
        let Some(outline) = font.outline_glyph(glyph) else {
            continue;
        };
        let bounds = outline.px_bounds();
        if bounds.width().max(bounds.height()) > 4.0 * room.max_element() {
            return None;
        }
        let is_mark = index > 0;
        let left = if is_mark {
            (room.x - bounds.width()) / 2.0
        } else {
            bounds.min.x
        };
        let corner = vec2(left, bounds.min.y).as_ivec2();
        outline.draw(|x, y, amount| {
            let at = uvec2(x, y).wrapping_add_signed(corner);
            if let Some(Luma([pixel])) = ink.get_pixel_mut_checked(at.x, at.y) {
                *pixel = (*pixel).max((amount * 255.0) as u8);
            }
        });
    }
    Some(ink)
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
        let (own, embedded) = (Typeface(Some((String::new(), font))), Typeface::default());
        assert_ne!(drawn(&own, "R"), drawn(&embedded, "R"));
        assert!(drawn(&own, "R").iter().any(|&ink| ink > 200));
        for text in ["╬", "█", "世"] {
            assert_eq!(drawn(&own, text), drawn(&embedded, text));
        }
    }
}
