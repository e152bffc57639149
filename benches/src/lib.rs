//! The workloads, and the engines that run them. `docs/benchmarks.md` has the method and results.

pub mod actors;
pub mod engines;
pub mod no_gpu;
pub mod rules;
pub mod town;
pub mod workload;

use std::time::Instant;

use bevy::prelude::*;

/// Ticks that run before any is measured.
pub const WARM_UP: usize = 60;
/// Ticks that are measured.
pub const MEASURED: usize = 240;

/// How long `work` takes, in milliseconds.
pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The middle sample.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of each app's [`tick_times`].
pub fn median_ticks<const N: usize>(apps: &mut [App; N]) -> [f64; N] {
    tick_times(apps).map(median)
}

/// The times of a whole `App::update` for each app, in milliseconds, once it has warmed up.
///
/// The apps take turns, so that a change in the machine's speed falls on them all.
pub fn tick_times<const N: usize>(apps: &mut [App; N]) -> [Vec<f64>; N] {
    const TURN: usize = 20;
    let mut samples = [(); N].map(|()| Vec::with_capacity(WARM_UP + MEASURED));
    for _ in 0..(WARM_UP + MEASURED) / TURN {
        for (app, samples) in apps.iter_mut().zip(&mut samples) {
            samples.extend((0..TURN).map(|_| time(|| app.update())));
        }
    }
    samples.map(|mut samples| samples.split_off(WARM_UP))
}

/// Whether the command line names this case, or names none.
pub fn is_wanted(name: &str) -> bool {
    let filters: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}
