//! Draws a transition over the grid.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, CellStyle, Layer};
use glyphstage_core::{CellPoint, Transition, TransitionKind, cells_of};

const WIPE_STEPS: u32 = 24;

pub(super) fn draw(transition: Res<Transition>, mut canvas: ResMut<Canvas>) {
    let (grid, cover) = (canvas.size(), transition.cover());
    if cover == 0.0 {
        return;
    }
    let black = CellStyle::colored(CellColor::Rgb([0; 3]));
    let solid = Cell::new("█", black.on(CellColor::Rgb([0; 3])));
    let mut painter = canvas.layer(Layer::TRANSITION.see_through());
    if transition.kind() == TransitionKind::Wipe {
        let steps = WIPE_STEPS.min(grid.x).max(1);
        let columns = (grid.x * (cover * steps as f32).ceil() as u32).div_ceil(steps);
        return painter.fill(IRect::new(0, 0, columns as i32, grid.y as i32), solid);
    }
    let [light, medium, dark] = ["░", "▒", "▓"].map(|shade| Cell::new(shade, black));
    for at in cells_of(URect::from_corners(UVec2::ZERO, grid)) {
        // A shade replaces a terminal's glyph, so cells set out at different times, in no visible pattern.
        let lag = ((at.x * 49 + at.y * 37) % 65) as f32 / 65.0 * 1.5;
        let density = (cover * 5.5 - lag).ceil() as usize;
        if let Some(index) = density.checked_sub(1) {
            painter.put(
                CellPoint(at.as_ivec2()),
                [light, medium, dark, solid][index.min(3)],
            );
        }
    }
}
