//! `test`, `sim --trace`, and the values that `sim` prints.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::MARKET;
use crate::support::{Run, folder_of, program};

const SHOP: &str = r#"Scene(actors: [HudText(text: "Gold {gold}"), (id: "hero", variables: {"speed": 1.0}, components: [Character]),
    (id: "shop", rules: [(when: Interact("Buy"),
        if: ["1", "gold >= items.herb.price"], do: [
        Subtract("gold", "items.herb.price"),
        Set("luck", "random(1, 999999)"), Set("buyer", "other"),
    ])]),
])"#;

fn shop(tests: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = folder_of(&[
        ("game.ron", &format!("Game({MARKET})")),
        ("main.scene.ron", SHOP),
        (
            "cellar.scene.ron",
            r#"Scene(rules: [(when: Pressed("confirm"), do: Quit), (when: Pressed("cancel"), do: Set("v", "bag[5]"))])"#,
        ),
    ]);
    fs::create_dir_all(folder.path().join("tests/more")).unwrap();
    for (name, text) in tests {
        fs::write(folder.path().join("tests").join(name), text).unwrap();
    }
    folder
}

fn run_in(folder: &Path, arguments: &str) -> Run {
    Run::of(program(arguments).current_dir(folder))
}

#[test]
fn a_script_picks_its_scene_seed_or_save() {
    let game = shop(&[
        (
            "buy.input",
            "\u{feff}seed 5 # a comment\r\n\r\nwait 1\r\ntap confirm\r\nexpect gold == 2 and count(#player) == 1 # too\r\nexpect screen shows \"Gold 2\"\r\n",
        ),
        (
            "more/cellar.input",
            "scene cellar\nwait 1\nexpect scene() == 'cellar'\nexpect screen lacks 'Gold'",
        ),
    ]);
    let sim = |more| {
        run_in(
            game.path(),
            &format!("sim . --ticks 9 --input tests/buy.input {more}"),
        )
        .json()
    };
    let luck = sim("--save tests/bought.save")["variables"]["luck"].clone();
    assert_ne!(sim("--seed 6")["variables"]["luck"], luck);
    let script = format!("load ../bought.save\nexpect luck == {luck} and buyer == hero");
    fs::write(game.path().join("tests/more/later.input"), script).unwrap();
    run_in(game.path(), "test .").assert_ends(0, "ok      more/later.input\n3 passed, 0 failed");
}

#[test]
fn a_failure_shows_its_line_its_values_and_the_screen() {
    let game = shop(&[
        ("a.input", "wait 1\n\nexpect gold + len(bag) == 2\n"),
        ("b.input", "wait 1"),
    ]);
    let run = run_in(game.path(), "test .");
    for part in [
        "FAILED  a.input",
        "a.input:3:8",
        "gold = 10, len(bag) = 1",
        "|Gold 10",
        "1 passed, 1 failed",
    ] {
        run.assert_ends(1, part);
    }
    run_in(game.path(), "sim . --ticks 1 --input tests/a.input").assert_ends(1, "does not hold");
}

#[test]
fn nothing_that_goes_wrong_passes() {
    for (script, message) in [
        ("expect glod == 0", "did you mean `gold`?"),
        ("expect not glod", "unknown name"),
        ("expect nobody.hp == 0", "unknown name"),
        ("expect gold ==", "expected a value"),
        ("expect", "expected `expect CONDITION`"),
        ("expect 1 / 0", "division by zero"),
        ("expect screen shows Gold", "in quotes"),
        ("expect screen shows 'Silver'", "does not show"),
        ("wait until gold == 3 within 0.5s", "after tick 30,"),
        ("wait 1\nseed 3", "must come before"),
        ("scene celar", "did you mean `cellar`?"),
        ("load lost.save", "lost.save"),
        ("scene cellar\ntap cancel", "out of range"),
        (
            "scene cellar\ntap confirm\nwait 9\nexpect 1",
            "the game quit",
        ),
    ] {
        run_in(shop(&[("a.input", script)]).path(), "test .").assert_ends(1, message);
    }
    run_in(shop(&[]).path(), "test .").assert_ends(1, "there is no `*.input` script");
}

/// The bundled game's scripts win it, win it from a save of the first release, and lose it by standing still.
#[test]
fn the_bundled_game_and_a_new_one_pass_their_tests() {
    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path(), "test").assert_ends(0, "3 passed, 0 failed");
    run_in(folder.path(), "new mine").assert_ends(0, "");
    run_in(folder.path(), "test mine").assert_ends(0, "3 passed, 0 failed");
}

#[test]
fn a_trace_says_what_ran_what_changed_and_what_was_stopped() {
    let game = shop(&[("a.input", "wait 1\ntap confirm\ntap confirm")]);
    let [plain, traced] = ["", "--trace"].map(|it| {
        run_in(
            game.path(),
            &format!("sim . --ticks 9 --input tests/a.input {it}"),
        )
    });
    assert_eq!(traced.output, plain.output);
    for line in [
        r#"main.scene.ron:2: Interact("Buy") sets off a rule of "shop", with "hero""#,
        r#"main.scene.ron:4: Subtract("gold", "items.herb.price") (items.herb.price = 8, gold: 10 -> 2)"#,
        r#"main.scene.ron:3: stopped by "gold >= items.herb.price" (gold = 2, items.herb.price = 8)"#,
    ] {
        traced.assert_ends(0, line);
    }
    let json = plain.json();
    assert_eq!(
        json["actors"]["hero"]["variables"].to_string(),
        r#"{"speed":1.0}"#
    );
    let variables = ["name", "bag", "stats", "buyer"].map(|name| json["variables"][name].clone());
    assert_eq!(
        variables,
        [
            json!("Ada"),
            json!(["herb"]),
            json!({"hp": 3}),
            json!("hero")
        ]
    );
}
