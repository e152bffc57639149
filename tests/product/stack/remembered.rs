use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::{game_of, load_into, scene_of, signal, tagged, variable_of, with_defaults};

const FLOOR: &str = r##"Scene(
    remember: "depth",
    maps: [(legend: {'.': (), '#': (collision: Solid)}, rows: ["....."])],
    actors: [
        (id: "hero", tile: (0, 0), components: [Persistent, Character(speed: 96), GridWalker], children: [(id: "pack")]),
        (id: "stairs", tile: (4, 0), rules: [(when: StepOn("#player"), do: Add("stepped"))]),
        (id: "urn", tile: (2, 0)),
    ],
    rules: [
        (when: Start, do: Add("starts")),
        (when: Signal("mess"), do: [Despawn("urn"), SetTile(Tile(1, 0), '#'), Spawn(prefab: "bat", at: Tile(3, 0))]),
        (when: Signal("down"), do: [Add("depth"), Add("hero.trips"), GoTo("main")]),
        (when: Signal("up"), do: [Subtract("depth"), Add("hero.trips"), GoTo("main", "stairs")]),
        (when: Signal("look"), do: Set("tile", "tile_at(tile(1, 0))")),
        (when: Signal("anew"), do: NewGame("main")),
    ],
)"##;
const FILES: [(&str, &str); 2] = [
    ("main.scene.ron", FLOOR),
    ("bat.prefab.ron", r#"Prefab(tags: ["bat"])"#),
];

fn is_messy(game: &mut Harness) -> [bool; 3] {
    let is_walled = signal(game, "look").value("tile").as_text() == Some("#");
    [
        game.find("urn").is_none(),
        is_walled,
        tagged(game, "bat").len() == 1,
    ]
}

#[test]
fn each_floor_is_as_it_was_left_and_the_hero_is_as_he_is_now() {
    for saves in [false, true] {
        let mut game = game_of(&FILES);
        signal(signal(game.step(1), "mess"), "down").step(2);
        assert_eq!(is_messy(&mut game), [false; 3]);
        if saves {
            game = load_into(&mut game, &with_defaults(&FILES));
        }
        signal(&mut game, "up").step(5);
        assert_eq!(is_messy(&mut game), [true; 3]);
        assert_eq!(
            (
                game.position("hero"),
                variable_of(&mut game, "hero", "trips")
            ),
            (vec2(72.0, -8.0), 2)
        );
        assert_eq!([game.variable("starts"), game.variable("stepped")], [2, 0]);
        assert_eq!(game.position("pack"), game.position("hero"));

        signal(&mut game, "down").step(2);
        assert_eq!(
            (game.position("hero"), game.variable("starts")),
            (vec2(8.0, -8.0), 2)
        );
        assert!(game.hold("move", Vec2::X).step(30).position("hero").x > 20.0);
        assert_eq!(scene_of(signal(&mut game, "anew").step(2)), "main");
        assert_eq!(is_messy(&mut game), [false; 3]);
    }
}

#[test]
fn an_update_reaches_a_remembered_floor() {
    let mut game = game_of(&FILES);
    signal(signal(game.step(1), "mess"), "down").step(2);
    let newer = FLOOR.replace(r#"(id: "urn""#, r#"(id: "well"), (id: "urn""#);
    let mut game = load_into(
        &mut game,
        &with_defaults(&[("main.scene.ron", &newer), FILES[1]]),
    );
    assert_eq!(is_messy(signal(&mut game, "up").step(2)), [true; 3]);
    assert!(game.find("well").is_some());
}

#[test]
fn a_player_who_does_not_persist_is_remembered_with_the_scene() {
    let room = r#"Scene(remember: true, actors: [(id: "hero", components: [Character(speed: 60)])],
        rules: [(when: Signal("go"), do: GoTo("yard"))])"#;
    let yard = r#"Scene(rules: [(when: Signal("go"), do: GoTo("main"))])"#;
    let mut game = game_of(&[("main.scene.ron", room), ("yard.scene.ron", yard)]);
    signal(game.hold("move", Vec2::X).step(30).release("move"), "go");
    let place = game.position("hero");
    assert!(game.step(2).find("hero").is_none());
    assert_eq!(signal(&mut game, "go").step(2).position("hero"), place);
}

const TRIP: [(&str, &str); 3] = [
    (
        "main.scene.ron",
        r#"Scene(rules: [(when: Signal("in"), do: PushScene("cellar")), (when: Signal("again"), do: Restart)])"#,
    ),
    (
        "cellar.scene.ron",
        r#"Scene(remember: true, actors: [(id: "hero", components: [Persistent]), (id: "chest")], rules: [
            (when: Signal("out"), do: [Add("keys"), Despawn("chest"), Spawn(prefab: "bat", at: At(0, 0)), PopScene]),
        ])"#,
    ),
    FILES[1],
];

fn after_a_trip() -> Harness {
    let mut game = game_of(&TRIP);
    signal(signal(game.step(1), "in").step(2), "out").step(2);
    game
}

#[test]
fn a_pushed_scene_is_remembered_with_a_hero_and_a_restart_takes_that_back_too() {
    let mut game = after_a_trip();
    signal(&mut game, "in").step(2);
    assert!(game.find("hero").is_some() && game.find("chest").is_none());

    let mut game = after_a_trip();
    signal(signal(&mut game, "again").step(2), "in").step(2);
    assert!(game.variable("keys") == 0 && game.find("chest").is_some());
}

#[test]
fn a_save_needs_the_prefabs_of_a_remembered_scene() {
    let text = Saves::export(after_a_trip().world_mut()).unwrap();
    let cellar = TRIP[1].1.replace("\"bat\"", "\"owl\"");
    let mut newer = game_of(&[
        TRIP[0],
        ("cellar.scene.ron", &cellar),
        ("owl.prefab.ron", "Prefab()"),
    ]);
    assert!(
        Saves::import(newer.world_mut(), text)
            .unwrap_err()
            .contains(r#"prefab "bat""#)
    );
}
