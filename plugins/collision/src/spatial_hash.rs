//! Finds the boxes that overlap, in time that grows with their number and not with their spread.
//!
//! Boxes are grouped into levels by size, each with cells as large as its largest box. A box is
//! stored once, under the cell of its minimum corner. Cells hash to buckets so that neighbours in a
//! row stay neighbours in memory, where four corners are tested at a time.

use std::ops::{ControlFlow, Range};

use bevy::math::{DVec2, I64Vec2};
use bevy::prelude::*;

/// Each size class spans a factor of four.
const SIZE_CLASSES: usize = 32;
const LANES: usize = 4;
/// How many entries are searched for candidates before their pairs are visited.
const BLOCK: usize = 256;
/// Slightly oversized cells allow for rounding, and keep regular layouts from crowding into a few
/// buckets.
const CELL_SLACK: f64 = 1.0317;

#[derive(Clone, Copy)]
struct Item {
    bounds: Rect,
    slot: u32,
    /// The box's size class at first, and its bucket once the hash is built.
    group: u32,
}

#[inline]
fn intersects(a: Rect, b: Rect) -> bool {
    (a.min.cmple(b.max) & b.min.cmple(a.max)).all()
}

/// The grid for the boxes of one size class.
#[derive(Clone, Copy, Default)]
struct Level {
    largest: Vec2,
    cells_per_unit: DVec2,
    first_bucket: usize,
    /// A power of two.
    buckets: usize,
    /// How many buckets lie between a cell and the one above it.
    row_stride: usize,
    len: usize,
}

impl Level {
    /// No box lies this many of its own widths from the origin, as `f32` could not tell its sides
    /// apart.
    const MAX_CELLS: f32 = 1e12;

    /// The cell of a point within [`Self::MAX_CELLS`], counted from an arbitrary origin.
    #[inline]
    fn cell(&self, point: Vec2) -> I64Vec2 {
        /// Adding this leaves the nearest integer in the low bits, which is faster than a cast.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let cells = point.as_dvec2() * self.cells_per_unit + ROUNDER;
        I64Vec2::new(cells.x.to_bits() as i64, cells.y.to_bits() as i64)
    }

    #[inline]
    fn bucket(&self, cell: I64Vec2) -> usize {
        let row = (cell.y as usize).wrapping_mul(self.row_stride);
        row.wrapping_add(cell.x as usize) & (self.buckets - 1)
    }

    /// A little more than any box of the level extends from its minimum corner.
    #[inline]
    fn max_extent(&self) -> Vec2 {
        self.largest * 1.001
    }

    /// Where the corners of the boxes that may touch this one lie, with the buckets to search in
    /// its own row and in the row above. The other neighbours search for it in their turn.
    #[inline]
    fn neighborhood(&self, corner: Vec2) -> (Rect, Range<usize>, Range<usize>) {
        let window = Rect {
            min: corner - self.max_extent(),
            max: corner + self.max_extent(),
        };
        let own = self.bucket(self.cell(corner));
        let above = (own + self.row_stride - 1) & (self.buckets - 1);
        (window, own..own + 2, above..above + 3)
    }
}

/// Which of the four entries after an entry, and of the four from `above`, are near it.
#[derive(Clone, Copy, Default)]
struct Candidates {
    entry: u32,
    above: u32,
    hits: u32,
}

impl Candidates {
    /// The `hits` of an entry whose neighbours do not fit in those two runs.
    const TOO_MANY: u32 = u32::MAX;
}

#[inline]
fn size_class(size: Vec2) -> usize {
    const EXPONENT_OF_TINY: u32 = 127 - 8;
    let exponent = size.max_element().to_bits() >> 23;
    (exponent.saturating_sub(EXPONENT_OF_TINY) as usize / 2).min(SIZE_CLASSES - 1)
}

