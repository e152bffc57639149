//! Problems and symbols, as the data that tools read.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use glyphstage::schema::{Role, SymbolKind};

use crate::support::{Run, folder_of, game_of, problems, program, source, with_defaults};

#[test]
fn a_problem_has_a_range_a_code_and_a_suggestion_that_mends_it() {
    for (scene, code, at_fault) in [
        ("Scene(actors: [Motion(sped: 3)])", "unknown-field", "sped"),
        (
            "Scene(actors: [/* é */ Glyf(text: \"é\")])",
            "unknown-component",
            "Glyf(text: \"é\")",
        ),
        (
            "Scene(actors: [Collider(response: Soild)])",
            "unknown-variant",
            "Soild",
        ),
        (
            r#"Scene(actors: [Door(scene: "mian")])"#,
            "unknown-scene",
            r#"Door(scene: "mian")"#,
        ),
        (
            r#"Scene(actors: [PauseOn(action: "cancle")])"#,
            "unknown-action",
            r#"PauseOn(action: "cancle")"#,
        ),
        (
            r#"Scene(actors: [(id: "hero")], camera: (follow: "heor"))"#,
            "unknown-actor",
            r#""heor""#,
        ),
        (
            "Scene(rules: [(when: Start, do: Wiat(1))])",
            "unknown-word",
            "Wiat(1)",
        ),
        ("Scene(actros: [])", "unknown-field", "actros"),
    ] {
        let report = Harness::from_scene(scene).err().unwrap();
        let [problem] = report.problems() else {
            panic!("{report}")
        };
        assert_eq!(
            (problem.code, &scene[problem.range.clone().unwrap().bytes]),
            (code, at_fault)
        );
        let suggestion = problem.suggestion.clone().unwrap();
        let mut mended = scene.to_owned();
        mended.replace_range(suggestion.range.unwrap().bytes, &suggestion.replacement);
        Harness::from_scene(&mended).unwrap();
    }
}

#[test]
fn an_unclosed_bracket_does_not_hide_the_rest_of_its_file() {
    let scene = r#"Scene(actors: [
        (id: "a", components: [Glyph(text: "x"]),
        (id: "b" components: [Motion(sped: 1)]),
    ])"#;
    assert_eq!(
        problems(&GameSource::from_scene(scene)),
        [
            "2:47 a bracket before it is not closed",
            "3:18 expected `,` or `)`",
            "3:38 unknown field `sped`; did you mean `speed`?",
        ]
    );
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    for (scene, reason) in [
        (
            r#"Scene(actors: [(id: "hero", rules: [(when: Start, do: Route("self", [To(3)]))])])"#,
            "expected one of: Tile, At",
        ),
        (
            r#"Scene(actors: [(id: "parent"), (rules: [(when: Start, do: Despawn("parent"))])])"#,
            "`parent` has its own meaning in rules",
        ),
        (
            r#"Scene(actors: [(id: "self"), HudText(text: "{self.hp}")], ui: [(variables: {"hp": 1})])"#,
            "`self` has its own meaning in rules",
        ),
        (
            r#"Scene(actors: [(id: "house", children: [(id: "pet", components: [Persistent])])])"#,
            "a child ends with its parent",
        ),
        (
            r#"Scene(actors: [(components: [Tags(["a"])])])"#,
            "unknown component `Tags`",
        ),
        (
            r##"Scene(ui: [(tags: ["boss"], components: [Bar(variable: "#boss", max: 5)])])"##,
            "expected a number",
        ),
    ] {
        let problems = problems(&with_defaults(&[("main.scene.ron", scene)]));
        assert!(
            problems.len() == 1 && problems[0].contains(reason),
            "{problems:?}"
        );
    }
}

#[test]
fn one_mistake_in_the_games_file_is_not_blamed_on_its_scenes_too() {
    let game = source(&[
        (
            "game.ron",
            r#"Game(actions: {"dash": Buton(controls: [])})"#,
        ),
        (
            "main.scene.ron",
            r#"Scene(rules: [(when: Pressed("dash"))])"#,
        ),
    ]);
    assert_eq!(problems(&game).len(), 1);
}

#[test]
fn where_each_name_is_defined_and_used_is_kept() {
    let game = game_of(&[
        (
            "bat.prefab.ron",
            r#"Prefab(rules: [(when: Signal("dusk"), do: Add("bats"))])"#,
        ),
        ("cave.scene.ron", r#"Scene(actors: [(id: "mouth")])"#),
        (
            "main.scene.ron",
            r#"Scene(actors: [(prefab: "bat"), HudText(text: "{bats}"), Door(scene: "cave", at: "mouth")],
            rules: [(when: Start, do: [Signal("dusk"), Spawn("bat", At(0, 0))])])"#,
        ),
    ]);
    let game = game.world().resource::<Game>();
    let places = |kind, name| {
        let (sources, occurrences) = (
            &game.definition().sources,
            game.symbols().occurrences(kind, name),
        );
        let places = occurrences.iter().map(|at| {
            (
                sources[at.span.file].name(),
                sources.locate(at.span).start,
                at.role,
            )
        });
        places.collect::<Vec<_>>()
    };
    let (bat, cave, main) = ("bat.prefab.ron", "cave.scene.ron", "main.scene.ron");
    assert_eq!(
        places(SymbolKind::Prefab, "bat"),
        [
            (bat, (1, 1), Role::Define),
            (main, (1, 25), Role::Read),
            (main, (2, 62), Role::Read)
        ]
    );
    assert_eq!(
        places(SymbolKind::Scene, "cave"),
        [(cave, (1, 1), Role::Define), (main, (1, 70), Role::Read)]
    );
    assert_eq!(
        places(SymbolKind::Actor, "mouth"),
        [(cave, (1, 21), Role::Define), (main, (1, 82), Role::Read)]
    );
    assert_eq!(
        places(SymbolKind::Variable, "bats"),
        [(bat, (1, 48), Role::Write), (main, (1, 49), Role::Read)]
    );
    assert_eq!(
        places(SymbolKind::Signal, "dusk"),
        [
            (bat, (1, 30), Role::ReadIfThere),
            (main, (2, 47), Role::Write)
        ]
    );
}

#[test]
fn sim_escapes_every_control_character_in_a_games_names() {
    let scene = r#"Scene(actors: [(id: "a\u{9b}2J\u{7f}\u{1b}")])"#;
    let folder = folder_of(&[("game.ron", "Game()"), ("main.scene.ron", scene)]);
    let run = Run::of(program("sim --ticks 1").arg(folder.path()));
    assert!(!run.output.contains(|c: char| c.is_control() && c != '\n'));
    assert!(run.json()["actors"]["a\u{9b}2J\u{7f}\u{1b}"].is_object());
}
