//! Endless tilings of squares, triangles and hexagons.

use bevy::math::{DVec2, I64Vec2};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

const ROOT_3: f64 = 1.732_050_807_568_877_2;

/// A tiling of the plane, whose cells are `(column, row)` with rows running downwards.
///
/// Points are in world units with y up, relative to the tiling's origin.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_tilemap::Geometry;
/// let hexes = Geometry::PointyHex { radius: 10.0 };
/// let cell = hexes.cell_at(vec2(26.0, -15.0));
/// assert_eq!(cell, ivec2(1, 1));
/// assert_eq!(hexes.distance(IVec2::ZERO, cell), 2);
/// assert_eq!(hexes.range(cell, 1).count(), 7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Geometry {
    /// Rectangles. The origin is the top left of `(0, 0)`.
    Square {
        /// A cell's width and height.
        size: Vec2,
    },
    /// Triangles, half a width apart, which point up where column plus row is even.
    ///
    /// The origin is the top left of the box round `(0, 0)`.
    Triangle {
        /// A cell's base and height.
        size: Vec2,
    },
    /// Hexagons with a corner at the top. Each row starts half a cell further right.
    ///
    /// The origin is the centre of `(0, 0)`.
    PointyHex {
        /// From a cell's centre to its corners.
        radius: f32,
    },
    /// Hexagons with a side at the top. Each column starts half a cell further down.
    ///
    /// The origin is the centre of `(0, 0)`.
    FlatHex {
        /// From a cell's centre to its corners.
        radius: f32,
    },
}

impl Geometry {
    /// Triangles whose sides are all this long.
    pub fn equilateral(length: f32) -> Self {
        let size = vec2(length, length * ROOT_3 as f32 / 2.0);
        Self::Triangle { size }
    }

    /// A cell's centre of area.
    pub fn center(self, cell: IVec2) -> Vec2 {
        let corners = self.corners(cell);
        let count = corners.len() as f64;
        (corners.sum::<DVec2>() / count).as_vec2()
    }

    /// A cell's corners, clockwise. Cells that share a corner give exactly the same point.
    pub fn polygon(self, cell: IVec2) -> impl ExactSizeIterator<Item = Vec2> + Clone {
        self.corners(cell).map(DVec2::as_vec2)
    }

    /// The cell that holds a point.
    ///
    /// A square owns its top and left edges. Any other edge or corner belongs to the cell in the
    /// lowest row, and then in the lowest column.
    pub fn cell_at(self, point: Vec2) -> IVec2 {
        let point = point.as_dvec2();
        let guess = self.along(point).floor().as_ivec2();
        if matches!(self, Self::Square { .. }) {
            return guess;
        }
        // A corner or an edge's middle that has been rounded to `f32` still counts as a tie.
        let slack = (point.abs() + self.unit().abs()).max_element() * f64::from(f32::EPSILON);
        let holds = |&cell: &IVec2| {
            let corners = self.corners(cell);
            let mut edges = corners.clone().zip(corners.cycle().skip(1));
            edges.all(|(from, to)| (to - from).perp_dot(point - from) <= slack * from.distance(to))
        };
        cells_around(guess, 2).find(holds).unwrap_or(guess)
    }

    /// The cells that share an edge with a cell.
    ///
    /// For a square they are right, down, left and up. For a triangle they are left, right and the
    /// one on its base. For a hexagon they go anticlockwise from the next column.
    pub fn neighbors(self, cell: IVec2) -> impl ExactSizeIterator<Item = IVec2> + Clone {
        let steps: &[[i32; 2]] = match self {
            Self::Square { .. } => &[[1, 0], [0, 1], [-1, 0], [0, -1]],
            Self::Triangle { .. } if points_up(cell) => &[[-1, 0], [1, 0], [0, 1]],
            Self::Triangle { .. } => &[[-1, 0], [1, 0], [0, -1]],
            _ => &[[1, 0], [1, -1], [0, -1], [-1, 0], [-1, 1], [0, 1]],
        };
        steps
            .iter()
            .map(move |&step| cell.wrapping_add(step.into()))
    }

    /// The fewest steps from neighbour to neighbour between two cells.
    pub fn distance(self, from: IVec2, to: IVec2) -> u64 {
        // A step crosses one of three families of lines, or two of them on hexagons.
        let lanes = |cell: IVec2| {
            let I64Vec2 { x, y } = cell.as_i64vec2();
            match self {
                Self::Square { .. } => [x, y, 0],
                Self::Triangle { .. } => [y, (x + y) >> 1, (x - y - 1) >> 1],
                _ => [x, y, x + y],
            }
        };
        let pairs = lanes(from).into_iter().zip(lanes(to));
        let crossed = pairs.map(|(from, to)| from.abs_diff(to)).sum();
        match self {
            Self::Square { .. } | Self::Triangle { .. } => crossed,
            _ => crossed / 2,
        }
    }