/// A set of boxes. Fill it with [`Self::clear`], [`Self::insert`] and [`Self::build`], which reuse
/// its memory.
#[derive(Default, Clone)]
pub(crate) struct SpatialHash {
    items: Vec<Item>,
    classes: [Level; SIZE_CLASSES],
    /// The classes in use, from the smallest boxes to the largest.
    levels: Vec<Level>,
    /// Where each bucket's entries start, with one more for the end.
    starts: Vec<u32>,
    /// For each entry, its place in `items` and its minimum corner.
    order: Vec<u32>,
    xs: Vec<f32>,
    ys: Vec<f32>,
}

impl SpatialHash {
    pub(crate) fn clear(&mut self) {
        if !self.items.is_empty() {
            self.items.clear();
            self.levels.clear();
            self.classes = default();
        }
    }

    /// Adds a box, which can be found after [`Self::build`].
    #[inline]
    pub(crate) fn insert(&mut self, slot: u32, bounds: Rect) {
        let class = size_class(bounds.size());
        let level = &mut self.classes[class];
        if bounds.size().cmpgt(level.largest).any() {
            level.largest = level.largest.max(bounds.size());
        }
        level.len += 1;
        self.items.push(Item {
            bounds,
            slot,
            group: class as u32,
        });
    }

    /// Sorts the boxes into buckets, by counting.
    pub(crate) fn build(&mut self) {
        let buckets = self.lay_out_levels();
        self.starts.clear();
        self.starts.resize(buckets + 1, 0);
        let starts = &mut self.starts[..];
        for item in &mut self.items {
            let level = &self.classes[item.group as usize % SIZE_CLASSES];
            let bucket = level.first_bucket + level.bucket(level.cell(item.bounds.min));
            starts[bucket] += 1;
            item.group = bucket as u32;
        }
        let mut total = 0;
        for count in &mut *starts {
            total += *count;
            *count = total;
        }

        let len = self.items.len();
        self.order.resize(len, 0);
        self.xs.resize(len + LANES, 0.0);
        self.ys.resize(len + LANES, 0.0);
        let (order, xs, ys) = (
            &mut self.order[..len],
            &mut self.xs[..len],
            &mut self.ys[..len],
        );
        for (index, item) in self.items.iter().enumerate().rev() {
            let start = &mut starts[item.group as usize];
            *start -= 1;
            let entry = *start as usize;
            order[entry] = index as u32;
            (xs[entry], ys[entry]) = item.bounds.min.into();
        }
    }

    /// Sizes the cells and buckets of each level, and returns the total number of buckets.
    fn lay_out_levels(&mut self) -> usize {
        let mut buckets = 0;
        for level in self.classes.iter_mut().filter(|level| level.len > 0) {
            level.cells_per_unit = (level.largest.as_dvec2() * CELL_SLACK).recip();
            level.first_bucket = buckets;
            level.buckets = (level.len * 3 / 2).next_power_of_two().max(32);
            // The golden section spreads a region of any proportions evenly over the buckets.
            level.row_stride = (level.buckets as f64 * 0.381_966) as usize | 1;
            buckets += level.buckets;
            self.levels.push(*level);
        }
        buckets
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    /// The slots and their boxes, as they were inserted.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, Rect)> {
        self.items.iter().map(|item| (item.slot, item.bounds))
    }

    /// Visits, once each, the slots whose boxes touch `area`.
    #[inline]
    pub(crate) fn query(
        &self,
        area: Rect,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut levels = self.levels.iter();
        levels.try_for_each(|level| self.query_level(level, area, &mut visit))
    }

    /// Visits each pair of touching boxes once. A break skips some of the first slot's other pairs.
    pub(crate) fn for_each_pair(&self, mut visit: impl FnMut(u32, u32) -> ControlFlow<()>) {
        for (rank, level) in self.levels.iter().enumerate() {
            self.pairs_within(level, &mut visit);
            for larger in &self.levels[rank + 1..] {
                for entry in self.entries(level, 0..level.buckets) {
                    let Item { bounds, slot, .. } = *self.item(entry);
                    let _ = self.query_level(larger, bounds, &mut |other| visit(slot, other));
                }
            }
        }
    }

