//! Moves scrollers within the limits that the layout gives them.

use bevy::prelude::*;

use crate::{Scroll, UiTree};

/// Scrolls a node by some cells and ends any fling. Returns whether the contents moved.
pub(crate) fn scroll_by(world: &mut World, entity: Entity, cells: f32) -> bool {
    let max_scroll = world
        .resource::<UiTree>()
        .node(entity)
        .map_or(0, |node| node.max_scroll);
    world
        .get_mut::<Scroll>(entity)
        .is_some_and(|mut scroll| scroll.scroll_by(max_scroll, cells))
}

/// Scrolls a node's ancestors by the least that brings the node into view.
pub(crate) fn reveal_node(world: &mut World, entity: Entity) {
    let scrollers = world.resource::<UiTree>().enclosing_scrollers(entity);
    let outer = scrollers
        .filter(|&(scroller, _)| scroller != entity)
        .collect();
    reveal(world, outer, |world| UiTree::area_of(world, entity));
}

/// Scrolls a widget and its ancestors by the least that brings one of its rows into view.
pub(crate) fn reveal_row(world: &mut World, entity: Entity, row: i32) {
    let scrollers = world
        .resource::<UiTree>()
        .enclosing_scrollers(entity)
        .collect();
    reveal(world, scrollers, |world| {
        let content = world.resource::<UiTree>().place(world, entity)?.content();
        let min = content.min + ivec2(0, row);
        Some(IRect::from_corners(min, ivec2(content.max.x, min.y + 1)))
    });
}

/// `cells` is asked again for each scroller, since scrolling an inner one moves the area.
fn reveal(
    world: &mut World,
    scrollers: Vec<(Entity, usize)>,
    cells: impl Fn(&World) -> Option<IRect>,
) {
    for (scroller, axis) in scrollers {
        let placed = world.resource::<UiTree>().place(world, scroller);
        if let Some((room, wanted)) = placed.map(|placed| placed.inner()).zip(cells(world)) {
            let to_start = (wanted.min - room.min)[axis];
            let to_end = (wanted.max - room.max)[axis];
            // If the area is larger than the view, its start is shown.
            scroll_by(world, scroller, to_end.max(0).min(to_start) as f32);
        }
    }
}

pub(crate) fn advance_flings(
    time: Res<Time>,
    tree: Res<UiTree>,
    mut scrolls: Query<(Entity, &mut Scroll)>,
) {
    for (entity, mut scroll) in &mut scrolls {
        if scroll.follows_end
            && scroll.offset != f32::MAX
            && tree
                .node(entity)
                .is_some_and(|node| scroll.offset >= node.max_scroll as f32)
        {
            // `f32::MAX` is still the end after the contents have grown.
            scroll.offset = f32::MAX;
        }
        if scroll.is_coasting() {
            let max_scroll = tree.node(entity).map_or(0, |node| node.max_scroll);
            scroll.coast(max_scroll, time.delta_secs());
        }
    }
}
