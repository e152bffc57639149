//! Draws collision shapes and contacts in Braille dots, which every renderer can show.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, CellStyle, Layer};
use glyphstage_collision::{CollisionResponse, Contacts, Outline, SpatialFilter, SpatialQuery};
use glyphstage_core::{CellPoint, View, WorldPoint};

const OVERLAY: Layer = Layer::new("collision", 999).see_through();
const SOLID: CellColor = CellColor::Indexed(10);
const TRIGGER: CellColor = CellColor::Indexed(11);
const CONTACT: CellColor = CellColor::Indexed(9);
const MAX_DOTS_PER_LINE: f32 = 4096.0;

/// While this resource exists, solids are outlined in green and triggers in yellow, and each
/// contact is a red line along its normal. Of a one-way wall, only the sides that block are drawn.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct CollisionOverlay;

/// Plots lines in Braille patterns, with eight dots to a cell.
struct Plotter<'a> {
    view: &'a View,
    /// The raised dots of each cell, and the colour last used in it.
    cells: BTreeMap<[i32; 2], (u8, CellColor)>,
}

impl Plotter<'_> {
    fn dot(&mut self, point: Vec2, color: CellColor) {
        const BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
        let cell = self.view.world_to_cell(WorldPoint(point));
        if self.view.contains(cell) {
            let offset = (point - *self.view.cell_to_world(cell)) / self.dot_size();
            let dot = (vec2(1.0 + offset.x, 2.0 - offset.y))
                .as_uvec2()
                .min(uvec2(1, 3));
            let entry = self.cells.entry(cell.to_array()).or_default();
            *entry = (entry.0 | BITS[dot.y as usize][dot.x as usize], color);
        }
    }

    fn line(&mut self, from: Vec2, to: Vec2, color: CellColor) {
        let dots = ((to - from) / self.dot_size())
            .length()
            .ceil()
            .clamp(1.0, MAX_DOTS_PER_LINE);
        for dot in 0..=dots as u32 {
            self.dot(from.lerp(to, dot as f32 / dots), color);
        }
    }

    fn dot_size(&self) -> Vec2 {
        self.view.cell_extent() / vec2(2.0, 4.0)
    }
}

/// The corners of an outline, drawn a little small so that its edges fall in the cells it covers.
fn corners(outline: &Outline) -> Vec<Vec2> {
    let corners = outline.corners();
    let middle = corners.iter().sum::<Vec2>() / corners.len() as f32;
    corners
        .into_iter()
        .map(|corner| middle.lerp(corner, 0.999))
        .collect()
}

pub(crate) fn draw_overlay(
    view: Res<View>,
    space: SpatialQuery,
    contacts: Contacts,
    mut canvas: ResMut<Canvas>,
) {
    let mut plotter = Plotter {
        view: &view,
        cells: BTreeMap::new(),
    };
    let area = Rect::from_center_size(view.center, view.extent());
    let outlines = space.outlines(area, &SpatialFilter::default());
    for outline in &outlines {
        let color = if outline.response == CollisionResponse::Solid {
            SOLID
        } else {
            TRIGGER
        };
        let corners = corners(outline);
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let outwards = (from - to).perp().normalize_or_zero();
            let is_open = outline
                .one_way
                .is_some_and(|side| side.dot(outwards) <= 0.5);
            if !is_open {
                plotter.line(from, to, color);
            }
        }
    }
    let normal_length = 4.0 * plotter.dot_size().x;
    for outline in &outlines {
        let center = outline.isometry.translation;
        for contact in contacts.of(outline.found.entity) {
            plotter.line(center, center + contact.normal * normal_length, CONTACT);
        }
    }
    let mut painter = canvas.layer(OVERLAY);
    for (cell, (dots, color)) in plotter.cells {
        let braille = char::from_u32(0x2800 + u32::from(dots)).unwrap_or(' ');
        let symbol = Cell::new(braille.encode_utf8(&mut [0; 4]), CellStyle::colored(color));
        painter.put(CellPoint(cell.into()), symbol);
    }
}
