//! Shows the canvas: the world's layers among the art, and the rest over it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::{Canvas, DrawOrder, Layer, Screen, compose_over_art};
use glyphstage_core::View;

use crate::lens::Lens;
use crate::stack::Slot;
use crate::text::GridPicture;

#[derive(Component)]
pub(crate) struct Plane;

pub(crate) fn compose(world: &mut World) {
    compose_over_art(world);
}

/// What lies outside the view's area, in cells.
fn bars(view: &View) -> Vec<Rect> {
    let (cell, grid) = (view.cell_size.as_vec2(), view.grid.as_vec2());
    let (min, max) = (view.area().min / cell, view.area().max / cell);
    let sides = [
        Rect::new(0.0, 0.0, grid.x, min.y),
        Rect::new(0.0, max.y, grid.x, grid.y),
        Rect::new(0.0, 0.0, min.x, grid.y),
        Rect::new(max.x, 0.0, grid.x, grid.y),
    ];
    sides.into_iter().filter(|bar| !bar.is_empty()).collect()
}

/// There is a plane for the interface, and one for each order of the world's that is in use.
pub(crate) fn show(
    (canvas, view, lens): (Res<Canvas>, Res<View>, Res<Lens>),
    mut planes: Query<(&mut GridPicture, &mut Slot), With<Plane>>,
    mut plane_of: Local<BTreeMap<i32, Entity>>,
    mut commands: Commands,
) {
    let mut unused = std::mem::take(&mut *plane_of);
    let mut show = |layer: Layer, screen: Screen, bars, corner: Vec2, cell: Vec2| {
        let picture = GridPicture {
            screen,
            bars,
            cell_pixels: lens.fit.cell_pixels,
        };
        let (order, place) = (
            layer.order(),
            Slot::new(DrawOrder::of_layer(layer), corner, cell),
        );
        let known = unused.remove(&order);
        if let Some((entity, Ok((mut shown, mut slot)))) = known.map(|e| (e, planes.get_mut(e))) {
            shown.set_if_neq(picture);
            slot.set_if_neq(place);
            plane_of.insert(order, entity);
        } else {
            plane_of.insert(order, commands.spawn((Plane, picture, place)).id());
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
        bars(&view),
        lens.origin,
        lens.view.cell_extent(),
    );
    for entity in unused.into_values() {
        commands.entity(entity).try_despawn();
    }
}
