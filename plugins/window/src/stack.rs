//! Fits maps, loose tiles and planes of text in among the actors' sprites.

use bevy::prelude::*;
use glyphstage_cells::DrawOrder;

use crate::art::cast::Cast;

/// Where one of the renderer's entities goes, other than an actor's sprite.
#[derive(Component, Clone, Copy, PartialEq)]
#[require(Transform)]
pub(crate) struct Slot {
    /// Its order, and what breaks a tie. Those with the same of both must not overlap.
    pub(crate) order: (DrawOrder, u64),
    pub(crate) corner: Vec2,
    pub(crate) scale: Vec2,
}

impl Slot {
    pub(crate) fn new(order: DrawOrder, corner: Vec2, scale: Vec2) -> Self {
        Self {
            order: (order, 0),
            corner,
            scale,
        }
    }
}

pub(crate) fn arrange(cast: Res<Cast>, mut slots: Query<(&Slot, &mut Transform)>) {
    let mut slots: Vec<_> = slots
        .iter_mut()
        .map(|(slot, transform)| (slot, cast.gap_for(slot.order.0), transform))
        .collect();
    slots.sort_unstable_by_key(|(slot, ..)| slot.order);
    for in_gap in slots.chunk_by_mut(|a, b| a.1 == b.1) {
        let ([back, front], count) = (in_gap[0].1, in_gap.len() as f32);
        for (rank, equals) in (1..).zip(in_gap.chunk_by_mut(|a, b| a.0.order == b.0.order)) {
            let depth = back.lerp(front, rank as f32 / (count + 1.0));
            for (slot, _, transform) in equals {
                let place = Transform::from_translation(slot.corner.extend(depth));
                transform.set_if_neq(place.with_scale(slot.scale.extend(1.0)));
            }
        }
    }
}