    fn pairs_within(&self, level: &Level, visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>) {
        let mut found = |entry, other| {
            let (item, other) = (self.item(entry), self.item(other));
            if intersects(item.bounds, other.bounds) {
                visit(item.slot, other.slot)?;
            }
            ControlFlow::Continue(())
        };
        let entries = self.entries(level, 0..level.buckets);
        let mut candidates = [Candidates::default(); BLOCK];
        for first in entries.clone().step_by(BLOCK) {
            let block = first..entries.end.min(first + BLOCK);
            let count = self.find_candidates(level, block, &mut candidates);
            for &Candidates {
                entry,
                above,
                mut hits,
            } in &candidates[..count]
            {
                let (entry, above) = (entry as usize, above as usize);
                if hits == Candidates::TOO_MANY {
                    let _ = self.scan_neighbors(level, entry, &mut |other| found(entry, other));
                    continue;
                }
                while hits != 0 {
                    let lane = hits.trailing_zeros() as usize;
                    let run = if lane < LANES { entry + 1 } else { above };
                    let _ = found(entry, run + lane % LANES);
                    hits &= hits - 1;
                }
            }
        }
    }

    /// Lists the entries of `block` that have a neighbour, and returns how many there are.
    ///
    /// This is the hottest loop of a pass, so it has no branch that depends on the boxes.
    #[inline(never)]
    fn find_candidates(
        &self,
        level: &Level,
        block: Range<usize>,
        candidates: &mut [Candidates; BLOCK],
    ) -> usize {
        let starts = &self.starts[level.first_bucket..][..=level.buckets];
        let start_of = |bucket: usize| starts[bucket.min(starts.len() - 1)] as usize;
        let mut count = 0;
        for entry in block {
            let (window, own, above) = level.neighborhood(vec2(self.xs[entry], self.ys[entry]));
            let runs = [
                entry + 1..start_of(own.end),
                start_of(above.start)..start_of(above.end),
            ];
            let [beside, over] = runs.clone().map(|run| run.end - run.start);
            let fits = (beside.max(over) <= LANES) & (own.end.max(above.end) <= level.buckets);
            let hits = self.overlap_mask(runs[0].start, beside % 8, window)
                | self.overlap_mask(runs[1].start, over % 8, window) << LANES;
            let hits = std::hint::select_unpredictable(fits, hits, Candidates::TOO_MANY);
            candidates[count % BLOCK] = Candidates {
                entry: entry as u32,
                above: runs[1].start as u32,
                hits,
            };
            count += usize::from(hits != 0);
        }
        count
    }

    fn scan_neighbors(
        &self,
        level: &Level,
        entry: usize,
        found: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (window, own, above) = level.neighborhood(vec2(self.xs[entry], self.ys[entry]));
        self.scan_buckets(level, own, entry + 1, window, found)?;
        self.scan_buckets(level, above, 0, window, found)
    }

