//! What is refused, and what is named as left out.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use rand::RngExt;

use super::{TILESET, game, layer, map, source, warnings, zstd};
use crate::support::{problems, seeded};

#[test]
fn a_fault_is_reported_with_its_place_and_cause() {
    let sized = |size: u32, data: &str| {
        format!(
            r#"<layer width="{size}" height="{size}"><data encoding="base64" {data}</data></layer>"#
        )
    };
    let bomb = BASE64_STANDARD.encode(zstd(&vec![0; 1 << 26]));
    let image = |source: &str| {
        format!(
            r#"<tileset firstgid="9" tilewidth="8" tileheight="8"><image {source}/></tileset>{}"#,
            layer("", "9,0,0,0,0,0")
        )
    };
    for (body, expected) in [
        (
            layer("", "1,2,3"),
            "3:30 6 tiles are needed, but there are 3",
        ),
        (
            layer("", "1,2,x,0,0,0"),
            "3:30 `x` is not the number of a tile",
        ),
        (
            layer("", "1,2,9,0,0,0"),
            "3:1 the tileset `land` has no tile 8",
        ),
        (
            layer(r#"offsetx="NaN""#, ""),
            "3:29 `offsetx` must be a number no larger than 1e9",
        ),
        (sized(1, ">!"), "3:29 the tiles are not base64"),
        (
            sized(1, r#"compression="lzma">AAAA"#),
            "3:29 the tiles cannot be decompressed: `lzma`",
        ),
        (
            sized(1, &format!(r#"compression="zstd">{bomb}"#)),
            "3:29 1 tiles are needed, but there are more",
        ),
        (
            sized(99_999, ">"),
            "3:1 a map's layers are limited to 33554432 tiles in all",
        ),
        ("<layer/>".into(), "3:1 `<layer>` needs `width`"),
        ("<layer>".into(), "4:1 this is not valid XML"),
        (
            "<group>".repeat(9000) + &"</group>".repeat(9000),
            "3:449 the nesting is deeper than 64",
        ),
        (
            image(r#"source="no.png""#),
            "3:59 no.png: there is no such file",
        ),
        (image(r#"source="a.tmx""#), "3:59 a.tmx: it is not a PNG"),
        (
            image(r#"source="../../x.png""#),
            "3:59 ../../x.png: a path must be relative",
        ),
        (
            r#"<tileset firstgid="9" source="b.tsx"/>"#.to_owned() + &layer("", "9,0,0,0,0,0"),
            "3:23 b.tsx: there is no such file",
        ),
    ] {
        let found = problems(&source(map("", &body), &[]));
        assert!(found[0].starts_with(expected), "{expected}: {found:?}");
    }
    let slanted = map("", "").replace("orthogonal", "round");
    let refusal =
        "1:6 `orientation` must be orthogonal or isometric or staggered or hexagonal or oblique";
    assert_eq!(problems(&source(slanted, &[])), [refusal]);
}

#[test]
fn a_fault_in_another_file_names_that_file() {
    let body = r#"<objectgroup><object template="loop.tx"/></objectgroup>"#;
    let more = [
        (
            "maps/loop.tx",
            r#"<template><object template="loop.tx"/></template>"#,
        ),
        ("sets/land.tsx", r#"{"name": "land"}"#),
    ];
    let report = more
        .map(|file| {
            Harness::new(&source(map("", body), &[file]), ())
                .err()
                .unwrap()
                .to_string()
        })
        .concat();
    assert!(
        report.contains("maps/loop.tx:1:11: a template cannot use another"),
        "{report}"
    );
    assert!(
        report.contains("sets/land.tsx:1:1: `<tileset>` needs `tilewidth`"),
        "{report}"
    );
}

#[test]
fn what_is_not_supported_is_named() {
    let body = format!(
        r#"<tileset firstgid="20" source="gone.tsx"/>
{}
<objectgroup><object><text wrap="1">Hello</text>
<properties><property name="collision" value="maybe"/></properties></object></objectgroup>"#,
        layer(r#"mode="multiply""#, "1,1,1,1,1,1"),
    );
    let game = game(map("", &body));
    let left_out = |what| format!("{what} is not supported, and is left out");
    let expected = [
        "3 gone.tsx: there is no such file; it is left out, since the map does not use it".into(),
        left_out("4 a blend mode"),
        left_out("5 the font and layout of text"),
        "6 the property `collision` is only a variable, since it is not solid, trigger or none"
            .into(),
    ];
    assert_eq!(warnings(&game), expected);
}

#[test]
fn a_damaged_map_never_panics() {
    let objects = r#"<objectgroup><object gid="3" x="1" y="2" width="9" rotation="4"/>
        <object><polygon points="0,0 1,1"/></object></objectgroup>"#;
    let chunk = r#"<chunk x="-1" y="0" width="3" height="1">1,2,3</chunk>"#;
    let maps = [
        map("", &(layer("", "1,2,3,0,1,2") + objects)),
        map(r#"infinite="1""#, &layer("", chunk)),
        map(
            r#"hexsidelength="8" staggeraxis="x""#,
            &(layer("", "1,2,3,0,1,2") + objects),
        )
        .replace("orthogonal", "hexagonal"),
        super::json::MAP.to_owned(),
    ];
    let junk = [
        "",
        "0",
        "-",
        "9",
        "99999",
        "4294967295",
        "e9",
        "é",
        "\"",
        "/>",
        "<a>",
        "&#27;",
    ];
    let mut app = App::new();
    app.add_plugins(GlyphstagePlugins);
    let (mut random, mut loaded) = (seeded(5), 0);
    for round in 0..1500 {
        let mut texts = [maps[round % 4].clone(), TILESET.to_owned()];
        let text = &mut texts[random.random_range(0..2)];
        let digits: Vec<_> = text
            .match_indices(char::is_numeric)
            .map(|(at, _)| at)
            .collect();
        let anywhere = random.random_range(0..text.len() - 1);
        let at = [anywhere, digits[random.random_range(0..digits.len())]][round / 4 % 2];
        text.replace_range(at..=at, junk[random.random_range(0..junk.len())]);
        let [tmx, tileset] = texts;
        match Game::load(&source(tmx, &[("sets/land.tsx", &tileset)]), app.world()) {
            Ok(_) => loaded += 1,
            Err(report) => assert!(!report.to_string().contains('\u{1b}')),
        }
    }
    assert!((100..1400).contains(&loaded));
}
