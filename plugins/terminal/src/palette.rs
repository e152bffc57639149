//! Brings colours down to those that a terminal has.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellStyle};

const MAX_REMEMBERED: usize = 1 << 16;

/// The colours that a terminal has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Palette {
    /// None, as `NO_COLOR` asks. Bold, underline and reverse remain.
    Monochrome,
    /// The 16 that have names.
    Sixteen,
    /// 256.
    Indexed,
    /// Any.
    Rgb,
}

impl Palette {
    /// What `NO_COLOR`, `COLORTERM` and `TERM` say.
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

    /// The colour of this palette that is most like `color`, other than `unlike`.
    fn nearest(self, color: CellColor, unlike: Option<CellColor>) -> CellColor {
        let candidates = match (self, color) {
            (Self::Monochrome, _) => return CellColor::Default,
            (Self::Sixteen, CellColor::Rgb(_) | CellColor::Indexed(16..)) => 0..=15,
            (Self::Indexed, CellColor::Rgb(_)) => 16..=255,
            _ => return color,
        };
        let mut wanted = usual_rgb(color);
        // Of 16 colours, the nearest to any dark hue is one grey. Its hue tells more.
        let keeps_hue =
            self == Self::Sixteen && chroma(wanted) >= 48.max(wanted.max_element() * 2 / 5);
        if keeps_hue {
            wanted = wanted * wanted.max_element().max(170) / wanted.max_element();
        }
        candidates
            .map(CellColor::Indexed)
            .filter(|&candidate| Some(candidate) != unlike)
            .filter(|&candidate| !keeps_hue || chroma(usual_rgb(candidate)) > 0)
            .min_by_key(|&candidate| usual_rgb(candidate).distance_squared(wanted))
            .unwrap_or(color)
    }

    /// Text keeps a different colour from its background, if it had one.
    fn reduce(self, mut style: CellStyle, is_text: bool) -> CellStyle {
        let paper = style.background.unwrap_or_default();
        let reduced_paper = self.nearest(paper, None);
        let hiding_color = match reduced_paper {
            CellColor::Default => CellColor::Indexed(0),
            color => color,
        };
        let is_meant_to_show =
            is_text && style.foreground != paper && style.foreground.rgb() != Some([0; 3]);
        style.foreground = self.nearest(style.foreground, is_meant_to_show.then_some(hiding_color));
        style.on(reduced_paper)
    }
}

fn chroma(rgb: IVec3) -> i32 {
    rgb.max_element() - rgb.min_element()
}

/// The first 16 colours are the user's to choose, so they are taken to be a VGA card's.
fn usual_rgb(color: CellColor) -> IVec3 {
    match color {
        CellColor::Indexed(index @ 0..16) => {
            let bit = |place: u8| i32::from(index >> place & 1);
            ivec3(bit(0), bit(1), bit(2)) * 170 + bit(3) * 85
        }
        _ => color.rgb().unwrap_or_default().map(i32::from).into(),
    }
}

/// Reduces styles to a palette, and remembers the answers, since each is a search.
pub(crate) struct Reducer {
    palette: Palette,
    known: HashMap<(CellStyle, bool), CellStyle>,
}

impl Reducer {
    pub(crate) fn new(palette: Palette) -> Self {
        Self {
            palette,
            known: HashMap::new(),
        }
    }

    /// The result always has a background.
    #[inline]
    pub(crate) fn reduce(&mut self, cell: &Cell) -> CellStyle {
        let style = cell.style;
        if self.palette == Palette::Rgb {
            return style.on(style.background.unwrap_or_default());
        }
        if self.known.len() >= MAX_REMEMBERED {
            self.known.clear();
        }
        let palette = self.palette;
        // A half block on a colour is two pixels of a picture, which may well come out alike.
        let is_pixels = style.background.is_some() && matches!(cell.symbol(), "▀" | "▄");
        *self
            .known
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
            let style = |[ink, paper]: [CellColor; 2]| CellStyle::colored(ink).on(paper);
            let letter = Cell::new("a", style(wanted));
            assert_eq!(Reducer::new(palette).reduce(&letter), style(shown));
        }
    }

    #[test]
    fn the_halves_of_a_block_are_not_forced_apart() {
        let blues = CellStyle::colored(Rgb([0, 0, 160])).on(Rgb([0, 0, 180]));
        let shown = Reducer::new(Palette::Sixteen).reduce(&Cell::new("▀", blues));
        assert_eq!(shown, CellStyle::colored(Indexed(4)).on(Indexed(4)));
    }
}
