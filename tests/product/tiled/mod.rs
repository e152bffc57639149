//! Maps from Tiled.

mod faults;
mod json;
mod layers;
mod objects;
mod orientations;
mod pictures;
mod properties;
mod walls;
mod worlds;

use std::io::Cursor;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use image::{ImageFormat, Rgba, RgbaImage};

use crate::support::{Run, program};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Tile 0 is red over blue, and 1 and 2 are white. 1 is a wall, and 2 a `chest` that turns into 0.
const TILESET: &str = r##"<?xml version="1.0" encoding="UTF-8"?>
<tileset name="land" tilewidth="16" tileheight="16" margin="1" spacing="2" tilecount="3" columns="3">
 <image source="land.png" width="54" height="18"/>
 <tile id="1"><properties>
  <property name="collision" value="Solid"/><property name="glyph" value="#"/>
 </properties></tile>
 <tile id="2" type="chest"><animation><frame tileid="2" duration="100"/><frame tileid="0" duration="100"/></animation></tile>
</tileset>"##;

fn sheet() -> Vec<u8> {
    let pixels = RgbaImage::from_fn(54, 18, |x, y| {
        let [red, green, blue] = match (x, y) {
            (..17, ..9) => RED,
            (..17, _) => BLUE,
            _ => [255; 3],
        };
        Rgba([red, green, blue, 255])
    });
    let mut file = Cursor::new(Vec::new());
    pixels.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A map of 3×2 tiles whose body starts on line 3.
fn map(attributes: &str, body: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16" {attributes}>
<tileset firstgid="1" source="../sets/land.tsx"></tileset>
{body}
</map>"#
    )
}

fn layer(attributes: &str, tiles: &str) -> String {
    format!(
        r#"<layer width="3" height="2" {attributes}><data encoding="csv">{tiles}</data></layer>"#
    )
}

fn files(map: impl Into<Vec<u8>>, more: &[(&'static str, &str)]) -> Vec<(&'static str, Vec<u8>)> {
    let scene = r#"Scene(tiled: "maps/a.tmx", camera: (at: (24, -16)))"#;
    let more = more.iter().map(|&(path, text)| (path, text.into()));
    let usual = [
        ("game.ron", "Game(grid: (6, 2))".into()),
        ("main.scene.ron", scene.into()),
        ("maps/a.tmx", map.into()),
        ("sets/land.tsx", TILESET.into()),
        ("sets/land.png", sheet()),
    ];
    let mut files: Vec<_> = more.chain(usual).collect();
    files.sort_by_key(|&(path, _)| path);
    files.dedup_by_key(|(path, _)| *path);
    files
}

fn source(map: impl Into<Vec<u8>>, more: &[(&'static str, &str)]) -> GameSource {
    GameFiles::from_memory(files(map, more)).into()
}

fn game(map: impl Into<Vec<u8>>) -> Harness {
    Harness::new(&source(map, &[]), ()).unwrap()
}

fn warnings(game: &Harness) -> Vec<String> {
    let problems = game.world().resource::<Game>().warnings().problems().iter();
    problems
        .map(|it| format!("{} {}", it.place.unwrap().0, it.cause))
        .collect()
}

#[test]
fn the_commands_take_a_map_by_itself_and_give_it_a_free_camera() {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files(map("", &layer(r#"name="Höhle""#, "2,0,2,0,2,0")), &[]) {
        if path.contains('/') {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
    }
    let path = folder.path().join("maps/a.tmx");
    Run::of(program("check").arg(&path)).assert_ends(0, "no faults in a");
    let result = Run::of(program("sim --ticks 1").arg(&path)).json();
    let summary = serde_json::json!({"Höhle": {"size": [3, 2], "tiles": 3}});
    assert_eq!((&result["maps"], &result["scene"]), (&summary, &"a".into()));

    let mut game = Harness::new(&GameSource::open(&path).unwrap(), ()).unwrap();
    let view = |game: &mut Harness| *game.world().resource::<View>();
    assert_eq!(view(&mut game).center, vec2(24.0, -16.0));
    let moved = view(game.hold("move", Vec2::X).tap("confirm").step(60));
    assert_eq!((moved.center, moved.zoom), (vec2(48.0, -16.0), 2.0));
}

/// A game of one map, in a scene of its own.
fn playing(map: String, scene: &str) -> Harness {
    Harness::new(&source(map, &[("main.scene.ron", scene)]), ()).unwrap()
}

fn is_wall(game: &mut Harness, point: (f32, f32)) -> bool {
    let find = |In(point): In<Vec2>, space: SpatialQuery| {
        !space
            .at_point(point, &SpatialFilter::default().solid())
            .is_empty()
    };
    game.step(1)
        .world_mut()
        .run_system_cached_with(find, point.into())
        .unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}