    fn query_level(
        &self,
        level: &Level,
        area: Rect,
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let window = Rect {
            min: area.min - level.max_extent(),
            max: area.max,
        };
        let mut found = |entry| {
            let item = self.item(entry);
            if intersects(item.bounds, area) {
                visit(item.slot)?;
            }
            ControlFlow::Continue(())
        };
        let limit = level.largest * Level::MAX_CELLS;
        let [first, last] =
            [window.min, window.max].map(|at| level.cell(at.max(-limit).min(limit)));
        let span = last.saturating_sub(first).saturating_add(I64Vec2::ONE);
        if level.len <= 2 * LANES || span.x.saturating_mul(span.y) > level.len as i64 {
            return self.scan(self.entries(level, 0..level.buckets), window, &mut found);
        }
        for row in first.y..=last.y {
            let start = level.bucket(first.with_y(row));
            let buckets = start..start + span.x as usize;
            self.scan_buckets(level, buckets, 0, window, &mut |entry| {
                // Two rows can share a bucket, and must not both report what is in it.
                if level.cell(vec2(0.0, self.ys[entry])).y == row {
                    found(entry)?;
                }
                ControlFlow::Continue(())
            })?;
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn item(&self, entry: usize) -> &Item {
        &self.items[self.order[entry] as usize]
    }

    #[inline]
    fn entries(&self, level: &Level, buckets: Range<usize>) -> Range<usize> {
        let start_of = |bucket| self.starts[level.first_bucket + bucket] as usize;
        start_of(buckets.start)..start_of(buckets.end)
    }

    /// Scans buckets that may wrap round the level's end, skipping those entries of the unwrapped
    /// part that come before `first_entry`.
    #[inline]
    fn scan_buckets(
        &self,
        level: &Level,
        buckets: Range<usize>,
        first_entry: usize,
        window: Rect,
        found: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let entries = self.entries(level, buckets.start..buckets.end.min(level.buckets));
        self.scan(entries.start.max(first_entry)..entries.end, window, found)?;
        if buckets.end > level.buckets {
            let wrapped = self.entries(level, 0..buckets.end - level.buckets);
            self.scan(wrapped, window, found)?;
        }
        ControlFlow::Continue(())
    }

    /// Visits the entries whose corners are in `window`.
    #[inline]
    fn scan(
        &self,
        entries: Range<usize>,
        window: Rect,
        found: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for start in entries.clone().step_by(LANES) {
            let mut hits = self.overlap_mask(start, (entries.end - start).min(LANES), window);
            while hits != 0 {
                found(start + hits.trailing_zeros() as usize)?;
                hits &= hits - 1;
            }
        }
        ControlFlow::Continue(())
    }

    /// A bit for each of up to four entries whose corner is in `window`.
    #[inline]
    fn overlap_mask(&self, start: usize, count: usize, window: Rect) -> u32 {
        let lanes = |column: &[f32]| Vec4::from_slice(&column[start..start + LANES]);
        let (xs, ys) = (lanes(&self.xs), lanes(&self.ys));
        let inside = xs.cmpge(Vec4::splat(window.min.x))
            & xs.cmple(Vec4::splat(window.max.x))
            & ys.cmpge(Vec4::splat(window.min.y))
            & ys.cmple(Vec4::splat(window.max.y));
        inside.bitmask() & ((1 << count) - 1)
    }
}

#[cfg(test)]
mod tests {
    use glyphstage_core::Random;
    use rand::RngExt;

    use super::*;

    #[test]
    fn it_finds_exactly_what_brute_force_finds() {
        let mut random = Random::new(5);
        let random = random.stream("boxes");
        let mut hash = SpatialHash::default();
        for round in 0..120 {
            let spread: f32 = [20.0, 300.0, 3000.0][round % 3];
            let origin = [0.0, -1e6][round % 2];
            let mut any_box = || {
                let size = [1.0, 8.0, 8.0, 9.0, 400.0][random.random_range(0..5)];
                let mut unit = || vec2(random.random(), random.random());
                let corner = (unit() - 0.5) * spread + origin;
                Rect::from_corners(corner, corner + (unit() + 0.2) * size)
            };
            let items: Vec<_> = (0..round as u32 * 3)
                .map(|slot| Item {
                    bounds: any_box(),
                    slot,
                    group: 0,
                })
                .collect();
            hash.clear();
            for item in &items {
                hash.insert(item.slot, item.bounds);
            }
            hash.build();

            let mut pairs = Vec::new();
            hash.for_each_pair(|a, b| {
                pairs.push((a.min(b), a.max(b)));
                ControlFlow::Continue(())
            });
            pairs.sort_unstable();
            let touching = |area| {
                items
                    .iter()
                    .filter(move |item| intersects(item.bounds, area))
            };
            let expected: Vec<_> = items
                .iter()
                .flat_map(|a| touching(a.bounds).map(|b| (a.slot, b.slot)))
                .filter(|(a, b)| a < b)
                .collect();
            assert_eq!(pairs, expected);

            let (area, mut found) = (any_box(), Vec::new());
            let _ = hash.query(area, |slot| {
                found.push(slot);
                ControlFlow::Continue(())
            });
            found.sort_unstable();
            assert_eq!(
                found,
                touching(area).map(|item| item.slot).collect::<Vec<_>>()
            );
        }
    }
}
