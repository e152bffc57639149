//! Ambient light, lights and shadows, in cells and in pixels.

use bevy::prelude::*;
use glyphstage::core::PlayerSettings;
use glyphstage::prelude::*;
use rand::RngExt;

use super::{assert_refused, game_of};
use crate::support::{color_at, save_and_load, seeded};

/// White tiles of one cell each, with the top left of the map in the top left of a grid of 12×5.
fn hall(rows: [&str; 5], rest: &str) -> Harness {
    let scene = format!(
        r##"camera: (at: (48, -40)), ambient: "#202020", {rest}
        maps: [(tile_size: (8, 16), rows: {rows:?}, legend: {{
            '.': (glyph: "<bg=#ffffff> "),
            '#': (glyph: "<bg=#ffffff> ", collision: Solid),
            '~': (glyph: "<bg=#ffffff> ", collision: Solid, layer: 2),
            '!': (glyph: "<bg=#ffffff> ", light: (color: "#ff0000", radius: 64, mask: 1)),
        }})]"##
    );
    let mut game = game_of((12, 5), &scene);
    game.step(1);
    game
}

const OPEN: [&str; 5] = ["............"; 5];

fn in_cells(game: &mut Harness, column: u32, row: u32) -> [u8; 3] {
    let style = game.cells().cell(uvec2(column, row)).unwrap().style;
    style.background.unwrap().rgb().unwrap()
}

fn in_pixels(game: &mut Harness, column: u32, row: u32) -> [u8; 3] {
    color_at(game, (column as f32 * 8.0 + 4.0, row as f32 * -16.0 - 8.0))
}

#[test]
fn a_light_fades_with_distance_and_walls_but_not_water_cast_shadows() {
    let rows = [
        "......#.....",
        "..~...#.....",
        "..~.!.#.....",
        "..~...#.....",
        "......#.....",
    ];
    let mut game = hall(rows, "");
    for look in [in_cells, in_pixels] {
        let red = |game: &mut Harness, column| look(game, column, 2)[0];
        let [far, near, middle] = [0, 1, 4].map(|column| red(&mut game, column));
        assert!(60 < far && far < near && near < middle && middle == 255);
        assert!(red(&mut game, 6) > 200, "the wall itself is lit");
        assert!(red(&mut game, 7) < 40, "nothing behind it is");
        assert!(look(&mut game, 4, 2)[1] < 40, "a red light adds no green");
    }
}

#[test]
fn a_terminal_and_the_raster_light_the_same_place() {
    let mut random = seeded(4);
    for _ in 0..10 {
        let at = (
            random.random_range(0.0..96.0_f32),
            random.random_range(-80.0..0.0_f32),
        );
        let lamp = format!(
            r##"actors: [(at: {at:?}, components: [Light(color: "#ffc080", radius: 50)])],"##
        );
        let mut game = hall(OPEN, &lamp);
        let (column, row) = (random.random_range(0..12), random.random_range(0..5));
        let (cell, pixel) = (
            in_cells(&mut game, column, row),
            in_pixels(&mut game, column, row),
        );
        assert!(
            cell.iter().zip(pixel).all(|(a, b)| a.abs_diff(b) < 16),
            "{cell:?} {pixel:?}"
        );
    }
}

#[test]
fn the_interface_is_never_darkened() {
    let hud = r#"actors: [HudText(text: "<bg=#ffffff>  ")],"#;
    let mut game = hall(OPEN, hud);
    for look in [in_cells, in_pixels] {
        assert_eq!(look(&mut game, 0, 0), [255; 3]);
        assert!(look(&mut game, 3, 0)[0] < 40);
    }
}

#[test]
fn rules_and_tweens_bring_dusk_and_a_save_keeps_it_but_the_hash_does_not() {
    let rules = |color| {
        format!(
            r##"rules: [
            (name: "a", when: Start, do: Edit("ambient", Ambient(color: "{color}"))),
            (name: "b", when: After(1), do: Tween("ambient", (of: Field("Ambient.color"), to: "#000000", seconds: 2))),
        ],"##
        )
    };
    let [mut game, mut other] = ["#ffffff", "#804020"].map(|color| hall(OPEN, &rules(color)));
    assert_eq!(in_pixels(&mut game, 1, 1), [255; 3]);
    assert_eq!(in_pixels(&mut other, 1, 1), [0x80, 0x40, 0x20]);
    assert_eq!(game.step(119).hash(), other.step(119).hash());
    save_and_load(&mut game);
    assert!((120..136).contains(&in_pixels(&mut game, 1, 1)[0]));
    assert_eq!(in_pixels(game.step(70), 1, 1), [0; 3]);
}

#[test]
fn a_light_that_is_out_of_sight_does_not_show_on_what_is_remembered() {
    let rows = ["......#....."; 5];
    let actors = r#"actors: [(id: "hero", tile: (9, 2), components: [Sight]),
        (id: "lamp", enabled: false, tile: (9, 2), components: [Light])],
        rules: [(when: After(0.1), do: Teleport("hero", Tile(1, 2))), (when: After(1), do: Enable("lamp"))],"#;
    let mut game = hall(rows, actors);
    let remembered = in_cells(game.step(20), 9, 2);
    assert!(remembered[0] > 50);
    assert_eq!(in_cells(game.step(60), 9, 2), remembered);
}

#[test]
fn a_flicker_changes_the_picture_unless_motion_is_reduced() {
    let mut game = hall(
        OPEN,
        "actors: [(tile: (5, 2), components: [Light(flicker: 0.8)])],",
    );
    let has_changed = |game: &mut Harness| {
        let before = game.cells();
        game.step(20).cells() != before
    };
    assert!(has_changed(&mut game));
    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .reduced_motion = true;
    assert!(!has_changed(&mut game));
}

#[cfg(feature = "terminal")]
#[test]
fn lights_that_do_not_change_send_no_bytes() {
    use glyphstage::terminal::{FrameEncoder, Palette};
    let mut game = hall(["..!...#....."; 5], "");
    let mut encoder = FrameEncoder::new(Palette::Rgb);
    assert!(!encoder.encode(&game.cells(), uvec2(12, 5)).is_empty());
    assert!(
        encoder
            .encode(&game.step(30).cells(), uvec2(12, 5))
            .is_empty()
    );
}

#[test]
fn a_faulty_light_is_refused_with_its_place() {
    assert_refused("actors: [Light(radius: -1)]", "radius");
    assert_refused(r#"ambient: "dusk""#, "a colour");
    assert_refused(
        r#"ambient: "red", actors: [(id: "ambient")]"#,
        "has one already",
    );
    assert_refused(
        r#"maps: [(legend: {'.': (light: (flicker: 2))}, rows: ["."])]"#,
        "flicker",
    );
}
