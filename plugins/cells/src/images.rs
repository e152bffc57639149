//! The art of the interface, which a renderer of art draws with its cells.

use bevy::prelude::*;

/// An image that covers some cells of the interface, such as a portrait.
#[derive(Clone, Debug, PartialEq)]
pub struct CellImage {
    /// The image's path in the game's folder.
    pub image: String,
    /// The pixels of it that show.
    pub region: URect,
    /// The cells that it is fitted into. The maximum is exclusive.
    pub cells: IRect,
}

impl CellImage {
    /// Where it is in logical pixels: in the middle of its cells, with its proportions kept.
    pub fn area(&self, cell_size: UVec2) -> Rect {
        let [min, max] =
            [self.cells.min, self.cells.max].map(|at| at.as_vec2() * cell_size.as_vec2());
        let size = self.region.size().as_vec2();
        let scale = ((max - min) / size).min_element();
        // Pixel art stays sharp at a whole scale.
        let size = size * if scale >= 1.0 { scale.floor() } else { scale };
        let corner = ((min + max - size) / 2.0).floor();
        Rect::from_corners(corner, corner + size)
    }
}

/// A nine-slice that lies under some cells of the interface, such as a panel's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct CellSkin {
    /// The image's path in the game's folder.
    pub image: String,
    /// The pixels of it that show.
    pub region: URect,
    /// The pixels that stretch both ways. The corners round them keep their size.
    pub center: URect,
    /// What it covers, in columns and rows.
    pub cells: Rect,
    /// Multiplies the image's colours.
    pub tint: [u8; 3],
}

impl CellSkin {
    /// Where it is in logical pixels.
    pub fn area(&self, cell_size: UVec2) -> Rect {
        let [min, max] = [self.cells.min, self.cells.max].map(|at| at * cell_size.as_vec2());
        Rect::from_corners(min.round(), max.round())
    }
}
