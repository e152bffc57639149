//! Comments, commas and layout never change a game.

use std::path::Path;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::manual::{Files, pages, props, samples};
use crate::support::{fixture, game_of, seeded};

/// The tokens of some RON, without its comments, white space and trailing commas.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.trim_start().chars().next() {
        text = text.trim_start();
        let length = match first {
            '/' if text.starts_with("//") => text.find('\n').unwrap_or(text.len()),
            '"' | '\'' => {
                let mut is_escaped = false;
                let is_end = |c| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = c == '\\';
                        c == first
                    }
                };
                text[1..].find(is_end).unwrap() + 2
            }
            'r' if text.starts_with("r#\"") => text.find("\"#").unwrap() + 2,
            _ => text
                .find(|c: char| c.is_whitespace() || "()[]{},:".contains(c))
                .unwrap_or(text.len())
                .max(1),
        };
        let token;
        (token, text) = text.split_at(length);
        if ")]}".contains(first) {
            tokens.pop_if(|last| *last == ",");
        }
        if first != '/' {
            tokens.push(token);
        }
    }
    tokens
}

fn laid_out_at_random(text: &str, seed: u64) -> String {
    const TRIVIA: [&str; 9] = [
        "",
        "",
        "",
        " ",
        "\t",
        "\r\n\r\n",
        " // (\"é\n",
        "/* ] /* ' */ */",
        "\n//\n",
    ];
    let (mut random, mut text_out, mut previous) = (seeded(seed), String::new(), "(");
    for token in tokens(text) {
        if ")]}".contains(token) && !"([{".contains(previous) && random.random() {
            text_out.push(',');
        }
        text_out.extend([*TRIVIA.choose(&mut random).unwrap(), token]);
        previous = token;
    }
    text_out + " // the end"
}

fn scrambled(files: &Files, seed: u64) -> Files {
    let mut files = files.clone();
    for (path, bytes) in &mut files {
        if Path::new(path)
            .extension()
            .is_some_and(|extension| extension == "ron")
        {
            *bytes = laid_out_at_random(str::from_utf8(bytes).unwrap(), seed).into();
        }
    }
    files
}

/// The content hash, and the state and the screen after some play. The state has each rule's identity.
fn outcome(files: &Files, scene: Option<&str>, script: &str) -> (u64, String, Vec<String>) {
    let source = GameSource::from(GameFiles::from_memory(files.clone()));
    let mut game =
        Harness::new(&scene.into_iter().fold(source, GameSource::starting_at), ()).unwrap();
    game.play(script).unwrap();
    (
        game.world().resource::<Game>().content_hash(),
        game.hash().to_string(),
        game.screen(),
    )
}

#[test]
fn the_bundled_game_is_the_same_however_it_is_laid_out() {
    let folder = GameFiles::in_folder(fixture("../../assets"));
    let read = |path: String| (path.clone(), folder.read(&path).unwrap().to_vec());
    let files: Files = folder.list("").into_iter().map(read).collect();
    let script = "tap confirm\nhold move right for 40\ntap confirm\nhold move down for 40";
    for (seed, scene) in (0..).zip(["title", "village", "wilds", "barrow", "lair", "ending"]) {
        assert_eq!(
            outcome(&scrambled(&files, seed), Some(scene), script),
            outcome(&files, Some(scene), script)
        );
    }
}

#[test]
fn each_sample_of_the_manual_is_the_same_however_it_is_laid_out() {
    let mut seed = 0;
    for (path, page) in pages() {
        let mut files = props();
        for (name, sample) in samples(&page) {
            files.insert(name, sample);
            seed += 1;
            let [plain, other] = [&files, &scrambled(&files, seed)]
                .map(|files| outcome(files, None, "hold move right for 20"));
            assert_eq!(plain, other, "{}", path.display());
        }
    }
    assert!(seed > 20);
}

#[test]
fn a_rule_that_has_run_once_stays_spent_in_a_save_when_it_is_laid_out_anew() {
    let scene = r#"Scene(rules: [
        (when: Every(0.05), once: true, do: Add("gold", 100)),
        (when: Every(0.05), once: true, do: Add("gold", 100)),
    ])"#;
    let storage = glyphstage::core::MemoryStorage::default();
    let playing = |scene: &str| {
        let mut game = game_of(&[("main.scene.ron", scene)]);
        game.world_mut()
            .insert_resource(Saves::in_storage(storage.clone()));
        game
    };
    let mut first = playing(scene);
    first
        .step(10)
        .world_mut()
        .resource_mut::<Saves>()
        .save(SaveSlot::Quick);
    assert_eq!(
        first.step(1).variable("gold"),
        200,
        "two equal rules both run"
    );

    let mut second = playing(&laid_out_at_random(scene, 1));
    second
        .world_mut()
        .resource_mut::<Saves>()
        .load(SaveSlot::Quick);
    second
        .step(10)
        .world_mut()
        .resource_mut::<Scenes>()
        .go_to("main");
    assert_eq!(second.step(10).variable("gold"), 200);
}
