//! Order, waits, repeats and limits.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::{play, variables};
use crate::support::{
    assert_on_screen, faults_of, game_of, go_to, is_on_screen, problems, signal, tagged,
};

#[derive(Resource, Default)]
struct Log(Vec<String>);

fn with_own_words(scene: &str) -> Harness {
    let note = |In(call): In<RuleCall<(String,)>>, mut log: ResMut<Log>| log.0.push(call.0.clone());
    let is_quiet = |_: In<RuleCall<()>>, log: Res<Log>| log.0.is_empty();
    let words = move |app: &mut App| {
        app.init_resource::<Log>()
            .add_rule_command("Note", note)
            .add_rule_command("Quit", note)
            .add_rule_condition("IsQuiet", is_quiet)
            .add_observer(|heard: On<Signal>, mut log: ResMut<Log>| log.0.push(heard.name.clone()));
    };
    Harness::new(&GameSource::from_scene(scene), words).unwrap()
}

#[test]
fn rules_run_side_by_side_the_scenes_first_and_then_in_spawn_order() {
    let mut game = with_own_words(
        r#"Scene(
        actors: [
            (rules: [(when: Start, do: [Note("a1"), Wait(0.1), Note("a3")]), (when: Start, do: Note("a2"))]),
            (rules: [(when: Start, do: [Note("b1"), Wait(0.05), Note("b2"), Stop, Note("never")])]),
        ],
        rules: [(when: Start, do: Note("scene"))],
    )"#,
    );
    let log = &game.step(10).world().resource::<Log>().0;
    assert_eq!(log, &["scene", "a1", "a2", "b1", "b2", "a3"]);
}

#[test]
fn rust_adds_words_that_come_first_and_hears_signals() {
    let mut game = with_own_words(
        r#"Scene(rules: [
        (when: Every(0.1), if: IsQuiet, do: [Quit("mine"), Signal("sent")], else: Add("skipped")),
    ])"#,
    );
    assert_eq!(game.step(12).world().resource::<Log>().0, ["mine", "sent"]);
    assert_eq!(game.variable("skipped"), 1);
}

#[test]
fn a_retrigger_is_ignored_or_restarts_and_a_cooldown_holds_it_off() {
    let mut game = play(
        r#"Scene(rules: [
        (when: Signal("go"), do: [Wait(0.5), Add("ignoring")]),
        (when: Signal("go"), retrigger: Restart, do: [Wait(0.5), Add("restarting")]),
        (when: Signal("go"), cooldown: 1, do: Add("cooling")),
    ])"#,
    );
    let counts = ["ignoring", "restarting", "cooling"];
    signal(&mut game, "go").step(19);
    assert_eq!(
        variables(signal(&mut game, "go").step(15), counts),
        [1, 0, 1]
    );
    assert_eq!(variables(game.step(30), counts), [1, 1, 1]);
    assert_eq!(signal(&mut game, "go").variable("cooling"), 2);
}

#[test]
fn once_is_remembered_across_visits_but_not_into_a_new_game() {
    let mut game = game_of(&[(
        "main.scene.ron",
        r#"Scene(rules: [
            (when: Start, once: true, do: Add("greeted")),
            (when: Start, do: Add("visits")),
            (when: Signal("again"), do: [Set("best", "visits"), NewGame(scene: "main", keep: "best")]),
        ])"#,
    )]);
    assert_eq!(
        variables(go_to(game.step(1), "main"), ["greeted", "visits"]),
        [1, 2]
    );
    assert_eq!(
        variables(
            signal(&mut game, "again").step(1),
            ["greeted", "visits", "best"]
        ),
        [1, 1, 2]
    );
}

#[test]
fn a_wait_and_its_dialogue_end_with_their_owner() {
    let mut game = play(
        r#"Scene(
        actors: [(id: "ghost", rules: [
            (when: Start, do: [Wait(1), Add("late")]),
            (when: Start, do: [Lock, Say("Boo"), Add("late")]),
        ]), (id: "hero", components: [HERO])],
        rules: [(when: After(0.5), do: Despawn("ghost"))],
    )"#,
    );
    assert_on_screen(game.step(20), "Boo");
    assert!(!is_on_screen(game.step(70), "Boo"));
    assert_eq!(game.variable("late"), 0);
    assert_eq!(
        game.hold("move", Vec2::X)
            .step(10)
            .position("hero")
            .x
            .round(),
        10.0
    );
}

