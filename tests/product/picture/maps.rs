//! Maps on the cell grid.

use bevy::prelude::*;
use glyphstage::cells::CellColor;
use glyphstage::prelude::*;

use super::{assert_refused, game_of};
use crate::support::{assert_near, clock, color_at, save_and_load};

#[test]
fn a_map_covers_what_is_less_deep_and_lies_under_actors_of_its_own_depth() {
    let row = |depth: f32, row: &str| {
        format!(
            r#"(depth: {depth}, tile_size: (8, 16), legend: {{'a': (), 'b': (), 'c': ()}}, rows: ["{row}"])"#
        )
    };
    let maps = [row(1.5, "  cc  "), row(0.0, " bbbb "), row(-1.0, "aaaaaa")].join(",");
    let actors = r#"(tile: (1, 0), components: [Glyph(text: "0")]),
        (tile: (2, 0), depth: 1.2, components: [Glyph(text: "1")]),
        (tile: (3, 0), depth: 1.5, components: [Glyph(text: "2")])"#;
    let scene = format!("camera: (at: (24, -8)), maps: [{maps}], actors: [{actors}]");
    assert_eq!(game_of((6, 1), &scene).screen(), ["a0c2ba"]);
}

#[test]
fn a_hidden_map_still_collides_and_an_edit_shows_at_once() {
    let mut game = game_of(
        (8, 1),
        r#"camera: (at: (32, -8)),
        maps: [
            (id: "floor", legend: {'.': (), '~': ()}, rows: ["...."]),
            (visible: false, legend: {'#': (collision: Solid)}, rows: ["   #"]),
        ],
        actors: [(id: "hero", tile: (0, 0), components: [
            Character, Collider(shape: Circle(radius: 4), response: Solid), CollisionBody,
        ])]"#,
    );
    assert_near(
        game.hold("move", Vec2::X).step(60).position("hero"),
        (44.0, -8.0),
    );
    assert_eq!(game.screen(), [".....@.."]);
    let mut floor = game.actor("floor");
    let mut tiles = floor.get_mut::<TileGrid>().unwrap();
    tiles.fill(URect::new(0, 0, 2, 1), Some(TileId(1))).unwrap();
    tiles.set(uvec2(3, 0), None).unwrap();
    assert_eq!(game.screen(), ["~~~~.@  "]);
}

#[test]
fn animated_tiles_keep_the_worlds_time() {
    let mut game = game_of(
        (2, 1),
        r#"camera: (at: (8, -8)), maps: [(legend: {'~': (glyphs: ["a", "b", "c"], fps: 4)}, rows: ["~"])]"#,
    );
    for (ticks, shown) in [(14, "aa"), (1, "bb"), (15, "cc"), (15, "aa")] {
        assert_eq!(game.step(ticks).screen(), [shown]);
    }
    clock(&mut game).pause();
    assert_eq!(game.step(20).screen(), ["aa"]);
}

#[test]
fn a_tall_tile_covers_an_actor_behind_it_and_not_one_in_front() {
    let screen_with = |y: i32| {
        let scene = format!(
            r#"camera: (at: (24, -24)),
            maps: [(legend: {{'T': (glyph: "/^^\\\n-||-", tall: true)}}, rows: ["   ", " T "])],
            actors: [(at: (24, {y}), components: [YSort, Glyph(text: "o\nA", anchor: Feet)])]"#
        );
        game_of((6, 3), &scene).screen()
    };
    assert_eq!(screen_with(-20), [r" /^^\ ", " -||- ", "      "]);
    assert_eq!(screen_with(-40), [r" /^^\ ", " -|o- ", "   A  "]);
}

