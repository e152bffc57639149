//! Every value that is written arrives.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage::prelude::*;
use serde::Deserialize;

use crate::support::{assert_near, game_of, problems, with_defaults};

#[derive(Reflect, Debug, Default, PartialEq)]
#[reflect(Default)]
struct Item {
    name: String,
    count: u32,
}

/// It has no reflected default.
#[derive(Reflect, Debug, PartialEq)]
struct Lock {
    strength: u8,
    word: Option<String>,
}

#[derive(Reflect, Debug, Default, PartialEq)]
enum Trap {
    #[default]
    None,
    Dart {
        damage: u32,
        poison: bool,
    },
    Mimic(Item),
}

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component, Default)]
struct Chest {
    loot: Vec<Item>,
    by_name: BTreeMap<String, Item>,
    lock: Lock,
    spares: Vec<Lock>,
    trap: Trap,
    lid: Option<Item>,
    charges: [u8; 2],
}

impl Default for Chest {
    fn default() -> Self {
        Self {
            loot: vec![item("dust", 1), item("dust", 2), item("dust", 3)],
            by_name: default(),
            lock: Lock {
                strength: 7,
                word: None,
            },
            spares: default(),
            trap: default(),
            lid: None,
            charges: [0; 2],
        }
    }
}

fn item(name: &str, count: u32) -> Item {
    let name = name.to_owned();
    Item { name, count }
}

fn scene(component: &str) -> String {
    format!(r#"Scene(actors: [(id: "it", components: [{component}])])"#)
}

#[test]
fn a_nested_value_that_leaves_fields_out_takes_their_defaults() {
    let mut game = Harness::from_scene(&scene(
        r#"Chest(
            loot: [(name: "gold", count: 9), (name: "sword")],
            by_name: {"a": Item(count: 2)},
            lock: (word: "friend"),
            spares: [(strength: 1)],
            trap: Mimic(name: "teeth"),
            lid: Some((count: 4)),
            charges: (1, 2),
        )"#,
    ))
    .unwrap();
    let expected = Chest {
        loot: vec![item("gold", 9), item("sword", 0)],
        by_name: [("a".into(), item("", 2))].into(),
        lock: Lock {
            strength: 7,
            word: Some("friend".into()),
        },
        spares: vec![Lock {
            strength: 1,
            word: None,
        }],
        trap: Trap::Mimic(item("teeth", 0)),
        lid: Some(item("", 4)),
        charges: [1, 2],
    };
    assert_eq!(game.actor("it").get(), Some(&expected));
}

#[test]
fn a_nested_value_that_cannot_be_completed_is_an_error_at_its_place() {
    for (component, expected) in [
        (
            "Chest(trap: Dart(damage: 3))",
            "1:52 `Dart` needs its `poison`",
        ),
        (
            r#"Chest(spares: [(word: "a")])"#,
            "1:55 `Lock` needs its `strength`",
        ),
        (
            "Chest(loot: [(cuont: 1)])",
            "1:54 unknown field `cuont`; did you mean `count`?",
        ),
        (
            "Chest(lock: (strength: 256))",
            "1:63 expected a whole number from 0 to 255",
        ),
        (
            "Chest(charges: (1, 2, 3))",
            "1:55 expected 2 values in round brackets",
        ),
        ("Chest(trap: 3)", "1:52 expected one of: None, Dart, Mimic"),
    ] {
        let problems = problems(&GameSource::from_scene(&scene(component)));
        assert!(
            problems.len() == 1 && problems[0].starts_with(expected),
            "{problems:?}"
        );
    }
}

#[test]
fn a_prefabs_override_merges_a_games_own_component_at_any_depth() {
    let mut game = game_of(&[
        (
            "p.prefab.ron",
            r#"Prefab(components: [Chest(trap: Dart(damage: 3, poison: true), by_name: {"a": (name: "x")})])"#,
        ),
        (
            "main.scene.ron",
            r#"Scene(actors: [(id: "it", prefab: "p", components: [Chest(trap: (damage: 5), by_name: {"a": (count: 2), "b": ()})])])"#,
        ),
    ]);
    let actor = game.actor("it");
    let chest = actor.get::<Chest>().unwrap();
    assert_eq!(
        chest.trap,
        Trap::Dart {
            damage: 5,
            poison: true
        }
    );
    assert_eq!(
        chest.by_name,
        [("a".into(), item("x", 2)), ("b".into(), item("", 0))].into()
    );
}

#[derive(Component, Reflect, Deserialize, Debug, Default, PartialEq)]
#[reflect(Component, Default, Deserialize)]
#[serde(default)]
struct Lenient {
    #[serde(alias = "hp")]
    health: u8,
}

#[test]
fn a_field_that_serde_would_pass_over_is_an_error() {
    let mut game = Harness::from_scene(&scene("Lenient(hp: 3)")).unwrap();
    assert_eq!(game.actor("it").get(), Some(&Lenient { health: 3 }));
    assert_eq!(
        problems(&GameSource::from_scene(&scene("Lenient(helth: 3)"))),
        ["1:48 unknown field `helth`; did you mean `health`?"]
    );
}

#[test]
fn rare_but_valid_ron_means_what_the_plain_form_does() {
    let prefab = "Prefab(components: [Motion(direction: (1, 0), speed: 60)]) // the end";
    for written in [
        "Motion /* faster */ (speed: 120)",
        "r#Motion(r#speed: 1.2e2)",
        "Motion(speed: 0x78, direction: Vec2(+1., .0),)",
    ] {
        let scene =
            format!(r#"Scene(actors: [(id: Some("h"), prefab: "p", components: [{written}])])"#);
        let mut game = game_of(&[("p.prefab.ron", prefab), ("main.scene.ron", &scene)]);
        assert_near(game.step(120).position("h"), (240.0, 0.0));
    }
    let mut game = Harness::from_scene(&scene("Layout(max: Some((10, 2)))")).unwrap();
    assert_eq!(
        game.actor("it").get::<ui::Layout>().unwrap().max,
        Some((10, 2).into())
    );
}

#[test]
fn whatever_is_written_twice_is_an_error_that_names_it() {
    for (scene, expected) in [
        (
            "Scene(actors: [Motion(speed: 1, speed: 2)])",
            "1:33 the field `speed` is written twice",
        ),
        (
            "Scene(actors: [], actors: [])",
            "1:19 the field `actors` is written twice",
        ),
        (
            r#"Scene(actors: [(variables: {"hp": 1, "hp": 2})])"#,
            r#"1:38 the key "hp" is written twice"#,
        ),
        (
            r#"Scene(rules: [(when: Start, do: Choose("?", {"a": [], "a": []}))])"#,
            r#"1:55 the key "a" is written twice"#,
        ),
    ] {
        assert_eq!(
            problems(&with_defaults(&[("main.scene.ron", scene)])),
            [expected]
        );
    }
}
