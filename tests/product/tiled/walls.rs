//! What is solid.

use bevy::prelude::*;

use super::{game, is_wall, layer, map, playing, source, warnings};
use crate::support::{problems, save_and_load};

const WALKER: &str = r#"(id: "hero", tile: (0, 0), components: [GridWalker, Character])"#;

/// Tile 9 has these collision shapes.
fn shaped(shapes: &str) -> String {
    format!(
        r#"<tileset firstgid="9" tilewidth="16" tileheight="16"><image source="../sets/land.png"/><tile id="0"><objectgroup>{shapes}</objectgroup></tile></tileset>"#
    )
}

#[test]
fn a_layer_a_group_or_a_class_that_is_named_collision_is_solid() {
    let object = |class| format!(r#"<object class="{class}" x="16" width="16" height="16"/>"#);
    for body in [
        layer(r#"name="Collision" visible="0""#, "0,1,0,0,0,0"),
        layer(r#"class="COLLISIONS""#, "0,1,0,0,0,0"),
        format!(
            r#"<group name="collisions">{}</group>"#,
            layer("", "0,1,0,0,0,0")
        ),
        format!(
            r#"<objectgroup name="Collisions">{}</objectgroup>"#,
            object("")
        ),
        format!("<objectgroup>{}</objectgroup>", object("collision")),
    ] {
        let mut game = game(map("", &body));
        assert_eq!(
            [
                is_wall(&mut game, (24.0, -8.0)),
                is_wall(&mut game, (8.0, -8.0))
            ],
            [true, false],
            "{body}"
        );
    }
    let opted_out = layer(r#"name="collision""#, "1,1,1,1,1,1").replace(
        "<data",
        r#"<properties><property name="collision" value="none"/></properties><data"#,
    );
    assert!(!is_wall(&mut game(map("", &opted_out)), (24.0, -8.0)));
}

#[test]
fn solid_names_others_and_a_map_with_no_walls_is_warned_of() {
    let tmx = || {
        map(
            "",
            &(layer(r#"name="Ground""#, "1,1,1,1,1,1") + &layer(r#"name="Walls""#, "0,0,1,0,0,0")),
        )
    };
    let scene = |solid| {
        format!(r#"Scene(tiled: (file: "maps/a.tmx", solid: [{solid}]), actors: [{WALKER}])"#)
    };
    let mut game = playing(tmx(), &scene(r#""walls""#));
    assert_eq!(
        game.hold("move", Vec2::X).step(90).position("hero"),
        vec2(24.0, -8.0)
    );
    assert_eq!(warnings(&game), [""; 0]);

    let warning = warnings(&playing(tmx(), &scene(""))).concat();
    assert!(
        warning.contains("gets no walls from `maps/a.tmx`")
            && warning.ends_with("`Ground`, `Walls`, `chest`"),
        "{warning}"
    );
    let found = problems(&source(tmx(), &[("main.scene.ron", &scene(r#""Wals""#))]));
    assert!(
        found[0].starts_with("1:43") && found[0].ends_with("did you mean `Walls`?"),
        "{found:?}"
    );
}

#[test]
fn a_tiles_own_shapes_are_solid_and_flip_with_it() {
    let hook =
        shaped(r#"<object x="0" y="0"><polygon points="0,0 16,0 16,4 4,4 4,16 0,16"/></object>"#);
    let (top, left, bottom, right) = ((8.0, -2.0), (2.0, -8.0), (8.0, -14.0), (14.0, -8.0));
    for (flags, walls) in [
        (0, [true, true, false, false]),
        (0b100, [true, false, false, true]),
        (0b010, [false, true, true, false]),
        (0b111, [false, false, true, true]),
    ] {
        let gid = 9_u32 | flags << 29;
        let on_layer = layer("", &format!("{gid},0,0,0,0,0"));
        let as_object = format!(r#"<objectgroup><object gid="{gid}" y="16"/></objectgroup>"#);
        for body in [on_layer, as_object] {
            let mut game = game(map("", &(hook.clone() + &body)));
            assert_eq!(
                [top, left, bottom, right].map(|at| is_wall(&mut game, at)),
                walls,
                "{body}"
            );
            assert!(!is_wall(&mut game, (8.0, -8.0)));
        }
    }
}

#[test]
fn a_shape_that_leaves_its_cell_stops_a_body_and_its_contacts_survive_a_load() {
    let body = shaped(
        r#"<object x="0" y="0" width="2" height="2"/><object x="-20" y="0" width="4" height="16"/>"#,
    ) + &layer("", "0,0,9,0,0,0");
    let ball = r#"(id: "ball", at: (-40, -8), components: [Motion(direction: (1, 0), speed: 300), Collider(shape: Circle(radius: 2), response: Solid), CollisionBody],
        rules: [(when: Enter("any"), do: Add("bumps", 1))])"#;
    let mut game = playing(
        map("", &body),
        &format!(r#"Scene(tiled: "maps/a.tmx", actors: [{ball}])"#),
    );
    assert!((game.step(30).position("ball").x - 10.0).abs() < 0.01);
    save_and_load(&mut game);
    assert_eq!(game.step(5).variable("bumps"), 1);
}

#[test]
fn ellipses_polylines_and_turned_outlines_collide() {
    let mut game = game(map(
        "",
        r#"<objectgroup name="collision">
        <object x="0" y="0" width="40" height="10"><ellipse/></object>
        <object x="0" y="20"><polyline points="0,0 20,0 20,20"/></object>
        <object x="100" y="0" rotation="90"><polygon points="0,0 30,0 30,30 20,30 20,10 0,10"/></object>
    </objectgroup>"#,
    ));
    for (point, expected) in [
        ((38.0, -5.0), true),
        ((38.0, -1.0), false),
        ((20.0, -30.0), true),
        ((15.0, -25.0), false),
        ((75.0, -25.0), true),
        ((95.0, -5.0), true),
        ((75.0, -5.0), false),
    ] {
        assert_eq!(is_wall(&mut game, point), expected, "{point:?}");
    }
}
