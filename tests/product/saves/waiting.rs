//! A rule that waits goes on in its new commands.

use glyphstage::prelude::*;

use super::{across, scene_across};
use crate::support::*;

fn scene(commands: &str) -> String {
    format!(
        r#"Scene(actors: [(id: "hero", components: [Character(speed: 60)])], rules: [(when: Start, once: true, do: [{commands}])])"#
    )
}

fn resumed(old: &str, new: &str) -> Harness {
    scene_across(&scene(old), |game| _ = game.step(5), &scene(new))
}

#[test]
fn each_reward_is_given_once_wherever_it_has_moved() {
    let old = r#"Add("gold", 5), Wait(0.5), Toast("Take thsi key."), Add("keys")"#;
    for new in [
        r#"Add("gold", 5), Wait(0.5), Toast("Take this key."), Add("keys")"#,
        r#"Shake, Add("gold", 5), Wait(0.25), Add("keys"), Toast("Take thsi key.")"#,
        r#"Add("keys"), Wait(0.5), Toast("Take thsi key."), Add("gold", 5)"#,
        r#"Add("gold", 5), Toast("Take thsi key."), Add("keys")"#,
        r#"Add("gold", 9), Wait(0.5), Branch(Is("gold"), Toast("Take this key.")), Add("keys")"#,
        r#"Add("keys"), Toast("Take thsi key."), Wait(0.1), Wait(0.5), Add("gold", 5)"#,
    ] {
        let mut game = resumed(old, new);
        save_and_load(&mut game);
        go_to(game.step(90), "main").step(90);
        assert_eq!(
            ["gold", "keys"].map(|name| game.variable(name)),
            [5, 1],
            "{new}"
        );
    }
}

#[test]
fn the_world_is_left_neither_paused_nor_locked() {
    let old = r#"Pause, Lock, Wait(0.2), Toast("Helo"), Unlock, Resume"#;
    let without_rule = r#"Scene(actors: [(id: "hero", components: [Character(speed: 60)])])"#;
    for new in [
        scene(r#"Pause, Lock, Wait(0.2), Toast("Hello"), Unlock, Resume"#),
        scene(r#"Wait(0.2), Toast("Helo")"#),
        scene(r#"Pause, Lock, Resume, Wait(0.2), Toast("Helo")"#),
        without_rule.into(),
    ] {
        let mut game = scene_across(&scene(old), |game| _ = game.step(5), &new);
        assert_near(
            game.step(30)
                .play("hold move right for 10")
                .unwrap()
                .position("hero"),
            (10.0, 0.0),
        );
    }
}

#[test]
fn an_open_question_is_asked_again_in_its_new_words() {
    let mut game = resumed(
        r#"Add("asked"), Choose("Which?", {"Sword": Add("swords"), "Bow": Add("bows")})"#,
        r#"Add("asked"), Choose("Which one?", {"Axe": Add("axes"), "Sword": Add("swords")})"#,
    );
    assert_on_screen(game.step(60), "Axe");
    assert!(!is_on_screen(game.tap("confirm").step(5), "Which"));
    assert_eq!(
        ["asked", "axes", "swords"].map(|name| game.variable(name)),
        [1, 1, 0]
    );
}

#[test]
fn a_dialogue_closes_with_the_rule_that_an_update_has_removed() {
    let mut game = scene_across(
        &scene(r#"Say("Hello")"#),
        |game| _ = game.step(30),
        r#"Scene(actors: [(id: "hero")])"#,
    );
    assert!(!is_on_screen(game.step(1), "Hello"));
    assert_eq!(game.world().resource::<Actions>().context(), Actions::FIELD);
}

/// Reads on to the end, and gives the variables that are not 0.
fn outcome(game: &mut Harness) -> String {
    game.play(&"wait 40\ntap confirm\n".repeat(5)).unwrap();
    let variables = game.world().resource::<Variables>().iter();
    let set = variables.filter(|&(_, value)| value != 0);
    set.map(|(name, value)| format!("{name}={value}"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_branch_that_was_still_to_come_is_taken_wherever_it_has_moved() {
    let branch = r#"Branch(Is("rich"), [Add("gem")], [Wait(0.1), Add("key")])"#;
    let old = format!(r#"Add("begun"), Say("A"), {branch}, Add("end")"#);
    for new in [
        format!(r#"Add("begun"), {branch}, Add("end")"#),
        format!(r#"Add("begun"), Wait(0.5), {branch}, Add("end")"#),
        format!(r#"{branch}, Add("begun"), Say("A"), Add("end")"#),
        format!(r#"Add("end"), {branch}, Add("begun"), Say("B")"#),
    ] {
        let mut game = resumed(&old, &new);
        save_and_load(&mut game);
        assert_eq!(outcome(&mut game), "begun=1 end=1 key=1", "{new}");
    }
}

#[test]
fn reworded_and_retuned_commands_are_known_by_their_places() {
    for (old, new, expected) in [
        (
            r#"Branch(Is("rich"), [Say("You are rich"), Add("gem")], [Say("You are poor"), Add("key")])"#,
            r#"Branch(Is("rich"), [Say("You are not poor"), Add("gem")], [Say("Have some alms"), Add("key")])"#,
            "key=1",
        ),
        (
            r#"Add("key"), Say("Hi")"#,
            r#"Say("Hi"), Branch(Is("rich"), [Add("key"), Add("gem")], [Add("key")])"#,
            "key=1",
        ),
        (
            r#"Add("gold", 10), Wait(1), Add("gold", 20)"#,
            r#"Add("gold", 20), Wait(1), Add("gold", 40)"#,
            "gold=50",
        ),
        (
            r#"Wait(100), Add("key")"#,
            r#"Wait(1), Add("key")"#,
            "key=1",
        ),
    ] {
        assert_eq!(outcome(&mut resumed(old, new)), expected, "{new}");
    }
}

#[test]
fn a_pause_ends_if_no_rule_pauses_or_resumes_any_more() {
    assert!(clock(resumed("Pause", "Pause, Shake").step(1)).is_paused());
    assert!(!clock(resumed("Pause", "Shake").step(1)).is_paused());
}

#[test]
fn a_scripts_new_parameter_gets_its_argument_in_a_call_that_is_under_way() {
    let old = r#"Game(rules: [(when: Start, do: [Let("base", 4), Call("quest")])], scripts: {
        "quest": (do: [Call("pay", {"gold": 5}), Add("fame")]),
        "pay": (with: ["gold"], do: [Wait(0.5), Add("purse", "gold")]),
    })"#;
    let new = r#"Game(rules: [(when: Start, do: [Let("base", 4), Call("quest", {"rank": "base + 1"})])], scripts: {
        "quest": (with: ["rank"], do: [Call("pay", {"gold": 9, "bonus": "rank * 2"}), Add("fame", "rank")]),
        "pay": (with: ["bonus", "gold"], do: [Wait(0.5), Add("purse", "gold + bonus")]),
    })"#;
    let main = ("main.scene.ron", "Scene()");
    let mut game = across(
        &[("game.ron", old), main],
        |game| _ = game.step(5),
        &[("game.ron", new), main],
    );
    save_and_load(&mut game);
    game.step(60);
    assert_eq!(["purse", "fame"].map(|name| game.variable(name)), [15, 5]);
}
