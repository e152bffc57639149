//! Draws the tree on the canvas.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, Layer};
use glyphstage_visual::LiveText;

use crate::brush::{Brush, Standing};
use crate::control::Presses;
use crate::tree::Placed;
use crate::widget::Slot;
use crate::{Focus, Layout, Panel, ReadOnly, Themes, UiTree};

pub(crate) fn paint(world: &mut World) {
    if world.resource::<UiTree>().roots().is_empty() {
        return;
    }
    world.resource_scope(|world, mut canvas: Mut<Canvas>| {
        let (tree, world) = (world.resource::<UiTree>(), &*world);
        for root in tree.roots() {
            let mut painter = canvas.layer(if root.is_modal {
                Layer::MODAL
            } else {
                Layer::UI
            });
            let mut brush = Brush {
                painter: &mut painter,
                theme: world.resource::<Themes>().current(*world.resource()),
                texts: LiveText::of(world),
                standing: Standing::default(),
                area: IRect::EMPTY,
                clip: IRect::EMPTY,
                hole: IRect::EMPTY,
                opacity: 1.0,
                backdrop: CellColor::Default,
                wrapped: None,
            };
            let visible = root.visible(world);
            let view = visible.iter().rposition(|it| it.node.shows_world);
            for (index, placed) in visible.iter().enumerate() {
                let over = view.filter(|&view| index <= view);
                brush.hole = over.map_or(IRect::EMPTY, |view| visible[view].inner());
                paint_node(world, placed, &mut brush);
            }
            for placed in &visible {
                paint_bar(world, placed, &mut brush);
            }
        }
    });
}

fn prepare(placed: &Placed, brush: &mut Brush) {
    (brush.area, brush.clip, brush.opacity) = (placed.area(), placed.clip, placed.opacity);
    brush.standing = Standing::default();
    brush.backdrop = if placed.fades_within_panel {
        brush.theme.surface
    } else {
        CellColor::Default
    };
}

fn paint_node<'w>(world: &'w World, placed: &Placed, brush: &mut Brush<'w, '_>) {
    let Ok(entity) = world.get_entity(placed.node.entity) else {
        return;
    };
    prepare(placed, brush);
    if let Some(panel) = entity.get::<Panel>() {
        panel.paint(brush);
    } else if entity.get::<Layout>().is_some_and(|layout| layout.fill) {
        for row in 0..brush.size().y {
            brush.rule(row, 0..brush.size().x, " ", brush.plain());
        }
    }
    if let Some(slot) = entity.get::<Slot>() {
        let presses = world.resource::<Presses>();
        brush.standing = Standing {
            is_focused: world.resource::<Focus>().get() == Some(entity.id()),
            is_hovered: presses.hovered() == Some(entity.id()),
            is_pressed: presses.is_pressing(entity.id()),
            is_disabled: placed.node.is_disabled,
            is_read_only: entity.contains::<ReadOnly>(),
        };
        (brush.area, brush.clip) = (placed.content(), placed.clip.intersect(placed.inner()));
        brush.wrapped = slot.wrapped.as_ref();
        (slot.kind.paint)(entity, brush);
    }
}

fn paint_bar(world: &World, placed: &Placed, brush: &mut Brush) {
    let Some(bar) = placed.bar() else {
        return;
    };
    prepare(placed, brush);
    let theme = brush.theme;
    let is_focused = world.resource::<Focus>().get() == Some(placed.node.entity);
    let thumb = match (is_focused, bar.axis) {
        (true, _) => Cell::new("█", theme.ink(theme.accent)),
        (false, 0) => Cell::new("━", theme.ink(theme.text)),
        (false, _) => Cell::new("┃", theme.ink(theme.text)),
    };
    let track = Cell::new(["─", "│"][bar.axis], theme.ink(theme.line));
    for (area, cell) in [(bar.track, track), (bar.thumb, thumb)] {
        let [min, max] = [area.min, area.max].map(|at| at - brush.area.min);
        brush.fill(IRect { min, max }, cell);
    }
}
