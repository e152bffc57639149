//! Lays out one root and all that it holds, with taffy.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage_core::{FaultReporter, SpawnKey};
use glyphstage_visual::LiveText;
use taffy::style_helpers::{auto, fr, length, minmax, percent};
use taffy::{
    AlignContent, AlignItems, AvailableSpace, NodeId, Overflow, Size, Style, TaffyResult, TaffyTree,
};

use super::{MAX_DEPTH, Node, Root, is_node};
use crate::widget::{Natural, Slot};
use crate::{
    CrossAlign, Flow, InputDisabled, Justify, Layout, Length, Modal, Panel, Scroll, WorldView,
};

/// No size or distance is larger, so that sums of them cannot overflow.
const FARTHEST: i32 = 1 << 22;

struct Solver<'w> {
    world: &'w World,
    taffy: TaffyTree<&'w Natural>,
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
    let (mut nodes, too_deep) = (solver.nodes, solver.too_deep);
    if let Some(entity) = too_deep {
        let cause = format!("the UI is limited to {MAX_DEPTH} levels, and it is deeper");
        report(world, entity, "ui-depth", cause);
    }
    if let Some(inner) = nodes[1..]
        .iter()
        .find(|it| world.get::<Modal>(it.entity).is_some())
    {
        let cause = "a modal cannot be inside another node, so this one is not modal";
        report(world, inner.entity, "ui-modal", cause.into());
    }
    let is_modal = world.get::<Modal>(entity).is_some();
    for index in (0..nodes.len()).rev() {
        fit_contents(world, &mut nodes, index, is_modal);
    }
    for node in nodes.iter().filter(|node| node.slack > 0) {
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

fn report(world: &mut World, entity: Entity, kind: &'static str, cause: String) {
    let system = move |mut faults: FaultReporter| faults.report(entity, kind, &cause);
    let _ = world.run_system_once(system);
}

fn scrolls(world: &World, entity: Entity) -> bool {
    (world.get::<Scroll>(entity)).is_some_and(|scroll| !scroll.is_implicit)
}

/// Works out what follows from the size of a node's contents, once its children's is known.
fn fit_contents(world: &mut World, nodes: &mut [Node], index: usize, is_in_modal: bool) {
    let node = &nodes[index];
    let children = || node.children.iter().map(|&child| &nodes[child]);
    let mut needed = children().fold(IVec2::ZERO, |most, it| {
        most.max(it.area.max - node.inner.min)
    });
    let holds_focusable = children().any(|child| child.has_focusable);
    if let Some(mut slot) = world.get_mut::<Slot>(node.entity) {
        let width = node.inner.width().clamp(1, u16::MAX.into()) as u16;
        slot.wrapped = slot.natural.wraps.as_ref().map(|text| text.wrapped(width));
        let rows = slot.wrapped.as_ref().map(|text| text.size().y);
        needed.y = needed.y.max(rows.unwrap_or(slot.natural.size.y));
    }
    let (node, is_root) = (&mut nodes[index], index == 0);
    let is_scroller = scrolls(world, node.entity);
    if is_scroller || is_root || node.is_panel || (node.clips && holds_focusable) {
        node.slack = (needed - node.inner.size())[node.axis].max(0);
    }
    // With no control to move the focus to, the keys could not scroll it.
    let needs_keys = node.slack > 0 && !holds_focusable && (is_scroller || is_in_modal);
    node.is_focusable = !node.is_disabled && (node.is_control || needs_keys);
    node.has_focusable = node.is_focusable || holds_focusable;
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
        let within = |size: UVec2| size_of(size.min(grid));
        let least = layout
            .min
            .unwrap_or_default()
            .max(self.least_for_title(entity, &layout));
        (style.min_size, style.max_size) = (within(least), within(layout.max.unwrap_or(grid)));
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
            |inputs, _, natural, style| {
                let measure = |_, space| natural.map_or(Size::ZERO, |it| measure(it, space));
                taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
            },
        )?;

        for index in 0..self.nodes.len() {
            let solved = self.taffy.layout(self.ids[index])?;
            let cells = |x: f32, y: f32| {
                vec2(x, y)
                    .as_ivec2()
                    .clamp(IVec2::ZERO, IVec2::splat(FARTHEST))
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
        let (world, index) = (self.world, self.nodes.len());
        let found = world.entity(entity);
        let (layout, slot) = (
            found.get().copied().unwrap_or_default(),
            found.get::<Slot>(),
        );
        let (is_panel, is_scroller) = (found.contains::<Panel>(), scrolls(world, entity));
        let line = line_of(&layout);
        let node = Node {
            entity,
            parent,
            children: Vec::new(),
            end: index,
            area: IRect::EMPTY,
            inner: IRect::EMPTY,
            line,
            axis: line.unwrap_or(1),
            slack: 0,
            clips: layout.clip || is_panel || is_scroller,
            is_panel,
            shows_world: found.contains::<WorldView>(),
            is_control: slot.is_some_and(|slot| slot.kind.is_control),
            is_disabled: found.contains::<InputDisabled>()
                || parent.is_some_and(|parent| self.nodes[parent].is_disabled),
            is_focusable: false,
            has_focusable: false,
        };
        let mut style = style_of(&layout, &node, is_scroller);
        if let Some(parent) = parent.map(|parent| &self.nodes[parent]) {
            // What scrolls keeps its size, so that there is something to scroll.
            style.flex_shrink *= f32::from(!scrolls(world, parent.entity));
        }
        let id = self.taffy.new_leaf(style)?;
        self.taffy
            .set_node_context(id, slot.map(|it| &it.natural))?;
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
        self.nodes[index].end = self.nodes.len();
        Ok(id)
    }

    /// A root whose width is its contents' has room for its title and its help.
    fn least_for_title(&self, entity: Entity, layout: &Layout) -> UVec2 {
        let panel = self.world.get::<Panel>(entity);
        let panel = panel.filter(|_| layout.width == Length::Auto && layout.max.is_none());
        let width = |markup| LiveText::of(self.world).resolve(markup).size().x;
        let widest = panel.map(|panel| width(&panel.title).max(width(&panel.help)));
        let widest = widest.filter(|&width| width > 0);
        uvec2(
            widest.map_or(0, |width| width + Panel::TITLE_ROOM) as u32,
            0,
        )
    }
}

fn measure(natural: &Natural, space: Size<AvailableSpace>) -> Size<f32> {
    let width = match space.width {
        AvailableSpace::MinContent => natural.min_width,
        AvailableSpace::MaxContent => natural.size.x,
        AvailableSpace::Definite(room) => (room as i32).max(1),
    };
    let mut size = natural.size.with_x(width.min(natural.size.x));
    if let Some(text) = natural.wraps.as_ref().filter(|_| size.x < natural.size.x) {
        size.y = text.wrapped(size.x.min(u16::MAX.into()) as u16).size().y;
    }
    Size {
        width: size.x as f32,
        height: size.y as f32,
    }
}

fn line_of(layout: &Layout) -> Option<usize> {
    match layout.flow {
        Flow::Row if !layout.wrap => Some(0),
        Flow::Column if !layout.wrap => Some(1),
        _ => None,
    }
}

fn size_of<T: taffy::prelude::FromLength>(cells: UVec2) -> Size<T> {
    let cells = cells.min(UVec2::splat(u16::MAX.into())).as_vec2();
    Size {
        width: length(cells.x),
        height: length(cells.y),
    }
}

fn style_of(layout: &Layout, node: &Node, is_scroller: bool) -> Style {
    let amount = |number: f32| number.clamp(0.0, 1e4).max(0.0);
    let dimension = |side| match side {
        Length::Auto => auto(),
        Length::Cells(cells) => length(f32::from(cells)),
        Length::Percent(share) => percent(amount(share) / 100.0),
    };
    let near = layout
        .padding
        .saturating_add(Panel::EDGE * u32::from(node.is_panel));
    let mut far = near;
    // A panel's bar is on its border.
    if is_scroller && !node.is_panel {
        far[1 - node.axis] = far[1 - node.axis].saturating_add(1 + node.axis as u32);
    }
    let [near, far] = [near, far].map(size_of);
    let overflow = if is_scroller || layout.clip {
        Overflow::Hidden
    } else {
        Overflow::Visible
    };
    let mut style = Style {
        size: Size {
            width: dimension(layout.width),
            height: dimension(layout.height),
        },
        min_size: layout.min.map_or(Size::auto(), size_of),
        max_size: layout.max.map_or(Size::auto(), size_of),
        padding: taffy::Rect {
            left: near.width,
            top: near.height,
            right: far.width,
            bottom: far.height,
        },
        gap: size_of(layout.gap),
        flex_grow: amount(layout.grow),
        flex_shrink: amount(layout.shrink),
        overflow: taffy::Point {
            x: overflow,
            y: overflow,
        },
        align_content: AlignContent::START,
        align_items: match layout.align {
            CrossAlign::Stretch => AlignItems::STRETCH,
            CrossAlign::Start => AlignItems::START,
            CrossAlign::Center => AlignItems::SAFE_CENTER,
            CrossAlign::End => AlignItems::SAFE_END,
        },
        justify_content: match layout.justify {
            Justify::Start => AlignContent::START,
            Justify::Center => AlignContent::SAFE_CENTER,
            Justify::End => AlignContent::SAFE_END,
            Justify::Between => AlignContent::SPACE_BETWEEN,
            Justify::Around => AlignContent::SPACE_AROUND,
        },
        ..default()
    };
    if layout.wrap {
        style.flex_wrap = taffy::FlexWrap::Wrap;
    }
    match layout.flow {
        Flow::Row => {}
        Flow::Column => style.flex_direction = taffy::FlexDirection::Column,
        Flow::Grid(columns) => {
            style.display = taffy::Display::Grid;
            style.grid_template_columns = vec![minmax(length(0.0), fr(1.0)); columns.max(1).into()];
        }
    }
    if is_scroller && layout.min.is_none() {
        // However little room there is, a row of its contents can be seen.
        let edges = layout
            .padding
            .y
            .saturating_add(node.is_panel.into())
            .min(1 << 12);
        style.min_size.height =
            length((2 * edges + 1 + u32::from(node.axis == 0 && !node.is_panel)) as f32);
    }
    style
}
