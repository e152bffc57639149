//! Builds a value of any reflected type from the tree.
//!
//! Bevy's `FromReflect` drops an incomplete inner value in silence. So each value is completed
//! from the inside out, and one that cannot be is an error at its own place.

use std::any::TypeId;

use bevy::prelude::*;
use bevy::reflect::array::DynamicArray;
use bevy::reflect::enums::{DynamicEnum, DynamicVariant, EnumInfo, VariantInfo};
use bevy::reflect::list::DynamicList;
use bevy::reflect::map::{DynamicMap, Map, MapInfo};
use bevy::reflect::serde::SerializationData;
use bevy::reflect::set::{DynamicSet, Set};
use bevy::reflect::structs::DynamicStruct;
use bevy::reflect::tuple::DynamicTuple;
use bevy::reflect::tuple_struct::DynamicTupleStruct;
use bevy::reflect::{
    NamedField, ReflectRef, TypeInfo, TypeRegistration, TypeRegistry, UnnamedField,
};
use glyphstage_core::AssetLinks;

use super::error::ValueError;
use super::serde::{check_name, expected_fields, expected_variant, tuple_items, with_deserializer};
use crate::diagnostics::ErrorMessage;
use crate::links::Linker;
use crate::syntax::{SyntaxNode, SyntaxValue};

type Built = Result<Box<dyn PartialReflect>, ValueError>;
/// What the outer value's default has in this place. It supplies the fields that are left out.
type Fallback<'v> = Option<&'v dyn PartialReflect>;

#[derive(Clone, Copy)]
pub(crate) struct ValueBuilder<'r>(pub(crate) &'r TypeRegistry, pub(crate) &'r dyn Linker);

fn is_option(info: &TypeInfo) -> bool {
    let path = info.type_path_table();
    path.ident() == Some("Option") && path.module_path() == Some("core::option")
}

fn copy_of(value: &dyn PartialReflect) -> Box<dyn PartialReflect> {
    let copy = value.reflect_clone();
    copy.map_or_else(|_| value.to_dynamic(), PartialReflect::into_partial_reflect)
}

fn named_in<'v>(fallback: Fallback<'v>, name: &str) -> Fallback<'v> {
    match fallback?.reflect_ref() {
        ReflectRef::Struct(fields) => fields.field(name),
        ReflectRef::Enum(variant) => variant.field(name),
        _ => None,
    }
}

