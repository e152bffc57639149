//! Locals, loops and scripts.

use super::{check, run, start};

#[test]
fn loops_go_round_break_and_continue() {
    let mut game = run(r#"
        Repeat("gold / 3", Add("a")), Repeat(-1, Add("a")),
        ForEach("name", "items", Add("names", "name")),
        ForEach("it", "bag", Add("bag", "[it]")),
        Let("n", 0),
        While("n < 99", [Add("n"), Branch("n % 2", Continue), Repeat(5, Break), Branch("n > 6", Break), Add("evens", "[n]")]),
        Set("last", "n")"#);
    check(
        &mut game,
        "expect [a, names, bag, evens, last, name] == [3, 'herbsword', ['herb', 'herb'], [2, 4, 6], 8, 'Ada']",
    );
}

#[test]
fn a_script_has_its_own_locals_a_result_and_its_callers_self() {
    let scripts = r#"scripts: {
        "factorial": (with: "n", do: [
            Branch("n < 2", Return(1)),
            Call("factorial", (n: "n - 1"), "rest"),
            Return("n * rest"),
        ]),
        "grow": [Add("self.size"), Wait(0.1), Add("self.size")],
        "end": ForEach("it", [1, 2], Stop),
    }"#;
    let mut game = start(
        scripts,
        r#"Scene(actors: [(id: "oak", rules: [(when: Start, do: [
        Let("n", 5), Call("factorial", {"n": "n"}, "answer"), Set("a", "[n, answer]"),
        Call(script: "{'gr' + 'ow'}", as: "nothing"), Set("b", "[self.size, nothing]"),
        Call("end"), Set("c"),
    ])])])"#,
    );
    check(
        &mut game,
        "wait 2\nexpect a == [5, 120] and oak.size == 1 and not b\nwait 9\nexpect b == [2, 0] and not c",
    );
}

#[test]
fn each_actor_that_waits_has_locals_of_its_own() {
    let actor = |id, step| {
        format!(
            r#"(id: "{id}", rules: [(when: Start, do: ForEach("n", "range(3)", [Wait({step}), Add("log", "self.id + text(n)")]))]),"#
        )
    };
    let mut game = start(
        "",
        &format!("Scene(actors: [{}{}])", actor("a", 0.1), actor("b", 0.25)),
    );
    check(&mut game, "wait 1s\nexpect log == 'a0a1b0a2b1b2'");
}

#[test]
fn a_rule_waits_until_a_condition_holds() {
    let mut game = start(
        "",
        r#"Scene(rules: [
        (when: Start, do: [WaitUntil(true), Set("first"), Let("goal", 5), WaitUntil("ticks >= goal"), Set("seen", "ticks")]),
        (when: Tick, do: Add("ticks")),
    ])"#,
    );
    check(
        &mut game,
        "wait 1\nexpect first and not seen\nwait 9\nexpect seen == 5",
    );
}
