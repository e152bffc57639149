//! Turns the outline of an object into the convex shapes that collision takes.

use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_collision::{ColliderShape, PolygonPoints};

use super::model::Shape;

/// Cutting an outline up takes more than linear time.
const MAX_POINTS: usize = 4096;
/// How far a polyline reaches to each side.
const HALF_THICKNESS: f32 = 0.5;

/// A shape, and where its centre is.
pub(super) type Part = (ColliderShape, Vec2);

/// From the pixels of an isometric map's objects, which count along its diamonds, to the screen.
pub(super) fn isometric(tile_size: Vec2, rows: u32) -> Affine2 {
    let across = tile_size.x / tile_size.y / 2.0;
    Affine2::from_cols(
        vec2(across, 0.5),
        vec2(-across, 0.5),
        vec2(rows as f32 * tile_size.x / 2.0, 0.0),
    )
}

/// The parts of a shape of this size, whose own pixels `place` takes to where they are wanted.
pub(super) fn parts(shape: &Shape, size: Vec2, place: Affine2) -> Result<Vec<Part>, &'static str> {
    let placed = |points: &[Vec2]| {
        points
            .iter()
            .map(|&point| place.transform_point2(point))
            .collect::<Vec<_>>()
    };
    let (center, axes) = (
        place.transform_point2(size / 2.0),
        place.matrix2 * Mat2::from_diagonal(size),
    );
    let parts = match shape {
        Shape::Polygon(points) | Shape::Polyline(points) if points.len() > MAX_POINTS => {
            return Err("an outline of more than 4096 points does not collide");
        }
        Shape::Polygon(points) => polygon(&placed(points)),
        Shape::Polyline(points) => placed(points)
            .windows(2)
            .filter_map(|ends| segment(ends[0], ends[1]))
            .collect(),
        Shape::Point => Vec::new(),
        _ if size.min_element() <= 0.0 => Vec::new(),
        Shape::Ellipse if is_round(axes) => vec![(
            ColliderShape::Circle {
                radius: axes.x_axis.length() / 2.0,
            },
            center,
        )],
        Shape::Ellipse => polygon(&placed(&rounded(size, size / 2.0))),
        Shape::Capsule => polygon(&placed(&rounded(
            size,
            Vec2::splat(size.min_element() / 2.0),
        ))),
        _ if [axes.x_axis, axes.y_axis]
            .iter()
            .all(|axis| axis.abs().min_element() < 1e-3) =>
        {
            let Vec2 {
                x: width,
                y: height,
            } = axes.x_axis.abs().max(axes.y_axis.abs());
            vec![(ColliderShape::Box { width, height }, center)]
        }
        _ => polygon(&placed(&[
            Vec2::ZERO,
            size.with_y(0.0),
            size,
            size.with_x(0.0),
        ])),
    };
    if parts.is_empty() {
        Err("a point, or a shape with no area, does not collide")
    } else {
        Ok(parts)
    }
}

fn is_round(axes: Mat2) -> bool {
    let (across, down) = (axes.x_axis, axes.y_axis);
    across
        .perp()
        .distance(down)
        .min(across.perp().distance(-down))
        < 1e-3
}

/// Sixteen points round a rectangle whose corners have these radii.
fn rounded(size: Vec2, radii: Vec2) -> Vec<Vec2> {
    let straight = size / 2.0 - radii;
    let point = |direction: Vec2, side: Vec2| size / 2.0 + side * straight + direction * radii;
    let around = |step: u32, steps: f32| {
        Vec2::from(ops::sin_cos(step as f32 * std::f32::consts::TAU / steps))
    };
    if straight == Vec2::ZERO {
        return (0..16)
            .map(|step| point(around(step, 16.0), Vec2::ZERO))
            .collect();
    }
    // Each quarter has four points, and both its ends are among them.
    (0..16)
        .map(|step| {
            point(
                around(step - step / 4, 12.0),
                around(step / 4 * 2 + 1, 8.0).signum(),
            )
        })
        .collect()
}

