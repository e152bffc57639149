//! Reads a component by its short name, through reflection.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::serde::TypedReflectDeserializer;
use bevy::reflect::{ReflectRef, TypeRegistration, TypeRegistry};
use serde::de::{DeserializeSeed, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::document::{Document, Piece, parse_seed};
use crate::merge::Merged;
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

/// A component that has been read, with the text that an override is laid over.
#[derive(Clone)]
pub(crate) struct Part {
    value: Arc<dyn Reflect>,
    pub(crate) text: Option<Arc<str>>,
}

impl Part {
    pub(crate) fn name(&self) -> &str {
        self.reflect_short_type_path()
    }

    pub(crate) fn without_text(self) -> Self {
        Self { text: None, ..self }
    }
}

impl From<Box<dyn Reflect>> for Part {
    fn from(value: Box<dyn Reflect>) -> Self {
        Self {
            value: value.into(),
            text: None,
        }
    }
}

impl Deref for Part {
    type Target = dyn Reflect;

    fn deref(&self) -> &Self::Target {
        &*self.value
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

    /// Reads a component, with any fields that it leaves out taken from the text `base`.
    pub(crate) fn read(
        &self,
        document: &mut Document,
        piece: Piece,
        base: Option<&str>,
    ) -> Option<Part> {
        if document.report.is_full() {
            return None;
        }
        let merged = base.map(|base| Merged::of(Piece(base), piece));
        let text = merged.as_ref().map_or(piece.0, |merged| &merged.text);
        match self.parse(Piece(text)) {
            Ok(value) => Some(Part {
                value: value.into(),
                text: Some(text.into()),
            }),
            Err((at, cause)) => {
                let source = |merged: &Merged<'_>| {
                    merged
                        .source_of(at, document)
                        .map(|it| document.offset_of(it))
                };
                let offset = merged.as_ref().map_or(Some(document.offset_of(at)), source);
                let at = offset.map_or(piece, |offset| Piece(&document.text[offset..]));
                document.error(at, cause);
                None
            }
        }
    }

    /// The default of a component's type.
    pub(crate) fn blank(&self, like: &dyn Reflect) -> Option<Box<dyn Reflect>> {
        without_fields(self.registry.get(like.as_any().type_id())?)
    }

    fn parse<'a>(&self, piece: Piece<'a>) -> Result<Box<dyn Reflect>, (Piece<'a>, String)> {
        let name = piece.name();
        let registration = self.find(name).map_err(|cause| (piece, cause))?;
        let component = if piece.after_name().0.is_empty() {
            without_fields(registration)
        } else {
            let seed = Named(TypedReflectDeserializer::new(registration, self.registry));
            complete(registration, &*parse_seed(piece, seed)?)
        };
        let cause = match component {
            Some(value) if is_finite(value.as_partial_reflect()) => return Ok(value),
            Some(_) => format!("every number in `{name}` must be finite"),
            None => {
                format!("`{name}` needs all its fields, since its type lacks `#[reflect(Default)]`")
            }
        };
        Err((piece, cause))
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