fn numbered_in(fallback: Fallback<'_>, index: usize) -> Fallback<'_> {
    match fallback?.reflect_ref() {
        ReflectRef::TupleStruct(fields) => fields.field(index),
        ReflectRef::Tuple(fields) => fields.field(index),
        ReflectRef::Enum(variant) => variant.field_at(index),
        _ => None,
    }
}

fn list_items(node: &SyntaxNode) -> Result<&[SyntaxNode], ValueError> {
    match &node.value {
        SyntaxValue::List(items) => Ok(items),
        _ => Err(ValueError::new(
            node.span,
            ErrorMessage::expected("a list in square brackets"),
        )),
    }
}

impl ValueBuilder<'_> {
    pub(crate) fn build(self, node: &SyntaxNode, type_id: TypeId, fallback: Fallback) -> Built {
        let fail = |message: ErrorMessage| ValueError::new(node.span, message);
        let registration = self.0.get(type_id);
        let registration = registration.ok_or_else(|| fail("its type is not registered".into()))?;
        if type_id == TypeId::of::<Entity>() {
            let id = node
                .as_text()
                .ok_or_else(|| fail(ErrorMessage::expected("an actor's ID in quotes")))?;
            return Ok(Box::new(self.1.actor(id, node.span)));
        }
        if AssetLinks::is_handle(registration.type_info()) {
            let handle = node
                .as_text()
                .and_then(|path| self.1.asset(registration, path, node.span));
            return handle.ok_or_else(|| fail(ErrorMessage::expected("a file's path in quotes")));
        }
        if let Some(serde) = registration.data::<ReflectDeserialize>() {
            let value = with_deserializer(node, |deserializer| serde.deserialize(deserializer))?;
            return Ok(value.into_partial_reflect());
        }
        let own_default = match (fallback, registration.data::<ReflectDefault>()) {
            (None, Some(default)) => Some(default.default()),
            _ => None,
        };
        let fallback = fallback.or(own_default
            .as_deref()
            .map(PartialReflect::as_partial_reflect));
        let mut missing = Vec::new();
        let dynamic = self.dynamic(node, registration, fallback, &mut missing)?;
        // Without `FromReflect` of its own, it is converted along with the value that holds it.
        let Some(conversion) = registration.data::<ReflectFromReflect>() else {
            return Ok(dynamic);
        };
        let value = conversion.from_reflect(&*dynamic).ok_or_else(|| {
            let name = node
                .name()
                .unwrap_or(registration.type_info().type_path_table().short_path());
            let cause = format!(
                "`{name}` needs its `{}`, since no reflected default gives that",
                missing.join("` and `")
            );
            fail(ErrorMessage::new(ValueError::MISSING_FIELD, cause))
        })?;
        Ok(value.into_partial_reflect())
    }

    fn dynamic(
        self,
        node: &SyntaxNode,
        registration: &TypeRegistration,
        fallback: Fallback,
        missing: &mut Vec<&'static str>,
    ) -> Built {
        let fail = |message: ErrorMessage| ValueError::new(node.span, message);
        let info = registration.type_info();
        let name = info.type_path_table().ident().unwrap_or_default();
        let skipped = registration.data::<SerializationData>();
        Ok(match info {
            TypeInfo::Struct(fields) => {
                check_name(node, name).map_err(fail)?;
                Box::new(self.fields(node, fields.iter().as_slice(), fallback, skipped, missing)?)
            }
            TypeInfo::TupleStruct(fields) => {
                let items = self.items(node, name, fields.iter().as_slice(), fallback, skipped)?;
                Box::new(DynamicTupleStruct::from(items))
            }
            TypeInfo::Tuple(fields) => {
                Box::new(self.items(node, "", fields.iter().as_slice(), fallback, None)?)
            }
            TypeInfo::List(list) => Box::new(DynamicList::from_iter(
                self.each(list_items(node)?, list.item_ty().id())?,
            )),
            TypeInfo::Array(array) => {
                let items = tuple_items(node, "", array.capacity()).map_err(fail)?;
                Box::new(DynamicArray::new(
                    self.each(items, array.item_ty().id())?.into(),
                ))
            }
            TypeInfo::Set(set) => Box::new(self.set(node, set.value_ty().id())?),
            TypeInfo::Map(map) => Box::new(self.map(node, map)?),
            TypeInfo::Enum(variants) if is_option(info) => {
                Box::new(self.option(node, variants, fallback)?)
            }
            TypeInfo::Enum(variants) => Box::new(self.variant(node, variants, fallback, missing)?),
            TypeInfo::Opaque(_) => {
                let cause = format!(
                    "`{name}` cannot be written, since its type lacks `#[reflect(Deserialize)]`"
                );
                return Err(fail(cause.into()));
            }
        })
    }

    fn each(
        self,
        items: &[SyntaxNode],
        type_id: TypeId,
    ) -> Result<Vec<Box<dyn PartialReflect>>, ValueError> {
        items
            .iter()
            .map(|item| self.build(item, type_id, None))
            .collect()
    }

    fn fields(
        self,
        node: &SyntaxNode,
        known: &[NamedField],
        fallback: Fallback,
        skipped: Option<&SerializationData>,
        missing: &mut Vec<&'static str>,
    ) -> Result<DynamicStruct, ValueError> {
        let names: Vec<_> = known.iter().map(NamedField::name).collect();
        let written = node
            .fields()
            .ok_or_else(|| ValueError::new(node.span, expected_fields(&names)))?;
        if let Some(field) = written.iter().find(|field| !names.contains(&&*field.name)) {
            let unknown = ErrorMessage::unknown("unknown-field", "field", &field.name, &names);
            return Err(ValueError::new(field.name_span, unknown));
        }
        let mut fields = DynamicStruct::default();
        for (index, field) in known.iter().enumerate() {
            let (name, fallback) = (field.name(), named_in(fallback, field.name()));
            if let Some(written) = written.iter().find(|written| &*written.name == name) {
                fields.insert_boxed(name, self.build(&written.value, field.type_id(), fallback)?);
            } else if let Some(value) = fallback {
                fields.insert_boxed(name, copy_of(value));
            } else if let Some(value) = skipped.and_then(|skipped| skipped.generate_default(index))
            {
                fields.insert_boxed(name, value.into_partial_reflect());
            } else if field.type_info().is_some_and(is_option) {
                fields.insert(name, DynamicEnum::new("None", ()));
            } else {
                missing.push(name);
            }
        }
        Ok(fields)
    }

    fn items(
        self,
        node: &SyntaxNode,
        name: &str,
        known: &[UnnamedField],
        fallback: Fallback,
        skipped: Option<&SerializationData>,
    ) -> Result<DynamicTuple, ValueError> {
        let length = known.len() - skipped.map_or(0, SerializationData::len);
        let written = tuple_items(node, name, length)
            .map_err(|message| ValueError::new(node.span, message))?;
        let (mut written, mut items) = (written.iter(), DynamicTuple::default());
        for (index, field) in known.iter().enumerate() {
            if let Some(value) = skipped.and_then(|skipped| skipped.generate_default(index)) {
                items.insert_boxed(value.into_partial_reflect());
            } else if let Some(item) = written.next() {
                items.insert_boxed(self.build(
                    item,
                    field.type_id(),
                    numbered_in(fallback, index),
                )?);
            }
        }
        Ok(items)
    }

    /// Bevy's dynamic maps and sets panic on a key that reflection cannot hash or compare.
    fn key(self, node: &SyntaxNode, type_id: TypeId) -> Built {
        let key = self.build(node, type_id, None)?;
        if key.reflect_hash().is_none() || key.reflect_partial_eq(&*key) != Some(true) {
            let cause = "the type of this key lacks `#[reflect(Hash, PartialEq)]`";
            return Err(ValueError::new(node.span, cause));
        }
        Ok(key)
    }

    fn set(self, node: &SyntaxNode, type_id: TypeId) -> Result<DynamicSet, ValueError> {
        let mut set = DynamicSet::default();
        for item in list_items(node)? {
            set.insert_boxed(self.key(item, type_id)?);
        }
        Ok(set)
    }

    fn map(self, node: &SyntaxNode, info: &MapInfo) -> Result<DynamicMap, ValueError> {
        let SyntaxValue::Map(entries) = &node.value else {
            return Err(ValueError::new(
                node.span,
                ErrorMessage::expected("a map, as in `{key: value}`"),
            ));
        };
        let mut map = DynamicMap::default();
        for (key, value) in entries.iter() {
            map.insert_boxed(
                self.key(key, info.key_ty().id())?,
                self.build(value, info.value_ty().id(), None)?,
            );
        }
        Ok(map)
    }

    fn option(
        self,
        node: &SyntaxNode,
        info: &EnumInfo,
        fallback: Fallback,
    ) -> Result<DynamicEnum, ValueError> {
        let (Some(inner), Some(VariantInfo::Tuple(some))) =
            (node.as_option(), info.variant("Some"))
        else {
            return Ok(DynamicEnum::new("None", ()));
        };
        let mut items = DynamicTuple::default();
        for field in some.iter() {
            items.insert_boxed(self.build(inner, field.type_id(), numbered_in(fallback, 0))?);
        }
        Ok(DynamicEnum::new("Some", items))
    }

    fn variant(
        self,
        node: &SyntaxNode,
        info: &EnumInfo,
        fallback: Fallback,
        missing: &mut Vec<&'static str>,
    ) -> Result<DynamicEnum, ValueError> {
        let fail = |message: ErrorMessage| ValueError::new(node.span, message);
        let names = info.variant_names();
        let name = node.name().ok_or_else(|| fail(expected_variant(names)))?;
        let is_same_variant = |value: &&dyn PartialReflect| matches!(value.reflect_ref(), ReflectRef::Enum(other) if other.variant_name() == name);
        let fallback = fallback.filter(is_same_variant);
        let variant: DynamicVariant = match info.variant(name) {
            None => {
                return Err(fail(ErrorMessage::unknown(
                    "unknown-variant",
                    "name",
                    name,
                    names,
                )));
            }
            Some(VariantInfo::Unit(_)) => self.items(node, name, &[], None, None).map(drop)?.into(),
            Some(VariantInfo::Struct(fields)) => self
                .fields(node, fields.iter().as_slice(), fallback, None, missing)?
                .into(),
            Some(VariantInfo::Tuple(fields)) => match fields.iter().as_slice() {
                [only] => {
                    let mut items = DynamicTuple::default();
                    items.insert_boxed(self.build(
                        &node.contents(),
                        only.type_id(),
                        numbered_in(fallback, 0),
                    )?);
                    items.into()
                }
                known => self.items(node, name, known, fallback, None)?.into(),
            },
        };
        Ok(DynamicEnum::new(name, variant))
    }
}
