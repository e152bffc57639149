//! Isometric, staggered and hexagonal maps.

use bevy::prelude::*;
use glyphstage::core::TileLayout;
use glyphstage::prelude::*;
use glyphstage::tilemap::{Fog, Seen};

use super::{is_wall, playing};
use crate::support::{game_of, save_and_load};

const ORIENTATIONS: [&str; 8] = [
    "Isometric",
    "Oblique(skew: (8, 2))",
    "Staggered(OddRows)",
    "Staggered(EvenColumns)",
    "Hexagonal(stagger: OddRows, side: 8)",
    "Hexagonal(stagger: EvenRows, side: 8)",
    "Hexagonal(stagger: OddColumns, side: 16)",
    "Hexagonal(stagger: EvenColumns, side: 16)",
];

fn on_map(orientation: &str, rest: &str) -> Harness {
    let rows = r#"[".......", ".......", "..###..", "..###..", "..###..", ".......", "......."]"#;
    let map = format!(
        "(id: \"map\", tile_size: (32, 16), orientation: {orientation}, legend: {{'.': (), '#': (collision: Solid)}}, rows: {rows})"
    );
    game_of(&[("main.scene.ron", &format!("Scene(maps: [{map}], {rest})"))])
}

fn layout(game: &mut Harness) -> TileLayout {
    game.actor("map")
        .get::<TileGrid>()
        .unwrap()
        .layout(Vec2::ZERO)
}

#[test]
fn cells_and_objects_are_where_tiled_has_them() {
    for (attributes, wall, object) in [
        (r#"orientation="isometric""#, (48.0, -16.0), (40.0, -12.0)),
        (
            r#"orientation="staggered" staggeraxis="y" staggerindex="even""#,
            (64.0, -8.0),
            (16.0, -8.0),
        ),
        (
            r#"orientation="hexagonal" staggeraxis="x" staggerindex="odd" hexsidelength="16""#,
            (40.0, -16.0),
            (16.0, -8.0),
        ),
    ] {
        let tmx = format!(
            r#"<map {attributes} width="2" height="2" tilewidth="32" tileheight="16"><tileset firstgid="1" source="../sets/land.tsx"/>
            <layer width="2" height="2"><data encoding="csv">1,2,1,1</data></layer><objectgroup><object name="spot" x="16" y="8"/></objectgroup></map>"#
        );
        let mut game = playing(
            tmx,
            r#"Scene(tiled: "maps/a.tmx", actors: [(id: "a", tile: (1, 0))])"#,
        );
        assert_eq!(
            (game.position("a"), game.position("spot")),
            (wall.into(), object.into()),
            "{attributes}"
        );
        assert!(
            is_wall(&mut game, (wall.0 + 14.0, wall.1))
                && !is_wall(&mut game, (wall.0 + 14.0, wall.1 + 7.0))
        );
    }
}

#[test]
fn a_walker_goes_round_walls_from_neighbor_to_neighbor() {
    for orientation in ORIENTATIONS {
        let mut game = on_map(
            orientation,
            r#"actors: [(id: "a", tile: (0, 3), components: [GridWalker(diagonals: false), Motion(speed: 200), Route(steps: [To(Tile(6, 3))])])]"#,
        );
        let (layout, mut last) = (layout(&mut game), ivec2(0, 3));
        for tick in 0..300 {
            let now = layout.place_at(game.step(1).position("a"));
            assert!(
                layout.orientation().distance(last, now) <= 1 && (now - 3).abs().max_element() > 1,
                "{orientation}: {last} to {now}"
            );
            last = now;
            if tick == 20 {
                save_and_load(&mut game);
            }
        }
        assert_eq!(last, ivec2(6, 3), "{orientation}");
    }
}

#[test]
fn a_free_body_is_stopped_by_the_edge_of_a_cell() {
    for orientation in ORIENTATIONS {
        let mut game = on_map(
            orientation,
            r#"actors: [(id: "a", tile: (0, 3), components: [Motion(speed: 400), Collider(shape: Circle(radius: 3), response: Solid), CollisionBody])]"#,
        );
        let layout = layout(&mut game);
        for _ in 0..60 {
            let at = game.position("a");
            assert!(
                (layout.place_at(at) - 3).abs().max_element() > 1,
                "{orientation}"
            );
            game.actor("a").get_mut::<Motion>().unwrap().direction =
                (layout.center_of(uvec2(3, 3)) - at).normalize();
            game.step(1);
        }
        assert!(
            game.position("a").distance(layout.center_of(uvec2(3, 3))) < 70.0,
            "{orientation}"
        );
    }
}

#[test]
fn walls_hide_what_is_behind_them_and_a_terminal_shows_the_shape() {
    for orientation in ORIENTATIONS {
        let mut game = on_map(
            orientation,
            r#"camera: (follow: "a"), actors: [(id: "a", tile: (0, 3), components: [Glyph, Sight(radius: 9)])]"#,
        );
        let fog = game.step(1).world().resource::<Fog>().clone();
        assert_eq!(
            [uvec2(1, 3), uvec2(6, 3)].map(|cell| fog.of(cell)),
            [Seen::Now, Seen::Never],
            "{orientation}"
        );
        let screen = game.screen().concat();
        assert!(
            ['@', '#', '.'].iter().all(|&glyph| screen.contains(glyph)),
            "{orientation}"
        );
    }
}
