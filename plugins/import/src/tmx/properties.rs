//! Custom properties, and those that mean something to the kit.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_collision::{CollisionResponse, TileRule};
use tiled::PropertyValue;

/// The custom properties of a layer or an object from Tiled, with those it inherits, all as text.
///
/// A member of a class is named `outer.inner`, and an item of a list `outer.0`.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Deref, Reflect)]
#[reflect(Component, Default)]
pub struct TiledProperties(BTreeMap<String, String>);

impl TiledProperties {
    /// These, with `own` over them.
    pub(super) fn with(&self, own: &tiled::Properties) -> Self {
        let mut all = self.clone();
        for (name, value) in own.iter().collect::<BTreeMap<_, _>>() {
            all.insert(name.clone(), value);
        }
        all
    }

    /// These, with `own` over them.
    pub(super) fn under(mut self, own: &Self) -> Self {
        self.0.extend(own.0.clone());
        self
    }

    fn insert(&mut self, name: String, value: &PropertyValue) {
        match value {
            PropertyValue::StringValue(text) => _ = self.0.insert(name, text.clone()),
            PropertyValue::ListValue(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.insert(format!("{name}.{index}"), item);
                }
            }
            PropertyValue::ClassValue { properties, .. } => {
                for (member, value) in properties.iter().collect::<BTreeMap<_, _>>() {
                    self.insert(format!("{name}.{member}"), value);
                }
            }
            // Validation leaves no other type.
            _ => {}
        }
    }

    pub(super) fn rule(&self) -> Option<TileRule> {
        let response = match self.get("collision")?.trim().to_lowercase().as_str() {
            "solid" | "true" => CollisionResponse::Solid,
            "trigger" => CollisionResponse::Trigger,
            _ => return None,
        };
        let bits = |name: &str| self.get(name).and_then(|value| bits(value));
        let (layer, mask) = (bits("collision_layer"), bits("collision_mask"));
        let (layer, mask) = (layer.unwrap_or(1), mask.unwrap_or(u32::MAX));
        Some(TileRule::new(response, layer, mask))
    }

    pub(super) fn is_tall(&self) -> bool {
        self.get("tall").is_some_and(|value| value == "true")
    }

    pub(super) fn depth(&self) -> Option<f32> {
        self.get("depth")?.trim().parse().ok()
    }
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
        "tall" => (matches!(value, "true" | "false"), "true or false"),
        _ => return None,
    };
    Some(is_valid.then_some(()).ok_or(expected))
}
