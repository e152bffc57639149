//! Texts that compute.

use glyphstage::prelude::*;

use super::{MARKET, check, run, start};
use crate::support::{assert_on_screen, faults_of};

#[test]
fn a_field_has_a_width_and_decimals() {
    for (template, shown) in [
        (
            "[{gold:5}][{name:5}][{name:>5}][{gold:^6}][{'界':3}]",
            "[   10][Ada  ][  Ada][  10  ][界 ]",
        ),
        (
            "{gold / 3.0:.2} {gold:6.1} {-gold:05} {2.5:.0} {-0.001:.1}",
            "3.33   10.0 -0010 3 0.0",
        ),
        (
            "{0.1 + 0.2} {gold * 1.0} {bag + [2]} {stats} {high-score}",
            "0.3 10 herb, 2 hp: 3 7",
        ),
        (
            "{ {a: '}'}.a } {'{'}gold} {{gold}} {it's} {gold} {}",
            "} {gold} {10} {it's} 10 {}",
        ),
        (
            "{'<fg=red>x</>'} {'<fg=red>x</>':markup} <{'info>'}",
            "<fg=red>x</> x <info>",
        ),
    ] {
        let mut live = start(
            MARKET,
            &format!("Scene(actors: [HudText(text: {template:?})])"),
        );
        assert_on_screen(&mut live, shown);
        assert_on_screen(run(&format!("Say({template:?})")).step(90), shown);
    }
}

#[test]
fn every_place_that_shows_text_computes() {
    let mut game = start(
        "",
        r#"Scene(
        actors: [
            (id: "hero", components: [Character(speed: 60)], rules: [(when: Start, do: [Set("n", 2), Toast("toast {n * 2}"), Log("line {n * 2}"), Add("n")])]),
            (at: (0, 60), components: [Glyph(text: "glyph {n * 2} {o} {}")]),
            (rules: [(when: Interact("prompt {n * 2}"))]),
            HudText(text: "hud {n * 2}", place: Right),
        ],
        ui: [(variables: {"price": 8}, components: [Panel(title: "title {n * 2}"), Layout(width: Cells(40))], children: [
            Label(text: "label {n * 2} at {round(hero.x)}"),
            Button(text: "button {parent.price * 2}"),
            Bar(variable: "n - 1", max_variable: "n * 2", symbols: ("x", "o")),
            (components: [Layout(height: Cells(2)), MessageLog(messages: ["log {n * 2}"])]),
        ])],
    )"#,
    );
    game.step(30);
    for text in [
        "toast 4",
        "line 4",
        "glyph 6 {o} {}",
        "prompt 6",
        "hud 6",
        "title 6",
        "label 6 at 0",
        "button 16",
        "xxoooo",
        "log 6",
    ] {
        assert_on_screen(&mut game, text);
    }
    check(
        &mut game,
        "hold move right for 20\nexpect screen shows \"label 6 at 20\"",
    );
}

#[test]
fn a_players_words_stay_text() {
    let mut game = start(
        MARKET,
        r#"Scene(
        actors: [(id: "sign", at: (0, 60), components: [Glyph(text: "1{name}")]), (id: "hud", components: [HudText(place: Right)])],
        ui: [
            (id: "field", components: [TextInput, AutoFocus], rules: [(when: Committed, do: [
                Set("name", "self.value"), Let("own", "name"),
                Say("2{name}"), Toast("3{name}"), Log("4{name}"), Edit("hud", HudText(text: "5{own}")), Choose("", {"6{name}": []}),
            ])]),
            (components: [Layout(place: Left, width: Cells(60), height: Cells(3))], children: [
                Label(text: "7{field.value}"), (components: [Layout(height: Cells(1)), MessageLog]),
            ]),
        ],
    )"#,
    );
    let words = "<info>{gold}{1/0}";
    check(
        &mut game,
        &format!(
            "wait 2\ntype {words}\nkey Enter\nwait 1s\nexpect screen shows '2{words}'\ntap confirm\nwait 40"
        ),
    );
    for place in [1, 3, 4, 5, 6, 7] {
        assert_on_screen(&mut game, &format!("{place}{words}"));
    }
}

#[test]
fn a_text_from_rust_computes_with_what_rust_has_set() {
    let mut game = start(MARKET, "Scene()");
    game.world_mut().spawn(HudText::new(
        "{gold + laps} {lap-time} {boss.hp}",
        GridPlace::TopLeft,
    ));
    assert_on_screen(&mut game, "10 0 0");
    let mut variables = game.world_mut().resource_mut::<Variables>();
    variables.set("laps", 2);
    variables.set_value("lap-time", 1.5);
    assert_on_screen(&mut game, "12 1.5 0");
}

#[test]
fn a_value_that_fails_shows_as_a_mark_and_is_reported() {
    let mut game = start(
        MARKET,
        r#"Scene(
        ui: [Label(text: "first {bag[0]} of {late[0]}"), (enabled: false, components: [Label(text: "{bag[9]}")])],
        rules: [(when: Start, do: Set("late", [5])), (when: After(0.1), do: Set("bag", []))])"#,
    );
    check(&mut game, "wait 2\nexpect screen shows 'first herb of 5'");
    assert_on_screen(game.step(9), "first ? of 5");
    let found = faults_of(&mut game);
    assert!(
        found.len() == 1 && found[0].contains("main.scene.ron:2:34"),
        "{found:?}"
    );
}

#[test]
fn a_value_never_computes_in_a_list_of_options_or_as_markup() {
    for commands in [
        r#"Edit("list", MenuList(items: "[name]"))"#,
        r#"Say("{name:markup}")"#,
    ] {
        let scene = format!(
            r#"Scene(ui: [(id: "list", components: [MenuList])], rules: [(when: Start, do: {commands})])"#
        );
        let mut game = super::start(
            r#"variables: {"name": "Al {secret}", "secret": 42}"#,
            &scene,
        );
        crate::support::assert_on_screen(game.step(60), "Al {secret}");
    }
}