#[test]
fn dialogues_queue_and_a_choice_branches() {
    let mut game = play(
        r#"Scene(actors: [
        (variables: {"price": 7}, rules: [(when: Start, do: [Say("Only {self.price}!", "Ann"), Add("heard")])]),
        (rules: [(when: Start, do: [
            Choose("Well?", {"Yes": Add("yes"), "No": Branch(Is("heard"), Add("rude"), Add("deaf"))}),
            Add("done"),
        ])]),
    ])"#,
    );
    assert_on_screen(game.step(30), "Only 7!");
    assert!(!is_on_screen(&mut game, "Well?"));
    assert_on_screen(game.play("tap confirm\nwait 30").unwrap(), "Well?");
    game.play("hold navigate down for 2\ntap confirm\nwait 2")
        .unwrap();
    assert_eq!(
        variables(&game, ["yes", "rude", "deaf", "done"]),
        [0, 1, 0, 1]
    );
}

#[test]
fn a_rule_that_sets_itself_off_without_end_is_stopped_and_named() {
    for endless in [
        r#"when: Signal("go"), do: Signal("go")"#,
        r#"when: Signal("go"), do: [Signal("go"), Signal("go")]"#,
        r#"when: Changed("n"), do: Add("n")"#,
    ] {
        let mut game = play(&format!(
            r#"Scene(rules: [(name: "echo", {endless}), (when: Every(0), do: Add("n"))])"#
        ));
        let after = signal(game.step(1), "go").step(1).variable("n");
        assert_eq!(game.step(30).variable("n"), after + 30, "{endless}");
        let faults = faults_of(&mut game);
        assert!(
            faults.len() == 1 && faults[0].starts_with(r#"rule "echo" at main.scene.ron:1: "#),
            "{faults:?}"
        );
        assert_on_screen(&mut game, "Endless rule");
    }
}

#[test]
fn a_prefab_that_spawns_itself_without_end_is_stopped() {
    let cell =
        r#"Prefab(tags: ["cell"], rules: [(when: Start, do: [Spawn("cell"), Spawn("cell")])])"#;
    let scene = r#"Scene(actors: [(prefab: "cell")])"#;
    let mut game = game_of(&[("cell.prefab.ron", cell), ("main.scene.ron", scene)]);
    assert_eq!(tagged(game.step(3), "cell").len(), 1);
    assert!(faults_of(&mut game)[0].starts_with("rule at cell.prefab.ron:1: "));
}

#[test]
fn every_misspelt_word_is_reported() {
    let scene = r#"Scene(
    actors: [(id: "hero", rules: [
        (when: Entr, do: Sya("x")),
        (when: Start, if: Chance(2), do: [Despawn("other"), Despawn("hreo")]),
        (when: Pressed("confrim"), do: [Wait(secnds: 1), Wait(-1), Spawn("bat")]),
        (when: Start, do: [GoTo("mian"), GoTo("main", "her"), Edit(component: Motion(sped: 1))]),
        (wen: Start),
    ])],
    rules: [(when: Enter, do: [Despawn, Sound("none.wav")])],
)"#;
    assert_eq!(
        problems(&GameSource::from_scene(scene)),
        [
            "3:16 unknown trigger `Entr`; did you mean `Enter`?",
            "3:26 unknown command `Sya`; did you mean `Say`?",
            "4:34 a chance must be from 0 to 1",
            "4:51 nothing is `other` here, since no second party sets this rule off",
            "4:70 there is no actor `hreo`; did you mean `hero`?",
            "5:24 there is no action `confrim`; did you mean `confirm`?",
            "5:46 `Wait(seconds)` has no `secnds`; did you mean `seconds`?",
            "5:63 a time must be from 0 to a million seconds",
            "5:74 there is no prefab `bat`",
            "6:33 there is no scene `mian`; did you mean `main`?",
            "6:55 the scene `main` has no spawn point `her`; did you mean `hero`?",
            "6:86 unknown field `sped`; did you mean `speed`?",
            "7:10 unknown field `wen`; did you mean `when`?",
            "9:20 a scene has no place, so `Enter` is for an actor's rules",
            "9:32 a scene's own rule has no `self` or `parent`; name an actor",
            "9:47 none.wav: there is no such file",
        ]
    );
}

#[test]
fn a_near_miss_in_a_tag_a_variable_or_a_signal_is_a_warning() {
    let game = play(
        r##"Scene(actors: [(tags: ["enemy"], variables: {"health": 1}, rules: [
        (when: Enter("#enmy"), if: Is("self.helth"), do: Signal("opened")),
        (when: Signal("opend")),
    ])])"##,
    );
    let warnings = game
        .world()
        .resource::<glyphstage::scene::Game>()
        .warnings()
        .to_string();
    for meant in ["enemy", "health", "opened"] {
        assert!(
            warnings.contains(&format!("did you mean `{meant}`?")),
            "{warnings}"
        );
    }
}
