//! Bytes to text, and text to a terminal.

use super::error::FileError;

/// Decodes UTF-8, or whatever a byte-order mark says, with every line ending as LF.
pub fn decode_text(bytes: &[u8]) -> Result<String, FileError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let clean_lines = text.lines().take_while(|line| !line.contains('\u{FFFD}'));
        return Err(FileError::Encoding {
            line: clean_lines.count() + 1,
        });
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `text` with each control character other than a line feed replaced, so that it is safe to print.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// Markup that shows `text` literally, such as a player's name within a message.
pub fn escape_markup(text: &str) -> String {
    const OPENERS: [char; 3] = ['<', '{', '\x1b'];
    // An empty pair of tags after each opener keeps what follows from completing it.
    let breaker = |part: &str| {
        if part.ends_with(OPENERS) {
            "<info></>"
        } else {
            ""
        }
    };
    let parts = text.split_inclusive(OPENERS);
    parts.flat_map(|part| [part, breaker(part)]).collect()
}
