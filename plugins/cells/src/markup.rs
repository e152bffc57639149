//! The two ways that text changes its style: tags, and a terminal's SGR sequences.

use ratatui_core::style::Modifier;
use thiserror::Error;

use crate::{CellColor, CellStyle};

/// Bounds the search for a code's end, so that a text of nothing but `<` parses in linear time.
const MAX_CODE_BYTES: usize = 128;

/// Each modifier with its name in a tag, and the SGR codes that set and clear it.
const MODIFIERS: [(Modifier, &str, u32, u32); 5] = [
    (Modifier::BOLD, "bold", 1, 22),
    (Modifier::DIM, "dim", 2, 22),
    (Modifier::ITALIC, "italic", 3, 23),
    (Modifier::UNDERLINED, "underline", 4, 24),
    (Modifier::REVERSED, "reverse", 7, 27),
];

/// Markup that was meant to style text, and cannot.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum MarkupError {
    /// An SGR sequence, with these parameters.
    #[error(
        "the colour in `ESC[{0}m` is malformed: 38 and 48 take `5;n` or `2;r;g;b`, each up to 255"
    )]
    Sequence(String),
    /// A tag that begins with `fg=`, `bg=` or `options=`.
    #[error(
        "the tag `<{0}>` is not valid: `fg` and `bg` take a terminal's colour such as `red`, or `#ff8800`, \
         and `options` takes bold, dim, italic, underline and reverse"
    )]
    Tag(String),
}

/// The current style of a text that is being parsed, and the first error in its markup.
#[derive(Clone, Debug, Default)]
pub(crate) struct MarkupParser {
    pub(crate) style: CellStyle,
    /// The style to restore when each open tag closes.
    outer: Vec<CellStyle>,
    /// The colour that SGR 30 to 37 chose, which bold brightens.
    base_color: Option<u8>,
    pub(crate) error: Option<MarkupError>,
}

impl MarkupParser {
    /// Applies the tag or SGR sequence that `text` starts with, and returns its length in bytes.
    /// Returns `None` if `text` starts with neither.
    pub(crate) fn apply_code(&mut self, text: &str) -> Option<usize> {
        let text = &text[..text.floor_char_boundary(MAX_CODE_BYTES)];
        if let Some(rest) = text.strip_prefix("\x1b[") {
            let (codes, _) = rest.split_once('m')?;
            // The 3 counts the escape character, the `[` and the `m`.
            return self.apply_sequence(codes).map(|()| codes.len() + 3);
        }
        let (tag, _) = text.strip_prefix('<')?.split_once('>')?;
        if tag == "/" {
            self.style = self.outer.pop()?;
        } else {
            let inner = with_tag(self.style, tag);
            // Only what was clearly meant as a tag is an error. Text such as `a <b> c` is not.
            if inner.is_none()
                && ["fg=", "bg=", "options="]
                    .iter()
                    .any(|prefix| tag.starts_with(prefix))
            {
                self.error
                    .get_or_insert_with(|| MarkupError::Tag(tag.into()));
            }
            let inner = inner?;
            self.outer.push(std::mem::replace(&mut self.style, inner));
        }
        self.base_color = None;
        Some(tag.len() + 2)
    }

    fn apply_sequence(&mut self, codes: &str) -> Option<()> {
        if !codes.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b';')) {
            return None;
        }
        let number = |code: &str| match code {
            "" => 0,
            _ => code.parse().unwrap_or(u32::MAX),
        };
        let changed = with_codes(self.style, self.base_color, codes.split(';').map(number));
        if changed.is_none() {
            self.error
                .get_or_insert_with(|| MarkupError::Sequence(codes.into()));
        }
        (self.style, self.base_color) = changed?;
        Some(())
    }
}

fn with_tag(mut style: CellStyle, tag: &str) -> Option<CellStyle> {
    let settings = match tag {
        "info" => "fg=green",
        "comment" => "fg=yellow",
        "error" => "fg=white;bg=red",
        "question" => "fg=black;bg=cyan",
        _ => tag,
    };
    for setting in settings.split(';') {
        match setting.split_once('=')? {
            ("fg", color) => style.foreground = CellColor::parse(color)?,
            ("bg", color) => style.background = Some(CellColor::parse(color)?),
            ("options", options) => {
                for option in options.split(',') {
                    style.modifiers |= MODIFIERS.iter().find(|known| known.1 == option)?.0;
                }
            }
            _ => return None,
        }
    }
    Some(style)
}

