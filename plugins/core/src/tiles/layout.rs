//! Where a map's cells are in the world.

use bevy::math::{DAffine2, DMat2, DVec2};
use bevy::prelude::*;

use super::Orientation;

const Y_UP: DVec2 = DVec2::new(1.0, -1.0);

/// Converts between a map's cells and the world; see [`TileGrid::layout`](crate::TileGrid::layout).
///
/// A *place* is a column and a row that may be off the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileLayout {
    // In `f32`, a map whose corner is far away would be imprecise even near the origin.
    corner: DVec2,
    step: DVec2,
    size: UVec2,
    orientation: Orientation,
}

impl TileLayout {
    /// Columns and rows of `tile_size`, to the right of `corner` and down from it.
    #[inline]
    pub fn new(corner: Vec2, size: UVec2, tile_size: Vec2) -> Self {
        Self {
            corner: corner.as_dvec2(),
            step: tile_size.as_dvec2() * Y_UP,
            size,
            orientation: Orientation::Orthogonal,
        }
    }

    /// Gives the cells another shape, each within a box of the tile's size.
    #[inline]
    #[must_use]
    pub fn with_orientation(self, orientation: Orientation) -> Self {
        Self {
            orientation,
            ..self
        }
    }

    /// The shape of the cells.
    #[inline]
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// The size of a cell in world units.
    #[inline]
    pub fn tile_size(&self) -> Vec2 {
        self.step.abs().as_vec2()
    }

    /// The size of an upright box that fits in a cell.
    #[inline]
    pub fn inner_size(&self) -> Vec2 {
        self.tile_size()
            * if self.orientation.is_orthogonal() {
                1.0
            } else {
                0.5
            }
    }

    /// The area of the whole map.
    pub fn bounds(&self) -> Rect {
        if self.orientation.is_orthogonal() {
            return Rect::from_corners(self.point(DVec2::ZERO), self.point(self.size.as_dvec2()));
        }
        // Of two lines at an edge, either may be the shifted one.
        let ends = |count: u32| {
            [0, 1, count.saturating_sub(2), count].map(|line| line.min(count.saturating_sub(1)))
        };
        let cells = (ends(self.size.x).into_iter())
            .flat_map(|column| ends(self.size.y).map(|row| uvec2(column, row)));
        cells.fold(Rect::EMPTY, |all, cell| all.union(self.bounds_of(cell)))
    }

    /// The centre of a cell.
    #[inline]
    pub fn center_of(&self, cell: UVec2) -> Vec2 {
        self.center_of_place(cell.as_ivec2())
    }

    /// The centre of a place.
    #[inline]
    pub fn center_of_place(&self, place: IVec2) -> Vec2 {
        if self.orientation.is_orthogonal() {
            return self.point(place.as_dvec2() + 0.5);
        }
        let axial = self.orientation.axial_of(place).as_dvec2();
        self.axial_to_world().transform_point2(axial).as_vec2()
    }

    /// The box round a cell.
    pub fn bounds_of(&self, cell: UVec2) -> Rect {
        let skew = match self.orientation {
            Orientation::Orthogonal => {
                let corner = cell.as_dvec2();
                return Rect::from_corners(self.point(corner), self.point(corner + 1.0));
            }
            Orientation::Oblique { skew } => skew.as_vec2().abs(),
            _ => Vec2::ZERO,
        };
        Rect::from_center_size(self.center_of(cell), self.tile_size() + skew)
    }

    /// The corners of a cell from its centre, anticlockwise.
    pub fn corners(&self) -> Vec<Vec2> {
        let half = self.tile_size() / 2.0;
        let first_half = match self.orientation {
            Orientation::Orthogonal => vec![half * vec2(1.0, -1.0), half],
            Orientation::Oblique { .. } => {
                let axes = self.axial_to_world().matrix2.as_mat2();
                vec![axes * vec2(0.5, 0.5), axes * vec2(0.5, -0.5)]
            }
            Orientation::Hexagonal {
                stagger,
                side: side @ 1..,
            } => match (stagger.axis(), side as f32 / 2.0) {
                (0, side) => vec![half.with_y(-side), half.with_y(side), half.with_x(0.0)],
                (_, side) => vec![half.with_y(0.0), half.with_x(side), half.with_x(-side)],
            },
            _ => vec![half.with_y(0.0), half.with_x(0.0)],
        };
        let second_half = first_half.iter().map(|&corner| -corner);
        first_half.iter().copied().chain(second_half).collect()
    }

