//! Reads what a terminal sends.
//!
//! Crossterm's reader will not do: it waits for an answer about the kitty protocol, hides where a
//! key is on the keyboard, and cannot say which keys arrived in one burst.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use glyphstage_input::{DeviceEvent, Keystroke, WHEEL_NOTCH};

use crate::keys::{KeyPhase, KeyReport, key_of_code, key_of_sequence, key_of_shifted};
use crate::tokens::{Token, Tokenizer};

/// After this long, an escape character on its own was the Escape key. A network can split a sequence.
const ESCAPE_WAIT: Duration = Duration::from_millis(100);
/// After this long, the rest of a sequence or of a paste is not coming.
const SEQUENCE_WAIT: Duration = Duration::from_millis(500);
const MOUSE_MODIFIERS: u32 = 0b1_1100;
/// More characters than this in one read are taken for a paste that the terminal did not mark.
const MAX_TYPED_AT_ONCE: usize = 32;
/// A read that follows an unmarked paste within this time is part of the paste.
const PASTE_TAIL: Duration = Duration::from_millis(30);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Report {
    Key(KeyReport),
    /// The terminal speaks the kitty protocol.
    ReportsReleases,
    /// The pointer is on this cell of the terminal.
    Pointer(IVec2),
    /// The terminal has the focus, or has lost it.
    Focus(bool),
    Event(DeviceEvent),
}

#[derive(Default)]
pub(crate) struct Decoder {
    tokenizer: Tokenizer,
    /// Whether every key comes as a sequence, so that a plain character is composed text.
    has_only_sequences: bool,
    last_read: Option<Instant>,
    /// Whether the decoder is between the markers of a bracketed paste.
    in_paste: bool,
    /// Whether the decoder is in an unmarked paste.
    in_burst: bool,
}

impl Decoder {
    pub(crate) fn feed(&mut self, bytes: &[u8], at: Instant) -> Vec<Report> {
        let mut reports = self.flush_timed_out(at);
        self.in_burst &= self.last_read.is_some_and(|last| at - last < PASTE_TAIL);
        self.last_read = Some(at);
        let tokens = self.tokenizer.feed(bytes);
        let characters = tokens
            .iter()
            .filter(|token| matches!(token, Token::Character(_)));
        self.in_burst |= characters.count() > MAX_TYPED_AT_ONCE;
        for token in tokens {
            self.decode(token, &mut reports);
        }
        reports
    }

    /// Resolves input that has stayed incomplete for too long: a lone escape character is the
    /// Escape key, and an unfinished sequence is dropped.
    pub(crate) fn flush_timed_out(&mut self, now: Instant) -> Vec<Report> {
        let silence = self
            .last_read
            .map_or(Duration::ZERO, |last| now.saturating_duration_since(last));
        let may_be_key =
            self.tokenizer.is_at_escape() && !self.in_paste && !self.has_only_sequences;
        let mut reports = Vec::new();
        if silence
            >= if may_be_key {
                ESCAPE_WAIT
            } else {
                SEQUENCE_WAIT
            }
        {
            for token in self.tokenizer.flush().into_iter().filter(|_| may_be_key) {
                self.in_burst = false;
                self.decode(token, &mut reports);
            }
            self.in_paste = false;
        }
        reports
    }

