//! Gives maps, loose tiles and planes of text their depths, between those of the actors' sprites.

use bevy::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_visual::DrawList;

use crate::art::sprites::gap_for;

/// The draw order and position of one of the renderer's entities, other than an actor's sprite.
#[derive(Component, Clone, Copy, PartialEq)]
#[require(Transform)]
pub(crate) struct DrawSlot {
    /// The draw order, and a number that breaks ties. Entities that are equal in both get the same
    /// depth, so they must not overlap.
    pub(crate) order: (DrawOrder, u64),
    pub(crate) corner: Vec2,
    pub(crate) scale: Vec2,
}

impl DrawSlot {
    pub(crate) fn new(order: DrawOrder, corner: Vec2, scale: Vec2) -> Self {
        Self {
            order: (order, 0),
            corner,
            scale,
        }
    }
}

/// Spreads the slots that fall between the same two sprites evenly over the depths between them.
pub(crate) fn assign_depths(list: Res<DrawList>, mut slots: Query<(&DrawSlot, &mut Transform)>) {
    let mut slots: Vec<_> = slots
        .iter_mut()
        .map(|(slot, transform)| (slot, gap_for(&list, slot.order.0), transform))
        .collect();
    slots.sort_unstable_by_key(|(slot, ..)| slot.order);
    for in_gap in slots.chunk_by_mut(|a, b| a.1 == b.1) {
        let [back, front] = in_gap[0].1;
        let count = in_gap.len() as f32;
        for (rank, equals) in (1..).zip(in_gap.chunk_by_mut(|a, b| a.0.order == b.0.order)) {
            let depth = back.lerp(front, rank as f32 / (count + 1.0));
            for (slot, _, transform) in equals {
                let translated = Transform::from_translation(slot.corner.extend(depth));
                transform.set_if_neq(translated.with_scale(slot.scale.extend(1.0)));
            }
        }
    }
}
