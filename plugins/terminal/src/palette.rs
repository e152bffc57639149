//! Reduces colours to those that a terminal has.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellStyle};

const MAX_CACHED_STYLES: usize = 1 << 16;

/// The colours that a terminal has, which a [`FrameEncoder`](crate::FrameEncoder) reduces a picture
/// to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Palette {
    /// No colours, as `NO_COLOR` asks. Bold, underline and reverse remain.
    Monochrome,
    /// The 16 colours that have names.
    Sixteen,
    /// The 256 indexed colours.
    Indexed,
    /// Any 24-bit colour.
    Rgb,
}

impl Palette {
    /// The palette of this process's terminal, going by `NO_COLOR`, `COLORTERM` and `TERM`.
    pub fn detect() -> Self {
        if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            return Self::Monochrome;
        }
        match crossterm::style::available_color_count() {
            ..256 => Self::Sixteen,
            256 => Self::Indexed,
            _ => Self::Rgb,
        }
    }

    /// The colour of this palette that is most like `color`, other than `excluded`.
    fn nearest(self, color: CellColor, excluded: Option<CellColor>) -> CellColor {
        let candidates = match (self, color) {
            (Self::Monochrome, _) => return CellColor::Default,
            (Self::Sixteen, CellColor::Rgb(_) | CellColor::Indexed(16..)) => 0..=15,
            (Self::Indexed, CellColor::Rgb(_)) => 16..=255,
            _ => return color,
        };
        let mut wanted = assumed_rgb(color);
        // Of 16 colours, the nearest to every dark hue is the same grey. A brighter colour of the
        // same hue keeps them apart.
        let keeps_hue =
            self == Self::Sixteen && chroma(wanted) >= 48.max(wanted.max_element() * 2 / 5);
        if keeps_hue {
            wanted = wanted * wanted.max_element().max(170) / wanted.max_element();
        }
        candidates
            .map(CellColor::Indexed)
            .filter(|&candidate| Some(candidate) != excluded)
            .filter(|&candidate| !keeps_hue || chroma(assumed_rgb(candidate)) > 0)
            .min_by_key(|&candidate| assumed_rgb(candidate).distance_squared(wanted))
            .unwrap_or(color)
    }

    /// Reduces both colours of a style. Text that differed from its background still differs, so
    /// that it stays readable.
    fn reduce(self, mut style: CellStyle, is_text: bool) -> CellStyle {
        let background = style.background.unwrap_or_default();
        let reduced_background = self.nearest(background, None);
        let hiding_color = match reduced_background {
            CellColor::Default => CellColor::Indexed(0),
            color => color,
        };
        let is_meant_to_show =
            is_text && style.foreground != background && style.foreground.rgb() != Some([0; 3]);
        style.foreground = self.nearest(style.foreground, is_meant_to_show.then_some(hiding_color));
        style.on(reduced_background)
    }
}

fn chroma(rgb: IVec3) -> i32 {
    rgb.max_element() - rgb.min_element()
}

/// The colour that a terminal probably shows. The user chooses the first 16, so they are taken to
/// be a VGA card's.
fn assumed_rgb(color: CellColor) -> IVec3 {
    match color {
        CellColor::Indexed(index @ 0..16) => {
            let bit = |place: u8| i32::from(index >> place & 1);
            ivec3(bit(0), bit(1), bit(2)) * 170 + bit(3) * 85
        }
        _ => color.rgb().unwrap_or_default().map(i32::from).into(),
    }
}

/// Reduces styles to a palette, and caches the results, since each takes a search.
pub(crate) struct ColorReducer {
    palette: Palette,
    cache: HashMap<(CellStyle, bool), CellStyle>,
}

impl ColorReducer {
    pub(crate) fn new(palette: Palette) -> Self {
        Self {
            palette,
            cache: HashMap::new(),
        }
    }

    /// The style that the terminal shows a cell in. The result always has a background.
    #[inline]
    pub(crate) fn reduce(&mut self, cell: &Cell) -> CellStyle {
        let style = cell.style;
        if self.palette == Palette::Rgb {
            return style.on(style.background.unwrap_or_default());
        }
        if self.cache.len() >= MAX_CACHED_STYLES {
            self.cache.clear();
        }
        let palette = self.palette;
        // A half block on a colour is two pixels of a picture, which may well come out alike.
        let is_pixels = style.background.is_some() && matches!(cell.symbol(), "▀" | "▄");
        *self
            .cache
            .entry((style, is_pixels))
            .or_insert_with(|| palette.reduce(style, !is_pixels))
    }
}

#[cfg(test)]
mod tests {
    use CellColor::{Indexed, Rgb};

    use super::*;

    #[test]
    fn a_colour_becomes_the_nearest_that_can_be_read() {
        let (orange, navy) = (Rgb([255, 135, 0]), Rgb([0, 0, 60]));
        for (palette, wanted, shown) in [
            (Palette::Rgb, [orange, navy], [orange, navy]),
            (
                Palette::Indexed,
                [orange, navy],
                [Indexed(208), Indexed(17)],
            ),
            (
                Palette::Sixteen,
                [Rgb([200, 0, 0]), Indexed(231)],
                [Indexed(1), Indexed(15)],
            ),
            (
                Palette::Sixteen,
                [navy, Rgb([9; 3])],
                [Indexed(4), Indexed(0)],
            ),
            (
                Palette::Sixteen,
                [Rgb([0x85, 0x65, 0x2c]), Rgb([0x1a, 0x5c, 0x26])],
                [Indexed(3), Indexed(2)],
            ),
            (
                Palette::Monochrome,
                [orange, Indexed(1)],
                [CellColor::Default; 2],
            ),
        ] {
            let style = |[foreground, background]: [CellColor; 2]| {
                CellStyle::colored(foreground).on(background)
            };
            let letter = Cell::new("a", style(wanted));
            assert_eq!(ColorReducer::new(palette).reduce(&letter), style(shown));
        }
    }

    #[test]
    fn the_halves_of_a_block_are_not_forced_apart() {
        let blues = CellStyle::colored(Rgb([0, 0, 160])).on(Rgb([0, 0, 180]));
        let shown = ColorReducer::new(Palette::Sixteen).reduce(&Cell::new("▀", blues));
        assert_eq!(shown, CellStyle::colored(Indexed(4)).on(Indexed(4)));
    }
}
