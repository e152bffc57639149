//! Expressions, and the words that came with them.

mod authoring;
mod choices;
mod diagnostics;
mod limits;
mod scripts;
mod texts;
mod triggers;
mod values;
mod waiting;
mod words;

use glyphstage::prelude::*;

use crate::support::{faults, source};

const MARKET: &str = r#"
    variables: {"gold": 10, "name": "Ada", "bag": ["herb"], "high-score": 7, "stats": (hp: 3)},
    tables: {"items": {"herb": (price: 8, heal: 30), "sword": (price: 120, attack: 4)}},"#;

/// A game whose `game.ron` has these fields, with a prefab `bat`.
fn files(game: &str, scene: &str) -> GameSource {
    source(&[
        ("game.ron", &format!("Game({game})")),
        ("main.scene.ron", scene),
        (
            "bat.prefab.ron",
            r#"Prefab(tags: ["bat"], variables: {"hp": 1})"#,
        ),
    ])
}

#[track_caller]
fn start(game: &str, scene: &str) -> Harness {
    Harness::new(&files(game, scene), ()).unwrap_or_else(|report| panic!("{report}"))
}

/// The first tick of a market, in which one rule runs these commands.
#[track_caller]
fn run(commands: &str) -> Harness {
    let mut game = start(MARKET, &market(commands));
    game.step(1);
    game
}

fn market(commands: &str) -> String {
    format!(
        r#"Scene(rules: [(when: Start, do: [
{commands}])],
        maps: [(id: "ground", legend: {{'.': (), '#': (collision: Solid), '~': (tags: ["water"])}}, rows: ["....#", "..~.#"])],
        actors: [
            (id: "hero", tile: (0, 0), components: [Character, Facing(Left)]),
            (id: "foe", tile: (3, 0), variables: {{"hp": 20, "defence": 9}}),
            (id: "near", prefab: "bat", tile: (1, 1)), (id: "far", prefab: "bat", tile: (3, 1), variables: {{"y": 5}}),
        ])"#
    )
}

/// Plays a script, in which all that is expected must hold, and the game must have no fault.
#[track_caller]
fn check(game: &mut Harness, script: &str) {
    if let Err(report) = game.play(script) {
        panic!(
            "{report}\n{:?}\n{}",
            faults(game.world()),
            game.screen().join("\n").trim()
        );
    }
    assert_eq!(faults(game.world()), [""; 0]);
}
