//! What is wrong with an expression is said at its column.

use glyphstage::prelude::*;
use glyphstage::scene::Game;

use super::{MARKET, files, market, run, start};
use crate::support::{assert_on_screen, faults_of, problems};

/// `§` marks where the one error must be.
#[track_caller]
fn assert_refused(commands: &str, message: &str) {
    let before = commands.split('§').next().unwrap();
    let (line, column) = (
        2 + before.matches('\n').count(),
        1 + before.rsplit('\n').next().unwrap().chars().count(),
    );
    let scripts = r#"scripts: {"hurt": (with: ["who"], do: [])}"#;
    let found = problems(&files(
        &format!("{MARKET} {scripts}"),
        &market(&commands.replace('§', "")),
    ));
    assert!(
        found.len() == 1
            && found[0].starts_with(&format!("{line}:{column} "))
            && found[0].contains(message),
        "{commands}: {found:?}"
    );
}

#[test]
fn syntax_names_and_kinds() {
    for (expression, message) in [
        ("1 + §* 2", "expected a value, and not `*`"),
        ("(1 + 2§", "expected `)`, but the expression ends"),
        ("gold §= 3", "equality is `==`"),
        ("gold > 1 §&& 1", "write `and`"),
        ("1 < 2 §< 3", "do not chain"),
        ("1 + §'abc", "not closed"),
        ("§99999999999999999999", "too large"),
        ("2 * §glod", "unknown name `glod`; did you mean `gold`?"),
        ("1 + §defence", "did you mean `self.defence`?"),
        ("1 + §itms.herb", "did you mean `items`?"),
        ("1 + §nobody.hp", "there is no actor `nobody`"),
        ("1 + foe.§hpp", "did you mean `hp`?"),
        (
            "1 + §lenn(bag)",
            "unknown function `lenn`; did you mean `len`?",
        ),
        ("§clamp(1, 2)", "less than `clamp(x, least, most)` takes"),
        ("abs(1, §2)", "more than `abs(x)` takes"),
        ("abs(§name)", "expected a number, but this is a text"),
        ("len(§gold)", "but this is a number"),
        ("1 + §name * 2", "`*` cannot take a text and a number"),
        ("§'a' + 1", "`text(n)`"),
        ("§bag + 'x'", "square brackets"),
        ("§name == 3", "cannot take a text and a number"),
        ("§gold[0]", "but this is a number"),
        ("bag[§'a']", "expected a number"),
        ("items.herb.§prise", "did you mean `price`?"),
        ("items[name].§prise", "did you mean `price`?"),
        (
            "§items[name].price + 'G'",
            "cannot take a number and a text",
        ),
        ("filter(bag, §1)", "expected a function"),
        ("action(§'mvoe')", "did you mean `move`?"),
        ("1 + §self.hp", "no `self`"),
    ] {
        assert_refused(&format!("Set(\"v\", \"{expression}\")"), message);
    }
}

#[test]
fn a_column_counts_through_escapes_accents_and_raw_strings() {
    for commands in [
        r#"Set("v", "'é\u{754c}\t\"' + §nmae")"#,
        "Set(\"v\", \"1 + \\\n     2 + §nmae\")",
        r##"Set("v", r#""é" + §nmae"#)"##,
        r#"Say("Hé, \"{1 + §nmae:>4}\"")"#,
        r#"Edit("hero", Motion(speed: "1 + §nmae"))"#,
        r#"Teleport("hero", Tile(0, "1 + §nmae"))"#,
    ] {
        assert_refused(commands, "unknown name `nmae`");
    }
}

