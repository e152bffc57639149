//! Draws the tree on the canvas.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, Layer};
use glyphstage_core::Transition;
use glyphstage_text::LiveText;

use crate::input::PointerState;
use crate::paint_context::{InteractionState, PaintContext};
use crate::skin::SkinPainter;
use crate::tree::PlacedNode;
use crate::widget::WidgetState;
use crate::{Focus, Layout, Panel, ReadOnly, Themes, UiTree};

pub(crate) fn paint(world: &mut World) {
    if world.resource::<UiTree>().roots().is_empty() {
        return;
    }
    world.resource_scope(|world, mut canvas: Mut<Canvas>| {
        let world = &*world;
        let tree = world.resource::<UiTree>();
        let is_covered = world.resource::<Transition>().cover() > 0.0;
        let mut images = canvas
            .images_mut()
            .filter(|_| !is_covered)
            .map(std::mem::take);
        for root in tree.roots() {
            let mut skin = SkinPainter::begin(world, &mut canvas);
            let mut painter = canvas.layer(if root.is_modal {
                Layer::MODAL
            } else {
                Layer::UI
            });
            let mut context = PaintContext {
                painter: &mut painter,
                theme: world.resource::<Themes>().current(*world.resource()),
                texts: LiveText::of(world),
                interaction: InteractionState::default(),
                area: IRect::EMPTY,
                clip: IRect::EMPTY,
                cutout: IRect::EMPTY,
                opacity: 1.0,
                backdrop: CellColor::Default,
                wrapped: None,
                images: images.take(),
                skin: skin.as_mut(),
            };
            let visible = root.visible(world);
            // Art is drawn over all cells, so what a later root covers is left out.
            if let Some((images, top)) = context.images.as_mut().zip(visible.first()) {
                images.retain(|image| image.cells.intersect(top.area()).is_empty());
            }
            let view = visible.iter().rposition(|placed| placed.node.shows_world);
            for (index, placed) in visible.iter().enumerate() {
                // Nodes behind the world's view leave it unpainted. Nodes in front may cover it.
                context.cutout = match view {
                    Some(view) if index <= view => visible[view].inner(),
                    _ => IRect::EMPTY,
                };
                paint_node(world, placed, &mut context);
            }
            // Scroll bars come last, so that no child covers its parent's bar.
            for placed in &visible {
                paint_scroll_bar(world, placed, &mut context);
            }
            images = context.images;
            if let Some(skin) = skin {
                skin.finish(&mut canvas);
            }
        }
        if let Some((all, images)) = canvas.images_mut().zip(images) {
            *all = images;
        }
    });
}

fn prepare(placed: &PlacedNode, context: &mut PaintContext) {
    context.texts = context.texts.on(placed.node.entity);
    context.area = placed.area();
    context.clip = placed.clip;
    context.opacity = placed.opacity;
    context.interaction = InteractionState::default();
    context.backdrop = if placed.fades_within_panel {
        context.theme.surface
    } else {
        CellColor::Default
    };
}

fn paint_node<'w>(world: &'w World, placed: &PlacedNode, context: &mut PaintContext<'w, '_>) {
    let Ok(entity) = world.get_entity(placed.node.entity) else {
        return;
    };
    prepare(placed, context);
    if let Some(panel) = entity.get::<Panel>() {
        panel.paint(context);
    } else if entity.get::<Layout>().is_some_and(|layout| layout.fill) {
        for row in 0..context.size().y {
            context.fill_row(row, 0..context.size().x, " ", context.text_style());
        }
    }
    if let Some(state) = entity.get::<WidgetState>() {
        let pointers = world.resource::<PointerState>();
        context.interaction = InteractionState {
            is_focused: world.resource::<Focus>().get() == Some(entity.id()),
            is_hovered: pointers.hovered() == Some(entity.id()),
            is_pressed: pointers.is_pressing(entity.id()),
            is_disabled: placed.node.is_disabled,
            is_read_only: entity.contains::<ReadOnly>(),
        };
        context.area = placed.content();
        context.clip = placed.clip.intersect(placed.inner());
        context.wrapped = state.wrapped.as_ref();
        (state.vtable.paint)(entity, context);
    }
}

fn paint_scroll_bar(world: &World, placed: &PlacedNode, context: &mut PaintContext) {
    let Some(bar) = placed.scroll_bar() else {
        return;
    };
    prepare(placed, context);
    let theme = context.theme;
    let is_focused = world.resource::<Focus>().get() == Some(placed.node.entity);
    let thumb = match (is_focused, bar.axis) {
        (true, _) => Cell::new("█", theme.on_surface(theme.accent)),
        (false, 0) => Cell::new("━", theme.on_surface(theme.text)),
        (false, _) => Cell::new("┃", theme.on_surface(theme.text)),
    };
    let track = Cell::new(["─", "│"][bar.axis], theme.on_surface(theme.line));
    for (area, cell) in [(bar.track, track), (bar.thumb, thumb)] {
        let [min, max] = [area.min, area.max].map(|at| at - context.area.min);
        context.fill(IRect { min, max }, cell);
    }
}
