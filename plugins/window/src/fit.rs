//! Scales and centres the grid in a window or a viewport.

use bevy::prelude::*;
use glyphstage_core::View;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GridFit {
    /// The grid's top left, in physical pixels.
    pub(crate) corner: Vec2,
    /// The grid's size, in physical pixels.
    pub(crate) size: Vec2,
    /// Physical pixels per logical pixel.
    pub(crate) scale: f32,
    /// The size to draw glyphs at.
    pub(crate) cell_pixels: UVec2,
}

impl GridFit {
    /// Where the whole grid goes, if some of its cells are fitted to `room`.
    pub(crate) fn of_cells(
        view: &View,
        cells: IRect,
        room: URect,
        whole_scale: bool,
    ) -> Option<Self> {
        let mut part = *view;
        part.grid = cells.size().as_uvec2();
        let fit = Self::new(&part, room.size(), whole_scale)?;
        let cell = fit.size / part.grid.as_vec2();
        Some(Self {
            corner: room.min.as_vec2() + fit.corner - (cells.min.as_vec2() * cell).round(),
            size: (view.grid.as_vec2() * cell).round(),
            ..fit
        })
    }

    /// The largest fit in which a cell is a whole number of pixels, so that text is crisp.
    pub(crate) fn new(view: &View, available: UVec2, whole_scale: bool) -> Option<Self> {
        let available = available.as_vec2();
        let logical = view.screen_size();
        let max_scale = (available / logical).min_element();
        // A cell is a whole number of pixels at every multiple of 1 / gcd(width, height).
        let steps_per_whole = if whole_scale && max_scale >= 1.0 {
            1.0
        } else {
            greatest_common_divisor(view.cell_size.x, view.cell_size.y) as f32
        };
        let steps = (available * steps_per_whole / logical)
            .min_element()
            .floor();
        let scale = if steps >= 1.0 {
            steps / steps_per_whole
        } else {
            max_scale
        };
        let size = (logical * scale).round().min(available);
        (scale.is_finite() && size.cmpge(Vec2::ONE).all()).then(|| Self {
            corner: ((available - size) / 2.0).floor(),
            size,
            scale,
            cell_pixels: (view.cell_size.as_vec2() * scale)
                .round()
                .as_uvec2()
                .max(UVec2::ONE),
        })
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_is_centred_inside_any_window_in_whole_cells() {
        let view = View::default();
        for available in (140..4000)
            .step_by(7)
            .map(|width| uvec2(width, width * 3 / 5))
        {
            let fit = GridFit::new(&view, available, false).unwrap();
            assert_eq!(fit.size.as_uvec2(), fit.cell_pixels * view.grid);
            let spare = available.as_vec2() - fit.size - 2.0 * fit.corner;
            assert!(spare.min_element() >= 0.0 && spare.max_element() <= 1.0);
            assert!(
                ((fit.cell_pixels + uvec2(1, 2)) * view.grid)
                    .cmpgt(available)
                    .any()
            );
        }
        assert_eq!(
            GridFit::new(&view, uvec2(3840, 2160), true).unwrap().scale,
            2.0
        );
        assert_eq!(GridFit::new(&view, UVec2::ZERO, false), None);
    }
}