fn convex(points: &[Vec2]) -> Option<Part> {
    let center = points
        .iter()
        .fold(Rect::EMPTY, |all, &point| all.union_point(point))
        .center();
    let points = PolygonPoints::new(points.iter().map(|&point| point - center)).ok()?;
    Some((ColliderShape::Polygon { points }, center))
}

fn segment(from: Vec2, to: Vec2) -> Option<Part> {
    let side = (to - from).try_normalize()?.perp() * HALF_THICKNESS;
    convex(&[from - side, to - side, to + side, from + side])
}

/// Cuts an outline into triangles, and joins them again while they stay convex, as Hertel and Mehlhorn do.
fn polygon(points: &[Vec2]) -> Vec<Part> {
    if let Some(whole) = convex(points) {
        return vec![whole];
    }
    let mut corners = Vec::<usize>::new();
    earcut::Earcut::new().earcut(
        points.iter().map(|point| point.as_dvec2().to_array()),
        &[],
        &mut corners,
    );
    let part_of = |piece: &[usize]| {
        convex(
            &piece
                .iter()
                .map(|&corner| points[corner])
                .collect::<Vec<_>>(),
        )
    };
    let edges = |piece: &[usize]| {
        (0..piece.len())
            .map(|at| (piece[at], piece[(at + 1) % piece.len()]))
            .collect::<Vec<_>>()
    };
    let (mut pieces, mut owners) = (
        Vec::<Vec<usize>>::new(),
        HashMap::<(usize, usize), usize>::new(),
    );
    for triangle in corners.chunks(3) {
        let mut piece = triangle.to_vec();
        for (from, to) in edges(triangle) {
            let Some(&other) = owners.get(&(to, from)) else {
                continue;
            };
            // Each goes round from one end of the shared edge up to the other, which the next begins with.
            let from_corner = |piece: &[usize], first| {
                piece
                    .iter()
                    .cycle()
                    .take(2 * piece.len())
                    .copied()
                    .skip_while(move |&corner| corner != first)
                    .take(piece.len().saturating_sub(1))
                    .collect::<Vec<_>>()
            };
            let joined = [from_corner(&piece, to), from_corner(&pieces[other], from)].concat();
            if !pieces[other].is_empty()
                && joined.len() <= PolygonPoints::MAX
                && part_of(&joined).is_some()
            {
                piece = joined;
                pieces[other].clear();
            }
        }
        owners.extend(edges(&piece).into_iter().map(|edge| (edge, pieces.len())));
        pieces.push(piece);
    }
    pieces.iter().filter_map(|piece| part_of(piece)).collect()
}

#[cfg(test)]
mod tests {
    use glyphstage_core::Random;
    use rand::RngExt;

    use super::*;

    fn area(points: &[Vec2]) -> f32 {
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        edges
            .map(|(from, to)| from.perp_dot(*to))
            .sum::<f32>()
            .abs()
            / 2.0
    }

    #[test]
    fn the_parts_of_any_outline_have_its_area() {
        let mut random = Random::new(8);
        let random = random.stream("stars");
        for count in 3..80 {
            let (turn, least) = (
                std::f32::consts::TAU / count as f32 * [1.0, -1.0][count % 2],
                [20.0, 99.9][count / 2 % 2],
            );
            let points: Vec<_> = (0..count)
                .map(|at| Vec2::from_angle(at as f32 * turn) * random.random_range(least..100.0))
                .collect();
            let of_part = |(shape, _): &Part| match shape {
                ColliderShape::Polygon { points } => area(points),
                _ => f32::NAN,
            };
            let parts = polygon(&points);
            assert!(
                (parts.iter().map(of_part).sum::<f32>() / area(&points) - 1.0).abs() < 1e-3,
                "{count}"
            );
            assert!(parts.len() <= count - 2);
        }
    }
}
