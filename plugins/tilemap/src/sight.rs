//! What can be seen from a square, by symmetric shadowcasting.

use bevy::prelude::*;

/// The largest radius of sight, in cells.
pub const MAX_SIGHT: u32 = 256;

/// How far sideways a line of sight goes, over how far forwards.
#[derive(Clone, Copy)]
struct Slope {
    side: i32,
    forward: i32,
}

/// The lit part of one row of cells, at `depth` cells from the eye.
struct LitSpan {
    depth: i32,
    from: Slope,
    to: Slope,
}

impl LitSpan {
    /// The sideways offsets of the cells that the span overlaps by more than a point.
    fn sides(&self) -> std::ops::RangeInclusive<i32> {
        let nearest = |side, forward| i32::div_euclid(2 * self.depth * side + forward, 2 * forward);
        nearest(self.from.side, self.from.forward)..=-nearest(-self.to.side, self.to.forward)
    }

    fn holds_center(&self, side: i32) -> bool {
        side * self.from.forward >= self.depth * self.from.side
            && side * self.to.forward <= self.depth * self.to.side
    }
}

/// The squares that can be seen from `eye` within a round `radius`, row by row.
///
/// Of two cells that are not opaque, one sees the other exactly when the other sees it. An opaque
/// cell is seen if any light falls on it, so that a room's walls have no gaps. Nothing is seen
/// between two opaque cells that meet at a corner.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_tilemap::field_of_view;
/// let pillar = ivec2(2, 0);
/// let seen = field_of_view(IVec2::ZERO, 8, |cell| cell == pillar);
/// assert!(seen.contains(&pillar) && !seen.contains(&ivec2(3, 0)));
/// ```
#[doc(alias = "fov", alias = "shadowcasting")]
pub fn field_of_view(
    eye: IVec2,
    radius: u32,
    mut is_opaque: impl FnMut(IVec2) -> bool,
) -> Vec<IVec2> {
    let radius = radius.min(MAX_SIGHT) as i32;
    let mut seen = vec![eye];
    for forward in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
        let [from, to] = [-1, 1].map(|side| Slope { side, forward: 1 });
        let mut spans = vec![LitSpan { depth: 1, from, to }];
        while let Some(span) = spans.pop() {
            let depth = span.depth;
            let mut scan_next_row = |from, to| {
                let depth = depth + 1;
                if depth <= radius {
                    spans.push(LitSpan { depth, from, to });
                }
            };
            let mut lit_from = None;
            for side in span.sides() {
                let offset = forward * depth + forward.perp() * side;
                let cell = eye.wrapping_add(offset);
                let is_wall = is_opaque(cell);
                // Requiring an open cell's centre to be lit is what makes sight symmetric.
                if (is_wall || span.holds_center(side))
                    && offset.length_squared() <= radius * (radius + 1)
                {
                    seen.push(cell);
                }
                let edge = Slope {
                    side: 2 * side - 1,
                    forward: 2 * depth,
                };
                match lit_from {
                    Some(from) if is_wall => {
                        scan_next_row(from, edge);
                        lit_from = None;
                    }
                    None if !is_wall => {
                        let is_first = side == *span.sides().start();
                        lit_from = Some(if is_first { span.from } else { edge });
                    }
                    _ => {}
                }
            }
            if let Some(from) = lit_from {
                scan_next_row(from, span.to);
            }
        }
    }
    seen.sort_unstable_by_key(|cell| (cell.y, cell.x));
    seen.dedup();
    // Shadows leave a crack where two walls meet only at a corner, which is rare enough to close afterwards.
    if seen.iter().any(|&cell| is_at_crack(cell, &mut is_opaque)) {
        seen.retain(|&cell| {
            let is_wall = is_opaque(cell);
            is_line_open_to(eye, cell, is_wall, &mut is_opaque)
        });
    }
    seen
}

