//! Writes a tree as RON on one line.

use std::fmt::{self, Display, Formatter};

use super::node::{Body, SyntaxNode, SyntaxValue};

impl Display for SyntaxNode {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.value {
            SyntaxValue::Invalid => f.write_str("?"),
            SyntaxValue::Bool(value) => value.fmt(f),
            SyntaxValue::Whole {
                magnitude,
                is_negative,
            } => write!(f, "{}{magnitude}", if *is_negative { "-" } else { "" }),
            SyntaxValue::Decimal(value, _) => write!(f, "{value:?}"),
            SyntaxValue::Char(value) => write!(f, "{value:?}"),
            SyntaxValue::Text(text) => write!(f, "{text:?}"),
            SyntaxValue::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            SyntaxValue::List(items) => enclose(f, ['[', ']'], items, |f, item| item.fmt(f)),
            SyntaxValue::Map(entries) => enclose(f, ['{', '}'], entries, |f, (key, value)| {
                write!(f, "{key}: {value}")
            }),
            SyntaxValue::Group(group) => {
                if let Some(name) = &group.name {
                    write_name(f, name)?;
                }
                match &group.body {
                    Body::Fields(fields) if fields.is_empty() && group.name.is_some() => Ok(()),
                    Body::Fields(fields) => enclose(f, ['(', ')'], fields, |f, field| {
                        write_name(f, &field.name)?;
                        write!(f, ": {}", field.value)
                    }),
                    Body::Items(items) => enclose(f, ['(', ')'], items, |f, item| item.fmt(f)),
                }
            }
        }
    }
}

fn write_name(f: &mut Formatter, name: &str) -> fmt::Result {
    let is_raw = name.contains(['.', '+', '-'])
        || name.starts_with(|c: char| c.is_ascii_digit())
        || matches!(name, "true" | "false" | "inf" | "NaN");
    write!(f, "{}{name}", if is_raw { "r#" } else { "" })
}

fn enclose<T>(
    f: &mut Formatter,
    [open, close]: [char; 2],
    parts: &[T],
    write_part: impl Fn(&mut Formatter, &T) -> fmt::Result,
) -> fmt::Result {
    open.fmt(f)?;
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        write_part(f, part)?;
    }
    close.fmt(f)
}
