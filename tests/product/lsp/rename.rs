//! Renaming.

use std::fs;

use serde_json::json;

use super::editor::Editor;
use super::{GAME, SCENE};

#[test]
fn a_rename_reaches_every_file_and_the_saves_or_is_refused() {
    let mut editor = Editor::start();
    let at_gold = SCENE.replace("{gold}", "{go|ld}");
    let edit = editor
        .ask_at("rename", &at_gold, json!({"newName": "coins"}))
        .unwrap();
    let counts = ["game.ron", "bat.prefab.ron", "main.scene.ron"]
        .map(|it| edit["changes"][editor.uri(it)].as_array().unwrap().len());
    assert_eq!(counts, [2, 1, 2]);
    assert!(
        edit.to_string()
            .contains(r#"renamed: (variables: {\"gold\": \"coins\"})"#)
    );
    assert!(
        editor
            .ask_at("rename", &at_gold, json!({"newName": "prices"}))
            .is_err()
    );

    let edit = editor
        .ask_at(
            "rename",
            &SCENE.replace("prefab: \"bat", "prefab: \"b|at"),
            json!({"newName": "moth"}),
        )
        .unwrap();
    let last = edit["documentChanges"].as_array().unwrap().last().unwrap();
    assert_eq!(last["newUri"], editor.uri("moth.prefab.ron"));
    let edit = editor
        .ask_at(
            "rename",
            &SCENE.replace("hero.x", "he|ro.x"),
            json!({"newName": "ada"}),
        )
        .unwrap();
    assert_eq!(
        edit["changes"][editor.uri("main.scene.ron")]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn a_rename_never_changes_what_a_game_does() {
    let mut editor = Editor::start();
    let mut rename = |commands: &str, new: &str| {
        let scene = format!(
            r#"Scene(actors: [(id: "a", variables: {{"hp": 1}})], rules: [(when: Signal("door1"), do: [{commands}])])"#
        );
        editor.ask_at("rename", &scene, json!({"newName": new}))
    };
    let through_a_local = rename(
        r##"Add("a.h|p"), ForEach("f", "#foe", Subtract("f.hp"))"##,
        "life",
    )
    .unwrap();
    assert_eq!(
        through_a_local
            .to_string()
            .matches(r#""newText":"life""#)
            .count(),
        4
    );
    for (commands, new, refusal) in [
        (
            r#"Let("price", 3), Add("gold", "go|ld - price")"#,
            "price",
            "something else",
        ),
        (
            r#"Add("gold", "sum(map([1], n => n * go|ld))")"#,
            "n",
            "something else",
        ),
        (r#"Add("gold", "go|ld + 1")"#, "true", ""),
        (r#"Add("gold", "a.h|p + a.x")"#, "x", "something else"),
        (
            r#"GoTo("ma|in"), Set("gold", "scene() == 'main'")"#,
            "hall",
            "main.scene.ron:1",
        ),
        (
            r#"Signal("do|or1"), Signal("door{gold}")"#,
            "gate",
            "by hand",
        ),
    ] {
        let error = rename(commands, new).unwrap_err();
        assert!(error.contains(refusal), "{commands}: {error}");
    }
}

#[test]
fn a_rename_reaches_translations_and_earlier_renames() {
    let mut editor = Editor::start();
    let po = "msgid \"gold: {gold}\"\nmsgstr \"or : {gold}\"\n";
    fs::write(editor.folder.path().join("my game/fr.po"), po).unwrap();
    editor.type_in(
        "game.ron",
        &GAME.replace(
            "Game(",
            r#"Game(renamed: (variables: {"cash": "gold", "loot": "gold"}),"#,
        ),
    );
    let edit = editor
        .ask_at(
            "rename",
            &SCENE.replace("{gold}", "{go|ld}"),
            json!({"newName": "cash"}),
        )
        .unwrap();
    let texts = |file| -> Vec<_> {
        edit["changes"][editor.uri(file)]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["newText"])
            .collect()
    };
    assert_eq!(
        texts("game.ron"),
        ["cash", r#""gold": "cash""#, r#""cash""#]
    );
    assert_eq!(texts("fr.po"), ["cash", "cash"]);
}
