//! The shapes that a map's cells can have, and which cells are neighbours.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Which lines of a map are shifted by half a cell: rows to the right, or columns down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Stagger {
    OddRows,
    EvenRows,
    OddColumns,
    EvenColumns,
}

impl Stagger {
    /// The axis along which lines are shifted: 0 for x, and 1 for y.
    pub(super) fn axis(self) -> usize {
        usize::from(matches!(self, Self::OddColumns | Self::EvenColumns))
    }

    /// By how many half cells line 0 is shifted.
    pub(super) fn first_shift(self) -> i32 {
        matches!(self, Self::EvenRows | Self::EvenColumns).into()
    }

    /// By how many half cells a line is shifted, beside line 0.
    fn shift(self, line: i32) -> i32 {
        (line & 1) * (1 - 2 * self.first_shift())
    }
}

/// The shape of a map's cells, and how they are arranged. These are Tiled's orientations.
///
/// A *direction* is a step of −1, 0 or 1 along each axis, with y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles.
    #[default]
    Orthogonal,
    /// Diamonds. Columns run down to the right, and rows down to the left.
    Isometric,
    /// Parallelograms.
    Oblique {
        /// How far each row is shifted to the right, and each column down.
        skew: IVec2,
    },
    /// Diamonds that fill a rectangle. Directions are those of an isometric map.
    Staggered(Stagger),
    /// Hexagons. Every direction leads to a neighbour, so a straight walk across the stagger zigzags.
    Hexagonal {
        /// The lines that are shifted. Shifted rows have a corner at the top.
        stagger: Stagger,
        /// The length of the two sides that are upright, or level.
        side: u32,
    },
}

const STRAIGHT: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
const DIAGONAL: [IVec2; 4] = [ivec2(1, 1), ivec2(-1, 1), ivec2(-1, -1), ivec2(1, -1)];

impl Orientation {
    /// Whether the cells are rectangles.
    #[inline]
    pub fn is_orthogonal(&self) -> bool {
        matches!(self, Self::Orthogonal)
    }

    /// Whether the cells are hexagons, which never meet at a corner alone.
    #[inline]
    pub fn is_hexagonal(self) -> bool {
        matches!(self, Self::Hexagonal { .. })
    }

    /// Whether cells of this shape can be as large as `tile_size`, and have an area.
    pub fn fits(self, tile_size: Vec2) -> bool {
        match self {
            Self::Oblique { skew } => {
                skew.as_vec2().abs().max_element() <= 4096.0
                    && skew.as_vec2().element_product() < tile_size.element_product()
            }
            Self::Hexagonal { stagger, side } => side as f32 <= tile_size[1 - stagger.axis()],
            _ => true,
        }
    }

    /// The cell that a step in a direction leads to.
    #[inline]
    pub fn step(self, from: IVec2, direction: IVec2) -> IVec2 {
        let offset = match self {
            Self::Staggered(_) => direction,
            Self::Hexagonal { .. } if direction.cmpne(IVec2::ZERO).all() => {
                ivec2(direction.y + direction.x, direction.y - direction.x) / 2
            }
            _ => return from.wrapping_add(direction),
        };
        self.cell_of_axial(self.axial_of(from).wrapping_add(offset))
    }

    /// The direction of the one step that leads from a cell to another, if there is one.
    pub fn direction(self, from: IVec2, to: IVec2) -> Option<IVec2> {
        let mut all = self.sides().iter().chain(&DIAGONAL).copied();
        all.find(|&direction| self.step(from, direction) == to)
    }

    /// The directions of the cells that share an edge with a cell.
    #[inline]
    pub fn sides(self) -> &'static [IVec2] {
        const fn hexagon(along: IVec2, back: IVec2) -> [IVec2; 6] {
            let [a, b, c, d] = DIAGONAL;
            [along, back, a, b, c, d]
        }
        match self {
            Self::Hexagonal { stagger, .. } if stagger.axis() == 0 => {
                &const { hexagon(IVec2::X, IVec2::NEG_X) }
            }
            Self::Hexagonal { .. } => &const { hexagon(IVec2::Y, IVec2::NEG_Y) },
            _ => &STRAIGHT,
        }
    }

    /// The fewest steps from edge to edge between two cells.
    pub fn distance(self, from: IVec2, to: IVec2) -> u64 {
        let gap = self.axial_of(to).as_i64vec2() - self.axial_of(from).as_i64vec2();
        let steps = gap.x.unsigned_abs() + gap.y.unsigned_abs();
        match self {
            Self::Hexagonal { stagger, .. } => {
                let across = [gap.x + gap.y, gap.x - gap.y][stagger.axis()];
                u64::midpoint(steps, across.unsigned_abs())
            }
            _ => steps,
        }
    }

    /// A cell in axial coordinates, in which a straight line of cells is a straight line of numbers.
    /// They are its own, unless lines are staggered.
    #[inline]
    pub fn axial_of(self, cell: IVec2) -> IVec2 {
        let Some(stagger) = self.stagger() else {
            return cell;
        };
        let (axis, mut doubled) = (stagger.axis(), cell.as_i64vec2());
        doubled[axis] = 2 * doubled[axis] + i64::from(stagger.shift(cell[1 - axis]));
        ivec2(
            i64::midpoint(doubled.y, doubled.x) as i32,
            i64::midpoint(doubled.y, -doubled.x) as i32,
        )
    }

    /// The inverse of [`Self::axial_of`].
    #[inline]
    pub fn cell_of_axial(self, axial: IVec2) -> IVec2 {
        let Some(stagger) = self.stagger() else {
            return axial;
        };
        let (axis, mut cell) = (
            stagger.axis(),
            ivec2(axial.x.wrapping_sub(axial.y), axial.x.wrapping_add(axial.y)),
        );
        cell[axis] = cell[axis].wrapping_sub(stagger.shift(cell[1 - axis])) >> 1;
        cell
    }

    #[inline]
    pub(super) fn stagger(self) -> Option<Stagger> {
        match self {
            Self::Staggered(stagger) | Self::Hexagonal { stagger, .. } => Some(stagger),
            _ => None,
        }
    }
}
