//! The result of layout: each root's nodes, in a flat list.

use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use glyphstage_core::SpawnKey;

/// One laid-out entity. Areas are in cells of the grid, before any scrolling.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they combine freely")]
pub(crate) struct Node {
    pub(crate) entity: Entity,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Vec<usize>,
    /// The index after that of the node's last descendant.
    pub(crate) subtree_end: usize,
    pub(crate) area: IRect,
    /// The area without the border, the padding and the scroll bar.
    pub(crate) inner: IRect,
    /// The axis along which the children follow each other. A grid or a wrapping node has none.
    pub(crate) flow_axis: Option<usize>,
    /// The axis along which the node can scroll: 0 for x, and 1 for y.
    pub(crate) scroll_axis: usize,
    /// How many cells of the contents do not fit, which is how far they can scroll.
    pub(crate) max_scroll: i32,
    pub(crate) clips: bool,
    pub(crate) is_panel: bool,
    pub(crate) shows_world: bool,
    pub(crate) is_control: bool,
    pub(crate) is_disabled: bool,
    pub(crate) is_focusable: bool,
    /// Whether the node or any of its descendants is focusable.
    pub(crate) has_focusable: bool,
}

/// A node with no parent, and all its descendants.
#[derive(Clone)]
pub(crate) struct Root {
    pub(crate) key: SpawnKey,
    pub(crate) is_modal: bool,
    /// The nodes in depth-first order, so that each subtree is one slice.
    pub(crate) nodes: Vec<Node>,
    pub(super) indices: EntityHashMap<usize>,
    pub(super) world_view: Option<usize>,
}

impl Root {
    pub(crate) fn entity(&self) -> Entity {
        self.nodes[0].entity
    }
}

/// The UI as it was last laid out.
#[derive(Resource, Default, Reflect, Clone)]
#[reflect(Resource, Default)]
pub struct UiTree {
    /// The roots in painting order, from back to front.
    #[reflect(ignore)]
    pub(super) roots: Vec<Arc<Root>>,
    pub(super) grid: UVec2,
    pub(super) layouts: u64,
}

impl UiTree {
    /// How many layouts have been computed since the app started. Each root counts separately.
    ///
    /// A root is laid out again only when something in it changes size or structure. Compare this
    /// count across ticks to find a system that makes the UI lay itself out needlessly.
    pub fn layouts(&self) -> u64 {
        self.layouts
    }

    pub(super) fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        for root in &mut self.roots {
            if root
                .nodes
                .iter()
                .any(|node| map(node.entity) != node.entity)
            {
                let root = Arc::make_mut(root);
                for node in &mut root.nodes {
                    node.entity = map(node.entity);
                }
                root.indices = root.nodes.iter().map(|node| node.entity).zip(0..).collect();
            }
        }
    }

    pub(crate) fn roots(&self) -> &[Arc<Root>] {
        &self.roots
    }

    /// Sorts the roots by age, with these modals in front in the order given.
    pub(crate) fn sort_roots(&mut self, modals: &[Entity]) {
        let position = |root: &Root| modals.iter().position(|&modal| modal == root.entity());
        self.roots.sort_by_key(|root| (position(root), root.key));
    }

    pub(crate) fn find(&self, entity: Entity) -> Option<(&Root, usize)> {
        let mut roots = self.roots.iter();
        roots.find_map(|root| Some((&**root, *root.indices.get(&entity)?)))
    }

    pub(crate) fn node(&self, entity: Entity) -> Option<&Node> {
        self.find(entity).map(|(root, index)| &root.nodes[index])
    }

    /// The node and its ancestors whose contents overflow, innermost first, each with its axis.
    pub(crate) fn enclosing_scrollers(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = (Entity, usize)> {
        self.find(entity).into_iter().flat_map(|(root, index)| {
            let ancestors = std::iter::successors(Some(index), |&index| root.nodes[index].parent);
            let scrollers = ancestors
                .map(|index| &root.nodes[index])
                .filter(|node| node.max_scroll > 0);
            scrollers.map(|node| (node.entity, node.scroll_axis))
        })
    }
}
