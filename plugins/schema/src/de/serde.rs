//! A serde deserialiser over the tree.
//!
//! As with RON's extensions of those names, `Some` can be left out, and so can the inner brackets of
//! a variant or a struct that wraps one value.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::{DeserializeOwned, Deserializer, Visitor};

use super::access::{Entries, Items, Variant};
use super::error::{Error, FirstError, ValueError};
use crate::diagnostics::ErrorMessage;
use crate::syntax::{Body, SyntaxNode, SyntaxValue};

/// Reads a tree as any type that serde can read.
pub fn from_node<T: DeserializeOwned>(node: &SyntaxNode) -> Result<T, ValueError> {
    with_deserializer(node, |deserializer| T::deserialize(deserializer))
}

pub(super) fn with_deserializer<T>(
    node: &SyntaxNode,
    read: impl FnOnce(NodeDeserializer) -> Result<T, Error>,
) -> Result<T, ValueError> {
    let first = FirstError::default();
    let value = read(NodeDeserializer {
        node,
        first: &first,
    });
    value.map_err(|error| first.explain(node.span, error))
}

/// Fails if a struct is given another name than its type's. The name can be left out.
pub(crate) fn check_name(node: &SyntaxNode, expected: &str) -> Result<(), ErrorMessage> {
    match node.name() {
        Some(found) if found != expected => Err(ErrorMessage::expected(format_args!(
            "`{expected}(…)` or `(…)`"
        ))),
        _ => Ok(()),
    }
}

pub(super) fn expected_fields(names: &[&str]) -> ErrorMessage {
    match names.first() {
        Some(first) => ErrorMessage::expected(format_args!("named fields, as in `({first}: …)`")),
        None => ErrorMessage::expected("`()`"),
    }
}

pub(super) fn expected_variant(names: &[&str]) -> ErrorMessage {
    ErrorMessage::expected(format_args!("one of: {}", names.join(", ")))
}

/// The items of a tuple of `length`. One by itself needs no brackets.
pub(super) fn tuple_items<'n>(
    node: &'n SyntaxNode,
    name: &str,
    length: usize,
) -> Result<&'n [SyntaxNode], ErrorMessage> {
    match node.items() {
        Some(items) if items.len() == length && check_name(node, name).is_ok() => Ok(items),
        _ if length == 1 => Ok(std::slice::from_ref(node)),
        _ => Err(ErrorMessage::expected(format_args!(
            "{length} values in round brackets"
        ))),
    }
}

#[derive(Clone, Copy)]
pub(super) struct NodeDeserializer<'n> {
    pub(super) node: &'n SyntaxNode,
    pub(super) first: &'n FirstError,
}

impl<'n> NodeDeserializer<'n> {
    pub(super) fn of(self, node: &'n SyntaxNode) -> Self {
        Self { node, ..self }
    }

    fn note<T>(self, result: Result<T, Error>) -> Result<T, Error> {
        self.first.note(self.node.span, result)
    }

    fn fail<T>(self, message: ErrorMessage) -> Result<T, Error> {
        self.note(Err(message.into()))
    }

    /// Visits the value as it is, if it is of the kind that `is_right` accepts.
    fn visit_if<'de, V: Visitor<'de>>(
        self,
        is_right: bool,
        expected: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if !is_right {
            return self.fail(ErrorMessage::expected(expected));
        }
        self.deserialize_any(visitor)
    }

    fn whole<T: TryFrom<i128> + Display>(self, range: RangeInclusive<T>) -> Result<T, Error> {
        let SyntaxValue::Whole {
            magnitude,
            is_negative,
        } = self.node.value
        else {
            return self.fail(ErrorMessage::expected("a whole number"));
        };
        let (least, most) = range.into_inner();
        let number = i128::from(magnitude) * if is_negative { -1 } else { 1 };
        T::try_from(number).or_else(|_| {
            self.fail(ErrorMessage::expected(format_args!(
                "a whole number from {least} to {most}"
            )))
        })
    }

    fn decimal(self) -> Result<(f64, f32), Error> {
        match self.node.value {
            SyntaxValue::Decimal(wide, narrow) => Ok((wide, narrow)),
            SyntaxValue::Whole {
                magnitude,
                is_negative: true,
            } => Ok((-(magnitude as f64), -(magnitude as f32))),
            SyntaxValue::Whole { magnitude, .. } => Ok((magnitude as f64, magnitude as f32)),
            _ => self.fail(ErrorMessage::expected("a number")),
        }
    }

