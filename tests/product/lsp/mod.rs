//! The language server, through the protocol.

mod editor;
mod rename;

use lsp_server::{Notification, Request};
use serde_json::{Value, json};

use crate::fuzz::mutations;
use crate::support::{Run, folder_of, program};
use editor::{Editor, range_of};

const GAME: &str =
    "Game(\n    variables: {\"gold\": 10},\n    tables: {\"prices\": {\"herb\": 8}},\n)";
const BAT: &str =
    r#"Prefab(tags: ["foe"], variables: {"hp": 3}, rules: [(when: Start, do: Add("gold"))])"#;
const SCENE: &str = r#"Scene(
    actors: [(id: "hero", components: [HudText(text: "𝄞é {gold}"), Character(speed: 90)]), (prefab: "bat")],
    rules: [(when: Start, if: "gold > hero.x", do: Spawn("bat", "hero"))],
)"#;

#[test]
fn diagnostics_follow_the_typing_across_files_and_count_in_utf_16() {
    let mut editor = Editor::start();
    assert_eq!(editor.problems_in("main.scene.ron"), json!([]));
    let misspelt = SCENE.replace("speed", "sped");
    editor.type_in("main.scene.ron", &misspelt.replace('\n', "\r\n"));
    let problem = editor.problems_in("main.scene.ron")[0].clone();
    assert_eq!(
        (&problem["code"], &problem["range"]),
        (&json!("unknown-field"), &range_of(&misspelt, "sped"))
    );
    let document = json!({"uri": editor.uri("main.scene.ron")});
    let fixes = editor.ask(
        "textDocument/codeAction",
        json!({"textDocument": document, "range": problem["range"]}),
    );
    let edits = &fixes.unwrap()[0]["edit"]["changes"][editor.uri("main.scene.ron")];
    assert_eq!(
        *edits,
        json!([{"range": problem["range"], "newText": "speed"}])
    );

    editor.type_in(
        "main.scene.ron",
        &misspelt[..misspelt.find("(prefab").unwrap()],
    );
    assert!(
        editor
            .problems_in("main.scene.ron")
            .to_string()
            .contains("not closed")
    );
    editor.type_in("main.scene.ron", SCENE);
    editor.type_in(
        "bat.prefab.ron",
        &BAT.replace("Add(\"gold\")", "Despawn(\"hero\")"),
    );
    editor.type_in("main.scene.ron", "Scene()");
    assert_eq!(
        editor.problems_in("bat.prefab.ron")[0]["code"],
        "unknown-actor"
    );
    editor.type_in("main.scene.ron", SCENE);
    assert_eq!(editor.problems_in("bat.prefab.ron"), json!([]));
}

#[test]
fn completion_offers_what_can_stand_there_even_in_broken_text() {
    let mut editor = Editor::start();
    let rule = |command| {
        format!(r#"Scene(actors: [(id: "hero")], rules: [(when: Start, do: [{command}])])"#)
    };
    for (text, offered, withheld) in [
        ("Scene(ac|)".to_owned(), "actors", "Glyph"),
        ("Scene(actors: [Gl|])".into(), "Glyph", "Say"),
        ("Scene(actors: [(components: [Gl|".into(), "Light", "Say"),
        (
            "Scene(actors: [(|\n id: \"a\")])".into(),
            "components",
            "Say",
        ),
        ("Scene(actors: [Character(sp|)])".into(), "speed", "text"),
        (
            "Scene(actors: [Collider(shape: |)])".into(),
            "Circle",
            "Solid",
        ),
        (
            "Scene(actors: [Collider(shape: Circle(|))])".into(),
            "radius",
            "width",
        ),
        (
            "Scene(maps: [(legend: {'.': (|)}, rows: [\".\"])])".into(),
            "collision",
            "rows",
        ),
        ("Scene(rules: [(when: |)])".into(), "Interact", "Say"),
        ("Scene(actors: [(prefab: \"|\")])".into(), "bat", "main"),
        (
            "Scene(actors: [Renderable(source: Image(\"|\"))])".into(),
            "hero.png",
            "game.ron",
        ),
        (
            "Scene(actors: [HudText(text: \"𝄞 {go|}\")])".into(),
            "gold",
            "Say",
        ),
        (rule("Sa|"), "Say", "Interact"),
        (rule("Push(|)"), "distance", "Say"),
        (rule("GoTo(\"|\")"), "main", "bat"),
        (rule("Despawn(\"he|\")"), "hero", "Say"),
        (rule("Despawn(\"#|\")"), "foe", "gold"),
        (rule("Add(\"|\")"), "gold", "min"),
        (rule("Set(\"gold\", \"1 + |\")"), "prices", "Say"),
        (rule("Set(\"gold\", \"1 + m|\")"), "min", "Say"),
        (rule("Set(\"gold\", \"hero.|\")"), "hp", "gold"),
        (rule("Set(\"gold\", \"2 * go|\n"), "gold", "Say"),
        (rule("Set(\"gold\", \"max(1, go|\")"), "gold", "Say"),
        (rule("Say(\"{go|\")"), "gold", "Say"),
    ] {
        let items = editor.ask_at("completion", &text, json!({})).unwrap();
        let labels: Vec<_> = items
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["label"].as_str().unwrap())
            .collect();
        assert!(
            labels.contains(&offered) && !labels.contains(&withheld),
            "{text}: {labels:?}"
        );
    }
}

