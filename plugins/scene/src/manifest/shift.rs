//! Works out how rows and columns that have come or gone have moved the actors on a map.

use std::collections::BTreeSet;

use bevy::prelude::*;

/// An actor. Only those of one kind can be the same.
pub(super) struct Point<K> {
    pub(super) kind: K,
    pub(super) at: Vec2,
}

fn bits(at: Vec2) -> [u32; 2] {
    (at + 0.0).to_array().map(f32::to_bits)
}

/// The coordinates that occur on one axis, in order.
fn coordinates<K>(points: &[Point<K>], axis: usize) -> Vec<f32> {
    let mut all: Vec<_> = points.iter().map(|point| point.at[axis]).collect();
    all.sort_by(f32::total_cmp);
    all.dedup();
    all
}

/// Ways to take each old coordinate on one axis to a new one, the first of which leaves them alone.
fn guesses(old: &[f32], new: &[f32]) -> Vec<Vec<f32>> {
    let mut guesses = vec![old.to_vec()];
    let (Some((first, last)), Some((new_first, new_last))) =
        (old.first().zip(old.last()), new.first().zip(new.last()))
    else {
        return guesses;
    };
    let (low, high) = (new_first - first, new_last - last);
    guesses.extend([low, high].map(|shift| old.iter().map(|at| at + shift).collect()));
    if old.len() == new.len() {
        guesses.push(new.to_vec());
    }
    guesses.sort_by_key(|guess| guess != old);
    guesses.dedup();
    guesses
}

/// Where each old point is now, by the guess that brings the most onto new points of their kinds.
pub(super) fn best_shift<K: Ord + Copy>(old: &[Point<K>], new: &[Point<K>]) -> Vec<Vec2> {
    let targets: BTreeSet<_> = new
        .iter()
        .map(|point| (point.kind, bits(point.at)))
        .collect();
    let hits = |point: &Point<K>, at: Vec2| i64::from(targets.contains(&(point.kind, bits(at))));
    let axes = [0, 1].map(|axis| coordinates(old, axis));
    let rank = |point: &Point<K>, axis: usize| {
        axes[axis].partition_point(|at| at.total_cmp(&point.at[axis]).is_lt())
    };
    let ranks: Vec<_> = old
        .iter()
        .map(|point| [rank(point, 0), rank(point, 1)])
        .collect();
    let [across, down] = [0, 1].map(|axis| guesses(&axes[axis], &coordinates(new, axis)));
    let mut candidates = Vec::<Vec<Vec2>>::new();
    for (xs, ys) in across
        .iter()
        .flat_map(|xs| down.iter().map(move |ys| (xs, ys)))
    {
        candidates.push(ranks.iter().map(|&[x, y]| vec2(xs[x], ys[y])).collect());
    }
    let score = |places: &Vec<Vec2>| {
        old.iter()
            .zip(places)
            .map(|(point, &at)| hits(point, at))
            .sum::<i64>()
    };

    // A new row in the middle leaves those above it alone, and a new column those to its left.
    for index in 1..candidates.len() {
        for (axis, direction) in [(0, 1.0), (1, -1.0)] {
            let mut order: Vec<_> = (0..old.len()).collect();
            let along = |point: usize| direction * old[point].at[axis];
            order.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
            let (mut gain, mut best) = (0, (0, 0));
            for (place, &point) in order.iter().enumerate() {
                gain +=
                    hits(&old[point], old[point].at) - hits(&old[point], candidates[index][point]);
                let ends_line = order
                    .get(place + 1)
                    .is_none_or(|&next| along(next) != along(point));
                if ends_line && gain > best.0 {
                    best = (gain, place + 1);
                }
            }
            let mut split = candidates[index].clone();
            for &point in &order[..best.1] {
                split[point] = old[point].at;
            }
            candidates.push(split);
        }
    }
    candidates
        .into_iter()
        .rev()
        .max_by_key(score)
        .unwrap_or_default()
}
