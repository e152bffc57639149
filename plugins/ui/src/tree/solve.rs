//! Lays out one root and its descendants, with taffy.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage_core::{FaultReporter, SpawnKey};
use glyphstage_text::LiveText;
use taffy::style_helpers::length;
use taffy::{AlignItems, AvailableSpace, NodeId, Size, Style, TaffyResult, TaffyTree};

use super::hierarchy::{MAX_DEPTH, is_node};
use super::nodes::{Node, Root};
use super::style::{flow_axis_of, style_of, taffy_size};
use crate::widget::{IntrinsicSize, WidgetState};
use crate::{InputDisabled, Layout, Length, Modal, Panel, Scroll, WorldView};

/// The largest size or distance, chosen so that sums of them cannot overflow.
const MAX_EXTENT: i32 = 1 << 22;

struct Solver<'w> {
    world: &'w World,
    taffy: TaffyTree<&'w IntrinsicSize>,
    nodes: Vec<Node>,
    ids: Vec<NodeId>,
    too_deep: Option<Entity>,
}

pub(super) fn solve(world: &mut World, entity: Entity, grid: UVec2) -> Option<Root> {
    let mut solver = Solver {
        world,
        taffy: TaffyTree::new(),
        nodes: Vec::new(),
        ids: Vec::new(),
        too_deep: None,
    };
    solver.run(entity, grid).ok()?;
    let Solver {
        mut nodes,
        too_deep,
        ..
    } = solver;
    if let Some(entity) = too_deep {
        let cause = format!("the UI is limited to {MAX_DEPTH} levels, and it is deeper");
        report_fault(world, entity, "ui-depth", cause);
    }
    if let Some(inner) = nodes[1..]
        .iter()
        .find(|node| world.get::<Modal>(node.entity).is_some())
    {
        let cause = "a modal cannot be inside another node, so this one is not modal";
        report_fault(world, inner.entity, "ui-modal", cause.into());
    }
    let is_modal = world.get::<Modal>(entity).is_some();
    // In reverse, each node comes after its descendants.
    for index in (0..nodes.len()).rev() {
        fit_contents(world, &mut nodes, index, is_modal);
    }
    for node in nodes.iter().filter(|node| node.max_scroll > 0) {
        world
            .entity_mut(node.entity)
            .insert_if_new(Scroll::implicit());
    }
    Some(Root {
        key: *world.get::<SpawnKey>(entity)?,
        is_modal,
        indices: nodes.iter().map(|node| node.entity).zip(0..).collect(),
        world_view: nodes.iter().rposition(|node| node.shows_world),
        nodes,
    })
}

fn report_fault(world: &mut World, entity: Entity, kind: &'static str, cause: String) {
    let system = move |mut faults: FaultReporter| faults.report(entity, kind, &cause);
    let _ = world.run_system_once(system);
}

fn has_explicit_scroll(world: &World, entity: Entity) -> bool {
    world
        .get::<Scroll>(entity)
        .is_some_and(|scroll| !scroll.is_implicit)
}

/// Wraps a node's text, and works out how far the node scrolls and whether it is focusable. Its
/// children must have been done first.
fn fit_contents(world: &mut World, nodes: &mut [Node], index: usize, is_in_modal: bool) {
    let node = &nodes[index];
    let children = || node.children.iter().map(|&child| &nodes[child]);
    let mut needed = children().fold(IVec2::ZERO, |most, child| {
        most.max(child.area.max - node.inner.min)
    });
    let contains_focusable = children().any(|child| child.has_focusable);
    if let Some(mut state) = world.get_mut::<WidgetState>(node.entity) {
        let width = node.inner.width().clamp(1, u16::MAX.into()) as u16;
        state.wrapped = state
            .intrinsic
            .wrapping_text
            .as_ref()
            .map(|text| text.wrapped(width));
        let rows = state.wrapped.as_ref().map(|text| text.size().y);
        needed.y = needed.y.max(rows.unwrap_or(state.intrinsic.size.y));
    }
    let node = &mut nodes[index];
    let is_root = index == 0;
    let is_scroller = has_explicit_scroll(world, node.entity);
    if is_scroller || is_root || node.is_panel || (node.clips && contains_focusable) {
        node.max_scroll = (needed - node.inner.size())[node.scroll_axis].max(0);
    }
    // A scroller with no control inside takes the focus itself, or the keys could not scroll it.
    let needs_keys = node.max_scroll > 0 && !contains_focusable && (is_scroller || is_in_modal);
    node.is_focusable = !node.is_disabled && (node.is_control || needs_keys);
    node.has_focusable = node.is_focusable || contains_focusable;
}