#[test]
fn words_that_compute_are_checked() {
    for (commands, message) in [
        (r#"Wait("§name")"#, "expected a number, but this is a text"),
        (
            r#"Add("gold", "§name")"#,
            "`+` cannot take a number and a text",
        ),
        (r#"Set("§items.herb.price", 1)"#, "a table cannot change"),
        (
            r#"ForEach("it", "§gold", [])"#,
            "expected a list or a record",
        ),
        (
            r#"ForEach("it", "bag", ForEach(§"it", "bag", []))"#,
            "a local already",
        ),
        (
            r#"Repeat(2, Let("n", 1)), Set("v", "§n + 1")"#,
            "unknown name `n`",
        ),
        (r#"Let("n", "§n + 1")"#, "unknown name `n`"),
        (r#"Let(§"a b", 1)"#, "a local's name"),
        ("§Break", "belongs in a `Repeat`"),
        (r#"Call(§"hurtt", {"who": 1})"#, "did you mean `hurt`?"),
        (r#"§Call("hurt")"#, "needs its `who`"),
        (r#"Call("hurt", {§"woh": 1})"#, "did you mean `who`?"),
        (
            r#"Choose("?", {"a": (§iff: "gold")})"#,
            "did you mean `if`?",
        ),
        (r#"Edit("hero", Motion(speed: "§quick"))"#, "expected"),
        (
            r#"Edit("hero", Motion(speed: "gold", §sped: 2))"#,
            "unknown field `sped`",
        ),
        (
            r#"Edit("hero", HudText(text: "{§random(1, 2)}"))"#,
            "cannot draw at random",
        ),
    ] {
        assert_refused(commands, message);
    }
}

#[test]
fn what_rust_may_set_and_braces_that_do_not_parse_are_warned_of() {
    let game = start(
        "",
        r#"Scene(actors: [HudText(text: "{a b}"), Glyph(text: "{o} {#}")], rules: [(when: Start, if: "from-rust", do: Set("v", "score"))])"#,
    );
    let warnings = game.world().resource::<Game>().warnings().problems();
    let codes: Vec<_> = warnings
        .iter()
        .map(|it| (it.code, it.place.unwrap().1))
        .collect();
    assert_eq!(
        codes,
        [
            ("syntax", 34),
            ("undefined-name", 92),
            ("undefined-name", 118)
        ]
    );
}

#[test]
fn what_fails_in_play_stops_its_rule_and_is_named() {
    for (command, message) in [
        (
            r#"Set("v", "1 + gold / (gold - 10)")"#,
            "division by zero, in `gold / (gold - 10)` at main.scene.ron:3:15",
        ),
        (r#"Set("v", "1.5 % (gold - 10)")"#, "division by zero"),
        (r#"Add("gold", 9223372036854775807)"#, "overflow"),
        (r#"Set("v", "pow(gold, 400.0)")"#, "overflow"),
        (r#"Set("v", "sqrt(-gold)")"#, "no square root"),
        (
            r#"Set("v", "bag[1]")"#,
            "the index 1 is out of range for a length of 1",
        ),
        (r#"Set("bag[-1]", 0)"#, "the index -1 is out of range"),
        (r#"Set("v", "bag[0.5]")"#, "expected a whole number"),
        (r#"Set("v", "stats[name]")"#, "there is no field `Ada`"),
        (r#"Set("v", "bag[0] * 2")"#, "they are 'herb' and 2"),
        (
            r#"Set("v", "nearest(hero, hero).x")"#,
            "the actor is not there",
        ),
        (r#"Set("v", "pick([1], [0])")"#, "nothing to pick"),
        (r#"Wait("-gold")"#, "a time must be from 0"),
        (r#"Say("{bag[3]}")"#, "out of range"),
        (
            r#"GoTo("level{gold}")"#,
            "there is no scene `level10`, in `GoTo` at main.scene.ron:3:1",
        ),
        (r#"Spawn("{name}", "hero")"#, "there is no prefab `Ada`"),
        (r#"Call("{name}")"#, "there is no script `Ada`"),
        (r#"Edit("hero", Motion(speed: "name"))"#, "expected"),
        (r#"SetTile(Tile("gold", 0), '#')"#, "SetTile"),
    ] {
        let mut game = run(&format!(
            "Lock, Set(\"before\"),\n{command}, Set(\"after\")"
        ));
        let found = faults_of(&mut game);
        assert!(
            found.len() == 1 && found[0].contains(message),
            "{command}: {found:?}"
        );
        assert!(
            found[0].starts_with("rule at main.scene.ron:1: "),
            "{found:?}"
        );
        assert_eq!(
            ["before", "after", "gold"].map(|it| game.variable(it)),
            [1, 0, 10],
            "{command}"
        );
        assert!(!game.world().resource::<Variables>().contains("v"));
        let before = game.position("hero");
        assert_ne!(
            game.hold("move", bevy::math::Vec2::X)
                .step(30)
                .position("hero"),
            before
        );
        assert_on_screen(&mut game, "Error in a rule");
    }
}

#[test]
fn a_rule_that_has_failed_can_run_again() {
    let mut game = start(
        "",
        r#"Scene(rules: [(when: Tick, do: [Add("n"), Add("sum", "6 / (n - 2)")])])"#,
    );
    assert_eq!(
        game.expect_fault("division-by-zero")
            .step(4)
            .variable("sum"),
        3
    );
}

#[test]
fn an_error_ends_the_pause_that_its_rule_began() {
    let mut game = run(r#"Pause, Set("v", "bag[9]"), Resume"#);
    assert_eq!(faults_of(&mut game).len(), 1);
    assert!(!game.world().resource::<Clock>().is_paused());
}

#[test]
fn changing_a_loops_copy_of_a_record_is_warned_of() {
    let game = start(
        r#"variables: {"party": [(hp: 1)]}"#,
        r#"Scene(rules: [(when: Start, do: ForEach("it", "party", Add("it.hp")))])"#,
    );
    let warnings = game.world().resource::<Game>().warnings().to_string();
    assert!(warnings.contains("set `party[i].hp`"), "{warnings}");
}

#[test]
fn a_pickup_leaves_a_list_alone() {
    let mut game = start(
        MARKET,
        r#"Scene(actors: [(components: [Character, Collider]), (components: [Pickup(variable: "bag")])])"#,
    );
    assert_eq!(
        game.step(3).value("bag").to_string(),
        run("").value("bag").to_string()
    );
    assert!(faults_of(&mut game)[0].contains("`bag` is none"));
}

#[test]
fn a_variable_that_rules_set_is_not_the_field_of_its_name() {
    let game = run(
        r#"Set("before", "foe.enabled"), Set("others", "hero.enabled"), Set("foe.enabled", 2)"#,
    );
    assert_eq!([game.variable("before"), game.variable("others")], [0, 1]);
}
