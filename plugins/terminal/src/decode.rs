//! Reads what a terminal sends.
//!
//! Crossterm's reader will not do: it waits for an answer about the kitty protocol, hides where a
//! key is on the keyboard, and cannot say which keys arrived in one burst.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use glyphstage_input::{DeviceEvent, Keystroke, WHEEL_NOTCH};

use crate::keys::{KeyPhase, KeyReport, key_of_code, key_of_sequence};

const ESCAPE: u8 = 0x1b;
/// After this long, an escape character on its own was the Escape key.
const ESCAPE_WAIT: Duration = Duration::from_millis(10);
/// After this long, the rest of a sequence or of a paste is not coming.
const SEQUENCE_WAIT: Duration = Duration::from_millis(500);
const MAX_SEQUENCE: usize = 128;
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
    Event(DeviceEvent),
}

enum Token {
    Character(char),
    /// The parameters and the last byte of an escape sequence.
    Sequence(String, u8),
    Junk,
}

#[derive(Default)]
pub(crate) struct Decoder {
    pending: Vec<u8>,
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
        self.pending.extend_from_slice(bytes);

        let mut tokens = Vec::new();
        let mut rest = &self.pending[..];
        while let Some((token, length)) = next_token(rest) {
            tokens.push(token);
            rest = &rest[length..];
        }
        self.pending.drain(..self.pending.len() - rest.len());
        let characters = tokens
            .iter()
            .filter(|token| matches!(token, Token::Character(_)));
        self.in_burst |= characters.count() > MAX_TYPED_AT_ONCE;

        for token in tokens {
            match token {
                // Ctrl-C must get through a flood of keys, but means nothing inside a marked paste.
                Token::Character(c) if self.in_paste || (self.in_burst && c != '\x03') => {
                    push_text(&mut reports, c);
                }
                Token::Character(c) => reports.push(Report::Key(KeyReport::from_char(c))),
                Token::Sequence(number, b'~') if number == "200" || number == "201" => {
                    self.in_paste = number == "200";
                    self.in_burst = false;
                }
                Token::Sequence(parameters, last) if !self.in_paste => {
                    decode_sequence(&parameters, last, &mut reports);
                }
                Token::Sequence(..) | Token::Junk => {}
            }
        }
        reports
    }

    /// Resolves input that has stayed incomplete for too long: a lone escape character is the
    /// Escape key, and an unfinished sequence is dropped.
    pub(crate) fn flush_timed_out(&mut self, now: Instant) -> Vec<Report> {
        let silence = self
            .last_read
            .map_or(Duration::ZERO, |last| now.saturating_duration_since(last));
        if self.pending == [ESCAPE] && !self.in_paste && silence >= ESCAPE_WAIT {
            self.pending.clear();
            return vec![Report::Key(KeyReport::press(Keystroke::key(
                KeyCode::Escape,
            )))];
        }
        if silence >= SEQUENCE_WAIT {
            self.pending.clear();
            self.in_paste = false;
        }
        Vec::new()
    }
}

fn push_text(reports: &mut Vec<Report>, character: char) {
    match reports.last_mut() {
        Some(Report::Event(DeviceEvent::Text(text))) => text.push(character),
        _ => reports.push(Report::Event(DeviceEvent::Text(character.into()))),
    }
}

/// The first token and its length, or `None` if more bytes are needed.
fn next_token(bytes: &[u8]) -> Option<(Token, usize)> {
    match bytes {
        [] | [ESCAPE] => None,
        [ESCAPE, b'[' | b'O', body @ ..] => {
            let length = body
                .iter()
                .take(MAX_SEQUENCE)
                .take_while(|byte| (0x20..0x40).contains(*byte))
                .count();
            let parameters = String::from_utf8_lossy(&body[..length]).into_owned();
            Some(match *body.get(length)? {
                last @ 0x40..0x7f => (Token::Sequence(parameters, last), length + 3),
                _ => (Token::Junk, length + 2),
            })
        }
        _ => {
            let start = &bytes[..bytes.len().min(4)];
            match start.utf8_chunks().next()?.valid().chars().next() {
                Some(character) => Some((Token::Character(character), character.len_utf8())),
                None => str::from_utf8(start)
                    .err()?
                    .error_len()
                    .map(|length| (Token::Junk, length)),
            }
        }
    }
}

fn decode_sequence(parameters: &str, last: u8, reports: &mut Vec<Report>) {
    let number = |field: usize, part: usize| -> Option<u32> {
        let field = parameters
            .trim_start_matches(['<', '?'])
            .split(';')
            .nth(field)?;
        field.split(':').nth(part)?.parse().ok()
    };
    match (parameters.bytes().next(), last) {
        (Some(b'?'), b'u') => {
            const EVENT_TYPES: u32 = 2;
            if number(0, 0).is_some_and(|flags| flags & EVENT_TYPES != 0) {
                reports.push(Report::ReportsReleases);
            }
        }
        (Some(b'<'), b'M' | b'm') => {
            if let (Some(code), Some(column), Some(row)) =
                (number(0, 0), number(1, 0), number(2, 0))
            {
                reports.push(Report::Pointer(
                    uvec2(column, row).as_ivec2().saturating_sub(IVec2::ONE),
                ));
                reports.extend(mouse_event(code, last == b'M').map(Report::Event));
            }
        }
        (None, b'O') => reports.push(Report::Event(DeviceEvent::FocusLost)),
        (None | Some(b'0'..=b'9'), _) => {
            let phase = match number(1, 1) {
                Some(2) => KeyPhase::Repeat,
                Some(3) => KeyPhase::Release,
                _ => KeyPhase::Press,
            };
            // Only the kitty protocol sends an event type.
            if number(1, 1).is_some() {
                reports.push(Report::ReportsReleases);
            }
            let modifiers = number(1, 0).unwrap_or(1).saturating_sub(1);
            let stroke = match last {
                b'u' => kitty_stroke(number, modifiers),
                _ => key_of_sequence(number(0, 0).unwrap_or(1), last).map(Keystroke::key),
            };
            if let Some(stroke) = stroke {
                reports.push(Report::Key(KeyReport {
                    stroke,
                    phase,
                    shift_held: modifiers & 1 != 0 || last == b'Z',
                    control_held: modifiers & 4 != 0,
                }));
            }
        }
        _ => {}
    }
}

fn mouse_event(code: u32, is_down: bool) -> Option<DeviceEvent> {
    const MODIFIERS: u32 = 0b1_1100;
    let wheel = |direction: Vec2| Some(DeviceEvent::Wheel(direction * WHEEL_NOTCH));
    let button = match code & !MODIFIERS {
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
fn kitty_stroke(number: impl Fn(usize, usize) -> Option<u32>, modifiers: u32) -> Option<Keystroke> {
    let code = number(0, 0)?;
    let text = number(2, 0)
        .and_then(char::from_u32)
        .filter(|c| !c.is_control());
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
    use glyphstage_core::Random;
    use rand::RngExt;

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
    fn noise_never_piles_up() {
        let mut random = Random::new(9);
        let random = random.stream("noise");
        let alphabet = b"\x1b\x1b[[O<?;;::0123456789uM~A\xc3\xa9\xff\x00";
        let (mut decoder, now) = (Decoder::default(), Instant::now());
        for _ in 0..5000 {
            let bytes: Vec<_> = (0..20)
                .map(|_| alphabet[random.random_range(0..alphabet.len())])
                .collect();
            decoder.feed(&bytes, now);
            assert!(decoder.pending.len() <= MAX_SEQUENCE + 2);
        }
    }
}
