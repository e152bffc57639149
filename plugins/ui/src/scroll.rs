//! Contents that are larger than their node.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Layout, UiTree};

/// In cells a second.
const FASTEST_FLING: f32 = 150.0;
const SLOWEST_FLING: f32 = 0.5;
const FRICTION: f32 = 8.0;

/// Lets a node's contents scroll: sideways in a row that does not wrap, and otherwise up and down.
///
/// A panel or a node with no parent gets one by itself, if it has too little room.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is an option of its own"
)]
pub struct Scroll {
    /// The cells that have scrolled out of view. More than there are counts as the end.
    pub offset: f32,
    /// Whether the pointer can drag the contents, as by default.
    pub drag: bool,
    /// Whether they glide on after a drag, as by default.
    pub inertia: bool,
    /// Whether it stays at the end as its contents grow, once it is there.
    pub follows_end: bool,
    #[serde(skip)]
    velocity: f32,
    #[serde(skip)]
    pub(crate) is_implicit: bool,
}

impl Default for Scroll {
    fn default() -> Self {
        Self {
            offset: 0.0,
            drag: true,
            inertia: true,
            follows_end: false,
            velocity: 0.0,
            is_implicit: false,
        }
    }
}

impl Scroll {
    /// One that starts at the end, and follows it.
    pub fn at_end() -> Self {
        Self {
            offset: f32::MAX,
            follows_end: true,
            ..default()
        }
    }

    pub(crate) fn implicit() -> Self {
        Self {
            is_implicit: true,
            ..default()
        }
    }

    /// The offset, where `slack` cells do not fit.
    pub(crate) fn within(&self, slack: i32) -> f32 {
        self.offset.max(0.0).min(slack as f32)
    }

    pub(crate) fn fling(&mut self, velocity: f32) {
        let is_fling = self.inertia && velocity.abs() >= SLOWEST_FLING;
        self.velocity = f32::from(is_fling) * velocity.clamp(-FASTEST_FLING, FASTEST_FLING);
    }

    /// Says whether it moved.
    fn shift(&mut self, slack: i32, cells: f32) -> bool {
        let from = self.within(slack);
        let to = (from + cells).clamp(0.0, slack as f32);
        let is_following = self.follows_end && to == slack as f32;
        self.offset = if is_following { f32::MAX } else { to };
        to != from
    }
}

/// Scrolls a node by some cells and stops any glide. Says whether it moved.
pub(crate) fn scroll_by(world: &mut World, entity: Entity, cells: f32) -> bool {
    let slack = world
        .resource::<UiTree>()
        .node(entity)
        .map_or(0, |it| it.slack);
    world.get_mut::<Scroll>(entity).is_some_and(|mut scroll| {
        scroll.velocity = 0.0;
        scroll.shift(slack, cells)
    })
}

/// Scrolls what holds a node, as little as brings it into view.
pub(crate) fn reveal_node(world: &mut World, entity: Entity) {
    let scrollers = world.resource::<UiTree>().scrollers_over(entity);
    let outer = scrollers.filter(|&(it, _)| it != entity).collect();
    reveal(world, outer, |world| UiTree::area_of(world, entity));
}

/// Scrolls a widget and what holds it, as little as brings one of its rows into view.
pub(crate) fn reveal_row(world: &mut World, entity: Entity, row: i32) {
    let scrollers = world.resource::<UiTree>().scrollers_over(entity).collect();
    reveal(world, scrollers, |world| {
        let content = world.resource::<UiTree>().place(world, entity)?.content();
        let min = content.min + ivec2(0, row);
        Some(IRect::from_corners(min, ivec2(content.max.x, min.y + 1)))
    });
}

fn reveal(
    world: &mut World,
    scrollers: Vec<(Entity, usize)>,
    cells: impl Fn(&World) -> Option<IRect>,
) {
    for (scroller, axis) in scrollers {
        let placed = world.resource::<UiTree>().place(world, scroller);
        if let Some((room, wanted)) = placed.map(|it| it.inner()).zip(cells(world)) {
            let (before, after) = ((wanted.min - room.min)[axis], (wanted.max - room.max)[axis]);
            scroll_by(world, scroller, after.max(0).min(before) as f32);
        }
    }
}

pub(crate) fn glide(time: Res<Time>, tree: Res<UiTree>, mut scrolls: Query<(Entity, &mut Scroll)>) {
    for (entity, mut scroll) in &mut scrolls {
        if scroll.velocity != 0.0 {
            let slack = tree.node(entity).map_or(0, |node| node.slack);
            let (velocity, kept) = (scroll.velocity, ops::exp(-FRICTION * time.delta_secs()));
            let has_moved = scroll.shift(slack, velocity * (1.0 - kept) / FRICTION);
            scroll.fling(velocity * kept * f32::from(has_moved));
        }
    }
}