    /// The cells at most `steps` from a cell, itself included, row by row.
    pub fn range(self, center: IVec2, steps: u16) -> impl Iterator<Item = IVec2> {
        cells_around(center, steps.into())
            .filter(move |&cell| self.distance(center, cell) <= steps.into())
    }

    /// A box of cells that holds every cell that touches `area`. Its maximum is exclusive.
    pub fn cells_near(self, area: Rect) -> IRect {
        let Rect { min, max } = area;
        let corners = [min, max, vec2(min.x, max.y), vec2(max.x, min.y)];
        let along = corners.map(|corner| self.along(corner.as_dvec2()));
        let [first, last] = [DVec2::min, DVec2::max]
            .map(|extreme| along.into_iter().fold(along[0], extreme).floor());
        IRect {
            min: (first - 1.0).as_ivec2(),
            max: (last + 2.0).as_ivec2(),
        }
    }

    /// A cheapest way from neighbour to neighbour: the cells after `from`, up to and including
    /// `to`.
    ///
    /// `cost` is that of entering a cell, which counts as at least 1, or `None` if it is blocked.
    /// The search gives up after expanding `limit` cells, since a tiling has no edge.
    pub fn find_path(
        self,
        from: IVec2,
        to: IVec2,
        limit: usize,
        mut cost: impl FnMut(IVec2) -> Option<u32>,
    ) -> Option<Vec<IVec2>> {
        let mut budget = 0..limit;
        let successors = |&cell: &IVec2| {
            let neighbors = budget.next().map(|_| self.neighbors(cell));
            let priced = |next| Some((next, u64::from(cost(next)?.max(1))));
            let open = neighbors.into_iter().flatten().filter_map(priced);
            open.collect::<Vec<_>>()
        };
        let estimate = |&cell: &IVec2| self.distance(cell, to);
        let (mut path, _) =
            pathfinding::prelude::astar(&from, successors, estimate, |&cell| cell == to)?;
        path.remove(0);
        Some(path)
    }

    /// Every corner is a whole number of these across and down.
    fn unit(self) -> DVec2 {
        let unit = match self {
            Self::Square { size } => size.as_dvec2(),
            Self::Triangle { size } => size.as_dvec2() * DVec2::new(0.5, 1.0),
            Self::PointyHex { radius } => DVec2::new(ROOT_3, 1.0) * f64::from(radius / 2.0),
            Self::FlatHex { radius } => DVec2::new(1.0, ROOT_3) * f64::from(radius / 2.0),
        };
        unit * DVec2::new(1.0, -1.0)
    }

    fn corners(self, cell: IVec2) -> impl ExactSizeIterator<Item = DVec2> + Clone {
        let DVec2 { x, y } = cell.as_dvec2();
        let (first, offsets): ([f64; 2], &[[i32; 2]]) = match self {
            Self::Square { .. } => ([x, y], &[[0, 0], [1, 0], [1, 1], [0, 1]]),
            Self::Triangle { .. } if points_up(cell) => ([x, y], &[[1, 0], [2, 1], [0, 1]]),
            Self::Triangle { .. } => ([x, y], &[[0, 0], [2, 0], [1, 1]]),
            Self::PointyHex { .. } => (
                [2.0 * x + y, 3.0 * y],
                &[[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]],
            ),
            Self::FlatHex { .. } => (
                [3.0 * x, 2.0 * y + x],
                &[[-1, -1], [1, -1], [2, 0], [1, 1], [-1, 1], [-2, 0]],
            ),
        };
        let (first, unit) = (DVec2::from(first), self.unit());
        let corner = move |&offset| (first + IVec2::from(offset).as_dvec2()) * unit;
        offsets.iter().map(corner)
    }

    /// A point as a column and row with fractions, whose floor is within one of its cell's.
    fn along(self, point: DVec2) -> DVec2 {
        let DVec2 { x, y } = point / self.unit();
        match self {
            Self::Square { .. } | Self::Triangle { .. } => DVec2::new(x, y),
            Self::PointyHex { .. } => DVec2::new((x - y / 3.0) / 2.0, y / 3.0) + 0.5,
            Self::FlatHex { .. } => DVec2::new(x / 3.0, (y - x / 3.0) / 2.0) + 0.5,
        }
    }
}

fn points_up(cell: IVec2) -> bool {
    (cell.x ^ cell.y) & 1 == 0
}

fn cells_around(center: IVec2, reach: i32) -> impl Iterator<Item = IVec2> {
    let span = move |middle: i32| middle.saturating_sub(reach)..=middle.saturating_add(reach);
    span(center.y).flat_map(move |row| span(center.x).map(move |column| ivec2(column, row)))
}

#[cfg(test)]
mod tests;
