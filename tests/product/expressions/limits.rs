//! Depth, size and work have limits.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::{files, market, run, start};
use crate::support::{assert_on_screen, faults, faults_of, game_of, problems, tagged};

#[test]
fn an_expression_or_a_value_past_its_limits_is_refused() {
    for text in [
        "(".repeat(5000),
        "-".repeat(5000) + "1",
        "1+".repeat(5000) + "1",
        "not ".repeat(5000),
        "a".to_owned() + &".a".repeat(5000),
    ] {
        let found = problems(&files("", &market(&format!("Set(\"v\", \"{text}\")"))));
        assert!(found[0].contains("limited to 100 levels"), "{found:?}");
    }
    let deep = format!("variables: {{\"v\": {}{}}}", "[".repeat(33), "]".repeat(33));
    assert!(problems(&files(&deep, "Scene()"))[0].contains("limited to 32 levels"));
}

#[test]
fn a_value_cannot_grow_past_its_limits() {
    for (commands, message) in [
        (
            r#"While(true, Set("name", "name + name"))"#,
            "limited to 65536 bytes",
        ),
        (
            r#"While(true, Set("bag", "bag + bag"))"#,
            "limited to 262144 parts",
        ),
        (
            r#"While(true, Add("bag", "bag"))"#,
            "limited to 262144 parts",
        ),
        (
            r#"While(true, Set("bag", "[bag, bag]"))"#,
            "limited to 262144 parts",
        ),
        (
            r#"While(true, Set("bag", "[bag]"))"#,
            "limited to 32 levels",
        ),
        (
            r#"While(true, Set("bag[0]", "bag"))"#,
            "limited to 32 levels",
        ),
        (
            r#"While(true, Set("stats[text(len(stats))]", "stats"))"#,
            "limited to",
        ),
        (
            r#"Set("v", "range(9223372036854775807)")"#,
            "limited to 262144 parts",
        ),
        (
            r#"Set("v", "repeat(name, 9223372036854775807)")"#,
            "limited to 65536 bytes",
        ),
        (
            r#"Set("v", "map(range(9999), n => range(9999))")"#,
            "limited to 262144 parts",
        ),
        (
            r#"Set("v", "text(range(99999))")"#,
            "limited to 65536 bytes",
        ),
    ] {
        let found = faults_of(&mut run(commands));
        assert!(
            found.len() == 1 && found[0].contains(message),
            "{commands}: {found:?}"
        );
    }
}

#[test]
fn a_rule_that_runs_away_is_stopped_and_the_others_go_on() {
    for commands in [
        "While(true, [])",
        "Repeat(999999, Repeat(999999, Shake))",
        r#"Set("v", "any(range(99999), a => any(range(99999), b => b < 0))")"#,
        r#"Let("big", "range(99999)"), While(true, Set("v", "len(sort(big))"))"#,
        r#"Call("deep")"#,
        r#"Call("wide", {"n": 50})"#,
    ] {
        let scripts = r#"scripts: {"deep": Call("deep"), "wide": (with: "n", do: Branch("n", Repeat(2, Call("wide", {"n": "n - 1"}))))}"#;
        let scene = format!(
            r#"Scene(rules: [(name: "wild", when: Tick, do: [Add("runs"), {commands}]), (when: Tick, do: Add("ticks"))])"#
        );
        let mut game = start(scripts, &scene);
        assert_on_screen(game.step(30), "Endless rule");
        assert_eq!(
            [game.variable("runs"), game.variable("ticks")],
            [1, 30],
            "{commands}"
        );
        let found = faults_of(&mut game);
        assert!(
            found.len() == 1
                && found[0].starts_with("rule \"wild\" at main.scene.ron:1: it has been stopped"),
            "{found:?}"
        );
    }
}

