//! Reads a component by its short name, through reflection.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;

use bevy::prelude::*;
use bevy::reflect::serde::TypedReflectDeserializer;
use bevy::reflect::{ReflectRef, TypeRegistration, TypeRegistry};
use serde::de::{DeserializeSeed, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::document::{Document, Piece};
use crate::report::suggestion;

/// Who defined a type. Where names clash the earlier wins, so a new built-in never breaks a game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Author {
    Game,
    Kit,
    Bevy,
}

impl Author {
    fn of(registration: &TypeRegistration) -> Self {
        match registration
            .type_info()
            .type_path_table()
            .crate_name()
            .unwrap_or_default()
        {
            name if name.starts_with("glyphstage_") => Self::Kit,
            name if name.starts_with("bevy_") => Self::Bevy,
            _ => Self::Game,
        }
    }
}

/// The components that a scene can name.
pub(crate) struct Catalogue<'a> {
    registry: &'a TypeRegistry,
    by_name: BTreeMap<&'static str, Vec<&'a TypeRegistration>>,
}

impl<'r> Catalogue<'r> {
    pub(crate) fn new(registry: &'r TypeRegistry) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (registration, _) in registry.iter_with_data::<ReflectComponent>() {
            if !registration.contains::<ReflectResource>() {
                let name = registration.type_info().type_path_table().short_path();
                by_name.entry(name).or_default().push(registration);
            }
        }
        for namesakes in by_name.values_mut() {
            namesakes
                .sort_by_key(|namesake| (Author::of(namesake), namesake.type_info().type_path()));
        }
        Self { registry, by_name }
    }

    pub(crate) fn read<'a>(
        &self,
        document: &mut Document<'a, '_>,
        piece: Piece<'a>,
    ) -> Option<Box<dyn Reflect>> {
        let (name, fields) = piece.0.split_at(piece.name().len());
        let registration = self
            .find(name)
            .map_err(|cause| document.error(piece, cause))
            .ok()?;

        let component = if fields.is_empty() {
            without_fields(registration)
        } else {
            let seed = Named(TypedReflectDeserializer::new(registration, self.registry));
            complete(registration, &*document.parse_seed(piece, seed)?)
        };
        match &component {
            None => {
                let cause = format!(
                    "`{name}` needs all its fields, since its type lacks `#[reflect(Default)]`"
                );
                document.error(piece, cause);
            }
            Some(value) if !is_finite(value.as_partial_reflect()) => {
                document.error(piece, format!("every number in `{name}` must be finite"));
                return None;
            }
            Some(_) => {}
        }
        component
    }

    fn find(&self, name: &str) -> Result<&'r TypeRegistration, String> {
        let placed_by_the_actor = [
            TypeId::of::<Transform>(),
            TypeId::of::<GlobalTransform>(),
            TypeId::of::<ChildOf>(),
            TypeId::of::<Children>(),
        ];
        match self
            .by_name
            .get(name)
            .map(Vec::as_slice)
            .unwrap_or_default()
        {
            [] if name.is_empty() => {
                Err("expected a component, such as `Glyph(text: \"@\")`".into())
            }
            [] => Err(format!(
                "unknown component `{name}`{}",
                suggestion(name, self.by_name.keys().copied())
            )),
            [first, second, ..] if Author::of(first) == Author::of(second) => Err(format!(
                "`{name}` could be `{}` or `{}`",
                first.type_info().type_path(),
                second.type_info().type_path(),
            )),
            [first, ..] if placed_by_the_actor.contains(&first.type_id()) => Err(format!(
                "use the actor's own `at`, `rotation`, `scale` and `children` in place of `{name}`"
            )),
            [first, ..] => Ok(first),
        }
    }
}

fn without_fields(registration: &TypeRegistration) -> Option<Box<dyn Reflect>> {
    match registration.data::<ReflectDefault>() {
        Some(default) => Some(default.default()),
        None => complete(
            registration,
            &bevy::reflect::structs::DynamicStruct::default(),
        ),
    }
}

/// Fills in the fields that were left out.
fn complete(
    registration: &TypeRegistration,
    partial: &dyn PartialReflect,
) -> Option<Box<dyn Reflect>> {
    let mut value = registration
        .data::<ReflectFromReflect>()?
        .from_reflect(partial)?;
    // `from_reflect` drops a nested struct that is incomplete, and applying puts its fields back.
    value.try_apply(partial).ok()?;
    Some(value)
}

fn is_finite(value: &dyn PartialReflect) -> bool {
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => (0..fields.field_len())
            .filter_map(|i| fields.field_at(i))
            .all(is_finite),
        ReflectRef::TupleStruct(fields) => fields.iter_fields().all(is_finite),
        ReflectRef::Tuple(fields) => fields.iter_fields().all(is_finite),
        ReflectRef::List(items) => items.iter().all(is_finite),
        ReflectRef::Array(items) => items.iter().all(is_finite),
        ReflectRef::Map(entries) => entries.iter().all(|(_, value)| is_finite(value)),
        ReflectRef::Enum(variant) => variant.iter_fields().all(|field| is_finite(field.value())),
        _ => {
            value
                .try_downcast_ref::<f32>()
                .is_none_or(|number| number.is_finite())
                && value
                    .try_downcast_ref::<f64>()
                    .is_none_or(|number| number.is_finite())
        }
    }
}

/// Reads `Name(…)` as RON reads an enum's variant, which suits structs, tuples and enums alike.
struct Named<'a>(TypedReflectDeserializer<'a>);

#[derive(Deserialize)]
#[serde(field_identifier)]
enum AnyName {
    #[serde(other)]
    Any,
}

impl<'de> DeserializeSeed<'de> for Named<'_> {
    type Value = Box<dyn PartialReflect>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_enum("Component", &[], self)
    }
}

impl<'de> Visitor<'de> for Named<'_> {
    type Value = Box<dyn PartialReflect>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a component")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<Self::Value, A::Error> {
        let (AnyName::Any, fields) = data.variant()?;
        fields.newtype_variant_seed(self.0)
    }
}
