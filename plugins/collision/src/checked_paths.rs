//! The ways that [`MoveAndSlide`](crate::MoveAndSlide) has taken bodies since the last pass.
//!
//! A pass would otherwise take the straight line, which may cut a corner that the body went round.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;
use glyphstage_core::SpawnKey;

use crate::geometry::WorldShape;
use crate::proxies::Proxy;

#[derive(Clone)]
struct Entry {
    key: SpawnKey,
    points: Range<usize>,
    began_clear: bool,
}

/// The way of one body.
#[derive(Clone, Copy)]
pub(crate) struct CheckedPath<'a> {
    /// The body's centre at the start, at each turn and at the end.
    pub(crate) points: &'a [Vec2],
    /// Whether the body overlapped no wall at the start.
    pub(crate) began_clear: bool,
}

/// The paths are behind a lock, so that controllers can run in parallel.
#[derive(Resource, Default)]
pub(crate) struct PathLog(Mutex<CheckedPaths>);

impl PathLog {
    pub(crate) fn record(&self, key: SpawnKey, path: CheckedPath) {
        let CheckedPaths {
            entries, points, ..
        } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let first = points.len();
        points.extend_from_slice(path.points);
        entries.push(Entry {
            key,
            points: first..points.len(),
            began_clear: path.began_clear,
        });
    }

    pub(crate) fn paths(&mut self) -> &mut CheckedPaths {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for PathLog {
    fn clone(&self) -> Self {
        Self(Mutex::new(
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone(),
        ))
    }
}

#[derive(Clone, Default)]
pub(crate) struct CheckedPaths {
    entries: Vec<Entry>,
    points: Vec<Vec2>,
}

impl CheckedPaths {
    /// Puts the paths in spawn order, and joins those of one body that follow on from each other.
    pub(crate) fn sort(&mut self) {
        self.entries.sort_by_key(|entry| entry.key);
        let points = &mut self.points;
        self.entries.dedup_by(|next, entry| {
            let follows_on = entry.key == next.key && {
                let (end, start) = (points[entry.points.end - 1], points[next.points.start]);
                end.abs_diff_eq(start, WorldShape::circle(end, 0.0).tolerance())
            };
            if follows_on {
                if entry.points.end != next.points.start {
                    let first = points.len();
                    points.extend_from_within(entry.points.clone());
                    points.extend_from_within(next.points.clone());
                    (entry.points.start, next.points.end) = (first, points.len());
                }
                entry.points.end = next.points.end;
                entry.began_clear &= next.began_clear;
            }
            follows_on
        });
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.points.clear();
    }

    /// The path that leads from where the last pass left a body to where it is now, if one does.
    ///
    /// Bodies must be asked for in spawn order, with a `cursor` that starts at 0.
    pub(crate) fn of(
        &self,
        key: SpawnKey,
        proxy: &Proxy,
        cursor: &mut usize,
    ) -> Option<CheckedPath<'_>> {
        *cursor += self.entries[*cursor..]
            .iter()
            .take_while(|entry| entry.key < key)
            .count();
        let tolerance = proxy.shape.tolerance();
        let mut own = self.entries[*cursor..]
            .iter()
            .take_while(|entry| entry.key == key);
        own.find_map(|entry| {
            let points = &self.points[entry.points.clone()];
            let fits = points.first()?.abs_diff_eq(proxy.previous, tolerance)
                && points.last()?.abs_diff_eq(proxy.shape.center, tolerance);
            fits.then_some(CheckedPath {
                points,
                began_clear: entry.began_clear,
            })
        })
    }
}
