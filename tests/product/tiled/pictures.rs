//! How a map looks.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glyphstage::prelude::*;
use image::{ImageFormat, RgbImage};

use super::{BLUE, RED, files, game, layer, map, playing};
use crate::support::{color_at, swatches};

fn embedded(bytes: &[u8]) -> String {
    format!(
        r#"<image><data encoding="base64">{}</data></image>"#,
        BASE64_STANDARD.encode(bytes)
    )
}

#[test]
fn a_partly_transparent_layer_is_blended_as_in_the_editor() {
    let mut game = game(map(
        r##"backgroundcolor="#000000""##,
        &layer(r#"opacity="0.5""#, "2,0,0,0,0,0"),
    ));
    assert_eq!(
        [
            color_at(&mut game, (8.0, -8.0)),
            color_at(&mut game, (24.0, -8.0))
        ],
        [[128; 3], [0; 3]]
    );
}

#[test]
fn an_image_layer_repeats_scrolls_and_is_not_the_floor() {
    let sky = format!(
        r#"<imagelayer name="sky" repeatx="1" parallaxx="0.5">{}</imagelayer>"#,
        embedded(&swatches(&[RED, BLUE]))
    );
    let tmx = map("", &(sky + &layer("", "0,0,0,0,0,1")));
    for (camera, expected) in [
        (0.0, [RED, BLUE]),
        (32.0, [BLUE, RED]),
        (64_000.0, [RED, BLUE]),
    ] {
        let mut game = playing(
            tmx.clone(),
            &format!(
                r#"Scene(tiled: "maps/a.tmx", camera: (at: ({camera}, -16)), actors: [(id: "a", tile: (1, 1))])"#
            ),
        );
        let left = (camera / 64.0_f32).floor() * 64.0 + if camera == 32.0 { 32.0 } else { 0.0 };
        assert_eq!(
            [4.0, 20.0].map(|x| color_at(&mut game, (left + x, -8.0))),
            expected,
            "{camera}"
        );
        assert_eq!(
            (game.screen()[0].as_str(), game.position("a").x),
            ("██████", 24.0)
        );
    }
}

#[test]
fn large_tiles_cover_each_other_in_the_render_order() {
    let wide = format!(
        r#"<tileset firstgid="9" tilewidth="32" tileheight="16">{}</tileset>"#,
        embedded(&swatches(&[BLUE, BLUE]))
    );
    for (order, expected) in [("right-down", [255; 3]), ("left-down", BLUE)] {
        let mut game = game(map(
            &format!(r#"renderorder="{order}""#),
            &(wide.clone() + &layer("", "9,2,0,0,0,0")),
        ));
        assert_eq!(color_at(&mut game, (24.0, -8.0)), expected, "{order}");
    }
}

#[test]
fn the_usual_formats_of_image_open() {
    for format in [
        ImageFormat::Bmp,
        ImageFormat::Gif,
        ImageFormat::Jpeg,
        ImageFormat::Tga,
        ImageFormat::WebP,
    ] {
        let (name, mut bytes) = (
            format!("sky.{}", format.extensions_str()[0]),
            Cursor::new(Vec::new()),
        );
        RgbImage::from_pixel(16, 16, [200; 3].into())
            .write_to(&mut bytes, format)
            .unwrap();
        let all = files(
            map(
                "",
                &format!(r#"<imagelayer><image source="..\{name}"/></imagelayer>"#),
            ),
            &[],
        );
        let all = all
            .into_iter()
            .map(|(path, bytes)| (path.to_owned(), bytes))
            .chain([(name, bytes.into_inner())]);
        let mut game = Harness::new(&GameFiles::from_memory(all).into(), ()).unwrap();
        assert_eq!(color_at(&mut game, (8.0, -8.0)), [200; 3], "{format:?}");
    }
}

#[test]
fn an_objects_frames_keep_their_own_times_and_images() {
    let tileset = format!(
        r#"<tileset firstgid="9" tilewidth="16" tileheight="16"><tile id="0">{}<animation><frame tileid="0" duration="50"/><frame tileid="1" duration="450"/></animation></tile><tile id="1">{}</tile></tileset>"#,
        embedded(&swatches(&[RED])),
        embedded(&swatches(&[BLUE])),
    );
    let mut game = game(map(
        "",
        &(tileset + r#"<objectgroup><object gid="9" y="16"/></objectgroup>"#),
    ));
    assert_eq!(
        [2, 3, 24, 3].map(|ticks| color_at(game.step(ticks), (8.0, -8.0))),
        [RED, BLUE, BLUE, RED]
    );
}
