//! Reads and writes gettext's PO format.
//!
//! The PO libraries give no place for an error or an entry, which `check` needs.

use std::fmt::{self, Write};
use std::ops::Range;

use thiserror::Error;

const ESCAPES: [(char, char); 9] = [
    ('n', '\n'),
    ('t', '\t'),
    ('r', '\r'),
    ('"', '"'),
    ('\\', '\\'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('f', '\x0c'),
    ('v', '\x0b'),
];

/// What is wrong with a PO file.
#[derive(Debug, Error)]
#[error("line {line}: {cause}")]
pub struct PoError {
    line: usize,
    pub(super) bytes: Range<usize>,
    pub(super) cause: &'static str,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    /// Whole lines, each with its `#`.
    pub(super) comments: Vec<String>,
    pub(super) context: Option<String>,
    pub(super) id: String,
    pub(super) plural: Option<String>,
    /// One, or one for each plural form.
    pub(super) translations: Vec<String>,
    /// Whether it is commented out with `#~`, since the game no longer has its text.
    pub(super) is_obsolete: bool,
    /// The line of its first `msgstr`.
    pub(super) bytes: Range<usize>,
}

impl Entry {
    pub(super) fn is_header(&self) -> bool {
        self.id.is_empty() && self.context.is_none()
    }

    pub(super) fn is_fuzzy(&self) -> bool {
        let mut flags = self.comments.iter().filter_map(|it| it.strip_prefix("#,"));
        flags.any(|flags| flags.split(',').any(|flag| flag.trim() == "fuzzy"))
    }

    /// A field of the header.
    pub(super) fn field(&self, name: &str) -> Option<&str> {
        let mut lines = self.translations.first()?.lines();
        lines.find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
    }
}

/// The keyword that the next quoted line continues.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Stage {
    #[default]
    Comments,
    Context,
    Id,
    Plural,
    Translation,
}

#[derive(Default)]
struct Parser {
    entries: Vec<Entry>,
    entry: Entry,
    stage: Stage,
}

pub(super) fn parse(text: &str) -> Result<Vec<Entry>, PoError> {
    let (mut parser, mut start) = (Parser::default(), 0);
    let mut last = (0, 0..0);
    for (line, whole) in (1..).zip(text.split_inclusive('\n')) {
        let bytes = start..start + whole.trim_end().len();
        start += whole.len();
        if !whole.trim().is_empty() {
            last = (line, bytes.clone());
            parser
                .line(whole.trim(), bytes.clone())
                .map_err(|cause| PoError { line, bytes, cause })?;
        }
    }
    parser.end_entry();
    match (parser.stage, last) {
        (Stage::Comments, _) => Ok(parser.entries),
        (_, (line, bytes)) => Err(PoError {
            line,
            bytes,
            cause: "the last entry has no `msgstr`",
        }),
    }
}

impl Parser {
    fn end_entry(&mut self) {
        if self.stage == Stage::Translation {
            self.entries.push(std::mem::take(&mut self.entry));
            self.stage = Stage::Comments;
        }
    }

    fn line(&mut self, line: &str, bytes: Range<usize>) -> Result<(), &'static str> {
        let obsolete = line
            .strip_prefix("#~")
            .filter(|rest| !rest.starts_with('|'));
        let line = obsolete.map_or(line, str::trim_start);
        if line.starts_with('#') || line.is_empty() {
            self.end_entry();
            self.entry
                .comments
                .extend((!line.is_empty()).then(|| line.to_owned()));
            return Ok(());
        }
        let (keyword, quoted) = line.split_at(line.find('"').ok_or("expected a text in quotes")?);
        let keyword = keyword.trim_end();
        if matches!(keyword, "msgctxt" | "msgid") {
            self.end_entry();
        }
        let entry = &mut self.entry;
        let next_form = format!("msgstr[{}]", entry.translations.len());
        self.stage = match (keyword, self.stage) {
            ("", stage) if stage > Stage::Comments => stage,
            ("msgctxt", Stage::Comments) => Stage::Context,
            ("msgid", Stage::Comments | Stage::Context) => Stage::Id,
            ("msgid_plural", Stage::Id) => Stage::Plural,
            ("msgstr", Stage::Id) => Stage::Translation,
            _ if keyword == next_form && entry.plural.is_some() => Stage::Translation,
            _ => {
                return Err(
                    "expected `msgctxt`, `msgid`, `msgid_plural` and `msgstr`, in that order",
                );
            }
        };
        if keyword.starts_with("msgstr") {
            if entry.translations.is_empty() {
                (entry.bytes, entry.is_obsolete) = (bytes, obsolete.is_some());
            }
            entry.translations.push(String::new());
        }
        let text = match (self.stage, entry.translations.last_mut()) {
            (_, Some(translation)) => translation,
            (Stage::Context, _) => entry.context.get_or_insert_default(),
            (Stage::Plural, _) => entry.plural.get_or_insert_default(),
            _ => &mut entry.id,
        };
        unquote(quoted, text)
    }
}

fn unquote(quoted: &str, text: &mut String) -> Result<(), &'static str> {
    let mut characters = quoted[1..].chars();
    loop {
        match characters.next().ok_or("this text has no closing quote")? {
            '"' if characters.as_str().is_empty() => return Ok(()),
            '"' => return Err("a quote within a text must be written `\\\"`"),
            '\\' => {
                let letter = characters.next();
                let escape = ESCAPES.iter().find(|(own, _)| Some(*own) == letter);
                text.push(
                    escape
                        .ok_or("unknown escape; a backslash is written `\\\\`")?
                        .1,
                );
            }
            character => text.push(character),
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for comment in &self.comments {
            writeln!(f, "{comment}")?;
        }
        let prefix = if self.is_obsolete { "#~ " } else { "" };
        let mut write = |keyword: &str, text: &str| {
            write!(f, "{prefix}{keyword} \"")?;
            let has_rows = text.trim_end_matches('\n').contains('\n');
            for row in text.split_inclusive('\n') {
                if has_rows {
                    write!(f, "\"\n{prefix}\"")?;
                }
                for character in row.chars() {
                    match ESCAPES.iter().find(|(_, own)| *own == character) {
                        Some((letter, _)) => write!(f, "\\{letter}")?,
                        None => f.write_char(character)?,
                    }
                }
            }
            f.write_str("\"\n")
        };
        self.context
            .iter()
            .try_for_each(|it| write("msgctxt", it))?;
        write("msgid", &self.id)?;
        self.plural
            .iter()
            .try_for_each(|it| write("msgid_plural", it))?;
        self.translations
            .iter()
            .enumerate()
            .try_for_each(|(form, text)| match self.plural {
                Some(_) => write(&format!("msgstr[{form}]"), text),
                None => write("msgstr", text),
            })
    }
}
