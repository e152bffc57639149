//! Collision with tiles, and with floors that have seams.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::Kind::{Enter, Exit};
use super::{Arena, WALL, WATER};
use crate::support::{assert_near, at};

/// Pushes a body along and into a floor of 20 pieces, and returns how far it went.
fn slide(
    shape: Collider,
    up: Vec2,
    along: Vec2,
    origin: Vec2,
    is_tiles: bool,
    is_swept: bool,
) -> Vec2 {
    let mut arena = Arena::new();
    let piece = |index: u8| origin + along * (f32::from(index) - 1.0) * 16.0 - up * 8.0;
    if is_tiles {
        let rows = if up.x == 0.0 {
            vec!["#".repeat(20)]
        } else {
            vec!["#".into(); 20]
        };
        let floor = Rect::from_corners(piece(0), piece(19)).inflate(8.0);
        arena.map(vec2(floor.min.x, floor.max.y), &rows);
    } else {
        for Vec2 { x, y } in (0..20).map(piece) {
            arena.spawn((Collider::rectangle(16.0, 16.0).solid(), at(x, y)));
        }
    }
    let start = origin + up * 6.0;
    let body = arena.body(shape, start);
    if is_swept {
        arena.entity(body).insert(Swept);
    }
    for _ in 0..100 {
        arena.shift(body, (along - up) * 2.0).pass();
    }
    arena.position(body) - start
}

#[test]
fn nothing_snags_on_a_seam() {
    for shape in [Collider::rectangle(12.0, 12.0), Collider::circle(6.0)] {
        for up in [Vec2::Y, Vec2::NEG_Y, Vec2::X, Vec2::NEG_X] {
            for along in [up.perp(), -up.perp()] {
                for origin in [Vec2::ZERO, Vec2::splat(16_000.0), vec2(-16_000.3, 0.7)] {
                    for (is_tiles, is_swept) in
                        [(true, false), (false, false), (true, true), (false, true)]
                    {
                        let gained = slide(shape, up, along, origin, is_tiles, is_swept);
                        assert!(
                            gained.abs_diff_eq(along * 200.0, 0.01),
                            "{gained}: {shape:?}, up {up}, at {origin}, tiles {is_tiles}, swept {is_swept}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_body_passes_along_a_corridor_of_its_own_width() {
    for shape in [Collider::rectangle(16.0, 16.0), Collider::circle(8.0)] {
        let mut arena = Arena::new();
        arena.map(Vec2::ZERO, &["##########", "         #", "##########"]);
        let body = arena.body(shape, (8.0, -24.0));
        for tick in 0..100 {
            arena
                .shift(body, (2.0, if tick < 30 { 1.5 } else { -1.5 }))
                .pass();
        }
        assert_near(arena.position(body), (136.0, -24.0));
    }
}

#[test]
fn each_cell_is_a_contact_of_its_own() {
    let mut arena = Arena::new();
    let map = arena.map(Vec2::ZERO, &[" ~~ "]);
    let swimmer = arena.spawn((Collider::circle(3.0), at(0.0, -8.0)));
    let told: Vec<_> = (0..16)
        .flat_map(|_| arena.shift(swimmer, (4.0, 0.0)).pass())
        .collect();
    assert!(
        told.iter()
            .all(|told| (told.entity, told.contact.other) == (swimmer, map))
    );
    let story: Vec<_> = told
        .iter()
        .map(|told| (told.kind, told.contact.cell.unwrap().x))
        .collect();
    assert_eq!(story, [(Enter, 1), (Enter, 2), (Exit, 1), (Exit, 2)]);
}

#[test]
fn edits_are_seen_at_once_even_by_a_collider_at_rest() {
    let mut arena = Arena::new();
    let map = arena.map(Vec2::ZERO, &["  "]);
    let post = arena.spawn((Collider::circle(3.0), at(8.0, -8.0)));
    for _ in 0..5 {
        arena.pass();
    }
    arena
        .entity(map)
        .get_mut::<TileGrid>()
        .unwrap()
        .set(UVec2::ZERO, Some(WATER))
        .unwrap();
    assert_eq!(arena.pass_for(post), [Enter]);
    arena
        .entity(map)
        .get_mut::<Terrain>()
        .unwrap()
        .override_cell(UVec2::ZERO, None);
    assert_eq!(arena.pass_for(post), [Exit]);
    arena
        .entity(map)
        .get_mut::<Terrain>()
        .unwrap()
        .reset_cell(UVec2::ZERO);
    assert_eq!(arena.pass_for(post), [Enter]);
    assert_eq!(arena.shift(map, (40.0, 0.0)).pass_for(post), [Exit]);
    assert_eq!(arena.shift(map, (-40.0, 0.0)).pass_for(post), [Enter]);
    arena.entity(map).despawn();
    assert_eq!(arena.pass_for(post), [Exit]);
}

#[test]
fn an_override_makes_an_empty_cell_solid_and_layers_let_a_body_through() {
    let mut arena = Arena::new();
    let map = arena.map(Vec2::ZERO, &[" #  "]);
    let mut entity = arena.entity(map);
    let mut terrain = entity.get_mut::<Terrain>().unwrap();
    terrain.set_rule(
        WALL,
        Some(TileRule::new(CollisionResponse::Solid, 2, u32::MAX)),
    );
    terrain.override_cell(uvec2(3, 0), Some(TileRule::SOLID));
    let ghost = arena.body(Collider::circle(4.0).with_layers(1, 1), (0.0, -8.0));
    for _ in 0..40 {
        arena.shift(ghost, (2.0, 0.0)).pass();
    }
    assert_near(arena.position(ghost), (44.0, -8.0));
}

#[test]
fn the_gap_between_far_tiles_costs_a_query_nothing() {
    let mut arena = Arena::new();
    let side = TileGrid::MAX_SIDE;
    let mut tiles = TileGrid::empty(UVec2::splat(side), Vec2::ONE);
    let mut terrain = Terrain::default().with_rule(WALL, TileRule::SOLID);
    let cells = [uvec2(900, 3), uvec2(2, 4), uvec2(5_000_000, 700)];
    tiles.set(cells[0], Some(WALL)).unwrap();
    tiles.set(cells[1], Some(WALL)).unwrap();
    terrain.override_cell(cells[2], Some(TileRule::SOLID));
    arena.spawn((tiles, terrain));
    arena.pass();

    let everywhere = Rect::new(0.0, -1e7, 1e7, 0.0);
    let found = arena.ask(move |space| space.outlines(everywhere, &default()));
    assert!(found.iter().map(|it| it.found.cell).eq(cells.map(Some)));
    let mut ray = |from, way| arena.ask(move |it| it.cast_ray(from, way, f32::MAX, &default()));
    assert_eq!(
        ray(vec2(0.5, -700.5), Dir2::X).unwrap().cell,
        Some(cells[2])
    );
    assert_eq!(ray(vec2(0.5, -9.5), Dir2::SOUTH_EAST), None);
}