#[test]
fn hover_gives_the_manuals_words_and_the_default() {
    let mut editor = Editor::start();
    for (word, said) in [
        ("Character", "Character(speed: 180.0, action: \"move\")"),
        ("speed", "`180.0` by default"),
        ("Spawn", "Spawn(prefab, at"),
        ("Start", "when the scene starts"),
        ("id:", "unique in the scene"),
        ("gold >", "game.ron:2"),
    ] {
        let answer = editor
            .ask_at(
                "hover",
                &SCENE.replacen(word, &format!("|{word}"), 1),
                json!({}),
            )
            .unwrap();
        let text = answer["contents"]["value"].as_str().unwrap_or_default();
        assert!(text.contains(said), "{word}: {text}");
    }
}

#[test]
fn the_reference_describes_every_component_word_and_function() {
    let mut editor = Editor::start();
    let mut lacking = Vec::new();
    for place in [
        "actors: [|]",
        "rules: [(when: |)]",
        "rules: [(when: Start, if: |)]",
        "rules: [(when: Start, do: |)]",
        "rules: [(when: Start, if: \"1 + |\")]",
    ] {
        let items = editor
            .ask_at("completion", &format!("Scene({place})"), json!({}))
            .unwrap();
        let has_no_text = |item: &&Value| {
            item["documentation"]["value"]
                .as_str()
                .is_none_or(|it| it.ends_with("```"))
        };
        let is_the_kits = |item: &&Value| {
            item["sortText"].is_null() && [3, 7, 14].contains(&item["kind"].as_u64().unwrap())
        };
        lacking.extend(
            items
                .as_array()
                .unwrap()
                .iter()
                .filter(is_the_kits)
                .filter(has_no_text)
                .map(|it| it["label"].to_string()),
        );
    }
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    let mut editor = Editor::start();
    let at_gold = SCENE.replace("{gold}", "{go|ld}");
    let found = editor.ask_at("definition", &at_gold, json!({})).unwrap();
    assert_eq!(
        found,
        json!([{"uri": editor.uri("game.ron"), "range": range_of(GAME, "gold")}])
    );
    let uses = editor
        .ask_at(
            "references",
            &at_gold,
            json!({"context": {"includeDeclaration": false}}),
        )
        .unwrap();
    assert_eq!(uses.as_array().unwrap().len(), 3);
    assert!(
        uses.as_array().unwrap().contains(
            &json!({"uri": editor.uri("main.scene.ron"), "range": range_of(SCENE, "gold")})
        )
    );
    let found = editor
        .ask_at(
            "definition",
            &SCENE.replace("Spawn(\"bat", "Spawn(\"b|at"),
            json!({}),
        )
        .unwrap();
    assert_eq!(found[0]["uri"], editor.uri("bat.prefab.ron"));
}

#[test]
fn no_damaged_text_or_position_ends_the_server() {
    let mut editor = Editor::start();
    for (index, text) in mutations(SCENE, 60).enumerate() {
        let at = text.floor_char_boundary(index * 37 % text.len());
        for method in ["completion", "hover", "references"] {
            editor
                .ask_at(
                    method,
                    &format!("{}|{}", &text[..at], &text[at..]),
                    json!({}),
                )
                .unwrap();
        }
    }
    let far = json!({"textDocument": {"uri": editor.uri("main.scene.ron")}, "position": {"line": 99, "character": 99}});
    assert_eq!(editor.ask("textDocument/hover", far), Ok(Value::Null));
    assert_eq!(editor.ask("shutdown", Value::Null), Ok(Value::Null));
}

#[test]
fn a_games_own_program_serves_its_own_components() {
    use bevy::prelude::*;
    use glyphstage::lsp::{Connection, Reference, serve};
    use glyphstage::schema::DescribeApp;

    #[derive(Component, Reflect, Default)]
    #[reflect(Component, Default)]
    struct Whirl {
        turns: u8,
    }
    let folder = folder_of(&[("a.scene.ron", "Scene(actors: [Whirl()])")]);
    let (client, server) = Connection::memory();
    let document = json!({"uri": format!("file://{}/a.scene.ron", folder.path().display()), "text": "Scene(actors: [Whirl()])"});
    let at = json!({"textDocument": document, "position": {"line": 0, "character": 21}});
    for message in [
        lsp_server::Message::from(Request::new(1.into(), "initialize".into(), json!({}))),
        Notification::new("initialized".into(), json!({})).into(),
        Notification::new("textDocument/didOpen".into(), &at).into(),
        Request::new(2.into(), "textDocument/completion".into(), &at).into(),
    ] {
        client.sender.send(message).unwrap();
    }
    drop(client.sender);
    let game = crate::support::game_with(|app| {
        _ = app
            .register_type::<Whirl>()
            .describe("Whirl.turns", "How often.");
    });
    serve(&server, game.world(), &Reference::default()).unwrap();
    let answer = format!("{:?}", client.receiver.try_iter().last());
    assert!(
        answer.contains("turns: u8")
            && answer.contains("How often.")
            && answer.contains("`0` by default"),
        "{answer}"
    );
}

#[test]
fn check_prints_the_same_as_json() {
    let folder = folder_of(&[(
        "a.scene.ron",
        "Scene(actors: [HudText(text: \"é\"), Character(sped: 1)])",
    )]);
    let run = Run::of(program("check --json a.scene.ron").current_dir(folder.path()));
    run.assert_ends(1, "");
    let range = json!({"start": {"line": 1, "column": 46}, "end": {"line": 1, "column": 50}});
    let expected = json!([{
        "file": "a.scene.ron", "severity": "error", "code": "unknown-field", "message": "unknown field `sped`; did you mean `speed`?",
        "range": range, "suggestion": {"replacement": "speed", "range": range},
    }]);
    assert_eq!(
        serde_json::from_str::<Value>(&run.output).unwrap(),
        expected
    );
    assert_eq!(
        Run::of(&mut program("check --json yard")).output.trim(),
        "[]"
    );
}
