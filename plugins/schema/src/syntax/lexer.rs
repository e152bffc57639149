//! Splits RON into tokens.

use std::ops::Range;

use super::node::SyntaxValue;

pub(super) enum Token<'t> {
    /// One of `( ) [ ] { } , : # ! =`.
    Mark(u8),
    /// `..` or `..=`.
    Dots,
    Name(&'t str),
    Literal(SyntaxValue),
    /// Text that is no token, and why.
    Invalid(&'static str),
    End,
}

pub(super) struct Lexer<'t> {
    text: &'t str,
    offset: usize,
}

/// Letters and digits of any script, with the accents that combine with them.
fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '\u{300}'..='\u{36F}')
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200E}' | '\u{200F}')
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, offset: 0 }
    }

    /// The next token, and its bytes.
    pub(super) fn next(&mut self) -> (Token<'t>, Range<usize>) {
        if let Err(start) = self.skip_trivia() {
            return (
                Token::Invalid("this comment is not closed"),
                start..start + 2,
            );
        }
        let start = self.offset;
        let token = self.token().unwrap_or_else(Token::Invalid);
        (token, start..self.offset)
    }

    fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    fn byte(&self, ahead: usize) -> u8 {
        let byte = self.text.as_bytes().get(self.offset + ahead);
        byte.copied().unwrap_or(0)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        if is_there {
            self.offset += prefix.len();
        }
        is_there
    }

    fn take_char(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.offset += next.len_utf8();
        Some(next)
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let length = rest.find(|c| !keep(c)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Fails with the start of a block comment that never ends.
    fn skip_trivia(&mut self) -> Result<(), usize> {
        loop {
            match self.byte(0) {
                b' ' | b'\t'..=b'\r' => self.offset += 1,
                b'/' if self.byte(1) == b'/' => _ = self.take_while(|c| c != '\n'),
                b'/' if self.byte(1) == b'*' => self.skip_block_comment()?,
                0x80.. if !self.take_while(is_space).is_empty() => {}
                _ => return Ok(()),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<(), usize> {
        let (start, mut depth) = (self.offset, 0_usize);
        loop {
            if self.eat("/*") {
                depth += 1;
            } else if self.eat("*/") {
                depth -= 1;
            } else {
                self.take_char().ok_or(start)?;
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn token(&mut self) -> Result<Token<'t>, &'static str> {
        if self.offset == self.text.len() {
            return Ok(Token::End);
        }
        let value = match (self.byte(0), self.byte(1)) {
            (b'#', next) if next != b'!' => {
                self.take_while(|c| c != '\n');
                return Err("a comment begins with `//`");
            }
            (
                mark @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' | b'#' | b'!' | b'='),
                _,
            ) => {
                self.offset += 1;
                return Ok(Token::Mark(mark));
            }
            (b'.', b'.') => {
                self.offset += 2;
                self.eat("=");
                return Ok(Token::Dots);
            }
            (b'0'..=b'9' | b'+' | b'-' | b'.', _) => self.number()?,
            (b'"', _) => self.text()?,
            (b'\'', _) => SyntaxValue::Char(self.character()?),
            (b'b', b'\'') => self.byte_literal()?,
            (b'b', b'"') => {
                self.offset += 1;
                SyntaxValue::Bytes(self.quoted(b'"')?.into())
            }
            (b'b', b'r') if self.is_raw_text(2) => {
                self.offset += 1;
                SyntaxValue::Bytes(self.raw_text()?.as_bytes().into())
            }
            (b'r', _) if self.is_raw_text(1) => SyntaxValue::Text(self.raw_text()?.into()),
            _ => return self.word(),
        };
        Ok(Token::Literal(value))
    }

    fn word(&mut self) -> Result<Token<'t>, &'static str> {
        let is_raw = self.eat("r#");
        let word = self.take_while(|c| is_name_char(c) || (is_raw && matches!(c, '.' | '+' | '-')));
        if word.is_empty() {
            return Err(match self.take_char() {
                Some('“' | '”' | '‘' | '’') => "text needs straight double quotes",
                _ => "this character has no meaning here",
            });
        }
        Ok(Token::Name(word))
    }

    fn number(&mut self) -> Result<SyntaxValue, &'static str> {
        let start = self.offset;
        self.offset += 1;
        loop {
            let follows_exponent = matches!(self.text.as_bytes()[self.offset - 1], b'e' | b'E');
            match self.byte(0) {
                b'.' if self.byte(1) != b'.' => {}
                b'+' | b'-' if follows_exponent => {}
                byte if byte.is_ascii_alphanumeric() || byte == b'_' => {}
                _ => break,
            }
            self.offset += 1;
        }
        number(&self.text[start..self.offset]).ok_or("this is not a number")
    }

    fn text(&mut self) -> Result<SyntaxValue, &'static str> {
        let inside = &self.rest()[1..];
        // Most texts have no escape, and are copied in one step.
        let special = inside.bytes().position(|byte| matches!(byte, b'"' | b'\\'));
        if let Some(length) = special
            && inside.as_bytes()[length] == b'"'
        {
            self.offset += length + 2;
            return Ok(SyntaxValue::Text(inside[..length].into()));
        }
        let text = String::from_utf8(self.quoted(b'"')?);
        Ok(SyntaxValue::Text(
            text.or(Err("its escapes are not valid UTF-8"))?.into(),
        ))
    }

    fn character(&mut self) -> Result<char, &'static str> {
        const RULE: &str = "single quotes hold one character; text needs double quotes";
        if self.eat("'''") {
            return Ok('\'');
        }
        let text = String::from_utf8(self.quoted(b'\'')?).or(Err(RULE))?;
        text.parse().or(Err(RULE))
    }

    fn byte_literal(&mut self) -> Result<SyntaxValue, &'static str> {
        self.offset += 1;
        match self.quoted(b'\'')?[..] {
            [byte] => Ok(SyntaxValue::Whole {
                magnitude: byte.into(),
                is_negative: false,
            }),
            _ => Err("`b'…'` holds one byte"),
        }
    }

    /// The bytes between two quotes. A bad escape is reported only after the closing quote, so that
    /// the rest of the text is not taken for tokens.
    fn quoted(&mut self, quote: u8) -> Result<Vec<u8>, &'static str> {
        self.offset += 1;
        let (mut bytes, mut is_valid) = (Vec::new(), true);
        loop {
            bytes.extend(
                self.take_while(|c| c != '\\' && c != char::from(quote))
                    .bytes(),
            );
            match self.take_char() {
                None => return Err("this quote is not closed"),
                Some('\\') => is_valid &= self.escape(&mut bytes).is_some(),
                Some(_) if is_valid => return Ok(bytes),
                Some(_) => return Err(r"it has an unknown escape; a backslash is written `\\`"),
            }
        }
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Option<()> {
        let escaped = match self.take_char()? {
            same @ ('\'' | '"' | '\\') => same,
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            '\n' => {
                self.take_while(|c| matches!(c, ' ' | '\t' | '\n' | '\r'));
                return Some(());
            }
            'x' => {
                bytes.push(u8::from_str_radix(self.rest().get(..2)?, 16).ok()?);
                self.offset += 2;
                return Some(());
            }
            'u' if self.eat("{") => {
                let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16);
                self.eat("}").then_some(char::from_u32(code.ok()?)?)?
            }
            _ => return None,
        };
        bytes.extend(escaped.encode_utf8(&mut [0; 4]).bytes());
        Some(())
    }

    fn is_raw_text(&self, prefix: usize) -> bool {
        self.rest()[prefix..]
            .trim_start_matches('#')
            .starts_with('"')
    }

    fn raw_text(&mut self) -> Result<&'t str, &'static str> {
        self.offset += 1;
        let end = format!("\"{}", self.take_while(|c| c == '#'));
        let inside = &self.rest()[1..];
        let Some(length) = inside.find(&end) else {
            self.offset = self.text.len();
            return Err("this quote is not closed");
        };
        self.offset += 1 + length + end.len();
        Ok(&inside[..length])
    }
}

/// The value of a word that is no name: a boolean, `inf` or `NaN`.
pub(super) fn keyword(word: &str) -> Option<SyntaxValue> {
    match word {
        "true" => Some(SyntaxValue::Bool(true)),
        "false" => Some(SyntaxValue::Bool(false)),
        "inf" | "inff32" | "inff64" | "NaN" | "NaNf32" | "NaNf64" => number(word),
        _ => None,
    }
}

fn number(written: &str) -> Option<SyntaxValue> {
    const WHOLE_SUFFIXES: [&str; 10] = [
        "i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128",
    ];
    let plain;
    let written = if written.contains('_') {
        plain = written.replace('_', "");
        &plain
    } else {
        written
    };
    let unsigned = written.strip_prefix(['+', '-']).unwrap_or(written);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (16, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        _ => (10, unsigned),
    };
    let end = digits.find(|c: char| !c.is_digit(radix));
    let (digits, suffix) = digits.split_at(end.unwrap_or(digits.len()));
    if (suffix.is_empty() || WHOLE_SUFFIXES.contains(&suffix))
        && let Ok(magnitude) = u64::from_str_radix(digits, radix)
    {
        return Some(SyntaxValue::Whole {
            magnitude,
            is_negative: written.starts_with('-'),
        });
    }
    let decimal = written.strip_suffix("f32").or(written.strip_suffix("f64"));
    let decimal = decimal.unwrap_or(written);
    Some(SyntaxValue::Decimal(
        decimal.parse().ok()?,
        decimal.parse().ok()?,
    ))
}
