//! Glyphs, blocks, tiles and the HUD on the grid.

use bevy::prelude::*;
use glyphstage::cells::CellColor;
use glyphstage::visual::Source;

use super::{assert_refused, game_of, source_of};
use crate::support::{at, faults_of};
use glyphstage::prelude::*;

#[test]
fn depth_then_height_then_spawn_order_decide_what_is_on_top() {
    let top = |actors: &str| {
        game_of((1, 1), &format!("actors: [{actors}]"))
            .screen()
            .concat()
    };
    let actor = |text, y, depth, sort| {
        format!(r#"(at: (4, {y}), depth: {depth}, components: [Glyph(text: "{text}"), {sort}]),"#)
    };
    assert_eq!(top(&(actor("a", -1, 0, "") + &actor("b", -1, 0, ""))), "b");
    assert_eq!(
        top(&(actor("a", -1, 999, "") + &actor("b", -9, 998, "YSort"))),
        "a"
    );
    assert_eq!(
        top(&(actor("a", -9, 0, "YSort") + &actor("b", -1, 0, "YSort"))),
        "a"
    );
    assert_eq!(
        top(&(actor("a", -1, 0, "YSort") + &actor("b", -9, 0, ""))),
        "a"
    );
}

#[test]
fn glyph_art_hangs_from_its_anchor() {
    let screen = |anchor| {
        let glyph = format!(r#"Glyph(text: "abc\ndef\nghi", anchor: {anchor})"#);
        game_of(
            (5, 5),
            &format!("actors: [(at: (4, -8), components: [{glyph}])]"),
        )
        .screen()
    };
    assert_eq!(
        screen("Corner"),
        ["     ", "     ", "  abc", "  def", "  ghi"]
    );
    assert_eq!(
        screen("Center"),
        ["     ", " abc ", " def ", " ghi ", "     "]
    );
    assert_eq!(
        screen("Feet"),
        [" abc ", " def ", " ghi ", "     ", "     "]
    );
}

#[test]
fn art_with_no_glyph_is_a_block_of_its_size_and_colour() {
    let mut game = game_of(
        (8, 2),
        r#"actors: [
            (at: (-20, 0), components: [Renderable(source: Image("hero.png"), anchor: Feet)]),
            (at: (16, -8), scale: (2, 1), components: [Renderable(size: (8, 16), opacity: 0.5)]),
        ]"#,
    );
    assert_eq!(game.screen(), ["███     ", "     ▒▒ "]);
    let color = game.cells().cell(UVec2::ZERO).unwrap().style.foreground;
    assert_eq!(color, CellColor::Rgb([255, 0, 127]));
}

#[test]
fn hidden_art_hides_its_glyph_unless_it_is_off() {
    let scene = r#"actors: [(id: "ghost", components: [Glyph, Renderable(visible: false)])]"#;
    let mut game = game_of((1, 1), scene);
    assert_eq!(game.screen(), [" "]);
    game.actor("ghost").insert(Off::<Renderable>::default());
    assert_eq!(game.screen(), ["@"]);
}

#[test]
fn a_bad_depth_or_source_is_reported_with_no_renderer() {
    let mut game = game_of((1, 1), "");
    let lost = Renderable::new(Source::Image("lost.png".into()));
    game.world_mut().spawn((Actor::new("lost"), lost));
    let too_high = at(4.0, -8.0).with_translation(vec3(4.0, -8.0, 1000.0));
    game.world_mut()
        .spawn((Actor::new("kite"), Glyph::new("k"), too_high));
    game.world_mut()
        .spawn(HudText::new("H", GridPlace::TopLeft));
    let faults = faults_of(game.step(3));
    assert_eq!(faults.len(), 2);
    assert_eq!(
        faults[0],
        r#"actor "kite": its depth is 1000, and must be from 0 to 999 [depth]"#
    );
    assert!(faults[1].starts_with(r#"actor "lost": lost.png: "#));
    assert_eq!(game.screen(), ["H"]);
}

#[test]
fn a_bad_look_is_refused_with_its_place() {
    let sheet = |rest| format!(r#"Renderable(source: Sheet(image: "hero.png", {rest}))"#);
    for (components, cause) in [
        (
            sheet("frame_size: (7, 12)"),
            "frames of 7×12 do not divide its 24×12 pixels",
        ),
        (
            sheet("frame_size: (12, 12), frame: 2"),
            "no frame 2 among its 2",
        ),
        (
            sheet("rects: [(20, 0, 5, 5)]"),
            "not inside its 24×12 pixels",
        ),
        (sheet("frame: 0"), "either a `frame_size` or `rects`"),
        (
            sheet(r#"rects: [(0, 0, 5, 5)], names: {"idle": 0}, frame: "idel""#),
            "did you mean `idle`",
        ),
        ("Renderable(opacity: 2)".into(), "from 0 to 1"),
        (
            r#"Glyph(text: "\u{1b}[38;5mx")"#.into(),
            "`ESC[38;5m` is malformed",
        ),
        (
            r#"SpriteAnimation(clips: {"a": (glyphs: ["x"])})"#.into(),
            "needs a `Glyph`",
        ),
        (
            r#"SpriteAnimation(clips: {"a": (frames: [0])})"#.into(),
            "is a `Sheet`",
        ),
    ] {
        assert_refused(&format!("actors: [(components: [{components}])]"), cause);
    }
    assert_refused(
        "actors: [(depth: 990, children: [(depth: 10, components: [Glyph])])]",
        "its depth in the world is 1000",
    );
    let game = crate::support::source(&[
        ("game.ron", r#"Game(font: "game.ron")"#),
        ("a.scene.ron", "Scene()"),
    ]);
    let report = Harness::new(&game, ()).err().unwrap().to_string();
    assert!(
        report.contains("not a TrueType or OpenType font"),
        "{report}"
    );
}

#[test]
fn the_hud_wraps_and_frames_its_text() {
    let hud = r#"HudText(text: "<fg=red>{n}</> coins of 世界", width: 7, align: Center, border: Double, place: Right)"#;
    let mut game = game_of((12, 4), &format!("actors: [(components: [{hud}])]"));
    assert_eq!(
        game.screen(),
        [
            " ╔═════════╗",
            " ║ 0 coins ║",
            " ║ of 世界 ║",
            " ╚═════════╝"
        ]
    );
}

#[test]
fn no_wall_vanishes_where_tiles_are_smaller_than_cells() {
    for (zoom, wall) in [0.07, 0.25, 0.4, 0.75]
        .into_iter()
        .flat_map(|zoom| (0..12).map(move |wall| (zoom, wall)))
    {
        let row = format!(
            "{:?},",
            format!("{}#{}", ".".repeat(wall), ".".repeat(11 - wall))
        );
        let floor = r#""............","#;
        let scene = format!(
            "camera: (zoom: {zoom}), maps: [(legend: {{'#': (collision: Solid), '.': ()}}, rows: [{}{row}{floor}])]",
            floor.repeat(wall % 4),
        );
        let screen = Harness::new(&source_of((60, 12), &scene), ())
            .unwrap()
            .screen();
        assert!(screen.concat().contains('#'), "{scene}\n{screen:#?}");
    }
}
