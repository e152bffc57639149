//! The draw list, and the pictures that are made of it with no GPU.

use std::fs;

use bevy::prelude::*;
use glyphstage::cells::compose_over_art;
use glyphstage::prelude::*;
use glyphstage::raster::Raster;
use glyphstage::visual::{DrawItem, DrawList};
use rand::RngExt;

use crate::support::{Run, program, seeded, signal};

const SCENE: &str = r#"Scene(
    maps: [(id: "ground", legend: {'.': (), 'T': (glyph: "T", tall: true)}, rows: ["..", ".T", ".."])],
    actors: [
        (id: "front", tile: (1, 2), components: [Glyph, YSort]),
        (id: "back", tile: (1, 0), components: [Renderable, YSort]),
        (id: "hidden", components: [Renderable(visible: false)]),
    ],
    rules: [(when: Signal("go"), do: [Despawn("front"), Teleport("back", Tile(0, 2))])],
)"#;

fn listed(game: &mut Harness) -> Vec<String> {
    compose_over_art(game.world_mut());
    let id = |entity| {
        game.world()
            .get::<Actor>(entity)
            .unwrap()
            .id()
            .unwrap()
            .to_owned()
    };
    let name = |item| match item {
        DrawItem::Map(map) => id(map.entity),
        DrawItem::Sprite(sprite) => id(sprite.entity),
        _ => "tile".into(),
    };
    game.world()
        .resource::<DrawList>()
        .items(1.0)
        .into_iter()
        .map(name)
        .collect()
}

#[test]
fn the_list_has_maps_tall_tiles_and_sprites_in_their_order() {
    let mut game = Harness::from_scene(SCENE).unwrap();
    assert_eq!(listed(game.step(1)), ["ground", "back", "tile", "front"]);
    assert_eq!(
        listed(signal(&mut game, "go").step(1)),
        ["ground", "tile", "back"]
    );
}

#[test]
fn what_a_raster_keeps_never_changes_its_picture_and_drawing_never_changes_the_game() {
    let source = GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets"))
        .unwrap()
        .starting_at("wilds");
    let [mut drawn, mut unseen] = [(); 2].map(|()| Harness::new(&source, ()).unwrap());
    let (mut raster, mut random) = (Raster::default(), seeded(18));
    for _ in 0..12 {
        let way = ivec2(random.random_range(-1..=1), random.random_range(-1..=1)).as_vec2();
        for game in [&mut drawn, &mut unseen] {
            game.hold("move", way).step(11);
        }
        assert_eq!(drawn.hash(), unseen.hash());
        let zoom = [1e-4, 0.3, 1.0, 1.37, 900.0][random.random_range(0..5)];
        let before = std::mem::replace(&mut drawn.world_mut().resource_mut::<View>().zoom, zoom);
        assert!(
            raster.draw(drawn.world_mut()).bytes()
                == Raster::default().draw(drawn.world_mut()).bytes(),
            "at zoom {zoom}"
        );
        drawn.world_mut().resource_mut::<View>().zoom = before;
    }
}

#[test]
fn a_gif_lasts_as_long_as_its_recording_and_ends_on_the_png_of_its_last_tick() {
    let folder = tempfile::tempdir().unwrap();
    let [png, gif, notes] = ["last.png", "run.gif", "notes"].map(|name| folder.path().join(name));
    Run::of(program("sim --ticks 600 --input golden-v5.replay --png").arg(&png)).assert_ends(0, "");
    Run::of(program("replay golden-v5.replay --gif").arg(&gif))
        .assert_ends(0, "all 600 ticks match");
    let last = image::open(&png).unwrap().into_rgba8();
    let ink = glyphstage::cells::CellColor::DEFAULT_FOREGROUND;
    assert!(last.pixels().filter(|pixel| pixel.0[..3] == ink).count() > 1000);

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut shown, mut hundredths) = (image::RgbaImage::new(640, 384), 0);
    for frame in options
        .read_info(fs::File::open(&gif).unwrap())
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
    {
        let part = image::RgbaImage::from_raw(
            frame.width.into(),
            frame.height.into(),
            frame.buffer.into(),
        )
        .unwrap();
        image::imageops::replace(&mut shown, &part, frame.left.into(), frame.top.into());
        hundredths += frame.delay;
    }
    assert!(
        shown == last && (1000..=1005).contains(&hundredths),
        "{hundredths}"
    );

    fs::write(&notes, "mine").unwrap();
    for command in ["sim yard --ticks 1 --png", "replay golden-v5.replay --gif"] {
        Run::of(program(command).arg(&notes)).assert_ends(1, "is not written over");
    }
}