    /// The cell that holds a point, unless that is off the map. A rectangle owns its top and left edges.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> Option<UVec2> {
        if !self.orientation.is_orthogonal() {
            let cell = UVec2::try_from(self.place_at(point)).ok();
            return cell.filter(|cell| point.is_finite() && cell.cmplt(self.size).all());
        }
        let along = self.along(point);
        let is_inside = along.cmpge(DVec2::ZERO).all() && along.cmplt(self.size.as_dvec2()).all();
        is_inside.then(|| along.as_uvec2())
    }

    /// The place that holds a point.
    #[inline]
    pub fn place_at(&self, point: Vec2) -> IVec2 {
        if self.orientation.is_orthogonal() {
            self.along(point).floor().as_ivec2()
        } else {
            self.orientation
                .cell_of_axial(self.axial_at(point.as_dvec2()))
        }
    }

    /// How far a step in a [direction](Orientation) takes something that is at a point.
    pub fn step_from(&self, point: Vec2, direction: IVec2) -> Vec2 {
        if self.orientation.is_orthogonal() {
            return direction.as_vec2() * self.step.as_vec2();
        }
        let from = self.place_at(point);
        self.center_of_place(self.orientation.step(from, direction)) - self.center_of_place(from)
    }

    /// The cells that `area` touches, with an exclusive maximum. Unless they are rectangles there are
    /// more, which [`Self::touches`] tells apart.
    #[inline]
    pub fn cells_in(&self, area: Rect) -> URect {
        let (top_left, bottom_right) = (vec2(area.min.x, area.max.y), vec2(area.max.x, area.min.y));
        let [first, last] = if self.orientation.is_orthogonal() {
            [self.along(top_left), self.along(bottom_right)]
        } else {
            let places =
                [top_left, bottom_right, area.min, area.max].map(|at| self.place_at(at).as_dvec2());
            let extreme =
                |pick: fn(DVec2, DVec2) -> DVec2| places.into_iter().fold(places[0], pick);
            [extreme(DVec2::min) - 1.0, extreme(DVec2::max) + 1.0]
        };
        URect {
            min: first.as_uvec2().min(self.size),
            max: (last + 1.0).as_uvec2().min(self.size),
        }
    }

    /// Whether one of the [`Self::cells_in`] an area does touch it.
    #[inline]
    pub fn touches(&self, cell: UVec2, area: Rect) -> bool {
        self.orientation.is_orthogonal() || {
            let (gap, corners) = (area.center() - self.center_of(cell), self.corners());
            let mut normals =
                (corners.windows(2).map(|edge| (edge[1] - edge[0]).perp())).chain(Vec2::AXES);
            normals.all(|normal| {
                let own = corners
                    .iter()
                    .map(|corner| corner.dot(normal))
                    .fold(0.0, f32::max);
                gap.dot(normal).abs() <= own + area.half_size().dot(normal.abs())
            })
        }
    }

    /// How many tiles' widths a point is to the right of the corner, and how many heights down from it.
    #[inline]
    pub fn along(&self, point: Vec2) -> DVec2 {
        (point.as_dvec2() - self.corner) / self.step
    }

    #[inline]
    fn point(&self, along: DVec2) -> Vec2 {
        (self.corner + along * self.step).as_vec2()
    }

    /// From axial coordinates to the centres of cells.
    fn axial_to_world(&self) -> DAffine2 {
        let size = self.step.abs();
        let diamonds = |pitch: DVec2| DMat2::from_cols(pitch, pitch.with_x(-pitch.x));
        let (basis, first) = match (self.orientation, self.orientation.stagger()) {
            (orientation, Some(stagger)) => {
                let length = match orientation {
                    Orientation::Hexagonal { side, .. } => side.into(),
                    _ => 0.0,
                };
                // Tiled keeps every cell on whole pixels.
                let (axis, mut pitch) = (stagger.axis(), (size / 2.0).floor().max(DVec2::ONE));
                pitch[1 - axis] = (pitch[1 - axis] - length / 2.0).floor() + length;
                (
                    diamonds(pitch),
                    size / 2.0 + DVec2::AXES[axis] * pitch * f64::from(stagger.first_shift()),
                )
            }
            (Orientation::Oblique { skew }, _) => {
                let basis =
                    DMat2::from_cols(size.with_y(skew.y.into()), size.with_x(skew.x.into()));
                (basis, basis * DVec2::splat(0.5))
            }
            _ => (
                diamonds(size / 2.0),
                size / 2.0 * DVec2::new(self.size.y.into(), 1.0),
            ),
        };
        DAffine2::from_mat2_translation(
            DMat2::from_diagonal(Y_UP) * basis,
            self.corner + first * Y_UP,
        )
    }

    fn axial_at(&self, point: DVec2) -> IVec2 {
        /// Leaves room to add to a place.
        const FAR: DVec2 = DVec2::splat(268_435_456.0);
        let to_world = self.axial_to_world();
        let along = to_world.inverse().transform_point2(point);
        let nearest = (along + 0.5).floor().max(-FAR).min(FAR).as_ivec2();
        let Orientation::Hexagonal { stagger, side } = self.orientation else {
            return nearest;
        };
        // How many times its size a hexagon would need to hold the point.
        let scale = |axial: &IVec2| {
            let (axis, size) = (stagger.axis(), self.step.abs());
            let gap = (point - to_world.transform_point2(axial.as_dvec2())).abs() * 2.0 / size;
            gap[axis].max(gap[1 - axis] + gap[axis] * (1.0 - f64::from(side) / size[1 - axis]))
        };
        let around = (-1..=1).flat_map(|y| (-1..=1).map(move |x| nearest + ivec2(x, y)));
        around
            .min_by(|a, b| scale(a).total_cmp(&scale(b)))
            .unwrap_or(nearest)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::{Random, Stagger, cells_of};

    fn layouts() -> Vec<TileLayout> {
        let staggers = [
            Stagger::OddRows,
            Stagger::EvenRows,
            Stagger::OddColumns,
            Stagger::EvenColumns,
        ];
        let hexagons = staggers.map(|stagger| Orientation::Hexagonal { stagger, side: 12 });
        let plain = [
            Orientation::Orthogonal,
            Orientation::Isometric,
            Orientation::Oblique { skew: ivec2(-9, 4) },
        ];
        let all = plain
            .into_iter()
            .chain(staggers.map(Orientation::Staggered))
            .chain(hexagons);
        all.map(|it| {
            TileLayout::new(vec2(-7.0, 30.0), uvec2(9, 7), vec2(40.0, 28.0)).with_orientation(it)
        })
        .collect()
    }

    #[test]
    fn every_point_is_in_the_outline_of_its_cell_and_an_area_finds_that_cell() {
        let mut random = Random::new(3);
        let random = random.stream("points");
        for layout in layouts() {
            let (bounds, corners) = (layout.bounds(), layout.corners());
            for _ in 0..2000 {
                let point = bounds.min
                    + bounds.size()
                        * vec2(
                            random.random_range(-0.2..1.2),
                            random.random_range(-0.2..1.2),
                        );
                let offset = point - layout.center_of_place(layout.place_at(point));
                let mut edges = corners.iter().zip(corners.iter().cycle().skip(1));
                assert!(
                    edges.all(|(&a, &b)| (b - a).perp_dot(offset - a) > -0.01),
                    "{layout:?} {point}"
                );
                if let Some(cell) = layout.cell_at(point) {
                    let area =
                        Rect::from_corners(point - 0.01, point + random.random_range(0.01..90.0));
                    assert!(bounds.contains(point) && layout.touches(cell, area));
                    assert!(cells_of(layout.cells_in(area)).any(|found| found == cell));
                }
            }
        }
    }

    #[test]
    fn each_side_leads_to_the_cell_across_an_edge() {
        for layout in layouts() {
            let (orientation, corners) = (layout.orientation(), layout.corners());
            assert_eq!(orientation.sides().len(), corners.len());
            for from in cells_of(URect::new(0, 0, 4, 4)).map(|cell| cell.as_ivec2() - 2) {
                for &side in orientation.sides() {
                    let (to, offset) = (
                        orientation.step(from, side),
                        layout.step_from(layout.center_of_place(from), side),
                    );
                    let mut edges = corners.iter().zip(corners.iter().cycle().skip(1));
                    assert!(
                        edges.any(|(&a, &b)| a + b == offset),
                        "{orientation:?} {from} {side}"
                    );
                    assert_eq!(
                        (
                            orientation.distance(from, to),
                            orientation.direction(from, to)
                        ),
                        (1, Some(side))
                    );
                }
            }
        }
    }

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
