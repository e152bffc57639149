//! Cuts what a terminal sends into characters and sequences, by the grammar of ECMA-48.

use std::mem::take;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 7;
/// No key's sequence is longer, so one that is longer is dropped.
const MAX_SEQUENCE: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Character(char),
    /// The parameters and the last byte of a control sequence.
    Sequence(String, u8),
    /// The last byte of `ESC O`, which is how some modes send arrows and function keys.
    Shifted(u8),
    /// The three bytes of an old mouse report.
    OldMouse([u8; 3]),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Ground,
    /// Within a character of several bytes.
    Character,
    Escape,
    /// After two escapes in one read: two keys, or Alt with a sequence.
    SecondEscape,
    /// After an escape and an intermediate byte.
    Intermediate,
    Sequence,
    Shifted,
    /// After `ESC [ [`, with which the Linux console begins F1 to F5.
    ConsoleKey,
    OldMouse,
    /// Within a control string, such as the answer to a query.
    String,
    StringEscape,
}

#[derive(Default)]
pub(crate) struct Tokenizer {
    state: State,
    bytes: Vec<u8>,
    /// Whether the token under way is a key with Alt, which stands for no key of the game's.
    has_alt: bool,
}

impl Tokenizer {
    /// Takes the bytes of one read.
    pub(crate) fn feed(&mut self, read: &[u8]) -> Vec<Token> {
        let mut tokens = Vec::new();
        for (index, &byte) in read.iter().enumerate() {
            self.advance(byte, [index == 0, index + 1 == read.len()], &mut tokens);
        }
        tokens
    }

    /// Whether all that is under way is one or two escapes, which may be presses of that key.
    pub(crate) fn is_at_escape(&self) -> bool {
        matches!(self.state, State::Escape | State::SecondEscape)
    }

    /// Ends what is under way, since no more of it is coming.
    pub(crate) fn flush(&mut self) -> Vec<Token> {
        let presses =
            usize::from(self.is_at_escape()) + usize::from(self.state == State::SecondEscape);
        *self = Self::default();
        (0..presses).map(|_| escape_key()).collect()
    }

    fn end(&mut self, token: Option<Token>, tokens: &mut Vec<Token>) {
        tokens.extend(token.filter(|_| !self.has_alt));
        self.bytes.clear();
        (self.state, self.has_alt) = (State::Ground, false);
    }

    /// `edges` says whether the byte is the first of its read, and whether it is the last.
    fn advance(&mut self, byte: u8, edges: [bool; 2], tokens: &mut Vec<Token>) {
        match (self.state, byte) {
            (State::Ground, ESCAPE) => self.state = State::Escape,
            (State::Ground, _) | (State::Character, 0x80..0xc0) => {
                self.add_to_character(byte, tokens);
            }

            (State::Escape | State::SecondEscape, b'[' | b'O') => {
                self.has_alt = self.state == State::SecondEscape;
                self.state = if byte == b'[' {
                    State::Sequence
                } else {
                    State::Shifted
                };
            }
            (State::SecondEscape, _) => {
                tokens.push(escape_key());
                self.state = State::Escape;
                self.advance(byte, edges, tokens);
            }
            (State::Escape, b']' | b'P' | b'X' | b'^' | b'_') if !edges[1] => {
                self.state = State::String;
            }
            // A terminal writes Alt with its key at once, so an escape that came alone was a key.
            (State::Escape, _) if edges[0] || byte == 3 => {
                self.end(Some(escape_key()), tokens);
                self.advance(byte, edges, tokens);
            }
            (State::Escape, ESCAPE) => self.state = State::SecondEscape,
            (State::Escape, b']' | b'P' | b'X' | b'^' | b'_') => self.state = State::String,
            (State::Escape | State::Intermediate, 0x20..0x30) if !edges[1] => {
                self.state = State::Intermediate;
            }
            (State::Escape, _) => {
                self.has_alt = true;
                self.add_to_character(byte, tokens);
            }

            (State::Sequence, b'[') if self.bytes.is_empty() => self.state = State::ConsoleKey,
            (State::Sequence, b'M') if self.bytes.is_empty() => self.state = State::OldMouse,
            // rxvt ends a key that has Shift with what is otherwise an intermediate byte.
            (State::Sequence, b'$') if self.bytes.iter().all(u8::is_ascii_digit) => {
                self.end(None, tokens);
            }
            (State::Sequence | State::Shifted, 0x20..0x40) => {
                self.bytes
                    .extend((self.bytes.len() < MAX_SEQUENCE).then_some(byte));
            }
            (State::Sequence, 0x40..0x7f) => {
                let parameters = String::from_utf8(take(&mut self.bytes)).ok();
                let token = parameters
                    .filter(|it| it.len() < MAX_SEQUENCE)
                    .map(|it| Token::Sequence(it, byte));
                self.end(token, tokens);
            }
            (State::Shifted, 0x40..0x7f) => self.end(Some(Token::Shifted(byte)), tokens),
            (State::ConsoleKey, b'A'..=b'E') => self.end(
                Some(Token::Sequence((11 + byte - b'A').to_string(), b'~')),
                tokens,
            ),
            (State::OldMouse, _) => {
                self.bytes.push(byte);
                if let Ok(report) = self.bytes[..].try_into() {
                    self.end(Some(Token::OldMouse(report)), tokens);
                }
            }
            (State::Intermediate | State::ConsoleKey, 0x20..0x7f)
            | (State::String, BELL)
            | (State::StringEscape, b'\\') => {
                self.end(None, tokens);
            }

            (State::String, ESCAPE) => self.state = State::StringEscape,
            (State::String, 0x08..0x0e | 0x20..) => {}
            (State::StringEscape, _) => {
                self.state = State::Escape;
                self.advance(byte, edges, tokens);
            }
            // What was under way is broken off, and this byte begins something else.
            _ => {
                self.end(None, tokens);
                self.advance(byte, edges, tokens);
            }
        }
    }

    fn add_to_character(&mut self, byte: u8, tokens: &mut Vec<Token>) {
        self.bytes.push(byte);
        match str::from_utf8(&self.bytes) {
            Err(error) if error.error_len().is_none() => self.state = State::Character,
            text => {
                let character = text
                    .ok()
                    .and_then(|it| it.chars().next())
                    .filter(|it| it.is_ascii() || !it.is_control());
                self.end(character.map(Token::Character), tokens);
            }
        }
    }
}

fn escape_key() -> Token {
    Token::Character(ESCAPE.into())
}

#[cfg(test)]
mod tests {
    use glyphstage_core::Random;
    use rand::RngExt;

    use super::*;

    #[test]
    fn noise_never_piles_up_and_never_swallows_ctrl_c() {
        let mut random = Random::new(9);
        let random = random.stream("noise");
        let alphabet = b"\x1b\x1b[[]PO<?;;::0123456789uM~A$ \xc3\xa9\xff\x00";
        let mut tokenizer = Tokenizer::default();
        for _ in 0..5000 {
            let bytes: Vec<_> = (0..20)
                .map(|_| alphabet[random.random_range(0..alphabet.len())])
                .collect();
            tokenizer.feed(&bytes);
            assert!(tokenizer.bytes.len() <= MAX_SEQUENCE);
            if tokenizer.state != State::OldMouse {
                assert_eq!(
                    tokenizer.feed(b"\x03").last(),
                    Some(&Token::Character('\x03'))
                );
            }
        }
    }
}
