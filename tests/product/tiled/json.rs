//! Tiled's JSON, which must give what its XML does.

use glyphstage::prelude::*;

use super::{layer, map, source};
use crate::support::{problems, raster_of, variable_of};

pub(super) const MAP: &str = r#"{"type": "map", "orientation": "orthogonal", "infinite": false,
"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16, "tilesets": [{"firstgid": 1, "source": "../sets/land.tsx"}],
"layers": [
 {"type": "tilelayer", "name": "ground", "id": 1, "width": 3, "height": 2, "x": 0, "y": 0, "visible": true, "data": [1, 2, 3, 0, 2147483649, 2]},
 {"type": "group", "offsetx": 2, "layers": [{"type": "objectgroup", "objects": [
  {"id": 7, "name": "pit", "x": 4, "y": 4, "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 0}, {"x": 0, "y": 9.5}],
   "properties": [{"name": "collision", "type": "bool", "value": true}, {"name": "deep", "type": "int", "value": 3}]}
 ]}]}
]}"#;

#[test]
fn a_map_in_json_is_the_same_game_as_in_xml() {
    let objects = r#"<group offsetx="2"><objectgroup><object id="7" name="pit" x="4" y="4"><polygon points="0,0 9,0 0,9.5"/>
        <properties><property name="collision" type="bool" value="true"/><property name="deep" type="int" value="3"/></properties>
    </object></objectgroup></group>"#;
    let xml = map(
        "",
        &(layer(r#"name="ground" id="1""#, "1,2,3,0,2147483649,2") + objects),
    );
    let saved_elsewhere = format!("\u{feff}\r\n{}", MAP.replace('\n', "\r\n"));
    let [xml, json, elsewhere] = [xml, MAP.to_owned(), saved_elsewhere].map(|text| {
        let mut game = Harness::new(&source(text, &[]), ()).unwrap();
        assert_eq!(variable_of(game.step(1), "pit", "deep"), 3);
        (game.hash(), raster_of(&mut game))
    });
    assert!(xml == json && json == elsewhere);
}

#[test]
fn tilesets_and_templates_can_be_json_too() {
    let tileset = r#"{"type": "tileset", "name": "land", "tilewidth": 16, "tileheight": 16, "margin": 1, "spacing": 2, "image": "land.png",
        "tiles": [{"id": 1, "type": "rock", "properties": [{"name": "weight", "type": "int", "value": 9}]}]}"#;
    let template = r#"{"type": "template", "tileset": {"firstgid": 1, "source": "land.tsj"}, "object": {"gid": 2, "name": "rock"}}"#;
    let body = r#"<objectgroup><object template="../sets/rock.tj" x="0" y="16"/></objectgroup>"#;
    let mut game = Harness::new(
        &source(
            map("", body),
            &[("sets/land.tsj", tileset), ("sets/rock.tj", template)],
        ),
        (),
    )
    .unwrap();
    assert_eq!(
        (
            variable_of(&mut game, "rock", "weight"),
            game.position("rock").x
        ),
        (9, 8.0)
    );
}

#[test]
fn a_fault_in_json_is_reported_at_its_place() {
    for (from, to, expected) in [
        (
            r#""tilewidth": 16"#,
            r#""tilewidth": -1"#,
            "2:39 `tilewidth` must be a whole number from 1 to 4096",
        ),
        (
            "2147483649, 2]",
            "2147483649]",
            "4:117 6 tiles are needed, but there are 5",
        ),
        ("tilelayer", "tiles", "4:2 a layer's `type` must be"),
        (r#""id": 7,"#, r#""id": 7"#, "6:12 this is not valid JSON"),
    ] {
        let found = problems(&source(MAP.replace(from, to), &[]));
        assert!(found[0].starts_with(expected), "{expected}: {found:?}");
    }
    let deep = MAP.replacen(
        r#""layers": ["#,
        &format!(
            r#""layers": [{}{},"#,
            r#"{"type": "group", "layers": ["#.repeat(9000),
            "]}".repeat(9000)
        ),
        1,
    );
    assert!(problems(&source(deep, &[]))[0].ends_with("the nesting is deeper than 64"));
}
