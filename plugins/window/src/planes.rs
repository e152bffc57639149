//! Shows the canvas as planes of text: the world's layers among the art, and the interface over it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::{Canvas, DrawOrder, Layer, Screen, compose_over_art};
use glyphstage_core::View;

use crate::depth::DrawSlot;
use crate::text::GridPicture;
use crate::view_transform::ViewTransform;

#[derive(Component)]
pub(crate) struct TextPlane;

pub(crate) fn compose(world: &mut World) {
    compose_over_art(world);
}

/// The parts of the grid that lie outside the view's area, in cells.
fn letterbox_bars(view: &View) -> Vec<Rect> {
    let cell = view.cell_size.as_vec2();
    let grid = view.grid.as_vec2();
    let (min, max) = (view.area().min / cell, view.area().max / cell);
    let sides = [
        Rect::new(0.0, 0.0, grid.x, min.y),
        Rect::new(0.0, max.y, grid.x, grid.y),
        Rect::new(0.0, 0.0, min.x, grid.y),
        Rect::new(max.x, 0.0, grid.x, grid.y),
    ];
    sides.into_iter().filter(|bar| !bar.is_empty()).collect()
}

/// Keeps one plane for the interface, and one for each order of the world's layers that is in use.
pub(crate) fn show(
    canvas: Res<Canvas>,
    view: Res<View>,
    view_transform: Res<ViewTransform>,
    mut planes: Query<(&mut GridPicture, &mut DrawSlot), With<TextPlane>>,
    mut plane_of: Local<BTreeMap<i32, Entity>>,
    mut commands: Commands,
) {
    let mut unused = std::mem::take(&mut *plane_of);
    let mut show = |layer: Layer, screen: Screen, bars, corner: Vec2, cell: Vec2| {
        let picture = GridPicture {
            screen,
            bars,
            cell_pixels: view_transform.fit.cell_pixels,
        };
        let order = layer.order();
        let new_slot = DrawSlot::new(DrawOrder::of_layer(layer), corner, cell);
        if let Some(entity) = unused.remove(&order)
            && let Ok((mut shown, mut slot)) = planes.get_mut(entity)
        {
            shown.set_if_neq(picture);
            slot.set_if_neq(new_slot);
            plane_of.insert(order, entity);
        } else {
            plane_of.insert(order, commands.spawn((TextPlane, picture, new_slot)).id());
        }
    };

    let mut in_world: Vec<_> = canvas.layers().filter(|layer| layer.is_world()).collect();
    in_world.dedup_by_key(|layer| layer.order());
    for layer in in_world {
        let (first, screen) = canvas.flatten_world(|other| other.order() == layer.order());
        let corner = *view.cell_to_world(first) + view.cell_extent() * vec2(-0.5, 0.5);
        show(layer, screen, Vec::new(), corner, view.cell_extent());
    }
    show(
        Layer::UI,
        canvas.flatten_where(|layer| !layer.is_world()),
        letterbox_bars(&view),
        view_transform.snap.origin,
        view_transform.view.cell_extent(),
    );
    for entity in unused.into_values() {
        commands.entity(entity).try_despawn();
    }
}
