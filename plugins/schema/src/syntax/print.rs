//! Writes a tree as RON on one line.

use std::fmt::{self, Display, Formatter};

use super::node::{Body, SyntaxNode, Value};

impl Display for SyntaxNode {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.value {
            Value::Invalid => f.write_str("?"),
            Value::Bool(value) => value.fmt(f),
            Value::Whole {
                magnitude,
                is_negative,
            } => write!(f, "{}{magnitude}", if *is_negative { "-" } else { "" }),
            Value::Decimal(value, _) => write!(f, "{value:?}"),
            Value::Char(value) => write!(f, "{value:?}"),
            Value::Text(text) => write!(f, "{text:?}"),
            Value::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            Value::List(items) => enclose(f, ['[', ']'], items, |f, item| item.fmt(f)),
            Value::Map(entries) => enclose(f, ['{', '}'], entries, |f, (key, value)| {
                write!(f, "{key}: {value}")
            }),
            Value::Group(group) => {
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
