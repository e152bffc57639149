//! Shows the canvas as planes of text: the world's layers among the art, and the interface over it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::{Canvas, DrawOrder, Layer, Screen, compose_over_art};
use glyphstage_core::{SecondaryViews, View};

use crate::cameras::{Output, Role, ViewTransform};
use crate::depth::DrawSlot;
use crate::text::GridPicture;

#[derive(Component)]
pub(crate) struct TextPlane;

/// A camera's planes, by the order of their layers.
#[derive(Component, Default)]
pub(crate) struct Planes(BTreeMap<i32, Entity>);

pub(crate) fn compose(world: &mut World) {
    compose_over_art(world);
}

/// The parts of a camera's viewport that lie outside its view's area, in cells.
fn letterbox_bars(
    ViewTransform {
        view,
        fit,
        viewport,
        ..
    }: &ViewTransform,
) -> Vec<Rect> {
    let [first, last] =
        [viewport.min, viewport.max].map(|at| (at - fit.corner) * view.grid.as_vec2() / fit.size);
    let [min, max] = [view.area().min, view.area().max].map(|at| at / view.cell_size.as_vec2());
    let sides = [
        Rect {
            min: first,
            max: last.with_y(min.y),
        },
        Rect {
            min: first.with_y(max.y),
            max: last,
        },
        Rect {
            min: first,
            max: last.with_x(min.x),
        },
        Rect {
            min: first.with_x(max.x),
            max: last,
        },
    ];
    sides
        .into_iter()
        .filter(|bar| bar.size().min_element() > 1e-3)
        .collect()
}

/// Whether a camera, which is one of `all`, shows the interface.
pub(crate) fn has_interface<'a>(output: Output, all: impl IntoIterator<Item = &'a Output>) -> bool {
    match output.role {
        Role::View(index) => index == 0 && all.into_iter().all(|it| it.role != Role::Interface),
        Role::Free | Role::Interface => true,
    }
}

/// Keeps for each camera one plane for the interface, and one for each order of the world's layers that is in use.
pub(crate) fn show(
    (canvas, main, others): (Res<Canvas>, Res<View>, Res<SecondaryViews>),
    mut cameras: Query<(
        &Output,
        &ViewTransform,
        &mut Planes,
        Has<crate::cameras::OwnCamera>,
    )>,
    mut planes: Query<(&mut GridPicture, &mut DrawSlot), With<TextPlane>>,
    mut commands: Commands,
) {
    let outputs: Vec<_> = cameras.iter().map(|(&output, ..)| output).collect();
    for (&output, view_transform, mut plane_of, is_own) in &mut cameras {
        let mut unused = std::mem::take(&mut plane_of.0);
        let mut show = |layer: Layer, screen: Screen, bars, (corner, cell): (Vec2, Vec2)| {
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
                plane_of.0.insert(order, entity);
            } else {
                plane_of.0.insert(
                    order,
                    commands
                        .spawn((TextPlane, picture, new_slot, output.owns()))
                        .id(),
                );
            }
        };

        if view_transform.is_shown {
            let mut views = canvas.views().zip(std::iter::once(&*main).chain(&others.0));
            if let Some((canvas, view)) = output.view().and_then(|index| views.nth(index)) {
                let mut in_world: Vec<_> =
                    canvas.layers().filter(|layer| layer.is_world()).collect();
                in_world.dedup_by_key(|layer| layer.order());
                for layer in in_world {
                    let (first, screen) =
                        canvas.flatten_world(|other| other.order() == layer.order());
                    let corner = *view.cell_to_world(first) + view.cell_extent() * vec2(-0.5, 0.5);
                    show(layer, screen, Vec::new(), (corner, view.cell_extent()));
                }
            }
            let screen = if has_interface(output, &outputs) {
                canvas.flatten_where(|layer| !layer.is_world())
            } else {
                default()
            };
            let bars = match output.role {
                Role::View(index) if index == 0 || !is_own => letterbox_bars(view_transform),
                _ => Vec::new(),
            };
            show(Layer::UI, screen, bars, view_transform.grid_in_world());
        }
        for entity in unused.into_values() {
            commands.entity(entity).try_despawn();
        }
    }
}
