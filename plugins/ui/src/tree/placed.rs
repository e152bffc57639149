//! Where nodes are now, after scrolling and display poses. Neither needs a new layout.

use bevy::prelude::*;
use glyphstage_core::{DisplayPose, View};

use super::nodes::{Node, Root, UiTree};
use crate::Scroll;
use crate::rect::{contains_cell, translated};

/// With more children than this, the visible ones are found by binary search.
const BISECT_THRESHOLD: usize = 32;

/// A node at its present position on the grid.
pub(crate) struct PlacedNode<'t> {
    pub(crate) node: &'t Node,
    /// How far the node is from where it was laid out.
    displacement: IVec2,
    /// How far the node's own contents have scrolled.
    scrolled: IVec2,
    pub(crate) clip: IRect,
    pub(crate) opacity: f32,
    /// Whether an opaque panel is behind the node, so that it fades into the panel's colour.
    pub(crate) fades_within_panel: bool,
}

pub(crate) struct ScrollBar {
    pub(crate) axis: usize,
    pub(crate) track: IRect,
    pub(crate) thumb: IRect,
}

impl<'t> PlacedNode<'t> {
    fn new(world: &World, node: &'t Node, parent: Option<&Self>) -> Self {
        let pose = world
            .get::<DisplayPose>(node.entity)
            .copied()
            .unwrap_or_default();
        let offset = pose
            .offset
            .round()
            .clamp(Vec2::splat(-1e6), Vec2::splat(1e6));
        let mut placed = Self {
            node,
            displacement: offset.as_ivec2(),
            scrolled: IVec2::ZERO,
            clip: IRect::from_corners(IVec2::ZERO, world.resource::<View>().grid.as_ivec2()),
            // `clamp` keeps a NaN, and `max` turns it into 0.
            opacity: pose.opacity.clamp(0.0, 1.0).max(0.0),
            fades_within_panel: false,
        };
        if let Some(scroll) = world.get::<Scroll>(node.entity) {
            placed.scrolled[node.scroll_axis] =
                scroll.clamped_offset(node.max_scroll).round() as i32;
        }
        if let Some(parent) = parent {
            placed.displacement += parent.displacement - parent.scrolled;
            placed.clip = parent.clip_for_children();
            placed.opacity *= parent.opacity;
            placed.fades_within_panel =
                parent.fades_within_panel || (parent.node.is_panel && parent.opacity == 1.0);
        }
        placed
    }

    pub(crate) fn area(&self) -> IRect {
        translated(self.node.area, self.displacement)
    }

    pub(crate) fn inner(&self) -> IRect {
        translated(self.node.inner, self.displacement)
    }

    /// The area of all the node's contents. Only the part within [`Self::inner`] shows.
    pub(crate) fn content(&self) -> IRect {
        let mut content = translated(self.inner(), -self.scrolled);
        content.max[self.node.scroll_axis] += self.node.max_scroll;
        content
    }

    pub(crate) fn shows(&self, cell: IVec2) -> bool {
        contains_cell(self.clip, cell) && contains_cell(self.area(), cell)
    }

    pub(crate) fn scroll_bar(&self) -> Option<ScrollBar> {
        let Node {
            scroll_axis: axis,
            max_scroll,
            ..
        } = *self.node;
        let mut track = self.inner();
        let across = 1 - axis;
        let length = track.size()[axis];
        if max_scroll == 0 || length == 0 {
            return None;
        }
        track.max[across] = self.area().max[across];
        track.min[across] = track.max[across] - 1;
        let visible_fraction = length as f32 / (length + max_scroll) as f32;
        let size = ((length as f32 * visible_fraction) as i32).max(1);
        let along = self.scrolled[axis] as f32 / max_scroll as f32;
        let mut thumb = track;
        thumb.min[axis] += ((length - size) as f32 * along).round() as i32;
        thumb.max[axis] = thumb.min[axis] + size;
        Some(ScrollBar { axis, track, thumb })
    }

