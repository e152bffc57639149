use bevy::prelude::*;

use crate::support::{
    assert_on_screen, game_of, go_to, is_on_screen, load_into, problems, scene_of, signal,
    variable_of, with_defaults,
};

const GAME: &str = r#"Game(
    rules: [
        (when: Start, do: Add("starts")),
        (when: Signal("gift"), once: true, do: Add("gifts")),
        (when: Signal("note"), do: Log("Seen {scene()}")),
        (when: Signal("fight"), do: [PushScene(scene: "other", as: "result"), Set("prize", "result")]),
        (when: Signal("win"), do: PopScene(4)),
        (when: Signal("anew"), do: NewGame("main")),
    ],
    ui: [(id: "log", components: [MessageLog, Layout(place: Bottom, height: Cells(3), width: Cells(20))])],
    actors: [(components: [HudText(text: "Gifts: {gifts}"), Bind(visible: "scene() != 'other'")])],
)"#;
const FILES: [(&str, &str); 3] = [
    ("game.ron", GAME),
    ("main.scene.ron", "Scene()"),
    ("other.scene.ron", "Scene()"),
];

#[test]
fn the_games_own_rules_and_ui_go_on_through_every_change_of_scene() {
    let mut game = game_of(&FILES);
    signal(signal(game.step(1), "gift"), "note");
    assert_on_screen(&mut game, "Gifts: 1");
    signal(signal(signal(&mut game, "fight").step(2), "gift"), "note");
    assert!(!is_on_screen(&mut game, "Gifts"));
    let mut game = load_into(&mut game, &with_defaults(&FILES));
    signal(&mut game, "win").step(2);
    signal(go_to(go_to(&mut game, "other"), "main"), "gift");
    for text in ["Seen main", "Seen other", "Gifts: 1"] {
        assert_on_screen(&mut game, text);
    }
    assert_eq!([game.variable("starts"), game.variable("prize")], [1, 4]);
    signal(signal(&mut game, "anew").step(2), "gift");
    assert!(is_on_screen(&mut game, "Gifts: 1") && !is_on_screen(&mut game, "Seen"));
}

#[test]
fn an_update_can_add_them_or_take_them_away() {
    let mut plain = game_of(&FILES[1..]);
    let mut game = load_into(plain.step(1), &with_defaults(&FILES));
    assert_on_screen(signal(&mut game, "gift"), "Gifts: 1");
    let game = load_into(&mut game, &with_defaults(&FILES[1..]));
    assert_eq!(
        (scene_of(&game), game.variable("gifts"), game.find("log")),
        ("main", 1, None)
    );
}

const BASE: &str = r#"Scene(
    maps: [(id: "ground", legend: {'.': ()})],
    actors: [(id: "hero", at: (0, 0), variables: {"hp": 3, "mp": 1}, components: [Motion(speed: 60), Glyph(text: "H")])],
    rules: [(name: "greet", when: Start, do: Add("base")), (when: Start, do: Add("goal.seen"))],
)"#;

#[test]
fn a_scene_extends_another_by_ids_and_names() {
    let one = r#"Scene(extends: "level.ron", maps: [(id: "ground", rows: ["...."])], actors: [
        (id: "hero", tile: (1, 0), variables: {"hp": 5}, components: [Motion(direction: (1, 0))]), (id: "goal")])"#;
    let two = r#"Scene(extends: "one", rules: [(name: "greet", when: Start, do: Add("own"))])"#;
    let mut game = game_of(&[
        ("level.ron", BASE),
        ("one.scene.ron", one),
        ("two.scene.ron", two),
    ]);
    assert_eq!(
        [
            variable_of(game.step(30), "hero", "hp"),
            variable_of(&mut game, "hero", "mp")
        ],
        [5, 1]
    );
    assert!(game.position("hero").abs_diff_eq(vec2(54.0, -8.0), 0.1));
    assert_eq!(variable_of(go_to(&mut game, "two"), "goal", "seen"), 1);
    assert_eq!([game.variable("base"), game.variable("own")], [1, 1]);
}

#[test]
fn mistakes_in_what_is_shared_are_named_once_at_their_place() {
    for (files, expected) in [
        (
            &[("main.scene.ron", r#"Scene(extends: "main")"#)][..],
            "1:16 scenes cannot extend each other in a circle",
        ),
        (
            &[("main.scene.ron", r#"Scene(extends: "mian")"#)],
            "1:16 there is no scene `mian`",
        ),
        (
            &[("main.scene.ron", r#"Scene(extends: "no.ron")"#)],
            "1:16 no.ron: there is no such file",
        ),
        (
            &[
                ("main.scene.ron", "Scene(actors: [Nope])"),
                ("b.scene.ron", r#"Scene(extends: "main")"#),
            ],
            "1:16 unknown component",
        ),
        (
            &[
                ("game.ron", GAME),
                FILES[2],
                ("main.scene.ron", r#"Scene(actors: [(id: "log")])"#),
            ],
            "1:21 `game.ron` gives every scene",
        ),
    ] {
        let found = problems(&with_defaults(files));
        assert!(
            found.len() == 1 && found[0].starts_with(expected),
            "{found:?}"
        );
    }
}

#[test]
fn their_dialogues_outlast_a_scene_and_their_locks_and_menus_trap_nobody() {
    let game_file = r#"Game(
        actors: [(id: "pet")],
        ui: [(id: "menu", enabled: false, components: [Button(text: "Pick me")])],
        rules: [
            (when: Signal("talk"), do: [Despawn("pet"), Choose("Well?", {"Yes": Add("agreed")})]),
            (when: Signal("fight"), do: [Lock, PushScene("other"), Unlock, Add("fought")]),
        ],
    )"#;
    let mut game = game_of(&[
        ("game.ron", game_file),
        (
            "main.scene.ron",
            r#"Scene(rules: [(when: Signal("ask"), do: Ask("menu"))])"#,
        ),
        (
            "other.scene.ron",
            r#"Scene(rules: [(when: Pressed("cancel"), do: PopScene)])"#,
        ),
    ]);
    go_to(signal(game.step(1), "talk"), "main").step(30);
    assert_eq!(
        (
            game.tap("confirm").step(3).variable("agreed"),
            game.find("pet")
        ),
        (1, None)
    );
    assert_eq!(
        signal(&mut game, "fight")
            .step(5)
            .tap("cancel")
            .step(5)
            .variable("fought"),
        1
    );
    assert_on_screen(signal(&mut game, "ask"), "Pick me");
    assert!(!is_on_screen(go_to(&mut game, "main"), "Pick me"));
}
