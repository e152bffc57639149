//! Copies from one value to another just the parts that a tree writes.

use bevy::prelude::*;
use bevy::reflect::enums::VariantType;
use bevy::reflect::map::Map;
use bevy::reflect::{ReflectMut, ReflectRef, TypeRegistry};

use crate::de::ValueBuilder;
use crate::links::Collector;
use crate::syntax::{SyntaxNode, SyntaxValue};

/// Gives `None` if the tree does not name parts of these values, so that the whole must be replaced.
pub(super) fn copy_written(
    target: &mut dyn PartialReflect,
    source: &dyn PartialReflect,
    node: &SyntaxNode,
    types: &TypeRegistry,
) -> Option<()> {
    let node = node.as_option()?;
    match (target.reflect_mut(), source.reflect_ref()) {
        (ReflectMut::Struct(target), ReflectRef::Struct(source)) => {
            for field in node.fields()? {
                copy(
                    target.field_mut(&field.name)?,
                    source.field(&field.name)?,
                    &field.value,
                    types,
                )?;
            }
        }
        (ReflectMut::TupleStruct(target), ReflectRef::TupleStruct(source))
            if source.field_len() == 1 =>
        {
            copy(
                target.field_mut(0)?,
                source.field(0)?,
                &node.contents(),
                types,
            )?;
        }
        (ReflectMut::Enum(target), ReflectRef::Enum(source))
            if target.variant_name() == source.variant_name() =>
        {
            match (source.variant_type(), source.field_len()) {
                (VariantType::Struct, _) => {
                    for field in node.fields()? {
                        copy(
                            target.field_mut(&field.name)?,
                            source.field(&field.name)?,
                            &field.value,
                            types,
                        )?;
                    }
                }
                (VariantType::Tuple, 1) => {
                    // An option's `Some` is not in the node.
                    let is_named = node.name() == Some(source.variant_name());
                    let inner = if is_named {
                        node.contents()
                    } else {
                        node.clone()
                    };
                    copy(target.field_at_mut(0)?, source.field_at(0)?, &inner, types)?;
                }
                _ => return None,
            }
        }
        (ReflectMut::Map(target), ReflectRef::Map(source)) => {
            copy_entries(target, source, node, types)?;
        }
        _ => return None,
    }
    Some(())
}

fn copy(
    target: &mut dyn PartialReflect,
    source: &dyn PartialReflect,
    node: &SyntaxNode,
    types: &TypeRegistry,
) -> Option<()> {
    copy_written(target, source, node, types).or_else(|| {
        target
            .try_as_reflect_mut()?
            .set(clone_of(source, types)?)
            .ok()
    })
}

fn clone_of(value: &dyn PartialReflect, types: &TypeRegistry) -> Option<Box<dyn Reflect>> {
    value.reflect_clone().ok().or_else(|| {
        let type_id = value.get_represented_type_info()?.type_id();
        types
            .get_type_data::<ReflectFromReflect>(type_id)?
            .from_reflect(value)
    })
}

fn copy_entries(
    target: &mut dyn Map,
    source: &dyn Map,
    node: &SyntaxNode,
    types: &TypeRegistry,
) -> Option<()> {
    let SyntaxValue::Map(entries) = &node.value else {
        return None;
    };
    let key_type = source.get_represented_map_info()?.key_ty().id();
    for (key, value) in entries.iter() {
        let key = ValueBuilder(types, &Collector::default())
            .build(key, key_type, None)
            .ok()?;
        let new = source.get(&*key)?;
        match target.get_mut(&*key) {
            Some(old) => copy(old, new, value, types)?,
            None => _ = target.insert_boxed(key, clone_of(new, types)?.into_partial_reflect()),
        }
    }
    Some(())
}