fn with_codes(
    mut style: CellStyle,
    mut base_color: Option<u8>,
    mut codes: impl Iterator<Item = u32>,
) -> Option<(CellStyle, Option<u8>)> {
    while let Some(code) = codes.next() {
        let index = (code % 10) as u8;
        match code {
            0 => (style, base_color) = Default::default(),
            30..=37 => base_color = Some(index),
            38 => {
                style.foreground = extended_color(&mut codes)?;
                base_color = None;
            }
            39 => {
                style.foreground = CellColor::Default;
                base_color = None;
            }
            90..=97 => {
                style.foreground = CellColor::Indexed(8 + index);
                base_color = None;
            }
            40..=47 => style.background = Some(CellColor::Indexed(index)),
            48 => style.background = Some(extended_color(&mut codes)?),
            49 => style.background = None,
            100..=107 => style.background = Some(CellColor::Indexed(8 + index)),
            _ => {
                for (modifier, _, on, off) in MODIFIERS {
                    if code == on || code == off {
                        style.modifiers.set(modifier, code == on);
                    }
                }
            }
        }
    }
    if let Some(index) = base_color {
        let is_bright = style.modifiers.contains(Modifier::BOLD);
        style.foreground = CellColor::Indexed(index + 8 * u8::from(is_bright));
    }
    Some((style, base_color))
}

fn extended_color(codes: &mut impl Iterator<Item = u32>) -> Option<CellColor> {
    let mut next = || u8::try_from(codes.next()?).ok();
    match next()? {
        5 => Some(CellColor::Indexed(next()?)),
        2 => Some(CellColor::Rgb([next()?, next()?, next()?])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::{Cell, StyledText};

    fn plain(markup: &str) -> String {
        let text = StyledText::parse(markup);
        text.rows().flatten().map(Cell::symbol).collect()
    }

    #[test]
    fn tags_nest() {
        let text = StyledText::parse("<fg=red>a<bg=#010203>b</>c</>d");
        let styles: Vec<_> = text.rows().flatten().map(|cell| cell.style).collect();
        let red = CellStyle::colored(CellColor::Indexed(1));
        let on_dark = red.on(CellColor::Rgb([1, 2, 3]));
        assert_eq!(styles, [red, on_dark, red, CellStyle::default()]);
    }

    #[test]
    fn sequences_and_presets_mean_what_tags_do() {
        for (text, tags) in [
            ("\x1b[31;104ma\x1b[mb", "<fg=red;bg=bright-blue>a</>b"),
            ("\x1b[38;2;0;0;255ma\x1b[39mb", "<fg=#0000ff>a</>b"),
            ("\x1b[48;5;0ma\x1b[49;5mb", "<bg=black>a</>b"),
            (
                "\x1b[32m\x1b[1ma\x1b[22mb",
                "<fg=bright-green;options=bold>a</><fg=green>b",
            ),
            (
                "\x1b[3;4ma\x1b[23mb",
                "<options=underline><options=italic>a</>b",
            ),
            ("<error>a</><info>b", "<fg=white;bg=red>a</><fg=green>b"),
        ] {
            assert_eq!(StyledText::parse(text), StyledText::parse(tags), "{text:?}");
        }
    }

    #[test]
    fn a_malformed_colour_is_an_error_and_stays_text() {
        for codes in ["38", "38;5", "48;5;256", "38;2;1;2", "38;9;1"] {
            let markup = format!("\x1b[{codes}mx");
            assert_eq!(
                StyledText::check(&markup),
                Err(MarkupError::Sequence(codes.into()))
            );
            assert_eq!(plain(&markup), format!("\u{FFFD}[{codes}mx"));
        }
    }

    #[test]
    fn what_is_no_tag_stays_text() {
        for text in ["a < b > c", "<fg=mauve>x", "</>", "<", "<<>>"] {
            assert_eq!(plain(text), text);
        }
        assert_eq!(plain("<<fg=red>x</>"), "<x");
    }

    #[test]
    fn no_text_yields_a_control_character() {
        let pieces = [
            "<", ">", "/", "fg=red", "\x1b", "[", "2J", "31m", "\u{9b}", "\r", "\u{301}", "界",
            "\0",
        ];
        let mut random = glyphstage_core::Random::new(2);
        let random = random.stream("markup");
        for _ in 0..2000 {
            let text: String = (0..12)
                .map(|_| pieces[random.random_range(0..pieces.len())])
                .collect();
            assert!(!plain(&text).contains(char::is_control), "{text:?}");
        }
    }
}
