//! The ways that [`MoveAndSlide`](crate::MoveAndSlide) has taken bodies since the last pass.
//!
//! A pass would otherwise take the straight line, which may cut a corner that the body went round.

use std::ops::Range;

use bevy::prelude::*;
use glyphstage_core::SpawnKey;

use crate::proxies::Proxy;

#[derive(Clone)]
pub(crate) struct PathEntry {
    pub(crate) key: SpawnKey,
    pub(crate) points: Range<usize>,
    pub(crate) began_clear: bool,
}

#[derive(Resource, Clone, Default)]
pub(crate) struct CheckedPaths {
    pub(crate) paths: Vec<PathEntry>,
    pub(crate) points: Vec<Vec2>,
}

/// The way of one body.
#[derive(Clone, Copy)]
pub(crate) struct CheckedPath<'a> {
    /// The body's centre at the start, at each turn and at the end.
    pub(crate) points: &'a [Vec2],
    /// Whether the body overlapped no wall at the start.
    pub(crate) began_clear: bool,
}

impl CheckedPaths {
    pub(crate) fn sort(&mut self) {
        self.paths
            .sort_unstable_by_key(|path| (path.key, path.points.start));
    }

    pub(crate) fn clear(&mut self) {
        self.paths.clear();
        self.points.clear();
    }

    /// The path that leads from where the last pass left a body to where it is now, if one does.
    pub(crate) fn of(&self, key: SpawnKey, proxy: &Proxy) -> Option<CheckedPath<'_>> {
        let onwards = &self.paths[self.paths.partition_point(|path| path.key < key)..];
        let tolerance = proxy.shape.tolerance();
        onwards
            .iter()
            .take_while(|path| path.key == key)
            .find_map(|path| {
                let points = &self.points[path.points.clone()];
                let fits = points.first()?.abs_diff_eq(proxy.previous, tolerance)
                    && points.last()?.abs_diff_eq(proxy.shape.center, tolerance);
                fits.then_some(CheckedPath {
                    points,
                    began_clear: path.began_clear,
                })
            })
    }
}