    /// Serde buffers the input of untagged and flattened types, and expects JSON's shapes there.
    fn visit_group<'de, V: Visitor<'de>>(
        self,
        body: &'n Body,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match (self.node.name(), body, self.node.items()) {
            (Some("None"), _, Some([])) => visitor.visit_none(),
            (Some("Some"), _, Some([inner])) => visitor.visit_some(self.of(inner)),
            (Some(name), _, Some([])) => visitor.visit_str(name),
            (Some(name), ..) => {
                visitor.visit_map(Entries::variant(self, name, &self.node.contents()))
            }
            (None, _, Some([])) => visitor.visit_unit(),
            (None, Body::Fields(fields), _) => visitor.visit_map(Entries::fields(self, fields)),
            (None, Body::Items(items), _) => visitor.visit_seq(Items::new(self, items)),
        }
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.note(visitor.$visit(self.whole(<$type>::MIN..=<$type>::MAX)?))
        }
    )*};
}

macro_rules! values_of_kind {
    ($($($method:ident)|+: $kind:pat => $expected:literal,)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.visit_if(matches!(self.node.value, $kind), $expected, visitor)
        }
    )+)*};
}

impl<'de> Deserializer<'de> for NodeDeserializer<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(match &self.node.value {
            SyntaxValue::Bool(value) => visitor.visit_bool(*value),
            SyntaxValue::Whole {
                is_negative: true, ..
            } => return self.deserialize_i64(visitor),
            SyntaxValue::Whole { magnitude, .. } => visitor.visit_u64(*magnitude),
            SyntaxValue::Decimal(value, _) => visitor.visit_f64(*value),
            SyntaxValue::Char(value) => visitor.visit_char(*value),
            SyntaxValue::Text(text) => visitor.visit_str(text),
            SyntaxValue::Bytes(bytes) => visitor.visit_bytes(bytes),
            SyntaxValue::List(items) => visitor.visit_seq(Items::new(self, items)),
            SyntaxValue::Map(entries) => visitor.visit_map(Entries::map(self, entries)),
            SyntaxValue::Group(group) => self.visit_group(&group.body, visitor),
            SyntaxValue::Invalid => Err(ErrorMessage::expected("a value").into()),
        })
    }

    whole_numbers!(
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64, deserialize_i128 visit_i128 i128, deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64,
        deserialize_u128 visit_u128 u128
    );

    values_of_kind! {
        deserialize_bool: SyntaxValue::Bool(_) => "`true` or `false`",
        deserialize_char: SyntaxValue::Char(_) => "one character in single quotes",
        deserialize_str | deserialize_string: SyntaxValue::Text(_) => "text in double quotes",
        deserialize_bytes | deserialize_byte_buf: SyntaxValue::Bytes(_) | SyntaxValue::List(_) => "bytes, as in `b\"…\"`",
        deserialize_seq: SyntaxValue::List(_) => "a list in square brackets",
    }

    serde::forward_to_deserialize_any!(identifier);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(visitor.visit_f32(self.decimal()?.1))
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(visitor.visit_f64(self.decimal()?.0))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(match self.node.as_option() {
            Some(inner) => visitor.visit_some(self.of(inner)),
            None => visitor.visit_none(),
        })
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit_struct("", visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match tuple_items(self.node, name, 0) {
            Ok(_) => self.note(visitor.visit_unit()),
            Err(_) => self.fail(ErrorMessage::expected("nothing in brackets here")),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let items = tuple_items(self.node, name, 1).or_else(|message| self.fail(message))?;
        self.note(visitor.visit_newtype_struct(self.of(&items[0])))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple_struct("", length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        // A shorter tuple is left to the visitor, which may have defaults for the rest.
        let given = self.node.items().map_or(length, <[SyntaxNode]>::len);
        let length = if (1..length).contains(&given) {
            given
        } else {
            length
        };
        let items = tuple_items(self.node, name, length).or_else(|message| self.fail(message))?;
        self.note(visitor.visit_seq(Items::new(self, items)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        // A struct with a flattened field asks for a map.
        if let Some(fields) = self.node.fields().filter(|fields| !fields.is_empty()) {
            return self.note(visitor.visit_map(Entries::fields(self, fields)));
        }
        let is_map = matches!(self.node.value, SyntaxValue::Map(_));
        self.visit_if(is_map, "a map, as in `{key: value}`", visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let Some(fields) = self.node.fields() else {
            return self.fail(expected_fields(names));
        };
        check_name(self.node, name).or_else(|message| self.fail(message))?;
        // Serde passes over a field that it does not know, unless the type denies that.
        if let Some(field) = fields.iter().find(|field| !names.contains(&&*field.name)) {
            let unknown = ErrorMessage::unknown("unknown-field", "field", &field.name, names);
            return self.first.note(field.name_span, Err(unknown.into()));
        }
        self.note(visitor.visit_map(Entries::fields(self, fields)))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.node.name() {
            Some(name) => self.note(visitor.visit_enum(Variant::new(self, name))),
            None => self.fail(expected_variant(names)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }
}
