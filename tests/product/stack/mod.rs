//! Scenes that are suspended, remembered or extended, and what belongs to the whole game.

mod remembered;
mod shared;

use bevy::prelude::*;
use glyphstage::audio::Music;
use glyphstage::core::Value;
use glyphstage::prelude::*;

use crate::support::{
    assert_on_screen, game_of, is_on_screen, load_into, save_and_load, scene_of, signal, tagged,
    variable_of, with_defaults,
};

const FIELD: &str = r#"Scene(
    actors: [
        (id: "hero", variables: {"hp": 9}, components: [Persistent, Character(speed: 60)]),
        (id: "clock", rules: [(when: Every(0.5), do: Add("self.beats"))]),
        HudText(text: "In the field"),
    ],
    rules: [
        (when: Start, do: [Add("starts"), Spawn(prefab: "bat", at: At(50, 0))]),
        (when: Signal("nap"), do: [Wait(1), Add("woken")]),
        (when: Signal("fight"), do: [PushScene(scene: "battle", as: "result"), Add("results", "[result]")]),
        (when: Signal("shop"), do: [PushScene(scene: "shop", as: "result"), Add("results", "[result]")]),
        (when: Signal("keep"), do: Checkpoint),
        (when: Signal("undo"), do: Undo),
        (when: Signal("again"), do: Restart),
    ],
)"#;

const BATTLE: &str = r#"Scene(
    actors: [(id: "hero", variables: {"hp": 1}), HudText(text: "In battle")],
    rules: [
        (when: Signal("win"), do: [Add("gold", 5), PopScene("'won'")]),
        (when: Signal("shop"), do: [PushScene(scene: "shop", as: "result"), Set("bought", "result")]),
        (when: Signal("die"), do: NewGame("main")),
        (when: Signal("keep"), do: Checkpoint),
        (when: Signal("undo"), do: Undo),
    ],
)"#;

