//! Where a map's cells are in the world.

use bevy::math::DVec2;
use bevy::prelude::*;

/// Converts between a map's cells and the world; see [`TileGrid::layout`](crate::TileGrid::layout).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileLayout {
    // In `f32`, a map whose corner is far away would be imprecise even near the origin.
    corner: DVec2,
    step: DVec2,
    size: UVec2,
}

impl TileLayout {
    /// Columns and rows of `tile_size`, to the right of `corner` and down from it.
    pub fn new(corner: Vec2, size: UVec2, tile_size: Vec2) -> Self {
        Self {
            corner: corner.as_dvec2(),
            step: (tile_size * vec2(1.0, -1.0)).as_dvec2(),
            size,
        }
    }

    /// The size of a cell in world units.
    #[inline]
    pub fn tile_size(&self) -> Vec2 {
        self.step.abs().as_vec2()
    }

    /// The area of the whole map.
    pub fn bounds(&self) -> Rect {
        Rect::from_corners(self.point(DVec2::ZERO), self.point(self.size.as_dvec2()))
    }

    /// The centre of a cell.
    #[inline]
    pub fn center_of(&self, cell: UVec2) -> Vec2 {
        self.point(cell.as_dvec2() + 0.5)
    }

    /// The area of a cell.
    pub fn bounds_of(&self, cell: UVec2) -> Rect {
        let corner = cell.as_dvec2();
        Rect::from_corners(self.point(corner), self.point(corner + 1.0))
    }

    /// The cell that holds a point, unless that is off the map. A cell owns its top and left edges.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> Option<UVec2> {
        let along = self.along(point);
        let is_inside = along.cmpge(DVec2::ZERO).all() && along.cmplt(self.size.as_dvec2()).all();
        is_inside.then(|| along.as_uvec2())
    }

    /// The cells that `area` touches. The maximum is exclusive.
    #[inline]
    pub fn cells_in(&self, area: Rect) -> URect {
        let first = self.along(vec2(area.min.x, area.max.y));
        let last = self.along(vec2(area.max.x, area.min.y));
        URect {
            min: first.as_uvec2().min(self.size),
            max: (last + 1.0).as_uvec2().min(self.size),
        }
    }

    /// How many cells a point is to the right of the corner and down from it.
    #[inline]
    pub fn along(&self, point: Vec2) -> DVec2 {
        (point.as_dvec2() - self.corner) / self.step
    }

    #[inline]
    fn point(&self, along: DVec2) -> Vec2 {
        (self.corner + along * self.step).as_vec2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_owns_its_top_and_left_edges() {
        let layout = TileLayout::new(vec2(-10.0, 5.0), uvec2(3, 2), vec2(8.0, 16.0));
        assert_eq!(layout.bounds(), Rect::new(-10.0, -27.0, 14.0, 5.0));
        assert_eq!(layout.center_of(uvec2(2, 1)), vec2(10.0, -19.0));
        assert_eq!(
            layout.bounds_of(uvec2(2, 1)),
            Rect::new(6.0, -27.0, 14.0, -11.0)
        );
        assert_eq!(layout.cell_at(vec2(-10.0, 5.0)), Some(uvec2(0, 0)));
        assert_eq!(layout.cell_at(vec2(6.0, -11.0)), Some(uvec2(2, 1)));
        for outside in [vec2(14.0, 0.0), vec2(0.0, -27.0), vec2(0.0, 5.5), Vec2::NAN] {
            assert_eq!(layout.cell_at(outside), None);
        }
    }

    #[test]
    fn a_far_corner_costs_no_precision_near_the_origin() {
        let far = 1 << 22;
        let corner = vec2(-16.0, 16.0) * far as f32;
        let layout = TileLayout::new(corner, UVec2::splat(2 * far), Vec2::splat(16.0));
        assert_eq!(layout.center_of(UVec2::splat(far)), vec2(8.0, -8.0));
        assert_eq!(
            layout.cell_at(vec2(-0.01, -0.01)),
            Some(uvec2(far - 1, far))
        );
    }
}
