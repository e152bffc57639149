//! Tile layers.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use glyphstage::cells::CellColor;
use glyphstage::prelude::*;
use glyphstage::scene::TiledProperties;
use glyphstage::tilemap::TileArt;

use super::{BLUE, RED, game, layer, map, warnings, zstd};

const FLIP_Y: u32 = 1 << 30;

fn art_at(game: &mut Harness, id: &str, cell: (u32, u32)) -> TileArt {
    let map = game.actor(id);
    let tile = map.get::<TileGrid>().unwrap().tile(cell.into()).unwrap();
    let look = map.get::<Tileset>().unwrap().look(tile).unwrap();
    look.faces()[0].art().unwrap().clone()
}

fn halves(game: &mut Harness, cell: UVec2) -> [Option<[u8; 3]>; 2] {
    let style = game.cells().cell(cell).unwrap().style;
    [
        style.foreground.rgb(),
        style.background.and_then(CellColor::rgb),
    ]
}

fn solids(game: &mut Harness) -> Vec<UVec2> {
    let find = |space: SpatialQuery| {
        let all = Rect::from_center_size(Vec2::ZERO, Vec2::splat(1e8));
        space.outlines(all, &SpatialFilter::default().solid())
    };
    let found = game.step(1).world_mut().run_system_once(find).unwrap();
    found.iter().filter_map(|it| it.found.cell).collect()
}

#[test]
fn every_encoding_gives_the_same_map() {
    let gids = [1, 0, 2, 1 | FLIP_Y, 2, 0];
    let bytes = gids.map(u32::to_le_bytes).concat();
    let packed = |compression: &str, reader: &mut dyn Read| {
        let mut packed = Vec::new();
        reader.read_to_end(&mut packed).unwrap();
        let text = BASE64_STANDARD.encode(packed);
        let (first, rest) = text.split_at(8);
        format!("<data encoding=\"base64\" {compression}>\n  {first}\n  {rest}\n")
    };
    let level = Compression::default();
    let all = [
        format!(
            "<data>{}",
            gids.map(|gid| format!("<tile gid=\"{gid}\"/>")).concat()
        ),
        format!(
            "<data encoding=\"csv\">\n{}\n",
            gids.map(|gid| gid.to_string()).join(",\n")
        ),
        packed("", &mut &*bytes),
        packed("compression=\"gzip\"", &mut GzEncoder::new(&*bytes, level)),
        packed(
            "compression=\"zlib\"",
            &mut ZlibEncoder::new(&*bytes, level),
        ),
        packed("compression=\"zstd\"", &mut &*zstd(&bytes)),
    ];
    for data in all {
        let body = format!(r#"<layer name="a" width="3" height="2">{data}</data></layer>"#);
        let mut game = game(map("", &body));
        assert_eq!(game.screen(), ["▀▀  ##", "▀▀##  "], "{data}");
        assert_eq!(halves(&mut game, uvec2(0, 0)), [RED, BLUE].map(Some));
        assert_eq!(halves(&mut game, uvec2(0, 1)), [BLUE, RED].map(Some));
        assert_eq!(solids(&mut game), [uvec2(2, 0), uvec2(1, 1)]);
        assert_eq!(
            art_at(&mut game, "a", (2, 0)).pixels,
            URect::new(19, 1, 35, 17)
        );
        assert_eq!(warnings(&game), [""; 0]);
    }
}

#[test]
fn a_map_as_people_save_it_is_the_same_map() {
    let body = layer(r#"name="Café &amp; 日本""#, "\n1,0,2,\n0,2,0\n");
    let clean = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}",
        map("", &body)
    );
    let utf16 = format!("\u{FEFF}{clean}");
    let variants: [Vec<u8>; 5] = [
        format!("\u{FEFF}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        format!("\n\n{}\n\n", clean.replace('\n', "\n\n\t")).into(),
        clean
            .replace("?>", "?><!DOCTYPE map SYSTEM \"map.dtd\"><!-- old -->")
            .into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let expected = game(clean).hash();
    for variant in variants {
        let mut game = game(variant);
        assert!(game.find("Café & 日本").is_some());
        assert_eq!(game.hash(), expected);
    }
}

#[test]
fn groups_pass_on_their_offset_visibility_tint_and_properties() {
    let body = format!(
        r##"<group offsetx="4" offsety="6" opacity="0.5" visible="0">
            <properties><property name="collision" type="bool" value="true"/><property name="hue" type="color" value=""/></properties>
            <group offsetx="1" tintcolor="#ff0000">{}</group>
        </group>{}{}"##,
        layer(r#"id="7" name="a" offsety="1""#, "1,0,0,0,0,0"),
        layer(r#"id="8" name="a""#, "0,0,0,0,0,1"),
        layer(r#"id="9""#, "0,0,0,0,0,0"),
    );
    let mut game = game(map("", &body));
    assert_eq!(game.position("a"), vec2(5.0, -7.0));
    assert_eq!(art_at(&mut game, "a", (0, 0)).tint, [255, 0, 0, 128]);
    assert_eq!(game.screen(), ["      ", "    ▀▀"]);
    assert_eq!(solids(&mut game), [UVec2::ZERO]);
    assert_eq!(game.actor("a").get::<TiledProperties>().unwrap()["hue"], "");
    assert!(game.find("a#8").is_some() && game.find("#9").is_some());
}

#[test]
fn a_collection_has_tiles_of_any_size_that_stand_on_their_cells() {
    let body = format!(
        r#"<tileset firstgid="10" name="things" tilewidth="54" tileheight="18" tilecount="1" columns="0">
            <tileoffset x="2" y="3"/>
            <tile id="5" x="1" y="1" width="34" height="16"><image source="../sets/land.png"/></tile>
        </tileset>{}"#,
        layer(r#"name="a""#, &format!("15,{},1,0,0,0", 15 | 1 << 29)),
    );
    let mut game = game(map("", &body));
    let [plain, turned, small] = [0, 1, 2].map(|x| art_at(&mut game, "a", (x, 0)));
    assert_eq!(
        (&*plain.image, plain.pixels),
        ("sets/land.png", URect::new(1, 1, 35, 17))
    );
    assert_eq!(plain.area, Some(Rect::new(2.0, -3.0, 36.0, 13.0)));
    assert_eq!(turned.area, Some(Rect::new(2.0, -3.0, 18.0, 31.0)));
    assert_eq!(small.area, None);
}

#[test]
fn tiles_are_animated() {
    let mut game = game(map("", &layer("", "3,0,0,0,0,0")));
    for (ticks, row) in [(5, "██    "), (1, "▀▀    "), (6, "██    ")] {
        assert_eq!(game.step(ticks).screen()[0], row);
    }
}

#[test]
fn an_infinite_map_holds_only_its_chunks_however_far_apart() {
    let chunk = |at: i32| format!(r#"<chunk x="{at}" y="{at}" width="2" height="1">2,1</chunk>"#);
    let chunks = [-2_000_000, 0, 2_000_000].map(chunk).concat();
    let body = format!(
        r#"<layer name="a" width="3" height="2"><data encoding="csv">{chunks}</data></layer>"#
    );
    let mut game = game(map(r#"infinite="1""#, &body));
    assert_eq!(game.screen(), ["##▀▀  ", "      "]);
    let walls = [0, 2_000_000, 4_000_000].map(UVec2::splat);
    assert_eq!(solids(&mut game), walls);
    let map = game.actor("a");
    let tiles = map.get::<TileGrid>().unwrap();
    assert_eq!((tiles.count(), tiles.chunks_in(tiles.area()).len()), (6, 3));
}
