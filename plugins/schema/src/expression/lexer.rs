//! Splits an expression into tokens.

use std::ops::Range;

use glyphstage_core::Value;

/// Longer ones come first.
const SYMBOLS: [&str; 21] = [
    "==", "!=", "<=", ">=", "=>", "<", ">", "+", "-", "*", "/", "%", "(", ")", "[", "]", "{", "}",
    ",", ".", ":",
];
const KEYWORDS: [&str; 6] = ["and", "or", "not", "in", "if", "else"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'t> {
    Number(Value),
    Text(String),
    Name(&'t str),
    Tag(&'t str),
    /// Punctuation, an operator or a keyword.
    Symbol(&'static str),
    End,
}

/// The bytes at fault, and why.
pub(super) type Mistake = (Range<usize>, String);

/// Whether a character can be part of a name. Marks such as accents can.
fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || unicode_width::UnicodeWidthChar::width(c) == Some(0)
}

/// Whether an expression reads all of a text as one name.
pub(crate) fn is_name(text: &str) -> bool {
    matches!(token_at(text, 0), Ok((Token::Name(name), _)) if name == text)
}

/// The first token from an offset on, and its bytes.
pub(super) fn token_at(text: &str, offset: usize) -> Result<(Token<'_>, Range<usize>), Mistake> {
    let rest = text[offset..].trim_start();
    let start = text.len() - rest.len();
    let run =
        |from: &str, is_part: fn(char) -> bool| from.len() - from.trim_start_matches(is_part).len();
    let scanned = match rest.chars().next() {
        None => Ok((Token::End, 0)),
        Some(first) if first.is_ascii_digit() || starts_fraction(rest, &text[..start]) => {
            number(rest)
        }
        Some(quote @ ('\'' | '"')) => quoted(rest, quote),
        Some('#') => match run(&rest[1..], |c| is_in_name(c) || c == '-') {
            0 => Err((0..1, "a tag's name must follow `#`".into())),
            length => Ok((Token::Tag(&rest[1..=length]), length + 1)),
        },
        Some(first) if is_in_name(first) => {
            let word = &rest[..run(rest, is_in_name)];
            let token = match (word, KEYWORDS.iter().find(|keyword| **keyword == word)) {
                ("true", _) => Token::Number(true.into()),
                ("false", _) => Token::Number(false.into()),
                (_, Some(keyword)) => Token::Symbol(keyword),
                _ => Token::Name(word),
            };
            Ok((token, word.len()))
        }
        Some(first) => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            Some(symbol) => Ok((Token::Symbol(symbol), symbol.len())),
            None => Err((0..first.len_utf8(), stray(first))),
        },
    };
    match scanned {
        Ok((token, length)) => Ok((token, start..start + length)),
        Err((bytes, cause)) => Err((start + bytes.start..start + bytes.end, cause)),
    }
}

/// Tells `.5` from the `.0` of `bag.0`.
fn starts_fraction(rest: &str, before: &str) -> bool {
    let is_fraction =
        (rest.strip_prefix('.')).is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    is_fraction && !before.ends_with(|c| is_in_name(c) || c == ')' || c == ']')
}

fn stray(character: char) -> String {
    let advice = match character {
        '=' => "; equality is `==`",
        '&' => "; write `and`",
        '|' => "; write `or`",
        '!' => "; write `not`",
        '^' => "; write `pow(x, 2)`",
        '?' => "; write `a if condition else b`",
        '‘' | '’' | '“' | '”' => "; a text goes in straight quotes",
        _ => "",
    };
    format!("`{character}` has no meaning in an expression{advice}")
}

fn number(rest: &str) -> Result<(Token<'static>, usize), Mistake> {
    let is_part = |&(at, c): &(usize, char)| {
        is_in_name(c) || c == '.' || (matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']))
    };
    let length = (rest.char_indices().find(|it| !is_part(it))).map_or(rest.len(), |(at, _)| at);
    let digits = rest[..length].replace('_', "");
    let value = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let whole = digits.parse().map(Value::Whole);
        whole.or(Err("this is too large for a whole number"))
    } else {
        match digits.parse::<f64>() {
            Ok(decimal) if decimal.is_finite() => Ok(decimal.into()),
            Ok(_) => Err("this is too large for a decimal"),
            Err(_) => Err("this is not a number"),
        }
    };
    match value {
        Ok(value) => Ok((Token::Number(value), length)),
        Err(cause) => Err((0..length, cause.into())),
    }
}

fn quoted(rest: &str, quote: char) -> Result<(Token<'static>, usize), Mistake> {
    let (mut text, mut characters) = (String::new(), rest.char_indices().skip(1));
    while let Some((at, character)) = characters.next() {
        match character {
            _ if character == quote => return Ok((Token::Text(text), at + 1)),
            '\\' => text.push(match characters.next() {
                Some((_, 'n')) => '\n',
                Some((_, same @ ('\\' | '\'' | '"'))) => same,
                _ => return Err((at..at + 1, "this escape is unknown".into())),
            }),
            _ => text.push(character),
        }
    }
    Err((0..1, "this quote is not closed".into()))
}
