//! The UI as it was last laid out.

mod placed;
mod solve;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, View};

use crate::widget::Slot;
use crate::{InputDisabled, Layout, Modal, Panel, Scroll, Settle, SettleSystems, WorldView};

pub(crate) use placed::Placed;

/// Deeper nodes are left out.
const MAX_DEPTH: usize = 64;

/// Components whose coming or going changes the tree.
type Structure = (
    Layout,
    Panel,
    Scroll,
    Modal,
    WorldView,
    Slot,
    InputDisabled,
    Disabled,
    ChildOf,
);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<UiTree>()
        .init_resource::<Dirty>()
        .add_observer(|on: On<Insert, Structure>, marking: Marking| mark(on.entity, marking))
        .add_observer(|on: On<Remove, Structure>, marking: Marking| mark(on.entity, marking))
        .add_systems(
            Settle,
            (mark_changed, lay_out).chain().in_set(SettleSystems::Tree),
        );
}

/// Whether a cell is in an area whose maximum is exclusive.
#[inline]
pub(crate) fn holds(area: IRect, cell: IVec2) -> bool {
    cell.cmpge(area.min).all() && cell.cmplt(area.max).all()
}

/// Its areas are on the grid, before anything has scrolled.
#[expect(clippy::struct_excessive_bools, reason = "they combine freely")]
pub(crate) struct Node {
    pub(crate) entity: Entity,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Vec<usize>,
    /// The index after that of its last descendant.
    pub(crate) end: usize,
    pub(crate) area: IRect,
    /// Without its border, padding and scroll bar.
    pub(crate) inner: IRect,
    /// The axis along which its children are in order, if there is one.
    pub(crate) line: Option<usize>,
    /// The axis along which it can scroll, and by how many cells.
    pub(crate) axis: usize,
    pub(crate) slack: i32,
    pub(crate) clips: bool,
    pub(crate) is_panel: bool,
    pub(crate) shows_world: bool,
    pub(crate) is_control: bool,
    pub(crate) is_disabled: bool,
    pub(crate) is_focusable: bool,
    /// Whether it or any descendant is.
    pub(crate) has_focusable: bool,
}

pub(crate) struct Root {
    pub(crate) key: SpawnKey,
    pub(crate) is_modal: bool,
    /// Each before its descendants.
    pub(crate) nodes: Vec<Node>,
    indices: EntityHashMap<usize>,
    world_view: Option<usize>,
}

impl Root {
    pub(crate) fn entity(&self) -> Entity {
        self.nodes[0].entity
    }
}

/// Where the UI's nodes are.
#[derive(Resource, Default)]
pub struct UiTree {
    /// From the back.
    roots: Vec<Root>,
    grid: UVec2,
    layouts: u64,
}

impl UiTree {
    /// The cells that a node covers now, with an exclusive maximum, unless it is not in the UI.
    pub fn area_of(world: &World, entity: Entity) -> Option<IRect> {
        Some(world.get_resource::<Self>()?.place(world, entity)?.area())
    }

    /// How many times a node with no parent has been laid out, with all that it holds.
    #[doc(hidden)]
    pub fn layouts(&self) -> u64 {
        self.layouts
    }

    pub(crate) fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// Puts modals over the rest, in this order.
    pub(crate) fn stack(&mut self, modals: &[Entity]) {
        let place = |root: &Root| modals.iter().position(|&modal| modal == root.entity());
        self.roots.sort_by_key(|root| (place(root), root.key));
    }

    pub(crate) fn find(&self, entity: Entity) -> Option<(&Root, usize)> {
        let mut roots = self.roots.iter();
        roots.find_map(|root| Some((root, *root.indices.get(&entity)?)))
    }

    pub(crate) fn node(&self, entity: Entity) -> Option<&Node> {
        self.find(entity).map(|(root, index)| &root.nodes[index])
    }

    /// The node and its ancestors that have more than they can show, each with its axis.
    pub(crate) fn scrollers_over(&self, entity: Entity) -> impl Iterator<Item = (Entity, usize)> {
        self.find(entity).into_iter().flat_map(|(root, index)| {
            let lineage = std::iter::successors(Some(index), |&index| root.nodes[index].parent);
            let scrollers = lineage
                .map(|index| &root.nodes[index])
                .filter(|it| it.slack > 0);
            scrollers.map(|node| (node.entity, node.axis))
        })
    }
}

/// The nodes that have changed since the last layout.
#[derive(Resource, Default)]
pub(crate) struct Dirty(pub(crate) EntityHashSet);

/// Spares a game that has no UI all of its cost.
pub(crate) fn is_in_use(world: &World) -> bool {
    let tree = world.resource::<UiTree>();
    !(tree.roots.is_empty() && world.resource::<Dirty>().0.is_empty())
}

type Marking<'w, 's> = (
    Query<'w, 's, (), (With<Layout>, Allow<Disabled>)>,
    ResMut<'w, Dirty>,
);

fn mark(entity: Entity, (nodes, mut dirty): Marking) {
    if nodes.contains(entity) {
        dirty.0.insert(entity);
    }
}

fn mark_changed(
    nodes: Query<
        Entity,
        (
            With<Layout>,
            Or<(Changed<Layout>, Changed<Panel>, Changed<Children>)>,
        ),
    >,
    mut dirty: ResMut<Dirty>,
) {
    dirty.0.extend(&nodes);
}

fn is_node(world: &World, entity: Entity) -> bool {
    let found = world.get_entity(entity);
    found.is_ok_and(|entity| entity.contains::<Layout>() && !entity.contains::<Disabled>())
}

/// The outermost node that holds an entity, unless it or one between is out of the UI.
fn root_of(world: &World, entity: Entity) -> Option<Entity> {
    let parent = |&child: &Entity| {
        let parent = world.get::<ChildOf>(child)?.parent();
        world.get::<Layout>(parent).map(|_| parent)
    };
    let mut lineage = std::iter::successors(Some(entity), parent).take(MAX_DEPTH + 2);
    let root = lineage.try_fold(entity, |_, next| is_node(world, next).then_some(next));
    root.filter(|root| parent(root).is_none())
}

fn lay_out(world: &mut World) {
    let grid = world.resource::<View>().grid;
    let dirty = std::mem::take(&mut world.resource_mut::<Dirty>().0);
    if dirty.is_empty() && world.resource::<UiTree>().grid == grid {
        return;
    }
    world.resource_scope(|world, mut tree: Mut<UiTree>| {
        let is_resized = std::mem::replace(&mut tree.grid, grid) != grid;
        let mut stale: EntityHashSet = dirty.iter().filter_map(|&it| root_of(world, it)).collect();
        let is_stale = |root: &mut Root| {
            is_resized
                || stale.contains(&root.entity())
                || dirty.iter().any(|entity| root.indices.contains_key(entity))
        };
        let old: Vec<_> = tree.roots.extract_if(.., is_stale).collect();
        stale.extend(old.iter().filter_map(|root| root_of(world, root.entity())));
        tree.roots.retain(|root| !stale.contains(&root.entity()));

        let mut stale = Vec::from_iter(stale);
        stale.sort_by_key(|&root| world.get::<SpawnKey>(root).copied());
        for root in stale {
            tree.roots.extend(solve::solve(world, root, grid));
            tree.layouts += 1;
        }
    });
    // Giving a node its scroller changes nothing that was laid out.
    world.resource_mut::<Dirty>().0.clear();
}
