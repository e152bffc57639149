//! Gives maps, loose tiles, planes of text and attachments their depths, between those of the actors' sprites.

use bevy::math::{Affine2, Affine3A, FloatOrd};
use bevy::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_visual::DrawList;

use crate::art::sprites::gap_after;
use crate::attachments::Attachments;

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
    /// The usual number for breaking ties, which leaves room for what lies just under it.
    const MIDDLE: u64 = 1 << 32;

    pub(crate) fn new(order: DrawOrder, corner: Vec2, scale: Vec2) -> Self {
        Self {
            order: (order, Self::MIDDLE),
            corner,
            scale,
        }
    }
}

/// A pose in the plane, put at a depth.
#[inline]
pub(crate) fn at_depth(pose: Affine2, depth: f32) -> Affine3A {
    let [x, y] = [pose.matrix2.x_axis, pose.matrix2.y_axis].map(|axis| axis.extend(0.0).into());
    Affine3A::from_cols(x, y, Vec3A::Z, pose.translation.extend(depth).into())
}

/// Something that needs a depth.
struct Entry<'a> {
    /// How many sprites are behind it.
    rank: usize,
    /// An attachment's offset breaks ties before a slot's number does.
    order: (DrawOrder, FloatOrd, u64),
    target: Target<'a>,
}

enum Target<'a> {
    Slot(&'a DrawSlot, Mut<'a, Transform>, Option<Mut<'a, Mesh2d>>),
    Attachment(&'a mut f32),
}

/// Spreads what falls between the same two sprites evenly over the depths between them.
pub(crate) fn assign_depths(
    list: Res<DrawList>,
    mut slots: Query<(&DrawSlot, &mut Transform, Option<&mut Mesh2d>)>,
    mut attachments: ResMut<Attachments>,
) {
    let slots = slots.iter_mut().map(|(slot, transform, mesh)| Entry {
        rank: list.sprites_behind(slot.order.0),
        order: (slot.order.0, FloatOrd(0.0), slot.order.1),
        target: Target::Slot(slot, transform, mesh),
    });
    let attachments = attachments.iter_mut().map(|it| Entry {
        rank: if it.offset < 0.0 {
            list.sprites_strictly_behind(it.order)
        } else {
            list.sprites_behind(it.order)
        },
        order: (it.order, FloatOrd(it.offset), 0),
        target: Target::Attachment(&mut it.depth),
    });
    let mut entries: Vec<_> = slots.chain(attachments).collect();
    entries.sort_unstable_by_key(|entry| entry.order);
    for in_gap in entries.chunk_by_mut(|a, b| a.rank == b.rank) {
        let [back, front] = gap_after(&list, in_gap[0].rank);
        let count = in_gap.len() as f32;
        for (place, equals) in (1..).zip(in_gap.chunk_by_mut(|a, b| a.order == b.order)) {
            let depth = back.lerp(front, place as f32 / (count + 1.0));
            for entry in equals {
                match &mut entry.target {
                    Target::Slot(slot, transform, mesh) => {
                        // Bevy sorts a mesh by the depth that it had when it last changed.
                        if let Some(mesh) =
                            mesh.as_mut().filter(|_| transform.translation.z != depth)
                        {
                            mesh.set_changed();
                        }
                        let translated = Transform::from_translation(slot.corner.extend(depth));
                        transform.set_if_neq(translated.with_scale(slot.scale.extend(1.0)));
                    }
                    Target::Attachment(own) => **own = depth,
                }
            }
        }
    }
}