const FILES: [(&str, &str); 5] = [
    ("game.ron", r#"Game(variables: {"results": []})"#),
    ("main.scene.ron", FIELD),
    ("battle.scene.ron", BATTLE),
    (
        "shop.scene.ron",
        r#"Scene(rules: [(when: Signal("leave"), do: PopScene(7, Fade))])"#,
    ),
    ("bat.prefab.ron", r#"Prefab(tags: ["bat"])"#),
];

fn in_battle() -> Harness {
    let mut game = game_of(&FILES);
    game.hold("move", Vec2::X).step(40).release("move");
    signal(signal(&mut game, "nap"), "fight").step(100);
    game
}

#[test]
fn a_pop_comes_back_to_the_scene_as_it_was_with_a_result() {
    let mut game = game_of(&FILES);
    game.expect_fault("sound")
        .world_mut()
        .resource_mut::<Music>()
        .play("field.ogg");
    game.hold("move", Vec2::X).step(40).release("move");
    signal(signal(&mut game, "nap"), "fight");
    let (place, music) = (
        game.position("hero"),
        game.world().resource::<Music>().clone(),
    );
    game.step(100)
        .world_mut()
        .resource_mut::<Music>()
        .play("battle.ogg");
    assert_eq!((scene_of(&game), tagged(&game, "bat").len()), ("battle", 0));
    assert_eq!(
        (game.variable("woken"), variable_of(&mut game, "hero", "hp")),
        (0, 1)
    );
    assert!(!is_on_screen(&mut game, "In the field"));

    signal(&mut game, "win").step(1);
    assert_on_screen(&mut game, "In the field");
    assert_eq!(
        (game.position("hero"), variable_of(&mut game, "hero", "hp")),
        (place, 9)
    );
    assert_eq!(
        (
            tagged(&game, "bat").len(),
            variable_of(&mut game, "clock", "beats")
        ),
        (1, 1)
    );
    assert_eq!(game.value("results"), &Value::list(["won"]));
    assert_eq!([game.variable("gold"), game.variable("starts")], [5, 1]);
    assert_eq!(game.world().resource::<Music>(), &music);
    assert_eq!(
        [
            game.step(55).variable("woken"),
            game.step(5).variable("woken")
        ],
        [0, 1]
    );
}

#[test]
fn two_pushes_in_one_tick_take_turns_and_each_rule_gets_its_own_result() {
    let mut game = game_of(&FILES);
    game.step(1).world_mut().trigger(Signal::new("fight"));
    assert_eq!(scene_of(signal(&mut game, "shop").step(5)), "battle");
    assert_eq!(scene_of(signal(&mut game, "win").step(5)), "shop");
    assert_eq!(scene_of(signal(&mut game, "leave").step(40)), "main");
    assert_eq!(game.value("results").to_string(), "['won', 7]");
}

#[test]
fn a_save_at_any_depth_plays_on_to_the_same_hash() {
    let steps = ["shop", "leave", "win"];
    let hash = |saves_before: usize| {
        let mut game = in_battle();
        for (index, name) in steps.into_iter().enumerate() {
            if index == saves_before {
                game = load_into(&mut game, &with_defaults(&FILES));
            }
            signal(&mut game, name).step(40);
        }
        assert_eq!(
            (game.variable("bought"), game.value("results").to_string()),
            (7, "['won']".into())
        );
        game.hash()
    };
    assert_eq!([hash(0), hash(1), hash(2)], [hash(9); 3]);
}

#[test]
fn an_update_reaches_a_suspended_scene_and_a_save_needs_it() {
    let newer = FIELD
        .replace("In the field", "In the meadow")
        .replace("actors: [", r#"actors: [(id: "well"),"#);
    let game_file = r#"Game(variables: {"results": []}, start: "meadow", renamed: (scenes: {"main": "meadow"}))"#;
    let battle = BATTLE.replace(r#""main""#, r#""meadow""#);
    let mut files = [
        ("game.ron", game_file),
        ("meadow.scene.ron", &newer),
        ("battle.scene.ron", &battle),
        FILES[3],
        FILES[4],
    ];
    let mut game = load_into(&mut in_battle(), &with_defaults(&files));
    assert_eq!(scene_of(signal(&mut game, "win").step(1)), "meadow");
    assert_on_screen(&mut game, "In the meadow");
    assert!(game.find("well").is_some() && game.position("hero").x > 30.0);
    assert_eq!(game.value("results"), &Value::list(["won"]));

    files[0].1 = r#"Game(variables: {"results": []}, start: "meadow")"#;
    let text = Saves::export(in_battle().world_mut()).unwrap();
    let refusal = Saves::import(game_of(&files).world_mut(), text).unwrap_err();
    assert!(refusal.contains(r#"scene "main""#), "{refusal}");
}

#[test]
fn undo_crosses_a_push_and_a_pop_and_restart_finds_the_start_after_one() {
    let mut game = in_battle();
    signal(signal(&mut game, "keep"), "win").step(3);
    assert_eq!(
        (
            scene_of(signal(&mut game, "undo")).to_owned(),
            game.variable("gold")
        ),
        ("battle".into(), 0)
    );
    signal(&mut game, "win").step(3);
    assert_eq!(game.value("results"), &Value::list(["won"]));

    signal(signal(&mut game, "keep"), "fight").step(3);
    assert_eq!(scene_of(signal(&mut game, "undo")), "main");
    assert_eq!(game.world().resource::<Scenes>().suspended().len(), 0);
    save_and_load(&mut game);
    signal(&mut game, "again").step(1);
    assert_eq!((game.position("hero").x, game.variable("gold")), (0.0, 0));
}

#[test]
fn a_new_game_empties_the_stack_and_a_pop_of_nothing_is_an_error() {
    let mut game = in_battle();
    assert_eq!(scene_of(signal(&mut game, "die").step(2)), "main");
    assert_eq!(game.world().resource::<Scenes>().suspended().len(), 0);
    assert!(
        !Saves::export(game.world_mut())
            .unwrap()
            .contains("suspended\":[{")
    );

    let mut game = Harness::new(&with_defaults(&FILES).starting_at("shop"), ()).unwrap();
    signal(game.expect_fault("nothing-pushed"), "leave");
    assert_on_screen(game.step(30), "Error in a rule");
}

#[test]
fn a_scene_that_pushes_itself_stops_at_the_limit() {
    let scene = r#"Scene(rules: [(when: Start, do: [PushScene("main"), Add("refused")])])"#;
    let mut game = Harness::from_scene(scene).unwrap();
    assert_eq!(game.expect_fault("scene").step(40).variable("refused"), 1);
    assert_eq!(
        game.world().resource::<Scenes>().suspended().len(),
        Scenes::MAX_SUSPENDED
    );
}

#[test]
fn a_dialogue_and_a_pause_are_suspended_with_their_scene() {
    let scene = r#"Scene(rules: [
        (when: Start, do: [Pause, Say("Hold on."), Resume, Add("heard")]),
        (when: Signal("shop"), do: PushScene("shop")),
    ])"#;
    let mut game = game_of(&[("main.scene.ron", scene), FILES[3]]);
    signal(game.step(30), "shop").step(2);
    assert!(!game.world().resource::<Clock>().is_paused() && !is_on_screen(&mut game, "Hold on."));
    assert_on_screen(signal(&mut game, "leave").step(60), "Hold on.");
    assert!(game.world().resource::<Clock>().is_paused());
    assert_eq!(game.tap("confirm").step(3).variable("heard"), 1);
    assert!(!game.world().resource::<Clock>().is_paused());
}
