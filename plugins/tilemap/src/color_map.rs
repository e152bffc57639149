//! Maps of coloured squares, triangles or hexagons.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, DrawOrder};
use glyphstage_core::{CellPoint, Grid, Off, Placements, SpawnKey, View};
use serde::{Deserialize, Serialize};

use crate::face::half_blocks;
use crate::{Fog, Geometry};

/// Fills cells of any [`Geometry`] with colours, in a window and in a terminal. It does not
/// collide.
///
/// The entity's position is the geometry's origin, and its depth works as that of any map.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(SpawnKey, Transform)]
#[non_exhaustive]
pub struct ColorMap {
    /// The shape of the map's cells.
    pub geometry: Geometry,
    /// Each cell's red, green and blue in sRGB, unless it is empty.
    pub colors: Grid<Option<[u8; 3]>>,
}

impl ColorMap {
    /// A map of these colours.
    pub fn new(geometry: Geometry, colors: Grid<Option<[u8; 3]>>) -> Self {
        Self { geometry, colors }
    }

    /// The cell, empty or not, that holds a point relative to the map's position.
    pub fn cell_at(&self, point: Vec2) -> Option<UVec2> {
        let cell = UVec2::try_from(self.geometry.cell_at(point)).ok()?;
        (point.is_finite() && self.colors.contains(cell)).then_some(cell)
    }
}

pub(crate) fn draw(
    (view, fog): (Res<View>, Res<Fog>),
    maps: Query<(Entity, &SpawnKey, &ColorMap), Without<Off<ColorMap>>>,
    placements: Placements,
    mut canvas: ResMut<Canvas>,
) {
    let cells = view.cells();
    let quarter = view.cell_extent().with_x(0.0) / 4.0;
    for (entity, &key, map) in &maps {
        let position = placements.position(entity).unwrap_or_default();
        let color_at = |point: Vec2| *map.colors.get(map.cell_at(point - position.truncate())?)?;
        let mut painter = canvas.in_order(DrawOrder::of_map(position.z, key));
        for row in cells.min.y..cells.max.y {
            for at in (cells.min.x..cells.max.x).map(|column| CellPoint(ivec2(column, row))) {
                let center = *view.cell_to_world(at);
                let cell = half_blocks([center + quarter, center - quarter].map(color_at));
                if let Some(cell) = cell.and_then(|cell| fog.dim_cell(center, cell)) {
                    painter.put(at, cell);
                }
            }
        }
    }
}
