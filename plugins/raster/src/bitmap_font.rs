//! The embedded font, GNU Unifont, drawn with even strokes at any size.

use bevy::prelude::*;
use image::{GrayImage, Luma};

use crate::glyphs::{self, Dots};

const HEIGHT: i32 = glyphs::HEIGHT as i32;

/// Whether a character must meet its neighbours, and so is never bold, slanted or from another font.
pub(crate) fn is_graphic(character: char) -> bool {
    matches!(character, '\u{2500}'..='\u{259F}' | '\u{2800}'..='\u{28FF}')
}

/// How thick a stroke is in a cell of this size.
pub(crate) fn stroke_width(cell_pixels: UVec2) -> UVec2 {
    stroke_at_scale(cell_pixels.as_vec2() / vec2(8.0, HEIGHT as f32)).as_uvec2()
}

fn stroke_at_scale(enlargement: Vec2) -> IVec2 {
    (enlargement + 0.4).as_ivec2().max(IVec2::ONE)
}

/// The font's dots for a grapheme: its first character, and any marks over it.
struct Bitmap {
    width: i32,
    rows: [u16; HEIGHT as usize],
}

impl Bitmap {
    fn of(
        base: char,
        marks: impl Iterator<Item = char>,
        find: &dyn Fn(char) -> Option<Dots>,
    ) -> Self {
        let glyph = find(base).or_else(|| find('\u{FFFD}'));
        let mut bitmap = Self {
            width: glyph.map_or(8, |glyph| glyph.width.into()),
            rows: default(),
        };
        let is_visible = |mark: &char| !matches!(mark, '\u{200C}'..='\u{2BFF}' | '\u{FE00}'..);
        for glyph in glyph
            .into_iter()
            .chain(marks.filter(is_visible).filter_map(find))
        {
            for (row, dots) in bitmap.rows.iter_mut().zip(glyph.rows) {
                *row |= dots;
            }
        }
        bitmap
    }

    fn has(&self, dot: IVec2) -> bool {
        (0..self.width).contains(&dot.x)
            && (0..HEIGHT).contains(&dot.y)
            && self.rows[dot.y as usize] >> dot.x & 1 == 1
    }

    fn size(&self) -> IVec2 {
        ivec2(self.width, HEIGHT)
    }
}

/// Draws the coverage of a grapheme, stretched to `size` pixels.
pub(crate) fn draw(grapheme: &str, size: UVec2, find: &dyn Fn(char) -> Option<Dots>) -> GrayImage {
    let mut characters = grapheme.chars();
    let base = characters.next().unwrap_or(' ');
    let bitmap = Bitmap::of(base, characters, find);
    let sampled = |is_set: &dyn Fn(UVec2) -> bool| {
        GrayImage::from_fn(size.x, size.y, |x, y| {
            Luma([255 * u8::from(is_set(uvec2(x, y)))])
        })
    };
    match base {
        // A shade repeats, since stretching it would make stripes.
        '░'..='▓' => {
            sampled(&|at| bitmap.has((at / stroke_width(size)).as_ivec2() % bitmap.size()))
        }
        '\u{2580}'..='\u{259F}' => sampled(&|at| {
            bitmap.has((at * 2 + 1).as_ivec2() * bitmap.size() / (size * 2).as_ivec2())
        }),
        '\u{2800}'..='\u{28FF}' => braille(base, size),
        _ => draw_strokes(&bitmap, size, is_graphic(base)),
    }
}

/// Draws each dot at one stroke width, and closes the gaps that this leaves between neighbours.
///
/// Plain scaling would make some strokes a pixel thicker than others.
fn draw_strokes(bitmap: &Bitmap, size: UVec2, reaches_edges: bool) -> GrayImage {
    let mut mask = GrayImage::new(size.x, size.y);
    let enlargement = size.as_vec2() / bitmap.size().as_vec2();
    let stroke = stroke_at_scale(enlargement);
    let size = size.as_ivec2();
    let position = |dot: IVec2| {
        let exact = (dot.as_vec2() + 0.5) * enlargement - stroke.as_vec2() / 2.0;
        (exact + 0.49).as_ivec2().min(size - stroke)
    };
    let all = (0..HEIGHT).flat_map(|y| (0..bitmap.width).map(move |x| ivec2(x, y)));
    for dot in all.filter(|&dot| bitmap.has(dot)) {
        let (mut min, mut max) = (position(dot), position(dot) + stroke);
        if reaches_edges {
            min = IVec2::select(dot.cmpeq(IVec2::ZERO), IVec2::ZERO, min);
            max = IVec2::select(dot.cmpeq(bitmap.size() - 1), size, max);
        }
        fill(&mut mask, min, max);
        for direction in [IVec2::X, IVec2::Y, ivec2(1, 1), ivec2(-1, 1)] {
            let is_corner = direction.x * direction.y != 0
                && (bitmap.has(dot + direction.with_y(0)) || bitmap.has(dot + direction.with_x(0)));
            if bitmap.has(dot + direction) && !is_corner {
                let gap =
                    ((position(dot + direction) - position(dot)).abs() - stroke).max(IVec2::ZERO);
                fill(&mut mask, min + gap * direction, max + gap * direction);
            }
        }
    }
    mask
}