/// Whether a cell is opaque, and meets another only at a corner, with open cells on both sides.
fn is_at_crack(cell: IVec2, mut is_opaque: impl FnMut(IVec2) -> bool) -> bool {
    let mut is_opaque = |offset| is_opaque(cell.wrapping_add(offset));
    is_opaque(IVec2::ZERO)
        && [ivec2(1, 1), ivec2(1, -1), ivec2(-1, 1), ivec2(-1, -1)]
            .into_iter()
            .any(|corner| {
                is_opaque(corner) && !is_opaque(corner.with_x(0)) && !is_opaque(corner.with_y(0))
            })
}

/// Whether nothing opaque lies between two cells. For open cells it agrees with [`field_of_view`].
pub(crate) fn is_line_open(from: IVec2, to: IVec2, is_opaque: impl FnMut(IVec2) -> bool) -> bool {
    is_line_open_to(from, to, false, is_opaque)
}

/// With `is_lit_wall`, only a crack before the end counts, since any light on a wall shows it.
fn is_line_open_to(
    from: IVec2,
    to: IVec2,
    is_lit_wall: bool,
    mut is_opaque: impl FnMut(IVec2) -> bool,
) -> bool {
    /// Bounds the work for actors that have flown far off the map.
    const MAX_DEPTH: i64 = 1 << 16;
    let offset = to.as_i64vec2() - from.as_i64vec2();
    let forward = if offset.x.abs() >= offset.y.abs() {
        offset.with_y(0)
    } else {
        offset.with_x(0)
    }
    .signum();
    let (depth, side) = (offset.dot(forward), offset.dot(forward.perp()));
    // Where the line runs exactly between two cells, it may pass on either side, but not on both.
    let is_open_with = |rounding: i64| {
        let mut is_opaque = |row: i64, across: i64| {
            is_opaque(from.wrapping_add((forward * row + forward.perp() * across).as_ivec2()))
        };
        let mut before = 0;
        (1..=depth - i64::from(is_lit_wall)).all(|row| {
            let across = (2 * row * side + depth - rounding).div_euclid(2 * depth);
            let before = std::mem::replace(&mut before, across);
            if row < depth && is_opaque(row, across) {
                return is_lit_wall;
            }
            across == before
                || !(is_opaque(row - 1, across) && is_opaque(row, before))
                || (is_lit_wall && is_opaque(row - 1, before))
        })
    };
    depth <= MAX_DEPTH && [0, 1].into_iter().any(is_open_with)
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use glyphstage_core::Random;
    use rand::RngExt;

    use super::*;

    fn square(side: i32) -> impl Iterator<Item = IVec2> {
        (0..side * side).map(move |index| ivec2(index % side, index / side))
    }

    #[test]
    fn a_sees_b_exactly_when_b_sees_a() {
        let mut random = Random::new(4);
        let random = random.stream("caves");
        for round in 0..24 {
            let chance = 0.6 + f64::from(round) / 70.0;
            let open: HashSet<_> = square(16).filter(|_| random.random_bool(chance)).collect();
            let look = |eye| field_of_view(eye, 3 + round / 2, |cell| !open.contains(&cell));
            let views: HashMap<_, _> = open.iter().map(|&eye| (eye, look(eye))).collect();
            for (eye, seen) in &views {
                for back in seen.iter().filter_map(|cell| views.get(cell)) {
                    assert!(back.contains(eye), "round {round}, from {eye}");
                }
                let radius = 3 + round as i32 / 2;
                for cell in open
                    .iter()
                    .filter(|cell| cell.distance_squared(*eye) <= radius * radius)
                {
                    let is_open = is_line_open(*eye, *cell, |cell| !open.contains(&cell));
                    assert_eq!(
                        is_open,
                        seen.contains(cell),
                        "round {round}, {eye} to {cell}"
                    );
                }
            }
        }
    }

    #[test]
    fn all_of_a_room_and_nothing_beyond_it_is_seen_from_anywhere_inside() {
        let is_wall = |cell: IVec2| cell.min_element() == 0 || cell.max_element() == 8;
        for eye in square(9).filter(|&cell| !is_wall(cell)) {
            assert!(square(9).eq(field_of_view(eye, u32::MAX, is_wall)));
        }
        assert_eq!(field_of_view(IVec2::ZERO, 0, |_| false), [IVec2::ZERO]);
        assert_eq!(field_of_view(IVec2::ZERO, 2, |_| false).len(), 21);
    }
}
