//! Where nodes are now, with scrolling and display poses, which need no layout.

use bevy::prelude::*;
use glyphstage_core::{DisplayPose, View};

use super::{Node, Root, UiTree, holds};
use crate::Scroll;

/// With more children than this, those in view are found by bisection.
const FEW: usize = 32;

pub(crate) struct Placed<'t> {
    pub(crate) node: &'t Node,
    /// From where it was laid out.
    shift: IVec2,
    /// How far its contents have scrolled.
    scrolled: IVec2,
    pub(crate) clip: IRect,
    pub(crate) opacity: f32,
    /// Whether a solid panel lies behind it.
    pub(crate) fades_within_panel: bool,
}

pub(crate) struct ScrollBar {
    pub(crate) axis: usize,
    pub(crate) track: IRect,
    pub(crate) thumb: IRect,
}

fn moved(area: IRect, by: IVec2) -> IRect {
    IRect {
        min: area.min + by,
        max: area.max + by,
    }
}

impl<'t> Placed<'t> {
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
            shift: offset.as_ivec2(),
            scrolled: IVec2::ZERO,
            clip: IRect::from_corners(IVec2::ZERO, world.resource::<View>().grid.as_ivec2()),
            opacity: pose.opacity.clamp(0.0, 1.0).max(0.0),
            fades_within_panel: false,
        };
        if let Some(scroll) = world.get::<Scroll>(node.entity) {
            placed.scrolled[node.axis] = scroll.within(node.slack).round() as i32;
        }
        if let Some(parent) = parent {
            placed.shift += parent.shift - parent.scrolled;
            placed.clip = parent.clip_for_children();
            placed.opacity *= parent.opacity;
            placed.fades_within_panel =
                parent.fades_within_panel || (parent.node.is_panel && parent.opacity == 1.0);
        }
        placed
    }

    pub(crate) fn area(&self) -> IRect {
        moved(self.node.area, self.shift)
    }

    pub(crate) fn inner(&self) -> IRect {
        moved(self.node.inner, self.shift)
    }

    /// All of its contents, of which [`Self::inner`] shows.
    pub(crate) fn content(&self) -> IRect {
        let mut content = moved(self.inner(), -self.scrolled);
        content.max[self.node.axis] += self.node.slack;
        content
    }

    pub(crate) fn shows(&self, cell: IVec2) -> bool {
        holds(self.clip, cell) && holds(self.area(), cell)
    }

    pub(crate) fn bar(&self) -> Option<ScrollBar> {
        let Node { axis, slack, .. } = *self.node;
        let (mut track, across) = (self.inner(), 1 - axis);
        let length = track.size()[axis];
        if slack == 0 || length == 0 {
            return None;
        }
        track.max[across] = self.area().max[across];
        track.min[across] = track.max[across] - 1;
        let share = length as f32 / (length + slack) as f32;
        let size = ((length as f32 * share) as i32).max(1);
        let along = self.scrolled[axis] as f32 / slack as f32;
        let mut thumb = track;
        thumb.min[axis] += ((length - size) as f32 * along).round() as i32;
        thumb.max[axis] = thumb.min[axis] + size;
        Some(ScrollBar { axis, track, thumb })
    }

    fn clip_for_children(&self) -> IRect {
        if self.node.clips || self.node.slack > 0 {
            self.clip.intersect(self.inner())
        } else {
            self.clip
        }
    }
}

impl Root {
    /// The nodes that may show, from the back.
    pub(crate) fn visible(&self, world: &World) -> Vec<Placed<'_>> {
        let mut visible = Vec::new();
        self.visit(
            world,
            Placed::new(world, &self.nodes[0], None),
            &mut visible,
        );
        visible
    }

    pub(crate) fn place(&self, world: &World, index: usize) -> Placed<'_> {
        let node = &self.nodes[index];
        let parent = node.parent.map(|parent| self.place(world, parent));
        Placed::new(world, node, parent.as_ref())
    }

    fn visit<'t>(&'t self, world: &World, placed: Placed<'t>, visible: &mut Vec<Placed<'t>>) {
        if placed.opacity == 0.0 {
            return;
        }
        let (node, index) = (placed.node, visible.len());
        let room = moved(placed.clip_for_children(), placed.scrolled - placed.shift);
        let mut children = &node.children[..];
        let has_many = children.len() > FEW;
        if let Some(axis) = node.line.filter(|_| has_many) {
            let area = |&child: &usize| self.nodes[child].area;
            children =
                &children[children.partition_point(|it| area(it).max[axis] <= room.min[axis])..];
            children =
                &children[..children.partition_point(|it| area(it).min[axis] < room.max[axis])];
        }
        visible.push(placed);
        for child in children.iter().map(|&child| &self.nodes[child]) {
            if !(has_many && child.area.intersect(room).is_empty()) {
                let child = Placed::new(world, child, Some(&visible[index]));
                self.visit(world, child, visible);
            }
        }
    }
}

impl UiTree {
    pub(crate) fn place(&self, world: &World, entity: Entity) -> Option<Placed<'_>> {
        self.find(entity)
            .map(|(root, index)| root.place(world, index))
    }

    /// The topmost node that takes a press on a cell, and its root.
    pub(crate) fn hit(&self, world: &World, cell: IVec2) -> Option<(Entity, Entity)> {
        self.roots.iter().rev().find_map(|root| {
            let mut under = root.visible(world);
            under.retain(|placed| placed.shows(cell));
            let on_bar = |it: &&Placed| it.bar().is_some_and(|bar| holds(bar.track, cell));
            let opens = |it: &Placed| it.node.shows_world && holds(it.inner(), cell);
            let takes = |it: &&Placed| {
                it.node.is_panel || it.node.is_control || it.node.slack > 0 || opens(it)
            };
            let top = under.iter().rfind(on_bar).or(under.iter().rfind(takes))?;
            (!opens(top)).then_some((top.node.entity, root.entity()))
        })
    }

    /// The cells that the UI leaves to the world, if it has a say.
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
