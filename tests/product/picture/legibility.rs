//! What must stay readable: the player, the HUD, long texts, and one glyph to a cell.

use bevy::prelude::*;
use glyphstage::input::Devices;
use glyphstage::prelude::*;

use super::game_of;
use crate::support::{self, assert_on_screen, raster_of, swatches};

#[test]
fn in_a_terminal_nothing_tall_hides_the_player() {
    let scene = r#"camera: (at: (4, -16)), maps: [(tile_size: (8, 16), legend: {'T': (glyph: "^\n|", tall: true)}, rows: [" ", "T"])],
        actors: [(tile: (0, 0), components: [Character, YSort]), (tile: (0, 0), depth: 9, components: [Glyph(text: "R")])]"#;
    assert_eq!(game_of((1, 2), scene).screen(), ["@", "|"]);
}

#[test]
fn a_toast_goes_under_the_hud() {
    let scene = r#"actors: [HudText(text: "Gold 12", place: TopRight)], rules: [(when: Start, do: Toast("Saved"))]"#;
    let screen = game_of((44, 8), scene).step(30).screen();
    assert!(
        screen[0].ends_with("Gold 12") && screen[2].contains("Saved"),
        "{screen:#?}"
    );
}

#[test]
fn long_choices_wrap_and_a_click_finds_its_own() {
    let scene = r#"rules: [(when: Start, do: Choose("Well?", {
        "I will carry the lantern down to the mill": Set("a"), "I will carry the lantern down to the sea": Set("b")}))]"#;
    let mut game = game_of((30, 12), scene);
    let screen = game.step(60).screen();
    assert!(
        screen[8].contains("mill") && screen[10].contains("sea"),
        "{screen:#?}"
    );
    game.play("click 8 10\nwait 2").unwrap();
    assert_eq!([game.variable("a"), game.variable("b")], [0, 1]);
}

#[test]
fn a_scroller_that_starts_at_its_end_follows_it() {
    let scene = r#"Scene(
        ui: [(id: "log", components: [Layout(height: Cells(5)), Panel, Scroll(follows_end: true)], children: [Label(text: "first")])],
        rules: [(when: Every(0.1), do: Spawn(prefab: "line", parent: "log"))])"#;
    let line = r#"Prefab(components: [Label(text: "later")])"#;
    let mut game = support::game_of(&[("main.scene.ron", scene), ("line.prefab.ron", line)]);
    assert!(game.step(60).screen()[1].contains("later"));
}

#[test]
fn in_pixels_a_cell_shows_only_its_foremost_glyph() {
    let map = |rows: &str, glyph: &str| {
        format!(r#"(legend: {{'.': (glyph: "{glyph} ")}}, rows: ["{rows}"])"#)
    };
    let actor = |depth, glyph| {
        format!(
            r#"(tile: (1, 0), depth: {depth}, components: [Glyph(text: "{glyph} ", anchor: Center)])"#
        )
    };
    let picture = |maps: &str, actors: &str| {
        raster_of(game_of((14, 4), &format!("maps: [{maps}], actors: [{actors}]")).step(1))
    };
    let alone = picture(&map(". .", "#"), &actor(2, "r"));
    assert!(picture(&map("...", "#"), &[actor(1, "!"), actor(2, "r")].join(",")) == alone);
    assert!(picture(&[map("...", "#"), map(" . ", "r")].join(","), "") == alone);
}

#[test]
fn overlapping_tall_tiles_and_a_long_hud_write_no_more_than_the_view_holds() {
    let (glyph, rows) = ("x".repeat(40) + "\n", vec!["T".repeat(40); 40]);
    let scene = format!(
        "maps: [(legend: {{'T': (tall: true, glyph: {:?})}}, rows: {rows:?})], actors: [HudText(text: {:?}, align: Center, offset: (0, -5000))]",
        glyph.repeat(40),
        "ab\n".repeat(5001) + "end",
    );
    let mut game = game_of((20, 10), &scene);
    assert!(game.screen()[1].starts_with("endx"));
    let canvas = glyphstage::cells::compose(game.world_mut());
    assert!(
        canvas
            .layers()
            .flat_map(|layer| canvas.written(layer))
            .count()
            < 250
    );
}

#[test]
fn the_grid_grows_with_the_display_up_to_its_limit() {
    let files = [
        ("game.ron", "Game(grid: (20, 5), max_grid: (30, 6))"),
        (
            "main.scene.ron",
            r#"Scene(actors: [HudText(text: "x", place: BottomRight)])"#,
        ),
    ];
    let mut game = Harness::new(&support::source(&files), ()).unwrap();
    game.world_mut()
        .resource_mut::<Devices>()
        .set_room(Some(uvec2(26, 50)));
    assert_eq!(game.step(1).screen()[5].find('x'), Some(25));
    let stage = game.world().resource::<glyphstage::core::Stage>();
    assert_eq!(stage.grid_to_fill(vec2(519.0, 200.0), 2.0), uvec2(25, 5));
}

#[test]
fn a_skin_takes_the_place_of_lines_in_pixels_and_not_in_a_terminal() {
    let colors = [
        [200, 0, 0],
        [0, 200, 0],
        [0, 0, 200],
        [200, 200, 0],
        [0, 200, 200],
    ];
    let parts = ["panel", "button", "active_button", "bar", "bar_fill"];
    let parts: Vec<_> = (0..)
        .zip(parts)
        .map(|(at, name)| format!("{name}: (rect: ({}, 0, 16, 16), border: 4)", at * 16))
        .collect();
    let settings = format!(
        r#"Game(grid: (30, 8), cell_size: (8, 16), theme: (skin: (image: "ui.png", {})))"#,
        parts.join(",")
    );
    let scene = r#"Scene(actors: [(id: "under", components: [Layout(fill: true)], children: [Label(text: "<bg=#ffffff>hidden")])],
        ui: [(components: [Panel, Modal], children: [Button(text: "A"), Button(text: "B"), Bar(value: 0.5)])])"#;
    let files = [
        ("game.ron", settings.clone().into_bytes()),
        ("main.scene.ron", scene.into()),
        ("ui.png", swatches(&colors)),
    ];
    let mut game = Harness::new(&GameFiles::from_memory(files.clone()).into(), ()).unwrap();
    assert_on_screen(game.step(2), "╔══");
    let picture = raster_of(&mut game);
    for ((column, row), color) in [
        ((0, 0), 0),
        ((4, 1), 2),
        ((4, 2), 1),
        ((3, 3), 4),
        ((16, 3), 3),
    ] {
        assert_eq!(
            picture[(column * 8 + 4, row * 16 + 8)].0[..3],
            colors[color],
            "{column} {row}"
        );
    }

    let outside = [(
        "game.ron",
        settings.replace("(64, 0,", "(70, 0,").into_bytes(),
    )]
    .into_iter()
    .chain(files);
    assert!(support::problems(&GameFiles::from_memory(outside).into())[0].contains("not inside"));
}
