//! The program's commands, away from any display or terminal.

use std::fs;

use serde_json::json;

use crate::support::{Run, program};

fn run(arguments: &str) -> Run {
    Run::of(&mut program(arguments))
}

#[test]
fn sim_prints_the_room() {
    let result = run("sim room.scene.ron --ticks 60 --contacts --screen").json();
    assert_eq!(
        (&result["tick"], &result["scene"]),
        (&json!(60), &json!("room"))
    );
    assert_eq!(result["hash"].as_str().unwrap().len(), 16);
    assert_eq!(
        result["actors"],
        json!({
            "hero": {"x": 74.0, "y": -24.0, "variables": {}},
            "coin": {"x": 56.0, "y": -24.0, "variables": {}},
        })
    );
    assert_eq!(
        result["maps"],
        json!({"ground": {"size": [6, 3], "tiles": 18}})
    );
    assert_eq!(
        result["screen"][19].as_str().unwrap().trim(),
        "██.....$.@██"
    );

    let rounded = |number: &serde_json::Value| (number.as_f64().unwrap() * 100.0).round() / 100.0;
    let contacts = result["contacts"].as_array().unwrap();
    let first = &contacts[0];
    assert_eq!(
        json!([first["tick"], first["kind"], first["actor"], first["other"]]),
        json!([11, "enter", "hero", "coin"])
    );
    assert_eq!(
        [&first["normal"][0], &first["normal"][1], &first["depth"]].map(rounded),
        [0.94, 0.33, 1.16]
    );
    let last = contacts.last().unwrap();
    assert_eq!(
        json!([last["other"], last["cell"], last["normal"]]),
        json!(["ground", [5, 1], [1.0, 0.0]])
    );
}

#[test]
fn the_seed_is_0_unless_given() {
    let hash = |seed| run(&format!("sim yard --ticks 1 {seed}")).json()["hash"].clone();
    assert_eq!(hash(""), hash("--seed 0"));
    assert_ne!(hash(""), hash("--seed 1"));
}

#[test]
fn the_bundled_game_is_part_of_the_program() {
    let result = Run::of(program("sim --ticks 1").env_remove("CARGO_MANIFEST_DIR")).json();
    assert_eq!(result["scene"], "title");
    run("check").assert_ends(0, "no faults");
}

#[test]
fn check_names_the_file_line_and_column() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game.ron"), "Game()").unwrap();
    fs::write(
        folder.path().join("a.scene.ron"),
        "Scene(\r\n\tactors: [(ids: \"é\")],\r\n)",
    )
    .unwrap();
    fs::write(folder.path().join("b.scene.ron"), b"Scene()\n// caf\xe9").unwrap();
    let result = Run::of(program("check").arg(folder.path()));
    result.assert_ends(
        1,
        "a.scene.ron:2:12: unknown field `ids`; did you mean `id`?",
    );
    result.assert_ends(1, "b.scene.ron: line 2 is not valid UTF-8");
    assert_eq!(result.output, "");
}

#[test]
fn a_scenes_extension_may_be_in_capitals() {
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("Hall.Scene.RON");
    fs::write(&scene, "Scene()").unwrap();
    Run::of(program("check").arg(&scene)).assert_ends(0, "no faults in Hall\n");
    fs::write(folder.path().join("game.ron"), "Game()").unwrap();
    Run::of(program("check").arg(folder.path())).assert_ends(0, "no faults in Hall\n");
    fs::write(&scene, "\n").unwrap();
    Run::of(program("check").arg(&scene)).assert_ends(1, "Hall.Scene.RON: the file is empty");
}

#[test]
fn faults_in_data_exit_with_1_and_wrong_usage_with_2() {
    run("sim nowhere --ticks 1").assert_ends(1, "nowhere: there is no such file");
    run("sim yard --ticks 1 --scene pot").assert_ends(1, "did you mean `pit`?");
    run("sim yard --ticks 1 --input room.scene.ron")
        .assert_ends(1, "room.scene.ron:1:1: unknown command");
    run("sim yard").assert_ends(2, "--ticks");
    run("dance").assert_ends(2, "Usage");
}

#[test]
fn with_no_display_or_terminal_it_points_to_sim() {
    run("").assert_ends(1, "use `sim`");
    Run::of(program("").env("GLYPHSTAGE_RENDERER", "  ")).assert_ends(1, "use `sim`");
}

#[cfg(all(feature = "terminal", feature = "window", target_os = "linux"))]
#[test]
fn a_renderer_that_was_asked_for_has_no_fallback() {
    run("--renderer plotter").assert_ends(2, "choose one of: headless, terminal, window");
    run("--renderer terminal").assert_ends(1, "needs a terminal");
    run("--renderer window").assert_ends(1, "there is no display");
    let with_variable =
        |arguments| Run::of(program(arguments).env("GLYPHSTAGE_RENDERER", " Terminal\n"));
    with_variable("play yard").assert_ends(1, "needs a terminal");
    with_variable("play yard --renderer window").assert_ends(1, "there is no display");
}
