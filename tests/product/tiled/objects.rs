//! Objects, templates and prefabs.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::{TiledObject, TiledProperties};

use super::{game, layer, map, source, warnings};
use crate::support::{assert_near, problems};

#[test]
fn an_object_is_an_actor_at_its_centre() {
    let body = r#"<objectgroup offsetx="100">
        <properties><property name="collision" value="trigger"/></properties>
        <object id="1" name="box" x="10" y="20" width="30" height="10" rotation="90">
            <properties><property name="loot" type="class"><properties>
                <property name="gold" type="int" value="3"/>
            </properties></property></properties>
        </object>
        <object id="2" name="box" x="0" y="0" width="8" height="8"><ellipse/></object>
        <object id="3" name="tile" gid="2147483649" x="0" y="32" width="32" height="16"/>
        <object id="4" name="path" class="road" x="1" y="2"><polyline points="0,0 5,6"/></object>
    </objectgroup>"#;
    let mut game = game(map("", body));
    assert_near(game.position("box"), (105.0, -35.0));
    assert_near(game.position("tile"), (116.0, -24.0));
    let turned = game.actor("box");
    assert_near(
        (turned.get::<Transform>().unwrap().rotation * Vec3::X).xy(),
        (0.0, -1.0),
    );
    assert_eq!(turned.get(), Some(&Collider::rectangle(30.0, 10.0)));
    assert_eq!(turned.get::<TiledProperties>().unwrap()["loot.gold"], "3");
    assert_eq!(game.actor("box#2").get(), Some(&Collider::circle(4.0)));
    let art = game.actor("tile").get::<Renderable>().unwrap().clone();
    assert_eq!((art.size, art.flip_x), (Some(vec2(32.0, 16.0)), true));
    let path = game.actor("path").get::<TiledObject>().unwrap().clone();
    assert_eq!(
        (&*path.class, path.points),
        ("road", vec![Vec2::ZERO, vec2(5.0, -6.0)])
    );
    assert!(game.actor("path").contains::<Collider>());
    assert_eq!(warnings(&game), [""; 0]);
}

#[test]
fn a_class_names_a_prefab_whether_it_is_the_objects_its_templates_or_its_tiles() {
    let body = r#"<objectgroup>
        <object name="a" type="chest" x="4" y="8"/>
        <object name="b" template="../sets/chest.tx" x="20" y="8"/>
        <object template="../sets/chest.tx" class="rock" x="20" y="24"/>
        <object type="chest" visible="0" x="28" y="8"/>
        <object name="c" gid="3" x="28" y="16"/>
        <object name="d" type="rock" x="4" y="24"/>
    </objectgroup>"#;
    let prefab = r#"Prefab(components: [Glyph(text: "C")], children: [(at: (8, -16), components: [Glyph(text: "c")])])"#;
    let more = [
        ("things/chest.prefab.ron", prefab),
        (
            "sets/chest.tx",
            r#"<template><object type="chest"/></template>"#,
        ),
    ];
    let tmx = map("", &(layer("", "0,0,0,0,0,0") + body));
    let mut game = Harness::new(&source(tmx, &more), ()).unwrap();
    assert_eq!(game.screen(), ["C C C ", " c c c"]);
    assert!(game.actor("c").contains::<SpriteAnimation>());

    let named = [("a.prefab.ron", r#"Prefab(children: [(id: "lid")])"#)];
    let refusal = "1:24 a prefab can be used many times, so it has no IDs";
    assert_eq!(problems(&source(map("", ""), &named)), [refusal]);
}

#[test]
fn layers_and_objects_cover_each_other_in_tileds_order() {
    let body = format!(
        r#"{}<objectgroup><object x="0" y="0" width="48" height="16"><text>abcdef</text></object></objectgroup>{}"#,
        layer("", "2,2,2,2,2,2"),
        layer("", "0,2,0,0,0,0"),
    );
    assert_eq!(game(map("", &body)).screen(), ["ab##ef", "######"]);
}

#[test]
fn a_scene_adds_its_own_actors_to_the_map() {
    let scene = r#"Scene(tiled: "maps/a.tmx", camera: (bounds: Map("ground")), actors: [
        (id: "hero", tile: (0, 1), components: [GridWalker, Character]),
    ])"#;
    let tmx = map("", &layer(r#"name="ground""#, "1,1,1,1,1,2"));
    let mut game = Harness::new(&source(tmx, &[("main.scene.ron", scene)]), ()).unwrap();
    assert_eq!(game.hold("move", Vec2::X).step(60).screen()[1], "▀▀▀@##");
}

#[test]
fn a_tall_tile_sorts_with_the_objects_beneath_its_layer() {
    let tall = r#"<properties><property name="tall" value="true"/></properties>"#;
    let body = format!(
        r#"<tileset firstgid="9" tilewidth="16" tileheight="32"><tile id="0">{tall}<image source="../sets/land.png"/></tile></tileset>
        <objectgroup>{tall}<object y="16" width="16" height="16"><text>ab</text></object></objectgroup>{}"#,
        layer(r#"name="trees""#, "9,0,0,0,0,0"),
    );
    let mut game = game(map("", &body));
    let depth = game
        .actor("trees")
        .get::<Transform>()
        .unwrap()
        .translation
        .z;
    assert_eq!(depth, 0.0);
}