impl Solver<'_> {
    fn run(&mut self, entity: Entity, grid: UVec2) -> TaffyResult<()> {
        let root = self.add(entity, None, 0)?;
        let whole = Size {
            width: grid.x as f32,
            height: grid.y as f32,
        };
        let mut style = self.taffy.style(root)?.clone();
        // A root never leaves the grid, whatever it asks for.
        let layout = self
            .world
            .get::<Layout>(entity)
            .copied()
            .unwrap_or_default();
        let within = |size: UVec2| taffy_size(size.min(grid));
        let min_size = layout
            .min
            .unwrap_or_default()
            .max(self.min_size_for_title(entity, &layout));
        style.min_size = within(min_size);
        style.max_size = within(layout.max.unwrap_or(grid));
        style.flex_grow = 0.0;
        self.taffy.set_style(root, style)?;
        let screen = Style {
            size: whole.map(length),
            flex_direction: taffy::FlexDirection::Column,
            align_items: AlignItems::START,
            ..default()
        };
        let screen = self.taffy.new_with_children(screen, &[root])?;
        self.taffy.compute_layout_with_measure(
            screen,
            whole.map(AvailableSpace::Definite),
            |inputs, _, intrinsic, style| {
                let measure =
                    |_, space| intrinsic.map_or(Size::ZERO, |intrinsic| measure(intrinsic, space));
                taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
            },
        )?;

        for index in 0..self.nodes.len() {
            let solved = self.taffy.layout(self.ids[index])?;
            let cells = |x: f32, y: f32| {
                vec2(x, y)
                    .as_ivec2()
                    .clamp(IVec2::ZERO, IVec2::splat(MAX_EXTENT))
            };
            let size = cells(solved.size.width, solved.size.height);
            let min = if let Some(parent) = self.nodes[index].parent {
                self.nodes[parent].area.min + cells(solved.location.x, solved.location.y)
            } else {
                let corner = layout
                    .place
                    .corner(size, grid.as_ivec2())
                    .saturating_add(layout.offset);
                corner.min(grid.as_ivec2() - size).max(IVec2::ZERO)
            };
            let edge = solved.padding;
            let inner_min = min + cells(edge.left, edge.top);
            let inner_max = (min + size - cells(edge.right, edge.bottom)).max(inner_min);
            self.nodes[index].area = IRect::from_corners(min, min + size);
            self.nodes[index].inner = IRect::from_corners(inner_min, inner_max);
        }
        Ok(())
    }

    fn add(&mut self, entity: Entity, parent: Option<usize>, depth: usize) -> TaffyResult<NodeId> {
        let world = self.world;
        let index = self.nodes.len();
        let found = world.entity(entity);
        let layout: Layout = found.get().copied().unwrap_or_default();
        let state = found.get::<WidgetState>();
        let is_panel = found.contains::<Panel>();
        let is_scroller = has_explicit_scroll(world, entity);
        let flow_axis = flow_axis_of(&layout);
        let node = Node {
            entity,
            parent,
            children: Vec::new(),
            subtree_end: index,
            area: IRect::EMPTY,
            inner: IRect::EMPTY,
            flow_axis,
            scroll_axis: flow_axis.unwrap_or(1),
            max_scroll: 0,
            clips: layout.clip || is_panel || is_scroller,
            is_panel,
            shows_world: found.contains::<WorldView>(),
            is_control: state.is_some_and(|state| state.vtable.is_control),
            is_disabled: found.contains::<InputDisabled>()
                || parent.is_some_and(|parent| self.nodes[parent].is_disabled),
            is_focusable: false,
            has_focusable: false,
        };
        let mut style = style_of(&layout, &node, is_scroller);
        if let Some(parent) = parent.map(|parent| &self.nodes[parent]) {
            // A scroller's children do not shrink, or there would be nothing to scroll.
            style.flex_shrink *= f32::from(!has_explicit_scroll(world, parent.entity));
        }
        let id = self.taffy.new_leaf(style)?;
        self.taffy
            .set_node_context(id, state.map(|state| &state.intrinsic))?;
        self.nodes.push(node);
        self.ids.push(id);

        let children = found.get::<Children>().into_iter().flatten();
        for &child in children.filter(|&&child| is_node(world, child)) {
            if depth + 1 == MAX_DEPTH {
                self.too_deep = Some(child);
                break;
            }
            let child_index = self.nodes.len();
            let child = self.add(child, Some(index), depth + 1)?;
            self.taffy.add_child(id, child)?;
            self.nodes[index].children.push(child_index);
        }
        self.nodes[index].subtree_end = self.nodes.len();
        Ok(id)
    }

    /// The smallest size at which a root panel shows its title and help, if its width is automatic.
    fn min_size_for_title(&self, entity: Entity, layout: &Layout) -> UVec2 {
        let Some(panel) = self.world.get::<Panel>(entity) else {
            return UVec2::ZERO;
        };
        if layout.width != Length::Auto || layout.max.is_some() {
            return UVec2::ZERO;
        }
        let width = |markup| LiveText::of(self.world).on(entity).resolve(markup).size().x;
        let widest = width(&panel.title).max(width(&panel.help));
        if widest > 0 {
            uvec2((widest + Panel::TITLE_ROOM) as u32, 0)
        } else {
            UVec2::ZERO
        }
    }
}

fn measure(intrinsic: &IntrinsicSize, space: Size<AvailableSpace>) -> Size<f32> {
    let width = match space.width {
        AvailableSpace::MinContent => intrinsic.min_width,
        AvailableSpace::MaxContent => intrinsic.size.x,
        AvailableSpace::Definite(room) => (room as i32).max(1),
    };
    let mut size = intrinsic.size.with_x(width.min(intrinsic.size.x));
    if size.x < intrinsic.size.x
        && let Some(text) = &intrinsic.wrapping_text
    {
        size.y = text.wrapped(size.x.min(u16::MAX.into()) as u16).size().y;
    }
    Size {
        width: size.x as f32,
        height: size.y as f32,
    }
}
