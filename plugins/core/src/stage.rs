//! What the game asks of a renderer.

use bevy::prelude::*;

use crate::Orientation;

/// What the game asks of a renderer.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
#[doc(alias = "DisplaySettings")]
pub struct Stage {
    /// The game's name.
    pub title: String,
    /// Columns and rows. A smaller terminal shows fewer; see [`View::grid`](crate::View::grid).
    pub grid: UVec2,
    /// The columns and rows that the grid may grow to, to fill a display of another shape.
    pub max_grid: Option<UVec2>,
    /// The size of a cell in logical pixels.
    pub cell_size: UVec2,
    /// How many times larger than the grid's logical size a window opens.
    pub window_scale: u32,
    /// Whether a window enlarges the picture only by whole numbers, which suits pixel art.
    pub whole_scale: bool,
    /// Whether a window puts the view and its sprites on whole pixels, as it does by default.
    pub pixel_snap: bool,
    /// The path of a TrueType or OpenType font in the game's folder, for a window's text.
    pub font: Option<String>,
}

impl Stage {
    /// The most pixels on each side of a cell.
    pub const MAX_CELL_SIDE: u32 = 256;

    /// The most columns and rows that a display can get.
    pub fn largest_grid(&self) -> UVec2 {
        self.max_grid.unwrap_or_default().max(self.grid)
    }

    /// The grid that fills a window or a page of this many pixels, at `scale` pixels to a logical one.
    pub fn grid_to_fill(&self, pixels: Vec2, scale: f32) -> UVec2 {
        let cells = pixels / (self.cell_size.as_vec2() * scale);
        cells.as_uvec2().clamp(self.grid, self.largest_grid())
    }

    /// The cell of a game that does not choose one: half a tile wide, and one tile tall.
    ///
    /// A diamond or a hexagon needs more cells to show its shape, so there it is half a tile tall.
    pub fn cell_size_for(tile_size: Vec2, orientation: Orientation) -> UVec2 {
        let cell = if orientation.is_orthogonal() {
            tile_size / vec2(2.0, 1.0)
        } else {
            tile_size.y / vec2(4.0, 2.0)
        };
        let cell = cell.round().as_uvec2();
        cell.clamp(UVec2::ONE, UVec2::splat(Self::MAX_CELL_SIDE))
    }
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            title: "Glyphstage".into(),
            grid: uvec2(135, 36),
            max_grid: None,
            cell_size: uvec2(10, 20),
            window_scale: 1,
            whole_scale: false,
            pixel_snap: true,
            font: None,
        }
    }
}