/// Draws a Braille pattern. Games plot with these, so the font's own glyphs will not do: they mark
/// the unraised dots too.
fn braille(character: char, size: UVec2) -> GrayImage {
    const DOT_POSITIONS: [[u32; 2]; 8] = [
        [0, 0],
        [0, 1],
        [0, 2],
        [1, 0],
        [1, 1],
        [1, 2],
        [0, 3],
        [1, 3],
    ];
    let mut mask = GrayImage::new(size.x, size.y);
    let dot = (size / uvec2(4, 8)).max(UVec2::ONE).as_ivec2();
    for (bit, position) in DOT_POSITIONS.into_iter().enumerate() {
        if u32::from(character) >> bit & 1 == 1 {
            let min = ((UVec2::from(position) * 2 + 1) * size / uvec2(4, 8)).as_ivec2() - dot / 2;
            fill(&mut mask, min, min + dot);
        }
    }
    mask
}

pub(crate) fn fill(mask: &mut GrayImage, min: IVec2, max: IVec2) {
    let min = min.max(IVec2::ZERO);
    let max = max.min(UVec2::from(mask.dimensions()).as_ivec2());
    for y in min.y..max.y {
        for x in min.x..max.x {
            mask.put_pixel(x as u32, y as u32, Luma([255]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(grapheme: &str, size: UVec2) -> GrayImage {
        super::draw(grapheme, size, &glyphs::embedded)
    }

    fn row(mask: &GrayImage, y: u32) -> Vec<u8> {
        (0..mask.width()).map(|x| mask[(x, y)][0]).collect()
    }

    fn column(mask: &GrayImage, x: u32) -> Vec<u8> {
        (0..mask.height()).map(|y| mask[(x, y)][0]).collect()
    }

    fn cell_sizes() -> impl Iterator<Item = UVec2> {
        (4..=50)
            .map(|width| uvec2(width, width * 2))
            .chain([uvec2(9, 19), uvec2(16, 16)])
    }

    #[test]
    fn box_lines_join_at_every_size() {
        for size in cell_sizes() {
            for [across, down, cross, corner] in [["─", "│", "┼", "┌"], ["═", "║", "╬", "╔"]]
            {
                let [across, down, cross, corner] =
                    [across, down, cross, corner].map(|c| draw(c, size));
                let (side, end) = (column(&across, 0), row(&down, 0));
                assert!(side.contains(&255) && end.contains(&255), "{size}");
                assert!((0..size.x).all(|x| column(&across, x) == side), "{size}");
                assert!((0..size.y).all(|y| row(&down, y) == end), "{size}");
                for joint in [&cross, &corner] {
                    assert_eq!(column(joint, size.x - 1), side, "{size}");
                    assert_eq!(row(joint, size.y - 1), end, "{size}");
                }
            }
            assert!(draw("█", size).iter().all(|&coverage| coverage == 255));
        }
    }

    #[test]
    fn strokes_have_one_thickness_at_every_size() {
        for size in cell_sizes().filter(|size| size.x >= 8) {
            let through_the_legs = row(&draw("H", size), size.y * 3 / 4);
            let legs = through_the_legs
                .split(|&coverage| coverage == 0)
                .map(<[u8]>::len);
            let legs: Vec<_> = legs.filter(|&width| width > 0).collect();
            assert_eq!(legs, [stroke_width(size).x as usize; 2], "{size}");
        }
    }

    #[test]
    fn the_scripts_that_are_promised_have_glyphs_and_marks_show() {
        let drawn = |text| draw(text, uvec2(16, 16));
        for text in ["ß", "Ω", "Ж", "╬", "▚", "⣿", "世", "あ", "한"] {
            assert!(
                drawn(text).contains(&255) && drawn(text) != drawn("\u{FFFD}"),
                "{text}"
            );
        }
        assert_ne!(drawn("e\u{301}"), drawn("e"));
        assert_eq!(drawn("❤\u{FE0F}"), drawn("❤"));
    }
}
