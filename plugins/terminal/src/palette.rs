//! Reduces colours to those that a terminal has.

use std::sync::LazyLock;

use bevy::math::FloatOrd;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, CellStyle, Modifier};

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

    /// The colour of this palette that looks most like `color`, among those that `is_allowed`.
    fn nearest(self, color: CellColor, is_allowed: impl Fn(Vec3) -> bool) -> CellColor {
        let (candidates, is_own) = match (self, color) {
            (Self::Sixteen, CellColor::Rgb(_) | CellColor::Indexed(16..)) => (0..=15, false),
            (Self::Sixteen, _) => (0..=15, true),
            (_, CellColor::Rgb(_)) => (16..=255, false),
            _ => (16..=255, true),
        };
        let wanted = look_of(color, CellColor::DEFAULT_FOREGROUND);
        if is_own && is_allowed(wanted) {
            return color;
        }
        // A palette has few dark hues, and a grey of the right lightness tells the player less than
        // the right hue does. The 16 are so vivid that a muted colour must be made so to find its hue.
        let (wanted, weights) = match self {
            Self::Sixteen => {
                let gain = (VIVID / wanted.yz().length()).clamp(1.0, 2.0);
                (wanted * vec3(1.0, gain, gain), vec3(1.0, 4.0, 4.0))
            }
            _ => (wanted, vec3(1.0, 3.0, 3.0)),
        };
        let look = |index: u8| LOOKS[usize::from(index)];
        let distance = |index| {
            let difference = look(index) - wanted;
            FloatOrd((difference * difference).dot(weights))
        };
        candidates
            .filter(|&index| is_allowed(look(index)))
            .min_by_key(|&index| distance(index))
            .map_or(color, CellColor::Indexed)
    }

    /// Reduces both colours of a style. Text that differed from its background still stands out.
    fn reduce(self, mut style: CellStyle, is_text: bool) -> CellStyle {
        let background = style.background.unwrap_or_default();
        let ink = look_of(style.foreground, CellColor::DEFAULT_FOREGROUND);
        let paper = look_of(background, [0; 3]);
        if self == Self::Monochrome {
            style.modifiers.set(
                Modifier::DIM,
                style.modifiers.contains(Modifier::DIM) || ink.x.max(paper.x) < DARK,
            );
            style.foreground = CellColor::Default;
            return style.on(CellColor::Default);
        }
        let reduced = self.nearest(background, |_| true);
        let shown_paper = look_of(reduced, [0; 3]);
        let is_meant_to_show = is_text && ink != paper;
        let least = ink.distance(paper).clamp(CONTRAST / 4.0, CONTRAST);
        style.foreground = self.nearest(style.foreground, |look| {
            !is_meant_to_show || look.distance(shown_paper) >= least
        });
        style.on(reduced)
    }
}

/// The chroma in Oklab of a typical hue among the 16 colours.
const VIVID: f32 = 0.18;
/// The lightness under which a terminal with no colours dims a cell.
const DARK: f32 = 0.4;
/// The distance in Oklab at which text can be read on its background.
const CONTRAST: f32 = 0.12;

/// How each of the 256 colours looks. The user chooses the first 16, so they are taken to be a VGA card's.
static LOOKS: LazyLock<[Vec3; 256]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let bit = |place: usize| (index >> place & 1) as u8;
        oklab(match index {
            3 => [170, 85, 0],
            0..16 => [0, 1, 2].map(|place| bit(place) * 170 + bit(3) * 85),
            _ => CellColor::Indexed(index as u8).rgb().unwrap_or_default(),
        })
    })
});

fn oklab(rgb: [u8; 3]) -> Vec3 {
    Oklaba::from(Srgba::from_u8_array_no_alpha(rgb)).to_vec3()
}

/// A colour in Oklab, where distances are as the eye sees them. `default` is the terminal's own.
fn look_of(color: CellColor, default: [u8; 3]) -> Vec3 {
    match color {
        CellColor::Indexed(index) => LOOKS[usize::from(index)],
        _ => oklab(color.rgb().unwrap_or(default)),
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
        // A half block on a colour is two pixels of a picture, which may well come out alike. So may
        // the black shades of a transition.
        let is_pixels = match cell.symbol() {
            "▀" | "▄" => style.background.is_some(),
            "░" | "▒" | "▓" => style.foreground == CellColor::Rgb([0; 3]),
            _ => false,
        };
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
                Palette::Sixteen,
                [Rgb([0x17, 0x42, 0x18]), Rgb([0x19, 0x39, 0x57])],
                [Indexed(2), Indexed(4)],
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
    fn a_glyph_never_gets_its_backgrounds_colour() {
        use glyphstage_core::rand::RngExt;
        let mut random = glyphstage_core::Random::new(1);
        let random = random.stream("colours");
        for palette in [Palette::Sixteen, Palette::Indexed] {
            for _ in 0..2000 {
                let paper: [u8; 3] = random.random();
                let ink = paper.map(|level| level ^ random.random_range(1..32));
                let ink = [Rgb(ink), Rgb([0; 3]), CellColor::Default][random.random_range(0..3)];
                let shown = palette.reduce(CellStyle::colored(ink).on(Rgb(paper)), true);
                let [ink, paper] = [shown.foreground, shown.background.unwrap()]
                    .map(|color| look_of(color, CellColor::DEFAULT_FOREGROUND));
                assert!(ink.distance(paper) >= CONTRAST / 4.0, "{shown:?}");
            }
        }
    }

    #[test]
    fn with_no_colours_what_is_dark_is_dim() {
        let is_dim = |level| {
            let shown = Palette::Monochrome.reduce(CellStyle::colored(Rgb([level; 3])), true);
            shown.modifiers.contains(Modifier::DIM)
        };
        assert_eq!([is_dim(40), is_dim(160)], [true, false]);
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