#[test]
fn a_long_loop_that_ends_is_left_alone() {
    let game = run(r#"Set("grid", "repeat([repeat([0], 200)], 200)"),
        ForEach("y", "range(200)", ForEach("x", "range(200)", Set("grid[y][x]", "x * y"))),
        Repeat(100000, Add("list", "[1]")), Set("v", "grid[199][199] + len(list)")"#);
    assert_eq!(
        (game.variable("v"), faults(game.world())),
        (199 * 199 + 100_000, vec![])
    );
}

#[test]
fn a_pile_that_a_runaway_rule_has_spawned_goes_with_it() {
    let slime = r#"Prefab(tags: ["slime"], components: [Collider(response: Solid), CollisionBody], rules: [(when: Start, do: [Spawn("slime"), Spawn("slime")])])"#;
    let scene = r#"Scene(rules: [(when: Start, do: Spawn("slime", At(0, 0)))])"#;
    let mut game = game_of(&[("main.scene.ron", scene), ("slime.prefab.ron", slime)]);
    assert_on_screen(game.expect_fault("endless-rule").step(30), "Endless rule");
    assert_eq!(tagged(&game, "slime").len(), 1);
}

#[test]
fn every_signal_of_a_crowd_is_heard_by_all() {
    let bee = r#"Prefab(rules: [(when: Start, do: Signal("hum")), (when: Signal("hum"), do: Add("heard"))])"#;
    let scene = r#"Scene(rules: [(when: Start, do: Repeat(600, Spawn("bee", At(0, 0))))])"#;
    let mut game = game_of(&[("main.scene.ron", scene), ("bee.prefab.ron", bee)]);
    assert_eq!(game.step(1).variable("heard"), 360_000);
}

#[test]
fn the_index_of_actors_follows_every_change_within_a_tick() {
    // Each look-up by tag, distance or cell is compared with the same by a plain list.
    let scene = r##"Scene(rules: [(when: Tick, do: Repeat(60, [
        Let("spot", "at(random(-4, 4) * 9, random(-4, 4) * 9)"),
        Branch("len(known) < 3 or chance(0.2)", [Spawn(prefab: "bat", at: "spot", as: "new"), Add("known", "[new]")]),
        Let("one", "pick(known)"),
        Let("change", "random(0, 6)"),
        Branch("change == 0", Teleport("one", "spot")), Branch("change == 1", Disable("one")), Branch("change == 2", Enable("one")),
        Branch("change == 3", Untag("one", "bat")), Branch("change == 4", Tag("one", "bat")), Branch("change == 5", Shove),
        Branch("change == 6 and chance(0.5)", [Despawn("one"), Subtract("known", "[one]")]),
        Let("bats", "filter(known, it => it and 'bat' in it.tags)"),
        Add("wrong", "#bat != bats or count(#bat) != len(bats) or nearest(#bat, spot) != nearest(bats, spot)"),
        Add("wrong", "within(#bat, 20, spot) != within(bats, 20, spot)"),
        Add("wrong", "actors_at(one) != filter(known, it => it and it.tile == one.tile) and one.tile != tile(0, 0)"),
        Add("checks"),
    ]))])"##;
    let shove = |_: In<RuleCall<()>>, mut bats: Query<&mut Transform, With<Tags>>| {
        bats.iter_mut().for_each(|mut it| it.translation.x *= -1.0);
    };
    let source = files(r#"variables: {"known": []}"#, scene);
    let mut game = Harness::new(&source, move |app: &mut App| {
        _ = app.add_rule_command("Shove", shove);
    })
    .unwrap();
    assert_eq!(faults(game.step(15).world()), [""; 0]);
    assert_eq!([game.variable("checks"), game.variable("wrong")], [900, 0]);
}

#[test]
fn many_actors_cannot_each_hold_a_huge_value() {
    for give in [
        r#"Spawn(prefab: "bat", at: "hero", variables: {"v": "big"})"#,
        r#"Spawn(prefab: "bat", at: "hero", as: "it"), Set("it.v", "big")"#,
    ] {
        let mut game = run(&format!(
            r#"Let("big", "range(200000)"), Repeat(50, [{give}])"#
        ));
        let found = faults_of(&mut game);
        assert!(
            found.len() == 1 && found[0].contains("4194304 parts in all"),
            "{found:?}"
        );
    }
}
