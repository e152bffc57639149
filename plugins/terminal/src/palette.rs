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
    /// The palette of this process's terminal, going by `NO_COLOR`, `COLORTERM` and its name.
    pub fn detect() -> Self {
        Self::from_environment(|name| std::env::var(name).unwrap_or_default().to_lowercase())
    }

    fn from_environment(variable: impl Fn(&str) -> String) -> Self {
        const TRUE_COLOR: [&str; 14] = [
            "24bit",
            "alacritty",
            "contour",
            "direct",
            "foot",
            "ghostty",
            "iterm",
            "iterm2",
            "kitty",
            "konsole",
            "rio",
            "truecolor",
            "vscode",
            "wezterm",
        ];
        let says_true_color = |name| {
            variable(name)
                .split(['-', '.', '+'])
                .any(|word| TRUE_COLOR.contains(&word))
        };
        let term = variable("TERM");
        // GNU Screen inherits the variables of the terminal that it runs in, but not its colours.
        let is_program_known = !term.starts_with("screen")
            && (["TERM_PROGRAM", "LC_TERMINAL"]
                .into_iter()
                .any(says_true_color)
                || !variable("WT_SESSION").is_empty());
        if !variable("NO_COLOR").is_empty() {
            Self::Monochrome
        } else if says_true_color("COLORTERM")
            || says_true_color("TERM")
            || is_program_known
            || (cfg!(windows) && term.is_empty())
        {
            Self::Rgb
        } else if term.contains("256") || variable("COLORTERM").contains("256") {
            Self::Indexed
        } else {
            Self::Sixteen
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
    fn the_environment_tells_the_palette() {
        for (environment, palette) in [
            ("TERM=xterm", Palette::Sixteen),
            ("TERM=xterm-256color COLORTERM=yes", Palette::Indexed),
            ("TERM=xterm COLORTERM=24bit", Palette::Rgb),
            ("TERM=xterm-kitty", Palette::Rgb),
            ("TERM=foot", Palette::Rgb),
            ("TERM=tmux-direct", Palette::Rgb),
            ("TERM=xterm-256color LC_TERMINAL=iterm2", Palette::Rgb),
            ("TERM=screen-256color LC_TERMINAL=iterm2", Palette::Indexed),
            ("TERM=xterm-kitty NO_COLOR=1", Palette::Monochrome),
        ] {
            let variable = |name: &str| {
                let mut pairs = environment.split(' ').filter_map(|it| it.split_once('='));
                pairs
                    .find(|it| it.0 == name)
                    .map_or("", |it| it.1)
                    .to_owned()
            };
            assert_eq!(
                Palette::from_environment(variable),
                palette,
                "{environment}"
            );
        }
    }

    #[test]
    fn the_halves_of_a_block_are_not_forced_apart() {
        let blues = CellStyle::colored(Rgb([0, 0, 160])).on(Rgb([0, 0, 180]));
        let shown = ColorReducer::new(Palette::Sixteen).reduce(&Cell::new("▀", blues));
        assert_eq!(shown, CellStyle::colored(Indexed(4)).on(Indexed(4)));
    }
}