#[test]
fn a_legend_cuts_its_art_from_the_sheet() {
    let art_of = |map: &str, tile: &str| {
        let scene = format!(
            r#"maps: [(id: "map", sheet: "tiles.png", {map}, legend: {{'a': ({tile})}}, rows: ["a"])]"#
        );
        let mut game = game_of((2, 1), &scene);
        let map = game.actor("map");
        let look = map.get::<Tileset>().unwrap().looks()[0].clone();
        look.faces()[0].art().unwrap().clone()
    };
    let spaced = art_of(
        "frame_size: (6, 6), margin: 1, spacing: 2",
        "frame: 5, flip_y: true",
    );
    assert_eq!(spaced.pixels, URect::new(9, 9, 15, 15));
    assert_eq!((spaced.flip_y, spaced.area), (true, None));
    let tree = art_of("frame_size: (8, 8)", "frame: 1, span: (3, 2)");
    assert_eq!(tree.pixels, URect::new(8, 0, 32, 16));
    assert_eq!(tree.area, Some(Rect::new(-16.0, 0.0, 32.0, 32.0)));
}

#[test]
fn a_colour_map_shows_its_cells_in_half_blocks() {
    let mut game = game_of(
        (10, 3),
        r##"camera: (at: (40, -24)), maps: [(
            geometry: Triangle(size: (48, 48)),
            legend: {'r': (color: "#ff0000")},
            rows: ["r "],
        )]"##,
    );
    assert_eq!(game.screen(), ["  ▄▄      ", " ▄██▄     ", "▄████▄    "]);
    let style = game.cells().cell(uvec2(2, 2)).unwrap().style;
    assert_eq!(style.foreground, CellColor::Rgb([255, 0, 0]));
}

#[test]
fn a_faulty_map_is_refused_with_its_cause() {
    let sheet = r#"sheet: "tiles.png", frame_size: (8, 8)"#;
    for (map, tile, cause) in [
        (sheet, "frames: [0, 8]", "it has no frame 8 among its 8"),
        (sheet, "frame: 3, span: (2, 1)", "reaches past its edge"),
        (sheet, "frame: 0, frames: [1]", "either `frame` or `frames`"),
        (sheet, "fps: 0", "`fps` must be from"),
        (
            r#"sheet: "tiles.png", spacing: 1, frame_size: (4, 4)"#,
            "frame: 0, span: (1, 2)",
            "no `spacing`",
        ),
        ("depth: 1000", "", "depth must be at most 999"),
        ("geometry: FlatHex(radius: 0)", "", "from 1 to 4096"),
        (
            "geometry: FlatHex(radius: 9)",
            "collision: Solid",
            "unknown field `collision`",
        ),
        (
            "geometry: FlatHex(radius: 9)",
            r#"color: "teal""#,
            "expected a colour",
        ),
    ] {
        let scene = format!(r#"maps: [({map}, legend: {{'a': ({tile})}}, rows: ["a"])]"#);
        assert_refused(&scene, cause);
    }
}

#[test]
fn a_scenes_background_lies_under_everything_wherever_the_camera_is() {
    let mut game = game_of(
        (20, 3),
        r##"background: "#102030", camera: (at: (90000, 0)), actors: [(at: (90000, 0), components: [Renderable(size: (8, 8), color: "#ffffff")])]"##,
    );
    save_and_load(game.step(1));
    assert_eq!(color_at(&mut game, (90000.0, 0.0)), [255; 3]);
    assert_eq!(color_at(&mut game, (90040.0, 0.0)), [16, 32, 48]);
    assert_eq!(
        game.cells().cell(uvec2(0, 0)).unwrap().style.background,
        Some(CellColor::Rgb([16, 32, 48]))
    );
}

#[test]
fn a_map_keeps_to_its_parents_parallax() {
    let mut game = game_of(
        (20, 3),
        r#"camera: (at: (800, 0)), maps: [(id: "hills", legend: {'^': ()}, rows: ["^"])], actors: [(id: "far", components: [Parallax(factor: (0, 0))])]"#,
    );
    assert!(!game.step(1).screen().concat().contains('^'));
    let far = game.actor("far").id();
    game.actor("hills").insert(ChildOf(far));
    assert!(game.step(1).screen().concat().contains('^'));
}
