//! Custom properties, and those that mean something to the kit.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_collision::{CollisionResponse, OneWay, TileRule};
use glyphstage_core::Value;

use super::element::Element;
use super::project::Classes;

/// The custom properties of a layer or an object from Tiled, with those it inherits, all as text.
///
/// A member of a class is named `outer.inner`, and an item of a list `outer.0`.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Deref, Reflect)]
#[reflect(Component, Default)]
pub struct TiledProperties(BTreeMap<String, String>);

impl TiledProperties {
    fn insert(&mut self, name: String, property: &Property) {
        match property {
            Property::Plain(_, text) => _ = self.0.insert(name, text.clone()),
            Property::List(items) => (0..)
                .zip(items)
                .for_each(|(index, item)| self.insert(format!("{name}.{index}"), item)),
            Property::Class(members) => members
                .0
                .iter()
                .for_each(|(member, it)| self.insert(format!("{name}.{member}"), it)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Whole,
    Decimal,
    Bool,
    /// The number of an object.
    Object,
}

#[derive(Clone)]
enum Property {
    /// With its text as it is written.
    Plain(Kind, String),
    Class(Properties),
    List(Vec<Self>),
}

impl Property {
    fn read(element: &Element, classes: &Classes) -> Self {
        let kind = match element.get("type").unwrap_or_default() {
            "class" => {
                return Self::Class(
                    classes
                        .defaults(element.get("propertytype").unwrap_or_default())
                        .under(&Properties::read(element, classes)),
                );
            }
            "list" => {
                return Self::List(
                    element
                        .all("item")
                        .map(|item| Self::read(item, classes))
                        .collect(),
                );
            }
            "int" => Kind::Whole,
            "float" => Kind::Decimal,
            "bool" => Kind::Bool,
            "object" => Kind::Object,
            _ => Kind::Text,
        };
        Self::Plain(
            kind,
            element.get("value").unwrap_or(&element.text).to_owned(),
        )
    }

    fn value(&self, id_of: &dyn Fn(u32) -> Option<String>) -> Value {
        match self {
            Self::Plain(kind, text) => match kind {
                Kind::Text => None,
                Kind::Whole => text.trim().parse().ok().map(Value::Whole),
                Kind::Decimal => text.trim().parse::<f64>().ok().map(Value::from),
                Kind::Bool => Some((text == "true").into()),
                Kind::Object => Some(
                    text.trim()
                        .parse()
                        .ok()
                        .and_then(id_of)
                        .map(Value::from)
                        .unwrap_or_default(),
                ),
            }
            .unwrap_or_else(|| text.as_str().into()),
            Self::Class(members) => Value::record(
                members
                    .0
                    .iter()
                    .map(|(name, it)| (name.as_str(), it.value(id_of))),
            ),
            Self::List(items) => Value::list(items.iter().map(|item| item.value(id_of))),
        }
    }

    /// Visits the plain values in it.
    fn visit(&self, visit: &mut impl FnMut(Kind, &str)) {
        match self {
            Self::Plain(kind, text) => visit(*kind, text),
            Self::Class(members) => members.0.values().for_each(|member| member.visit(visit)),
            Self::List(items) => items.iter().for_each(|item| item.visit(visit)),
        }
    }
}

/// Properties by name. Clones share them.
#[derive(Clone, Default)]
pub(super) struct Properties(Arc<BTreeMap<String, Property>>);

impl Properties {
    /// Those that are written on an element.
    pub(super) fn read(owner: &Element, classes: &Classes) -> Self {
        let written = owner
            .all("properties")
            .flat_map(|list| list.all("property"));
        Self(Arc::new(
            written
                .map(|it| {
                    (
                        it.get("name").unwrap_or_default().to_owned(),
                        Property::read(it, classes),
                    )
                })
                .collect(),
        ))
    }

    /// These, with `own` over them, member by member.
    pub(super) fn under(mut self, own: &Self) -> Self {
        if self.0.is_empty() {
            return own.clone();
        }
        for (name, over) in &*own.0 {
            let merged = match (self.0.get(name), over) {
                (Some(Property::Class(under)), Property::Class(over)) => {
                    Property::Class(under.clone().under(over))
                }
                // JSON does not say the types of a class's members.
                (
                    Some(Property::Plain(kind @ (Kind::Object | Kind::Decimal), _)),
                    Property::Plain(Kind::Whole, text),
                ) => Property::Plain(*kind, text.clone()),
                _ => over.clone(),
            };
            Arc::make_mut(&mut self.0).insert(name.clone(), merged);
        }
        self
    }

    /// How many plain values there are.
    pub(super) fn size(&self) -> usize {
        let mut count = 0;
        self.0
            .values()
            .for_each(|property| property.visit(&mut |_, _| count += 1));
        count
    }

    /// The numbers of the objects that they refer to.
    pub(super) fn references(&self) -> Vec<u32> {
        let mut numbers = Vec::new();
        for property in self.0.values() {
            property.visit(&mut |kind, text| {
                numbers.extend(
                    text.trim()
                        .parse::<u32>()
                        .ok()
                        .filter(|_| kind == Kind::Object),
                );
            });
        }
        numbers
    }

    /// The names of those that are true.
    pub(super) fn flags(&self) -> impl Iterator<Item = &str> {
        let flags = self
            .0
            .iter()
            .filter(|(_, it)| matches!(it, Property::Plain(Kind::Bool, text) if text == "true"));
        flags.map(|(name, _)| name.as_str())
    }

    /// Those that the kit does not read itself, as values.
    pub(super) fn values(&self, id_of: &dyn Fn(u32) -> Option<String>) -> Vec<(String, Value)> {
        let others = self.0.iter().filter(|(name, _)| self.get(name).is_none());
        others
            .map(|(name, property)| (name.clone(), property.value(id_of)))
            .collect()
    }

    pub(super) fn to_text(&self) -> TiledProperties {
        let mut all = TiledProperties::default();
        self.0
            .iter()
            .for_each(|(name, property)| all.insert(name.clone(), property));
        all
    }

    /// A property that the kit reads, if its value will do.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Property::Plain(_, text) if check(name, text)?.is_ok() => Some(text),
            _ => None,
        }
    }

    /// How its owner collides. One that does not say is a wall if it `is_marked` as one.
    pub(super) fn rule(&self, is_marked: bool) -> Option<TileRule> {
        let response = match self
            .get("collision")
            .map(|word| word.trim().to_lowercase())
            .as_deref()
        {
            Some("solid" | "true") => CollisionResponse::Solid,
            None if is_marked => CollisionResponse::Solid,
            Some("trigger") => CollisionResponse::Trigger,
            _ => return None,
        };
        let bits = |name: &str| self.get(name).and_then(bits);
        let mut rule = TileRule::new(
            response,
            bits("collision_layer").unwrap_or(1),
            bits("collision_mask").unwrap_or(u32::MAX),
        );
        rule.one_way = self
            .get("one_way")
            .and_then(side)
            .filter(|_| response == CollisionResponse::Solid);
        Some(rule)
    }

    pub(super) fn is_tall(&self) -> bool {
        self.get("tall") == Some("true")
    }

    pub(super) fn depth(&self) -> Option<f32> {
        self.get("depth")?.trim().parse().ok()
    }
}

fn side(value: &str) -> Option<OneWay> {
    Some(match value.trim().to_lowercase().as_str() {
        "up" | "true" => OneWay::Up,
        "down" => OneWay::Down,
        "left" => OneWay::Left,
        "right" => OneWay::Right,
        _ => return None,
    })
}

/// Tiled's whole numbers are signed, so −1 is every bit.
fn bits(value: &str) -> Option<u32> {
    let value = value.trim();
    (value.parse().ok()).or_else(|| value.parse().ok().map(i32::cast_unsigned))
}

/// For a property that the kit reads, whether its value will do, or else what it should be.
pub(super) fn check(name: &str, value: &str) -> Option<Result<(), &'static str>> {
    let responses = ["solid", "trigger", "none", "true", "false"];
    let (is_valid, expected) = match name {
        "collision" => (
            responses.contains(&value.trim().to_lowercase().as_str()),
            "solid, trigger or none",
        ),
        "collision_layer" => (bits(value).unwrap_or(0) != 0, "a whole number other than 0"),
        "collision_mask" => (bits(value).is_some(), "a whole number"),
        "depth" => (
            (value.trim().parse()).is_ok_and(|depth: f32| (0.0..=999.0).contains(&depth)),
            "a number from 0 to 999",
        ),
        "glyph" => (StyledText::check(value).is_ok(), "valid markup"),
        "one_way" => (
            value == "false" || side(value).is_some(),
            "up, down, left, right, true or false",
        ),
        "tall" => (matches!(value, "true" | "false"), "true or false"),
        _ => return None,
    };
    Some(is_valid.then_some(()).ok_or(expected))
}
