//! Properties as variables, the project's classes, and who an object is to a save.

use glyphstage::core::Value;
use glyphstage::prelude::*;

use super::{TILESET, is_wall, layer, map, source, warnings};
use crate::support::{load_into, signal, tagged};

fn properties(all: &[(&str, &str, &str)]) -> String {
    let each = all.iter().map(|(name, kind, value)| {
        format!(r#"<property name="{name}" type="{kind}" value="{value}"/>"#)
    });
    format!(
        "<properties>{}</properties>",
        each.collect::<Vec<_>>().concat()
    )
}

#[test]
fn properties_reach_rules() {
    let ground = layer(r#"name="ground""#, "1,2,1,1,1,1").replace(
        "<data",
        &(properties(&[("slope", "float", "0.5")]) + "<data"),
    );
    let body = format!(
        r#"{}{ground}<objectgroup name="things">{}<object id="1" name="lever">{}</object><object id="2" class="gate">{}</object></objectgroup>"#,
        properties(&[("music", "string", "Café")]),
        properties(&[("is_dark", "bool", "true")]),
        properties(&[("opens", "object", "2")]),
        properties(&[("bars", "int", "4")]),
    );
    let scene = r#"Scene(tiled: "maps/a.tmx", rules: [(when: Start, do: [
        Set("seen", "[level.music, ground.slope, things.is_dark, actor(lever.opens).bars, tile_property(tile(1, 0), 'grip')]"),
        Despawn("lever.opens"),
    ])])"#;
    let tileset = TILESET.replace(
        r#"<property name="glyph""#,
        r#"<property name="grip" type="int" value="7"/><property name="glyph""#,
    );
    let mut game = Harness::new(
        &source(
            map("", &body),
            &[("main.scene.ron", scene), ("sets/land.tsx", &tileset)],
        ),
        (),
    )
    .unwrap();
    assert_eq!(tagged(&game, "gate").len(), 1);
    assert_eq!(
        game.step(2).value("seen").to_string(),
        "['Café', 0.5, 1, 4, 7]"
    );
    assert_eq!(tagged(&game, "gate"), []);
}

#[test]
fn a_scenes_own_id_wins_over_one_that_is_made_up() {
    let scene = r#"Scene(tiled: "maps/a.tmx", actors: [(id: "level", at: (5, 5))])"#;
    let mut game = Harness::new(
        &source(
            map("", &properties(&[("a", "int", "1")])),
            &[("main.scene.ron", scene)],
        ),
        (),
    )
    .unwrap();
    assert_eq!(game.position("level").x, 5.0);
}

#[test]
fn a_class_has_the_defaults_of_its_project() {
    let project = r#"{"propertyTypes": [
        {"name": "Fence", "type": "class", "members": [{"name": "collision", "type": "string", "value": "solid"},
            {"name": "cost", "type": "class", "propertyType": "Cost", "value": {"wood": 5}}]},
        {"name": "Cost", "type": "class", "members": [{"name": "wood", "type": "int", "value": 1}, {"name": "nails", "type": "int", "value": 8}]}
    ]}"#;
    let tmx = map(
        "",
        r#"<objectgroup><object name="fence" type="Fence" width="16" height="16"/></objectgroup>"#,
    );
    let mut game = Harness::new(
        &source(tmx.clone(), &[("tools/farm.tiled-project", project)]),
        (),
    )
    .unwrap();
    assert!(is_wall(&mut game, (8.0, -8.0)));
    let cost = game
        .actor("fence")
        .get::<ActorVariables>()
        .unwrap()
        .value("cost")
        .clone();
    assert_eq!(cost, Value::record([("nails", 8), ("wood", 5)]));

    let endless = project.replace(r#""propertyType": "Cost""#, r#""propertyType": "Fence""#);
    assert!(
        warnings(&Harness::new(&source(tmx, &[("farm.tiled-project", &endless)]), ()).unwrap())[0]
            .contains("the class `Fence` holds itself")
    );
}

#[test]
fn a_save_knows_an_object_by_its_number_wherever_it_moves() {
    let version = |objects: &[(u32, u32)]| {
        let coins = objects
            .iter()
            .map(|(id, x)| format!(r#"<object id="{id}" class="coin" x="{x}"/>"#));
        let prefab =
            r#"Prefab(rules: [(when: Signal("take"), if: "self.x == 10", do: Despawn("self"))])"#;
        source(
            map(
                "",
                &format!(
                    "<objectgroup>{}</objectgroup>",
                    coins.collect::<Vec<_>>().concat()
                ),
            ),
            &[("coin.prefab.ron", prefab)],
        )
    };
    let mut game = Harness::new(&version(&[(1, 10), (2, 20)]), ()).unwrap();
    signal(game.step(1), "take").step(1);
    for (newer, expected) in [
        (&[(1, 20), (2, 10)][..], &[10.0][..]),
        (&[(3, 10), (2, 20)], &[10.0, 20.0]),
    ] {
        let loaded = load_into(&mut game, &version(newer));
        let left = tagged(&loaded, "coin").into_iter().map(|coin| {
            loaded
                .world()
                .get::<bevy::prelude::Transform>(coin)
                .unwrap()
                .translation
                .x
        });
        let mut left: Vec<_> = left.collect();
        left.sort_by(f32::total_cmp);
        assert_eq!(left, expected);
    }
}
