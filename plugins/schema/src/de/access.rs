//! How serde walks through lists, maps and variants of the tree.

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::error::Error;
use super::serde::NodeDeserializer;
use crate::syntax::{Field, Span, SyntaxNode, SyntaxValue};

fn read<'de, S: DeserializeSeed<'de>>(seed: S, from: NodeDeserializer) -> Result<S::Value, Error> {
    from.first.note(from.node.span, seed.deserialize(from))
}

/// The name is read as a node of its own, so that an error about it points at it.
fn read_name<'de, S: DeserializeSeed<'de>>(
    seed: S,
    parent: NodeDeserializer,
    field: &Field,
) -> Result<S::Value, Error> {
    let name = SyntaxNode {
        span: field.name_span,
        value: SyntaxValue::Text(field.name.clone()),
    };
    read(seed, parent.of(&name))
}

pub(super) struct Items<'n> {
    parent: NodeDeserializer<'n>,
    items: std::slice::Iter<'n, SyntaxNode>,
}

impl<'n> Items<'n> {
    pub(super) fn new(parent: NodeDeserializer<'n>, items: &'n [SyntaxNode]) -> Self {
        let items = items.iter();
        Self { parent, items }
    }
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let item = self.items.next();
        item.map(|item| read(seed, self.parent.of(item)))
            .transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

enum Keys<'n> {
    Fields(std::slice::Iter<'n, Field>),
    Map(std::slice::Iter<'n, (SyntaxNode, SyntaxNode)>),
    Variant(Option<(&'n str, &'n SyntaxNode)>),
}

pub(super) struct Entries<'n> {
    keys: Keys<'n>,
    /// The value of the key that was read last.
    value: NodeDeserializer<'n>,
}

impl<'n> Entries<'n> {
    pub(super) fn fields(value: NodeDeserializer<'n>, fields: &'n [Field]) -> Self {
        let keys = Keys::Fields(fields.iter());
        Self { keys, value }
    }

    pub(super) fn map(
        value: NodeDeserializer<'n>,
        entries: &'n [(SyntaxNode, SyntaxNode)],
    ) -> Self {
        let keys = Keys::Map(entries.iter());
        Self { keys, value }
    }

    /// A variant as a map of one entry.
    pub(super) fn variant(
        value: NodeDeserializer<'n>,
        name: &'n str,
        contents: &'n SyntaxNode,
    ) -> Self {
        let keys = Keys::Variant(Some((name, contents)));
        Self { keys, value }
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let parent = self.value;
        let entry = match &mut self.keys {
            Keys::Fields(fields) => fields
                .next()
                .map(|field| (read_name(seed, parent, field), &field.value)),
            Keys::Map(entries) => entries
                .next()
                .map(|(key, value)| (read(seed, parent.of(key)), value)),
            Keys::Variant(only) => only
                .take()
                .map(|(name, contents)| (seed.deserialize(StrDeserializer::new(name)), contents)),
        };
        let Some((key, value)) = entry else {
            return Ok(None);
        };
        self.value.node = value;
        key.map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        read(seed, self.value)
    }
}

pub(super) struct Variant<'n> {
    whole: NodeDeserializer<'n>,
    name: &'n str,
}

impl<'n> Variant<'n> {
    pub(super) fn new(whole: NodeDeserializer<'n>, name: &'n str) -> Self {
        Self { whole, name }
    }

    fn span(&self) -> Span {
        self.whole.node.span
    }

    /// The variant's brackets without its name.
    fn brackets(&self) -> SyntaxNode {
        let body = self.whole.node.as_group().map(|group| group.body.clone());
        body.map_or_else(
            || self.whole.node.clone(),
            |body| SyntaxNode::group(self.span(), None, body),
        )
    }
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        let name = SyntaxNode {
            span: self.span(),
            value: SyntaxValue::Text(self.name.into()),
        };
        Ok((read(seed, self.whole.of(&name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        serde::Deserialize::deserialize(self.whole.of(&self.brackets()))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        read(seed, self.whole.of(&self.whole.node.contents()))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.whole
            .of(&self.brackets())
            .deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.whole
            .of(&self.brackets())
            .deserialize_struct("", names, visitor)
    }
}
