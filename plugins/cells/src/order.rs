//! What covers what in the world, which every renderer must agree on.

use std::cmp::Ordering;

use bevy::prelude::*;
use glyphstage_core::SpawnKey;

use crate::Layer;

const MAX_DEPTH: f32 = 1000_f32.next_down();

/// The sort key of a map, an actor or a layer of text. A greater order covers a lesser one.
///
/// Depth comes first. At one depth come maps, then actors, and then the actors that sort by y, with
/// the lower on the screen in front. Spawn order breaks ties.
///
/// A renderer that draws art sorts by this, so that its picture stacks as a terminal's does.
#[derive(Clone, Copy, Debug, Reflect)]
#[reflect(opaque)]
#[doc(alias = "z-order")]
pub struct DrawOrder {
    depth: f32,
    /// The y to sort by within one depth. A greater height is further back.
    height: f32,
    key: SpawnKey,
}

impl DrawOrder {
    /// The order of light, which darkens all maps and actors.
    pub const LIGHT: Self = Self::in_front(0.7);
    /// The order of what light does not darken, such as sparks.
    pub const GLOWING: Self = Self::in_front(0.8);
    /// The order of the fog.
    pub const FOG: Self = Self::in_front(1.0);

    /// In front of any actor, and the more so the greater `share` is.
    const fn in_front(share: f32) -> Self {
        Self {
            depth: MAX_DEPTH,
            height: f32::MIN * share,
            key: SpawnKey::FIRST,
        }
    }

    /// The order of an actor that light does not darken.
    pub fn of_glowing(key: SpawnKey) -> Self {
        Self {
            key,
            ..Self::GLOWING
        }
    }

    /// The order of the player's glyph in a terminal, over all else of the world.
    pub fn of_player(key: SpawnKey) -> Self {
        Self {
            key,
            ..Self::in_front(0.9)
        }
    }

    /// The order of an actor at `position`, whose `z` is clamped to the range from 0 to 999.
    #[inline]
    pub fn of_actor(position: Vec3, is_y_sorted: bool, key: SpawnKey) -> Self {
        Self {
            depth: if position.z > 0.0 {
                position.z.min(MAX_DEPTH)
            } else {
                0.0
            },
            // Adding zero makes −0 and 0 tie.
            height: if is_y_sorted {
                position.y + 0.0
            } else {
                f32::MAX
            },
            key,
        }
    }

    /// The order of a map. A map at a depth of 0 or less is in [`Layer::TERRAIN`].
    pub fn of_map(depth: f32, key: SpawnKey) -> Self {
        Self {
            depth: if depth > 0.0 {
                depth.min(MAX_DEPTH)
            } else {
                depth.max(f32::MIN) - 1.0
            },
            height: f32::INFINITY,
            key,
        }
    }

    /// The order of the text in a layer, which covers the maps and actors of that layer.
    pub fn of_layer(layer: Layer) -> Self {
        let order = layer.order() as f32;
        let (depth, height) = match layer.order() {
            0.. => ((order + 1.0).next_down(), f32::NEG_INFINITY),
            below if below < Layer::TERRAIN.order() => (f32::NEG_INFINITY, -order),
            _ => (-0.5, -order),
        };
        Self {
            depth,
            height,
            key: SpawnKey::default(),
        }
    }

    pub(crate) fn layer(self) -> Layer {
        Layer::of_sprites(self.depth).unwrap_or(Layer::TERRAIN)
    }
}

impl Ord for DrawOrder {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.depth
            .total_cmp(&other.depth)
            .then(other.height.total_cmp(&self.height))
            .then(self.key.cmp(&other.key))
    }
}

impl PartialOrd for DrawOrder {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for DrawOrder {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let bits = |order: &Self| (order.depth.to_bits(), order.height.to_bits(), order.key);
        bits(self) == bits(other)
    }
}

impl Eq for DrawOrder {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_actors_and_layers_have_one_order() {
        let key = SpawnKey::default();
        let actor = |y, z, is_y_sorted| DrawOrder::of_actor(vec3(0.0, y, z), is_y_sorted, key);
        let layer = |order| DrawOrder::of_layer(Layer::new("", order));
        let stack = [
            layer(-300),
            layer(-101),
            DrawOrder::of_map(-5000.0, key),
            DrawOrder::of_map(0.0, key),
            layer(-100),
            layer(-50),
            actor(-9.0, 0.0, false),
            actor(9.0, 0.0, true),
            actor(-9.0, 0.0, true),
            DrawOrder::of_map(0.5, key),
            actor(0.0, 0.5, false),
            layer(0),
            DrawOrder::of_map(1.0, key),
            actor(-9.0, 5000.0, true),
            layer(999),
            layer(1000),
        ];
        assert!(stack.is_sorted_by(|a, b| a < b));
    }
}
