//! An update's fields reach a record wherever that is kept.

use glyphstage::core::serde_json::json;
use glyphstage::prelude::*;

use super::{across, saving_in};
use crate::support::{go_to, signal, source};

const OLD: &str = "(wins: 0, price: 5, key: 1, old: 1, deep: (a: 1))";
const NEW: &str = "(wins: 7, price: 6, key: 1, new: 3, deep: (a: 1, b: 2))";

fn rule(record: &str) -> String {
    format!(
        r#"(when: Signal("play"), do: [Add("{record}.wins"), Set("{record}", "remove({record}, 'key')")])"#
    )
}

#[track_caller]
fn assert_updated(variables: &Variables, wins: i64) {
    assert_eq!(
        json!(variables.value("stats")),
        json!({"wins": wins, "price": 6, "new": 3, "deep": {"a": 1, "b": 2}})
    );
}

#[test]
fn in_the_profile() {
    let folder = tempfile::tempdir().unwrap();
    let run = |first: &str| {
        let game = format!(r#"Game(profile: {{"stats": {first}}})"#);
        let scene = format!("Scene(rules: [{}])", rule("stats"));
        let files = source(&[("game.ron", &game), ("main.scene.ron", &scene)]);
        let mut game = saving_in(folder.path(), &files);
        game.step(1);
        game
    };
    signal(&mut run(OLD), "play").step(1);
    assert_updated(run(NEW).world().resource(), 1);
    signal(&mut run(NEW), "play").step(1);
    assert_updated(run(NEW).world().resource(), 2);
}

#[test]
fn in_a_remembered_actor_of_another_scene() {
    let [old, new] = [OLD, NEW].map(|first| {
        format!(
            r#"Scene(actors: [(id: "it", components: [Remembered], variables: {{"stats": {first}}})], rules: [{}])"#,
            rule("it.stats")
        )
    });
    let away = ("away.scene.ron", "Scene()");
    let mut game = across(
        &[("main.scene.ron", &old), away],
        |game| _ = go_to(signal(game, "play"), "away").step(1),
        &[("main.scene.ron", &new), away],
    );
    for _ in 0..2 {
        go_to(&mut game, "main").step(1);
        assert_updated(game.actor("it").get::<ActorVariables>().unwrap(), 1);
    }
}
