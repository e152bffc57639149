//! The picture that the CPU draws, against the window's.

use std::path::Path;

use glyphstage::prelude::*;
use glyphstage::raster::Raster;

use super::desktop::{Desktop, Owned, Picture};
use super::pixels::{GALLERY, write_game};
use crate::support::wait_until;

/// Tiles of art and of text, a tall one before an actor, fog, a tinted sprite and a menu, at twice the size.
const FOGGY: &str = r##"Scene(
    camera: (at: (70, -41), zoom: 2),
    maps: [(sheet: "hero.png", frame_size: (8, 4), legend: {
        '.': (glyph: "<fg=green;bg=#203020>.,"),
        '#': (glyph: "<fg=gray>▓", collision: Solid),
        'T': (glyph: "<fg=yellow>/\\\n||", tall: true),
        'a': (frame: 1, flip_x: true),
    }, rows: ["..........", ".a..#.....", "...T#..a..", "..a.......", ".........."])],
    actors: [
        (at: (52, -30), components: [Renderable(source: Image("hero.png"), color: "#80ff80", flip_y: true), YSort, Sight(radius: 3)]),
        (at: (24, -56), components: [Glyph(text: "<fg=red>世@")]),
    ],
    ui: [(components: [Panel(title: "Menu"), Layout(place: TopRight)], children: [Checkbox(label: "On")])],
)"##;

/// Only the edges of round shapes may differ, since a GPU smooths those.
fn assert_alike(folder: &Path, most_pixels: usize) {
    let mut game = Harness::new(&GameSource::open(folder).unwrap(), ()).unwrap();
    let drawn = Raster::default().draw(game.step(60).world_mut()).to_image();
    drawn
        .save(Path::new(env!("CARGO_TARGET_TMPDIR")).join("raster.png"))
        .unwrap();
    let desktop = Desktop::new(drawn.width(), drawn.height());
    let _game = Owned(desktop.program("play", folder).spawn().unwrap());
    let differing = |window: Picture| {
        let differs = |&(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
            window.0[(x, y)]
                .0
                .iter()
                .zip(pixel.0)
                .any(|(a, b)| a.abs_diff(b) > 2)
        };
        (drawn.enumerate_pixels().filter(differs).count(), window)
    };
    wait_until(
        || differing(desktop.picture()),
        |(count, _)| *count <= most_pixels,
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn the_raster_draws_what_the_window_draws() {
    let views = "views: [(at: (40, -40), viewport: (at: (22, 1), size: (16, 6))), (at: (70, -41), zoom: 3, viewport: (at: (1, 8), size: (9, 3)))], maps:";
    let with_views = FOGGY.replace("maps:", views);
    for (scene, most_pixels) in [(GALLERY, 60), (FOGGY, 0), (&with_views, 0)] {
        let folder = tempfile::tempdir().unwrap();
        write_game(folder.path(), "grid: (40, 12), cell_size: (8, 16)", scene);
        assert_alike(folder.path(), most_pixels);
    }
}

/// Still particles, a flash, lights with shadows, a skin, and fog that comes down under a HUD.
const LIT: &str = r##"Scene(
    camera: (at: (80, -40)), ambient: "#404060",
    maps: [(legend: {'.': (glyph: "<fg=white;bg=#c0c0a0>.,"), '#': (glyph: "<fg=white>▓", collision: Solid)},
        rows: ["..........", "....#.....", "....#.....", "..........", ".........."])],
    actors: [
        (id: "hero", at: (40, -32), enabled: false, components: [Renderable(source: Image("hero.png")), Light(color: "#ffb060", radius: 90), Sight]),
        (at: (120, -72), components: [Glyph(text: "r ", anchor: Center)]),
        HudText(text: "HP 20", place: BottomLeft),
    ],
    ui: [(components: [Panel(title: "Menu"), Layout(place: TopRight)], children: [Button(text: "On")])],
    rules: [(when: After(0.5), do: [Enable("hero"), Flash("hero", "#00ff00", 999),
        Burst((count: 1, speed: (0, 0), seconds: (999, 999), image: "hero.png", frame_size: (12, 12), frames: [1], glows: true), At(20, -60)),
        Burst((count: 1, speed: (0, 0), seconds: (999, 999), size: (6, 4), colors: ["#ff8000"]), At(50, -60))])],
)"##;

#[test]
#[ignore = "needs Xvfb"]
fn the_window_lights_skins_and_draws_particles_as_the_raster_does() {
    let folder = tempfile::tempdir().unwrap();
    let skin = r#"theme: (skin: (image: "hero.png", panel: (rect: (0, 0, 12, 12), border: 2), button: (rect: (12, 0, 12, 12), border: 2)))"#;
    write_game(
        folder.path(),
        &format!("grid: (40, 12), cell_size: (8, 16), {skin}"),
        LIT,
    );
    // A GPU blends the light's samples in linear light, which shows at the edges of shadows.
    assert_alike(folder.path(), 1500);
}

/// A layer that is half transparent over an image that repeats with parallax, on diamonds and on rectangles.
const IMPORTED: &str = r##"<map orientation="isometric" width="3" height="2" tilewidth="16" tileheight="8" backgroundcolor="#402010">
<tileset firstgid="1" tilewidth="8" tileheight="4" tilerendersize="grid"><image source="hero.png"/></tileset>
<imagelayer repeatx="1" parallaxx="0.5" opacity="0.7"><image source="hero.png"/></imagelayer>
<layer width="3" height="2" opacity="0.5"><data encoding="csv">1,2,1,0,2,2147483649</data></layer>
<objectgroup opacity="0.5" parallaxy="0.5"><object gid="2" x="16" y="8"/></objectgroup></map>"##;

#[test]
#[ignore = "needs Xvfb"]
fn the_window_blends_imported_maps_and_draws_autotiles_as_the_raster_does() {
    let scene = r#"Scene(tiled: "a.tmx", camera: (at: (20, -12), zoom: 2), maps: [(at: (48, 16), sheet: "hero.png", frame_size: (8, 4),
        legend: {'.': (), 'a': (frame: 0, dual: [1, [], [], 0, [], [], [], 1, [], [], [], [], [], [], []])}, rows: ["...", ".a.", "..."])])"#;
    for orientation in ["isometric", "orthogonal"] {
        let folder = tempfile::tempdir().unwrap();
        write_game(folder.path(), "grid: (40, 12), cell_size: (8, 16)", scene);
        std::fs::write(
            folder.path().join("a.tmx"),
            IMPORTED.replace("isometric", orientation),
        )
        .unwrap();
        assert_alike(folder.path(), 0);
    }
}
