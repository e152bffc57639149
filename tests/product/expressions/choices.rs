//! Options with conditions, options from a list, backing out, and the speaker.

use glyphstage::prelude::*;

use super::{check, run, start};

const SHOP: &str = r#"
    "Steal": (if: "gold < 0", do: Set("took", "'theft'")),
    "{it} {items[it].price}": (each: "it", in: "reverse(keys(items))", enabled: "gold >= items[it].price", do: Set("took", "it")),
    "Leave": Set("took", "'leave'")"#;

fn shop(cancel: &str) -> Harness {
    let mut game = run(&format!(
        r#"Choose(text: "?", options: {{{SHOP}}}, {cancel}), Set("ended")"#
    ));
    game.step(9);
    game
}

#[test]
fn an_option_is_hidden_greyed_out_or_made_from_a_list() {
    check(
        &mut shop(""),
        "expect screen lacks 'Steal'\nexpect screen shows 'sword 120'\nexpect screen shows '> herb 8'\ntap confirm\nexpect took == 'herb'",
    );
    check(
        &mut shop(""),
        "tap navigate down\ntap confirm\nexpect took == 'leave'",
    );
    let mut game = shop("");
    let style_of = |game: &mut Harness, word: &str| {
        let rows = game.screen();
        let (row, text) = rows
            .iter()
            .enumerate()
            .find(|it| it.1.contains(word))
            .unwrap();
        let column = text[..text.find(word).unwrap()].chars().count();
        game.cells()
            .cell(bevy::math::uvec2(column as u32, row as u32))
            .unwrap()
            .style
    };
    assert_ne!(style_of(&mut game, "sword"), style_of(&mut game, "Leave"));
    check(
        &mut game,
        "tap navigate up\ntap confirm\nexpect not ended\nexpect screen shows '> sword'",
    );
}

#[test]
fn backing_out_runs_nothing_or_its_commands_or_is_forbidden() {
    check(&mut shop(""), "tap cancel\nexpect ended and not took");
    check(
        &mut shop(r#"cancel: Set("took", "'back'")"#),
        "tap cancel\nexpect ended and took == 'back'",
    );
    check(
        &mut shop("cancel: false"),
        "tap cancel\nexpect not ended\ntap confirm\nexpect took == 'herb'",
    );
    for options in [r#"{"a": (enabled: false)}"#, r#"{"a": (if: false)}"#] {
        let mut game = run(&format!(
            r#"Choose(text: "?", options: {options}, cancel: false), Set("ended")"#
        ));
        check(&mut game, "wait 9\ntap cancel\nexpect ended");
    }
}

#[test]
fn a_speaker_stays_and_faces_the_player_until_the_talk_is_over() {
    for walker in ["GridWalker,", ""] {
        let mut game = start(
            "",
            &format!(
                r#"Scene(maps: [(legend: {{'.': ()}}, rows: ["............"])], actors: [
            (id: "hero", tile: (2, 0), components: [Character(speed: 96), GridWalker, Facing(Right)]),
            (id: "npc", tile: (3, 0), components: [{walker} Motion(speed: 48), Patrol(points: [Tile(3, 0), Tile(11, 0)], pause: 0.2)], rules: [
                (when: Interact("Talk"), do: [Say("One."), Say("Two."), Wait(9)]),
            ]),
        ])"#
            ),
        );
        check(&mut game, "wait 2\ntap confirm\nwait 3s\ntap confirm\nwait 3s\nexpect npc.x == 56 and npc.facing == 'left'
            tap confirm\nwait 1s\nexpect npc.x > 72");
    }
}

#[test]
fn chance_decides_each_press_of_an_interaction() {
    let mut game = start(
        "",
        r#"Scene(actors: [(id: "hero", components: [Character]), (rules: [
        (when: Interact("Never"), if: [Chance(0.9), "0"], do: Add("never")),
        (when: Interact("Roll"), if: Not(Chance(0.5)), do: Add("won")),
        (when: Interact("Lose"), do: Add("lost")),
    ])])"#,
    );
    check(
        &mut game,
        &format!(
            "wait 2\nexpect screen shows 'Roll'\n{}expect won > 10 and won < 30 and won + lost == 40",
            "tap confirm\n".repeat(40)
        ),
    );
}
