//! A rule that waits in a loop or a script survives a save, an update and an undo.

use glyphstage::prelude::*;

use super::{check, files, start};
use crate::support::signal;

const SCENE: &str = r#"Scene(actors: [(id: "foe")], rules: [
    (when: Start, do: [Let("tip", 0.5), ForEach("coin", "purse", Call("pay", {"amount": "coin", "to": "foe"})), Add("paid", "[tip]")]),
    (when: Signal("keep"), do: Checkpoint), (when: Signal("back"), do: Undo),
])"#;
const GAME: &str = r#"variables: {"purse": [1, 2, 3], "paid": []}, scripts: {"pay": (with: ["amount", "to"], do: Repeat(2, [
    Add("paid", "[amount]"), Wait(0.1), Add("to.gold", "amount"),
]))}"#;
const ALL_PAID: &str = "wait 1s\nexpect paid == [1, 1, 2, 2, 3, 3, 0.5] and foe.gold == 12";

fn loaded(from: &mut Harness, game: &str, scene: &str) -> Harness {
    let text = Saves::export(from.world_mut()).unwrap();
    let mut game = Harness::new(&files(game, scene), ()).unwrap();
    Saves::import(game.world_mut(), text).unwrap();
    Saves::deliver_now(game.world_mut());
    game
}

#[test]
fn a_save_at_any_tick_goes_on_as_if_there_had_been_none() {
    let mut straight = start(GAME, SCENE);
    for _ in 0..20 {
        let mut copy = loaded(straight.step(1), GAME, SCENE);
        assert_eq!(copy.step(1).hash(), straight.step(1).hash());
        check(&mut copy, ALL_PAID);
    }
}

#[test]
fn an_undo_goes_back_into_the_loop() {
    let mut game = start(GAME, SCENE);
    signal(game.step(15), "keep").step(40);
    check(signal(&mut game, "back"), "expect paid == [1, 1, 2]");
    check(&mut game, ALL_PAID);
}

#[test]
fn an_update_keeps_its_place_and_its_locals() {
    let changes: [&[(&str, &str)]; 8] = [
        &[(
            "Let(\"tip\"",
            "Shake, Let(\"unused\", 9), Repeat(2, Shake), Let(\"tip\"",
        )],
        &[(
            "Add(\"paid\", \"[amount]\"), Wait(0.1)",
            "Shake, Add(\"paid\", \"[amount]\"), Wait(0.05), Shake",
        )],
        &[("\"pay\"", "\"settle\"")],
        &[("\"coin\"", "\"piece\"")],
        &[("[\"amount\", \"to\"]", "[\"to\", \"amount\"]")],
        &[("[1, 2, 3]", "[7]")],
        &[
            (
                "Add(\"paid\", \"[amount]\")",
                "Let(\"due\", \"amount\"), Add(\"paid\", \"[amount]\")",
            ),
            ("gold\", \"amount\")", "gold\", \"due\")"),
        ],
        &[("amount", "sum")],
    ];
    for change in changes {
        let [game, scene] = [GAME, SCENE].map(|text| {
            change
                .iter()
                .fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
        });
        for ticks in [2, 15, 34] {
            let mut updated = loaded(start(GAME, SCENE).step(ticks), &game, &scene);
            let mut again = loaded(&mut updated, &game, &scene);
            for game in [&mut updated, &mut again] {
                let outcome = game.play(ALL_PAID).map(drop);
                assert!(
                    outcome.is_ok(),
                    "{change:?} after {ticks}: {}",
                    outcome.unwrap_err()
                );
            }
        }
    }
}

#[test]
fn a_script_that_is_no_longer_called_is_left() {
    let scene = SCENE.replace(
        r#"Call("pay", {"amount": "coin", "to": "foe"})"#,
        r#"Add("skipped")"#,
    );
    let mut game = loaded(
        start(GAME, SCENE).step(15),
        r#"variables: {"purse": [], "paid": []}"#,
        &scene,
    );
    check(
        &mut game,
        "wait 5\nexpect paid == [1, 1, 2, 0.5] and skipped == 1",
    );
}