    fn decode(&mut self, token: Token, reports: &mut Vec<Report>) {
        match token {
            // Ctrl-C must get through a flood of keys, but means nothing inside a marked paste.
            Token::Character(c) if self.in_paste || (self.in_burst && c != '\x03') => {
                push_text(reports, c);
            }
            Token::Character(c) if self.has_only_sequences && !c.is_control() => {
                push_text(reports, c);
            }
            Token::Character(c) => reports.push(Report::Key(KeyReport::from_char(c))),
            Token::Sequence(number, b'~') if number == "200" || number == "201" => {
                self.in_paste = number == "200";
                self.in_burst = false;
            }
            _ if self.in_paste => {}
            Token::Sequence(flags, b'u') if flags.starts_with('?') => {
                const EVENT_TYPES: u32 = 2;
                const ALL_KEYS: u32 = 8;
                let flags: u32 = flags[1..].parse().unwrap_or(0);
                self.has_only_sequences = flags & ALL_KEYS != 0;
                reports.extend((flags & EVENT_TYPES != 0).then_some(Report::ReportsReleases));
            }
            Token::Sequence(parameters, last) => decode_sequence(&parameters, last, reports),
            Token::Shifted(last) => {
                let key = key_of_shifted(last).map(Keystroke::key);
                reports.extend(key.map(|key| Report::Key(KeyReport::press(key))));
            }
            Token::OldMouse(report) => {
                const RELEASE: u32 = 3;
                let [code, column, row] = report.map(|byte| u32::from(byte.saturating_sub(32)));
                push_mouse(uvec2(column, row), code, true, reports);
                // The report does not say which button has come up.
                if code & !MOUSE_MODIFIERS == RELEASE {
                    reports.extend(
                        (0..RELEASE)
                            .filter_map(|button| mouse_event(button, false))
                            .map(Report::Event),
                    );
                }
            }
        }
    }
}

fn push_text(reports: &mut Vec<Report>, character: char) {
    match reports.last_mut() {
        Some(Report::Event(DeviceEvent::Text(text))) => text.push(character),
        _ => reports.push(Report::Event(DeviceEvent::Text(character.into()))),
    }
}

fn decode_sequence(parameters: &str, last: u8, reports: &mut Vec<Report>) {
    let (is_mouse, numbers) = parameters
        .strip_prefix('<')
        .map_or((false, parameters), |rest| (true, rest));
    // A private marker or an intermediate byte makes it an answer to some query, and no key.
    if !numbers
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b';' | b':'))
    {
        return;
    }
    let fields: Vec<Vec<Option<u32>>> = (numbers.split(';'))
        .map(|field| field.split(':').map(|part| part.parse().ok()).collect())
        .collect();
    let number = |field: usize, part: usize| *fields.get(field)?.get(part)?;
    match (is_mouse, last) {
        (true, b'M' | b'm') => {
            if let (Some(code), Some(column), Some(row)) =
                (number(0, 0), number(1, 0), number(2, 0))
            {
                push_mouse(uvec2(column, row), code, last == b'M', reports);
            }
        }
        (true, _) => {}
        (false, b'I' | b'O') if numbers.is_empty() => reports.push(Report::Focus(last == b'I')),
        (false, _) => {
            let phase = match number(1, 1) {
                Some(2) => KeyPhase::Repeat,
                Some(3) => KeyPhase::Release,
                _ => KeyPhase::Press,
            };
            let modifiers = number(1, 0).unwrap_or(1).saturating_sub(1);
            let codes = fields.get(2).into_iter().flatten().filter(|_| last == b'u');
            let text: String = codes
                .filter_map(|&code| char::from_u32(code?))
                .filter(|c| !c.is_control())
                .collect();
            let stroke = match last {
                b'u' => kitty_stroke(number, modifiers, text.parse().ok()),
                _ if fields.len() > 2 => None,
                _ => key_of_sequence(number(0, 0).unwrap_or(1), last).map(Keystroke::key),
            };
            // Only the kitty protocol sends an event type.
            if stroke.is_some() && number(1, 1).is_some() {
                reports.push(Report::ReportsReleases);
            }
            let is_own_text = !text.is_empty() && (stroke.is_none() || text.chars().count() > 1);
            reports.extend(stroke.map(|stroke| {
                Report::Key(KeyReport {
                    stroke,
                    phase,
                    shift_held: modifiers & 1 != 0 || last == b'Z',
                    control_held: modifiers & 4 != 0,
                    // With Alt or Super a key is a shortcut, unless it has text all the same.
                    types: !is_own_text && (modifiers & 0b1010 == 0 || !text.is_empty()),
                })
            }));
            if is_own_text && phase != KeyPhase::Release {
                reports.push(Report::Event(DeviceEvent::Text(text)));
            }
        }
    }
}