    fn clip_for_children(&self) -> IRect {
        if self.node.clips || self.node.max_scroll > 0 {
            self.clip.intersect(self.inner())
        } else {
            self.clip
        }
    }
}

impl Root {
    /// The nodes that may be visible, from back to front.
    pub(crate) fn visible(&self, world: &World) -> Vec<PlacedNode<'_>> {
        let mut visible = Vec::new();
        self.visit(
            world,
            PlacedNode::new(world, &self.nodes[0], None),
            &mut visible,
        );
        visible
    }

    pub(crate) fn place(&self, world: &World, index: usize) -> PlacedNode<'_> {
        let node = &self.nodes[index];
        let parent = node.parent.map(|parent| self.place(world, parent));
        PlacedNode::new(world, node, parent.as_ref())
    }

    fn visit<'t>(
        &'t self,
        world: &World,
        placed: PlacedNode<'t>,
        visible: &mut Vec<PlacedNode<'t>>,
    ) {
        if placed.opacity == 0.0 {
            return;
        }
        let node = placed.node;
        let index = visible.len();
        let room = translated(
            placed.clip_for_children(),
            placed.scrolled - placed.displacement,
        );
        let mut children = &node.children[..];
        let has_many = children.len() > BISECT_THRESHOLD;
        if has_many && let Some(axis) = node.flow_axis {
            let area = |&child: &usize| self.nodes[child].area;
            let first = children.partition_point(|child| area(child).max[axis] <= room.min[axis]);
            children = &children[first..];
            let count = children.partition_point(|child| area(child).min[axis] < room.max[axis]);
            children = &children[..count];
        }
        visible.push(placed);
        for child in children.iter().map(|&child| &self.nodes[child]) {
            if !(has_many && child.area.intersect(room).is_empty()) {
                let child = PlacedNode::new(world, child, Some(&visible[index]));
                self.visit(world, child, visible);
            }
        }
    }
}

impl UiTree {
    /// The cells that a node covers now, with an exclusive maximum. Returns `None` if the entity is
    /// not in the UI.
    pub fn area_of(world: &World, entity: Entity) -> Option<IRect> {
        Some(world.get_resource::<Self>()?.place(world, entity)?.area())
    }

    pub(crate) fn place(&self, world: &World, entity: Entity) -> Option<PlacedNode<'_>> {
        self.find(entity)
            .map(|(root, index)| root.place(world, index))
    }

    /// The topmost node that takes a press on a cell, and its root.
    pub(crate) fn hit(&self, world: &World, cell: IVec2) -> Option<(Entity, Entity)> {
        self.roots.iter().rev().find_map(|root| {
            let mut under = root.visible(world);
            under.retain(|placed| placed.shows(cell));
            let on_bar = |placed: &&PlacedNode| {
                placed
                    .scroll_bar()
                    .is_some_and(|bar| contains_cell(bar.track, cell))
            };
            let is_on_world = |placed: &PlacedNode| {
                placed.node.shows_world && contains_cell(placed.inner(), cell)
            };
            let takes_press = |placed: &&PlacedNode| {
                placed.node.is_panel
                    || placed.node.is_control
                    || placed.node.max_scroll > 0
                    || is_on_world(placed)
            };
            let top = under
                .iter()
                .rfind(on_bar)
                .or(under.iter().rfind(takes_press))?;
            (!is_on_world(top)).then_some((top.node.entity, root.entity()))
        })
    }

    /// The cells of the topmost [`WorldView`](crate::WorldView), if there is one.
    pub(crate) fn world_region(&self, world: &World) -> Option<URect> {
        let views = self
            .roots
            .iter()
            .filter_map(|root| Some((root, root.world_view?)));
        let placed = views
            .map(|(root, index)| root.place(world, index))
            .next_back()?;
        let IRect { min, max } = placed.inner().intersect(placed.clip);
        let [min, max] = [min, max].map(|at| at.max(IVec2::ZERO).as_uvec2());
        Some(URect { min, max })
    }
}