#[test]
fn every_kind_of_value_is_saved_and_a_record_gets_the_fields_of_an_update() {
    let scene = |own: &str| {
        format!(
            r#"Scene(actors: [(id: "foe", variables: {{"own": {own}}})], rules: [(when: Start, do: [
        Set("all", "[0.1, 2.0, 'é', foe, {{'$actor': 1, '$set': []}}]"), Add("stats.hp"), Set("stats", "remove(stats, 'old')"),
        Add("foe.own.hp"), Set("made", (a: 1)), Set("best", "['Ada', 1.5]"),
    ])])"#
        )
    };
    let game = |stats| format!(r#"variables: {{"stats": {stats}}}"#);
    let (old, new) = (
        "(hp: 3, old: 1, luck: 1)",
        "(hp: 5, old: 1, luck: 2, mp: 4)",
    );
    let mut first = start(&game(old), &scene(old));
    let mut updated = loaded(first.step(1), &game(new), &scene(new));
    assert_eq!(updated.value("all"), first.value("all"));
    check(
        &mut updated,
        "wait 1\nexpect all[3] == foe and made == {a: 1}
        expect stats == {hp: 4, luck: 2, mp: 4} and foe.own == {hp: 4, old: 1, luck: 2, mp: 4}",
    );
}

#[test]
fn a_profile_holds_any_kind() {
    let folder = tempfile::tempdir().unwrap();
    let play = || {
        let mut game = start(
            r#"profile: {"scores": []}"#,
            r#"Scene(rules: [(when: After(0.1), do: Add("scores", [(by: "'Ada'", time: 1.5)]))])"#,
        );
        game.world_mut()
            .insert_resource(Saves::in_folder(folder.path()));
        game.step(10).value("scores").to_string()
    };
    assert_eq!(play(), "[{by: 'Ada', time: 1.5}]");
    assert_eq!(play(), "[{by: 'Ada', time: 1.5}, {by: 'Ada', time: 1.5}]");
}

#[test]
fn a_choice_from_a_list_is_answered_after_a_load() {
    let scene = r#"Scene(rules: [(when: Start, do: Choose("?", {"No": (if: false), "{it}": (each: "it", in: "purse", do: Set("took", "it"))}))])"#;
    let mut game = loaded(
        start(GAME, scene).step(20),
        GAME,
        &scene.replace("do: Choose", "once: true, do: Choose"),
    );
    check(
        &mut game,
        "wait 2\ntap navigate down\ntap confirm\nexpect took == 2",
    );
}

#[test]
fn commands_that_move_into_a_script_or_out_of_one_run_once() {
    let commands = r#"[Let("tip", 5), Add("gold", 100), Wait(0.5), Add("gold", "tip")]"#;
    let game = format!(r#"scripts: {{"gift": {commands}}}"#);
    let [inline, called] = [commands, r#"[Call("gift")]"#]
        .map(|it| format!(r#"Scene(rules: [(name: "gift", when: Start, do: {it})])"#));
    for (old, new) in [(&inline, &called), (&called, &inline)] {
        let mut updated = loaded(start(&game, old).step(10), &game, new);
        check(
            &mut updated,
            "wait 5\nexpect gold == 100\nwait 1s\nexpect gold == 105",
        );
    }
}

#[test]
fn a_choice_from_a_table_is_asked_again_after_an_update() {
    let game =
        |price| format!(r#"variables: {{"gold": 10}}, tables: {{"prices": {{"herb": {price}}}}}"#);
    let scene = r#"Scene(rules: [(when: Start, do: Choose("Buy?", {
        "{it} {prices[it]}": (each: "it", in: "prices", enabled: "gold >= prices[it]", do: Subtract("gold", "prices[it]")),
    }))])"#;
    let mut updated = loaded(start(&game(8), scene).step(30), &game(80), scene);
    check(
        &mut updated,
        "wait until screen shows \"herb 80\"\ntap confirm\nexpect gold == 10",
    );
}

#[test]
fn a_loop_that_has_become_another_kind_counts_from_the_round_under_way() {
    let scene = |start| {
        format!(
            r#"Scene(rules: [(when: Start, do: [{start}, [Add("wave"), Wait(1)]), Set("won")])])"#
        )
    };
    let (endless, counted, listed) = (r#"While("true""#, "Repeat(8", r#"ForEach("n", "[1, 2, 3]""#);
    for (old, new, waves) in [
        (endless, counted, 9),
        (counted, listed, 4),
        (listed, counted, 9),
    ] {
        let mut game = loaded(start("", &scene(old)).step(90), "", &scene(new));
        assert_eq!(
            ["wave", "won"].map(|it| game.step(600).variable(it)),
            [waves, 1],
            "{old} to {new}"
        );
    }
}
