//! Where the focus goes next.

use std::sync::Arc;

use bevy::prelude::*;

use crate::focus::can_focus;
use crate::tree::{Node, Root};
use crate::{Focus, UiTree};

/// The action that moves the focus.
pub(crate) const NAVIGATE: &str = "navigate";

/// The roots that the focus can move in, from back to front: only the topmost modal, if any.
fn open_roots(world: &World) -> &[Arc<Root>] {
    let roots = world.resource::<UiTree>().roots();
    match world.resource::<Focus>().modal() {
        Some(_) => &roots[roots.len().saturating_sub(1)..],
        None => roots,
    }
}

fn focusable<'t>(
    world: &'t World,
    nodes: &'t [Node],
) -> impl DoubleEndedIterator<Item = Entity> + 't {
    let nodes = nodes.iter().filter(|node| node.is_focusable);
    nodes
        .map(|node| node.entity)
        .filter(|&entity| can_focus(world, entity))
}

/// The next focusable node in tree order. After the last there is none, except that a modal wraps.
pub(super) fn next_in_tab_order(world: &World, is_backwards: bool) -> Option<Entity> {
    let roots = open_roots(world);
    let focus = world.resource::<Focus>();
    let current = focus
        .get()
        .and_then(|entity| world.resource::<UiTree>().find(entity));
    let mut parts: Vec<_> = roots.iter().map(|root| &root.nodes[..]).collect();
    if let Some((own, index)) = current
        && let Some(position) = roots.iter().position(|root| root.entity() == own.entity())
    {
        let mut remaining = Vec::new();
        // A modal wraps around, so all of its nodes are searched after the remaining ones.
        let wraps = focus.modal().is_some();
        if is_backwards {
            if wraps {
                remaining.push(&own.nodes[..]);
            }
            remaining.extend_from_slice(&parts[..position]);
            remaining.push(&own.nodes[..index]);
        } else {
            remaining.push(&own.nodes[index + 1..]);
            remaining.extend_from_slice(&parts[position + 1..]);
            if wraps {
                remaining.push(&own.nodes[..]);
            }
        }
        parts = remaining;
    }
    let mut all = parts.into_iter().flat_map(|nodes| focusable(world, nodes));
    if is_backwards {
        all.next_back()
    } else {
        all.next()
    }
}

/// The nearest focusable node in a direction. Searches the node's siblings, then each ancestor's
/// siblings, and then the other roots.
pub(super) fn nearest_in_direction(
    world: &World,
    from: Entity,
    direction: IVec2,
) -> Option<Entity> {
    let (root, start) = world.resource::<UiTree>().find(from)?;
    let origin = root.place(world, start).area();
    let axis = usize::from(direction.y != 0);
    let nearest_in = |root: &Root, index: usize| {
        let within = focusable(world, &root.nodes[index..root.nodes[index].subtree_end]);
        within.min_by_key(|&entity| {
            UiTree::area_of(world, entity).map(|area| distance_score(origin, area, axis))
        })
    };
    let is_beyond = |own: IRect, other: IRect| match direction[axis] {
        1 => other.min[axis] >= own.max[axis],
        _ => other.max[axis] <= own.min[axis],
    };

    let mut index = start;
    while let Some(parent) = root.nodes[index].parent {
        let siblings = &root.nodes[parent].children;
        let own = root.nodes[index].area;
        let enter = |&sibling: &usize| {
            if root.nodes[sibling].has_focusable {
                nearest_in(root, sibling)
            } else {
                None
            }
        };
        let found = match root.nodes[parent].flow_axis {
            Some(flow_axis) if flow_axis != axis => None,
            Some(_) if direction[axis] > 0 => {
                let next = siblings.partition_point(|&sibling| sibling <= index);
                siblings[next..].iter().find_map(enter)
            }
            Some(_) => {
                let own_position = siblings.partition_point(|&sibling| sibling < index);
                siblings[..own_position].iter().rev().find_map(enter)
            }
            None => {
                let nodes = siblings
                    .iter()
                    .map(|sibling| (sibling, &root.nodes[*sibling]));
                let beyond =
                    nodes.filter(|(_, node)| node.has_focusable && is_beyond(own, node.area));
                let nearest = beyond.min_by_key(|(_, node)| distance_score(own, node.area, axis));
                nearest.and_then(|(sibling, _)| enter(sibling))
            }
        };
        if found.is_some() {
            return found;
        }
        index = parent;
    }

    if root.is_modal {
        // A modal wraps from its bottom to its top, but not sideways.
        if axis == 0 {
            return None;
        }
        let mut all = focusable(world, &root.nodes);
        return if direction.y > 0 {
            all.next()
        } else {
            all.next_back()
        };
    }
    let others = open_roots(world)
        .iter()
        .filter(|other| other.nodes[0].has_focusable);
    let beyond = others.filter(|other| is_beyond(root.nodes[0].area, other.nodes[0].area));
    let nearest = beyond.min_by_key(|other| distance_score(origin, other.nodes[0].area, axis))?;
    nearest_in(nearest, 0)
}

/// Ranks a candidate for the focus, lowest first. A gap across the axis counts double, so that
/// aligned controls are preferred.
fn distance_score(from: IRect, to: IRect, axis: usize) -> (i32, i32) {
    let gap = (to.min - from.max + 1)
        .max(from.min - to.max + 1)
        .max(IVec2::ZERO);
    (
        gap[axis] + 2 * gap[1 - axis],
        (to.min - from.min)[1 - axis].abs(),
    )
}
