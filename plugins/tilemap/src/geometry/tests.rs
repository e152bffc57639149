use std::collections::HashMap;

use glyphstage_core::Random;
use pathfinding::prelude::dijkstra_all;
use rand::RngExt;

use super::*;

fn all() -> [Geometry; 4] {
    [
        Geometry::Square {
            size: vec2(12.0, 20.0),
        },
        Geometry::equilateral(13.0),
        Geometry::PointyHex { radius: 7.3 },
        Geometry::FlatHex { radius: 7.3 },
    ]
}

#[test]
fn centres_are_where_the_formulas_put_them() {
    let root = 3_f32.sqrt();
    let expected = [
        vec2(30.0, -30.0),
        vec2(19.5, -6.5 * root * 4.0 / 3.0),
        vec2(7.3 * root * 2.5, -7.3 * 1.5),
        vec2(7.3 * 3.0, -7.3 * root * 2.0),
    ];
    for (geometry, center) in all().into_iter().zip(expected) {
        assert!(geometry.center(ivec2(2, 1)).abs_diff_eq(center, 1e-4));
    }
}

#[test]
fn neighbours_share_one_edge_and_ties_follow_the_rule() {
    for geometry in all() {
        let is_square = matches!(geometry, Geometry::Square { .. });
        let owner = |cells: &mut dyn Iterator<Item = IVec2>| {
            let key = |cell: &IVec2| (cell.y, cell.x);
            if is_square {
                cells.max_by_key(key)
            } else {
                cells.min_by_key(key)
            }
        };
        let has = |cell, corner| geometry.polygon(cell).any(|own| own == corner);
        for cell in cells_around(ivec2(1, -2), 6).chain(cells_around(ivec2(900, 700), 2)) {
            assert_eq!(geometry.cell_at(geometry.center(cell)), cell);
            for corner in geometry.polygon(cell) {
                let mut sharing = cells_around(cell, 2).filter(|&other| has(other, corner));
                assert_eq!(Some(geometry.cell_at(corner)), owner(&mut sharing));
            }
            for next in geometry.neighbors(cell) {
                let edge: Vec<_> = geometry.polygon(cell).filter(|&c| has(next, c)).collect();
                assert_eq!(edge.len(), 2, "{geometry:?} {cell} {next}");
                let on_edge = geometry.cell_at(edge[0].midpoint(edge[1]));
                assert_eq!(Some(on_edge), owner(&mut [cell, next].into_iter()));
            }
        }
    }
}

#[test]
fn a_point_is_inside_the_clockwise_polygon_of_its_cell() {
    let mut random = Random::new(2);
    let random = random.stream("points");
    for geometry in all() {
        for _ in 0..2000 {
            let point = Vec2::from([(); 2].map(|()| random.random_range(-300.0..300.0)));
            let cell = geometry.cell_at(point);
            let corners = geometry.polygon(cell);
            let mut edges = corners.clone().zip(corners.cycle().skip(1));
            assert!(edges.all(|(from, to)| (to - from).perp_dot(point - from) < 0.01));
            let near = geometry.cells_near(Rect::from_corners(point, point));
            assert!(cell.cmpge(near.min).all() && cell.cmplt(near.max).all());
        }
    }
}

#[test]
fn distances_ranges_and_paths_agree_with_a_plain_search() {
    let mut random = Random::new(3);
    let random = random.stream("mazes");
    for geometry in all() {
        for from in [ivec2(0, 0), ivec2(-1, 2)] {
            let costs_from = |cost: &dyn Fn(IVec2) -> Option<u32>| {
                let priced = |next| Some((next, cost(next)?));
                dijkstra_all(&from, |&cell| geometry.neighbors(cell).filter_map(priced))
            };
            let open = costs_from(&|cell| (cell.abs().max_element() < 12).then_some(1));
            let near = open.iter().filter(|(_, (_, steps))| *steps <= 6);
            assert_eq!(geometry.range(from, 6).count(), near.count() + 1);
            for cell in geometry.range(from, 6).filter(|&cell| cell != from) {
                assert_eq!(geometry.distance(from, cell), u64::from(open[&cell].1));
            }

            let priced = |cell| (cell, random.random_range(0..7_u32));
            let maze: HashMap<_, _> = cells_around(IVec2::ZERO, 6).map(priced).collect();
            let cost = |cell| maze.get(&cell).copied().filter(|&cost| cost > 0);
            let best = costs_from(&cost);
            for to in cells_around(IVec2::ZERO, 6).filter(|&to| to != from) {
                let path = geometry.find_path(from, to, 1000, cost);
                let total = path.map(|path| {
                    let mut steps = [from].into_iter().chain(path.clone()).zip(&path);
                    assert!(steps.all(|(cell, &next)| geometry.distance(cell, next) == 1));
                    path.iter().map(|cell| maze[cell]).sum()
                });
                assert_eq!(total, best.get(&to).map(|&(_, cost)| cost));
            }
        }
    }
}

#[test]
fn a_search_for_a_closed_cell_of_an_endless_plain_ends() {
    let goal = ivec2(5, 5);
    for geometry in all() {
        let cost = |cell| (cell != goal).then_some(1);
        assert_eq!(geometry.find_path(IVec2::ZERO, goal, 500, cost), None);
    }
}