/// `cell` is counted from 1.
fn push_mouse(cell: UVec2, code: u32, is_down: bool, reports: &mut Vec<Report>) {
    reports.push(Report::Pointer(cell.as_ivec2().saturating_sub(IVec2::ONE)));
    reports.extend(mouse_event(code, is_down).map(Report::Event));
}

fn mouse_event(code: u32, is_down: bool) -> Option<DeviceEvent> {
    let wheel = |direction: Vec2| Some(DeviceEvent::Wheel(direction * WHEEL_NOTCH));
    let button = match code & !MOUSE_MODIFIERS {
        0 => MouseButton::Left,
        1 => MouseButton::Middle,
        2 => MouseButton::Right,
        64 => return wheel(Vec2::NEG_Y),
        65 => return wheel(Vec2::Y),
        66 => return wheel(Vec2::NEG_X),
        67 => return wheel(Vec2::X),
        128 => MouseButton::Back,
        129 => MouseButton::Forward,
        _ => return None,
    };
    Some(if is_down {
        DeviceEvent::MouseDown(button)
    } else {
        DeviceEvent::MouseUp(button)
    })
}

/// Reads `code:shifted:base;modifiers:event;text`, where `base` is the key on a US keyboard.
fn kitty_stroke(
    number: impl Fn(usize, usize) -> Option<u32>,
    modifiers: u32,
    text: Option<char>,
) -> Option<Keystroke> {
    let code = number(0, 0)?;
    if let Some(key) = key_of_code(code) {
        return Some(Keystroke {
            key: Some(key),
            character: text,
        });
    }
    let plain = char::from_u32(code)
        .filter(|c| !c.is_control() && !('\u{E000}'..='\u{F8FF}').contains(c))?;
    let shifted = number(0, 1)
        .and_then(char::from_u32)
        .unwrap_or(plain.to_ascii_uppercase());
    let base = number(0, 2).and_then(char::from_u32).unwrap_or(plain);
    Some(Keystroke {
        key: Keystroke::typing(base).key,
        character: text.or(Some(if modifiers & 1 == 0 { plain } else { shifted })),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> Vec<Report> {
        Decoder::default().feed(bytes, Instant::now())
    }

    fn press(stroke: Keystroke) -> Report {
        Report::Key(KeyReport::press(stroke))
    }

    #[test]
    fn reads_may_split_anywhere() {
        let bytes = "d\x1b[A\x1bOP\x1b[<0;5;3Mé\x1b[100;1:3u\x1b[O".as_bytes();
        let whole = decode(bytes);
        assert_eq!(whole.len(), 9);
        for split in 1..bytes.len() {
            let (mut decoder, now) = (Decoder::default(), Instant::now());
            assert_eq!(
                [
                    decoder.feed(&bytes[..split], now),
                    decoder.feed(&bytes[split..], now)
                ]
                .concat(),
                whole
            );
        }
    }

    #[test]
    fn kitty_gives_the_place_and_the_character() {
        let azerty_z = Keystroke {
            key: Some(KeyCode::KeyW),
            character: Some('z'),
        };
        assert_eq!(decode(b"\x1b[122::119;;122u"), [press(azerty_z)]);
        assert_eq!(
            decode(b"\x1b[46:62;2u"),
            [Report::Key(KeyReport {
                shift_held: true,
                ..KeyReport::from_char('>')
            })]
        );
        assert_eq!(decode(b"\x1b[?31u"), [Report::ReportsReleases]);
    }

    #[test]
    fn the_wheel_and_shift_tab_are_understood() {
        let down = Report::Event(DeviceEvent::Wheel(vec2(0.0, WHEEL_NOTCH)));
        assert_eq!(
            decode(b"\x1b[<65;5;3M"),
            [Report::Pointer(ivec2(4, 2)), down]
        );
        let back_tab = KeyReport {
            shift_held: true,
            ..KeyReport::from_char('\t')
        };
        assert_eq!(decode(b"\x1b[Z"), [Report::Key(back_tab)]);
    }

    #[test]
    fn a_lone_escape_is_the_key_after_a_short_wait() {
        let (mut decoder, now) = (Decoder::default(), Instant::now());
        assert_eq!(decoder.feed(b"\x1b", now), []);
        assert_eq!(
            decoder.flush_timed_out(now + ESCAPE_WAIT),
            [press(Keystroke::key(KeyCode::Escape))]
        );
    }

    #[test]
    fn a_paste_is_text_whether_or_not_it_is_marked() {
        let text = |text: &str| Report::Event(DeviceEvent::Text(text.into()));
        assert_eq!(
            decode(b"\x1b[200~a\x1b[Ab\x1b[201~d"),
            [text("ab"), press(Keystroke::typing('d'))]
        );
        let long = "wasd ".repeat(20);
        assert_eq!(decode(long.as_bytes()), [text(&long)]);
    }

    #[test]
    fn what_is_not_known_is_dropped_whole_wherever_a_read_ends() {
        let long = format!("\x1b[{}A", "1;".repeat(400));
        for junk in [
            "\x1b[?62;4c",
            "\x1b[>1;10;0c",
            "\x1b[12;1R",
            "\x1b[1;5R",
            "\x1b[8;24;80t",
            "\x1b[?2026;2$y",
            "\x1b[2$",
            "\x1b[5A",
            "\x1b]11;rgb:dddd/aaaa/0000\x1b\\",
            "\x1b]10;was\x07",
            "\x1bP>|XTerm(379)\x1b\\",
            "\x1b_Gi=1;OK\x1b\\",
            &long,
        ] {
            let bytes = [junk, "d"].concat().into_bytes();
            for split in 0..bytes.len() {
                let (mut decoder, now) = (Decoder::default(), Instant::now());
                let reports = [
                    decoder.feed(&bytes[..split], now),
                    decoder.feed(&bytes[split..], now + ESCAPE_WAIT / 2),
                ];
                assert_eq!(
                    reports.concat(),
                    [press(Keystroke::typing('d'))],
                    "{junk:?} at {split}"
                );
            }
        }
        for with_alt in [
            "\x1bw",
            "\x1bж",
            "\x1b\r",
            "\x1b\x7f",
            "\x1b\x1b[A",
            "\x1b(B",
        ] {
            assert_eq!(
                decode([with_alt, "d"].concat().as_bytes()),
                [press(Keystroke::typing('d'))],
                "{with_alt:?}"
            );
        }
    }

    #[test]
    fn escape_and_then_a_letter_are_two_keys() {
        let (mut decoder, now) = (Decoder::default(), Instant::now());
        decoder.feed(b"\x1b", now);
        assert_eq!(
            decoder.feed(b"d", now),
            [Keystroke::key(KeyCode::Escape), Keystroke::typing('d')].map(press)
        );
    }

    #[test]
    fn the_linux_console_and_old_mouse_reports_are_understood() {
        assert_eq!(
            decode(b"\x1b[[A\x1b[[E\x1bOR"),
            [KeyCode::F1, KeyCode::F5, KeyCode::F3]
                .map(Keystroke::key)
                .map(press)
        );
        let down = Report::Event(DeviceEvent::MouseDown(MouseButton::Left));
        assert_eq!(
            decode(b"\x1b[M d\xc8"),
            [Report::Pointer(ivec2(67, 167)), down]
        );
    }

    #[test]
    fn under_kitty_composed_text_is_text_and_no_key() {
        for bytes in ["wé", "\x1b[0;;119:233u"] {
            let reports = decode(["\x1b[?31u", bytes].concat().as_bytes());
            assert_eq!(
                reports[1..],
                [Report::Event(DeviceEvent::Text("wé".into()))]
            );
        }
    }

    #[test]
    fn a_letter_of_another_script_is_known_by_its_place() {
        for (letter, key) in [
            ('ц', KeyCode::KeyW),
            ('В', KeyCode::KeyD),
            ('і', KeyCode::KeyS),
            ('α', KeyCode::KeyA),
        ] {
            assert_eq!(
                KeyReport::from_char(letter).stroke,
                Keystroke {
                    key: Some(key),
                    character: Some(letter)
                }
            );
        }
    }
}
