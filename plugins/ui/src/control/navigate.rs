//! Where the focus goes next.

use bevy::prelude::*;

use super::focus::can_focus;
use crate::tree::{Node, Root};
use crate::{Focus, UiTree};

/// The roots that the focus can be in, from the back.
fn open_roots(world: &World) -> &[Root] {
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
        .filter(|&it| can_focus(world, it))
}

/// The next in the order of the tree. Past the last is none, but in a modal the first.
pub(super) fn in_turn(world: &World, is_backwards: bool) -> Option<Entity> {
    let (roots, focus) = (open_roots(world), world.resource::<Focus>());
    let current = focus
        .get()
        .and_then(|it| world.resource::<UiTree>().find(it));
    let mut parts: Vec<_> = roots.iter().map(|root| &root.nodes[..]).collect();
    if let Some((own, index)) = current
        && let Some(place) = roots.iter().position(|root| root.entity() == own.entity())
    {
        let (before, after) = (&own.nodes[..index], &own.nodes[index + 1..]);
        let round = focus.modal().map(|_| &own.nodes[..]);
        parts = if is_backwards {
            (round
                .into_iter()
                .chain(parts[..place].iter().copied())
                .chain([before]))
            .collect()
        } else {
            ([after]
                .into_iter()
                .chain(parts[place + 1..].iter().copied())
                .chain(round))
            .collect()
        };
    }
    let mut all = parts.into_iter().flat_map(|nodes| focusable(world, nodes));
    if is_backwards {
        all.next_back()
    } else {
        all.next()
    }
}

/// The nearest in a direction: among the node's siblings, and then among those of each ancestor.
pub(super) fn towards(world: &World, from: Entity, way: IVec2) -> Option<Entity> {
    let (root, start) = world.resource::<UiTree>().find(from)?;
    let (origin, axis) = (root.place(world, start).area(), usize::from(way.y != 0));
    let nearest_in = |root: &Root, index: usize| {
        let within = focusable(world, &root.nodes[index..root.nodes[index].end]);
        within
            .min_by_key(|&it| UiTree::area_of(world, it).map(|area| remoteness(origin, area, axis)))
    };
    let is_beyond = |own: IRect, other: IRect| match way[axis] {
        1 => other.min[axis] >= own.max[axis],
        _ => other.max[axis] <= own.min[axis],
    };

    let mut index = start;
    while let Some(parent) = root.nodes[index].parent {
        let (siblings, own) = (&root.nodes[parent].children, root.nodes[index].area);
        let enter = |&sibling: &usize| {
            (root.nodes[sibling].has_focusable).then(|| nearest_in(root, sibling))?
        };
        let found = match root.nodes[parent].line {
            Some(line) if line != axis => None,
            Some(_) if way[axis] > 0 => siblings[siblings.partition_point(|&it| it <= index)..]
                .iter()
                .find_map(enter),
            Some(_) => siblings[..siblings.partition_point(|&it| it < index)]
                .iter()
                .rev()
                .find_map(enter),
            None => {
                let nodes = siblings
                    .iter()
                    .map(|sibling| (sibling, &root.nodes[*sibling]));
                let beyond = nodes.filter(|(_, it)| it.has_focusable && is_beyond(own, it.area));
                let nearest = beyond.min_by_key(|(_, it)| remoteness(own, it.area, axis));
                nearest.and_then(|(sibling, _)| enter(sibling))
            }
        };
        if found.is_some() {
            return found;
        }
        index = parent;
    }

    if root.is_modal {
        // A menu's ends are joined.
        let mut all = focusable(world, &root.nodes).filter(|_| axis == 1);
        return if way.y > 0 {
            all.next()
        } else {
            all.next_back()
        };
    }
    let others = open_roots(world)
        .iter()
        .filter(|other| other.nodes[0].has_focusable);
    let beyond = others.filter(|other| is_beyond(root.nodes[0].area, other.nodes[0].area));
    nearest_in(
        beyond.min_by_key(|other| remoteness(origin, other.nodes[0].area, axis))?,
        0,
    )
}

/// Being out of line counts for more than being far along the axis.
fn remoteness(from: IRect, to: IRect, axis: usize) -> (i32, i32) {
    let gap = (to.min - from.max + 1)
        .max(from.min - to.max + 1)
        .max(IVec2::ZERO);
    (
        gap[axis] + 2 * gap[1 - axis],
        (to.min - from.min)[1 - axis].abs(),
    )
}
